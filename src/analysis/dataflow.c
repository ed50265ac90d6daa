#include "analysis/dataflow.h"

#include <assert.h>
#include <string.h>

struct vertex_progress {
    uint32_t revisions;
    bool is_reached, is_pending;
};

struct path_stack {
    VEC(struct code_point) points;
    VEC(char) states;
};

struct exploration {
    struct path_stack pending[PATH_ENDS]; /* by admission */
    FILE *trace;
};

enum scratch { SCRATCH_RUNNING, SCRATCH_EDGE, SCRATCH_UNWINDING, SCRATCH_ARRIVING, SCRATCH_COUNT };

static void *state_of(const struct dataflow *flow, vertex_id vertex)
{
    return flow->states + ((size_t)SCRATCH_COUNT + vertex) * flow->domain->size;
}

static void *copy_to(const struct dataflow *flow, void *copy, const void *state)
{
    memcpy(copy, state, flow->domain->size);
    if (flow->domain->detach)
        flow->domain->detach(copy);
    return copy;
}

static void *scratch_copy(const struct dataflow *flow, enum scratch scratch, const void *state)
{
    return copy_to(flow, flow->states + scratch * flow->domain->size, state);
}

static void discard(const struct dataflow *flow, void *state)
{
    if (flow->domain->free)
        flow->domain->free(state);
}

static void add_path(struct dataflow *flow, struct code_point point, const void *state)
{
    void *path = scratch_copy(flow, SCRATCH_ARRIVING, state);
    enum admission admission = flow->domain->admit(flow, path, point);
    if (admission == PATH_ENDS)
        return;
    struct path_stack *stack = &flow->exploration->pending[admission];
    size_t size = flow->domain->size;
    vec_reserve(&stack->states, ((size_t)stack->points.count + 1) * size);
    memcpy(stack->states.items + stack->points.count * size, path, size);
    vec_push(&stack->points, point);
}

/* Only the last way on from a scope can lead to another scope. */
static void unwind_path(struct dataflow *flow, vertex_id vertex, const void *state)
{
    const struct cfg *cfg = flow->cfg;
    void *passing = scratch_copy(flow, SCRATCH_UNWINDING, state);
    while (vertex != NO_ID && vertex != cfg_escape_vertex(cfg)) {
        scope_id scope = cfg_vertex_scope(cfg, vertex);
        vertex = NO_ID;
        for (uint32_t i = 0; i < cfg_unwinding_count(cfg, scope); i++) {
            assert(vertex == NO_ID);
            struct unwinding way = cfg_unwinding(cfg, scope, i);
            bool enters_block = way.target < cfg->blocks.count;
            void *taken = enters_block ? scratch_copy(flow, SCRATCH_EDGE, passing) : passing;
            if (flow->domain->unwind && !flow->domain->unwind(flow, taken, scope, way))
                continue;
            if (enters_block)
                add_path(flow, (struct code_point){way.target, 0}, taken);
            else
                vertex = way.target;
        }
    }
    if (vertex != NO_ID)
        flow->domain->escape(flow, passing);
}

static void merge(struct dataflow *flow, vertex_id vertex, const void *state)
{
    struct vertex_progress *progress = &flow->progress[vertex];
    if (!progress->is_reached) {
        copy_to(flow, state_of(flow, vertex), state);
        progress->is_reached = progress->is_pending = true;
    } else if (flow->domain->join(flow, state_of(flow, vertex), state, progress->revisions)) {
        progress->revisions++;
        progress->is_pending = true;
    }
}

static void arrive(struct dataflow *flow, vertex_id vertex, const void *state)
{
    if (!flow->exploration)
        merge(flow, vertex, state);
    else if (vertex < flow->cfg->blocks.count)
        add_path(flow, (struct code_point){vertex, 0}, state);
    else
        unwind_path(flow, vertex, state);
}

void dataflow_fork(struct dataflow *flow, const void *state)
{
    assert(flow->exploration);
    add_path(flow, (struct code_point){flow->at.block, flow->at.index + 1}, state);
}

