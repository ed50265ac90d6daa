/* Sets of what a pointer may hold, and inclusion rules between them (Andersen's analysis).
 * Whatever is lost sight of has escaped: ANYWHERE stands for all of that, so it is always a safe answer. */
#ifndef GIMLET_ANALYSIS_POINTERS_SETS_H
#define GIMLET_ANALYSIS_POINTERS_SETS_H

#include "analysis/budgets.h"
#include "graph/link/link.h"

typedef uint32_t set_id, object_id, pointee_id;

/* Both an object and its only pointee. */
enum { ANYWHERE = 0 };
/* Sets: one that stays empty, one that holds ANYWHERE, and one through which all that is added escapes. */
enum { SET_NOTHING, SET_UNKNOWN, SET_ESCAPE };

/* All items of an array share the offsets of its first. The flags select cells beside the real one. */
enum { ANY_OFFSET = 1 << 24, CELL_VTABLE = 1 << 25, CELL_MOVED_FROM = 1 << 26 };

enum pointee_kind { OBJECT_MEMORY, OBJECT_FUNCTION, OBJECT_VTABLE, OBJECT_EXCEPTION, OBJECT_NO_TARGET };

/* What lies in item N of a short array is kept in the Nth twin of the object, where N is the first index on
 * the way there that is not 0. An access whose index is not known goes to the object and all its twins. */
struct pointer_object {
    enum pointee_kind kind;
    symbol_id symbol; /* of a function or a vtable */
    uint32_t first_cell;
    set_id family;  /* the object, and then its twins; SET_NOTHING until it is asked for */
    uint32_t owner; /* of its cells */
    bool has_escaped, is_masked, is_users_variable, is_twin;
    bool is_tied; /* to a stream with a mask */
};

struct pointee {
    object_id object;
    int32_t offset;
};

enum rule_kind {
    RULE_COPY,   /* `other` holds what the set holds */
    RULE_SHIFT,  /* `other` holds the same, `offset` bytes further */
    RULE_ITEM,   /* `other` holds the same, in item `offset` of an array */
    RULE_STEP,   /* likewise, in any item */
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
    id_vec pointees;
    uint32_t done; /* how many of them the rules have seen */
    uint32_t first_rule;
    uint32_t owner;
    bool has_anywhere;
};

struct pointer_cell {
    set_id set;
    uint32_t next;
    int32_t offset;
};

struct pointer_sets {
    VEC(struct pointer_object) objects;
    VEC(struct pointee) pointees;
    VEC(struct pointer_set) sets;
    VEC(struct pointer_rule) rules;
    VEC(struct pointer_cell) cells;
    struct map pointee_ids, cell_ids, twins;
    id_vec changed, escaping;
    set_id stray_vtables; /* the set of those that were stored ANYWHERE */
    void (*notify)(void *context, struct pointer_rule rule, pointee_id pointee);
    void (*escape_function)(void *context, symbol_id symbol);
    void (*overflow)(void *context, set_id set, pointee_id refused, enum budget budget);
    void *context;
    uint32_t owner; /* given to new sets and objects, to say later where a set ran full */
};

/* The callbacks are set already. */
void sets_init(struct pointer_sets *sets);
void sets_free(struct pointer_sets *sets);
/* Applies the rules until nothing changes. */
void sets_solve(struct pointer_sets *sets);

set_id sets_new(struct pointer_sets *sets);
object_id sets_new_object(struct pointer_sets *sets, enum pointee_kind kind, symbol_id symbol);
pointee_id sets_pointee(struct pointer_sets *sets, object_id object, int64_t offset);
/* A new set that holds one pointee. */
set_id sets_of(struct pointer_sets *sets, object_id object, int64_t offset);
/* The set of what is stored at `offset` from a pointee. */
set_id sets_cell(struct pointer_sets *sets, pointee_id pointee, int32_t offset);
void sets_add(struct pointer_sets *sets, set_id set, pointee_id pointee);
void sets_rule(struct pointer_sets *sets, set_id set, enum rule_kind kind, uint32_t other, int64_t offset);
/* A new set, defined by a rule. */
set_id sets_derive(struct pointer_sets *sets, set_id set, enum rule_kind kind, int64_t offset);

static inline void sets_copy(struct pointer_sets *sets, set_id from, set_id to)
{
    sets_rule(sets, from, RULE_COPY, to, 0);
}

static inline struct pointer_object *pointee_object(const struct pointer_sets *sets, pointee_id pointee)
{
    return &sets->objects.items[sets->pointees.items[pointee].object];
}

#endif
