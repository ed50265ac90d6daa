#include "analysis/pointers/carriers.h"

#include <xxhash.h>

enum carrier_verdict { UNASKED, CARRIES, PLAIN };

struct unit_carriers {
    bool *types, *is_standard;
    uint8_t *functions; /* enum carrier_verdict, for each decl */
    struct map names;   /* of the classes that carry */
};

bool type_is_polymorphic(const struct unit *unit, type_id type)
{
    const struct gim_type *class = type_resolved(unit, type);
    return class->kind == TYPE_STRUCT && class->member_count &&
           unit->members[class->first_member + class->member_count - 1].kind == MEMBER_VIEW;
}

/* A std::map shows its elements' type in its mangled name alone. "F" opens a function type, "Ul" a lambda. */
static bool name_carries(const struct unit_carriers *known, const char *mangled)
{
    for (const char *at = mangled; *at;) {
        if (*at == 'F' || g_str_has_prefix(at, "Ul") || g_str_has_prefix(at, "Pv"))
            return true;
        bool is_numbered = (*at == 'S' || *at == 'T') && g_ascii_isdigit(at[1]);
        if (is_numbered || *at == 'L') {
            at += strcspn(at, is_numbered ? "_" : "E");
        } else if (g_ascii_isdigit(*at) && !strchr("CD", at[-(at > mangled)])) {
            char *name;
            size_t length = strtoul(at, &name, 10);
            length = strnlen(name, length);
            if (map_get(&known->names, XXH3_64bits(name, length)) != NO_ID)
                return true;
            at = name + length;
        } else {
            at++;
        }
    }
    return false;
}

static bool class_carries(const struct unit_carriers *known, const struct unit *unit, uint32_t id)
{
    const struct gim_type *type = &unit->types[id];
    const char *mangled = unit_string(unit, type->link_name);
    bool is_standard = known->is_standard[id];
    if (!is_standard && ((type->flags & TYPE_IS_INCOMPLETE) || type_is_polymorphic(unit, id)))
        return true;
    for (uint32_t m = type->first_member; m < type->first_member + type->member_count; m++) {
        const struct gim_member *member = &unit->members[m];
        bool is_vtable = (member->flags & MEMBER_IS_ARTIFICIAL) && type_pointee(unit, member->type);
        if (member->kind != MEMBER_VIEW && !is_vtable && known->types[member->type])
            return true;
    }
    const char *arguments = strchr(mangled, 'I');
    return arguments && name_carries(known, arguments);
}

static bool carries(const struct unit_carriers *known, const struct unit *unit, uint32_t id)
{
    const struct gim_type *type = &unit->types[id];
    switch (type->kind) {
    case TYPE_FUNCTION:
    case TYPE_METHOD: return true;
    case TYPE_POINTER:
        return type_resolved(unit, type->target)->kind == TYPE_VOID || known->types[type->target];
    case TYPE_REFERENCE:
    case TYPE_ARRAY:
    case TYPE_ALIAS: return known->types[type->target];
    case TYPE_STRUCT:
    case TYPE_UNION: return class_carries(known, unit, id);
    default: return false;
    }
}

static struct unit_carriers *carriers_of(struct carriers *carriers, const struct linkage *linkage,
                                         unit_id unit_index)
{
    while (carriers->units.count <= unit_index)
        vec_push(&carriers->units, NULL);
    if (carriers->units.items[unit_index])
        return carriers->units.items[unit_index];
    const struct unit *unit = &linkage->units[unit_index];
    struct unit_carriers *known = carriers->units.items[unit_index] = g_new0(struct unit_carriers, 1);
    known->types = g_new0(bool, unit_count(unit, TABLE_TYPES));
    known->functions = g_new0(uint8_t, unit_count(unit, TABLE_DECLS));
    known->is_standard = g_new0(bool, unit_count(unit, TABLE_TYPES));
    for (type_id id = 1; id < unit_count(unit, TABLE_TYPES); id++) {
        known->is_standard[id] = class_has_role(carriers->library, unit, id, ROLE_STANDARD);
        known->types[id] =
            known->is_standard[id] && class_has_role(carriers->library, unit, id, ROLE_STREAM_BUFFER);
    }
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t id = 1; id < unit_count(unit, TABLE_TYPES); id++) {
            if (known->types[id] || !carries(known, unit, id))
                continue;
            has_grown = known->types[id] = true;
            /* A template's name says nothing of its other instances. */
            const char *mangled = unit_string(unit, unit->types[id].link_name);
            const char *name = unit_string(unit, unit->types[id].name);
            if (*mangled && (!known->is_standard[id] || !strchr(mangled, 'I')))
                map_add(&known->names, XXH3_64bits(name, strlen(name)));
        }
    }
    return known;
}

bool type_carries(struct carriers *carriers, const struct linkage *linkage, unit_id unit, type_id type)
{
    return carriers_of(carriers, linkage, unit)->types[type];
}

bool function_carries(struct carriers *carriers, const struct linkage *linkage, unit_id unit_index,
                      decl_id decl)
{
    struct unit_carriers *known = carriers_of(carriers, linkage, unit_index);
    if (known->functions[decl] == UNASKED) {
        const struct unit *unit = &linkage->units[unit_index];
        const struct gim_type *type = type_resolved(unit, unit->decls[decl].type);
        const char *mangled = unit_string(unit, unit->decls[decl].link_name);
        bool does = known->types[type->target] || (g_str_has_prefix(mangled, "_Z") && strchr(mangled, 'I') &&
                                                   name_carries(known, strchr(mangled, 'I')));
        for (uint32_t i = 0; i < type->member_count; i++)
            does |= known->types[unit->members[type->first_member + i].type];
        known->functions[decl] = does ? CARRIES : PLAIN;
    }
    return known->functions[decl] == CARRIES;
}

void carriers_free(struct carriers *carriers)
{
    VEC_EACH (known, &carriers->units)
        if (*known) {
            g_free((*known)->types);
            g_free((*known)->is_standard);
            g_free((*known)->functions);
            map_free(&(*known)->names);
            g_free(*known);
        }
    vec_free(&carriers->units);
}
