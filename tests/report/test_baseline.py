"""Baselines and fingerprints."""

import json

import pytest

PROGRAM = """void fail(int n) {
    if (n == 1)
        throw 1;
    MORE
}
int main(int n, char **) {
    [n] { if (n == 9) throw 'c'; }();
    fail(n);
}
"""
OLD = PROGRAM.replace("MORE", "")


def lines(report):
    return [finding["line"] for finding in report["findings"]]


@pytest.mark.parametrize("options", [["--write-baseline"], ["--format=json", "-o"], ["--format=sarif", "-o"]])
def test_survives_moved_lines_and_a_moved_checkout(gimlet, write, tmp_path, options):
    gimlet("throws", write("one/src/a.cpp", OLD), *options, "../known", cwd=tmp_path / "one")
    moved = OLD.replace("throw 1;", "\tthrow  1; // why").replace("    [n]", "    [] {}();\n    [n]")
    write("two/src/a.cpp", "// more\r\n\r\n" + moved)
    done = gimlet("throws", "src/a.cpp", "--baseline", "../known", cwd=tmp_path / "two")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("0 possible aborts, 0 dead handlers; 2 suppressed by the baseline;")


def test_a_second_identical_finding_is_new(gimlet, write):
    write("a.cpp", OLD)
    assert gimlet("throws", "a.cpp", "--write-baseline", "known").returncode == 0
    write("a.cpp", PROGRAM.replace("MORE", "if (n == 2)\n        throw 1;"))
    assert gimlet("throws", "a.cpp", "--baseline=known", "--format=json", "-o", "report").returncode == 1
    report = gimlet.json("throws", "a.cpp", "--baseline=known", "--baseline=known")
    assert lines(report) == [5]
    assert [finding["by"] for finding in report["suppressed"]] == ["baseline"] * 2
    assert lines(gimlet.json("throws", "a.cpp", "--baseline=report")) == []
    write("a.cpp", OLD)
    assert "does not have 1 of the baseline's" in gimlet("throws", "a.cpp", "--baseline=report").stderr


def test_file_is_sorted_and_tells_functions_apart(gimlet, write, tmp_path):
    def program(*functions):
        body = "(void) {\n    struct { long a, b; } *p = malloc(sizeof p);\n    return &p->b;\n}\n"
        write("a.c", "void *malloc(unsigned long);\n" + "".join(f"long *{f}{body}" for f in functions))

    program("f", "g")
    gimlet("allocs", "a.c", "--write-baseline", "known")
    text = (tmp_path / "known").read_text()
    assert json.loads(text)["gimlet-baseline"] == 1 and len(text.splitlines()) == 4
    program("g", "f")
    gimlet("allocs", "a.c", "--write-baseline", "known")
    assert (tmp_path / "known").read_text() == text
    program("new", "f", "g")
    assert lines(gimlet.json("allocs", "a.c", "--baseline", "known")) == [3]


@pytest.mark.parametrize("text, options, message", [
    ("", ["--baseline=gone"], "gone: cannot read the baseline"),
    ("", ["--baseline=."], ".: not a regular file"),
    ("{\n<<<<<<<", ["--baseline=known"], "known:2:1: not valid"),
    ("[]", ["--baseline=known"], "known: neither a baseline nor"),
    ('{"gimlet-baseline": 2, "findings": []}', ["--baseline=known"], "not a baseline of version 1"),
    ('{"schema": 1, "findings": [{}]}', ["--baseline=known"], "finding 1 has no fingerprint"),
    ('{"runs": [{"results": [{}]}]}', ["--baseline=known"], "finding 1 has no fingerprint"),
    ("notes", ["--write-baseline=known"], "known: exists and is not a baseline"),
    ("", ["--write-baseline=known", "-o", "known"], "both the report and the baseline"),
    ("", ["--baseline=known", "-o", "known"], "both the baseline and the output"),
    ("", ["--write-baseline=known", "--keep-going", "gone.c"], "known: not written, since some inputs"),
    ("", ["--source-root=known"], "known: not a folder"),
])
def test_errors(gimlet, write, text, options, message):
    write("a.c", "int main(void) { return 0; }\n")
    known = write("known", text)
    done = gimlet("throws", "a.c", *options)
    assert (done.returncode, done.stdout, known.read_text()) == (2, "", text)
    assert message in done.stderr


