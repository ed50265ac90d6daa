#include <stdlib.h>
struct point { double x, y; };
int main(void)
{
    void *raw = malloc(16); /* alloc: object struct point */
    void *copy = raw;
    struct point *p = copy;
    p->y = 1;
    void *cramped = malloc(8); /* alloc: mismatch alloc-too-small */
    p = cramped;
    p->y = 1;
}
