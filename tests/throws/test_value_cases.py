"""Every file of cases/ is a program whose verdict depends on values, for the reason on its first line.

`bad_` aborts on some input, `ok_` on none, and `clean_` deserves no finding of any rule.
"""

import os
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
# Most of the time is the compiler's, which the sanitizers do not watch.
LEVELS = ["-O0"] if os.environ.get("GIMLET_SANITIZED") == "1" else ["-O0", "-O2"]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("case", sorted(CASES.glob("*.cpp")), ids=lambda case: case.stem)
def test_case(gimlet, write, case, level):
    write("case.cpp", case.read_text())
    findings = gimlet.json("throws", "case.cpp", "--", "-std=c++17", level)["findings"]
    aborts = [finding for finding in findings if finding["rule"].startswith(("terminate-", "abort-"))]
    if case.name.startswith("bad_"):
        assert aborts
    elif case.name.startswith("ok_"):
        assert aborts + [finding for finding in findings if finding["rule"] == "unknown-call"] == []
    else:
        assert findings == []
