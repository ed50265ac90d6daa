"""Random integer expressions that wrap and convert, with the values that they can take."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

INPUT_VALUES = range(4)


@dataclass(frozen=True)
class Integer:
    name: str
    bits: int
    signed: bool

    def wrap(self, value: int) -> int:
        lowest = -(1 << self.bits - 1) if self.signed else 0
        return (value - lowest) % (1 << self.bits) + lowest

    def literal(self, value: int) -> str:
        return f"{self.name}({value}{'' if abs(value) < 1 << 31 else 'L' if self.signed else 'UL'})"


INT = Integer("int", 32, True)
TYPES = [INT, Integer("unsigned", 32, False), Integer("Byte", 8, False), Integer("Tiny", 8, True),
         Integer("short", 16, True), Integer("long", 64, True), Integer("Size", 64, False)]


@dataclass(frozen=True)
class Expression:
    """Each input occurs once, so the operands of an operator are independent."""

    text: str
    type: Integer
    values: frozenset[int]


def quotient(left: int, right: int) -> int:
    return abs(left) // right * (-1 if left < 0 else 1)


OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": int.__add__, "-": int.__sub__, "*": int.__mul__, "&": int.__and__, "|": int.__or__, "^": int.__xor__,
    "/": quotient, "%": lambda left, right: left - quotient(left, right) * right,
    ">>": int.__rshift__, "<<": int.__lshift__,
}
CONSTANTS = {"+": [1, 125, 254, 32766], "-": [1, 2, 3, 130], "*": [2, 3, 100, 1 << 30], "&": [1, 6, 255],
             "|": [1, 128], "^": [1, 255], "/": [2, 3], "%": [2, 3, 5], ">>": [1, 7], "<<": [1, 7, 30]}


def apply(operator: str, left: Expression, right: Expression) -> Expression:
    """The right operand is an `int` that is not negative. Returns `left` if the result may be undefined."""
    type_ = left.type if left.type.bits >= INT.bits else INT
    exact = {OPERATORS[operator](one, other) for one in left.values for other in right.values}
    overflows = type_.signed and any(abs(value) >= 1 << type_.bits - 1 for value in exact)
    if overflows or (operator == "<<" and min(left.values) < 0):
        return left
    return Expression(f"({left.text} {operator} {right.text})", type_, frozenset(map(type_.wrap, exact)))


def expression(random: Random) -> Expression:
    """Its text names the inputs `$a` and perhaps `$b`."""
    result = Expression("$a", INT, frozenset(INPUT_VALUES))
    for _ in range(random.randint(2, 4)):
        if random.random() < 0.4:
            type_ = random.choice(TYPES)
            result = Expression(f"{type_.name}({result.text})", type_,
                                frozenset(map(type_.wrap, result.values)))
        elif "$b" not in result.text and random.random() < 0.25:
            result = apply(random.choice("+--*"), result, Expression("$b", INT, frozenset(INPUT_VALUES)))
        else:
            operator = random.choice([*OPERATORS, "+", "-", "-", "-"])
            constant = random.choice(CONSTANTS[operator])
            result = apply(operator, result, Expression(str(constant), INT, frozenset([constant])))
    return result
