#include <stdlib.h>
struct small { int id; };
struct large { long word[8]; };
struct job { void *data; void (*run)(struct job *); };
static void run_small(struct job *j) { struct small *s = j->data; s->id = 1; }
static void run_large(struct job *j) { struct large *l = j->data; l->word[7] = 1; }
int main(void)
{
    struct job a = { NULL, run_small }, b = { NULL, run_large };
    a.data = malloc(sizeof(struct small)); /* alloc: object struct small */
    b.data = malloc(sizeof(struct large)); /* alloc: object struct large */
    a.run(&a);
    b.run(&b);
}
