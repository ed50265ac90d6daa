#include <stdlib.h>
typedef struct { int id; } anonymous;
typedef unsigned long word;
int main(int argc, char **argv)
{
    int (*rows)[4] = malloc(argc * sizeof *rows); /* alloc: array int[4] */
    char **names = malloc(argc * sizeof *names); /* alloc: array char * */
    anonymous *a = malloc(sizeof *a); /* alloc: object anonymous */
    volatile word *w = malloc(sizeof *w); /* alloc: object unsigned long */
    names[0] = argv[0];
    *w = rows[0][3] = a->id = 1;
}
