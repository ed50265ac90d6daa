"""Measures the CPU time of `gimlet recover`: against the compiler's, and as routines grow."""

import json
import tempfile
from pathlib import Path

from common import workspace
from common.process import Run, run
from common.results import Results
from fortran_generator import card
from recover.suites import blas_sources

REPEATS = 3
SMALL, LARGE = 2000, 20000
# Ten times the statements may take "about ten times" as long; quadratic work would take a hundred.
MAX_GROWTH = 15


def measure_cost(results: Results) -> None:
    results.heading("BLAS: cost")
    sources = blas_sources()
    compiling, recovering = [], []
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as folder:
            compiling.append(run(["gfortran", "-O0", "-c", *sources], cwd=Path(folder)).cpu_seconds)
            recovering.append(run([workspace.GIMLET, "recover", *sources, "-o", folder]).cpu_seconds)
    ratio = min(recovering) / min(compiling)
    results.figure("CPU of gfortran -O0 -c", f"{min(compiling):.2f} s", f"least of {REPEATS} runs")
    results.figure("CPU of gimlet recover", f"{min(recovering):.2f} s")
    results.check("ratio", f"{ratio:.2f}", "at most 1", ratio <= 1)


def long_routine(statements: int) -> str:
    """A routine of loops, branches, calls and jumps, in groups of ten statements."""
    cards = [card("SUBROUTINE LONG(A, N, X, K)"), card("REAL A(N,*)")]
    for group in range(1, statements // 10 + 1):
        top, end = 2 * group, 2 * group + 1
        cards += [card(f"K = K + {group}", top), card(f"DO {end} I = 1, N"),
                  card(f"IF (A(I,K) .GT. X .AND. I .NE. {group}) THEN"), card("A(I,K) = A(I,K)*X + A(K,I)"),
                  card("ELSE"), card(f"X = MAX(X, F(A(I,1)) - {group}.5)"), card("END IF"),
                  card("CONTINUE", end), card("CALL STEP(A(1,K), N - 1)"),
                  card("IF (K .LT. 0) RETURN"), card("X = X/2"), card(f"IF (X .GT. K) GO TO {top}")]
    return "".join([*cards, card("END")])


def _own_seconds(done: Run) -> float:
    return float(json.loads(done.stderr.splitlines()[-1])["own_cpu_seconds"])


def _seconds(statements: int) -> tuple[float, float]:
    """CPU time from the semantic file, and from the source."""
    source = workspace.folder("recover", "scaling") / f"long{statements}.f"
    source.write_text(long_routine(statements))
    unit, output = source.with_suffix(".gim"), source.with_suffix(".recovered.f")
    run([workspace.GIMLET, "extract", source, "-o", unit])
    own = [_own_seconds(run([workspace.GIMLET, "recover", unit, "--stats", "-o", output]))
           for _ in range(REPEATS)]
    return min(own), run([workspace.GIMLET, "recover", source, "-o", output]).cpu_seconds


def measure_scaling(results: Results) -> None:
    results.heading(f"one routine of {SMALL} statements, and one of {LARGE}")
    for name, small, large in zip(["from the .gim", "from the source"], _seconds(SMALL), _seconds(LARGE)):
        growth = large / max(small, 0.001)
        results.figure(f"CPU {name}", f"{small:.3f} s", f"and {large:.3f} s")
        results.check(f"growth {name}", f"{growth:.1f}", f"about {LARGE // SMALL}, at most {MAX_GROWTH}",
                      growth <= MAX_GROWTH)
    results.details([f"recovered in {workspace.folder('recover', 'scaling')}"])
