"""Measures `gimlet throws` against clang-tidy on yaml-cpp's library: cold, unchanged and after one edit."""

import argparse
import json
import os
import shlex
import shutil
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import database, workspace
from common.process import Run, run
from common.projects import PROJECTS
from common.results import Results

PARTS = ["speed"]
MAX_COLD_RATIO = 0.8
MAX_UNCHANGED_SHARE = 0.03
EDITED_HEADER = "src/scanscalar.h"
JOBS = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Timing:
    elapsed: float
    cpu: float
    runs: list[Run]

    def __str__(self) -> str:
        return f"{self.elapsed:.2f} s"

    def stats(self) -> dict[str, Any]:
        return dict(json.loads(self.runs[0].stderr.splitlines()[-1]))


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=3,
                        help="speed: take the fastest of so many runs (default: %(default)s)")


def _timed(action: Callable[[], list[Run]]) -> Timing:
    start = time.monotonic()
    runs = action()
    return Timing(time.monotonic() - start, sum(done.cpu_seconds for done in runs), runs)


def _fastest(timings: Iterable[Timing]) -> Timing:
    return min(timings, key=lambda timing: timing.elapsed)


def _copy_library(folder: Path) -> list[dict[str, Any]]:
    """A copy that may be edited, and its database."""
    project = PROJECTS["yaml-cpp"]
    shutil.rmtree(folder)
    shutil.copytree(project.source(), folder / "source")
    old, new = str(project.source()), str(folder / "source")
    units = [{key: value.replace(old, new) for key, value in unit.items()}
             for unit in database.units(project.configure()) if "yaml-cpp.dir" in unit["command"]]
    (folder / "compile_commands.json").write_text(json.dumps(units))
    return units


def _tidy(folder: Path, units: list[dict[str, Any]]) -> Timing:
    command = ["clang-tidy-22", "-p", str(folder), "-checks=-*,bugprone-exception-escape"]
    with ThreadPoolExecutor(JOBS) as pool:
        return _timed(lambda: list(pool.map(lambda unit: run([*command, unit["file"]]), units)))


def _throws(folder: Path, *options: str | Path) -> Timing:
    return _timed(lambda: [run([workspace.GIMLET, "throws", "-p", folder, f"-j{JOBS}", "--stats", "--format",
                                "json", *options], accept=(0, 1))])


def _reads(unit: dict[str, Any], header: Path) -> bool:
    command = shlex.split(unit["command"])
    output = command.index("-o")
    rule = run([*command[:output], *command[output + 2:], "-MM"], cwd=Path(unit["directory"])).stdout
    return str(header) in rule.split()


def measure(options: argparse.Namespace, results: Results) -> None:
    if options.part and "speed" not in options.part:
        return
    results.heading(f"yaml-cpp's library at -j{JOBS}: elapsed time")
    folder = workspace.folder("yaml-cpp", "speed")
    units = _copy_library(folder)
    cache = folder / "cache"
    rounds: list[list[Timing]] = []
    for _ in range(options.rounds):
        shutil.rmtree(cache, ignore_errors=True)
        rounds.append([_tidy(folder, units), _throws(folder, "--no-precompile"),
                       _throws(folder, "--cache", cache), _throws(folder, "--cache", cache)])
    tidy, plain, cold, unchanged = (_fastest(each) for each in zip(*rounds))
    results.figure("units", len(units), f"{cold.stats()['units_precompiled']} with a precompiled header")
    for name, timing in [("clang-tidy-22", tidy), ("gimlet throws --no-precompile", plain),
                         ("gimlet throws, cold", cold), ("gimlet throws, nothing changed", unchanged)]:
        results.figure(name, timing, f"{timing.cpu:.2f} s of CPU")
    ratio, share = cold.elapsed / tidy.elapsed, unchanged.elapsed / cold.elapsed
    results.check("cold / clang-tidy", f"{ratio:.2f}", f"at most {MAX_COLD_RATIO}", ratio <= MAX_COLD_RATIO)
    results.check("nothing changed / cold", f"{share:.1%}", f"at most {MAX_UNCHANGED_SHARE:.0%}",
                  share <= MAX_UNCHANGED_SHARE)
    reports = len({timing.runs[0].stdout for timing in (plain, cold, unchanged)})
    results.check("different reports among the three", reports, "1", reports == 1)

    header = folder / "source" / EDITED_HEADER
    header.write_text(header.read_text() + "void edited();\n")
    affected = sum(_reads(unit, header) for unit in units)
    exported = _throws(folder, "--cache", cache).stats()["units_exported"]
    results.check(f"exported after an edit of {header.name}", exported, f"the {affected} that include it",
                  exported == affected)
