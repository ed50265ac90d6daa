#include <stdlib.h>
struct point { double x, y; };
struct shape { void *origin; };
static void init(struct shape *s)
{
    s->origin = malloc(16); /* alloc: object struct point */
}
static void move(struct shape *s) { struct point *p = s->origin; p->y = 1; }
int main(void) { struct shape s; init(&s); move(&s); }
