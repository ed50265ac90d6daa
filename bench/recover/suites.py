"""Recovers BLAS and double-precision LAPACK, and runs their own test suites on the result."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from common import debian, workspace
from common.process import Failure
from common.results import Results
from recover import closeness
from recover.build import (FLANG, GFORTRAN, check_all, compile_file, in_parallel, link, output_of, recover,
                           with_callees)

MAX_STATEMENT_RATIO = 1.05
MIN_SHARE_KEPT = 0.95
MAX_SHARE_OF_GOTOS = 0.5
MAX_OPTIMISED_STATEMENT_RATIO = 2
MAX_SHARE_OF_DUMP_GOTOS = 0.05
DUMP_GOTOS = 13008  # in gfortran 12.2's dumps of BLAS after `optimized` at -O2
BLAS_SECONDS = 120
LAPACK_SECONDS = 900

# The main file of each test program with its inputs, as in TESTING/Makefile.
LAPACK_TESTS = {
    "LIN/dchkaa.F": ["dtest"], "LIN/dchkab.f": ["dstest"], "LIN/dchkrfp.f": ["dtest_rfp"],
    "EIG/dchkee.F": ["nep", "sep", "se2", "svd", "dec", "ded", "dgg", "dgd", "dsb", "dsg", "dbal", "dbak",
                     "dgbal", "dgbak", "dbb", "glm", "gqr", "gsv", "csd", "lse"],
}
COMPLAINT = re.compile(r"fail|fatal|suspect|abandoned|\*\*\*", re.IGNORECASE)
APPROVAL = re.compile(r"pass", re.IGNORECASE)


@dataclass(frozen=True)
class Test:
    name: str
    program: Path
    data: Path | None


def _outputs(tests: Sequence[Test], seconds: float) -> dict[str, list[str]]:
    """Each test's lines but for its timings. They are also left beside its program."""
    def lines(test: Test) -> list[str]:
        text = output_of(test.program, test.data, seconds)
        test.program.with_name(f"{test.name}.txt").write_text(text)
        return [line for line in text.splitlines() if "Total time used" not in line]
    return dict(zip((test.name for test in tests), in_parallel(lines, tests)))


def _judge(before: Sequence[Test], after: Sequence[Test], seconds: float, results: Results) -> None:
    """A test passes if it approves of all that it does with the originals, and has no new complaint."""
    expected, got = _outputs(before, seconds), _outputs(after, seconds)
    problems = []
    for name, old in expected.items():
        new = got[name]
        complaints = [line.strip() for line in new if COMPLAINT.search(line) and line not in old]
        lacking = [line.strip() for line in old if APPROVAL.search(line) and line not in new]
        if complaints or lacking:
            problems.append(f"{name}: {complaints[0]}" if complaints else f"{name}: lacks '{lacking[0]}'")
        elif new != old and not any(map(APPROVAL.search, old)):
            # The tests of balancing give no verdict, only the size of their errors.
            problems.append(f"{name}: reports other errors")
        elif len(new) < len(old) and not any(map(COMPLAINT.search, old)):
            problems.append(f"{name}: ends early")
    check_all(results, "test runs passed", len(expected), problems)
    differing = [name for name in expected if expected[name] != got[name]]
    results.figure("runs that print what the originals do", len(expected) - len(differing),
                   f"not {' '.join(differing)}" if differing else "")
    flawed = [name for name, old in expected.items() if any(map(COMPLAINT.search, old))]
    results.figure("runs with complaints about the originals", len(flawed), " ".join(flawed))
    results.details([f"outputs in {before[0].program.parent} and {after[0].program.parent}"])


def _note_stand_ins(count: int, results: Results) -> None:
    if count:
        results.figure("originals standing in during the tests", count, "for files that were not recovered")


def blas_sources() -> list[Path]:
    return sorted(debian.source("lapack").glob("BLAS/SRC/*.f"))


def _blas_tests(mains: Sequence[Path], replaced: Mapping[Path, Path], name: str,
                compiler: Sequence[str]) -> list[Test]:
    library = [*blas_sources(), *sorted(debian.source("lapack").glob("BLAS/SRC/*.f90"))]
    library = [replaced.get(source, source) for source in library]
    folder = workspace.folder("recover", name)
    in_parallel(lambda source: compile_file(source, compiler),
                [*(replaced.get(main, main) for main in mains), *library])
    return [Test(main.stem, link([replaced.get(main, main), *library], folder / main.stem, compiler=compiler),
                 main.with_suffix(".in") if main.with_suffix(".in").exists() else None) for main in mains]


def _blas_mains() -> list[Path]:
    return sorted(debian.source("lapack").glob("BLAS/TESTING/*.f"))


def _test_blas(replaced: Mapping[Path, Path], name: str, compiler: Sequence[str], results: Results) -> None:
    before = _blas_tests(_blas_mains(), {}, f"{name}-before", compiler)
    try:
        after = _blas_tests(_blas_mains(), replaced, f"{name}-after", compiler)
    except Failure as failure:
        check_all(results, "test programs linked", 1, [str(failure)])
    else:
        _judge(before, after, BLAS_SECONDS, results)


