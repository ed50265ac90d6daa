"""The shapes that control flow comes back in, and how statements are laid out."""

import re
import subprocess

import pytest

DRIVER = """\
      PROGRAM MAIN
      DO 1 I = -2, 9
         K = 0
         CALL S(I, K)
         PRINT *, K
    1 CONTINUE
      END
"""


def program(body):
    """A subroutine S(N, K) and its driver. Each line of `body` is a statement, perhaps after a label."""
    lines = ["SUBROUTINE S(N, K)", *body.strip().splitlines(), "END"]
    fields = (re.fullmatch(r"\s*(\d*)\s*(.*)", line).groups() for line in lines)
    return "".join(f"{label:>5} {statement}\n" for label, statement in fields) + DRIVER


def shape(text):
    """The control statements of S, without their expressions, and = for each assignment."""
    routine = re.search(r"SUBROUTINE S\b.*?\n      END\n", text, re.DOTALL)[0].replace("\n     $", "")
    words = []
    for line in routine.splitlines()[1:-1]:
        statement = line[6:].strip()
        while statement != (flat := re.sub(r" ?\([^()]*\)", "", statement)):
            statement = flat
        statement = re.sub(r"^DO (\d+ )?\w+ = .*", "DO", statement)
        if not re.match("IMPLICIT|INTEGER|REAL|EXTERNAL|INTRINSIC", statement):
            words.append(re.sub(r"\w+ = .*", "=", statement))
    return "; ".join(words)


SHAPES = {
    "while from a block IF": ("""
        10 IF (K .LT. N) THEN
              K = K + 2
              GO TO 10
           END IF
           K = K*3""", "DO WHILE; =; END DO; ="),
    "while from two jumps": ("""
        10 IF (K .GE. N) GO TO 20
           K = K + 2
           GO TO 10
        20 CONTINUE""", "DO WHILE; =; END DO"),
    "test at the bottom": ("""
        10 K = K + 2
           IF (K .LT. N) GO TO 10
           K = K*3""", "DO WHILE; =; IF EXIT; END DO; ="),
    "else if": ("""
           IF (N .EQ. 1) THEN
              K = 4
           ELSE IF (N .EQ. 2) THEN
              K = 5
           ELSE
              K = 6
           END IF""", "IF THEN; =; ELSE IF THEN; =; ELSE; =; END IF"),
    "a loop that ends a branch is no early return": ("""
           IF (N .GT. 3) THEN
              DO 10 I = 1, N
                 K = K + I
        10    CONTINUE
           ELSE
              K = 2
           END IF""", "IF THEN; DO; =; END DO; ELSE; =; END IF"),
    "else from jumps": ("""
           IF (N .GT. 3) GO TO 10
           K = 1
           GO TO 20
        10 K = 2
        20 K = K + N""", "IF THEN; =; ELSE; =; END IF; ="),
    "nested IFs stay nested": ("""
           IF (N .GT. 1) THEN
              IF (N .LT. 5) K = 1
           END IF
           K = K + N""", "IF THEN; IF =; END IF; ="),
    "tests join to remove a jump": ("""
           IF (N .LT. 1) GO TO 10
           IF (N .GT. 5) GO TO 10
           K = 1
           GO TO 20
        10 K = 2
        20 K = K + N""", "IF THEN; =; ELSE; =; END IF; ="),
    "guards": ("""
           IF (N .LT. 0) THEN
              K = -1
              RETURN
           END IF
           IF (N .EQ. 0) RETURN
           DO 10 I = 1, N
              K = K + I
        10 CONTINUE
           K = K*2""", "IF THEN; =; RETURN; END IF; IF RETURN; DO; =; END DO; ="),
    "exit and cycle": ("""
           DO 10 I = 1, 9
              IF (I .EQ. 2) GO TO 10
              K = K + I
              IF (I .GT. N) GO TO 20
              K = K + 1
        10 CONTINUE
        20 K = K*2""", "DO; IF CYCLE; =; IF EXIT; =; END DO; ="),
    "an exit path moves into its loop": ("""
           DO 10 I = 1, 5
              IF (I .EQ. N) GO TO 20
              K = K + I
        10 CONTINUE
           K = K*2
           RETURN
        20 K = -K""", "DO; IF THEN; =; RETURN; END IF; =; END DO; ="),
    "exits that meet again": ("""
        10 K = K + 1
           IF (K .EQ. N) GO TO 20
           IF (K .LT. 5) GO TO 10
           K = 100
           GO TO 30
        20 K = -K
        30 K = K*2""", "DO WHILE; =; IF THEN; =; EXIT; END IF; IF THEN; =; EXIT; END IF; END DO; ="),
    "a search that would need a flag": ("""
           DO 10 I = 1, 5
              IF (I .EQ. N) GO TO 20
        10 CONTINUE
           I = 0
        20 K = I""", "DO; IF GO TO 20; END DO; =; ="),
    "an exit path that sets an outer DO variable": ("""
           DO 20 I = 1, 3
              DO 10 J = 1, 3
                 IF (I*J .EQ. N) GO TO 30
        10    CONTINUE
        20 CONTINUE
           RETURN
        30 I = I + J
           K = I""", "DO; DO; IF GO TO 30; END DO; END DO; RETURN; =; ="),
    "the next iteration of an outer loop": ("""
           DO 20 I = 1, 4
              DO 10 J = 1, 4
                 IF (I + J .EQ. N) GO TO 20
        10    CONTINUE
              K = K + I
        20 CONTINUE""", "DO; DO; IF GO TO 20; END DO; =; CONTINUE; END DO"),
}

