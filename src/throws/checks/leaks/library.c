#include "throws/checks/leaks/library.h"

#include "graph/abi.h"

static unsigned effects_of_roles(struct library *library, const struct unit *unit, decl_id decl)
{
    static const struct {
        enum library_role role;
        enum library_effect effect;
    } roles[] = {{ROLE_RELEASES, RELEASES_ARGUMENT},
                 {ROLE_RETURNS_FIRST, RETURNS_FIRST},
                 {ROLE_KEEPS_ARGUMENTS, KEEPS_ARGUMENTS},
                 {ROLE_COPIES_BYTES, COPIES_BYTES}};
    unsigned effects = abi_symbol_is(unit, decl, ABI_END_CATCH) ? ENDS_HANDLER : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        if (function_has_role(library, unit, decl, roles[i].role))
            effects |= roles[i].effect;
    return function_has_role(library, unit, decl, ROLE_PLACEMENT) ? 0 : effects;
}

struct library_function library_function_of(struct library *library, const struct linkage *linkage,
                                            symbol_id symbol)
{
    if (symbol == NO_ID)
        return (struct library_function){0};
    const struct unit *unit = &linkage->units[linkage->symbols.items[symbol].unit];
    decl_id decl = linkage->symbols.items[symbol].decl;
    struct library_function function = {.effects = effects_of_roles(library, unit, decl)};
    const struct allocator *allocator = function_acquires(library, unit, decl);
    if (!allocator)
        return function;
    function.resource = allocator->resource;
    function.out = allocator->out;
    function.effects |= allocator->out == NO_ID ? ACQUIRES_RESULT : ACQUIRES_THROUGH_ARGUMENT;
    if (allocator->old != NO_ID) {
        function.effects |= RELEASES_ARGUMENT;
        function.released = allocator->old;
    }
    return function;
}
