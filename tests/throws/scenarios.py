"""Runs the scenarios of one source file, and compares what each does with what gimlet says of it.

A scenario is a function `void NAME() noexcept`, and owns the lines from the blank one before it to the next.
Its name starts with what a run of it does:

    aborts_    it aborts, and gimlet must place an abort in its lines
    catches_   it calls `caught()` from a handler, which gimlet must not call dead; nothing aborts
    ends_      it ends well, and gimlet must place no abort in its lines
"""

import re
import signal
import subprocess
from pathlib import Path

CAUGHT = 7
STATUS = {"aborts": -signal.SIGABRT, "catches": CAUGHT, "ends": 0}
PRELUDE = f"""\
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static volatile int yes = 1, no = 0;
inline void fail() {{ if (yes) throw 1; }}
inline void caught() {{ _exit({CAUGHT}); }}

"""


def lines_by_scenario(source):
    owned, first = {}, 1
    for paragraph in source.split("\n\n"):
        end = first + paragraph.count("\n") + 2
        if match := re.search(r"void ((?:aborts|catches|ends)_\w+)\(\)", paragraph):
            owned[match[1]] = range(first, end)
        first = end
    return owned


def check_scenarios(gimlet, write, name, *flags, options=()):
    source = PRELUDE + (Path(__file__).parent / "cases" / "hidden" / name).read_text()
    owned = lines_by_scenario(source)
    calls = "".join(f'    if (!strcmp(argv[1], "{scenario}")) {scenario}();\n' for scenario in owned)
    write("a.cpp", f"{source}\nint main(int, char **argv) {{\n{calls}}}\n")
    subprocess.run(["g++", "-w", "-pthread", *flags, "a.cpp", "-o", "a"], cwd=gimlet.folder, check=True)
    report = gimlet.json("throws", "a.cpp", *options, "--", "-w", *flags)

    def lines(places):
        return {place["line"] for place in places if place["file"] == "a.cpp"}

    findings = report["findings"]
    reported = lines(finding for finding in findings if finding["rule"] != "dead-catch")
    throws = [throw for throw in report["throws"] if throw["cause"] == "ordinary"]
    aborts = reported | lines(place for throw in throws for place in throw["terminates"])
    dead = lines(finding for finding in findings if finding["rule"] == "dead-catch")
    wrong = []
    for scenario, own in owned.items():
        kind = scenario.split("_")[0]
        run = subprocess.run(["./a", scenario], cwd=gimlet.folder, capture_output=True, timeout=60)
        if run.returncode != STATUS[kind]:
            wrong.append(f"{scenario}: the run ends with {run.returncode}")
        if bool(aborts.intersection(own)) != (kind == "aborts"):
            wrong.append(f"{scenario}: {'missed' if kind == 'aborts' else 'false alarm'}")
        if kind == "catches" and dead.intersection(own):
            wrong.append(f"{scenario}: its handler is called dead")
    assert owned and not wrong, "\n".join(wrong)
    assert not report["unknown"]
