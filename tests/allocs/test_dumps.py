"""`--dump` shows what each analysis knows, on standard error, and changes no result."""

import re
import textwrap

import pytest

PROGRAM = """
    #include <stdlib.h>
    #include <string.h>
    struct row { long key; int cells[]; };
    int get(void **out, size_t count, size_t each) { return !(*out = malloc(count * each + 8)); }
    void *grow(void *old, size_t size) { return realloc(old, size); }
    void fill(int n, const char *name)
    {
        struct row *row = grow(0, sizeof *row + 2 * n * sizeof(int));
        row->cells[0] = 1;
        char *copy = malloc(strlen(name) + 1);
        strcpy(copy, name);
    }
    """

DUMPS = {
    "sizes": """
        sizes of fill, a.c:6
          line 8: grow
            sizeof(struct row) + 2 * n * sizeof(int); tag invalid
        sizes of fill, a.c:6
          line 10: malloc
            n (bytes) + 1; tag none; counts characters
        """,
    "uses": """
        uses of fill, a.c:6
          line 8: grow
            line 8: used as struct row; chosen
            line 9: accessed at an offset
        uses of fill, a.c:6
          line 10: malloc
            line 10: used as char; chosen
            line 11: a string is copied in
        """,
    "wrappers": """
        wrappers of get, a.c:4
          count * each, through malloc; adds 8 bytes; out 1
        wrappers of grow, a.c:5
          size, through realloc; old 1
        """,
}


@pytest.mark.parametrize("analysis", DUMPS)
def test_dump(gimlet, write, analysis):
    write("a.c", PROGRAM)
    done = gimlet("allocs", "--format", "json", "--dump", analysis, "a.c")
    assert re.sub(r"\S*/a\.c", "a.c", done.stderr) == textwrap.dedent(DUMPS[analysis]).lstrip()
    assert done.stdout == gimlet("allocs", "--format", "json", "a.c").stdout


def test_unknown_analysis_is_refused(gimlet, write):
    write("a.c", PROGRAM)
    done = gimlet("allocs", "--dump", "guards", "a.c")
    assert (done.returncode, done.stdout) == (2, "")
    assert "sizes, uses, wrappers" in done.stderr
