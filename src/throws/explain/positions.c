#include "throws/explain/positions.h"

static bool fits(const struct linkage *linkage, const struct event *event, const struct gim_node *call)
{
    unit_id unit = linkage->definitions.items[event->function].unit;
    bool is_throw = call_is_throw(&linkage->units[unit], call);
    decl_id callee = call_direct_callee(&linkage->units[unit], call);
    return is_throw ? event->callee == NO_ID
                    : !callee || linkage_symbol(linkage, unit, callee) == event->callee;
}

/* In a static initialiser, an event is at its variable. Calls on other lines are a last resort. */
static void find_by_callee(const struct linkage *linkage, const struct event *event,
                           const struct gim_node *statements, id_vec *positions)
{
    const struct unit *unit = definition_unit(linkage, event->function);
    const struct gim_location *variable = &unit->locations[event->location];
    for (int is_anywhere = 0; is_anywhere < 2 && positions->count == 0; is_anywhere++)
        for (uint32_t i = 0; i < statements->operand_count; i++) {
            const struct gim_node *call = node_operand(unit, statements, i);
            const struct gim_location *location = &unit->locations[call->location];
            if (call->op == OP_CALL && fits(linkage, event, call) &&
                (is_anywhere || (location->file == variable->file && location->line == variable->line)))
                vec_push(positions, i);
        }
}

void event_positions(struct call_positions *index, struct linkage *linkage, const struct event *event,
                     id_vec *positions)
{
    linkage_visit(linkage, event->function);
    const struct unit *unit = definition_unit(linkage, event->function);
    decl_id decl = linkage->definitions.items[event->function].decl;
    const struct gim_node *statements = function_part(unit, decl, FUNCTION_STATEMENTS);
    bool is_new = map_add(&index->indexed, event->function);
    for (uint32_t i = 0; is_new && i < statements->operand_count; i++) {
        const struct gim_node *call = node_operand(unit, statements, i);
        if (call->op == OP_CALL)
            multimap_add(
                &index->positions,
                map_pair(event->function, call->location ? call->location : unit->decls[decl].location), i);
    }
    MULTIMAP_EACH (at, &index->positions, map_pair(event->function, event->location))
        if (fits(linkage, event, node_operand(unit, statements, multimap_value(&index->positions, at))))
            vec_push(positions, multimap_value(&index->positions, at));
    if (unit->decls[decl].flags & DECL_IS_ARTIFICIAL)
        find_by_callee(linkage, event, statements, positions);
}

void call_positions_free(struct call_positions *index)
{
    map_free(&index->indexed);
    multimap_free(&index->positions);
}
