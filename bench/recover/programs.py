"""Runs whole programs before and after recovery: the test cases, and many generated ones."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from common import workspace
from common.process import Failure, run
from common.results import Results
from fortran_generator import OPTIMISING_FLAGS, generate
from loop_generator import generate_loops
from recover.build import FLANG, GFORTRAN, check_all, in_parallel

COMPILERS = {"gfortran": GFORTRAN, "flang-22": FLANG}
GCC = ["gcc", "-w"]
C_COMPILERS = {"gcc": GCC, "clang-19": ["clang-19", "-w"]}
LEVELS = ["-O1", "-O2", "-O3 -mavx2"]
EARLIER_PASSES = ["ssa", "cunrolli", "pre", "ldist", "vect", "ivopts"]
SECONDS = 20


def _behaviour(source: Path, compiler: Sequence[str]) -> tuple[int, bytes]:
    """The exit status and the output, which is also left beside the source."""
    program = source.with_suffix("")
    run([*compiler, source, "-o", program, "-lm"], cwd=source.parent)
    try:
        done = subprocess.run([program], cwd=source.parent, stdin=subprocess.DEVNULL, capture_output=True,
                              timeout=SECONDS)
    except subprocess.TimeoutExpired as error:
        raise Failure(f"{program} does not end") from error
    finally:
        program.unlink()
    source.with_suffix(".txt").write_bytes(done.stdout)
    return done.returncode, done.stdout


def _dialect(source: Path) -> list[str]:
    return ["-w"] if source.suffix == ".c" else ["-std=legacy", "-w"]


def _stage(text: str, folder: Path, suffix: str = ".f") -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    original = folder / f"original{suffix}"
    original.write_text(text)
    return original


def _recover(original: Path, options: Sequence[str], after: str = "", level: str = "") -> Path:
    unit, recovered = original.with_suffix(".gim"), original.with_stem("recovered")
    run([workspace.GIMLET, "extract", original, "-o", unit, *([f"--after={after}"] if after else []),
         "--", *_dialect(original), *level.split()])
    run([workspace.GIMLET, "recover", unit, *options, "-o", recovered])
    return recovered


def _last_line(failure: Failure) -> str:
    return str(failure).strip().splitlines()[-1][-150:]


def _problem(original: Path, compiler: Sequence[str], options: Sequence[str] = (), after: str = "",
             level: str = "") -> str | None:
    expected = _behaviour(original, compiler)
    try:
        got = _behaviour(_recover(original, options, after, level), compiler)
        # GCC folds a complex quotient exactly, where its own division at run time rounds twice.
        flags = [flag for flag in level.split() if not flag.startswith("-m")]
        same = got == expected or (compiler == GFORTRAN and got == _behaviour(original, [*compiler, *flags]))
    except Failure as failure:
        return f"{original.parent}: {_last_line(failure)}"
    return None if same else f"{original.parent}: the output differs"


def _suits_f2c(source: Path) -> bool:
    try:
        run(["f2c", "-w", source.name], cwd=source.parent)
        run(["gcc", "-w", "-fsyntax-only", source.with_suffix(".c")])
    except Failure:
        return False
    return True


def _f2c_problem(original: Path) -> str | None:
    try:
        return None if _suits_f2c(_recover(original, ["--strict"])) else f"{original.parent}: f2c rejects it"
    except Failure:
        return f"{original.parent}: not recovered"


def _staged_cases(name: str, suffix: str = ".f") -> list[Path]:
    return [_stage(case.read_text(), workspace.folder("recover", "cases", name) / case.name, suffix)
            for case in sorted(workspace.ROOT.glob(f"tests/recover/cases/*{suffix}"))]


def measure_cases(results: Results) -> None:
    results.heading("test cases")
    for name, compiler in COMPILERS.items():
        problems = in_parallel(lambda original: _problem(original, compiler), _staged_cases(name))
        check_all(results, f"same output under {name}", len(problems), [p for p in problems if p])
    originals = [original for original in _staged_cases("f2c") if _suits_f2c(original)]
    problems = in_parallel(_f2c_problem, originals)
    check_all(results, "--strict suits f2c, like the original", len(originals), [p for p in problems if p])
    results.details([f"recovered in {workspace.folder('recover', 'cases')}"])


def measure_optimised_cases(results: Results) -> None:
    results.heading("test cases after `optimized`")
    for level in LEVELS:
        for name, compiler in {**COMPILERS, **C_COMPILERS}.items():
            staged = _staged_cases(name + level.replace(" ", ""), ".c" if name in C_COMPILERS else ".f")
            problems = in_parallel(lambda case: _problem(case, compiler, [], "optimized", level), staged)
            check_all(results, f"same output at {level} under {name}", len(problems),
                      [p for p in problems if p])


def _pass_problems(original: Path) -> list[str | None]:
    """One entry for each pass that changes the recovered text."""
    compiler = GCC if original.suffix == ".c" else GFORTRAN
    expected = _behaviour(original, compiler)
    folder = original.with_name("passes")
    folder.mkdir()
    done = run([workspace.GIMLET, "recover", original, "--after", "all", "--keep-going", "-o", folder, "--",
                "-O2", *_dialect(original)], accept=(0, 2))
    problems: list[str | None] = [*sorted(set(done.stderr.splitlines()))]
    for text, recovered in {path.read_text(): path for path in sorted(folder.iterdir())}.items():
        try:
            same = "Incomplete" not in text and _behaviour(recovered, compiler) == expected
            problems.append(None if same else f"{recovered}: the output differs")
        except Failure as failure:
            problems.append(f"{recovered}: {_last_line(failure)}")
    return problems


def measure_passes(results: Results) -> None:
    results.heading("test cases after every pass at -O2")
    for language, suffix in [("Fortran", ".f"), ("C", ".c")]:
        staged = _staged_cases("passes", suffix)
        problems = [problem for own in in_parallel(_pass_problems, staged) for problem in own]
        check_all(results, f"{language}: same from each text", len(problems), [p for p in problems if p])


def measure_generated_optimised(seeds: range, results: Results) -> None:
    results.heading(f"generated Fortran programs after optimisation: seeds {seeds[0]} to {seeds[-1]}")

    def problem(name: str, text: str, seed: int) -> str | None:
        level = LEVELS[seed % len(LEVELS)] if name == "jumps" or seed % 4 == 0 else LEVELS[-1]
        is_early = seed % 5 == 4 and level != "-O1"
        after = EARLIER_PASSES[seed // 5 % len(EARLIER_PASSES)] if is_early else "optimized"
        original = _stage(text, workspace.folder("recover", "property-optimised") / f"{name}{seed}")
        if found := _problem(original, GFORTRAN, [], after, " ".join([level, *OPTIMISING_FLAGS])):
            return f"{found} (after {after} at {level})"
        shutil.rmtree(original.parent)
        return None

    problems = in_parallel(lambda seed: problem("jumps", generate(seed), seed), seeds)
    check_all(results, "same output, with jumps and aliasing", len(seeds), [p for p in problems if p])
    problems = in_parallel(lambda seed: problem("loops", "".join(generate_loops(seed)), seed), seeds)
    check_all(results, "same output, with loops that vectorise", len(seeds), [p for p in problems if p])


def measure_generated(seeds: range, results: Results) -> None:
    results.heading(f"generated Fortran programs: seeds {seeds[0]} to {seeds[-1]}")
    root = workspace.folder("recover", "property")

    def problem(seed: int) -> str | None:
        original = _stage(generate(seed), root / str(seed))
        found = _problem(original, GFORTRAN, ["--strict"] if seed % 4 == 3 else [])
        # Only programs with a difference are worth reading.
        if not found:
            shutil.rmtree(original.parent)
        return found

    check_all(results, "same output", len(seeds), [p for p in in_parallel(problem, seeds) if p])
