"""Plots the censuses of a run as bands, one for each type. A leak is a band that keeps growing."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import matplotlib
import plot_style
from matplotlib.ticker import EngFormatter
from samples import Sample, printable, read_last_run

COLOURS = (plot_style.ACCENT, plot_style.CONTRAST, "#2e8540", "#8250df", "#c9a400", "#1b9aaa")
LONGEST_LABEL = 40

# Names are the user's text, in which `$` must not start a formula.
matplotlib.rcParams["text.parse_math"] = False


def bands(run: list[Sample]) -> list[tuple[str, list[int]]]:
    """Labels and heights: the types with the highest peaks, and then the rest as one."""
    peaks: Counter[str] = Counter()
    for sample in run:
        peaks |= sample.bytes
    names = [name for name, _ in peaks.most_common(len(COLOURS))]
    result = [(_label(name), [sample.bytes[name] for sample in run]) for name in names]
    if len(peaks) > len(names):
        rest = [sample.bytes.total() - sum(sample.bytes[name] for name in names) for sample in run]
        result.append((f"{len(peaks) - len(names)} more", rest))
    return result


def _label(name: str) -> str:
    text = printable(name)
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"


def draw(run: list[Sample], source: str) -> Any:
    caption = f"{len(run)} samples from {printable(source)}"
    figure, (axes,) = plot_style.panels(1, "Live bytes by type", caption)
    figure.set_figheight(4)
    allocated = [sample.allocated_bytes for sample in run]
    labels, areas = [], []
    if layers := bands(run):
        colours = (*COLOURS, plot_style.MUTED)
        areas = axes.stackplot(allocated, [heights for _, heights in layers], colors=colours)
        labels = [label for label, _ in layers]
    # The labels are set afterwards, since a new legend drops those that start with `_`.
    legend = axes.legend(areas[::-1], [" "] * len(areas), loc="upper left", bbox_to_anchor=(1, 1))
    for text, label in zip(legend.get_texts(), labels[::-1]):
        text.set_text(label)
    axes.set_xlabel("Allocated so far")
    axes.margins(x=0)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(EngFormatter(unit="B"))
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run census", description=__doc__)
    parser.add_argument("file", type=Path, help="from AppendCensus, or heapCensus in Lox")
    parser.add_argument("--output", type=Path, help="the picture (default: FILE.png)")
    arguments = parser.parse_args()
    run = read_last_run(arguments.file)
    if run[0].allocated_bytes == run[-1].allocated_bytes:
        sys.exit("A plot needs two samples from one run, with some allocation between them")
    output = arguments.output or Path(f"{arguments.file}.png")
    try:
        plot_style.save(draw(run, arguments.file.name), output)
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot write {output}: {error}")
    print(f"{'first':>12} {'last':>12}  bytes of")
    for label, heights in bands(run):
        print(f"{heights[0]:12,} {heights[-1]:12,}  {label}")
    print(f"Wrote {output}")


if __name__ == "__main__":
    main()
