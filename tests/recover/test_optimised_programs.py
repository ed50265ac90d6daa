"""Whole programs print the same when recovered after optimisation: I/O, strings, storage and calls."""

from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def optimised(gimlet, run_fortran, tmp_path):
    """Recovers a file after a pass, checks that it prints what the original does, and returns the text."""
    def run(path, flags="-O2", after="optimized"):
        done = gimlet("recover", path, "--after", after, "--", "-std=legacy", "-w", *flags.split(),
                      cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        expected = run_fortran(path.read_text())
        assert expected[1]
        assert run_fortran(done.stdout) == expected, done.stdout
        return done.stdout
    return run


@pytest.mark.parametrize("name, flags, after, phrases", [
    ("optimised/lists", "-O2", "optimized", ["READ (LINE, *) N, (IX(", "COMMON /NEXT_K/"]),
    ("optimised/lists", "-O0", "optimized", ["ERR=", "END="]),
    ("optimised/texts", "-O2", "optimized", ["U = '<' // S // '>'"]),
    ("optimised/storage", "-O2", "optimized", ["COMMON /C/ X, K, Y, L", "W(N)"]),
    ("optimised/calls", "-O3", "optimized", ["SUBROUTINE CHECK(K, *, *)", "BLOCK DATA"]),
    ("optimised/calls", "-O0", "optimized", ["SUBROUTINE MASTER_0_SEED("]),
    ("optimised/files", "-O2", "optimized", ["NAMELIST /NL/", "STOP 'DONE'"]),
    ("optimised/internals", "-O2", "optimized", ["MOD(", "EXPONENT("]),
    ("optimised/overlays", "-O1", "optimized", ["EQUIVALENCE"]),
    ("cases/assigned_goto", "-O2", "optimized", []),
    ("cases/entry_points", "-O2", "cfg", ["ENTRY ADD(X)"]),
])
def test_output_is_unchanged(optimised, name, flags, after, phrases):
    recovered = optimised(HERE / f"{name}.f", flags, after)
    assert [phrase for phrase in phrases if phrase not in recovered] == [], recovered


def test_a_fused_operation_gets_a_comment(gimlet, tmp_path):
    (tmp_path / "f.f").write_text("      FUNCTION F(A, B, C)\n      F = A*B - C\n      END\n")
    done = gimlet("recover", "f.f", "--after", "optimized", "--", "-O2", "-mfma", cwd=tmp_path)
    assert "rounding may differ" in done.stdout and "F = A*B - C" in done.stdout, done.stderr


def test_an_input_list_with_side_effects_is_refused(gimlet, tmp_path):
    (tmp_path / "r.f").write_text("""\
      SUBROUTINE R(A, M)
      REAL A(9)
      READ (5, *) A(1), A(NEXT(M)), A(2)
      END
      FUNCTION NEXT(M)
      M = M + 1
      NEXT = M
      END
""")
    done = gimlet("recover", "r.f", "--after", "optimized", "--", "-O2", cwd=tmp_path)
    assert done.returncode == 2 and not done.stdout
    assert "r.f:3: cannot recover R" in done.stderr and "an input list" in done.stderr


def test_an_allocatable_array_is_not_taken_for_a_buffer(gimlet, tmp_path):
    (tmp_path / "a.f").write_text("""\
      SUBROUTINE GROW(N, S)
      REAL, ALLOCATABLE :: A(:), B(:)
      ALLOCATE (A(1))
      A(1) = 1
      DO I = 2, N
         ALLOCATE (B(I))
         B = SUM(A)
         CALL MOVE_ALLOC(B, A)
      END DO
      S = SUM(A)
      END
""")
    done = gimlet("recover", "a.f", "--after", "optimized", "--", "-O2", cwd=tmp_path)
    assert done.returncode == 2 and "cannot recover GROW" in done.stderr and "allocatable" in done.stderr
