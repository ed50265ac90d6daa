/* Orders a function's vertices so that each loop is one stretch, with its header first. */
#include "base/dominators.h"
#include "throws/values/plan.h"

enum { DEEPEST_LOOP = 24 };

struct nesting {
    struct plan *plan;
    uint32_t *headers; /* by vertex: of the innermost loop around it, its own aside; or NO_ID */
    bool *is_header;
    struct multimap bodies; /* by header, in reverse postorder */
};

/* Inner loops are found first, and then count as their headers. */
static void find_body(struct nesting *nesting, const struct adjacency *reversed,
                      const struct dominators *dominators, vertex_id header, id_vec *waiting)
{
    while (waiting->count) {
        vertex_id vertex = vec_pop(waiting);
        while (vertex != header && nesting->headers[vertex] != NO_ID)
            vertex = nesting->headers[vertex];
        if (vertex == header || !dominates(dominators, header, vertex))
            continue;
        nesting->headers[vertex] = header;
        ADJACENCY_EACH (earlier, reversed, vertex)
            vec_push(waiting, *earlier);
    }
}

static bool emit(struct nesting *nesting, uint32_t header, unsigned depth)
{
    struct plan *plan = nesting->plan;
    MULTIMAP_EACH (at, &nesting->bodies, header) {
        vertex_id vertex = multimap_value(&nesting->bodies, at);
        plan->positions[vertex] = plan->order.count;
        vec_push(&plan->order, vertex);
        if (!nesting->is_header[vertex])
            continue;
        if (depth == DEEPEST_LOOP || !emit(nesting, vertex, depth + 1))
            return false;
        plan->loop_ends[plan->positions[vertex]] = plan->order.count;
    }
    return true;
}

bool plan_order(struct plan *plan, const struct adjacency *edges, const struct adjacency *reversed)
{
    uint32_t count = cfg_vertex_count(&plan->cfg);
    g_autofree bool *is_seen = g_new0(bool, count);
    g_autofree bool *is_header = g_new0(bool, count);
    g_autofree uint32_t *headers = ids_new_unset(count);
    struct nesting nesting = {plan, headers, is_header, {{0}, {0}}};
    id_vec postorder = {0}, waiting = {0};
    adjacency_postorder(edges, 0, is_seen, &postorder);
    plan->positions = ids_new_unset(count);
    plan->loop_ends = g_new0(uint32_t, count);
    for (uint32_t i = 0; i < postorder.count; i++)
        plan->positions[postorder.items[i]] = i;
    struct dominators dominators = {0};
    bool is_reducible = true;
    VEC_EACH (vertex, &postorder) {
        ADJACENCY_EACH (earlier, reversed, *vertex) {
            if (!is_seen[*earlier] || plan->positions[*earlier] > plan->positions[*vertex])
                continue;
            if (!dominators.immediate)
                dominators_find(&dominators, edges, count, 0);
            is_reducible &= dominates(&dominators, *vertex, *earlier) && *vertex < plan->cfg.blocks.count;
            is_header[*vertex] = true;
            vec_push(&waiting, *earlier);
        }
        find_body(&nesting, reversed, &dominators, *vertex, &waiting);
    }
    while (postorder.count) {
        vertex_id vertex = vec_pop(&postorder);
        multimap_add(&nesting.bodies, headers[vertex], vertex);
    }
    is_reducible = is_reducible && emit(&nesting, NO_ID, 0);
    multimap_free(&nesting.bodies);
    dominators_free(&dominators);
    vec_free(&postorder);
    vec_free(&waiting);
    return is_reducible;
}
