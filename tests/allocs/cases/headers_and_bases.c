#include <stdlib.h>
#include <string.h>
#define NEW(type) ((type *)calloc(1, sizeof(type)))
struct server { int port; };
struct irc { struct server base; char nick[32]; };
struct header { long kind, length; };
struct message { long length; char text[]; };
struct vector { void *items; size_t used, width; };
void derived(void)
{
    struct irc *a = (struct irc *)NEW(struct server); /* alloc: mismatch alloc-wrong-type */
    struct irc *b = (struct irc *)(struct server *)NEW(struct irc); /* alloc: object struct irc */
    struct server *c = NEW(struct server); /* alloc: object struct server */
    a->nick[4] = b->nick[4] = 'x';
    if (c->port == 6667) ((struct irc *)c)->nick[0] = 0;
}
void payloads(const char *from, size_t total, size_t n)
{
    struct header *a = malloc(total); /* alloc: trailing struct header */
    memcpy(a + 1, from, total - sizeof *a);
    struct header *b = malloc(n); /* alloc: mismatch alloc-too-small */
    memcpy(b + 1, from, n);
    struct header *pair = malloc(n + 1); /* alloc: mismatch alloc-unscaled */
    struct header *second = pair + 1;
    second->kind = 0;
    struct message *c = malloc(sizeof *c + strlen(from) + 1); /* alloc: trailing struct message */
    strcpy(c->text, from);
    struct message *d = malloc(strlen(from) + 1); /* alloc: mismatch alloc-too-small */
    strcpy(d->text, from);
}
static void *copy_of(const void *from, size_t size) { return memcpy(malloc(size), from, size); }
static struct irc *kept;
static void keep(struct irc *any) { kept = any; }
static void name(struct irc *irc) { irc->nick[20] = 0; }
void copies(const struct header *h)
{
    keep(copy_of(h, sizeof *h)); /* alloc: object struct header */
    name(copy_of(h, sizeof *h)); /* alloc: mismatch alloc-wrong-type */
}
static void *extend(struct vector *v, size_t count)
{
    void *first = (char *)v->items + v->width * v->used;
    v->used += count;
    return first;
}
void stored_width(struct vector *v, int n)
{
    struct header *h = extend(v, n); /* alloc: array struct header */
    for (int i = 0; i < n; i++) h[i].kind = i;
}
struct spare { struct spare *next; long room; };
struct header *recycled(struct spare *list)
{
    struct spare *s = list ? list : malloc(sizeof(struct header)); /* alloc: object struct header */
    struct irc *wrong = malloc(sizeof(struct server)); /* alloc: mismatch alloc-wrong-type */
    ((struct server *)wrong)->port = 0;
    return (struct header *)s;
}
