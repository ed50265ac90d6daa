#include <stdlib.h>
struct link { struct link *next; };
struct base { struct link link; int kind; };
struct derived { struct base base; double weight; };
int main(void)
{
    struct link *l = malloc(sizeof(struct derived)); /* alloc: object struct derived */
    l->next = NULL;
    ((struct derived *)l)->weight = 1;
}
