/* Which COMMON blocks and EQUIVALENCE areas a routine declares, from its synonyms for their fields. */
#include "recover/fortran/print/specification.h"
#include "recover/fortran/units/heading.h"

/* One record type of an area, and the routine's variables that are its fields. */
struct layout {
    uint32_t area, type;
    bool is_used;
};

struct synonyms {
    struct specification *specification;
    struct map by_field; /* -> variable id */
    VEC(struct layout) layouts;
    GHashTable *names; /* of all that is declared so far */
};

static struct variable *synonym_of(const struct synonyms *synonyms, uint32_t field)
{
    uint32_t id = map_get(&synonyms->by_field, field);
    return id == NO_ID ? NULL : synonyms->specification->f->routine.variables.items[id];
}

static void find_synonyms(struct synonyms *synonyms)
{
    const struct routine *routine = &synonyms->specification->f->routine;
    const struct unit *unit = routine->unit;
    VEC_EACH (at, &routine->variables) {
        const struct gim_decl *decl = &unit->decls[(*at)->decl];
        const struct gim_node *field = &unit->nodes[decl->value];
        const struct fortran_symbol *symbol = (*at)->symbol;
        if (decl->kind == DECL_SYNONYM && !(decl->flags & DECL_IS_ARTIFICIAL) && field->op == OP_FIELD &&
            node_operand(unit, field, 0)->op == OP_DECL)
            map_set(&synonyms->by_field, field->ref, (*at)->id);
        else if (symbol)
            g_hash_table_add(synonyms->names, (char *)symbol->name);
    }
}

static void find_layouts(struct synonyms *synonyms)
{
    const struct unit *unit = synonyms->specification->f->routine.unit;
    for (uint32_t id = 1; id < unit_count(unit, TABLE_TYPES); id++) {
        const struct gim_type *type = &unit->types[id];
        struct layout layout = {.type = id};
        bool is_record = type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
        for (uint32_t field = type->first_member;
             is_record && field < type->first_member + type->member_count; field++) {
            const struct variable *variable = synonym_of(synonyms, field);
            if (!variable && unit->members[field].name)
                break;
            if (!variable)
                continue;
            const struct fortran_symbol *symbol = variable->symbol;
            layout.area = node_operand(unit, &unit->nodes[unit->decls[variable->decl].value], 0)->ref;
            layout.is_used |= symbol && symbol->is_used;
        }
        if (layout.area)
            vec_push(&synonyms->layouts, layout);
    }
}

/* gfortran lists the members of a BLOCK DATA among the locals of the next function that it compiles. Those
 * are never used there, so an unused layout is kept only if it fits in and no BLOCK DATA will repeat it. */
static bool is_worth_keeping(const struct synonyms *synonyms, const struct layout *layout)
{
    struct fortran *f = synonyms->specification->f;
    const struct unit *unit = f->routine.unit;
    const struct gim_type *type = &unit->types[layout->type];
    if (map_get(&synonyms->specification->area_by_decl, layout->area) != NO_ID ||
        type_resolved_id(unit, unit->nodes[unit->decls[layout->area].value].type) == layout->type)
        return false;
    for (uint32_t i = 0; i < type->member_count; i++) {
        struct variable *variable = synonym_of(synonyms, type->first_member + i);
        if (variable && g_hash_table_contains(synonyms->names, fortran_symbol(f, variable)->name))
            return false;
    }
    return true;
}

static void add_layout(struct synonyms *synonyms, const struct layout *layout)
{
    struct fortran *f = synonyms->specification->f;
    const struct gim_type *type = &f->routine.unit->types[layout->type];
    for (uint32_t field = type->first_member; field < type->first_member + type->member_count; field++) {
        struct variable *variable = synonym_of(synonyms, field);
        if (!variable)
            continue;
        storage_add_member(synonyms->specification, layout->area, variable, field);
        g_hash_table_add(synonyms->names, (char *)fortran_symbol(f, variable)->name);
    }
}

void synonyms_add_areas(struct specification *specification)
{
    struct fortran *f = specification->f;
    struct synonyms synonyms = {.specification = specification,
                                .names = g_hash_table_new(g_str_hash, g_str_equal)};
    VEC_EACH (entry, &f->heading->entries)
        g_hash_table_add(synonyms.names, (char *)entry->name);
    VEC_EACH (name, &f->intrinsics)
        g_hash_table_add(synonyms.names, (char *)*name);
    find_synonyms(&synonyms);
    if (synonyms.by_field.count)
        find_layouts(&synonyms);
    VEC_EACH (layout, &synonyms.layouts)
        if (layout->is_used)
            add_layout(&synonyms, layout);
    VEC_EACH (layout, &synonyms.layouts)
        if (!layout->is_used && is_worth_keeping(&synonyms, layout))
            add_layout(&synonyms, layout);
    g_hash_table_destroy(synonyms.names);
    vec_free(&synonyms.layouts);
    map_free(&synonyms.by_field);
}
