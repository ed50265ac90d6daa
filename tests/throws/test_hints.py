"""What `--confirm` is told of a program, as `--dump hints` shows it."""
import re

import pytest

PROGRAM = r"""
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
static const struct { const char *name; int code; } table[] = {{"alpha", 1}, {"beta", 2}};
static const char *setting(const char *name) { return getenv(name); }
static std::string settings_file() { return "conf/app.ini"; }
static void never_called(const char *text) { if (!strcmp(text, "unreached")) getenv("UNREACHED"); }
static int aside(const char *text) { return !strcmp(text, "elsewhere"); }
static int indirectly(const char *text) { return aside(text); }
static int parse(const std::string &text) {
    if (text == "magic") throw 1;
    switch (text[0]) { case '#': return 1; case '@': return 2; }
    for (auto &row : table) if (text == row.name) return row.code;
    puts("printed");
    return std::stoi(text) == 4711;
}
struct Options { const char *input = "default.txt", *label = "label"; };
static void load(const Options &options) { fopen(options.input, "r"); }
int main(int argc, char **argv) {
    load(Options());
    if (FILE *file = fopen(settings_file().c_str(), "r")) fclose(file);
    if (FILE *file = fopen("/etc/app.ini", "r")) fclose(file);
    if (FILE *file = fopen(argv[argc - 1], "r")) fclose(file);
    return indirectly(setting("APP_MODE")) + parse(argv[1]);
}
"""


def hints(gimlet, *arguments):
    done = gimlet("throws", "--dump", "hints", *arguments)
    assert done.returncode in (0, 1), done.stderr
    return [line.strip() for line in done.stderr.splitlines() if line.startswith("  ")]


def named(lines, kind):
    return re.findall(rf'^{kind} "(.*)"$', "\n".join(lines), re.M)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_entries_and_words(gimlet, write, level):
    write("a.cpp", PROGRAM)
    lines = hints(gimlet, "a.cpp", "--", level)
    assert [line for line in lines if '"' not in line] == ["reads arguments", "opens arguments"]
    assert named(lines, "variable") == ["APP_MODE"]
    assert sorted(named(lines, "file")) == ["conf/app.ini", "default.txt"]
    words = named(lines, "word")
    on_path = {"magic", "#", "@", "alpha", "beta", "4710", "4711", "4712", "99999999999999999999", ""}
    assert on_path <= set(words[:words.index("elsewhere")])
    assert not {"unreached", "printed"} & set(words)


@pytest.mark.parametrize("body, expected", [
    ("return getchar();", True), ("char c; return read(0, &c, 1);", True), ("return fgetc(stdin);", True),
    ('return !fopen("/dev/stdin", "r");', True), ("char c; return read(3, &c, 1);", False)])
def test_standard_input(gimlet, write, body, expected):
    write("a.cpp", f"#include <stdio.h>\n#include <unistd.h>\nint main(int, char **) {{ {body} }}")
    assert [line for line in hints(gimlet, "a.cpp") if '"' not in line] == ["reads standard input"] * expected


def test_words_are_capped_and_a_users_model_adds_some(gimlet, write):
    table = ", ".join(f'"word{i}"' for i in range(1000))
    write("a.cpp", f'const char *table[] = {{"{"x" * 200}", {table}}};\n'
                   "void check(const char *);\nint main(int n, char **) { check(table[n]); }")
    write("a.model", "function check throws int\nprovoke \"'a b' c\" check\n")
    words = named(hints(gimlet, "--models", "a.model", "a.cpp"), "word")
    assert words[:2] == ["a b", "c"] and len(words) == 400 and max(map(len, words)) <= 128


def test_options_are_spelled_as_a_command_line_has_them(gimlet, write):
    write("a.cpp", """
    #include <getopt.h>
    static const option known[] = {{"level", 1, 0, 1}, {}};
    void declare(const char *names, const char *description);
    int main(int n, char **words) {
        declare("out,-o", "where it goes");
        return getopt_long(n, words, "q:", known, 0);
    }""")
    write("a.model", "spell +<name> declare\n")
    words = named(hints(gimlet, "--models", "a.model", "a.cpp"), "word")
    assert {"-q", "--level"} <= set(words)
    assert [word for word in words if word.startswith("+")] == ["+out", "+o"]


@pytest.mark.parametrize("line, error", [("spell x f", "<name> or <letter>"),
                                         ("provoke \"'x\" f", "quoted as")])
def test_bad_lines_are_refused(gimlet, write, line, error):
    write("a.cpp", "int main() {}")
    write("a.model", line + "\n")
    done = gimlet("throws", "--models", "a.model", "a.cpp")
    assert done.returncode == 2 and "a.model:1" in done.stderr and error in done.stderr
