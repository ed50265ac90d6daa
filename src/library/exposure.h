/* What code out of view can get at, once it is called with some arguments: by their types, the functions that
 * it may call and the classes whose virtual functions it may. */
#ifndef GIMLET_LIBRARY_EXPOSURE_H
#define GIMLET_LIBRARY_EXPOSURE_H

#include "graph/calls/targets.h"
#include "library/library.h"

struct exposed_pointer {
    uint32_t set;
    uint32_t slot;       /* of a field, as if its struct were a vtable; else NO_ID */
    bool may_be_foreign; /* that code can put its own function there */
};

struct exposed_class {
    uint64_t identity;
    uint32_t slot_count; /* at most */
};

struct exposed_type {
    unit_id unit;
    type_id type;
};

/* Set the first three, and zero the rest. */
struct exposure {
    struct call_targets *targets;
    struct library *library;
    bool is_shallow; /* only the arguments themselves, and not what their fields lead to */
    id_vec functions;
    VEC(struct exposed_pointer) pointers;
    VEC(struct exposed_class) classes;
    struct map seen, class_ids;
    VEC(struct exposed_type) pending;
};

void expose_call_argument(struct exposure *exposure, unit_id unit, const struct gim_node *call,
                          uint32_t index);
/* Its arguments and its result. */
void expose_call(struct exposure *exposure, unit_id unit, const struct gim_node *call);
/* A function that such code supplies, with its parameters and its result. */
void expose_function_type(struct exposure *exposure, unit_id unit, type_id function);
/* A global's type, or the parameters and result of a function that such code calls. */
void expose_symbol(struct exposure *exposure, symbol_id symbol);
/* Adds what the virtual functions of the exposed classes take and return. Ask only after this. */
void exposure_complete(struct exposure *exposure);
void exposure_free(struct exposure *exposure);

/* Each appends symbols, which may repeat. The slot NO_ID stands for any. */
void exposed_functions(const struct exposure *exposure, id_vec *symbols);
void exposed_slot(const struct exposure *exposure, uint32_t slot, id_vec *symbols);

static inline bool class_is_exposed(const struct exposure *exposure, uint64_t identity)
{
    return map_get(&exposure->class_ids, identity) != NO_ID;
}

#endif
