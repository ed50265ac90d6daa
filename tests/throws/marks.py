"""Compares a report with the comments in the sources that it is about.

    // -> a terminate-uncaught   all that becomes of an exception raised on this line
    // a:                        the handler on this line is called `a`
    // dead                      the handler on this line is reported as dead

A line without an arrow must raise nothing that is ever handled or aborts.
"""

import re


def line_of(place):
    return f"{place['file']}:{place['line']}"


def read_marks(folder):
    labels, fates, dead = {}, {}, set()
    for path in sorted(folder.rglob("*")):
        if path.suffix not in (".c", ".cpp", ".h"):
            continue
        for number, text in enumerate(path.read_text().splitlines(), 1):
            line = f"{path.relative_to(folder)}:{number}"
            if match := re.search(r"// (\w+):", text):
                labels[line] = match[1]
            if match := re.search(r"// -> (.*)", text):
                fates[line] = set(match[1].split())
            if text.endswith("// dead"):
                dead.add(line)
    return labels, fates, dead


def check(gimlet, *arguments, causes=("ordinary",)):
    """Runs `gimlet throws`, checks every mark, and returns the report."""
    report = gimlet.json("throws", *arguments)
    labels, expected, dead = read_marks(gimlet.folder)
    found = {}
    for throw in report["throws"]:
        fates = {labels.get(line_of(place), line_of(place)) for place in throw["handlers"]}
        fates |= {place["rule"] for place in throw["terminates"]}
        if fates and throw["cause"] in causes:
            found.setdefault(line_of(throw), set()).update(fates)
    found_pairs = {(line, fate) for line, fates in found.items() for fate in fates}
    pairs = {(line, fate) for line, fates in expected.items() for fate in fates}
    assert found_pairs == pairs, f"missed {pairs - found_pairs}, extra {found_pairs - pairs}"
    findings = {pair for pair in pairs if pair[1].startswith("terminate-")}
    findings |= {(line, "dead-catch") for line in dead}
    reported = {(line_of(finding), finding["rule"]) for finding in report["findings"]}
    assert reported == findings, f"missed {findings - reported}, extra {reported - findings}"
    return report


def check_source(gimlet, write, source, *flags):
    write("a.cpp", source)
    return check(gimlet, "a.cpp", "--", *flags)
