"""Fixtures that take a Fortran program through `gimlet recover` and run it before and after."""

import itertools
import re
import subprocess
from pathlib import Path

import pytest

# Flags that make a compiler take all of Fortran 77.
LEGACY_FLAGS = {"gfortran": ["-std=legacy"]}


def fixed_form(text):
    """Removes the indentation of a Python string, leaving the least indented statement in column 7.

    Text that already is fixed form stays as it is. A newline right after the opening quotes is dropped.
    """
    lines = text.removeprefix("\n").rstrip(" ").split("\n")
    ends = [found for line in lines if (found := re.fullmatch(r"( *)END *", line, re.IGNORECASE))]
    excess = min((len(end[1]) for end in ends), default=6) - 6
    if excess < 0:
        return "\n".join(" " * -excess + line if line else line for line in lines)
    return "\n".join(re.sub(f"^ {{0,{excess}}}", "", line) for line in lines)


@pytest.fixture
def fresh_folder(tmp_path):
    """Returns a new, empty folder on each call, so that a test can make many round trips, even at once."""
    numbers = itertools.count(1)

    def make(prefix):
        folder = tmp_path / f"{prefix}{next(numbers)}"
        folder.mkdir()
        return folder
    return make


@pytest.fixture
def run_fortran(fresh_folder):
    """Compiles and runs fixed-form text; returns its exit status and standard output."""
    def run(text, compiler="gfortran", flags=(), stdin="", name="program.f"):
        folder = fresh_folder("run")
        (folder / name).write_bytes(text.encode())
        options = {"cwd": folder, "capture_output": True, "encoding": "latin-1"}
        command = [compiler, *LEGACY_FLAGS.get(compiler, []), "-w", *flags, name, "-o", "program"]
        built = subprocess.run(command, timeout=300, **options)
        assert built.returncode == 0, f"{compiler} rejects {folder / name}:\n{built.stderr}\n{text}"
        done = subprocess.run([folder / "program"], input=stdin, timeout=20, **options)
        return done.returncode, done.stdout
    return run


@pytest.fixture
def recover(gimlet, fresh_folder):
    """Returns the text recovered from the semantic file alone; the source is deleted first."""
    def run(source, flags=(), gimlet_flags=(), name="program.f"):
        folder = fresh_folder("recover")
        text = source.read_bytes() if isinstance(source, Path) else fixed_form(source).encode()
        (folder / name).write_bytes(text)
        done = gimlet("extract", name, "-o", "unit.gim", "--", "-std=legacy", "-w", *flags, cwd=folder)
        assert done.returncode == 0, done.stderr
        (folder / name).unlink()
        done = gimlet("recover", "unit.gim", *gimlet_flags, cwd=folder)
        assert done.returncode == 0, done.stderr
        return done.stdout
    return run


@pytest.fixture
def roundtrip(recover, run_fortran):
    """Recovers a program, checks that it behaves like its original, and returns the recovered text.

    source        text (see fixed_form) or the path of a file
    compiler      builds both programs: "gfortran" or "flang-22"
    flags         for gfortran during extraction, such as ["-O2"]
    gimlet_flags  for `gimlet recover`, such as ["--strict"]
    build_flags   for the compiler when it builds both programs
    stdin         what both programs read
    name          of the original's file, whose suffix tells its form
    """
    def run(source, compiler="gfortran", flags=(), gimlet_flags=(), build_flags=(), stdin="",
            name="program.f"):
        original = source.read_bytes().decode() if isinstance(source, Path) else fixed_form(source)
        expected = run_fortran(original, compiler, build_flags, stdin, name)
        assert expected[0] >= 0, f"the original died of signal {-expected[0]}"
        recovered = recover(source, flags, gimlet_flags, name)
        assert run_fortran(recovered, compiler, build_flags, stdin) == expected, recovered
        return recovered
    return run
