"""The arithmetic of pauses: percentiles and minimum mutator utilisation."""

import math
from bisect import bisect_right
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple


class Pause(NamedTuple):
    start_ms: float
    length_ms: float


class Timeline:
    """One run by one clock. The pauses are in order and do not overlap."""

    def __init__(self, length_ms: float, pauses: list[Pause]) -> None:
        self.length_ms = length_ms
        self.pauses = pauses
        self.lengths_ms = [pause.length_ms for pause in pauses]
        self._starts_ms = [pause.start_ms for pause in pauses]
        self._totals_ms = [0.0, *accumulate(self.lengths_ms)]

    def minimum_utilisation(self, window_ms: float) -> float:
        """The program's least share of any window. One longer than the run is the whole run."""
        window_ms = min(window_ms, self.length_ms)
        # A window loses nothing by sliding back to the start of the pause that it begins in, or
        # on to the next pause, or as far as the end of the run allows.
        starts = (min(start, self.length_ms - window_ms) for start in self._starts_ms)
        paused = (self._paused_by(start + window_ms) - self._paused_by(start) for start in starts)
        return max(0.0, 1 - max(paused, default=0.0) / window_ms)

    def _paused_by(self, time_ms: float) -> float:
        last = bisect_right(self._starts_ms, time_ms) - 1
        if last < 0:
            return 0.0
        return self._totals_ms[last] + min(self.lengths_ms[last], time_ms - self._starts_ms[last])


def percentile(ordered: list[float], percent: float) -> float:
    """The least value that `percent` of them do not exceed, or 0 if there are none."""
    # In floating point, 99.9% of 1,000 is a little over 999.
    rank = math.ceil(Fraction(str(percent)) * len(ordered) / 100)
    return ordered[max(rank, 1) - 1] if ordered else 0.0


def share_within(ordered: list[float], limit: float) -> float:
    return bisect_right(ordered, limit) / len(ordered) if ordered else 1.0
