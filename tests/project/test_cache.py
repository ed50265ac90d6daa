"""--cache. A logging compiler shows which units were really exported."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def cached(load, compiler):
    """Runs with a cache, and returns the functions loaded and the sources compiled."""
    cc = compiler()

    def run(*args, **env):
        loaded = load("--cache", "deep/cache", *args, env={"CC": str(cc.path), "FC": str(cc.path), **env})
        assert loaded.stderr == ""
        return loaded.functions, cc.compiled()
    return run


def test_only_units_whose_files_changed_are_exported_again(cached, write, source):
    header = "odd #$ é/name.h"
    write(header, "#define NAME first\n")
    write("a.c", f'#include "{header}"\nvoid NAME(void) {{}}\n')
    source("b.c")
    assert cached("a.c", "b.c") == (["first", "b"], ["a.c", "b.c"])
    source("b.c")
    assert cached("a.c", "b.c") == (["first", "b"], [])
    write(header, "#define NAME other\n")
    assert cached("a.c", "b.c") == (["other", "b"], ["a.c"])
    source("b.c", "c")
    assert cached("a.c", "b.c") == (["other", "c"], ["b.c"])


def test_command_is_part_of_the_key(cached, source, database, outside):
    source("a.c", "NAME")
    assert cached("a.c", "--", "-DNAME=x") == (["x"], ["a.c"])
    assert cached("a.c", "--", "-DNAME=y") == (["y"], ["a.c"])
    assert cached("a.c", "--", "-DNAME=x") == (["x"], [])
    assert cached("a.c", "--", "-DNAME=x", CPATH="include") == (["x"], ["a.c"])
    for target, compiled in ("1.o", ["a.c"]), ("2.o", ["a.c"]), ("1.o", []):
        database(f"{outside}/cc -o {target} -c a.c")
        assert cached("-p", ".") == (["NAME"], compiled)


def test_compiler_version_is_part_of_the_key(cached, source, outside):
    source("a.c")
    cached("a.c")
    script = outside / "cc"
    script.write_text(script.read_text().replace("exec", "echo patched; exec"))
    assert cached("a.c") == (["a"], ["a.c"])


def test_file_edited_during_the_export_is_not_cached(load, source, compiler):
    source("a.c")
    cc = compiler('gcc "$@"; sleep 0.02; echo "void edited(void) {}" >a.c; exit')
    for expected in "a", "edited":
        assert load("--cache", "cache", "a.c", env={"CC": str(cc.path)}).functions == [expected]


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-9], lambda old: old[:-1] + b"\xff"])
def test_damaged_entry_is_rebuilt_silently(cached, source, tmp_path, damage):
    source("a.c")
    cached("a.c")
    [entry] = (tmp_path / "deep/cache").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cached("a.c") == (["a"], ["a.c"])
    assert cached("a.c") == (["a"], [])


def test_fortran_is_cached_only_if_preprocessed_and_free_of_modules(cached, write):
    write("plain.f90", "subroutine plain\nend\n")
    write("alone.F90", "subroutine alone\nend\n")
    write("base.F90", "module base\nend module\n")
    write("user.F90", "subroutine user\nuse base\nend\n")
    names = ["-j1", "alone.F90", "base.F90", "plain.f90", "user.F90"]
    assert cached(*names) == (["alone", "plain", "user"], names[1:])
    assert cached(*names) == (["alone", "plain", "user"], names[2:])


def test_concurrent_runs_share_a_cache(load, source, tmp_path):
    names = [source(f"{name}.c").name for name in "abc"]
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: load("--cache", "cache", *names), range(3)))
    assert [(run.functions, run.stderr) for run in runs] == [(["a", "b", "c"], "")] * 3
    assert len(os.listdir(tmp_path / "cache")) == 3


def test_unwritable_cache_is_one_warning(load, source):
    source("a.c")
    source("b.c")
    loaded = load("--cache", "a.c/cache", "a.c", "b.c")
    assert loaded.functions == ["a", "b"]
    assert loaded.stderr == ("gimlet: warning: a.c/cache: cannot write the cache: Not a directory; "
                             "give --cache a writable folder\n")
