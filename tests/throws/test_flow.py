"""Call targets and streams are followed as values, and fall back to their type once out of sight."""

import re

import pytest
from marks import check, check_source

FLAGS = [("-std=c++17", "-O0"), ("-std=c++20", "-O2")]
TWO_FUNCTIONS = """
    struct A {}; struct B {};
    volatile int n;
    void fail_a() { if (n) throw A(); }  // -> a
    void fail_b() { if (n) throw B(); }  // -> b
    void idle() {}
    """
# Each defines use_a(), which can reach only fail_a, and use_b().
KEPT_APART = {
    "tables": """
        struct Entry { const char *name; void (*run)(); };
        const Entry first[] = {{"i", idle}, {"a", fail_a}}, second[] = {{"b", fail_b}, {"i", idle}};
        void run(const Entry *table, int count) { for (auto *e = table; e < table + count; e++) e->run(); }
        void use_a() { run(first, n); }
        void use_b() { second[n].run(); }
        """,
    "items": """
        #include <array>
        struct Slot { void (*run)(); void set(void (*f)()) { run = f; } };
        struct Loop { int size; Slot slots[3]; } loop;
        void (*const table[2][2])() = {{fail_a, idle}, {fail_b, idle}};
        std::array<Slot, 2> pair;
        void use_a() {
            loop.slots[2].set(fail_a); loop.slots[2].run(); table[0][0]();
            pair[0].set(fail_a); pair[0].run();
        }
        void use_b() {
            loop.slots[1].set(fail_b); loop.slots[1].run(); table[1][0]();
            pair[1].set(fail_b); pair[1].run();
        }
        """,
    "queues": """
        #include <functional>
        #include <map>
        #include <queue>
        #include <string>
        struct Jobs {
            std::queue<std::function<void()>> waiting;
            std::map<std::string, std::function<void()>> named;
            void post(std::function<void()> f) { waiting.push(f); named.emplace(std::string("x"), f); }
            void drain() { waiting.front()(); waiting.pop(); named.begin()->second(); }
        };
        void use_a() { Jobs jobs; jobs.post(fail_a); jobs.drain(); }
        void use_b() { Jobs jobs; jobs.post(fail_b); jobs.drain(); }
        """,
    "fields": """
        struct Hooks { void (*open)(); void (*close)(); } hooks;
        void set() { hooks = {fail_a, fail_b}; }
        void use_a() { set(); Hooks copy = hooks; copy.open(); }
        void use_b() { hooks.close(); }
        """,
    "arguments": """
        void inner(void (*f)()) { f(); }
        void outer(void (*f)()) { inner(f); }
        void use_a() { outer(fail_a); }
        void use_b() { outer(fail_b); }
        """,
    "objects": """
        #include <functional>
        class Button {
            std::function<void()> action;
        public:
            explicit Button(std::function<void()> f) : action(std::move(f)) {}
            void press() { action(); }
        };
        void use_a() { Button(fail_a).press(); }
        void use_b() { std::function<void()> f = fail_b; Button([&] { f(); }).press(); }
        """,
    "containers": """
        #include <functional>
        #include <list>
        #include <map>
        #include <string>
        #include <unordered_map>
        #include <vector>
        std::map<std::string, std::function<void()>> first, second = {{"b", fail_b}};
        void use_a() {
            first["a"] = fail_a;
            std::vector<std::function<void()>> all;
            for (auto &[name, f] : first) all.push_back(f);
            for (auto &f : all) f();
        }
        void use_b() {
            std::list<std::function<void()>> list{second.begin()->second};
            std::unordered_map<int, std::function<void()>> table;
            table.emplace(1, list.front());
            table.find(1)->second();
        }
        """,
    "classes": """
        #include <memory>
        struct Base { virtual void run() { fail_a(); } virtual ~Base() {} };
        struct Other { virtual void other() {} long pad; };
        struct Derived : Other, Base { void run() override { fail_b(); } };
        void run(Base &base) { base.run(); }
        void use_a() { Base base; run(base); std::make_shared<Base>()->run(); }
        void use_b() { std::unique_ptr<Base> p = std::make_unique<Derived>(); run(*p); }
        """,
    "members": """
        #include <functional>
        struct Machine { void a() { fail_a(); } virtual void v() {} void b() { fail_b(); } };
        void step(Machine &m, void (Machine::*f)()) { (m.*f)(); }
        void use_a() { Machine m; step(m, &Machine::a); }
        void use_b() { Machine m; std::function<void()> f = std::bind(&Machine::b, &m); f(); }
        """,
}
# Each puts fail_a in `hook` by a way that is easy to lose.
FOLLOWED = [
    "void (**alias)() = &hook; *alias = fail_a;",
    "void (*from)() = fail_a; memcpy(&hook, &from, sizeof hook);",
    "void *opaque = &hook; *static_cast<void (**)()>(opaque) = fail_a;",
    "uintptr_t address = (uintptr_t)&hook; *(void (**)())(address + n) = fail_a;",
    "struct S { char pad[8]; void (*f)(); } s{{}, fail_a}; hook = *(void (**)())((char *)&s + 8);",
    "void (*table[])() = {idle, idle, fail_a}; auto *end = table + 3; hook = end[-1];",
    "void (*table[3])() = {idle, idle, fail_a}; hook = table[n];",
    "void (*table[3])() = {}; table[n] = fail_a; hook = table[2];",
    "void (*table[3])() = {}; for (auto &f : table) f = fail_a; hook = table[1];",
    "void (*table[3])() = {}; table[0] = fail_a; hook = (&table[2])[-2];",
    "void (*table[2][2])() = {}; table[1][1] = fail_a; auto *row = table[1]; hook = row[1];",
    "void (*table[2][2])() = {}; table[0][1] = fail_a; auto &row = table[n]; hook = row[1];",
    "struct S { void (*f[2])(); } one{{idle, fail_a}}, two = one; hook = two.f[1];",
    "void (*one[2])() = {idle, fail_a}, (*two[2])(); memcpy(two, one, sizeof one); hook = two[1];",
    "void (*table[2])() = {}; *(void (**)())((uintptr_t)table + n) = fail_a; hook = table[1];",
    "void (*table[2])() = {fail_a, idle}; hook = *(void (**)())((char *)&table[1] - n);",
    "void (*table[2])() = {idle, fail_a};"
    " auto copy = [table] { hook = table[1]; }; std::optional<decltype(copy)> a = copy, b = a; (*b)();",
    "std::array<void (*)(), 2> table{}; table[1] = fail_a; hook = table.back();",
    "std::array<void (*)(), 2> table{}; table.fill(fail_a); hook = table[1];",
    "struct S { void (*f)(), (*g)(); } s{idle, fail_a}; hook = s.*(n ? &S::f : &S::g);",
    "void (*from)() = fail_a; std::swap(from, hook);",
    "void (*table[])() = {idle, fail_a}; std::reverse(table, table + 2); hook = table[0];",
    "std::vector<void *> all{&hook}; *(void (**)())all[0] = fail_a;",
    "try { throw &hook; } catch (void (**p)()) { *p = fail_a; }  // p: // -> p",
    "std::thread([] { hook = fail_a; }).join();",
    "struct Node {}; struct Full : Node { void (*f)(); } full{{}, idle}; std::vector<Node *> all{&full};"
    " static_cast<Full *>(all[0])->f = fail_a; hook = full.f;",
    "std::any any = &fail_a; if (auto *p = std::any_cast<void (*)()>(&any)) hook = *p;",
    "std::optional<void (*)()> one = fail_a, two = one; hook = *two;",
    "std::atomic<void (*)()> atom{idle}; atom = fail_a; hook = atom;",
]


