"""A line that ends in `// input` or `// internal` has findings, and all of them have that trigger."""

import re

import pytest

# Each scenario is called on its own, under a branch on the arguments that must decide nothing.
MAIN = """
int main(int argc, char **argv) {{
    if (argc < 3)
        return 2;
    switch (argv[1][0]) {{
{cases}
    }}
}}
"""

LANGUAGE = r"""
extern "C" {
char *getenv(const char *);
int getchar();
long time(long *);
long read(int, void *, unsigned long);
void *memcpy(void *, const void *, unsigned long);
unsigned long strlen(const char *);
[[noreturn]] void abort();
[[noreturn]] void _exit(int);
}
int unknown();
int own_count;
int own() { int sum = own_count; for (int i = 0; i < 9999; i++) sum = (sum * 3 + i) % 11; return sum; }

void s_argument(const char *text) { if (*text == 'x') throw 1; } // input
void s_environment(const char *) { if (!getenv("HOME")) throw 1; } // input
void s_unknown(const char *) { if (unknown()) throw 1; } // input
void s_own_state(const char *) { if (own() == 3) throw 1; } // internal
void s_clock(const char *) {
    long deadline = time(nullptr) + 5;
    int n = own();
    if (time(nullptr) > deadline) throw 1; // input
    if (time(nullptr) % 2) n++;
    if (n == 3) throw 2; // internal
}
void s_outer_test_is_not_nearest(const char *text) {
    if (*text) { if (own() == 3) throw 1; } // internal
}
void s_whole_condition(const char *text) { int n = own(); if (*text == 'x' && n == 3) throw 1; } // input
void s_flag_of_condition(const char *text) { if (strlen(text) > 2 && own() == 3) throw 1; } // input
void s_all_else_fails(const char *text) {
    if (*text == 'a') return;
    if (own() == 3) return;
    throw 1; // input
}
void s_earlier_check(const char *text) {
    if (*text == 'a') throw 1; // input
    int n = own();
    if (n == 3) throw 2; // internal
}

int fit(int n, bool strict) { if (n <= 3) return n; if (strict) throw 1; return 3; } // input
void complain(bool fatal) { if (fatal) throw 1; } // input
void pass_on(bool fatal) { complain(fatal); }
void insist(bool holds) { if (!holds) throw 1; } // internal
enum Policy { IGNORE, REFUSE };
struct Checker {
    Policy policy;
    bool is_picky = false, is_ready = false;
    Checker(Policy p) : policy(p) {}
    void by_policy(int n) { if (n == 3) switch (policy) { case REFUSE: throw 1; default:; } } // input
    void by_flag(int n) { if (n == 4) { if (is_picky) throw 1; } } // input
    void by_state(int n) { if (n == 5) return; if (!is_ready) throw 1; } // internal
};
void s_settings(const char *text) {
    Checker checker(REFUSE);
    checker.is_picky = true;
    checker.is_ready = own();
    checker.by_policy(text[0]);
    checker.by_flag(text[1]);
    checker.by_state(text[2]);
    fit(text[3], true);
    if (text[4]) pass_on(true);
    if (text[5]) insist(own() != 3);
}

[[noreturn]] void fail_input() { throw 1; } // input
[[noreturn]] void fail_own() { throw 1; } // internal
void s_helpers(const char *text) { if (*text == 'x') fail_input(); if (own() == 3) fail_own(); }

void handled_elsewhere(int n) { if (n * 7 % 5 == own_count) throw 1; } // internal
void wrapper(int n) { handled_elsewhere(n + 1); }
void s_context(const char *text) { try { wrapper(*text); } catch (int) {} wrapper(own()); }
void one_of_two(int n) { if (n == 9) throw 1; } // input
void deep(int n) { one_of_two(n); }
void s_longer_path(const char *text) { one_of_two(own()); deep(*text); }
int twice(int n) { return 2 * n; }
void s_results_by_call(const char *text) {
    if (twice(*text) == 4) throw 1; // input
    if (twice(own()) == 4) throw 2; // internal
}

void refuse(const char *text) { if (*text == 'r') throw 'r'; }
void s_handler_that_does_not_go_on(const char *text) {
    int ends = 0, goes_on = 0;
    try { refuse(text); ends = own(); } catch (char) { _exit(1); }
    if (ends == 3) throw 1; // internal
    try { try { refuse(text + 1); goes_on = own(); } catch (char) { throw; } } catch (char) {}
    if (goes_on == 3) throw 2; // input
}

enum Kind { WORD, NUMBER, OTHER };
Kind classify(char c) { if (c == 'w') return WORD; return c == '1' ? NUMBER : OTHER; }
void s_kind_by_branch(const char *text) {
    if (classify(*text) == OTHER) throw 1; // input
    if (classify(own() + 45) == OTHER) throw 2; // internal
}
void s_counted(const char *text) {
    int n = 0;
    do n++; while (*text++);
    if (n > 5) throw 1; // input
}
void s_declared_in_loop(const char *text) {
    for (; *text; text++) { int n = own(); n += 2; if (n == 5) throw 1; if (*text == '.') break; } // internal
}
const int squares[] = {0, 1, 4, 9};
void s_table(const char *text) {
    if (squares[*text & 3] == 4) throw 1; // input
    if (squares[own() & 3] == 4) throw 2; // internal
}

struct Reader {
    int value, seen = 0;
    Reader(int v) : value(v) {}
    void mark() { seen = 1; }
    int &slot() { return value; }
    void check_value() const { if (value == 7) throw 1; } // input
    void check_other() const { if (value == 8) throw 1; } // internal
    void check_seen() const { if (seen) throw 1; } // input
    void check_early() const { if (value == 9) throw 1; } // internal
    void check_late() const { if (value == 10) throw 1; } // input
};
void s_objects(const char *text) {
    Reader outside(*text), inside(own());
    outside.check_value();
    inside.check_other();
}
void s_store_under_branch(const char *text) { Reader r(own()); if (*text) r.mark(); r.check_seen(); }
void s_order(const char *text) { Reader r(own()); r.check_early(); r.slot() = *text; r.check_late(); }
struct Pair { int a, b; };
Pair make(int a) { return {a, own()}; }
void s_fields(const char *text) {
    Pair p = make(*text);
    if (p.a == 3) throw 1; // input
    if (p.b == 3) throw 2; // internal
}
void put(int *to, int n) { *to = n; }
void s_out_parameter(const char *text) {
    int a, b;
    put(&a, *text);
    put(&b, own());
    if (a == 3) throw 1; // input
    if (b == 3) throw 2; // internal
}
void s_alias(const char *text) {
    int n = 0, *p = &n, *q = p;
    n = *text;
    if (*q == 3) throw 1; // input
}
void s_lambda(const char *text) {
    int n = 0, m = 0;
    auto set = [&] { n = *text; m = own(); };
    set();
    if (n == 3) throw 1; // input
    if (m == 3) throw 2; // internal
}
struct Keeper { int &target; Keeper(int &t) : target(t) {} void fill() { target = getchar(); } };
void s_kept_reference(const char *) { int n = 0; Keeper k(n); k.fill(); if (n == 3) throw 1; } // input
struct Viewer { const int *seen; Viewer(const int *p) : seen(p) {} int get() { return *seen; } };
void s_read_later(const char *text) { int n = 0; Viewer v(&n); n = *text; if (v.get()) throw 1; } // input
struct Header { int size; };
void s_whole_object(const char *) { Header h; read(0, &h, sizeof h); if (h.size < 0) throw 1; } // input
struct Bits { int whole; unsigned low : 2, high : 3; };
void s_bit_field(const char *text) { Bits b{0, unsigned(*text), 1}; if (!b.low) throw 1; } // input
struct Wrapped { Reader inner; };
void s_chosen_constructor(const char *text) {
    Wrapped w{*text ? Reader(1) : Reader(2)};
    if (w.inner.value == 2) throw 1; // input
}
void s_bytes(const char *text) { Header h{*text}; int n; memcpy(&n, &h, 4); if (n < 0) throw 1; } // input

int level, depth;
void raise_level() { level++; }
void s_global(const char *text) { if (*text) raise_level(); if (level > 0) throw 1; } // input
struct Nesting {
    Nesting() { if (++depth > 9) throw 1; } // input
    ~Nesting() { depth--; }
};
void s_recursion(const char *text) { Nesting n; if (*text == '(') s_recursion(text + 1); }
struct Shared { int mode; } shared, *shared_pointer = &shared;
void set_mode(int n) { shared_pointer->mode = n; }
void s_global_object(const char *text) { set_mode(*text); if (shared.mode == 3) throw 1; } // input
int option, *options[] = {&option};
void s_table_of_addresses(const char *text) { *options[0] = *text; if (option) throw 1; } // input

struct Shape { virtual int sides() = 0; virtual void draw() {} };
struct Line : Shape { int sides() override { return 1; } };
struct Dot : Shape {
    int sides() override { return 0; }
    void draw() override { throw 1; } // input
};
void s_virtual(const char *text) {
    Line line; Dot dot;
    Shape *shape = *text ? (Shape *)&line : &dot;
    if (shape->sides() == 1) throw 2; // input
    shape->draw();
}
void may_throw(int n) { if (n == 4) throw 'c'; }
void s_skipped_store(const char *text) {
    bool ok = false;
    try { may_throw(*text); ok = true; } catch (char) {}
    if (!ok) throw 1; // input
}
void s_skipped_field(const char *text) {
    Pair p{0, 0};
    try { p.a = own(); may_throw(*text); p.b = 1; } catch (char) {}
    if (p.a == 3) throw 1; // internal
    if (!p.b) throw 2; // input
}
[[noreturn]] void always() { throw 'c'; }
void s_certainly_skipped(const char *) {
    int n = own();
    try { always(); } catch (char) { n++; }
    if (n == 3) throw 1; // internal
}
void lend(int **out, int *n) { *out = n; }
void s_lent(const char *text) { int n = 0, *p; lend(&p, &n); *p = *text; if (n == 3) throw 1; } // input
void s_translated(const char *text) { try { may_throw(*text); } catch (char) { throw 1; } } // input
void s_translated_own(const char *) { try { may_throw(own()); } catch (char) { throw 1; } } // internal
void reads_itself() { if (!getenv("HOME")) throw 'c'; }
void s_set_by_handler(const char *) {
    int a = 0, b = 0;
    try { reads_itself(); } catch (char) { a = 1; }
    try { may_throw(own()); } catch (char) { b = 1; }
    if (a) throw 1; // input
    if (b) throw 2; // internal
}
void in_noexcept(int n) { if (n == 4) throw 1; } // input
void wall(int n) noexcept { in_noexcept(n); }
void s_noexcept(const char *text) { wall(*text); }

void aborted_by_input(int n) { if (n == 4) throw 1; } // input
void aborted_by_own(int n) { if (n == 4) throw 1; }
void s_aborting_handler(const char *text) {
    try { aborted_by_input(*text); aborted_by_own(own()); } catch (...) { abort(); }
}
void leak_input(int n) { if (n == 4) throw 'i'; }
void leak_own(int n) { if (n == 4) throw 'o'; }
void s_leaks(const char *text) {
    try {
        int *a = new int; // input
        leak_input(*text);
        delete a;
        int *b = new int; // internal
        leak_own(own());
        delete b;
    } catch (char) {
    } catch (double) { // internal
    }
}
"""

