"""Runs `gimlet throws` for the benchmarks."""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import workspace
from common.process import run


@dataclass(frozen=True)
class Analysis:
    report: dict[str, Any]
    cpu_seconds: float  # measured from outside, compilers included
    own_cpu_seconds: float
    own_peak_bytes: int
    library_cpu_seconds: float  # finding and reading prebuilt libraries


def analyse(arguments: list[str | Path], keep_as: Path, gimlet: Path = workspace.GIMLET,
            env: Mapping[str, str] | None = None) -> Analysis:
    # An empty cache, so that every unit is exported and paid for.
    with tempfile.TemporaryDirectory() as cache:
        done = run([gimlet, "throws", "--format", "json", "--stats", *arguments],
                   env={**(env or {}), "XDG_CACHE_HOME": cache}, accept=(0, 1))
    keep_as.write_text(done.stdout)
    stats = json.loads(next(line for line in reversed(done.stderr.splitlines()) if line.startswith("{")))
    return Analysis(json.loads(done.stdout), done.cpu_seconds, stats["own_cpu_seconds"],
                    stats["own_peak_bytes"], stats.get("library_cpu_seconds", 0.0))
