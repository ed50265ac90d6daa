/* What identifies a finding and its exits while lines move. */
#ifndef GIMLET_REPORT_FINGERPRINT_H
#define GIMLET_REPORT_FINGERPRINT_H

#include "base/names.h"
#include "report/finding.h"
#include "report/source.h"

/* The key among a SARIF result's partialFingerprints. A new recipe needs a new key and baseline version. */
#define FINGERPRINT_KEY "gimlet/v1"

enum { HASH_DIGITS = 16 };

/* Gives one to each finding that no comment suppresses: a hash, a colon, and its number among those of that
 * hash. Its exits get theirs likewise, numbered within it. The findings must be sorted. */
void fingerprints_assign(finding_vec *findings, struct sources *sources, struct arena *arena);
/* The hash that it had if its file counted as outside the root. A new string. */
char *fingerprint_outside(const struct finding *finding, const struct source *source, bool with_code);

/* Outside the root only the name is sure to be the same on another machine. */
const char *portable_path(const struct source *source);
/* A new string. Compilers name unnamed types and lambdas after their position, which must not count. */
char *without_positions(const char *text);

#endif
