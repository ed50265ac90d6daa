"""The installed contracts, against the real library.

A row is the body of a function whose arguments are unknown. `safe~unsafe` makes twins of it: the first must
throw on no input and have no finding, and the second must throw on some input and have one.
"""

import re
import subprocess

import pytest

PRELUDE = """\
#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <set>
#include <string>
#include <unistd.h>
#include <unordered_map>
#include <vector>
using std::size_t, std::string;
using Vector = std::vector<int>;
using Map = std::map<int, int>;
using Strings = std::vector<string>;
const size_t npos = string::npos;
struct Digit { int n; Digit(int n) : n(n % 10) {} bool operator<(const Digit &o) const { return n < o.n; } };
enum Apart { A0, A1 };
enum Alike { B0, B1 };
bool operator<(Alike, Alike) { return false; }
struct Tens : std::less<int> { using is_transparent = void; using less::operator();
    bool operator()(long a, int b) const { return a < b / 10; }
    bool operator()(int a, long b) const { return a / 10 < b; } };
struct Counted { mutable int n; };
template <class T> void count(const T &v, int n) { if (n) count(v, n - 1); else v[0].n++; }
struct Known *known;
struct Known { int n; Known() { known = this; } };
struct Order : Known, std::less<int> {};
#define MUST(claim) if (!(claim)) throw 1
#define CASE(name) void name(size_t i, int n, string s, string t, Vector v, Map m) NOTHROW
"""

DRIVER = """
int main() {
    const string texts[] = {"", "a", "ab", "a=b", "12", "b a", "99999999999"};
    int number = 0;
    for (auto test : {%s}) {
        try {
            for (size_t i = 0; i < 5; i++) for (int n = -1; n < 3; n++)
                for (const string &s : texts) for (const string &t : texts) for (int count : {0, 1, 3}) {
                    Map m;
                    for (int key = 0; key < count; key++) m[key] = key;
                    test(i, n, s, t, Vector(count, 5), m);
                }
        } catch (...) { printf("%%d ", number); }
        number++;
    }
}
"""

CONTAINERS = """
if (v.empty()) MUST(v.size() == `0~1`);
v.clear(); MUST(`v.empty()~v.size()`);
std::list<int> l; MUST(l.size() == `0~1`);
Strings a(i), b = a; MUST(b.size() == `i~0`);
Strings a(i), b = std::move(a); MUST(`b~a`.size() == i);
Vector w(i); w.swap(v); MUST(`v~w`.size() == i);
if (i `<~<=` v.size()) v.at(i);
std::deque<int> d(i); if (i) d.at(`i - 1~i`);
if (i < v.size()) { v[i] = 7; MUST(v.at(`i~0`) == 7); }
if (!v.empty()) { v.front() = 7; MUST(`*v.begin()~v.back()` == 7); }
if (!v.empty()) { v.back() = 7; MUST(v[`v.size() - 1~0`] == 7); }
MUST(v.end() - v.begin() `==~<` (long)v.size());
v.resize(i); MUST(v.size() `==~>` i);
size_t old = v.size(); v.reserve(i); MUST(v.size() == `old~i`);
Strings a{s, t}; a.at(`1~2`);
Strings a(i); a.push_back(s); a.at(`i~i + 1`);
std::deque<int> d(i); d.push_front(n); d.pop_back(); MUST(d.size() == `i~i + 1`);
size_t old = v.size(); v.insert(v.end(), i, n); MUST(v.size() `>=~>` old);
size_t old = v.size(); v.insert(v.begin(), n); v.at(`old~old + 1`);
if (v.size() > 1) { v.erase(v.begin()); v.at(`0~2`); }
if (v.size() == 3) { v.erase(v.begin() + 1, v.end()); v.at(`0~1`); }
Vector w{4, n}; MUST(w[`0~1`] == 4);
Vector w{4, n}, c = w; w[0] = 1; MUST(`c~w`[0] == 4);
Vector w{4, n}, c = std::move(w); MUST(c[`0~1`] == 4);
v.push_back(n); MUST(v.`back~front`() == n);
Vector w{4, n}; w.pop_back(); MUST(w.back() == `4~n`);
Strings a; a.push_back("ab"); a.emplace_back("a"); a[`0~1`].at(1);
Strings a{"ab", "a"}; a[`0~1`].at(1);
if (m.count(n)) { m.emplace_hint(m.end(), 9, 9); m.at(`n~n + 1`); }
m.insert({n, 1}); m.at(`n~n + 1`);
std::set<int> k; k.insert(n); MUST(k.count(`n~0`));
m.try_emplace(n, 1); m.at(`n~n + 1`);
m[n] = 7; MUST(m.at(n) == `7~0`);
std::map<string, int> k{{"a", 1}, {"b", 2}}; k.at(`"b"~"c"`);
m[1] = m[2] = 0; m.erase(`1~2`); m.at(2);
std::unordered_map<string, int> k; k[s] = 1; if (k.find(t) `!=~==` k.end()) k.at(t);
if (`!m.empty()~n`) MUST(m.begin() != m.end());
"""

