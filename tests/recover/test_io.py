"""I/O statements, STOP and PAUSE come back as single statements that do the same."""

import re

import pytest

both_levels = pytest.mark.parametrize("level", ["-O0", "-O2"])


def squeezed(text):
    """The statements on one line each, without blanks."""
    return re.sub(r"\n     \S", "", text).replace(" ", "")


@both_levels
def test_lists(roundtrip, level):
    text = squeezed(roundtrip("""
        PROGRAM LISTS
        REAL C(3,4), D(-1:5)
        CHARACTER*4 W(3), S*10
        INTEGER*2 SHORT
        LOGICAL L
        COMPLEX Z
        COMMON /SHARED/ E(2,2)
        DATA C /1,2,3,4,5,6,7,8,9,10,11,12/, D /7*2.5/
        DATA W /'ab', 'cd', 'ef'/, S /'0123456789'/, SHORT /7/
        L = .TRUE.
        Z = (1.0, -2.0)
        N = 3
        E(1,2) = 4
        PRINT *, C, D, W, E, L, Z, SHORT, 1, 2.5D0, 'it''s'
        PRINT *, N + 1, MAX(C(1,1), D(0), 0.5)
        PRINT *, S(2:N) // W(N), W(2)(1:1), S(:LEN_TRIM(S))
        PRINT *, IDIM(N, 1), 2**N, ISIGN(N, -1), .NOT. L
        PRINT *, ((C(I,J), I = 1, N), J = 2, 4), (C(2,J),J=4,1,-1)
        PRINT *, (D(I), I = -1, N, 2), (D(I), I = 1, 5, N)
        PRINT *, (I, (C(I,J), J = 1, I), 'x', I = 1, N)
        PRINT *, (D(I), I = N, 1), (W(I), I = 2, N)
        PRINT *, NEXT(N), N, (NEXT(N), K = 1, 2)
        PRINT *
        CALL SHOW(C, 3, 2, W, S)
        CALL FROM(C, -1, 1)
        END
        FUNCTION NEXT(N)
        N = N + 1
        NEXT = N
        END
        SUBROUTINE FROM(A, L, M)
        REAL A(L:M,L:M)
        PRINT *, A, (A(I,M), I = 0, M)
        END
        SUBROUTINE SHOW(A, M, N, W, S)
        REAL A(M,0:N)
        CHARACTER*(*) W(M), S
        PRINT *, A, W, S, (W(I), I = 1, N)
        PRINT *, ((A(I,J), J = 0, N), I = 1, M), (A(2,J), J = 1, N)
        PRINT *, ((A(I,J), I = 2, M), J = 1, N)
        END
        """, flags=[level]))
    assert "WRITE(*,*)C,D,W,E,L,Z,SHORT,1," in text
    assert "WRITE(*,*)A,W,S," in text
    assert text.count("WRITE") == 14
    assert not re.search(r"\bDO", text)


@both_levels
def test_conditions_and_function_bounds_in_lists(roundtrip, level):
    text = squeezed(roundtrip("""
        INTEGER K(4)
        DATA K /4, 3, 2, 1/
        DO N = 1, 4
        PRINT *, N .GT. 3 .OR. N .GT. 1 .AND. K(N) .GT. 2
        PRINT *, (N .EQ. 1 .OR. .NOT. N .LT. 4) .AND. SAME(N) .GT. 1
        PRINT *, (K(I), I = 1, INT(SAME(N)))
        END DO
        END
        FUNCTION SAME(N)
        SAME = N
        END
        """, flags=[level]))
    assert "IF(" not in text
    assert text.count("SAME(N)") == 3
    assert ":" not in text


@both_levels
def test_sections_and_array_expressions_in_lists(roundtrip, level):
    text = squeezed(roundtrip("""
        REAL C(3,4)
        INTEGER K(4)
        DATA C /1,2,3,4,5,6,7,8,9,10,11,12/, K /2,1,3,1/
        N = 3
        PRINT *, C(1:2,2:4), C(N,:), C(2:N,1)*2, K + N
        PRINT *, MAXVAL(C(:,N)), MINLOC(K, 1), SUM(K)
        READ *, K(2:K(1)+1)
        PRINT *, K
        END
        """, flags=[level], stdin="7 8\n"))
    assert text.count("WRITE") == 3


