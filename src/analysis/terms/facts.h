/* What is certain at one point of a function: how conditions add to it, and what two paths have in common. */
#ifndef GIMLET_ANALYSIS_TERMS_FACTS_H
#define GIMLET_ANALYSIS_TERMS_FACTS_H

#include "analysis/terms/terms.h"

#include <stdio.h>

enum fact_kind {
    FACT_ORDER, /* a + gap <= b, without wrapping */
    FACT_VALUE, /* the load a gives b */
};

enum fact_premise { IF_ALWAYS, IF_TRUE, IF_FALSE, IF_NOT_NPOS };

struct fact_source {
    location_id location;
    bool is_store;
};

struct fact {
    enum fact_kind kind;
    term_id a, b;
    int64_t gap;
    enum fact_premise premise; /* the fact holds only if `flag` is so */
    term_id flag;
    struct fact_source source;
};

typedef VEC(struct fact) fact_vec;

/* Past the budget, an older one is forgotten. */
void facts_add(struct terms *terms, fact_vec *facts, struct fact fact);
bool facts_contain(const fact_vec *facts, const struct fact *fact);
fact_vec facts_copy(const fact_vec *facts);
/* What a load is known to give; else the load itself. */
term_id facts_value(const fact_vec *facts, term_id load);
/* Adds what follows from a term being non-zero, or zero. */
void facts_assume(struct terms *terms, fact_vec *facts, term_id condition, bool truth,
                  struct fact_source source);
/* Keeps what also holds in `other`. With `may_add`, it takes up weaker facts. Returns true if it changed. */
bool facts_meet(struct terms *terms, fact_vec *facts, const fact_vec *other, bool may_add);
/* On one line, without its end. */
void facts_print(const struct terms *terms, const fact_vec *facts, FILE *stream);

#endif
