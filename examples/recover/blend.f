      SUBROUTINE BLEND(N, S, T, A, Y)
      INTEGER N, I, K
      REAL S, T, A(N,3), Y(N)
      DO I = 1, N
         DO K = 1, 3
            Y(I) = Y(I) + S*T*A(I,K)
         END DO
      END DO
      END
