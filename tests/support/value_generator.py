"""Random C++ scenarios whose throws depend on values.

A scenario makes a claim about a variable true for some reason, disturbs the state, and then runs code that
throws unless the claim holds. Each of those steps takes random detours, and may hold another such episode.
Most scenarios then get one decision wrong. Whether that aborts is left to a run to say.
"""

import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from random import Random

from program_statements import Lines, braces
from value_claims import CLAIMS, PRELUDE, Claim
from value_detours import Code, Detours, Step, attempt, body
from value_frames import Binding, Draft, Frame, Record, Variable, address

OPERATIONS = {"memcpy and memset": "std::mem", "swap": "swap(", "move": "std::move("}
# value_driver.cpp defines what these call. gimlet sees none of it.
MARKS = """#ifdef OBSERVED
void reached(int line) noexcept, caught(int line) noexcept;
#define AT reached(__LINE__);
#define CAUGHT caught(__LINE__);
#define AFRESH(...) __VA_ARGS__
#define main run_scenario
#else
#define AT
#define CAUGHT
#define AFRESH(...)
#endif""".splitlines()


@dataclass(frozen=True)
class Scenario:
    seed: int
    lines: Lines
    features: frozenset[str]


class Cast:
    """The variables that play the roles of one claim. Each is declared when it is first named."""

    def __init__(self, draft: Draft, claim: Claim, initial: str, home: str) -> None:
        draft.features |= {f"claim: {claim.feature}", f"home: {home}"}
        self.draft = draft
        self.claim = claim
        self.home = home
        self.record: Record | None = draft.record(home == "private field") if "field" in home else None
        others = [re.sub(r"\ba\b", "b", draft.pick(claim.varied)), draft.pick(claim.varied)]
        self._kinds = {"x": (claim.type, initial), "y": (claim.type, others[0]), "z": (claim.type, others[1]),
                       "i": claim.index, "j": claim.index, "f": ("bool", "(false)")}
        self._variables = dict(draft.inputs)
        self.row = draft.fresh("row") if home == "array element" else ""
        if self.row:
            values = ", ".join("".join(self._kinds[role]) for role in "xyz")
            in_vector = claim.type == "int" and draft.chance(0.5)
            draft.locals.append(f"List {self.row}{{{values}}};" if in_vector
                                else f"{claim.type} {self.row}[] = {{{values}}};")
            self._variables |= {role: Variable(claim.type, f"{self.row}[{n}]")
                                for n, role in enumerate("xyz")}

    def __getitem__(self, role: str) -> Variable:
        if role not in self._variables:
            type_, initial = self._kinds[role]
            self._variables[role] = self._declare(type_, self.draft.fresh(role), type_ + initial)
        return self._variables[role]

    def fill(self, text: str, frame: Frame, **stand_ins: Variable | str) -> str:
        """A stand-in is a variable, or the role whose variable to take."""
        def name(match: re.Match[str]) -> str:
            player = stand_ins.get(match[1].lower(), match[1].lower())
            return frame.name(self[player] if isinstance(player, str) else player, write=match[1].isupper())

        self.draft.features |= {feature for feature, word in OPERATIONS.items() if word in text}
        return re.sub(r"\$(\w)", name, text)

    def any_of(self, texts: Sequence[str], **stand_ins: Variable | str) -> Code:
        return lambda frame: [self.fill(self.draft.pick(texts), frame, **stand_ins)]

    def _declare(self, type_: str, name: str, initial: str) -> Variable:
        if self.record:
            self.record.fields.append(Variable(type_, name, initial, self.record))
            return self.record.fields[-1]
        homes = {"global": self.draft.global_, "heap": self.draft.on_heap,
                 "escaped local": self.draft.escaped, "value in a map": self.draft.in_map}
        return homes.get(self.home, self.draft.local)(type_, name, initial)


