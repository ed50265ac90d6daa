"""Expressions, strings and DO loops come back as they were written, and compute the same."""

import pytest


def lines(text):
    return [line.strip() for line in text.splitlines()]


def test_temporaries_fold_into_their_uses(roundtrip):
    text = roundtrip("""
        PROGRAM P
        INTEGER A, B, C, FOO
        A = 2
        B = 7
        C = 1
        IF (FOO(A + B, C) .NE. 0) C = (B + 1)/A
        PRINT *, C
        END
        INTEGER FUNCTION FOO(I, J)
        FOO = I - J
        END
        """)
    assert "IF (FOO(A + B, C) .NE. 0) C = (B + 1)/A" in lines(text)


def test_a_call_runs_once_and_in_its_place(roundtrip):
    text = roundtrip("""
        PROGRAM P
        COMMON N
        TWICE(K) = K + K*N
        N = 1
        I = NEXT()**2 + ISIGN(NEXT(), -N)
        X = TWICE(NEXT()) + TWICE(N)*NEXT()
        IF (NEXT() - 9) 10, 20, 20
     10 PRINT *, 'LESS'
     20 PRINT *, I, X, N
        END
        FUNCTION NEXT()
        COMMON N
        N = N + 1
        NEXT = N
        END
        """)
    assert text.count("NEXT()") == 6


@pytest.mark.parametrize("statement", [
    "X = 0.1", "X = 1.0E-20", "X = 3.4028235E38", "X = 1234.5", "D = 0.1D0", "D = 0.10000000149011612D0",
    "D = 1.0D300", "I = -2147483647 - 1", "X = Y + (X + 1.0)", "X = -X*Y", "X = (X + Y)**2", "X = X**Y",
    "I = 2**J", "I = 2**ABS(J)",
    "I = EXPONENT(X)", "I = CEILING(X)", "I = 2**J - 1", "I = (-1)**J", "I = J**3",
    "I = SIGN(I, J)", "X = DIM(X, Y)", "I = MOD(I, J)",
    "X = MAX(X, Y, 1.0)", "X = REAL(I)/J", "D = DBLE(X)*Y", "I = NINT(X)", "Z = Z*X", "X = AIMAG(Z)",
    "L = MOD(I, 2) .EQ. 0", "L = .NOT.(X .LT. Y)", "L = I .GT. J .NEQV. L", "S = T(I:J)", "S(2:I) = 'it''s'",
    "S = T // 'AB' // T(1:1)", "L = S .LT. T", "I = INDEX(S, T(2:3))", "S(I:I) = CHAR(ICHAR(T(J:J)) - 32)",
    "A(I,J-2) = A(-1,0) + A(J-3,I)",
])
def test_a_statement_reads_as_written(roundtrip, statement):
    text = roundtrip(f"""
        PROGRAM P
        DOUBLE PRECISION D
        COMPLEX Z
        LOGICAL L
        CHARACTER S*8, T*4
        REAL A(-1:3,0:3)
        DATA I,J,X,Y,D,Z,L /2, 3, 1.5, 0.75, 0D0, (1.0, 2.0), .TRUE./
        DATA S, T, A /'abcdefgh', 'xbcw', 20*1.0/
        {statement}
        PRINT *, I, X, D, Z, L, S, A
        END
        """)
    assert statement in lines(text)


@pytest.mark.parametrize("control",
                         ["1, N", "N, 2, -1", "M, N, 2", "N, M, -3", "M, N, K", "1, 0, K", "9, 1, -4"])
def test_a_do_loop_keeps_its_control(roundtrip, control):
    text = roundtrip(f"""
        PROGRAM P
        CALL S(2, 9, 3)
        CALL S(9, 2, -1)
        END
        SUBROUTINE S(M, N, K)
        DO 10 I = {control}
     10 PRINT *, I
        PRINT *, I
        END
        """)
    assert f"DO I = {control}" in lines(text)


def test_automatic_arrays(roundtrip):
    text = roundtrip("""
        PROGRAM P
        CALL S(2, 3)
        END
        SUBROUTINE S(M, N)
        REAL W(MAX(M,N)), V(0:M,N)
        W(N) = 1
        V(M,N) = 2
        IF (M .GT. 3) RETURN
        PRINT *, W(N), V(M,N)
        END
        """)
    assert "W(MAX(M,N))" in text.replace(", ", ",") and "V(0:M,N)" in text


def test_a_variable_may_be_named_like_an_intrinsic(roundtrip):
    text = roundtrip("""
        PROGRAM P
        MAX = 3
        ABS = -2.0D0
        K = MAX0(MAX, 4)
        PRINT *, K, DABS(DBLE(ABS))
        END
        """)
    assert "K = MAX0(MAX, 4)" in lines(text)
