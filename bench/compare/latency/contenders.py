"""Whose pauses are recorded, and the command that runs each."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from race import contenders as race
from race.contenders import Contender
from race.measure import Command

# The simple settings that gave the shortest pauses. bench/README.md says what else was tried.
OCAML_MINOR_MIB = 0.25
OCAML_SPACE_OVERHEAD = 200
BOEHM_INCREMENTAL = {"GC_PAUSE_TIME_TARGET": "1", "GC_FULL_FREQUENCY": "0"}
BOEHM_SMALL_HEAP = {"GC_MARKERS": "1"}
BOEHM_SERVER = {"GC_FREE_SPACE_DIVISOR": "1"}  # Or it collects too often to finish in time.

# Other threads collect while the program's thread sleeps, so its CPU clock misses the pauses.
ASLEEP_IN_PAUSES = ("g1", "g1-race")

# Set for speed and not for pauses. The race has settings only for its own workloads.
AS_IN_THE_RACE = ("boehm", "ocaml-race", "g1-race")
NOT_ON_THE_SERVER = ("ocaml-race", "g1-race")


def _tenure(name: str, title: str, options: str) -> Contender:
    launch = partial(race.tenure, options=options)
    return Contender(name, title, "bench/compare:ticking_tenure", launch, is_peer=False)


def _incremental_boehm(program: Path, workload: str, limit_mib: int) -> Command:
    plain = race.boehm(program, workload, limit_mib)
    settings = BOEHM_INCREMENTAL | (BOEHM_SERVER if workload == "server" else BOEHM_SMALL_HEAP)
    return Command([*plain.arguments, "incremental"], plain.environment | settings)


def _ocaml(program: Path, workload: str, limit_mib: int) -> Command:
    return race.ocaml(program, workload, limit_mib, OCAML_MINOR_MIB, OCAML_SPACE_OVERHEAD)


def _g1(program: Path, workload: str, limit_mib: int) -> Command:
    # No -Xmn: G1 meets its goal by sizing the young generation.
    return race.hotspot("G1", program, workload, limit_mib, "-XX:MaxGCPauseMillis=1")


def _with_recorder(launch: race.Launcher, program: Path, workload: str, limit_mib: int) -> Command:
    """Lets Java find the recorder's library, which is built beside the jar."""
    java, *arguments = launch(program, workload, limit_mib).arguments
    return Command([java, f"-Djava.library.path={program.parent}", *arguments])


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
_OCAML = "bench/compare:ticking_ocaml.exe"
_JAR = "bench/compare:ticking_hotspot.jar"
_RACING_G1 = partial(_with_recorder, race.CONTENDERS["g1"].launch)
CONTENDERS = {
    contender.name: contender
    for contender in (
        _tenure("tenure-1ms", "Tenure, 1ms", "pause_target=1ms"),
        _tenure("tenure", "Tenure, default", ""),
        _tenure("tenure-off", "Tenure, off", "pause_target=off"),
        Contender("boehm", "Boehm", _BOEHM, race.boehm),
        Contender("boehm-incremental", "Boehm, incremental", _BOEHM, _incremental_boehm),
        Contender("ocaml", "OCaml", _OCAML, _ocaml),
        Contender("ocaml-race", "OCaml, as raced", _OCAML, race.CONTENDERS["ocaml"].launch),
        Contender("g1", "G1", _JAR, partial(_with_recorder, _g1)),
        Contender("g1-race", "G1, as raced", _JAR, _RACING_G1),
    )
}
