/* The one way to write a result: to standard output, or to a file that appears whole or not at all. It never
 * replaces a read-only file, nor one that the run reads (see protect.h). A path of NULL or "-" means standard
 * output. */
#ifndef GIMLET_BASE_OUTPUT_OUTPUT_H
#define GIMLET_BASE_OUTPUT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct output {
    FILE *stream;
    const char *path;
    char *target, *temporary; /* NULL when the stream is written in place */
    bool is_copied;           /* the target's folder takes no new file */
};

/* Reports why the path cannot be written, without touching it. */
bool output_check(const char *path);
/* Checks an output or a folder of outputs before the work, and keeps it for output_check_planned. */
bool output_plan(const char *path, bool may_be_folder);
/* Checks the planned outputs again, once more inputs are known. */
bool output_check_planned(void);
/* Whether a planned output exists already, so that it matters what the run reads. */
bool output_endangers_files(void);
/* A text that is equal for paths whose outputs would mix or replace each other. The caller frees it. */
char *output_identity(const char *path);
bool output_is_same(const char *first, const char *second);

/* Opens, writes and commits. */
bool output_write(const char *path, const char *text);
bool output_open(struct output *output, const char *path);
/* Publishes the result, or reports why it could not be written and leaves the old file. */
bool output_commit(struct output *output);
/* Leaves the old file. */
void output_discard(struct output *output);

#endif
