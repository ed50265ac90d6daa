/* Proves inequalities between terms, taking account of wrapping and of conversions. */
#ifndef GIMLET_ANALYSIS_TERMS_ORDER_H
#define GIMLET_ANALYSIS_TERMS_ORDER_H

#include "analysis/terms/facts.h"

/* More than any container holds, and far from wrapping. */
#define ORDER_LARGE (INT64_C(1) << 58)

/* Whether a + gap <= b, for terms that the program has computed. `source`, which may be NULL, gets that of
 * the fact nearest to b in the proof, if any. */
bool order_holds(struct terms *terms, const fact_vec *facts, term_id a, int64_t gap, term_id b,
                 struct fact_source *source);
/* The same where it may not have, so that a divisor in them may be zero. */
bool order_would_hold(struct terms *terms, const fact_vec *facts, term_id a, int64_t gap, term_id b);
/* Records that a + gap <= b. */
void order_add(struct terms *terms, fact_vec *facts, term_id a, int64_t gap, term_id b,
               struct fact_source source);
/* Appends the bounds that `target` will have once it is given `value`. */
void order_bounds(struct terms *terms, const fact_vec *facts, term_id target, term_id value,
                  struct fact_source source, fact_vec *bounds);

#endif
