"""Generated programs of which some units are a stripped library, built by GCC or by Clang."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import split_oracle as oracle
from common import workspace
from common.results import Results
from program_oracle import Comparison, build_driver
from throws.analysis import analyse

OPTIMISATIONS = ["-O2", "-O2", "-O0", "-O2", "-O2", "-O2", "-Os", "-O2"]


def measure(seeds: range, results: Results) -> None:
    results.heading(f"generated programs with a prebuilt library: seeds {seeds[0]} to {seeds[-1]}")
    root = workspace.folder("split")
    driver = build_driver(root)
    chosen = [seed for seed in seeds if oracle.can_be_split(seed)]

    def compare(number: int, seed: int) -> tuple[Comparison, int]:
        folder = root / str(seed)
        turn, compiler = divmod(number, len(oracle.COMPILERS))
        split = oracle.write_split(seed, folder, oracle.COMPILERS[compiler],
                                   OPTIMISATIONS[turn % len(OPTIMISATIONS)])
        report = analyse(split.arguments, folder / "throws.json").report
        result = oracle.compare(oracle.observed_pairs(split, driver), report, folder)
        unknown = sum(finding["rule"] == "unknown-call" for finding in report["findings"])
        if not result.missed and not unknown:
            shutil.rmtree(folder)
        return result, unknown

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(compare, range(len(chosen)), chosen))
    comparisons = [result for result, _ in outcomes]
    missed = [f"{root}/{seed}: {thrown} -> {end}"
              for seed, result in zip(chosen, comparisons) for thrown, end in result.missed]
    results.figure("programs", len(chosen))
    results.figure("pairs seen", sum(len(result.seen) for result in comparisons))
    results.figure("pairs predicted", sum(len(result.predicted) for result in comparisons))
    results.figure("pairs predicted and never seen", sum(len(result.unseen) for result in comparisons))
    results.figure("unknown calls", sum(unknown for _, unknown in outcomes))
    results.check("pairs not predicted", len(missed), "0", not missed)
    results.details(missed)
