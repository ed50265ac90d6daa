#include <stdlib.h>
int main(int argc, char **argv)
{
    int n = argc + 3;
    int *a = malloc(n * sizeof *a); /* alloc: array int */
    for (int i = 1; i <= n; i++) a[i - 1] = i;
    int *b = malloc(n * sizeof *b); /* alloc: array int */
    for (int i = 0; i <= n; i++) if (i < n) b[i] = i;
    int *c = malloc(n * sizeof *c); /* alloc: array int */
    for (int *p = c; p != &c[n]; p++) *p = 0;
    int *d = malloc(n * sizeof *d); /* alloc: array int */
    n--;
    d[n] = 0;
}
