#include <stdlib.h>
struct key { long hash; };
struct value { double low, high; };
int main(int argc, char **argv)
{
    size_t n = argc + 2;
    struct key *keys = malloc(n * sizeof(struct key) + n * sizeof(struct value)); /* alloc: composite */
    struct value *values = (struct value *)(keys + n);
    values[n - 1].high = keys[n - 1].hash = 1;
}
