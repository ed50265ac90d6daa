"""The benchmark of `gimlet allocs`: sites typed, mutants reported and cost, on real C projects."""

import argparse
import random
from typing import Any

from allocs import mutation
from allocs.analysis import Analysis, analyse
from allocs.projects import C_PROJECTS, CProject
from common import database
from common.results import Results

PARTS = ["sites", "sample", "mutation", "cost"]
MIN_TYPED = 0.95
SAMPLE_SIZE = 100
COST_PROJECT = "git"  # the others are too small for a ratio to mean much
MAX_RATIO = 1.5
MAX_PEAK_MB = 1000


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("allocs", __doc__)
    group.add_argument("--sample-seed", type=int, default=0,
                       help="chooses the sample of sites and each site's mutation (default: 0)")


def _quote_site(analysis: Analysis, site: dict[str, Any]) -> list[str]:
    return analysis.quote(site, f"{site['shape']} {site['type'] or '-'} ({site['allocator']})")


def measure_sites(project: CProject, analysis: Analysis, results: Results) -> None:
    results.heading(f"{project.name}: sites")
    units = database.units(analysis.tree)
    results.figure("units", len(units))
    results.figure("lines, without headers",
                   sum((analysis.tree / unit["file"]).read_bytes().count(b"\n") for unit in units))
    wrappers = sorted({wrapper["function"] for wrapper in analysis.report["wrappers"]})
    results.figure("wrappers discovered", len(wrappers), " ".join(wrappers))
    absent = [name for name in project.wrappers if name not in wrappers]
    results.check("well-known wrappers", f"{len(project.wrappers) - len(absent)}/{len(project.wrappers)}",
                  "all", not absent)
    results.details(f"not discovered: {name}" for name in absent)
    sites = analysis.report["sites"]
    untyped = [site for site in sites if not site["type"] and not site.get("parts")]
    share = (len(sites) - len(untyped)) / max(len(sites), 1)
    results.check(f"sites with a type ({len(sites) - len(untyped)}/{len(sites)})", f"{share:.1%}",
                  f"at least {MIN_TYPED:.0%}", share >= MIN_TYPED)
    for site in untyped:
        results.details(_quote_site(analysis, site))
    results.figure("findings", len(analysis.report["findings"]), str(project.file("allocs.json")))
    for finding in analysis.report["findings"]:
        results.details(analysis.quote(finding, f"{finding['rule']}: {finding['message']}"))


def print_sample(analyses: dict[str, Analysis], seed: int, results: Results) -> None:
    sites = [(name, site) for name, analysis in analyses.items() for site in analysis.report["sites"]]
    chosen = sorted(random.Random(seed).sample(range(len(sites)), min(SAMPLE_SIZE, len(sites))))
    results.heading(f"{len(chosen)} of {len(sites)} sites, to check against the source (seed {seed})")
    for name, site in (sites[index] for index in chosen):
        verdict, text = _quote_site(analyses[name], site)
        results.details([f"{name} {verdict}", text])


def measure_cost(project: CProject, analysis: Analysis, results: Results) -> None:
    results.heading(f"{project.name}: cost")
    yardstick = database.syntax_only_seconds(analysis.tree)
    ratio = analysis.cost.cpu_seconds / yardstick
    peak = analysis.cost.peak_bytes / 1e6
    results.figure("CPU of clang -fsyntax-only", f"{yardstick:.1f} s")
    results.figure("CPU of gimlet allocs", f"{analysis.cost.cpu_seconds:.1f} s")
    results.check("ratio", f"{ratio:.2f}", f"at most {MAX_RATIO}", ratio <= MAX_RATIO)
    results.check("peak memory of the largest process", f"{peak:.0f} MB", f"under {MAX_PEAK_MB} MB",
                  peak < MAX_PEAK_MB)


def measure(options: argparse.Namespace, results: Results) -> None:
    parts = set(options.part or PARTS) & set(PARTS)
    analyses = {}
    for name, project in C_PROJECTS.items():
        wanted = parts if name == COST_PROJECT else parts - {"cost"}
        if not wanted or name not in (options.project or C_PROJECTS):
            continue
        analyses[name] = analysis = analyse(project.configure(), project.file("allocs.json"))
        if "sites" in wanted:
            measure_sites(project, analysis, results)
        if "mutation" in wanted:
            mutation.measure(project, analysis, options.sample_seed, results)
        if "cost" in wanted:
            measure_cost(project, analysis, results)
    if "sample" in parts and analyses:
        print_sample(analyses, options.sample_seed, results)
