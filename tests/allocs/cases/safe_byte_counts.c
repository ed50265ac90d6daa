#include <stdlib.h>
int main(int argc, char **argv)
{
    size_t bytes = argc * 64;
    unsigned *words = malloc(bytes); /* alloc: array unsigned int */
    for (size_t i = 0; i < bytes / sizeof *words; i++) words[i] = 0;
    int *shifted = malloc(argc << 2); /* alloc: array int */
    for (int i = 0; i < argc; i++) shifted[i] = 0;
}
