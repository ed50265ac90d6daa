"""Generates Fortran 77 programs that terminate and whose output the standard defines.

Termination: every backward jump and DO WHILE spends fuel, DO loops are short, and a routine calls only
earlier ones. No overflow: whatever is stored is first reduced to a small range. Order of evaluation: a
statement has at most one call with side effects, and reads nothing else that the call may change.
Aliasing: no routine changes an argument that it can also reach under another name.
"""

import random
from collections.abc import Callable, Sequence

RELATIONS = [".LT.", ".LE.", ".EQ.", ".NE.", ".GE.", ".GT."]
INDICES = ["I1", "I2", "I3"]
INTEGERS = ["J", "K", "L", "M"]
ARRAYS = {"IA": [(1, 6)], "IB": [(-1, 2), (0, 2)], "IC": [(0, 1), (2, 4), (-2, -1)], "IE": [(1, 4)]}
# gfortran 12's own front-end optimiser crashes on some calls with alternate returns.
OPTIMISING_FLAGS = ["-fno-frontend-optimize"]
STRINGS = {"S": 8, "T": 5, "U": 12}

# Routines with side effects. Each leaves a trace in /TRACE/ that depends on the order of the calls.
LIBRARY = """\
      BLOCK DATA START
      INTEGER NCALL, NHASH, IG(6)
      COMMON /TRACE/ NCALL, NHASH
      COMMON /SHARED/ IG
      DATA NCALL, NHASH /0, 1/, IG /3, 2*7, -4, 0, 11/
      END
      SUBROUTINE NOTE(N)
      COMMON /TRACE/ NCALL, NHASH
      NCALL = NCALL + 1
      NHASH = MOD(NHASH*31 + MOD(N, 1000) + 1000, 65521)
      END
      INTEGER FUNCTION NEXT(N)
      COMMON /SHARED/ IG1, IG2, IGR(2,2)
      SAVE LAST
      DATA LAST /5/
      CALL NOTE(N)
      LAST = MOD(LAST*7 + 3, 23)
      IG2 = MOD(IG2 + LAST, 50)
      IGR(1,2) = LAST
      NEXT = MOD(N, 9) + LAST - 11
      END
      INTEGER FUNCTION IBUMP(N)
      CALL NOTE(N)
      IBUMP = N
      N = MOD(N*3 + 1, 97)
      END
      LOGICAL FUNCTION ODD(N)
      COMMON /TRACE/ NCALL, NHASH
      CALL NOTE(N)
      ODD = MOD(NHASH, 2) .EQ. 1
      END
      SUBROUTINE PICK(N, *, *)
      CALL NOTE(N)
      IF (MOD(N, 3) .EQ. 0) RETURN 1
      IF (MOD(N, 3) .EQ. 1) RETURN 2
      END
      SUBROUTINE TURN(N, IV)
      INTEGER IV(*)
      IFIRST = IV(1)
      DO 10 I = 2, N
   10 IV(I-1) = IV(I)
      IV(N) = MOD(IFIRST + 1, 97)
      END
      SUBROUTINE GRID(IV, LOW, LD, N, K)
      INTEGER IV(LOW:LOW+LD-1, 0:N-1)
      DO 10 J = 0, N - 1
      DO 10 I = LOW, LOW + LD - 1
      IV(I,J) = MOD(IV(I,J) + I*K - IV(LOW,N-1-J), 97)
   10 CONTINUE
      END
      CHARACTER*4 FUNCTION TAG(C)
      CHARACTER*(*) C
      CALL NOTE(LEN(C) + ICHAR(C(1:1)))
      TAG = C(LEN(C):) // '-' // C(1:1)
      END
"""

