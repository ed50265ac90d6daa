/* A std::variant loses its value only if an exception interrupts the construction of an alternative. */
#ifndef GIMLET_THROWS_CHECKS_VALUELESS_H
#define GIMLET_THROWS_CHECKS_VALUELESS_H

#include "graph/calls/reach.h"
#include "library/library.h"

/* Whether replacing some variant's value can run code of the user's that may throw. */
bool program_may_leave_valueless(struct library *library, const struct program *program,
                                 const struct reach *reach);

/* Whether a statement of `function` is the standard library's own std::get, which checks the index first. */
bool gets_own_alternative(struct library *library, const struct unit *unit, uint32_t function,
                          const struct gim_node *call);

#endif
