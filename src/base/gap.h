/* What an answer lacks. A gap in the stored inputs is a warning, and a part of every report. */
#ifndef GIMLET_BASE_GAP_H
#define GIMLET_BASE_GAP_H

#include "base/location.h"
#include "base/vec.h"

enum gap_kind {
    GAP_UNWRAPPED,
    GAP_MISSING_LIBRARY,
    GAP_CHANGED_SOURCE,
    /* These only say that gimlet cannot tell. */
    GAP_STRIPPED,
    GAP_UNCHECKED_SOURCE,
};

struct input_gap {
    enum gap_kind kind;
    char *message;
    string_vec names; /* of all the objects, functions, libraries or sources concerned */
};

typedef VEC(struct input_gap) input_gap_vec;

/* A function in which an analysis stopped short. The strings belong to the analysis. */
struct spent_budget {
    struct location location;
    const char *function, *budget, *counted;
    uint32_t limit;
};

typedef VEC(struct spent_budget) spent_budget_vec;

/* Warns "FILE: BEFORE NAMES; AFTER", with the first few names, and takes them all. Without names, it does
 * nothing. `file` may be NULL. */
void gaps_add(input_gap_vec *gaps, enum gap_kind kind, const char *file, const char *before,
              string_vec *names, const char *after);
const char *gap_kind_name(enum gap_kind kind);
/* Whether the answer is known not to describe the whole program as it is now. */
bool gaps_make_incomplete(const input_gap_vec *gaps);
void gaps_free(input_gap_vec *gaps);

#endif
