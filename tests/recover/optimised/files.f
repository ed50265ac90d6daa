C     Direct access, INQUIRE, sections and SELECT CASE on strings.
      PROGRAM U1
      CHARACTER*16 BUF, NAME(3)*5, KEY*5
      CHARACTER*1 GRID(8,3)
      LOGICAL EX, OP, FLAG(4)
      INTEGER*2 SH(6)
      DOUBLE PRECISION D(5)
      COMPLEX*16 Z(3), ZF
      COMMON /T/ NAME, KEY
      COMMON /I/ I, NN
      NAMELIST /NL/ NN, D
      BUF = '3'
      READ (BUF, *) NN
      NAME(1) = 'AB'
      NAME(2) = 'CDEFG'
      NAME(3) = NAME(1)
      KEY = NAME(NN - 1)
      DO 10 J = 1, 3
      DO 10 K = 1, 8
   10 GRID(K,J) = '.'
      GRID(NN,2) = '#'
      WRITE (6, '(8A1)') GRID
      DO 20 K = 1, 6
   20 SH(K) = 3
      SH(NN) = -2
      DO 25 K = 1, 4
   25 FLAG(K) = K .GT. NN .OR. K .EQ. 1
      DO 30 K = 1, 5
   30 D(K) = 1D0/K
      OPEN (10, STATUS='SCRATCH', ACCESS='DIRECT', RECL=40)
      DO 40 K = 1, NN
   40 WRITE (10, REC=K) (D(I)*K, I = 1, 5)
      READ (10, REC=2) (D(I), I = 5, 1, -1)
      INQUIRE (10, OPENED=OP, EXIST=EX, NEXTREC=NR)
      CLOSE (10)
      WRITE (6, '(5F8.4,2L2,I3,6I3,4L2)') D, OP, EX, NR, SH, FLAG
      WRITE (6, '(9A6)') (NAME(I), KEY, I = 1, NN)
      DO 50 K = 1, 3
   50 Z(K) = ZF(D(K))**2
      Z(2) = DCONJG(Z(NN))
      WRITE (6, '(8F9.4)') Z, ABS(Z(1)), DBLE(Z(NN))
      SELECT CASE (KEY)
      CASE ('AB')
         WRITE (6, *) 'AB'
      CASE ('C':'D')
         WRITE (6, *) 'CD'
      END SELECT
      CALL LOOK(NAME, 3, 'AB', *60)
      WRITE (6, *) 'MISSING'
   60 CALL VEC(D, NN)
      WRITE (6, '(5F8.4)') D(2:NN+1), SUM(D), MAXVAL(D)
      WRITE (6, '(9I4)') NINT(D(1)*100), ISHFT(NN, 3), 2**NN
      IF (NN .GT. 2) STOP 'DONE'
      WRITE (6, NL)
      END
      COMPLEX*16 FUNCTION ZF(X)
      DOUBLE PRECISION X
      ZF = DCMPLX(X, -X) + EXP(DCMPLX(0D0, X))
      END
      SUBROUTINE LOOK(T, N, K, *)
      CHARACTER*(*) T(N), K
      DO 10 I = N, 1, -1
         IF (T(I) .EQ. K) RETURN 1
         T(I)(2:3) = K
   10 CONTINUE
      END
      SUBROUTINE VEC(D, N)
      DOUBLE PRECISION D(5), P(N), Q(N,2)
      P = D(1:N)
      Q(:,1) = P*2
      Q(:,2) = 0
      D(2:N+1) = D(1:N) + Q(:,1) + Q(N:1:-1,2)
      END
