#include <stdlib.h>
struct pool { char *next, *end; };
struct pair { long left, right; };
static void *pool_get(struct pool *pool, size_t bytes)
{
    bytes = (bytes + 7) & ~(size_t)7;
    if (bytes > (size_t)(pool->end - pool->next)) abort();
    void *block = pool->next;
    pool->next += bytes;
    return block;
}
int main(void)
{
    struct pool pool;
    pool.next = malloc(4096); /* alloc: array char */
    pool.end = pool.next + 4096;
    struct pair *p = pool_get(&pool, sizeof *p); /* alloc: object struct pair */
    p->right = 1;
    return 0;
}
