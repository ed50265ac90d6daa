"""The real C projects that `gimlet allocs` is measured on, and their compilation databases."""

import shlex
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from common import database, debian, workspace
from common.process import run

COMPILER = "clang-19"
Commands = list[list[str]]  # each ends with its source file


def _compile(source: Path, *flags: str) -> list[str]:
    return [COMPILER, *flags, "-c", "-o", str(source.with_suffix(".o")), str(source)]


def _lua(tree: Path) -> Commands:
    (tree / "src" / "lua5.4-deb-multiarch.h").touch()
    # The interpreter and its library; luac is a second program.
    return [_compile(path.relative_to(tree), "-std=gnu99", "-DLUA_COMPAT_5_3", "-DLUA_USE_LINUX",
                     '-DDEB_HOST_MULTIARCH=""')
            for path in sorted(tree.glob("src/*.c")) if path.name != "luac.c"]


def _cjson(_tree: Path) -> Commands:
    return [_compile(Path(name), "-std=c89") for name in ("cJSON.c", "cJSON_Utils.c")]


def _git(tree: Path) -> Commands:
    make = ["make", f"CC={COMPILER}", "V=1", "COMPUTE_HEADER_DEPENDENCIES=no", "NO_CURL=1", "NO_EXPAT=1",
            "NO_GETTEXT=1", "NO_OPENSSL=1"]
    run([*make, "command-list.h", "config-list.h", "hook-list.h"], cwd=tree)
    lines = run([*make, "--dry-run", "git"], cwd=tree).stdout.splitlines()
    return [shlex.split(line) for line in lines if line.startswith(COMPILER) and " -c " in line]


@dataclass(frozen=True)
class CProject:
    name: str  # of the Debian source package
    prepare: Callable[[Path], Commands]
    # The next two are model-labelled from the sources, and never shown to gimlet.
    wrappers: Sequence[str]  # the well-known ones
    size_arguments: Mapping[str, Sequence[int]]  # for each callee that allocates, counted from 1
    mutation_rounds: int  # each gives a site another mutation, and costs one analysis

    def file(self, name: str) -> Path:
        """A place for a result that is worth reading after the run."""
        return workspace.folder(self.name) / name

    def configure(self) -> Path:
        """A copy of the source with its generated headers and a compilation database."""
        tree = workspace.folder(self.name, "build")
        if not (tree / "compile_commands.json").exists():
            shutil.copytree(debian.source(self.name), tree, dirs_exist_ok=True,
                            ignore=shutil.ignore_patterns(".pc", "debian", "RelNotes"))
            database.write(tree, tree, self.prepare(tree))
        return tree


LIBC = {"malloc": [1], "calloc": [1, 2], "realloc": [2], "__builtin_alloca": [1]}

C_PROJECTS = {project.name: project for project in [
    CProject("lua5.4", _lua,
             ["l_alloc", "luaM_malloc_", "luaM_realloc_", "luaM_saferealloc_", "luaM_growaux_",
              "luaM_shrinkvector_", "luaC_newobj"],
             {**LIBC, "luaM_malloc_": [2], "luaM_realloc_": [4], "luaM_saferealloc_": [4],
              "luaM_growaux_": [5], "luaM_shrinkvector_": [5], "luaC_newobj": [3], "lua_newuserdatauv": [2]},
             mutation_rounds=3),
    CProject("cjson", _cjson, ["cJSON_malloc"],
             {**LIBC, "allocate": [1], "reallocate": [2], "cJSON_malloc": [1]}, mutation_rounds=3),
    CProject("git", _git, ["xmalloc", "xmallocz", "xcalloc", "xrealloc", "mem_pool_alloc", "mem_pool_calloc"],
             {**LIBC, "xmalloc": [1], "xmallocz": [1], "xcalloc": [1, 2], "xrealloc": [2],
              "mem_pool_alloc": [2], "mem_pool_calloc": [2, 3], "reftable_malloc": [1],
              "reftable_calloc": [1], "reftable_realloc": [2]}, mutation_rounds=1),
]}
