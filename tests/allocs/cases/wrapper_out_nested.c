#include <stdlib.h>
struct point { double x, y; };
static int reserve(void **out, size_t n) { *out = malloc(n); return *out ? 0 : -1; }
static int reserve_many(size_t count, size_t size, void **out) { return reserve(out, count * size); }
static void *must(size_t n) { void *p; if (reserve(&p, n)) abort(); return p; }
int main(int argc, char **argv)
{
    struct point *v, *q;
    reserve_many(argc, sizeof *v, (void **)&v); /* alloc: array struct point */
    struct point *p = must(sizeof *p); /* alloc: object struct point */
    v[0].y = p->y = 1;
    reserve((void **)&q, sizeof q); /* alloc: mismatch alloc-pointer-size */
    q->y = 1;
}
