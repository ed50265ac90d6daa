"""A budget that runs out is reported, and never makes a finding of sound code.

Each program takes an amount, and is sound for any. Its function `site` is over the budget for the larger one.
"""

import pytest

PRELUDE = """
#include <stdlib.h>
#include <string.h>
void sink(long); long source(void);
struct small { int a; }; struct large { double x, y; };
"""


def repeat(count, text):
    return "\n".join(text.replace("@", str(i)).replace("^", str(i + 1)) for i in range(count))


def int_array(size):
    return f"void site(long n) {{ int *v = malloc({size}); v[1] = 0; }}"


def size_call_depth(n):
    return ("long f0(long n) { return n * sizeof(int); }"
            + repeat(n - 1, "long f^(long n) { return f@(n); }") + int_array(f"f{n - 1}(n)"))


def size_nesting(n):
    return f"""void site(long n) {{ long total = n * sizeof(int); {repeat(n, "total = total;")}
        int *v = malloc(total); v[1] = 0; }}"""


def doubled(n):
    return f"long total = n * sizeof(int); {repeat(n, 'total = total + total;')}"


def size_steps(n):
    return f"void site(long n) {{ {doubled(n)} int *v = malloc(total); v[1] = 0; }}"


def stored_size(n):
    return f"long kept; void keep(long n) {{ {doubled(n)} kept = total; }}" + int_array("kept")


def size_terms(n):
    return repeat(n - 1, "struct part@ { short a[^]; };") + f"""
        void site(void) {{
            struct large *p = malloc({repeat(n - 1, "sizeof(struct part@) +")} sizeof *p); }}"""


def wrapper_parts(n):
    return f"""void *get({repeat(n - 1, "long a@,")} long last) {{
            return malloc({repeat(n - 1, "a@ +")} last); }}
        void site(void) {{ struct large *p = get({"1, " * (n - 1)} 16); }}"""


def wrapper_parameters(n):
    return f"""void *get(long first, {repeat(n - 2, "long a@,")} long last) {{ return malloc(first + last); }}
        void site(void) {{ struct large *p = get({"1, " * (n - 1)} 15); }}"""


def seen_as_large(way_to_small):
    return f"""void site(void) {{ void *p = malloc(sizeof(struct small));
        struct large *other = p; sink(other != 0); {way_to_small} }}"""


def use_call_depth(n):
    return ("void f0(void *p) { struct small *s = p; s->a = 0; }"
            + repeat(n - 1, "void f^(void *p) { f@(p); }") + seen_as_large(f"f{n - 1}(p);"))


def callee_length(n):
    return (f"void f(void *p) {{ {repeat(n, 'sink(@);')} struct small *s = p; s->a = 0; }}"
            + seen_as_large("f(p);"))


def use_steps(n):
    return seen_as_large(repeat(n, "void *copy@ = p;") + "if (source()) sink(0); struct small *s = p;")


def member_depth(n):
    return ("struct level0 { struct large first; };"
            + repeat(n - 1, "struct level^ { struct level@ first; };")
            + f"void site(void) {{ struct large *p = malloc(sizeof(struct level{n - 1})); }}")


@pytest.mark.parametrize("program, within, beyond", [
    (size_call_depth, 4, 5), (callee_length, 150, 250), (size_nesting, 100, 130),
    (size_steps, 8, 16), (size_terms, 8, 9), (wrapper_parts, 4, 5),
    (wrapper_parameters, 32, 33), (use_call_depth, 2, 3), (use_steps, 50, 400), (member_depth, 9, 10)])
def test_budget(gimlet, write, program, within, beyond):
    def spent_for(amount):
        write("a.c", PRELUDE + program(amount))
        report = gimlet.json("allocs", "a.c")
        assert report["findings"] == []
        return [(spent["function"], spent["budget"]) for spent in report["budgets"]]

    assert spent_for(within) == []
    assert ("site", program.__name__.replace("_", "-")) in spent_for(beyond)


