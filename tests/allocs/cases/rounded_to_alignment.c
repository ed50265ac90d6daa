#include <stdlib.h>
#define MASKED(n) (((n) + 15) & ~(size_t)15)
#define DIVIDED(n) (((n) + 15) / 16 * 16)
#define SHIFTED(n) (((n) + 15) >> 4 << 4)
struct item { int word[5]; };
static size_t round_up(size_t n, size_t to) { return (n + to - 1) & ~(to - 1); }
int main(void)
{
    struct item *a = malloc(MASKED(sizeof *a)); /* alloc: object struct item */
    struct item *b = malloc(DIVIDED(sizeof *b)); /* alloc: object struct item */
    struct item *c = malloc(SHIFTED(sizeof *c)); /* alloc: object struct item */
    struct item *d = malloc(round_up(sizeof *d, 64)); /* alloc: object struct item */
    a->word[4] = b->word[4] = c->word[4] = d->word[4] = 1;
}
