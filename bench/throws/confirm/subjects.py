"""The programs that are searched, and their builds."""

import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from common import workspace
from common.process import Failure, run
from common.projects import PROJECTS

AFL_COMPILER = "afl-clang-fast++"


class Case:
    """A `bad_` source file, or a folder of them, which aborts on some run.

    A line `// flags:` adds flags, and `#ifdef LIBRARY` marks a part that is a stripped shared library.
    """

    seconds = 20

    def __init__(self, path: Path) -> None:
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        text = "".join(file.read_text() for file in files)
        self.name = path.stem
        digest = hashlib.sha256(text.encode()).hexdigest()[:8]
        self.folder = workspace.folder("confirm", f"{self.name}-{digest}")
        for file in files:
            shutil.copyfile(file, self.folder / file.name)
        self.sources = [file.name for file in files if file.suffix == ".cpp"]
        self.flags = ["-std=c++17", "-pthread", *" ".join(re.findall(r"^// flags: (.*)", text, re.M)).split()]
        self.reads_standard_input = bool(re.search(r"\b(cin|stdin|getchar|scanf|STDIN_FILENO)\b", text))
        if "#ifdef LIBRARY" in text:
            self._compile("libcase.so", ["g++", "-O2", "-s", "-shared", "-fPIC", "-DLIBRARY"])
            self.flags += ["-L.", "-lcase", f"-Wl,-rpath,{self.folder}"]

    def _compile(self, name: str, compiler: list[str]) -> Path:
        if not (self.folder / name).exists():
            run([*compiler, *self.sources, *self.flags, "-o", name], cwd=self.folder)
        return self.folder / name

    def plain(self) -> Path:
        return self._compile("plain", ["g++", "-g"])

    def for_afl(self) -> Path:
        # Debian's clang has no OpenMP runtime unless it is installed apart.
        return self._compile("afl", ["afl-g++" if "-fopenmp" in self.flags else AFL_COMPILER, "-O2"])

    def for_gimlet(self) -> list[str | Path]:
        return [*self.sources, "--", *self.flags]


@dataclass(frozen=True)
class Tool:
    """One program of a real project."""

    project: str
    target: str
    path: str  # in the build folder
    reads_standard_input: bool
    optimisation: str  # of the builds that are searched
    feasible: int  # by the labels
    wanted: int
    seconds: int = 300

    @property
    def name(self) -> str:
        return f"{self.project}'s {Path(self.path).name}"

    @property
    def folder(self) -> Path:
        return workspace.folder("confirm", self.project)

    def _build(self, name: str, options: list[str]) -> Path:
        project, folder = PROJECTS[self.project], self.folder / name
        # One of taskwarrior's commands is no valid input to Ninja.
        if not (folder / "Makefile").exists():
            run(["cmake", "-S", project.source(), "-B", folder, "-G", "Unix Makefiles",
                 "-DCMAKE_BUILD_TYPE=None", "-DBUILD_SHARED_LIBS=OFF", *project.options, *options])
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        run(["cmake", "--build", folder, "--parallel", jobs, "--target", self.target])
        return folder / self.path

    def plain(self) -> Path:
        return self._build("plain", ["-DCMAKE_CXX_COMPILER=g++", "-DCMAKE_CXX_FLAGS=-g1"])

    def for_afl(self) -> Path:
        return self._build("afl", [f"-DCMAKE_CXX_COMPILER={AFL_COMPILER}",
                                   f"-DCMAKE_CXX_FLAGS={self.optimisation}"])

    def for_gimlet(self) -> list[str | Path]:
        stamp, digest = self.folder / "instrumented-by", hashlib.sha256(workspace.GIMLET.read_bytes())
        if not stamp.exists() or stamp.read_text() != digest.hexdigest():
            shutil.rmtree(self.folder / "instrumented", ignore_errors=True)
            stamp.write_text(digest.hexdigest())
        launcher = f"-DCMAKE_CXX_COMPILER_LAUNCHER={workspace.GIMLET};wrap;--instrument"
        return [self._build("instrumented", ["-DCMAKE_CXX_COMPILER=g++", launcher,
                                             f"-DCMAKE_CXX_FLAGS={self.optimisation}"])]


Subject = Case | Tool

TOOLS = [Tool("yaml-cpp", "yaml-cpp-read", "util/read", True, "-O2", feasible=40, wanted=30),
         Tool("taskwarrior", "lex_executable", "src/lex", False, "-O0", feasible=3, wanted=1)]


def cases_in(folders: list[Path]) -> list[Case]:
    for folder in folders:
        if not any(folder.glob("bad_*")):
            raise Failure(f"{folder} has no program whose name starts with bad_")
    return [Case(path) for folder in folders for path in sorted(folder.glob("bad_*"))]
