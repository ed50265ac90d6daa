/* A position in the user's sources. */
#ifndef GIMLET_BASE_LOCATION_H
#define GIMLET_BASE_LOCATION_H

#include <stdint.h>
#include <string.h>

struct location {
    const char *file; /* never NULL; relative to the working directory, or absolute */
    uint32_t line, column;
};

static inline int location_compare(const struct location *a, const struct location *b)
{
    if (a->file != b->file && strcmp(a->file, b->file) != 0)
        return strcmp(a->file, b->file);
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

#endif
