"""Each case is a function body with one call that the library checks, which must be cleared or must stay."""

import subprocess

import pytest

PRELUDE = """\
#include <algorithm>
#include <array>
#include <cstdio>
#include <deque>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>
#include <unordered_map>
#include <variant>
#include <vector>
using std::string, std::size_t;
using Vector = std::vector<int>;
struct Inner { std::optional<int> o = 1; };
struct Cache { mutable std::optional<int> o = 1; void drop() const { o.reset(); } };
Vector global;
void drain() { global.clear(); }
void drain_either(int n) { Vector own; (n ? &global : &own)->clear(); }
void wipe(Vector &v) { v.clear(); }
void bump(size_t &i) { i += 9; }
void fail() { throw 1; }
void nothing() {}
const Vector &same(const Vector &v) { return v; }
struct Stack : Vector { Stack() : Vector{1, 2} {} void drop() { pop_back(); } };
struct Top { Vector v{1, 2}; };
struct Bottom : Top {};
struct Base { virtual void run() {} };
struct Drainer : Base { void run() override { drain(); } };
struct DrainsAtEnd { ~DrainsAtEnd() { drain(); } };
struct State {
    std::optional<int> o = 1, none;
    std::variant<int, string> x = 1;
    std::map<string, int> m{{"a", 1}};
    std::unordered_map<int, int> u{{1, 1}};
    Vector v{1, 2}, w{1};
    std::vector<Vector> grid{{1, 2}, {}};
    std::deque<int> d{1};
    string s = "k=v";
    std::function<void()> f = nothing;
    Inner inner, other{std::nullopt}, *link = &inner;
    std::unique_ptr<Inner> owned = std::make_unique<Inner>();
    std::shared_ptr<Inner> shared = std::make_shared<Inner>();
    std::map<std::pair<int, int>, int> cells{{{1, 1}, 1}};
    Stack stack;
    size_t at = 1;
    int calls = 0;
    void count() { calls++; }
    void reset() { o.reset(); }
    void skip() { at += 9; }
    template <int> void test(size_t i, int n, const string &k, Vector &r, Base &base) NOTHROW;
};
"""

