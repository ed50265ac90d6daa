"""Finds ways to make a project's allocations too small, without asking gimlet.

Calls of the known allocators are found in preprocessed text, so that those inside macros count. A mutant
replaces one sizeof in a size argument, and is kept only if the compiler confirms that the value shrinks.
"""

import hashlib
import json
import os
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from allocs.projects import COMPILER, CProject
from common import database
from common.process import run

STRUCTS_TRIED = 12
LINE_MARKER = re.compile(r'# (\d+) "(.*)"')
LITERAL = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
SIZEOF = re.compile(r"\bsizeof\b\s*(?:(?=\()|\*?\s*\w+(?:(?:->|\.)\w+)*)")
Span = tuple[int, int]


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int  # of the allocating call
    kind: str
    first: int  # the source lines that `text` replaces
    last: int
    text: str  # macros expanded, with as many lines as it replaces
    change: str


def _masked(text: str) -> str:
    """The text with its literals filled in, so that their brackets and commas do not count."""
    return LITERAL.sub(lambda literal: '"' * len(literal[0]), text)


def _arguments(text: str, opening: int) -> list[Span]:
    """What lies between the commas of the parenthesis at `opening`."""
    spans, depth, start = [], 0, opening + 1
    for at in range(opening, len(text)):
        depth += (text[at] in "([{") - (text[at] in ")]}")
        if depth == 0 or (depth == 1 and text[at] == ","):
            spans.append((start, at))
            start = at + 1
        if depth == 0:
            return spans
    return []


def _sizeof(text: str, arguments: Sequence[Span]) -> tuple[Span, bool] | None:
    """The first sizeof that is no part of an element count, and whether it scales something."""
    for left, right in arguments:
        for match in SIZEOF.finditer(text, left, right):
            start, end = match.span()
            if text[end] == "(":
                end = _arguments(text, end)[-1][1] + 1
            before, after = text[left:start].rstrip("( \n"), text[end:right].lstrip(") \n")
            if not before.endswith("/") and not after.startswith("/"):
                paired = len(arguments) > 1 and not before and not after
                return (start, end), paired or before.endswith(("*", "st_mult")) or after.startswith("*")
    return None


def _replacements(old: str, scaled: bool, structs: list[str]) -> Iterator[tuple[str, str]]:
    if star := re.match(r"sizeof[\s(]*\*", old):
        yield "drop the *", f"{star[0][:-1]} {old[star.end():]}".replace("( ", "(")
    if scaled:
        yield "drop the scale", "1"
    for name in structs:
        yield "another struct", f"sizeof(struct {name})"


def _own_lines(preprocessed: list[str], file: str) -> dict[int, int]:
    """For each line of the main file, where it is in the preprocessed text."""
    found, current, number = {}, "", 0
    for index, line in enumerate(preprocessed):
        if marker := LINE_MARKER.match(line):
            current, number = marker[2], int(marker[1])
            continue
        if current == file and line.strip():
            found[number] = index
        number += 1
    return found


def _statement(source: list[str], line: int) -> Span | None:
    """The fewest whole lines around `line` that can be replaced by their expansion."""
    for length in range(8):
        for first in range(line, max(line - length, 1) - 1, -1):
            text = "\n".join(source[first - 1:first + length])
            text = re.sub(r"(?s)/\*.*?\*/", "", _masked(text)).rstrip()
            if text.count("(") == text.count(")") and text.endswith((";", "{", ")", ",")) \
                    and not re.search(r"(?m)/\*|\*/|^\s*#", text):
                return first, first + length
    return None


def _unit_mutants(tree: Path, command: list[str], allocators: Mapping[str, Sequence[int]]) -> list[Mutant]:
    file, output = command[-1], command.index("-o")
    preprocessed = run([*command[:output], *command[output + 2:], "-E"], cwd=tree).stdout.split("\n")
    source = (tree / file).read_text(errors="replace").split("\n")
    own = _own_lines(preprocessed, file)
    call = re.compile(rf"\b({'|'.join(allocators)})\s*\(")
    probe = list(preprocessed)
    candidates: list[Mutant] = []
    done = 0
    for line, index in sorted(own.items()):
        if line <= done or not call.search(preprocessed[index]) or not (span := _statement(source, line)):
            continue
        first, last = span
        numbers = range(first, last + 1)
        text = "\n".join(preprocessed[own[number]] if number in own else "" for number in numbers)
        masked = _masked(text)
        if first <= done or not (callee := call.search(masked)):
            continue
        arguments = _arguments(masked, callee.end() - 1)
        sizes = [arguments[number - 1] for number in allocators[callee[1]] if number <= len(arguments)]
        if not (found := _sizeof(masked, sizes)):
            continue
        (start, end), scaled = found
        old = text[start:end]
        if "\n" in old:
            continue
        done = last
        structs = sorted(set(re.findall(r"\bstruct (\w+)\s*\{", "\n".join(preprocessed[:index]))))
        random.Random(f"{file}:{line}").shuffle(structs)
        assertions = ""
        for kind, new in _replacements(old, scaled, structs[:STRUCTS_TRIED]):
            assertions += f'_Static_assert({new} >= {old}, "shrinks {len(candidates)}");'
            candidates.append(Mutant(file, line, kind, first, last, text[:start] + new + text[end:],
                                     f"{old} -> {new}"))
        probed = f"{text[:start]}sizeof(struct {{ {assertions} char c; }}){text[end:]}"
        for number, part in zip(numbers, probed.split("\n")):
            if number in own:
                probe[own[number]] = part
    if not candidates:
        return []
    with NamedTemporaryFile("w", suffix=".i") as unit:
        unit.write("\n".join(probe))
        unit.flush()
        errors = run([COMPILER, "-fsyntax-only", "-w", "-ferror-limit=0", "-fno-caret-diagnostics",
                      unit.name], accept=(0, 1)).stderr
    confirmed = [candidates[int(number)] for number in re.findall(r"(?m)failed.*: shrinks (\d+)$", errors)]
    return list({(mutant.line, mutant.kind): mutant for mutant in confirmed}.values())


def find(project: CProject) -> list[Mutant]:
    """At most one mutant of each kind for each site. They are kept until their recipe changes."""
    tree = project.configure()
    recipe = Path(__file__).read_bytes() + repr(project.size_arguments).encode()
    kept = project.file(f"mutants-{hashlib.sha256(recipe).hexdigest()[:12]}.json")
    if not kept.exists():
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            units = pool.map(lambda unit: _unit_mutants(tree, unit["arguments"], project.size_arguments),
                             database.units(tree))
            kept.write_text(json.dumps([astuple(mutant) for unit in units for mutant in unit], indent=1))
    return [Mutant(*fields) for fields in json.loads(kept.read_text())]
