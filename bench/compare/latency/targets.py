"""Holds Tenure with `pause_target=1ms` to its targets, in the thread's CPU time."""

from latency.contenders import AS_IN_THE_RACE
from race.summary import Json

PAUSE_TARGET_MS = 1
WINDOW_MS = 20

# A figure's key, its title, whether more is better, its bound and its format.
TARGETS = (
    ("within_target", "Pauses within 1 ms", True, 0.999, "{:.2%}"),
    ("longest_ms", "Longest pause", False, 2, "{:.2f} ms"),
    ("longest_over_peer", "Longest, over the best peer's", False, 0.2, "{:.2f}x"),
    ("utilisation", "Mutator's share of any 20 ms", True, 0.3, "{:.0%}"),
    ("time_over_off", "Total time, over off", False, 1.3, "{:.2f}x"),
)


def judge(trials: list[Json]) -> Json:
    """The figures that one workload's trials allow, and which of them meet their targets."""
    finished = {trial["contender"]: trial for trial in trials if not trial["failure"]}
    figures: Json = {}
    if tenure := finished.get("tenure-1ms"):
        cpu = tenure["clocks"]["cpu"]
        figures["within_target"] = cpu["within_target"]
        figures["longest_ms"] = _longest(tenure)
        figures["utilisation"] = cpu["utilisation"][str(WINDOW_MS)]
        peers = [trial for trial in finished.values() if trial["is_peer"] and _longest(trial)]
        raced = [trial for trial in peers if trial["contender"] in AS_IN_THE_RACE]
        for kind, rivals in (("peer", peers), ("raced_peer", raced)):
            if best := min(rivals, key=_longest, default=None):
                figures[f"best_{kind}"] = {"title": best["title"], "longest_ms": _longest(best)}
                figures[f"longest_over_{kind}"] = _longest(tenure) / _longest(best)
    for key, name in (("time_over_off", "tenure-1ms"), ("default_time_over_off", "tenure")):
        if ratio := _time_over_off(finished, name):
            figures[key] = ratio
    figures["met"] = {
        key: figures[key] >= bound if more_is_better else figures[key] <= bound
        for key, _, more_is_better, bound, _ in TARGETS
        if key in figures
    }
    return figures


def _longest(trial: Json) -> float:
    return float(trial["clocks"][trial["judged_by"]]["longest_ms"]["max"])


def _time_over_off(finished: dict[str, Json], name: str) -> float | None:
    for suffix in ("-plain", ""):
        pair = [finished.get(contender + suffix) for contender in (name, "tenure-off")]
        seconds = [float(trial["figures"]["cpu_s"]["median"]) for trial in pair if trial]
        if len(seconds) == 2:
            return seconds[0] / seconds[1]
    return None
