"""Which operations throw on a stream that has an exception mask, against the real library."""

import subprocess

from model_tables import rows

PRELUDE = """#include <fstream>
#include <iomanip>
#include <sstream>
using namespace std;
string s; wstring w; char b[4]; int n; double d; tm t;
template <class Stream> void run(void (*row)(Stream &)) {
    Stream f; s = "a";
    try { f.exceptions(ios::badbit | ios::failbit | ios::eofbit); } catch (...) {}
    try { row(f); puts("quiet"); } catch (ios::failure &) { puts("throws"); }
}
int main() {
"""

# `f` is a file stream that is not open.
THROWS = rows("""
    f >> n | f >> d | f >> s | f >> b | f >> b[0] | f >> ws | f >> quoted(s) | f >> get_time(&t, "%Y")
    getline(f, s) | getline(f, s, ',') | f.get() | f.peek() | f.unget() | f.putback('a') | f.ignore()
    f.read(b, 1) | f.getline(b, 4) | f.seekg(1) | f.seekp(1) | f.put('a') | f.write("a", 1)
    f << n | f << d | f << s | f << "a" | f << 'a' | f << string_view(s) | f << endl | endl(f) | f << ends
    f << quoted(s) | f << put_time(&t, "%Y") | f << f.rdbuf() | f.open("missing/file") | f.close()
    f.setstate(ios::failbit) | f.clear(ios::badbit) | f.ios::rdbuf(nullptr)""")
WIDE_THROWS = rows("""
    f >> n | f >> w | getline(f, w) | f.get() | f << n | f << L"a" | f << "a" | f << endl""")
QUIET = rows("""
    f.good() | f.eof() | f.fail() | !f | f.exceptions() | f.rdbuf() | f.is_open() | f.gcount() | f.width(1)
    f << hex | f >> skipws | f << setw(1) | f << setfill('0') | f << setprecision(1) | f.imbue(locale())""")
ROWS = [("fstream", code, "throws") for code in THROWS] + \
    [("wfstream", code, "throws") for code in WIDE_THROWS] + [("fstream", code, "quiet") for code in QUIET]


def test_masked_operations_agree_with_the_library(gimlet, write, tmp_path):
    lines = [f"    run<{stream}>([]({stream} &f) {{ {code}; }});\n" for stream, code, _ in ROWS]
    write("a.cpp", PRELUDE + "".join(lines) + "}\n")
    subprocess.run(["g++", "-std=c++17", "-w", "a.cpp", "-o", "a"], cwd=tmp_path, check=True)
    printed = subprocess.run(["./a"], cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout
    assert [(*row[:2], result) for row, result in zip(ROWS, printed.split())] == ROWS
    for flags in ["-std=c++17 -O0", "-std=c++17 -O2", "-std=c++20 -O0", "-std=c++20 -O2"]:
        report = gimlet.json("throws", "a.cpp", "--", "-w", *flags.split())
        raising = {throw["line"] for throw in report["throws"]
                   if (throw["cause"], throw["type"]) == ("ordinary", "std::ios_base::failure")}
        wrong = [row for line, row in enumerate(ROWS, PRELUDE.count("\n") + 1)
                 if (line in raising) != (row[2] == "throws")]
        assert (wrong, report["unknown"]) == ([], []), flags
