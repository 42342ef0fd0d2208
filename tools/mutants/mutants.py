"""Plants collector bugs, one at a time, in a copy of the tree, and shows what catches each."""

import argparse
import resource
import sys
from pathlib import Path

from catalog import MUTANTS, Mutant, Suite
from scratch import BuildError, Scratch, scratch_copy
from trial import run_cases

CHECKOUT = Path(__file__).resolve().parents[2]
BASELINE_TIMEOUT_SECONDS = 300


def all_apply(mutants: list[Mutant]) -> bool:
    stale = 0
    for mutant in mutants:
        try:
            mutant.apply((CHECKOUT / mutant.path).read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            print(f"{mutant.name} no longer applies: {error}. Update tools/mutants/catalog.py.",
                  file=sys.stderr)
            stale += 1
    return stale == 0


def time_unmutated(scratch: Scratch, suites: list[Suite]) -> dict[Suite, float]:
    """Exits unless every suite passes, since otherwise a failure would prove nothing."""
    print(f"Building and testing the unmutated copy in {scratch.tree}", file=sys.stderr)
    scratch.build(suite.target for suite in suites)
    seconds = {}
    for suite in dict.fromkeys(suites):
        trial = run_cases(scratch.program(suite.target), suite.cases, BASELINE_TIMEOUT_SECONDS)
        if trial.failure or not trial.case:
            sys.exit(f"{trial.output}\nWith no mutant, {suite.target} ({suite.cases}): "
                     f"{trial.failure or 'no case matches'}")
        seconds[suite] = trial.seconds
    return seconds


def judge(scratch: Scratch, mutant: Mutant, usual_seconds: float) -> tuple[bool, str]:
    """Whether the mutant was caught, and by what or why not."""
    path = scratch.tree / mutant.path
    original = path.read_text(encoding="utf-8")
    try:
        path.write_text(mutant.apply(original), encoding="utf-8")
        scratch.build([mutant.suite.target])
    except BuildError as error:
        print(error, file=sys.stderr)
        return False, "DOES NOT COMPILE"
    finally:
        path.write_text(original, encoding="utf-8")
    # Generous, so that a busy machine does not pass for a hang.
    timeout = 10 + 10 * usual_seconds
    trial = run_cases(scratch.program(mutant.suite.target), mutant.suite.cases, timeout)
    if not trial.failure:
        return False, f"SURVIVED {mutant.suite.target}"
    if not trial.case:
        return False, f"NO CASE RAN ({trial.failure})"
    return True, f"{trial.case} ({trial.failure})"


def hunt(mutants: list[Mutant]) -> bool:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Many mutants crash.
    width = max(len(mutant.name) for mutant in mutants)
    caught = 0
    with scratch_copy(CHECKOUT) as scratch:
        seconds = time_unmutated(scratch, [mutant.suite for mutant in mutants])
        for mutant in mutants:
            print(f"{mutant.name:{width}}  {mutant.fault}", flush=True)
            is_caught, verdict = judge(scratch, mutant, seconds[mutant.suite])
            print(f"{'':{width}}    {'caught by ' if is_caught else ''}{verdict}", flush=True)
            caught += is_caught
    print(f"{caught} of {len(mutants)} mutants caught")
    return caught == len(mutants)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run mutants", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the mutants to run (default all)")
    parser.add_argument("--list", action="store_true", help="list the mutants")
    parser.add_argument("--check", action="store_true", help="only check that each still applies")
    arguments = parser.parse_args()
    by_name = {mutant.name: mutant for mutant in MUTANTS}
    if unknown := [name for name in arguments.names if name not in by_name]:
        parser.error(f"no mutant is named {', '.join(unknown)}; see --list")
    mutants = [by_name[name] for name in arguments.names] or MUTANTS

    if arguments.list:
        width = max(len(mutant.name) for mutant in mutants)
        for mutant in mutants:
            print(f"{mutant.name:{width}}  {mutant.fault}")
        return 0
    if not all_apply(mutants):
        return 1
    if arguments.check:
        print(f"{len(mutants)} mutants apply")
        return 0
    try:
        return 0 if hunt(mutants) else 1
    except BuildError as error:
        sys.exit(f"{error}\nBazel failed with no mutant planted")
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
