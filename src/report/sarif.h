/* Findings as SARIF 2.1.0. */
#ifndef GIMLET_REPORT_SARIF_H
#define GIMLET_REPORT_SARIF_H

#include "report/finding.h"
#include "report/rules.h"
#include "report/source.h"

struct sarif_input {
    const finding_vec *findings; /* with fingerprints */
    const struct omissions *omissions;
    const rule_vec *rules;
    struct sources *sources;
};

/* Cuts what GitHub would refuse, and says so in the log and on standard error. */
void sarif_print(const struct sarif_input *input, FILE *stream);

#endif
