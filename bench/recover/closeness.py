"""Measures how close recovered fixed-form Fortran is to its original.

usage: closeness.py ORIGINAL RECOVERED     (two files, or two folders with the same file names)

statements  executable ones, without CONTINUE, RETURN, ELSE and the ends of blocks
GO TOs      GO TO statements and arithmetic IFs
new names   variables that a recovered routine assigns and its original never mentions
kept        assignments that come back in the same routine with the same target and the same variables
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

NAME = r"[A-Z][A-Z0-9_]*"
MARKERS = {"CONTINUE", "RETURN", "ELSE", "END", "ENDDO", "ENDIF"}
DECLARATIONS = ("INTEGER", "REAL", "DOUBLE", "COMPLEX", "LOGICAL", "CHARACTER", "DIMENSION", "COMMON",
                "EQUIVALENCE", "PARAMETER", "IMPLICIT", "EXTERNAL", "INTRINSIC", "SAVE", "DATA", "FORMAT",
                "PROGRAM", "SUBROUTINE", "FUNCTION", "ENTRY", "BLOCKDATA")


def _statements(text: str) -> list[str]:
    """Whole statements in upper case, without labels, blanks, comments and the contents of strings."""
    pieces: list[list[str]] = []
    for line in text.upper().splitlines():
        if tab := re.match(r"(\d*)\t([1-9]?)", line):
            line = f"{tab[1]:5}{tab[2]:1}{line[tab.end():]}"
        line = line[:72]
        if line.strip() and line[0] not in "C*!":
            if line[5:6] in ("", " ", "0") or not pieces:
                pieces.append([])
            pieces[-1].append(line[6:])
    bare = (re.sub(r"'[^']*'|\"[^\"]*\"", "''", "".join(parts)).partition("!")[0] for parts in pieces)
    return ["".join(statement.split()) for statement in bare if statement.strip()]


def _outline(statement: str) -> str:
    """The statement with blanks for all that is inside parentheses."""
    depth, outline = 0, []
    for character in statement:
        depth -= character == ")"
        outline.append(" " if depth else character)
        depth += character == "("
    return "".join(outline)


def _names(text: str) -> set[str]:
    return set(re.findall(rf"(?<![\w.]){NAME}", re.sub(r"\.[A-Z]+\.", " ", text)))


@dataclass
class Routine:
    name: str
    arguments: set[str]
    text: str
    statements: int = 0
    gotos: int = 0
    assigned: set[str] = field(default_factory=set)
    assignments: list[tuple[str, set[str]]] = field(default_factory=list)

    def add(self, statement: str) -> None:
        outline = _outline(statement)
        if guard := re.match(r"IF\( *\)(?=[A-Z\d])(?!THEN$)", outline):
            self.statements += 1
            statement, outline = statement[guard.end():], outline[guard.end():]
        loop = re.match(rf"DO\d*,?({NAME})=.*,", outline)
        target = re.match(rf"({NAME})(\( *\))*=", outline)
        if loop:
            self.assigned.add(loop[1])
        elif target:
            self.assigned.add(target[1])
            self.assignments.append((target[1], _names(statement)))
        if not target and re.match(r"GOTO|\d+,\d+,\d+$", outline):
            self.gotos += 1
        if target or not (outline in MARKERS or outline.startswith(DECLARATIONS)):
            self.statements += 1

    def shapes(self, variables: set[str]) -> Counter[tuple[str, frozenset[str]]]:
        return Counter((target, frozenset(used & variables)) for target, used in self.assignments)


def _routine(statements: list[str]) -> Routine:
    head = re.search(rf"(?:SUBROUTINE|FUNCTION)({NAME})(.*)", statements[0])
    nameless = "(block data)" if statements[0].startswith("BLOCKDATA") else "(main)"
    routine = Routine(head[1] if head else nameless, _names(head[2]) if head else set(), " ".join(statements))
    for statement in statements:
        routine.add(statement)
    return routine


def routines(path: Path) -> Iterator[Routine]:
    statements, start = _statements(path.read_text(errors="replace")), 0
    for end, statement in enumerate(statements, 1):
        if re.fullmatch(r"END((SUBROUTINE|FUNCTION|PROGRAM|BLOCKDATA)\w*)?", statement):
            yield _routine(statements[start:end])
            start = end


@dataclass
class Closeness:
    statements_before: int = 0
    statements: int = 0
    gotos_before: int = 0
    gotos: int = 0
    new_names: int = 0
    assignments: int = 0
    kept: int = 0

    def __str__(self) -> str:
        return (f"statements {self.statements}/{self.statements_before}, "
                f"gotos {self.gotos}/{self.gotos_before}, new names {self.new_names}, "
                f"assignments kept {self.kept}/{self.assignments}")


def compare(pairs: Iterable[tuple[Path, Path]]) -> Closeness:
    """Totals over pairs of an original and a recovered file. A missing file or routine keeps nothing."""
    total = Closeness()
    for original, recovered in pairs:
        by_name = {routine.name: routine for routine in routines(recovered)} if recovered.exists() else {}
        for old in routines(original):
            total.statements_before += old.statements
            total.gotos_before += old.gotos
            total.assignments += len(old.assignments)
            if new := by_name.get(old.name):
                fresh = {name for name in new.assigned if name not in old.text}
                variables = old.arguments | old.assigned | fresh
                total.statements += new.statements
                total.gotos += new.gotos
                total.new_names += len(fresh)
                total.kept += (old.shapes(variables) & new.shapes(variables)).total()
    return total


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    before, after = Path(sys.argv[1]), Path(sys.argv[2])
    print(compare([(path, after / path.name) for path in sorted(before.glob("*.f"))] if before.is_dir()
                  else [(before, after)]))
