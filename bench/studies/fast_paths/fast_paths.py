"""Disassembles inline allocation and the barrier, and counts the instructions on each path."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from string import ascii_lowercase

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
FLAGS = ["-std=c++20", "-O2", "-DNDEBUG", "-fno-exceptions", "-fno-rtti", "-fPIC", "-shared"]
BASELINE = "PlainStore"

# The most instructions that each path may take. The barrier has no target when it fires.
TARGETS = {"allocation": 10, "null": 6, "number": 6, "old value": 6, "young into young": 9}

# The addresses that ran, by function and path.
Traces = dict[str, dict[str, list[str]]]


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def trace(stepper: str, library: Path) -> Traces:
    traces: Traces = {}
    for line in output(stepper, library).splitlines():
        function, path, *addresses = line.split("\t")
        traces.setdefault(function, {})[path] = addresses
    return traces


def listing(library: Path, function: str, paths: dict[str, list[str]]) -> str:
    """The function's instructions, each with the letters of the paths that run it."""
    letters = dict(zip(ascii_lowercase, paths))
    lines = [f"{function}: " + ", ".join(f"{letter} = {path}" for letter, path in letters.items())]
    code = output("objdump", "--no-show-raw-insn", "-Mintel", f"--disassemble={function}", library)
    for address, instruction in re.findall(r"^ *([0-9a-f]+):\t([^<#\n]*)", code, re.MULTILINE):
        marks = "".join(key if address in paths[path] else " " for key, path in letters.items())
        lines.append(f"  {marks:4} {address}  {instruction.rstrip()}")
    return "\n".join(lines)


def overhead(traces: Traces, function: str, path: str) -> int:
    return len(traces[function][path]) - len(traces[BASELINE]["baseline"])


def print_counts(traces: dict[str, Traces]) -> bool:
    """Returns whether every target is met."""
    rows = [["Function", "Path", *traces, "Target"]]
    all_met = True
    for function, paths in next(iter(traces.values())).items():
        for path in paths if function != BASELINE else ():
            counts = [overhead(each, function, path) for each in traces.values()]
            verdict = "-"
            if path in TARGETS:
                is_met = max(counts) <= TARGETS[path]
                all_met &= is_met
                verdict = f"{TARGETS[path]}: {'met' if is_met else 'missed'}"
            rows.append([function, path, *map(str, counts), verdict])
    sizes = [max(len(row[i]) for row in rows) for i in range(len(rows[0]))]
    rows.insert(1, ["-" * size for size in sizes])
    print("Instructions run, apart from the field's store and the return:\n")
    for row in rows:
        print("|", " | ".join(map(str.ljust, row, sizes)), "|")
    return all_met


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run fast-paths", description=__doc__)
    parser.add_argument("stepper", help=argparse.SUPPRESS)
    parser.add_argument("--compilers", default="g++,clang++", help="default: %(default)s")
    flags = parser.parse_args()
    traces = {}
    with tempfile.TemporaryDirectory() as directory:
        library = Path(directory, "probe.so")
        for compiler in map(str.strip, flags.compilers.split(",")):
            includes = [f"-I{ROOT}", f"-I{ROOT / 'include'}"]
            output(compiler, *FLAGS, *includes, HERE / "probe.cc", "-Wl,-z,lazy", "-o", library)
            traces[compiler] = trace(flags.stepper, library)
            print(f"== {output(compiler, '--version').splitlines()[0]}\n")
            for function, paths in traces[compiler].items():
                print(listing(library, function, paths), end="\n\n")
    return 0 if print_counts(traces) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"fast-paths: {error}")
