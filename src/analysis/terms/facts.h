/* What is known on a path. A path is the conditions that it has taken, as a node in a tree, so that forking
 * is free. Questions are about the path in focus. */
#ifndef GIMLET_ANALYSIS_TERMS_FACTS_H
#define GIMLET_ANALYSIS_TERMS_FACTS_H

#include "analysis/terms/terms.h"

typedef uint32_t path_id;

enum { NO_PATH, EMPTY_PATH }; /* the first is one that cannot be taken */

enum path_verdict { PATH_UNTRIED, PATH_POSSIBLE, PATH_REFUTED };

struct path {
    path_id parent;
    uint32_t depth;
    term_id condition;
    uint32_t origin; /* the caller's number for where it was learnt, or 0 */
    enum path_verdict verdict;
    float share; /* of its parent's runs, if every branch halves them. A join of all of them can be taken. */
};

/* Two reads of one memory, or two tests of one set. They are equal if `gap` is 0. */
struct twins {
    term_id a, b, gap;
};

struct narrowing {
    term_id core;
    struct interval before;
};

/* Set `terms` and zero the rest, then call facts_clear. */
struct facts {
    struct terms *terms;
    VEC(struct path) paths;
    uint64_t work; /* grows with the time that questions take */
    bool ran_out;  /* set when BUDGET_PROOF_SIZE or BUDGET_PROOF_CASES ends a proof */

    id_vec focus, trail_marks; /* by depth */
    VEC(struct narrowing) trail;
    VEC(struct knowledge) knowledge; /* by core */
    uint32_t version;
    struct prover prover;
    id_vec roots, cone, lookups;
    VEC(struct twins) twins;
    uint64_t goal_leaves;
};

void facts_clear(struct facts *facts);
void facts_free(struct facts *facts);

static inline path_id facts_path(const struct facts *facts)
{
    return vec_last(&facts->focus);
}

void facts_focus(struct facts *facts, path_id path);
/* Extends the path in focus, and moves the focus there. NO_PATH if ranges alone rule it out. */
path_id facts_assume(struct facts *facts, term_id condition, uint32_t origin);
/* The same for what cannot be false, such as a property of a value that was just made up. */
path_id facts_define(struct facts *facts, term_id condition);
/* The path that is one of two. `is_first` becomes the condition that tells which. Moves the focus. */
path_id facts_join(struct facts *facts, path_id first, path_id second, term_id *is_first);

struct interval facts_range(struct facts *facts, term_id term);
/* Without the choices and wrappings that the path settles. */
term_id facts_simplified(struct facts *facts, term_id term);
/* The origin of the last condition on a path that bears on a term, or 0. */
uint32_t facts_origin(struct facts *facts, path_id path, term_id term);

/* These try harder, by cases and inequalities. They are in refute.c. */
bool facts_are_possible(struct facts *facts);
bool facts_imply(struct facts *facts, term_id condition);
/* With a fraction of the cases, for a guess. */
bool facts_imply_readily(struct facts *facts, term_id condition);

/* For refute.c. A narrowing is false if it leaves no value, and lasts until it is undone. */
bool facts_narrow(struct facts *facts, term_id term, struct interval range);
/* Passes what is known of a core on to its parts again. */
bool facts_spread(struct facts *facts, term_id core);
void facts_undo(struct facts *facts, uint32_t trail_count);
/* What was learnt of a core itself, and not through its parts. */
struct interval facts_learnt(const struct facts *facts, term_id core);
/* Marks a term and its parts with terms->mark, or looks for such a mark. `left` bounds the walk, and `leaves`
 * are those of the marked terms. */
void terms_mark(struct terms *terms, term_id term, uint32_t *left);
bool terms_meet_mark(const struct terms *terms, term_id term, uint64_t leaves, uint32_t *left);

#endif
