#include "recover/structure/block_graph.h"

#include <assert.h>
#include <stdlib.h>

bool bounded_set_contains(const struct bounded_set *set, uint32_t item)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->items[i] == item)
            return true;
    return false;
}

void bounded_set_add(struct bounded_set *set, uint32_t item)
{
    if (set->count < BOUNDED_SET_SIZE && !bounded_set_contains(set, item))
        set->items[set->count++] = item;
}

bool block_only_returns(const struct block *block)
{
    return block->exit == EXIT_RETURN && !block->statements.count &&
           !(block->condition && block->condition->has_call);
}

bool block_names_successor(const struct block *block, uint32_t index)
{
    return block->exit == EXIT_LABELS && (index > 0 || block->always_jumps);
}

static bool is_edge(const struct block *block, uint32_t index)
{
    return !block_only_returns(block->successors.items[index]) || block_names_successor(block, index);
}

uint32_t block_graph_successor(const struct block_graph *graph, const struct block *block, uint32_t index)
{
    return is_edge(block, index) ? graph->node_of[block->successors.items[index]->id] : NO_ID;
}

bool block_graph_dominates(const struct block_graph *graph, uint32_t dominator, uint32_t node)
{
    return dominates(&graph->dominators, dominator, node);
}

bool block_graph_in_loop(const struct block_graph *graph, uint32_t header, uint32_t node)
{
    return tree_span_holds(graph->loop_spans[header], graph->loop_spans[node]);
}

struct graph_visit {
    uint32_t block;
    bool is_leaving;
};

static int compare_visits(const void *a, const void *b)
{
    uint32_t left = ((const struct graph_visit *)a)->block, right = ((const struct graph_visit *)b)->block;
    return (left > right) - (left < right);
}

/* What is searched first comes last in reverse postorder, so the search takes later code first. */
static void search_blocks(const struct routine *routine, id_vec *postorder)
{
    g_autofree bool *is_seen = g_new0(bool, routine->blocks.count);
    VEC(struct graph_visit) stack = {0};
    VEC_EACH (entry, &routine->entries)
        vec_push(&stack, (struct graph_visit){(*entry)->id, false});
    while (stack.count) {
        struct graph_visit visit = vec_pop(&stack);
        if (visit.is_leaving)
            vec_push(postorder, visit.block);
        if (is_seen[visit.block])
            continue;
        is_seen[visit.block] = true;
        vec_push(&stack, (struct graph_visit){visit.block, true});

        const struct block *block = routine->blocks.items[visit.block];
        uint32_t first = stack.count;
        for (uint32_t i = 0; i < block->successors.count; i++)
            if (is_edge(block, i))
                vec_push(&stack, (struct graph_visit){block->successors.items[i]->id, false});
        if (block->exit != EXIT_COUNT)
            qsort(stack.items + first, stack.count - first, sizeof *stack.items, compare_visits);
    }
    vec_free(&stack);
}

static void add_edge(struct block_graph *graph, uint32_t source, uint32_t target)
{
    adjacency_add(&graph->successors, source, target);
    adjacency_add(&graph->predecessors, target, source);
}

static void add_nodes(struct block_graph *graph, const id_vec *postorder)
{
    graph->count = postorder->count + 1;
    graph->nodes = g_new0(struct block_node, graph->count);
    graph->node_of = ids_new_unset(graph->routine->blocks.count);
    for (uint32_t node = 1; node < graph->count; node++) {
        uint32_t id = postorder->items[postorder->count - node];
        graph->nodes[node].block = graph->routine->blocks.items[id];
        graph->node_of[id] = node;
    }
    VEC_EACH (entry, &graph->routine->entries)
        add_edge(graph, ROOT_NODE, graph->node_of[(*entry)->id]);
    for (uint32_t node = 1; node < graph->count; node++) {
        const struct block *block = graph->nodes[node].block;
        for (uint32_t i = 0; i < block->successors.count; i++)
            if (is_edge(block, i))
                add_edge(graph, node, block_graph_successor(graph, block, i));
    }
    adjacency_index(&graph->successors, graph->count);
    adjacency_index(&graph->predecessors, graph->count);
}

