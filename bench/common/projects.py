"""The real C++ projects that are measured, and how to configure and build them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from common import database, debian, workspace
from common.process import run


@dataclass(frozen=True)
class Suite:
    """A project's own tests."""

    program: str  # relative to the build folder
    options: Sequence[str]


@dataclass(frozen=True)
class Project:
    name: str
    package: str
    options: Sequence[str] = ()
    suite: Suite | None = None
    generated: Sequence[str] = ()  # targets of the build that the sources include
    # Without CMake: patterns for the sources, which are compiled with `options`.
    sources: Sequence[str] = ()

    def source(self) -> Path:
        return debian.source(self.package)

    def file(self, name: str) -> Path:
        """A place for a result that is worth reading after the run."""
        return workspace.folder(self.package) / name

    def configure(self) -> Path:
        """The folder of the compilation database that a user of the project would have."""
        if self.sources:
            folder = workspace.folder(self.package, "build")
            database.write(folder, self.source(),
                           [["g++", *self.options, "-c", "-o", f"{folder / path.stem}.o", str(path)]
                            for pattern in self.sources for path in sorted(self.source().glob(pattern))])
            return folder
        folder = self._configure("build", self.options)
        if self.generated:
            run(["cmake", "--build", folder, "--target", *self.generated])
        return folder

    def build_suite(self) -> tuple[Path, Path]:
        """The tests' build folder and their program, unoptimised so that each address has one line."""
        assert self.suite
        debug = ["-DCMAKE_BUILD_TYPE=Debug", "-DBUILD_SHARED_LIBS=OFF"]
        folder = self._configure("suite", [*debug, *self.suite.options])
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        run(["cmake", "--build", folder, "--parallel", jobs, "--target", self.suite.program.split("/")[-1]])
        return folder, folder / self.suite.program

    def _configure(self, name: str, options: Sequence[str]) -> Path:
        folder = workspace.folder(self.package, name)
        if not (folder / "build.ninja").exists():
            run(["cmake", "-S", self.source(), "-B", folder, "-G", "Ninja",
                 "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options])
        return folder


PROJECTS = {project.name: project for project in [
    Project("muparser", "muparser", suite=Suite("t_ParserTest", ["-DENABLE_SAMPLES=OFF"])),
    Project("yaml-cpp", "yaml-cpp", ["-DYAML_CPP_BUILD_TESTS=OFF"],
            Suite("test/yaml-cpp-tests", ["-DYAML_CPP_BUILD_TESTS=ON", "-DYAML_CPP_BUILD_TOOLS=OFF"])),
    Project("taskwarrior", "task", ["-DENABLE_SYNC=OFF"]),
    Project("ninja", "ninja-build", ["-DBUILD_TESTING=OFF"], generated=["build/browse_py.h"]),
    Project("btop", "btop", ["-std=c++20", "-Isrc", "-Iinclude", "-pthread"],
            sources=["src/*.cpp", "src/linux/*.cpp"]),
]}
