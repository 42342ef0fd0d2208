"""Reads the benchmark's JSON, and finds where mark-sweep overtakes copying."""

import json
import statistics
from dataclasses import dataclass
from pathlib import Path

MODES = ("generational", "semispace", "marksweep")

# A figure at each survival rate, in percent.
Curve = dict[float, float]


@dataclass
class Results:
    workload: str
    # Every repetition, by nursery, mode and survival rate.
    runs: dict[str, dict[str, dict[float, list[dict[str, float]]]]]

    def curve(self, nursery: str, mode: str, key: str = "real_time") -> Curve:
        """Medians of the repetitions."""
        return {
            survival: statistics.median(run[key] for run in runs)
            for survival, runs in sorted(self.runs[nursery].get(mode, {}).items())
        }


def load(path: Path) -> Results:
    report = json.loads(path.read_text())
    results = Results(report["context"]["workload"], {})
    for run in report["benchmarks"]:
        if run["run_type"] == "iteration" and not run.get("error_occurred"):
            mode, *settings = run["run_name"].split("/")
            nursery, survival = (setting.partition(":")[2] for setting in settings[:2])
            by_rate = results.runs.setdefault(nursery, {}).setdefault(mode, {})
            by_rate.setdefault(float(survival), []).append(run)
    return results


@dataclass
class Crossing:
    text: str
    point: tuple[float, float] | None = None  # The survival rate and the time.


def crossing(marksweep: Curve, copying: Curve) -> Crossing | None:
    """The rate from which mark-sweep stays ahead. None if the two share no rate."""
    rates = sorted(marksweep.keys() & copying.keys())
    if not rates:
        return None
    behind = [rate for rate in rates if marksweep[rate] >= copying[rate]]
    if not behind:
        return Crossing("no crossing: ahead at every rate")
    if behind == rates:
        return Crossing("no crossing: behind at every rate")
    low = behind[-1]
    if low == rates[-1]:
        ahead = ", ".join(f"{rate:g}%" for rate in rates if rate not in behind)
        return Crossing(f"ahead only at {ahead}")
    high = rates[rates.index(low) + 1]
    deficit, lead = marksweep[low] - copying[low], copying[high] - marksweep[high]
    share = deficit / (deficit + lead)
    rate = low + share * (high - low)
    time = marksweep[low] + share * (marksweep[high] - marksweep[low])
    return Crossing(f"at about {rate:.0f}% (between {low:g}% and {high:g}%)", (rate, time))


def crossings(results: Results, nursery: str) -> dict[str, Crossing]:
    marksweep = results.curve(nursery, "marksweep")
    found = {mode: crossing(marksweep, results.curve(nursery, mode)) for mode in MODES[:2]}
    return {mode: where for mode, where in found.items() if where}
