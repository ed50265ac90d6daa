"""Compilation databases."""

import subprocess

import pytest


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_arguments_and_quoted_command(load, write, database, tmp_path):
    write("mon été/a b.c", '#include "name.h"\n_Static_assert(sizeof TEXT == 4, "");\nvoid NAME(void) {}\n')
    write("in clude/name.h", "#define NAME PICK\n")
    path = database(
        {"directory": ".", "file": str(tmp_path / "mon été/a b.c"), "output": "one.o",
         "arguments": ["gcc", "-I", "../in clude", "-DPICK=one", '-DTEXT="x y"', "-c", "../mon été/a b.c"]},
        {"file": "mon été/a b.c",
         "command": r'''gcc -I"in clude" -D PICK=two '-DTEXT="x y"' -o obj/two.o -c mon\ été/a\ b.c'''},
        folder="build")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    for location in "build", path:
        loaded = load("-p", location)
        assert loaded.functions == ["one", "two"]
        assert loaded.each("source") == ["../mon été/a b.c", "mon été/a b.c"]
        assert loaded.each("directory") == [str(tmp_path / "build"), str(tmp_path)]
        assert loaded.each("object") == [str(tmp_path / "build/one.o"), str(tmp_path / "obj/two.o")]


def test_response_files_are_expanded_and_filtered(load, source, write, database, tmp_path):
    source("a.c", "NAME")
    write("outer.rsp", "-MD -MF a.d\r\n@inner.rsp @empty.rsp\r\n")
    write("inner.rsp", '"-DNAME=nested"')
    write("empty.rsp", "")
    database("gcc @outer.rsp -c a.c")
    assert load("-p", ".").functions == ["nested"]
    assert not (tmp_path / "a.d").exists()


def test_launchers_are_skipped_and_a_compiler_is_asked_once(load, source, database, compiler):
    cc = compiler()
    for name in "a.c", "b.c", "c.cc":
        source(name)
    database(f"ccache {cc.path} -c a.c", f"/opt/sccache {cc.path} -c b.c", f"ccache distcc {cc.path} -c c.cc")
    assert load("-p", ".").functions == ["a", "b", "c"]
    assert cc.calls().count(["-v"]) == 1


def test_only_exact_duplicates_are_merged(load, source, database):
    source("a.c", "NAME")
    database("gcc -DNAME=x -o 1.o a.c", "gcc -DNAME=x -o 1.o a.c", "gcc -DNAME=y -o 1.o a.c",
             "gcc -DNAME=x -o 2.o a.c")
    assert load("-p", ".", "-p", ".").functions == ["x", "y", "x"]


def test_command_with_several_sources(load, source, database):
    source("a.c")
    source("b.c")
    database(*({"file": name, "command": "gcc a.c b.c old.o -lm -o program"} for name in ("a.c", "b.c")))
    assert load("-p", ".").functions == ["a", "b"]


def test_language_follows_the_driver_and_x(load, source, database):
    source("a.c")
    database("gcc -c a.c", "g++ -c a.c", "gcc -x c++ -c a.c", {"file": "a.c", "command": "cc -c a.c -xc++"})
    assert load("-p", ".").each("language") == ["C", "C++", "C++", "C"]


def test_user_flags_come_last(load, source, database):
    source("a.c", "NAME")
    database("gcc -DNAME=own -c a.c")
    assert load("-p", ".", "--", "-UNAME", "-DNAME=user").functions == ["user"]


def test_foreign_units_are_passed_over(load, source, database):
    source("a.c")
    database("gcc -c start.S", "gcc -c a.c", "nvcc -c kernel.cu", "g++ -x c++-header -c pch.cxx")
    loaded = load("-p", ".")
    assert loaded.functions == ["a"]
    assert "passed over 2 units in a language that this command does not read: start.S" in loaded.stderr
    database("gcc -c start.S")
    assert "the inputs hold no unit" in load("-p", ".", status=2).stderr