PORTS = """int port(int n) { if (n % 7 == 3) throw 1; return n; }
int main(int argc, char **argv) {
    int first = argv[0][0];
    first *= first;
    port(first);
    MORE
}
"""


@pytest.mark.parametrize("options", [["--write-baseline"], ["--format=json", "-o"], ["--format=sarif", "-o"]])
def test_a_new_way_to_a_known_throw_is_new(gimlet, write, options):
    def after(text):
        write("a.cpp", text)
        report = gimlet.json("throws", "a.cpp", "--baseline=known")
        return [(place["line"], place["new"])
                for boundary in report["boundaries"] for place in boundary["exits"]]

    known = PORTS.replace("MORE", "port(argc);")
    gimlet("throws", write("a.cpp", known), *options, "known")
    assert after("\n" + known) == []
    assert after(PORTS.replace("MORE", "")) == []
    assert after(PORTS.replace("MORE", "port(argc + 1);")) == [(5, False), (6, True)]
    assert after(PORTS.replace("MORE", "port(argc);\nport(argc + 1);"))[-1] == (7, True)
    done = gimlet("throws", "a.cpp", "--baseline=known")
    assert (done.returncode, done.stderr) == (1, "")
    assert "a.cpp:7:1: note: the baseline has this finding, but it now aborts through another" in done.stdout


def test_a_second_boundary_is_new(gimlet, write):
    text = "void fail(int n) { if (n == 3) throw 1; }\nvoid one(int n) noexcept { fail(n); }\n"
    text += "void two(int n) noexcept { BODY }\nint main(int n, char **) { one(n - 1); two(n); }\n"
    gimlet("throws", write("a.cpp", text.replace("BODY", "")), "--write-baseline=known")
    write("a.cpp", text.replace("BODY", "fail(n);"))
    boundaries = gimlet.json("throws", "a.cpp", "--baseline=known")["boundaries"]
    assert [(boundary["function"], boundary["exits"][0]["new"]) for boundary in boundaries] == [
        ("one", False), ("two", True)]


def test_a_finding_that_outside_data_now_sets_off_is_new(gimlet, write):
    text = """int state;
    void fail() { if (state * state % 11 == 7) throw 1; }
    int main(int argc, char **) {
        for (int i = 0; i < 1000; i++) state += i * VALUE;
        fail();
    }
    """
    gimlet("throws", write("a.cpp", text.replace("VALUE", "i")), "--write-baseline=internal")
    gimlet("throws", write("a.cpp", text.replace("VALUE", "argc")), "--write-baseline=input")
    done = gimlet("throws", "a.cpp", "--baseline=internal")
    assert done.returncode == 1 and "but outside data can now set it off" in done.stdout
    write("a.cpp", text.replace("VALUE", "i"))
    assert gimlet("throws", "a.cpp", "--baseline=input").returncode == 0


def test_a_baseline_without_exits_accepts_any_exit_and_says_so(gimlet, write):
    [finding] = gimlet.json("throws", write("a.cpp", PORTS.replace("MORE", "port(argc);")))["findings"]
    write("old", json.dumps({"gimlet-baseline": 1, "findings": [{"fingerprint": finding["fingerprint"]}]}))
    write("a.cpp", PORTS.replace("MORE", "port(argc);\nport(argc + 1);"))
    done = gimlet("throws", "a.cpp", "--baseline=old")
    assert done.returncode == 0
    assert "old: is of an older kind" in done.stderr and "--write-baseline renews it" in done.stderr
