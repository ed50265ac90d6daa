#include <stdlib.h>
int main(int argc, char **argv)
{
    size_t rows = argc + 1, columns = argc + 2;
    double **m = malloc(rows * sizeof(double *) + rows * columns * sizeof(double)); /* alloc: composite */
    for (size_t i = 0; i < rows; i++) m[i] = (double *)(m + rows) + i * columns;
    m[rows - 1][columns - 1] = 1;
}
