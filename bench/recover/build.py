"""Recovers, compiles and links Fortran for the benchmarks, redoing only what has changed."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from common import workspace
from common.process import Failure, run
from common.results import Results
from recover import closeness

# Without optimisation, builds are quick and a faithful recovery rounds exactly like its original.
GFORTRAN = ["gfortran", "-std=legacy", "-w", "-O0"]
FLANG = ["flang-22", "-w"]
MAX_DETAILS = 20

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def check_all(results: Results, name: str, total: int, problems: Sequence[str]) -> None:
    """Reports how many of `total` things went well, given one problem for each that did not."""
    results.check(name, f"{total - len(problems)}/{total}", "all", not problems)
    results.details(problems[:MAX_DETAILS])
    if len(problems) > MAX_DETAILS:
        results.details([f"and {len(problems) - MAX_DETAILS} more"])


def compile_file(source: Path, compiler: Sequence[str] = GFORTRAN) -> Path:
    """The object file, cached under the source's contents. A list of its symbols lies beside it."""
    folder = workspace.folder("recover", "objects")
    target = folder / f"{source.stem}-{digest(source.read_bytes(), ' '.join(compiler).encode())}.o"
    if not target.exists():
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            made, symbols = Path(scratch, "unit.o"), Path(scratch, "symbols")
            run([*compiler, "-J", folder, "-c", source, "-o", made], cwd=folder)
            symbols.write_text(run(["nm", "--extern-only", "--portability", made]).stdout)
            symbols.replace(target.with_suffix(".symbols"))
            made.replace(target)
    return target


def with_callees(roots: Sequence[Path], library: Sequence[Path]) -> list[Path]:
    """The roots and all they call in a library whose files are named after their routines.

    Where two files have one name, the earlier counts. The result keeps the library's order.
    """
    by_symbol = {f"{source.stem}_": source for source in reversed(library)}
    taken: set[Path] = set()
    defined: set[str] = set()
    wave = set(roots)
    while wave:
        taken |= wave
        wanted: set[str] = set()
        for made in in_parallel(compile_file, wave):
            for line in made.with_suffix(".symbols").read_text().splitlines():
                name, kind = line.split()[:2]
                (wanted if kind == "U" else defined).add(name)
        wave = {by_symbol[name] for name in wanted - defined if name in by_symbol} - taken
    return [*roots, *(source for source in library if source in taken and source not in roots)]


def link(sources: Sequence[Path], program: Path, libraries: Sequence[str] = (),
         compiler: Sequence[str] = GFORTRAN) -> Path:
    """Test programs replace XERBLA and ILAENV, so the first definition of a routine counts."""
    objects = in_parallel(lambda source: compile_file(source, compiler), sources)
    run([compiler[0], "-Wl,--allow-multiple-definition", *objects, *libraries, "-o", program])
    return program


def output_of(program: Path, data: Path | None, seconds: float) -> str:
    """All that a test program prints or writes to *.out, and its status unless 0. Cached by contents."""
    given = data.read_bytes() if data else b""
    kept = workspace.folder("recover", "outputs") / f"{program.name}-{digest(program.read_bytes(), given)}"
    if not kept.exists():
        with tempfile.TemporaryDirectory() as folder:
            try:
                done = subprocess.run([program], input=given, cwd=folder, capture_output=True,
                                      timeout=seconds, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
            except subprocess.TimeoutExpired:
                return f"*** failed to end within {seconds} s\n"
            text = done.stdout + b"".join(path.read_bytes() for path in sorted(Path(folder).glob("*.out")))
        if done.returncode:
            text += b"*** failed with status %d\n" % done.returncode + done.stderr
        kept.write_bytes(text)
    return kept.read_text(errors="replace")


@dataclass(frozen=True)
class Recovery:
    pairs: list[tuple[Path, Path]]  # original and recovered; the latter may be missing
    usable: dict[Path, Path]  # by original, the recovered files that are complete and compile


def _recover_into(folder: Path, sources: Sequence[Path], flags: Sequence[str]) -> str:
    """Returns gimlet's messages. After a crash the halves are tried apart, which finds the file at fault."""
    try:
        return run([workspace.GIMLET, "recover", *sources, "--keep-going", "-o", folder,
                    "--cache", workspace.folder("recover", "units"),
                    *(["--after=optimized"] if flags else []), "--", "-std=legacy", "-w", *flags],
                   accept=(0, 2)).stderr
    except Failure as failure:
        if len(sources) == 1:
            return f"{failure}\n"
        middle = len(sources) // 2
        return _recover_into(folder, sources[:middle], flags) + _recover_into(folder, sources[middle:], flags)


def recover(name: str, sources: Sequence[Path], results: Results, flags: Sequence[str] = (),
            compiler: Sequence[str] = GFORTRAN) -> Recovery:
    """Recovers the sources into the cache's folder of that name, and reports how many came out whole.

    With `flags` for GCC, it takes the code after the last pass.
    """
    shutil.rmtree(workspace.folder("recover", name))
    folder = workspace.folder("recover", name)
    messages = _recover_into(folder, sources, flags)
    log = folder.with_suffix(".log")
    log.write_text(messages)

    def problem(source: Path) -> str | None:
        recovered = folder / source.name
        names = {routine.name for routine in closeness.routines(recovered)} if recovered.exists() else set()
        if any(routine.name not in names for routine in closeness.routines(source)):
            said = (line for line in messages.splitlines() if f"/{source.name}" in line)
            return next(said, f"{source.name}: not recovered").replace(f"{source.parent}/", "")[:200]
        try:
            compile_file(recovered, compiler)
        except Failure as failure:
            errors = (line for line in str(failure).splitlines() if "Error" in line or ": error:" in line)
            return f"{source.name}: {next(errors, 'does not compile')}"
        return None

    problems = dict(zip(sources, in_parallel(problem, sources)))
    check_all(results, f"{name}: recovered and compiled", len(sources), [p for p in problems.values() if p])
    results.details([f"originals in {sources[0].parent}", f"recovered in {folder}", f"messages in {log}"])
    return Recovery([(source, folder / source.name) for source in sources],
                    {source: folder / source.name for source in sources if not problems[source]})
