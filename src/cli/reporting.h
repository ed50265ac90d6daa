/* What `throws` and `allocs` both end with: suppression, baselines, SARIF and the exit status. */
#ifndef GIMLET_CLI_REPORTING_H
#define GIMLET_CLI_REPORTING_H

#include "cli/options.h"
#include "graph/link/link.h"
#include "report/baseline.h"
#include "report/ignore.h"

struct reporting {
    char **baselines;
    char *new_baseline, *root;
    gboolean exits_zero;

    /* For the command to set before reporting_sift; see struct ignore_scope. */
    struct names checked;
    const char *open_prefix;
    bool has_triggers, fails_on_input_only, fails_on_confirmed_only;

    rule_vec rules;
    struct sources sources;
    struct baseline accepted;
    struct names files;
    struct omissions omissions;
    input_gap_vec own_gaps;
    struct arena arena;
};

// clang-format off
#define REPORTING_OPTIONS(reporting) \
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(reporting).baselines, "Suppress the findings that FILE lists", "FILE"}, \
    {"write-baseline", 0, 0, G_OPTION_ARG_FILENAME, &(reporting).new_baseline, "Accept all findings, and list them in FILE", "FILE"}, \
    {"source-root", 0, 0, G_OPTION_ARG_FILENAME, &(reporting).root, "Where the sources are, and paths in SARIF, HTML and baselines start", "DIR"}, \
    {"exit-zero", 0, 0, G_OPTION_ARG_NONE, &(reporting).exits_zero, "Exit with 0 even if there are findings", NULL}
// clang-format on

#define REPORTING_FORMATS ((const char *[]){"text", "json", "html", "sarif", NULL})

/* Before the slow export, so that a bad baseline is reported at once. */
bool reporting_load(struct reporting *reporting, struct options *options);
/* Moves the suppressed findings to `omissions`, adds those about comments, and writes the new baseline. */
bool reporting_sift(struct reporting *reporting, finding_vec *findings, struct linkage *linkage,
                    const struct project *project);

/* Adds the files of a unit that are not the system's. */
void add_users_files(struct names *files, struct linkage *linkage, uint32_t id);

/* The formats that each command writes in its own way. */
struct report_printers {
    char *(*html)(void *context); /* NULL after an error */
    void (*json)(void *context, FILE *stream);
    void (*text)(void *context, FILE *stream);
};

/* Writes the report in the chosen format, and returns the command's exit status. */
enum exit_status reporting_write(struct reporting *reporting, const struct options *options,
                                 const finding_vec *findings, const struct report_printers *printers,
                                 void *context);
void reporting_free(struct reporting *reporting);

#endif
