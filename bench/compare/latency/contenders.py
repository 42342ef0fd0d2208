"""Whose pauses are recorded, each with the simple settings that gave it the shortest."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from race import contenders as race
from race.contenders import Contender
from race.measure import Command

# The minor heap in MiB, and space_overhead.
OCAML = {
    "trees": (0.25, 120),
    "gcbench": (0.25, 120),
    "splay": (0.25, 200),
    "cache": (0.25, 150),
    "server": (0.25, 200),
}

BOEHM_INCREMENTAL = {"GC_PAUSE_TIME_TARGET": "1", "GC_MARKERS": "1", "GC_FULL_FREQUENCY": "0"}

# Other threads collect while the program's thread sleeps, so its CPU clock misses the pauses.
ASLEEP_IN_PAUSES = ("g1",)


def _tenure(name: str, title: str, options: str) -> Contender:
    launch = partial(race.tenure, options=options)
    return Contender(name, title, "bench/compare:ticking_tenure", launch, is_peer=False)


def _incremental_boehm(program: Path, workload: str, limit_mib: int) -> Command:
    plain = race.boehm(program, workload, limit_mib)
    return Command([*plain.arguments, "incremental"], plain.environment | BOEHM_INCREMENTAL)


def _ocaml(program: Path, workload: str, limit_mib: int) -> Command:
    return race.ocaml(program, workload, limit_mib, *OCAML[workload])


def _g1(program: Path, workload: str, limit_mib: int) -> Command:
    # No -Xmn, as the race has: G1 meets its goal by sizing the young generation.
    flags = "-XX:MaxGCPauseMillis=1", f"-Djava.library.path={program.parent}"
    return race.hotspot("G1", program, workload, limit_mib, *flags)


def tuned(options: str) -> Contender:
    return _tenure("tenure-1ms", "Tenure", ",".join(filter(None, ["pause_target=1ms", options])))


def without_ticks(tenure: Contender) -> Contender:
    """Ticks add the same time to any run, which would flatter a ratio of total times."""
    name, title = f"{tenure.name}-plain", f"{tenure.title}, no ticks"
    return replace(tenure, name=name, title=title, target="bench:workload")


EMPTY_LOOP = Contender(
    "empty", "Empty loop", "bench/compare:empty_loop", lambda path, *_: Command([str(path)]), False
)

_BOEHM = "bench/compare:ticking_boehm"
CONTENDERS = {
    contender.name: contender
    for contender in (
        _tenure("tenure-1ms", "Tenure, 1ms", "pause_target=1ms"),
        _tenure("tenure", "Tenure, default", ""),
        _tenure("tenure-off", "Tenure, off", "pause_target=off"),
        Contender("boehm", "Boehm", _BOEHM, race.boehm),
        Contender("boehm-incremental", "Boehm, incremental", _BOEHM, _incremental_boehm),
        Contender("ocaml", "OCaml", "bench/compare:ticking_ocaml.exe", _ocaml),
        Contender("g1", "HotSpot G1", "bench/compare:ticking_hotspot.jar", _g1),
    )
}