CLEARED = """
if (i != string::npos && i + 1 < s.size()) s.erase(i + 2);
if (o.has_value()) o.value();
if (!o) return; std::cout << k << n << std::endl; printf("x"); o.value();
if (o != std::nullopt) o.value();
if (o == std::nullopt || n < 0) throw 1; o.value();
bool ok = o && n > 0; if (ok) o.value();
bool ok = false; if (n) ok = o.has_value(); if (ok) o.value();
calls = o ? o.value() : 0;
if (!o) o = 3; o.value();
none.emplace(2); none.value();
std::optional<int> l = 3; base.run(); l.value();
std::optional<string> l = k; l.value();
auto l = std::make_optional(n); l.value();
if (o) { count(); none.reset(); o.value(); }
if (inner.o) inner.o.value();
if (link->o) link->o.value();
if (owned->o) owned->o.value();
if (o) try { fail(); } catch (int) { o.value(); }
if (std::holds_alternative<int>(x)) std::get<int>(x);
if (std::holds_alternative<string>(x)) std::get<1>(x);
if (x.index() == 1) std::get<string>(x);
switch (x.index()) { case 0: break; case 1: std::get<1>(x); }
if (std::get_if<int>(&x)) std::get<0>(x);
x = k; std::get<string>(x);
x.emplace<0>(2); std::get<int>(x);
std::variant<int, long> l = 1L; std::get<long>(l);
if (m.count(k)) m.at(k);
if (m.count("a") > 0) m.at("a");
if (m.find(k) != m.end()) m.at(k);
auto it = m.find(k); if (it == m.end()) return; m.at(k);
if (u.find(n) != u.end()) u.at(n);
if (u.count(3) == 1) u.at(3);
if (u.count(n)) { u[7] = 1; u.at(n); }
m[k] = 1; m.at(k);
m["b"] = 1; m.at("b");
if (!u.count(n)) u.emplace(n, 1); u.at(n);
u.insert({n, 1}); u.at(n);
if (i < v.size()) v.at(i);
if (v.size() <= i) return; v.at(i);
if (i < d.size()) d.at(i);
if (n >= 0 && n < (int)v.size()) v.at(n);
if (static_cast<size_t>(n) < v.size()) v.at(n);
for (size_t j = 0; j < r.size(); j++) { std::cout << r[j]; r.at(j) = 1; }
for (int j = 0; j < (int)v.size(); j++) v.at(j);
for (size_t j = 0, end = v.size(); j != end; ++j) v.at(j);
for (size_t j = 0; j + 1 < v.size(); j++) v.at(j);
for (size_t j = 1; j < v.size(); j++) v.at(j - 1);
for (int j = v.size() - 1; j >= 0; j--) v.at(j);
for (size_t j = v.size(); j > 0; j--) v.at(j - 1);
size_t end = v.size(); for (size_t j = 0; j < end; j++) w.push_back(v.at(j));
for (size_t j = 0; j < 9; j++) { if (j >= v.size()) continue; v.at(j); }
while (at < s.size()) s.at(at++);
if (i < grid.size() && at < grid[i].size()) grid[i].at(at);
if (i < global.size()) { count(); global.at(i); }
if (i < v.size()) { v.push_back(1); v.at(i); }
Vector l = v; if (i < l.size()) { base.run(); same(l); l.at(i); }
if (!v.empty()) v.at(0);
if (!v.empty()) v.at(v.size() - 1);
if (v.size() == 2) v.at(1);
if (v.size() >= 2) v.at(1);
if (!v.empty()) v.at(i % v.size());
std::array<int, 3> a{}; a.at(2);
std::array<int, 3> a{}; for (int j = 0; j < 3; j++) a.at(j);
std::string_view view = k; if (i < view.length()) view.at(i);
if (i <= s.size()) s.substr(i);
if (s.size() > 2) s.erase(2, 1);
s.substr(0, i);
auto p = s.find('='); if (p != string::npos) s.substr(p + 1);
auto p = k.find("::"); if (p == string::npos) return; k.substr(p + 2);
s.erase(s.find_last_not_of(" ") + 1);
auto slash = k.rfind('/'); k.substr(slash + 1);
size_t from = 0, p; while ((p = k.find(',', from)) != string::npos) from = p + 1; k.substr(from);
if (shared->o) shared->o.value();
if (cells.count({n, 1})) cells.at({n, 1});
auto key = std::make_pair(n, 2); if (cells.count(key)) cells.at(key);
u.insert(std::make_pair(n, 1)); u.at(n);
for (int j = 0; j < v.size(); j++) v.at(j);
if (n < 0 || n >= static_cast<int>(v.size())) return; v.at(n);
if (i >= v.size() || !o) { std::cerr << "bad " + k << std::to_string(n); return; } v.at(i);
for (const auto &row : grid) if (row.size() > 1) row.at(1);
string out; for (size_t j = 0; j < k.size(); j++) { out += ' '; out += k.at(j); }
std::vector<string> out; if (m.count(k)) { out.push_back(k + "!"); calls++; if (m.count(k)) m.at(k); }
std::vector<string> t; if (i <= k.size()) { t.push_back(k.substr(0, i)); k.substr(i); }
size_t j = 0; while (j < s.size() && s[j] == ' ') j++; s.substr(j);
const char *name = k.c_str(); if (m.count(name)) m.at(name);
if (i < std::size(v)) v.at(i);
[&](Vector l, size_t j) { if (j < l.size()) { base.run(); l.at(j); } }(v, i);
[](std::optional<int> l) { if (l) l.value(); }(o);
[&] { if (o && i < v.size()) v.at(i); }();
for (auto &[key, value] : m) if (u.count(value)) u.at(value);
for (size_t j = 0; j < grid.size(); j++) for (size_t l = 0; l < grid[j].size(); l++) grid[j].at(l) += 1;
if (auto l = o; l && *l > 0) l.value();
do { if (!o) break; o.value(); } while (--n);
if (f) f();
if (f != nullptr) f();
f = [] {}; f();
std::function<void()> l = nothing; base.run(); l();
"""

