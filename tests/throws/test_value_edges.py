"""Proofs in programs that are compiled or laid out unusually, or are very long."""

import resource

import pytest
from twins import check_twins

STACK_BYTES = 512 << 10
HEADERS = ("cstdio", "exception", "functional", "system_error", "unistd.h", "vector")
# Each changes a value where no statement of the user's seems to.
HIDDEN_WRITES = {
    "const_function": """
        const std::function<int()> next = [n = 0]() mutable { return ++n; };
        int run(int n) { if ([[n < 0|||next() == 2]]) throw Failure(); return 0; }""",
    "mutable_container": """
        struct S { mutable std::vector<int> v{1}; void set() const { v[0] = 9; } }; const S s;
        void (*volatile set)() = [] { s.set(); };
        int run(int n) { set(); if ([[s.v.size() != 1|||s.v[0] == 9]]) throw Failure(); return n; }""",
    "alias": """
        extern "C" { int [[kept|||named]] = 1; [[|||extern int other __attribute__((alias("named")));]] }
        void (*volatile set)() = [] { [[|||other = 9;]] };
        int run(int n) { set(); if ([[kept|||named]] == 9) throw Failure(); return n; }""",
    "getopt": """
        int run(int n) { char a[] = "a", x[] = "-x", *words[] = {a, a, x, nullptr};
            [[|||while (getopt(3, words, "x") > 0) {}]] if (words[1] == x) throw Failure(); return n; }""",
    "exception_pointer": """
        int ended; struct E { ~E() { ended = 1; } };
        int run(int n) { auto kept = std::make_exception_ptr(E()); ended = 0; [[|||kept = nullptr;]]
            if (ended) throw Failure(); return n; }""",
    "cookie": """
        int wrote; ssize_t put(void *, const char *, size_t n) { wrote = 1; return n; }
        int run(int n) { FILE *f = fopencookie(nullptr, "w", {nullptr, put}); fputc(1, f); wrote = 0;
            [[|||fflush(f);]] if (wrote) throw Failure(); return n; }""",
}


def test_writes_that_the_library_makes_for_the_user(gimlet, write):
    check_twins(gimlet, write, HEADERS, HIDDEN_WRITES)


@pytest.mark.parametrize("flags, lines", [([], []), (["-fwrapv"], [1])])
def test_a_signed_sum_wraps_only_with_fwrapv(gimlet, write, flags, lines):
    write("a.cpp", "void next(int n) noexcept { int more = n + 1; if (more < n) throw 1; }\n")
    assert [finding["line"] for finding in gimlet.json("throws", "a.cpp", "--", *flags)["findings"]] == lines


def test_fields_at_one_offset_keep_their_own_values(gimlet, write):
    write("a.cpp", """\
struct Node { bool is_leaf; };
struct Leaf : Node { int small; };
struct Tree : Node { int large; };
Node *node;
void make(int n) { node = n > 1 ? (Node *)new Leaf{{true}, 1 + (n & 1)} : new Tree{{false}, 7 + (n & 1)}; }
void a() noexcept { if (node->is_leaf ? ((Leaf *)node)->small == 7 : ((Tree *)node)->large == 7) throw 1; }
void b() noexcept { if (!node->is_leaf ? ((Tree *)node)->large == 7 : ((Leaf *)node)->small == 7) throw 1; }
int main(int n, char **) { for (int i = 0; i < n; i++) make(i); n > 1 ? a() : b(); }
""")
    findings = gimlet.json("throws", "a.cpp", "--", "-std=c++17")["findings"]
    assert {finding["line"] for finding in findings} == {6, 7}


@pytest.mark.parametrize("start, step, end", [
    ("size_t x = (size_t)&k;", "x = (x ^ 5) * 3;", "keep(x); if (x == 3) throw 1;"),
    ("unsigned x = k; while (k--) {", "x = (x ^ 5) * 3;", "if (x == 3) throw 1; }"),
    ("Node a{0, k}, b;", "b = a; a = b;", "if (a.n) throw 1;"),
    ("Node *a = 0;", "a = new Node{a, k};", "keep((size_t)a); if (a->n) throw 1;"),
])
def test_a_long_function_needs_no_deep_stack(gimlet, write, start, step, end):
    head = "using size_t = unsigned long; struct Node { Node *next; int n; }; void keep(size_t);\n"
    write("a.cpp", f"{head}void f(int k) noexcept {{ {start} {step * 3000} {end} }}\n")
    gimlet("extract", "-o", "a.gim", "a.cpp")
    report = gimlet.json(
        "throws", "a.gim", "--unknown=quiet",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES,) * 2))
    assert [finding["line"] for finding in report["findings"]] == [2]


@pytest.mark.parametrize("summary, lines", [('{"file", argv[0]}', []), ('"file", argv[0]', [8])])
def test_a_costly_destructor_leaves_steps_for_its_callers(gimlet, write, summary, lines):
    write("a.cpp", f"""#include <nlohmann/json.hpp>
int main(int argc, char **argv)
{{
    nlohmann::json summary = {{{summary}, {{"count", argc}}}};
    nlohmann::json rows = nlohmann::json::array();
    for (int i = 0; i < argc; i++)
        rows.push_back({{{{"name", argv[0]}}, {{"index", i}}}});
    summary["rows"] = rows;
}}
""")
    findings = gimlet.json("throws", "a.cpp", "--", "-std=c++20")["findings"]
    assert [finding["line"] for finding in findings] == lines
