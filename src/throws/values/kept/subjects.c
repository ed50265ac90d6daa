/* Finds what invariants speak of, in terms, in statements and in types. */
#include "analysis/memory/origins.h"
#include "analysis/memory/region_table.h"
#include "throws/values/kept/kept.h"

enum { MOST_OBJECTS = 16 };

static bool is_wrapper(struct values *values, const struct unit *unit, type_id type)
{
    return type_resolved(unit, type)->kind == TYPE_STRUCT &&
           !type_is_summarised(values->regions, unit, type) &&
           class_has_role(values->library, unit, type, ROLE_STANDARD);
}

struct wrapper_scan {
    struct values *values;
    definition_id function;
    const struct unit *unit;
    const struct gim_node *statement;
    struct map addresses; /* by temporary: the field that it points into */
};

/* The owner of the field of a library's class that an lvalue lies in; else OWNER_ANY. */
static region_owner wrapper_around(const struct wrapper_scan *scan, const struct gim_node *lvalue)
{
    const struct unit *unit = scan->unit;
    for (; op_table[lvalue->op].role == ROLE_STORAGE && lvalue->op != OP_MEMORY;
         lvalue = node_operand(unit, lvalue, 0)) {
        type_id record = node_operand(unit, lvalue, 0)->type;
        if (lvalue->op == OP_FIELD && is_wrapper(scan->values, unit, lvalue->type) &&
            !is_wrapper(scan->values, unit, record))
            return region_owner_of_field(scan->values->regions, unit, record, lvalue->ref);
    }
    return OWNER_ANY;
}

/* A method of the field's own class keeps no address, but may return one. */
static bool is_only_used(const struct wrapper_scan *scan, const struct gim_node *pointer)
{
    const struct unit *unit = scan->unit;
    const struct gim_node *call = scan->statement;
    decl_id callee = call->op == OP_CALL ? call_direct_callee(unit, call) : 0;
    type_id class = type_resolved_id(unit, unit->decls[callee].subject);
    type_id returned = pointee_of(unit, node_operand(unit, call, CALL_RESULT)->type);
    return callee && class == type_pointee(unit, pointer->type) && is_wrapper(scan->values, unit, class) &&
           (!returned || pointee_is_const(unit, returned) || !is_wrapper(scan->values, unit, returned));
}

static void scan_wrappers(struct wrapper_scan *scan, const struct gim_node *node)
{
    const struct unit *unit = scan->unit;
    struct kept_table *table = scan->values->kept;
    const struct gim_node *target = node_operand(unit, scan->statement, 0);
    region_owner named = node->op == OP_FIELD ? wrapper_around(scan, node) : OWNER_ANY;
    if (named)
        multimap_add(&table->wrapper_users, named, scan->function);
    region_owner addressed = node->op == OP_ADDRESS ? wrapper_around(scan, node_operand(unit, node, 0))
                             : node->op == OP_DECL  ? map_get(&scan->addresses, node->ref)
                                                    : OWNER_ANY;
    if (addressed && addressed != NO_ID && !is_only_used(scan, node)) {
        /* A temporary that has no name is set once, before its uses. */
        bool is_copied = scan->statement->op == OP_ASSIGN && node == node_operand(unit, scan->statement, 1) &&
                         target->op == OP_DECL && unit->decls[target->ref].kind == DECL_TEMPORARY &&
                         !unit->decls[target->ref].origin && map_get(&scan->addresses, target->ref) == NO_ID;
        if (is_copied)
            map_set(&scan->addresses, target->ref, addressed);
        else
            map_add(&table->lent_wrappers, addressed);
    }
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (node != scan->statement || i || target->op != OP_DECL || node->op != OP_ASSIGN)
            scan_wrappers(scan, node_operand(unit, node, i));
}

