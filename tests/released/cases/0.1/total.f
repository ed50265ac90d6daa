      PROGRAM TOTAL
      INTEGER I, S, A(8)
      DATA A /3, 1, 4, 1, 5, 9, 2, 6/
      S = 0
      DO 10 I = 1, 8
         S = S + I * A(I)
   10 CONTINUE
      PRINT *, S
      END
