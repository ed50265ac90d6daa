/* Proves inequalities between terms, taking account of wrapping and of conversions. */
#ifndef GIMLET_THROWS_CHECKS_GUARDS_ORDER_H
#define GIMLET_THROWS_CHECKS_GUARDS_ORDER_H

#include "throws/checks/guards/facts.h"

/* More than any container holds, and far from wrapping. */
#define ORDER_LARGE (INT64_C(1) << 58)

/* Whether a + gap <= b. `source`, which may be NULL, gets that of the last fact in the proof, if any. */
bool order_holds(struct terms *terms, const fact_vec *facts, uint32_t a, int64_t gap, uint32_t b,
                 struct fact_source *source);
/* Records that a + gap <= b. */
void order_add(struct terms *terms, fact_vec *facts, uint32_t a, int64_t gap, uint32_t b,
               struct fact_source source);
/* Appends the bounds that `target` will have once it is given `value`. */
void order_bounds(struct terms *terms, const fact_vec *facts, uint32_t target, uint32_t value,
                  struct fact_source source, fact_vec *bounds);

#endif
