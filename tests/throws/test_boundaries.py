"""Boundaries: a handler round exactly the listed exits clears one, and each exit is needed."""

import random
import re

import pytest

PRELUDE = """
bool maybe() noexcept;
extern "C" int atexit(void (*)()) noexcept;
extern "C" int pthread_create(unsigned long *, const void *, void *(*)(void *), void *) noexcept;
struct Base {}; struct Left : Base {}; struct Right : Base {}; struct Apart {};
void left() { if (maybe()) throw Left(); }
void right() { if (maybe()) throw Right(); }
void apart() { if (maybe()) throw Apart(); }
void quiet() {}
void both() { left(); right(); }
void sifted() { try { both(); } catch (Left &) {} }
void recurse() { if (maybe()) recurse(); left(); }
void again() { if (maybe()) throw; }
void sift() { try { if (maybe()) throw; } catch (Right &) {} }
void (*const table[])() = {left, quiet};
struct Guard { ~Guard() { maybe(); } };
"""
STATEMENTS = ["left();", "right();", "apart();", "quiet();", "both();", "sifted();", "recurse();",
              "table[maybe()]();", "if (maybe()) throw Right();", "if (maybe()) left(); else right();"]
IN_HANDLERS = ["if (maybe()) throw;", "again();", "sift();"]
# Each is fed all that it can take by a statement that is no exit. Otherwise enclosing one exit could starve
# another.
HANDLERS = [("Left &", "left();"), ("Base &", "both();"), ("Apart &", "apart();"),
            ("...", "both(); apart();")]
# Each kind of boundary: its head and tail, and how main starts it.
KINDS = [("void {0}() noexcept {{", "}}", "{0}();"),
         ("struct {0} {{ ~{0}() {{", "}} }};", "{{ {0} object; }}"),
         ("void *{0}(void *) {{", "return nullptr; }}", "pthread_create(&thread, nullptr, {0}, nullptr);"),
         ("void {0}() {{", "}}", "atexit({0});"),
         ("struct {0} {{ ~{0}() noexcept(false) {{", "}} }};",
          "try {{ {0} object; apart(); }} catch (...) {{}}")]


def block(chance, depth, is_handler=False):
    """Lines, each with at most one statement that can throw."""
    lines = []
    for _ in range(chance.randint(1, 2)):
        shape = chance.choice(["plain", "plain", "try", "try", "loop", "guard"]) if depth else "plain"
        if shape == "plain":
            lines.append(chance.choice(IN_HANDLERS if is_handler and chance.random() < 0.7 else STATEMENTS))
        elif shape == "try":
            caught, feeder = chance.choice(HANDLERS)
            lines += ["try {", feeder, *block(chance, depth - 1, is_handler), f"}} catch ({caught}) {{",
                      *block(chance, depth - 1, True), *block(chance, 0, True), "}"]
        else:
            lines += ["while (maybe()) {" if shape == "loop" else "{ Guard guard;",
                      *block(chance, depth - 1, is_handler), "}"]
    return lines


def program(seed):
    chance = random.Random(seed)
    lines, starts = PRELUDE.splitlines(), []
    for i in range(30):
        head, tail, start = (part.format(f"f{i}") for part in KINDS[i % len(KINDS)])
        lines += [head, *block(chance, 2), tail]
        starts.append(start)
    return [*lines, "int main() {", "unsigned long thread;", *starts, *block(chance, 2), "left();", "}"]


def exit_lines(boundary):
    return sorted({place["line"] for place in boundary["exits"]})


@pytest.mark.parametrize("seed", [1, 2])
def test_the_exits_are_enough_and_all_needed(gimlet, write, seed):
    lines = program(seed)

    def boundaries(handlers):
        text = [f"try {{ {line} }} {handlers[number]}" if number in handlers else line
                for number, line in enumerate(lines, 1)]
        report = gimlet.json("throws", write("a.cpp", "//" + "\n".join(text)))
        aborts = {finding["fingerprint"] for finding in report["findings"] if finding["rule"] != "dead-catch"}
        assert aborts == {print_ for boundary in report["boundaries"] for print_ in boundary["findings"]}
        return {(boundary["line"], boundary["rule"]): boundary for boundary in report["boundaries"]}

    found = boundaries({})
    assert {rule for _, rule in found} == {"terminate-uncaught", "terminate-noexcept", "terminate-thread",
                                           "terminate-static", "terminate-unwinding"}
    exits = {key: exit_lines(boundary) for key, boundary in found.items()}
    assert {lines[line - 1] for listed in exits.values() for line in listed} >= set(IN_HANDLERS)
    names = {key: re.findall("'(.*?)'", boundary["remedy"]) for key, boundary in found.items()}
    remedies = {line: " ".join(f"catch ({name} &) {{}}" for name in names[key])
                for key, listed in exits.items() for line in listed}
    assert boundaries(remedies) == {}
    for index in range(max(map(len, exits.values())) + 1):
        left_out = {key: listed[index:index + 1] for key, listed in exits.items() if index < len(listed)}
        left = boundaries({line: "catch (...) {}" for key, listed in exits.items() for line in listed
                           if line not in left_out.get(key, [])})
        assert {key: exit_lines(boundary) for key, boundary in left.items()} == left_out


