C     Character operations, which become moves of bytes and integers.
      PROGRAM TEXTS
      CHARACTER*4 A, B, T(6)
      CHARACTER*12 S, UP, U
      CHARACTER C(10), FMT*8
      CHARACTER*3 YN
      S = '3 hello'
      READ (S, *) N
      DO 10 I = 1, 6
   10 T(I) = ' '
      DO 20 I = 1, 10
   20 C(I) = '*'
      A = 'AB'
      B = S(N:)
      T(N) = A
      T(2) = B(1:2) // A(1:2)
      C(N) = S(N+1:N+1)
      IF (B .EQ. 'hell') T(1) = 'YES'
      IF (T(N) .NE. B) T(6)(2:3) = 'NO'
      U = UP(S)
      WRITE (6, '(6A5,10A1,1X,A)') T, C, U
      CALL SHIFT(S, N)
      CALL FRAME(S(:N + 2), U)
      DO 30 I = 1, N
         YN = 'NO'
         IF (MOD(I, 2) .EQ. 1) YN = 'YES'
         WRITE (6, '(A,1X,A,I3)') YN, S(I:I+1) // '.', INDEX(S, S(I:I))
   30 CONTINUE
      DO 40 I = N + 2, 1, -1
   40 T(I+1) = T(I)
      FMT = '(6A' // CHAR(ICHAR('2') + N) // ')'
      WRITE (6, FMT) T
      WRITE (6, '(A,2L2)') TRIM(U) // '|', LGE(A, B), S(1:1) .LT. 'm'
      END
      CHARACTER*12 FUNCTION UP(S)
      CHARACTER*(*) S
      UP = S
      DO 10 I = 1, LEN(S)
         K = ICHAR(S(I:I))
         IF (K .GE. 97 .AND. K .LE. 122) UP(I:I) = CHAR(K - 32)
   10 CONTINUE
      END
      SUBROUTINE SHIFT(S, N)
      CHARACTER*(*) S
      CHARACTER*20 H
      H = S
      S = H(N:LEN(S)) // H(:N-1)
      END
      SUBROUTINE FRAME(S, U)
      CHARACTER*(*) S, U
      U = '<' // S // '>'
      END
