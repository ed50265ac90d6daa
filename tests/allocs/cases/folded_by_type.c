#include <stdlib.h>
void fill(void)
{
    /* 3 and 15: the operands are unsigned, and as wide as their types. */
    long *few = malloc((~0u >> 30) * sizeof *few); /* alloc: array long */
    few[2] = 0;
    long *more = malloc((size_t)-1 / ((size_t)1 << 60) * sizeof *more); /* alloc: array long */
    more[14] = 0;
    long *short_one = malloc((~0u >> 30) * sizeof *short_one); /* alloc: mismatch alloc-too-small */
    short_one[3] = 0;
}