@pytest.mark.parametrize("flags", FLAGS)
@pytest.mark.parametrize("kind", KEPT_APART)
def test_two_values_of_one_type_are_not_confused(gimlet, write, kind, flags):
    check_source(gimlet, write, TWO_FUNCTIONS + KEPT_APART[kind] + """
        int main() {
            try { use_a(); } catch (A &) {}  // a:
            try { use_b(); } catch (B &) {}  // b:
        }
        """, *flags)


def test_no_way_into_a_pointer_is_lost(gimlet, write):
    headers = "algorithm any array atomic cstdint cstring optional thread vector".split()
    parts = [f"""
        namespace case{i} {{
        void fail_a() {{ if (n) throw {i}; }}  // -> terminate-uncaught
        void (*hook)() = idle;
        void use() {{
            {code}
            hook();
        }}
        }}""" for i, code in enumerate(FOLLOWED)]
    calls = "".join(f"case{i}::use(); " for i in range(len(FOLLOWED)))
    check_source(gimlet, write, "".join(f"#include <{header}>\n" for header in headers) +
                 "volatile int n; void idle() {}" + "".join(parts) + f"\nint main() {{ {calls} }}\n",
                 "-std=c++17")


def test_one_library_call_does_not_take_every_copy(gimlet, write):
    layers = "".join(f"inline void layer{i}(void (*f)()) {{ layer{i + 1}(f); layer{i + 1}(f); }}\n"
                     for i in reversed(range(20)))
    write("system/big.h", "inline void layer20(void (*f)()) { f(); }\n" + layers)
    write("a.cpp", "#include <big.h>" + TWO_FUNCTIONS + """
        void run(void (*f)()) { f(); }
        void use_a() { run(fail_a); }
        void use_b() { run(fail_b); }
        int main() {
            try { use_a(); } catch (A &) {}  // a:
            try { use_b(); } catch (B &) {}  // b:
            layer0(idle);
        }
        """)
    report = check(gimlet, "a.cpp", "--", "-isystem", "system")
    assert {budget["budget"] for budget in report["budgets"]} == {"copied-for-call"}


