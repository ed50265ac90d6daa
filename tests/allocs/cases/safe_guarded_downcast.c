#include <stdlib.h>
struct base { int kind; };
struct leaf { struct base base; int value; };
struct branch { struct base base; struct base *child[4]; };
static void reset(struct base *b)
{
    if (b->kind) ((struct branch *)b)->child[3] = NULL;
    else ((struct leaf *)b)->value = 0;
}
int main(void)
{
    struct leaf *l = calloc(1, sizeof *l); /* alloc: object struct leaf */
    reset((struct base *)l);
}
