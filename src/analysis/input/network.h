/* Questions about values, joined by what each depends on. A question's answer is where outside data comes
 * from, if it does, and else the demands that are left for the function's callers. Answers only grow, and are
 * worked out when they are asked for. */
#ifndef GIMLET_ANALYSIS_INPUT_NETWORK_H
#define GIMLET_ANALYSIS_INPUT_NETWORK_H

#include "analysis/input/input.h"
#include "analysis/input/uses.h"

enum question_kind {
    /* Each is within `function`. */
    ASK_CELL,      /* a: cell; b: field; c: the end of the stores that count */
    ASK_GUARDS,    /* a: block; b, c: blocks that dominate the branches that count */
    ASK_CONDITION, /* a: block */
    ASK_GIVEN,     /* all that a library works on. a: position; b: an argument to leave out; c: time */
    ASK_OPERAND,   /* a: position; b: node; depth: a mask */
    ASK_THROW,     /* a: position */
    ASK_RAISES,    /* whether anything throws. a: the `try` whose body counts, or NO_ID for all; b: time */
    ASK_AT_CALL,   /* a: position; b: a demand; c: the callee that makes it */
    /* These leave no demands. */
    ASK_CALLERS,  /* a: a demand of `function` */
    ASK_ANYWHERE, /* what any function stores. a: global; b: field */
    ASK_CLOSED,   /* a: a question, for all its callers */
};

enum cell_view {
    VIEW_VALUE,   /* what a statement of the function reads */
    VIEW_STORES,  /* what the function stores, as its later statements see it */
    VIEW_OUTSIDE, /* the same, as other functions see it */
    VIEW_OWN,     /* of a field: the same, without its callees' stores */
};

struct question {
    uint8_t kind, view;
    uint8_t depth;
    uint8_t floor; /* stores above this depth, which rebind a pointer, do not count */
    definition_id function;
    uint32_t a, b, c;
};

/* A demand's `slot` is a parameter, or one of these. */
enum {
    SLOT_RESULT = 1 << 24, /* what the caller stores through the result */
    SLOT_CONTROL,          /* whether the call runs, since it stores */
    SLOT_OWN_CONTROL, /* the same for a field of its object, which a constructor's call does not decide */
    SLOT_NEAREST,     /* the branches nearest to the call, since it throws without a test */
    SLOT_SETTING,     /* the same, if the argument whose number is in `depth` is a constant */
};

struct demand {
    uint32_t slot;
    field_id field;
    uint32_t depth, floor;
};

/* What becomes of a source's demands at its user. */
enum link_binding {
    BIND_SAME,
    BIND_ALIAS,    /* the same, but that the alias's store is made where the link's position is */
    BIND_CALL,     /* the source is in the function that is called there */
    BIND_CALLBACK, /* or in one that a library runs for that call */
    BIND_CALLERS,  /* any caller answers them */
};

struct link {
    input_question user;
    enum link_binding binding;
    uint32_t position;
    uint32_t time;  /* at which what the arguments point to is read */
    uint32_t store; /* that the link is for, or NO_ID */
    uint32_t next;
};

/* Stronger evidence replaces weaker, and only the strongest ends the search. */
enum evidence_strength {
    EVIDENCE_NONE,
    EVIDENCE_CLOCK,
    EVIDENCE_DOUBT, /* or a source that says little, such as a write that may fail */
    EVIDENCE_SURE,
};

struct input_evidence {
    enum evidence_strength strength;
    uint32_t origin;
};

struct answer {
    struct question question;
    struct input_evidence evidence;
    input_question reason; /* what it has that from, or NO_ID */
    uint32_t first_link, first_open;
    uint16_t open_count;
    bool is_due, is_expanded;
};

/* One of the demands that an answer leaves. */
struct open_demand {
    input_demand demand;
    uint32_t next;
};

struct delivery {
    input_question source;
    uint32_t link;
    input_demand demand;
};

/* What runs before any outside data has entered. */
struct setup {
    bool is_known;
    bool has_initialisers; /* all the static ones */
    uint32_t end;          /* a position in `main` */
};

struct input_analysis {
    struct reach *reach, kept_reach;
    struct monitor *monitor;
    struct bodies bodies;
    struct use_index uses;
    struct setup setup;
    struct map filled_wrappers; /* the places whose std::functions always have a target */

    VEC(struct answer) answers;
    VEC(struct link) links;
    VEC(struct open_demand) open_demands;
    VEC(struct demand) demands;
    VEC(struct input_origin) origins;
    struct map answer_ids, demand_ids, known_open;

    id_vec due; /* answers to expand, from `first_due` on */
    uint32_t first_due;
    VEC(struct delivery) deliveries;
    id_vec marked;
};

