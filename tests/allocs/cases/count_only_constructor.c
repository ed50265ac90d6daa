#include <stdlib.h>
struct text { size_t length; char bytes[]; };
static struct text *text_new(size_t length)
{
    struct text *t = malloc(sizeof *t + length + 1); /* alloc: trailing struct text */
    t->length = length;
    t->bytes[length] = 0;
    return t;
}
int main(int argc, char **argv) { free(text_new(argc)); }
