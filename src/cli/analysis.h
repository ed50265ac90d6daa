/* What `throws` and `net` both start with: the data files, the linked units and their programs. */
#ifndef GIMLET_CLI_ANALYSIS_H
#define GIMLET_CLI_ANALYSIS_H

#include "cli/options.h"
#include "throws/build/exception_net.h"

struct analysis {
    char *templates, *dumped, *cache;
    char **models, **wanted_programs, **unwanted_programs;
    gboolean as_library;

    struct semantics semantics;
    struct linkage linkage;
    struct program_set programs;
    struct monitor monitor;
};

// clang-format off
#define ANALYSIS_OPTIONS(analysis) \
    {"program", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(analysis).wanted_programs, "Only the program whose main is in FILE", "FILE"}, \
    {"exclude-program", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(analysis).unwanted_programs, "Not the program whose main is in FILE", "FILE"}, \
    {"library", 0, 0, G_OPTION_ARG_NONE, &(analysis).as_library, "Leave the programs out, and take the rest as a library", NULL}, \
    {"templates", 0, 0, G_OPTION_ARG_FILENAME, &(analysis).templates, "Replace net templates with those in DIR", "DIR"}, \
    {"models", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(analysis).models, "Add the library models in FILE", "FILE"}, \
    {"dump", 0, 0, G_OPTION_ARG_FILENAME, &(analysis).dumped, "Print what that analysis knows, on standard error", "pointers|writes|invariants|values|joinable|leaks|input|hints"}
// clang-format on

#define ANALYSIS_LANGUAGES (1U << LANGUAGE_C | 1U << LANGUAGE_CXX)

/* Before the slow export, so that a bad data file is reported at once. */
bool analysis_load(struct analysis *analysis, struct options *options);
bool analysis_link(struct analysis *analysis, const struct project *project);
void analysis_free(struct analysis *analysis);

#endif
