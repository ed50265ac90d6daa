/* A routine on its way back to source: blocks of statements over expression trees.
 * It starts as a copy of the GIMPLE, and each stage rewrites it in place.
 * Some operations and keywords belong to one language, but nothing here acts on their meaning.
 * Everything lives in the routine's arena or vectors, and goes with routine_free. */
#ifndef GIMLET_RECOVER_IR_IR_H
#define GIMLET_RECOVER_IR_IR_H

#include "base/arena.h"
#include "base/map.h"
#include "graph/unit.h"
#include "recover/ir/keywords.h"

#include <stdio.h>

enum value_kind {
    VALUE_VOID,
    VALUE_LOGICAL,
    VALUE_INTEGER,
    VALUE_UNSIGNED,
    VALUE_REAL,
    VALUE_COMPLEX,
    VALUE_TEXT, /* a character string of any length */
    VALUE_POINTER,
    VALUE_OTHER, /* records, arrays, functions: see `id` */
};

struct value_type {
    enum value_kind kind;
    uint32_t bytes; /* 0 if not known */
    uint32_t id;    /* the unit's type, resolved; 0 for one that a stage made up */
};

enum storage { STORAGE_LOCAL, STORAGE_PARAMETER, STORAGE_STATIC, STORAGE_EXTERNAL, STORAGE_FUNCTION };

struct variable {
    const char *name; /* as the compiler has it; "" if it has none */
    uint32_t id;      /* its index in the routine */
    decl_id decl;     /* 0 for one that a stage made up */
    struct value_type type;
    enum storage storage;
    bool is_temporary;       /* the compiler's own, so it may be folded or dropped */
    bool is_intermediate;    /* a temporary that only carries a value inside one expression, until folding */
    bool is_carrier;         /* of a PHI: see ssa.h */
    struct variable *origin; /* what a temporary is a version of, or NULL */
    bool has_fixed_target;   /* a parameter that points to a scalar that never changes */
    bool is_addressed;
    bool is_needed; /* a temporary that a declaration still depends on, so it is not swept */
    bool is_kept;   /* a temporary that must not be folded; it is still dropped if nothing uses it */

    /* Set by routine_count. */
    uint32_t definitions, uses;
    struct statement *definition; /* the last of them */

    struct expr *leaf; /* lift.c's */
    void *symbol;      /* the target language's */
};

/* Operations beyond GIMPLE's. Of those, OP_DECL has `variable`, OP_FIELD has the member in `integer`,
 * OP_CALL has the callee and then the arguments, and OP_STRING has `text` and its length in `integer`. */
enum {
    EXPR_AND = GIM_OP_COUNT, /* of logical values */
    EXPR_OR,
    EXPR_BOXED,      /* the address of a copy of a value; a string's has its length too */
    EXPR_TEXT,       /* the string at an address: address, length */
    EXPR_CONCAT,     /* two strings */
    EXPR_POWER,      /* base, exponent */
    EXPR_INTRINSIC,  /* a function of the language, named by `text`: its arguments */
    EXPR_ELEMENT,    /* array, subscripts */
    EXPR_SUBSTRING,  /* string, RANGE */
    EXPR_RANGE,      /* first?, last?, stride?; an absent one is NULL */
    EXPR_IMPLIED_DO, /* LIST of items, variable, first, last, step? */
    EXPR_NAMED,      /* `text`=operand */
    EXPR_WORD,       /* `text`, as it is */
    EXPR_FORMAT,     /* the label of a FORMAT statement with this `text` and length `integer` */
    /* `text`, then a label: that of `block`, or without one, of successor number `integer`. */
    EXPR_LABEL,
    /* C's operations with side effects. */
    EXPR_ASSIGN,  /* target, value */
    EXPR_POSTFIX, /* target; `text` is ++ or -- */
    EXPR_COMMA,
    EXPR_OP_COUNT,
};

/* Trees are never changed once made, so they may share parts. After folding, one node in two places means
 * that the compiler computed the value once. */
struct expr {
    unsigned op;
    struct value_type type;
    uint32_t count;
    struct expr **operands;
    struct variable *variable;
    int64_t integer;
    const char *text; /* also OP_REAL's hexadecimal, OP_INTERNAL's name and OP_OPAQUE's reason */
    struct block *block;
    uint32_t order;     /* when the compiler evaluated it, if it was a temporary; else 0 */
    bool has_call;      /* somewhere in the tree, to a function that may have side effects */
    bool has_effect;    /* it counts as such a call itself: a volatile access, for one */
    uint16_t flags;     /* those of its node in the unit */
    uint32_t signature; /* of a call: the type that it takes its callee to have */
    bool is_raised;     /* already in the target language's terms */
    uint32_t visit;     /* scratch for one walk: see routine_new_visit */
    struct expr *memo;
    struct expr *raised; /* the target language's form of it, once known */
};

