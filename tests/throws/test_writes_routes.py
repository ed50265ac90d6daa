"""A write must be seen, by effects and by invariants, however its pointer travels. Running the program
confirms that each scenario does write."""

import itertools
import re
import subprocess

# Each leads the pointer `p`, of type `T *`, to WRITE, which writes through `q`.
ROUTES = {
    "array": "T *all[2] = {nullptr, p}; T *q = all[one]; WRITE",
    "closure": "T *q = p; auto run = [&] { WRITE }; run();",
    "function": "std::function<void()> run = [q = p] { WRITE }; auto copy = run; copy();",
    "vector": "std::vector<T *> all; all.push_back(p); all.push_back(p); for (T *q : all) { WRITE }",
    "map": "std::map<int, T *> all; all[2] = p; all[one] = p; T *q = std::next(all.begin())->second; WRITE",
    "list": "std::list<T *> all, other{p}; all.splice(all.end(), other); T *q = all.back(); WRITE",
    "tuple": "auto pair = std::forward_as_tuple(1, *p); T *q = &std::get<1>(pair); WRITE",
    "variant": "std::variant<int, T *> held; held = p; T *q = std::get<1>(held); WRITE",
    "shared": "auto held = std::make_shared<T *>(p); auto copy = held; T *q = *copy; WRITE",
    "swapped": "T *q = nullptr, *other = p; std::swap(q, other); WRITE",
    "erased": "void *erased = p; T *q = static_cast<T *>(pass(erased)); WRITE",
    "stashed": "stash = p; [] { T *q = static_cast<T *>(stash); WRITE }();",
    "number": "auto number = std::uintptr_t(p) + one; T *q = reinterpret_cast<T *>(number - 1); WRITE",
    "copied": "T *q; std::memcpy(&q, &p, sizeof p); WRITE",
    "buffer": "char raw[sizeof p]; T *q; std::memcpy(raw, &p, sizeof p);"
              " std::memcpy(&q, raw, sizeof p); WRITE",
    "union": "union { T *typed; void *erased; } u; u.typed = p; T *q = static_cast<T *>(u.erased); WRITE",
    "atomic": "std::atomic<T *> held(p); T *q = held.load(); WRITE",
    "thrown": "try { throw p; } catch (T *q) { WRITE }",
    "extra": "T *q = static_cast<T *>(first_extra(0, p)); WRITE",
    "late": "[](int, int, int, int, int, int, int, int, T *q) { WRITE }(0, 0, 0, 0, 0, 0, 0, 0, p);",
    "constant": "const T *seen = p; T *q = const_cast<T *>(&std::max(*seen, *seen, Never())); WRITE",
    "virtual": "struct Own : Task { T *q; void run() override { WRITE } } own; own.q = p; run(own);",
    "guard": "struct Guard { T *q; ~Guard() { WRITE } }; Guard guard{p};",
    "returned": "struct Box { T *q; std::string s; }; T *q = [](T *p) { return Box{p, {}}; }(p).q; WRITE",
    "out": "T *q; [](T **out, T *in) { *out = in; }(&q, p); WRITE",
    "sorted": "T *all[2] = {p, p}; std::qsort(all, 2, sizeof p, [](const void *a, const void *) {"
              " T *q = *static_cast<T *const *>(a); WRITE return 0; });",
    "thread": "pthread_t t; pthread_create(&t, nullptr, [](void *a) -> void * { T *q = static_cast<T *>(a);"
              " WRITE return nullptr; }, p); pthread_join(t, nullptr);",
    "searched": "T *q = static_cast<T *>(std::memchr(p, *reinterpret_cast<char *>(p), 1)); WRITE",
}
# The type that the pointer has, its value, and a write that makes `field` 7.
WRITES = {
    "record": ("SCENARIO", "&s", "q->field = 7;"),
    "leaf": ("int", "&s.field", "*q = 7;"),
    "bytes": ("char", "reinterpret_cast<char *>(&s)", "*q = 7;"),
    "scanned": ("int", "&s.field", 'std::sscanf("7", "%d", q);'),
}
HEAD = """
#include <algorithm>
#include <atomic>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <pthread.h>
#include <string>
#include <variant>
#include <vector>
int one = 1;
void *stash;
void *pass(void *p) { return p; }
void *first_extra(int n, ...) {
    va_list all; va_start(all, n); void *p = va_arg(all, void *); va_end(all); return p;
}
struct Task { virtual void run() = 0; };
void run(Task &task) { task.run(); }
struct Never { template <class T> bool operator()(const T &, const T &) const { return false; } };
"""


def scenario(route, kind):
    name = f"{route}_{kind}"
    pointee, pointer, write = WRITES[kind]
    body = f"using T = {pointee}; T *p = {pointer}; {ROUTES[route]}".replace("WRITE", write)
    return f"""
        struct SCENARIO {{ int field, other; }};
        void {name}(SCENARIO &s) {{ {body} }}
        bool misses_{name}() {{ SCENARIO s; s.field = 1; {name}(s); return s.field != 7; }}
        """.replace("SCENARIO", f"S_{name}")


def is_seen(name, effects):
    def has_field(label):
        return re.search(rf"^  {label}: .*(int32 S_{name}::field\b|int32 \(any\)|anything)", effects, re.M)

    return has_field("through 1") or ("keeps: 1" in effects and has_field("elsewhere"))


def test_no_route_hides_a_write(gimlet, write):
    pairs = list(itertools.product(ROUTES, WRITES))
    names = ["_".join(pair) for pair in pairs]
    source = write("all.cpp", HEAD + "".join(scenario(*pair) for pair in pairs))
    calls = [f"bool misses_{name}(); if (misses_{name}()) return 1;" for name in names]
    driver = write("driver.cpp", f"int main() {{ {' '.join(calls)} }}")
    subprocess.run(["g++", "-w", "-pthread", source, driver, "-o", driver.with_suffix("")], check=True)
    subprocess.run([driver.with_suffix("")], check=True)

    # Each is a program of its own, so that no scenario covers for another.
    mains = [write(f"{name}.cpp", f"int main() {{ {call} }}") for name, call in zip(names, calls)]
    assert gimlet("extract", "-o", "a.gim", source, *mains).returncode == 0
    writes, values = (gimlet("throws", "--dump", name, "a.gim").stderr for name in ("writes", "invariants"))
    effects = dict(re.findall(r"^writes of (\w+), .*\n((?:  .*\n)*)", writes, re.M))
    fields = dict(re.findall(r"^  S_(\w+)::field: ([^;]*)", values, re.M))
    assert [name for name in names if not is_seen(name, effects[name])] == []
    assert [name for name in names if not re.search(r"anything|\b7\b", fields[name])] == []