def test_the_threads_of_an_event_library(gimlet, write):
    """Its private thread runs no handler. Its pool does, and aborts if one throws."""
    write("system/loop.h", """
        #include <exception>
        #include <pthread.h>
        namespace asio::detail {
        inline void (*posted)();
        struct scheduler { struct thread_function { void operator()() { posted(); } }; };
        inline void *own(void *) { scheduler::thread_function()(); return nullptr; }
        inline void *pool(void *) { try { posted(); } catch (...) { std::terminate(); } return nullptr; }
        inline void start(void *(*run)(void *)) { pthread_t id; pthread_create(&id, nullptr, run, nullptr); }
        }""")
    write("a.cpp", """
        #include <loop.h>
        using namespace asio::detail;
        int main() { posted = [] { throw 1; }; start(own); start(pool); }""")
    report = gimlet.json("throws", "a.cpp", "--abort-in-handler", "--", "-isystem", "system")
    assert [finding["rule"] for finding in report["findings"]] == ["abort-in-handler"]


@pytest.mark.parametrize("flags", FLAGS)
def test_a_std_function_is_empty_only_if_it_was_left_or_made_so(gimlet, write, flags):
    check_source(gimlet, write, """
        #include <functional>
        using Action = std::function<void()>;
        void idle() {}
        struct Holder { Action action; };
        void run(const Action &action) { action(); }
        volatile int n;
        int main() {
            Action full = idle, copy = full, reset = idle, source = idle;
            void (*null)() = nullptr;
            Action from_null = null;
            Holder holder;
            if (n == 1) reset = nullptr;
            Action taken = std::move(source);
            run(full); run(copy); run(taken);
            if (n == 2) holder.action();  // -> terminate-uncaught
            if (n == 3) reset();  // -> terminate-uncaught
            if (n == 4) source();  // -> terminate-uncaught
            if (n == 5) from_null();  // -> terminate-uncaught
        }
        """, *flags)


@pytest.mark.parametrize("flags", FLAGS)
def test_only_the_stream_with_a_mask_throws(gimlet, write, flags):
    check_source(gimlet, write, """
        #include <fstream>
        #include <iostream>
        #include <sstream>
        void harden(std::istream &in) {
            in.exceptions(std::ios::failbit | std::ios::badbit);  // -> failed
        }
        int read(std::istream &in) {
            int x;
            in >> x;  // -> failed
            return x;
        }
        int main(int, char **argv) {
            std::ifstream strict, lax(argv[1]);
            std::istringstream cleared(argv[0]);
            cleared.exceptions(std::ios::goodbit);
            std::cout << read(lax) << read(cleared) << std::endl;
            try {
                harden(strict);
                strict.open(argv[1]);  // -> failed
                return read(strict);
            } catch (std::ios::failure &) {}  // failed:
        }
        """, *flags)


