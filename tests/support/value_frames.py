"""Where the variables of a value scenario live, and what each function calls them.

Code asks its frame for a variable's name, and the frame makes up a way to reach it: a parameter, a capture, a
member or an alias. So any statement can be moved into any kind of function.
"""

import itertools
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeVar

from program_statements import Lines, braces

T = TypeVar("T")


@dataclass(eq=False)
class Variable:
    type: str
    name: str
    initial: str = ""
    owner: "Record | None" = None
    global_name: str = ""  # works in every function


@dataclass(eq=False)
class Record(Variable):
    """The one object of a class of the scenario's own."""

    private: bool = False
    fields: list[Variable] = field(default_factory=list)
    methods: Lines = field(default_factory=list)

    def definition(self) -> Lines:
        fields = [f"{member.type} {member.name};" for member in self.fields]
        if not self.private:
            return braces(f"struct {self.type}", fields + self.methods, ";")
        initialisers = ", ".join(f"{member.name}({member.initial})" for member in self.fields)
        constructor = f"{self.type}(int a, int b) : {initialisers} {{}}"
        return braces(f"class {self.type}", [*fields, "public:", constructor, *self.methods], ";")

    def declaration(self) -> str:
        arguments = "a, b" if self.private else ", ".join(member.initial for member in self.fields)
        return f"{self.type} {self.name}{{{arguments}}};"


class Draft:
    """A scenario while it is written. Its slips are the decisions, by number, that it gets wrong."""

    def __init__(self, seed: int, slips: Container[int]) -> None:
        self.random = Random(seed)
        self.features: set[str] = set()
        self.decisions = 0
        self.inputs = {name: Variable("int", name) for name in "abc"}
        self.types: Lines = []
        self.records: list[Record] = []
        self.definitions: Lines = []
        self.locals: Lines = []
        self._slips = slips
        self._serial = itertools.count(1)

    def fresh(self, stem: str) -> str:
        return f"{stem}{next(self._serial)}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def weighted(self, weights: dict[T, float]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def slip(self, kind: str) -> bool:
        """Whether to make a mistake here. Without any, a planned scenario cannot abort."""
        self.decisions += 1
        if self.decisions - 1 not in self._slips:
            return False
        self.features.add(f"slip: {kind}")
        return True

    def record(self, private: bool) -> Record:
        """Scenarios have one struct for all their public fields, so that those are neighbours."""
        shared = [record for record in self.records if not record.private and not private]
        if not shared:
            self.records.append(Record(self.fresh("State"), self.fresh("state"), private=private))
        return (shared or self.records)[-1]

    def classes(self) -> Lines:
        lines: Lines = []
        for record in self.records:
            if any(re.search(rf"\b{record.type}\b", line) for line in lines):
                lines.insert(0, f"{'class' if record.private else 'struct'} {record.type};")
            lines += record.definition()
        return lines

    def local(self, type_: str, name: str, initial: str) -> Variable:
        self.locals.append(f"{type_} {name} = {initial};")
        return Variable(type_, name)

    def on_heap(self, type_: str, name: str, initial: str) -> Variable:
        # With `boxed`, one `new` makes several objects.
        made = self.pick([f"new {initial}", f"boxed({initial})"])
        self.locals.append(f"Box<{type_}> {name}{{{made}}};")
        return Variable(type_, f"(*{name}.item)")

    def global_(self, type_: str, name: str, initial: str) -> Variable:
        if re.search(r"\b[ab]\b", initial):
            self.types.append(f"static {type_} {name};")
            self.locals.append(f"{name} = {initial};")
        else:
            self.types.append(f"{self.pick(['static ', ''])}{type_} {name} = {initial};")
            self.locals.append(f"AFRESH({name} = {initial});")
        return Variable(type_, name, global_name=name)

    def escaped(self, type_: str, name: str, initial: str) -> Variable:
        self.types.append(f"static {type_} *{name}_at;")
        self.locals += [f"{type_} {name} = {initial};", f"{name}_at = &{name};"]
        return Variable(type_, name, global_name=f"(*{name}_at)")

    def in_map(self, type_: str, name: str, initial: str) -> Variable:
        if type_ != "int":
            return self.local(type_, name, initial)
        self.locals.append(f"Table {name}{{{{1, {initial}}}}};")
        return Variable(type_, f"{name}[1]")


@dataclass(frozen=True)
class Binding:
    """How a function receives a variable."""

    type: str
    sigil: str  # "&", "*", or none for a copy
    name: str
    argument: str

    @property
    def declaration(self) -> str:
        return f"{self.type} {self.sigil}{self.name}"

    @property
    def capture(self) -> str:
        return f"{'&' * (self.sigil == '&')}{self.name} = {self.argument}"