void dataflow_raise(struct dataflow *flow, const void *state)
{
    if (!flow->is_settled)
        arrive(flow, cfg_scope_vertex(flow->cfg, flow->cfg->blocks.items[flow->at.block].scope), state);
}

/* Returns false if control does not get to the block's end. */
static bool run_statements(struct dataflow *flow, struct code_point start, void *state,
                           void (*visit)(struct dataflow *, const void *, const struct gim_node *))
{
    const struct cfg_block *block = &flow->cfg->blocks.items[start.block];
    for (flow->at = start; flow->at.index < block->count; flow->at.index++) {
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

static void run_block(struct dataflow *flow, struct code_point start, const void *entry_state)
{
    const struct cfg_block *block = &flow->cfg->blocks.items[start.block];
    void *state = scratch_copy(flow, SCRATCH_RUNNING, entry_state);
    flow->at = start;
    if (flow->domain->always_raises)
        dataflow_raise(flow, state);
    if (run_statements(flow, start, state, NULL))
        leave_block(flow, block, state);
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
    bool runs_all = flow->is_stale;
    flow->is_stale = false;
    VEC_EACH (vertex, &flow->order) {
        if (!(runs_all ? flow->progress[*vertex].is_reached : flow->progress[*vertex].is_pending))
            continue;
        flow->progress[*vertex].is_pending = false;
        has_run = true;
        if (*vertex < flow->cfg->blocks.count)
            run_block(flow, (struct code_point){*vertex, 0}, state_of(flow, *vertex));
        else if (*vertex != cfg_escape_vertex(flow->cfg))
            run_scope(flow, cfg_vertex_scope(flow->cfg, *vertex));
    }
    return has_run;
}

void dataflow_solve(struct dataflow *flow, const struct domain *domain, void *context, const struct cfg *cfg,
                    const void *entry_state)
{
    assert(domain->size && domain->join && !domain->detach == !domain->free);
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
            run_statements(flow, (struct code_point){block, 0}, state, visit);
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

static void print_state(const struct dataflow *flow, vertex_id vertex, const void *state, FILE *stream)
{
    print_vertex(flow->cfg, vertex, stream);
    if (flow->domain->print)
        flow->domain->print(flow, state, stream);
    fputc('\n', stream);
}

void dataflow_print(const struct dataflow *flow, FILE *stream)
{
    VEC_EACH (vertex, &flow->order)
        if (flow->progress[*vertex].is_reached)
            print_state(flow, *vertex, state_of(flow, *vertex), stream);
}

/* False if no path is left. */
static bool run_next_path(struct dataflow *flow)
{
    struct path_stack *pending = flow->exploration->pending;
    struct path_stack *stack =
        &pending[pending[PATH_RUNS_NEXT].points.count ? PATH_RUNS_NEXT : PATH_RUNS_LAST];
    if (!stack->points.count)
        return false;
    struct code_point start = vec_pop(&stack->points);
    const void *state = stack->states.items + stack->points.count * flow->domain->size;
    if (flow->exploration->trace && start.index == 0)
        print_state(flow, start.block, state, flow->exploration->trace);
    run_block(flow, start, state);
    return true;
}

void dataflow_explore(struct dataflow *flow, const struct domain *domain, void *context,
                      const struct cfg *cfg, const void *entry_state, FILE *trace)
{
    assert(domain->size && domain->admit && domain->escape && !domain->detach && !domain->free);
    struct exploration exploration = {.trace = trace};
    g_autofree char *scratch = g_malloc_n(SCRATCH_COUNT, domain->size);
    *flow = (struct dataflow){
        .domain = domain, .context = context, .cfg = cfg, .states = scratch, .exploration = &exploration};
    arrive(flow, 0, entry_state);
    while (run_next_path(flow))
        continue;
    for (size_t i = 0; i < G_N_ELEMENTS(exploration.pending); i++) {
        vec_free(&exploration.pending[i].points);
        vec_free(&exploration.pending[i].states);
    }
    *flow = (struct dataflow){0};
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
