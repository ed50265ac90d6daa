"""Scores the programs of careful/, which use a library as its manual advises, with and without their bug."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import workspace
from common.process import run
from common.results import Results
from project import compilers
from throws.analysis import analyse

SOURCES = Path(__file__).parent / "careful"
FLAGS = ["-std=c++20", "-pthread"]
BUG = "-DPLANTED_BUG"
# The planted bug's finding is at a line that ends so.
MARK = "// aborts with the bug"


@dataclass(frozen=True)
class Program:
    name: str
    arguments: Sequence[str]  # that set the bug off; they are run in careful/
    gcc: str | None = None  # a release that bench/project/compilers.py installs; else the default one
    may_have_internal: bool = True


PROGRAMS = [
    Program("json", ["orders.json"]),
    Program("cli11", ["show", "--skip", "some", "orders.json"]),
    Program("asio", ["21", "some"]),
    Program("fmt", ["{:s}", "orders.json"]),
    Program("format", ["{:d}"], "gcc-13", may_have_internal=False),
    Program("format", ["{:d}"], "gcc-15", may_have_internal=False),
]


def tools(program: Program) -> tuple[Path, Path] | None:
    """A compiler, and a gimlet that has its plugin."""
    if not program.gcc:
        return Path("g++"), workspace.GIMLET
    drivers = compilers.install(program.gcc)
    if not drivers:
        return None
    has_plugin = (workspace.GIMLET.parent / "lib" / "gimlet" / program.gcc).is_dir()
    return drivers["g++"], workspace.GIMLET if has_plugin else compilers.build(drivers["g++"])


def findings_of(program: Program, compiler: Path, gimlet: Path, has_bug: bool) -> list[dict[str, Any]]:
    """Fails unless the program's run aborts exactly if it has the bug."""
    source = SOURCES / f"{program.name}.cpp"
    flags = [*FLAGS, BUG] if has_bug else FLAGS
    binary = workspace.folder("careful", program.gcc or "default") / (program.name + "-bug" * has_bug)
    run([compiler, *flags, "-static-libstdc++", source, "-o", binary])
    run([binary, *program.arguments], cwd=SOURCES, accept=[-signal.SIGABRT] if has_bug else range(128))
    analysis = analyse([source, "--", *flags], binary.with_suffix(".json"), gimlet, {"CXX": str(compiler)})
    return list(analysis.report["findings"])


def is_input(finding: dict[str, Any]) -> bool:
    return bool(finding.get("trigger", "input") == "input")


def score(program: Program, compiler: Path, gimlet: Path, results: Results) -> None:
    careful = findings_of(program, compiler, gimlet, has_bug=False)
    wrong = [finding for finding in careful if is_input(finding) or not program.may_have_internal]
    if program.may_have_internal:
        results.figure("internal findings", len(careful) - len(wrong))
    results.check("input findings" if program.may_have_internal else "findings", len(wrong), "0", not wrong)
    results.details(f"{finding['file']}:{finding['line']}: {finding['message']}" for finding in wrong)

    lines = (SOURCES / f"{program.name}.cpp").read_text().splitlines()
    marked = {number for number, line in enumerate(lines, 1) if line.endswith(MARK)}
    found = [finding for finding in findings_of(program, compiler, gimlet, has_bug=True)
             if is_input(finding) and finding["line"] in marked]
    results.check("input findings at the planted bug", len(found), "at least 1", bool(found))


def measure(results: Results) -> None:
    for program in PROGRAMS:
        results.heading(f"careful program: {program.name}" + (f", {program.gcc}" if program.gcc else ""))
        if found := tools(program):
            score(program, *found, results)
        else:
            results.figure("findings", "not run", "needs micromamba")
