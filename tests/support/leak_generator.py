"""Seeded programs that acquire, protect and release blocks, with branches that hang on opaque calls.

Each block's size is 8 times the line of its allocation, so LeakSanitizer's report needs no symbols.
"""

import random

PRELUDE = """\
#include <cstdlib>
#include <memory>
#define SIZE (8 * __LINE__)
extern "C" int choose() noexcept, fails() noexcept;
struct Error {};
struct Detail : Error {};
struct Other {};
struct Base { virtual ~Base() {} };
template <int size> struct Derived : Base { char bytes[size - sizeof(Base)]; };
template <int size> struct Plain { char bytes[size]; };
template <class F> struct Guard { F run; bool armed; ~Guard() { if (armed) run(); } };
template <class F> Guard<F> guard(F run) { return {run, true}; }
struct Kept { void *block; Kept *next; };
extern Kept *kept;
inline void keep(void *block) { kept = new Kept{block, kept}; }
""".splitlines()

# The pointer's type, the allocation, and the release of `{}`.
KINDS = [
    ("char *", "new char[SIZE]", "delete[] {}"),
    ("void *", "malloc(SIZE)", "free({})"),
    ("void *", "calloc(1, SIZE)", "free({})"),
    ("Base *", "new Derived<SIZE>", "delete {}"),
    ("char *", "(char *)new Plain<SIZE>", "operator delete({})"),
]
THROWN = ["Error", "Detail", "Other"]
CAUGHT = ["Error &", "Detail &", "Other &", "..."]
FUNCTIONS = 5


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines = list(PRELUDE)
        self.functions: list[str] = []
        self.names = 0

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def define(self, head: str, body: list[str]) -> None:
        self.lines += [f"{head} {{", *body, "}"]

    def block(self, depth: int) -> list[str]:
        return [line for _ in range(self.random.randint(1, 2)) for line in self.statement(depth - 1)]

    def statement(self, depth: int) -> list[str]:
        kinds = ["throw", "nothing", "nothing", "call"]
        if depth > 0:
            kinds += ["if", "loop", "try", "object", "resource", "resource", "resource"]
        kind = self.random.choice(kinds)
        if kind == "throw":
            return [f"if (fails()) throw {self.random.choice(THROWN)}();"]
        if kind == "call" and self.functions:
            return [f"if (choose()) {self.random.choice(self.functions)}();"]
        if kind == "if":
            return ["if (choose()) {", *self.block(depth), "} else {", *self.block(depth), "}"]
        if kind == "loop":
            return ["while (choose() && choose()) {", *self.block(depth), "}"]
        if kind == "try":
            return ["try {", *self.block(depth), f"}} catch ({self.random.choice(CAUGHT)}) {{",
                    self.random.choice(["", "throw;", "throw Other();"]), "}"]
        if kind == "object":
            return self.object(depth)
        if kind == "resource":
            return ["{", *self.resource(depth), "}"]
        return ["choose();"]

    def object(self, depth: int) -> list[str]:
        """A class whose constructor sets a raw member, and may then throw."""
        pointer, allocation, release = self.random.choice(KINDS)
        name, body = self.name("Class"), self.block(depth)
        start = self.random.choice([f"member({allocation})", f"{name}(0)"])
        if start.startswith("member") and self.random.random() < 0.3:
            body = ["try {", *body, f"}} catch (...) {{ {release.format('member')}; throw; }}"]
        self.lines += [f"struct {name} {{", f"{pointer}member;", f"{name}(int) : member({allocation}) {{}}",
                       f"{name}() : {start} {{", *body, "}", f"~{name}() {{ {release.format('member')}; }}",
                       "};"]
        return ["{", f"{name} object;", *self.block(depth), "}"]

    def acquire(self, pointer: str, allocation: str, name: str, depth: int) -> list[str]:
        way = self.random.choice(["here", "here", "checked", "alias", "returned", "parameter"])
        helper = self.name("make")
        if way == "checked":
            return [f"{pointer}{name} = fails() ? nullptr : {allocation};", f"if (!{name}) throw Other();"]
        if way == "alias":
            return [f"{pointer}{helper} = {allocation};", f"{pointer}{name} = {helper};"]
        if way == "returned":
            self.define(f"{pointer}{helper}()",
                        [f"{pointer}made = {allocation};", *self.block(depth - 1), "return made;"])
            return [f"{pointer}{name} = {helper}();"]
        if way == "parameter":
            self.define(f"void {helper}({pointer}*out)", [f"*out = {allocation};"])
            return [f"{pointer}{name};", f"{helper}(&{name});"]
        return [f"{pointer}{name} = {allocation};"]

    def dispose(self, pointer: str, release: str, name: str, depth: int) -> list[str]:
        way = self.random.choice(["here", "here", "keep", "early", "late", "either"])
        if way == "keep":
            return [f"keep({name});"]
        if way == "either":
            return [f"if (choose()) keep({name}); else {release.format(name)};"]
        if way == "here":
            return [f"{release.format(name)};"]
        helper, parts = self.name("drop"), [[f"{release.format('given')};"], self.block(depth - 1)]
        first, second = parts if way == "early" else reversed(parts)
        self.define(f"void {helper}({pointer}given)", first + second)
        return [f"{helper}({name});"]

    def resource(self, depth: int) -> list[str]:
        pointer, allocation, release = self.random.choice(KINDS)
        name = self.name("p")
        free, caught = f"{release.format(name)};", self.random.choice(CAUGHT)
        way = self.random.choice(["bare", "used", "rethrow", "swallow", "skip", "guard", "dismiss", "owner",
                                  "never"])
        if way == "never":
            return [f"{pointer}{name} = {allocation};", *self.block(depth)]
        lines, body = self.acquire(pointer, allocation, name, depth), self.block(depth)
        if way == "owner":
            return [*lines, f"auto end = []({pointer}owned) {{ {release.format('owned')}; }};",
                    f"std::unique_ptr<{pointer[:-2]}, decltype(end)> owner({name}, end);", *body]
        if way in ("guard", "dismiss"):
            lines += [f"auto cleanup = guard([{self.random.choice('&=')}] {{ {free} }});", *body]
            if way == "guard":
                return lines
            body = ["cleanup.armed = false;", *self.block(depth - 1)]
        if way == "used":
            helper = self.name("use")
            self.define(f"void {helper}({pointer}lent)", ["if (!lent) return;", *body])
            body = [f"{helper}({name});"]
        if way == "rethrow":
            body = ["try {", *body, f"}} catch ({caught}) {{ {free} throw; }}"]
        if way == "swallow":
            body = ["try {", *body, f"}} catch ({caught}) {{}}"]
        body += self.dispose(pointer, release, name, depth)
        return lines + (["try {", *body, f"}} catch ({caught}) {{}}"] if way == "skip" else body)


def generate(seed: int) -> str:
    generator = Generator(seed)
    for _ in range(FUNCTIONS):
        name = generator.name("function")
        generator.define(f"void {name}()", ["{", *generator.resource(3), "}"])
        generator.functions.append(name)
    calls = [f"try {{ {name}(); }} catch (...) {{}}" for name in generator.functions]
    generator.lines += ["Kept *kept;", 'extern "C" bool another_run() noexcept;']
    generator.define("int main()", ["while (another_run()) {", *calls, "}"])
    return "\n".join(generator.lines) + "\n"
