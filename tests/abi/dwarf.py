"""Reads an object file's debugging information, for any processor, through readelf."""

import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

ENTRY = re.compile(r" *<(\d+)><([0-9a-f]+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)")
ATTRIBUTE = re.compile(r" *<[0-9a-f]+> +DW_AT_(\w+) *: (?:\(indirect string.*?\): )?(.*)")


@dataclass
class Entry:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Entry"] = field(default_factory=list)
    type: "Entry | None" = None

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")

    def number(self, attribute: str) -> int:
        return int(self.attributes[attribute].split()[0], 0)

    def children_tagged(self, tag: str) -> list["Entry"]:
        return [child for child in self.children if child.tag == tag]


def read_entries(object_file: Path) -> list[Entry]:
    """Every entry, at any depth."""
    dump = subprocess.check_output(["readelf", "--debug-dump=info", object_file], text=True,
                                   env={**os.environ, "LC_ALL": "C"})
    by_offset: dict[int, Entry] = {}
    path: list[Entry] = []
    for line in dump.splitlines():
        if match := ENTRY.match(line):
            entry = by_offset[int(match[2], 16)] = Entry(match[3])
            del path[int(match[1]):]
            if path:
                path[-1].children.append(entry)
            path.append(entry)
        elif match := ATTRIBUTE.match(line):
            path[-1].attributes[match[1]] = match[2].strip()
    for entry in by_offset.values():
        if "type" in entry.attributes:
            entry.type = by_offset[int(entry.attributes["type"].strip("<>"), 16)]
    return list(by_offset.values())
