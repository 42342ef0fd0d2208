#!/usr/bin/env python3
"""Adds what is new in the C ABI and the published layouts to record.txt. Refuses any break."""

import argparse
import subprocess
import sys
from pathlib import Path

from compatibility import breakages
from facts import Facts, read_facts

HEADING = "# What compiled programs rely on. Written by `./run record-abi`; do not edit.\n"


def parse(text: str) -> Facts:
    lines = (line.partition(" = ") for line in text.splitlines() if not line.startswith("#"))
    return {key: value for key, _, value in lines}


def lines_of(facts: Facts) -> list[str]:
    return sorted(f"{key} = {value}\n" for key, value in facts.items())


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run record-abi", description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail instead of writing")
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[2],
                        help="the top of the tree")
    parser.add_argument("compiler", nargs="?", default="g++")
    arguments = parser.parse_args()

    record = arguments.root / "tests/abi/record.txt"
    recorded = parse(record.read_text(encoding="utf-8")) if record.exists() else {}
    try:
        current = read_facts(arguments.compiler, arguments.root / "include")
    except subprocess.CalledProcessError as error:
        sys.exit(f"Cannot read the headers: {error.cmd[0]} failed.")
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot read the headers: {error}")
    if broken := breakages(recorded, current):
        sys.exit("These changes break programs that are already built:\n  " + "\n  ".join(broken)
                 + "\nUndo them. For a new major version, delete tests/abi/record.txt and run "
                 "`./run record-abi`.")

    additions = lines_of(dict(current.items() - recorded.items()))
    if not arguments.check:
        record.write_text(HEADING + "".join(lines_of(current)), encoding="utf-8")
        print(f"Recorded {len(additions)} additions.")
    elif additions:
        sys.exit("These additions are compatible, but nothing guards them yet:\n  "
                 + "  ".join(additions) + "Run `./run record-abi`.")


if __name__ == "__main__":
    main()
