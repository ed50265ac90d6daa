/* What one path knows about memory, while it follows one resource: who points to it, and a few flags. */
#ifndef GIMLET_THROWS_CHECKS_LEAKS_MEMORY_H
#define GIMLET_THROWS_CHECKS_LEAKS_MEMORY_H

#include "analysis/budgets.h"
#include "base/vec.h"
#include "graph/format.h"

#include <assert.h>

/* An object is a variable of the call at some depth, that call's result (decl 0), or what a parameter of the
 * outermost function points to. */
typedef uint32_t leak_object_id;
enum { DEPTH_MASK = 31, OBJECT_IS_OUTSIDE = 32, OBJECT_DECL_SHIFT = 6 };
static_assert((int)LIMIT_LEAK_CALL_DEPTH <= DEPTH_MASK, "an object has room for every depth");

static inline leak_object_id object_of(decl_id decl, uint32_t depth)
{
    return decl << OBJECT_DECL_SHIFT | depth;
}

enum leak_value_kind {
    VALUE_UNKNOWN,
    VALUE_INTEGER,  /* `object` is 1 for a status, else 0 */
    VALUE_FUNCTION, /* `object` is its symbol */
    VALUE_ADDRESS,  /* `number` bytes into `object` */
    VALUE_RESOURCE,
    VALUE_PART,       /* a pointer into the resource, or its `this`: keeping that need not mean owning it */
    VALUE_SPARE_TEST, /* the outcome of a test beyond the budget, which does not tell paths apart */
};

struct value {
    enum leak_value_kind kind;
    uint32_t object;
    int32_t number;
};

static inline bool is_resource(struct value value)
{
    return value.kind == VALUE_RESOURCE || value.kind == VALUE_PART;
}

/* An integer that may say whether the allocation succeeded. It is kept in any variable, and followed into
 * callees, since what they throw for a failure loses nothing. */
static inline bool is_status(struct value value)
{
    return value.kind == VALUE_INTEGER && value.object;
}

static inline struct value as_status(struct value value)
{
    return value.kind == VALUE_INTEGER ? (struct value){VALUE_INTEGER, 1, value.number} : value;
}

/* Offsets that are no position. Those below them name the outcomes of tests. */
enum { OFFSET_UNKNOWN = -1, OFFSET_EXPOSED = -2, OFFSET_FIRST_TEST = -3 };
enum { WHOLE_OBJECT = INT32_MAX };

struct leak_fact {
    leak_object_id object;
    int32_t offset;
    struct value value;
};

enum phase {
    PHASE_BEFORE,
    PHASE_HELD,
    PHASE_SETTLED,   /* released or handed over */
    PHASE_ABANDONED, /* too much to know */
};

/* Who else may own the resource by now. */
enum escape_state {
    ESCAPE_NONE,
    ESCAPE_LENT,    /* to code out of view */
    ESCAPE_OFFERED, /* to a callee that keeps or releases it on some paths */
    ESCAPE_STATE_COUNT
};

struct leak_memory {
    enum phase phase;
    enum escape_state escape_state;
    uint32_t constructor; /* the symbol that made the resource an object of its class, plus 1; else 0 */
    uint32_t count;
    struct leak_fact facts[LIMIT_LEAK_FACTS]; /* by object, then offset */
};

static inline void cells_note_escape(struct leak_memory *memory, enum escape_state escape_state)
{
    memory->escape_state = MAX(memory->escape_state, escape_state);
}

/* There is room for as many objects as there can be facts, and for all that those lead to. */
struct object_set {
    uint32_t count;
    leak_object_id items[2 * LIMIT_LEAK_FACTS];
};

bool objects_contain(const struct object_set *set, leak_object_id object);
void objects_add(struct object_set *set, leak_object_id object);

struct value cells_get(const struct leak_memory *memory, leak_object_id object, int32_t offset);
void cells_set(struct leak_memory *memory, struct leak_fact fact);

/* These take any value as the address. What is stored where no fact can follow it escapes. */
struct value cells_load(struct leak_memory *memory, struct value address);
void cells_store(struct leak_memory *memory, struct value address, struct value value);
void cells_clear(struct leak_memory *memory, struct value address, int32_t size);
void cells_copy(struct leak_memory *memory, struct value to, struct value from, int32_t size);
/* From now on, code that is not followed can get at the value. */
void cells_escape(struct leak_memory *memory, struct value value);

/* Adds every object that the set's objects lead to. */
void cells_close(const struct leak_memory *memory, struct object_set *set);
/* Whether one of the objects points to the resource; any object at all if `set` is NULL. */
bool cells_holds(const struct leak_memory *memory, const struct object_set *set);
/* Whether anything but integers is known in the bytes from an address on. */
bool cells_has_pointers(const struct leak_memory *memory, struct value address, int32_t size);
/* Drops the facts about all other objects, into `rest` unless that is NULL. */
void cells_restrict(struct leak_memory *memory, const struct object_set *set, struct leak_memory *rest);
void cells_forget_integers(struct leak_memory *memory, const struct object_set *set);
uint64_t cells_hash(const struct leak_memory *memory);

#endif
