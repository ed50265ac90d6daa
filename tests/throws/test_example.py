"""The program that `./dev demo` analyses really aborts, and as gimlet says."""

import signal
import subprocess
from pathlib import Path

SOURCES = sorted((Path(__file__).resolve().parents[2] / "examples" / "throws").glob("*.cpp"))


def test_example(gimlet, tmp_path):
    report = gimlet.json("throws", *SOURCES)
    assert [finding["rule"] for finding in report["findings"]] == ["dead-catch", "terminate-noexcept"]
    assert report["unknown"] == []
    subprocess.run(["g++", *SOURCES], cwd=tmp_path, check=True)
    run = subprocess.run(["./a.out", "absent/settings", "7"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == -signal.SIGABRT and "WriteError" in run.stderr
