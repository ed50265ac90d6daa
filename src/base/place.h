/* A position in the user's sources. */
#ifndef GIMLET_BASE_PLACE_H
#define GIMLET_BASE_PLACE_H

#include <stdint.h>
#include <string.h>

struct place {
    const char *file; /* never NULL; relative to the working directory, or absolute */
    uint32_t line, column;
};

static inline int place_compare(const struct place *a, const struct place *b)
{
    if (a->file != b->file && strcmp(a->file, b->file) != 0)
        return strcmp(a->file, b->file);
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

#endif
