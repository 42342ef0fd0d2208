"""Reads a file that tenure::AppendCensus wrote."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple


class Sample(NamedTuple):
    allocated_bytes: int
    objects: Counter[str]
    bytes: Counter[str]


def read_last_run(path: Path) -> list[Sample]:
    """The samples of the last run that added to the file. Exits if there are none."""
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        sys.exit(f"Cannot read {path}: {error.strerror}")
    run: list[Sample] = []
    for number, line in enumerate(lines, 1):
        try:
            sample = _parse(line)
        except (ValueError, KeyError, TypeError):
            # A run that was killed, or that filled the disk, leaves part of a line.
            print(f"{path}:{number}: skipped, since it is not a census", file=sys.stderr)
            continue
        if run and sample.allocated_bytes < run[-1].allocated_bytes:
            run = []
        run.append(sample)
    if not run:
        sys.exit(f"{path} holds no census")
    return run


def _parse(line: bytes) -> Sample:
    record = json.loads(line)
    sample = Sample(int(record["allocated_bytes"]), Counter(), Counter())
    for entry in record["types"]:
        sample.objects[str(entry["type"])] += entry["objects"]
        sample.bytes[str(entry["type"])] += entry["bytes"]
    return sample


def printable(name: str) -> str:
    """`name` on one line, with nothing that a terminal would obey."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in name)
