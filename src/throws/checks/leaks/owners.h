/* Spares the walk the callers that only pass a standard smart pointer on: it cannot lose what it owns. */
#ifndef GIMLET_THROWS_CHECKS_LEAKS_OWNERS_H
#define GIMLET_THROWS_CHECKS_LEAKS_OWNERS_H

#include "library/library.h"
#include "throws/checks/leaks/body.h"
#include "throws/checks/leaks/memory.h"

/* Whether a fact at an exit of the outermost function lies in a smart pointer. A wrong "no" only costs
 * time. */
bool is_in_smart_pointer(struct library *library, const struct body *body, const struct leak_fact *fact);
/* Whether a function's own statements can take a resource out of its smart pointer. */
bool calls_release(struct library *library, const struct linkage *linkage, definition_id definition);

#endif
