#include "throws/solve/colours.h"

#include "throws/solve/solve.h"

struct colouring {
    struct net_colours *out;
    struct exception_net *net;
    const bool *reports;
    struct map kind_ids, site_ids;
};

static uint32_t kind_of(struct colouring *colouring, struct colour colour)
{
    uint64_t key = map_pair(colour.type, colour.cause);
    if (map_get(&colouring->kind_ids, key) == NO_ID) {
        bool is_known = colour.type != ANY_TYPE;
        map_set(&colouring->kind_ids, key, colouring->out->kinds.count);
        vec_push(
            &colouring->out->kinds,
            (struct colour_kind){is_known ? colouring->net->types.types.items[colour.type].name : "(unknown)",
                                 colour.type, is_known && colouring->reports[colour.cause], is_known});
    }
    return map_get(&colouring->kind_ids, key);
}

static uint32_t site_of(struct colouring *colouring, const struct event *event)
{
    uint64_t key = map_pair(event->function, event->location);
    if (map_get(&colouring->site_ids, key) == NO_ID) {
        struct location place = event_location(colouring->net, event);
        g_autofree char *name = g_strdup_printf("%s:%u", place.file, place.line);
        map_set(&colouring->site_ids, key, names_intern(&colouring->out->sites, name));
    }
    return map_get(&colouring->site_ids, key);
}

static struct exception born_at(struct colouring *colouring, const struct event *event, struct colour colour)
{
    bool is_assumed = event->kind == EVENT_CODE || event->kind == EVENT_EXPORT;
    return (struct exception){kind_of(colouring, colour), colour.is_in_library ? SITE_IN_LIBRARY
                                                          : is_assumed         ? SITE_OUTSIDE
                                                                               : site_of(colouring, event)};
}

static unsigned match(const struct net_colours *colours, uint32_t instance, uint32_t kind)
{
    struct exception_net *net = colours->context;
    const struct event *event = instance_event(net, instance);
    if (event->kind != EVENT_HANDLER && event->kind != EVENT_BOUNDARY)
        return MAY_DIFFER;
    enum match found = exception_match(&net->types, event->value, colours->kinds.items[kind].type);
    return (found != MATCH_NEVER ? MAY_MATCH : 0) | (found != MATCH_ALWAYS ? MAY_DIFFER : 0);
}

/* Follows the edges of one load back to where its exceptions were born. */
static void add_loaded(struct colouring *colouring, const struct solution *solution, uint32_t load,
                       id_vec *edges)
{
    struct net_colours *out = colouring->out;
    struct map visited = {0};
    struct map known = {0};
    out->instances[load].first_loaded = out->loaded.count;
    while (edges->count) {
        const struct edge *edge = &solution->edges.items[vec_pop(edges)];
        if (edge->from == NO_ID) {
            struct exception born = born_at(colouring, instance_event(colouring->net, edge->instance),
                                            slot_colour(node_slot(solution, edge->to)));
            if (map_add(&known, map_pair(born.kind, born.site)))
                vec_push(&out->loaded, born);
        } else if (map_add(&visited, edge->from)) {
            for (uint32_t at = solution->last_edges.items[edge->from]; at != NO_ID;
                 at = solution->edges.items[at].next)
                vec_push(edges, at);
        }
    }
    out->instances[load].loaded_count = known.count;
    map_free(&visited);
    map_free(&known);
}

static bool loads(const struct net_instance *instance)
{
    VEC_EACH (transition, &instance->template->transitions)
        if (transition->effect == EFFECT_LOAD)
            return true;
    return false;
}

/* A pool has no order in time, which no single run could show. So each load is given its contents. */
static void fill_pools(struct colouring *colouring, uint32_t loader, const id_vec *load_instances)
{
    struct solution solution;
    solve(&solution, colouring->net, loader);
    struct multimap by_instance = {0};
    for (uint32_t id = 0; id < solution.edges.count; id++)
        if (solution.edges.items[id].kind == EDGE_LOAD || solution.edges.items[id].kind == EDGE_BIRTH)
            multimap_add(&by_instance, solution.edges.items[id].instance, id);
    id_vec edges = {0};
    VEC_EACH (load, load_instances) {
        MULTIMAP_EACH (at, &by_instance, *load)
            vec_push(&edges, multimap_value(&by_instance, at));
        if (edges.count)
            add_loaded(colouring, &solution, *load, &edges);
    }
    vec_free(&edges);
    multimap_free(&by_instance);
    solution_free(&solution);
}

void exception_net_colour(struct net_colours *colours, struct exception_net *net, const bool *reports)
{
    const struct composition *all = &net->all;
    *colours = (struct net_colours){.instances = g_new0(struct instance_colours, all->instances.count + 1),
                                    .context = net,
                                    .match = match};
    struct colouring colouring = {.out = colours, .net = net, .reports = reports};
    vec_push(&colours->kinds, (struct colour_kind){.name = "nothing"});
    names_intern(&colours->sites, "a library");
    names_intern(&colours->sites, "outside");
    id_vec load_instances = {0};
    for (uint32_t id = 0; id < all->instances.count; id++) {
        const struct event *event = instance_event(net, id);
        struct instance_colours *own = &colours->instances[id];
        own->site = event->is_users ? site_of(&colouring, event) : SITE_IN_LIBRARY;
        own->handler = event->kind == EVENT_HANDLER ? site_of(&colouring, event) : NO_ID;
        if (event_raises(event))
            own->raised = born_at(&colouring, event, colour_unpack(event->value));
        if (loads(&all->instances.items[id]))
            vec_push(&load_instances, id);
    }
    for (uint32_t id = 0; load_instances.count && id < all->nets.count; id++)
        if (all->nets.items[id].kind == NET_LOADER)
            fill_pools(&colouring, id, &load_instances);
    vec_free(&load_instances);
    map_free(&colouring.kind_ids);
    map_free(&colouring.site_ids);
}

void net_colours_free(struct net_colours *colours)
{
    vec_free(&colours->kinds);
    names_free(&colours->sites);
    g_free(colours->instances);
    vec_free(&colours->loaded);
}
