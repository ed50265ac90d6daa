/* Where each loop ends. A loop has one follow, which a break reaches. Each other path out of it is either
 * sunk, that is written inside the loop, or written after it and reached by a jump. */
#include "recover/structure/draft.h"

/* Costs count statements that are moved into a loop. */
enum {
    COST_OF_JUMP = 100,
    COST_OF_SUNK_JOIN = 60,  /* the paths to it may need a jump after all */
    COST_OF_FAR_FOLLOW = 20, /* so may a follow that other code leads to as well */
    COST_OF_LOST_WHILE = 15,
    MOST_SUNK = 60,
    MOST_CANDIDATES = 16,
};

struct loop {
    id_vec owned;  /* the nodes outside it whose dominator is inside, and which no inner loop has sunk */
    id_vec breaks; /* the target of each edge that could be a break */
    uint32_t first_id, last_id; /* of its blocks */
};

struct exit {
    uint32_t wanted_by; /* the last header that has it among its `breaks` */
    uint32_t sunk_in;   /* a header, or the root */
};

struct exit_placer {
    struct draft *draft;
    const struct block_graph *graph;
    struct loop *loops; /* by header */
    struct exit *exits; /* by node */
};

static void collect_exits(struct exit_placer *p)
{
    const struct block_graph *graph = p->graph;
    for (uint32_t node = 1; node < graph->count; node++) {
        const struct block_node *at = &graph->nodes[node];
        uint32_t owner = graph->nodes[at->dominator].loop;
        if (!block_graph_in_loop(graph, owner, node))
            vec_push(&p->loops[owner].owned, node);
        struct loop *loop = &p->loops[at->loop];
        loop->first_id = loop->first_id ? MIN(loop->first_id, at->block->id) : at->block->id;
        loop->last_id = MAX(loop->last_id, at->block->id);
        for (uint32_t i = 0; i < at->block->successors.count; i++) {
            uint32_t target = block_graph_successor(graph, at->block, i);
            bool is_counted_out = at->block->exit == EXIT_COUNT && i == 1;
            if (target != NO_ID && !block_graph_in_loop(graph, at->loop, target) && !is_counted_out &&
                !block_names_successor(at->block, i))
                vec_push(&loop->breaks, target);
        }
    }
}

static bool was_written_inside(const struct exit_placer *p, uint32_t header, uint32_t node)
{
    const struct block *head = p->graph->nodes[header].block, *block = p->graph->nodes[node].block;
    /* Only a jump to a label leaves a counted loop for anywhere but its follow. */
    if (head->exit == EXIT_COUNT && !block->label && p->graph->nodes[node].dominator != header &&
        block->id < head->successors.items[1]->id)
        return true;
    if (p->draft->rules->tests_at_bottom)
        return (block->id > p->loops[header].first_id && block->id < p->loops[header].last_id) ||
               p->graph->nodes[p->graph->nodes[node].dominator].block->exit == EXIT_LABELS;
    return block->id > head->id && block->id < p->loops[header].last_id;
}

/* No jump may enter the loop, so all that leads to a sunk node must be inside too. A source that
 * is outside the next loop out may yet be moved after that one. */
static bool can_sink(const struct block_graph *graph, uint32_t header, uint32_t node, bool are_earlier_sunk)
{
    ADJACENCY_EACH (source, &graph->predecessors, node) {
        if (!block_graph_in_loop(graph, header, *source) && !block_graph_dominates(graph, node, *source) &&
            !(are_earlier_sunk && *source < node &&
              block_graph_in_loop(graph, graph->nodes[header].outer, *source)))
            return false;
    }
    return true;
}

static bool has_loop_over(const struct expr *expr, const struct variable *variable)
{
    if (expr->op == EXPR_IMPLIED_DO && expr_root(expr->operands[1]) == variable)
        return true;
    for (uint32_t i = 0; i < expr->count && (expr->op == OP_LIST || expr->op == EXPR_IMPLIED_DO); i++)
        if (expr->operands[i] && has_loop_over(expr->operands[i], variable))
            return true;
    return false;
}

static bool may_set(const struct statement *statement, const struct variable *variable)
{
    if (statement->kind == STATEMENT_KEYWORD)
        return statement->value && (statement->only_reads ? has_loop_over(statement->value, variable)
                                                          : expr_mentions(statement->value, variable));
    return statement->target && expr_root(statement->target) == variable;
}

/* Languages forbid the text of a counted loop to set its variable, even on the way out. */
static bool sets_counter(const struct block_graph *graph, const struct block *head, uint32_t node)
{
    const struct variable *counter = expr_root(head->statement->target);
    for (uint32_t at = node, left = graph->dominators.spans[node].count; left > 0 && at < graph->count;
         at++) {
        if (!block_graph_dominates(graph, node, at))
            continue;
        left--;
        const struct block *block = graph->nodes[at].block;
        VEC_EACH (statement, &block->statements)
            if (may_set(*statement, counter))
                return true;
        if (block->exit == EXIT_LABELS && may_set(block->statement, counter))
            return true;
    }
    return false;
}

/* What is sunk into a loop is in the text of the loops around it too. */
static bool sets_any_counter(const struct block_graph *graph, uint32_t header, uint32_t node)
{
    for (; !block_graph_in_loop(graph, header, node); header = graph->nodes[header].outer) {
        const struct block *head = graph->nodes[header].block;
        if (head->exit == EXIT_COUNT && sets_counter(graph, head, node))
            return true;
    }
    return false;
}

