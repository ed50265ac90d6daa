#include "analysis/memory/call_walk.h"

#include "analysis/memory/origins.h"

void call_walk_add_call(struct call_walk *walk, definition_id function, uint32_t position)
{
    const struct linkage *linkage = walk->effects->linkage;
    struct code_site site = {function, definition_unit(linkage, function), position};
    const struct gim_node *call = node_operand(site.unit, site_statements(linkage, function), position);
    if (call->op != OP_CALL)
        return;
    call_list_summaries(walk->effects, site, call, &walk->scratch, &walk->pending);
    VEC_EACH (external, &walk->scratch.externals) {
        walk->traits |= external->traits;
        if (external->traits & EXTERNAL_RUNS_CONCURRENTLY)
            vec_push(&walk->pending, summary_id_of_hidden(walk->effects, HIDDEN_CONCURRENT));
    }
}

void call_walk_enter(struct call_walk *walk, definition_id function)
{
    uint32_t count = site_statements(walk->effects->linkage, function)->operand_count;
    for (uint32_t position = 0; position < count; position++)
        call_walk_add_call(walk, function, position);
}

definition_id call_walk_next(struct call_walk *walk)
{
    struct effect_table *table = walk->effects;
    while (walk->pending.count) {
        uint32_t id = vec_pop(&walk->pending);
        if (!map_add(&walk->seen, id))
            continue;
        if (id < table->linkage->definitions.count)
            return id;
        const id_vec *bodies = id >= summary_id_of_set(table, 0)
                                   ? callees_of_target_set(&table->callees, id - summary_id_of_set(table, 0))
                                   : callees_hidden(&table->callees, id - summary_id_of_hidden(table, 0));
        VEC_EACH (body, bodies)
            vec_push(&walk->pending, *body);
    }
    return NO_ID;
}

void call_walk_free(struct call_walk *walk)
{
    vec_free(&walk->pending);
    map_free(&walk->seen);
    callee_list_free(&walk->scratch);
}
