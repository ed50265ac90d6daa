"""Array sections, whole-array assignment and the reducing intrinsics."""

import re

import pytest

pytestmark = pytest.mark.parametrize("level", ["-O0", "-O2"])

DRIVER = """
      PROGRAM DRIVER
      REAL A(5,6), B(12)
      INTEGER IW(6)
      DATA IW /3, 9, -2, 9, -2, 4/
      DO I = 1, 12
         B(I) = MOD(7*I, 5) - 1.5
      END DO
      DO J = 1, 6
         DO I = 1, 5
            A(I,J) = I + 10*J
         END DO
      END DO
      CALL WORK(A, 5, B, IW, 4, 2)
      PRINT *, A, B, IW
      END
      SUBROUTINE TWICE(X, N)
      REAL X(N)
      DO I = 1, N
         X(I) = 2*X(I)
      END DO
      PRINT *, X
      END
      SUBROUTINE WORK(A, LDA, B, IW, N, K)
      REAL A(LDA,*), B(*), H(2,3), G(2,3), V(0:5)
      INTEGER IW(6)
      LOGICAL L(3)
"""


@pytest.fixture
def work(roundtrip, level):
    """Round-trips statements on the driver's arrays; returns them as recovered, without blanks."""
    def run(*statements):
        body = "".join(f"      {statement}\n" for statement in statements)
        text = roundtrip(f"{DRIVER}{body}      END\n", flags=[level])
        text = re.search(r"SUBROUTINE WORK.*?\n +END\n", text, re.DOTALL)[0]
        return re.sub(r"\n     \S", "", text).replace(" ", "").split("\n")
    return run


def assert_kept(work, *statements):
    recovered = work(*statements)
    assert not any(line.startswith("DO") for line in recovered), recovered
    for statement in statements:
        assert statement.startswith("PRINT") or statement.replace(" ", "") in recovered, " ".join(recovered)


def test_sections_are_assigned(work):
    assert_kept(work, "B(K:N) = 0.5", "IW(1:3) = 0", "A(1:N,K) = A(1:N,K) + A(1:N,N)",
                "A(1:N,K:N) = -A(1:N,K:N)", "H = A(K:K+1,N:N+2)", "B(1:N:2) = 1.5", "A(K,1:3) = H(2,1:3)",
                "B(N:K) = 9.5", "B(5:8) = ABS(A(N,1:4))", "B(12:9:-K) = 3.5", "A(5,1:N:K) = 4.5")


def test_whole_arrays_are_assigned(work):
    assert_kept(work, "H = 0", "G = H", "V = B(1:6)", "IW = 0", "L = .FALSE.", "H = G + 1.5",
                "PRINT *, H, V, L")


def test_overlapping_sections(work):
    assert_kept(work, "B(2:5) = B(1:4)", "B(1:N) = B(K:K+N-1)", "B(1:6) = B(6:1:-1)",
                "A(1:2,1:3) = A(K:K+1,K:K+2)")


def test_scalar_is_read_before_the_section_changes(work):
    recovered = work("A(K:N,K-1) = A(K,K-1)*B(1:N-K+1)")
    assert any(line.startswith("A(K:N,K-1)=") for line in recovered)


def test_sections_as_arguments(work):
    assert_kept(work, "CALL TWICE(B(K:N), 3)", "CALL TWICE(A(K,1:N), N)", "CALL TWICE(A(1:2,K:N), 6)",
                "CALL TWICE(B(1:N) + 1.5, N)")


def test_reductions(work):
    assert_kept(work, "I = MAXLOC(B(K:2*N), 1)", "J = MINLOC(IW, 1)", "X = ABS(MAXVAL(B(K:N)))",
                "Y = MINVAL(A(1:N,K:N))", "M = MAXVAL(IW)", "Z = SUM(A(K,1:N))", "IW(1) = PRODUCT(IW(2:N))",
                "IW(2) = MAXLOC(ABS(B(N:K)), 1)", "PRINT *, I, J, X, Y, M, Z")


def test_reduction_is_evaluated_once(work):
    recovered = work("B(1:N) = B(1:N)/MAXVAL(B(1:N))", "IF (MINVAL(IW) .LT. MAXVAL(IW)) B(9) = 0")
    assert sum(line.count("MAXVAL(") for line in recovered) == 2


def test_other_array_statements_become_loops(work):
    recovered = work("WHERE (A(1:N,K) .GT. 22) A(1:N,N) = 0", "IW(1) = SUM(IW, IW .GT. 0)",
                     "IW(2) = MAXLOC(IW, 1, BACK=.TRUE.)", "H = TRANSPOSE(A(1:3,K:K+1))",
                     "IF (ANY(A(K,1:N) .GT. 30)) IW(3) = COUNT(IW .GT. 3)", "PRINT *, H")
    assert any(line.startswith("DO") for line in recovered)
