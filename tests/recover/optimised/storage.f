C     Block moves, shared storage, complex parts and automatic arrays.
      PROGRAM STORE
      COMMON /C/ X(8), K(4), Y, L
      COMPLEX Z(6), W
      DOUBLE PRECISION D(3,4), E(3,4)
      INTEGER IV(12), BITS
      CHARACTER*4 S
      EQUIVALENCE (R, BITS)
      S = '5'
      READ (S, *) N
      CALL CLEAR
      DO 10 I = 1, 12
   10 IV(I) = I*I
      DO 20 I = N + 4, 1, -1
   20 IV(I+2) = IV(I)
      DO 30 I = 1, N
   30 IV(I) = IV(I+3)
      DO 40 J = 1, 4
      DO 40 I = 1, 3
   40 D(I,J) = 0
      D(2,N-2) = 7
      CALL COPY(D, E, 3, N - 1)
      DO 50 I = 1, N
         X(I) = IV(I)
   50 Z(I) = CMPLX(COS(X(I)), SIN(X(I)))
      Z(6) = (1., 2.)
      W = Z(N)*CONJG(Z(2)) + Z(6)/Z(1)
      K(1) = 1
      K(2) = 2
      Y = 1.5
      L = N
      R = Y*N
      CALL TURN(X, N)
      CALL TURN(X(2), 3)
      CALL SHOW
      WRITE (6, '(12I5)') IV
      WRITE (6, '(12F5.1)') E
      WRITE (6, '(14F7.3,I12)') Z, W, BITS
      WRITE (6, '(3I8,F9.2)') N/3, MOD(IV(N), N + 2), IV(N)/(N + 2),
     &   Y**N
      END
      SUBROUTINE CLEAR
      COMMON /C/ M(14)
      DO 10 I = 1, 14
   10 M(I) = 0
      END
      SUBROUTINE SHOW
      COMMON /C/ P(2,4), K1, K2, K3(2), X, L
      WRITE (6, '(8F6.1,4I3,F5.1,I3)') P, K1, K2, K3, X, L
      END
      SUBROUTINE COPY(A, B, M, N)
      DOUBLE PRECISION A(M,N), B(M,N)
      DO 10 J = 1, N
      DO 10 I = 1, M
   10 B(I,J) = A(I,J)
      END
      SUBROUTINE TURN(A, N)
      REAL A(N), W(N)
      DO 10 I = 1, N
   10 W(I) = A(N + 1 - I)
      DO 20 I = 1, N
   20 A(I) = W(I)
      END
