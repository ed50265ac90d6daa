"""--explain, and the rule for handlers that abort."""

PROGRAM = """
    int choose();
    struct Busy {}; struct Lost {};
    static void inner() {
        if (choose()) throw Busy();
        if (choose()) throw Lost();
    }
    static void outer() { inner(); }
    static void quiet() noexcept {}
    int main() {
        try { outer(); }
        catch (Busy &) {}
        quiet();
    }
    """


def explained(gimlet, line):
    report = gimlet.json("throws", "a.cpp", "--explain", f"a.cpp:{line}")
    return [(item["message"], [step["line"] for step in item["path"]]) for item in report["explanations"]]


def test_a_throw_a_handler_and_a_function_are_explained(gimlet, write):
    write("a.cpp", PROGRAM)
    caught = ("'Busy' is caught at a.cpp:11", [4, 7, 10, 11])
    assert explained(gimlet, 4) == explained(gimlet, 11) == [caught]
    assert explained(gimlet, 5) == [("'Lost' aborts (terminate-uncaught) at a.cpp:9", [5, 7, 10, 9])]
    assert explained(gimlet, 7) == [("'Busy' leaves 'outer' at a.cpp:7", [4, 7, 7]),
                                    ("'Lost' leaves 'outer' at a.cpp:7", [5, 7, 7])]
    assert explained(gimlet, 8) == [("no reported exception leaves 'quiet'", [])]
    text = gimlet("throws", "a.cpp", "--explain", "a.cpp:4").stdout
    assert "it leaves the call to 'inner' in 'outer'" in text


def test_a_line_with_nothing_to_explain_is_an_error(gimlet, write):
    write("a.cpp", PROGRAM)
    for argument, cause in [("a.cpp:1", "a.cpp:1: no throw"), ("a.cpp", "FILE:LINE")]:
        done = gimlet("throws", "a.cpp", "--explain", argument)
        assert done.returncode == 2 and cause in done.stderr


def test_a_handler_that_always_aborts_is_reported(gimlet, write):
    write("a.cpp", """
        extern "C" [[noreturn]] void abort() noexcept;
        extern "C" [[noreturn]] void exit(int) noexcept;
        static void die() { abort(); }
        int main(int n, char **) {
            try { if (n == 1) throw 1; } catch (int) { abort(); }
            try { if (n == 2) throw 2; } catch (int) { die(); }
            try { if (n == 3) throw 3; } catch (int) { if (n) abort(); }
            try { if (n == 4) throw 4; } catch (int) { exit(1); }
        }""")
    report = gimlet.json("throws", "a.cpp")
    assert [place["line"] for throw in report["throws"] for place in throw["handlers"]] == [5, 6, 7, 8]
    findings = report["findings"]
    assert [(finding["line"], finding["rule"]) for finding in findings] == \
        [(5, "abort-in-handler"), (6, "abort-in-handler")]
