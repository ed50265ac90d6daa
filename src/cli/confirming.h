/* `gimlet throws --confirm`: hands the analysis's answers to the search, and its results to the report. */
#ifndef GIMLET_CLI_CONFIRMING_H
#define GIMLET_CLI_CONFIRMING_H

#include "cli/reporting.h"
#include "confirm/confirm.h"
#include "throws/answers.h"

struct confirming {
    char *seconds, *folder;
    struct confirmation confirmation;
};

// clang-format off
#define CONFIRMING_OPTIONS(confirming) \
    {"confirm", 0, 0, G_OPTION_ARG_FILENAME, &(confirming).seconds, "Search for inputs that abort the program, for so long in all", "SECONDS"}, \
    {"reproducers", 0, 0, G_OPTION_ARG_FILENAME, &(confirming).folder, "Keep those inputs in DIR", "DIR"}
// clang-format on

/* Before the slow export, so that a missing sandbox is reported at once. */
bool confirming_prepare(struct confirming *confirming, const struct reporting *reporting);
/* After reporting_sift. Does nothing without --confirm. The findings are fit to report even if it fails. */
bool confirming_run(struct confirming *confirming, struct throws_answers *answers,
                    const struct program_set *programs, struct reporting *reporting,
                    const struct project_request *request);
void confirming_free(struct confirming *confirming);

#endif