static uint32_t outermost(uint32_t *absorbed_by, uint32_t node)
{
    while (absorbed_by[node] != node)
        node = absorbed_by[node] = absorbed_by[absorbed_by[node]];
    return node;
}

/* Inner loops are found first, and then stand for all their nodes. */
static void find_loops(struct block_graph *graph)
{
    g_autofree uint32_t *absorbed_by = g_new(uint32_t, graph->count);
    for (uint32_t node = 0; node < graph->count; node++)
        absorbed_by[node] = node;
    id_vec pending = {0};
    for (uint32_t header = graph->count - 1; header > 0; header--) {
        struct block_node *head = &graph->nodes[header];
        ADJACENCY_EACH (source, &graph->predecessors, header) {
            if (block_graph_dominates(graph, header, *source))
                vec_push(&pending, *source);
            else
                head->ways_in++;
        }
        head->is_header = pending.count || head->block->exit == EXIT_COUNT;
        if (head->is_header)
            head->loop = header;
        while (pending.count) {
            uint32_t node = outermost(absorbed_by, vec_pop(&pending));
            if (node == header)
                continue;
            absorbed_by[node] = header;
            struct block_node *member = &graph->nodes[node];
            *(member->is_header ? &member->outer : &member->loop) = header;
            ADJACENCY_EACH (source, &graph->predecessors, node) {
                vec_push(&pending, *source);
            }
        }
    }
    vec_free(&pending);
}

/* A header has a lower number than the rest of its loop. */
static void number_loops(struct block_graph *graph)
{
    g_autofree uint32_t *parents = g_new(uint32_t, graph->count);
    id_vec order = {0};
    for (uint32_t node = 0; node < graph->count; node++) {
        const struct block_node *at = &graph->nodes[node];
        parents[node] = at->is_header ? at->outer : at->loop;
        vec_push(&order, node);
    }
    graph->loop_spans = tree_spans_new(parents, &order, graph->count);
    vec_free(&order);
}

static void measure_subtrees(struct block_graph *graph)
{
    for (uint32_t node = graph->count - 1; node > 0; node--) {
        struct block_node *at = &graph->nodes[node], *dominator = &graph->nodes[at->dominator];
        at->weight += at->block->statements.count + (at->block->successors.count > 1);
        ADJACENCY_EACH (target, &graph->successors, node) {
            if (!block_graph_dominates(graph, node, *target))
                bounded_set_add(&at->frontier, *target);
        }
        dominator->weight += at->weight;
        for (uint32_t i = 0; i < at->frontier.count; i++)
            if (!block_graph_dominates(graph, at->dominator, at->frontier.items[i]))
                bounded_set_add(&dominator->frontier, at->frontier.items[i]);
    }
}

void block_graph_build(struct block_graph *graph, struct routine *routine)
{
    *graph = (struct block_graph){.routine = routine};
    id_vec postorder = {0};
    search_blocks(routine, &postorder);
    add_nodes(graph, &postorder);
    vec_free(&postorder);

    dominators_find(&graph->dominators, &graph->successors, graph->count, ROOT_NODE);
    for (uint32_t node = 1; node < graph->count; node++) {
        graph->nodes[node].dominator = graph->dominators.immediate[node];
        assert(graph->nodes[node].dominator < node); /* as in any reverse postorder */
    }
    find_loops(graph);
    number_loops(graph);
    measure_subtrees(graph);
}

void block_graph_free(struct block_graph *graph)
{
    g_free(graph->nodes);
    g_free(graph->node_of);
    g_free(graph->loop_spans);
    dominators_free(&graph->dominators);
    adjacency_free(&graph->successors);
    adjacency_free(&graph->predecessors);
}
