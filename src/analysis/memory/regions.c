/* Gives kinds and owners their ids. Two that are the same must get one id; merging others costs precision. */
#include "analysis/memory/region_table.h"
#include "graph/link/identity.h"

enum { KEY_CLASS = 1, KEY_SCALAR, KEY_FIELD, KEY_UNION, KEY_GLOBAL };

struct regions *regions_new(const struct linkage *linkage, struct library *library)
{
    struct regions *regions = g_new(struct regions, 1);
    *regions = (struct regions){.linkage = linkage, .library = library};
    for (unit_id unit = 0; unit < linkage->unit_count; unit++)
        regions->has_c |= linkage->units[unit].header->language != LANGUAGE_CXX;
    while (regions->kinds.count < FIRST_OTHER_KIND)
        vec_push(&regions->kinds, (struct region_name){0});
    while (regions->owners.count < FIRST_NAMED_OWNER)
        vec_push(&regions->owners, (struct region_name){0});
    while (regions->sets.count <= REGIONS_ALL)
        vec_push(&regions->sets, (struct region_list){0});
    return regions;
}

void regions_free(struct regions *regions)
{
    if (!regions)
        return;
    struct map *maps[] = {&regions->kind_ids,      &regions->owner_ids,   &regions->type_kinds,
                          &regions->member_owners, &regions->set_ids,     &regions->unions,
                          &regions->objects,       &regions->sets_of_kind};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    vec_free(&regions->kinds);
    vec_free(&regions->owners);
    vec_free(&regions->sets);
    vec_free(&regions->scratch);
    arena_free(&regions->arena);
    g_free(regions);
}

static region_kind intern_kind(struct regions *regions, uint64_t key, const struct unit *unit, type_id type)
{
    region_kind kind = FIRST_OTHER_KIND + map_intern(&regions->kind_ids, key);
    if (kind == regions->kinds.count)
        vec_push(&regions->kinds, (struct region_name){unit, type, 0, NO_ID});
    return kind;
}

static region_kind kind_of_class(struct regions *regions, const struct unit *unit, type_id id)
{
    uint64_t key = region_unit_key(regions, unit, id);
    region_kind kind = map_get(&regions->type_kinds, key);
    if (kind != NO_ID)
        return kind;
    uint64_t name = class_identity_of_name(unit_string(unit, unit->types[id].link_name));
    kind = class_has_role(regions->library, unit, id, ROLE_SUMMARISED)
               ? intern_kind(regions, identity_mix(KEY_CLASS, name), unit, id)
               : KIND_NONE;
    map_set(&regions->type_kinds, key, kind);
    return kind;
}

static region_kind kind_of_scalar(struct regions *regions, const struct unit *unit, type_id id)
{
    const struct gim_type *type = &unit->types[id];
    bool is_small_enum =
        type->kind == TYPE_ENUM && type->bits == 8 && !class_has_role(regions->library, unit, id, ROLE_BYTE);
    unsigned family =
        is_small_enum || type->kind == TYPE_BOOLEAN || type->kind == TYPE_REAL ? type->kind : TYPE_INTEGER;
    if (family == TYPE_INTEGER && (type->bits == 8 || type->bits == 32 || type->bits == 64))
        return type->bits == 8 ? KIND_CHARACTER : type->bits == 32 ? KIND_INT : KIND_LONG;
    return intern_kind(regions, identity_mix(KEY_SCALAR, map_pair(family, (uint32_t)type->bits)), unit, id);
}

region_kind region_kind_of(struct regions *regions, const struct unit *unit, type_id type)
{
    type = type_resolved_id(unit, type);
    switch (unit->types[type].kind) {
    case TYPE_ARRAY:
    case TYPE_VECTOR:
    case TYPE_COMPLEX: return region_kind_of(regions, unit, unit->types[type].target);
    case TYPE_POINTER:
    case TYPE_REFERENCE:
    case TYPE_NULLPTR: return KIND_POINTER;
    case TYPE_STRUCT: return unit->types[type].link_name ? kind_of_class(regions, unit, type) : KIND_NONE;
    case TYPE_OPAQUE:
    case TYPE_BOOLEAN:
    case TYPE_INTEGER:
    case TYPE_REAL:
    case TYPE_ENUM:
    case TYPE_MEMBER_OFFSET: return kind_of_scalar(regions, unit, type);
    default: return KIND_NONE;
    }
}

