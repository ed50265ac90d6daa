"""Scenarios with one choice in them, written `[[safe|||aborts]]`. Both twins are run, and gimlet must agree.

Each defines `int run(int n)`, which is called for n from 0 to 7. `CHOSEN` is true, from the very start of the
process, in the twin that is being run.
"""

import re
import signal
import subprocess

CHOICE = re.compile(r"\[\[(.*?)\|\|\|(.*?)\]\](?!\])", re.DOTALL)


def program_of(headers, scenarios):
    """Returns the source, and the twin of each line."""
    lines = [f"#include <{header}>" for header in ("cstdlib", "cstring", *headers)]
    lines += ["struct Failure {};",
              'bool is(const char *name) { return !std::strcmp(std::getenv("TWIN"), name); }',
              "#define CHOSEN is(name)"]
    owners, names = {}, []
    for scenario, text in scenarios.items():
        for side, kind in ((1, "safe"), (2, "aborts")):
            names.append(name := f"{scenario}_{kind}")
            body = CHOICE.sub(rf"\{side}", text).strip().splitlines()
            for line in (f'namespace {name} {{ constexpr char name[] = "{name}";', *body,
                         "void all(int limit) noexcept { for (int n = 0; n < limit; n++) run(n); } }"):
                lines.append(line)
                owners[len(lines)] = name
    lines += ["int main(int, char **argv) {",
              *(f'if (is("{name}")) {name}::all(std::atoi(argv[1]));' for name in names), "}"]
    return "\n".join(lines) + "\n", owners


def check_twins(gimlet, write, headers, scenarios, flags=("-std=c++17",)):
    text, owners = program_of(headers, scenarios)
    source = write("twins.cpp", text)
    binary = gimlet.folder / "twins"
    subprocess.run(["g++", "-w", *flags, source, "-o", binary], check=True)
    names = set(owners.values())
    statuses = {name: subprocess.run([binary, "8"], env={"TWIN": name}, stderr=subprocess.DEVNULL).returncode
                for name in names}
    aborting = {name for name in names if name.endswith("_aborts")}
    wrong = {name: status for name, status in statuses.items()
             if status != (-signal.SIGABRT if name in aborting else 0)}
    assert not wrong, f"the twins themselves are wrong: {wrong}"

    findings = gimlet.json("throws", "twins.cpp", "--", "-w", *flags)["findings"]
    reported = {owners.get(finding["line"]) for finding in findings
                if finding["rule"].startswith("terminate-") and finding["file"] == "twins.cpp"} - {None}
    assert reported == aborting, f"missed {sorted(aborting - reported)}, kept {sorted(reported - aborting)}"
