"""Asks a compiler what the C headers and the published layout are, as facts such as

    "member tenure_slot.kind": "at 8: tenure_slot_kind"

They are spelled so that every supported compiler and processor gives the same.
"""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from dwarf import Entry, read_entries

Facts = dict[str, str]

C_HEADER = "tenure/tenure.h"
LAYOUT_HEADER = "tenure/internal/layout.h"
# A program works whatever these are.
FREE_TO_CHANGE = re.compile(r"TENURE_VERSION_(MINOR|PATCH)|.*prefetch.*", re.IGNORECASE)

AGGREGATES = ("structure_type", "class_type", "union_type")
QUALIFIERS = {"const_type": " const", "volatile_type": " volatile", "pointer_type": "*",
              "reference_type": "&", "restrict_type": ""}
ENCODINGS = {4: "float", 5: "int", 6: "int", 7: "uint", 8: "uint"}


def spell(entry: Entry | None) -> str:
    if entry is None:
        return "void"
    if entry.tag == "base_type":
        # Whether char is signed depends on the processor.
        if entry.name in ("char", "bool"):
            return entry.name
        return f"{ENCODINGS[entry.number('encoding')]}{8 * entry.number('byte_size')}"
    if entry.tag in QUALIFIERS:
        return spell(entry.type) + QUALIFIERS[entry.tag]
    if entry.tag == "array_type":
        return spell(entry.type) + "".join(map(spell_bound, entry.children))
    if entry.tag == "subroutine_type":
        parameters = (spell(child.type) if child.tag == "formal_parameter" else "..."
                      for child in entry.children)
        listed = ", ".join(parameter.removesuffix(" const") for parameter in parameters)
        return f"({listed or 'void'} -> {spell(entry.type)})"
    if entry.tag == "typedef":
        return spell(entry.type)
    if not entry.name and entry.tag in AGGREGATES:
        return "{" + "; ".join(f"{name} {place}" for name, place in members(entry)) + "}"
    return entry.name


def spell_bound(bound: Entry) -> str:
    if "count" in bound.attributes:
        return f"[{bound.number('count')}]"
    return f"[{bound.number('upper_bound') + 1}]" if "upper_bound" in bound.attributes else "[]"


def members(aggregate: Entry) -> Iterator[tuple[str, str]]:
    for member in aggregate.children_tagged("member"):
        if "bit_size" in member.attributes:
            raise ValueError(f"{aggregate.name}.{member.name}: bit-fields have no portable layout")
        if "declaration" not in member.attributes:  # Not static.
            location = member.attributes.get("data_member_location", "0")
            yield member.name, f"at {int(location, 0)}: {spell(member.type)}"


def type_facts(entry: Entry) -> Iterator[tuple[str, str]]:
    if entry.tag == "typedef":
        if spell(entry.type) != entry.name:
            yield f"typedef {entry.name}", spell(entry.type)
    elif "byte_size" in entry.attributes:
        yield f"size {entry.name}", str(entry.number("byte_size"))
        for name, place in members(entry):
            yield f"member {entry.name}.{name}", place


def probe_source(functions: set[str], macros: set[str], constants: set[str]) -> str:
    """Compilers describe only the functions and constants that are used."""
    return "\n".join([
        f'#include "{C_HEADER}"',
        f'#include "{LAYOUT_HEADER}"',
        "using namespace tenure::internal;",
        *(f"auto* probe_{name} = &{name};" for name in functions),
        *(f"enum : unsigned long long {{ probe_{name} = static_cast<unsigned long long>({name}) }};"
          for name in macros | constants),
    ])


def read_facts(compiler: str, include: Path) -> Facts:
    command = [compiler, f"-I{include}"]
    as_c = subprocess.check_output([*command, "-x", "c", "-E", "-P", "-dD", include / C_HEADER],
                                   text=True)
    macros = set(re.findall(r"^#define (TENURE_\w+) \(?-?\d", as_c, re.MULTILINE))
    functions = set(re.findall(r"\b(tenure_\w+)\(", re.sub(r"(?m)^#.*", "", as_c)))
    layout = (include / LAYOUT_HEADER).read_text(encoding="utf-8")
    constants = set(re.findall(r"^inline constexpr .*?\b(k\w+) =", layout, re.MULTILINE))
    layout_types = set(re.findall(r"^(?:struct|union|enum class) (?:alignas\S+ )?(\w+)", layout,
                                  re.MULTILINE))

    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder, "probe.o")
        subprocess.run([*command, "-x", "c++", "-std=c++20", "-c", "-w", "-gdwarf-4",
                        "-fno-eliminate-unused-debug-types", "-o", probe, "-"],
                       input=probe_source(functions, macros, constants), text=True, check=True)
        entries = read_entries(probe)
        in_library = subprocess.check_output(["nm", "--undefined-only", probe], text=True).split()

    facts: Facts = {}
    for entry in entries:
        name = entry.name.removeprefix("probe_")
        if entry.tag == "variable" and name in functions and entry.type:
            if name in in_library:
                facts[f"function {name}"] = spell(entry.type.type)
            elif not name.startswith("tenure_internal_"):
                facts[f"inline {name}"] = spell(entry.type.type)
        elif entry.tag == "enumerator":
            if (name.startswith("TENURE_") or name in constants) \
                    and not FREE_TO_CHANGE.fullmatch(name):
                facts[f"constant {name}"] = str(entry.number("const_value") % 2**64)
        elif entry.tag in ("typedef", "enumeration_type", *AGGREGATES):
            if name.startswith("tenure_") or name in layout_types:
                facts.update(type_facts(entry))
    return facts
