#include <stdlib.h>
struct point { double x, y; };
static void *(*get)(size_t) = malloc;
static void *through(size_t n) { return get(n); }
int main(void)
{
    struct point *p = get(sizeof *p); /* alloc: object struct point */
    p->y = 1;
    struct point *q = through(sizeof q); /* alloc: mismatch alloc-pointer-size */
    q->y = 1;
}