@both_levels
def test_formats(roundtrip, level):
    text = squeezed(roundtrip("""
              CHARACTER F*12, PARTS(2)*4
              INTEGER OLD(2)
              DATA PARTS /'(I3,', 'I4) '/, OLD /4H(I7), 4H    /
              F = '(I2,I5) junk'
              WRITE (6, 10) 1, 2.5
              WRITE (6, 10) 2, 3.5
              WRITE (6, 20)
              WRITE (6, '(I4) ignored') 3
              WRITE (6, '(A, "a  b")', ADVANCE='NO') 'x'
              WRITE (6, F) 4, 5
              WRITE (6, F(1:3) // ')') 6
              WRITE (6, PARTS) 7, 8
              WRITE (6, OLD) 9
              ASSIGN 10 TO LABEL
              WRITE (6, LABEL) 10, 4.5
              CALL PASSED(PARTS, F)
           10 FORMAT (1X, 'it''s  (', I3, T20, 1P, E12.4)
           20 FORMAT (6H a' b), 2H  , 1H!)
              END
              SUBROUTINE PASSED(PARTS, F)
              CHARACTER PARTS(2)*4, F*(*)
              WRITE (6, PARTS) 1, 2
              WRITE (6, F) 3, 4
              END
        """, flags=[level]))
    assert text.count("FORMAT(1X,'it''s(',I3,T20,1P,E12.4)") == 1
    assert "WRITE(*,PARTS)7,8" in text
    assert "WRITE(*,OLD)9" in text


@both_levels
def test_internal_files(roundtrip, level):
    text = squeezed(roundtrip("""
        CHARACTER LINE*20, PAGE(3)*6
        INTEGER K(3)
        LINE = ' '
        WRITE (LINE(3:), '(3I4)') 1, 2, 3
        READ (LINE, *) N, (K(I), I = N, 2)
        WRITE (PAGE, '(I6)') N, K(1), K(2)
        WRITE (PAGE(N), '(A)') 'first'
        READ (PAGE(2:3), '(I6)') K(3), K(1)
        PRINT *, LINE, PAGE, K
        END
        """, flags=[level]))
    assert "WRITE(PAGE," in text
    assert "READ(LINE,*)N,(K(" in text


@both_levels
def test_branches_and_status(roundtrip, level):
    text = squeezed(roundtrip("""
              INTEGER K(3), STATUS(2)
              INTEGER*2 SHORT
              CHARACTER WHY*40, C*8
              READ (5, '(A)', ADVANCE='NO', EOR=5, SIZE=N) C
              PRINT *, 'not reached'
            5 PRINT *, N, C
              READ (5, *, IOSTAT=SHORT, IOMSG=WHY) N
              PRINT *, SHORT, WHY
           10 READ (5, *, END=30, ERR=20, IOSTAT=STATUS(2)) N, (K(I), I = 1, N)
              PRINT *, (K(I), I = 1, N)
              GO TO 10
           20 PRINT *, 'bad', STATUS(2)
              GO TO 10
           30 READ (5, *, END=40, ERR=40) N
           40 CALL AGAIN(N)
              PRINT *, N
              END
              SUBROUTINE AGAIN(N)
              READ (5, *, IOSTAT=N) X
              END
        """, flags=[level], stdin="abc\nx\n2 5 6\n1 y\n3 7 8 9\n"))
    assert re.search(r"READ\(\*,\*,IOSTAT=STATUS\(2\),ERR=\d+,END=\d+\)N,\(K\(", text)
    assert "IOSTAT=SHORT,IOMSG=WHY" in text


