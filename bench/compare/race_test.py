#!/usr/bin/env python3
"""Tests the race's bookkeeping, with shell commands for contenders."""

import contextlib
import io
import unittest
from pathlib import Path

from race import schedule, table
from race.contenders import Contender
from race.measure import Command, measure
from race.summary import summarise
from race.workloads import WORKLOADS, Workload

PROGRAMS = {"sh": Path("/bin/sh")}


def shell(script: str) -> Command:
    return Command(["sh", "-c", script])


def fake(name: str, seconds: float, least_mib: int = 0, error: int = 0) -> Contender:
    def launch(_: Path, workload: str, limit_mib: int) -> Command:
        if 0 < limit_mib < least_mib:
            return shell("echo workload: out of memory; exit 1")
        checksum = WORKLOADS[workload].checksum + error
        return shell(f"echo checksum={checksum}; echo seconds={seconds}")

    return Contender(name, name, "sh", launch, is_peer=name not in ("tenure", "floor"))


def race(workloads: list[Workload], *contenders: Contender) -> list[schedule.Trial]:
    trials = schedule.plan(workloads, list(contenders), rounds=2, vary_memory=True)
    with contextlib.redirect_stderr(io.StringIO()):
        schedule.run(trials, PROGRAMS)
    return trials


class RaceTest(unittest.TestCase):
    def test_reads_pauses_from_each_kind_of_source(self) -> None:
        for script in (
            "echo pause_max_ms=2.5; echo pause_total_ms=4",
            """echo '{"pause_max_ms": 2.5, "pause_total_ms": 4}' > stats.json""",
            "echo '[0.1s][info][gc] GC(0) Pause Young (Normal) 9M->1M(72M) 1.500ms';"
            "echo '[0.2s][info][gc] GC(1) Concurrent Mark Cycle 90.000ms';"
            "echo '[0.3s][info][gc] GC(1) Pause Remark 9M->9M(72M) 2.500ms'",
        ):
            figures = measure(shell(f"{script}; echo checksum=1")).figures
            self.assertEqual((figures["pause_max_ms"], figures["pause_total_ms"]), (2.5, 4))

    def test_speed_up_is_over_the_fastest_peer_that_was_right(self) -> None:
        peers = fake("slow", 8), fake("quick", 3), fake("wrong", 1, error=1)
        trials = race(list(WORKLOADS.values()), fake("tenure", 2), fake("floor", 1), *peers)
        results = summarise(trials, PROGRAMS)
        lead = results["workloads"][0]["lead"]
        self.assertEqual(lead, {"fastest_peer": "quick", "speed_up": 1.5})
        self.assertAlmostEqual(results["geometric_mean"], 1.5)
        self.assertEqual({trial.contender.name for trial in trials if trial.is_faulty}, {"wrong"})

    def test_part_of_the_race_has_no_geometric_mean(self) -> None:
        trials = race([WORKLOADS["trees"]], fake("tenure", 1), fake("boehm", 2))
        self.assertIsNone(summarise(trials, PROGRAMS)["geometric_mean"])

    def test_too_little_memory_is_a_result_and_not_a_fault(self) -> None:
        trials = race([WORKLOADS["trees"]], fake("tenure", 1), fake("boehm", 2, least_mib=50))
        self.assertFalse(any(trial.is_faulty for trial in trials))
        self.assertRegex(table.render(summarise(trials, PROGRAMS)), r"boehm +\| failed +\| 2.00")


if __name__ == "__main__":
    unittest.main()
