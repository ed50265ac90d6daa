"""--cache. A logging compiler shows which units were really exported."""

import json
import os
import subprocess
import time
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


def test_edit_that_keeps_size_and_date_is_noticed(cached, source):
    path = source("a.c")
    time.sleep(3.1)  # only then are its stat data trusted
    cached("a.c")
    old = path.stat()
    os.utime(source("a.c", "b"), ns=(old.st_atime_ns, old.st_mtime_ns))
    assert cached("a.c") == (["b"], ["a.c"])


def test_killed_run_leaves_a_usable_cache(gimlet, load, source, compiler, outside, tmp_path):
    names = [source(f"{name}.c").name for name in "ab"]
    cc = compiler('case "$*" in *b.c) [ -z "$FATAL" ] || { kill -9 $PPID; exit 1; };; esac')
    args, env = ["-j1", "--cache", "cache", *names], {"CC": str(cc.path), "TMPDIR": str(outside)}
    killed = subprocess.run([gimlet.binary, "show", *args], cwd=tmp_path,
                            env={**os.environ, **env, "FATAL": "1"})
    assert killed.returncode == -9
    cc.compiled()
    assert (load(*args, env=env).functions, cc.compiled()) == (["a", "b"], ["b.c"])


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


def test_flags_edited_during_the_run_are_not_cached(load, source, write, compiler):
    source("a.c", "NAME")
    cc = compiler('[ -z "$EDIT" ] || echo -DNAME=edited >flags')
    for edit, expected in ("1", "edited"), ("", "first"):
        write("flags", "-DNAME=first\n")
        env = {"CC": f"{cc.path} @flags", "EDIT": edit}
        assert load("--cache", "cache", "a.c", env=env).functions == [expected]


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-9], lambda old: old[:-1] + b"\xff"])
def test_damaged_entry_is_rebuilt_silently(cached, source, tmp_path, damage):
    source("a.c")
    cached("a.c")
    [entry] = (tmp_path / "deep/cache").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cached("a.c") == (["a"], ["a.c"])
    assert cached("a.c") == (["a"], [])


def test_module_is_kept_for_its_users_and_a_change_reaches_them(cached, write):
    def base(value, body=""):
        write("base.f90", f"module base\ninteger, parameter :: k = {value}\ncontains\n"
                          f"subroutine s\n{body}\nend subroutine\nend\n")

    def compiled():
        return sorted(set(cached("user.f90", "base.f90")[1]))

    base(1)
    write("user.f90", "subroutine user(i); us&\n&e base\ni = k\nend\n")
    assert compiled() == ["base.f90", "user.f90"]
    assert compiled() == []
    write("user.f90", "subroutine user(i)\nuse base\ni = -k\nend\n")
    assert compiled() == ["user.f90"]
    base(1, "continue")
    assert compiled() == ["base.f90"]
    base(2)
    assert compiled() == ["base.f90", "user.f90"]


def test_cached_user_of_a_module_fails_without_its_source(load, write):
    write("base.f90", "module base\nend\n")
    write("user.f90", "subroutine user\nuse base\nend\n")
    load("--cache", "cache", "user.f90", "base.f90")
    assert "no input provides" in load("--cache", "cache", "user.f90", status=2).stderr


@pytest.mark.parametrize("folder", [".", "src", "include"])
@pytest.mark.parametrize("old", ["integer, parameter :: k = 1111", "! k came later"])
def test_module_from_source_wins_over_one_that_a_build_left(gimlet, write, tmp_path, folder, old):
    write("src/user.f90", "subroutine user(i)\nuse middle, only: m\ni = m\nend\n")
    write("src/middle.f90", "module middle\nuse base, only: k\ninteger, parameter :: m = k\nend\n")
    base = write("src/base.f90", f"module base\n{old}\nend\n")
    (tmp_path / "include").mkdir()
    subprocess.run(["gfortran", "-fsyntax-only", base], cwd=tmp_path / folder, check=True)
    write(base, "module base\ninteger, parameter :: k = 2222\nend\n")
    names = ["src/user.f90", "src/middle.f90", "src/base.f90"]
    for options in [], ["--cache", "cache"], ["--cache", "cache"]:
        for order in names, names[::-1]:
            done = gimlet("show", "-j1", *options, *order, "--", "-Iinclude")
            assert "2222" in done.stdout and "1111" not in done.stdout, done.stderr


