#include <stdlib.h>
static void *counted(size_t size)
{
    char *raw = malloc(size + sizeof(size_t));
    *(size_t *)raw = size;
    return raw + sizeof(size_t);
}
int main(void)
{
    double *d = counted(sizeof *d); /* alloc: object double */
    *d = 1;
}
