"""Databases that CMake, Meson and bear make, precompiled headers, links, and the choice of units."""

import os
import subprocess

import pytest

real_tool = pytest.mark.skipif(os.environ.get("GIMLET_SANITIZED") == "1", reason="mostly other tools' time")


@pytest.fixture
def project(write, tmp_path):
    """Its sources compile only with the precompiled header, which holds the throw."""
    write("mon été/pch/all.h", "inline void fail() { throw 1; }\n")
    write("mon été/le main.cpp", "int main() { fail(); }\n")
    write("mon été/CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.20)
        set(CMAKE_CXX_COMPILER_FORCED ON)
        project(tiny CXX)
        add_executable(app "le main.cpp")
        target_precompile_headers(app PRIVATE <cstddef> pch/all.h)
        """)
    write("mon été/meson.build", """
        project('tiny', 'cpp', default_options: ['werror=true', 'b_lto=true'])
        executable('app', 'le main.cpp', cpp_pch: 'pch/all.h')
        """)
    write("mon été/Makefile", """
        all:
        \t$(CXX) -x c++-header -c pch/all.h -o pch/all.h.gch
        \t$(CXX) -Werror -MMD -include pch/all.h -c 'le main.cpp' -o main.o
        """)
    return tmp_path / "mon été"


CMAKE = [["cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]]
MESON = [["meson", "setup", "build"]]
NINJA = [["ninja", "-C", "build"]]
BEAR = [["mkdir", "build"], ["bear", "--output", "build/compile_commands.json", "--", "make"]]


@real_tool
@pytest.mark.parametrize("cxx, steps", [
    ("g++", CMAKE + NINJA), ("clang++-19", CMAKE), ("g++", MESON + NINJA), ("clang++-19", MESON),
    ("g++", BEAR)], ids=["cmake-gcc", "cmake-clang", "meson-gcc", "meson-clang", "bear"])
def test_real_database_with_a_stale_or_missing_precompiled_header(gimlet, project, cxx, steps):
    for step in steps:
        subprocess.run(step, cwd=project, env={**os.environ, "CXX": cxx}, check=True)
    (project / "pch/all.h").write_text("inline void fail() { throw 'c'; }\n")
    finding, = gimlet.json("throws", "-p", project / "build")["findings"]
    assert (finding["file"], finding["message"][:6]) == (str(project / "pch/all.h"), "'char'")
    assert finding["path"][-1]["file"] == str(project / "le main.cpp")


def test_precompiled_header_of_unknown_origin(load, source, write, database):
    source("a.c", "NAME")
    database("clang -include-pch all.h.pch -c a.c")
    assert "needs the precompiled header all.h.pch" in load("-p", ".", status=2).stderr
    write("all.h", "#define NAME from_header\n")
    assert load("-p", ".").functions == ["from_header"]


def test_clangs_flags_are_listed_once(load, source, database):
    source("a.c")
    source("b.c")
    database("clang -fcolor-diagnostics -mllvm -x -O1 -c a.c",
             "clang -fcolor-diagnostics -Xclang -ast-dump -ferror-limit=3 -c b.c")
    assert ("left out the flags that only Clang knows: -mllvm -x, -fcolor-diagnostics, -Xclang -ast-dump, "
            "-ferror-limit=3\n") in load("-p", ".").stderr


def test_values_that_only_clang_knows(load, write, database):
    write("a.cc", "static_assert(__cplusplus > 202002);\nvoid a() {}\n")
    write("b.c", '_Static_assert(__STDC_VERSION__ > 201710, "");\nvoid b(void) {}\n')
    database("clang++ -std=c++2c -mtune=znver9 -c a.cc", "clang -std=gnu23 -mcmodel=tiny -c b.c")
    loaded = load("-p", ".")
    assert loaded.functions == ["a", "b"] and "-mtune=znver9" in loaded.stderr


def test_links_give_one_unit_and_one_spelling(gimlet, load, write, database, tmp_path):
    header = write("real/src/fail.h", "static void fail() { throw 1; }\n")
    write("real/src/a.cpp", '#include "fail.h"\nvoid b();\nint main(int n, char **) { n ? b() : fail(); }\n')
    write("real/src/b.cpp", '#include "fail.h"\nvoid b() { fail(); }\n')
    (tmp_path / "build").symlink_to("real/build")
    (tmp_path / "alias").symlink_to("real/src")
    path = database({"directory": ".", "file": "../src/a.cpp", "command": "g++ -c ../src/a.cpp -o a.o"},
                    *({"directory": str(tmp_path / "build"), "file": f"{tmp_path}/alias/{name}.cpp",
                       "command": f"g++ -c {tmp_path}/alias/{name}.cpp -o {name}.o"} for name in "ab"),
                    folder="real/build")
    (tmp_path / "compile_commands.json").symlink_to(path)
    assert len(load("-p", "build", "-p", ".").units) == 2
    assert [finding["file"] for finding in gimlet.json("throws", "-p", "build")["findings"]] == [str(header)]


def test_fortran_modules_in_any_order(load, write, database):
    write("top.f90", "subroutine top\nuse middle\nend subroutine\n")
    write("middle.f90", "module middle\nuse base\nend module\n")
    write("base.f90", "module base\nend module\n")
    database("gfortran -Imods -c top.f90", "gfortran -Jmods -c middle.f90", "gfortran -J mods -c base.f90")
    assert load("-p", ".").each("source") == ["top.f90", "middle.f90", "base.f90"]


def test_only_and_exclude(gimlet, load, source, database, tmp_path):
    names = ["src/a.c", "src/deep/b.c", "tests/c.c"]
    for name in names:
        source(name)
    database(*(f"gcc -c {name}" for name in [*names, "made/later.c"]))
    assert gimlet("extract", "-p", ".", "--exclude", "made", "-o", "all.gim").returncode == 0
    assert load("-p", ".", "--only", "src/*", "--exclude", "b.c").functions == ["a"]
    assert load(*names, "--only", "deep/", "--only", tmp_path / "tests").functions == ["b", "c"]
    assert load("all.gim", "--exclude", "*test*").functions == ["a", "b"]
    assert load("../all.gim", "--only", "../src", cwd=tmp_path / "tests").functions == ["a", "b"]
    for inputs in ["all.gim"], ["-p", "."]:
        assert "--exclude 'sr' matches no unit" in load(*inputs, "--exclude", "sr", status=2).stderr
        assert "leave no unit" in load(*inputs, "--exclude", "*.c", status=2).stderr


def test_programs_are_chosen_and_excluded(gimlet, source):
    names = ["a.c", "b.c", "tests/c.c"]
    gimlet("extract", *(source(name, "main").relative_to(gimlet.folder) for name in names), "-o", "all.gim")

    def mains(*options):
        return [program["main"]["file"] for program in gimlet.json("throws", "all.gim", *options)["programs"]]

    assert mains("--program", "a.c", "--program", "c.c") == ["a.c", "tests/c.c"]
    assert mains("--exclude-program", "tests/*") == ["a.c", "b.c"]
    for pattern, message in ("d.c", "d.c: no input of that name defines main"), ("*", "leaves no program"):
        done = gimlet("throws", "all.gim", "--exclude-program", pattern)
        assert done.returncode == 2 and message in done.stderr
