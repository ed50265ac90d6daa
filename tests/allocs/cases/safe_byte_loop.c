#include <stdlib.h>
int main(int argc, char **argv)
{
    unsigned char *bytes = malloc(argc * sizeof(long)); /* alloc: array long */
    for (size_t i = 0; i < argc * sizeof(long); i++) bytes[i] = 0;
    return ((long *)bytes)[argc - 1];
}
