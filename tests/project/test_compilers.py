"""Compilers that are absent, unsuitable or fail."""

import shutil
import subprocess

import pytest


def test_compile_errors_are_the_compilers_own(load, write):
    write("a.c", "int a(void)\n{ return missing; }\n")
    errors = load("a.c", status=2).stderr
    assert "a.c:2:10: error: 'missing' undeclared" in errors
    assert errors.splitlines()[-1].startswith("gimlet: error: a.c: does not compile with gcc; fix the errors")


@pytest.mark.parametrize("name, env, package", [
    ("a.c", {"PATH": "/nonexistent"}, "gcc"),
    ("a.f90", {"PATH": "/nonexistent"}, "gfortran"),
    ("a.cc", {"CXX": "/nonexistent/c++"}, "g++"),
    ("a.cc", {"CXX": "g++-99"}, "g++-99"),
    ("a.cc", {"CXX": "vax-none-eabi-g++"}, "gcc-vax-none-eabi"),
    ("a.c", {"CC": "vax-linux-gnu-gcc-9"}, "gcc-9-vax-linux-gnu"),
])
def test_missing_compiler_names_its_package_once(load, source, name, env, package):
    source(name)
    source(f"b{name}")
    [error] = load(name, f"b{name}", env=env, status=2).stderr.splitlines()
    assert f"{name}: cannot run the" in error
    assert f"(Debian package {package})" in error


@pytest.mark.parametrize("version, message", [
    ("gcc version 99.1.0", "is GCC 99, for which gimlet has no plugin"),
    ("gcc version 9.1.0", "has no plugin; name GCC 11 or later in $CC"),
    ("icc version 19 (gcc version 12 compatibility)", "is not GCC"),
])
def test_unsuitable_compiler(load, source, write, version, message):
    source("a.c")
    write("cc", f"#!/bin/sh\necho '{version}' >&2\n").chmod(0o755)
    assert message in load("a.c", env={"CC": "./cc"}, status=2).stderr


def test_damaged_plugin(gimlet, load, source, outside):
    source("a.c")
    release = subprocess.check_output(["gcc", "-dumpversion"], text=True).strip()
    plugin = outside / f"lib/gimlet/gcc-{release}/gimlet.so"
    plugin.parent.mkdir(parents=True)
    plugin.write_text("not a library")
    (outside / "bin").mkdir()
    gimlet.binary = shutil.copy(gimlet.binary, outside / "bin")
    assert f"a.c: gcc cannot load the plugin {plugin}" in load("a.c", status=2).stderr


@pytest.mark.parametrize("code, message", [
    ("echo 'gimlet plugin: built for GCC 12.1.0'; exit 1", "was built for another GCC; build gimlet again"),
    ("echo 'a.c:1:1: internal compiler error: Segmentation fault'; exit 4", "crashed"),
    ("kill -KILL $$", "was killed, perhaps for lack of memory; try a lower -j"),
    ("echo 'gcc: fatal error: Killed signal terminated program cc1'; exit 1", "was killed"),
    ("kill -USR1 $$", "died of signal 10"),
    ("echo \"gcc: fatal error: cannot execute 'cc1': execvp\"; exit 1", "install the Debian package gcc"),
    ("exit 0", "ended without exporting it"),
])
def test_failure_is_explained(load, source, compiler, code, message):
    source("a.c")
    error = load("a.c", env={"CC": str(compiler(code).path)}, status=2).stderr.splitlines()[-1]
    assert error.startswith("gimlet: error: a.c: ")
    assert message in error