TEXT = """
if (s.empty()) MUST(s.length() == `0~1`);
if (i `<~<=` s.size()) s.at(i);
std::wstring w(i, L'a'); if (!w.empty()) w.at(`0~1`);
s = "ab"; MUST(s.`front~back`() == 'a');
s = "ab"; MUST(*(s.end() - `1~2`) == 'b' && s[0] == *s.c_str());
s.clear(); s.substr(`0~1`);
string c = s; MUST(c.size() == `s~t`.size());
size_t old = s.size(); string c = std::move(s); MUST(`c~s`.size() == old);
string c("abc", 2); c.at(`1~2`);
const char *p = "abc"; string c(p, p + 2); c.at(`1~2`);
string c(i % 9 + 1, 'x'); MUST(c[0] == `'x'~'y'`);
if (i <= s.size() + `0~1`) string(s, i);
if (i <= s.size()) MUST(string(s, i, 1).size() `<=~==` 1);
size_t old = s.size(); s.swap(t); MUST(`t~s`.size() == old);
size_t old = s.size(); s += t; s += 'x'; s.at(`old~old + 1`);
s.append("abc", 2); s.at(`1~2`);
if (i < 9) { s.append(i, 'x'); s.substr(`i~i + 1`); }
if (i <= `t~s`.size()) s.append(t, i, 1);
s.resize(i); s.substr(`i~i + 1`);
if (s.size() > `1~0`) { s.pop_back(); s.at(0); }
if (s.size() > 1) { s.erase(0, `1~2`); s.at(0); }
if (i <= s.size()) { s.insert(i, "ab"); s.at(i + `1~2`); }
if (i <= s.size()) { s.insert(i, 2, 'x'); s.at(i + `1~2`); }
if (i <= `t~s`.size()) s.insert(0, t, i, 1);
if (i <= s.size()) { s.replace(i, 9, "ab"); s.at(i + `1~2`); }
if (i <= s.size()) { s.replace(i, 9, 2, 'x'); s.at(i + `1~2`); }
char to[2]; if (i <= s.size()) MUST(s.copy(to, 2, i) <= `2~1`);
if (s.size() > 1) s.substr(1).at(`0~1`);
(s + "=" + t).at(s.size() + `0~1`);
("x" + s).at(s.size() + `0~1`);
std::to_string(n).at(`0~1`);
if (s == "ab") s.at(`1~2`);
if (s != t) return; MUST(s.size() `==~!=` t.size());
if (s < t) MUST(`s < t~t < s`);
if (s.compare("ab") `==~!=` 0) s.at(1);
if (s.compare(0, 2, "ab") == 0) s.at(`1~2`);
if (i <= `t~s`.size()) s.compare(0, 1, t, i, 1);
if (s.starts_with("ab")) s.at(`1~2`);
if (s.ends_with("ab")) s.at(`1~2`);
if (!strcmp(s.c_str(), "ab")) MUST(strlen(s.c_str()) == `2~1`);
if (!strncmp(s.c_str(), "ab", `2~1`)) MUST(strlen(s.c_str()) > 1);
MUST(memcmp("abc", "abd", `2~3`) == 0);
if (size_t p = s.find(t); p != npos) s.substr(p + t.size() + `0~1`);
if (size_t p = s.rfind('a', i); p != npos) MUST(p `<=~<` i);
if (size_t p = s.find_first_of("ab", i); p != npos) s.at(p + `0~1`);
if (size_t p = s.find_last_not_of(' '); `p != npos~n`) s.at(p);
if (s.size() && s.find_first_not_of("12") `==~!=` npos) MUST(s[0] == '1' || s[0] == '2');
s = "a=b=c"; MUST(s.`find~rfind`('=') == 1);
s = "a=b=c"; MUST(s.`find_last_of~find_first_of`("=b") == 3);
s = "a=b=c"; MUST(s.`find_first_not_of~find_last_not_of`("ac") == 1);
std::string_view w = s; if (i `<~<=` s.size()) w.at(i);
std::string_view w = s; if (w.size() > 1) w.substr(1).at(`0~1`);
std::string_view w = s; if (size_t p = w.find('a'); p != npos) w.substr(p + `1~2`);
std::string_view w = s; if (size_t p = w.find("ab"); p != npos) w.substr(p + `2~3`);
if (s.size() && s.size() < `9~99` && isdigit(s[0])) std::stoi(s);
try { std::stoi(s); } catch (...) { return; } std::stoi(`s~t`);
std::stoi(`"-2147483648"~"2147483648"`);
std::stol(`"ff"~"gg"`, nullptr, 16);
MUST(std::stoul("010", nullptr, 0) == `8~10`);
std::stof(`"1e38"~"1e39"`);
if (s.size() && s.size() < 7 && std::all_of(s.begin(), s.end(), `::isdigit~::isalnum`)) std::stoi(s);
MUST(isalpha(`'z'~'{'`) && ispunct('_') && !isspace('x') && toupper('a') == 'A');
std::map<string, int> l; l.emplace("a", 1); MUST(l.emplace(`"b"~"a"`, 1).second);
std::map<unsigned char, int> l; l.emplace(1, 1); MUST(l.size() == 1); l.emplace(257, 1); MUST(l.count(`1~2`));
Strings a{"ab", "a"}, b = a; b[`0~1`].at(1);
const char *in = s.c_str(); while (*in == ' ') ++in; s.substr(in - s.c_str() + `0~99`);
if (getenv("GIMLET_UNSET")) return; `(void)0~setenv("GIMLET_UNSET", "1", 1)`; MUST(!getenv("GIMLET_UNSET"));
try { std::stol(s, 0, `10~16`); } catch (...) { return; } std::stol(s);
try { std::stod(s); } catch (...) { return; } std::stod(`s~s = "a"`);
if (s == "12" || s == `"7"~"a"`) std::stoi(s);
if (s != "12") return; s.erase(1); MUST(std::stoi(s) == `1~2`);
if (s.size() == 1 && isxdigit(s[0])) std::stoi(s, nullptr, `16~10`);
if (s.size() && s.size() < 4 && `isdigit(s[0])~s[0]`) std::stod(s);
"""

