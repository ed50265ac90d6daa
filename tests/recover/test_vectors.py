"""Vectorised code comes back as loops over lanes, or as scalars, and computes what it did.

The kernels do not round, so the unoptimised program is the oracle, and no test needs a processor with AVX2.
"""

import re
import subprocess
from pathlib import Path

import pytest

from fortran_generator import card
from loop_generator import ARGUMENTS, DECLARATIONS, driver

# Each is the body of DO I = 1, N, with the arrays of loop_generator.
KERNELS = {
    "axpy": ["Y(I) = Y(I) + S*X(I)"],
    "reversed": ["Y(I) = X(N+1-I) + I"],
    "backwards": ["X(N+2-I) = X(N+1-I) - Y(I)"],
    "reads_ahead": ["X(I) = X(I+1) + X(I+3)"],
    "unknown_distance": ["X(I+J) = X(I) + 1"],
    "stores_overlap": ["X(I+1) = Y(I)", "X(I) = S"],
    "sum": ["M = M + K(I)"],
    "maximum": ["M = MAX(M, K(I)*L(I))"],
    "count": ["IF (X(I) .GT. 0 .AND. D(I) .LT. 3) M = M + 1"],
    "ordered_sum": ["T = T + D(I)*E(I)"],
    "last_value": ["M = K(I) + 1", "L(I) = M"],
    "last_match": ["IF (K(I) .GT. 5) M = I"],
    "masked": ["IF (X(I) .GT. 0) Y(I) = X(I)", "IF (K(I) .LT. 2) K(I) = K(I) + L(I)"],
    "masked_wide": ["IF (K(I) .GT. 0) D(I) = E(I)"],
    "choice": ["S1 = X(I)", "S2 = Y(I)", "IF (S1 .LT. S2) S1 = 2", "X(I) = S1"],
    "widen": ["D(I) = X(I) + DBLE(K(I))"],
    "narrow": ["X(I) = D(I)", "K(I) = E(I)", "H(I) = L(I)"],
    "short_product": ["K(I) = INT(H(I))*G(I)"],
    "dot_product": ["M = M + INT(H(I))*G(I)"],
    "divide": ["K(I) = K(I)/7 + MOD(L(I), 8)", "H(I) = G(I)/3_2"],
    "shift": ["K(I) = ISHFT(L(I), -27) + ISHFT(K(I), 2)"],
    "strided": ["X(I) = Y(2*I) - Y(2*I-1)"],
    "interleaved": ["K(2*I) = L(I)", "K(2*I-1) = -L(I)"],
    "gather": ["D(I) = E(IX(I))", "X(I) = Y(IX(I))"],
    "masked_gather": ["IF (K(I) .GT. 0) X(I) = Y(IX(I))"],
    "complex": ["Z(I) = Z(I) + (2.0, -1.0)*W(I)"],
    "complex_sum": ["Z(I) = Z(I) + W(I)"],
    "root": ["X(I) = SIGN(SQRT(Y(I)*Y(I)), X(I) + 0.1)"],
    "rounding": ["D(I) = AINT(E(I)/4)", "K(I) = NINT(X(I))", "L(I) = FLOOR(E(I)/4)"],
    "library": ["K(I) = 100*SIN(Y(I)) + 0.3", "L(I) = EXP(D(I)/4) + 0.3"],
}
NAMES = [f"K{number}" for number in range(len(KERNELS))]


def subroutine(name, body):
    return "".join(map(card, [f"SUBROUTINE {name}({ARGUMENTS})", *DECLARATIONS, "DO I = 1, N", *body,
                              "END DO", "END"]))


def recovered_text(gimlet, tmp_path, text, flags, after="optimized"):
    (tmp_path / "kernels.f").write_text(text)
    done = gimlet("recover", "kernels.f", "--after", after, "--", *flags.split(), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("flags, after", [
    ("-O3", "optimized"), ("-O3 -mavx2", "optimized"),
    ("-O3 -march=haswell -ffast-math", "optimized")])
def test_kernels_compute_the_same(gimlet, tmp_path, run_fortran, flags, after):
    kernels = "".join(map(subroutine, NAMES, KERNELS.values()))
    recovered = recovered_text(gimlet, tmp_path, kernels, flags, after)
    status, expected = run_fortran(driver(NAMES) + kernels)
    assert status == 0
    status, output = run_fortran(driver(NAMES) + recovered, flags=["-fcheck=bounds"])
    lines = zip(expected.splitlines(), output.splitlines())
    each = len(expected.splitlines()) // len(KERNELS)
    assert {list(KERNELS)[at // each] for at, (old, new) in enumerate(lines) if old != new} == set()
    assert (status, output) == (0, expected)


@pytest.mark.parametrize("kernel, statement", [
    ("axpy", r"Y\((\S+)\) = Y\(\1\) \+ S\*X\(\1\)"),
    ("sum", r"(\w+)\(LANE\) = \1\(LANE\) \+ K\(\S+\)"),
    ("reads_ahead", r"\w+\(LANE\) = X\(\S+\)")])
def test_wide_operations_are_loops(gimlet, tmp_path, kernel, statement):
    recovered = recovered_text(gimlet, tmp_path, subroutine("K0", KERNELS[kernel]), "-O3 -mavx2")
    assert re.search(rf"DO LANE = 0, 7\n +{statement}", recovered), recovered


def test_two_lanes_are_scalars(gimlet, tmp_path):
    recovered = recovered_text(gimlet, tmp_path, subroutine("K0", ["D(I) = D(I) + E(I)"]), "-O3")
    assert "LANE" not in recovered and re.search(r"E\(\w+\+1\)", recovered), recovered


def test_bit_masks_are_refused(gimlet, tmp_path):
    (tmp_path / "masked.f").write_text(subroutine("K0", KERNELS["masked_wide"]))
    done = gimlet("recover", "masked.f", "--after", "optimized", "--", "-O3", "-mavx512f", cwd=tmp_path)
    assert done.returncode != 0 and "AVX-512" in done.stderr and not done.stdout


def c_output(source, program):
    subprocess.run(["gcc", "-w", source, "-o", program], check=True, timeout=120)
    return subprocess.run([program], check=True, capture_output=True, timeout=20).stdout


@pytest.mark.parametrize("flags", ["-O3", "-O3 -mavx2"])
def test_c_kernels_compute_the_same(gimlet, tmp_path, flags):
    source, recovered = Path(__file__).parent / "cases/vectors/kernels.c", tmp_path / "recovered.c"
    done = gimlet("recover", source, "--after", "optimized", "-o", recovered, "--", *flags.split())
    assert done.returncode == 0, done.stderr
    assert c_output(recovered, tmp_path / "after") == c_output(source, tmp_path / "before")
