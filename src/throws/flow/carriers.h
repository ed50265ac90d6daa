/* The types that can hold something to call, an exception or a stream. Only those are worth following. */
#ifndef GIMLET_THROWS_FLOW_CARRIERS_H
#define GIMLET_THROWS_FLOW_CARRIERS_H

#include "graph/link.h"

/* A cache for one linkage. A zeroed one is empty. */
struct carriers {
    VEC(struct unit_carriers *) units;
};

bool type_carries(struct carriers *carriers, const struct linkage *linkage, uint32_t unit, uint32_t type);
/* By its parameters, its result or its template arguments. */
bool function_carries(struct carriers *carriers, const struct linkage *linkage, uint32_t unit, uint32_t decl);
void carriers_free(struct carriers *carriers);

bool type_is_standard(const struct unit *unit, uint32_t type);
bool type_is_stream(const struct linkage *linkage, uint32_t unit, uint32_t type);
bool type_is_std_function(const struct unit *unit, uint32_t type);
bool type_is_polymorphic(const struct unit *unit, uint32_t type);

#endif
