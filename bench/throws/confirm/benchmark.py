"""Counts the aborts that `--confirm` reproduces in a fixed time, and those that plain AFL++ finds."""

import argparse
from pathlib import Path

from common import workspace
from common.results import Results
from throws.confirm.replay import abort_place
from throws.confirm.searchers import SEARCHERS, Outcome, outcome_of
from throws.confirm.subjects import TOOLS, Case, Subject, Tool, cases_in

CASES = workspace.ROOT / "tests" / "throws" / "cases"
MIN_SHARE = 0.85
Pair = tuple[Outcome | None, Outcome | None]  # gimlet's and plain AFL++'s


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("throws --part confirm", __doc__)
    group.add_argument("--cases", action="append", type=Path, metavar="DIR",
                       help="a folder of bad_* programs; repeatable (default: tests/throws/cases)")
    group.add_argument("--searcher", choices=[*SEARCHERS, "none"],
                       help="run only this one, and show what is kept of the other's last run")
    group.add_argument("--case", action="append", metavar="NAME",
                       help="run only this case, and show what is kept of the others; repeatable")


def _outcomes(subject: Subject, options: argparse.Namespace) -> Pair:
    is_run = not options.case or subject.name in options.case
    gimlet, afl = (outcome_of(subject, name, is_run and options.searcher in (None, name))
                   for name in ("gimlet", "afl"))
    return gimlet, afl


def _check_scripts(outcomes: list[Outcome], results: Results) -> None:
    broken = [name for outcome in outcomes for name in outcome.broken]
    good = sum(len(outcome.reproduced) + len(outcome.unpredicted) for outcome in outcomes)
    results.check("scripts that abort a plain build", f"{good} of {good + len(broken)}", "all", not broken)
    results.details(broken)
    unpredicted = [name for outcome in outcomes for name in outcome.unpredicted]
    results.figure("of those, for no predicted finding", len(unpredicted))
    results.details(unpredicted)


def _measure_case(case: Case, options: argparse.Namespace, results: Results) -> Pair:
    gimlet, afl = _outcomes(case, options)
    said = [f"gimlet {'yes' if gimlet.reproduced else 'NO'} in {gimlet.seconds:.1f} s"] if gimlet else []
    said += [f"AFL++ {'yes' if afl.places else 'NO'} in {afl.seconds:.1f} s"] if afl else []
    results.details([f"{case.name:<30} {', '.join(said)}"])
    return gimlet, afl


def _count_cases(title: str, pairs: list[Pair], results: Results) -> None:
    """A case on which gimlet was never run counts as missed."""
    if any(gimlet for gimlet, _ in pairs):
        found = sum(bool(gimlet and gimlet.reproduced) for gimlet, _ in pairs)
        results.check(f"with a reproducer, {title}", f"{found} of {len(pairs)}", f"at least {MIN_SHARE:.0%}",
                      found >= MIN_SHARE * len(pairs))
    if plain := [afl for _, afl in pairs if afl]:
        found = sum(bool(afl.places) for afl in plain)
        results.figure("  aborted by plain AFL++", f"{found} of {len(plain)}")


def _measure_cases(cases: list[Case], options: argparse.Namespace, results: Results) -> None:
    results.heading(f"confirm: small programs, {Case.seconds} s each")
    pairs = {case: _measure_case(case, options, results) for case in cases}
    unprompted = [case for case in cases if abort_place(case.plain())]
    results.figure("abort without any input", len(unprompted))
    results.details(case.name for case in unprompted)
    _count_cases("of the others", [pairs[case] for case in cases if case not in unprompted], results)
    _count_cases("of all", list(pairs.values()), results)
    if own := [gimlet for gimlet, _ in pairs.values() if gimlet]:
        _check_scripts(own, results)


def _measure_tool(tool: Tool, options: argparse.Namespace, results: Results) -> None:
    results.heading(f"confirm: {tool.name}, {tool.seconds} s")
    gimlet, afl = _outcomes(tool, options)
    if gimlet:
        found = len(gimlet.reproduced)
        results.check("findings reproduced", found, f"at least {tool.wanted}, of {tool.feasible} feasible",
                      found >= tool.wanted)
        _check_scripts([gimlet], results)
        results.figure("throw places, by gimlet", len(gimlet.places), str(tool.folder / "gimlet.json"))
    if afl:
        results.figure("throw places, by plain AFL++", len(afl.places), str(tool.folder / "afl.json"))


def measure(options: argparse.Namespace, results: Results) -> None:
    """Naming cases or projects leaves out the rest."""
    names_cases = options.cases or options.case
    if names_cases or not options.project:
        _measure_cases(cases_in(options.cases or [CASES]), options, results)
    for tool in TOOLS:
        if tool.project in (options.project or []) or not (options.project or names_cases):
            _measure_tool(tool, options, results)
