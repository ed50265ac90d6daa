#include <stdlib.h>
int main(void)
{
    int *v = malloc(sizeof *v); /* alloc: mismatch alloc-too-small */
    for (int i = 0; i < 10; i++) v[i] = i;
}
