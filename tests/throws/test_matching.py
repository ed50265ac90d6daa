"""Which handler takes an exception. The compiled program is the judge."""

import subprocess
from random import Random

from marks import check, check_source

TYPES = """
struct Base { int field; int method(); }; struct Public : Base {}; struct Private : private Base {};
struct Protected : protected Base {}; struct Other : Base {}; struct Ambiguous : Public, Other {};
struct Left : virtual Base {}; struct Right : private virtual Base {}; struct Diamond : Right, Left {};
struct Mixed : Left, Public {}; union Union { int i; }; template <int> struct Box : Base {};
enum Plain { one }; enum class Scoped : int {}; typedef int Number; typedef struct {} Unnamed;
template <class T> using Id = T;
"""
VALUES = """Base; Public; Private; Protected; Ambiguous; Diamond; Mixed; Union; Box<1>; Box<2>; Plain; Scoped;
Unnamed; int; const Number; unsigned; long; char; signed char; decltype(nullptr); Base *; const Base *;
Public *; volatile Public *; Private *; Ambiguous *; Diamond *; Base **; Public **; void *; const void *;
char *; const char *; int **; const int **; const int *const *; int *const *; void **; int (*)[2];
const int (*)[2]; void (*)(); void (*)() noexcept; void (**)(); void (**)() noexcept; int Base::*;
const int Base::*; volatile int Base::*; const volatile int Base::*; int Public::*; int *Base::*;
int *const Base::*; const int *Base::*; const int *const Base::*; int Base::**; const int Base::*const *;
int (Base::*)(); void (*)(void (*)());
void (*)(void (*)() noexcept); int Box<1>::*; const int Box<1>::*"""


def test_every_type_against_every_handler(gimlet, write, tmp_path):
    types = [name.strip() for name in VALUES.split(";")]
    lines = ['extern "C" int printf(const char *, ...); int kind;', *TYPES.splitlines(), "void raise() {"]
    first_throw = len(lines) + 1
    lines += [f"if (kind == {i}) throw Id<{name}>();" for i, name in enumerate(types)]
    lines += [f"}} int main() {{ for (; kind < {len(types)}; kind++) {{"]
    first_catch = len(lines) + 1
    lines += [f'try {{ raise(); }} catch (Id<{name}> const &) {{ printf("%d {i}\\n", kind); }}'
              " catch (...) {}" for i, name in enumerate(types)]
    write("a.cpp", "\n".join([*lines, "} }"]))
    subprocess.run(["g++", "-w", "a.cpp"], cwd=tmp_path, check=True)
    output = subprocess.check_output([tmp_path / "a.out"], text=True)
    real = {tuple(types[int(i)] for i in line.split()) for line in output.splitlines()}
    predicted = {(types[throw["line"] - first_throw], types[handler["line"] - first_catch])
                 for handler in gimlet.json("throws", "a.cpp")["catches"] if handler["type"] != "..."
                 for throw in handler["throws"]}
    assert predicted == real, f"missed {real - predicted}, extra {predicted - real}"


def test_first_matching_handler_wins(gimlet, write):
    check_source(gimlet, write, """
        struct Base {}; struct Derived : Base {};
        int main(int n, char **) {
            try {
                try {
                    if (n == 1) throw Derived();                       // -> base
                    if (n == 2) throw static_cast<Base &&>(Derived()); // -> base
                    if (n == 3) throw "text";                          // -> outer
                    throw 1;                                           // -> terminate-uncaught
                }
                catch (Base) {                                         // base:
                    throw 2L;                                          // -> terminate-uncaught
                }
                catch (Derived &) {}                                   // dead
                catch (long) {}                                        // dead
            } catch (const char *) {}                                  // outer:
        }""")


def test_classes_of_one_name_in_two_units_differ(gimlet, write):
    write("a.cpp", """
        namespace { struct Hidden {}; enum Code {}; }
        struct Shared {};
        void raise(int);
        static void local(int n) {
            struct Local {};
            try { raise(n); } catch (Local &) {} // dead
        }
        int main(int n, char **) {
            try { local(n); }
            catch (Hidden &) {}                  // dead
            catch (Hidden *) {}                  // dead
            catch (Code) {}                      // dead
            catch (Shared &) {}                  // shared:
        }""")
    write("b.cpp", """
        struct Shared {};
        namespace { struct Hidden {}; enum Code {}; struct Child : Shared {}; }
        static void local(int) {
            struct Local {};
            throw Local();                       // -> terminate-uncaught
        }
        void raise(int n) {
            if (n == 1) throw Hidden();          // -> terminate-uncaught
            if (n == 2) throw (Hidden *)0;       // -> terminate-uncaught
            if (n == 3) throw Code();            // -> terminate-uncaught
            if (n == 4) throw Child();           // -> shared
            local(n);
        }""")
    check(gimlet, "a.cpp", "b.cpp")


def random_hierarchy(random, prefix, size):
    names = [f"{prefix}{i}" for i in range(size)]
    kinds = ["", "", "virtual ", "virtual ", "private ", "protected virtual "]
    lines = []
    for i, name in enumerate(names):
        count = min(i, random.randint(1, 3))
        bases = [random.choice(kinds) + base for base in random.sample(names[:i], count)]
        lines.append(f"struct {name} {':' if bases else ''} {', '.join(bases)} {{}};")
    return names, lines


def test_tangled_bases_match_as_in_the_runtime(gimlet, write, tmp_path):
    """With hidden, virtual and repeated bases, libstdc++ departs from the standard in both directions."""
    random = Random(0)
    lines = ['extern "C" int printf(const char *, ...); int kind;']
    calls = []
    for family in range(30):
        names, classes = random_hierarchy(random, f"C{family}_", 6)
        lines += [*classes, f"void raise{family}() {{"]
        for i, name in enumerate(names):
            lines += [f"if (kind == {3 * i}) throw {name}();",
                      f"if (kind / 3 == {i}) throw kind % 3 == 1 ? new {name} : 0;"]
        lines.append(f"}} void test{family}() {{ for (kind = 0; kind < {3 * len(names)}; kind++) {{")
        first_throw = len(lines) - 2 * len(names)
        report = f'printf("%d %d\\n", {first_throw} + kind / 3 * 2 + (kind % 3 > 0), __LINE__);'
        for caught in (name + suffix for name in names for suffix in "&*"):
            lines += [f"try {{ raise{family}(); }} catch ({caught}) {{ {report} }}",
                      f"catch (...) {{ {report} }}"]
        lines.append("} }")
        calls.append(f"test{family}();")
    write("a.cpp", "\n".join([*lines, "int main() {", *calls, "}"]))
    subprocess.run(["g++", "-w", "a.cpp"], cwd=tmp_path, check=True)
    output = subprocess.check_output([tmp_path / "a.out"], text=True)
    real = {tuple(map(int, line.split())) for line in output.splitlines()}
    predicted = {(throw["line"], handler["line"]) for throw in gimlet.json("throws", "a.cpp")["throws"]
                 if throw["cause"] == "ordinary" for handler in throw["handlers"]}
    assert predicted == real, f"missed {real - predicted}, extra {predicted - real}"
