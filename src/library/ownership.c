#include "graph/abi.h"
#include "library/library.h"

static struct ownership find_ownership(struct library *library, const struct unit *unit, decl_id decl)
{
    static const struct {
        enum library_role role;
        enum ownership_effect effect;
    } roles[] = {
        {ROLE_RELEASES, RELEASES_ARGUMENT},      {ROLE_RETURNS_FIRST, RETURNS_FIRST},
        {ROLE_KEEPS_ARGUMENTS, KEEPS_ARGUMENTS}, {ROLE_COPIES_BYTES, COPIES_BYTES},
        {ROLE_RETURNS_LENGTH, RETURNS_LENGTH},
    };
    struct ownership found = {.effects = abi_symbol_is(unit, decl, ABI_END_CATCH) ? ENDS_HANDLER : 0};
    if (function_has_role(library, unit, decl, ROLE_PLACEMENT))
        return found;
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        if (function_has_role(library, unit, decl, roles[i].role))
            found.effects |= roles[i].effect;
    const struct allocator *allocator = function_acquires(library, unit, decl);
    if (!allocator)
        return found;
    found.resource = allocator->resource;
    found.out = allocator->out;
    found.effects |= allocator->out == NO_ID ? ACQUIRES_RESULT : ACQUIRES_THROUGH_ARGUMENT;
    if (allocator->old != NO_ID) {
        found.effects |= RELEASES_ARGUMENT;
        found.released = allocator->old;
    }
    return found;
}

struct ownership library_ownership(struct library *library, symbol_id symbol)
{
    if (symbol == NO_ID)
        return (struct ownership){0};
    uint32_t id = map_intern(&library->ownership_ids, symbol);
    if (id == library->ownerships.count) {
        const struct symbol *entry = &library->linkage->symbols.items[symbol];
        vec_push(&library->ownerships,
                 find_ownership(library, &library->linkage->units[entry->unit], entry->decl));
    }
    return library->ownerships.items[id];
}
