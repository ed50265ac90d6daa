#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct arena { char *next, *end; struct arena *older; };
void digits(int n)
{
    char *text = malloc(2 + 3 * sizeof(int)); /* alloc: array char */
    sprintf(text, "%d", n);
    char *bits = malloc(8 * sizeof(long)); /* alloc: array char */
    snprintf(bits, 64, "%d", n);
    char *few = malloc(sizeof(int)); /* alloc: mismatch alloc-too-small */
    strcpy(few, "-2147483648");
}
void words(void)
{
    struct arena *a = malloc(64 * sizeof(void *)); /* alloc: trailing struct arena */
    a->older = NULL;
    struct arena *b = malloc(2 * sizeof(void *)); /* alloc: mismatch alloc-pointer-size */
    b->older = NULL;
    struct arena *c = malloc(64 * sizeof(void *)); /* alloc: mismatch alloc-pointer-size */
    c[40].older = NULL;
}
unsigned bytes_as_words(int n)
{
    unsigned char *data = malloc(n); /* alloc: array unsigned char */
    data[0] = 1;
    unsigned char *few = malloc(n); /* alloc: mismatch alloc-unscaled */
    for (int i = 0; i < n; i++) ((unsigned *)few)[i] = 0;
    return *(unsigned *)data;
}
void to_the_end(int total, int n)
{
    int *v = malloc(total); /* alloc: array int */
    for (int *p = v; p < (int *)((char *)v + total); p++) *p = 0;
    int *w = malloc(n); /* alloc: mismatch alloc-unscaled */
    for (int *p = w; p < w + n; p++) *p = 0;
}
void named_as_bytes(size_t len, size_t size, FILE *file)
{
    int *v = malloc(len); /* alloc: mismatch alloc-unscaled */
    fread(v, 1, len * sizeof *v, file);
    int *w = malloc(size); /* alloc: array int */
    fread(w, 1, size, file);
}
