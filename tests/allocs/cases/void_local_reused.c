#include <stdlib.h>
struct small { int id; };
struct large { long word[8]; };
int main(void)
{
    void *raw = malloc(sizeof(struct small)); /* alloc: object struct small */
    struct small *s = raw;
    raw = malloc(sizeof(struct large)); /* alloc: object struct large */
    struct large *l = raw;
    l->word[7] = s->id = 1;
}
