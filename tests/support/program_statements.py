"""Random C++ statements whose branches all hang on the opaque call choose(ways).

Each throw and each catch has a line of its own, and tells the driver about it there.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

Lines = list[str]


@dataclass
class Use:
    """A statement that runs something defined earlier. `@` in its text stands for a fresh name."""

    text: str
    rethrows: bool = False  # may run `throw;` on the caller's exception
    count: int = 0


@dataclass(frozen=True)
class Scope:
    """What a statement may do where it stands."""

    uses: Sequence[Use]
    values: Sequence[str]  # expressions to throw
    types: Sequence[str]  # types to catch
    # Never set in a destructor outside its own handlers: it might rethrow an exception that is already in
    # flight, which libstdc++ does not survive.
    may_rethrow: bool = False
    jumps: Sequence[str] = ("return;",)
    depth: int = 2


def indent(lines: Lines) -> Lines:
    return ["    " + line for line in lines]


def braces(head: str, body: Lines, tail: str = "") -> Lines:
    return [f"{head} {{".lstrip(), *indent(body), "}" + tail]


def switch(cases: Sequence[Lines]) -> Lines:
    """Takes any one of the cases. Whether they fall through is up to them."""
    labels = [f"case {way}:" for way in range(1, len(cases))] + ["default:"]
    body = [line for label, case in zip(labels, cases) for line in braces(label, case)]
    return braces(f"switch (choose({len(cases)}))", body)


class Statements:
    def __init__(self, random: Random) -> None:
        self.random = random
        self._serial = itertools.count()
        self.uses_library = False

    def name(self, stem: str) -> str:
        return f"{stem}{next(self._serial)}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def block(self, scope: Scope) -> Lines:
        lines = [line for _ in range(self.random.randint(1, 2)) for line in self._statement(scope)]
        return lines + ([self.throw(scope)] if self.chance(0.04) else [])

    def throw(self, scope: Scope) -> str:
        return f"throwing(HERE); throw {self.random.choice(scope.values)};"

    def use(self, use: Use) -> str:
        use.count += 1
        return use.text.replace("@", self.name("object"))

    def handlers(self, scope: Scope) -> Lines:
        """The handlers of one try, in any order: a base may well come before its derived class."""
        types = self.random.sample(scope.types, self.random.randint(1, 4))
        if self.chance(0.35):
            types[-1] = "..."
        return [line for caught in types for line in self.handler(caught, scope)]

    def handler(self, caught: str, scope: Scope) -> Lines:
        inner = replace(scope, may_rethrow=True, depth=scope.depth - 1)
        body = self._statement(inner) if self.chance(0.45) else []
        if self.chance(0.2):
            body.append(self.random.choice(["throwing(HERE); throw;", *scope.jumps]))
        return [f"catch ({caught}) {{ handling(HERE);", *indent(body), "}"]

    def _statement(self, scope: Scope) -> Lines:
        weights: dict[Callable[[Scope], Lines], float] = {self._throw: 4, self._call: 5}
        if scope.jumps:
            weights[self._jump] = 0.7
        if scope.may_rethrow:
            weights[self._rethrow] = 2
        if scope.depth > 0:
            weights |= {self._try: 5, self._branch: 1, self._loop: 1.2, self._switch: 0.8, self._lambda: 0.6}
        if scope.depth > 0 and self.uses_library:
            weights |= {self._std_function: 1.5, self._exception_ptr: 1.5, self._thread: 0.7}
        kind, = self.random.choices(list(weights), list(weights.values()))
        return kind(scope)

    def _nested(self, scope: Scope, *jumps: str) -> Lines:
        return self.block(replace(scope, depth=scope.depth - 1, jumps=[*scope.jumps, *jumps]))

    def _throw(self, scope: Scope) -> Lines:
        return [f"if (choose(2)) {{ {self.throw(scope)} }}"]

    def _rethrow(self, scope: Scope) -> Lines:
        return ["if (choose(2)) { throwing(HERE); throw; }"]

    def _jump(self, scope: Scope) -> Lines:
        return [f"if (choose(2)) {self.random.choice(scope.jumps)}"]

    def _call(self, scope: Scope) -> Lines:
        # The number of call paths multiplies with each caller, and the driver has to walk them all.
        uses = [use for use in scope.uses if use.count < 2 and (scope.may_rethrow or not use.rethrows)]
        if not uses:
            return self._throw(scope)
        use, = self.random.choices(uses, [1 if use.count else 6 for use in uses])
        return [self.use(use)]

    def _try(self, scope: Scope) -> Lines:
        return braces("try", self._nested(scope)) + self.handlers(scope)

    def _branch(self, scope: Scope) -> Lines:
        return braces("if (choose(2))", self._nested(scope)) + braces("else", self._nested(scope))

    def _loop(self, scope: Scope) -> Lines:
        body = self._nested(scope, "break;", "continue;")
        return self.random.choice([braces("while (choose(2))", body),
                                   braces("do", body, " while (choose(2));"),
                                   braces("for (;;)", ["if (choose(2)) break;", *body])])

    def _switch(self, scope: Scope) -> Lines:
        return switch([self._nested(scope, "break;") + (["break;"] if self.chance(0.5) else [])
                       for _ in range(self.random.randint(2, 3))])

    def _std_function(self, scope: Scope) -> Lines:
        """All have one type, so only following the value tells which lambda runs."""
        name = self.name("action")
        inner = replace(scope, jumps=["return;"])
        lines = braces(f"std::function<void()> {name} = [&]", self._nested(inner), ";")
        if self.chance(0.4):
            lines += braces(f"if (choose(2)) {name} = [&]", self._nested(inner), ";")
        call = self.random.choice(["{}();", "perform({});", "Job{{{}}}.action();"])
        return braces("", lines + [call.format(name)])

    def _exception_ptr(self, scope: Scope) -> Lines:
        name = self.name("kept")
        keep = (f"catch (...) {{ handling(HERE); {name} = std::current_exception(); "
                f"{name}_site = keeping(); }}")
        again = [f"if ({name}) {{ raising({name}_site); std::rethrow_exception({name}); }}"]
        if self.chance(0.5):
            again = braces("try", again) + self.handlers(scope)
        return braces("", [f"std::exception_ptr {name}; int {name}_site = 0;",
                           *braces("try", self._nested(scope)), keep, *again])

    def _thread(self, scope: Scope) -> Lines:
        inner = replace(scope, jumps=["return;"], may_rethrow=False)
        return braces("std::thread([&]", self._nested(inner), ").join();")

    def _lambda(self, scope: Scope) -> Lines:
        head = "[&]() noexcept" if self.chance(0.2) else "[&]"
        return braces(head, self._nested(replace(scope, jumps=["return;"])), "();")
