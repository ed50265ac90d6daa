"""Proofs in programs that are compiled or laid out unusually, or are very long."""

import resource

import pytest

STACK_BYTES = 512 << 10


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
        "throws", "a.gim", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES,) * 2))
    assert [finding["line"] for finding in report["findings"]] == [2]
