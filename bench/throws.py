"""The benchmark of `gimlet throws`: soundness on real test suites, cost, and precision on random programs."""

import argparse

import throws_cost
import throws_leaks
import throws_pairs
import throws_property
from allocs_projects import C_PROJECTS
from projects import PROJECTS
from results import Results

PARTS = ["pairs", "cost", "property", "leaks"]


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("throws", __doc__)
    group.add_argument("--project", action="append", choices=[*PROJECTS, *C_PROJECTS],
                       help="only this project; repeatable")


def measure(options: argparse.Namespace, results: Results) -> None:
    # Generated programs belong to no project, so naming one leaves them out.
    parts = options.part or (["pairs", "cost"] if options.project else PARTS)
    for project in (PROJECTS[name] for name in options.project or PROJECTS if name in PROJECTS):
        if "pairs" in parts and project.suite:
            throws_pairs.measure(project, results)
        if "cost" in parts:
            throws_cost.measure(project, results)
    if "property" in parts and options.seeds > 0:
        throws_property.measure(range(options.first_seed, options.first_seed + options.seeds), results)
    if "leaks" in parts and options.seeds > 0:
        throws_leaks.measure(range(options.first_seed, options.first_seed + options.seeds), results)
