/* Two tests in a row that share a successor are one compound condition. */
#include "recover/structure/draft.h"

/* Keeps a condition readable, and bounds the depth of its tree and the number of rounds. */
enum { MOST_TESTS = 16, MOST_ABSORBED = 4 };

struct combiner {
    const struct block_graph *graph;
    const struct structure_rules *rules;
    const bool *is_goto_target;
    uint32_t *tests;   /* by node: how many its condition holds; 0 once it is part of another */
    uint32_t *ways_in; /* by node */
};

static bool is_same_destination(const struct block *a, const struct block *b)
{
    return a == b || (block_only_returns(a) && block_only_returns(b) && a->condition == b->condition);
}

/* Apart, the tests make `shared` a join that paths through `other` must reach or jump over. */
static bool removes_jump(const struct combiner *c, const struct block *first, const struct block *shared,
                         const struct block *other)
{
    if (!c->is_goto_target || block_only_returns(shared) || block_only_returns(other))
        return false;
    const struct block_graph *graph = c->graph;
    uint32_t test = graph->node_of[first->id], join = graph->node_of[shared->id],
             rest = graph->node_of[other->id];
    const struct bounded_set *frontier = &graph->nodes[rest].frontier;
    bool is_nested = block_graph_dominates(graph, test, rest) && c->ways_in[rest] == 1;
    if (is_nested && frontier->count == bounded_set_contains(frontier, join))
        return false;
    if (c->is_goto_target[shared->id])
        return true;
    if (block_graph_dominates(graph, join, test))
        return false;
    if (c->is_goto_target[other->id])
        return true;
    for (uint32_t i = 0; is_nested && i < frontier->count; i++)
        if (c->is_goto_target[graph->nodes[frontier->items[i]].block->id])
            return true;
    return false;
}

static void join_tests(struct routine *routine, struct block *first, uint32_t side,
                       const struct block *second, uint32_t shared_side)
{
    struct expr *left = first->condition, *right = second->condition;
    /* The first test keeps its polarity: the second is on its true side for "and", else for "or". */
    if (shared_side == side)
        right = expr_negate(routine, right);
    first->condition = EXPR(routine, side == 0 ? EXPR_AND : EXPR_OR, left->type, left, right);
    first->condition->is_raised = left->is_raised;
    first->successors.items[side] = second->successors.items[!shared_side];
}

static bool absorb_successor(struct combiner *c, uint32_t node, uint32_t side)
{
    const struct block_graph *graph = c->graph;
    struct block *first = graph->nodes[node].block;
    struct block *second = first->successors.items[side];
    const struct block *shared = first->successors.items[!side];
    if (second->exit != EXIT_IF ||
        second->statements.count > (c->rules->whole_condition ? MOST_ABSORBED : 0) || second->is_pinned)
        return false;
    uint32_t next = graph->node_of[second->id];
    if (next == node || second == shared || c->ways_in[next] != 1 || graph->nodes[next].is_header ||
        c->tests[node] + c->tests[next] > MOST_TESTS)
        return false;
    uint32_t shared_side = is_same_destination(second->successors.items[1], shared);
    if (!is_same_destination(second->successors.items[shared_side], shared))
        return false;
    bool is_one_line = first->line && first->line == second->line && !second->statements.count;
    if (!is_one_line && !removes_jump(c, first, shared, second->successors.items[!shared_side]))
        return false;
    if (!c->rules->may_combine(first, second))
        return false;

    uint32_t join = block_graph_successor(graph, second, shared_side);
    if (join != NO_ID && !block_graph_dominates(graph, join, next))
        c->ways_in[join]--;
    if (second->statements.count && c->rules->whole_condition)
        second->condition = c->rules->whole_condition(graph->routine, second);
    join_tests(graph->routine, first, side, second, shared_side);
    c->tests[node] += c->tests[next];
    c->tests[next] = 0;
    return true;
}

bool structure_combine(const struct block_graph *graph, const struct structure_rules *rules,
                       const bool *is_goto_target)
{
    g_autofree uint32_t *tests = g_new0(uint32_t, graph->count);
    g_autofree uint32_t *ways_in = g_new0(uint32_t, graph->count);
    struct combiner c = {graph, rules, is_goto_target, tests, ways_in};
    for (uint32_t node = 1; node < graph->count; node++) {
        tests[node] = graph->nodes[node].block->exit == EXIT_IF;
        ways_in[node] = graph->nodes[node].ways_in;
    }
    /* In "a or (b and c)", a can only be joined in the round after b and c. */
    for (bool has_combined = false;; has_combined = true) {
        bool has_changed = false;
        for (uint32_t node = 1; node < graph->count; node++)
            while (tests[node] && (absorb_successor(&c, node, 0) || absorb_successor(&c, node, 1)))
                has_changed = true;
        if (!has_changed)
            return has_combined;
    }
}
