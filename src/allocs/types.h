/* C types across units, with typedefs resolved and qualifiers dropped. Id 0 is "no type". */
#ifndef GIMLET_ALLOCS_TYPES_H
#define GIMLET_ALLOCS_TYPES_H

#include "allocs/spent.h"
#include "base/names.h"
#include "graph/unit.h"

typedef uint32_t c_type_id;

struct c_type {
    const char *name;
    int64_t bytes; /* -1 if it is incomplete */
    const struct unit *unit;
    const struct gim_type *entry;
};

struct c_types {
    VEC(struct c_type) types;
    struct names keys;
    struct map by_record;
    budget_set spent; /* by the searches of members since it was last cleared */
};

void c_types_init(struct c_types *types);
c_type_id c_type_of(struct c_types *types, const struct unit *unit, type_id type);
/* With the typedef names that the source used. It lasts as long as the table. */
const char *c_type_spelling(struct c_types *types, const struct unit *unit, type_id type);
void c_types_free(struct c_types *types);

static inline const struct c_type *c_type(const struct c_types *types, c_type_id id)
{
    return &types->types.items[id];
}

static inline enum gim_type_kind c_type_kind(const struct c_types *types, c_type_id id)
{
    return id ? (enum gim_type_kind)c_type(types, id)->entry->kind : TYPE_NONE;
}

/* An array's element or a pointer's target; else 0. */
c_type_id c_type_target(struct c_types *types, c_type_id id);
/* The type itself, or for an array of any rank, its element. */
c_type_id c_type_innermost(struct c_types *types, c_type_id id);
bool c_type_is_byte(const struct c_types *types, c_type_id id);
bool c_type_is_record(const struct c_types *types, c_type_id id);
/* Whether an `outer` starts with an `inner`: as itself, an element, a first member or a union's member. */
bool c_type_starts_with(struct c_types *types, c_type_id outer, c_type_id inner);
/* Whether a struct repeats a smaller one's members at its start, as C spells a base class. */
bool c_type_extends(struct c_types *types, c_type_id derived, c_type_id base);
/* The element of the array that a struct ends with, if that is flexible or of one element; else 0. */
c_type_id c_type_tail(struct c_types *types, c_type_id id);

#endif
