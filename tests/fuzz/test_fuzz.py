"""A short run of each fuzz target from a fixed seed; `./dev fuzz` runs them for longer."""

import os

import fuzzers
import pytest

RUNS = 2000


@pytest.mark.skipif(os.environ.get("GIMLET_SANITIZED") == "1", reason="has its own sanitizers")
@pytest.mark.parametrize("name", fuzzers.TARGETS)
def test_reader_survives(gimlet, tmp_path, name):
    done = fuzzers.fuzz(name, gimlet.binary, tmp_path, "-O0", ["-seed=1", f"-runs={RUNS}"],
                        capture_output=True, text=True, errors="replace", timeout=300)
    assert done.returncode == 0, done.stderr[-6000:]
    assert f"Done {RUNS} runs" in done.stderr
