#include <stdlib.h>
struct point { double x, y; };
int main(void)
{
    struct point *a = malloc(1 * sizeof *a); /* alloc: object struct point */
    struct point *b = calloc(1, sizeof *b); /* alloc: object struct point */
    struct point *c = calloc(sizeof *c, 1); /* alloc: object struct point */
    a->y = b->y = c->y = 1;
}
