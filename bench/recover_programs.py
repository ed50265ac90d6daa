"""Runs whole programs before and after recovery: the test cases, and many generated ones."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import workspace
from fortran_generator import generate
from process import Failure, run
from recover_build import GFORTRAN, check_all, in_parallel
from results import Results

COMPILERS = {"gfortran": GFORTRAN, "flang-22": ["flang-22", "-w"]}
SECONDS = 20


def _behaviour(source: Path, compiler: Sequence[str]) -> tuple[int, bytes]:
    """The exit status and the output, which is also left beside the source."""
    program = source.with_suffix("")
    run([*compiler, source, "-o", program], cwd=source.parent)
    try:
        done = subprocess.run([program], cwd=source.parent, stdin=subprocess.DEVNULL, capture_output=True,
                              timeout=SECONDS)
    except subprocess.TimeoutExpired as error:
        raise Failure(f"{program} does not end") from error
    finally:
        program.unlink()
    source.with_suffix(".txt").write_bytes(done.stdout)
    return done.returncode, done.stdout


def _stage(text: str, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    original = folder / "original.f"
    original.write_text(text)
    return original


def _recover(original: Path, options: Sequence[str]) -> Path:
    unit, recovered = original.with_suffix(".gim"), original.with_name("recovered.f")
    run([workspace.GIMLET, "extract", original, "-o", unit, "--", "-std=legacy", "-w"])
    run([workspace.GIMLET, "recover", unit, *options, "-o", recovered])
    return recovered


def _problem(original: Path, compiler: Sequence[str], options: Sequence[str] = ()) -> str | None:
    expected = _behaviour(original, compiler)
    try:
        same = _behaviour(_recover(original, options), compiler) == expected
    except Failure as failure:
        return f"{original.parent}: {str(failure).strip().splitlines()[-1][-150:]}"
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


def measure_cases(results: Results) -> None:
    results.heading("test cases")
    cases = sorted(workspace.ROOT.glob("tests/recover/cases/*.f"))

    def staged(name: str) -> list[Path]:
        return [_stage(case.read_text(), workspace.folder("recover", "cases", name) / case.stem)
                for case in cases]

    for name, compiler in COMPILERS.items():
        problems = in_parallel(lambda original: _problem(original, compiler), staged(name))
        check_all(results, f"same output under {name}", len(cases), [p for p in problems if p])
    originals = [original for original in staged("f2c") if _suits_f2c(original)]
    problems = in_parallel(_f2c_problem, originals)
    check_all(results, "--strict suits f2c, like the original", len(originals), [p for p in problems if p])
    results.details([f"recovered in {workspace.folder('recover', 'cases')}"])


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
