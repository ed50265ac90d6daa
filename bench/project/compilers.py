"""The tests of `throws` and the cases of `recover`, with other releases of GCC than the default."""

import argparse
import os
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

from common import workspace
from common.process import run
from common.results import Results

PARTS = ["gcc-11", "gcc-13", "gcc-14", "gcc-15", "gcc-16"]
DRIVERS = ["gcc", "g++", "gfortran"]
# One run of pytest for each folder, since their conftest modules have the same name.
SUITES = {"throws": ["."],
          "recover": ["test_cases.py", "test_c.py", "test_io.py", "test_sections.py", "test_vectors.py"]}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("compilers", __doc__)


def install(part: str) -> dict[str, Path] | None:
    """Where each driver is; None if the release cannot be had."""
    if part == "gcc-11":
        return {driver: Path(f"/usr/bin/{driver}-11") for driver in DRIVERS}
    prefix = workspace.folder("compilers") / f"conda-{part}"
    if not (prefix / "bin" / "gfortran").exists():
        if not shutil.which("micromamba"):
            return None
        release = part.removeprefix("gcc-")
        run(["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge",
             f"gcc={release}", f"gxx={release}", f"gfortran={release}", "gmp"])
    return {driver: prefix / "bin" / driver for driver in DRIVERS}


def build(compiler: Path) -> Path:
    folder = workspace.folder("compilers", "build")
    run(["cmake", "--fresh", "-S", workspace.ROOT, "-B", folder, "-G", "Ninja", "-DBUILD_TESTING=OFF",
         f"-DGIMLET_GCCS={compiler}"])
    run(["cmake", "--build", folder])
    return folder / "gimlet"


def judge(area: str, report: Path, results: Results) -> None:
    ran = [case for case in ElementTree.parse(report).iter("testcase") if case.find("skipped") is None]
    failed = [f"{case.get('classname')}: {case.get('name')}" for case in ran
              if case.find("failure") is not None or case.find("error") is not None]
    results.check(f"tests of {area} that pass", f"{len(ran) - len(failed)}/{len(ran)}", "all",
                  bool(ran) and not failed)
    results.details(sorted(failed))


def run_tests(part: str, drivers: dict[str, Path], results: Results) -> None:
    # On the path under their plain names, the drivers also build the programs that the tests compare with.
    folder = workspace.folder("compilers", part)
    for name, driver in drivers.items():
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(driver)
    environment = {"GIMLET": str(build(drivers["g++"])), "PATH": f"{folder}:{os.environ['PATH']}",
                   "CC": "gcc", "CXX": "g++", "FC": "gfortran"}
    for area, files in SUITES.items():
        report = folder / f"{area}.xml"
        report.unlink(missing_ok=True)
        run([sys.executable, "-B", "-m", "pytest", "-n", "auto", f"--junitxml={report}", *files],
            cwd=workspace.ROOT / "tests" / area, env=environment, accept=(0, 1))
        judge(area, report, results)


def measure(options: argparse.Namespace, results: Results) -> None:
    for part in PARTS:
        if options.part and part not in options.part:
            continue
        results.heading(part)
        if drivers := install(part):
            run_tests(part, drivers, results)
        else:
            results.figure("tests that pass", "not run", "needs micromamba")
