#!/usr/bin/env python3
"""Times the C workloads against the C++ ones, interleaved, and prints the ratios."""

import argparse
import os
import statistics
import subprocess
import sys
import time

LIMITS = {"trees": "72M", "gcbench": "48M", "splay": "135M", "cache": "120M"}


def run(program: str, name: str) -> tuple[float, bytes]:
    """Returns the seconds taken and the output. TENURE_OPTIONS overrides the limit."""
    options = filter(None, [f"heap_limit={LIMITS[name]}", os.environ.get("TENURE_OPTIONS")])
    environment = {**os.environ, "TENURE_OPTIONS": ",".join(options)}
    start = time.perf_counter()
    output = subprocess.check_output([program, name], env=environment)
    return time.perf_counter() - start, output


def compare(programs: list[str], name: str, rounds: int) -> None:
    seconds: list[list[float]] = [[], []]
    outputs = set()
    for index in range(rounds):
        # Each goes first in turn, so that neither gains from the order.
        for side in (index % 2, 1 - index % 2):
            taken, output = run(programs[side], name)
            seconds[side].append(taken)
            outputs.add(output)
    if len(outputs) != 1:
        sys.exit(f"{name}: the checksums differ")
    c, cpp = statistics.median(seconds[0]), statistics.median(seconds[1])
    best = min(seconds[0]) / min(seconds[1])
    print(f"{name:8} {c:7.3f} {cpp:7.3f} {c / cpp:8.3f} {best:8.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", help="the directory that `bazel info bazel-bin` gives")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--workload", choices=LIMITS, action="append", help="default: all four")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    programs = [f"{args.bin}/bench/c/workload", f"{args.bin}/bench/workload"]
    if not all(map(os.path.exists, programs)):
        parser.error("build //bench/c:workload and //bench:workload first")
    print("workload   C (s) C++ (s)  medians     best")
    try:
        for name in args.workload or LIMITS:
            compare(programs, name, args.rounds)
    except subprocess.CalledProcessError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