# Each of these throws when it is run.
KEPT = """
if (o) none.value();
if (!none) none.value();
if (none || n) none.value();
if (o) { o.reset(); o.value(); }
if (o) { o = std::nullopt; o.value(); }
if (o) { o = {}; o.value(); }
if (o) { o = none; o.value(); }
if (o) { reset(); o.value(); }
if (o) { o.swap(none); o.value(); }
bool ok = o.has_value(); o.reset(); if (ok) o.value();
bool ok = none.has_value(); if (n) ok = true; if (ok) none.value();
bool ok = none.has_value(); ok = !ok; if (ok) none.value();
if (inner.o) { inner = other; inner.o.value(); }
if (inner.o) { link->o.reset(); inner.o.value(); }
if (link->o) { link = &other; link->o.value(); }
if (owned->o) { owned.reset(new Inner{std::nullopt}); owned->o.value(); }
Cache c; if (c.o) { c.drop(); c.o.value(); }
std::optional<int> l = 1; auto drop = [&] { l.reset(); }; if (l) { drop(); l.value(); }
std::optional<long> l = none; l.value();
if (o) try { o.reset(); fail(); o = 1; } catch (int) { o.value(); }
if (o) for (int j = 0; j < 2; j++) { o.value(); o.reset(); }
if (std::holds_alternative<int>(x)) std::get<string>(x);
if (x.index() == 0) { x = k; std::get<0>(x); }
switch (x.index()) { case 0: case 1: std::get<1>(x); }
auto *p = std::get_if<int>(&x); x = k; if (p) std::get<int>(x);
if (m.count("a")) m.at("b");
if (m.count(k)) { m.erase(k); m.at(k); }
string l = k; if (m.count(l)) { l += "x"; m.at(l); }
string l = "b"; m[std::move(l)] = 1; m.at(l);
string l(40, 'b'); m.emplace(std::move(l), 1); m.at(l);
if (m.find("b") == m.end()) m.at("b");
auto it = m.find(k); m.clear(); if (it != m.end()) m.at(k);
if (u.count(n)) { n++; u.at(n); }
u[n + 1] = 1; u.clear(); u.at(n + 1);
if (i <= w.size()) w.at(i);
if (i < v.size()) w.at(i);
if (i < v.size()) v.at(++i);
if (i < v.size()) { bump(i); v.at(i); }
if (at < v.size()) { skip(); v.at(at); }
if (i < v.size()) { v.pop_back(); v.at(i); }
if (i < v.size()) { wipe(v); v.at(i); }
if (i < v.size()) { r.clear(); v.at(i); }
if (i < r.size()) { v.clear(); r.at(i); }
if (i < v.size()) { Vector l = std::move(v); v.at(i); }
if (i < v.size()) { std::swap(v, w); v.at(i); }
if (i < global.size()) { drain(); global.at(i); }
if (i < global.size()) { base.run(); global.at(i); }
if (i < global.size()) { { DrainsAtEnd end; } global.at(i); }
f = drain; if (i < global.size()) { auto l = f; nothing(); std::invoke(l); global.at(i); }
Vector l = v; const Vector &c = same(l); if (i < c.size()) { l.clear(); c.at(i); }
Vector l = v, *p = n ? &l : &w; if (i < l.size()) { p->clear(); l.at(i); }
auto l = grid; for (auto &row : l) if (i < row.size()) { l[0].clear(); row.at(i); }
auto l = grid; Vector &row = l.front(); if (i < row.size()) { l.erase(l.begin()); row.at(i); }
size_t end = v.size(); for (size_t j = 0; j < end; j++) { v.at(j); v.pop_back(); }
n = -n; if (n < (int)v.size()) v.at(n);
i -= 2; if (i + 1 < v.size()) v.at(i);
v.clear(); for (size_t j = 0; j < v.size() - 1; j++) v.at(j);
for (size_t j = 0; j < v.size(); j++) v.at(j - 1);
for (size_t j = 0; j <= v.size(); j++) v.at(j);
for (size_t j = 0; j != w.size(); j += 2) w.at(j);
for (size_t j = v.size() - 1; j < 99 || n; j--) v.at(j);
if (!w.empty()) w.at(1);
v.clear(); v.at(v.size() - 1);
std::array<int, 3> a{}; a.at(n + 2);
auto p = s.find('#'); s.substr(p);
auto p = s.find('v'); if (p != string::npos) s.substr(p + 2);
auto p = s.rfind(string()); if (p != string::npos) s.substr(p + 1);
auto p = s.find('='); s.clear(); if (p != string::npos) s.substr(p);
if (i <= s.size()) s.insert(i, k, 9, 1);
v.at(-1);
s.substr(string::npos);
std::vector<string> t; if (i <= s.size()) { t.push_back(std::move(s)); s.substr(i); }
std::vector<string> t{s}; if (i <= t.back().size()) { t.push_back(""); t.back().substr(i); }
s.substr(s.rfind('v') + 2);
auto p = s.rfind('v'); s.clear(); s.substr(p + 1);
i = 7; if (i < string::npos) v.at(i + n);
i += 7; if (i < string::npos) v.at(i);
if (cells.count({n, 1})) cells.at({n, 2});
if (cells.count({1, n})) cells.at({1, n * n + 1});
string l = k; if (m.count(l)) { l[0] = 'b'; m.at(l); }
string l = k; if (m.count(l)) { std::transform(l.begin(), l.end(), l.begin(), toupper); m.at(l); }
s = k; for (char &c : s) if (m.count(s)) { c++; m.at(s); }
if (shared->o) { shared.reset(new Inner{std::nullopt}); shared->o.value(); }
if (shared->o) { shared = std::make_shared<Inner>(other); shared->o.value(); }
if (i < stack.size()) { stack.drop(); stack.at(i); }
Bottom b; Top *t = n ? &b : nullptr; if (i < t->v.size()) { ((Bottom *)t)->v.clear(); t->v.at(i); }
std::vector<Inner> l{inner, other}; auto &e = l.front(); if (e.o) { l.erase(l.begin()); e.o.value(); }
std::vector<Inner> l{inner, other}; if (l[0].o) { std::reverse(l.begin(), l.end()); l[0].o.value(); }
if (i < grid[0].size()) { std::sort(grid.begin(), grid.end()); grid[0].at(i); }
if (i < v.size()) { std::for_each(w.begin(), w.end(), [&](int) { v.clear(); }); v.at(i); }
if (i < v.size()) { sscanf("9", "%zu", &i); v.at(i); }
std::optional<Vector> l = v; auto &e = *l; if (i < e.size()) { l = w; e.at(i); }
std::optional<size_t> l = 1, far = 9; auto &e = *l; if (e < v.size()) { l = far; v.at(e); }
std::array<size_t, 2> a{}; if (a[0] < v.size()) { a.fill(9); v.at(a[0]); }
size_t a[2] = {}; if (a[1] < v.size()) { a[n] = 9; v.at(a[1]); }
unsigned char c = 255 * n; w.resize(256); if (c < w.size()) w.at(c + 1);
char name[] = "a"; if (m.count(name)) { name[0]++; m.at(name); }
char name[] = "a"; if (m.count(name)) { sprintf(name, "%d", n); m.at(name); }
const char *name = "a"; if (m.count(name)) { name = "b"; m.at(name); }
if (m.count(string("ab", 1))) m.at("ab");
[&](Vector l) { auto drop = [&] { l.clear(); }; if (i < l.size()) { drop(); l.at(i); } }(v);
[&](Top l) { Vector *p = n ? &l.v : &w; if (i < l.v.size()) { p->clear(); l.v.at(i); } }(Top());
[&](Vector l) { if (i < l.size()) { wipe(l); l.at(i); } }(v);
static Vector l{1, 2}; struct Own { static void drop() { l.clear(); } }; if (l.size()) Own::drop(), l.at(0);
std::string_view view = s; if (i < view.size()) { view.remove_prefix(2); view.at(i); }
if (i < s.size()) { std::istringstream in("\\n"); std::getline(in, s); s.at(i); }
if (i < v.size()) { std::istringstream in("9"); in >> i; v.at(i); }
if (o) { auto l = std::exchange(o, std::nullopt); o.value(); }
if (o) { std::tie(o, n) = std::make_pair(none, 1); o.value(); }
bool ok = true; for (int j = 0; j < 2; j++) { if (j && ok) none.value(); ok = !none; }
bool ok = false; if (!none) ok = n > 0; if (ok) none.value();
if (f) { f = nullptr; f(); }
if (f) { auto l = std::move(f); f(); }
void (*p)() = nullptr; f = p; f();
w.clear(); size_t z = 0; z += n - 1; if (z <= w.size()) { if (z && i % z >= w.size()) return; w.at(0); }
if (global.size()) { drain_either(n); global.at(0); }
"""

