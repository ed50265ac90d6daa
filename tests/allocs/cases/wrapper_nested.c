#include <stdlib.h>
#include <string.h>
struct point { double x, y; };
static void *checked(size_t n) { void *p = malloc(n ? n : 1); if (!p) abort(); return p; }
static void *zeroed(size_t n) { return memset(checked(n), 0, n); }
static void *labelled(const char *label, size_t n) { return *label ? zeroed(n) : NULL; }
int main(void)
{
    struct point *p = labelled("p", sizeof *p); /* alloc: object struct point */
    p->y = 1;
    struct point *q = labelled("q", sizeof q); /* alloc: mismatch alloc-pointer-size */
    q->y = 1;
}
