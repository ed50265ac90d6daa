#include "net/reduce/live.h"

struct live_search {
    const struct composition *all;
    struct live_parts *live;
    VEC(struct net_side) sides;
    struct adjacency sides_from;
    id_vec pending;
    struct map join_exits;
    struct multimap parked; /* sides, by the exit of a join that they wait for */
};

static uint32_t exit_way(enum net_label label, uint32_t port)
{
    return (label == LABEL_LEAVE ? port : 0) * (LABEL_PASS + 1) + label;
}

static void reach(struct live_search *search, uint32_t vertex)
{
    if (!search->live->is_reached[vertex])
        vec_push(&search->pending, vertex);
    search->live->is_reached[vertex] = true;
}

/* An abort's outputs count too, since the exports put a token there. */
static void fire(struct live_search *search, const struct net_side *side)
{
    vec_push(&search->live->firing, *side);
    for (uint8_t i = 0; i < side->transition->output_count; i++)
        reach(search, instance_place(search->all, side->instance, side->transition->outputs[i]));
}

static void open_exit(struct live_search *search, uint32_t net, uint32_t way)
{
    if (!map_add(&search->live->net_exits, map_pair(net, way)))
        return;
    ADJACENCY_EACH (join, &search->live->joins_to, net) {
        if (!map_add(&search->join_exits, map_pair(*join, way)))
            continue;
        MULTIMAP_EACH (at, &search->parked, map_pair(*join, way))
            fire(search, &search->sides.items[multimap_value(&search->parked, at)]);
    }
}

static void offer(struct live_search *search, uint32_t id)
{
    const struct net_side *side = &search->sides.items[id];
    enum net_role role = side->transition->role;
    bool enters = side->transition->label == LABEL_ENTER;
    uint32_t join = side->instance->join, way = exit_way(side->transition->label, side->instance->port);
    if (role == SYNC_JOIN && join == NO_ID)
        return;
    if (role == SYNC_JOIN && !enters && map_get(&search->join_exits, map_pair(join, way)) == NO_ID) {
        multimap_add(&search->parked, map_pair(join, way), id);
        return;
    }
    fire(search, side);
    if (role == SYNC_JOIN && enters)
        reach(search, search->all->place_count + search->all->nets.count + join);
    if (role == SYNC_ACCEPT && !enters)
        open_exit(search, side->net, way);
}

static void index_side(void *context, const struct net_transition *transition)
{
    struct live_search *search = context;
    const struct net_side *side = &transition->sides[0];
    uint8_t input = side->transition->input;
    bool is_entry = input == TEMPLATE_NO_PLACE;
    uint32_t from =
        is_entry ? search->all->place_count + side->net : instance_place(search->all, side->instance, input);
    adjacency_add(&search->sides_from, from, search->sides.count);
    vec_push(&search->sides, *side);
    if (!is_entry && search->all->nets.items[side->net].kind == NET_LOADER &&
        side->instance->template->places.items[input].is_marked)
        reach(search, from);
}

void live_parts_find(struct live_parts *live, const struct composition *all)
{
    uint32_t first_join = all->place_count + all->nets.count;
    *live = (struct live_parts){.is_reached = g_new0(bool, first_join + all->joins.count + 1)};
    struct live_search search = {.all = all, .live = live};
    for (uint32_t id = 0; id < all->joins.count; id++)
        for (uint32_t i = 0; i < all->joins.items[id].target_count; i++)
            adjacency_add(&live->joins_to, all->join_targets.items[all->joins.items[id].first_target + i],
                          id);
    adjacency_index(&live->joins_to, all->nets.count);
    for (uint32_t net = 0; net < all->nets.count; net++)
        net_each_transition(all, net, index_side, &search);
    adjacency_index(&search.sides_from, first_join);

    while (search.pending.count) {
        uint32_t vertex = vec_pop(&search.pending);
        if (vertex < first_join) {
            ADJACENCY_EACH (side, &search.sides_from, vertex)
                offer(&search, *side);
            continue;
        }
        const struct net_join *join = &all->joins.items[vertex - first_join];
        for (uint32_t i = 0; i < join->target_count; i++)
            reach(&search, all->place_count + all->join_targets.items[join->first_target + i]);
    }
    vec_free(&search.sides);
    adjacency_free(&search.sides_from);
    vec_free(&search.pending);
    map_free(&search.join_exits);
    multimap_free(&search.parked);
}

bool live_parts_returns(const struct live_parts *live, uint32_t net)
{
    return map_get(&live->net_exits, map_pair(net, exit_way(LABEL_LEAVE, 0))) != NO_ID;
}

void live_parts_free(struct live_parts *live)
{
    g_free(live->is_reached);
    vec_free(&live->firing);
    adjacency_free(&live->joins_to);
    map_free(&live->net_exits);
}
