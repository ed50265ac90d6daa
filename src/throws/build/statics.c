/* GCC runs all of a unit's static initialisers in one function. This tells whose each statement is. */
#include "graph/abi.h"
#include "throws/build/build.h"

bool is_thread_initialiser(const struct unit *unit, uint32_t function)
{
    return abi_is(unit_string(unit, unit->decls[function].name), ABI_THREAD_INITIALISER);
}

bool is_static_initialiser(const struct unit *unit, uint32_t function)
{
    return is_thread_initialiser(unit, function) ||
           abi_is(unit_string(unit, unit->decls[function].name), ABI_STATIC_INITIALISER);
}

static void find_uses(const struct unit *unit, const struct gim_node *node, uint32_t position, id_vec *uses)
{
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    if (decl->kind == DECL_GLOBAL && decl->location &&
        (decl->flags & (DECL_IS_DEFINED | DECL_IS_ARTIFICIAL)) == DECL_IS_DEFINED) {
        vec_push(uses, position);
        vec_push(uses, node->ref);
    }
    for (uint32_t i = 0; i < node->operand_count; i++)
        find_uses(unit, node_operand(unit, node, i), position, uses);
}

void static_variables_find(const struct unit *unit, uint32_t function, id_vec *uses)
{
    const struct gim_node *statements = function_part(unit, function, FUNCTION_STATEMENTS);
    for (uint32_t position = 0; position < statements->operand_count; position++)
        find_uses(unit, node_operand(unit, statements, position), position, uses);
}

static uint64_t order_of(const struct gim_location *place)
{
    return map_pair(place->line, place->column);
}

uint32_t static_variable_at(const struct unit *unit, uint32_t function, const id_vec *uses, uint32_t position)
{
    const struct gim_node *statement =
        node_operand(unit, function_part(unit, function, FUNCTION_STATEMENTS), position);
    const struct gim_location *here = &unit->locations[statement->location];
    const struct gim_location *end_of_file = &unit->locations[unit->decls[function].location];
    bool is_placed =
        statement->location && (here->file != end_of_file->file || order_of(here) != order_of(end_of_file));
    uint32_t declared_before = 0;
    uint32_t used_next = 0;
    for (uint32_t i = 0; i < uses->count; i += 2) {
        uint32_t variable = uses->items[i + 1];
        const struct gim_location *there = &unit->locations[unit->decls[variable].location];
        if (!used_next && uses->items[i] >= position)
            used_next = variable;
        if (is_placed && there->file == here->file && order_of(there) <= order_of(here) &&
            order_of(there) > order_of(&unit->locations[unit->decls[declared_before].location]))
            declared_before = variable;
    }
    /* A conversion may be placed at the type, ahead of the name. */
    bool is_on_its_line = unit->locations[unit->decls[declared_before].location].line == here->line;
    if (!declared_before ||
        (!is_on_its_line && unit->locations[unit->decls[used_next].location].line == here->line))
        return used_next;
    return declared_before;
}
