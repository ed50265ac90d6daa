#include <stdlib.h>
int main(int argc, char **argv)
{
    int n = argc + 7;
    int *v = malloc(n); /* alloc: mismatch alloc-unscaled */
    for (int i = 0; i < n; i++) v[i] = i;
}
