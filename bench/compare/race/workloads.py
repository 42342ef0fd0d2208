"""The workloads, with the memory that each is given and the answer that it must print."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    name: str
    limit_mib: int  # Three times the peak live data, with a one-word header on each object.
    checksum: int
    standard: bool = True  # Whether it counts towards the geometric mean.


WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("trees", 72, 34847678),
        Workload("gcbench", 48, 10074800),
        Workload("splay", 135, 997743160039145),
        Workload("cache", 120, 15246968097642),
        Workload("tables", 111, 4672590795509384, standard=False),
        Workload("phases", 109, 2832362057579, standard=False),
    )
}