@pytest.mark.parametrize("macro", ["__DATE__", "__TIME__", "__TIMESTAMP__"])
@pytest.mark.parametrize("command, name", [("show", "a.c"), ("allocs", "a.c"), ("show", "a.F90")])
def test_unit_that_tells_the_time_is_not_cached(gimlet, write, macro, command, name):
    write("a.c", f"#define GLUE(a, b) a##b\nconst char *f(void) {{ return GLUE(_, {macro[1:]}); }}\n")
    write("a.F90", f"print *, {macro}\nend\n")
    for _ in range(2):
        stats = json.loads(gimlet(command, "--stats", "--cache", "cache", name).stderr)
        assert (stats["units_exported"], stats["units_from_cache"]) == (1, 0)


def test_date_that_the_environment_fixes_is_cached(cached, write):
    write("a.c", "const char *a(void) { return __DATE__; }\n")
    for epoch, compiled in ("1", ["a.c"]), ("1", []), ("99999999", ["a.c"]):
        assert cached("a.c", SOURCE_DATE_EPOCH=epoch) == (["a"], compiled)


@pytest.mark.parametrize("code", [
    'exec env -i PATH="$PATH" gcc "$@"',
    'sed s/x/x/ name.txt >"$TMPDIR/name.h"; exec gcc -include "$TMPDIR/name.h" "$@"',
    'sed s/x/x/ name.txt | gcc -include /dev/stdin "$@"; exit',
])
def test_unit_is_not_cached_if_a_script_hides_what_is_read(load, write, compiler, code):
    write("a.c", '#ifndef NAME\n#include "name.txt"\n#endif\nvoid NAME(void) {}\n')
    cc = compiler(code)
    for name in "first", "other":
        write("name.txt", f"#define NAME {name}\n")
        assert load("--cache", "cache", "a.c", env={"CC": str(cc.path)}).functions == [name]


def test_script_in_place_of_the_compiler_proper_is_not_cached(load, source, write):
    source("a.c", "NAME")
    write("tools/cc1", '#!/bin/sh\nexec $(gcc -print-prog-name=cc1) "$@" -DNAME=$NAME\n').chmod(0o755)
    for name in "first", "other":
        assert load("--cache", "cache", "a.c", "--", "-Btools/", env={"NAME": name}).functions == [name]


def test_dates_of_equal_headers_matter_to_pragma_once(cached, write):
    text = "#pragma once\n#ifdef SEEN\nvoid twice(void) {}\n#endif\n#define SEEN\n"
    write("a.c", '#include "one.h"\n#include "two.h"\n')
    os.utime(write("one.h", text), (5, 5))
    for date, functions in (5, []), (9, ["twice"]):
        os.utime(write("two.h", text), (date, date))
        assert cached("a.c") == (functions, ["a.c"])


def test_left_out_flags_are_noted_for_cached_units_too(load, source, database):
    source("a.c")
    database("clang -fcolor-diagnostics -march=apple-m1 -c a.c")
    first, second = (load("--cache", "cache", "--stats", "-p", ".").stderr.splitlines() for _ in range(2))
    assert "-fcolor-diagnostics, -march=apple-m1" in first[-2]
    assert (second[:-1], json.loads(second[-1])["units_from_cache"]) == (first[:-1], 1)


