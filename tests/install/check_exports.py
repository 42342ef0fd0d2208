"""Usage: check_exports.py PREFIX

Checks that the shared library exports all that the headers leave to it, and nothing undeclared.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Node = dict[str, Any]

FUNCTIONS = ("FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXDestructorDecl",
             "CXXConversionDecl")
NAMED_SCOPES = ("NamespaceDecl", "CXXRecordDecl")
UNNAMED_SCOPES = ("FunctionTemplateDecl", "ClassTemplateDecl", "LinkageSpecDecl")
BODIES = ("CompoundStmt", "CXXTryStmt")
NEEDS_NO_SYMBOL = ("pure", "isImplicit", "explicitlyDeleted", "explicitlyDefaulted", "init")
ONLY_IN_SIZEOF = {"tenure_internal_kind"}


@dataclass(frozen=True)
class Declaration:
    name: str  # Qualified, without parameters or template arguments.
    symbol: str | None  # A template has none.
    defined: bool


def syntax_trees(include: Path) -> Iterator[Node]:
    """Each outermost declaration with `tenure` in its name."""
    source = "".join(f'#include "{path.relative_to(include)}"\n' for path in include.rglob("*.h"))
    dump = subprocess.check_output(
        ["clang", "-x", "c++", "-std=c++20", f"-I{include}", "-fsyntax-only", "-Xclang",
         "-ast-dump=json", "-Xclang", "-ast-dump-filter=tenure", "-"], input=source, text=True)
    for tree in re.findall(r"^\{$.*?^\}", dump, re.MULTILINE | re.DOTALL):
        yield json.loads(tree)


def declarations(node: Node, scope: str = "") -> Iterator[Declaration]:
    kind, children = node.get("kind"), node.get("inner", [])
    name = scope + node.get("name", "")
    if kind in FUNCTIONS or kind == "VarDecl":
        defined = (any(node.get(key) for key in NEEDS_NO_SYMBOL)
                   or any(child.get("kind") in BODIES for child in children))
        yield Declaration(name, node.get("mangledName"), defined)
    elif kind in NAMED_SCOPES or kind in UNNAMED_SCOPES:
        if kind == "FunctionTemplateDecl":  # The rest are its instances.
            children = [child for child in children if child["kind"] in FUNCTIONS][:1]
        for child in children:
            yield from declarations(child, f"{name}::" if kind in NAMED_SCOPES else scope)


def plain_name(demangled: str) -> str:
    name = re.sub(r"\[abi:\w+\]", "", demangled)
    while (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    return name


def exports(library: Path) -> dict[str, str]:
    """From each symbol to its plain name."""
    table = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    rows = (line.split() for line in table.splitlines())
    symbols = [symbol.partition("@")[0] for _, kind, symbol in rows if kind != "A"]  # Versions.
    names = subprocess.check_output(["c++filt", "--no-params"], input="\n".join(symbols), text=True)
    return dict(zip(symbols, map(plain_name, names.splitlines())))


def main(prefix: Path) -> None:
    declared = [found for tree in syntax_trees(prefix / "include") for found in declarations(tree)]
    exported = exports(prefix / "lib/libtenure.so")

    inline = {found.symbol or found.name for found in declared if found.defined}
    available = inline | set(exported) | set(exported.values())
    faults = {f"declared but not exported: {found.name} ({found.symbol or 'a template'})"
              for found in declared
              if (found.symbol or found.name) not in available and found.name not in ONLY_IN_SIZEOF}

    names = {found.name for found in declared}
    faults |= {f"exported but not declared: {name} ({symbol})"
               for symbol, name in exported.items() if name not in names}
    if faults:
        sys.exit("\n".join(sorted(faults)))
    print(f"The {len(exported)} exported symbols agree with the headers.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
