"""Each peer's best simple settings, by workload. bench/README.md says what else was tried."""

# The young generation's share of the heap, in percent, where that beats HotSpot's own choice.
HOTSPOT_YOUNG_PERCENT = {
    "Serial": {"trees": 60, "gcbench": 60, "splay": 60, "phases": 8},
    "Parallel": {"trees": 60, "gcbench": 60, "splay": 60},
    "G1": {"trees": 60, "gcbench": 60, "tables": 60},
}

# The minor heap in MiB, and space_overhead. OCaml has no limit, so these are the fastest whose
# peak resident memory stayed within a quarter above the workload's.
OCAML = {
    "trees": (16, 80),
    "gcbench": (16, 80),
    "splay": (1, 200),
    "cache": (1, 150),
    "tables": (8, 120),
    "phases": (8, 120),
}

# Boehm's heap starts at the limit, except here. These leave survivors in every block and then ask
# for a large array, which fits only if the heap can still grow.
BOEHM_INITIAL_PERCENT = {"tables": 90, "phases": 90}
