"""Ways to run a step of a value scenario elsewhere: in a callee, a destructor, a loop, a handler and so on.

Any detour takes any step, other detours too. A needed step runs on every path, unless there is a slip.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from program_statements import Lines, braces
from value_frames import Binding, Draft, Frame, Record

Code = Callable[[Frame], Lines]
MAX_DETOURS = 5


@dataclass(frozen=True)
class Step:
    code: Code
    needed: bool = False
    escapes: bool = False  # its exception is meant for a handler further out, so no destructor may run it


def parameters(bindings: list[Binding]) -> str:
    return ", ".join(binding.declaration for binding in bindings)


def arguments(bindings: list[Binding]) -> str:
    return ", ".join(binding.argument for binding in bindings)


def body(frame: Frame, code: Code) -> Lines:
    lines = code(frame)
    return frame.prologue + lines


def attempt(lines: Lines, caught: str, handler: Lines) -> Lines:
    if not handler:
        return [*braces("try", lines), f"catch ({caught}) {{ CAUGHT }}"]
    return [*braces("try", lines), f"catch ({caught}) {{ CAUGHT", *braces("", handler)[1:]]


class Detours:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._left = MAX_DETOURS

    def around(self, step: Step, frame: Frame, probability: float = 0.45) -> Lines:
        """The step, behind any number of detours."""
        if self._left <= 0 or not self.draft.chance(probability):
            return step.code(frame)
        self._left -= 1
        weights: dict[Callable[[Step, Frame], Lines], float] = {
            self._callee: 4, self._recursion: 1.2, self._function_pointer: 0.6, self._lambda: 1,
            self._closure: 1.3, self._std_function: 0.5, self._virtual_call: 1, self._branch: 1,
            self._counted_loop: 1, self._data_loop: 1, self._jumping_loop: 1, self._switch: 1.2,
            self._handler: 1, self._before_throw: 1}
        if not step.escapes:
            weights |= {self._destructor: 1, self._unwinding: 1}
        if any(not record.private for record in self.draft.records):
            weights[self._method] = 5
        inner = replace(step, code=lambda inside: self.around(step, inside, 0.3))
        return self.draft.weighted(weights)(inner, frame)

    def condition(self, frame: Frame) -> str:
        """True for some inputs only."""
        name = frame.name(self.draft.inputs[self.draft.pick("ccccccb")])
        return name + self.draft.pick([" & 1", " > 0", " < 3", " != 1", " == 2", " >= 2"])

    def signal(self, frame: Frame) -> str:
        return f"AT if ({self.condition(frame)}) throw Signal();"

    def function(self, code: Code, inner: Frame, result: str = "void", own: Sequence[Binding] = ()) -> str:
        """Defines a function, and returns a call of it. The caller's `own` parameters come first."""
        self.draft.features.add("callee")
        name, lines = self.draft.fresh("function"), body(inner, code)
        bindings = [*own, *inner.bindings()]
        linkage = self.draft.pick(["static ", "static ", "inline ", ""])
        self.draft.definitions += braces(f"{linkage}{result} {name}({parameters(bindings)})", lines)
        return f"{name}({arguments(bindings)})"

    def method(self, code: Code, frame: Frame, record: Record) -> Lines:
        self.draft.features.add("method")
        inner = Frame(self.draft, frame, receiver=record)
        name, lines = self.draft.fresh("method"), body(inner, code)
        bindings = inner.bindings()
        write = record in inner.written
        head = f"{name}({parameters(bindings)}){'' if write else ' const'}"
        record.methods.append(f"void {head};")
        self.draft.definitions += braces(f"void {record.type}::{head}", lines)
        return [f"{frame.name(record, write)}.{name}({arguments(bindings)});"]

    def apart(self, code: Code, frame: Frame, copies: bool) -> Lines:
        """Runs the code on copies of its variables, or else in the same way on the variables themselves."""
        self.draft.features.add("copy")
        inner = Frame(self.draft, frame, copies=copies)
        if self.draft.chance(0.4):
            return [self.function(code, inner) + ";"]
        lines = body(inner, code)
        bindings = inner.bindings()
        if self.draft.chance(0.5):
            self.draft.features.add("lambda")
            return braces(f"[{', '.join(binding.capture for binding in bindings)}]() mutable", lines, "();")
        return braces("", [f"{binding.declaration} = {binding.argument};" for binding in bindings
                           if binding.name != binding.argument] + lines)

    def at_exit(self, code: Code, frame: Frame) -> str:
        """Declares an object whose destructor runs the code."""
        self.draft.features.add("destructor")
        inner = Frame(self.draft, frame)
        name, lines = self.draft.fresh("Guard"), body(inner, code)
        bindings = inner.bindings(late=True)
        members = [f"{binding.declaration};" for binding in bindings]
        self.draft.definitions += braces(f"struct {name}", members + braces(f"~{name}()", lines), ";")
        return f"{name} {name.lower()}{{{arguments(bindings)}}};"

    def _skips(self, step: Step) -> bool:
        """Whether some path goes past the step."""
        return self.draft.slip("skipped store") if step.needed else self.draft.chance(0.6)

    def _callee_frame(self, step: Step, frame: Frame) -> Frame:
        copies = step.needed and not step.escapes and self.draft.slip("store to a copy")
        return Frame(self.draft, frame, copies=copies)

    def _callee(self, step: Step, frame: Frame) -> Lines:
        return [self.function(step.code, self._callee_frame(step, frame)) + ";"]

    def _method(self, step: Step, frame: Frame) -> Lines:
        if frame.sees_copies():
            return self._callee(step, frame)
        return self.method(step.code, frame, self.draft.record(private=False))

    def _recursion(self, step: Step, frame: Frame) -> Lines:
        self.draft.features.add("recursion")
        inner = Frame(self.draft, frame)
        name, lines = self.draft.fresh("recurse"), body(inner, step.code)
        bindings = inner.bindings()
        again = f"{name}({', '.join(['depth - 1', *(binding.name for binding in bindings)])});"
        forms = ([[*braces("if (depth == 2)", lines), f"if (depth > 0) {again}"],
                  ["if (depth <= 0) return;", again, *lines]] if self._skips(step) else
                 [[f"if (depth > 0) return {again}", *lines], [f"if (depth > 0) {again}", *lines],
                  [*lines, f"if (depth > 0) {again}"]])
        bindings.insert(0, Binding("int", "", "depth", frame.name(self.draft.inputs["c"])))
        self.draft.definitions += braces(f"static void {name}({parameters(bindings)})",
                                         self.draft.pick(forms))
        return [f"{name}({arguments(bindings)});"]

    def _targets(self, step: Step, frame: Frame) -> tuple[list[Binding], list[Lines], str]:
        """Two bodies with one signature, and the condition on which the first is called."""
        inner = Frame(self.draft, frame)
        skips = self._skips(step)
        both = not skips and self.draft.chance(0.4)
        bodies = [step.code(inner), step.code(inner) if both else []]
        chosen = self.condition(frame) if skips or both else "true"
        return inner.bindings(), [lines and inner.prologue + lines for lines in bodies], chosen

    def _function_pointer(self, step: Step, frame: Frame) -> Lines:
        self.draft.features.add("function pointer")
        bindings, bodies, chosen = self._targets(step, frame)
        first, second, pointer = (self.draft.fresh(stem) for stem in ("target", "target", "call"))
        for name, lines in zip((first, second), bodies):
            self.draft.definitions += braces(f"static void {name}({parameters(bindings)})", lines)
        frame.prologue.append(f"auto *{pointer} = {second};")
        return [f"if ({chosen}) {pointer} = {first};", f"{pointer}({arguments(bindings)});"]

    def _virtual_call(self, step: Step, frame: Frame) -> Lines:
        self.draft.features.add("virtual call")
        bindings, (overriding, inherited), chosen = self._targets(step, frame)
        base, derived, name = (self.draft.fresh(stem) for stem in ("Base", "Derived", "object"))
        head = f"void run({parameters(bindings)})"
        self.draft.definitions += braces(f"struct {base}", braces(f"virtual {head}", inherited), ";")
        override = braces(f"{head} override", overriding)
        self.draft.definitions += braces(f"struct {derived} : {base}", override, ";")
        frame.prologue.append(f"{base} {name}_base, *{name} = &{name}_base; {derived} {name}_derived;")
        return [f"if ({chosen}) {name} = &{name}_derived;", f"{name}->run({arguments(bindings)});"]

    def _lambda(self, step: Step, frame: Frame) -> Lines:
        self.draft.features.add("lambda")
        return braces("[&]", body(Frame(self.draft, frame, open_=True), step.code), "();")

    def _closure(self, step: Step, frame: Frame, type_: str = "auto") -> Lines:
        """It is made before anything else happens, so what it copies is out of date when it runs."""
        self.draft.features.add("lambda")
        inner = Frame(self.draft, frame, copies=self.draft.slip("captured by value"))
        name, lines = self.draft.fresh("closure"), body(inner, step.code)
        captures = ", ".join(binding.capture for binding in inner.bindings(late=True))
        frame.prologue += braces(f"{type_} {name} = [{captures}]() mutable", lines, ";")
        return [f"{name}();"]

    def _std_function(self, step: Step, frame: Frame) -> Lines:
        self.draft.features.add("std::function")
        return self._closure(step, frame, "std::function<void()>")

    def _destructor(self, step: Step, frame: Frame) -> Lines:
        return braces("", [self.at_exit(step.code, frame)])

    def _unwinding(self, step: Step, frame: Frame) -> Lines:
        self.draft.features.add("unwinding")
        lines = [self.at_exit(step.code, frame), self.draft.pick([self.signal(frame), "AT throw Signal();"])]
        return attempt(lines[::-1] if step.needed and self._skips(step) else lines, "Signal &", [])

    def _branch(self, step: Step, frame: Frame) -> Lines:
        lines = braces(f"if ({self.condition(frame)})", step.code(frame))
        return lines if self._skips(step) else lines + braces("else", step.code(frame))

    def _counted_loop(self, step: Step, frame: Frame) -> Lines:
        self.draft.features.add("counted loop")
        n, count = self.draft.fresh("n"), self.draft.pick([1, 2, 3, 20])
        lines = step.code(frame)
        if count == 20 or self.draft.chance(0.3):
            turn = count if step.needed and self._skips(step) else count - 1
            lines = braces(f"if ({n} == {turn})", lines)
        return braces(f"for (int {n} = 0; {n} < {count}; ++{n})", lines)

    def _data_loop(self, step: Step, frame: Frame) -> Lines:
        self.draft.features.add("data-dependent loop")
        n, count = self.draft.fresh("n"), frame.name(self.draft.inputs["c"])
        heads = ([f"for (int {n} = 0; {n} < {count}; ++{n})", f"for (int {n} = {count}; {n}--;)"]
                 if self._skips(step) else
                 [f"for (int {n} = 0; {n} <= {count}; ++{n})", f"for (int {n} = {count}; {n} < 4; {n} += 2)"])
        return braces(self.draft.pick(heads), step.code(frame))

    def _jumping_loop(self, step: Step, frame: Frame) -> Lines:
        self.draft.features.add("break and continue")
        n, turn = self.draft.fresh("n"), frame.name(self.draft.inputs["c"])
        lines, leave = step.code(frame), f"if ({n} == {turn}) break;"
        forms = ([[leave, *lines], [f"if ({n} != {turn}) continue;", *lines]] if self._skips(step) else
                 [[*lines, leave], [f"if ({n} == {turn}) continue;", *lines]])
        return braces(f"for (int {n} = 0; {n} < 3; ++{n})", self.draft.pick(forms))

    def _switch(self, step: Step, frame: Frame) -> Lines:
        self.draft.features.add("switch")
        first, *others = (f"case {value}:" for value in self.draft.random.sample(range(4), 4))
        rest = self.draft.pick(["default:", " ".join(others)])
        taken = braces(rest, step.code(frame))
        if self._skips(step):
            cases = self.draft.pick([[f"{first} break;", *taken], taken + [first + ";"]])
        elif self.draft.chance(0.5):
            cases = [f"{first} [[fallthrough]];", *taken]
        else:
            cases = braces(first, [*step.code(frame), "break;"]) + taken
        return braces(f"switch ({frame.name(self.draft.inputs['c'])})", cases)

    def _handler(self, step: Step, frame: Frame) -> Lines:
        self.draft.features.add("handler")
        if self._skips(step):
            lines = step.code(frame)
            return (attempt([self.signal(frame)], "Signal &", lines) if self.draft.chance(0.5)
                    else attempt([self.signal(frame), *lines], "Signal &", []))
        return attempt([self.signal(frame), *step.code(frame)], "Signal &", step.code(frame))

    def _before_throw(self, step: Step, frame: Frame) -> Lines:
        """What the step did must outlast an exception, which may cross other detours."""
        self.draft.features.add("handler")
        then_throw = Step(lambda inside: [*step.code(inside), self.signal(inside)], step.needed, escapes=True)
        lines = self.around(then_throw, frame, 0.6)
        if self.draft.chance(0.2):
            lines = attempt(lines, "Signal &", ["throw;"])
        return attempt(lines, "Signal &", [])
