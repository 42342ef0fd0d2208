"""Draws the plots of `./run compare` beside its results.json."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

import plot_style

Json = dict[str, Any]

BAR_COLOURS = {"tenure": plot_style.ACCENT, "floor": plot_style.FAINT}
LINE_COLOURS = {"tenure": plot_style.ACCENT, "boehm": plot_style.CONTRAST}

# A file's name, the figure that it shows, its title, and the format of a value.
BAR_CHARTS = (
    ("time", "wall_s", "Seconds to finish", ".2f"),
    ("cpu", "cpu_s", "CPU seconds, on all threads", ".2f"),
    ("memory", "rss_mib", "Peak resident memory, in MiB", ".0f"),
    ("pauses", "pause_max_ms", "Longest pause, in milliseconds", ".1f"),
)


def draw_bars(axes: Any, workload: Json, key: str, value_format: str) -> None:
    trials = [
        trial
        for trial in workload["trials"]
        if trial["memory_factor"] == 1 and (trial["failure"] or key in trial["figures"])
        # The floor's gigabytes would flatten every other bar.
        if (trial["contender"], key) != ("floor", "rss_mib")
    ]
    trials.sort(key=lambda t: math.inf if t["failure"] else t["figures"][key]["median"])
    for row, trial in enumerate(trials):
        label, end = "failed", 0
        if not trial["failure"]:
            spread = trial["figures"][key]
            label, end = format(spread["median"], value_format), spread["max"]
            colour = BAR_COLOURS.get(trial["contender"], plot_style.MUTED)
            axes.barh(row, spread["median"], height=0.72, color=colour)
            axes.hlines(row, spread["min"], end, color=plot_style.TEXT, linewidth=0.8)
        axes.annotate(label, (end, row), (3, 0), textcoords="offset points", va="center")
    axes.set_yticks(range(len(trials)), [trial["title"] for trial in trials])
    for name, trial in zip(axes.get_yticklabels(), trials):
        name.set_fontweight("bold" if trial["contender"] == "tenure" else "normal")
    axes.set_ylim(len(trials) - 0.4, -0.6)
    axes.set_xlim(0, axes.get_xlim()[1] * 1.12)
    axes.set_xticks([])
    axes.tick_params(length=0)
    axes.spines["bottom"].set_visible(False)


def draw_bar_chart(results: Json, key: str, title: str, value_format: str) -> Any:
    rounds = results["rounds"]
    caption = f"Median and range of {rounds} round{'s' * (rounds > 1)} on {results['machine']}."
    if key == "wall_s":
        caption += " In brackets, Tenure's speed over the fastest peer's."
        caption += " The floor never frees."
    workloads = results["workloads"]
    figure, panels = plot_style.panels(len(workloads), f"{title} (less is better)", caption)
    for axes, workload in zip(panels, workloads):
        draw_bars(axes, workload, key, value_format)
        lead = workload["lead"] if key == "wall_s" else None
        speed_up = f" ({lead['speed_up']:.2f}×)" if lead else ""
        axes.set_title(f"{workload['name']} in {workload['limit_mib']} MiB{speed_up}")
    return figure


def draw_curves(axes: Any, workload: Json) -> None:
    for place, (contender, colour) in enumerate(LINE_COLOURS.items()):
        trials = [t for t in workload["trials"] if t["contender"] == contender and t["limit_mib"]]
        if not trials:
            continue
        trials.sort(key=lambda trial: int(trial["limit_mib"]))
        limits = [trial["limit_mib"] for trial in trials]
        least, median, most = (
            [math.nan if t["failure"] else t["figures"]["wall_s"][statistic] for t in trials]
            for statistic in ("min", "median", "max")
        )
        axes.plot(limits, median, "o-", color=colour, markersize=4, label=trials[0]["title"])
        axes.fill_between(limits, least, most, color=colour, alpha=0.15, linewidth=0)
        axes.set_xticks(limits)
        failed = [trial["limit_mib"] for trial in trials if trial["failure"]]
        heights = [0.96 - 0.07 * place] * len(failed)
        axes.plot(failed, heights, "x", color=colour, transform=axes.get_xaxis_transform())
    axes.set_ylim(0, axes.get_ylim()[1] * 1.25)  # Room for the crosses.
    axes.set(title=workload["name"], xlabel="Heap limit, MiB", ylabel="Seconds")


def draw_time_against_memory(results: Json) -> Any:
    caption = f"Median and range on {results['machine']}. A cross is a run that failed."
    workloads = results["workloads"]
    figure, panels = plot_style.panels(len(workloads), "Time against memory", caption)
    for axes, workload in zip(panels, workloads):
        draw_curves(axes, workload)
    panels[0].legend()
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    path = parser.parse_args().results
    results = json.loads(path.read_text())
    for name, key, title, value_format in BAR_CHARTS:
        figure = draw_bar_chart(results, key, title, value_format)
        plot_style.save(figure, path.with_name(f"{name}.png"))
    curves = path.with_name("time_against_memory.png")
    curves.unlink(missing_ok=True)  # An earlier race's would pass for this one's.
    if any(trial["memory_factor"] != 1 for trial in results["workloads"][0]["trials"]):
        plot_style.save(draw_time_against_memory(results), curves)


if __name__ == "__main__":
    main()