DECLARATIONS = [
    "INTEGER IA(6), IB(-1:2,0:2), IC(0:1,2:4,-2:-1), IE(4), IQ", "REAL X, Y, XA(0:3)",
    "DOUBLE PRECISION D", "COMPLEX Z", "LOGICAL P, Q, ODD", "CHARACTER S*8, T*5, U*12, TAG*4",
    "COMMON /TRACE/ NCALL, NHASH", "EQUIVALENCE (IA(4), IE(1)), (IE(2), IQ)",
]
# Two views of one COMMON block, each with the ways to name its elements.
VIEWS = [("IG(6)", ["IG(1)", "IG(2)", "IG(5)", "IG(6)"]),
         ("IG1, IG2, IGR(2,2)", ["IG1", "IG2", "IGR(1,2)", "IGR(2,2)"])]


def card(text: str, label: int | None = None) -> str:
    """One statement in fixed form. Full lines may break anywhere, even within a string."""
    lines = [text[start:start + 66] for start in range(0, len(text), 66)]
    return f"{label or '':>5} " + "\n     &".join(lines) + "\n"


class Routine:
    """Writes the main program (number 0), or a subroutine that may call those numbered in `callees`."""

    def __init__(self, rng: random.Random, number: int, callees: Sequence[int]) -> None:
        self.rng = rng
        self.number = number
        self.callees = callees
        self.view, self.shared = rng.choice(VIEWS)
        self.jumpiness = rng.choice([0, 2, 4, 7])
        self.cards: list[str] = []
        self.last_label = 0
        self.placed: set[int] = set()
        self.depth = 0  # of DO loops, whose indices are INDICES[:depth]

    def emit(self, text: str, label: int | None = None) -> None:
        self.cards.append(card(text, label))

    def label(self) -> int:
        self.last_label += 10
        return self.last_label

    def one_of(self, *makers: Callable[[], str]) -> str:
        return self.rng.choice(makers)()

    # Expressions have no side effects. Stored integers are below 1000, so those of depth 2 fit easily.

    def within(self, low: int, high: int) -> str:
        if self.rng.random() < 0.4:
            return str(self.rng.randint(low, high))
        return f"MOD(IABS({self.rng.choice(INTEGERS + INDICES)}), {high - low + 1}){low:+}"

    def element(self) -> str:
        name = self.rng.choice(list(ARRAYS))
        return f"{name}({', '.join(self.within(*bounds) for bounds in ARRAYS[name])})"

    def variable(self) -> str:
        return self.one_of(lambda: self.rng.choice(INTEGERS), lambda: self.rng.choice(INTEGERS), self.element,
                           lambda: self.rng.choice([*self.shared, "IQ"]))

    def integer(self, depth: int = 2) -> str:
        rng = self.rng
        if depth == 0 or rng.random() < 0.2:
            return self.one_of(self.variable, self.variable, lambda: rng.choice(INDICES),
                               lambda: str(rng.randint(0, 20)))
        a, b = self.integer(depth - 1), self.integer(depth - 1)
        return rng.choice([
            f"({a} + {b})", f"({a} - {b})", f"({a} + {b})", f"(-{a})", f"MOD({a}, 31)*{self.variable()}",
            f"({a}/(IABS({b}) + 1))", f"({a}/{rng.randint(2, 8)})", f"MOD({a}, {rng.randint(2, 16)})",
            f"MAX({a}, {b})", f"MIN0({a}, {b}, 40)", f"IABS({a})", f"ISIGN({a}, {b})", f"IDIM({a}, {b})",
            f"MOD({a}, 9)**2", f"2**MOD(IABS({a}), 6)", f"MIX({a}, {b})", f"INT({self.real(0)})",
            f"NINT({self.real(0)})", f"ICHAR({self.character('S')})", f"INDEX(U, {self.character('T')})"])

    def real(self, depth: int = 2) -> str:
        """At most about 1e7 in size. An operation may mix REAL, DOUBLE PRECISION and INTEGER."""
        rng = self.rng
        if depth == 0 or rng.random() < 0.2:
            return rng.choice(["X", "Y", "D", f"XA({self.within(0, 3)})", "0.1", "2.5", "0.3D0", "1.E-3",
                               f"REAL({self.variable()})", "AIMAG(Z)", "REAL(Z)"])
        a, b = self.real(depth - 1), self.real(depth - 1)
        return rng.choice([
            f"({a} + {b})", f"({a} - {b})", f"({a}*{self.real(0)}/64)", f"({a}/(ABS({b}) + 1))",
            f"({a} + {self.integer(1)})", f"(-{a})", f"SQRT(ABS({a}))", f"SIN({a})", f"ATAN({a})**2",
            f"LOG(1 + ABS({a}))", f"AMAX1(REAL({a}), REAL({b}))", f"DSIGN(DBLE({a}), DBLE({b}))",
            f"AINT({a})", f"DIM(REAL({a}), X)", f"HALF(REAL({a}))", "ABS(Z)"])

    def character(self, name: str) -> str:
        position = self.within(1, STRINGS[name])
        return f"{name}({position}:{position})"

    def substring(self, name: str) -> str:
        middle = STRINGS[name] // 2
        first, last = self.within(1, middle), self.within(middle, STRINGS[name])
        return name + self.rng.choice(["", f"({first}:{last})", f"({first}:)", f"(:{last})"])

    def string(self, names: Sequence[str]) -> str:
        return self.one_of(lambda: self.substring(self.rng.choice(names)),
                           lambda: self.character(self.rng.choice(names)),
                           lambda: self.rng.choice(["'a'", "'it''s'", "'Fortran 77'", "'  x'"]),
                           lambda: f"CHAR({self.within(65, 90)})")

    def logical(self, depth: int = 2) -> str:
        rng = self.rng
        if depth == 0 or rng.random() < 0.45:
            relation, names = rng.choice(RELATIONS), list(STRINGS)
            return self.one_of(*[lambda: f"{self.integer(1)} {relation} {self.integer(0)}"] * 4,
                               lambda: f"{self.real(1)} {relation} {self.real(0)}", lambda: rng.choice("PQ"),
                               lambda: f"{self.string(names)} {relation} {self.string(names)}",
                               lambda: f"LGE({self.string(names)}, {self.string(names)})")
        a, b = self.logical(depth - 1), self.logical(depth - 1)
        return rng.choice([f"{a} .AND. {b}", f"{a} .OR. {b}", f"({a} .OR. {b})", f".NOT. ({a})",
                           f"({a} .EQV. {b})", f"({a} .NEQV. {b})"])

    def effect(self) -> str:
        """An integer from one call with side effects. It changes at most M and COMMON."""
        call = self.rng.choice(["NEXT(J)", "NEXT(K + I1)", "NEXT(3)", "IBUMP(M)"])
        return self.rng.choice([call, call, f"{call} - K", f"L*{call}", f"IABS({call})", f"MAX({call}, J)",
                                f"MOD({call}, 5)**2", f"ISIGN({call}, K)", f"IDIM({call}, L)"])

    def condition(self) -> str:
        return self.one_of(self.logical, self.logical, self.logical, lambda: f"ODD({self.rng.choice('JKL')})",
                           lambda: f"{self.effect()} {self.rng.choice(RELATIONS)} 2")

    def selector(self) -> str:
        return self.one_of(lambda: self.integer(1), self.effect)

    # Statements

    def string_assignment(self) -> str:
        target, *others = self.rng.sample(list(STRINGS), len(STRINGS))
        parts = [self.string(others) for _ in range(self.rng.randint(1, 3))]
        if self.rng.random() < 0.2:
            parts.append(f"TAG({self.substring(others[0])})")
        return f"{self.substring(target)} = {' // '.join(parts)}"

    def call(self) -> str:
        rng = self.rng
        # A callee's loops multiply the running time, so it is not called from within loops.
        if self.callees and self.depth == 0 and rng.random() < 0.5:
            return f"CALL SUB{rng.choice(self.callees)}({rng.choice(INTEGERS)}, {self.element()})"
        return rng.choice([
            f"CALL NOTE({self.integer()})", f"CALL NOTE({self.effect()})",
            f"CALL TURN(4, IB(-1, {self.within(0, 2)}))", f"CALL TURN(3, IA({self.within(1, 4)}))",
            f"CALL GRID(IB, {self.within(-2, 2)}, 4, 3, (J))", "CALL GRID(IC(0,2,-1), 1, 2, 3, K + 1)",
            f"CALL GRID(IA, 0, {self.within(1, 3)}, 2, (IQ))"])

    def simple(self) -> str:
        rng = self.rng
        return self.one_of(
            *[lambda: f"{self.variable()} = MOD({self.integer()}, 97)"] * 4,
            lambda: f"{self.variable()} = {self.variable()}",
            lambda: f"{rng.choice('JKL')} = MOD({self.effect()}, 97)",
            lambda: f"IA(MOD(IABS({self.effect()}), 6) + 1) = J",
            lambda: f"{rng.choice('JKL')} = IBUMP({self.element()})",
            lambda: f"{rng.choice(['X', 'Y', f'XA({self.within(0, 3)})'])} = MOD(REAL({self.real()}), 50.0)",
            lambda: f"D = MOD(DBLE({self.real()}), 5D1)",
            lambda: rng.choice(["Z = CONJG(Z)*(0.6, 0.8)", "Z = CMPLX(X, Y)/(2.0, -1.0)", "Z = Z/2 + J/4",
                                "X = K", "L = Y", "D = X"]),
            lambda: f"{rng.choice('PQ')} = {self.condition()}",
            self.string_assignment, self.call, self.call,
            lambda: f"WRITE (*, *) {len(self.cards)}, {self.integer(1)}, {self.real(1)}")

    def jump(self, labels: Sequence[int]) -> None:
        """Jumps to labels of this block or of those around it."""
        rng = self.rng
        a, b, c = (rng.choice(labels) for _ in range(3))
        text, targets = rng.choice([
            *[(f"IF ({self.condition()}) GO TO {a}", [a])] * 5,
            (f"GO TO ({a}, {b}, {c}), MOD({self.selector()}, 5)", [a, b, c]),
            (f"IF ({self.selector()}) {a}, {b}, {c}", [a, b, c]),
            (f"IF ({self.real(1)}) {a}, {b}, {b}", [a, b]),
            (f"CALL PICK({self.integer(1)}, *{a}, *{b})", [a, b]),
            (f"GO TO {a}", [a])])
        if self.placed.isdisjoint(targets):
            self.emit(text)
            return
        self.emit("NFUEL = NFUEL - 1")
        if rng.random() < 0.5:
            self.emit(f"IF (NFUEL .GT. 0 .AND. ({self.logical(1)})) GO TO {a}")
        else:
            self.emit("IF (NFUEL .GT. 0) THEN")
            self.emit(text)
            self.emit("END IF")

    def loop(self, labels: Sequence[int], nesting: int) -> None:
        rng = self.rng
        index, end = INDICES[self.depth], self.label()
        low, high = self.within(-2, 2), self.within(0, 4)
        # The body may change the variables in the bounds, which must not change the number of trips.
        bounds = rng.choice([
            f"{low}, {high}", f"1, {high}", f"{high}, {low}, -1", f"{low}, {high}, 2", f"{high}, {low}, -3",
            f"{low}, {high}, {self.within(1, 3)}", f"{low}, {high}, ISIGN(2, K)",
            f"1, MOD({self.effect()}, 4)", "J, K, 40", f"{index}/2, {index}/2 + 2", "L, L + 2"])
        self.emit(f"DO {end} {index} = {bounds}")
        self.depth += 1
        self.block([*labels, end], nesting + 1, rng.randint(1, 4))
        self.depth -= 1
        self.emit("CONTINUE", end)
        self.emit(f"WRITE (*, *) '{index}', {index}")

    def while_loop(self, labels: Sequence[int], nesting: int) -> None:
        self.emit(f"DO WHILE (NFUEL .GT. 0 .AND. ({self.logical(1)}))")
        self.emit("NFUEL = NFUEL - 3")
        self.block(labels, nesting + 1, self.rng.randint(1, 3))
        self.emit("END DO")

    def branch(self, labels: Sequence[int], nesting: int) -> None:
        rng = self.rng
        heads = [f"IF ({self.condition()}) THEN"]
        heads += [f"ELSE IF ({self.condition()}) THEN" for _ in range(rng.choice([0, 0, 1, 2]))]
        for head in heads + ["ELSE"] * rng.randint(0, 1):
            self.emit(head)
            self.block(labels, nesting + 1, rng.randint(1, 3))
        self.emit("END IF")

    def statement(self, labels: Sequence[int], nesting: int) -> None:
        rng = self.rng
        compound = max(0, len(INDICES) - nesting)
        weights = {"simple": 9, "guarded": 2, "jump": self.jumpiness if labels else 0, "loop": compound,
                   "branch": compound * 0.7, "while": compound * 0.2, "return": 0.2 if self.number else 0}
        match rng.choices(list(weights), list(weights.values()))[0]:
            case "simple":
                self.emit(self.simple())
            case "guarded":
                self.emit(f"IF ({self.condition()}) {self.simple()}")
            case "jump":
                self.jump(labels)
            case "loop":
                self.loop(labels, nesting)
            case "branch":
                self.branch(labels, nesting)
            case "while":
                self.while_loop(labels, nesting)
            case "return":
                self.emit(f"IF ({self.logical(1)}) RETURN")

    def block(self, outer: Sequence[int], nesting: int, length: int) -> None:
        """Labels lie anywhere in the block, so jumps among them make irreducible loops too."""
        own = {place: self.label() for place in range(length + 1) if self.rng.random() < self.jumpiness / 20}
        for place in range(length + 1):
            if place in own:
                self.placed.add(own[place])
                self.emit(self.simple() if self.rng.random() < 0.5 else "CONTINUE", own[place])
            if place < length:
                self.statement([*outer, *own.values()], nesting)

    def write(self) -> str:
        rng = self.rng
        self.emit(f"SUBROUTINE SUB{self.number}(IN, IOUT)" if self.number else "PROGRAM RANDOM")
        for text in [*DECLARATIONS, f"COMMON /SHARED/ {self.view}", "SAVE IB, IC, XA",
                     f"DATA IB /5*{rng.randint(-9, 9)}, 1, 2, 3, 4*-6/, IC /6*2, 6*{rng.randint(0, 30)}/",
                     "DATA XA /0.5, -1.25, 2*3.1/",
                     "MIX(J, N) = MOD(J, 13)*2 - MOD(N + K, 7)", "HALF(Y) = Y/2 + X"]:
            self.emit(text)
        for name in [*INTEGERS, *INDICES, *(f"IA({i})" for i in range(1, 7)), "IE(4)"]:
            self.emit(f"{name} = {rng.randint(-9, 20)}")
        for text in [f"NFUEL = {rng.randint(5, 25)}", "X = 1.5", "Y = -0.7", "D = 1D0/3", "Z = (1.0, 2.0)",
                     "P = .TRUE.", "Q = .FALSE.", "S = 'abcdefgh'", "T = 'cab'", "U = 'a black cab'"]:
            self.emit(text)
        if self.number:
            self.emit("J = IN")
        self.block([], 0, rng.randint(8, 16))
        if self.number:
            self.emit("IOUT = MOD(J + K + L + M, 97)")
        for callee in [] if self.number else self.callees:
            self.emit(f"CALL SUB{callee}(K, IA({callee}))")
        self.emit(f"WRITE (*, *) J, K, L, M, I1, I2, I3, NFUEL, NCALL, NHASH, {', '.join(self.shared)}")
        self.emit("WRITE (*, *) IA, IB, IC, IE, X, Y, XA, D, Z, P, Q, S, T, U")
        self.emit("END")
        return "".join(self.cards)


def generate(seed: int) -> str:
    """The text of one program."""
    rng = random.Random(seed)
    count = rng.randint(1, 2)
    subroutines = [Routine(rng, number, range(1, number)).write() for number in range(1, count + 1)]
    return "".join([Routine(rng, 0, range(1, count + 1)).write(), *subroutines, LIBRARY])
