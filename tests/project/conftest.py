"""Fixtures for the tests of inputs."""

import json
import shutil

import pytest


class Compiler:
    """A script that logs its arguments, runs some shell code and then hands over to a real compiler."""

    def __init__(self, path, code, real):
        self.path = path
        self.log = path.with_name(f"{path.name}.log")
        self.log.touch()
        path.write_text(f'#!/bin/sh\necho "$*" >>"{self.log}"\n'
                        f'case " $* " in " -v "|*" -### "*) ;; *)\n{code}\n;; esac\n'
                        f'exec {shutil.which(real)} "$@"\n')
        path.chmod(0o755)

    def calls(self):
        return [line.split() for line in self.log.read_text().splitlines()]

    def compiled(self):
        """The sources compiled since the last time of asking."""
        sources = sorted(call[-1] for call in self.calls() if call != ["-v"] and "-###" not in call)
        self.log.write_text("")
        return sources


@pytest.fixture
def outside(tmp_path_factory):
    """A folder that is not in the user's tree."""
    return tmp_path_factory.mktemp("outside")


@pytest.fixture
def compiler(outside):
    return lambda code="", real="gcc", name="cc": Compiler(outside / name, code, real)


@pytest.fixture
def database(tmp_path, write):
    """Writes a database. An entry is its fields, or a command whose last word is the file."""
    def write_database(*entries, folder="."):
        entries = [{"command": e, "file": e.split()[-1]} if isinstance(e, str) else e for e in entries]
        text = json.dumps([{"directory": str(tmp_path), **entry} for entry in entries], ensure_ascii=False)
        return write(f"{folder}/compile_commands.json", text)
    return write_database


class Loaded:
    """What a run of `gimlet show` loaded."""

    def __init__(self, done):
        self.stderr = done.stderr
        self.units = json.loads(done.stdout)["units"] if done.stdout else []
        self.functions = [function["name"] for unit in self.units for function in unit["functions"]
                          if "statements" in function]

    def each(self, field):
        return [unit[field] for unit in self.units]


@pytest.fixture
def load(gimlet):
    def run(*args, status=0, **options):
        done = gimlet("show", "--format", "json", *args, **options)
        assert done.returncode == status, done.stderr
        return Loaded(done)
    return run


@pytest.fixture
def source(write):
    """Writes a C or C++ file that defines one function, named after the file unless a name is given."""
    def write_source(path, function=None):
        name = function or path.split("/")[-1].split(".")[0]
        return write(path, f"int {name}(void) {{ return 0; }}\n")
    return write_source
