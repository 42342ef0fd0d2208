"""Decides which runs to make."""

from latency.contenders import EMPTY_LOOP, NOT_ON_THE_SERVER, without_ticks
from race import workloads as race
from race.contenders import Contender
from race.schedule import Trial
from race.workloads import Workload

SERVER = Workload("server", 3192, 57060458695225, standard=False)
IDLE = Workload("idle", 0, 0, standard=False)
WORKLOADS = {w.name: w for w in race.WORKLOADS.values() if w.standard} | {SERVER.name: SERVER}


def recordings(
    workloads: list[Workload], contenders: list[Contender], rounds: int, server_rounds: int
) -> list[Trial]:
    return [
        Trial(workload, contender, 1.0, server_rounds if workload == SERVER else rounds)
        for workload in workloads
        for contender in contenders
        if workload != SERVER or contender.name not in NOT_ON_THE_SERVER
    ]


def controls(trials: list[Trial]) -> list[Trial]:
    """The empty loop, and Tenure without ticks. The server's ticks are too sparse to matter."""
    plain = [
        # One more round, since the runs are short and their ratio is noisy.
        Trial(trial.workload, without_ticks(trial.contender), 1.0, trial.rounds + 1)
        for trial in trials
        if trial.workload != SERVER and not trial.contender.is_peer
    ]
    return [*plain, Trial(IDLE, EMPTY_LOOP, 1.0, max(trial.rounds for trial in trials))]