@both_levels
def test_files(roundtrip, level):
    text = squeezed(roundtrip("""
              CHARACTER*12 A, B, C, D, E, F, G, H, NAME
              LOGICAL THERE, NAMED
              LOGICAL*1 OPENED
              INTEGER*2 NUMBER, NEW
              INTEGER*8 WIDE
              REAL X(3)
              DATA X /1, 2, 3/
              NAME = 'data'
              INQUIRE (IOLENGTH=LENGTH) X
              OPEN (8, FILE=NAME, ACCESS='DIRECT', FORM='UNFORMATTED',
             &      RECL=LENGTH, STATUS='NEW', ERR=10)
              WRITE (8, REC=LENGTH/6) X
              READ (8, REC=2) Y
              INQUIRE (FILE=NAME, EXIST=THERE, OPENED=OPENED, NUMBER=NUMBER,
             &   NAMED=NAMED, NAME=A, ACCESS=B, SEQUENTIAL=C, DIRECT=D, FORM=E,
             &   FORMATTED=F, UNFORMATTED=G, RECL=L, NEXTREC=N, BLANK=H)
              PRINT *, Y, THERE, OPENED, NUMBER, NAMED, A, B, C, D, E, F, G
              PRINT *, L, N, H
              CLOSE (8, STATUS='DELETE', IOSTAT=N)
              OPEN (9, FILE='missing', STATUS='OLD', ERR=10)
              PRINT *, 'not reached'
           10 OPEN (NEWUNIT=NEW, STATUS='SCRATCH', BLANK='ZERO', DELIM='QUOTE')
              WIDE = NEW
              WRITE (WIDE, *) 'one'
              WRITE (NEW, *) 'two'
              FLUSH (NEW)
              ENDFILE NEW
              REWIND (NEW, ERR=20)
              READ (NEW, '(A)') A
              BACKSPACE (NEW, IOSTAT=N)
              READ (NEW, *) B
              INQUIRE (NEW, POSITION=C, ACTION=D, DECIMAL=E, SIZE=L)
           20 PRINT *, A, B, C, D, E, L, N
              END
        """, flags=[level]))
    for statement in ["INQUIRE(IOLENGTH=LENGTH)X", "READ(8,REC=2)Y", "WRITE(WIDE,*)",
                      "OPENED=OPENED,NUMBER=NUMBER", "CLOSE(8,STATUS='DELETE',IOSTAT=N)",
                      "BACKSPACE(NEW,IOSTAT=N)"]:
        assert statement in text


def test_namelist(roundtrip):
    text = squeezed(roundtrip("""
        REAL C(2,0:1)
        CHARACTER*3 S
        COMMON /B/ Y
        NAMELIST /GROUP/ N, C, S, Y
        DATA N, C, S /1, 4*0.5, 'abc'/
        READ (5, GROUP)
        WRITE (6, NML=GROUP)
        END
        """, stdin="&GROUP C(2,1)=7 Y=2 /\n"))
    assert "NAMELIST/GROUP/N,C,S,Y" in text


@pytest.mark.parametrize("statement", ["STOP", "STOP 3", "STOP 'why'", "ERROR STOP", "ERROR STOP 4", "PAUSE",
                                       "PAUSE 7", "PAUSE 'wait'"])
def test_stop_and_pause(recover, statement):
    text = recover(f"""
        SUBROUTINE S(N)
        IF (N .GT. 0) {statement}
        N = 1
        END
        """)
    assert re.search(f" {statement}$", text, re.MULTILINE)


@pytest.mark.parametrize("statement, construct", [
    ("OPEN (8, FILE='x', READONLY)", "READONLY"),
    ("OPEN (8, FILE='x', SHARE='DENYRW')", "share"),
    ("WRITE (8, *, ASYNCHRONOUS='YES') 1", "asynchronous"),
])
def test_unknown_specifier_is_refused(gimlet, write, statement, construct):
    write("bad.f", f"C\n      SUBROUTINE S\n      {statement}\n      END\n")
    done = gimlet("recover", "bad.f", "--", "-fdec")
    assert done.returncode == 2
    assert construct in done.stderr


@pytest.mark.parametrize("report", ["PRINT *, (K(I), I = 1, 3)", "READ *, I", "I = 7"])
def test_exit_that_sets_the_loop_variable_stays_outside(roundtrip, report):
    text = roundtrip(f"""
              INTEGER K(3)
              DATA K /1, -2, 3/
              DO 10 I = 1, 3
                 IF (K(I) .LT. 0) GO TO 20
           10 CONTINUE
              STOP
           20 {report}
              PRINT *, I
              END
        """, stdin="5\n")
    assert re.search(r"END DO\n.*STOP", text)
