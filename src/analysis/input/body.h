/* The stores of one function, by the cell that each may change.
 *
 * A cell is a variable, or one field of all the objects that a group of variables leads to. Variables are in
 * one group if one may lead to the other's objects. A cell has a value at each depth: depth 0 is a number,
 * where a pointer or iterator points, or a container's size and keys; depth 1 is the same for what it points
 * to or holds, and so on. The fields of the standard library's classes are not told apart. */
#ifndef GIMLET_ANALYSIS_INPUT_BODY_H
#define GIMLET_ANALYSIS_INPUT_BODY_H

#include "analysis/control.h"
#include "analysis/input/callees.h"
#include "analysis/input/fields.h"

/* The last stands for all that lies deeper too. */
enum { DEEPEST = 3, ALL_DEPTHS = (2 << DEEPEST) - 1 };

typedef uint32_t variable_id; /* in a body */

enum { RESULT_VARIABLE = 0 };

/* Where an expression's value lies: its depth d is the cell's depth d + level. An address has level -1. */
struct cell_path {
    variable_id variable; /* NO_ID if there is none */
    field_id field;       /* NO_ID for the variable itself */
    int level;
};

struct data_variable {
    decl_id decl;
    uint32_t parameter;    /* or NO_ID */
    symbol_id global;      /* or NO_ID */
    variable_id group;     /* the first of its group */
    block_id scope;        /* dominates each mention */
    uint32_t last_mention; /* a position */
    uint32_t lifetime;     /* the time until which it, or a copy, may be followed to what it points to */
    block_id group_scope;  /* the same for all of a group, in its first */
    uint32_t group_last_mention;
    bool is_own_object; /* the first parameter, or the address of a part of what that points to */
};

/* The objects of a variable's group that this type leads to may be reached from elsewhere than the function's
 * parameters. */
struct opening {
    variable_id variable;
    type_id type; /* 0 for all */
};

enum store_kind {
    STORE_VALUE,      /* an assignment or a return */
    STORE_RESULT,     /* of a call */
    STORE_BY_LIBRARY, /* through `argument` */
    STORE_UNSEEN,     /* the address is kept out of view */
    /* For these, the storage is that of a pointer, and the stores through a copy of it count. */
    STORE_BY_CALLEE, /* the copy is the parameter for `argument` */
    STORE_BY_ALIAS,  /* the copy is in `alias` */
    /* A call that is handed a group's objects, or returns them, may store in any field. */
    STORE_IN_CALL,
};

struct cell_store {
    struct cell_path storage;
    uint32_t position;
    enum store_kind kind;
    uint32_t argument;
    struct cell_path alias;
};

struct data_body {
    struct bodies *bodies;
    definition_id definition;
    const struct unit *unit;
    unit_id unit_index;
    decl_id decl;
    struct control control;
    VEC(struct data_variable) variables;
    VEC(struct opening) openings;
    struct map variable_ids;       /* by decl */
    VEC(struct cell_store) stores; /* by cell, then by position */
    uint32_t *first_stores;        /* by cell, and one more */
};

struct bodies {
    struct linkage *linkage;
    struct data_callees callees;
    VEC(struct data_body *) all;
    struct map ids;
    struct fields fields;
};

/* Builds it if need be. The result lasts until `bodies_forget`; a rebuilt one has the same ids. */
const struct data_body *data_body_get(struct bodies *bodies, definition_id definition);
void bodies_forget(struct bodies *bodies);
void bodies_free(struct bodies *bodies);

/* Whether others may store to a field of the objects that a variable leads to. */
bool group_is_open(const struct data_body *body, variable_id variable, field_id field);
/* The storage that a synonym stands for; NULL for any other expression. */
const struct gim_node *synonym_meaning(const struct unit *unit, const struct gim_node *node);
/* Of an lvalue, or of a pointer that is computed from one. */
struct cell_path storage_of(const struct data_body *body, const struct gim_node *expression);
/* What a `return` hands back lies this much deeper than its operand. */
int returned_level(const struct data_body *body, const struct gim_node *statement);

static inline const struct gim_node *body_statement(const struct data_body *body, uint32_t position)
{
    return node_operand(body->unit, body->control.cfg.statements, position);
}

static inline uint32_t body_length(const struct data_body *body)
{
    return body->control.cfg.statements->operand_count;
}

static inline const struct data_callee *body_callee(const struct data_body *body, uint32_t position)
{
    return data_callee_of(&body->bodies->callees, body->unit_index, body_statement(body, position));
}

/* Indexes `first_stores`. All fields of a group are one list. */
static inline uint32_t variable_cell(variable_id variable)
{
    return 2 * variable;
}

static inline uint32_t group_cell(const struct data_body *body, variable_id variable)
{
    return 2 * body->variables.items[variable].group + 1;
}

static inline uint32_t store_cell(const struct data_body *body, const struct cell_store *store)
{
    return store->storage.field != NO_ID || store->kind == STORE_IN_CALL
               ? group_cell(body, store->storage.variable)
               : variable_cell(store->storage.variable);
}

/* stores.c */
bool points_to_mutable(const struct unit *unit, type_id type);
void find_stores(struct data_body *body);

#endif