@pytest.mark.parametrize("name", ["a.f90", "a.F90"])
def test_fortran_include_lines_are_followed(cached, write, name):
    write(name, "include 'outer.inc'\n")
    write("far/outer.inc", 'INCLUDE "inner.inc"\n')
    for path, function in ("far/inner.inc", "old"), ("far/inner.inc", "edited"), ("near/inner.inc", "hiding"):
        write(path, f"subroutine {function}\nend\n")
        assert cached(name, "--", "-Inear", "-Ifar") == ([function], [name])
        assert cached(name, "--", "-Inear", "-Ifar") == ([function], [])


def test_preprocessed_c_is_cached(cached, source):
    for function, compiled in ("a", ["a.i"]), ("a", []), ("b", ["a.i"]):
        source("a.i", function)
        assert cached("a.i") == ([function], compiled)


@pytest.mark.parametrize("directive", ['#include "sub/name.h"', '#define H(x) #x\n#include H(sub/name.h)'])
def test_header_that_hides_another_is_noticed(cached, write, directive):
    write("src/a.c", f"{directive}\nvoid NAME(void) {{}}\n")
    args = ["src/a.c", "--", "-iquote", "quoted", "-Inear", "-Wp,-Ipassed", "-idirafter", "far"]
    for folder in "far", "passed", "near", "quoted", "src":
        write(f"{folder}/sub/name.h", f"#define NAME {folder}\n")
        assert cached(*args) == ([folder], ["src/a.c"])
        write(f"{folder}/sub/unrelated.h", "")
        assert cached(*args) == ([folder], [])


def test_header_that_was_only_asked_about_is_noticed(cached, write):
    write("a.c", "#if __has_include(<extra.h>)\nvoid with(void) {}\n#else\nvoid without(void) {}\n#endif\n")
    assert cached("a.c", "--", "-Inew") == (["without"], ["a.c"])
    header = write("new/extra.h", "")
    assert cached("a.c", "--", "-Inew") == (["with"], ["a.c"])
    header.unlink()
    assert cached("a.c", "--", "-Inew") == (["without"], ["a.c"])


def test_compiler_binary_is_part_of_the_key(cached, source, outside):
    source("a.c")
    cached("a.c")
    with (outside / "cc").open("a") as script:
        script.write("# the same version, built again\n")
    assert cached("a.c") == (["a"], ["a.c"])


def test_errors_are_the_same_with_a_cache(load, write):
    write("a.c", "broken\n")
    args = ["a.c", "--", "-Iabsent", "-I/usr/include"]
    assert load("--cache", "cache", *args, status=2).stderr == load(*args, status=2).stderr


def test_least_recently_used_entry_goes_first(cached, source, tmp_path):
    for name in "abca":
        cached(source(f"{name}.c").name)
        time.sleep(0.01)
    folder = tmp_path / "deep/cache"
    total = sum(entry.stat().st_size for entry in folder.iterdir())
    abandoned, fresh, foreign = (folder / name for name in
                                 ["0" * 32 + ".unit.AB12CD", "1" * 32 + ".unit.AB12CD", "notes.unit"])
    for path in abandoned, fresh, foreign:
        path.touch()
    for path in abandoned, foreign:
        os.utime(path, (0, 0))
    cached("--cache-size", str(total - 1), "a.c")
    assert [path.exists() for path in (abandoned, fresh, foreign)] == [False, True, True]
    assert cached("a.c", "b.c", "c.c") == (["a", "b", "c"], ["b.c"])


@pytest.mark.parametrize("size", ["0", "", "-1", "1.5G", "3T", "99999999999999G"])
def test_bad_size_is_refused(load, size):
    assert "--cache-size takes a size" in load("--cache", "c", "--cache-size", size, "a.c", status=2).stderr


def test_stats_count_units(load, source):
    load("--cache", "cache", source("a.c").name)
    stats = json.loads(load("--cache", "cache", "--stats", "a.c", source("b.c").name).stderr)
    assert (stats["units_exported"], stats["units_from_cache"]) == (1, 1)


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
