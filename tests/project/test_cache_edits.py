"""Random edits to a project, after each of which the cached answer must equal a fresh one.

GIMLET_CACHE_SEEDS=N tries N seeds.
"""

import json
import os
import random
import subprocess

import pytest

FOLDERS = ["src", "near", "far", "v1", "v2", "extra"]
HEADERS = ["a.h", "b.h", "sub/c.h"]

C_UNIT = """
    #ifndef SHOW
    #define SHOW(n) (n)
    #endif
    #define HAS(name) __has_include(name)
    #define QUOTE(name) #name
    #define ANGLED(stem) <stem.h>
    #if HAS(ANGLED(a))
    #include ANGLED(a)
    #endif
    #if HAS(QUOTE(sub/c.h))
    #include QUOTE(sub/c.h)
    #endif
    #if HAS(ANGLED(b))
    int has_b_{n}(void) {{ return SHOW(1); }}
    #endif
    #include <linked.h>
    int unit_{n}(void) {{ return SHOW({value} + LINKED + FLAG + RESPONSE + SCRIPT + SPECS); }}
"""


class Project:
    """Each method that starts with `edit_` changes something that may change the answer."""

    variable, real, command = "CXX", "g++", ["show", "--format", "json"]
    sources, prelude = ["src/u0.cpp", "src/u1.cpp"], ""

    def __init__(self, root, write, seed, has_script):
        self.root, self.write, self.random = root, write, random.Random(seed)
        self.env, self.has_script = {}, has_script
        self.script = root / "tools/compile"
        for folder in FOLDERS:
            (root / folder).mkdir()
        self.create()
        for edit in (self.edit_folder_link, self.edit_flags, self.edit_response_file, self.edit_specs,
                     self.edit_script_input, self.edit_script):
            edit()

    def create(self):
        for n in range(len(self.sources)):
            self.edit_source(n)
        for folder in "v1", "v2":
            self.write(f"{folder}/linked.h", f"#define LINKED {self.value()}\n")

    def value(self):
        return self.random.randrange(100, 1000)

    def link(self, name, target):
        path = self.root / name
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(self.root / target)

    def header(self):
        """A place for a header, emptied."""
        name = f"{self.random.choice(FOLDERS)}/{self.random.choice(HEADERS)}"
        (self.root / name).unlink(missing_ok=True)
        return name

    def header_text(self):
        return f"int header_{self.value()}_{self.value()}(void) {{ return SHOW(2); }}\n"

    def search_flags(self):
        return [self.random.choice(["-I", "-isystem", "-iquote"]) + folder
                for folder in self.random.sample(["near", "far", "absent"], 3)]

    def arguments(self):
        return [*self.sources, "--", "-isystem", self.root / "current", *self.flags]

    def environment(self):
        return {**self.env, self.variable: str(self.script) if self.has_script else self.compiler()}

    def compiler(self):
        return f"{self.real} @flags.rsp -specs=my.specs"

    def edit_source(self, n=None):
        n = self.random.randrange(len(self.sources)) if n is None else n
        self.write(self.sources[n], self.prelude + C_UNIT.format(n=n, value=self.value()))

    def edit_header(self):
        self.write(self.header(), self.header_text())

    def edit_delete_header(self):
        found = [path for folder in FOLDERS for name in HEADERS
                 if os.path.lexists(path := self.root / folder / name)]
        if found:
            self.random.choice(found).unlink()

    def edit_file_link(self):
        target = f"store/{self.random.randrange(3)}"
        if self.random.random() < 0.7:
            self.write(target, "#ifndef STORED\n#define STORED\n" + self.header_text() + "#endif\n")
        self.link(self.header(), target)

    def edit_folder_link(self):
        self.link("current", "v2" if (self.root / "current").resolve().name == "v1" else "v1")

    def edit_absent_folder(self):
        if (self.root / "absent").exists():
            (self.root / "absent").unlink()
        else:
            self.link("absent", self.random.choice(["extra", "far", "v1"]))

    def edit_flags(self):
        self.flags = [f"-DFLAG={self.value()}", *self.search_flags()]

    def edit_response_file(self):
        self.write("flags.rsp", f"-DRESPONSE={self.value()} {self.random.choice(['', '-Iextra', '-Iv2'])}\n")

    def edit_specs(self):
        script = "" if self.has_script else "-DSCRIPT=0"
        self.write("my.specs", f"*cpp:\n+ -DSPECS={self.value()} {script}\n\n")

    def edit_script_input(self):
        self.write("tools/value", str(self.value()))
        self.write("tools/path", self.random.choice(["extra", "v1", "v2"]))

    def edit_script(self):
        export = self.random.choice([":", "export CPATH=$(cat tools/path)"])
        self.write(self.script, f"""
            #!/bin/sh
            {export}
            case "$*" in *u1.*) BONUS=$ONE_BONUS;; esac
            exec {self.compiler()} "$@" -DSCRIPT=$(cat tools/value)$BONUS
        """).chmod(0o755)

    def edit_environment(self):
        name = self.random.choice(["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "ONE_BONUS"])
        self.env[name] = str(self.value()) if name == "ONE_BONUS" else self.random.choice(FOLDERS)

    def disturb(self):
        """Changes that no compiler sees."""
        self.write(f"{self.random.choice(FOLDERS)}/unrelated{self.value()}.h", "")
        os.utime(self.root / self.random.choice(self.sources))
        self.env["UNRELATED"] = str(self.value())


class Precompiled(Project):
    sources, prelude = [f"src/u{n}.cpp" for n in range(4)], "    #include <vector>"

    def arguments(self):
        return [*super().arguments(), "-std=c++11"]

    def edit_standard_header(self):
        path = self.root / "current/bits/stl_pair.h"
        if path.exists():
            path.unlink()
        else:
            self.write(path, f"""
                #pragma once
                #include_next <bits/stl_pair.h>
                inline int own() {{ return {self.value()}; }}
                int (*own_address)() = own;
            """)


class Libclang(Project):
    variable, real, command = "CC", "gcc", ["allocs", "--format", "json"]
    sources = ["src/u0.c", "src/u1.c"]
    # Every number shows as the length of an allocated array.
    prelude = "    void *malloc(unsigned long);\n    #define SHOW(n) !malloc(sizeof(char[n]))\n" + "".join(
        f"    #ifndef {name}\n    #define {name} 0\n    #endif\n" for name in ["RESPONSE", "SCRIPT", "SPECS"])


class Fortran(Project):
    variable, real = "FC", "gfortran"
    sources = ["src/user.f90", "src/part.f90", "src/u1.F90", "src/base.f90", "src/old.f"]

    def create(self):
        self.write("src/user.f90", "subroutine user(i)\nuse middle\nuse library\ni = m + l\nend\n")
        self.write("src/part.f90", """
            submodule (base) part
            contains
            module procedure get
            i = hidden
            end procedure
            end
        """)
        self.write("src/u1.F90", """
            module middle
            use base
            integer, parameter :: m = k + FLAG + RESPONSE + SCRIPT + SPECS
            end
        """)
        self.write("src/old.f",
                   "C\n      subroutine old(i)\n      inc\n     &lude 'a.h'\n      i=a\n      end\n")
        for folder in "v1", "v2":
            self.write(f"{folder}/a.h", self.header_text())
        self.edit_source()
        self.edit_library()

    def arguments(self):
        return [*self.sources, "--", *self.flags, "-Icurrent", "-Ilibrary", "-fdec-include"]

    def search_flags(self):
        return ["-I" + folder for folder in self.random.sample(["near", "far", "absent"], 3)]

    def header(self):
        name = f"{self.random.choice(['src', 'near', 'far', 'extra'])}/a.h"
        (self.root / name).unlink(missing_ok=True)
        return name

    def header_text(self):
        return f"!\n      integer, parameter :: a = {self.value()}\n"

    def edit_delete_header(self):
        self.header()

    def edit_file_link(self):
        self.link(self.header(), self.random.choice(["v1/a.h", "v2/a.h", "nowhere"]))

    def edit_source(self):
        self.write("src/base.f90", f"""
            module base
            include 'a.h'
            integer, parameter :: k = a + {self.random.randrange(2)}
            integer, parameter, private :: hidden = {self.value()}
            interface
            module subroutine get(i)
            end
            end interface
            end
        """)

    def build_module(self, name, constant, folder):
        (self.root / folder).mkdir(exist_ok=True)
        path = self.write("tools/m.f90",
                          f"module {name}\ninteger, parameter :: {constant} = {self.value()}\nend\n")
        subprocess.run(["gfortran", "-fsyntax-only", path], cwd=self.root / folder, check=True)

    def edit_library(self):
        self.build_module("library", "l", "library")

    def edit_leftover_module(self):
        name, constant = self.random.choice([("base", "k"), ("middle", "m"), ("library", "l")])
        self.build_module(name, constant, self.random.choice([".", "src", "near"]))

    def edit_order(self):
        self.sources = self.random.sample(self.sources, len(self.sources))


@pytest.mark.parametrize("seed", range(int(os.environ.get("GIMLET_CACHE_SEEDS", 1))))
@pytest.mark.parametrize("kind, has_script, edits", [
    (Project, False, 12), (Project, True, 24), (Precompiled, True, 6), (Libclang, True, 12),
    (Fortran, True, 15)])
def test_cached_answer_equals_a_fresh_one(gimlet, write, tmp_path, kind, has_script, edits, seed):
    project = kind(tmp_path, write, seed, has_script)

    def run(*options):
        done = gimlet(*project.command, "--stats", *options, *project.arguments(), env=project.environment())
        assert done.returncode in (0, 1), done.stderr
        *notes, stats = done.stderr.splitlines()
        return (done.returncode, done.stdout, notes), json.loads(stats)

    fresh, stats = run("--cache", "cache")
    assert stats["units_precompiled"] == (4 if kind is Precompiled else 0)
    names = [name for name in dir(project) if name.startswith("edit_")]
    answers = {fresh[1]}
    for name in project.random.sample(names * (edits // len(names) + 1), edits):
        getattr(project, name)()
        fresh, _ = run()
        answers.add(fresh[1])
        assert run("--cache", "cache")[0] == fresh, name
        project.disturb()
        again, stats = run("--cache", "cache")
        assert (again, stats["units_from_cache"]) == (fresh, len(project.sources)), name
    assert len(answers) > 1
