C     Overlaid storage, CHARACTER functions and formats in variables.
      PROGRAM U2
      CHARACTER*20 S, PAD, REV, T
      CHARACTER*6 M(2)
      REAL A(6), B(2,3)
      INTEGER IA(6), H(2)
      COMPLEX C(3)
      EQUIVALENCE (A, B), (A, IA), (A, C)
      DATA M /'(I5)', '(I8)'/, H /4HABCD, 4HEFGH/
      S = '2 abc'
      READ (S, *) N
      DO 10 I = 1, 6
   10 A(I) = I*1.5
      C(N) = C(1)*C(3)
      IA(1) = IA(N+1) + 1
      B(N,3) = AIMAG(C(N))
      WRITE (6, '(6F9.3)') A
      WRITE (6, M(N)) N
      WRITE (6, '(2A4)') H
      T = REV(S(:N+3))
      WRITE (6, *) T, PAD('X', N), LEN_TRIM(T)
      CALL OUT(S(3:3+N) // '-' // T(:N))
      DO 20 I = 1, 3
         IF (I .EQ. N) THEN
            CALL OUT('EVEN')
         ELSE
            CALL OUT('ODD ')
         END IF
         WRITE (6, *) ACC(REAL(I)), IGCD(I*12, N*9)
   20 CONTINUE
      WRITE (6, '(F8.2)') PEEK()
      X = N
      IF (X - 2.) 30, 40, 30
   30 WRITE (6, *) 'NO'
   40 WRITE (6, '(4F9.3)') X**1.5, AMOD(X, 1.5), DIM(X, 1.), HUGE(X)*X
      OPEN (8, STATUS='SCRATCH')
      WRITE (8, '(3I3)') (I, I = 1, 7)
      REWIND 8
   50 READ (8, '(3I3)', END=60) (IA(J), J = 1, N), K
      WRITE (6, *) (IA(J) + K, J = 1, N)
      GO TO 50
   60 CONTINUE
      END
      CHARACTER*20 FUNCTION REV(S)
      CHARACTER*(*) S
      REV = ' '
      DO 10 I = 1, LEN(S)
   10 REV(I:I) = S(LEN(S)+1-I:)
      END
      CHARACTER*(*) FUNCTION PAD(C, N)
      CHARACTER C
      PAD = ' '
      DO 10 I = 1, N
   10 PAD(I:I) = C
      END
      SUBROUTINE OUT(S)
      CHARACTER*(*) S
      WRITE (6, '(1X,A,I3)') S, LEN(S)
      END
      FUNCTION ACC(X)
      REAL W(2)
      EQUIVALENCE (W(2), TOT)
      SAVE W
      DATA W /1., 10./
      TOT = TOT + X*W(1)
      ACC = W(2)
      RETURN
      ENTRY PEEK()
      PEEK = TOT
      END
      FUNCTION IGCD(M, N)
      I = M
      J = N
   10 IF (J .EQ. 0) GO TO 20
      K = MOD(I, J)
      I = J
      J = K
      GO TO 10
   20 IGCD = I
      END
