#include <stdlib.h>
struct text { size_t length, capacity, hash; char bytes[]; };
int main(int argc, char **argv)
{
    struct text *t = malloc(sizeof t + argc + 1); /* alloc: mismatch alloc-pointer-size */
    t->bytes[argc] = 0;
}
