/* While a base class's constructor or destructor runs, the object has that class's virtual functions. */
#ifndef GIMLET_GRAPH_CALLS_CONSTRUCTION_H
#define GIMLET_GRAPH_CALLS_CONSTRUCTION_H

#include "graph/link/program.h"

/* Helpers nested deeper than `depth` are taken to make a virtual call. */
struct construction_limit {
    unsigned depth;
    id_vec exceeded; /* the constructors and destructors for which that decided; they may repeat */
};

/* False only if no virtual call can be made on `this` while the constructor or destructor runs. */
bool construction_may_dispatch(const struct program *program, definition_id definition,
                               struct construction_limit *limit);
/* Whether storage is the vtable pointer of `this` or of one of its bases. */
bool construction_is_own_storage(const struct unit *unit, uint32_t function, const struct gim_node *storage);

#endif
