"""The benchmark of `gimlet recover`: fidelity and closeness on BLAS, LAPACK and random programs, and cost."""

import argparse

from common.results import Results
from recover import c, cost, programs, suites

PARTS = ["cases", "cases-optimised", "passes", "blas", "blas-O2", "blas-O3", "lapack", "lapack-O2",
         "property", "property-optimised", "c", "cost", "scaling"]


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("recover", __doc__)
    group.add_argument("--no-suites", action="store_true",
                       help="recover, compile and measure BLAS and LAPACK, but do not run their tests")


def measure(options: argparse.Namespace, results: Results) -> None:
    # Projects belong to other benchmarks, so naming one leaves this one out.
    parts = [] if options.project and not options.names else options.part or PARTS
    if "cases" in parts:
        programs.measure_cases(results)
    if "cases-optimised" in parts:
        programs.measure_optimised_cases(results)
    if "passes" in parts:
        programs.measure_passes(results)
    if "blas" in parts:
        suites.measure_blas(results, not options.no_suites)
    for level in ["-O2", "-O3"]:
        if f"blas{level}" in parts:
            suites.measure_optimised_blas(results, level, not options.no_suites)
    if "lapack" in parts:
        suites.measure_lapack(results, not options.no_suites)
    if "lapack-O2" in parts:
        suites.measure_lapack(results, not options.no_suites, "-O2")
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    if "property" in parts and seeds:
        programs.measure_generated(seeds, results)
    if "property-optimised" in parts and seeds:
        programs.measure_generated_optimised(seeds, results)
    if "c" in parts:
        c.measure(results)
    if "cost" in parts:
        cost.measure_cost(results)
    if "scaling" in parts:
        cost.measure_scaling(results)
