"""Which definition a name means, and which units make a program."""

import json
import subprocess

import pytest
from marks import check


def programs(report):
    return {program["main"] and program["main"]["file"].split("/")[-1]:
            sorted(unit.split("/")[-1] for unit in program["units"]) for program in report["programs"]}


def test_exception_passes_through_c(gimlet, write):
    write("a.cpp", """
        extern "C" { void each(void (*)(int)); void relay(); }
        void visit(int) { throw 1; }                    // -> callback
        extern "C" void back() { throw 2; }             // -> direct
        int main() {
            try { each(visit); } catch (int) {}         // callback:
            try { relay(); } catch (int) {}             // direct:
        }""")
    write("b.c", """
        void back(void);
        void each(void (*visit)(int)) { visit(1); }
        static void inner(void) { back(); }
        void relay(void) { inner(); }""")
    assert check(gimlet, "a.cpp", "b.c")["unknown"] == []


def test_private_names_stay_apart_and_inline_ones_merge(gimlet, write):
    write("both.h", "inline void shared() { throw 0; } // -> one two")
    write("a.cpp", """
        #include "both.h"
        static void helper() {}
        namespace { struct Task { virtual void run() {} }; void hidden() {} }
        void other(int);
        int main(int n, char **) {
            Task task, *pointer = &task; pointer->run(); helper(); hidden();
            try { shared(); } catch (int) {}            // one:
            try { other(n); } catch (int) {}            // two:
        }""")
    write("b.cpp", """
        #include "both.h"
        static void helper() { throw 1; }               // -> two
        namespace { void hidden() { throw 2; } }        // -> two
        namespace { struct Task { virtual void run() { throw 3; } }; } // -> two
        void other(int n) {
            Task task, *pointer = &task;
            n == 1 ? helper() : n == 2 ? hidden() : n == 3 ? pointer->run() : shared();
        }""")
    report = check(gimlet, "a.cpp", "b.cpp")
    assert (len(report["throws"]), report["clashes"]) == (4, [])


@pytest.mark.parametrize("order", [1, -1])
def test_strong_definition_replaces_a_weak_one(gimlet, write, order):
    write("a.cpp", "__attribute__((weak)) void hook() { throw 1; }\nint main() { hook(); }")
    write("b.cpp", "void hook() { throw 2; } // -> terminate-uncaught")
    assert check(gimlet, *["a.cpp", "b.cpp"][::order])["clashes"] == []


def test_clashing_definitions_are_both_analysed(gimlet, write):
    write("a.cpp", "void hook(); int main() { hook(); }")
    for name in "bc":
        write(f"{name}.cpp", "void hook() { throw 1; } // -> terminate-uncaught")
    assert len(check(gimlet, "a.cpp", "b.cpp", "c.cpp")["clashes"]) == 1
    assert "'hook' has clashing definitions at b.cpp:1 and c.cpp:1" in \
        gimlet("throws", "a.cpp", "b.cpp", "c.cpp").stderr


@pytest.fixture
def two_programs(write):
    write("one/one.cpp", "void work(); int main() { work(); }")
    write("one/loud.cpp", "void hook() { throw 1; } // -> terminate-uncaught")
    write("two/two.cpp", "void work(); int main() { try { work(); } catch (char) {} } // two:")
    write("two/calm.cpp", "void hook() { throw 'c'; } // -> two")
    write("lib/work.cpp", "void hook(); void work() { hook(); }")
    return {"one.cpp": ["loud.cpp", "one.cpp", "work.cpp"], "two.cpp": ["calm.cpp", "two.cpp", "work.cpp"]}


def test_handwritten_database_with_two_mains(gimlet, write, two_programs, tmp_path):
    files = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.cpp"))
    write("compile_commands.json", json.dumps(
        [{"directory": str(tmp_path), "file": file, "command": f"g++ -c {file}"} for file in files]))
    assert programs(check(gimlet, "-p", ".")) == two_programs
    only = gimlet.json("throws", "-p", ".", "--program", "two.cpp")
    assert (list(programs(only)), only["findings"]) == (["two.cpp"], [])


def test_cmake_targets_outweigh_folders(gimlet, write, two_programs, tmp_path):
    write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.13)
        set(CMAKE_CXX_COMPILER_FORCED ON)
        project(sample CXX)
        add_library(work lib/work.cpp)
        add_executable(one one/one.cpp two/calm.cpp)
        add_executable(two two/two.cpp one/loud.cpp)""")
    subprocess.run(["cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"],
                   cwd=tmp_path, check=True, capture_output=True)
    report = gimlet.json("throws", "-p", "build")
    assert programs(report) == {"one.cpp": ["calm.cpp", "one.cpp", "work.cpp"],
                                "two.cpp": ["loud.cpp", "two.cpp", "work.cpp"]}
    assert [finding["rule"] for finding in report["findings"]] == \
        ["terminate-uncaught", "terminate-uncaught", "dead-catch"]
    assert report["clashes"] == []


def test_library_lists_what_leaves_its_exports(gimlet, write):
    write("a.cpp", """
        static void inner() { throw 1; }
        void leaky() { inner(); }
        void tight() { try { inner(); } catch (int) {} }
        __attribute__((visibility("hidden"))) void hidden() { throw 2L; }
        void firm() noexcept { throw 'c'; }
        void visit(void (*callback)()) { try { callback(); } catch (long) {} }
        void again() { throw; }""")
    report = gimlet.json("throws", "a.cpp")
    exports = {entry["function"]: ([throw["type"] for throw in entry["throws"]], entry["may_throw_unknown"])
               for entry in report["exports"] if entry["function"] != "again"}
    assert exports == {"leaky": (["int"], False), "tight": ([], False), "firm": ([], False),
                       "visit": ([], True)}
    assert [(finding["line"], finding["rule"]) for finding in report["findings"]] == \
        [(5, "terminate-noexcept")]
    assert "a.cpp:2:6: 'leaky' may throw int\n" in gimlet("throws", "a.cpp").stdout
