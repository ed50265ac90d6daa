"""Moves some units of a generated program into a stripped library, and compares what can still be compared.

A throw in the library has no line, so its type stands for it. Its handlers are not compared.
"""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from program_generator import HEADER, generate
from program_oracle import ABORT, Comparison, Pair, observed_throws, place, write_program

COMPILERS = ["g++", "clang++-19"]
LIBRARY = "library"
NOTHING = "nothing to rethrow"
# Else each call of the driver would be unknown, and seem to throw anything.
MODEL = "harmless choose throwing handling keeping raising\n"


@dataclass(frozen=True)
class Split:
    units: list[Path]
    objects: list[Path]  # the library, for a static link
    arguments: list[str | Path]  # for `gimlet throws`


def can_be_split(seed: int) -> bool:
    return "unit1.cpp" in generate(seed)


def write_split(seed: int, folder: Path, compiler: str, optimisation: str = "-O2") -> Split:
    """The seed also decides which units move, and whether to a shared library or an archive."""
    random = Random(f"split {seed}")
    units = write_program(seed, folder)
    moved = sorted(random.sample(units[1:], random.randint(1, len(units) - 1)))
    inside = folder / LIBRARY
    inside.mkdir(exist_ok=True)
    # With its own copy of the header, an inline function that runs in the library says so.
    shutil.copy(folder / HEADER, inside)
    sources = [unit.rename(inside / unit.name).relative_to(folder) for unit in moved]
    objects = [folder / unit.with_suffix(".o").name for unit in moved]
    is_shared = random.random() < 0.7
    position = "-fPIC" if is_shared else random.choice(["-fPIC", "-fPIE", "-fno-pic"])
    library = folder / ("libpart.so" if is_shared else "libpart.a")
    library.unlink(missing_ok=True)
    commands: list[list[str | Path]] = [
        [compiler, "-std=c++17", "-w", optimisation, position, "-c", *sources],
        ["g++", "-shared", *objects, "-o", library] if is_shared else ["ar", "rc", library, *objects],
        ["strip", "--strip-unneeded", library]]
    for command in commands:
        subprocess.run(command, cwd=folder, check=True)
    (folder / "driver.model").write_text(MODEL)
    kept = [unit for unit in units if unit not in moved]
    return Split(kept, objects if is_shared else [library],
                 [*kept, "--models", folder / "driver.model", "--", "-w", f"-L{folder}", "-lpart"])


def type_key(name: str) -> str:
    """The demangler and GCC spell types differently."""
    for spelling, plain in [("(anonymous namespace)::", ""), ("{anonymous}::", ""), ("long int", "long"),
                            ("std::nullptr_t", "decltype(nullptr)")]:
        name = name.replace(spelling, plain)
    return " ".join(sorted(name.replace("*", " *").split()))


def observed_pairs(split: Split, driver: Path) -> set[Pair]:
    """The run has the library's objects linked in, so that the driver's hooks see their throws."""
    return {(type_key(name) or NOTHING if thrown.startswith(LIBRARY) else thrown, end)
            for thrown, end, name in observed_throws(split.units, [*split.objects, driver])
            if not end.startswith(LIBRARY)}


def compare(seen: set[Pair], report: dict[str, Any], folder: Path) -> Comparison:
    """An unknown exception is no prediction, nor is a handler called dead, or an abort with no finding."""
    own = {f"{path.name}:{number}" for path in [folder / HEADER, *folder.glob("*.cpp")]
           for number, line in enumerate(path.read_text().splitlines(), 1) if "throwing(HERE)" in line}
    dead = {place(finding) for finding in report["findings"] if finding["rule"] == "dead-catch"}
    fatal = {place(finding) for finding in report["findings"] if finding["rule"].startswith("terminate-")}
    predicted: set[Pair] = set()
    for throw in report["throws"]:
        if throw["cause"] != "ordinary":
            continue
        thrown = (place(throw) if place(throw) in own else
                  NOTHING if throw["type"] == "(nothing)" else type_key(throw["type"]))
        predicted |= {(thrown, place(handler)) for handler in throw["handlers"] if place(handler) not in dead}
        if throw["terminates"] and place(throw) in fatal:
            predicted.add((thrown, ABORT))
    return Comparison(seen, predicted)