LIBRARY = r"""
#include <algorithm>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <vector>
int pure(int n) { int sum = 0; for (int i = 0; i < 9999; i++) sum = (sum * 3 + i) % n; return sum; }

void s_conversions(const char *text) {
    std::stoi(text); // input
    std::stoi(std::string(pure(17), '9')); // internal
}
void s_keys_and_values(const char *text) {
    std::map<int, int> table;
    table[pure(7)] = *text;
    table.at(pure(5)); // internal
    if (table.begin()->second == 3) throw 1; // input
    table.at(*text); // input
}
void s_size_and_elements(const char *text) {
    std::vector<int> fixed, grown;
    for (int i = 0; i < pure(5); i++) fixed.push_back(*text);
    for (; *text; text++) grown.push_back(1);
    fixed.at(2); // internal
    grown.at(2); // input
    for (int n : fixed) if (n == 3) throw 1; // input
}
void s_streams(const char *text) {
    int a = 0, b = 0, c = 0;
    std::ifstream("name") >> a;
    std::istringstream own(std::to_string(pure(7)));
    own >> b;
    std::stringstream chained;
    chained << "1" << text;
    chained >> c;
    if (a == 3) throw 1; // input
    if (b == 3) throw 2; // internal
    if (c == 3) throw 3; // input
}
struct Parser {
    std::string text;
    std::vector<int> table;
    Parser(const char *t) : text(t), table(pure(7)) {}
    void run() {
        text.at(3); // input
        table.at(3); // internal
    }
};
void s_made(const char *text) { std::make_unique<Parser>(text)->run(); }
void s_callbacks(const char *text) {
    std::vector<int> outside{*text}, inside{pure(7)};
    std::for_each(outside.begin(), outside.end(), [](int n) { if (n == 3) throw 1; }); // input
    std::for_each(inside.begin(), inside.end(), [](int n) { if (n == 3) throw 1; }); // internal
}
void s_function(const char *) {
    std::function<char *()> get = [] { return getenv("HOME"); };
    if (!get()) throw 1; // input
}
struct Filled {
    std::function<int()> get = [] { return 1; };
    void set(std::function<int()> other) { get = std::move(other); }
    int run() const { return get(); } // internal
};
struct Unset {
    std::function<int()> get;
    int run() const { return get(); } // input
};
struct Given {
    explicit Given(const std::function<int()> &given) : get(given) {}
    std::function<int()> get;
    int run() const { return get(); } // input
};
struct Cleared {
    std::function<int()> get = [] { return 1; };
    int run() const { return get(); } // input
};
void clear(std::function<int()> &function) { function = nullptr; }
template <class T> T &lost(std::vector<T> &all, const char *text) {
    return *(T *)((long)&all[*text % 2] + pure(7) - pure(7));
}
void s_chosen_function(const char *text) {
    std::vector<Filled> filled(2);
    filled[0].set([text] { return *text; });
    lost(filled, text).run();
    std::vector<Unset> unset(2);
    unset[0].get = [] { return 1; };
    lost(unset, text).run();
    std::vector<Given> given{Given([] { return 1; }), Given({})};
    lost(given, text).run();
    std::vector<Cleared> cleared(2);
    clear(cleared[1].get);
    lost(cleared, text).run();
}
long count_kept(const std::vector<int> &all, const std::function<bool(int)> &keeps) {
    if (!keeps) return 0;
    auto test = [&keeps](int n) { return keeps(n); }; // internal
    return std::count_if(all.begin(), all.end(), *(decltype(test) *)((long)&test + pure(7) - pure(7)));
}
long count_dropped(const std::vector<int> &all, const std::function<bool(int)> &keeps) {
    if (!keeps) pure(7);
    return std::count_if(all.begin(), all.end(), [&keeps](int n) { return !keeps(n); }); // input
}
void s_tested_function(const char *text) {
    std::vector<int> all(pure(7));
    std::function<bool(int)> keeps;
    if (*text) keeps = [](int n) { return n > 1; };
    count_kept(all, keeps);
    count_dropped(all, keeps);
}
void s_key_that_is_looked_up(const char *text) {
    std::map<int, int> table{{1, pure(5)}}, counts;
    table[*text];
    if (table[pure(7)] == 3) throw 1; // internal
    if (table.begin()->first == 3) throw 2; // input
    table.at(pure(9)); // input
    ++counts[*text];
    if (counts[pure(7)] == 1) throw 3; // input
}
void s_memory_runs_out(const char *text) {
    char *block = (char *)malloc(*text + 200);
    if (!block) throw std::bad_alloc(); // internal
    *block = *text;
    block = (char *)realloc(block, *text + 300);
    if (!block) throw std::bad_alloc(); // internal
    bool is_bad = *block == 'x';
    free(block);
    if (is_bad) throw 1; // input
}
void s_optional(const char *text) {
    std::optional<int> a, b;
    if (*text) a = 1;
    if (pure(7)) b = 1;
    a.value(); // input
    b.value(); // internal
}
void s_shared(const char *text) {
    auto a = std::make_shared<int>(0);
    auto b = a;
    *b = *text;
    if (*a == 3) throw 1; // input
}
void s_static_table(const char *) {
    static const std::map<int, int> names{{1, 2}, {3, 4}};
    names.at(pure(7)); // internal
}
void s_tied(const char *text) {
    int a = 0, b = 0;
    std::tie(a, b) = std::make_pair(*text, 1);
    if (a == 3) throw 1; // input
    int c = 0, d = 0;
    std::tie(c, d) = std::make_pair(pure(7), 1);
    if (c == 3) throw 2; // internal
    std::vector<int> copied;
    std::copy(text, text + std::char_traits<char>::length(text), std::back_inserter(copied));
    copied.at(2); // input
}
"""

