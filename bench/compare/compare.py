"""Races Tenure against other allocators and collectors. See bench/README.md."""

import argparse

from race import cli, schedule, table
from race.build import build
from race.contenders import CONTENDERS
from race.summary import Json, summarise
from race.workloads import WORKLOADS


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run compare", description=__doc__)
    cli.add_choice(parser, "--workloads", WORKLOADS)
    cli.add_choice(parser, "--contenders", CONTENDERS)
    cli.add_count(parser, "--rounds", 5)
    parser.add_argument(
        "--limit-only", action="store_true", help="skip the runs with other heap limits, or none"
    )
    cli.add_output(parser, "compare-results")
    return parser.parse_args()


def main() -> int:
    flags = parse_flags()
    trials = schedule.plan(flags.workloads, flags.contenders, flags.rounds, not flags.limit_only)

    def race() -> Json:
        programs = build({contender.target for contender in flags.contenders})
        schedule.run(trials, programs)
        return summarise(trials, programs)

    status = cli.publish(flags, race, table.render, "plot_race.py")
    return schedule.report_faults(trials) or status


if __name__ == "__main__":
    cli.exit_with("compare", main)
