"""The algebra of size tags, cell by cell, and the ways in which a tag travels."""

import pytest

PROGRAM = """\
#include <stdlib.h>
{declarations}
void site(size_t n, int *p)
{{
    {statements}
    free(malloc({size}));
}}
"""

NONE, ONE, MANY, OTHER = "n", "sizeof(int)", "(n * sizeof(int))", "sizeof(double)"
INVALID = "(sizeof(int) * sizeof(int))"

OPERANDS = [(NONE, "none"), (ONE, "T"), (MANY, "T[]"), (INVALID, "invalid")]
SUMS = [(NONE, NONE, "none"), (ONE, NONE, "T"), (NONE, ONE, "T"), (MANY, NONE, "T[]"), (NONE, MANY, "T[]"),
        (ONE, ONE, "T[]"), (MANY, ONE, "T[]"), (ONE, "sizeof(const number)", "T[]"),
        (OTHER, ONE, "invalid"), (MANY, OTHER, "invalid")]
PRODUCTS = [(NONE, NONE, "none"), (NONE, ONE, "T[]"), (ONE, NONE, "T[]"), (MANY, NONE, "T[]"),
            (ONE, ONE, "invalid"), (MANY, OTHER, "invalid")]
QUOTIENTS = [(NONE, NONE, "none"), (ONE, NONE, "T"), (MANY, NONE, "T[]"), (NONE, ONE, "invalid"),
             (NONE, MANY, "invalid"), (OTHER, ONE, "invalid")]
ABSORBED = [(INVALID, NONE, "invalid"), (NONE, INVALID, "invalid"), (INVALID, ONE, "invalid")]

CELLS = [
    *OPERANDS,
    ("sizeof *p", "T"),
    *((f"{left} {operator} {right}", tag)
      for operators, rows in [(["+", "-"], SUMS), (["*", "<<"], PRODUCTS), (["/", ">>"], QUOTIENTS)]
      for operator in operators for left, right, tag in rows + ABSORBED),
    ("sizeof table / sizeof table[0]", "none"),
    ("sizeof table / sizeof table[0] * sizeof(double)", "T[]"),
    *((form.format(size), tag) for size, tag in OPERANDS
      for form in ["(unsigned short){}", "+{}", "-{}", "~{}", "({} + 7) & ~7ul"]),
    *((f"{ONE} {operator} {MANY}", "none") for operator in ["<", "<=", ">", ">=", "==", "!=", "&&", "||"]),
    (f"!{ONE}", "none"),
    (f"(size_t)(double){ONE}", "none"),
    (f"(size_t)({MANY} * 1.5)", "none"),
    (f"(size_t)({INVALID} * 1.5)", "invalid"),
    ("sizeof(int) + 8", "T"),
    ("sizeof(int) * 10 / 2", "T[]"),
    ("(3.14 == sizeof(int)) * 10", "none"),
    ("sizeof(int) * sizeof(int) * sizeof(float)", "invalid"),
]

# Declarations, statements, the size, and its tag.
ROUTES = {
    "macro": ("#define BYTES(k) ((k) * sizeof(int))", "", "BYTES(3)", "T[]"),
    "enum": ("enum { SIZE = sizeof(int) };", "", "SIZE", "T"),
    "enum of enum": ("enum { SIZE = sizeof(int), ROW = 4 * SIZE };", "", "ROW", "T[]"),
    "constant global": ("static const size_t size = sizeof(int);", "", "size", "T"),
    "assigned global": ("size_t size; void init(void) { size = sizeof(int); }", "", "size", "T"),
    "local": ("", "size_t size = sizeof(int); size *= n;", "size", "T[]"),
    "reused local": ("", "size_t size = sizeof(int); *p = size; size = n;", "size", "none"),
    "field": ("struct pool { size_t size; } pool; void init(struct pool *q) { q->size = sizeof(int); }", "",
              "pool.size", "T"),
    "initialised field": ("static struct { size_t id, size; } kind = { 1, sizeof(int) };", "",
                          "kind.size", "T"),
    "argument": ("static size_t twice(size_t k) { return 2 * k; }", "", "twice(sizeof(int))", "T[]"),
    "argument of another call": ("static size_t twice(size_t k) { return 2 * k; }",
                                 "*p = twice(sizeof(int));", "twice(n)", "none"),
    "return": ("static size_t size(void) { return sizeof(int); }", "", "size()", "T"),
    "checked product": ("", "size_t s; if (__builtin_mul_overflow(n, sizeof(int), &s)) return;", "s", "T[]"),
    "checked sum": ("", "size_t s; if (__builtin_add_overflow(n, sizeof(int), &s)) return;", "s", "T"),
    "checked difference": ("", "size_t s; if (__builtin_sub_overflow(sizeof(int), n, &s)) return;", "s", "T"),
    "typed builtin": ("", "size_t s; if (__builtin_umull_overflow(n, sizeof(int), &s)) return;", "s", "T[]"),
}


@pytest.fixture(scope="module")
def cell_tags():
    """Filled by the first test that needs it, since one run serves all the cells."""
    return {}


@pytest.mark.parametrize("size, tag", CELLS)
def test_cell(gimlet, write, cell_tags, size, tag):
    if not cell_tags:
        # Nothing calls these functions and no block leaves them, so none is a wrapper.
        lines = ["#include <stdlib.h>", "typedef int number; int table[12];"]
        lines += [f"void cell{number}(size_t n, int *p) {{ free(malloc({text})); }}"
                  for number, (text, _) in enumerate(CELLS)]
        report = gimlet.json("allocs", write("cells.c", "\n".join(lines) + "\n"))
        cell_tags.update({CELLS[int(site["function"].removeprefix("cell"))][0]: site["tag"]
                          for site in report["sites"]})
    assert cell_tags[size] == tag


@pytest.mark.parametrize("route", ROUTES)
def test_route(gimlet, write, route):
    declarations, statements, size, tag = ROUTES[route]
    source = write("a.c", PROGRAM.format(declarations=declarations, statements=statements, size=size))
    assert [site["tag"] for site in gimlet.json("allocs", source)["sites"]] == [tag]
