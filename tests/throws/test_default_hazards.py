"""A precondition or a size is a finding without an option, where outside data visibly breaks it."""

import signal
import subprocess

PRELUDE = """\
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>
#include <unistd.h>
using std::string;
string pad(const string &s, std::size_t width) { return string(width - s.size(), ' '); }
int main(int argc, char **argv) {
    string s = argv[0];
    std::ifstream in("missing");
    char bytes[8];
    switch (getchar()) {
"""
PAD_LINE = 7

ABORTING = [
    'string value = getenv("GIMLET_NOT_SET");',
    'string value = getcwd(bytes, 1);',
    'const char *none = nullptr; string value = none;',
    'string value = argv[1];',
    'if (argc > 0) string value = argv[argc];',
    "string padding(2 - s.size(), ' ');",
    's.resize(s.find("missing"));',
    'std::vector<char> all(in.tellg());',
    'string got(bytes, read(-1, bytes, sizeof bytes));',
]
SAFE = [
    'if (const char *p = getenv("GIMLET_NOT_SET")) string value = p;',
    'if (getenv("GIMLET_NOT_SET")) string value = getenv("GIMLET_NOT_SET");',
    'if (argc > 1) string value = argv[1];',
    'for (int i = 1; i < argc; i++) string value = argv[i];',
    "if (s.size() < 2) string padding(2 - s.size(), ' ');",
    'if (auto size = in.tellg(); size >= 0) std::vector<char> all(size);',
    'if (long n = read(-1, bytes, sizeof bytes); n > 0) string got(bytes, n);',
    'for (string line; getline(in, line);) s += line + s;',
    "s.append(s.size(), ' '); s.resize(s.size() + 1); s.reserve(2 * s.size());",
]


def test_hazards_are_findings_if_they_abort(gimlet, write, tmp_path):
    cases = [*ABORTING, *SAFE, "pad(s, 2);"]
    first = len(PRELUDE.splitlines()) + 1
    write("a.cpp", PRELUDE + "".join(f"case {number}: {{ {case} }} break;\n"
                                     for number, case in enumerate(cases)) + "} }\n")
    subprocess.run(["g++", "-w", "a.cpp"], cwd=tmp_path, check=True)
    statuses = [subprocess.run(["./a.out"], cwd=tmp_path, input=bytes([number]),
                               capture_output=True).returncode for number in range(len(cases))]
    assert statuses == [0 if case in SAFE else -signal.SIGABRT for case in cases]

    findings = gimlet.json("throws", "a.cpp", "--", "-w")["findings"]
    found = {cases[-1 if finding["line"] == PAD_LINE else finding["line"] - first]: finding["trigger"]
             for finding in findings}
    assert found == {case: "input" for case in cases if case not in SAFE}
