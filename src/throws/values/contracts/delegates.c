/* `through` in a contract: runs the one helper of a library function that does the work that matters, such as
 * the construction of an element, without the code around it. */
#include "analysis/access.h"
#include "base/demangle.h"
#include "throws/values/contracts/formulas.h"

enum { SEARCH_DEPTH = 4, NO_DELEGATE = NO_ID - 1 };

static definition_id search(struct values *values, definition_id caller, const char *name, unsigned depth)
{
    struct definition where = values->linkage->definitions.items[caller];
    const struct unit *unit = &values->linkage->units[where.unit];
    const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        decl_id callee = statement->op == OP_CALL ? call_direct_callee(unit, statement) : 0;
        definition_id body =
            callee ? body_of_symbol(values, linkage_symbol(values->linkage, where.unit, callee)) : NO_ID;
        if (body == NO_ID)
            continue;
        if (depth && unit->decls[callee].subject == unit->decls[where.decl].subject)
            body = search(values, body, name, depth - 1);
        else if (!g_str_has_suffix(name, unit_string(unit, unit->decls[callee].name)))
            continue;
        g_autofree char *found =
            body == NO_ID
                ? NULL
                : demangle_bare(symbol_name(values->linkage, definition_symbol(values->linkage, body)));
        if (g_strcmp0(found, name) == 0)
            return body;
    }
    return NO_ID;
}

definition_id delegate_of(const struct running_call *call, const struct contract_step *step)
{
    struct values *values = call->frame->run->values;
    if (call->planned.body == NO_ID || call->planned.hazards.has_users_code)
        return NO_ID;
    uint64_t key = map_pair(call->planned.body, (uint32_t)(step - values->library->contracts.steps.items));
    if (map_get(&values->delegates, key) == NO_ID)
        map_set(&values->delegates, key,
                MIN(search(values, call->planned.body, step->name, SEARCH_DEPTH), NO_DELEGATE));
    definition_id body = map_get(&values->delegates, key);
    return body == NO_DELEGATE ? NO_ID : body;
}

bool call_delegate(struct running_call *call, const struct contract_step *step, const term_id *values)
{
    struct run *run = call->frame->run;
    struct plan *plan = plan_of(run->values, delegate_of(call, step));
    const struct unit *unit = &run->values->linkage->units[plan->unit];
    const struct gim_node *parameters = function_part(unit, plan->decl, FUNCTION_PARAMETERS);
    term_id arguments[1 + MOST_FORMULA_PARTS];
    if (parameters->operand_count != step->count)
        return false;
    for (uint32_t i = 0; i < step->count; i++) {
        const struct gim_type *type =
            type_resolved(unit, unit->decls[node_operand(unit, parameters, i)->ref].type);
        arguments[i] = values[i];
        if (type->kind != TYPE_STRUCT)
            continue;
        /* An iterator holds nothing but the pointer. */
        if (type->bits != 8 * (uint64_t)unit_pointer_bytes(unit))
            return false;
        arguments[i] = memory_new_object(&run->memory, OBJECT_VARIABLE);
        call->state->memory = memory_store(&run->memory, call->state->memory,
                                           place_of_word(call, arguments[i], true), values[i]);
    }
    struct running_call delegated = *call;
    delegated.arguments = arguments;
    delegated.count = step->count;
    delegated.result = NO_TERM;
    delegated.is_delegated = true;
    bool was_run = call_inline(&delegated, plan->definition, false);
    call->state->value = NO_TERM;
    return was_run;
}
