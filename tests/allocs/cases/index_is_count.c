#include <stdlib.h>
int main(int argc, char **argv)
{
    int *fits = malloc((argc + 1) * sizeof *fits); /* alloc: array int */
    fits[argc] = 0;
    int *v = malloc(argc * sizeof *v); /* alloc: mismatch alloc-too-small */
    v[argc] = 0;
}
