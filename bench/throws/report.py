"""The benchmark of `--format html`: what the report of a large project costs to write and to open."""

import argparse
import statistics

import report_browser
from common import workspace
from common.process import run
from common.projects import PROJECTS
from common.results import Results

PARTS = ["open"]
MAX_SECONDS = 2
OPENINGS = 5
# The second frame's callback runs once the first frame is painted.
WHEN_PAINTED = "requestAnimationFrame(() => requestAnimationFrame(() => arguments[0](performance.now())))"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("report", __doc__)


def measure(options: argparse.Namespace, results: Results) -> None:
    if options.part and "open" not in options.part:
        return
    project = PROJECTS["taskwarrior"]
    results.heading(f"{project.name}: HTML report")
    exported, page = project.file("report.gim"), project.file("report.html")
    run([workspace.GIMLET, "extract", "-p", project.configure(), "-o", exported])
    plain = run([workspace.GIMLET, "throws", exported, "--format", "json"], accept=(0, 1))
    written = run([workspace.GIMLET, "throws", exported, "--format", "html", "-o", page], accept=(0, 1))
    results.figure("CPU to write it, Graphviz included", f"{written.cpu_seconds:.1f} s",
                   f"{written.cpu_seconds / plain.cpu_seconds:.1f} times that of --format json")
    results.figure("size", f"{page.stat().st_size / 1e6:.1f} MB", str(page))
    times = []
    with report_browser.start() as browser:
        for _ in range(OPENINGS):
            browser.get("about:blank")
            browser.get(page.as_uri())
            times.append(browser.execute_async_script(WHEN_PAINTED) / 1000)
    results.figure("median time to open", f"{statistics.median(times):.2f} s")
    results.check(f"slowest of {OPENINGS} openings", f"{max(times):.2f} s", f"under {MAX_SECONDS} s",
                  max(times) < MAX_SECONDS)
