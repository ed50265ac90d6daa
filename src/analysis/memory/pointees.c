#include "analysis/memory/pointees.h"

#include "analysis/memory/region_table.h"

type_id pointee_of(const struct unit *unit, type_id pointer)
{
    unsigned kind = unit->types[type_pointee(unit, pointer)].kind;
    bool is_data = kind != TYPE_NONE && kind != TYPE_FUNCTION && kind != TYPE_METHOD;
    return is_data ? type_resolved(unit, pointer)->target : 0;
}

bool pointee_is_const(const struct unit *unit, type_id pointee)
{
    const struct gim_type *type = type_resolved(unit, pointee);
    return type_qualifiers(unit, pointee) & TYPE_IS_CONST ||
           (type->kind == TYPE_ARRAY && pointee_is_const(unit, type->target));
}

type_id pointee_item(const struct unit *unit, type_id pointee)
{
    while (type_resolved(unit, pointee)->kind == TYPE_ARRAY)
        pointee = type_resolved(unit, pointee)->target;
    return type_resolved_id(unit, pointee);
}

bool pointee_is_record(struct regions *regions, const struct unit *unit, type_id pointee)
{
    type_id item = pointee_item(unit, pointee);
    return unit->types[item].kind == TYPE_UNION ||
           (unit->types[item].kind == TYPE_STRUCT && !type_is_summarised(regions, unit, item));
}

region_kind pointee_kind(struct regions *regions, const struct unit *unit, type_id pointee)
{
    region_kind kind = region_kind_of(regions, unit, pointee);
    return kind == KIND_NONE ? KIND_CHARACTER : kind;
}

bool variable_is_register(const struct unit *unit, const struct gim_node *node)
{
    if (node->op != OP_DECL)
        return false;
    const struct gim_decl *decl = &unit->decls[node->ref];
    bool is_automatic = decl->kind == DECL_LOCAL || decl->kind == DECL_PARAMETER ||
                        decl->kind == DECL_TEMPORARY || decl->kind == DECL_RETURNED;
    return is_automatic && !(decl->flags & DECL_IS_ADDRESSED);
}

const struct gim_node *lvalue_array(struct regions *regions, const struct unit *unit,
                                    const struct gim_node *lvalue)
{
    lvalue = region_subject(regions, unit, lvalue);
    while (lvalue->op == OP_INDEX)
        lvalue = region_subject(regions, unit, node_operand(unit, lvalue, 0));
    return lvalue;
}

const struct gim_node *lvalue_root(struct regions *regions, const struct unit *unit,
                                   const struct gim_node *lvalue)
{
    lvalue = lvalue_array(regions, unit, lvalue);
    while (lvalue->op == OP_FIELD)
        lvalue = lvalue_array(regions, unit, node_operand(unit, lvalue, 0));
    return lvalue;
}

struct type_walk {
    struct pointee_walk *out;
    struct regions *regions;
    const struct unit *unit;
    id_vec pending;
};

static bool may_enter(const struct type_walk *walk, type_id type)
{
    return !walk->out->stays_in_library || !pointee_is_record(walk->regions, walk->unit, type) ||
           !walk->unit->types[type].link_name ||
           class_has_role(walk->regions->library, walk->unit, type, ROLE_STANDARD);
}

static void enter(struct type_walk *walk, type_id type)
{
    type = pointee_item(walk->unit, type);
    if (may_enter(walk, type) && map_add(&walk->out->seen, region_unit_key(walk->regions, walk->unit, type)))
        vec_push(&walk->pending, type);
}

static void follow(struct type_walk *walk, type_id pointer, region_owner owner)
{
    const struct unit *unit = walk->unit;
    type_id pointee = pointee_of(unit, pointee_item(unit, pointer));
    if (!pointee || !may_enter(walk, pointee_item(unit, pointee)))
        return;
    enter(walk, pointee);
    if (pointee_is_const(unit, pointee) && !walk->out->follows_const)
        return;
    if (pointee_is_record(walk->regions, unit, pointee))
        vec_push(&walk->out->objects, region_set_of_object(walk->regions, unit, pointee, OWNER_ANY));
    else
        vec_push(&walk->out->pointers, (struct leaf_pointer){owner, pointee});
}

/* The fields of a map or a list do not lead to its elements, but its mangled name spells their classes. */
static void follow_elements(struct type_walk *walk, const struct gim_type *container)
{
    const struct unit *unit = walk->unit;
    const char *mangled = unit_string(unit, container->link_name);
    for (type_id id = 1; id < unit_count(unit, TABLE_TYPES); id++) {
        const struct gim_type *type = &unit->types[id];
        if ((type->kind != TYPE_STRUCT && type->kind != TYPE_UNION) || !type->name)
            continue;
        const char *name = unit_string(unit, type->name);
        for (const char *at = strstr(mangled, name); at; at = strstr(at + 1, name))
            if (at > mangled && (size_t)(at[-1] - '0') == strlen(name) % 10) {
                vec_push(&walk->out->objects, region_set_of_object(walk->regions, unit, id, OWNER_ELEMENT));
                enter(walk, id);
            }
    }
}

void pointee_walk(struct pointee_walk *out, struct regions *regions, const struct unit *unit, type_id type)
{
    struct type_walk walk = {out, regions, unit, {0}};
    out->pointers.count = 0;
    enter(&walk, type);
    while (walk.pending.count) {
        type_id id = vec_pop(&walk.pending);
        const struct gim_type *record = &unit->types[id];
        follow(&walk, id, OWNER_ANY);
        if (!out->stays_in_library && type_is_summarised(regions, unit, id) &&
            !class_has_role(regions->library, unit, id, ROLE_TEXT))
            follow_elements(&walk, record);
        for (member_id m = record->first_member; m < record->first_member + record->member_count; m++) {
            if (unit->members[m].kind != MEMBER_FIELD)
                continue;
            type_id part = pointee_item(unit, unit->members[m].type);
            if (pointee_of(unit, part))
                follow(&walk, part, region_owner_of_field(regions, unit, id, m));
            else
                enter(&walk, part);
        }
    }
    vec_free(&walk.pending);
}

void pointee_walk_free(struct pointee_walk *walk)
{
    vec_free(&walk->objects);
    vec_free(&walk->pointers);
    map_free(&walk->seen);
}