def test_running_out_of_a_budget_is_reported_and_loses_no_target(gimlet, write):
    objects = " ".join(f"Hook h{i} = {{idle}};" for i in range(40))
    choices = " ".join(f"if (n == {i}) p = &h{i};" for i in range(40))
    layers = " ".join(f"void pass{i}(void (*f)(int)) {{ pass{i + 1}(f); }}" for i in reversed(range(8)))
    report = check_source(gimlet, write, f"""
        int n;
        void idle() {{}}
        void calm(int) {{}}
        void many() {{ if (n) throw 1; }}  // -> a
        void deep(int) {{ if (n) throw 2; }}  // -> b
        void far(long) {{ if (n) throw 3; }}  // -> c
        struct Hook {{ void (*run)(); }} last = {{many}};
        {objects}
        void choose() {{ Hook *p = &h0; {choices} if (n == 50) p = &last; p->run(); }}
        void pass8(void (*f)(int)) {{ f(0); }}
        {layers}
        struct Far {{ char padding[512]; void (*run)(long); }};
        union Room {{ unsigned char bytes[sizeof(Far)]; void (*align)(); }};
        void copy() {{ Room one; ((Far *)&one)->run = far; Room two = one; ((Far *)&two)->run(0); }}
        int main(int count, char **) {{
            n = count;
            try {{ choose(); }} catch (int) {{}}  // a:
            try {{ pass0(calm); pass0(deep); }} catch (int) {{}}  // b:
            try {{ copy(); }} catch (int) {{}}  // c:
        }}
        """)
    spent = {(budget["function"].split("(")[0], budget["budget"]) for budget in report["budgets"]}
    assert spent >= {("choose", "pointer-targets"), ("pass4", "copy-depth"), ("copy", "raw-storage")}


def test_a_budget_that_widens_no_answer_is_not_reported(gimlet, write):
    objects = " ".join(f"Hook h{i} = {{idle}};" for i in range(40))
    choices = " ".join(f"if (n == {i}) p = &h{i};" for i in range(40))
    layers = " ".join(f"void {name}{i}(Callback f) {{ {name}{i + 1}(f); }}"
                      for name in ("pass", "keep") for i in reversed(range(8)))
    write("a.cpp", f"""
        typedef void (*Callback)();
        int n;
        void idle() {{}}
        void fail() {{ if (n) throw 1; }}
        struct Hook {{ Callback run; }};
        {objects}
        bool only_compares() {{ Hook *p = &h0; {choices} return p == &h1; }}
        void pass8(Callback f) {{ f(); }}
        void keep8(Callback f) {{ n += f == idle; }}
        {layers}
        int main(int count, char **) {{
            n = count;
            pass0(idle); pass0(idle);
            keep0(idle); keep0(fail);
            return only_compares();
        }}
        """)
    report = gimlet.json("throws", "a.cpp")
    assert report["findings"] == [] and report["budgets"] == []


@pytest.mark.parametrize("flags", [(), ("-m32",)])
def test_dump_shows_the_targets_for_each_caller(gimlet, write, flags):
    write("a.cpp", """
        struct Base { virtual void first() {} virtual void second() {} };
        struct One : Base { void second() override {} };
        struct Two : Base { void second() override {} };
        void run(Base &object) { object.second(); }
        void a() { One one; run(one); }
        void b() { Two two; run(two); }
        int main() { a(); b(); }
        """)
    dump = gimlet("throws", "--dump", "pointers", "a.cpp", "--", *flags).stderr
    found = re.findall(r"pointers of run.*a.cpp:4\n  for a call from (\w+).*\n  line 4: calls (.*)\n", dump)
    assert sorted((caller, target.removesuffix("()")) for caller, target in found) == [
        ("a", "One::second"), ("b", "Two::second")]
