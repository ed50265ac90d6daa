/* A function, prepared for running: its vertices in order, its variables, and the calls that matter. */
#ifndef GIMLET_THROWS_VALUES_PLAN_H
#define GIMLET_THROWS_VALUES_PLAN_H

#include "analysis/liveness.h"
#include "graph/edges.h"
#include "throws/values/state.h"

/* What can follow a vertex. */
enum { LEADS_TO_SITE = 1, LEADS_TO_RETURN = 2, LEADS_TO_ESCAPE = 4, LEADS_ANYWHERE = 8 };

enum slot_kind {
    SLOT_TEMPORARY, /* lives within one block, so no state has to carry it */
    SLOT_REGISTER,
    SLOT_OBJECT,
    SLOT_KIND_COUNT
};

struct planned_call {
    symbol_id symbol;   /* NO_ID if it is indirect */
    definition_id body; /* NO_ID unless the net joins it to exactly one */
    uint32_t site;      /* NO_ID if nothing about it is worth a verdict */
    struct hazards hazards;
    bool is_throw;
};

struct site {
    block_id block;
    uint32_t index;
    type_mask live; /* for all that is known of the callee; none for a mere suspect */
};

struct plan {
    definition_id definition;
    unit_id unit;
    decl_id decl, result;
    bool is_runnable, is_users;
    bool converts_text; /* it calls something whose contract looks at the first character */
    uint32_t size;
    struct cfg cfg;
    id_vec order;        /* every loop is a stretch of it, and all other edges lead forwards */
    uint32_t *positions; /* in `order`, by vertex */
    uint32_t *loop_ends; /* by position: where the loop that starts there ends, or 0 */
    uint8_t *leads;      /* by vertex */

    struct map slots; /* by decl: its number times SLOT_KIND_COUNT, plus its kind */
    uint32_t slot_counts[SLOT_KIND_COUNT];
    id_vec registers; /* decls */
    struct live_variables liveness;

    uint32_t *first_calls, *last_sites; /* by block: into `calls`, and the index after its last site */
    VEC(struct planned_call) calls;
    VEC(struct site) sites;
};

/* It lasts until plans_trim. */
struct plan *plan_of(struct values *values, definition_id definition);
/* Frees all plans if there are more than `kept`. */
void plans_trim(struct values *values, uint32_t kept);
bool plan_register_is_live(struct plan *plan, uint32_t index, vertex_id vertex);

/* order.c. False if the graph has a loop with two entries. */
bool plan_order(struct plan *plan, const struct adjacency *edges, const struct adjacency *reversed);

#endif