def test_each_of_many_exits_has_its_own_findings(gimlet, write):
    count = 150
    write("a.cpp", "".join(f"void f{i}(int n) {{ if (n == {i + 1}) throw {i}; }}\n" for i in range(count))
          + "int main(int n, char **) {\n" + "".join(f"f{i}(n);\n" for i in range(count)) + "}\n")
    report = gimlet.json("throws", "a.cpp")
    assert [place["callee"] for place in report["boundaries"][0]["exits"]] == [f"f{i}" for i in range(count)]
    assert [len(finding["exit_fingerprints"]) for finding in report["findings"]] == [1] * count


def test_remedies_and_order(gimlet, write):
    write("a.cpp", """
        #include <cstdlib>
        #include <filesystem>
        #include <thread>
        struct Bad {};
        int check(const char *text) { if (text) throw Bad(); return 0; }
        int first = check(getenv("FIRST")),
            second = check(getenv("SECOND"));
        int port(const char *text) noexcept { return std::stoi(text); }
        bool there(const char *name) noexcept { return std::filesystem::exists(name); }
        void lonely() { throw; }
        void work(char **argv) { check(argv[1]); }
        int main(int argc, char **argv) {
            std::thread(work, argv).join();
            if (argc == 5) lonely();
            if (argc == 6) throw 6;
            check(getenv("THIRD"));
            return argc > 3 && port(argv[3]) + there(argv[3]);
        }
        """)
    report = gimlet.json("throws", "a.cpp")
    assert [(boundary["function"], exit_lines(boundary), boundary["remedy"])
            for boundary in report["boundaries"]] == [
        ("main", [15, 16], "catch 'Bad' and 'int' around both statements"),
        ("(initialiser of first)", [6], "make the value in a function that catches 'Bad'"),
        ("(initialiser of second)", [7], "make the value in a function that catches 'Bad'"),
        ("port", [8], "catch 'std::logic_error' around that statement; or check first that the number fits "
                      "its type and the text starts with a number; or use std::from_chars, which returns an "
                      "error"),
        ("there", [9], "catch 'std::filesystem::filesystem_error' around that statement; or call the "
                       "overload that takes a std::error_code"),
        ("lonely", [10], "run the 'throw;' only while an exception is being handled"),
        ("work", [11], "catch 'Bad' around that statement")]
    text = gimlet("throws", "a.cpp").stdout.splitlines()
    assert text[1:5] == ["  a.cpp:12:5: 'main', terminate-uncaught (2 findings)",
                         "      a.cpp:15:20: left through this statement (1 of them)",
                         "      a.cpp:16:5: left through the call to 'check' (1 of them)",
                         "      remedy: catch 'Bad' and 'int' around both statements"]
    assert text[-1].startswith("7 possible aborts at 7 boundaries,")


def test_a_suppressed_finding_takes_its_exits_along(gimlet, write):
    write("a.cpp", """
        void known(int n) { if (n == 2) throw 1; }  // gimlet: ignore[terminate-uncaught]
        int main(int n, char **) {
            known(n);
            if (n == 3) throw 'c';
        }
        """)
    [boundary] = gimlet.json("throws", "a.cpp")["boundaries"]
    assert (exit_lines(boundary), boundary["remedy"]) == ([4], "catch 'char' around that statement")


def test_a_remedy_names_only_what_a_handler_can(gimlet, write):
    write("a.cpp", """
        #include <exception>
        struct Base {};
        namespace { struct Hidden : Base {}; struct Other : Base {}; }
        void local(int n) { struct Own : Base {}; if (n == 1) throw Own(); }
        void one(int n) noexcept { local(n); }
        void two(int n) noexcept { if (n == 2) throw [] {}; }
        void three(int n) noexcept { if (n == 3) std::throw_with_nested(Hidden()); }
        void four(int n) noexcept {
            n == 4 ? std::throw_with_nested(Hidden()) : std::throw_with_nested(Other());
        }
        int main(int n, char **) { one(n); two(n); three(n); four(n); }
        """)
    remedies = {boundary["function"]: boundary["remedy"].split(" around")[0]
                for boundary in gimlet.json("throws", "a.cpp")["boundaries"]}
    assert remedies == {"one": "catch 'Base'", "two": "catch everything", "three": "catch 'Hidden'",
                        "four": "catch 'Base'"}
