/* A command's result: standard output, or a file that appears whole or not at all. */
#ifndef GIMLET_BASE_OUTPUT_H
#define GIMLET_BASE_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct output {
    FILE *stream;
    const char *path;
    char *target, *temporary; /* NULL when the stream is written in place */
};

/* A path of NULL or "-" means standard output. */
bool output_open(struct output *output, const char *path);
/* Publishes the result, or reports why it could not be written and leaves the old file. */
bool output_commit(struct output *output);
/* Leaves the old file. */
void output_discard(struct output *output);

#endif
