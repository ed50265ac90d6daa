#include <stdlib.h>
struct point { double x, y; };
void *retry(size_t size, int tries);
void *outer(size_t size) { return retry(size, 3); }
void *attempt(size_t size, int tries) { return tries ? retry(size, tries - 1) : malloc(size); }
void *retry(size_t size, int tries) { return attempt(size, tries); }
void make(void)
{
    struct point *p = outer(sizeof *p); /* alloc: object struct point */
    struct point *q = outer(sizeof q); /* alloc: mismatch alloc-pointer-size */
}