CLEARED_CASES = CLEARED.strip().splitlines()
KEPT_CASES = KEPT.strip().splitlines()
FIRST_LINE = len(PRELUDE.splitlines()) + 1


def program(cases):
    """One line for each case, and a function that calls it on known values."""
    lines = [f"template <> void State::test<{number}>(size_t i, int n, const string &k, Vector &r, "
             f"Base &base) NOTHROW {{ {case} }}" for number, case in enumerate(cases)]
    return PRELUDE + "\n".join(lines) + """
template <int number> void on_known() {
    State state;
    Drainer drainer;
    global = {1, 2};
    state.test<number>(1, 1, "a", state.v, drainer);
}
"""


def each(call, numbers):
    return " ".join(call.replace("#", str(number)) for number in numbers)


def aborting(gimlet, write, on_unknown, on_known, *flags):
    """The cases of each list that have a finding. The first are called on values that nothing is known of."""
    cases = on_unknown + on_known
    write("a.cpp", program(cases) + f"""
template <class T> T &any() noexcept;
template <int number> void on_unknown() {{
    any<State>().test<number>(any<size_t>(), any<int>(), any<string>(), any<Vector>(), any<Base>());
}}
int main(int count, char **) {{
    switch (count) {{
        {each("case #: on_unknown<#>(); break;", range(len(on_unknown)))}
        {each("case #: on_known<#>(); break;", range(len(on_unknown), len(cases)))}
    }}
}}""")
    findings = gimlet.json("throws", "a.cpp", "--", "-w", "-DNOTHROW=noexcept", *flags)["findings"]
    numbers = {finding["line"] - FIRST_LINE for finding in findings
               if finding["rule"] == "terminate-noexcept" and "'std::" in finding["message"]}
    return ({case for number, case in enumerate(on_unknown) if number in numbers},
            {case for number, case in enumerate(on_known, len(on_unknown)) if number in numbers})


