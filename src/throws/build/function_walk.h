/* The state of building one function's nets. */
#ifndef GIMLET_THROWS_BUILD_FUNCTION_WALK_H
#define GIMLET_THROWS_BUILD_FUNCTION_WALK_H

#include "throws/build/build.h"
#include "throws/checks/joinable.h"

struct block_places {
    uint32_t arrival;
    uint32_t body; /* differs from `arrival` for a case that is also fallen into */
    uint32_t predecessors;
    bool is_fallen_into;
};

struct scope_places {
    uint32_t raised;
    uint32_t end; /* of a cleanup's code */
};

struct handler_net {
    uint32_t net, event;
    id_vec exits; /* the blocks outside it that it leads to; the index is the port */
};

struct function_walk {
    struct program_builder *builder;
    definition_id definition;
    unit_id unit;
    decl_id decl;
    uint32_t net, frame; /* the function's own */
    struct joinable joinable;
    struct cfg cfg;
    variant_id variant;
    struct block_places *blocks;
    struct scope_places *scopes;
    struct handler_net *handlers;
    id_vec pending_blocks, pending_scopes, pending_handlers;
    id_vec static_uses;
    bool is_static_initialiser, has_traps;
    /* Of a coroutine, else 0: where its first suspension ends, and the rethrow of what was raised before. */
    uint32_t body_start, early_rethrow;

    /* Of the net being built. */
    handler_id handler;
    uint32_t end, raised;
    id_vec exit_places;
    /* Of the statement being built. */
    scope_id scope;
    decl_id variable;
    struct unjoined unjoined;
};

/* function.c */
struct event walk_event(const struct function_walk *walk, enum event_kind kind, location_id location);
uint32_t new_walk_event(const struct function_walk *walk, enum event_kind kind, location_id location,
                        uint32_t value);
uint32_t closed_end(struct function_walk *walk);
/* The first block with something in it. The bound ends an empty endless loop, and costs only a place. */
block_id skip_empty(const struct function_walk *walk, block_id id);
uint32_t block_place(struct function_walk *walk, block_id id);

/* unwinding.c */
uint32_t raise_place(struct function_walk *walk, scope_id scope);
uint32_t statement_raise_place(void *context);
void build_scope(struct function_walk *walk, scope_id id);

/* statement.c */
void find_coroutine_start(struct function_walk *walk);
bool statement_matters(const struct function_walk *walk, const struct gim_node *statement);
const struct verdict *verdict_at(const struct function_walk *walk, const struct cfg_block *block,
                                 uint32_t index);
struct call_site call_site_at(struct function_walk *walk, const struct cfg_block *block, uint32_t index,
                              location_id location);
void build_statement(struct function_walk *walk, const struct cfg_block *block, uint32_t index, uint32_t in,
                     uint32_t out);

#endif
