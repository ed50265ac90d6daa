#include <stdlib.h>
int main(int argc, char **argv)
{
    int *v = malloc(argc * sizeof *v + 1); /* alloc: mismatch alloc-partly-scaled */
    v[argc] = 0;
}
