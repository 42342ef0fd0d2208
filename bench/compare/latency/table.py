"""Writes the results as Markdown."""

from latency.plan import IDLE
from latency.targets import PAUSE_TARGET_MS, TARGETS, WINDOW_MS
from race.measure import TIMED_OUT
from race.summary import Json
from race.table import section, spread_text

CLOCK_TITLES = {"cpu": "CPU", "wall": "wall"}
PERCENTS = ("50", "99", "99.9")
# Rows without a target: a figure's key, its title and its format.
CONTEXT = (
    ("best_peer", "The best peer's longest", "{0[longest_ms]:.2f} ms, {0[title]}"),
    ("longest_over_raced_peer", "Longest, over the best as raced", "{:.2f}x"),
    ("default_time_over_off", "Default's total time, over off", "{:.2f}x"),
)
LEGEND = (
    "Times are in ms unless marked, as median (least-most) of the rounds. CPU is the thread's own\n"
    "clock. G1's thread sleeps through its pauses, so it is judged by the wall clock."
)


def render(results: Json) -> str:
    workloads = results["workloads"]
    sections = [f"{results['machine']}.\n{LEGEND}", *map(_pauses, workloads)]
    sections.append(_targets([w for w in workloads if w["name"] != IDLE.name]))
    return "\n\n".join(filter(None, sections)) + "\n"


def render_tuning(results: Json) -> str:
    """One trial, with what helps to find the cause of its longest pauses."""
    [workload] = results["workloads"]
    [trial] = workload["trials"]
    if trial["failure"]:
        return str(trial["command"])
    longest = [
        [f"{pause['ms']:.2f}", str(pause["round"]), f"{pause['at_ms']:.1f}"]
        for pause in trial["clocks"]["cpu"]["longest_pauses"]
    ]
    rounds = trial["stats"]
    stats = [[key, *(str(stats[key]) for stats in rounds)] for key in rounds[0]]
    sections = [
        trial["command"],
        section("Stats", ["Key", *(f"Round {i + 1}" for i in range(len(rounds)))], stats),
        section("Longest pauses, in CPU time", ["ms", "Round", "At, ms"], longest),
        _pauses(workload),
    ]
    return "\n\n".join(filter(None, sections))


def _pauses(workload: Json) -> str:
    heading = ["Contender", "Clock", "Pauses", f"Within {PAUSE_TARGET_MS} ms"]
    heading += [*(f"p{percent}" for percent in PERCENTS), "Longest", f"Share of {WINDOW_MS} ms"]
    heading += ["Paused", "Run, s", "Own longest", "RSS, MiB"]
    rows = []
    for trial in workload["trials"]:
        if trial["failure"]:
            timed_out = trial["failure"] == TIMED_OUT
            rows.append([trial["title"], "", "timed out" if timed_out else "failed"])
        elif "clocks" in trial:
            cpu, wall = ([title, *_cells(trial["clocks"][c])] for c, title in CLOCK_TITLES.items())
            own = trial["figures"].get("pause_max_ms")
            wall.append(f"{own['max']:.2f}" if own else "-")
            wall.append(f"{trial['figures']['rss_mib']['max']:.0f}")
            rows += [[trial["title"], *cpu], ["", *wall]]
    title = f"{workload['name']}, in {workload['limit_mib']} MiB"
    if workload["name"] == IDLE.name:
        title = "The machine's own stalls"
    return section(title, heading, [row + [""] * (len(heading) - len(row)) for row in rows])


def _cells(figures: Json) -> list[str]:
    return [
        str(figures["count"]),
        f"{figures['within_target']:.2%}",
        *(f"{figures['percentiles_ms'][percent]:.2f}" for percent in PERCENTS),
        spread_text(figures["longest_ms"], 2),
        f"{figures['utilisation'][str(WINDOW_MS)]:.0%}",
        f"{figures['paused_ms']['median']:.0f}",
        f"{figures['run_s']['median']:.2f}",
    ]


def _targets(workloads: list[Json]) -> str:
    judged = [workload["targets"] for workload in workloads]
    if not any(figures["met"] for figures in judged):
        return ""
    rows = []
    for key, title, more_is_better, bound, form in TARGETS:
        row = [title, f"{'at least' if more_is_better else 'at most'} {form.format(bound)}"]
        for figures in judged:
            verdict = "met" if figures["met"].get(key) else "MISSED"
            row.append(f"{form.format(figures[key])} {verdict}" if key in figures else "-")
        rows.append(row)
    for key, title, form in CONTEXT:
        rows.append([title, "", *(form.format(f[key]) if key in f else "-" for f in judged)])
    heading = ["Figure", "Target", *(workload["name"] for workload in workloads)]
    return section("Tenure with pause_target=1ms, in the thread's CPU time", heading, rows)
