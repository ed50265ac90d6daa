/* The program as `allocs` looks at it: functions, their calls, and who stores what where. */
#ifndef GIMLET_ALLOCS_CODE_H
#define GIMLET_ALLOCS_CODE_H

#include "allocs/sizes/size.h"
#include "graph/cfg.h"
#include "graph/link/program.h"
#include "library/library.h"

typedef uint32_t position_id; /* an index into a function's statements */

struct function {
    uint32_t id; /* in `code.functions` */
    definition_id definition;
    unit_id unit_index;
    decl_id decl;
    const struct unit *unit;
    struct cfg cfg;
    block_id *blocks;  /* for each position; NO_ID for code that cannot run */
    uint64_t *targets; /* for each position: the fingerprint of what it assigns, or 0 */
    id_vec callers;    /* in `code.calls` */
    uint32_t first_call, call_count;
    const struct allocator *wrapper; /* what it was found to be, or NULL */
    budget_set wrapper_spent;        /* if these leave that in doubt */
    const char *refusal;             /* why it is no wrapper, though it hands a block back; or NULL */
    bool appends;                    /* so a sizeof that it is passed is not its block's type */
};

struct allocs_callee {
    symbol_id symbol;
    struct function *function; /* NULL without a body */
};

struct allocs_call {
    struct function *caller;
    position_id position;
    const struct gim_node *node;
    uint32_t first_callee, callee_count;
};

/* A value that is stored in a field or a global: by a statement, or with no function by an initialiser. */
struct store {
    struct function *function;
    unit_id unit_index;
    position_id position;
    const struct gim_node *value;
};

/* A pointer type that what a `void *` field or global holds is converted to. */
struct code_reading {
    unit_id unit_index;
    type_id type;
    location_id location;
};

struct code {
    struct linkage *linkage;
    struct library *library;
    struct c_types types;
    struct arena arena;
    VEC(struct function *) functions;
    VEC(struct allocs_call) calls;
    VEC(struct allocs_callee) callees;
    VEC(struct store) stores;
    VEC(struct code_reading) readings;
    struct map calls_by_node;
    struct multimap stores_by_key, readings_by_key;
    struct map subscripted; /* the keys of pointers that are subscripted somewhere */

    /* Dataflow solutions, by block. Each is made when a function's lvalue or counter is first asked about. */
    struct map definition_ids, counter_ids;
    VEC(const uint32_t *) definitions;
    struct multimap merges; /* of sets of definitions */
    VEC(const struct counter_test *) counter_tests;
};

void code_init(struct code *code, struct linkage *linkage, const struct program_set *programs,
               struct library *library);
void code_free(struct code *code);
/* stores.c */
void code_index_stores(struct code *code);
/* Names a field, whatever object it is in, or a global, across units; 0 for other storage. With `of_object`,
 * names the field of one global object. */
uint64_t storage_key(const struct code *code, unit_id unit_index, const struct gim_node *storage,
                     bool of_object);

static inline const struct gim_node *function_statement(const struct function *function, position_id position)
{
    return node_operand(function->unit, function->cfg.statements, position);
}

static inline const struct allocs_call *code_call(const struct code *code, const struct gim_node *node)
{
    uint32_t id = map_get(&code->calls_by_node, (uintptr_t)node);
    return id == NO_ID ? NULL : &code->calls.items[id];
}

/* The only function that a call can reach, if it has a body; else NULL. */
struct function *call_body(const struct code *code, const struct allocs_call *call);
/* The name of a direct callee, without "__builtin_"; else "". */
const char *call_name(const struct unit *unit, const struct gim_node *call);
/* Of a statement that may be no call at all. */
bool call_has_role(const struct code *code, const struct unit *unit, const struct gim_node *statement,
                   enum library_role role);
/* A parameter's index, or NO_ID. */
uint32_t parameter_index(const struct function *function, const struct gim_node *node);

/* expressions.c */
const struct gim_node *without_conversions(const struct unit *unit, const struct gim_node *node);
/* Equal for equal expressions of one unit, casts aside. Never 0. */
uint64_t node_fingerprint(const struct unit *unit, const struct gim_node *node);
bool node_mentions(const struct unit *unit, const struct gim_node *node, decl_id decl);
/* The name of a variable, or of the last field in a path; "" if there is none. */
const char *storage_name(const struct unit *unit, const struct gim_node *storage);

#endif
