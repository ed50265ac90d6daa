/* What the parts of the value analysis share for a whole program. */
#ifndef GIMLET_THROWS_VALUES_STATE_H
#define GIMLET_THROWS_VALUES_STATE_H

#include "analysis/memory/invariants.h"
#include "analysis/summaries.h"
#include "throws/values/values.h"

/* What a function and its callees may throw, whatever the values are. */
struct hazards {
    type_mask escaping; /* of any cause; handlers are ignored */
    type_mask users;    /* those of them that the user's code may raise */
    type_mask ordinary; /* whether they escape or not */
    bool has_users_code, changes_environment;
    bool may_stop;    /* it calls something that does not return, other than by `throw` */
    bool has_suspect; /* a library call that a bad value makes throw, and that is no finding otherwise */
};

enum { KEPT_PLANS = 8000, FIRST_RUN_CALLS = 8 };

/* How many calls up a suspect is still worth a caller's values. */
enum { SUSPECT_REACH = 3 };

struct variant {
    uint32_t first_verdict, verdict_count; /* in the order of their keys */
    type_mask live;
};

/* What the run of a function on unknown values left. */
struct general {
    variant_id variant;
    uint8_t suspect_reach;
    bool is_known, is_starved;
    uint8_t weight;         /* of its share in the second look; 0 if it is not in focus */
    bool is_self_contained; /* no caller can know more of it */
};

struct values {
    struct exception_net *net;
    struct linkage *linkage;
    struct library *library;
    struct reach *reach;
    const struct program *program;
    struct regions *regions;
    struct effect_table *effects;
    struct invariants *invariants;

    id_vec mask_types; /* by bit */
    struct map mask_bits;
    struct summaries hazards; /* by symbol, then by set of call targets */
    struct summaries runs;    /* by symbol likewise; it only puts them in order */
    struct map general_ids;
    VEC(struct general) generals; /* in the order of their runs */
    id_vec run_functions;
    uint32_t call_steps;
    uint64_t run_steps;
    bool is_looking_closer;
    struct map focus, library_focus; /* sets of functions, with their callees and with types */
    struct map waste; /* by definition and whether it was observed: steps that led to nothing */

    struct map plan_ids, delegates;
    VEC(struct plan *) plans;
    struct run *run;
    struct tables *tables;
    struct kept_table *kept;
    uint64_t invariant_steps;   /* that are left for proving them */
    struct map early_functions; /* those that static initialisers may call */
    bool starts_anything;       /* they may call any other too */

    VEC(struct variant) variants;
    VEC(struct verdict) verdicts;
    VEC(struct variant_target) targets;
    struct map variant_ids, meets, reason_ids;
    VEC(struct reason) reasons;
};

/* hazards.c */
extern const struct summary_rules hazard_rules;
type_mask mask_of_type(struct values *values, uint32_t type);
type_mask mask_of_class(struct values *values, const char *class);
/* By a trap, an unexpected-handler or a statement that cannot be read, none of which a run follows. */
bool raises_without_call(const struct values *values, definition_id definition);
struct hazards hazards_of_symbol(struct values *values, symbol_id symbol);
/* A symbol or a set of targets, as `hazards` counts them; NO_ID for what calls nothing. */
uint32_t callee_of_statement(struct values *values, unit_id unit, const struct gim_node *statement);
/* Of a statement, be it a throw, a call or neither. */
struct hazards hazards_of_statement(struct values *values, unit_id unit, const struct gim_node *statement);
bool contract_has_step(struct values *values, symbol_id symbol, enum step_kind kind);
/* The body that a call of the symbol is joined to; NO_ID if it has a model, or not exactly one body. */
definition_id body_of_symbol(struct values *values, symbol_id symbol);

/* values.c. Its run may still be to come, in a recursion. */
struct general general_so_far(const struct values *values, definition_id function);

/* variants.c */
static inline uint64_t key_of_call(block_id block, uint32_t index)
{
    return map_pair(block, index);
}

static inline uint64_t key_of_try(scope_id scope)
{
    return map_pair(NO_ID, scope);
}

typedef VEC(struct verdict) verdict_vec;
typedef VEC(struct variant_target) variant_target_vec;

/* The verdicts' targets are counted in `targets`. */
variant_id variant_intern(struct values *values, definition_id function, const verdict_vec *verdicts,
                          const variant_target_vec *targets);
/* What either says, but only the first's promotions. */
variant_id variant_meet(struct values *values, definition_id function, variant_id special,
                        variant_id general);
type_mask variant_live(struct values *values, struct variant_target target);
void variant_print(struct values *values, definition_id function, variant_id variant, FILE *stream);

#endif
