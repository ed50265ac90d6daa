#include <stdlib.h>
union value { int whole; double real; char text[32]; };
int main(void)
{
    double *real = malloc(sizeof(union value)); /* alloc: object union value */
    *real = 1;
}