# Each leaves in `total` a plain count, after more work than a budget allows.
LONG_COUNTS = {
    "size-steps": "long total = n;" + repeat(16, "total = total + total;"),
    "size-nesting": "long total = n;" + repeat(130, "total = total;"),
    "size-terms": "long total = " + repeat(9, "source() +") + " n;",
    "size-call-depth": "long total = f4(n);",
}
HELPERS = ("long f0(long n) { return n; }" + repeat(4, "long f^(long n) { return f@(n); }")
           + "long times(long a, long b) { return a * b; }\n")


def judge_sites(gimlet, write, budget, statements):
    """Each statement's type and rule, in a function of its own that runs out of the budget."""
    count = LONG_COUNTS[budget].replace("\n", " ")
    write("a.c", PRELUDE + HELPERS + "".join(
        f"void site{i}(long n) {{ long each = sizeof(short); {count} {statement}; }}\n"
        for i, statement in enumerate(statements)))
    report = gimlet.json("allocs", "a.c")
    assert sum(spent["budget"] == budget for spent in report["budgets"]) == len(statements)
    rules = {finding["line"]: finding["rule"] for finding in report["findings"]}
    return [(site["type"], rules.get(site["line"])) for site in report["sites"]]


@pytest.mark.parametrize("budget", LONG_COUNTS)
def test_a_budget_leaves_an_unknown_factor_and_keeps_the_sizeof(gimlet, write, budget):
    calls = ["malloc(total * sizeof(short))", "malloc(sizeof(short) * total)", "malloc(total * each)",
             "calloc(total, each)", "malloc(times(total, sizeof(short)))", "malloc((total + total) * each)"]
    verdicts = judge_sites(gimlet, write, budget, [f"int *v = {call}; v[1] = 0" for call in calls])
    assert verdicts == [("short", "alloc-wrong-type")] * len(calls)


@pytest.mark.parametrize("budget", LONG_COUNTS)
def test_no_type_comes_from_a_size_whose_type_a_budget_may_hide(gimlet, write, budget):
    types = {"long *v = malloc(total * sizeof(char)); v[1] = 0": "long",
             "sink(!malloc(total * sizeof(char)))": None,
             'sink(!malloc(total + strlen(getenv("A"))))': None,
             "struct large *p = malloc(total + sizeof(struct small)); p->x = 0": "struct large",
             "char *p = malloc(sizeof(struct small) + total); *p = 0": "struct small"}
    assert judge_sites(gimlet, write, budget, types) == [(name, None) for name in types.values()]


def test_any_number_of_assignments_may_reach_a_size(gimlet, write):
    write("a.c", PRELUDE + f"""void site(long n) {{ long total = n * sizeof(short);
        while (source()) {{ {repeat(200, "if (source()) total = (n + ^) * sizeof(short);")} }}
        int *v = malloc(total); v[1] = 0; }}""")
    report = gimlet.json("allocs", "a.c")
    assert [finding["rule"] for finding in report["findings"]] == ["alloc-wrong-type"]
    assert report["budgets"] == []


def test_a_count_may_come_from_a_function_of_any_length(gimlet, write):
    write("a.c", PRELUDE + f"long f(long n) {{ {repeat(250, 'sink(@);')} return n; }}" + int_array("f(n)"))
    report = gimlet.json("allocs", "a.c")
    assert [finding["rule"] for finding in report["findings"]] == ["alloc-unscaled"]
    assert report["budgets"] == []


def test_each_site_that_shares_a_value_reports_its_budget(gimlet, write):
    write("a.c", PRELUDE + stored_size(16) + "\nvoid other(void) { int *v = malloc(kept); v[1] = 0; }")
    report = gimlet.json("allocs", "a.c")
    assert report["findings"] == []
    assert [spent["function"] for spent in report["budgets"]
            if spent["budget"] == "size-steps"] == ["site", "other"]


def test_text_has_budgets_only_if_verbose(gimlet, write):
    write("a.c", PRELUDE + size_call_depth(5))
    assert "size-call-depth" not in gimlet("allocs", "a.c").stdout
    done = gimlet("allocs", "--verbose", "a.c")
    assert done.returncode == 0
    assert "site: more than 4 calls followed for one size [size-call-depth]" in done.stdout
