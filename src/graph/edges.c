#include "graph/edges.h"

#include <assert.h>

scope_id cfg_scope_beyond(const struct cfg *cfg, scope_id scope)
{
    const struct cfg_scope *scopes = cfg->scopes.items;
    return scopes[scopes[scope].kind == SCOPE_UNWINDING ? scopes[scope].parent : scope].parent;
}

scope_id cfg_running_cleanup(const struct cfg *cfg, const struct cfg_block *block)
{
    const struct cfg_scope *scopes = cfg->scopes.items;
    scope_id scope = block->scope;
    while (scope != NO_ID && scopes[scope].kind == SCOPE_ALLOW)
        scope = scopes[scope].parent;
    return scope != NO_ID && scopes[scope].kind == SCOPE_UNWINDING ? scopes[scope].parent : NO_ID;
}

static bool lets_some_pass(const struct cfg *cfg, const struct cfg_scope *scope)
{
    if (scope->kind == SCOPE_ALLOW)
        return cfg->unit->nodes[scope->node].operand_count > 0;
    /* `catch (...)` can only be the last ([except.handle]). */
    return !scope->handler_count ||
           cfg->unit->nodes[cfg->handlers.items[scope->first_handler + scope->handler_count - 1].node].ref;
}

uint32_t cfg_unwinding_count(const struct cfg *cfg, scope_id scope)
{
    return cfg->scopes.items[scope].handler_count + lets_some_pass(cfg, &cfg->scopes.items[scope]);
}

struct unwinding cfg_unwinding(const struct cfg *cfg, scope_id scope, uint32_t index)
{
    const struct cfg_scope *at = &cfg->scopes.items[scope];
    assert(index < cfg_unwinding_count(cfg, scope));
    if (index < at->handler_count)
        return (struct unwinding){cfg->handlers.items[at->first_handler + index].entry,
                                  at->first_handler + index};
    if (at->kind == SCOPE_CLEANUP)
        return (struct unwinding){at->entry, NO_ID};
    return (struct unwinding){cfg_scope_vertex(cfg, cfg_scope_beyond(cfg, scope)), NO_ID};
}

/* What a search takes first comes last in reverse postorder, so exceptions and later code are added first. */
void cfg_edges(const struct cfg *cfg, struct adjacency *edges)
{
    for (block_id id = 0; id < cfg->blocks.count; id++) {
        const struct cfg_block *block = &cfg->blocks.items[id];
        adjacency_add(edges, id, cfg_scope_vertex(cfg, block->scope));
        for (uint32_t i = block->successor_count; i-- > 0;)
            adjacency_add(edges, id, cfg_successor(cfg, block, i));
    }
    for (scope_id scope = 0; scope < cfg->scopes.count; scope++)
        for (uint32_t i = cfg_unwinding_count(cfg, scope); i-- > 0;)
            adjacency_add(edges, cfg_scope_vertex(cfg, scope), cfg_unwinding(cfg, scope, i).target);
    adjacency_index(edges, cfg_vertex_count(cfg));
}

void cfg_order(const struct cfg *cfg, id_vec *order)
{
    struct adjacency edges = {0};
    cfg_edges(cfg, &edges);
    g_autofree bool *is_seen = g_new0(bool, cfg_vertex_count(cfg));
    id_vec postorder = {0};
    adjacency_postorder(&edges, 0, is_seen, &postorder);
    while (postorder.count)
        vec_push(order, vec_pop(&postorder));
    vec_free(&postorder);
    adjacency_free(&edges);
}
