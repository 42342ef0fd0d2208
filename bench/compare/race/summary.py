"""Turns finished trials into the JSON document that the table and the plots are made from."""

import os
import platform
import re
import statistics
from pathlib import Path
from typing import Any

from race.schedule import Trial
from race.workloads import WORKLOADS

Json = dict[str, Any]


def summarise(trials: list[Trial], programs: dict[str, Path]) -> Json:
    workloads = [
        {
            "name": workload.name,
            "limit_mib": workload.limit_mib,
            "standard": workload.standard,
            "lead": _lead([t for t in trials if t.workload == workload and t.memory_factor == 1]),
            "trials": [describe(t, programs) for t in trials if t.workload == workload],
        }
        for workload in dict.fromkeys(trial.workload for trial in trials)
    ]
    return {
        "machine": machine(),
        "rounds": max(trial.rounds for trial in trials),
        "geometric_mean": _geometric_mean(workloads),
        "workloads": workloads,
    }


def spread(values: list[float]) -> Json:
    return {
        "median": statistics.median(values),
        "min": min(values),
        "max": max(values),
        "samples": values,
    }


def _spread(trial: Trial, figure: str) -> Json:
    return spread([sample.figures[figure] for sample in trial.samples])


def describe(trial: Trial, programs: dict[str, Path]) -> Json:
    # By file name alone, so that published results hold no local path.
    command = trial.command({target: Path(path.name) for target, path in programs.items()})
    words = [f"{name}={value}" for name, value in command.environment.items()] + command.arguments
    figures = [] if trial.failure else list(trial.samples[0].figures)
    return {
        "contender": trial.contender.name,
        "title": trial.contender.title,
        "memory_factor": trial.memory_factor,
        "limit_mib": trial.limit_mib or None,
        "command": " ".join(words),
        "failure": trial.failure,
        "figures": {figure: _spread(trial, figure) for figure in figures},
    }


def _lead(trials: list[Trial]) -> Json | None:
    """How many times faster Tenure is than the fastest peer, if both finished."""
    seconds = {t.contender: _spread(t, "wall_s")["median"] for t in trials if not t.failure}
    tenure = next((contender for contender in seconds if contender.name == "tenure"), None)
    peers = [contender for contender in seconds if contender.is_peer]
    if tenure is None or not peers:
        return None
    fastest = min(peers, key=lambda peer: float(seconds[peer]))
    return {"fastest_peer": fastest.title, "speed_up": seconds[fastest] / seconds[tenure]}


def _geometric_mean(workloads: list[Json]) -> float | None:
    """Only over all the standard workloads: a mean of fewer would pass for the headline."""
    leads = [w["lead"]["speed_up"] for w in workloads if w["standard"] and w["lead"]]
    wanted = sum(workload.standard for workload in WORKLOADS.values())
    return statistics.geometric_mean(leads) if len(leads) == wanted else None


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores"
