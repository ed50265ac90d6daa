/* What the types of pointers tell. GIMPLE drops casts between pointers, so a conversion shows only where a
 * value meets a variable, a parameter or an access of another type. */
#ifndef GIMLET_ANALYSIS_MEMORY_POINTEES_H
#define GIMLET_ANALYSIS_MEMORY_POINTEES_H

#include "analysis/memory/regions.h"

/* What a pointer or reference to data leads to, with its qualifiers; else 0. */
type_id pointee_of(const struct unit *unit, type_id pointer);
bool pointee_is_const(const struct unit *unit, type_id pointee);
/* Behind typedefs, qualifiers and arrays. */
type_id pointee_item(const struct unit *unit, type_id pointee);
/* A struct or union that is no leaf, or an array of them. */
bool pointee_is_record(struct regions *regions, const struct unit *unit, type_id pointee);
/* For a pointee that is no record. `void` counts as characters. */
region_kind pointee_kind(struct regions *regions, const struct unit *unit, type_id pointee);
/* A variable that only its name can reach. */
bool variable_is_register(const struct unit *unit, const struct gim_node *node);
/* The subject of an lvalue, without the indices into it. */
const struct gim_node *lvalue_array(struct regions *regions, const struct unit *unit,
                                    const struct gim_node *lvalue);

/* The variable, the literal or the OP_MEMORY that it lies in. */
const struct gim_node *lvalue_root(struct regions *regions, const struct unit *unit,
                                   const struct gim_node *lvalue);

/* A field, or else any memory, that holds a pointer to leaves or to `void`. */
struct leaf_pointer {
    region_owner owner;
    type_id pointee;
};

/* What lies behind the pointers in objects. Zero it, and walk one or more types. */
struct pointee_walk {
    bool follows_const;
    bool stays_in_library; /* it enters no class but those of the C++ library, and lists no elements */
    id_vec objects;        /* region sets */
    VEC(struct leaf_pointer) pointers; /* of the last walk */
    struct map seen;
};

/* The object of that type itself is not listed, but its containers' elements are. */
void pointee_walk(struct pointee_walk *out, struct regions *regions, const struct unit *unit, type_id type);
void pointee_walk_free(struct pointee_walk *walk);

#endif