def measure_blas(results: Results, with_tests: bool) -> None:
    results.heading("BLAS")
    library = recover("blas", blas_sources(), results)
    close = closeness.compare(library.pairs)
    ratio, share = close.statements / close.statements_before, close.kept / close.assignments
    results.check("GO TOs", close.gotos, "0", close.gotos == 0)
    results.check(f"statements ({close.statements}/{close.statements_before})", f"{ratio:.3f}",
                  f"at most {MAX_STATEMENT_RATIO}", ratio <= MAX_STATEMENT_RATIO)
    results.check(f"assignments kept ({close.kept}/{close.assignments})", f"{share:.1%}",
                  f"at least {MIN_SHARE_KEPT:.0%}", share >= MIN_SHARE_KEPT)
    results.figure("new names", close.new_names)
    mains = _blas_mains()
    programs = recover("blas-testing", mains, results)
    if with_tests:
        replaced = {**library.usable, **programs.usable}
        _note_stand_ins(len(library.pairs) + len(mains) - len(replaced), results)
        _test_blas(replaced, "blas", GFORTRAN, results)


def measure_optimised_blas(results: Results, level: str, with_tests: bool) -> None:
    results.heading(f"BLAS after `optimized` at {level}, built with {FLANG[0]}")
    library = recover(f"blas{level}", blas_sources(), results, [level], FLANG)
    close = closeness.compare(library.pairs)
    ratio = close.statements / close.statements_before
    statements = f"statements ({close.statements}/{close.statements_before})"
    if level == "-O2":
        limit = int(DUMP_GOTOS * MAX_SHARE_OF_DUMP_GOTOS)
        results.check("GO TOs", close.gotos, f"at most {limit}", close.gotos <= limit)
        results.check(statements, f"{ratio:.3f}", f"at most {MAX_OPTIMISED_STATEMENT_RATIO}",
                      ratio <= MAX_OPTIMISED_STATEMENT_RATIO)
    else:
        results.figure("GO TOs", close.gotos)
        results.figure(statements, f"{ratio:.3f}")
    results.figure("new names", close.new_names)
    if with_tests:
        _note_stand_ins(len(library.pairs) - len(library.usable), results)
        _test_blas(library.usable, f"blas{level}", FLANG, results)


def _lapack_programs() -> dict[str, list[Path]]:
    """The original sources of each test program. No installed LAPACK is used, so none can fill a gap."""
    root = debian.source("lapack")
    modules = [root / "SRC/la_constants.f90", root / "SRC/la_xisnan.F90"]
    for module in modules:
        compile_file(module)
    timer = root / "INSTALL/dsecnd_INT_CPU_TIME.f"
    programs = {}
    for name in LAPACK_TESTS:
        main = root / "TESTING" / name
        folders = [main.parent, root / "TESTING/MATGEN", root / "SRC", root / "INSTALL"]
        library = [source for folder in folders for source in sorted(folder.glob("*.[fF]*"))]
        programs[name] = with_callees([main, timer, *modules], library)
    return programs


def _lapack_tests(programs: Mapping[str, list[Path]], replaced: Mapping[Path, Path], name: str) -> list[Test]:
    tests = []
    for main, sources in programs.items():
        program = link([replaced.get(source, source) for source in sources],
                       workspace.folder("recover", name) / Path(main).stem, ["-lblas"])
        tests += [Test(data, program, sources[0].parent.parent / f"{data}.in") for data in LAPACK_TESTS[main]]
    return tests


def measure_lapack(results: Results, with_tests: bool, level: str = "") -> None:
    results.heading(f"LAPACK, double precision{f', after `optimized` at {level}' if level else ''}")
    sources = sorted(debian.source("lapack").glob("SRC/d*.f"))
    library = recover(f"lapack{level}", sources, results, [level] if level else [])
    close = closeness.compare(library.pairs)
    limit = int(close.gotos_before * MAX_SHARE_OF_GOTOS)
    gotos = f"GO TOs (of {close.gotos_before})"
    if level:
        results.figure(gotos, close.gotos)
    else:
        results.check(gotos, close.gotos, f"at most {limit}", close.gotos <= limit)
    results.figure("statements", f"{close.statements}/{close.statements_before}")
    results.figure("assignments kept", f"{close.kept}/{close.assignments}")
    results.figure("new names", close.new_names)
    if with_tests:
        programs = _lapack_programs()
        linked = set(sources) & set().union(*programs.values())
        results.figure("files that the test programs link", f"{len(linked)}/{len(sources)}")
        _note_stand_ins(len(linked - library.usable.keys()), results)
        before = _lapack_tests(programs, {}, "lapack-before")
        try:
            after = _lapack_tests(programs, library.usable, "lapack-after")
        except Failure as failure:
            check_all(results, "test programs linked", 1, [str(failure)])
        else:
            _judge(before, after, LAPACK_SECONDS, results)
