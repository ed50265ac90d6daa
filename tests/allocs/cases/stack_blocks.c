#include <stdlib.h>
#include <alloca.h>
struct point { double x, y; };
int main(int argc, char **argv)
{
    struct point *p = alloca(sizeof *p); /* alloc: object struct point */
    int *v = alloca(argc * sizeof *v); /* alloc: array int */
    p->y = v[0] = 1;
    struct point *q = alloca(sizeof q); /* alloc: mismatch alloc-pointer-size */
    q->y = 1;
}