PATHS = r"""
extern "C" char *getenv(const char *);
enum Kind { WORD, NUMBER };
struct Token { Kind kind; int size; bool ok() const { return size != 4; } };
void own() { int n = 0; for (int i = 0; i < 9999; i++) n = (n * 3 + i) % 11; if (n == 7) throw 2; }
void check(const Token &token, int limit) { if (token.size > limit && !token.ok()) throw 1; }
int main() {
    own();
    const char *text = getenv("TEXT");
    if (!text) return 1;
    Token token{Kind(*text & 1), text[2]};
    switch (token.kind) {
    case NUMBER: if (text[1] == 'a' || text[1] == '-') check(token, *text); break;
    case WORD: break;
    }
}
"""


def with_main(source):
    names = re.findall(r"^void (s_\w+)\(", source, re.M)
    return source + MAIN.format(cases="\n".join(
        f"    case {number}: {name}(argv[2]); break;" for number, name in enumerate(names, 1)))


def marked(source):
    return {(number, match[1]) for number, line in enumerate(source.splitlines(), 1)
            if (match := re.search(r"// (input|internal)$", line))}


def triggers(report):
    return {(finding["line"], finding["trigger"]) for finding in report["findings"]}


@pytest.mark.parametrize("source, flags",
                         [(LANGUAGE, []), (LIBRARY, ["-O0"]), (LIBRARY, ["-O2", "-std=c++20"])],
                         ids=["language", "library", "library-O2"])
