#include <stdlib.h>
int main(void)
{
    int *v = malloc(2 * sizeof *v); /* alloc: array int */
    v[1] = 1;
    v = realloc(v, 8 * sizeof *v); /* alloc: array int */
    v[7] = 1;
}
