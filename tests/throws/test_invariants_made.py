"""However an object is made or changed, the value that its field really has is among those found."""

import re
import subprocess

PLAIN = "struct S { int other; int field; };"
# The class, and code that returns a field. Another writer, which stores 1, is added to each.
SCENARIOS = {
    "braces": (PLAIN, "S s{}; return s.field;"),
    "partial": (PLAIN, "S s{3}; return s.field;"),
    "designated": (PLAIN, "S s{.field = 7}; return s.field;"),
    "argument": (PLAIN, "return [](S s) { return s.field; }({});"),
    "result": (PLAIN, "return []() -> S { return {}; }().field;"),
    "tail": (PLAIN, "S all[100] = {{1, 2}}; return all[one].field;"),
    "table": (PLAIN, "S all[40] = {" + "{1, 7}, " * 40 + "}; return all[one].field;"),
    "constant": (PLAIN, "static constexpr S all[] = {{1, 2}, {3, 7}}; return all[one].field;"),
    "bss": (PLAIN, "static S s; return s.field;"),
    "thread": (PLAIN, "thread_local S s; return s.field;"),
    "extended": (PLAIN, "static const S &s = S{1, 7}; return s.field;"),
    "literal": (PLAIN, "return ((S){1, 7}).field;"),
    "heap": (PLAIN, "return (new S())->field;"),
    "heap_array": (PLAIN, "return (new S[one + 1]())[one].field;"),
    "vector": (PLAIN, "return std::vector<S>(3)[one].field;"),
    "listed": (PLAIN, "return std::vector<S>{{1, 2}, {3, 7}}[one].field;"),
    "array": (PLAIN, "std::array<S, 3> all{}; return all[one].field;"),
    "mapped": (PLAIN, "return std::map<int, S>()[one].field;"),
    "optional": (PLAIN, "std::optional<S> s; return s.emplace().field;"),
    "variant": (PLAIN, "std::variant<S, long> s; return std::get<0>(s).field;"),
    "cast": (PLAIN, "return std::bit_cast<S>(one * 0x700000000LL).field;"),
    "filled": (PLAIN, "S s; std::memset(&s, 7, sizeof s); return s.field;"),
    "wiped": (PLAIN, "S s; explicit_bzero(&s, sizeof s); return s.field;"),
    "zero_buffer": (PLAIN, "alignas(S) static char raw[8]; return reinterpret_cast<S *>(raw)->field;"),
    "buffer": (PLAIN, "alignas(S) char raw[8] = {0, 0, 0, 0, 7}; void *p = raw; return ((S *)p)->field;"),
    "read_only": (PLAIN, 'alignas(S) static const char raw[8] = "abcd\\7"; return ((const S *)raw)->field;'),
    "erased_text": (PLAIN, 'const void *p = "abcd\\7\\0\\0"; return ((const S *)p)->field;'),
    "wrapped": (PLAIN, "return static_cast<S *>([] { return std::calloc(1, 8); }())->field;"),
    "regrown": (PLAIN, "return static_cast<S *>(std::realloc(std::calloc(1, 8), 16))->field;"),
    "words": (PLAIN, "int raw[2] = {0, 7}; S s; std::memcpy(&s, raw, 8); return s.field;"),
    "bound": (PLAIN, "S s{1, 1}; auto &[a, b] = s; b = 7; return s.field;"),
    "tied": (PLAIN, "S s{1, 1}; std::tie(s.other, s.field) = std::pair(2, 7); return s.field;"),
    "exchanged": (PLAIN, "S s{1, 1}; std::exchange(s.field, 7); return s.field;"),
    "chosen": (PLAIN, "S s{1, 1}; (one ? s.field : s.other) = 7; return s.field;"),
    "member": ("struct S { int field = 7; };", "return S().field;"),
    "bits": ("struct S { int other : 3, field : 3; };", "S s{1, 3}; s.field += 4 * one; return s.field;"),
    "narrow": ("struct S { signed char field; };", "S s{127}; s.field++; return s.field;"),
    "base": ("struct S { int field; char tail; }; struct D : S { char more; D() : S() {} };",
             "return D().field;"),
    "virtual_base": ("struct V {}; struct S : virtual V { int field; }; struct D : S { D() : S() {} };",
                     "D d; return d.field;"),
    "inside": ("struct S { int field; }; struct O { std::string s; S inner; O() : inner() {} };",
               "O o; return o.inner.field;"),
}
HEADERS = "array bit cstdio cstdlib cstring map optional string tuple utility variant vector".split()
HEAD = "".join(f"#include <{name}>\n" for name in HEADERS) + "int one = 1;\n"


def allows(said, value):
    bounds = re.fullmatch(r"(\S+) to (\S+)", said)
    return said == "anything" or (int(bounds[1]) <= value <= int(bounds[2]) if bounds
                                  else str(value) in said.split(", "))


def test_the_value_at_run_time_is_allowed(gimlet, write):
    text = HEAD + "".join(
        f"namespace {name}_ {{ {declared} int run() {{ {code} }}"
        f" void set(S *s) {{ if (s) s->field = 1; }} }}\n"
        .replace("S", f"S_{name}") for name, (declared, code) in SCENARIOS.items())
    source = write("all.cpp", text + "void show(int value) { std::printf(\"%d\\n\", value); }")
    calls = {name: f"{name}_::set(nullptr); show({name}_::run());" for name in SCENARIOS}
    declarations = "void show(int);" + "".join(
        f"namespace {name}_ {{ struct S_{name}; int run(); void set(S_{name} *); }}" for name in SCENARIOS)
    driver = write("driver.cpp", f"{declarations} int main() {{ {' '.join(calls.values())} }}")
    subprocess.run(["g++", "-w", "-std=c++20", source, driver, "-o", driver.with_suffix("")], check=True)
    values = subprocess.check_output([driver.with_suffix("")], text=True).split()
    assert len(values) == len(SCENARIOS) and "1" not in values

    mains = [write(f"{name}.cpp", f"{declarations} int main() {{ {call} }}") for name, call in calls.items()]
    assert gimlet("extract", "-o", "a.gim", source, *mains, "--", "-std=c++20").returncode == 0
    dump = gimlet("throws", "--dump", "invariants", "a.gim").stderr
    said = dict(re.findall(r"^  S_(\w+)::field: ([^;\n]*)", dump, re.M))
    assert [name for name, value in zip(SCENARIOS, values) if not allows(said[name], int(value))] == []
    assert sum(said[name] != "anything" for name in SCENARIOS) >= 20
