"""Which differences between two sets of facts would break a program that is already compiled."""

from facts import Facts

# The only structs that may grow. A program allocates any other at the size that it was built with.
PASSED_WITH_THEIR_SIZE = {"tenure_field_spec", "tenure_host", "tenure_namer", "tenure_stats",
                          "tenure_type_spec"}
MADE_BY_THE_LIBRARY = {"MutatorState", "tenure_census_entry", "tenure_fast_paths", "tenure_finding",
                       "tenure_internal_state"}


def breakage(key: str, recorded: Facts, current: Facts) -> str | None:
    kind, name = key.split()
    old, new = recorded.get(key), current.get(key)
    if old == new:
        return None
    if new is None:
        return f"{key} is gone"
    if old is not None:
        may_grow = kind == "size" and name in PASSED_WITH_THEIR_SIZE | MADE_BY_THE_LIBRARY
        return None if may_grow and int(new) > int(old) else f"{key} was `{old}` and is `{new}`"

    struct = name.partition(".")[0]
    old_size = recorded.get(f"size {struct}")
    if kind != "member" or old_size is None or struct in MADE_BY_THE_LIBRARY:
        return None
    if struct not in PASSED_WITH_THEIR_SIZE:
        return f"{key} is new, and compatibility.py does not list {struct} as able to grow"
    if int(new.removeprefix("at ").partition(":")[0]) < int(old_size):
        return f"{key} is new and within the old size, where older programs leave padding unset"
    return None


def breakages(recorded: Facts, current: Facts) -> list[str]:
    found = (breakage(key, recorded, current) for key in sorted(recorded | current))
    return [message for message in found if message]
