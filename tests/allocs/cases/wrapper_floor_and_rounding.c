#include <stdlib.h>
#include <string.h>
struct link { struct link *next; };
struct queue { void *head, *tail; long length; };
static void *never_empty(size_t n) { return malloc(n ? n : sizeof(long)); }
static void *linkable(size_t n)
{
    if (n < sizeof(struct link)) n = sizeof(struct link);
    return malloc(n);
}
static void *masked(size_t n) { return malloc((n + 7) & ~(size_t)7); }
static void *divided(size_t n) { return malloc((n + sizeof(long) - 1) / sizeof(long) * sizeof(long)); }
static void *terminated(size_t n) { return malloc((n + 1 + 7) & ~(size_t)7); }
void use(const char *s, size_t n)
{
    struct queue *a = never_empty(sizeof *a); /* alloc: object struct queue */
    struct queue *b = never_empty(sizeof b); /* alloc: mismatch alloc-pointer-size */
    double *c = linkable(n * sizeof *c); /* alloc: array double */
    char *d = masked(strlen(s)); /* alloc: mismatch alloc-too-small */
    char *e = divided(strlen(s)); /* alloc: mismatch alloc-too-small */
    char *f = terminated(strlen(s)); /* alloc: array char */
    strcpy(d, s);
    strcpy(e, s);
    strcpy(f, s);
}
