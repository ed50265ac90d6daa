"""The values and writers of fields, globals and parameters, as `--dump invariants` shows them."""

import re
from pathlib import Path

import pytest


def dumped(gimlet, *arguments):
    done = gimlet("throws", "--dump", "invariants", *arguments)
    assert done.returncode in (0, 1), done.stderr
    found = {}
    for name, body in re.findall(r"^invariants of (.*), \S*\n((?:  .*\n)*)", done.stderr, re.M):
        found.setdefault(name, []).extend(line.strip() for line in body.splitlines())
    return found


def values(found):
    return {name: said.split("; ")[0] for lines in found.values() for line in lines
            for name, _, said in [line.partition(": ")]}


@pytest.mark.parametrize("flags", [["-O0", "-std=c++17"], ["-O2", "-std=c++20"]])
def test_each_comment_holds(gimlet, write, flags):
    source = (Path(__file__).parent / "cases/memory/invariants.cpp").read_text()
    write("a.cpp", source)
    found = dumped(gimlet, "a.cpp", "--", *flags)
    lines = {line for lines in found.values() for line in lines}
    expected = set(re.findall(r"^//! (.*)", source, re.M))
    assert len(expected) > 30
    assert not {line for line in expected if not any(f"{other};".startswith(f"{line};") for other in lines)}
    assert {line for line in lines if line.startswith("constant ")} <= expected
    assert found["next"] == ["parameter 1: 10, 20", "result: 11, 21"]
    assert found["by_pointer"] == ["parameter 1: 6"]
    assert "result: 3" in found["look"]
    assert found["compare"] == ["result: 0 to 1"]


LIBRARY = """
    struct Open { int mode; };
    namespace { struct Closed { int mode; }; }
    int shown = 1;
    static int kept = 1;
    static int helper(int n) { Closed closed; closed.mode = n; return closed.mode + kept; }
    int entry(int n, Open &open) { open.mode = 1; return n + helper(2) + shown; }
    int other(Open &open) { return entry(3, open); }
    """


def test_a_librarys_clients_may_set_what_they_can_name(gimlet, write):
    write("a.cpp", LIBRARY)
    found = dumped(gimlet, "a.cpp")
    assert values(found).items() >= {"Open::mode": "anything", "Closed::mode": "2", "shown": "anything",
                                     "kept": "1"}.items()
    assert "parameter 1: 2" in found["helper"]
    assert not any(line.startswith("parameter 1") for line in found["entry"])

    write("b.cpp", LIBRARY + "int main() { Open open; return other(open); }")
    found = dumped(gimlet, "b.cpp")
    assert values(found).items() >= {"Open::mode": "1", "shown": "1"}.items()
    assert "parameter 1: 3" in found["entry"]


def test_code_out_of_view_may_set_what_it_reaches(gimlet, write):
    write("a.cpp", """
        struct Inner { int deep; };
        struct Given { Inner *inner; int *count; };
        struct Made { int size; };
        struct Foreign { int size; };
        struct Told { int size; };
        struct Shown { int size; };
        struct Asm { int out; };
        extern const Foreign foreign;
        void take(Given *), show(const Shown *), hook(int (*)(int, const Told *));
        Made make();
        static int callback(int n, const Told *told) { return n + told->size; }
        static int ask() { Asm in{0}; asm("" : "=r"(in.out)); return in.out; }
        static int peek(const int &n) { return n; }
        int main() {
            int count = 1;
            Inner inner{1}; Given given{&inner, &count}; Made made{1}; Foreign own{1}; Told told{1};
            Shown shown; shown.size = 1;
            take(&given), show(&shown), hook(callback), callback(1, &told), made = make();
            return inner.deep + made.size + own.size + foreign.size + ask() + peek(count);
        }""")
    found = dumped(gimlet, "a.cpp")
    said = values(found)
    for name in "Inner::deep", "Made::size", "Foreign::size", "Told::size", "Asm::out":
        assert said[name] == "anything", name
    assert said["Shown::size"] == "1"
    assert not any(line.startswith("parameter") for line in found["callback"])
    assert not any(line.startswith("result") for line in found["peek"])
