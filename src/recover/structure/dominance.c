#include "recover/structure/dominance.h"

#include <stdlib.h>

bool few_contain(const struct few *few, uint32_t item)
{
    for (uint32_t i = 0; i < few->count; i++)
        if (few->items[i] == item)
            return true;
    return false;
}

void few_add(struct few *few, uint32_t item)
{
    if (few->count < FEW_MOST && !few_contain(few, item))
        few->items[few->count++] = item;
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

uint32_t flow_successor(const struct flow *flow, const struct block *block, uint32_t index)
{
    return is_edge(block, index) ? flow->node_of[block->successors.items[index]->id] : NO_ID;
}

static bool span_holds(struct tree_span outer, struct tree_span inner)
{
    return inner.first >= outer.first && inner.first < outer.first + outer.count;
}

bool flow_dominates(const struct flow *flow, uint32_t dominator, uint32_t node)
{
    return span_holds(flow->nodes[dominator].dominated, flow->nodes[node].dominated);
}

bool flow_in_loop(const struct flow *flow, uint32_t header, uint32_t node)
{
    return span_holds(flow->nodes[header].nested, flow->nodes[node].nested);
}

/* A depth-first search, in block ids. */
struct block_search {
    id_vec preorder, postorder;
    uint32_t *parent; /* NO_ID for the root's children */
};

struct block_visit {
    uint32_t block, parent;
    bool is_leaving;
};

static int compare_visits(const void *a, const void *b)
{
    uint32_t left = ((const struct block_visit *)a)->block, right = ((const struct block_visit *)b)->block;
    return (left > right) - (left < right);
}

/* What is searched first comes last in reverse postorder, so the search takes later code first. */
static void search_blocks(const struct routine *routine, struct block_search *search)
{
    g_autofree bool *is_seen = g_new0(bool, routine->blocks.count);
    VEC(struct block_visit) stack = {0};
    VEC_EACH (entry, &routine->entries)
        vec_push(&stack, (struct block_visit){(*entry)->id, NO_ID, false});
    while (stack.count) {
        struct block_visit visit = vec_pop(&stack);
        if (visit.is_leaving)
            vec_push(&search->postorder, visit.block);
        if (is_seen[visit.block])
            continue;
        is_seen[visit.block] = true;
        search->parent[visit.block] = visit.parent;
        vec_push(&search->preorder, visit.block);
        vec_push(&stack, (struct block_visit){visit.block, NO_ID, true});

        const struct block *block = routine->blocks.items[visit.block];
        uint32_t first = stack.count;
        for (uint32_t i = 0; i < block->successors.count; i++)
            if (is_edge(block, i))
                vec_push(&stack, (struct block_visit){block->successors.items[i]->id, block->id, false});
        if (block->exit != EXIT_COUNT)
            qsort(stack.items + first, stack.count - first, sizeof *stack.items, compare_visits);
    }
    vec_free(&stack);
}

static void add_edge(struct flow *flow, uint32_t source, uint32_t target)
{
    adjacency_add(&flow->successors, source, target);
    adjacency_add(&flow->predecessors, target, source);
}

static void add_nodes(struct flow *flow, const id_vec *postorder)
{
    flow->count = postorder->count + 1;
    flow->nodes = g_new0(struct flow_node, flow->count);
    flow->node_of = ids_new_unset(flow->routine->blocks.count);
    for (uint32_t node = 1; node < flow->count; node++) {
        uint32_t id = postorder->items[postorder->count - node];
        flow->nodes[node].block = flow->routine->blocks.items[id];
        flow->node_of[id] = node;
    }
    VEC_EACH (entry, &flow->routine->entries)
        add_edge(flow, FLOW_ROOT, flow->node_of[(*entry)->id]);
    for (uint32_t node = 1; node < flow->count; node++) {
        const struct block *block = flow->nodes[node].block;
        for (uint32_t i = 0; i < block->successors.count; i++)
            if (is_edge(block, i))
                add_edge(flow, node, flow_successor(flow, block, i));
    }
    adjacency_index(&flow->successors, flow->count);
    adjacency_index(&flow->predecessors, flow->count);
}

/* A node in Lengauer and Tarjan's algorithm, which numbers them in preorder. */
struct vertex {
    uint32_t node, parent, semi, dominator;
    uint32_t ancestor, best; /* the forest, with compressed paths */
    uint32_t bucket, next;   /* the vertices whose semidominator this is; 0 ends the list */
};

static uint32_t lowest_semidominator(struct vertex *vertices, uint32_t start, id_vec *path)
{
    for (uint32_t at = start; vertices[at].ancestor != NO_ID; at = vertices[at].ancestor)
        vec_push(path, at);
    while (path->count) {
        struct vertex *vertex = &vertices[vec_pop(path)];
        const struct vertex *ancestor = &vertices[vertex->ancestor];
        if (ancestor->ancestor == NO_ID)
            continue;
        if (vertices[ancestor->best].semi < vertices[vertex->best].semi)
            vertex->best = ancestor->best;
        vertex->ancestor = ancestor->ancestor;
    }
    return vertices[start].best;
}

static void find_dominators(struct flow *flow, const struct block_search *search)
{
    g_autofree struct vertex *vertices = g_new0(struct vertex, flow->count);
    g_autofree uint32_t *vertex_of = g_new0(uint32_t, flow->count);
    vertices[0].ancestor = NO_ID;
    for (uint32_t v = 1; v < flow->count; v++) {
        uint32_t id = search->preorder.items[v - 1], node = flow->node_of[id];
        uint32_t parent = search->parent[id] == NO_ID ? 0 : vertex_of[flow->node_of[search->parent[id]]];
        vertex_of[node] = v;
        vertices[v] =
            (struct vertex){.node = node, .parent = parent, .semi = v, .ancestor = NO_ID, .best = v};
    }

    id_vec path = {0};
    for (uint32_t v = flow->count - 1; v > 0; v--) {
        struct vertex *vertex = &vertices[v], *parent = &vertices[vertex->parent];
        ADJACENCY_EACH (source, &flow->predecessors, vertex->node) {
            uint32_t semi = vertices[lowest_semidominator(vertices, vertex_of[*source], &path)].semi;
            vertex->semi = MIN(vertex->semi, semi);
        }
        vertex->next = vertices[vertex->semi].bucket;
        vertices[vertex->semi].bucket = v;
        vertex->ancestor = vertex->parent;
        for (uint32_t w = parent->bucket; w; w = vertices[w].next) {
            uint32_t best = lowest_semidominator(vertices, w, &path);
            vertices[w].dominator = vertices[best].semi < vertices[w].semi ? best : vertex->parent;
        }
        parent->bucket = 0;
    }
    vec_free(&path);

    for (uint32_t v = 1; v < flow->count; v++) {
        struct vertex *vertex = &vertices[v];
        if (vertex->dominator != vertex->semi)
            vertex->dominator = vertices[vertex->dominator].dominator;
        flow->nodes[vertex->node].dominator = vertices[vertex->dominator].node;
    }
}

enum tree_of { DOMINATOR_TREE, LOOP_TREE };

static struct tree_span *span_in(struct flow *flow, enum tree_of tree, uint32_t node)
{
    return tree == DOMINATOR_TREE ? &flow->nodes[node].dominated : &flow->nodes[node].nested;
}

static uint32_t parent_in(const struct flow *flow, enum tree_of tree, uint32_t node)
{
    const struct flow_node *at = &flow->nodes[node];
    return tree == DOMINATOR_TREE ? at->dominator : at->is_header ? at->outer : at->loop;
}

/* In both trees a parent has a lower number than its children. */
static void number_tree(struct flow *flow, enum tree_of tree)
{
    for (uint32_t node = 0; node < flow->count; node++)
        *span_in(flow, tree, node) = (struct tree_span){0, 1};
    for (uint32_t node = flow->count - 1; node > 0; node--) {
        struct tree_span *span = span_in(flow, tree, node),
                         *parent = span_in(flow, tree, parent_in(flow, tree, node));
        span->first = parent->count;
        parent->count += span->count;
    }
    for (uint32_t node = 1; node < flow->count; node++)
        span_in(flow, tree, node)->first += span_in(flow, tree, parent_in(flow, tree, node))->first;
}

static uint32_t outermost(uint32_t *absorbed_by, uint32_t node)
{
    while (absorbed_by[node] != node)
        node = absorbed_by[node] = absorbed_by[absorbed_by[node]];
    return node;
}

/* Inner loops are found first, and then stand for all their nodes. */
static void find_loops(struct flow *flow)
{
    g_autofree uint32_t *absorbed_by = g_new(uint32_t, flow->count);
    for (uint32_t node = 0; node < flow->count; node++)
        absorbed_by[node] = node;
    id_vec pending = {0};
    for (uint32_t header = flow->count - 1; header > 0; header--) {
        struct flow_node *head = &flow->nodes[header];
        ADJACENCY_EACH (source, &flow->predecessors, header) {
            if (flow_dominates(flow, header, *source))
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
            struct flow_node *member = &flow->nodes[node];
            *(member->is_header ? &member->outer : &member->loop) = header;
            ADJACENCY_EACH (source, &flow->predecessors, node) {
                vec_push(&pending, *source);
            }
        }
    }
    vec_free(&pending);
}

static void measure_subtrees(struct flow *flow)
{
    for (uint32_t node = flow->count - 1; node > 0; node--) {
        struct flow_node *at = &flow->nodes[node], *dominator = &flow->nodes[at->dominator];
        at->weight += at->block->statements.count + (at->block->successors.count > 1);
        ADJACENCY_EACH (target, &flow->successors, node) {
            if (!flow_dominates(flow, node, *target))
                few_add(&at->frontier, *target);
        }
        dominator->weight += at->weight;
        for (uint32_t i = 0; i < at->frontier.count; i++)
            if (!flow_dominates(flow, at->dominator, at->frontier.items[i]))
                few_add(&dominator->frontier, at->frontier.items[i]);
    }
}

void flow_build(struct flow *flow, struct routine *routine)
{
    *flow = (struct flow){.routine = routine};
    struct block_search search = {.parent = ids_new_unset(routine->blocks.count)};
    search_blocks(routine, &search);
    add_nodes(flow, &search.postorder);
    find_dominators(flow, &search);
    vec_free(&search.preorder);
    vec_free(&search.postorder);
    g_free(search.parent);

    number_tree(flow, DOMINATOR_TREE);
    find_loops(flow);
    number_tree(flow, LOOP_TREE);
    measure_subtrees(flow);
}

void flow_free(struct flow *flow)
{
    g_free(flow->nodes);
    g_free(flow->node_of);
    adjacency_free(&flow->successors);
    adjacency_free(&flow->predecessors);
}
