"""Checks that gimlet predicts every (throw, handler) pair that occurs in a project's own tests."""

import os
from collections import defaultdict
from typing import Any

from common.projects import Project
from common.results import Results
from throws import exception_trace
from throws.analysis import analyse
from throws.exception_trace import Line


def _place(element: dict[str, Any]) -> tuple[str, int, int]:
    return element["file"], element["line"], element["column"]


def lines_of(element: dict[str, Any]) -> set[Line]:
    """gimlet gives a statement's first line, but the debug information has that of its run-time call."""
    file = os.path.realpath(element["file"])
    return {Line(file, element["line"]), Line(file, element["end_line"])}


def _predicted(report: dict[str, Any]) -> set[tuple[Line, Line]]:
    handlers: dict[tuple[str, int, int], set[Line]] = defaultdict(set)
    for catch in report["catches"]:
        handlers[_place(catch)] |= lines_of(catch)
    return {(thrown, caught) for throw in report["throws"] for thrown in lines_of(throw)
            for handler in throw["handlers"] for caught in handlers[_place(handler)]}


def measure(project: Project, results: Results) -> None:
    results.heading(f"{project.name}: exceptions in its own tests")
    folder, program = project.build_suite()
    seen = exception_trace.record(program)
    project.file("suite-pairs.txt").write_text("".join(f"{a} {b} {seen[a, b]}\n" for a, b in sorted(seen)))
    results.figure("times a handler was entered", seen.total())
    results.figure("distinct (throw, handler) pairs", len(seen))
    report = analyse(["-p", folder], project.file("suite-throws.json")).report
    missed = sorted(seen.keys() - _predicted(report))
    results.check("pairs not predicted", len(missed), "0", not missed)
    results.details(f"{thrown} -> {caught}" for thrown, caught in missed)