def test_scenarios(gimlet, write, source, flags):
    text = write("a.cpp", with_main(source)).read_text()
    found, expected = triggers(gimlet.json("throws", "a.cpp", "--", *flags)), marked(text)
    lines = text.splitlines()
    assert found == expected, "\n".join(
        f"{'extra' if (line, trigger) in found else 'missed'} {trigger}: {lines[line - 1]}"
        for line, trigger in sorted(found ^ expected))


def test_an_aborting_handler_of_an_internal_throw_needs_its_option(gimlet, write):
    write("a.cpp", with_main(LANGUAGE))
    findings = gimlet.json("throws", "a.cpp", "--abort-in-handler")["findings"]
    assert [found["trigger"] for found in findings if found["rule"] == "abort-in-handler"] == [
        "input", "internal"]


def test_a_throw_without_any_test_is_input(gimlet, write):
    write("a.cpp", """
        struct Early { Early() { throw 1; } } early;
        struct Once { Once() { throw 2; } };
        void fail() { static Once once; }
        int main() { fail(); }
        """)
    report = gimlet.json("throws", "a.cpp")
    assert triggers(report) == {(1, "input"), (2, "input")}
    assert all("is thrown in" in finding["path"][0]["message"] for finding in report["findings"])


def test_no_input_decides_what_runs_before_any_is_read(gimlet, write):
    text = write("a.cpp", """
        int names;
        int hash(int n) { for (int i = 0; i < 9999; i++) n = (n * 3 + i) % 11; return n; }
        void only_early() { if (hash(names) == 7) throw 1; } // internal
        void also_later() { if (hash(names) == 8) throw 2; } // input
        int main(int argc, char **) {
            only_early();
            also_later();
            names = argc;
            also_later();
        }
        """).read_text()
    report = gimlet.json("throws", "a.cpp")
    assert triggers(report) == marked(text)
    assert report["findings"][1]["path"][-2]["line"] == 9


