"""What the count of sites leaves out, and how the summary says so."""

SOURCE = """
    #include <stdlib.h>
    #include <string.h>
    void *pool_get(void *pool, size_t size);
    int grab(size_t count, size_t size, void **out);
    static char *extend(char *text, size_t extra) { return realloc(text, strlen(text) + extra); }
    void use(void *pool, size_t n, char *text, long *key)
    {
        long *one = pool_get(pool, sizeof *one);
        size_t bytes = n * sizeof(int);
        int *some = pool_get(pool, bytes);
        void *many;
        grab(n, sizeof(double), &many);
        text = extend(text, sizeof(int));
        key = memcpy(key, one, sizeof *key);
        key = bsearch(key, one, 1, sizeof *key, NULL);
    }
    """


def test_suspects_come_with_the_lines_that_declare_them(gimlet, write):
    write("a.c", SOURCE)
    suspects = gimlet.json("allocs", "a.c")["suspects"]
    assert [(s["function"], s["line"], s["calls"], s["reason"]) for s in suspects] == [
        ("pool_get", 3, 2, "its body is not among the inputs"),
        ("grab", 4, 1, "its body is not among the inputs"),
        ("extend", 5, 1, "its argument is what it adds to a block")]
    lines = [line for line in gimlet("allocs", "a.c").stdout.splitlines() if line.startswith("    allocator")]
    write("allocators", "\n".join(lines[:2]))
    done = gimlet("allocs", "--allocators", "allocators", "a.c")
    assert done.stdout.endswith(
        "0 findings; 4 of 4 sites typed (100%): 1 as char, 3 as other types; 1 suspect not counted\n")


def test_no_sites_is_no_percentage(gimlet, write):
    write("a.c", "int main(void) { return 0; }")
    assert gimlet("allocs", "a.c").stdout == "0 findings; no allocation sites\n"
