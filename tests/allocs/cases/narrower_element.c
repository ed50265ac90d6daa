#include <stdlib.h>
int main(int argc, char **argv)
{
    double *v = malloc(argc * sizeof(float)); /* alloc: mismatch alloc-wrong-type */
    v[argc - 1] = 1;
}
