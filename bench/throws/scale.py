"""Links and solves generated programs of 100,000 and of a million functions."""

import argparse
import random
from pathlib import Path

from common import workspace
from common.process import run
from common.results import Results
from deep_programs import runs
from throws.analysis import analyse

PARTS = ["functions", "chains"]
CHAIN_CALLS, CHAIN_ARMS = 100_000, 10_000
SIZES = (100_000, 1_000_000)
FUNCTIONS_PER_UNIT = 5000
CLASSES = 24
MAX_PEAK_MB = 2000
MAX_TIME_RATIO = 12

HEADER = "\n".join([
    "bool maybe() noexcept;",
    "struct Guard { Guard() noexcept; ~Guard(); };",
    "struct Error0 {};",
    *(f"struct Error{i} : Error{(i - 1) // 3} {{}};" for i in range(1, CLASSES)), ""])


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("scale", __doc__)


def _function(number: int, count: int, chance: random.Random) -> tuple[str, list[int]]:
    """A tree makes every function reachable. Other calls go across it, and a few go back and close cycles."""
    callees = [child for child in (2 * number + 1, 2 * number + 2) if child < count]
    if number + 1 < count and chance.random() < 0.5:
        callees.append(chance.randrange(number + 1, count))
    if number > 2 and chance.random() < 0.001:
        callees.append((number - 1) // 2)
    body = " ".join(f"if (maybe()) f{callee}();" for callee in callees)
    if chance.random() < 0.02:
        body += f" if (maybe()) throw Error{chance.randrange(CLASSES)}();"
    if chance.random() < 0.1:
        body = f"Guard guard; {body}"
    if chance.random() < 0.02:
        body = f"try {{ {body} }} catch (const Error{chance.randrange(CLASSES)} &) {{ maybe(); }}"
    return f"void f{number}() {{ {body} }}\n", callees


def _write_program(count: int, folder: Path) -> list[Path]:
    chance = random.Random(count)
    units = []
    for first in range(0, count, FUNCTIONS_PER_UNIT):
        functions = [_function(number, count, chance) for number in range(first, first + FUNCTIONS_PER_UNIT)]
        declarations = "".join(f"void f{callee}();\n" for _, callees in functions for callee in callees)
        units.append(folder / f"unit{first // FUNCTIONS_PER_UNIT}.cpp")
        units[-1].write_text(HEADER + declarations + "".join(text for text, _ in functions))
    units.append(folder / "main.cpp")
    units[-1].write_text(HEADER + "void f0();\nvolatile bool coin;\nbool maybe() noexcept { return coin; }\n"
                         "Guard::Guard() noexcept {}\nGuard::~Guard() {}\nint main() { f0(); }\n")
    return units


def measure(options: argparse.Namespace, results: Results) -> None:
    parts = [] if options.project and not options.names else options.part or PARTS
    if "functions" in parts:
        measure_functions(results)
    if "chains" in parts:
        measure_chains(results)


def measure_chains(results: Results) -> None:
    results.heading(f"a chain of {CHAIN_CALLS:,} calls, and one of {CHAIN_ARMS:,} `else if`s")
    for name, text, command, expected in runs(CHAIN_CALLS, CHAIN_ARMS):
        source = workspace.folder("scale") / name
        source.write_text(text)
        done = run([workspace.GIMLET, *command, source], accept=(0, 1))
        results.check(f"{command[0]} {name}", f"{done.cpu_seconds:.1f} s", "the right answer",
                      expected in done.stdout)


def measure_functions(results: Results) -> None:
    seconds = []
    for count in SIZES:
        results.heading(f"a generated program of {count:,} functions")
        folder = workspace.folder("scale", str(count))
        run([workspace.GIMLET, "extract", *_write_program(count, folder), "--cache", folder / "cache",
             "-o", folder / "all.gim"])
        analysis = analyse([folder / "all.gim"], folder / "throws.json")
        seconds.append(analysis.own_cpu_seconds)
        peak = analysis.own_peak_bytes / 1e6
        results.figure("throws", len(analysis.report["throws"]))
        results.figure("CPU to link, solve and report", f"{seconds[-1]:.1f} s")
        results.check("peak memory", f"{peak:.0f} MB", f"under {MAX_PEAK_MB} MB", peak < MAX_PEAK_MB)
    ratio = seconds[1] / seconds[0]
    results.check("ratio of the times", f"{ratio:.1f}", f"at most {MAX_TIME_RATIO}", ratio <= MAX_TIME_RATIO)
