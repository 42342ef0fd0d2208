"""Writes the results as Markdown, aligned so that a terminal can show it too."""

from race.summary import Json

# A figure's key, its heading and its decimal places.
COLUMNS = (
    ("wall_s", "Wall, s", 2),
    ("cpu_s", "CPU, s", 2),
    ("rss_mib", "Peak RSS, MiB", 0),
    ("pause_max_ms", "Longest pause, ms", 1),
    ("pause_total_ms", "All pauses, ms", 0),
)


def render(results: Json) -> str:
    rounds = results["rounds"]
    sections = [f"{results['machine']}. Median (least-most) of {rounds} round{'s' * (rounds > 1)}."]
    sections += [_race(workload) for workload in results["workloads"]]
    sections += [_memory(results["workloads"]), _leads(results)]
    return "\n\n".join(filter(None, sections)) + "\n"


def _race(workload: Json) -> str:
    rows = [
        [trial["title"], *(_cell(trial, key, places) for key, _, places in COLUMNS)]
        for trial in workload["trials"]
        if trial["memory_factor"] == 1
    ]
    heading = ["Contender", *(title for _, title, _ in COLUMNS)]
    return section(f"{workload['name']}, in {workload['limit_mib']} MiB", heading, rows)


def _memory(workloads: list[Json]) -> str:
    """A row for each contender that ran in more than one amount of memory."""
    factors = sorted({t["memory_factor"] for w in workloads for t in w["trials"]} - {None})
    rows = []
    for workload in workloads:
        by_title: dict[str, dict[float | None, Json]] = {}
        for trial in workload["trials"]:
            by_title.setdefault(trial["title"], {})[trial["memory_factor"]] = trial
        for title, trials in by_title.items():
            if len(trials) > 1:
                cells = [_cell(trials.get(factor), "wall_s", 2) for factor in [*factors, None]]
                cells.append(_cell(trials.get(None), "rss_mib", 0))
                rows.append([workload["name"], title, *cells])
    heading = ["Workload", "Contender", *(f"{factor:g}x" for factor in factors)]
    heading += ["No limit", "Its peak RSS, MiB"]
    return section("Seconds, by multiple of the limit", heading, rows)


def _leads(results: Json) -> str:
    rows = [
        [workload["name"], lead["fastest_peer"], f"{lead['speed_up']:.2f}x"]
        for workload in results["workloads"]
        if (lead := workload["lead"])
    ]
    if mean := results["geometric_mean"]:
        rows.append(["Geometric mean of the four", "", f"{mean:.2f}x"])
    heading = ["Workload", "Fastest peer", "Speed-up"]
    return section("Tenure against the fastest peer", heading, rows)


def _cell(trial: Json | None, key: str, places: int) -> str:
    if trial and trial["failure"]:
        return "failed"
    if not trial or key not in trial["figures"]:
        return "-"
    return spread_text(trial["figures"][key], places)


def spread_text(spread: Json, places: int) -> str:
    median, least, most = (f"{spread[name]:.{places}f}" for name in ("median", "min", "max"))
    return median if least == most else f"{median} ({least}-{most})"


def section(title: str, heading: list[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    widths = [max(map(len, column)) for column in zip(heading, *rows)]
    lines = [heading, ["-" * width for width in widths], *rows]
    padded = (" | ".join(map(str.ljust, line, widths)) for line in lines)
    return f"## {title}\n\n" + "\n".join(f"| {line} |" for line in padded)
