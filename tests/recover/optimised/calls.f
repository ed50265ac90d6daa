C     Clones, entries, saved variables, jumps and tables.
      PROGRAM CALLS
      REAL V(10)
      CHARACTER*2 S
      EXTERNAL HALF
      S = '4'
      READ (S, *) N
      DO 10 I = 1, 10
   10 V(I) = I
      CALL SEED(N)
      DO 50 I = 0, N + 2
         CALL DRAW(V, 10, K)
         CALL REPORT(V, 3, 'AB', K)
         GO TO (20, 30, 20, 40), I
         CALL CHECK(K, *30, *50)
   20    WRITE (6, *) 'TWENTY', KIND1(I), IFACT(I)
   30    CALL CHECK(I, *40, *50)
         WRITE (6, *) 'THIRTY', ICOUNT()
   40    WRITE (6, '(2F8.2)') APPLY(HALF, V(I+1)), APPLY(HALF, 3.)
   50 CONTINUE
      CALL REPORT(V, 3, 'AB', ICOUNT())
      END
      SUBROUTINE SEED(N)
      REAL V(M)
      SAVE IS
      IS = N
      RETURN
      ENTRY DRAW(V, M, K)
      IS = MOD(IS*13 + 5, 97)
      K = IS
      DO 10 I = 1, M
   10 IF (MOD(IS, I) .EQ. 0) V(I) = V(I) + 1
      IF (IS .GT. 90) WRITE (6, *) 'HIGH', IS, M
      END
      SUBROUTINE REPORT(V, N, T, K)
      REAL V(N)
      CHARACTER*(*) T
      IF (K .LT. 0) RETURN
      WRITE (6, '(A,I4,10F6.1)') T, K, (V(I)*N, I = 1, N)
      END
      SUBROUTINE CHECK(K, *, *)
      IF (MOD(K, 3) .EQ. 0) RETURN 1
      IF (K .GT. 4) RETURN 2
      END
      FUNCTION KIND1(I)
      SELECT CASE (I)
      CASE (0); KIND1 = 17
      CASE (1); KIND1 = 4
      CASE (2); KIND1 = 99
      CASE (3); KIND1 = 23
      CASE (5); KIND1 = 8
      CASE DEFAULT; KIND1 = -1
      END SELECT
      END
      RECURSIVE FUNCTION IFACT(N) RESULT(K)
      K = 1
      IF (N .GT. 1) K = N*IFACT(N - 1)
      END
      FUNCTION ICOUNT()
      INTEGER STEP(3)
      SAVE N
      DATA N /10/, STEP /1, 5, 25/
      N = N + STEP(MOD(N, 3) + 1)
      ICOUNT = N
      END
      FUNCTION APPLY(F, X)
      APPLY = F(X) + F(X + 1)
      END
      FUNCTION HALF(X)
      HALF = X/2
      END
