#include <stdlib.h>
struct point { double x, y; };
static void *resize(void *old, size_t n) { if (n) return realloc(old, n); free(old); return NULL; }
static struct point *make(void *(*grow)(void *, size_t))
{
    return grow(NULL, sizeof(struct point)); /* alloc: object struct point */
}
int main(void) { make(resize)->y = 1; }
