"""Runs the property test of tests/throws over many more programs."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import program_oracle as oracle
from common import workspace
from common.results import Results
from throws.analysis import analyse


def measure(seeds: range, results: Results) -> None:
    results.heading(f"generated programs: seeds {seeds[0]} to {seeds[-1]}")
    root = workspace.folder("property")
    driver = oracle.build_driver(root)

    def compare(seed: int) -> oracle.Comparison:
        folder = root / str(seed)
        units = oracle.write_program(seed, folder)
        report = analyse([*units, "--", "-w"], folder / "throws.json").report
        result = oracle.Comparison(oracle.observed_pairs(units, driver), oracle.predicted_pairs(report))
        # Only programs with a difference are worth reading.
        if result.seen == result.predicted:
            shutil.rmtree(folder)
        else:
            differences = [f"{kind} {thrown} -> {end}\n"
                           for kind, pairs in [("missed", result.missed), ("unseen", result.unseen)]
                           for thrown, end in pairs]
            (folder / "differences.txt").write_text("".join(differences))
        return result

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        comparisons = list(pool.map(compare, seeds))
    missed = [f"{root}/{seed}/{thrown} -> {end}"
              for seed, result in zip(seeds, comparisons) for thrown, end in result.missed]
    share = oracle.share_seen(comparisons)
    results.figure("pairs seen", sum(len(result.seen) for result in comparisons))
    results.figure("pairs predicted", sum(len(result.predicted) for result in comparisons))
    results.check("pairs not predicted", len(missed), "0", not missed)
    results.details(missed)
    results.check("share of predicted pairs seen", f"{share:.2%}", f"at least {oracle.MIN_SHARE_SEEN:.0%}",
                  share >= oracle.MIN_SHARE_SEEN)
    results.figure("programs with a difference", sum(c.seen != c.predicted for c in comparisons), str(root))
