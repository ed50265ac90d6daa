/* Sets of what a pointer may hold, and inclusion rules between them (Andersen's analysis).
 * Whatever is lost sight of has escaped: ANYWHERE stands for all of that, so it is always a safe answer. */
#ifndef GIMLET_ANALYSIS_POINTERS_SETS_H
#define GIMLET_ANALYSIS_POINTERS_SETS_H

#include "base/map.h"

/* Both an object and its only location. */
enum { ANYWHERE = 0 };
/* Sets: one that stays empty, one that holds ANYWHERE, and one through which all that is added escapes. */
enum { SET_NOTHING, SET_UNKNOWN, SET_ESCAPE };

/* All elements of an array share the offsets of its first. The flags select cells beside the real one. */
enum { ANY_OFFSET = 1 << 24, CELL_VTABLE = 1 << 25, CELL_MOVED_FROM = 1 << 26 };

enum object_kind { OBJECT_MEMORY, OBJECT_FUNCTION, OBJECT_VTABLE, OBJECT_EXCEPTION, OBJECT_NO_TARGET };

struct pointer_object {
    enum object_kind kind;
    uint32_t symbol; /* of a function or a vtable */
    uint32_t first_cell;
    bool has_escaped, is_masked, is_users_variable;
};

struct pointee {
    uint32_t object;
    int32_t offset;
};

enum rule_kind {
    RULE_COPY,   /* `other` holds what the set holds */
    RULE_SHIFT,  /* `other` holds the same, `offset` bytes further */
    RULE_LOAD,   /* `other` holds what is at `offset` from there */
    RULE_STORE,  /* the reverse */
    RULE_NOTIFY, /* `other` and `offset` are the owner's */
};

struct pointer_rule {
    enum rule_kind kind;
    uint32_t other;
    int32_t offset;
    uint32_t next;
};

struct pointer_set {
    id_vec locations;
    uint32_t done; /* how many of them the rules have seen */
    uint32_t first_rule;
    bool has_anywhere;
};

struct pointer_cell {
    uint32_t set, next;
    int32_t offset;
};

struct pointer_sets {
    VEC(struct pointer_object) objects;
    VEC(struct pointee) locations;
    VEC(struct pointer_set) sets;
    VEC(struct pointer_rule) rules;
    VEC(struct pointer_cell) cells;
    struct map location_ids, cell_ids;
    id_vec changed, escaping;
    uint32_t stray_vtables; /* the set of those that were stored ANYWHERE */
    void (*notify)(void *context, struct pointer_rule rule, uint32_t location);
    void (*escape_function)(void *context, uint32_t symbol);
    void *context;
};

/* The callbacks are set already. */
void sets_init(struct pointer_sets *sets);
void sets_free(struct pointer_sets *sets);
/* Applies the rules until nothing changes. */
void sets_solve(struct pointer_sets *sets);

uint32_t sets_new(struct pointer_sets *sets);
uint32_t sets_new_object(struct pointer_sets *sets, enum object_kind kind, uint32_t symbol);
uint32_t sets_location(struct pointer_sets *sets, uint32_t object, int64_t offset);
/* A new set that holds one location. */
uint32_t sets_of(struct pointer_sets *sets, uint32_t object, int64_t offset);
/* The set of what is stored at `offset` from a location. */
uint32_t sets_cell(struct pointer_sets *sets, uint32_t location, int32_t offset);
void sets_add(struct pointer_sets *sets, uint32_t set, uint32_t location);
void sets_rule(struct pointer_sets *sets, uint32_t set, enum rule_kind kind, uint32_t other, int64_t offset);
/* A new set, defined by a rule. */
uint32_t sets_derive(struct pointer_sets *sets, uint32_t set, enum rule_kind kind, int64_t offset);

static inline void sets_copy(struct pointer_sets *sets, uint32_t from, uint32_t to)
{
    sets_rule(sets, from, RULE_COPY, to, 0);
}

static inline struct pointer_object *location_object(const struct pointer_sets *sets, uint32_t location)
{
    return &sets->objects.items[sets->locations.items[location].object];
}

#endif
