"""Headings, entries, ASSIGN, switches, shared storage and initial values survive recovery."""

import re
import shutil
import subprocess

import pytest

PROGRAMS = {
    "results": """
      PROGRAM RESULT
      CHARACTER*7 PAD, WRAP
      CHARACTER*1 FIRST
      COMPLEX TWICE
      INTEGER FACT, ZERO, PLAIN
      LOGICAL ODD
      EXTERNAL PAD
      PRINT *, PAD('AB'), FIRST('XY'), TWICE((1.,2.)), FACT(5), ZERO()
      PRINT *, ODD(3), PLAIN(2), VIA(), WRAP(PAD)
      END
      CHARACTER*(*) FUNCTION PAD(S)
      CHARACTER*(*) S
      PAD = S
      PAD(LEN(PAD):) = '|'
      END
      CHARACTER*7 FUNCTION WRAP(G)
      CHARACTER*7 G
      WRAP = G('Q')
      END
      CHARACTER FUNCTION FIRST(S)
      CHARACTER*2 S
      FIRST = S
      END
      COMPLEX FUNCTION TWICE(Z)
      COMPLEX Z
      TWICE = Z + Z
      END
      RECURSIVE INTEGER FUNCTION FACT(N) RESULT(K)
      K = 1
      IF (N .GT. 1) K = N*FACT(N - 1)
      END
      INTEGER FUNCTION PLAIN(N) RESULT(K)
      K = N + 1
      END
      INTEGER FUNCTION ZERO(); ZERO = 0; END
      LOGICAL FUNCTION ODD(N)
      ODD = MOD(N, 2) .EQ. 1
      END
      FUNCTION VIA()
      CALL SET(VIA)
      END
      SUBROUTINE SET(X)
      X = 2.5
      END
    """,
    "entries": """
      PROGRAM ENTS
      REAL A(2,3)
      CHARACTER*4 UP, DOWN
      DATA A /1., 2., 3., 4., 5., 6./
      CALL ONE(A, 2)
      CALL TWO(2, A, 'TEXT')
      CALL THREE
      CALL FOUR
      CALL FIVE(0)
      CALL LAST
      PRINT *, F(2.), G(3.), K(4), UP(), DOWN('Z')
      CALL JUMPY(1, *10)
      PRINT *, 'STAYED'
   10 CALL OTHER(*20, 2, *30)
   20 PRINT *, 'TWENTY'
   30 PRINT *, 'THIRTY'
      END
      SUBROUTINE ONE(A, N)
      REAL A(N,*)
      CHARACTER*(*) S
      SAVE M
      M = 0
      PRINT *, A(2,2)
      RETURN
      ENTRY TWO(N, A, S)
      IF (A(1,3) .GT. 0.) THEN
         PRINT *, A(1,3), S, LEN(S)
      ELSE
         PRINT *, 'NONE'
      END IF
      ENTRY THREE
      ENTRY FOUR
   10 M = M + 1
      IF (MOD(M, 3) .NE. 0) GO TO 10
      PRINT *, M
      RETURN
      ENTRY FIVE(N)
      GO TO 10
      ENTRY LAST
      END
      FUNCTION F(X)
      F = X
      RETURN
      ENTRY G(X)
      G = -X
      RETURN
      ENTRY K(I)
      K = I*I
      END
      CHARACTER*4 FUNCTION UP()
      CHARACTER*4 DOWN
      CHARACTER C
      UP = 'UP'
      RETURN
      ENTRY DOWN(C)
      DOWN = C // 'D'
      END
      SUBROUTINE JUMPY(I, *)
      ENTRY OTHER(*, I, *)
      RETURN I
      END
    """,
    "entries_with_strings_and_recursion": """
      PROGRAM MORE
      CHARACTER*6 CF, CG
      CHARACTER*3 NAMES(2,2)
      EXTERNAL CF
      REAL A(3,3)
      INTEGER R, R2
      CHARACTER*3 REV
      DATA NAMES/'A','B','C','D'/, A/9*1./
      PRINT *, CF('AB'), CG('X')
      CALL PASS('TEXT', CF)
      CALL E2(NAMES, 2)
      CALL E1(A, 3, 2)
      CALL E3(7)
      PRINT *, R(4), R2(2), REV(2), KZ(1), KZ(0), KY(0)
      CALL DOWN(3)
      CALL ASGN(K)
      CALL ASG2
      END
      CHARACTER*(*) FUNCTION CF(S)
      CHARACTER*(*) S, CG
      CF = S
      RETURN
      ENTRY CG(S)
      CG = S // S
      CG(LEN(CG):) = '!'
      END
      SUBROUTINE PASS(S, G)
      CHARACTER*(*) S
      CHARACTER*6 G
      EXTERNAL G
      PRINT *, S
      CALL USE(G)
      END
      SUBROUTINE USE(G)
      CHARACTER*6 G
      PRINT *, G('Q')
      END
      SUBROUTINE E1(A, N, L)
      REAL A(L:N+L-1,*)
      CHARACTER*(*) C(N,N)
      DO 10 I = L, L+2
   10 PRINT *, A(I,2)
      RETURN
      ENTRY E2(C, N)
      DO 20 I = 1, N
   20 PRINT *, C(I,2)
      RETURN
      ENTRY E3(MAX)
      GO TO (30, 40), MAX
   30 PRINT *, MAX0(MAX, 3), AMAX1(REAL(MAX), 2.)
   40 END
      RECURSIVE INTEGER FUNCTION R(N) RESULT(K)
      INTEGER K2
      K = 0
      IF (N .GT. 0) K = N + R(N-1)
      RETURN
      ENTRY R2(N) RESULT(K2)
      K2 = R(N)*2
      END
      RECURSIVE CHARACTER*3 FUNCTION REV(N) RESULT(S)
      S = 'ABC'
      IF (N .GT. 0) S = REV(N-1)
      S(N+1:N+1) = 'X'
      END
      FUNCTION KZ(I)
      KZ = 0
      IF (I .GT. 0) THEN
        KZ = 1; RETURN
      END IF
      END
      FUNCTION KY(I)
      KY = 0
      END
      RECURSIVE SUBROUTINE DOWN(N)
      IF (N .GT. 0) CALL DOWN(N-1)
      PRINT *, N
      END
      SUBROUTINE ASGN(K)
      SAVE
      ASSIGN 10 TO K
      GO TO K
   10 PRINT *, 'TEN'
      RETURN
      ENTRY ASG2
      ASSIGN 20 TO J
      DO 30 I = 1, 3
      GO TO J, (20, 25)
   20 ASSIGN 25 TO J
      PRINT *, 'A'
   25 PRINT *, I
   30 CONTINUE
      END
    """,
    "alternate_returns": """
      PROGRAM ALT
      EXTERNAL PICK
      CHARACTER*2 S
      S = 'AB'
      DO 30 I = 0, 3
         CALL PASS(PICK, I, *10)
         CALL NEVER(*10)
         CALL TEXT(S // 'C', I, *20)
         CALL NEVER(*5)
    5    PRINT *, 'FELL'
   10    PRINT *, 'TEN'
   20    PRINT *, 'TWENTY'
   30 CONTINUE
      END
      SUBROUTINE PASS(P, I,
     +                *)
      CALL P(I, *10, *20)
   10 RETURN
   20 RETURN 1
      END
      SUBROUTINE PICK(I, *, *)
      RETURN I
      END
      SUBROUTINE NEVER(*)
      END
      SUBROUTINE TEXT(S, I, *)
      CHARACTER*(*) S
      IF (S(3:3) .EQ. 'C' .AND. I .EQ. 1) RETURN 1
      END
    """,
    "assign": """
      PROGRAM ASG
      COMMON /JUMPS/ KEPT
      ASSIGN 10 TO KEPT
      ASSIGN 100 TO IFMT
      ASSIGN 40 TO NEVER
      GO TO KEPT
   10 WRITE (*, IFMT) 1
      ASSIGN 110 TO IFMT
      ASSIGN 20 TO NEXT
      N = 0
   15 N = N + 1
      GO TO NEXT, (20, 30)
   20 WRITE (*, IFMT) N
      IF (N .EQ. 2) ASSIGN 30 TO NEXT
      GO TO 15
   30 NEXT = 7
      PRINT *, NEXT
      STOP
   40 PRINT *, 'UNREACHED'
  100 FORMAT (' FIRST', I2)
  110 FORMAT (' IT''S', I3)
      END
    """,
    "computed_goto": """
      PROGRAM CGO
      N = 0
      DO 40 I = 0, 5
         GO TO (10, 30, 10, 20) NEXT(N)
         PRINT *, 'OUT'
   10    PRINT *, 'TEN'
   20    PRINT *, 'TWENTY'
   30    GO TO (40, 40), I
         PRINT *, 'THIRTY'
   40 CONTINUE
      END
      FUNCTION NEXT(N)
      NEXT = N
      N = N + 1
      END
    """,
    "select_case": """
      PROGRAM SEL
      CHARACTER*3 WORDS(6)
      DATA WORDS /'A', 'BOB', 'Q', 'ZZ', '0', 'X'/
      N = -2
      DO I = 1, 6
         SELECT CASE (NEXT(N))
         CASE (:-1, 7:)
            PRINT *, 'FAR'
         CASE (2:4, 0)
            PRINT *, 'NEAR'
         CASE DEFAULT
            PRINT *, 'OTHER'
         END SELECT
         SELECT CASE (WORDS(I))
         CASE ('A':'C', 'ZZ')
            PRINT *, 'EARLY'
         CASE DEFAULT
            PRINT *, 'NONE'
         CASE ('Q')
            PRINT *, 'QUEUE'
         CASE (:'9')
            PRINT *, 'DIGIT'
         END SELECT
         SELECT CASE (WORDS(I)(1:1))
         CASE ('A':'C', 'X')
            PRINT *, 'LETTER'
         CASE ('Y':)
            PRINT *, 'LATE'
         END SELECT
         SELECT CASE (WORDS(I))
         CASE ('A', 'B')
            PRINT *, 'SHORT'
         CASE ('X')
            PRINT *, 'EX'
         END SELECT
         SELECT CASE (I .GT. 2)
         CASE (.TRUE.)
            PRINT *, 'BIG'
         CASE (.FALSE.)
            PRINT *, 'SMALL'
         END SELECT
      END DO
      END
      FUNCTION NEXT(N)
      NEXT = N
      N = N + 2
      END
    """,
    "storage": """
      PROGRAM STORE
      DOUBLE PRECISION D
      COMMON /PADDED/ I, D, UNUSED, J
      COMMON A, B, K
      REAL W(10), M(0:2,-1:1), COL(3)
      COMPLEX Y(2), Z(2)
      CHARACTER LINE*10, PART(2)*3, TAIL*4
      EQUIVALENCE (W(2), B), (M(1,0), COL(2)), (Y, M), (Z, M(1,-1))
      EQUIVALENCE (LINE(3:), PART(1)(2:)), (LINE(9:), TAIL)
      I = 1
      D = 2D0
      J = 3
      DO 10 N = 1, 10
   10 W(N) = N
      K = 9
      DO 20 N = 0, 8
   20 M(MOD(N,3),N/3-1) = N
      TAIL = 'WXYZ'
      LINE = 'ABCDEFGHIJ'
      PRINT *, A, B, COL, Y, Z, PART, TAIL
      CALL PEEK
      CALL PEEK
      END
      SUBROUTINE PEEK
      DOUBLE PRECISION E
      COMMON /PADDED/ L, E, N(2)
      COMMON X(2), K, REST(7)
      EQUIVALENCE (KOUNT, KOPY)
      LOGICAL SEEN
      SAVE KOUNT, TOTAL
      DATA SEEN /.FALSE./
      IF (.NOT. SEEN) KOUNT = 0
      IF (.NOT. SEEN) TOTAL = 0.
      SEEN = .TRUE.
      KOUNT = KOUNT + 1
      TOTAL = TOTAL + REST(7)
      PRINT *, L, E, N(2), X, K, KOPY, TOTAL
      END
    """,
    "data": """
      PROGRAM INIT
      INTEGER Q(-2:9), GRID(6,3), LONG(400)
      DOUBLE PRECISION D(3)
      COMPLEX Z(2)
      LOGICAL L(3)
      CHARACTER*4 C(4), S*8
      REAL BIG(1000), PAIR(4)
      INTEGER BITS(4)
      EQUIVALENCE (PAIR, BITS)
      DATA Q(0) /-4/, (Q(I), I = 3, 8) /5*7, 1/
      DATA ((GRID(I,J), I = 2, 6), J = 1, 3, 2) /7*1, 2, 3, 4/
      DATA (LONG(I), I = 1, 400, 2) /200*123456/
      DATA (LONG(I), I = 2, 400, 2) /200*-654321/
      DATA D /0.1D0, -1D-300, 0.1/, Z /(1.,-2.), (-0.5,0.)/
      DATA L /2*.TRUE., .FALSE./, C(2), C(4) /'IT''S', 'A'/
      DATA S /'TEXT'/, BIG /999*1.5, -2./, NOUGHT /0/
      DATA PAIR(1) /1.5/, BITS(2) /-7/, PAIR(4) /-3./
      PRINT *, Q(0), (Q(I), I = 3, 8), GRID(2,1), GRID(6,3), LONG
      PRINT *, D, Z, L, C(2), C(4), S, BIG(999), BIG(1000), NOUGHT
      PRINT *, PAIR(1), BITS(2), PAIR(4)
      END
    """,
    "data_as_bits": """
      INTEGER SMALL(2), LARGE(2), TEXT(2)
      DOUBLE PRECISION LIMITS(2)
      EQUIVALENCE (LIMITS(1), SMALL(1)), (LIMITS(2), LARGE(1))
      CHARACTER NL, BREAK*2, W*8, PARTS(2)*4
      EQUIVALENCE (W, PARTS)
      PARAMETER (NL = CHAR(10), LEAST = -2147483647 - 1)
      DATA SMALL /0, 1048576/, LARGE /-1, 2146435071/
      DATA TEXT /4HABCD, 2HEF/, WORD /4HWXYZ/, PARTS /'AB', 'CD'/
      DATA BREAK /NL/, LOWEST /LEAST/, ZERO /-0./
      PRINT *, LIMITS, W, ICHAR(BREAK(1:1)), LOWEST, ZERO
      PRINT '(3A4)', TEXT, WORD
      END
    """,
    "block_data": """
      PROGRAM BLOCKS
      EXTERNAL FIRST
      COMMON /A/ N(3) /B/ X, Y /C/ K(4)
      PRINT *, N, Y, K(2), K(4)
      END
      BLOCK DATA FIRST
      COMMON /A/ I, J(2)
      DATA I, J /1, 2, 3/
      END
      BLOCK DATA
      COMMON /B/ I, J /C/ K(4)
      REAL J
      EQUIVALENCE (K(2), L), (K(4), M)
      DATA J /2.5/, L /6/, M /8/
      END
    """,
    "procedures": """
      PROGRAM PROCS
      INTRINSIC COS
      EXTERNAL HALF, SHOW, SIN
      REAL V(2,0:2)
      COMMON /SIZE/ M
      DATA V /1., 2., 3., 4., 5., 6./
      M = 2
      CALL RELAY(COS, SHOW)
      CALL RELAY(HALF, SHOW)
      CALL RELAY(SIN, SHOW)
      CALL SHAPES(V, V, V, 0, 2)
      END
      SUBROUTINE RELAY(F, S)
      EXTERNAL F, S
      CALL APPLY(F, S)
      END
      SUBROUTINE APPLY(F, S)
      CALL S(F(0.))
      END
      SUBROUTINE SHOW(X)
      PRINT *, X
      END
      FUNCTION HALF(X)
      HALF = X + .5
      END
      FUNCTION SIN(X)
      SIN = X + 7.
      END
      SUBROUTINE SHAPES(A, B, IDLE, LOW, N)
      COMMON /SIZE/ M
      REAL A(M,LOW:N), B(-1:N-2,LOW+1:*), IDLE(N,N)
      PRINT *, A(2,1), B(0,3)
      END
    """,
}
# f2c rejects the originals: for Fortran 90 or a misaligned COMMON.
BEYOND_F2C = {"results", "entries_with_strings_and_recursion", "select_case", "storage"}


