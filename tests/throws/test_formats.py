"""Which formatting calls can throw a format error, against the real libraries."""

import shutil
import signal
import subprocess

import pytest
from marks import check_source

FMT = "#define FMT_HEADER_ONLY\n#include <fmt/format.h>\nnamespace lib = fmt;\n#define LIB fmt\n"
STD = "#include <chrono>\n#include <format>\nnamespace lib = std;\n#define LIB std\n"
PRELUDE = """#include <cstdio>
#include <cstdlib>
#include <string>
using View = LIB::basic_string_view<char>;
int n = -1; unsigned u; double d; bool b; char c = 'c'; std::string s; const char *bad = "{:q}";
constexpr char named[] = "{:>4}";
struct Point { int x; }; struct Name {}; struct Fussy { int x; }; struct Nested {};
template <> struct LIB::formatter<Point> {
    constexpr auto parse(lib::format_parse_context &in) {
        if (in.begin() != in.end() && *in.begin() != '}') throw lib::format_error("point");
        return in.begin();
    }
    auto format(Point p, lib::format_context &out) const { return lib::format_to(out.out(), "({})", p.x); }
};
template <> struct LIB::formatter<Name> : LIB::formatter<View> {
    auto format(Name, lib::format_context &out) const { return LIB::formatter<View>::format("name", out); }
};
template <> struct LIB::formatter<Fussy> : LIB::formatter<int> {
    auto format(Fussy f, lib::format_context &out) const {
        if (f.x < 0) throw lib::format_error("fussy");
        return LIB::formatter<int>::format(f.x, out);
    }
};
template <> struct LIB::formatter<Nested> : LIB::formatter<int> {
    auto format(Nested, lib::format_context &out) const {
        return lib::vformat_to(out.out(), bad, lib::make_format_args(n));
    }
};
#ifdef FMT_VERSION
#define TEXT(f) f
#else
#define TEXT(f) f.get()
#endif
template <class... A> using Format = lib::format_string<A...>;
void erased(View text, lib::format_args args) { s = lib::vformat(text, args); }
template <class... A> void forwards(Format<A...> f, A &&...a) { s = lib::format(f, std::forward<A>(a)...); }
template <class... A> void erases(const Format<A...> &f, A &&...a) {
    erased(TEXT(f), lib::make_format_args(a...));
}
template <class... A> void confuses(View tag, Format<A...>, A &&...a) {
    erased(tag, lib::make_format_args(a...));
}
template <class... A> void replaces(Format<A...> f, A &&...a) {
    View text = TEXT(f);
    if (n) text = bad;
    erased(text, lib::make_format_args(a...));
}
#define F(...) s = lib::format(__VA_ARGS__)
#define RUN(...) try { __VA_ARGS__; puts("quiet"); } catch (lib::format_error &) { puts("throws"); }
int main() {
"""


def rows(quiet, throws):
    return [(code.strip(), result) for text, result in [(quiet, "quiet"), (throws, "throws")]
            for line in text.strip().splitlines() for code in line.split(" | ")]


ANY = rows("""
    F("plain") | F("{{}} {}", n) | F("{1} {0:#06x} {1:>8.2f}", n, d) | F("{:*^9.3s}{:<2}{:3}", s, c, b)
    F(named, u) | F("{} {}", bad, "text") | lib::format_to(std::back_inserter(s), "{:+}", n)
    forwards("{:x}", n) | erases("{} {}", n, s)""", """
    F("{:{}}", 1, n) | F("{:.{}f}", d, n) | s = lib::vformat(bad, lib::make_format_args(n))
    F("{}", Fussy{n}) | F("{}", Nested{}) | forwards("{:{}}", 1, n) | erased(bad, lib::make_format_args(n))
    confuses(bad, "{}", n) | replaces("{}", n)""")
CHECKED = rows("""F("{}", Point{n}) | F("{:>9}", Name{}) | erases("{}", Point{n}) | F("{:d}", c)""",
               """F("{:{}}", Name{}, n)""")
ONLY_FMT = rows("""
    F(FMT_STRING("{:d} {}"), c, Point{n}) | const char *p = getenv("UNSET"); if (p) F("{}", p)""", """
    F(fmt::runtime(bad), n) | forwards(fmt::runtime(bad), n) | F(FMT_STRING("{:{}}"), 1, n)
    F("{a}", fmt::arg("b", n)) | F("{}", getenv("UNSET")) | const char *p = getenv("UNSET"); F("{}", p)""")
