"""The benchmark of `gimlet net`: Spin against the solver, and the cost of each export of a large program."""

import argparse
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

from common import workspace
from common.process import run
from common.projects import PROJECTS
from common.results import Results
from pnml_oracle import reported_outcomes
from program_oracle import write_program
from spin_oracle import spin_outcomes
from throws.analysis import analyse

PARTS = ["spin", "export"]
MOST_SPIN_SEEDS = 100
MAX_EXPORT_SECONDS = 10


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("net", __doc__)


def compare_with_spin(seed: int) -> tuple[set[str], set[str]]:
    folder = workspace.folder("spin", str(seed))
    units = write_program(seed, folder)
    reported = reported_outcomes(analyse([*units, "--", "-w"], folder / "throws.json").report)
    # Programs that use the library are too large for a C compiler without the reduction.
    reduction = ["--reduce"] if seed % 3 != 1 else []
    run([workspace.GIMLET, "net", "--format", "promela", "-o", folder / "model.pml", *reduction,
         *units, "--", "-w"])
    reached = spin_outcomes(folder / "model.pml")
    if reached == reported:
        shutil.rmtree(folder)
    return reached, reported


def measure_spin(seeds: range, results: Results) -> None:
    results.heading(f"Spin on generated programs: seeds {seeds[0]} to {seeds[-1]}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        pairs = list(pool.map(compare_with_spin, seeds))
    results.figure("outcomes reported", sum(len(reported) for _, reported in pairs))
    differing = [f"{seed}: {sorted(reached ^ reported)}"
                 for seed, (reached, reported) in zip(seeds, pairs) if reached != reported]
    results.check("programs with a difference", len(differing), "0", not differing)
    results.details(differing)


def measure_export(results: Results) -> None:
    project = PROJECTS["taskwarrior"]
    results.heading(f"{project.name}: exports from a warm cache")
    inputs = ["-p", str(project.configure()), "--cache", str(project.file("cache"))]
    run([workspace.GIMLET, "throws", *inputs], accept=(0, 1))
    output = project.file("net")
    for form in ["json", "dot", "pnml", "pnml-coloured", "promela"]:
        start = time.monotonic()
        run([workspace.GIMLET, "net", *inputs, "--format", form, "-o", output])
        seconds = time.monotonic() - start
        results.check(f"{form}, {output.stat().st_size / 1e6:.0f} MB", f"{seconds:.1f} s",
                      f"under {MAX_EXPORT_SECONDS} s", seconds < MAX_EXPORT_SECONDS)
        output.unlink()


def measure(options: argparse.Namespace, results: Results) -> None:
    parts = options.part or PARTS
    if "spin" in parts and options.seeds > 0:
        first = options.first_seed
        measure_spin(range(first, first + min(options.seeds, MOST_SPIN_SEEDS)), results)
    if "export" in parts:
        measure_export(results)
