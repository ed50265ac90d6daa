"""Recovers cJSON and Lua as C, builds them with Clang, and runs their tests."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import debian, workspace
from common.process import Failure, run
from common.results import Results

CLANG = ["clang-19", "-O1", "-w"]
LEVELS: dict[str, list[str]] = {"-O0": [], "-O2": ["--after", "optimized"]}
LUA_FLAGS = ["-std=gnu99", "-DLUA_COMPAT_5_3", "-DLUA_USE_LINUX", '-DDEB_HOST_MULTIARCH=""']
LUA_SCRIPTS = sorted((Path(__file__).parent / "lua").glob("*.lua"))


def _gotos(text: str) -> int:
    return len(re.findall(r"\bgoto\b", re.sub(r'"(?:\\.|[^"\\\n])*"', "", text)))


def _recover(sources: list[Path], flags: list[str], level: str, folder: Path) -> list[Path]:
    """The object that Clang makes of each recovered source, which lies beside it."""
    def build(source: Path) -> Path:
        recovered = folder / source.name
        run([workspace.GIMLET, "recover", source, *LEVELS[level], "-o", recovered, "--", level, "-w", *flags])
        run([*CLANG, "-c", recovered], cwd=folder)
        return recovered.with_suffix(".o")
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(build, sources))


def _count_gotos(sources: list[Path], flags: list[str], folder: Path) -> tuple[int, int]:
    return (sum(_gotos((folder / source.name).read_text()) for source in sources),
            sum(_gotos(run(["gcc", "-E", "-P", *flags, source]).stdout) for source in sources))


def _cjson(level: str) -> tuple[int, int, tuple[int, int]]:
    tree, folder = debian.source("cjson"), workspace.folder("cjson", f"recovered{level}")
    tests = [path for path in sorted(tree.glob("tests/*.c")) if "RUN_TEST" in path.read_text()]
    library = [tree / "cJSON.c", tree / "cJSON_Utils.c"]
    _, utilities, unity, *objects = _recover([*library, tree / "tests/unity/src/unity.c", *tests], [], level,
                                             folder)
    passed = 0
    for test in objects:
        try:
            run([*CLANG, test, utilities, unity, "-lm", "-o", folder / "test"])
            run(["timeout", "60", folder / "test"], cwd=tree / "tests")
            passed += 1
        except Failure as failure:
            print(failure)
    return passed, len(tests), _count_gotos(library, [], folder)


def _lua(level: str) -> tuple[int, int, tuple[int, int]]:
    tree, folder = debian.source("lua5.4"), workspace.folder("lua5.4", f"recovered{level}")
    (tree / "src" / "lua5.4-deb-multiarch.h").touch()
    sources = [path for path in sorted(tree.glob("src/*.c")) if path.name != "luac.c"]
    original = folder.parent / "original"
    if not original.exists():
        run(["gcc", *LUA_FLAGS, *sources, "-lm", "-o", original])
    run([*CLANG, *_recover(sources, LUA_FLAGS, level, folder), "-lm", "-o", folder / "lua"])
    passed = sum(run(["timeout", "60", folder / "lua", script], accept=range(-64, 256)).stdout
                 == run([original, script]).stdout for script in LUA_SCRIPTS)
    return passed, len(LUA_SCRIPTS), _count_gotos(sources, LUA_FLAGS, folder)


def measure(results: Results) -> None:
    for name, project in [("cJSON", _cjson), ("Lua", _lua)]:
        for level in LEVELS:
            results.heading(f"{name} recovered as C at {level}, built with Clang")
            passed, total, (gotos, original) = project(level)
            results.check("tests passed", f"{passed} of {total}", "all", passed == total)
            if level == "-O0":
                results.check("gotos", gotos, f"at most the source's {original}", gotos <= original)
            else:
                results.figure("gotos", gotos)
