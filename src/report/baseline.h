/* Fingerprints, and the files that list those of accepted findings. */
#ifndef GIMLET_REPORT_BASELINE_H
#define GIMLET_REPORT_BASELINE_H

#include "base/names.h"
#include "report/finding.h"
#include "report/source.h"

/* The key among a SARIF result's partialFingerprints. A new recipe needs a new key and BASELINE_VERSION. */
#define FINGERPRINT_KEY "gimlet/v1"

/* Gives one to each finding that no comment suppresses: a hash, a colon, and its number among those of that
 * hash. The findings must be sorted. */
void fingerprints_assign(finding_vec *findings, struct sources *sources, struct arena *arena);

/* Adds the fingerprints of a baseline, or of a JSON or SARIF report. */
bool baseline_read(struct names *accepted, const char *path);
/* Marks as many findings of each hash as were accepted. Returns how many accepted ones are left over. */
uint32_t baseline_apply(const struct names *accepted, finding_vec *findings, struct sources *sources);
/* False, reported, if writing a baseline there would destroy a file of another kind. */
bool baseline_may_replace(const char *path);
/* Lists the findings that have a fingerprint. */
void baseline_print(const finding_vec *findings, struct sources *sources, FILE *stream);

#endif