# Before C++20, fmt does not check a literal.
UNCHECKED = rows("""F("{0}{0}", n)""", """
    F(bad, n) | F("{", n) | F("}", n) | F("{} {}", n) | F("{1}", n) | F("{0} {}", n, n) | F("{00}", n)
    F("{:s}", n) | F("{:d}", s) | F("{:.2}", n) | F("{:+}", u) | F("{:05}", s) | F("{:x}", d) | F("{:+}", c)
    F("{:99999999999}", n) | F("{:3}", Point{n}) | F("{a}", n) | forwards("{:s}", n)""")
ONLY_STD = rows("""
    F("{:%F %T}", std::chrono::system_clock::now()) | F("{}", std::chrono::seconds(n))
    std::wstring w = std::format(L"\\u7b7b{:4}", n)""", """
    F("{:c}", 999) | F("{:%a}", std::chrono::weekday(9)) | std::wstring w = std::format(L"{:{}}", 1, n)
    F("{:%Z}", std::chrono::local_time_format(std::chrono::local_seconds()))""")


def compare(gimlet, write, head, table, *flags):
    source = head + PRELUDE
    write("a.cpp", source + "".join(f"    RUN({code})\n" for code, _ in table) + "}\n")
    subprocess.run(["g++", *flags, "-O0", "-static-libstdc++", "-w", "a.cpp", "-o", "a"], cwd=gimlet.folder,
                   check=True)
    printed = subprocess.run(["./a"], cwd=gimlet.folder, check=True, stdout=subprocess.PIPE, text=True).stdout
    assert [(code, result) for (code, _), result in zip(table, printed.split())] == table
    report = gimlet.json("throws", "a.cpp", "--", "-w", *flags)
    lines = {handler["line"] for throw in report["throws"] for handler in throw["handlers"]
             if throw["cause"] == "ordinary" and throw["type"].endswith("format_error")}
    assert [row for line, row in enumerate(table, source.count("\n") + 1)
            if (line in lines) != (row[1] == "throws")] == []
    assert [finding["message"] for finding in report["findings"] if finding["rule"] != "dead-catch"] == []
    assert "a valid format string" in str(report["guards"])
    return report


def test_fmt_in_a_system_folder(gimlet, write):
    report = compare(gimlet, write, FMT, ANY + CHECKED + ONLY_FMT, "-std=c++20", "-O2")
    assert any(throw["cause"] == "precondition" and throw["type"].endswith("format_error")
               for throw in report["throws"]), "a C string may be null"


def test_a_copy_of_fmt_without_consteval(gimlet, write):
    shutil.copytree("/usr/include/fmt", gimlet.folder / "vendor/fmt")
    compare(gimlet, write, FMT, ANY + ONLY_FMT + UNCHECKED, "-std=c++17", "-Ivendor")


def test_a_formatter_runs_only_for_its_type(gimlet, write):
    check_source(gimlet, write, FMT + """
        struct Odd { int n; };
        template <> struct fmt::formatter<Odd> : formatter<int> {
            auto format(Odd odd, format_context &out) const {
                if (odd.n > 1) throw 1;  // -> a
                return out.out();
            }
        };
        int main(int n, char **) {
            try { auto text = fmt::format("{}", Odd{n}); } catch (int) {}  // a:
            return fmt::format("{} {}", n, fmt::to_string(n * 0.5)).empty();
        }
        """, "-std=c++20")


def need_gcc(least):
    release = subprocess.run(["g++", "-dumpversion"], check=True, stdout=subprocess.PIPE, text=True).stdout
    if int(release.split(".")[0]) < least:
        pytest.skip(f"needs GCC {least}; `./dev bench compilers` runs this")


def test_the_standard_library(gimlet, write):
    need_gcc(13)
    compare(gimlet, write, STD, ANY + CHECKED + ONLY_STD, "-std=c++20")


def test_printing_to_a_file_may_fail(gimlet, write):
    need_gcc(14)
    report = check_source(gimlet, write, """
        #include <iostream>
        #include <print>
        #include <thread>
        int main(int n, char **) {
            std::println(std::cout, "{} {}", n, std::this_thread::get_id());
            std::println(stderr, "{}", n);  // -> terminate-uncaught
        }
        """, "-std=c++23")
    types = {throw["type"] for throw in report["throws"] if throw["cause"] == "ordinary"}
    assert types == {"std::system_error"}
    subprocess.run(["g++", "-std=c++23", "-static-libstdc++", "a.cpp", "-o", "a"], cwd=gimlet.folder,
                   check=True)
    with open("/dev/full", "w") as full:
        assert subprocess.run(["./a"], cwd=gimlet.folder, stderr=full).returncode == -signal.SIGABRT