/* network.c */
input_question network_ask(struct input_analysis *analysis, struct question question);
void network_link(struct input_analysis *analysis, input_question source, struct link link);
void network_demand(struct input_analysis *analysis, input_question user, struct demand demand);
input_demand network_demand_id(struct input_analysis *analysis, struct demand demand);
void network_decide(struct input_analysis *analysis, input_question user, struct input_origin origin,
                    enum evidence_strength strength);
/* Returns the origin, or NO_ID. */
uint32_t network_solve(struct input_analysis *analysis, input_question question);
void network_free(struct input_analysis *analysis);
/* dump.c */
void network_dump(struct input_analysis *analysis, input_question id);

static inline void network_depend(struct input_analysis *analysis, input_question user,
                                  struct question source, enum link_binding binding)
{
    network_link(analysis, network_ask(analysis, source), (struct link){user, binding, .store = NO_ID});
}

/* The answer that is being worked out, within one function. */
struct asking {
    struct input_analysis *analysis;
    input_question user;
    const struct data_body *body;
};

/* Bit d stands for depth d. */
typedef unsigned depth_mask;
/* A pointer to an object, and that object's size and keys. */
enum { OBJECT_SHAPE = 3 };
/* The same depths, counted from `levels` further up. */
depth_mask depths_shifted(depth_mask depths, int levels);

#define DEPTH_EACH(depth, mask)                                                                              \
    for (uint8_t depth = 0; (depth) <= (uint8_t)DEEPEST; (depth)++) /* NOLINT(bugprone-macro-parentheses) */ \
        if ((mask) >> (depth)&1)

/* values.c. A global that no unit defines, such as `stdin`, belongs to the world outside. So does one that a
 * library exports. */
bool is_outside_global(const struct input_analysis *analysis, unit_id unit, decl_id global);
/* Each of these adds what the user depends on. Stores count up to `time`. */
void depend_on_value(struct asking asking, const struct gim_node *value, depth_mask depths, uint32_t time);
void depend_on_address(struct asking asking, const struct gim_node *lvalue, uint32_t time);
void depend_on_storage(struct asking asking, struct cell_path storage, depth_mask depths, uint32_t time);
/* All fields of an object of a class, which is itself `nesting` deep. */
void depend_on_fields(struct asking asking, variable_id holder, type_id class, uint32_t time,
                      unsigned nesting);
void depend_on_guards(struct asking asking, uint32_t position, block_id scope, bool is_seen_outside);
void depend_on_condition(struct asking asking, block_id branch);
/* The time may be NO_ID. */
void depend_on_raises(struct asking asking, scope_id try, uint32_t time);
void doubt_at(struct asking asking, uint32_t position);
void expand_guards(struct asking asking, struct question question);
void expand_condition(struct asking asking, block_id block);

/* nearest.c */
/* What a temporary was given, through conversions, `!` and comparisons with a constant. Each `!` and `==`
 * flips `is_negated`. */
const struct gim_node *plain_value(const struct data_body *body, const struct gim_node *node,
                                   bool *is_negated);
void depend_on_nearest(struct asking asking, uint32_t position);
/* For SLOT_SETTING, at a call. */
void depend_on_setting(struct asking asking, uint32_t position, uint32_t index);

/* cells.c */
struct question cell_question(const struct data_body *body, struct cell_path storage, struct question how,
                              uint32_t time);
void expand_cell(struct asking asking, struct question question);
/* What is stored through a pointer that lies in `copy`. The depth and floor of `how` count from the pointer.
 */
void depend_on_stores_through(struct asking asking, struct cell_path copy, struct question how,
                              struct link link);
/* Whether the user's store runs. `store` may be NO_ID. */
void depend_on_control(struct asking asking, uint32_t position, uint32_t store, bool is_own);

/* calls.c */
void depend_on_result(struct asking asking, struct link link, depth_mask depths);
void depend_on_library_store(struct asking asking, const struct cell_store *store, depth_mask depths);
void depend_on_callee_stores(struct asking asking, struct link link, uint32_t argument, struct question how);
void depend_on_callee_fields(struct asking asking, struct link link, struct question how);
void expand_given(struct asking asking, struct question question);
void expand_throw(struct asking asking, uint32_t position);
void expand_raises(struct asking asking, scope_id try, uint32_t time);
void expand_at_call(struct asking asking, struct question question);
/* Puts a demand of `callee` in the terms of the call that the link names. */
void bind_demand(struct asking asking, struct link link, definition_id callee, struct demand demand);

/* wrappers.c */
bool is_wrapper(const struct data_body *body, type_id type);
/* Whether a call constructs or assigns a std::function from a lambda, or from whatever else is never null. */
bool gives_target(const struct data_body *body, uint32_t position);
/* Of the one that a call is made on. */
bool wrapper_may_be_empty(struct asking asking, uint32_t position);

/* program.c */
void expand_callers(struct input_analysis *analysis, input_question user, struct question question);
void expand_anywhere(struct input_analysis *analysis, input_question user, struct question question);

#endif