IRREDUCIBLE = """
       IF (N .GT. 3) GO TO 20
    10 K = K + 1
    20 K = K + 2
       IF (K .LT. 9) GO TO 10
"""


@pytest.mark.parametrize("name", SHAPES)
def test_shape(roundtrip, name):
    body, expected = SHAPES[name]
    assert shape(roundtrip(program(body))) == expected


@pytest.mark.parametrize("name", SHAPES)
def test_strict_output_is_standard(roundtrip, name):
    text = roundtrip(program(SHAPES[name][0]), gimlet_flags=["--strict"])
    assert not re.search("END DO|WHILE|EXIT|CYCLE", text)
    translated = subprocess.run(["f2c"], input=text, capture_output=True, text=True)
    assert translated.returncode == 0, translated.stderr


def test_irreducible_loop_keeps_its_label(roundtrip):
    assert re.search(r"GO TO [12]0\n", roundtrip(program(IRREDUCIBLE)))


def test_arms_keep_their_order_and_polarity(roundtrip):
    text = roundtrip(program("""
        IF (N .GT. 3) THEN
           K = 1
        ELSE
           K = 2
        END IF"""))
    assert re.search(r"IF \(N \.GT\. 3\) THEN\s+K = 1\s+ELSE\s+K = 2", text)


def test_lines_are_noted_when_they_change(recover):
    text = recover(program("K = 1\nIF (N .GT. 3) K = 2\nK = K + N"), gimlet_flags=["--lines"])
    assert re.search(r"C     line 2\n +K = 1\nC     line 3\n +IF .*\nC     line 4\n +K = K \+ N", text)


def continued(statement):
    return "      " + "\n     $".join(statement[at:at + 66] for at in range(0, len(statement), 66)) + "\n"


@pytest.mark.parametrize("padding", range(4))
def test_split_literals_keep_their_value(roundtrip, padding):
    words = "x" * padding + "it''s,  (a)   " * 20
    source = (continued(f"PRINT '(A)', '{words}'") + continued("PRINT 10") + continued("PRINT 10")
              + "   10" + continued(f"FORMAT (1X, {len(words) + 1}H'{words}, '{words}')")[5:] + "      END\n")
    text = roundtrip(source)
    assert max(map(len, text.splitlines())) == 72
    assert text.count("FORMAT") == 1


def test_long_statements_break_before_operators(roundtrip):
    terms = " + ".join(f"MOD(N + {i}, {i + 100})" for i in range(1, 30))
    text = roundtrip("      SUBROUTINE S(N, K)\n" + continued(f"K = {terms}") + "      END\n" + DRIVER)
    continuations = [line[6:].strip() for line in text.splitlines() if line[5:6] == "$"]
    assert continuations and all(line.startswith("+ MOD(") for line in continuations)


LONG = {
    "else if": ("IF (N .EQ. 0) THEN\nK = 1\n", "ELSE IF (N .EQ. {0}) THEN\nK = {0}\n", "END IF", "ELSE IF"),
    "guards": ("", "IF (N .EQ. {0}) RETURN\nK = K + {0}\n", "", "IF (N"),
    "loops": ("", "{0} K = K + 1\nIF (K .LT. N) GO TO {0}\n", "", "DO WHILE"),
    "jumps to one label": ("", "IF (N .EQ. {0}) GO TO 99999\nK = K + {0}\n", "99999 K = -K", "IF (N"),
}


@pytest.mark.parametrize("name", LONG)
def test_long_routines(recover, name):
    before, each, after, mark = LONG[name]
    count = 3000
    text = recover(program(before + "".join(each.format(i + 1) for i in range(count)) + after))
    assert text.count(mark) == count
    assert max(map(len, text.splitlines())) <= 72
