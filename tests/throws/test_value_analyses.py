"""Values that pass through calls, what `--dump` shows of them, and what happens past the budgets."""

import re

from marks import check_source


def test_arguments_switch_a_throw_off_unless_they_are_changed(gimlet, write):
    check_source(gimlet, write, """
        int choose() noexcept;
        void change(bool *) noexcept;
        enum Mode { LAX, STRICT };
        static void flag(bool strict) { if (choose() && strict) throw 1; }       // -> a
        static void forward(bool lax) { flag(!lax); }
        static void mode(Mode m) { switch (m) { case STRICT: if (choose()) throw 2; default:; } }  // -> a
        static void status(int *code) { if (choose()) { if (!code) throw 3; *code = 1; } }         // -> a
        static void bound(unsigned n) { if (n > 3) throw 4; }                    // -> a
        static void assigned(bool on) { if (choose()) on = true; if (on) throw 5; }  // -> terminate-uncaught
        static void escaped(bool strict) { change(&strict); if (strict) throw 6; }  // -> terminate-uncaught
        static void wrapped(unsigned n) { if (n - 1 > 3 && choose()) throw 7; }  // -> terminate-uncaught
        static void down(int n) { if (n < 0) throw 8; if (choose()) down(n - 1); }  // -> terminate-uncaught
        static void port(int n) { if (n) throw 9; }                              // -> terminate-uncaught
        volatile int device;
        int main() {
            try { flag(true); mode(STRICT); status(nullptr); bound(choose()); } catch (int) {}  // a:
            int code;
            bool lax = true;
            flag(false); forward(lax); mode(LAX); status(&code); bound(3);
            assigned(false); escaped(false); wrapped(0); down(40); port(device);
        }""")


def test_dumps(gimlet, write):
    write("a.cpp", """
        #include <thread>
        #include <vector>
        int total;
        void add(bool strict) { if (strict) throw 1; total++; }
        void forward() { add(false); }
        int get(std::vector<int> &v, std::size_t i) { return i < v.size() ? v.at(i) : 0; }
        int main(int count, char **) {
            std::thread worker;
            if (count > 1) worker = std::thread(forward);
            add(count > 2);
            worker.join();
            std::vector<int> v(count);
            return get(v, 1);
        }""")
    assert gimlet("extract", "-o", "a.gim", "a.cpp").returncode == 0
    plain = gimlet("throws", "a.gim").stdout
    for analysis, function, pattern in [
        ("values", "add", r"at line 4 of add may throw when\n    \S"),
        ("values", "forward", r"line 5: add may run\n    line 4: \w+ never runs"),
        ("values", "get", r"line 6: at may run, cannot throw std::out_of_range\n"),
        ("joinable", "main", r"thread worker\n(.*\n)*  block \d+, line 10: maybe running"),
    ]:
        done = gimlet("throws", "--dump", analysis, "a.gim")
        parts = re.findall(rf"^{analysis} of {function}\b.*\n((?:  .*\n)*)", done.stderr, re.M)
        assert re.search(pattern, "".join(parts)), done.stderr
        assert done.stdout == plain


def spent(report):
    return {(budget["budget"], re.match(r"\w+", budget["function"])[0]) for budget in report["budgets"]}


def test_many_arguments_and_long_chains_are_followed(gimlet, write):
    cases = " ".join(f"case {n}: other({n}); break;" for n in range(17))
    chain = "\n".join(f"void hop{n + 1}(bool on) {{ hop{n}(on); }}" for n in range(12))
    report = check_source(gimlet, write, f"""
volatile int n;
void other(int value) {{ n = value; }}
void late({"int, " * 12} bool on) {{ if (on) throw 1; }}  // -> a
void many(int mode) {{ switch (mode) {{ {cases} default: throw 2; }} }}  // -> a
void hop0(bool on) {{ if (on) throw 3; }}  // -> a
{chain}
int main() {{
    late({"0, " * 12} false);
    {" ".join(f"many({n});" for n in range(17))}
    hop12(false);
    try {{ late({"0, " * 12} n); many(n); hop12(n); }} catch (int) {{}}  // a:
}}""")
    assert spent(report) == set()


def test_a_throw_past_a_budget_stays(gimlet, write):
    """Each call throws when it is run: at the bottom of a tree of calls, or in a copy of the net too many."""
    tree = "\n".join(f"int sum{n + 1}(int x) {{ return sum{n}(sum{n}(x)); }}" for n in range(20))
    arms = "\n".join(f"case {n}: throw {n};  // -> terminate-uncaught" for n in range(70))
    report = check_source(gimlet, write, f"""
volatile int n;
int sum0(int x) {{ return x + 1; }}
{tree}
void deep() {{ if (sum20(0) == 1 << 20) throw 1; }}  // -> terminate-uncaught
void many(int mode) {{ switch (mode) {{
{arms}
}} }}
{" ".join(f"void call{n}() {{ if (n) many({n}); }}" for n in range(70))}
int main() {{ if (n) deep(); {" ".join(f"call{n}();" for n in range(70))} }}""")
    assert spent(report) >= {("call-steps", "deep"), ("variants", "many")}


def test_every_thread_of_a_function_is_followed(gimlet, write):
    check_source(gimlet, write, f"""
        #include <thread>
        volatile int n;
        void idle() {{}}
        void run() {{
            {" ".join(f"std::thread t{n};" for n in range(40))}
            t39 = std::thread(idle);
            if (n) throw 1;  // -> terminate-joinable
            t39.join();
        }}
        int main() {{ try {{ run(); }} catch (int) {{}} }}  // dead
        """)


def test_deep_objects_and_crowded_paths(gimlet, write):
    nest = " ".join(f"struct N{n + 1} {{ N{n} inner; }};" for n in range(40))
    checks = " ".join(f"if (numbers[{n}] < 0) return;" for n in range(100))
    kept = "  // -> terminate-noexcept"
    check_source(gimlet, write, f"""
        #include <vector>
        struct N0 {{ std::size_t index; }}; {nest}
        struct Link {{ Link *next; std::vector<int> v; }};
        int numbers[100];
        void copy(N40 &to, N40 &from) {{ to = from; }}
        #define CASE(name) void name(std::vector<int> &v, N0 &n, N40 *p, Link *l) noexcept
        CASE(store) {{ if (n.index < v.size()) {{ p[0] = p[1]; v.at(n.index); }} }}{kept}
        CASE(call) {{ if (n.index < v.size()) {{ copy(p[0], p[1]); v.at(n.index); }} }}{kept}
        CASE(crowded) {{ if (v.empty()) return; {checks} v.at(0); }}
        CASE(deep) {{ if (l{"->next" * 8}->v.size()) l{"->next" * 8}->v.at(0); }}
        """)
