/* What is certain at one point of a function: how conditions add to it, and what two paths have in common. */
#ifndef GIMLET_THROWS_CHECKS_GUARDS_FACTS_H
#define GIMLET_THROWS_CHECKS_GUARDS_FACTS_H

#include "throws/checks/guards/terms.h"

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
    uint32_t a, b;
    int64_t gap;
    enum fact_premise premise; /* the fact holds only if `flag` is so */
    uint32_t flag;
    struct fact_source source;
};

typedef VEC(struct fact) fact_vec;

void facts_add(fact_vec *facts, struct fact fact);
bool facts_contain(const fact_vec *facts, const struct fact *fact);
fact_vec facts_copy(const fact_vec *facts);
/* What a load is known to give; else the load itself. */
uint32_t facts_value(const fact_vec *facts, uint32_t load);
/* Adds what follows from a term being non-zero, or zero. */
void facts_assume(struct terms *terms, fact_vec *facts, uint32_t condition, bool truth,
                  struct fact_source source);
/* Keeps what also holds in `other`. With `may_add`, it takes up weaker facts. Returns true if it changed. */
bool facts_meet(struct terms *terms, fact_vec *facts, const fact_vec *other, bool may_add);

#endif