def test_a_library_takes_input_from_its_clients(gimlet, write):
    text = write("a.cpp", """
        static int state;
        static void check(int n) { if (n == 3) throw 1; } // input
        void entry(int n) noexcept { check(n); }
        static int sum() { int n = state; for (int i = 0; i < 9999; i++) n = (n * 3 + i) % 7; return n; }
        void other(int) noexcept { if (sum() == 3) throw 2; } // internal
        """).read_text()
    report = gimlet.json("throws", "a.cpp")
    assert triggers(report) == marked(text)
    assert report["findings"][0]["path"][0]["message"] == "outside data enters by a client's call of 'entry'"


def test_a_header_library_is_followed_to_its_own_conditions(gimlet, write):
    write("system/options.h", """
        extern "C" char *getenv(const char *);
        struct Options {
            int *target = nullptr, names = 0;
            void add(const char *name, int &to) {
                for (int i = 0; i < 9999; i++) names = (names * 3 + name[i % 2]) % 11;
                if (names == 7) throw 1;
                target = &to;
            }
            void parse() { const char *text = getenv("N"); if (!text) throw 2; *target = *text; }
        };
        """)
    text = write("a.cpp", """
        #include <options.h>
        int main(int, char **argv) {
            Options options, more;
            int n = 0, m = 0;
            options.add("-n", n); // internal
            more.add(argv[1], m); // input
            options.parse(); // input
            if (n == 3) throw 3; // input
        }
        """).read_text()
    report = gimlet.json("throws", "a.cpp", "--", "-isystem", "system")
    assert triggers(report) == marked(text)
    assert [(step["file"], step["line"], step["message"]) for step in report["findings"][2]["path"][:1]] == [
        ("a.cpp", 7, "outside data enters by the call to 'Options::parse'")]
    assert [[(step["file"], step["line"]) for step in finding["path"] if step["file"] != "a.cpp"]
            for finding in report["findings"]] == [
        [("system/options.h", 6)], [("system/options.h", 6)], [("system/options.h", 9)], []]


