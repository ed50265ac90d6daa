"""Source files and .gim files named on the command line."""

import os

import pytest

FIXED_FORM = "      subroutine {}\n      end\n"
USES = "module {0}\nuse {1}\ncontains\nsubroutine in_{0}\nend subroutine\nend module\n"
BASE = "module base\ninteger :: {}\nend module\n"


def test_suffix_chooses_the_language(load, source, tmp_path):
    cxx = ["b.cc", "c.cpp", "d.cxx", "e.C", "f.c++", "g.ii"]
    fortran = ["h.f", "i.F", "j.for", "k.ftn", "l.f90", "m.F90", "n.f08"]
    for name in ["a.c", *cxx]:
        source(name)
    for name in fortran:
        (tmp_path / name).write_text(FIXED_FORM.format(name[0]))
    loaded = load("a.c", *cxx, *fortran)
    assert loaded.each("language") == ["C"] + ["C++"] * len(cxx) + ["Fortran"] * len(fortran)
    assert loaded.functions == list("abcdefghijklmn")
    assert loaded.stderr == ""


def test_x_overrides_the_suffix(load, source):
    source("a.c")
    source("b.txt")
    assert load("a.c", "b.txt", "--", "-x", "c++").each("language") == ["C++", "C++"]


def test_source_keeps_its_spelling_and_loads_once(load, source, tmp_path):
    source("dé jà/a.c")
    [unit] = load("./dé jà/a.c", tmp_path / "dé jà/a.c").units
    assert (unit["source"], unit["directory"], unit["object"]) == ("./dé jà/a.c", str(tmp_path), None)


def test_gim_files_by_suffix_and_by_magic_keep_their_position(gimlet, load, source):
    for name in "abcd":
        source(f"{name}.c")
    assert gimlet("extract", "a.c", "-o", "a.gim").returncode == 0
    assert gimlet("extract", "c.c", "-o", "c.bin").returncode == 0
    assert load("b.c", "a.gim", "d.c", "c.bin").functions == ["b", "a", "d", "c"]
    assert load("a.gim", env={"TMPDIR": "/nonexistent", "PATH": ""}).functions == ["a"]


def test_compiler_variable_may_have_several_words(load, source, compiler):
    source("a.c", "NAME")
    assert load("a.c", env={"CC": "ccache nice gcc '-DNAME=from_cc'"}).functions == ["from_cc"]
    source("a.cc")
    cxx = compiler(real="g++")
    assert load("a.cc", env={"CXX": str(cxx.path), "CC": "absent"}).functions == ["a"]
    assert cxx.compiled() == ["a.cc"]


def test_fortran_sources_in_any_order(load, write, tmp_path):
    write("top.f90", USES.format("top", "middle"))
    write("middle.f90", USES.format("middle", "base"))
    write("base.f90", BASE.format("x"))
    for jobs in 1, 4:
        loaded = load("-j", jobs, "top.f90", "middle.f90", "base.f90")
        assert loaded.each("source") == ["top.f90", "middle.f90", "base.f90"]
        assert loaded.stderr == ""
    assert sorted(os.listdir(tmp_path)) == ["base.f90", "middle.f90", "top.f90"]


def test_fortran_module_folders_stay_apart(load, write, database):
    for name in "xy":
        write(f"base_{name}.f90", BASE.format(name))
        write(f"user_{name}.f90", f"subroutine user_{name}\nuse base, only: {name}\nend\n")
    database("gfortran -Ix -c user_x.f90", "gfortran -J y -c user_y.f90",
             "gfortran -Jx -c base_x.f90", "gfortran -J y -c base_y.f90")
    assert load("-p", ".").functions == ["user_x", "user_y"]


def test_missing_module_shows_why_its_source_failed(load, write):
    write("top.f90", USES.format("top", "base"))
    write("base.f90", BASE.format("1x"))
    errors = load("top.f90", "base.f90", status=2).stderr
    assert "top.f90: uses a Fortran module that no input provides" in errors
    assert "base.f90: does not compile" in errors


@pytest.mark.parametrize("arguments, message", [
    (["gone.c"], "gone.c: cannot read: No such file or directory; check the path"),
    (["folder"], "folder: is a folder; name the source files, or use `-p folder`"),
    (["a.h"], "a.h: unknown suffix"),
    (["a.json"], "a.json: not a source file; give a compilation database with `-p a.json`"),
    (["/dev/null"], "/dev/null: not a regular file"),
    (["a.gim"], "a.gim: not a .gim file"),
    (["a.c", "--", "-xgo"], "a.c: cannot analyse the language of `-x go`"),
    (["a.c", "--", "-O2", "b.c"], "b.c: not a compiler flag; inputs go before `--`"),
    (["a.c", "--", "-I"], "the compiler flag -I lacks its value"),
    (["a.c", "--", "@gone.rsp"], "gone.rsp"),
    (["a.c", "--", "-fno-such-flag"], "unrecognized command-line option '-fno-such-flag'"),
])
def test_bad_input(load, source, arguments, message):
    for name in "a.c", "a.h", "a.json", "a.gim", "folder/b.c":
        source(name)
    loaded = load(*arguments, status=2)
    assert message in loaded.stderr
    assert loaded.units == []
