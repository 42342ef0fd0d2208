"""Records pauses as programs see them, on Tenure and its peers. See bench/README.md."""

import argparse
import os
import sys

from latency import plan, table
from latency.contenders import CONTENDERS, tuned
from latency.summary import summarise
from race import cli, schedule
from race.build import build
from race.measure import TIMED_OUT
from race.summary import Json


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run pauses", description=__doc__)
    cli.add_choice(parser, "--workloads", plan.WORKLOADS)
    cli.add_choice(parser, "--contenders", CONTENDERS)
    cli.add_count(parser, "--rounds", 2)
    cli.add_count(parser, "--server-rounds", 1)
    cli.add_output(parser, "pauses-results")
    parser.add_argument(
        "--tune",
        choices=plan.WORKLOADS,
        help="run only Tenure, at 1ms and then with TENURE_OPTIONS, and write no files",
    )
    return parser.parse_args()


def record(trials: list[schedule.Trial]) -> Json:
    programs = build({trial.contender.target for trial in trials})
    schedule.run(trials, programs)
    return summarise(trials, programs)


def main() -> int:
    flags = parse_flags()
    if flags.tune:
        contender = tuned(os.environ.get("TENURE_OPTIONS", ""))
        workload = plan.WORKLOADS[flags.tune]
        trials = plan.recordings([workload], [contender], flags.rounds, flags.server_rounds)
        print(table.render_tuning(record(trials)))
        return schedule.report_faults(trials)
    trials = plan.recordings(flags.workloads, flags.contenders, flags.rounds, flags.server_rounds)
    if not trials:
        sys.exit("pauses: the race has no settings for the server")
    trials += plan.controls(trials)
    status = cli.publish(flags, lambda: record(trials), table.render, "plot_pauses.py")
    # A peer that is too slow is a result.
    checked = [t for t in trials if not (t.contender.is_peer and t.failure == TIMED_OUT)]
    return schedule.report_faults(checked) or status


if __name__ == "__main__":
    cli.exit_with("pauses", main)
