#include <stdlib.h>
static void *retry(size_t n, int tries) { void *p = malloc(n); return p || !tries ? p : retry(n, tries - 1); }
int main(void)
{
    long *p = retry(sizeof *p, 3); /* alloc: object long */
    *p = 1;
}
