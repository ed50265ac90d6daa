#include <stdlib.h>
struct point { double x, y; };
int main(int argc, char **argv)
{
    struct point *v = calloc(argc, sizeof(struct point *)); /* alloc: mismatch alloc-pointer-size */
    v[argc - 1].y = 1;
}
