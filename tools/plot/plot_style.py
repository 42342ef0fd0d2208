"""The look that Tenure's plots share."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

ACCENT = "#0b6bcb"
MUTED = "#9aa3ad"
FAINT = "#dde1e6"
CONTRAST = "#d9730d"
TEXT = "#24292f"

matplotlib.rcParams.update(
    {
        "font.size": 9,
        "text.color": TEXT,
        "axes.edgecolor": MUTED,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 10,
        "legend.frameon": False,
    }
)


def panels(count: int, title: str, caption: str) -> tuple[Any, list[Any]]:
    """A figure with `count` sets of axes, three to a row."""
    columns = min(count, 3)
    rows = -(-count // columns)
    figure = Figure(figsize=(max(3.7 * columns, 8), 2.5 * rows + 0.7), layout="constrained")
    figure.suptitle(title, x=0.008, ha="left", fontsize=13, fontweight="bold")
    figure.supxlabel(caption, x=0.008, ha="left", fontsize=8)
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def save(figure: Any, path: Path) -> None:
    # Opaque, so that it can be read on a dark page.
    figure.savefig(path, dpi=140, facecolor="white")
