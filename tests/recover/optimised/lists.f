C     I/O lists with loops, branches and functions that are inlined.
      PROGRAM LISTS
      REAL A(20), B(4,5)
      INTEGER IX(20)
      CHARACTER*80 LINE
      CHARACTER*3 W(4)
      DATA W /'ONE', 'TWO', 'SIX', 'TEN'/
      LINE = '5 3 1.5 1 2.5 5 3.5 2 4.5 4 5.5'
      READ (LINE, *) N, (IX(I), A(IX(I)), I = 1, N)
      WRITE (6, *) I
      DO 10 J = 1, 5
      DO 10 I = 1, 4
   10 B(I,J) = I + 10*J
      WRITE (6, 90) (A(I)*2, REAL(I), I = 1, N)
      WRITE (6, 90) ((B(I,J) + 1, J = I, N), I = 1, 4)
      WRITE (6, 90) (B(2,J), J = 1, N, 2), (B(I,3), I = 1, 4)
      WRITE (6, '(20I4)') (NEXT(), I = 1, N), NEXT()
      WRITE (6, '(5(I4,F6.1,1X,A))') (NEXT(), A(I), W(I), I = 1, N - 1)
      WRITE (6, 90) A(1), TOTAL(A, N), MAX(A(2), A(3)), SIGN(1., A(4))
      WRITE (6, '(4A4)') (W(I)(1:2), I = N - 1, 1, -1)
      CALL ROW(B, 4, N - 3, N)
      CALL ROW(B, 2, 1, 3)
      READ (LINE, '(I1,I5)', ERR=20, END=30) K, L
      WRITE (6, *) 'READ'
   20 READ (LINE(1:3), *, END=30) K, L, M
      WRITE (6, *) 'MORE'
   30 WRITE (LINE(N:), '(3I3)', IOSTAT=IOS) (I*I, I = 1, 3)
      WRITE (6, '(A,I2)') LINE(:20), IOS
      IF (N .EQ. 5) STOP
      WRITE (6, *) 'NOT HERE'
   90 FORMAT (10F7.1)
      END
      FUNCTION NEXT()
      SAVE K
      DATA K /7/
      K = MOD(K*5 + 1, 64)
      NEXT = K
      END
      FUNCTION TOTAL(A, N)
      REAL A(N)
      TOTAL = 0
      DO 10 I = 1, N
   10 IF (A(I) .GT. 2) TOTAL = TOTAL + A(I)
      END
      SUBROUTINE ROW(B, LD, I, N)
      REAL B(LD,*)
      WRITE (6, '(10F7.1)') (B(I,J), J = 1, N)
      END
