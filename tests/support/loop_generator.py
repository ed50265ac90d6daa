"""Generates Fortran 77 subroutines whose loops GCC can vectorise, and a program that calls them.

Reals hold small multiples of a quarter, so that no sum or product rounds and any order of evaluation prints
the same. Each subroutine gets fresh arrays and at most three assignments, so nothing overflows.
"""

import random

from fortran_generator import RELATIONS, card

ARRAYS = {"REAL": ["X", "Y"], "DOUBLE PRECISION": ["D", "E"], "INTEGER": ["K", "L"], "INTEGER*2": ["H", "G"],
          "COMPLEX": ["Z", "W"]}
SCALARS = {"REAL": "S", "DOUBLE PRECISION": "T", "INTEGER": "M", "INTEGER*2": "M", "COMPLEX": "S"}
ARGUMENTS = "N, J, S, T, M, IX, X, Y, D, E, K, L, H, G, Z, W"
SIZE = 90
DECLARATIONS = [f"INTEGER IX({SIZE})", "DOUBLE PRECISION T",
                *(f"{kind} {a}({SIZE}), {b}({SIZE})" for kind, (a, b) in ARRAYS.items())]
TRIPS = [0, 1, 3, 4, 7, 8, 13, 16, 23, 37]


class Kernel:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.kind = rng.choice([*ARRAYS, "REAL", "INTEGER"])
        self.subscripts = rng.choice([["I"], ["I"], ["I"], ["I", "I+1", "I+4"], ["I", "N+1-I"], ["I", "I+J"],
                                      ["2*I", "2*I-1"], ["I", "I", "IX(I)"], ["I", "2*I"]])

    def element(self, kind: str) -> str:
        return f"{self.rng.choice(ARRAYS[kind])}({self.rng.choice(self.subscripts)})"

    def operand(self) -> str:
        rng = self.rng
        other = self.element(rng.choice(["REAL", "DOUBLE PRECISION", "INTEGER", "INTEGER*2"]))
        cast = "DBLE" if self.kind == "DOUBLE PRECISION" else "INT" if "INTEGER" in self.kind else "REAL"
        own = f"INT({self.element(self.kind)})" if self.kind == "INTEGER*2" else self.element(self.kind)
        return rng.choice([own] * 5 + [f"{cast}({other})", f"{cast}(I)", SCALARS[self.kind]])

    def value(self) -> str:
        a, b = self.operand(), self.operand()
        choices = [a, f"{a} + {b}", f"{a} - 2*{b}", f"{a} + 3*{b}"]
        if self.kind == "COMPLEX":
            choices += [f"(2.0, -1.0)*{a}", f"CONJG({self.element(self.kind)}) + {b}"]
        else:
            choices += [f"MAX({a}, {b})", f"MIN({a}, {b})", f"ABS({a}) - {b}", f"SIGN({a}, 8*{b} + 1)"]
        if "INTEGER" in self.kind:
            choices += [f"{a}/3", f"MOD({a}, 7)", f"{a}/4 + {b}", f"IAND({a}, {b})", f"MOD({a}, 8)*{b}"]
        return self.rng.choice(choices)

    def statement(self) -> str:
        rng = self.rng
        total = {"REAL": "SS", "DOUBLE PRECISION": "TT", "COMPLEX": "ZZ"}.get(self.kind, "MM")
        assignment = f"{self.element(self.kind)} = {self.value()}"
        tested = self.element(rng.choice(["REAL", "DOUBLE PRECISION", "INTEGER"]))
        return rng.choice([assignment] * 4 + [
            f"IF ({tested} {rng.choice(RELATIONS)} 1) {assignment}", f"{total} = {total} + {self.value()}",
            f"IF ({tested} {rng.choice(RELATIONS)} 0) MM = MM + 1",
            f"MM = MAX(MM, {self.element('INTEGER')})"])

    def write(self, name: str) -> str:
        rng = self.rng
        bounds = rng.choice(["1, N", "1, N", "1, N", "N, 1, -1", "1, 16", "2, N"])
        if "N+1-I" in self.subscripts:
            bounds = bounds.replace("16", "N")
        body = [self.statement() for _ in range(rng.randint(1, 3))]
        return "".join(map(card, [
            f"SUBROUTINE {name}({ARGUMENTS})", *DECLARATIONS, "DOUBLE PRECISION TT", "COMPLEX ZZ", "SS = 1",
            "TT = 2", "MM = 3", "ZZ = 4", f"DO I = {bounds}", *body, "END DO", "S = SS", "T = TT", "M = MM",
            f"Z({SIZE}) = ZZ", "END"]))


def driver(names: list[str]) -> str:
    """Calls each subroutine with many trip counts. Adding 0 prints a zero of either sign the same."""
    arrays = [name for pair in ARRAYS.values() for name in pair]
    cards = ["PROGRAM LOOPS", *DECLARATIONS, f"INTEGER NS({len(TRIPS)})", f"DATA NS /{str(TRIPS)[1:-1]}/"]
    for name in names:
        cards += [f"DO IT = 1, {len(TRIPS)}", f"CALL FILL(IT, {ARGUMENTS})", "N = NS(IT)",
                  f"CALL {name}({ARGUMENTS})", f"CALL SHOW({ARGUMENTS})", "END DO"]
    cards += ["END", f"SUBROUTINE FILL(IT, {ARGUMENTS})", *DECLARATIONS, "J = MOD(IT*3, 10)", "S = 1.5",
              "T = -2", "M = 5", f"DO I = 1, {SIZE}", "IX(I) = MOD(I*17 + IT, 41) + 1"]
    cards += [f"{name}(I) = MOD(I*{2 * number + 3} + IT, 23) - 11" for number, name in enumerate(arrays)]
    cards += ["X(I) = X(I)/4", "Z(I) = CMPLX(X(I), Y(I))", "END DO", "END", f"SUBROUTINE SHOW({ARGUMENTS})",
              *DECLARATIONS, "DOUBLE PRECISION SUM", "SUM = 0", f"DO I = 1, {SIZE}"]
    cards += [f"SUM = SUM + DBLE({name}(I))*(I + {number})" for number, name in enumerate(arrays)]
    cards += ["SUM = SUM + DBLE(AIMAG(Z(I)))*I - DBLE(AIMAG(W(I)))*(I + 3)", "END DO",
              "WRITE (*, *) N, NINT(S*4), NINT(T*4), M, NINT(SUM*4)", "END"]
    return "".join(map(card, cards))


def generate_loops(seed: int, count: int = 3) -> tuple[str, str]:
    """The program, and its subroutines."""
    rng = random.Random(seed)
    names = [f"LOOP{number}" for number in range(count)]
    return driver(names), "".join(Kernel(rng).write(name) for name in names)
