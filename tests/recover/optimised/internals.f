      PROGRAM PAIRS
      DOUBLE PRECISION X(5), ZERO
      CHARACTER*8 TEXT
      TEXT = '0 17 5'
      READ (TEXT, *) ZERO, M, N
      X(1) = -2
      X(2) = ZERO
      X(3) = 48
      X(4) = ZERO/ZERO
      X(5) = 1D-9
      DO I = 1, 5
         IF (X(I) .EQ. ZERO) THEN
            PRINT *, 'ZERO'
         ELSE IF (X(I) .GT. ZERO) THEN
            PRINT *, 'ABOVE', EXPONENT(X(I))
         ELSE
            PRINT *, 'OTHER'
         END IF
         IF (MOD(M + I, N) .EQ. 0) THEN
            PRINT *, (M + I)/N
         ELSE
            PRINT *, (M + I)/N + 1, MOD(M + I, N)
         END IF
      END DO
      END