def test_gcc_stands_in_for_clang(load, source, write, database, outside):
    source("a.c", "NAME")
    source("b.cc")
    source("c.c")
    write("pch.h", "#define NAME from_pch\n")
    disguised = outside / "cc"
    disguised.write_text("#!/bin/sh\necho 'Debian clang version 14.0.6' >&2\n")
    disguised.chmod(0o755)
    database("/absent/clang-19 -Xclang -include-pch -Xclang pch.pch -Xclang -include -Xclang pch.h -c a.c",
             "clang++ -stdlib=libc++ -Weverything -fcolor-diagnostics -target x86_64-linux-gnu -c b.cc",
             f"{disguised} -c c.c")
    loaded = load("-p", ".")
    assert loaded.functions == ["from_pch", "b", "c"]
    assert loaded.stderr.count("using GCC instead") == 1


def test_nothing_is_written_into_the_tree(load, write, database, tmp_path, outside):
    write("a.c", "int NAME(void) { int unused; return 0; }\n")
    write("m.f90", "module m\nuse built\nend module\n")
    write("mods/built.f90", "module built\nend module\n")
    subprocess.run(["gfortran", "-fsyntax-only", "built.f90"], cwd=tmp_path / "mods", check=True)
    flags = ["-MD -MP -MT a.o -MF a.d", "-MMD", "-M", "-Wp,-MMD,a.d,-DNAME=a", "-save-temps=cwd", "-E", "-S",
             "-Xpreprocessor -MD -Xpreprocessor a.d", "-fdump-tree-all=dump -fdump-rtl-expand -da",
             "--coverage -ftest-coverage -fprofile-arcs -fprofile-use=absent", "-g3 -gsplit-dwarf",
             "-fstack-usage -fcallgraph-info=su", "-aux-info protos", "-fopt-info-all=info", "-flto=auto",
             "-Wall -Werror -Werror=unused-variable", "-fsyntax-only", "-fsanitize=address,undefined",
             "-time=times", "-fsave-optimization-record", "-fplugin=absent.so"]
    database(f"gcc -o a.o {' '.join(flags)} -c a.c", "gfortran -J mods -c m.f90")
    before = snapshot(tmp_path)
    loaded = load("-p", ".", env={"TMPDIR": str(outside), "DEPENDENCIES_OUTPUT": "env.d"})
    assert (loaded.functions, loaded.each("source"), loaded.stderr) == (["a"], ["a.c", "m.f90"], "")
    assert snapshot(tmp_path) == before
    assert snapshot(outside) == {}


@pytest.mark.parametrize("text, message", [
    (None, "build/compile_commands.json: cannot read the compilation database: No such file or directory; "
           "make one with `cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON`"),
    ("", "build/compile_commands.json:1:0: not valid"),
    ('[\n{"file": "a.c"},\n{"file" "b.c"}]', "build/compile_commands.json:3:13: not valid"),
    ("[]", "build/compile_commands.json: the database is empty"),
    ("{}", "build/compile_commands.json: not a list of compile commands"),
    ("[1]", "entry 1 is not an object"),
    ('[{"directory": "."}]', 'entry 1 has no "file"'),
    ('[{"file": "a.c"}]', 'entry 1 has no "directory"'),
    ('[{"file": "a.c", "directory": ".", "arguments": []}]', "entry 1 has neither"),
    ('[{"file": "a.c", "directory": ".", "arguments": ["cc", 1]}]', "an argument that is not a string"),
])
def test_bad_database(load, write, text, message):
    if text is not None:
        write("build/compile_commands.json", text)
    assert message in load("-p", "build", status=2).stderr


@pytest.mark.parametrize("entry, message", [
    ("gcc -c gone.c", "gone.c: listed in ./compile_commands.json, but cannot be read: No such file"),
    ({"directory": "/moved/away", "file": "a.c", "command": "gcc -c a.c"},
     "compiles it in the folder /moved/away, which does not exist"),
    ("gcc '-DOPEN -c a.c", "a.c: cannot read its command"),
    ("gcc @gone.rsp -c a.c", "gone.rsp"),
    ("gcc @loop.rsp -c a.c", "loop.rsp includes itself"),
])
def test_bad_entry(load, source, write, database, entry, message):
    source("a.c")
    source("b.c")
    write("loop.rsp", "@loop.rsp")
    database(entry, "gcc -c b.c")
    stopped, went_on = load("-p", ".", status=2), load("-p", ".", "--keep-going", status=2)
    assert message in stopped.stderr and message in went_on.stderr
    assert (stopped.functions, went_on.functions) == ([], ["b"])
