"""--explain, and the rule for handlers that abort."""

import re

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


VALUES = """
    #include <map>
    #include <optional>
    #include <string>
    #include <variant>
    int choose() noexcept;
    void limit(int n) { if (n > 3) throw n; }
    [[noreturn]] void fail() { throw 'c'; }
    void never(bool on) { if (on) throw 2L; }
    void use(std::string &s, std::map<int, int> &m, std::optional<int> &o, std::variant<int, char> &v) {
        std::size_t i = choose();
        if (i < s.size())
            s.at(i);
        s.substr(i);
        s.at(choose());
        m.at(choose());
        o.value();
        std::get<int>(v);
        std::stoi(s);
        std::string(i - s.size(), ' ');
    }
    template <class T> T &any() noexcept;
    int main() {
        limit(2);
        limit(choose());
        never(false);
        if (int code = choose(); code == 7) fail();
        use(any<std::string>(), any<std::map<int, int>>(), any<std::optional<int>>(),
            any<std::variant<int, char>>());
    }
    """


def test_what_was_proved_and_what_was_not(gimlet, write):
    write("a.cpp", VALUES)
    assert gimlet("extract", "a.cpp", "-o", "a.gim").returncode == 0

    def steps(line, key):
        report = gimlet.json("throws", "a.gim", "--explain", f"a.cpp:{line}")
        return [(step["line"], step["message"]) for item in report["explanations"] for step in item[key]]

    assert steps(6, "unproved") == [(6, "it could not be ruled out that 'n > 3' is true")]
    assert steps(7, "unproved") == [(26, "it could not be ruled out that 'code == 7' is true")]
    for line, conditions in {
            12: [], 13: ["the position is at most size()"], 14: ["the index is less than size()"],
            15: ["the map has the key"], 16: ["the optional has a value"],
            17: ["the variant holds that alternative"],
            18: ["the text starts with a number", "the number fits its type"],
            19: ["the size is at most max_size(), as a negative or wrapped one is not"]}.items():
        assert steps(line, "unproved") == [(line, f"it could not be proved that {words}")
                                           for words in conditions]
    assert steps(12, "path") == [(11, "it is ruled out by the check here")]
    assert "that the map has the key\n" in gimlet("throws", "a.gim", "--explain", "a.cpp:15").stdout

    listed = gimlet("throws", "a.gim", "--verbose").stdout.partition("Ruled out\n")[2].partition("\n\n")[0]
    assert re.findall(r"a.cpp:(\d+):\d+: (.*)", listed) == [
        ("6", "'int' cannot be thrown for some callers"),
        ("23", "it is ruled out by the values at this call"),
        ("8", "'long' cannot be thrown"), ("8", "it is ruled out by the values that reach it"),
        ("12", "'std::out_of_range' cannot be thrown"), ("11", "it is ruled out by the check here")]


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
