"""Decides which runs to make, and makes them in an order that spreads noise evenly."""

import random
import sys
import time
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from race.contenders import Contender
from race.measure import SHORT_OF_MEMORY, Command, Outcome, measure, warm_memory
from race.workloads import Workload

# Time against memory, as multiples of the limit. The race itself supplies 1.
MEMORY_FACTORS = (0.5, 0.75, 2.0)
MEMORY_CONTENDERS = ("tenure", "boehm")
MEMORY_ROUNDS = 3  # For the standard workloads. The others are slow, and get one.


@dataclass
class Trial:
    """One contender on one workload in one amount of memory."""

    workload: Workload
    contender: Contender
    memory_factor: float | None  # None is no limit.
    rounds: int
    samples: list[Outcome] = field(default_factory=list)
    failure: str | None = None

    @property
    def limit_mib(self) -> int:
        return int(self.workload.limit_mib * (self.memory_factor or 0))

    @property
    def is_faulty(self) -> bool:
        """Too little memory is a result, where the race gave less than the limit on purpose."""
        squeezed = self.memory_factor is not None and self.memory_factor < 1
        return self.failure is not None and not (squeezed and self.failure in SHORT_OF_MEMORY)

    def command(self, programs: dict[str, Path]) -> Command:
        program = programs[self.contender.target]
        return self.contender.launch(program, self.workload.name, self.limit_mib)

    def __str__(self) -> str:
        limit = f"{self.limit_mib} MiB" if self.limit_mib else "no limit"
        return f"{self.workload.name}, {self.contender.title}, {limit}"


def plan(
    workloads: list[Workload], contenders: list[Contender], rounds: int, vary_memory: bool
) -> list[Trial]:
    trials = []
    for workload in workloads:
        memory_rounds = min(rounds, MEMORY_ROUNDS) if workload.standard else 1
        for contender in contenders:
            trials.append(Trial(workload, contender, 1.0, rounds))
            factors: list[float | None] = []
            if vary_memory and contender.name in MEMORY_CONTENDERS:
                factors += MEMORY_FACTORS
            if vary_memory and contender.name == "tenure":
                factors.append(None)
            trials += [Trial(workload, contender, factor, memory_rounds) for factor in factors]
    return trials


def run(trials: list[Trial], programs: dict[str, Path]) -> None:
    """Fills in the trials. One that fails is not tried again."""
    order = _interleave(trials)
    # Time is roughly in proportion to the size of the heap.
    progress = list(accumulate(trial.workload.limit_mib + 64 for trial in order))
    start = time.monotonic()
    for number, trial in enumerate(order, 1):
        if trial.failure:
            continue
        print(f"[{number}/{len(order)}] {trial}: ", end="", file=sys.stderr, flush=True)
        limit_mib = trial.workload.limit_mib
        warm_memory(limit_mib + min(limit_mib, 512) + 64)
        outcome = measure(trial.command(programs))
        trial.failure = outcome.fault(trial.workload.checksum)
        if not trial.failure:
            trial.samples.append(outcome)
        result = trial.failure or f"{outcome.figures['wall_s']:.2f} s"
        left = (time.monotonic() - start) * (progress[-1] / progress[number - 1] - 1)
        print(f"{result} ({left / 60:.1f} min to go)", file=sys.stderr)


def report_faults(trials: list[Trial]) -> int:
    """Returns an exit status."""
    faulty = [trial for trial in trials if trial.is_faulty]
    for trial in faulty:
        print(f"Failed: {trial}: {trial.failure}", file=sys.stderr)
    return 1 if faulty else 0


def _interleave(trials: list[Trial]) -> list[Trial]:
    """Rivals run close together, and no contender always follows the same one."""
    shuffler = random.Random(0)
    order = []
    for round_ in range(max(trial.rounds for trial in trials)):
        for workload in dict.fromkeys(trial.workload for trial in trials):
            heat = [t for t in trials if t.workload == workload and round_ < t.rounds]
            order += shuffler.sample(heat, len(heat))
    return order
