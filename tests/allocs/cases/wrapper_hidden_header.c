#include <stdlib.h>
struct header { size_t size; struct header *next; };
struct point { double x, y; };
static struct header *live;
static void *tracked(size_t size)
{
    struct header *h = malloc(sizeof *h + size);
    h->size = size; h->next = live; live = h;
    return h + 1;
}
int main(int argc, char **argv)
{
    struct point *p = tracked(sizeof *p); /* alloc: object struct point */
    int *v = tracked(argc * sizeof *v); /* alloc: array int */
    p->y = v[0] = 1;
    struct point *q = tracked(sizeof q); /* alloc: mismatch alloc-pointer-size */
    q->y = 1;
}
