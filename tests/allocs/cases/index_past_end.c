#include <stdlib.h>
int main(void)
{
    int *fits = malloc(4 * sizeof *fits); /* alloc: array int */
    fits[3] = 1;
    int *v = malloc(4 * sizeof *v); /* alloc: mismatch alloc-too-small */
    v[4] = 1;
}