def address(name: str) -> str:
    return name[2:-1] if name.startswith("(*") and name.endswith(")") else f"&{name}"


class Frame:
    """A function's body. One that is `open` is a block or a `[&]` lambda, and sees its parent's names."""

    def __init__(self, draft: Draft, parent: "Frame | None" = None, *, open_: bool = False,
                 copies: bool = False, receiver: Record | None = None) -> None:
        self.draft = draft
        self.parent = parent
        self.prologue: Lines = []  # runs first, so its aliases are older than any check
        self.written: set[Variable | None] = set()
        self._open = open_
        self._copies = copies
        self._receiver = receiver
        self._names: dict[Variable, list[str]] = {receiver: ["(*this)"]} if receiver else {}
        self._received: list[tuple[Variable, str, bool]] = []

    def introduce(self, type_: str, name: str) -> Variable:
        """A variable that the caller declares, as a local or a parameter."""
        variable = Variable(type_, name)
        self._names[variable] = [name]
        return variable

    def name(self, variable: Variable, write: bool = False) -> str:
        if write:
            for frame in self._outwards():
                frame.written |= {variable, variable.owner}
        if self._open and self.parent and variable not in self._names:
            return self.parent.name(variable)
        is_input = variable in self.draft.inputs.values()
        # A second way to reach one variable makes two parameters alias.
        if variable not in self._names or (write and not self._copies and self._was_received(variable)
                                           and self.draft.chance(0.2)):
            self._names.setdefault(variable, []).append(self._reach(variable, is_input))
        names = self._names[variable]
        if not is_input and self.draft.chance(0.15 if write else 0.04):
            names.append(self._alias(variable, self.draft.pick(names)))
            return names[-1]
        return self.draft.pick(names)

    def bindings(self, late: bool = False) -> list[Binding]:
        """Ends the frame. If it runs `late`, well after it is bound, a copy would be out of date."""
        assert self.parent
        bindings = []
        for variable, name, by_pointer in self._received:
            write = variable in self.written and not self._copies
            argument = self.parent.name(variable, write)
            type_ = variable.type if variable in self.written else f"const {variable.type}"
            if by_pointer:
                bindings.append(Binding(type_, "*", name, address(argument)))
            elif (self._copies or variable in self.draft.inputs.values()
                  or not (write or late or isinstance(variable, Record)) and self.draft.chance(0.3)):
                bindings.append(Binding(variable.type, "", name, argument))
            else:
                bindings.append(Binding(type_, "&", name, argument))
            if write:
                self.draft.features.add("out-parameter")
        return bindings

    def sees_copies(self) -> bool:
        """If so, the originals must stay out of reach."""
        return any(frame._copies for frame in self._outwards())

    def _outwards(self) -> Iterator["Frame"]:
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.parent

    def _was_received(self, variable: Variable) -> bool:
        return any(received is variable for received, _, _ in self._received)

    def _reach(self, variable: Variable, is_input: bool) -> str:
        owner = variable.owner
        if not self.parent:
            return f"{self.name(owner, True)}.{variable.name}" if owner else variable.name
        if not self.sees_copies():
            if owner and owner is self._receiver:
                return variable.name
            if owner and not owner.private and self.draft.chance(0.6):
                return f"{self.name(owner)}.{variable.name}"
            if variable.global_name and self.draft.chance(0.8):
                return variable.global_name
        name = variable.name if is_input else self.draft.fresh("p")
        by_pointer = not (is_input or self._copies) and self.draft.chance(0.3)
        self._received.append((variable, name, by_pointer))
        return f"(*{name})" if by_pointer else name

    def _alias(self, variable: Variable, target: str) -> str:
        name = self.draft.fresh("alias")
        forms = [("reference", f"auto &{name} = {target};", name),
                 ("pointer", f"auto *{name} = {address(target)};", f"(*{name})"),
                 ("pointer", f"auto *{name} = {address(target)}, **{name}_at = &{name};", f"(**{name}_at)")]
        if variable in self.written and not isinstance(variable, Record):
            forms += [("reference", f"auto &{name} = same({target});", name),
                      ("stored reference", f"Link<{variable.type}> {name}{{{target}}};", f"{name}.target"),
                      ("stored reference", f"Handle<{variable.type}> {name}{{{address(target)}}};",
                       f"{name}.get()")]
        feature, declaration, alias = self.draft.pick(forms)
        self.draft.features.add(feature)
        self.prologue.append(declaration)
        return alias
