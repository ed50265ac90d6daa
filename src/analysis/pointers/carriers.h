/* The types that can hold something to call, an exception or a stream. Only those are worth following. */
#ifndef GIMLET_ANALYSIS_POINTERS_CARRIERS_H
#define GIMLET_ANALYSIS_POINTERS_CARRIERS_H

#include "library/library.h"

/* A cache for one linkage. Set `library`, and zero the rest. */
struct carriers {
    struct library *library;
    VEC(struct unit_carriers *) units;
};

bool type_carries(struct carriers *carriers, const struct linkage *linkage, unit_id unit, type_id type);
/* By its parameters, its result or its template arguments. */
bool function_carries(struct carriers *carriers, const struct linkage *linkage, unit_id unit, decl_id decl);
void carriers_free(struct carriers *carriers);

bool type_is_polymorphic(const struct unit *unit, type_id type);

#endif