class Generator:
    def __init__(self, seed: int, slips: Container[int]) -> None:
        self.draft = Draft(seed, slips)
        self.detours = Detours(self.draft)
        self._episodes_left = 2

    def scenario(self) -> Lines:
        draft = self.draft
        lines = body(Frame(draft), self._episode)
        inputs = "const int a = first & 3, b = second & 3, c = third & 3;"
        run = braces("void run(int first, int second, int third) noexcept",
                     [inputs, *draft.locals, *(record.declaration() for record in draft.records), *lines])
        return [re.sub(r"\(\*(\w+)\)\.", r"\1->", line)
                for line in draft.types + draft.classes() + draft.definitions + run]

    def _episode(self, frame: Frame) -> Lines:
        draft = self.draft
        self._episodes_left -= 1
        claim = draft.weighted(CLAIMS)(draft)
        reasons: dict[Callable[[Cast, Frame], Lines], float] = {
            self._check: 3, self._early_exit: 2, self._loop_check: 1, self._remembered_check: 1,
            self._validation: 1, self._earlier_use: 0.6, self._repair: 1, self._store: 3.5,
            self._same_condition: 0.8, self._construction: 2, self._invariant: 1.3, self._unplanned: 1.2,
            self._distinct_arguments: 1}
        if claim.idioms:
            reasons[self._arithmetic] = 5
        reason = draft.weighted(reasons)
        draft.features.add("reason: " + reason.__name__.strip("_").replace("_", " "))
        is_settled = reason in (self._construction, self._invariant)
        initials = claim.settled if is_settled and not draft.slip("initial value") else claim.varied
        homes = ({"private field": 3.0, "global": 1.0} if reason == self._invariant else
                 {"local": 4, "field": 3, "global": 1.5, "heap": 0.7, "array element": 0.8,
                  "escaped local": 0.8, "value in a map": 2 * (claim.type == "int")})
        cast = Cast(draft, claim, draft.pick(initials), draft.weighted(homes))
        if is_settled:
            return reason(cast, frame)

        def code(inside: Frame) -> Lines:
            lines = reason(cast, inside)
            # Too late to matter, unless the order of statements is ignored.
            return lines + (self._break(cast, inside) if draft.chance(0.15) else [])

        return self.detours.around(Step(code), frame, 0.25)

    # The steps.

    def _test(self, cast: Cast, frame: Frame) -> str:
        """A condition that implies the claim."""
        draft = self.draft
        text = draft.pick(cast.claim.weak_tests if draft.slip("weak check") else cast.claim.tests)
        if draft.chance(0.1):
            text = f"({text}) {'||' if draft.slip('weak check') else '&&'} $c != 1"
        if not draft.chance(0.35):
            return cast.fill(text, frame)
        forms = [f"return {text};", f"if ({text}) return true; else return false;"]
        return self.detours.function(cast.any_of(forms), Frame(draft, frame), "bool")

    def _settle(self, cast: Cast, frame: Frame) -> Lines:
        def code(inside: Frame) -> Lines:
            stores = cast.claim.weak_stores if self.draft.slip("weak store") else cast.claim.stores
            text = self.draft.pick(stores)
            if "$X" in text and "$x" not in text and self.draft.chance(0.15):
                return self._from_factory(cast, text, inside)
            return [cast.fill(text, inside)]

        return self.detours.around(Step(code, needed=True), frame)

    def _from_factory(self, cast: Cast, store: str, frame: Frame) -> Lines:
        self.draft.features.add("returned value")
        inner, type_ = Frame(self.draft, frame), cast.claim.type
        made = inner.introduce(type_, "made")
        inner.prologue.append(f"{type_} made{{}};")
        call = self.detours.function(lambda inside: [cast.fill(store, inside, x=made), "return made;"],
                                     inner, type_)
        return [f"{cast.fill('$X', frame)} = {call};"]

    def _break(self, cast: Cast, frame: Frame, **stand_ins: Variable | str) -> Lines:
        return self.detours.around(Step(cast.any_of(cast.claim.breaks, **stand_ins)), frame, 0.55)

    def _raw_use(self, cast: Cast, **stand_ins: Variable | str) -> Code:
        claim = cast.claim
        own = [f"AT if (!({test})) throw Failure();" for test in claim.tests]
        by_library = claim.uses and self.draft.chance(0.8)
        return cast.any_of(claim.uses if by_library else own, **stand_ins)

    def _use(self, cast: Cast, frame: Frame) -> Lines:
        if self.draft.chance(0.1):
            return self._use_twice(cast, frame)
        return self.detours.around(Step(self._raw_use(cast)), frame)

    def _use_twice(self, cast: Cast, frame: Frame) -> Lines:
        """One throw has two callers, each with a reason of its own."""
        self.draft.features.add("two callers")
        inner = Frame(self.draft, frame)
        subject = inner.introduce(cast.claim.type, "subject")
        use = Step(self._raw_use(cast, x=subject))
        call = self.detours.function(lambda inside: self.detours.around(use, inside),
                                     inner, own=[Binding(subject.type, "const &", "subject", "$x")]) + ";"
        tested = cast.fill(self.draft.pick(cast.claim.tests), frame,
                           x="x" if self.draft.slip("weak check") else "y")
        return self.draft.random.sample([cast.fill(call, frame),
                                         f"if ({tested}) {cast.fill(call, frame, x='y')}"], 2)

    def _rely(self, cast: Cast, frame: Frame) -> Lines:
        """All that follows once the claim holds."""
        def code(inside: Frame) -> Lines:
            if self.draft.chance(0.1):
                # The disturbance reaches the use only on the next turn.
                self.draft.features.add("counted loop")
                n = self.draft.fresh("n")
                return braces(f"for (int {n} = 0; {n} < 2; ++{n})",
                              self._use(cast, inside) + self._disturb(cast, inside))
            count = self.draft.pick([0, 1, 1, 1, 1, 2])
            disturbances = [line for _ in range(count) for line in self._disturb(cast, inside)]
            return disturbances + self._use(cast, inside)

        return self.detours.around(Step(code), frame, 0.15)

    # Disturbances. Each leaves the claim true, and looks much like one that does not.

    def _disturb(self, cast: Cast, frame: Frame) -> Lines:
        weights = {self._keep: 3, self._break_another: 3, self._break_copy: 1.2,
                   self._break_through_pointer: 1.5, self._break_and_restore: 1.2, self._break_never: 0.6}
        if self._episodes_left > 0 and cast.home != "private field":
            weights[self._nested_episode] = 1
        return self.draft.weighted(weights)(cast, frame)

    def _nested_episode(self, cast: Cast, frame: Frame) -> Lines:
        return self._episode(frame)

    def _keep(self, cast: Cast, frame: Frame) -> Lines:
        if self.draft.slip("change"):
            return self._break(cast, frame)
        return self.detours.around(Step(cast.any_of(cast.claim.keeps)), frame)

    def _break_another(self, cast: Cast, frame: Frame) -> Lines:
        if self.draft.slip("change"):
            return self._break(cast, frame)
        return self._break(cast, frame, x="y", y="z", i="j")

    def _break_copy(self, cast: Cast, frame: Frame) -> Lines:
        return self.detours.apart(lambda inside: self._break(cast, inside), frame,
                                  copies=not self.draft.slip("reference for a copy"))

    def _break_through_pointer(self, cast: Cast, frame: Frame) -> Lines:
        """The pointer's target is chosen at run time, or changes."""
        draft = self.draft
        draft.features.add("pointer")
        block, name = Frame(draft, frame, open_=True), draft.fresh("chosen")
        last = "x" if draft.slip("alias") else "z"

        def at(role: str) -> str:
            return address(frame.name(cast[role], write=True))

        forms: list[Callable[[], str]] = [
            lambda: f"auto *{name} = {self.detours.condition(frame)} ? {at('y')} : {at(last)};",
            lambda: f"auto *{name} = {at('x' if last == 'z' else 'z')}; {name} = {at(last)};",
            lambda: (f"auto *{name} = {at('y')}, **{name}_at = &{name}; "
                     f"if ({self.detours.condition(frame)}) *{name}_at = {at(last)};")]
        if cast.row and not frame.parent:
            forms += [lambda: f"auto *{name} = {at('x')} + {int(last == 'z')} + (c & 1);"] * 3
        block.prologue.append(draft.pick(forms)())
        target = block.introduce(cast.claim.type, f"(*{name})")
        return braces("", body(block, lambda inside: self._break(cast, inside, x=target, i="j")))

    def _break_and_restore(self, cast: Cast, frame: Frame) -> Lines:
        """An exception may come between the two."""
        draft = self.draft
        if draft.chance(0.3):
            return self._break(cast, frame) + self._settle(cast, frame)
        draft.features.add("handler")
        restore = cast.any_of(cast.claim.stores)
        spoil = cast.any_of(cast.claim.breaks)
        interrupted = self.detours.around(
            Step(lambda inside: spoil(inside) + [self.detours.signal(inside)], escapes=True), frame)
        if draft.slip("not restored"):
            return attempt(interrupted + restore(frame), "Signal &", [])
        if draft.chance(0.5):
            return attempt(interrupted + restore(frame), "Signal &", restore(frame))
        draft.features.add("unwinding")
        return attempt([self.detours.at_exit(restore, frame), *interrupted], "Signal &", [])

    def _break_never(self, cast: Cast, frame: Frame) -> Lines:
        never = ["$c > 3", "$c < 0", "$c == 1 && $c > 1", "$f"]
        rarely = ["$c >= 3", "$c <= 0", "$c == 1 && $c > 0", "!$f"]
        condition = self.draft.pick(rarely if self.draft.slip("rare change") else never)
        return braces(f"if ({cast.fill(condition, frame)})", self._break(cast, frame))

    # The reasons why a claim holds.

    def _check(self, cast: Cast, frame: Frame) -> Lines:
        return braces(f"if ({self._test(cast, frame)})", self._rely(cast, frame))

    def _early_exit(self, cast: Cast, frame: Frame) -> Lines:
        failed = f"if (!({self._test(cast, frame)}))"
        if self.draft.chance(0.7):
            return [f"{failed} return;", *self._rely(cast, frame)]
        self.draft.features.add("break and continue")
        n = self.draft.fresh("n")
        return braces(f"for (int {n} = 0; {n} < 3; ++{n})",
                      [f"{failed} {self.draft.pick(['break', 'continue'])};", *self._rely(cast, frame),
                       *self._break(cast, frame)])

    def _loop_check(self, cast: Cast, frame: Frame) -> Lines:
        self.draft.features.add("data-dependent loop")
        n, test = self.draft.fresh("n"), self._test(cast, frame)
        parts = [self._rely(cast, frame), self._break(cast, frame)]
        first, second = parts[::-1] if self.draft.slip("order") else parts
        return braces(f"for (int {n} = 0; ({test}) && {n} < 4; ++{n})", first + second)

    def _remembered_check(self, cast: Cast, frame: Frame) -> Lines:
        passed = self.draft.local("bool", self.draft.fresh("passed"), "false")

        def remember(inside: Frame) -> Lines:
            return [f"{inside.name(passed, write=True)} = bool({self._test(cast, inside)});"]

        lines = self.detours.around(Step(remember, needed=True), frame) + self._disturb(cast, frame)
        return lines + braces(f"if ({frame.name(passed)})", self._use(cast, frame))

    def _validation(self, cast: Cast, frame: Frame) -> Lines:
        refuse = Step(lambda inside: [f"AT if (!({self._test(cast, inside)})) throw Refusal();"], True, True)
        return attempt(self.detours.around(refuse, frame, 0.8) + self._rely(cast, frame), "Refusal &", [])

    def _earlier_use(self, cast: Cast, frame: Frame) -> Lines:
        self.draft.features.add("handler")
        lines = self.detours.around(Step(self._raw_use(cast), needed=True, escapes=True), frame)
        handler = ([] if self.draft.slip("not restored") else
                   ["return;"] if self.draft.chance(0.5) else self._settle(cast, frame))
        return attempt(lines, "...", handler) + self._rely(cast, frame)

    def _repair(self, cast: Cast, frame: Frame) -> Lines:
        repair = Step(lambda inside: braces(f"if (!({self._test(cast, inside)}))",
                                            self._settle(cast, inside)), True)
        return self.detours.around(repair, frame, 0.3) + self._rely(cast, frame)

    def _store(self, cast: Cast, frame: Frame) -> Lines:
        return self._settle(cast, frame) + self._rely(cast, frame)

    def _same_condition(self, cast: Cast, frame: Frame) -> Lines:
        first, implied, other = self.draft.pick([("$c > 0", "$c > 1", "$c >= 0"),
                                                 ("$c & 1", "$c & 1", "$c & 2"),
                                                 ("$c != 2", "$c < 2", "$c <= 2")])
        second = other if self.draft.slip("weak check") else implied
        return (braces(f"if ({cast.fill(first, frame)})", self._settle(cast, frame))
                + braces(f"if ({cast.fill(second, frame)})", self._rely(cast, frame)))

    def _distinct_arguments(self, cast: Cast, frame: Frame) -> Lines:
        """A function that is right unless it gets one variable twice."""
        claim, inner = cast.claim, Frame(self.draft, frame)
        kept, spoilt = (inner.introduce(claim.type, name) for name in ("kept", "spoilt"))
        steps = [cast.any_of(claim.stores, x=kept), cast.any_of(claim.breaks, x=spoilt, y="z", i="j"),
                 self._raw_use(cast, x=kept)]
        call = self.detours.function(
            lambda inside: [line for step in steps
                            for line in self.detours.around(Step(step, True), inside, 0.2)],
            inner,
            own=[Binding(claim.type, "&", "kept", "$X"), Binding(claim.type, "&", "spoilt", "$Y")]) + ";"
        calls = [cast.fill(call, frame, y="x" if self.draft.slip("alias") else "y")]
        return ([cast.fill(call, frame, x="y", y="x")] if self.draft.chance(0.5) else []) + calls

    def _construction(self, cast: Cast, frame: Frame) -> Lines:
        return self._rely(cast, frame)

    def _invariant(self, cast: Cast, frame: Frame) -> Lines:
        """Every operation keeps the claim, and the input orders them."""
        operations: list[Code] = [lambda inside: self._disturb(cast, inside),
                                  lambda inside: self._use(cast, inside)]
        if self.draft.chance(0.5):
            operations.insert(0, operations[0])
        calls = [self.detours.method(code, frame, cast.record)[0] if cast.record
                 else self.detours.function(code, Frame(self.draft, frame)) + ";" for code in operations]
        n = self.draft.fresh("n")
        cases = [f"case {way}: {call} break;" for way, call in enumerate(calls)]
        return braces(f"for (int {n} = 0; {n} < 4; ++{n})",
                      braces(cast.fill(f"switch (({n} + $c) % {len(calls)})", frame), cases))

    def _arithmetic(self, cast: Cast, frame: Frame) -> Lines:
        def code(inside: Frame) -> Lines:
            safe, unsafe = self.draft.pick(cast.claim.idioms)
            return [cast.fill(unsafe if self.draft.slip("arithmetic") else safe, inside)]

        return self.detours.around(Step(code), frame)

    def _unplanned(self, cast: Cast, frame: Frame) -> Lines:
        """Steps in any order, so that not every scenario has a shape that its author foresaw."""
        claim = cast.claim

        def change(inside: Frame) -> Lines:
            texts = self.draft.pick([claim.stores, claim.stores, claim.keeps, claim.breaks])
            lines = cast.any_of(texts)(inside)
            if self.draft.chance(0.6):
                return lines
            return braces(f"if ({cast.fill(self.draft.pick(claim.tests + claim.weak_tests), inside)})", lines)

        changes = [self.detours.around(Step(change), frame) for _ in range(self.draft.random.randint(2, 4))]
        return sum(changes, []) + self._use(cast, frame)


