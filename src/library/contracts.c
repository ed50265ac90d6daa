/* Finds the contracts that fit a call. */
#include "graph/calls/reach.h"
#include "library/library.h"

#include <fnmatch.h>

enum { MOST_LETTERS = 15 };

const uint32_t *contracts_find(struct library *library, const struct linkage *linkage, symbol_id symbol)
{
    static const uint32_t none = NO_ID;
    struct contracts *contracts = &library->contracts;
    if (symbol == NO_ID || symbol_is_users(linkage, symbol))
        return &none;
    uint32_t first = map_get(&contracts->by_symbol, symbol);
    if (first == NO_ID) {
        id_vec found = {0};
        pattern_index_find(&library->contract_names, &library->names, linkage, symbol, &found);
        first = contracts->lists.count;
        while (found.count)
            vec_push(&contracts->lists, vec_pop(&found));
        vec_push(&contracts->lists, NO_ID);
        vec_free(&found);
        map_set(&contracts->by_symbol, symbol, first);
    }
    return &contracts->lists.items[first];
}

static char letter_of(struct library *library, const struct unit *unit, type_id id)
{
    const struct gim_type *type = type_resolved(unit, id), *pointee = type_resolved(unit, type->target);
    uint64_t word = 8 * (uint64_t)unit_pointer_bytes(unit);
    if (type->kind == TYPE_STRUCT)
        return (char)(type->bits == word ? 'i' : type->bits == 2 * word ? 'l' : 'o');
    if (type->kind == TYPE_INTEGER || type->kind == TYPE_ENUM || type->kind == TYPE_BOOLEAN)
        return type->bits == 8 ? 'c' : 'n';
    if (type->kind != TYPE_POINTER && type->kind != TYPE_REFERENCE)
        return 'o';
    if (type->kind == TYPE_POINTER && pointee->kind == TYPE_INTEGER && pointee->bits == 8)
        return 'z';
    if (pointee->kind == TYPE_STRUCT && class_has_role(library, unit, type->target, ROLE_SUMMARISED))
        return type_qualifiers(unit, type->target) & TYPE_IS_CONST ? 'k' : 'm';
    return 'p';
}

bool contract_takes(struct library *library, const struct contract *contract, const struct unit *unit,
                    const struct gim_node *call)
{
    if (!contract->takes)
        return true;
    char letters[MOST_LETTERS + 1] = {0};
    for (uint32_t i = 0; i < MOST_LETTERS && CALL_FIRST_ARGUMENT + i < call->operand_count; i++)
        letters[i] = letter_of(library, unit, call_parameter_type(unit, call, i));
    return fnmatch(contract->takes, letters, 0) == 0;
}

void contracts_free(struct contracts *contracts)
{
    vec_free(&contracts->all);
    vec_free(&contracts->steps);
    vec_free(&contracts->formulas);
    vec_free(&contracts->lists);
    map_free(&contracts->by_symbol);
}