def test_a_model_says_that_a_function_only_computes(gimlet, write):
    write("a.cpp", "int crc(int) noexcept;\nint main() { if (crc(7)) throw 1; }")
    write("a.model", "role computes _Z3crci")
    assert triggers(gimlet.json("throws", "a.cpp")) == {(2, "input")}
    assert triggers(gimlet.json("throws", "a.cpp", "--models", "a.model")) == {(2, "internal")}


def test_a_path_starts_at_the_data_and_shows_its_conditions(gimlet, write):
    write("a.cpp", PATHS)
    inside, outside = gimlet.json("throws", "a.cpp")["findings"]
    assert [(step["line"], step["message"]) for step in outside["path"][:7]] == [
        (8, "outside data enters by the call to 'getenv'"),
        (9, "'text != nullptr' is true"),
        (11, "'token.kind == NUMBER' is true"),
        (12, "'text[1] == 'a' || text[1] == '-'' is true"),
        (5, "'limit < token.size' is true"),
        (5, "'!token.ok()' is true"),
        (5, "'int' is thrown in 'check'")]
    assert [step["message"] for step in inside["path"][:2]] == [
        "'n == 7' is true", "'int' is thrown in 'own'"]


def test_conditions_are_spelled_as_in_the_source(gimlet, write):
    conditions = ["shape->sides() == 3", "(*rows)[2] != 0", "!starts(text, '#', true)", "*text == 0",
                  "pairs[n].b < n - 1", "(n & 4) != 0", "kind == NUMBER"]
    write("a.cpp", """
        struct Shape { virtual int sides() { return 3; } } triangle;
        struct Pair { int a, b; };
        struct Row { int operator[](int); };
        enum Kind { WORD, NUMBER };
        bool starts(const char *, char, bool);
        void check(Shape *shape, Row *rows, Pair *pairs, const char *text, int n, Kind kind) noexcept {
        """ + "".join(f"    if ({condition}) throw {i};\n" for i, condition in enumerate(conditions)) + "}")
    findings = gimlet.json("throws", "a.cpp", "--unknown=quiet")["findings"]
    spelled = [finding["path"][-3]["message"] for finding in findings]
    assert spelled == [f"'{condition}' is true" for condition in conditions]


