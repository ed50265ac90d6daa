/* The types that can hold something to call, an exception or a stream. Only those are worth following. */
#ifndef GIMLET_ANALYSIS_POINTERS_CARRIERS_H
#define GIMLET_ANALYSIS_POINTERS_CARRIERS_H

#include "graph/link/link.h"

/* A cache for one linkage. A zeroed one is empty. */
struct carriers {
    VEC(struct unit_carriers *) units;
};

bool type_carries(struct carriers *carriers, const struct linkage *linkage, unit_id unit, type_id type);
/* By its parameters, its result or its template arguments. */
bool function_carries(struct carriers *carriers, const struct linkage *linkage, unit_id unit, decl_id decl);
void carriers_free(struct carriers *carriers);

bool type_is_standard(const struct unit *unit, type_id type);
bool type_is_stream(const struct linkage *linkage, unit_id unit, type_id type);
bool type_is_std_function(const struct unit *unit, type_id type);
bool type_is_polymorphic(const struct unit *unit, type_id type);

#endif
