/* Comments that suppress findings. */
#ifndef GIMLET_REPORT_IGNORE_H
#define GIMLET_REPORT_IGNORE_H

#include "base/names.h"
#include "report/finding.h"
#include "report/rules.h"
#include "report/source.h"

struct ignore_scope {
    const struct names *files; /* where to look for comments; includes the files of the findings */
    const rule_vec *rules;
    const struct names *checked; /* the rules of which this run would have made every finding */
    const char *open_prefix;     /* the user may have rules of their own that start so; or NULL */
};

/* Marks the findings that comments name, and adds one for each name that is unused or unknown.
 * The findings stay sorted. The new ones refer to `arena` and to the scope's files. */
void ignores_apply(finding_vec *findings, const struct ignore_scope *scope, struct sources *sources,
                   struct arena *arena);

#endif
