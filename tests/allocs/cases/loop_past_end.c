#include <stdlib.h>
int main(int argc, char **argv)
{
    int *v = malloc(argc * sizeof *v); /* alloc: mismatch alloc-too-small */
    for (int i = 0; i <= argc; i++) v[i] = i;
}
