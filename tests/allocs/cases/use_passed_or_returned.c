#include <stdlib.h>
struct point { double x, y; };
static void clear(struct point *p) { p->x = p->y = 0; }
static struct point *make(void)
{
    return malloc(16); /* alloc: object struct point */
}
int main(void)
{
    clear(malloc(16)); /* alloc: object struct point */
    clear(make());
    int *one = malloc(4); /* alloc: object int */
    *one = 1;
    clear(malloc(12)); /* alloc: mismatch alloc-too-small */
}
