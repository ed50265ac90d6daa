#include "analysis/input/fields.h"

#include "base/demangle.h"
#include "graph/link/identity.h"

#include <inttypes.h>

/* An unnamed struct in a header is another type in each unit, but a lambda's captures start with underscores.
 */
static bool is_closure(const struct unit *unit, const struct gim_type *type)
{
    return type->member_count &&
           g_str_has_prefix(unit_string(unit, unit->members[type->first_member].name), "__");
}

/* A plain name identifies a class, so that C and C++ agree. The result is new. */
static char *class_key(const struct unit *source, unit_id unit, type_id class)
{
    const struct gim_type *type = &source->types[class];
    const char *name = unit_string(source, type->name);
    if (*name == '.' && !type->link_name && (type->flags & TYPE_IS_LOCAL) && is_closure(source, type))
        return g_strdup_printf("(unnamed %u.%u)", unit, class);
    g_autofree char *full_name = demangle_type(unit_string(source, type->link_name));
    return g_strdup(strpbrk(full_name, "<{") ? full_name : *name == '.' ? "" : name);
}

static field_id intern_field(struct fields *fields, unit_id unit, type_id class,
                             const struct gim_member *member)
{
    const struct unit *source = &fields->linkage->units[unit];
    g_autofree char *class_name = class_key(source, unit, type_resolved_id(source, class));
    g_autofree char *name =
        g_strdup_printf("%s::%s@%" PRId64, class_name, unit_string(source, member->name), member->offset / 8);
    field_id id = names_intern(&fields->names, name);
    if (id == fields->all.count)
        vec_push(&fields->all, (struct data_field){unit, type_resolved_id(source, class), false});
    fields->all.items[id].refers |= type_refers(fields, unit, member->type);
    return id;
}

field_id field_of(struct fields *fields, unit_id unit, type_id class, member_id member)
{
    uint32_t known = map_get(&fields->by_member, map_pair(unit, member));
    if (known == NO_ID) {
        const struct unit *source = &fields->linkage->units[unit];
        const struct gim_member *field = &source->members[member];
        bool is_merged = type_resolved(source, class)->kind == TYPE_UNION || !field->name ||
                         class_has_role(fields->library, source, class, ROLE_STANDARD);
        known = is_merged ? 0 : 1 + intern_field(fields, unit, class, field);
        map_set(&fields->by_member, map_pair(unit, member), known);
    }
    return known ? known - 1 : NO_ID;
}

/* What pointers and arrays end in. */
static type_id innermost(const struct unit *unit, type_id type)
{
    type = type_resolved_id(unit, type);
    while (unit->types[type].kind == TYPE_ARRAY || type_pointee(unit, type))
        type = type_resolved_id(unit, unit->types[type].target);
    return type;
}

bool type_leads_to_fields(struct fields *fields, unit_id unit, type_id type)
{
    uint32_t known = map_get(&fields->holders, map_pair(unit, type));
    if (known != NO_ID)
        return known;
    const struct unit *source = &fields->linkage->units[unit];
    type_id inner = innermost(source, type);
    known = type_is_class(&source->types[inner])
                ? !class_has_role(fields->library, source, inner, ROLE_PLAIN_DATA)
                : source->types[inner].kind == TYPE_VOID && type_pointee(source, type);
    map_set(&fields->holders, map_pair(unit, type), known);
    return known;
}

/* Whether an object of this type may have the field, or hides what it holds. */
static bool may_have(const struct fields *fields, unit_id unit, type_id type, struct data_field field)
{
    const struct unit *source = &fields->linkage->units[unit];
    const struct unit *home = &fields->linkage->units[field.unit];
    const struct gim_type *class = &source->types[type];
    const char *name = unit_string(source, class->name);
    const char *wanted = unit_string(home, home->types[field.class].name);
    bool is_polymorphic = class->member_count &&
                          source->members[class->first_member + class->member_count - 1].kind == MEMBER_VIEW;
    return !type_is_class(class) || is_polymorphic || (class->flags & TYPE_IS_INCOMPLETE) ||
           strcmp(name, wanted) == 0 || (*name == '.' && *wanted == '.') ||
           class_has_role(fields->library, source, type, ROLE_HIDES_ELEMENTS) ||
           class_derives_from(fields->linkage, field.unit, field.class,
                              class_identity(fields->linkage, unit, type));
}

bool type_leads_to_field(struct fields *fields, unit_id unit, type_id type, field_id field)
{
    uint64_t key = identity_mix(identity_mix(0, field), map_pair(unit, type));
    uint32_t known = type ? map_get(&fields->reaching, key) : true;
    if (known != NO_ID)
        return known;
    const struct unit *source = &fields->linkage->units[unit];
    struct map seen = {0};
    id_vec pending = {0};
    vec_push(&pending, type);
    for (known = false; pending.count && !known;) {
        type = vec_pop(&pending);
        type_id inner = innermost(source, type);
        if (!type_leads_to_fields(fields, unit, type) || !map_add(&seen, inner))
            continue;
        known = may_have(fields, unit, inner, fields->all.items[field]);
        const struct gim_type *class = &source->types[inner];
        for (member_id member = class->first_member; member < class->first_member + class->member_count;
             member++)
            vec_push(&pending, source->members[member].type);
    }
    vec_free(&pending);
    map_free(&seen);
    map_set(&fields->reaching, key, known);
    return known;
}

unsigned type_depth(struct fields *fields, unit_id unit, type_id type, unsigned most)
{
    const struct unit *source = &fields->linkage->units[unit];
    unsigned depth = 0;
    for (; depth < most && type_pointee(source, type); depth++)
        type = type_pointee(source, type);
    unsigned kind = type_resolved(source, type)->kind;
    if (kind == TYPE_BOOLEAN || kind == TYPE_INTEGER || kind == TYPE_REAL || kind == TYPE_ENUM)
        return depth;
    return kind == TYPE_STRUCT && !type_leads_to_fields(fields, unit, type) ? MIN(depth + 1, most) : most;
}

bool type_refers(struct fields *fields, unit_id unit, type_id type)
{
    const struct unit *source = &fields->linkage->units[unit];
    if (!type_is_class(type_resolved(source, type)))
        return type_pointee(source, type);
    return class_has_role(fields->library, source, type, ROLE_STANDARD) &&
           !class_has_role(fields->library, source, type, ROLE_SUMMARISED);
}

void fields_free(struct fields *fields)
{
    vec_free(&fields->all);
    names_free(&fields->names);
    map_free(&fields->by_member);
    map_free(&fields->holders);
    map_free(&fields->reaching);
}
