"""Runs the value property test of tests/throws over many more scenarios. What is exported and observed is
kept, so a second run only analyses."""

import argparse
import functools
import subprocess
from collections import defaultdict
from pathlib import Path

import value_oracle as oracle
from common import workspace
from common.process import Failure, run
from common.results import Results
from throws.analysis import analyse
from value_generator import generate

# Large enough that the library's headers and templates cost less than the scenarios.
UNIT_SIZE = 500


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("throws --part values", __doc__)
    group.add_argument("--units", type=int, default=20,
                       help=f"units of {UNIT_SIZE} scenarios, from that of --first-seed on (default: 20)")
    group.add_argument("--uncleared", action="store_true", help="list the reported aborts of safe scenarios")
    group.add_argument("--show", type=int, metavar="SEED", help="only print that scenario, as a program")
    group.add_argument("--export-again", action="store_true", help="for use after a change to the plugin")
    group.add_argument("--sanitize", action="store_true", help="check the scenarios for undefined behaviour")


def source_of(seed: int) -> Path:
    return workspace.folder("values", str(seed // UNIT_SIZE)) / "unit.cpp"


def describe(outcome: oracle.Outcome, lines: list[int]) -> list[str]:
    return [outcome.describe(line, source_of(outcome.scenario.seed)) for line in lines]


class KeptUnit:
    """A unit and its files, which last while its text and its driver's stay the same."""

    def __init__(self, number: int) -> None:
        self.unit = oracle.Unit([generate(number * UNIT_SIZE + offset) for offset in range(UNIT_SIZE)])
        self.source = source_of(number * UNIT_SIZE)
        self.folder, self.exported = self.source.parent, self.source.with_suffix(".gim")
        self._events = self.folder / "events.txt"
        texts = {self.source: self.unit.text, self.folder / oracle.DRIVER.name: oracle.DRIVER.read_text()}
        if not all(path.exists() and path.read_text() == text for path, text in texts.items()):
            self.exported.unlink(missing_ok=True)
            self._events.unlink(missing_ok=True)
            for path, text in texts.items():
                path.write_text(text)

    def observe(self, flags: list[str]) -> str:
        try:
            return self.unit.observe(self.source, driver(), flags)
        except subprocess.CalledProcessError as error:
            raise Failure(f"cannot observe {self.source}: {error}") from error

    def events(self) -> str:
        if not self._events.exists():
            partial = self._events.with_suffix(".partial")
            partial.write_text(self.observe([]))
            partial.replace(self._events)
        return self._events.read_text()


@functools.cache
def driver() -> Path:
    return oracle.build_driver(workspace.folder("values"))


def compare(number: int, options: argparse.Namespace) -> tuple[list[oracle.Outcome], float]:
    """Also returns the CPU time of the analysis."""
    kept = KeptUnit(number)
    if options.sanitize and kept.observe(oracle.SANITIZERS) != kept.events():
        raise Failure(f"{kept.source} behaves differently under the sanitizers")
    if options.export_again or not kept.exported.exists():
        run([workspace.GIMLET, "extract", kept.source, "-o", kept.exported, "--", *oracle.FLAGS])
    analysis = analyse([kept.exported], kept.folder / "throws.json")
    return kept.unit.compare(kept.events(), analysis.report), analysis.cpu_seconds


def report_features(outcomes: list[oracle.Outcome], results: Results) -> None:
    groups = defaultdict(list)
    for outcome in outcomes:
        for feature in outcome.scenario.features:
            groups[feature].append(outcome)
    results.heading("safe scenarios cleared, by feature")
    for feature, group in sorted(groups.items(), key=lambda item: (":" in item[0], item[0])):
        safe, missed = sum(o.safe for o in group), sum(bool(o.missed_aborts) for o in group)
        results.figure(feature, f"{oracle.share_cleared(group):.1%}" if safe else "-",
                       f"of {safe}; {missed} of {len(group) - safe} unsafe ones missed")


def report(outcomes: list[oracle.Outcome], results: Results) -> None:
    results.heading(f"value scenarios: seeds {outcomes[0].scenario.seed} to {outcomes[-1].scenario.seed}")
    results.figure("safe", sum(outcome.safe for outcome in outcomes))
    results.figure("unsafe", sum(not outcome.safe for outcome in outcomes))
    for name, missed in [("aborts", [text for o in outcomes for text in describe(o, o.missed_aborts)]),
                         ("catches", [text for o in outcomes for text in describe(o, o.missed_catches)])]:
        results.check(f"{name} missed", len(missed), "0", not missed)
        results.details(missed)
    share = oracle.share_cleared(outcomes)
    results.check("share of safe scenarios cleared", f"{share:.2%}",
                  f"at least {oracle.MIN_SHARE_CLEARED:.0%}", share >= oracle.MIN_SHARE_CLEARED)


def measure(options: argparse.Namespace, results: Results) -> None:
    if options.show is not None:
        kept = KeptUnit(options.show // UNIT_SIZE)
        print(kept.unit.compare(kept.events())[options.show % UNIT_SIZE].program(), end="")
        return
    if options.units <= 0:
        return
    first = options.first_seed // UNIT_SIZE
    compared = [compare(number, options) for number in range(first, first + options.units)]
    outcomes = [outcome for unit, _ in compared for outcome in unit]
    if options.uncleared:
        results.heading("reported aborts of safe scenarios")
        results.details(text for o in outcomes if o.safe for text in describe(o, o.impossible_aborts))
    report_features(outcomes, results)
    report(outcomes, results)
    results.figure("CPU to analyse them", f"{sum(seconds for _, seconds in compared):.1f} s")
