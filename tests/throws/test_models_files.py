"""Which uses of a stream's buffer throw without a mask, against the real library."""

import subprocess

import pytest
from model_tables import rows

PRELUDE = """#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>
#include <memory>
#include <sstream>
#include <vector>
using namespace std;
using It = istreambuf_iterator<char>;
using WideIt = istreambuf_iterator<wchar_t>;
string s; wstring w; char b[4]; int n; long l; ios::iostate state;
string slurp(istream &in) { return string(It(in), It()); }
struct Lexer {
    explicit Lexer(istream &in) : buffer(in.rdbuf()) {}
    int next() { return buffer->sbumpc(); }
    streambuf *buffer;
};
template <class Stream> struct Holder { Holder(const char *text) : in(text) {} Stream in; };
#define RUN(...) try { __VA_ARGS__; puts("quiet"); } catch (ios::failure &) { puts("throws"); }
int main() {
"""

# A folder opens, but cannot be read; as a string, its name is just text.
READS = rows("""
    f.rdbuf()->sgetc() | f.rdbuf()->sbumpc() | f.rdbuf()->snextc() | f.rdbuf()->sgetn(b, 1)
    s.assign(It(f), It()) | vector<char>(It(f), It()) | for (It i(f), end; i != end; ++i) n++
    copy(It(f), It(), back_inserter(s)) | copy_n(It(f), 1, b) | find(It(f), It(), 'a') | slurp(f)
    stringstream o; copy(It(f), It(), ostreambuf_iterator<char>(o))
    Lexer(f).next() | istream other(f.rdbuf()); slurp(other)
    istream other(nullptr); other.rdbuf(f.rdbuf()); slurp(other)""")
SAFE_READS = rows("""
    f >> n | f >> s | f >> ws | getline(f, s) | f.read(b, 1) | f.ignore(2) | f.rdbuf()->in_avail()
    stringstream o; o << f.rdbuf() | stringbuf o; f >> &o | f.close() | f.seekg(0)
    vector<int>(istream_iterator<int>(f), {})""")
# The "C" locale cannot encode what has been written.
WRITES = rows("""
    f.rdbuf()->pubsync() | f.rdbuf()->pubseekpos(0) | f.seekp(0) | f.tellp() | f = {}
    fill_n(ostreambuf_iterator(f), 99999, 'a')""")
CLOSES = ["f.close()", "f.rdbuf()->close()"]


def each(start, codes, result):
    return [(f"{start}; {code}", result) for code in codes]


ROWS = [
    *each('ifstream f(".")', READS, "throws"),
    *each('ifstream f(".")', SAFE_READS, "quiet"),
    *each('istringstream f(".")', READS, "quiet"),
    *each('wofstream f("out"); f << L"\\x100"', WRITES + CLOSES, "throws"),
    *each('wofstream f("out"); f << L"\\x100"', ["f << endl", "f.flush()"], "quiet"),
    *each('wostringstream f; f << L"\\x100"', WRITES, "quiet"),
    *each('ofstream f("/dev/full"); f << "a"', WRITES + CLOSES, "quiet"),
    ('filebuf f; f.open(".", ios::in); f.sgetc()', "throws"),
    ('stringbuf f("."); f.sgetc()', "quiet"),
    ('fstream f(".", ios::in); slurp(f)', "throws"),
    ('ifstream f("."), moved(move(f)); slurp(moved)', "throws"),
    ('unique_ptr<istream> f = make_unique<ifstream>("."); slurp(*f)', "throws"),
    ('unique_ptr<istream> f = make_unique<istringstream>("."); slurp(*f)', "quiet"),
    ('Holder<ifstream> f("."); slurp(f.in)', "throws"),
    ('Holder<istringstream> f("."); slurp(f.in)', "quiet"),
    ('ifstream f("."); stringstream o; o << f.rdbuf(); slurp(o)', "quiet"),
    ('ifstream f("."); slurp(*(istream *)(l = (long)&f))', "throws"),
    ('wifstream f("."); wstring(WideIt(f), WideIt())', "throws"),
    ('wistringstream f(L"."); wstring(WideIt(f), WideIt())', "quiet"),
    ('ifstream f("."); use_facet<num_get<char>>(f.getloc()).get(f, {}, f, state, l)', "throws"),
    ('wifstream f("."); w.append(WideIt(f), WideIt())', "throws"),
    ('freopen(".", "r", stdin); slurp(cin)', "quiet"),
]


def catching_lines(report):
    return {handler["line"] for throw in report["throws"] for handler in throw["handlers"]
            if (throw["cause"], throw["type"]) == ("ordinary", "std::ios_base::failure")}


def test_buffers_throw_as_in_the_library(gimlet, write, tmp_path):
    write("a.cpp", PRELUDE + "".join(f"    RUN({code})\n" for code, _ in ROWS) + "}\n")
    subprocess.run(["g++", "-std=c++17", "-w", "a.cpp", "-o", "a"], cwd=tmp_path, check=True)
    printed = subprocess.run(["./a"], cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout
    assert [(code, result) for (code, _), result in zip(ROWS, printed.split())] == ROWS
    for flags in ["-std=c++17 -O0", "-std=c++20 -O2"]:
        lines = catching_lines(gimlet.json("throws", "a.cpp", "--", "-w", *flags.split()))
        wrong = [row for line, row in enumerate(ROWS, PRELUDE.count("\n") + 1)
                 if (line in lines) != (row[1] == "throws")]
        assert wrong == [], flags


@pytest.mark.parametrize("declaration, stream", [
    ("", "(std::ios::sync_with_stdio(false), std::cin)"),
    ("std::istream &opened();", "opened()"),
    ("extern std::istream given;", "given"),
])
def test_a_stream_may_be_a_file_that_is_not_in_view(gimlet, write, declaration, stream):
    write("a.cpp", f"""
        #include <iostream>
        {declaration}
        int main() {{ return {stream}.rdbuf()->sgetc(); }}""")
    report = gimlet.json("throws", "a.cpp")
    assert [throw["cause"] for throw in report["throws"] if throw["type"] == "std::ios_base::failure"] == [
        "ordinary"]
