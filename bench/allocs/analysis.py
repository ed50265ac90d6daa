"""Runs `gimlet allocs` for the benchmarks."""

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import workspace
from common.process import Run, run

Place = tuple[str, int]  # a file, relative to its tree, and a line


@dataclass(frozen=True)
class Analysis:
    tree: Path
    report: dict[str, Any]
    cost: Run

    def place(self, item: dict[str, Any]) -> Place:
        return os.path.relpath(self.tree / item["file"], self.tree), item["line"]

    def places(self, key: str) -> set[Place]:
        return {self.place(item) for item in self.report[key]}

    def quote(self, item: dict[str, Any], remark: str) -> list[str]:
        """A site or finding with its source line, for reading."""
        file, line = self.place(item)
        text = (self.tree / file).read_text(errors="replace").split("\n")[line - 1]
        return [f"{file}:{line}: {remark}", f"    {text.strip()}"]


def analyse(tree: Path, keep_as: Path) -> Analysis:
    # An empty cache, so that every unit is exported and paid for.
    with tempfile.TemporaryDirectory() as cache:
        done = run([workspace.GIMLET, "allocs", "--format", "json", "-p", tree], cwd=tree,
                   env={"XDG_CACHE_HOME": cache}, accept=(0, 1))
    keep_as.write_text(done.stdout)
    return Analysis(tree, json.loads(done.stdout), done)
