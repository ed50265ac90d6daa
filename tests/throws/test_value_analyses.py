"""Constants, effects, guards and joinable: what `--dump` shows, and what happens past their budgets."""

import re

from marks import check_source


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
            if (count) worker = std::thread(forward);
            forward();
            worker.join();
            std::vector<int> v;
            return get(v, 1);
        }""")
    assert gimlet("extract", "-o", "a.gim", "a.cpp").returncode == 0
    plain = gimlet("throws", "a.gim").stdout
    for analysis, function, pattern in [
        ("constants", "add", r"strict\S* = 0\n  block \d+, line 4: never runs"),
        ("effects", "forward", r"writes ::total 32"),
        ("guards", "get", r"line 6: .*i\S* \+1 <= size\(v\S*\)"),
        ("joinable", "main", r"thread worker\n(.*\n)*  block \d+, line 10: maybe running"),
    ]:
        done = gimlet("throws", "--dump", analysis, "a.gim")
        parts = re.findall(rf"^{analysis} of {function}\b.*\n((?:  .*\n)*)", done.stderr, re.M)
        assert re.search(pattern, "".join(parts)), done.stderr
        assert done.stdout == plain


def spent(report):
    return {(budget["budget"], re.match(r"\w+", budget["function"])[0]) for budget in report["budgets"]}


def test_constants_past_their_budgets_keep_the_throw(gimlet, write):
    ints = "int, " * 12
    cases = " ".join(f"case {n}: other({n}); break;" for n in range(17))
    chain = "\n".join(f"void hop{n + 1}(bool on) {{ hop{n}(on); }}" for n in range(12))
    report = check_source(gimlet, write, f"""
int n;
void other(int value) {{ n = value; }}
void late({ints} bool on) {{ if (on) throw 1; }}  // -> terminate-uncaught
void idle({ints} bool) {{}}
void many(int mode) {{ switch (mode) {{ {cases} default: throw 2; }} }}  // -> terminate-uncaught
void hop0(bool on) {{ if (on) throw 3; }}  // -> a
{chain}
int main() {{
    late({"0, " * 12} false); idle({"0, " * 12} false);
    {" ".join(f"many({n});" for n in range(17))}
    hop12(false);
    try {{ hop0(n); }} catch (int) {{}}  // a:
}}""")
    assert spent(report) == {("constant-arguments", "late"), ("variants", "many")}


def test_every_thread_of_a_function_is_followed(gimlet, write):
    check_source(gimlet, write, f"""
        #include <thread>
        int n;
        void idle() {{}}
        void run() {{
            {" ".join(f"std::thread t{n};" for n in range(40))}
            t39 = std::thread(idle);
            if (n) throw 1;  // -> terminate-joinable
            t39.join();
        }}
        int main() {{ try {{ run(); }} catch (int) {{}} }}  // dead
        """)


def test_guards_past_their_budgets_keep_the_call(gimlet, write):
    nest = " ".join(f"struct N{n + 1} {{ N{n} inner; }};" for n in range(40))
    checks = " ".join(f"if (numbers[{n}] < 0) return;" for n in range(100))
    write("a.cpp", f"""
        #include <vector>
        struct N0 {{ std::size_t index; }}; {nest}
        struct Link {{ Link *next; std::vector<int> v; }};
        int numbers[100];
        void copy(N40 &to, N40 &from) {{ to = from; }}
        using Vector = std::vector<int>;
        void store(Vector &v, N0 &n, N40 *p) {{ if (n.index < v.size()) {{ p[0] = p[1]; v.at(n.index); }} }}
        void call(Vector &v, N0 &n, N40 &a) {{ if (n.index < v.size()) {{ copy(a, a); v.at(n.index); }} }}
        void crowded(Vector &v) {{ if (v.empty()) return; {checks} v.at(0); }}
        void deep(Link *l) {{ if (l{"->next" * 8}->v.size()) l{"->next" * 8}->v.at(0); }}
        void proved(Vector &v) {{ if (v.size()) v.at(0); {checks} }}
        """)
    report = gimlet.json("throws", "a.cpp")
    assert [guard["line"] for guard in report["guards"]] == [11]
    assert spent(report) == {("object-depth", "store"), ("object-depth", "copy"), ("guard-facts", "crowded"),
                             ("term-depth", "deep")}
