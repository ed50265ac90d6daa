#include <stdlib.h>
static void *array_of(size_t count, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : malloc(bytes);
}
int main(int argc, char **argv)
{
    long *v = array_of(argc, sizeof *v); /* alloc: array long */
    long *one = array_of(1, sizeof *one); /* alloc: object long */
    v[0] = *one = 1;
    long *w = array_of(argc, sizeof(int)); /* alloc: mismatch alloc-wrong-type */
    w[argc - 1] = 1;
}
