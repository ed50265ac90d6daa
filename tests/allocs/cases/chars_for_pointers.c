#include <stdlib.h>
int main(int argc, char **argv)
{
    char **v = malloc((argc + 1) * sizeof(char)); /* alloc: mismatch alloc-unscaled */
    v[argc] = NULL;
}
