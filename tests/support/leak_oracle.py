"""Compares what LeakSanitizer sees in a generated program with what gimlet reports."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leak_generator import generate

MIN_SHARE_CONFIRMED = 0.95

# gimlet never sees this. Runs differ in how often they throw, so that both early and late throws happen.
DRIVER = """
#include <cstdlib>
static int runs;
static const bool may_throw = getenv("MAY_THROW");
extern "C" int choose() noexcept { return random() % 2; }
extern "C" int fails() noexcept { return may_throw && random() % (2 << runs % 4) == 0; }
extern "C" bool another_run() noexcept { return ++runs <= 4000; }
"""


@dataclass(frozen=True)
class Comparison:
    """Sets of allocation lines."""

    leaked: set[int]  # only in runs with exceptions
    reported: set[int]

    @property
    def missed(self) -> list[int]:
        return sorted(self.leaked - self.reported)

    @property
    def unconfirmed(self) -> list[int]:
        return sorted(self.reported - self.leaked)


def share_confirmed(comparisons: list[Comparison]) -> float:
    reported = sum(len(comparison.reported) for comparison in comparisons)
    return sum(len(comparison.reported & comparison.leaked) for comparison in comparisons) / max(reported, 1)


def build_driver(folder: Path) -> Path:
    driver = folder / "driver.o"
    subprocess.run(["g++", "-O1", "-c", "-x", "c++", "-", "-o", driver], input=DRIVER, text=True, check=True)
    return driver


def write_program(seed: int, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / "program.cpp"
    source.write_text(generate(seed))
    return source


def leaked_lines(program: Path, may_throw: bool) -> set[int]:
    options = {"LSAN_OPTIONS": "symbolize=0:exitcode=0:malloc_context_size=2:use_stacks=0:use_registers=0"}
    report = subprocess.run([program], env=options | ({"MAY_THROW": "1"} if may_throw else {}),
                            stderr=subprocess.PIPE, text=True, check=True).stderr
    assert "fatal error" not in report, report
    leaks = re.findall(r"Direct leak of (\d+) byte\(s\) in (\d+) object", report)
    return {int(size) // int(count) // 8 for size, count in leaks}


def observed_leaks(source: Path, driver: Path) -> set[int]:
    program = source.with_suffix("")
    subprocess.run(["g++", "-w", "-fsanitize=leak", source, driver, "-o", program], check=True)
    lines = leaked_lines(program, may_throw=True) - leaked_lines(program, may_throw=False)
    program.unlink()
    return lines


def reported_leaks(report: dict[str, Any]) -> set[int]:
    return {finding["line"] for finding in report["findings"] if finding["rule"] == "leak-on-throw"}
