#include <stdlib.h>
#include <string.h>
struct text { char *data; size_t room; };
struct range { void *value; int low, high; };
struct table { void **slots; long used; };
struct value { int packed; void *payload; };
static int is_hex(const char *s) { return s[0] == '0' && s[1] == 'x'; }
static int second(const char *s, int n) { return n > 1 ? s[1] : 0; }
static void reserve(struct text *t, size_t room)
{
    t->data = realloc(t->data, t->room = room * 2); /* alloc: array char */
}
int guards(int flag)
{
    char *a = calloc(1, 1); /* alloc: object char */
    char *b = calloc(1, 1); /* alloc: object char */
    char *c = calloc(1, 1); /* alloc: mismatch alloc-too-small */
    char *d = calloc(1, 1); /* alloc: object char */
    char *e = calloc(1, 1); /* alloc: mismatch alloc-too-small */
    if (*d && d[1]) return 0;
    if (flag) e[1] = 0;
    return is_hex(a) + second(b, 1) + second(c, 2);
}
void growth(struct text *t, size_t room)
{
    char *s = malloc(1); /* alloc: object char */
    if (room < 6)
        s = realloc(s, 6); /* alloc: array char */
    strcpy(s, "hello");
    t->data = malloc(1); /* alloc: object char */
    reserve(t, 6);
    strcpy(t->data, "hello");
    t->data = malloc(1); /* alloc: mismatch alloc-too-small */
    strcpy(t->data, "hello");
}
void sentinels(int n)
{
    struct range *r = malloc(n * sizeof *r + sizeof(void *)); /* alloc: array struct range */
    r[n].value = NULL;
    struct range *s = malloc(n * sizeof *s + sizeof(void *)); /* alloc: mismatch alloc-too-small */
    s[n].low = 0;
}
void tagged(struct value *v, int n)
{
    unsigned char *bytes = malloc(n + 6); /* alloc: array unsigned char */
    v->payload = bytes;
    if (!v->packed) ((struct table *)v->payload)[0].used++;
    v->payload = malloc(sizeof(struct table *)); /* alloc: mismatch alloc-pointer-size */
    if (v->payload) ((struct table *)v->payload)->used = 0;
}
