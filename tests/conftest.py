"""Fixtures shared by every test folder."""

import json
import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SANITIZER_REPORT = re.compile(r"ERROR: \w+Sanitizer|: runtime error: ")


class Gimlet:
    """Runs the binary under test in one folder."""

    def __init__(self, binary, folder):
        self.binary = binary
        self.folder = folder

    def __call__(self, *args, env=None, **options):
        """Returns the completed process. `env` adds variables; other options go to subprocess.run."""
        # A cache of its own keeps a test independent of other tests and out of the user's home.
        cache = {"XDG_CACHE_HOME": f"{self.folder}.cache"}
        defaults = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                    "encoding": "utf-8", "errors": "replace", "timeout": 300}
        done = subprocess.run([self.binary, *map(str, args)], env={**os.environ, **cache, **(env or {})},
                              **{**defaults, **options})
        if done.returncode < 0:
            pytest.fail(f"gimlet died of signal {-done.returncode}:\n{done.stderr}")
        if SANITIZER_REPORT.search(done.stderr or ""):
            pytest.fail(f"sanitizer report:\n{done.stderr}")
        return done

    def json(self, command, *args, **options):
        """Returns the parsed report of a run that must succeed, with or without findings."""
        done = self(command, "--format", "json", *args, **options)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)


@pytest.fixture
def gimlet(tmp_path):
    """Runs $GIMLET, by default build/gimlet, in the test's folder."""
    return Gimlet(Path(os.environ.get("GIMLET", ROOT / "build" / "gimlet")).resolve(), tmp_path)


@pytest.fixture
def write(tmp_path):
    """Puts dedented text in the test's folder and returns its path.

    A newline right after the opening quotes is dropped, so line 1 is the first line of text.
    """
    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).removeprefix("\n"), encoding="utf-8")
        return path
    return write_file
