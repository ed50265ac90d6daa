#include <stdlib.h>
int main(int argc, char **argv)
{
    long *v = reallocarray(NULL, argc, sizeof *v); /* alloc: array long */
    void *grown = reallocarray(v, 2 * argc, sizeof *v); /* alloc: array long */
    v = grown;
    v[argc] = 1;
    v = reallocarray(v, 4 * argc, 1); /* alloc: mismatch alloc-unscaled */
    v[4 * argc - 1] = 1;
}
