"""Measures the time and memory that `gimlet throws` takes on a project."""

from common import database
from common.projects import Project
from common.results import Results
from throws.analysis import Analysis

MAX_RATIO = 1.25
MAX_OWN_SHARE = 0.15
MAX_PEAK_MB = 500


def measure(project: Project, analysis: Analysis, results: Results) -> None:
    results.heading(f"{project.name}: cost")
    folder = project.configure()
    yardstick = database.syntax_only_seconds(folder)
    ratio = analysis.cpu_seconds / yardstick
    # Everything that gimlet's own process does is counted, so this is an upper bound.
    share = analysis.own_cpu_seconds / analysis.cpu_seconds
    peak = analysis.own_peak_bytes / 1e6
    results.figure("units", len(database.units(folder)))
    results.figure("CPU of -fsyntax-only", f"{yardstick:.1f} s")
    results.figure("CPU of gimlet throws", f"{analysis.cpu_seconds:.1f} s")
    results.check("ratio", f"{ratio:.2f}", f"at most {MAX_RATIO}", ratio <= MAX_RATIO)
    results.check("share of linking and solving", f"{share:.1%}", f"at most {MAX_OWN_SHARE:.0%}",
                  share <= MAX_OWN_SHARE)
    results.check("gimlet's own peak memory", f"{peak:.0f} MB", f"under {MAX_PEAK_MB} MB", peak < MAX_PEAK_MB)