static void find_wrappers(struct values *values)
{
    const id_vec *reached = callees_reached(&values->effects->callees);
    values->kept->has_wrappers = true;
    VEC_EACH (definition, reached) {
        const struct gim_decl *decl = definition_decl(values->linkage, *definition);
        struct wrapper_scan scan = {values, *definition,
                                    .unit = definition_unit(values->linkage, *definition)};
        if (decl->kind != DECL_FUNCTION) {
            scan.statement = scan.unit->nodes;
            scan_wrappers(&scan, &scan.unit->nodes[decl->value]);
            continue;
        }
        linkage_visit(values->linkage, *definition);
        const struct gim_node *statements = site_statements(values->linkage, *definition);
        for (uint32_t i = 0; i < statements->operand_count; i++)
            scan_wrappers(&scan, scan.statement = node_operand(scan.unit, statements, i));
        map_free(&scan.addresses);
    }
}

uint32_t first_wrapper_user(struct values *values, const struct subject *subject)
{
    return subject->name == subject->place.region.owner
               ? NO_ID
               : multimap_first(&values->kept->wrapper_users, subject->name);
}

/* The library's own fields have writers all over the program, so the user's field around them counts. Only
 * those of the root's own object are found. */
static bool find_wrapper(struct run *run, term_id address, struct subject *subject)
{
    struct values *values = run->values;
    const struct unit *unit = definition_unit(values->linkage, run->root);
    type_id class = definition_decl(values->linkage, run->root)->subject;
    const struct gim_type *record = type_resolved(unit, class);
    if (!run->self || is_wrapper(values, unit, class))
        return false;
    struct affine offset = term_affine(&run->terms, term_subtract(&run->terms, address, run->self));
    for (member_id id = record->first_member;
         !offset.core && id < record->first_member + record->member_count; id++) {
        const struct gim_member *field = &unit->members[id];
        wide inside = offset.offset * 8 - field->offset;
        if (field->kind != MEMBER_FIELD || field->flags & MEMBER_IS_ARTIFICIAL ||
            !is_wrapper(values, unit, field->type) || inside < 0 ||
            inside >= type_resolved(unit, field->type)->bits)
            continue;
        subject->name = region_owner_of_field(values->regions, unit, class, id);
        subject->offset = (int64_t)offset.offset;
        if (values->is_looking_closer && !values->kept->has_wrappers)
            find_wrappers(values);
        return record->kind == TYPE_STRUCT && map_get(&values->kept->lent_wrappers, subject->name) == NO_ID;
    }
    return false;
}

bool subject_of_leaf(struct run *run, term_id leaf, struct subject *subject, term_id *base)
{
    struct values *values = run->values;
    uint32_t id = map_get(&run->named_leaves, leaf);
    if (id == NO_ID)
        return false;
    struct memory_place place = run->named_places.items[id];
    struct region_name name = values->regions->owners.items[place.region.owner];
    const struct gim_member *field = &name.unit->members[name.field];
    *subject = (struct subject){place, place.region.owner, name.global, .offset = field->offset / 8};
    subject->place.address = NO_TERM;
    if (place.region.overlay || place.facet > FACET_KEYS || place.facet == FACET_DATA || field->detail ||
        place.scalar.kind == SCALAR_OTHER)
        return false;
    if (name.global != NO_ID) {
        const struct object *object = object_at(&run->memory, memory_object_of(&run->memory, place.address));
        *base = TERM_ZERO;
        if (object->address != place.address || object->symbol != name.global || !object->unit ||
            type_resolved(object->unit, object->type)->kind == TYPE_ARRAY)
            return false;
    } else {
        if (!name.field || type_resolved(name.unit, field->type)->kind == TYPE_ARRAY ||
            (is_wrapper(values, name.unit, name.type) && !find_wrapper(run, place.address, subject)))
            return false;
        *base = term_offset(&run->terms, place.address, -subject->offset);
    }
    return !writers_of(values->invariants, place.region).is_exposed;
}

