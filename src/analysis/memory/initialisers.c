#include "analysis/memory/initialisers.h"

#include "graph/abi.h"

#include <xxhash.h>

static bool is_guard_of(const struct unit *unit, const struct gim_node *address, decl_id global)
{
    const char *guard = unit_string(unit, unit->decls[node_addressed_decl(unit, address)].link_name);
    const char *name = unit_string(unit, unit->decls[global].link_name);
    return abi_is(guard, ABI_GUARD) && abi_is(name, ABI_MANGLED) &&
           strcmp(abi_after(guard, ABI_GUARD), abi_after(name, ABI_MANGLED)) == 0;
}

uint64_t guarded_name(const struct unit *unit, decl_id global)
{
    const char *name = unit_string(unit, unit->decls[global].link_name);
    name = abi_is(name, ABI_GUARD)     ? abi_after(name, ABI_GUARD)
           : abi_is(name, ABI_MANGLED) ? abi_after(name, ABI_MANGLED)
                                       : name;
    /* The guard of `x` in the global namespace ends in `1x`. */
    name += strspn(name, "0123456789");
    return XXH3_64bits(name, strlen(name));
}

struct statement_range initialising_statements(const struct linkage *linkage, definition_id function,
                                               decl_id global)
{
    const struct unit *unit = definition_unit(linkage, function);
    const struct gim_node *statements = site_statements(linkage, function);
    struct statement_range range = {NO_ID, 0};
    if (unit->decls[global].flags & DECL_IS_THREAD_LOCAL)
        return range;
    if (abi_is(unit_string(unit, definition_decl(linkage, function)->name), ABI_STATIC_INITIALISER))
        return unit->decls[global].flags & DECL_IS_DEFINED
                   ? (struct statement_range){0, statements->operand_count - 1}
                   : range;
    for (uint32_t position = 0; unit->decls[global].owner && position < statements->operand_count;
         position++) {
        const struct gim_node *call = node_operand(unit, statements, position);
        decl_id callee = call->op == OP_CALL ? call_direct_callee(unit, call) : 0;
        if (!abi_symbol_is(unit, callee, ABI_RUNTIME) ||
            !is_guard_of(unit, call_argument(unit, call, 0), global))
            continue;
        if (abi_symbol_is(unit, callee, ABI_GUARD_ACQUIRE))
            range.first = position;
        else if (abi_symbol_is(unit, callee, ABI_GUARD_RELEASE))
            return (struct statement_range){range.first, position};
    }
    return (struct statement_range){NO_ID, 0};
}

bool root_is_being_made(struct initialiser_cache *cache, const struct linkage *linkage, struct code_site site,
                        const struct gim_node *root)
{
    const struct gim_decl *function = definition_decl(linkage, site.definition);
    if (function->kind != DECL_FUNCTION)
        return false;
    if (root->op == OP_MEMORY) {
        const struct gim_node *pointer = node_operand(site.unit, root, 0);
        return function->flags & DECL_IS_CONSTRUCTOR && pointer->op == OP_DECL &&
               pointer->ref == node_operand(site.unit, site_parameters(linkage, site.definition), 0)->ref;
    }
    if (root->op != OP_DECL || site.unit->decls[root->ref].kind != DECL_GLOBAL)
        return false;
    /* Only a local static variable costs a search. */
    struct statement_range range;
    if (site.unit->decls[root->ref].owner) {
        uint32_t id = map_intern(&cache->ids, map_pair(site.definition, root->ref));
        if (id == cache->ranges.count)
            vec_push(&cache->ranges, initialising_statements(linkage, site.definition, root->ref));
        range = cache->ranges.items[id];
    } else {
        range = initialising_statements(linkage, site.definition, root->ref);
    }
    return range.first <= site.position && site.position <= range.last;
}

void initialiser_cache_free(struct initialiser_cache *cache)
{
    map_free(&cache->ids);
    vec_free(&cache->ranges);
}