enum statement_kind {
    STATEMENT_NONE,   /* removed */
    STATEMENT_ASSIGN, /* target = value; a function call is a value */
    STATEMENT_CALL,   /* value: a call without a result */
    STATEMENT_COUNT,  /* starts a counted loop. target: its variable; value: LIST of first, last and step */
    /* Any other statement of the language: see keywords.h. It may read and write any memory. */
    STATEMENT_KEYWORD,
};

struct statement {
    enum statement_kind kind;
    enum keyword keyword; /* of a STATEMENT_KEYWORD */
    struct expr *target, *value;
    uint32_t line;
    bool always_runs; /* a STATEMENT_COUNT whose loop runs at least once */
    bool only_reads;  /* a STATEMENT_KEYWORD that sets no number but the variables of its implied loops */
};

enum exit_kind {
    EXIT_GOTO,
    EXIT_IF,     /* `condition`; successors: then, else */
    EXIT_SWITCH, /* `condition`; successors: default, then one for each of `cases` */
    EXIT_JUMP,   /* to the address `condition`; successors: every label whose address is taken */
    EXIT_RETURN, /* `condition`: the value, or NULL */
    EXIT_STOP,   /* the last statement does not return */
    /* The head of a counted loop, with no statements; successors: body, after. `statement` is the
     * STATEMENT_COUNT that ends its one predecessor outside the loop. Every other edge into it starts the
     * next iteration, and the body is entered only from here. */
    EXIT_COUNT,
    /* `statement` runs, and goes on to successor 0 or jumps to one that its EXPR_LABELs name. It is in no
     * block's list. With `always_jumps`, successor 0 is just one more label. */
    EXIT_LABELS,
};

struct switch_case {
    int64_t low, high;
};

struct block {
    uint32_t id;       /* its index in the routine, which is also the order of the original code */
    uint32_t position; /* what that order goes by */
    uint32_t label;    /* the number that the source gave it, or 0 */
    uint32_t label_decl;
    bool is_pinned; /* an EXPR_LABEL names it, so it is never merged away, and is printed with a label */
    VEC(struct statement *) statements;

    enum exit_kind exit;
    struct expr *condition;
    struct statement *statement;
    struct switch_case *cases;
    bool always_jumps;
    uint32_t line; /* of the exit */
    VEC(struct block *) successors;
    VEC(struct block *) predecessors; /* one for each edge; set by routine_simplify */
};

typedef VEC(struct block *) block_vec;
typedef VEC(struct expr *) expr_vec;

struct routine {
    const struct unit *unit;
    decl_id decl; /* 0 for a routine without code */
    struct arena arena;
    VEC(struct variable *) variables;
    VEC(struct variable *) parameters;
    block_vec blocks;
    block_vec entries; /* where control can start; the routine's own start is first */
    struct map variables_by_decl, variables_by_field;
    bool has_distinct_objects; /* no parameter points into another variable */
    bool is_ssa;               /* its code was lifted in that form */
    uint32_t visits;
    bool (*is_users_name)(const char *);

    const char *refusal; /* the first construct that cannot be recovered, or NULL */
    uint32_t refusal_line;
    uint32_t line; /* of the statement being worked on, for refusals */
};

/* lift.c. `is_users` tells the names that a person wrote from the compiler's. A synonym for a field of a
 * global, such as a COMMON member, becomes a variable of its own. A constant that is passed by reference
 * becomes EXPR_BOXED. Labels whose address is taken become EXPR_LABEL. */
void routine_lift(struct routine *routine, const struct unit *unit, uint32_t function,
                  bool (*is_users)(const char *));
/* Replaces the routine's code with a function's, and keeps its variables. */
void routine_lift_code(struct routine *routine, uint32_t function);
struct expr *lift_node(struct routine *routine, const struct gim_node *node);
struct variable *lift_variable(struct routine *routine, decl_id decl);
struct value_type lift_type(const struct unit *unit, uint32_t type);

/* ir.c */
void routine_free(struct routine *routine);
/* Records, at routine->line, that the routine cannot be recovered. Returns a harmless expression to go on
 * with. `format` names the construct: "an allocatable array". */
struct expr *routine_refuse(struct routine *routine, const char *format, ...) G_GNUC_PRINTF(2, 3);
struct variable *routine_new_temporary(struct routine *routine, struct value_type type);
struct block *routine_new_block(struct routine *routine, uint32_t position);
struct statement *statement_new(struct routine *routine, enum statement_kind kind, struct expr *target,
                                struct expr *value, uint32_t line);
