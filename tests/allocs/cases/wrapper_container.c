#include <stdlib.h>
struct vector { void *items; char *marks; size_t width; };
struct route { long from, to, cost; };
static void start(struct vector *v, size_t room, size_t width)
{
    v->width = width;
    v->items = calloc(room, width);
    v->marks = malloc(room); /* alloc: array char */
}
static void *at(struct vector *v, size_t i) { char *base = v->items; return base + i * v->width; }
static void *pointer_at(struct vector *v, size_t i) { return ((void **)v->items)[i]; }
void use(struct vector *twice, size_t n)
{
    struct vector good, bad, pointers;
    start(&good, n, sizeof(struct route)); /* alloc: array struct route */
    start(&bad, n, sizeof(struct route *)); /* alloc: mismatch alloc-pointer-size */
    start(&pointers, n, sizeof(struct route *)); /* alloc: array struct route * */
    struct route *a = at(&good, 0), *b = at(&bad, 0), *c = pointer_at(&pointers, 0);
    start(twice, n, sizeof(int)); /* alloc: array int */
    start(twice, n, sizeof(struct route)); /* alloc: array struct route */
    struct route *d = at(twice, 0);
}