# Each write is through a pointer that the library has made, or that has been a number.
ALIASES = """
Vector w{1, 2}; *w.rbegin() = 5; MUST(w.size() == 2 && (`1~0` || w[1] == 2));
Vector w; int &r = w.emplace_back(); w[0] = 0; r = 4; MUST(`r == 4~w[0] == 0`);
Map w; w[1] = w[2] = 0; auto at = w.begin(); `~++at;` w[2] = 0; at->second = 5; MUST(`w.count(2)~!w[2]`);
Map w; w[1] = 0; auto at = w.lower_bound(1); w[1] = 0; at->second = 5; MUST(`w.count(1)~!w[1]`);
std::unordered_map<int, int> w; w[1] = w[2] = 0; ++(++w.begin())->second; MUST(`w.count(2)~!w[1] && !w[2]`);
Map a, b; int &r = a[1]; b.insert(a.extract(1)); r = 1; b[1] = 2; MUST(`b[1] == 2~r == 1`);
string w = "abc"; auto at = w.erase(w.begin()); w[0] = 'b'; *at = 'x'; MUST(`w.size() == 2~w[0] == 'b'`);
int x = 0; std::vector<size_t> w{(size_t)&x}; w.resize(3); x = 0; `~*(int *)w[0] = 1;` MUST(!x);
int x = 0; std::atomic<int *> p; p = &x; int *q = p; x = 0; `~*q = 1;` MUST(!x);
char a[] = "1x", *end; strtol(a, &end, 10); a[1] = 'x'; `~*end = 'y';` MUST(a[1] == 'x');
std::vector<Counted> w(1); w[0].n = 0; count(w, 30); MUST(`w.size() == 1~!w[0].n`);
std::vector<Known> w(1); w[0].n = 0; `~known->n = 1;` MUST(!w[0].n);
Strings a{"x"}; std::list<string> b; std::move_iterator p(&a[0]); `~b.insert(b.end(), p, p + 1);` a[0].at(0);
int a[1] = {n}, b[1] = {n}; if (i < 5 && !memcmp(a, b, i)) { `~a[0]++;` MUST(!memcmp(a, b, i)); }
int x = 0; char a[9]; sprintf(a, `"ab"~"ab%n", &x`); MUST(!x);
char a[4]; if (FILE *f = fmemopen(a, 4, "w")) { fputc(1, f); *a = 0; `~fflush(f);` MUST(!*a); fclose(f); }
char a[400], *p = getcwd(a, 400); *a = 0; `~*p = 1;` MUST(!*a);
Vector a{1, 2}, b{3, 4}; if (n) a.swap(b); int &r = a[0]; a.resize(1); a[0] = 0; `~r = 5;` MUST(!a[0]);
known = 0; std::set<int`~, Order`> w; MUST(!known);
Vector w`{1}~`; MUST(w.data());
std::set<`int~Digit`> w; w.emplace(1); w.emplace(11); MUST(w.size() == 2);
std::set<`Apart~Alike`> w; w.insert(`A0~B0`); MUST(!w.count(`A1~B1`));
std::set<int`~, Tens`> w{11, 12}; MUST(w.count(1L) <= 1);
"""

