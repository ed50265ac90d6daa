/* A control-flow graph with its exception edges. The vertices are the blocks, then the scopes, then one for
 * an exception that leaves the function. An exception goes from its block to a scope, and from scope to
 * scope. */
#ifndef GIMLET_GRAPH_EDGES_H
#define GIMLET_GRAPH_EDGES_H

#include "base/adjacency.h"
#include "graph/cfg.h"

static inline vertex_id cfg_escape_vertex(const struct cfg *cfg)
{
    return cfg->blocks.count + cfg->scopes.count;
}

static inline uint32_t cfg_vertex_count(const struct cfg *cfg)
{
    return cfg_escape_vertex(cfg) + 1;
}

/* The escape vertex for NO_ID. */
static inline vertex_id cfg_scope_vertex(const struct cfg *cfg, scope_id scope)
{
    return scope == NO_ID ? cfg_escape_vertex(cfg) : cfg->blocks.count + scope;
}

/* NO_ID for a block and for the escape vertex. */
static inline scope_id cfg_vertex_scope(const struct cfg *cfg, vertex_id vertex)
{
    return vertex < cfg->blocks.count || vertex == cfg_escape_vertex(cfg) ? NO_ID
                                                                          : vertex - cfg->blocks.count;
}

/* One way on from a scope. */
struct unwinding {
    vertex_id target;
    handler_id handler; /* that it enters, or NO_ID */
};

/* The handlers of a `try` in source order, then the way outwards unless one of them takes everything. A
 * cleanup has one way, into its code. `noexcept` has none. */
uint32_t cfg_unwinding_count(const struct cfg *cfg, scope_id scope);
struct unwinding cfg_unwinding(const struct cfg *cfg, scope_id scope, uint32_t index);
/* What an exception meets next if this scope does not end it, after the code of a cleanup. */
scope_id cfg_scope_beyond(const struct cfg *cfg, scope_id scope);
/* The cleanup whose code a block is, outside any `try` or cleanup within that code; else NO_ID. */
scope_id cfg_running_cleanup(const struct cfg *cfg, const struct cfg_block *block);

/* All edges, indexed. Every block has one to its scope, whether or not it can throw. */
void cfg_edges(const struct cfg *cfg, struct adjacency *edges);
/* Appends the vertices that the entry reaches, in a reverse postorder that follows the source where it can.
 */
void cfg_order(const struct cfg *cfg, id_vec *order);

#endif
