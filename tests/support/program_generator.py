"""Random C++ programs that throw and catch in every way that gimlet claims to follow.

A program has no data: every branch is a free choice, and every indirect call really chooses among all the
functions that it could reach. So an exact analysis predicts just what some run does.
"""

from dataclasses import dataclass, field, replace
from random import Random

from program_statements import Lines, Scope, Statements, Use, braces, switch

HEADER = "program.h"
PRELUDE = [
    "#define HERE __FILE__, __LINE__",
    'extern "C" int choose(int ways) noexcept;',
    'extern "C" void throwing(const char *file, int line) noexcept;',
    'extern "C" void handling(const char *file, int line) noexcept;',
]

LIBRARY = [
    "#include <exception>",
    "#include <functional>",
    "#include <thread>",
    'extern "C" int keeping() noexcept;',
    'extern "C" void raising(int kept) noexcept;',
    "inline void perform(const std::function<void()> &action) { action(); }",
    "struct Job { std::function<void()> action; };",
]


@dataclass
class File:
    """A file's text, and what it adds to the names that code in it can use."""

    lines: Lines = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.code = Statements(self.random)
        # Only some programs use the library, since its headers take most of the time to compile.
        self.code.uses_library = seed % 3 == 0
        self.header = File(PRELUDE + LIBRARY if self.code.uses_library else [*PRELUDE])
        self.units = [File([f'#include "{HEADER}"']) for _ in range(self.random.randint(1, 3))]
        self.exceptions: list[str] = []
        self.guards: list[str] = []

    def program(self) -> dict[str, str]:
        self._exception_classes()
        self._other_exceptions()
        for unit in self.units:
            self._private_exception(unit)
        weights = {self._function: 3, self._inline_function: 1, self._dispatcher: 1.5, self._guard: 3,
                   self._recursion: 1, self._virtual_call: 1, self._pointer_call: 1, self._template: 1}
        for define in self.random.choices(list(weights), list(weights.values()), k=self.random.randint(4, 7)):
            define(self.random.choice(self.units))
        for unit in self.units:
            self._private_function(unit)
            if self.code.chance(0.25):
                self._static_initialiser(unit)
        self._main(self.units[0])
        files = {HEADER: self.header} | {f"unit{i}.cpp": unit for i, unit in enumerate(self.units)}
        return {name: "\n".join(file.lines) + "\n" for name, file in files.items()}

    def _scope(self, file: File, depth: int = 2) -> Scope:
        visible = [self.header] if file is self.header else [self.header, file]
        return Scope([use for file in visible for use in file.uses],
                     [value for file in visible for value in file.values],
                     [caught for file in visible for caught in file.types], depth=depth)

    def _exception_classes(self) -> None:
        """Bases are drawn freely, which makes some of them ambiguous, private or both ([except.handle])."""
        for _ in range(self.random.randint(3, 6)):
            name = self.code.name("Error")
            count = min(len(self.exceptions), self.random.choice([0, 1, 1, 2, 2]))
            bases = ", ".join(self.random.choice(["", "", "", "virtual ", "virtual ", "private ",
                                                  "protected virtual "]) + base
                              for base in self.random.sample(self.exceptions, count))
            self.header.lines.append(f"struct {name}{bases and ' : ' + bases} {{ int in_{name}; }};")
            self.header.values.append(f"{name}()")
            self.header.types += [f"const {name} &", self.random.choice([name, f"{name} &"])]
            self.exceptions.append(name)

    def _other_exceptions(self) -> None:
        header = self.header
        if self.code.chance(0.5):
            for name in self.random.sample(self.exceptions, 3):
                header.lines.append(f"inline {self.random.choice(['', '', 'const '])}{name} the_{name}{{}};")
                header.values.append(f"&the_{name}")
                header.types += [f"{name} *", f"const {name} *"]
            header.values += self.random.sample(["nullptr", '"text"'], self.random.randint(1, 2))
            header.types += self.random.sample(["void *", "const void *", "const char *", "char *",
                                                "decltype(nullptr)"], 3)
        if self.code.chance(0.5):
            # Arithmetic conversions do not apply to handlers.
            header.lines.append("enum Code { failed };")
            header.values += self.random.sample(["1", "1L", "failed"], 2)
            header.types += self.random.sample(["int", "const long &", "unsigned", "Code"], 3)

    def _private_exception(self, unit: File) -> None:
        """Every unit's class has the same name, and is a different type."""
        unit.lines.append(f"namespace {{ struct Private : {self.random.choice(self.exceptions)} {{}}; }}")
        unit.values.append("Private()")
        unit.types.append("Private &")

    def _private_function(self, unit: File) -> None:
        """Every unit's function has the same name; `enter` lets the other units reach it."""
        body = self.code.block(self._scope(unit))
        unit.lines += (braces("static void helper()", body) if self.code.chance(0.5)
                       else braces("namespace", braces("void helper()", body)))
        self._define(unit, self.code.name("enter"), ["helper();"])

    def _define(self, unit: File, name: str, body: Lines, rethrows: bool = False) -> None:
        self.header.lines.append(f"void {name}();")
        unit.lines += braces(f"void {name}()", body)
        self.header.uses.append(Use(f"{name}();", rethrows))

    def _body(self, head: str, scope: Scope, initialisers: str = "") -> Lines:
        """A function, at times with a function-try-block."""
        if not self.code.chance(0.25):
            return braces(head + initialisers, self.code.block(scope))
        inner = replace(scope, depth=scope.depth - 1)
        return braces(f"{head} try{initialisers}", self.code.block(inner)) + self.code.handlers(scope)

    def _function(self, unit: File) -> None:
        name = self.code.name("function")
        head = f"void {name}()" + (" noexcept" if self.code.chance(0.2) else "")
        scope = replace(self._scope(unit), may_rethrow=self.code.chance(0.2))
        self.header.lines.append(head + ";")
        unit.lines += self._body(head, scope)
        self.header.uses.append(Use(f"{name}();", scope.may_rethrow))

    def _inline_function(self, _: File) -> None:
        name = self.code.name("shared")
        self.header.lines += self._body(f"inline void {name}()", self._scope(self.header))
        self.header.uses.append(Use(f"{name}();"))

    def _dispatcher(self, unit: File) -> None:
        """Sorts its caller's exception by rethrowing it."""
        body = braces("try", ["throwing(HERE); throw;"]) + self.code.handlers(self._scope(unit, 1))
        self._define(unit, self.code.name("dispatch"), body, rethrows=True)

    def _guard(self, unit: File) -> None:
        """A class whose constructor and destructor do things, as may those of a base or a member."""
        name = self.code.name("Guard")
        part = self.random.choice(self.guards) if self.guards and self.code.chance(0.4) else ""
        base, member = (part, "") if self.code.chance(0.5) else ("", part)
        promise = self.random.choice(["noexcept", "noexcept(false)", "noexcept(false)"])
        members = [f"{name}();", f"~{name}() {promise};"] + ([f"{member} member;"] if member else [])
        self.header.lines += braces(f"struct {name}{base and ' : ' + base}", members, ";")
        scope = self._scope(unit, 1)
        # A constructor's function-try-block cannot return ([except.handle]).
        unit.lines += self._body(f"{name}::{name}()", replace(scope, jumps=[]), member and " : member()")
        unit.lines += self._body(f"{name}::~{name}() {promise}", scope)
        self.header.uses.append(Use(self.random.choice([f"{name} @;"] * 3 + [f"{name}();"])))
        self.guards.append(name)

    def _recursion(self, unit: File) -> None:
        """A cycle of one or two functions, whose recursive calls may be guarded."""
        names = [self.code.name("recurse") for _ in range(self.random.randint(1, 2))]
        self.header.lines += [f"void {name}();" for name in names]
        scope = self._scope(unit, 1)
        for name, callee in zip(names, reversed(names)):
            call = [f"if (choose(2)) {callee}();"]
            if self.code.chance(0.7):
                call = braces("try", call) + self.code.handlers(scope)
            parts = self.random.sample([call, self.code.block(scope)], 2)
            unit.lines += braces(f"void {name}()", parts[0] + parts[1])
        self.header.uses.append(Use(f"{names[0]}();"))

    def _virtual_call(self, unit: File) -> None:
        """One of the classes is never instantiated, so what it throws reaches nobody."""
        base, mixin, pick = (self.code.name(stem) for stem in ("Shape", "Mixin", "pick"))
        self.header.lines += [f"struct {base} {{ virtual void run() = 0; }};", f"{base} &{pick}();"]
        unit.lines.append(f"struct {mixin} {{ virtual void other() {{}} }};")
        scope = self._scope(unit, 1)
        classes: list[str] = []
        for _ in range(self.random.randint(2, 3)):
            # A second or a virtual base makes the call go through a thunk.
            parent = self.random.choice([base, f"{mixin}, {base}", f"virtual {base}", *classes])
            inherits = parent in classes and self.code.chance(0.3)
            method = [] if inherits else braces("void run() override", self.code.block(scope))
            classes.append(self.code.name("Kind"))
            unit.lines += braces(f"struct {classes[-1]} : {parent}", method, ";")
        unit.lines += braces(f"struct {self.code.name('Unused')} : {self.random.choice([base, *classes])}",
                             braces("void run() override", [self.code.throw(scope)]), ";")
        unit.lines += braces(f"{base} &{pick}()",
                             switch([[f"static {name} object;", "return object;"] for name in classes]))
        self.header.uses.append(Use(f"{pick}().run();"))

    def _pointer_call(self, unit: File) -> None:
        """The key gives the pointer a type of its own. One function of that type is only called directly."""
        key, pick, table, direct = (self.code.name(stem) for stem in ("Key", "pick", "table", "direct"))
        self.header.lines += [f"struct {key} {{}};", f"void (*{pick}())({key});", f"void {direct}({key});"]
        scope = self._scope(unit, 1)
        targets = [self.code.name("target") for _ in range(self.random.randint(2, 3))]
        for name in targets:
            body = self.code.block(scope)
            unit.lines += (braces(f"static auto {name} = []({key})", body, ";") if self.code.chance(0.3)
                           else braces(f"static void {name}({key})", body))
        unit.lines += braces(f"void {direct}({key})", self.code.block(replace(scope, depth=0)))
        if self.code.chance(0.5):
            unit.lines.append(f"static void (*const {table}[])({key}) = {{{', '.join(targets)}}};")
            choice = [f"return {table}[choose({len(targets)})];"]
        else:
            choice = switch([[f"return {name};"] for name in targets])
        unit.lines += braces(f"void (*{pick}())({key})", choice)
        self.header.uses += [Use(f"{pick}()({key}());"), Use(f"{direct}({key}());")]

    def _template(self, _: File) -> None:
        """The same lines throw and catch another type in each instance."""
        name = self.code.name("generic")
        scope = self._scope(self.header)
        scope = replace(scope, values=[*scope.values, *["T()"] * 5], types=[*scope.types, *["T &"] * 3])
        self.header.lines += self._body(f"template <class T> void {name}()", scope)
        self.header.uses += [Use(f"{name}<{thrown}>();") for thrown in self.random.sample(self.exceptions, 2)]

    def _static_initialiser(self, unit: File) -> None:
        if self.guards and self.code.chance(0.4):
            unit.lines.append(f"static {self.random.choice(self.guards)} global;")
            return
        body = self.code.block(replace(self._scope(unit, 1), jumps=["return 1;"]))
        unit.lines += braces("static int initialise()", braces("if (choose(2))", body) + ["return 0;"])
        unit.lines.append("static int global = initialise();")

    def _main(self, unit: File) -> None:
        """Runs whatever nothing else uses."""
        scope = self._scope(unit, 1)
        cases = []
        for use in scope.uses:
            if use.count:
                continue
            case = [self.code.use(use)]
            if use.rethrows:
                first = braces("try", ["if (choose(2)) { " + self.code.throw(scope) + " }"])
                outside = ["if (choose(2)) " + use.text] if self.code.chance(0.5) else []
                case = first + ["catch (...) { handling(HERE);", "    " + case[0], "}"] + outside
            elif self.code.chance(0.5):
                case += self.code.block(replace(scope, uses=[], depth=0))
            if self.code.chance(0.6):
                case = braces("try", case) + self.code.handlers(replace(scope, uses=[]))
            cases.append(case + ["break;"])
        unit.lines += braces("static void run()", switch(cases + [[]]))
        # The stack is unwound only if some handler matches ([except.terminate]), so both ways must occur.
        guarded = ["try { run(); }", "catch (...) { handling(HERE); }"]
        unit.lines += braces("int main()", braces("if (choose(2))", guarded) + braces("else", ["run();"]))


def generate(seed: int) -> dict[str, str]:
    """The text of each file of one program, by name."""
    return Generator(seed).program()
