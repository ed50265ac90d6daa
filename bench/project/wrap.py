"""The benchmark of `gimlet wrap`: what it adds to a build of yaml-cpp's library."""

import argparse
import json
import shlex
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import workspace
from common.process import run
from common.projects import PROJECTS
from common.results import Results

BUILDS = {"release": ["-O2"], "debug": ["-O0", "-g"]}
PARTS = list(BUILDS)
MOST_ADDED = 0.10


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("wrap", __doc__)


def library_commands() -> list[list[str]]:
    """Without their outputs."""
    entries = json.loads((PROJECTS["yaml-cpp"].configure() / "compile_commands.json").read_text())
    commands = [shlex.split(entry["command"]) for entry in entries if "/yaml-cpp.dir/" in entry["command"]]
    return [words[:words.index("-o")] + words[words.index("-o") + 2:] for words in commands]


def sections(path: Path) -> dict[str, str]:
    """A dump of each section's contents."""
    parts = run(["objdump", "-s", path]).stdout.split("Contents of section ")[1:]
    return {f"{number} {part.partition(':')[0]}": part for number, part in enumerate(
        part for part in parts if not part.startswith((".gimlet:", ".group:")))}


def measure_build(flags: list[str], folder: Path, results: Results) -> None:
    plain, wrapped = folder / "plain.o", folder / "wrapped.o"
    plain_seconds = wrapped_seconds = 0.0
    plain_bytes = wrapped_bytes = changed = 0
    commands = library_commands()
    with ThreadPoolExecutor(2) as pool:
        for command in commands:
            # Both at once, so that they meet the same load.
            without = pool.submit(run, [*command, *flags, "-o", plain], folder)
            within = pool.submit(run, [workspace.GIMLET, "wrap", *command, *flags, "-o", wrapped], folder)
            plain_seconds += without.result().cpu_seconds
            wrapped_seconds += within.result().cpu_seconds
            plain_bytes += plain.stat().st_size
            wrapped_bytes += wrapped.stat().st_size
            changed += sections(plain) != sections(wrapped)
    added = wrapped_seconds / plain_seconds - 1
    results.heading(f"wrap: yaml-cpp's library, {len(commands)} units at {' '.join(flags)}")
    results.figure("CPU seconds without wrap", f"{plain_seconds:.1f}")
    results.figure("CPU seconds with wrap", f"{wrapped_seconds:.1f}")
    results.check("time added", f"{added:.1%}", f"at most {MOST_ADDED:.0%}", added <= MOST_ADDED)
    results.figure("objects without wrap", f"{plain_bytes / 1e6:.1f} MB")
    results.figure("size added", f"{(wrapped_bytes - plain_bytes) / 1e6:.1f} MB")
    results.check("objects with another section changed", changed, "0", changed == 0)


def measure(options: argparse.Namespace, results: Results) -> None:
    for part, flags in BUILDS.items():
        if not options.part or part in options.part:
            with tempfile.TemporaryDirectory() as folder:
                measure_build(flags, Path(folder), results)
