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


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("throws --part confirm", __doc__)
    group.add_argument("--cases", action="append", type=Path, metavar="DIR",
                       help="a folder of bad_* programs; repeatable (default: tests/throws/cases)")
    group.add_argument("--searcher", choices=[*SEARCHERS, "none"],
                       help="run only this one, and show what is kept of the other's last run")
    group.add_argument("--case", action="append", metavar="NAME",
                       help="run only this case, and show what is kept of the others; repeatable")


def _outcomes(subject: Subject, options: argparse.Namespace) -> tuple[Outcome | None, Outcome | None]:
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


def _measure_group(title: str, cases: list[Case], options: argparse.Namespace, results: Results) -> None:
    """A case that was never run counts as missed."""
    results.heading(f"confirm: {title}, {Case.seconds} s each")
    own, plain = [], []
    for case in cases:
        gimlet, afl = _outcomes(case, options)
        own += [gimlet] if gimlet else []
        plain += [afl] if afl else []
        said = [f"gimlet {'yes' if gimlet.reproduced else 'NO'} in {gimlet.seconds:.1f} s"] if gimlet else []
        said += [f"AFL++ {'yes' if afl.places else 'NO'} in {afl.seconds:.1f} s"] if afl else []
        results.details([f"{case.name:<30} {', '.join(said)}"])
    if own:
        found = sum(bool(outcome.reproduced) for outcome in own)
        results.check("with a reproducer", f"{found} of {len(cases)}", f"at least {MIN_SHARE:.0%}",
                      found >= MIN_SHARE * len(cases))
        _check_scripts(own, results)
    if plain:
        results.figure("aborted by plain AFL++", f"{sum(bool(one.places) for one in plain)} of {len(plain)}")


def _measure_cases(cases: list[Case], options: argparse.Namespace, results: Results) -> None:
    unprompted = [case for case in cases if abort_place(case.plain())]
    prompted = [case for case in cases if case not in unprompted]
    for title, group in (("cases that need arguments or input", prompted),
                         ("cases that abort without any", unprompted)):
        if group:
            _measure_group(title, group, options, results)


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
