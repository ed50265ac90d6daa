/* Carries the uses of pointers back to the objects, and the contents of buffers on to their views. */
#include "analysis/memory/address_graph.h"

static void spread_uses(struct address_graph *graph)
{
    struct adjacency back = {0};
    for (uint32_t i = 0; i < graph->flows.sources.count; i++)
        adjacency_add(&back, graph->flows.targets.items[i], graph->flows.sources.items[i]);
    adjacency_index(&back, graph->vertices.count);
    id_vec pending = {0};
    for (uint32_t id = 0; id < graph->vertices.count; id++)
        if (graph->vertices.items[id].uses)
            vec_push(&pending, id);
    while (pending.count) {
        uint32_t id = vec_pop(&pending);
        struct address_vertex to = graph->vertices.items[id];
        uint32_t stray = to.stray_uses | (to.is_memory ? to.uses : 0);
        if (to.holds_bytes && to.uses & (USE_RAW | USE_ZERO))
            stray |= USE_AS_STORED_BYTES;
        if (to.is_result)
            to.uses |= USE_AS_RESULT;
        ADJACENCY_EACH (source, &back, id) {
            struct address_vertex *from = &graph->vertices.items[*source];
            if (to.uses & ~from->uses || stray & ~from->stray_uses)
                vec_push(&pending, *source);
            from->uses |= to.uses;
            from->stray_uses |= stray;
        }
    }
    vec_free(&pending);
    adjacency_free(&back);
}

static void spread_contents(struct address_graph *graph)
{
    adjacency_index(&graph->flows, graph->vertices.count);
    id_vec pending = {0};
    for (uint32_t id = 0; id < graph->vertices.count; id++) {
        struct address_vertex *vertex = &graph->vertices.items[id];
        if (!vertex->source || vertex->is_leaf)
            vertex->content |= vertex->uses & (USE_RAW | USE_ZERO);
        if (vertex->content)
            vec_push(&pending, id);
    }
    while (pending.count) {
        uint32_t id = vec_pop(&pending);
        uint8_t content = graph->vertices.items[id].content;
        ADJACENCY_EACH (target, &graph->flows, id) {
            if (content & ~graph->vertices.items[*target].content)
                vec_push(&pending, *target);
            graph->vertices.items[*target].content |= content;
        }
    }
    vec_free(&pending);
}

static bool is_used(const void *uses, struct region region)
{
    return region.kind == KIND_NONE || *(const uint32_t *)uses & address_use_of_kind(region.kind);
}

static region_set written_part(struct regions *regions, const struct address_vertex *vertex, uint32_t uses)
{
    if (!uses || uses & (USE_RAW | USE_ZERO) || vertex->is_leaf)
        return uses ? vertex->source : REGIONS_NONE;
    return region_set_filter(regions, vertex->source, is_used, &uses);
}

static region_set joined(struct regions *regions, id_vec *sets)
{
    region_set set = region_set_union_all(regions, sets);
    vec_free(sets);
    return set;
}

static void collect(struct addresses *addresses, struct address_graph *graph)
{
    struct regions *regions = graph->regions;
    id_vec fates[ADDRESS_FATE_COUNT] = {{0}}, stray = {0}, stray_raw = {0};
    VEC_EACH (vertex, &graph->vertices) {
        if (!vertex->source || !vertex->uses)
            continue;
        if (!vertex->is_leaf)
            vec_push(&fates[ADDRESS_WRITTEN],
                     written_part(regions, vertex, vertex->uses & ~(uint32_t)(USE_ZERO | USE_AS_RESULT)));
        if (!vertex->is_leaf && vertex->uses & USE_ZERO)
            vec_push(&fates[ADDRESS_CLEARED], vertex->source);
        vec_push(&stray, written_part(regions, vertex, vertex->stray_uses));
        if (vertex->stray_uses & USE_AS_STORED_BYTES)
            vec_push(&stray_raw, vertex->source);
        if (vertex->uses & (USE_RAW | USE_ZERO))
            vec_push(&fates[ADDRESS_RAW], vertex->source);
        if (vertex->uses & USE_ZERO)
            vec_push(&fates[ADDRESS_ZEROED], vertex->source);
        if (!vertex->is_leaf && vertex->uses & USE_AS_STORAGE)
            vec_push(&fates[ADDRESS_REUSED], vertex->source);
        if (vertex->uses & USE_ESCAPE)
            vec_push(&graph->escaped.objects, vertex->source);
    }
    VEC_EACH (taken, &graph->taken) {
        const struct address_vertex *vertex = &graph->vertices.items[taken->vertex];
        taken->address.is_exposed = vertex->stray_uses || vertex->uses & USE_AS_RESULT;
        if (vertex->uses)
            vec_push(&addresses->written, taken->address);
    }
    VEC_EACH (view, &graph->views) {
        if (graph->vertices.items[view->vertex].content & USE_RAW)
            vec_push(&graph->filled.objects, view->object);
        if (graph->vertices.items[view->vertex].content & USE_ZERO)
            vec_push(&fates[ADDRESS_ZEROED], view->object);
    }
    vec_push(&fates[ADDRESS_FILLED], joined(regions, &graph->filled_by_library.objects));
    vec_push(&fates[ADDRESS_FILLED], joined(regions, &graph->filled.objects));
    vec_push(&fates[ADDRESS_ESCAPED], joined(regions, &graph->escaped.objects));
    for (size_t i = 0; i < ADDRESS_FATE_COUNT; i++)
        addresses->fates[i] = joined(regions, &fates[i]);
    addresses->stray = joined(regions, &stray);
    addresses->stray_raw = joined(regions, &stray_raw);
}

