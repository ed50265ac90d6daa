#include <stdlib.h>
struct list { long count; long item[]; };
int main(int argc, char **argv)
{
    struct list *l = malloc(sizeof *l + argc); /* alloc: mismatch alloc-too-small */
    for (int i = 0; i < argc; i++) l->item[i] = i;
}
