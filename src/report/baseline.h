/* The findings that a user has accepted. baseline_file.c reads and writes them, and baseline.c matches them.
 */
#ifndef GIMLET_REPORT_BASELINE_H
#define GIMLET_REPORT_BASELINE_H

#include "base/map.h"
#include "report/fingerprint.h"

struct accepted_finding {
    const char *file; /* the baseline that has it */
    bool is_input;    /* also if its trigger is not on record */
    bool takes_any_exit;
    uint32_t exit_count;
};

/* A zeroed one is empty. */
struct baseline {
    struct names fingerprints, exit_fingerprints;
    VEC(struct accepted_finding) findings; /* by id in `fingerprints` */
    struct map exits;                      /* a set of pairs of those ids */
};

/* Adds a baseline, or a JSON or SARIF report. `path` must last. */
bool baseline_read(struct baseline *baseline, const char *path);
void baseline_free(struct baseline *baseline);

struct baseline_outcome {
    uint32_t gone;           /* accepted findings that the run does not have */
    const char *lacks_exits; /* a file without exits that has accepted an abort, or NULL */
};

/* Marks as many findings of each hash as were accepted, and says what is new about those that have grown. */
struct baseline_outcome baseline_apply(const struct baseline *baseline, finding_vec *findings,
                                       struct sources *sources);
/* False, reported, if writing a baseline there would destroy a file of another kind. */
bool baseline_may_replace(const char *path);
/* Lists the findings that have a fingerprint. */
void baseline_print(const finding_vec *findings, struct sources *sources, FILE *stream);

#endif
