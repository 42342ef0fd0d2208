"""Opens a heap snapshot in Chromium's DevTools, and checks what that shows against a census."""

import argparse
import base64
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from browser import BrowserError, Page, open_page
from samples import printable, read_last_run

Row = tuple[str, int, int]  # A type, its objects and their bytes.


def is_whole(snapshot: Path) -> bool:
    """DevTools says nothing about a file that it cannot parse, and waits for ever."""
    try:
        return {"snapshot", "nodes", "edges", "strings"} <= set(json.loads(snapshot.read_bytes()))
    except (ValueError, TypeError):
        return False


def load(page: Page, snapshot: Path) -> list[Row]:
    page.send(
        "Emulation.setDeviceMetricsOverride",
        width=1000,
        height=640,
        deviceScaleFactor=1,
        mobile=False,
    )
    page.navigate("devtools://devtools/bundled/devtools_app.html?panel=heap-profiler")
    page.evaluate(Path(__file__).with_name("memory_panel.js").read_text())
    file_input = page.evaluate("fileInput()", by_value=False)
    page.send("DOM.setFileInputFiles", files=[str(snapshot.absolute())], objectId=file_input)
    return [(name, objects, size) for name, objects, size in page.evaluate("summary()")]


def totals(rows: Iterable[Row]) -> tuple[Counter[str], Counter[str]]:
    objects: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for name, count, size in rows:
        # DevTools takes such a name for an HTML tag, and groups by its first word.
        name = re.sub(r"^((?:Detached )?<[^ ]*) .*", r"\1>", name, flags=re.DOTALL)
        objects[name] += count
        sizes[name] += size
    return objects, sizes


def compare(shown: list[Row], counted: list[Row]) -> bool:
    objects, sizes = totals(shown)
    census_objects, census_sizes = totals(counted)
    print(f"{'objects':>12} {'bytes':>14}  in DevTools")
    for name, _ in (sizes | census_sizes).most_common():
        line = f"{objects[name]:12,} {sizes[name]:14,}  {printable(name)}"
        if (objects[name], sizes[name]) != (census_objects[name], census_sizes[name]):
            line += f"  (the census has {census_objects[name]:,} and {census_sizes[name]:,})"
        print(line)
    return (objects, sizes) == (census_objects, census_sizes)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run check-snapshot", description=__doc__)
    parser.add_argument("snapshot", type=Path, help="a .heapsnapshot file")
    parser.add_argument("census", type=Path, help="its last sample is of the same moment")
    parser.add_argument("--select", metavar="TYPE", help="show what retains an object of this type")
    parser.add_argument("--screenshot", type=Path, metavar="PNG", help="save what DevTools shows")
    arguments = parser.parse_args()
    if arguments.snapshot.suffix != ".heapsnapshot":
        parser.error("DevTools opens a snapshot only if its name ends in .heapsnapshot")
    census = read_last_run(arguments.census)[-1]
    try:
        if not is_whole(arguments.snapshot):
            sys.exit(f"{arguments.snapshot} is not a whole snapshot")
        with open_page() as page:
            shown = load(page, arguments.snapshot)
            if arguments.select:
                page.evaluate(f"select({json.dumps(arguments.select)})")
            if arguments.screenshot:
                picture = page.send("Page.captureScreenshot")["data"]
                arguments.screenshot.write_bytes(base64.b64decode(picture))
    except (BrowserError, OSError) as error:
        sys.exit(f"Cannot check {arguments.snapshot}: {error}")
    counted = [(name, count, census.bytes[name]) for name, count in census.objects.items()]
    if not compare(shown, counted):
        sys.exit("DevTools and the census differ")
    print(f"DevTools and the census agree on {census.objects.total():,} objects")


if __name__ == "__main__":
    main()
