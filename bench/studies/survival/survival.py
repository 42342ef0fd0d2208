"""Runs the survival benchmark, then prints a summary and draws the plot."""

import argparse
import subprocess
import sys
from pathlib import Path

import plot
from results import MODES, Results, crossings, load


def summary(results: Results) -> str:
    rates = sorted({r for modes in results.runs.values() for runs in modes.values() for r in runs})
    rows = [["Nursery", "Mode", *(f"{rate:g}%" for rate in rates)]]
    verdicts = []
    for nursery in results.runs:
        for mode in MODES:
            if curve := results.curve(nursery, mode):
                times = (f"{curve[rate]:.1f}" if rate in curve else "-" for rate in rates)
                rows.append([nursery, mode, *times])
        for mode, crossing in crossings(results, nursery).items():
            verdicts.append(f"- {mode}, nursery {nursery}: {crossing.text}")
    widths = [7, 12] + [5] * len(rates)
    rows.insert(1, ["-" * width for width in widths])
    lines = ["", "Nanoseconds per allocation, by survival rate:", ""]
    lines += [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows]
    if verdicts:
        lines += ["", "Where marksweep overtakes:", *verdicts]
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run survival", add_help=False, allow_abbrev=False)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("-h", "--help", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument(
        "--output",
        type=Path,
        default="survival-results",
        help="a directory for survival.json and survival.png; default: %(default)s",
    )
    flags, rest = parser.parse_known_args()
    if flags.help:
        subprocess.run([flags.program, "--help"])
        parser.print_help()
        return 0

    flags.output.mkdir(parents=True, exist_ok=True)
    report, picture = flags.output / "survival.json", flags.output / "survival.png"
    report.unlink(missing_ok=True)
    status = subprocess.run(
        [flags.program, *rest, f"--benchmark_out={report}", "--benchmark_out_format=json"]
    ).returncode
    if status in (0, 1) and report.exists() and report.stat().st_size:
        if (results := load(report)).runs:
            print(summary(results))
            plot.draw(results, picture)
            print(f"\nThe plot is {picture}")
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(f"survival: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
