#include <stdlib.h>
#include <string.h>
int main(void)
{
    char *word = malloc(sizeof "hello"); /* alloc: array char */
    strcpy(word, "hello");
}
