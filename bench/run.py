"""Runs gimlet's benchmarks. Exit 0: every target met; 1: one was missed; 2: could not measure."""

import argparse
import sys

import allocs.benchmark
import net.benchmark
import recover.benchmark
import throws.benchmark
from common.process import Failure
from common.results import Results
from project import compilers, speed, wrap
from throws import report, scale

# A benchmark is a module with PARTS, add_options(parser) and measure(options, results).
BENCHMARKS = {"throws": throws.benchmark, "scale": scale, "net": net.benchmark, "recover": recover.benchmark,
              "allocs": allocs.benchmark, "report": report, "wrap": wrap, "speed": speed,
              "compilers": compilers}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)} (default: all)")
    parts = "; ".join(f"{name}: {', '.join(benchmark.PARTS)}" for name, benchmark in BENCHMARKS.items())
    parser.add_argument("--part", action="append", help=f"run only this part; repeatable ({parts})")
    parser.add_argument("--seeds", type=int, default=1000, help="programs to generate (default: %(default)s)")
    parser.add_argument("--first-seed", type=int, default=0, help="the first one's seed (default: 0)")
    for benchmark in BENCHMARKS.values():
        benchmark.add_options(parser)
    options = parser.parse_args()
    for name in options.names:
        if name not in BENCHMARKS:
            parser.error(f"no benchmark is named {name}; choose from {', '.join(BENCHMARKS)}")
    for part in options.part or []:
        if not any(part in BENCHMARKS[name].PARTS for name in options.names or BENCHMARKS):
            parser.error(f"no chosen benchmark has a part named {part} ({parts})")
    results = Results()
    try:
        for name in options.names or BENCHMARKS:
            BENCHMARKS[name].measure(options, results)
    except Failure as failure:
        print(f"bench: {failure}", file=sys.stderr)
        return 2
    return 0 if results.all_met else 1


if __name__ == "__main__":
    sys.exit(main())
