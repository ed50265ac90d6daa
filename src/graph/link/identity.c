#include "graph/link/identity.h"

#include <stdio.h>
#include <xxhash.h>

/* Types nested deeper than this in a signature count as equal, which can only add call targets. */
enum { SIGNATURE_DEPTH = 6 };

uint64_t class_identity_of_name(const char *mangled)
{
    return XXH3_64bits(mangled, strlen(mangled));
}

uint64_t class_identity(const struct linkage *linkage, unit_id unit, type_id type)
{
    const struct unit *source = &linkage->units[unit];
    type = type_resolved_id(source, type);
    if (source->types[type].link_name)
        return class_identity_of_name(unit_string(source, source->types[type].link_name));
    return identity_mix(1, map_pair(unit, type));
}

/* A C tag, or the typedef name of a type without one, is spelled as C++ would mangle it. */
static uint64_t tag_identity(const struct unit *unit, const struct gim_type *type, uint32_t typedef_name)
{
    if (type->link_name)
        return class_identity_of_name(unit_string(unit, type->link_name));
    const char *name = unit_string(unit, type->name ? type->name : typedef_name);
    g_autofree char *mangled = g_strdup_printf("%zu%s", strlen(name), name);
    return class_identity_of_name(mangled);
}

static uint64_t type_identity(const struct unit *unit, uint32_t id, unsigned depth)
{
    uint32_t typedef_name = 0;
    for (; unit->types[id].kind == TYPE_ALIAS; id = unit->types[id].target)
        typedef_name = unit->types[id].name ? unit->types[id].name : typedef_name;
    const struct gim_type *type = &unit->types[id];
    uint64_t hash = identity_mix(2, type->kind);
    if (depth > SIGNATURE_DEPTH)
        return hash;
    switch (type->kind) {
    case TYPE_STRUCT:
    case TYPE_UNION:
    case TYPE_ENUM: return tag_identity(unit, type, typedef_name);
    case TYPE_INTEGER:
    case TYPE_REAL: {
        bool is_long_long = g_str_has_prefix(unit_string(unit, type->name), "long long");
        return identity_mix(identity_mix(hash, type->precision),
                            (type->flags & TYPE_IS_UNSIGNED) | is_long_long);
    }
    case TYPE_FUNCTION:
    case TYPE_METHOD:
        for (uint32_t i = type->kind == TYPE_METHOD; i < type->member_count; i++)
            hash = identity_mix(hash,
                                type_identity(unit, unit->members[type->first_member + i].type, depth + 2));
        /* C's `f()` is how C++'s `f()` is often declared. */
        hash = identity_mix(hash, type->member_count ? type->flags & TYPE_IS_VARIADIC : 0);
        return identity_mix(hash, type_identity(unit, type->target, depth + 2));
    default:
        hash = identity_mix(hash, type_qualifiers(unit, type->target) & (TYPE_IS_CONST | TYPE_IS_VOLATILE));
        return type->target ? identity_mix(hash, type_identity(unit, type->target, depth + 1)) : hash;
    }
}

uint64_t signature_identity(const struct unit *unit, type_id type)
{
    return type_identity(unit, type, 0);
}

uint32_t method_class(const struct unit *unit, type_id type)
{
    const struct gim_type *method = type_resolved(unit, type);
    bool has_this = method->kind == TYPE_METHOD && method->member_count;
    return has_this ? type_pointee(unit, unit->members[method->first_member].type) : 0;
}

bool class_derives_from(const struct linkage *linkage, unit_id unit, type_id type, uint64_t base)
{
    const struct unit *source = &linkage->units[unit];
    id_vec classes = {0};
    vec_push(&classes, type_resolved_id(source, type));
    bool found = false;
    for (uint32_t i = 0; i < classes.count && !found; i++) {
        found = class_identity(linkage, unit, classes.items[i]) == base;
        const struct gim_type *entry = &source->types[classes.items[i]];
        for (uint32_t m = entry->first_member; m < entry->first_member + entry->member_count; m++)
            if (source->members[m].kind == MEMBER_BASE)
                ids_add(&classes, type_resolved_id(source, source->members[m].type));
    }
    vec_free(&classes);
    return found;
}
