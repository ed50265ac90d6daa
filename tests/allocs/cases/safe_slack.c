#include <stdlib.h>
int main(int argc, char **argv)
{
    float *v = malloc(argc * sizeof *v + 64); /* alloc: array float */
    for (int i = 0; i < argc; i++) v[i] = i;
}
