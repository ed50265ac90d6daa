#include <stdlib.h>
static int sum(size_t bytes)
{
    unsigned char *buffer = calloc(bytes, 1); /* alloc: array unsigned char */
    int total = 0;
    for (size_t i = 0; i < bytes; i++) total += buffer[i];
    free(buffer);
    return total;
}
int main(int argc, char **argv) { return sum(argc); }