static void solve(struct addresses *addresses)
{
    struct callee_table *callees = addresses->callees;
    const id_vec *reached = callees_reached(callees);
    addresses->is_solved = true;
    if (reached->count > LIMIT_ADDRESS_FUNCTIONS) {
        budget_spent(addresses->monitor, BUDGET_ADDRESS_FUNCTIONS, callees_first_function(callees));
        for (size_t i = 0; i < ADDRESS_FATE_COUNT; i++)
            addresses->fates[i] = REGIONS_ALL;
        addresses->stray = addresses->stray_raw = REGIONS_ALL;
        return;
    }
    struct address_graph graph = {&addresses->initialisers,
                                  callees,
                                  callees->regions,
                                  callees->reach->targets.program->linkage,
                                  .filled.follows_const = true,
                                  .filled_by_library = {.follows_const = true, .stays_in_library = true}};
    address_graph_build(&graph);
    map_free(&graph.vertex_ids);
    map_free(&graph.opaque_units);

    spread_uses(&graph);
    spread_contents(&graph);
    collect(addresses, &graph);
    vec_free(&graph.vertices);
    adjacency_free(&graph.flows);
    vec_free(&graph.views);
    vec_free(&graph.taken);
    addresses->is_complete = true;
    pointee_walk_free(&graph.filled);
    pointee_walk_free(&graph.filled_by_library);
    pointee_walk_free(&graph.escaped);
}

void addresses_free(struct addresses *addresses)
{
    map_free(&addresses->stray_by_kind);
    vec_free(&addresses->written);
    initialiser_cache_free(&addresses->initialisers);
}

region_set addresses_with_fate(struct addresses *addresses, enum address_fate fate)
{
    if (!addresses->is_solved)
        solve(addresses);
    return addresses->fates[fate];
}

region_set addresses_any(struct addresses *addresses, region_kind kind)
{
    struct regions *regions = addresses->callees->regions;
    return region_set_union(regions, region_set_of(regions, (struct region){kind, OWNER_ANY, 0}),
                            kind == KIND_CHARACTER ? addresses_with_fate(addresses, ADDRESS_RAW)
                                                   : REGIONS_NONE);
}

static bool has_kind(const void *kind, struct region region)
{
    return region.kind == *(const region_kind *)kind;
}

region_set addresses_stray(struct addresses *addresses, region_kind kind)
{
    region_set set = map_get(&addresses->stray_by_kind, kind);
    if (set != NO_ID)
        return set;
    if (!addresses->is_solved)
        solve(addresses);
    struct regions *regions = addresses->callees->regions;
    /* A library's client may have stored the address of anything. */
    bool is_closed =
        addresses->callees->reach->targets.program->main != NO_ID && addresses->stray != REGIONS_ALL;
    set = is_closed ? region_set_filter(regions, addresses->stray, has_kind, &kind)
                    : region_set_of(regions, (struct region){kind, OWNER_ANY, 0});
    set = region_set_union(regions, set, region_set_of(regions, (struct region){kind, OWNER_ELEMENT, 0}));
    if (kind == KIND_CHARACTER)
        set = region_set_union(regions, set, addresses->stray_raw);
    map_set(&addresses->stray_by_kind, kind, set);
    return set;
}
