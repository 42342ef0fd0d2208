"""Reads what ticking/recorder.h prints."""

from latency.timeline import Pause, Timeline

CLOCKS = ("wall", "cpu")
SHORTEST_PAUSE_NS = 50_000  # As in the recorder.


def read(printed: dict[str, str], clock: str) -> Timeline:
    index = CLOCKS.index(clock)
    pauses = []
    for entry in filter(None, printed.get("pauses_ns", "").split(",")):
        start_ns, length_ns = map(int, entry.split(":")[2 * index:2 * index + 2])
        # A gap in which the thread did not run would count as a very short pause of CPU time.
        if length_ns >= SHORTEST_PAUSE_NS:
            pauses.append(Pause(start_ns / 1e6, length_ns / 1e6))
    return Timeline(int(printed["run_ns"].split(":")[index]) / 1e6, pauses)
