/* Reads exception types from units. A type_info's mangled name gives the pointer levels and qualifiers;
 * the unit's type gives a class's bases. */
#include "graph/exceptions/types.h"

#include "base/demangle.h"
#include "graph/abi.h"

#include <string.h>

static uint32_t intern(struct exception_types *types, const char *key, const char *name,
                       enum exception_kind kind)
{
    uint32_t id = names_intern(&types->keys, key);
    if (id == types->types.count)
        vec_push(&types->types,
                 (struct exception_type){.name = arena_string(&types->keys.arena, name), .kind = kind});
    return id;
}

void exception_types_init(struct exception_types *types)
{
    *types = (struct exception_types){0};
    intern(types, "...", "...", EXCEPTION_PLAIN);
}

void exception_types_free(struct exception_types *types)
{
    VEC_EACH (type, &types->types)
        vec_free(&type->bases);
    vec_free(&types->types);
    names_free(&types->keys);
    map_free(&types->by_type_info);
    map_free(&types->matches);
}

uint32_t exception_class_named(struct exception_types *types, const char *name)
{
    return intern(types, name, name, EXCEPTION_PLAIN);
}

static uint32_t intern_class(struct exception_types *types, const struct unit *unit, uint32_t unit_index,
                             uint32_t type)
{
    const struct gim_type *entry = &unit->types[type];
    if (entry->link_name) {
        g_autofree char *name = demangle_type(unit_string(unit, entry->link_name));
        return exception_class_named(types, name);
    }
    g_autofree char *key = g_strdup_printf("%u#%u", unit_index, type);
    return intern(types, key, unit_string(unit, entry->name), EXCEPTION_PLAIN);
}

static uint32_t add_class(struct exception_types *types, const struct unit *unit, uint32_t unit_index,
                          uint32_t class)
{
    id_vec pending = {0};
    vec_push(&pending, class);
    while (pending.count) {
        const struct gim_type *entry = &unit->types[vec_last(&pending)];
        uint32_t id = intern_class(types, unit, unit_index, vec_pop(&pending));
        if (types->types.items[id].has_known_bases || (entry->flags & TYPE_IS_INCOMPLETE))
            continue;
        types->types.items[id].has_known_bases = true;
        for (uint32_t m = entry->first_member; m < entry->first_member + entry->member_count; m++) {
            const struct gim_member *member = &unit->members[m];
            if (member->kind != MEMBER_BASE)
                continue;
            vec_push(&pending, type_resolved_id(unit, member->type));
            struct exception_base base = {intern_class(types, unit, unit_index, vec_last(&pending)),
                                          member->flags & MEMBER_IS_PUBLIC,
                                          member->flags & MEMBER_IS_VIRTUAL};
            vec_push(&types->types.items[id].bases, base);
        }
    }
    vec_free(&pending);
    return intern_class(types, unit, unit_index, class);
}

static enum exception_kind kind_of(const char *mangled)
{
    if (strcmp(mangled, "v") == 0)
        return EXCEPTION_VOID;
    if (strcmp(mangled, "Dn") == 0)
        return EXCEPTION_NULLPTR;
    if (*mangled == 'F' || g_str_has_prefix(mangled, "Do"))
        return EXCEPTION_FUNCTION;
    if (*mangled == 'M')
        return EXCEPTION_MEMBER_POINTER;
    return *mangled == 'P' ? EXCEPTION_POINTER : EXCEPTION_PLAIN;
}

uint32_t exception_type_mangled(struct exception_types *types, const char *mangled, bool is_class,
                                const char *scope)
{
    g_autofree char *name = demangle_type(mangled);
    g_autofree char *key = is_class && !*scope ? g_strdup(name) : g_strconcat(scope, ":", mangled, NULL);
    return intern(types, key, name, is_class ? EXCEPTION_PLAIN : kind_of(mangled));
}

/* `scope` keeps apart the types of different units that have no linkage. */
static uint32_t add_type(struct exception_types *types, const struct unit *unit, uint32_t unit_index,
                         const char *mangled, uint32_t type, const char *scope)
{
    g_autofree char *name = demangle_type(mangled);
    if (unit->types[type].kind == TYPE_STRUCT && kind_of(mangled) == EXCEPTION_PLAIN) {
        uint32_t id = add_class(types, unit, unit_index, type);
        types->types.items[id].name = arena_string(&types->keys.arena, name);
        return id;
    }
    g_autofree char *key = g_strconcat(scope, ":", mangled, NULL);
    bool has_pointee = *mangled == 'P' && type_pointee(unit, type);
    uint32_t id =
        intern(types, key, name, *mangled == 'P' && !has_pointee ? EXCEPTION_PLAIN : kind_of(mangled));
    if (!has_pointee)
        return id;
    unsigned qualifiers = 0;
    /* An array's qualifiers are mangled as those of its elements. */
    const char *bounds = ++mangled;
    while (*mangled == 'A' && strchr(mangled, '_'))
        mangled = strchr(mangled, '_') + 1;
    int bounds_length = (int)(mangled - bounds);
    for (; *mangled == 'K' || *mangled == 'V' || *mangled == 'r'; mangled++)
        qualifiers |= *mangled == 'K' ? TYPE_IS_CONST : *mangled == 'V' ? TYPE_IS_VOLATILE : 0;
    g_autofree char *unqualified = g_strdup_printf("%.*s%s", bounds_length, bounds, mangled);
    uint32_t pointee = add_type(types, unit, unit_index, unqualified, type_pointee(unit, type), scope);
    types->types.items[id].pointee = pointee;
    types->types.items[id].pointee_qualifiers = qualifiers;
    return id;
}

uint32_t exception_type_of(struct exception_types *types, const struct unit *unit, uint32_t unit_index,
                           decl_id type_info)
{
    const struct gim_decl *decl = &unit->decls[type_info];
    const char *symbol = unit_string(unit, decl->link_name);
    if (!abi_is(symbol, ABI_TYPE_INFO))
        return ANY_TYPE;
    uint32_t id = map_get(&types->by_type_info, map_pair(unit_index, type_info));
    if (id == NO_ID) {
        g_autofree char *scope =
            decl->flags & DECL_IS_PUBLIC ? g_strdup("") : g_strdup_printf("%u", unit_index);
        id = add_type(types, unit, unit_index, abi_after(symbol, ABI_TYPE_INFO),
                      type_resolved_id(unit, decl->subject), scope);
        map_set(&types->by_type_info, map_pair(unit_index, type_info), id);
    }
    return id;
}