def squeezed(text):
    """One statement to a line, without blanks."""
    return re.sub(r"\n     \S", "", text).replace(" ", "")


@pytest.mark.parametrize("name", PROGRAMS)
def test_behaves_the_same(roundtrip, name):
    assert "IMPLICIT NONE" in roundtrip(PROGRAMS[name])


@pytest.mark.skipif(not shutil.which("flang-22"), reason="needs flang-22")
@pytest.mark.parametrize("name", PROGRAMS)
def test_behaves_the_same_under_flang(roundtrip, name):
    assert "IMPLICIT NONE" in roundtrip(PROGRAMS[name], compiler="flang-22")


@pytest.mark.skipif(not shutil.which("f2c"), reason="needs f2c")
@pytest.mark.parametrize("name", sorted(set(PROGRAMS) - BEYOND_F2C))
def test_strict_output_suits_f2c(recover, name):
    text = recover(PROGRAMS[name], gimlet_flags=["--strict"])
    assert "IMPLICIT" not in text
    done = subprocess.run(["f2c"], input=text, capture_output=True, encoding="latin-1", timeout=60)
    assert done.returncode == 0, done.stderr + text


@pytest.mark.parametrize("name, statements", [
    ("results", ["CHARACTER*(*)FUNCTIONPAD(S)", "RECURSIVEINTEGERFUNCTIONFACT(N)RESULT(K)",
                 "INTEGERFUNCTIONPLAIN(N)", "INTEGERFUNCTIONZERO()"]),
    ("entries", ["ENTRYTWO(N,A,S)", "REALA(N,*)", "ENTRYOTHER(I,*,*)", "SAVEM"]),
    ("alternate_returns", ["SUBROUTINEPASS(P,I,*)", "SUBROUTINENEVER(*)", "SUBROUTINEPICK(I,*)",
                           "CALLNEVER(*5)", "RETURNI"]),
    ("entries_with_strings_and_recursion", ["INTEGERFUNCTIONKZ(I)", "INTEGERFUNCTIONKY(I)", "CHARACTER*6G"]),
    ("select_case", ["ELSEIF(WORDS(I).EQ.'Q')THEN"]),
    ("assign", ["ASSIGN20TONEXT", "GOTONEXT,(20,30)"]),
    ("computed_goto", ["GOTO(10,30,10,20),NEXT(N)"]),
    ("storage", ["COMMON/PADDED/I,D,UNUSED,J", "COMMONX,K,REST"]),
    ("data", ["DATABIG/999*1.5,-2.0/", "DATA(Q(I1),I1=3,8)/5*7,1/"]),
    ("block_data", ["BLOCKDATAFIRST", "BLOCKDATA", "DATAJ/2,3/"]),
    ("procedures", ["EXTERNALHALF,RELAY,SHAPES,SHOW,SIN", "INTRINSICCOS"]),
])
def test_reads_like_the_original(recover, name, statements):
    lines = squeezed(recover(PROGRAMS[name])).splitlines()
    assert [statement for statement in statements if statement not in lines] == []


