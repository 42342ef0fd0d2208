"""Runs one command, and reads its time, memory, pauses and checksum."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

STATS_FILE = "stats.json"  # Where Tenure is told to write, in the run's own directory.
TIMEOUT_SECONDS = 60

OUT_OF_MEMORY = "out of memory"
TIMED_OUT = f"still running after {TIMEOUT_SECONDS} s"
SHORT_OF_MEMORY = (OUT_OF_MEMORY, TIMED_OUT)

# Bazel's, so that `java` belongs to the `javac` that built the port. Nothing else is inherited,
# since most contenders take settings from the environment.
PATH = "/bin:/usr/bin:/usr/local/bin"


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    figures: dict[str, float] = field(default_factory=dict)
    checksum: int | None = None
    failure: str | None = None
    printed: dict[str, str] = field(default_factory=dict)  # Every line of the form NAME=VALUE.
    stats: dict[str, float] = field(default_factory=dict)  # Tenure's.

    def fault(self, checksum: int) -> str | None:
        """Why this is not a good run of a program that should print `checksum`."""
        if self.failure or self.checksum == checksum:
            return self.failure
        return f"wrong checksum: {self.checksum}, not {checksum}"


def warm_memory(mib: int) -> None:
    """Touches and frees memory, which the next process is then likely to be given.

    A hypervisor may have taken back free pages, and the first touch of one can then cost more than
    a whole workload. It runs in a child, so that this process stays small.
    """
    script = (
        f"import mmap; m = mmap.mmap(-1, {mib} << 20, mmap.MAP_PRIVATE);"
        "m.madvise(mmap.MADV_HUGEPAGE); m[::4096] = bytes(len(m) // 4096)"
    )
    subprocess.run([sys.executable, "-S", "-c", script], check=True)


def measure(command: Command) -> Outcome:
    with TemporaryDirectory() as name:
        directory = Path(name)
        status, figures = _execute(command, directory)
        output = (directory / "output").read_text(errors="replace")
        if status != 0:
            return Outcome(failure=_explain(status, figures["wall_s"], output))
        printed = dict(re.findall(r"^(\w+)=(\S+)$", output, re.MULTILINE))
        if "checksum" not in printed:
            return Outcome(failure="printed no checksum")
        if "seconds" in printed:  # The floor times itself.
            figures["wall_s"] = figures["cpu_s"] = float(printed["seconds"])
        stats_file = directory / STATS_FILE
        stats = json.loads(stats_file.read_text()) if stats_file.exists() else {}
        figures |= _pauses(stats or printed, output)
        return Outcome(figures, int(printed["checksum"]), printed=printed, stats=stats)


def _execute(command: Command, directory: Path) -> tuple[int, dict[str, float]]:
    with open(directory / "output", "wb") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command.arguments,
            env={"PATH": PATH, **command.environment},
            cwd=directory,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    timeout = threading.Timer(TIMEOUT_SECONDS, process.kill)
    timeout.start()
    try:
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    finally:
        timeout.cancel()
        process.kill()  # Does nothing unless the wait was interrupted.
    return process.returncode, {
        "wall_s": wall_s,
        "cpu_s": usage.ru_utime + usage.ru_stime,
        # Linux starts a child's peak at its parent's size, so this process has to stay small.
        "rss_mib": usage.ru_maxrss / 1024,
    }


def _explain(status: int, wall_s: float, output: str) -> str:
    if wall_s >= TIMEOUT_SECONDS:
        return TIMED_OUT
    if re.search("out ?of ?memory", output, re.IGNORECASE):
        return OUT_OF_MEMORY
    return f"status {status}: {' '.join(output.split())[-200:]}"


def _pauses(source: Mapping[str, str | float], output: str) -> dict[str, float]:
    """From Tenure's statistics, a port's own timer or HotSpot's log. The rest have none."""
    if "pause_max_ms" in source:
        return {key: float(source[key]) for key in ("pause_max_ms", "pause_total_ms")}
    logged = [float(ms) for ms in re.findall(r" Pause .* ([\d.]+)ms$", output, re.MULTILINE)]
    return {"pause_max_ms": max(logged), "pause_total_ms": sum(logged)} if logged else {}
