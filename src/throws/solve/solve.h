/* Runs the net. The stack colour makes it a pushdown system, so markings are never enumerated: each net is
 * explored once for each token that can enter it, and its exits are then reused by every caller.
 *
 * On the way the solver records where each state's exceptions came from. trace.c follows those
 * edges back from a handler or an abort to the throws. */
#ifndef GIMLET_THROWS_SOLVE_SOLVE_H
#define GIMLET_THROWS_SOLVE_SOLVE_H

#include "net/arcs.h"
#include "throws/build/exception_net.h"

/* A slot holds `colour << 3 | doomed | provenance`, or 0. An inherited exception is the one that the net was
 * entered with, so it returns to that caller alone, while a net's own goes to all of its callers. */
enum provenance { OWN, INHERITED_IN_FLIGHT, INHERITED_HANDLED };
/* A doomed exception has skipped a cleanup, which it does only if no handler awaits it. */
enum { SLOT_DOOMED = 4, SLOT_COLOUR_SHIFT = 3 };

struct token {
    uint32_t in_flight, handled;
};

static inline struct colour slot_colour(uint32_t slot)
{
    return colour_unpack(slot >> SLOT_COLOUR_SHIFT);
}

/* A net, or a join to several, entered with one token. */
struct context {
    uint32_t net; /* NO_ID for a join */
    bool is_symmetric;
    uint32_t caller, call; /* the context and instance that first entered it; NO_ID for the loader */
};

struct state {
    uint32_t context, place;
    struct token token;
    uint32_t rethrow; /* the instance that first put an inherited exception back in flight, or NO_ID */
};

/* A node is one exception in one state: 2 * state for the one in flight, plus 1 for the handled one. */
enum edge_kind {
    EDGE_STEP,
    EDGE_BIRTH,   /* from nowhere: `instance` raised it, or is the user's call that it came out of */
    EDGE_UP,      /* out of a callee, at the call `instance` */
    EDGE_RETHROW, /* `instance` rethrew it */
    EDGE_HANDLE,  /* the handler `instance` took it */
    EDGE_LOAD,    /* from where it was stored: `instance` threw it again */
};

struct edge {
    uint32_t from, to;
    uint32_t instance;
    uint32_t next; /* with the same `to` */
    enum edge_kind kind;
};

/* What an EDGE_RETHROW passes over: a handler or a callee, which `instance` entered and that state left. */
struct crossing {
    uint32_t instance, exit;
};

enum outcome_kind { OUTCOME_HANDLED, OUTCOME_ABORT, OUTCOME_ESCAPE };

struct outcome {
    enum outcome_kind kind;
    uint32_t node; /* NO_ID for an abort without an exception */
    uint32_t instance, context;
    const char *rule;
};

struct solution {
    VEC(struct context) contexts;
    VEC(struct state) states;
    VEC(struct edge) edges;
    id_vec last_edges; /* for each node */
    VEC(struct outcome) outcomes;
    VEC(struct crossing) crossings;
    struct map crossing_ids; /* by edge */
    bool *has_fired;         /* for each instance */
};

void solve(struct solution *solution, struct exception_net *net, uint32_t loader);
void solution_free(struct solution *solution);

/* NULL if the edge has none. */
static inline const struct crossing *solution_crossing(const struct solution *solution, uint32_t edge)
{
    uint32_t id = map_get(&solution->crossing_ids, edge);
    return id == NO_ID ? NULL : &solution->crossings.items[id];
}

#define FIRST_OUTCOME 0x80000000U

static inline bool state_is_exit(const struct composition *all, const struct state *state)
{
    return state->place >= join_vertex(all, all->joins.count) && state->place < FIRST_OUTCOME;
}

static inline enum net_label state_exit_label(const struct composition *all, const struct state *exit)
{
    return (enum net_label)((exit->place - join_vertex(all, all->joins.count)) % (LABEL_PASS + 1));
}

static inline uint32_t node_slot(const struct solution *solution, uint32_t node)
{
    const struct token *token = &solution->states.items[node / 2].token;
    return node % 2 ? token->handled : token->in_flight;
}

#endif
