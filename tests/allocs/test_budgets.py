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


def callee_length(n):
    return f"long f(long n) {{ {repeat(n, 'sink(@);')} return n * sizeof(int); }}" + int_array("f(n)")


def size_definitions(n):
    return f"""void site(long n) {{ long total = sizeof(int) * 2;
        {repeat(n - 1, "if (source()) total = (n + ^) * sizeof(int);")}
        int *v = malloc(total); v[1] = 0; }}"""


def size_nesting(n):
    return f"""void site(long n) {{ long total = n * sizeof(int); {repeat(n, "total = total;")}
        int *v = malloc(total); v[1] = 0; }}"""


def doubled(n):
    return f"long total = n * sizeof(int); {repeat(n, 'total = total + total;')}"


def size_steps(n):
    return f"void site(long n) {{ {doubled(n)} int *v = malloc(total); v[1] = 0; }}"


def source_steps(n):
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


def use_steps(n):
    return seen_as_large(repeat(n, "void *copy@ = p;") + "if (source()) sink(0); struct small *s = p;")


def member_depth(n):
    return ("struct level0 { struct large first; };"
            + repeat(n - 1, "struct level^ { struct level@ first; };")
            + f"void site(void) {{ struct large *p = malloc(sizeof(struct level{n - 1})); }}")


@pytest.mark.parametrize("program, within, beyond", [
    (size_call_depth, 4, 5), (callee_length, 150, 250), (size_definitions, 24, 25), (size_nesting, 100, 130),
    (size_steps, 8, 16), (source_steps, 4, 12), (size_terms, 8, 9), (wrapper_parts, 4, 5),
    (wrapper_parameters, 32, 33), (use_call_depth, 2, 3), (use_steps, 50, 400), (member_depth, 9, 10)])
def test_budget(gimlet, write, program, within, beyond):
    def spent_for(amount):
        write("a.c", PRELUDE + program(amount))
        report = gimlet.json("allocs", "a.c")
        assert report["findings"] == []
        return [(spent["function"], spent["budget"]) for spent in report["budgets"]]

    assert spent_for(within) == []
    assert ("site", program.__name__.replace("_", "-")) in spent_for(beyond)


def test_wrong_type_is_found_whatever_the_count(gimlet, write):
    write("a.c", PRELUDE + f"long f(long n) {{ {repeat(250, 'sink(@);')} return n; }}"
          + int_array("f(n) * sizeof(short)"))
    report = gimlet.json("allocs", "a.c")
    assert [finding["rule"] for finding in report["findings"]] == ["alloc-wrong-type"]
    assert [spent["budget"] for spent in report["budgets"]] == ["callee-length"]


def test_each_site_that_shares_a_value_reports_its_budget(gimlet, write):
    write("a.c", PRELUDE + source_steps(12) + "\nvoid other(void) { int *v = malloc(kept); v[1] = 0; }")
    report = gimlet.json("allocs", "a.c")
    assert report["findings"] == []
    assert [spent["function"] for spent in report["budgets"]] == ["site", "other"]


def test_text_has_budgets_only_if_verbose(gimlet, write):
    write("a.c", PRELUDE + size_call_depth(5))
    assert "size-call-depth" not in gimlet("allocs", "a.c").stdout
    done = gimlet("allocs", "--verbose", "a.c")
    assert done.returncode == 0
    assert "site: more than 4 calls followed for one size [size-call-depth]" in done.stdout
