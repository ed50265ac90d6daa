#include <stdlib.h>
struct point { double x, y; };
struct shape { void *origin; };
int main(void)
{
    struct shape s;
    s.origin = malloc(sizeof(struct point *)); /* alloc: mismatch alloc-pointer-size */
    struct point *p = s.origin;
    p->y = 1;
}