bool subjects_are_siblings(struct values *values, const struct subject *a, const struct subject *b)
{
    if (a->global != NO_ID || b->global != NO_ID)
        return a->global != NO_ID && b->global != NO_ID;
    struct region_name name = values->regions->owners.items[a->name];
    const struct gim_type *record = &name.unit->types[name.type];
    for (member_id id = record->first_member; id < record->first_member + record->member_count; id++)
        if (name.unit->members[id].kind == MEMBER_FIELD &&
            region_owner_of_field(values->regions, name.unit, name.type, id) == b->name)
            return true;
    return false;
}

const struct subject *subject_named(struct values *values, const struct kept *kept, const struct unit *unit,
                                    const struct gim_node *node)
{
    bool are_globals = kept->subjects[0].global != NO_ID;
    if (are_globals ? node->op != OP_DECL || unit->decls[node->ref].kind != DECL_GLOBAL
                    : node->op != OP_FIELD)
        return NULL;
    region_owner owner = are_globals ? region_owner_of_global(values->regions, unit, node->ref)
                                     : region_owner_of_field(values->regions, unit,
                                                             node_operand(unit, node, 0)->type, node->ref);
    for (uint32_t i = 0; i < kept->count; i++)
        if (kept->subjects[i].name == owner)
            return &kept->subjects[i];
    return NULL;
}

static bool find_objects(struct values *values, const struct subject *subject, const struct unit *unit,
                         type_id id, uint64_t offset, id_vec *offsets)
{
    const struct gim_type *type = type_resolved(unit, id);
    if (!pointee_is_record(values->regions, unit, id) ||
        !region_set_overlaps(values->regions, region_set_of_object(values->regions, unit, id, OWNER_LOCAL),
                             subject->place.region))
        return true;
    if (type->bits > UINT32_MAX || offsets->count > MOST_OBJECTS || type->kind == TYPE_UNION)
        return false;
    uint64_t stride = type->kind == TYPE_ARRAY ? type_resolved(unit, type->target)->bits : 0;
    bool is_complete = true;
    for (uint64_t at = 0; stride && at < type->bits && is_complete; at += stride)
        is_complete = find_objects(values, subject, unit, type->target, offset + at / 8, offsets);
    for (member_id m = type->first_member; m < type->first_member + type->member_count && is_complete; m++) {
        const struct gim_member *field = &unit->members[m];
        if (field->kind == MEMBER_FIELD &&
            region_owner_of_field(values->regions, unit, id, m) == subject->name)
            vec_push(offsets, (uint32_t)offset);
        else if (field->kind == MEMBER_FIELD)
            is_complete = find_objects(values, subject, unit, field->type,
                                       offset + (uint64_t)field->offset / 8, offsets);
    }
    return is_complete;
}

bool kept_objects_in(struct values *values, const struct kept *kept, const struct unit *unit, type_id type,
                     id_vec *offsets)
{
    return kept->subjects[0].global != NO_ID || find_objects(values, kept->subjects, unit, type, 0, offsets);
}

struct memory_place subject_place(struct run *run, const struct subject *subject, term_id base)
{
    struct memory_place place = subject->place;
    if (subject->global == NO_ID) {
        place.address = term_offset(&run->terms, base, subject->offset);
    } else {
        const struct symbol *global = &run->values->linkage->symbols.items[subject->global];
        place.address = memory_static(&run->memory, global->unit, global->decl);
    }
    return place;
}

struct filling {
    const struct kept *kept;
    const term_id *values;
};

static term_id value_of_subject(void *context, term_id leaf)
{
    const struct filling *filling = context;
    uint32_t i = 0;
    while (filling->kept->subjects[i].leaf != leaf)
        i++;
    return filling->values[i];
}

term_id kept_condition(struct run *run, const struct kept *kept, const term_id *values)
{
    return term_import(&run->terms, &run->values->kept->terms, kept->condition, value_of_subject,
                       &(struct filling){kept, values}, &(unsigned){UINT_MAX});
}
