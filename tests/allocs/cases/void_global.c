#include <stdlib.h>
static void *scratch;
static void fill(int n) { double *d = scratch; for (int i = 0; i < n; i++) d[i] = i; }
int main(int argc, char **argv)
{
    scratch = malloc(argc * 8); /* alloc: array double */
    fill(argc);
}
