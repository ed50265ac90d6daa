#include <stddef.h>
#include <stdlib.h>
struct list { long count; short tag; int item[]; };
struct name { long hash; char text[64]; };
int main(int argc, char **argv)
{
    struct list *a = malloc(offsetof(struct list, item) + argc * sizeof(int)); /* alloc: trailing struct list */
    struct list *b = malloc(offsetof(struct list, item[argc])); /* alloc: trailing struct list */
    struct name *n = malloc(offsetof(struct name, text) + argc + 1); /* alloc: trailing struct name */
    a->item[argc - 1] = b->item[argc - 1] = n->text[argc] = 0;
}
