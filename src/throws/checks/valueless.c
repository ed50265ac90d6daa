#include "throws/checks/valueless.h"

#include "throws/build/build.h"

bool gets_own_alternative(struct library *library, const struct unit *unit, uint32_t function,
                          const struct gim_node *call)
{
    return function_has_role(library, unit, call_direct_callee(unit, call), ROLE_GETS_ALTERNATIVE) &&
           function_has_role(library, unit, function, ROLE_STANDARD_FUNCTION) &&
           !function_has_role(library, unit, function, ROLE_GETS);
}

/* Queues the functions and globals whose addresses are in a value. */
static void queue_addressed(const struct program *program, unit_id unit_index, const struct gim_node *value,
                            id_vec *pending)
{
    const struct unit *unit = &program->linkage->units[unit_index];
    symbol_id symbol = linkage_symbol(program->linkage, unit_index, node_addressed_decl(unit, value));
    if (symbol != NO_ID)
        program_resolve(program, symbol, pending);
    else
        for (uint32_t i = 0; i < value->operand_count; i++)
            queue_addressed(program, unit_index, node_operand(unit, value, i), pending);
}

/* Visiting calls through a constant table: always in libstdc++ 11, and later if the table is large. */
static bool queue_visit_table(struct library *library, const struct program *program, struct definition where,
                              const struct gim_node *statements, id_vec *pending)
{
    const struct unit *unit = &program->linkage->units[where.unit];
    if (!function_has_role(library, unit, where.decl, ROLE_VISITS))
        return false;
    uint32_t known = pending->count;
    queue_addressed(program, where.unit, statements, pending);
    for (uint32_t i = known; i < pending->count; i++)
        if (symbol_has_role(library, program->linkage, definition_symbol(program->linkage, pending->items[i]),
                            ROLE_VISIT_TABLE))
            return true;
    return false;
}

/* Queues the function's callees. A library's own exceptions count where the user's code calls it. */
static bool may_throw_itself(struct library *library, const struct program *program, definition_id definition,
                             id_vec *pending)
{
    const struct linkage *linkage = program->linkage;
    struct definition where = linkage->definitions.items[definition];
    const struct unit *unit = &linkage->units[where.unit];
    bool is_users = !decl_is_system(unit, &unit->decls[where.decl]);
    const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
    bool has_table = queue_visit_table(library, program, where, statements, pending);
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *call = node_operand(unit, statements, i);
        if (call->op != OP_CALL || (call->flags & NODE_IS_NOTHROW))
            continue;
        uint32_t callee = call_direct_callee(unit, call);
        if (!callee && has_table)
            continue;
        bool is_library = callee && decl_is_system(unit, &unit->decls[callee]);
        /* What a generated copy constructor calls in the library can only run out of memory. */
        bool is_generated = unit->decls[where.decl].flags & DECL_IS_ARTIFICIAL;
        if (!callee || (is_users && (call_is_throw(unit, call) || (is_library && !is_generated))))
            return true;
        uint32_t known = pending->count;
        program_resolve(program, linkage_symbol(linkage, where.unit, callee), pending);
        if (pending->count == known && !is_library)
            return true;
    }
    return false;
}

bool program_may_leave_valueless(struct library *library, const struct program *program,
                                 const struct reach *reach)
{
    const struct linkage *linkage = program->linkage;
    id_vec pending = {0};
    for (symbol_id symbol = 0; symbol < linkage->symbols.count; symbol++)
        if (reach->is_reached[symbol] && symbol_has_role(library, linkage, symbol, ROLE_REPLACES_VALUE))
            program_resolve(program, symbol, &pending);
    struct map seen = {0};
    bool may_throw = false;
    while (pending.count && !may_throw) {
        definition_id definition = vec_pop(&pending);
        if (!map_add(&seen, definition))
            continue;
        const struct gim_decl *decl = definition_decl(linkage, definition);
        if (decl->kind != DECL_FUNCTION)
            queue_addressed(program, linkage->definitions.items[definition].unit,
                            &definition_unit(linkage, definition)->nodes[decl->value], &pending);
        else if (!cannot_throw(linkage, definition))
            may_throw = may_throw_itself(library, program, definition, &pending);
    }
    map_free(&seen);
    vec_free(&pending);
    return may_throw;
}
