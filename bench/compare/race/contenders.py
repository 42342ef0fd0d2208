"""Who races, and the command that runs each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from race import settings
from race.measure import STATS_FILE, Command

# Takes the built program, the workload's name and the memory in MiB, where 0 is no limit.
Launcher = Callable[[Path, str, int], Command]

GLIBC_HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
HOTSPOT_JAR = "bench/compare:hotspot.jar"
WORDS_PER_MIB = 1 << 17


@dataclass(frozen=True)
class Contender:
    name: str
    title: str
    target: str  # A Bazel label, without its slashes.
    launch: Launcher
    is_peer: bool = True


def tenure(program: Path, workload: str, limit_mib: int, options: str = "") -> Command:
    parts = [f"heap_limit={limit_mib}M" if limit_mib else "", options, f"stats={STATS_FILE}"]
    return Command([str(program), workload], {"TENURE_OPTIONS": ",".join(filter(None, parts))})


def _unlimited(environment: dict[str, str]) -> Launcher:
    return lambda program, workload, _: Command([str(program), workload], environment)


def boehm(program: Path, workload: str, limit_mib: int) -> Command:
    initial_mib = limit_mib * settings.BOEHM_INITIAL_PERCENT.get(workload, 100) // 100
    environment = {
        "GC_INITIAL_HEAP_SIZE": f"{initial_mib}M",
        "GC_MAXIMUM_HEAP_SIZE": f"{limit_mib}M",
    }
    return Command([str(program), workload], environment)


def ocaml(
    program: Path, workload: str, limit_mib: int, minor_mib: float, space_overhead: int
) -> Command:
    parameters = {
        "s": int(minor_mib * WORDS_PER_MIB),
        "h": int((limit_mib - minor_mib) * WORDS_PER_MIB),  # The major heap starts with the rest,
        "i": 4 * WORDS_PER_MIB,  # grows in small steps if it must,
        "O": 1_000_000,  # and is never compacted.
        "o": space_overhead,
    }
    text = ",".join(f"{letter}={value}" for letter, value in parameters.items())
    return Command([str(program), workload], {"OCAMLRUNPARAM": text, **GLIBC_HUGE_PAGES})


def _ocaml(program: Path, workload: str, limit_mib: int) -> Command:
    return ocaml(program, workload, limit_mib, *settings.OCAML[workload])


def hotspot(collector: str, program: Path, workload: str, limit_mib: int, *more: str) -> Command:
    flags = [f"-XX:+Use{collector}GC", f"-Xms{limit_mib}m", f"-Xmx{limit_mib}m"]
    flags += ["-XX:+UseTransparentHugePages", "-XX:-UsePerfData", "-Xlog:gc"]
    return Command(["java", *flags, *more, "-jar", str(program), workload])


def _hotspot(collector: str, program: Path, workload: str, limit_mib: int) -> Command:
    percent = settings.HOTSPOT_YOUNG_PERCENT[collector].get(workload)
    young = [f"-Xmn{limit_mib * percent // 100}m"] if percent else []
    return hotspot(collector, program, workload, limit_mib, *young)


CONTENDERS = {
    contender.name: contender
    for contender in (
        Contender("tenure", "Tenure", "bench:workload", tenure, is_peer=False),
        Contender("malloc", "glibc malloc", "bench/compare:malloc", _unlimited(GLIBC_HUGE_PAGES)),
        Contender(
            "mimalloc",
            "mimalloc",
            "bench/compare:mimalloc",
            _unlimited({"MIMALLOC_LARGE_OS_PAGES": "1"}),
        ),
        Contender("boehm", "Boehm", "bench/compare:boehm", boehm),
        Contender("ocaml", "OCaml", "bench/compare:ocaml.exe", _ocaml),
        *(
            Contender(gc.lower(), f"HotSpot {gc}", HOTSPOT_JAR, partial(_hotspot, gc))
            for gc in settings.HOTSPOT_YOUNG_PERCENT
        ),
        Contender("floor", "Floor", "bench/compare:floor", _unlimited({}), is_peer=False),
    )
}
