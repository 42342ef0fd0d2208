#!/usr/bin/env python3
"""Tests the arithmetic of `./run pauses`, and its verdicts with shell commands for contenders."""

import contextlib
import io
import random
import unittest
from pathlib import Path

from latency import plan, recording, table
from latency.summary import summarise
from latency.timeline import Pause, Timeline, percentile, share_within
from race import schedule
from race.contenders import Contender
from race.measure import Command
from race.workloads import Workload


def fake(name: str, seconds: int, wall_ms: int, cpu_ms: int) -> Contender:
    """A contender that pauses once."""
    script = f"echo checksum=1; echo seconds={seconds}; echo run_ns={10**9}:{10**9};"
    script += f"echo pauses_ns=0:{wall_ms * 10**6}:0:{cpu_ms * 10**6},"
    return Contender(name, name, "sh", lambda *_: Command(["sh", "-c", script]), "ten" not in name)


class LatencyTest(unittest.TestCase):
    def test_percentile_is_by_nearest_rank(self) -> None:
        values = [float(value) for value in range(1, 1001)]
        found = [percentile(values, percent) for percent in (0, 50, 99.9, 99.95, 100)]
        self.assertEqual(found, [1, 500, 999, 1000, 1000])
        self.assertEqual(share_within(values, 999), 0.999)

    def test_a_run_without_pauses(self) -> None:
        run = recording.read({"run_ns": "5000000:5000000"}, "cpu")
        self.assertEqual(run.minimum_utilisation(1), 1)
        self.assertEqual((percentile([], 99), share_within([], 1)), (0, 1))

    def test_utilisation_counts_parts_of_pauses(self) -> None:
        run = Timeline(100, [Pause(10, 4), Pause(16, 8), Pause(98, 2)])
        for window, share in ((8, 0), (10, 0.2), (20, 0.4), (100, 0.86), (1000, 0.86)):
            self.assertAlmostEqual(run.minimum_utilisation(window), share)

    def test_utilisation_matches_a_search_of_every_window(self) -> None:
        generator = random.Random(1)
        for _ in range(200):
            paused = [generator.random() < 0.4 for _ in range(40)]
            run = Timeline(40, [Pause(ms, 1) for ms in range(40) if paused[ms]])
            window = generator.randint(1, 40)
            worst = max(sum(paused[start:start + window]) for start in range(41 - window))
            self.assertAlmostEqual(run.minimum_utilisation(window), 1 - worst / window)

    def test_time_off_the_processor_is_no_pause_of_cpu_time(self) -> None:
        printed = {
            "run_ns": "9000000:5000000",
            "pauses_ns": "0:4000000:0:900,5000000:2000000:1000000:2000000,",
        }
        self.assertEqual(recording.read(printed, "wall").pauses, [(0, 4), (5, 2)])
        self.assertEqual(recording.read(printed, "cpu").pauses, [(1, 2)])

    def test_verdicts(self) -> None:
        contenders = [fake("tenure-1ms", 3, 9, 1), fake("tenure-off", 2, 9, 9)]
        contenders += [fake("ocaml", 1, 30, 8), fake("g1", 1, 4, 0)]
        trials = plan.recordings([Workload("w", 1, 1)], contenders, 1, 1)
        programs = {"sh": Path("/bin/sh")}
        with contextlib.redirect_stderr(io.StringIO()):
            schedule.run(trials, programs)
        results = summarise(trials, programs)
        targets = results["workloads"][0]["targets"]
        self.assertEqual(targets["best_peer"], {"title": "g1", "longest_ms": 4})
        missed = [key for key, met in targets["met"].items() if not met]
        self.assertEqual(missed, ["longest_over_peer", "time_over_off"])
        self.assertIn("1.50x MISSED", table.render(results))


if __name__ == "__main__":
    unittest.main()
