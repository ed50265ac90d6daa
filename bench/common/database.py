"""Compilation databases, and the cost of merely parsing their units, as a yardstick."""

import json
import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from common.process import run


def write(folder: Path, tree: Path, commands: list[list[str]]) -> None:
    """Each command runs in `tree`, and ends with its source file."""
    entries = [{"directory": str(tree), "file": command[-1], "arguments": command} for command in commands]
    (folder / "compile_commands.json").write_text(json.dumps(entries, indent=1))


def units(folder: Path) -> list[dict[str, Any]]:
    return list(json.loads((folder / "compile_commands.json").read_text()))


def _parse_seconds(unit: dict[str, Any]) -> float:
    command = unit.get("arguments") or shlex.split(unit["command"])
    output = command.index("-o")
    command = [*command[:output], *command[output + 2:], "-fsyntax-only"]
    return run(command, cwd=Path(unit["directory"])).cpu_seconds


def syntax_only_seconds(folder: Path) -> float:
    """CPU time, with all cores busy as they are under gimlet, since cores that share a cache run slower."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return sum(pool.map(_parse_seconds, units(folder)))