def generate(seed: int) -> Scenario:
    generator = Generator(seed, ())
    lines = generator.scenario()
    random = Random(f"slips {seed}")
    count = min(generator.draft.decisions, random.choices([0, 1, 2], [32, 60, 8])[0])
    if count:
        generator = Generator(seed, random.sample(range(generator.draft.decisions), count))
        lines = generator.scenario()
    features = generator.draft.features
    if not any(feature.startswith("slip") for feature in features):
        features.add("slip: none")
    return Scenario(seed, lines, frozenset(features))


def prelude(lines: Lines) -> Lines:
    text = "\n".join(lines)
    return [line for name, line in PRELUDE.items() if re.search(name, text)]


def unit(scenarios: Sequence[Scenario]) -> tuple[str, list[int]]:
    """A program that takes a seed and three inputs, and the line before each scenario's first."""
    lines: Lines = []
    starts = []
    for scenario in scenarios:
        starts.append(len(lines) + 1)
        lines += [f"namespace s{scenario.seed} {{", *scenario.lines, "}"]
    cases = [f"case {scenario.seed}: s{scenario.seed}::run(first, second, third); break;"
             for scenario in scenarios]
    inputs = "const int first = std::atoi(argv[2]), second = std::atoi(argv[3]), third = std::atoi(argv[4]);"
    lines += braces("int main(int argc, char **argv)",
                    ["if (argc != 5) return 2;", inputs,
                     *braces("switch (std::atoi(argv[1]))", cases), "return 0;"])
    head = prelude(lines) + MARKS
    return "\n".join(head + lines) + "\n", [len(head) + start for start in starts]


def stand_alone(scenario: Scenario, remarks: dict[int, str]) -> str:
    """A program that takes the three inputs. The remarks are on the scenario's lines, counted from 1."""
    lines = [re.sub(r"\bAT | CAUGHT\b", "", line) + (f"  // {remarks[number]}" if number in remarks else "")
             for number, line in enumerate(scenario.lines, 1) if "AFRESH" not in line]
    lines += braces("int main(int argc, char **argv)",
                    ["if (argc == 4) run(std::atoi(argv[1]), std::atoi(argv[2]), std::atoi(argv[3]));"])
    title = f"// Scenario {scenario.seed}: {', '.join(sorted(scenario.features))}"
    return "\n".join([title, *prelude(lines), *lines]) + "\n"
