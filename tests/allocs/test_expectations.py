"""Every file or folder of cases/ is a program whose sites say what gimlet should report for them.

`/* alloc: SHAPE TYPE */` is a sound site, and `/* alloc: mismatch */` one with a finding. They are
model-labelled. A line without such a comment has neither a site nor a finding.
"""

import re
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
EXPECTATION = re.compile(r"/\* alloc: (\w+) ?(.*?) \*/")


def place(item):
    return Path(item["file"]).name, item["line"]


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda case: case.stem)
def test_case(gimlet, write, case):
    expected, sources = {}, []
    for path in sorted(case.iterdir()) if case.is_dir() else [case]:
        text = path.read_text()
        write(path.name, EXPECTATION.sub("", text))
        if path.suffix == ".c":
            sources.append(path.name)
        for number, line in enumerate(text.splitlines(), 1):
            if match := EXPECTATION.search(line):
                expected[path.name, number] = match[1], match[2] or None
    assert expected

    report = gimlet.json("allocs", *sources)
    bugs = {where for where, (shape, _) in expected.items() if shape == "mismatch"}
    assert {place(finding) for finding in report["findings"]} == bugs
    assert all(finding["rule"].startswith("alloc-") for finding in report["findings"])
    # A composite has parts instead of one type.
    sound = {place(site): (site["shape"], None if site["shape"] == "composite" else site["type"])
             for site in report["sites"] if place(site) not in bugs}
    assert sound == {where: verdict for where, verdict in expected.items() if where not in bugs}