def test_statements_stay_within_the_continuation_limit(recover):
    names = [f"V{number}" for number in range(400)]
    source = "".join(f"      COMMON /MANY/ {name}\n" for name in names) + "      END\n"
    for text in recover(source), recover(PROGRAMS["data"]):
        assert not re.search(r"(\n     \S.*){20}", text)


def test_common_that_a_routine_initialises_gets_a_block_data(roundtrip):
    text = roundtrip("""
      COMMON /A/ N /B/ X
      PRINT *, N, X
      END
      SUBROUTINE SETA
      COMMON /A/ V
      INTEGER V
      DATA V /3/
      END
      SUBROUTINE SETB
      COMMON /B/ V
      DATA V /1.5/
      END
    """)
    assert sorted(re.findall(r"BLOCK DATA (\w+)", text)) == ["BDA", "BDB"]


def test_large_local_of_a_recursive_routine_stays_on_the_stack(recover):
    text = recover("""
      RECURSIVE SUBROUTINE WALK(NEXT)
      REAL WORK(100000)
      CALL NEXT(WORK)
      END
    """)
    assert "RECURSIVE SUBROUTINE WALK(NEXT)" in text and "SAVE" not in text


@pytest.mark.parametrize("statements, construct", [
    (["SUBROUTINE S(A)", "VALUE A", "PRINT *, A"], "VALUE"),
    (["SUBROUTINE S(A)", "OPTIONAL A", "A = 1."], "OPTIONAL"),
    (["SUBROUTINE S(A) BIND(C)", "A = 1."], "BIND(C)"),
    (["SUBROUTINE S(A)", "REAL A(:)", "A(1) = 1."], "shape"),
    (["SUBROUTINE S(A)", "POINTER A", "A = 1."], "POINTER"),
    (["SUBROUTINE S", "VOLATILE A", "A = 1."], "VOLATILE"),
    (["SUBROUTINE S", "COMMON /C/ A", "BIND(C) /C/", "A = 1."], "BIND(C)"),
    (["MODULE M", "REAL A", "END MODULE", "SUBROUTINE S", "USE M", "A = 1."], "module variable"),
    (["MODULE M", "CONTAINS", "SUBROUTINE S", "END SUBROUTINE"], "module procedure"),
])
def test_refuses_what_fortran_77_cannot_declare(gimlet, tmp_path, statements, construct):
    (tmp_path / "modern.f").write_text("".join(f"      {line}\n" for line in [*statements, "END"]))
    done = gimlet("recover", "modern.f")
    assert done.returncode == 2 and construct in done.stderr, done.stderr
