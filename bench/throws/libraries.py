"""Compares what gimlet reads in Debian's prebuilt libraries with real runs, and with their sources."""

import json
import re
import shlex
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import database, workspace
from common.process import run
from common.projects import PROJECTS, Project
from common.results import Results
from throws import exception_trace
from throws.analysis import analyse
from throws.pairs import lines_of

MAX_TYPES_RATIO = 1.5
MAX_RUNTIME_SECONDS = 1.0
MAX_SHARE = 0.05
EVERY_CAUSE = ["--out-of-memory", "--preconditions"]


@dataclass(frozen=True)
class Library:
    project: Project
    name: str  # as after -l
    own_units: str  # a pattern for the library's sources, without those of its tests


LIBRARIES = [Library(PROJECTS["muparser"], "muparser", r"/src/(?!muParserTest)[^/]*$"),
             Library(PROJECTS["yaml-cpp"], "yaml-cpp", r"/source/(yaml-cpp[^/]*/)?src/")]


def _installed(name: str) -> str:
    return run(["g++", f"-print-file-name={name}"]).stdout.strip()


def _object(unit: dict[str, Any]) -> Path:
    command = shlex.split(unit["command"])
    return Path(unit["directory"], command[command.index("-o") + 1])


def _measure_pairs(library: Library, results: Results) -> None:
    suite, _ = library.project.build_suite()
    units = [unit for unit in database.units(suite) if not re.search(library.own_units, unit["file"])
             and _object(unit).exists()]
    folder = workspace.folder(library.project.package, "prebuilt")
    (folder / "compile_commands.json").write_text(json.dumps(units))
    flags = [f"-l{library.name}", "-pthread", "-fopenmp"]
    run(["g++", *map(_object, units), *flags, "-o", folder / "tests"])
    seen = exception_trace.record_types(folder / "tests")
    analysis = analyse(["-p", folder, "--", flags[0]], folder / "throws.json")
    predicted = {(throw["type"], line) for catch in analysis.report["catches"] for throw in catch["throws"]
                 for line in lines_of(catch)}
    missed = sorted(seen - predicted)
    results.figure("(type, handler) pairs seen", len(seen))
    results.check("pairs not predicted", len(missed), "0", not missed)
    results.details(f"{name} -> {line}" for name, line in missed)
    share = analysis.library_cpu_seconds / analysis.cpu_seconds
    results.check("libraries' share of a cold run", f"{share:.2%}", f"at most {MAX_SHARE:.0%}",
                  share <= MAX_SHARE)


def _types(report: dict[str, Any], symbols: set[str]) -> set[tuple[str, str]]:
    return {(export["symbol"], throw["type"]) for export in report["exports"] if export["symbol"] in symbols
            for throw in export["throws"]}


def _measure_exports(library: Library, results: Results) -> None:
    units = library.project.file("library.gim")
    run([workspace.GIMLET, "extract", "-p", library.project.configure(), "-o", units])
    choices: dict[str, list[str]] = {"any cause": EVERY_CAUSE, "default causes": []}
    for causes, cause_options in choices.items():
        options = ["--all-exports", *cause_options]
        source = analyse([units, "--library", *options], library.project.file("exports-source.json")).report
        machine = analyse([_installed(f"lib{library.name}.so"), *options],
                          library.project.file("exports-machine.json")).report
        symbols = set.intersection(*({export["symbol"] for export in report["exports"]}
                                     for report in (source, machine)))
        wanted, found = _types(source, symbols), _types(machine, symbols)
        missed: dict[str, list[str]] = defaultdict(list)
        for symbol, name in sorted(wanted - found):
            missed[name].append(symbol)
        ratio = len(found) / len(wanted)
        results.figure(f"{causes}: (export, type) in source", len(wanted), f"of {len(symbols)} exports")
        results.check("of those, not in machine code", len(wanted - found), "0", not missed)
        results.details(f"{name}: {len(exports)}, such as {exports[0]}" for name, exports in missed.items())
        results.check("machine code's over the source's", f"{ratio:.2f}", f"at most {MAX_TYPES_RATIO}",
                      ratio <= MAX_TYPES_RATIO)


def measure(results: Results) -> None:
    for library in LIBRARIES:
        results.heading(f"{library.project.name}: the prebuilt library")
        _measure_exports(library, results)
        _measure_pairs(library, results)
    results.heading("libstdc++")
    seconds = statistics.median(run([workspace.GIMLET, "throws", _installed("libstdc++.so")]).cpu_seconds
                                for _ in range(3))
    results.check("CPU to read it whole", f"{seconds:.2f} s", f"under {MAX_RUNTIME_SECONDS:.0f} s",
                  seconds < MAX_RUNTIME_SECONDS)