struct statement *statement_new_keyword(struct routine *routine, enum keyword keyword, struct expr *value,
                                        uint32_t line);
/* Moves the statements from `index` on, and the exit, into a new block, to which this one then goes. */
struct block *block_split(struct routine *routine, struct block *block, uint32_t index);
void block_prepend(struct block *block, struct statement *statement);
/* Replaces the exit with a jump. */
void block_goto(struct block *block, struct block *target);
/* A value for expr->visit that no node has yet. */
uint32_t routine_new_visit(struct routine *routine);
/* Calls `visit` with the address of each tree in the block: targets, values and the condition. */
void block_each_expr(struct routine *routine, struct block *block,
                     void (*visit)(void *context, struct expr **expr), void *context);
/* Passes every tree through expr_map. */
void routine_map(struct routine *routine, struct expr *(*rewrite)(void *context, struct expr *),
                 void *context);
void block_free(struct block *block);

/* dump.c */
void routine_print(const struct routine *routine, FILE *stream);

/* simplify.c */
/* Drops removed statements and unreachable blocks, skips empty blocks (their label passes on), joins
 * straight runs, sorts and numbers the blocks, and sets the predecessors. */
void routine_simplify(struct routine *routine);

/* sweep.c */
/* Sets each variable's `definitions`, `uses` and `definition`. Only assignments to all of it define it. */
void routine_count(struct routine *routine);
/* Removes assignments to temporaries that nothing uses, and counts. */
void routine_sweep(struct routine *routine);

/* expr.c */
struct expr *expr_new(struct routine *routine, unsigned op, struct value_type type, uint32_t count,
                      struct expr *const *operands);
#define EXPR(routine, op, type, ...)                                                                         \
    expr_new(routine, op, type, sizeof((struct expr *[]){__VA_ARGS__}) / sizeof(struct expr *),              \
             (struct expr *[]){__VA_ARGS__})
/* A node like `expr`, with other operands. */
struct expr *expr_rebuild(struct routine *routine, const struct expr *expr, struct expr *const *operands);
struct expr *expr_integer(struct routine *routine, struct value_type type, int64_t value);
struct expr *expr_real(struct routine *routine, struct value_type type, long double value);
long double expr_real_value(const struct expr *expr);
struct expr *expr_variable(struct routine *routine, struct variable *variable);
/* A node without operands, or with one if `operand` is not NULL, that has `text`. */
struct expr *expr_text(struct routine *routine, unsigned op, const char *text, struct expr *operand);
/* The opposite condition. A comparison of reals keeps its NOT, because of NaNs. */
struct expr *expr_negate(struct routine *routine, struct expr *condition);
/* Rebuilds a tree from the leaves up, passing each node through `rewrite`. What was shared stays shared.
 * `rewrite` must not start another walk that uses `visit`. */
struct expr *expr_map(struct routine *routine, struct expr *expr,
                      struct expr *(*rewrite)(void *context, struct expr *), void *context);
/* Follows temporaries with one definition to their value. Needs routine_count, and is for recognising the
 * parts of one source statement: it does not ask whether the value is still current. */
struct expr *expr_peek(struct expr *expr);
/* The same, also through conversions between integers and between pointers. */
struct expr *expr_peek_bare(struct expr *expr);
/* The same operations on the same variables, looking through temporaries as expr_peek does. */
bool expr_same(struct expr *a, struct expr *b);
bool expr_is_integer(const struct expr *expr, int64_t value);
bool expr_mentions(const struct expr *expr, const struct variable *variable);
/* The name of the function that a call names directly; "" for any other expression, and for NULL. */
const char *expr_callee(const struct expr *expr);
/* The variable that storage, or an address, is in or is reached through; else NULL. */
struct variable *expr_root(const struct expr *expr);

static inline struct value_type value_type_of(enum value_kind kind, uint32_t bytes)
{
    return (struct value_type){kind, bytes, 0};
}

static inline bool expr_is_read_only(const struct expr *expr)
{
    return expr->op == OP_MEMORY && expr->count == 2 && expr->operands[0]->op == OP_DECL &&
           expr->operands[0]->variable->has_fixed_target && expr_is_integer(expr->operands[1], 0);
}

static inline bool value_is_integral(struct value_type type)
{
    return type.kind == VALUE_INTEGER || type.kind == VALUE_UNSIGNED;
}

/* No pointer and no callee can reach it. */
static inline bool variable_is_private(const struct variable *variable)
{
    return !variable->is_addressed &&
           (variable->storage == STORAGE_LOCAL || variable->storage == STORAGE_PARAMETER);
}

#endif