bool type_is_summarised(struct regions *regions, const struct unit *unit, type_id type)
{
    return type_resolved(unit, type)->kind == TYPE_STRUCT && region_kind_of(regions, unit, type) != KIND_NONE;
}

bool region_kind_is_summarised(const struct regions *regions, region_kind kind)
{
    const struct region_name *name = &regions->kinds.items[kind];
    return name->unit && name->unit->types[name->type].kind == TYPE_STRUCT;
}

/* C has no mangled names, and spells nested and unnamed structs differently. */
static uint64_t record_identity(const struct regions *regions, const struct unit *unit,
                                const struct gim_type *record)
{
    uint64_t name = class_identity_of_name(unit_string(unit, record->link_name));
    if (record->link_name && !regions->has_c)
        return name;
    uint64_t layout = identity_mix(record->kind, record->bits);
    for (member_id id = record->first_member; id < record->first_member + record->member_count; id++) {
        const struct gim_member *member = &unit->members[id];
        if (record->link_name && (member->kind != MEMBER_FIELD || member->flags & MEMBER_IS_ARTIFICIAL))
            return name;
        layout = identity_mix(layout, class_identity_of_name(unit_string(unit, member->name)));
    }
    bool has_own_name = record->flags & TYPE_IS_LOCAL && unit_string(unit, record->name)[0] != '.';
    return has_own_name && !regions->has_c
               ? identity_mix(layout, class_identity_of_name(unit_string(unit, record->name)))
               : layout;
}

static region_owner intern_owner(struct regions *regions, uint64_t key, struct region_name name)
{
    region_owner owner = FIRST_NAMED_OWNER + map_intern(&regions->owner_ids, key);
    if (owner == regions->owners.count)
        vec_push(&regions->owners, name);
    return owner;
}

region_owner region_owner_of_field(struct regions *regions, const struct unit *unit, type_id record,
                                   member_id field)
{
    uint64_t known = region_unit_key(regions, unit, field);
    region_owner owner = map_get(&regions->member_owners, known);
    if (owner != NO_ID)
        return owner;
    record = type_resolved_id(unit, record);
    bool is_union = unit->types[record].kind == TYPE_UNION;
    uint64_t key =
        identity_mix(is_union ? KEY_UNION : KEY_FIELD, record_identity(regions, unit, &unit->types[record]));
    if (!is_union)
        key = identity_mix(key, (uint64_t)unit->members[field].offset) +
              class_identity_of_name(unit_string(unit, unit->members[field].name));
    owner = class_has_role(regions->library, unit, record, ROLE_LIBRARY_STATE)
                ? OWNER_LIBRARY
                : intern_owner(regions, key, (struct region_name){unit, record, is_union ? 0 : field, NO_ID});
    map_set(&regions->member_owners, known, owner);
    return owner;
}

region_owner region_owner_of_global(struct regions *regions, const struct unit *unit, decl_id global)
{
    const struct linkage *linkage = regions->linkage;
    symbol_id symbol = linkage_symbol(linkage, (unit_id)(unit - linkage->units), global);
    if (symbol == NO_ID || linkage->symbols.items[symbol].first_definition == NO_ID)
        return OWNER_LIBRARY;
    /* An alias is another name for the same storage. */
    struct definition where = linkage->definitions.items[linkage->symbols.items[symbol].first_definition];
    decl_id origin = definition_decl(linkage, linkage->symbols.items[symbol].first_definition)->origin;
    if (origin)
        symbol = linkage_symbol(linkage, where.unit, origin);
    return intern_owner(regions, identity_mix(KEY_GLOBAL, symbol), (struct region_name){unit, 0, 0, symbol});
}

