#include <stddef.h>
void *g_realloc(void *old, size_t bytes);
void *apr_palloc(void *pool, size_t bytes);
char *apr_psprintf(void *pool, const char *format, ...);
void *_talloc_array(const void *parent, size_t each, unsigned count, const char *name);
void *CRYPTO_clear_realloc(void *old, size_t had, size_t bytes, const char *file, int line);
wchar_t *wcsdup(const wchar_t *text);
void use(void *pool, int count, const wchar_t *wide)
{
    long *a = g_realloc(NULL, count); /* alloc: mismatch alloc-unscaled */
    double *b = apr_palloc(pool, sizeof *b); /* alloc: object double */
    char *c = apr_psprintf(pool, "%d", count); /* alloc: array char */
    short *d = _talloc_array(pool, sizeof(short), count, "short"); /* alloc: array short */
    d = CRYPTO_clear_realloc(d, 1, count * sizeof *d, "", 0); /* alloc: array short */
    wchar_t *e = wcsdup(wide); /* alloc: array int */
}