@pytest.mark.parametrize("flags, more", [
    (["-std=c++17", "-O0"], []),
    (["-std=c++20", "-O2"], ["if (m.contains(k)) m.at(k);",
                             "for (int j = 0; j < std::ssize(v); j++) v.at(j);"]),
])
def test_only_proved_calls_are_cleared(gimlet, write, flags, more):
    on_unknown, on_known = aborting(gimlet, write, CLEARED_CASES + more + KEPT_CASES, KEPT_CASES, *flags)
    wrong = [f"cleared: {case}" for case in KEPT_CASES if case not in on_unknown]
    wrong += [f"cleared on known values: {case}" for case in KEPT_CASES if case not in on_known]
    wrong += [f"kept: {case}" for case in CLEARED_CASES + more if case in on_unknown]
    assert not wrong, "\n".join(wrong)


def test_only_the_kept_calls_throw(write, tmp_path):
    cases = CLEARED_CASES + KEPT_CASES
    write("a.cpp", program(cases) + f"""
void run(void (*test)(), int number) {{
    try {{ test(); }} catch (std::exception &) {{ fprintf(stderr, "%d ", number); }}
}}
int main() {{ {each("run(on_known<#>, #);", range(len(cases)))} }}""")
    subprocess.run(["g++", "-std=c++17", "-w", "-DNOTHROW=", "a.cpp"], cwd=tmp_path, check=True)
    done = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True, check=True)
    assert [cases[int(number)] for number in done.stderr.split()] == KEPT_CASES
