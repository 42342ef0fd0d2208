"""Draws time and tracing work against survival, with a column for each nursery size."""

from pathlib import Path
from typing import Any

import plot_style
from matplotlib.figure import Figure
from results import MODES, Curve, Results, crossings

COLOURS = dict(zip(MODES, (plot_style.ACCENT, plot_style.CONTRAST, "#2e8540")))


def draw(results: Results, path: Path) -> None:
    columns = len(results.runs)
    figure = Figure(figsize=(max(3.7 * columns, 8), 6.6), layout="constrained")
    figure.suptitle("The cost of survival", x=0.008, ha="left", fontsize=13, fontweight="bold")
    caption = f"{results.workload}. Rings mark where marksweep overtakes a copying mode."
    figure.supxlabel(caption, x=0.008, ha="left", fontsize=8)
    times, works = figure.subplots(2, columns, sharex=True, sharey="row", squeeze=False)
    for nursery, time, work in zip(results.runs, times, works):
        _draw_time(time, results, nursery)
        _draw_work(work, results, nursery)
    times[0].set_ylabel("Nanoseconds per allocation")
    works[0].set_ylabel("Bytes copied or marked per byte allocated")
    for axes in (times[0], works[0]):
        axes.set_ylim(bottom=0)
        axes.legend(loc="upper left")
    plot_style.save(figure, path)


def _line(axes: Any, curve: Curve, mode: str, label: str, style: str = "o-") -> None:
    if curve:
        axes.plot(curve.keys(), curve.values(), style, ms=3.5, color=COLOURS[mode], label=label)


def _draw_time(axes: Any, results: Results, nursery: str) -> None:
    axes.set_title(f"H = {nursery}")
    for mode in MODES:
        _line(axes, results.curve(nursery, mode), mode, mode)
    for mode, crossing in crossings(results, nursery).items():
        if crossing.point:
            colour = COLOURS[mode]
            axes.plot(*crossing.point, "o", ms=11, mfc="none", color=colour)
            axes.annotate(
                f"{crossing.point[0]:.0f}%",
                crossing.point,
                xytext=(-12, 9) if mode == "semispace" else (6, -15),
                textcoords="offset points",
                ha="center",
                color=colour,
            )


def _draw_work(axes: Any, results: Results, nursery: str) -> None:
    axes.set_xlabel("Survival L / H, in percent")
    most = max(rate for by_rate in results.runs[nursery].values() for rate in by_rate)
    rates = [most * step / 100 for step in range(101)]
    model = [rate / (100 - rate) for rate in rates]
    axes.plot(rates, model, color=plot_style.MUTED, label="the model, L / (H − L)")
    for mode, key, style in (
        ("generational", "copied", "o-"),
        ("generational", "promoted", ":"),
        ("semispace", "copied", "o"),
        ("marksweep", "marked", "o-"),
    ):
        _line(axes, results.curve(nursery, mode, f"{key}/B"), mode, f"{mode}, {key}", style)
