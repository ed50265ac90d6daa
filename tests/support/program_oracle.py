"""Compares what a generated program does with what gimlet predicts."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from program_generator import generate

Pair = tuple[str, str]  # a throw's FILE:LINE, then its handler's or ABORT
ABORT = "abort:0"
MIN_SHARE_SEEN = 0.97
HOOKED = ["__cxa_throw", "__cxa_rethrow", "__cxa_end_catch"]


@dataclass(frozen=True)
class Comparison:
    seen: set[Pair]
    predicted: set[Pair]

    @property
    def missed(self) -> list[Pair]:
        return sorted(self.seen - self.predicted)

    @property
    def unseen(self) -> list[Pair]:
        return sorted(self.predicted - self.seen)


def share_seen(comparisons: list[Comparison]) -> float:
    predicted = sum(len(comparison.predicted) for comparison in comparisons)
    return sum(len(comparison.predicted & comparison.seen) for comparison in comparisons) / max(predicted, 1)


def build_driver(folder: Path) -> Path:
    driver = folder / "driver.o"
    subprocess.run(["g++", "-O1", "-c", Path(__file__).with_name("program_driver.cpp"), "-o", driver],
                   check=True)
    return driver


def write_program(seed: int, folder: Path) -> list[Path]:
    """Returns the program's units."""
    folder.mkdir(parents=True, exist_ok=True)
    files = generate(seed)
    for name, text in files.items():
        (folder / name).write_text(text)
    return [folder / name for name in files if name.endswith(".cpp")]


def observed_throws(units: list[Path], others: list[Path]) -> set[tuple[str, str, str]]:
    """Each pair with the type that was thrown, which is empty for a `throw;` that had nothing to rethrow."""
    program = units[0].with_name("program")
    # Linked statically, it forks several times faster, and its addresses are the same in every run.
    subprocess.run(["g++", "-w", "-static", *(unit.name for unit in units), *others, "-o", program,
                    *(f"-Wl,--wrap={name}" for name in HOOKED)], cwd=program.parent, check=True)
    output = subprocess.run([program], stdout=subprocess.PIPE, text=True, check=True).stdout
    program.unlink()
    return {(thrown, end, name) for thrown, end, name in (line.split("\t") for line in output.splitlines())}


def observed_pairs(units: list[Path], driver: Path) -> set[Pair]:
    return {(thrown, end) for thrown, end, _ in observed_throws(units, [driver])}


def place(element: dict[str, Any]) -> str:
    return f"{Path(element['file']).name}:{element['line']}"


def predicted_pairs(report: dict[str, Any]) -> set[Pair]:
    pairs = {(place(throw), place(handler)) for throw in report["throws"] for handler in throw["handlers"]}
    return pairs | {(place(throw), ABORT) for throw in report["throws"] if throw["terminates"]}
