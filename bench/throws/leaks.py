"""Runs the leak property test of tests/throws over many more programs."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import leak_oracle as oracle
from common import workspace
from common.results import Results
from throws.analysis import analyse


def measure(seeds: range, results: Results) -> None:
    results.heading(f"leaks in generated programs: seeds {seeds[0]} to {seeds[-1]}")
    root = workspace.folder("leaks")
    driver = oracle.build_driver(root)

    def compare(seed: int) -> oracle.Comparison:
        source = oracle.write_program(seed, root / str(seed))
        report = analyse([source, "--", "-w"], source.with_name("throws.json")).report
        result = oracle.Comparison(oracle.observed_leaks(source, driver), oracle.reported_leaks(report))
        # Only programs with a difference are worth reading.
        if result.leaked == result.reported:
            shutil.rmtree(source.parent)
        return result

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        comparisons = dict(zip(seeds, pool.map(compare, seeds)))
    missed = [f"{root}/{seed}/program.cpp:{line}" for seed, c in comparisons.items() for line in c.missed]
    share = oracle.share_confirmed(list(comparisons.values()))
    results.figure("lines that leak only by an exception", sum(len(c.leaked) for c in comparisons.values()))
    results.figure("lines reported", sum(len(c.reported) for c in comparisons.values()))
    results.check("lines missed", len(missed), "0", not missed)
    results.details(missed)
    results.check("share of findings confirmed", f"{share:.2%}", f"at least {oracle.MIN_SHARE_CONFIRMED:.0%}",
                  share >= oracle.MIN_SHARE_CONFIRMED)
    results.details(f"{root}/{seed}/program.cpp:{line}"
                    for seed, c in comparisons.items() for line in c.unconfirmed)
