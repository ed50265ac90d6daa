/* The command line that all commands share. */
#ifndef GIMLET_CLI_OPTIONS_H
#define GIMLET_CLI_OPTIONS_H

#include "base/output/output.h"
#include "project/project.h"

enum exit_status { EXIT_CLEAN = 0, EXIT_FINDINGS = 1, EXIT_TROUBLE = 2 };

struct options;

struct command_syntax {
    const char *name, *summary;
    const char *const *formats;  /* NULL-terminated, the default first; NULL if there is no --format */
    const GOptionEntry *entries; /* the command's own options, or NULL */
    unsigned languages;
    bool takes_after;
    bool writes_source;            /* to a file, or to a folder */
    char *const *instead_of_input; /* the value of an option with which no input is needed; may be NULL */
    const double *library_seconds; /* for --stats, once the command has run; may be NULL */
    /* Checks the options before any input is loaded; may be NULL. */
    bool (*prepare)(struct options *options, void *context);
};

struct options {
    struct project_request request;
    char *output, *cache, *after;
    const char *format;
    gboolean with_stats;
};

bool options_format_is(const struct options *options, const char *format);

/* Parses argv, which starts with the command, loads the inputs and calls `run`.
 * A failed input makes the status EXIT_TROUBLE. */
int command_run(const struct command_syntax *syntax, int argc, char **argv,
                enum exit_status (*run)(const struct options *, const struct project *, void *),
                void *context);

#endif
