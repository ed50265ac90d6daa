      SUBROUTINE SCALE(A, N)
      COMPLEX A(N)
      COMMON /FACTOR/ F
      DO 10 I = 1, N
   10 A(I) = A(I) * F
      END
