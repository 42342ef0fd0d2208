"""Races Tenure against other allocators and collectors. See bench/README.md."""

import argparse
import json
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from race import schedule, table
from race.build import ROOT, build
from race.contenders import CONTENDERS
from race.summary import summarise
from race.workloads import WORKLOADS


def add_choice(parser: argparse.ArgumentParser, flag: str, known: Mapping[str, object]) -> None:
    def parse(text: str) -> list[object]:
        names = [name.strip().lower() for name in text.split(",")]
        for name in names:
            if name not in known:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(known)}")
        return [value for name, value in known.items() if name in names]

    everything = ",".join(known)
    parser.add_argument(flag, type=parse, default=everything, help=f"some of {everything}")


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run compare", description=__doc__)
    add_choice(parser, "--workloads", WORKLOADS)
    add_choice(parser, "--contenders", CONTENDERS)
    parser.add_argument("--rounds", type=int, default=5, help="default: %(default)s")
    parser.add_argument(
        "--limit-only", action="store_true", help="skip the runs with other heap limits, or none"
    )
    parser.add_argument(
        "--output", type=Path, default="compare-results", help="a directory; default: %(default)s"
    )
    parser.add_argument(
        "--redraw", action="store_true", help="remake the table and plots from OUTPUT/results.json"
    )
    flags = parser.parse_args()
    if flags.rounds < 1:
        parser.error("--rounds must be at least 1")
    return flags


def run_race(flags: argparse.Namespace, results_file: Path) -> list[schedule.Trial]:
    results_file.parent.mkdir(parents=True, exist_ok=True)
    programs = build({contender.target for contender in flags.contenders})
    trials = schedule.plan(flags.workloads, flags.contenders, flags.rounds, not flags.limit_only)
    schedule.run(trials, programs)
    results_file.write_text(json.dumps(summarise(trials, programs), indent=1) + "\n")
    return trials


def report(results_file: Path) -> int:
    text = table.render(json.loads(results_file.read_text()))
    results_file.with_suffix(".md").write_text(text)
    print(text, flush=True)
    plotter = ROOT / "tools/plot/plot_race.py"
    status = subprocess.run([sys.executable, plotter, results_file]).returncode
    print(f"Results are in {results_file.parent}", file=sys.stderr)
    return status


def main() -> int:
    flags = parse_flags()
    results_file = flags.output / "results.json"
    trials = [] if flags.redraw else run_race(flags, results_file)
    status = report(results_file)
    for trial in trials:
        if trial.is_faulty:
            print(f"compare: {trial}: {trial.failure}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, json.JSONDecodeError) as error:
        sys.exit(f"compare: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