/* Sets `sunk_in` for the nodes that the loop owns. */
static void sink_exits(struct exit_placer *p, uint32_t header, const struct block *follow)
{
    const struct block *head = p->graph->nodes[header].block;
    bool are_earlier_sunk = true;
    VEC_EACH (node, &p->loops[header].owned) {
        const struct block_node *at = &p->graph->nodes[*node];
        bool is_body = head->exit == EXIT_COUNT && at->block == head->successors.items[0];
        bool is_worth_it = is_body || was_written_inside(p, header, *node) ||
                           (p->exits[*node].wanted_by == header && at->weight <= MOST_SUNK);
        bool sinks =
            at->block != follow && is_worth_it && can_sink(p->graph, header, *node, are_earlier_sunk);
        sinks = sinks && (is_body || !sets_any_counter(p->graph, header, *node));
        p->exits[*node].sunk_in = sinks ? header : ROOT_NODE;
        are_earlier_sunk &= sinks;
    }
}

static uint32_t cost_of_edge(const struct exit_placer *p, uint32_t header, const struct block *follow,
                             uint32_t target)
{
    return p->graph->nodes[target].block == follow || p->exits[target].sunk_in == header ? 0 : COST_OF_JUMP;
}

static uint64_t cost_of_follow(struct exit_placer *p, uint32_t header, const struct block *follow)
{
    const struct block_graph *graph = p->graph;
    sink_exits(p, header, follow);
    uint64_t cost = 0;
    if (!block_only_returns(follow) && !block_graph_dominates(graph, header, graph->node_of[follow->id]))
        cost += COST_OF_FAR_FOLLOW;
    VEC_EACH (target, &p->loops[header].breaks)
        cost += cost_of_edge(p, header, follow, *target);
    VEC_EACH (node, &p->loops[header].owned) {
        const struct block_node *at = &graph->nodes[*node];
        if (p->exits[*node].sunk_in != header)
            continue;
        cost += was_written_inside(p, header, *node) ? 0 : at->weight;
        cost += at->ways_in > 1 ? COST_OF_SUNK_JOIN : 0;
        for (uint32_t i = 0; i < at->frontier.count; i++)
            cost += cost_of_edge(p, header, follow, at->frontier.items[i]);
    }
    return cost;
}

/* The follow that would make the header's test the loop's condition, or NULL. */
static struct block *while_follow(const struct block_graph *graph, uint32_t header)
{
    const struct block *head = graph->nodes[header].block;
    if (head->exit != EXIT_IF || head->statements.count)
        return NULL;
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t target = block_graph_successor(graph, head, i);
        if (target == NO_ID || !block_graph_in_loop(graph, header, target))
            return head->successors.items[i];
    }
    return NULL;
}

static void add_candidate(id_vec *candidates, uint32_t node)
{
    if (candidates->count < MOST_CANDIDATES)
        ids_add(candidates, node);
}

static struct block *choose_follow(struct exit_placer *p, uint32_t header)
{
    const struct block_graph *graph = p->graph;
    const struct loop *loop = &p->loops[header];
    if (graph->nodes[header].block->exit == EXIT_COUNT)
        return graph->nodes[header].block->successors.items[1];

    /* Where exits meet again is tried first, as that matters most when not all can be tried. */
    id_vec candidates = {0};
    for (uint32_t i = loop->owned.count; i-- > 0;) {
        const struct block_node *at = &graph->nodes[loop->owned.items[i]];
        if (p->exits[loop->owned.items[i]].wanted_by != header)
            continue;
        add_candidate(&candidates, loop->owned.items[i]);
        for (uint32_t j = 0; j < at->frontier.count; j++)
            add_candidate(&candidates, at->frontier.items[j]);
    }
    VEC_EACH (target, &loop->breaks)
        add_candidate(&candidates, *target);

    struct block *best = while_follow(graph, header);
    uint64_t least = best ? cost_of_follow(p, header, best) : UINT64_MAX;
    VEC_EACH (node, &candidates) {
        uint64_t cost = cost_of_follow(p, header, graph->nodes[*node].block) + COST_OF_LOST_WHILE;
        if (cost < least) {
            least = cost;
            best = graph->nodes[*node].block;
        }
    }
    vec_free(&candidates);
    return best;
}

/* To the loop around it, a placed loop is one node that leads to its follow. */
static void place_loop(struct exit_placer *p, uint32_t header)
{
    const struct block_graph *graph = p->graph;
    uint32_t outer = graph->nodes[header].outer;
    struct loop *loop = &p->loops[header], *around = &p->loops[outer];
    ids_sort_unique(&loop->owned);
    VEC_EACH (target, &loop->breaks)
        p->exits[*target].wanted_by = header;

    struct block *follow = choose_follow(p, header);
    p->draft->placements[header].follow = follow;
    sink_exits(p, header, follow);
    VEC_EACH (node, &loop->owned) {
        if (p->exits[*node].sunk_in == header)
            continue;
        p->draft->placements[*node].after = header;
        if (!block_graph_in_loop(graph, outer, *node))
            vec_push(&around->owned, *node);
    }
    if (follow && !block_only_returns(follow) &&
        !block_graph_in_loop(graph, outer, graph->node_of[follow->id]))
        vec_push(&around->breaks, graph->node_of[follow->id]);
    around->last_id = MAX(around->last_id, loop->last_id);
    vec_free(&loop->owned);
    vec_free(&loop->breaks);
}

void structure_place_exits(struct draft *draft)
{
    const struct block_graph *graph = &draft->graph;
    draft->placements = arena_new(&draft->arena, struct placement, graph->count);
    struct exit_placer p = {draft, graph, arena_new(&draft->arena, struct loop, graph->count),
                            arena_new(&draft->arena, struct exit, graph->count)};
    collect_exits(&p);
    for (uint32_t header = graph->count - 1; header > 0; header--)
        if (graph->nodes[header].is_header)
            place_loop(&p, header);
}
