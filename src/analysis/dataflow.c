#include "analysis/dataflow.h"

#include <assert.h>
#include <string.h>

struct vertex_progress {
    uint32_t revisions;
    bool is_reached, is_pending;
};

enum scratch { SCRATCH_RUNNING, SCRATCH_EDGE, SCRATCH_COUNT };

static void *state_of(const struct dataflow *flow, vertex_id vertex)
{
    return flow->states + vertex * flow->domain->size;
}

static void *copy_to(const struct dataflow *flow, vertex_id vertex, const void *state)
{
    void *copy = memcpy(state_of(flow, vertex), state, flow->domain->size);
    if (flow->domain->detach)
        flow->domain->detach(copy);
    return copy;
}

static void *scratch_copy(const struct dataflow *flow, enum scratch scratch, const void *state)
{
    return copy_to(flow, cfg_vertex_count(flow->cfg) + scratch, state);
}

static void discard(const struct dataflow *flow, void *state)
{
    if (flow->domain->free)
        flow->domain->free(state);
}

static void arrive(struct dataflow *flow, vertex_id vertex, const void *state)
{
    struct vertex_progress *progress = &flow->progress[vertex];
    if (!progress->is_reached) {
        copy_to(flow, vertex, state);
        progress->is_reached = progress->is_pending = true;
    } else if (flow->domain->join(flow, state_of(flow, vertex), state, progress->revisions)) {
        progress->revisions++;
        progress->is_pending = true;
    }
}

void dataflow_raise(struct dataflow *flow, const void *state)
{
    if (!flow->is_settled)
        arrive(flow, cfg_scope_vertex(flow->cfg, flow->cfg->blocks.items[flow->at.block].scope), state);
}

/* Returns false if control does not get to the block's end. */
static bool run_statements(struct dataflow *flow, block_id id, void *state,
                           void (*visit)(struct dataflow *, const void *, const struct gim_node *))
{
    const struct cfg_block *block = &flow->cfg->blocks.items[id];
    for (flow->at = (struct code_point){id, 0}; flow->at.index < block->count; flow->at.index++) {
        const struct gim_node *statement = cfg_statement(flow->cfg, block, flow->at.index);
        if (visit)
            visit(flow, state, statement);
        if (!flow->domain->step(flow, state, statement))
            return false;
    }
    return true;
}

static void leave_block(struct dataflow *flow, const struct cfg_block *block, void *state)
{
    const struct domain *domain = flow->domain;
    if (block->end == END_RESUME)
        dataflow_raise(flow, state);
    if (block->end == END_RETURN && domain->leave)
        domain->leave(flow, state, block);
    for (uint32_t i = 0; i < block->successor_count; i++) {
        bool needs_copy = domain->branch && i + 1 < block->successor_count;
        void *taken = needs_copy ? scratch_copy(flow, SCRATCH_EDGE, state) : state;
        if (!domain->branch || domain->branch(flow, taken, block, i))
            arrive(flow, cfg_successor(flow->cfg, block, i), taken);
        if (needs_copy)
            discard(flow, taken);
    }
}

static void run_block(struct dataflow *flow, block_id block)
{
    void *state = scratch_copy(flow, SCRATCH_RUNNING, state_of(flow, block));
    if (run_statements(flow, block, state, NULL))
        leave_block(flow, &flow->cfg->blocks.items[block], state);
    discard(flow, state);
}

static void run_scope(struct dataflow *flow, scope_id scope)
{
    const struct cfg *cfg = flow->cfg;
    for (uint32_t i = 0; i < cfg_unwinding_count(cfg, scope); i++) {
        struct unwinding way = cfg_unwinding(cfg, scope, i);
        void *state = scratch_copy(flow, SCRATCH_EDGE, state_of(flow, cfg_scope_vertex(cfg, scope)));
        if (!flow->domain->unwind || flow->domain->unwind(flow, state, scope, way))
            arrive(flow, way.target, state);
        discard(flow, state);
    }
}

/* In reverse postorder, most vertices have heard from all their predecessors when they run. */
static bool sweep(struct dataflow *flow)
{
    bool has_run = false;
    VEC_EACH (vertex, &flow->order) {
        if (!flow->progress[*vertex].is_pending)
            continue;
        flow->progress[*vertex].is_pending = false;
        has_run = true;
        if (*vertex < flow->cfg->blocks.count)
            run_block(flow, *vertex);
        else if (*vertex != cfg_escape_vertex(flow->cfg))
            run_scope(flow, cfg_vertex_scope(flow->cfg, *vertex));
    }
    return has_run;
}

void dataflow_solve(struct dataflow *flow, const struct domain *domain, void *context, const struct cfg *cfg,
                    const void *entry_state)
{
    assert(domain->size && !domain->detach == !domain->free);
    *flow =
        (struct dataflow){.domain = domain,
                          .context = context,
                          .cfg = cfg,
                          .states = g_malloc_n((size_t)cfg_vertex_count(cfg) + SCRATCH_COUNT, domain->size),
                          .progress = g_new0(struct vertex_progress, cfg_vertex_count(cfg))};
    cfg_order(cfg, &flow->order);
    arrive(flow, 0, entry_state);
    while (!flow->is_settled)
        flow->is_settled = !sweep(flow);
}

const void *dataflow_state(const struct dataflow *flow, vertex_id vertex)
{
    assert(vertex < cfg_vertex_count(flow->cfg));
    return flow->progress[vertex].is_reached ? state_of(flow, vertex) : NULL;
}

void dataflow_visit(struct dataflow *flow,
                    void (*visit)(struct dataflow *flow, const void *state, const struct gim_node *statement))
{
    assert(flow->is_settled);
    for (block_id block = 0; block < flow->cfg->blocks.count; block++)
        if (flow->progress[block].is_reached) {
            void *state = scratch_copy(flow, SCRATCH_RUNNING, state_of(flow, block));
            run_statements(flow, block, state, visit);
            discard(flow, state);
        }
}

static void print_vertex(const struct cfg *cfg, vertex_id vertex, FILE *stream)
{
    scope_id scope = cfg_vertex_scope(cfg, vertex);
    const struct gim_node *first = cfg->unit->nodes;
    if (scope != NO_ID) {
        fprintf(stream, "  scope %u", scope);
    } else if (vertex == cfg_escape_vertex(cfg)) {
        fputs("  escape", stream);
    } else {
        const struct cfg_block *block = &cfg->blocks.items[vertex];
        first = block->count ? cfg_statement(cfg, block, 0) : &cfg->unit->nodes[block->terminator];
        fprintf(stream, "  block %u", vertex);
    }
    if (cfg->unit->locations[first->location].line)
        fprintf(stream, ", line %u", cfg->unit->locations[first->location].line);
    fputs(": ", stream);
}

void dataflow_print(const struct dataflow *flow, FILE *stream)
{
    VEC_EACH (vertex, &flow->order)
        if (flow->progress[*vertex].is_reached) {
            print_vertex(flow->cfg, *vertex, stream);
            if (flow->domain->print)
                flow->domain->print(flow, state_of(flow, *vertex), stream);
            fputc('\n', stream);
        }
}

void dataflow_free(struct dataflow *flow)
{
    VEC_EACH (vertex, &flow->order)
        if (flow->progress[*vertex].is_reached)
            discard(flow, state_of(flow, *vertex));
    g_free(flow->states);
    g_free(flow->progress);
    vec_free(&flow->order);
}
