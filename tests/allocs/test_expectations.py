"""Every file or folder of cases/ is a program whose sites say what gimlet should report for them.

`/* alloc: SHAPE TYPE */` is a sound site, and `/* alloc: mismatch RULE */` one with that finding. They
are model-labelled. A line without such a comment has neither a site nor a finding.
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
    bugs = {where: rule for where, (shape, rule) in expected.items() if shape == "mismatch"}
    assert sorted((place(finding), finding["rule"]) for finding in report["findings"]) == sorted(bugs.items())
    assert report["budgets"] == []
    # A composite has parts instead of one type.
    sound = {place(site): (site["shape"], None if site["shape"] == "composite" else site["type"])
             for site in report["sites"] if place(site) not in bugs}
    assert sound == {where: verdict for where, verdict in expected.items() if where not in bugs}


def test_every_rule_has_a_case():
    expected = {rule for path in CASES.rglob("*.c") for shape, rule in EXPECTATION.findall(path.read_text())
                if shape == "mismatch"}
    checks = CASES.parents[2] / "src" / "allocs" / "checks"
    source = "".join(path.read_text() for path in checks.glob("*.c"))
    assert expected == set(re.findall(r'"(alloc-[a-z-]+)"', source))
