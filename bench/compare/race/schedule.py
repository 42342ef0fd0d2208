"""Decides which runs to make, and makes them in an order that spreads noise evenly."""

import random
import sys
import time
from dataclasses import dataclass, field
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
    samples: list[dict[str, float]] = field(default_factory=list)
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
    start = time.monotonic()
    for number, trial in enumerate(order, 1):
        if trial.failure:
            continue
        print(f"[{number}/{len(order)}] {trial}: ", end="", file=sys.stderr, flush=True)
        warm_memory(2 * trial.workload.limit_mib + 64)
        outcome = measure(trial.command(programs))
        _record(trial, outcome)
        result = trial.failure or f"{outcome.figures['wall_s']:.2f} s"
        left = (time.monotonic() - start) / number * (len(order) - number)
        print(f"{result} ({left / 60:.1f} min to go)", file=sys.stderr)


def _interleave(trials: list[Trial]) -> list[Trial]:
    """Rivals run close together, and no contender always follows the same one."""
    shuffler = random.Random(0)
    order = []
    for round_ in range(max(trial.rounds for trial in trials)):
        for workload in dict.fromkeys(trial.workload for trial in trials):
            heat = [t for t in trials if t.workload == workload and round_ < t.rounds]
            order += shuffler.sample(heat, len(heat))
    return order


def _record(trial: Trial, outcome: Outcome) -> None:
    if outcome.failure:
        trial.failure = outcome.failure
    elif outcome.checksum != trial.workload.checksum:
        trial.failure = f"wrong checksum: {outcome.checksum}, not {trial.workload.checksum}"
    else:
        trial.samples.append(outcome.figures)