/* Only an earlier node is followed, so synonyms cannot form a cycle. */
static const struct gim_node *without_synonym(const struct unit *unit, const struct gim_node *node)
{
    while (node->op == OP_DECL && unit->decls[node->ref].kind == DECL_SYNONYM &&
           unit->decls[node->ref].value < (node_id)(node - unit->nodes))
        node = &unit->nodes[unit->decls[node->ref].value];
    return node;
}

static bool is_part(const struct gim_node *node)
{
    return op_table[node->op].role == ROLE_STORAGE && node->op != OP_MEMORY;
}

const struct gim_node *region_subject(struct regions *regions, const struct unit *unit,
                                      const struct gim_node *lvalue)
{
    const struct gim_node *subject = without_synonym(unit, lvalue);
    for (const struct gim_node *part = subject; is_part(part);) {
        const struct gim_node *whole = without_synonym(unit, node_operand(unit, part, 0));
        if ((part->op != OP_FIELD && part->op != OP_INDEX) || type_is_summarised(regions, unit, whole->type))
            subject = whole;
        part = whole;
    }
    return subject;
}

struct region region_of_lvalue(struct regions *regions, const struct unit *unit,
                               const struct gim_node *lvalue)
{
    const struct gim_node *part = region_subject(regions, unit, lvalue);
    /* A bit-field's node has a narrower type than its member. */
    struct region region = {
        region_kind_of(regions, unit, part->op == OP_FIELD ? unit->members[part->ref].type : part->type),
        OWNER_ANY, 0};
    for (; is_part(part); part = without_synonym(unit, node_operand(unit, part, 0))) {
        type_id record = node_operand(unit, part, 0)->type;
        bool is_union = type_resolved(unit, record)->kind == TYPE_UNION;
        if (part->op != OP_FIELD || (region.owner != OWNER_ANY && !is_union))
            continue;
        region_owner owner = region_owner_of_field(regions, unit, record, part->ref);
        region.owner = region.owner == OWNER_ANY ? owner : region.owner;
        region.overlay = is_union ? owner : region.overlay;
    }
    if (region.owner == OWNER_ANY && part->op == OP_DECL)
        region.owner = unit->decls[part->ref].kind == DECL_GLOBAL
                           ? region_owner_of_global(regions, unit, part->ref)
                           : OWNER_LOCAL;
    return region;
}

static const char *type_name(const struct region_name *name)
{
    const char *text = unit_string(name->unit, name->unit->types[name->type].name);
    return *text && *text != '.' ? text : "(unnamed)";
}

void region_kind_print(const struct regions *regions, region_kind kind, FILE *stream)
{
    static const char *const fixed[FIRST_OTHER_KIND] = {"union", "int8", "pointer", "int32", "int64"};
    const struct region_name *name = &regions->kinds.items[kind];
    const struct gim_type *type = name->unit ? &name->unit->types[name->type] : NULL;
    if (!type)
        fputs(fixed[kind], stream);
    else if (type->kind == TYPE_STRUCT || type->kind == TYPE_BOOLEAN)
        fputs(type_name(name), stream);
    else
        fprintf(stream, "%s%" G_GUINT64_FORMAT,
                type->kind == TYPE_REAL                      ? "real"
                : type->kind == TYPE_ENUM && type->bits == 8 ? "enum"
                                                             : "int",
                type->bits);
}

void region_owner_print(const struct regions *regions, region_owner owner, FILE *stream)
{
    static const char *const fixed[FIRST_NAMED_OWNER] = {"(any)", "(element)", "(local)", "(library)"};
    const struct region_name *name = &regions->owners.items[owner];
    g_autofree char *global =
        name->unit && name->global != NO_ID ? symbol_display_name(regions->linkage, name->global) : NULL;
    if (!name->unit || global)
        fputs(global ? global : fixed[owner], stream);
    else
        fprintf(stream, "%s%s%s", type_name(name), name->field ? "::" : "",
                unit_string(name->unit, name->unit->members[name->field].name));
}
