#include <stdlib.h>
struct point { double x, y; };
static struct point *points(size_t count)
{
    return malloc(count * sizeof(struct point)); /* alloc: array struct point */
}
static void *doubles(size_t count)
{
    return calloc(count, sizeof(double)); /* alloc: array double */
}
int main(int argc, char **argv) { double *d = doubles(argc); points(argc)->y = *d; }
