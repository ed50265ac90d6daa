#include <stdlib.h>
#include <string.h>
static char *extend(char *text, size_t extra)
{
    return realloc(text, strlen(text) + extra); /* alloc: array char */
}
char *use(char *text)
{
    text = extend(text, sizeof(int));
    return extend(text, 3);
}
