"""The benchmark of `gimlet throws`: soundness, precision and cost, on real and on generated programs."""

import argparse

from allocs.projects import C_PROJECTS
from common.projects import PROJECTS
from common.results import Results
from throws import careful, cost, findings, generated, leaks, libraries, pairs, split, values
from throws.analysis import analyse
from throws.confirm import benchmark as confirm

PARTS = ["pairs", "libraries", "findings", "cost", "property", "split", "leaks", "careful", "values",
         "confirm"]


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("throws", __doc__)
    group.add_argument("--project", action="append", choices=[*PROJECTS, *C_PROJECTS],
                       help="only this project; repeatable")
    values.add_options(parser)
    confirm.add_options(parser)


def measure(options: argparse.Namespace, results: Results) -> None:
    # Generated programs belong to no project, so naming one leaves them out.
    parts = options.part or (["pairs", "findings", "cost"] if options.project else PARTS)
    for project in (PROJECTS[name] for name in options.project or PROJECTS if name in PROJECTS):
        if "pairs" in parts and project.suite:
            pairs.measure(project, results)
        if "findings" in parts or "cost" in parts:
            analysis = analyse(["-p", project.configure()], project.file("throws.json"))
            if "findings" in parts:
                findings.measure(project, analysis.report["findings"], results)
            if "cost" in parts:
                cost.measure(project, analysis, results)
    if "property" in parts and options.seeds > 0:
        generated.measure(range(options.first_seed, options.first_seed + options.seeds), results)
    if "split" in parts and options.seeds > 0:
        split.measure(range(options.first_seed, options.first_seed + options.seeds), results)
    if "leaks" in parts and options.seeds > 0:
        leaks.measure(range(options.first_seed, options.first_seed + options.seeds), results)
    if "libraries" in parts:
        libraries.measure(results)
    if "careful" in parts:
        careful.measure(results)
    if "values" in parts:
        values.measure(options, results)
    if "confirm" in parts:
        confirm.measure(options, results)
