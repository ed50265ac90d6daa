"""Rarer forms from old programs compile again, compute the same, and read as they were written."""

import re

import pytest


def statements(text):
    """Without blanks, labels and continuation marks."""
    return [line[6:].replace(" ", "") for line in re.sub(r"\n {5}\S", "", text).splitlines()]


def test_powers_of_two_and_shifts(roundtrip):
    sources = ["K = 2**(N - 1)", "K = 4**N", "K = 16**(2*N - 5) - 1", "K = 8**(-N)", "K = 2**N/2",
               "X = 2**(N + 1)", "K = ISHFT(77, N)", "K = ISHFT(K, -N)", "K = ISHFTC(K, N + 4, 8)"]
    body = "".join(f"      {source}\n      PRINT *, K, X\n" for source in sources)
    text = roundtrip(f"      X = 0\n      DO N = -2, 4\n{body}      END DO\n      END\n")
    assert "MERGE" not in text
    assert {"K=2**(N-1)", "K=4**N", "K=8**(-N)", "K=2**N/2", "K=ISHFT(K,-N)"} <= set(statements(text))


def test_short_kinds(roundtrip):
    text = roundtrip("""
        INTEGER*2 I
        LOGICAL*1 L, M
        DATA I /3/, M /.FALSE./
        L = .TRUE.
        PRINT *, I + I, L, M
        END
        """)
    assert "_" not in text


@pytest.mark.parametrize("step", ["1", "2"])
def test_extended_range_that_cannot_go_inside_its_loop(roundtrip, step):
    text = roundtrip(f"""
              K = 0
              DO 20 I = 1, 5, {step}
                 IF (I .EQ. 3) GO TO 50
           10    PRINT *, I
           20 CONTINUE
              DO 30 I = 1, 2
           30 K = K + I
              STOP
           50 I = I + 1
              GO TO 10
              END
        """)
    assert "DOI=1,2" in statements(text)


@pytest.mark.parametrize("flags", [[], ["-O2"]])
def test_character_values_that_need_a_variable(roundtrip, flags):
    text = roundtrip("""
        CHARACTER TAG*5, A*3, S*8, DIGIT*4
        TAG(A) = A // 'xy'
        K = 2
        S = 'abcdefg'
        PRINT *, TAG('q'), TAG(S(2:K)), (TAG(S(I:I+3)), I = 1, 3)
        S = TAG(S) // TAG(S(K:))
        IF (S(1:K) .EQ. 'zz' .OR. DIGIT(K) .NE. 'c') PRINT *, S
        END
        CHARACTER*4 FUNCTION DIGIT(K)
        DIGIT = CHAR(48 + K)
        END
        """, flags=flags)
    assert "(S(I:I+2)//'xy',I=1,3)" in "".join(statements(text))


def test_a_function_whose_result_cannot_matter_is_not_called_as_a_subroutine(roundtrip):
    text = roundtrip("""
        K = 0*NEXT() + 1
        PRINT *, K, NEXT()
        END
        FUNCTION NEXT()
        DATA N /0/
        N = N + 1
        NEXT = N
        END
        """)
    assert "CALL" not in text


def test_mutual_recursion(roundtrip):
    text = roundtrip("""
        CALL PING(3)
        END
        RECURSIVE SUBROUTINE PING(N)
        EXTERNAL PONG
        K = N
        IF (N .GT. 0) CALL RELAY(PONG, N - 1)
        CALL SHOW(K)
        END
        RECURSIVE SUBROUTINE RELAY(NEXT, N)
        CALL NEXT(N)
        END
        RECURSIVE SUBROUTINE PONG(N)
        CALL PING(N)
        END
        SUBROUTINE SHOW(K)
        PRINT *, K
        END
        """, build_flags=["-fcheck=recursion"])
    assert re.findall(r"RECURSIVE SUBROUTINE (\w+)", text) == ["PING", "RELAY", "PONG"]


def test_unix_library(roundtrip):
    text = roundtrip("""
        CHARACTER*8 S
        REAL T(2)
        CALL SYSTEM_CLOCK(I)
        X = ETIME(T) + SECOND()
        CALL GETENV('NO_SUCH_NAME', S)
        CALL SRAND(7)
        A = RAND()
        B = RAND()
        PRINT *, S, B - A, IRAND(), X .GE. 0
        END
        """)
    assert "ETIME(T)" in text


def test_a_file_that_reads_as_one_comment_draws_a_warning(gimlet, tmp_path):
    (tmp_path / "mac.f").write_bytes(b"C     Lines end in CR.\r      PRINT *, 1\r      END\r")
    done = gimlet("recover", "mac.f")
    assert (done.returncode, done.stdout) == (0, "")
    assert "no program unit" in done.stderr
