#include <stdlib.h>
int main(void)
{
    long *p = malloc(4); /* alloc: mismatch alloc-too-small */
    *p = 1;
}