RUNTIME = """
int *p = new int(1), *q = new int(2); int sum = *p + *q; delete p; delete q; MUST(sum == `3~4`);
if (int *p = (int *)malloc(sizeof *p)) { *p = 1; int got = *p; free(p); MUST(got == `1~2`); }
if (__builtin_expect(i `<~<=` v.size(), 1)) v.at(i);
int a[2] = {1, n}, b[2]; size_t bytes = sizeof a; memcpy(b, a, bytes); MUST(b[`0~1`] == 1);
char a[4] = "abc"; size_t bytes = 2; memset(a, 'x', bytes); MUST(a[`1~2`] == 'x');
const char *p = "abc"; MUST(strlen(p) == `3~2`);
const char *p = "a=b=c"; MUST(`strchr~strrchr`(p, '=') == p + 1);
const char *p = "a=b=c"; MUST(strstr(p, `"b="~"=b"`) == p + 2);
if (auto *p = (const char *)memchr(s.data(), 'a', s.size())) s.at(p - s.data() + `0~1`);
"""


def twins(rows):
    return [re.sub(r"`(.*?)~(.*?)`", side, row) for row in rows for side in (r"\1", r"\2")]


CASES = twins([row for table in (CONTAINERS, TEXT, ALIASES, RUNTIME) for row in table.strip().splitlines()])
SAFE, UNSAFE = CASES[::2], CASES[1::2]
SOURCE = PRELUDE + "".join(f"CASE(case{number}) {{ {case} }}\n" for number, case in enumerate(CASES))
FLAGS = ["-std=c++20", "-w"]


def test_only_the_unsafe_twins_throw(write, tmp_path):
    write("a.cpp", SOURCE + DRIVER % ", ".join(f"case{number}" for number in range(len(CASES))))
    subprocess.run(["g++", *FLAGS, "-DNOTHROW=", "a.cpp"], cwd=tmp_path, check=True)
    done = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True, check=True)
    assert {CASES[int(number)] for number in done.stdout.split()} == set(UNSAFE)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_only_the_unsafe_twins_are_findings(gimlet, write, level):
    write("a.cpp", SOURCE)
    findings = gimlet.json("throws", "a.cpp", "--", *FLAGS, level, "-DNOTHROW=noexcept")["findings"]
    found = {CASES[finding["line"] - len(PRELUDE.splitlines()) - 1] for finding in findings}
    wrong = [f"cleared: {case}" for case in UNSAFE if case not in found]
    wrong += [f"kept: {case}" for case in SAFE if case in found]
    assert not wrong, "\n".join(wrong)