def test_the_outputs_follow_the_trigger(gimlet, write):
    write("a.cpp", PATHS)
    assert gimlet("extract", "a.cpp", "-o", "a.gim").returncode == 0
    short, full = gimlet("throws", "a.gim").stdout, gimlet("throws", "a.gim", "--verbose").stdout
    assert re.findall(r"^a\.cpp:(\d+):\d+: warning", short, re.M) == ["5", "4"]
    assert "'!token.ok()' is true" in short and "n == 7" not in short
    assert "note: 'n == 7' is true" in full
    results = gimlet.json("throws", "a.gim", "--format", "sarif")["runs"][0]["results"]
    assert [(result["level"], result["properties"]["trigger"]) for result in results] == [
        ("note", "internal"), ("warning", "input")]


def test_fail_on(gimlet, write):
    write("both.cpp", PATHS)
    write("internal.cpp", PATHS.replace("check(token, *text)", "return 0"))
    statuses = [gimlet("throws", name, *options).returncode for name in ("both.cpp", "internal.cpp")
                for options in ([], ["--fail-on", "any"], ["--fail-on", "input"])]
    assert statuses == [1, 1, 1, 1, 1, 0]
    refused = gimlet("throws", "both.cpp", "--fail-on", "inputs")
    assert refused.returncode == 2
    assert "--fail-on takes `any`, `input` or `confirmed`, not 'inputs'" in refused.stderr


def test_a_variable_that_no_unit_defines_is_outside_data(gimlet, write):
    write("a.cpp", """
        #include <iostream>
        extern char *optarg;
        int rounds;
        int own() { int n = rounds; for (int i = 0; i < 9999; i++) n = (n * 3 + i) % 11; return n; }
        int main() {
            std::cout << "ready";
            if (own() == 3) throw 1;
            if (optarg) throw 2;
            for (std::string line; std::getline(std::cin, line);)
                std::cout << line.substr(9);
        }
        """)
    findings = gimlet.json("throws", "a.cpp")["findings"]
    assert [finding["trigger"] for finding in findings] == ["internal", "input", "input"]
    assert findings[2]["path"][0]["message"] == "outside data enters through 'std::cin'"
    assert findings[2]["path"][1]["message"] == "'getline(cin, line)' is true"
