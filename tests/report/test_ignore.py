"""Comments that suppress findings."""

import pytest

IGNORE = "gimlet: ignore[terminate-uncaught]"


def found(findings):
    return [(finding["line"], finding["rule"]) for finding in findings]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_where_a_comment_counts(gimlet, tmp_path, newline):
    cases = [
        (True, f"THROW // {IGNORE} since it is a test"),
        (False, "THROW"),
        (True, f"/* {IGNORE} */ THROW"),
        (True, f"// {IGNORE}\nTHROW"),
        (False, "THROW"),
        (True, f"/* Why:\n\n * {IGNORE}\n */\n// and more\nTHROW"),
        (True, "THROW //gimlet:ignore[ abort-in-handler , terminate-uncaught ]"),
        (False, f'THROW text = "\\" // {IGNORE}";'),
        (False, f'text = R"x()"\n// {IGNORE}\n)x"; THROW'),
        (True, f"THROW n += 1'000; // {IGNORE}"),
        (True, f"THROW n += '\"'; // {IGNORE}"),
    ]
    text, expected = "int main() {\nvolatile int n; const char *text;\n", {True: [], False: []}
    for number, (is_ignored, code) in enumerate(cases):
        text += code.replace("THROW", f"if (n == {number}) throw {number};") + "\n"
        expected[is_ignored].append((text.count("\n"), "terminate-uncaught"))
    (tmp_path / "a.cpp").write_text(f"\ufeff{text}}}\n", newline=newline)
    report = gimlet.json("throws", "a.cpp")
    assert (found(report["suppressed"]), found(report["findings"])) == (expected[True], expected[False])


def test_unused_and_unknown_names(gimlet, write):
    write("a.h", "inline int f() { return 0; } // gimlet: ignore[dead-catch]\n")
    write("a.cpp", """
        #include "a.h"
        int main() {
            f();     // gimlet: ignore[alloc-unscaled, abort-in-handler]
            f();     // gimlet: ignore
            // gimlet: ignore[leak-on-throw, unused-ignore]
            f();
            throw 1; // gimlet: ignore[terminate-uncaught, terminate-thread, uncaught]
        }
        """)

    def complaints(*options):
        findings = gimlet.json("throws", "a.cpp", *options)["findings"]
        assert {finding["rule"] for finding in findings} == {"unused-ignore"}
        return [(f["file"], f["line"], f["message"].removeprefix("this comment ")) for f in findings]

    wrong = [("a.cpp", 4, "lacks a rule's name; write 'gimlet: ignore[RULE]'"),
             ("a.cpp", 7, "ignores 'uncaught', which is not a rule")]
    unused = [("a.cpp", 7, "ignores 'terminate-thread', but there is no such finding here"),
              ("a.h", 1, "ignores 'dead-catch', but there is no such finding here")]
    assert complaints() == sorted(wrong + unused)
    assert complaints("--program", "a.cpp") == wrong
    assert ("a.cpp", 3) in [complaint[:2] for complaint in complaints("--abort-in-handler")]


@pytest.mark.parametrize("format, count", [
    ("text", "0 findings; 1 suppressed by comments;"), ("json", '"by": "comment"'),
    ("sarif", '"comment":1'), ("html", '"comment":1')])
def test_suppressed_findings_are_counted_but_do_not_fail(gimlet, write, format, count):
    write("a.c", """
        void *malloc(unsigned long);
        long *f(void) { return malloc(4); } /* gimlet: ignore[alloc-too-small] */
        """)
    done = gimlet("allocs", "a.c", "--format", format)
    assert done.returncode == 0 and count in done.stdout
