#include "report/search_hints.h"

void search_hints_free(struct search_hints *hints)
{
    names_free(&hints->variables);
    names_free(&hints->files);
    names_free(&hints->words);
}
