#include <stdlib.h>
int main(int argc, char **argv)
{
    int *v = malloc(argc * sizeof *v); /* alloc: mismatch */
    for (int i = 0; i <= argc; i++) v[i] = i;
}
