#include "library/exposure.h"

#include "graph/calls/reach.h"
#include "graph/link/identity.h"

#include <string.h>

static const struct linkage *linkage_of(const struct exposure *exposure)
{
    return exposure->targets->program->linkage;
}

static void add_type(struct exposure *exposure, unit_id unit, type_id type)
{
    type = type_resolved_id(&linkage_of(exposure)->units[unit], type);
    if (type && map_add(&exposure->seen, map_pair(unit, type)))
        vec_push(&exposure->pending, (struct exposed_type){unit, type});
}

static void add_signature(struct exposure *exposure, unit_id unit, type_id function, bool with_object)
{
    const struct unit *source = &linkage_of(exposure)->units[unit];
    const struct gim_type *type = type_resolved(source, function);
    add_type(exposure, unit, type->target);
    for (uint32_t i = type->kind == TYPE_METHOD && !with_object; i < type->member_count; i++)
        add_type(exposure, unit, source->members[type->first_member + i].type);
}

static void add_pointer(struct exposure *exposure, unit_id unit, type_id function, uint32_t slot,
                        bool may_be_foreign)
{
    uint32_t set = targets_of_type(exposure->targets, unit, function);
    if (!map_add(&exposure->seen, identity_mix(map_pair(set, slot), may_be_foreign)))
        return;
    vec_push(&exposure->pointers, (struct exposed_pointer){set, slot, may_be_foreign});
    if (!exposure->is_shallow)
        add_signature(exposure, unit, function, true);
}

static void add_class(struct exposure *exposure, unit_id unit, type_id class)
{
    const struct unit *source = &linkage_of(exposure)->units[unit];
    const struct gim_type *type = &source->types[class];
    uint32_t slot_count = type->flags & TYPE_IS_INCOMPLETE ? NO_ID : 0;
    /* A class's first view is its own, and what a derived class adds to its vtable is not known to others. */
    for (uint32_t m = type->first_member; m < type->first_member + type->member_count && !slot_count; m++)
        if (source->members[m].kind == MEMBER_VIEW) {
            uint64_t bits = type_resolved(source, source->decls[source->members[m].detail].type)->bits;
            uint64_t bytes = bits / 8 - (uint64_t)source->members[m].offset;
            slot_count = (uint32_t)MIN(bytes / (uint64_t)unit_pointer_bytes(source), NO_ID);
        }
    uint64_t identity = class_identity(linkage_of(exposure), unit, class);
    if (slot_count && type->kind == TYPE_STRUCT &&
        map_intern(&exposure->class_ids, identity) == exposure->classes.count)
        vec_push(&exposure->classes, (struct exposed_class){identity, slot_count});
}

/* The fields of a tree or a hash table do not show its elements, but its mangled name has their names. */
static void add_elements(struct exposure *exposure, unit_id unit, const char *container)
{
    const struct unit *source = &linkage_of(exposure)->units[unit];
    for (type_id id = 1; id < unit_count(source, TABLE_TYPES); id++) {
        const struct gim_type *type = &source->types[id];
        const char *name = unit_string(source, type->name);
        if (type->kind == TYPE_FUNCTION && strstr(container, "PF")) {
            add_pointer(exposure, unit, id, NO_ID, true);
        } else if (type->kind == TYPE_STRUCT && *name && strstr(container, name) &&
                   (!class_has_role(exposure->library, source, id, ROLE_STANDARD) ||
                    class_has_role(exposure->library, source, id, ROLE_FUNCTION_WRAPPER))) {
            g_autofree char *spelled = g_strdup_printf("%zu%s", strlen(name), name);
            if (strstr(container, spelled))
                add_type(exposure, unit, id);
        }
    }
}

static void add_members(struct exposure *exposure, unit_id unit, type_id class)
{
    const struct unit *source = &linkage_of(exposure)->units[unit];
    const struct gim_type *type = &source->types[class];
    if (type->flags & TYPE_IS_INCOMPLETE ||
        class_has_role(exposure->library, source, class, ROLE_OPAQUE_DATA) ||
        !map_add(&exposure->seen, class_identity(linkage_of(exposure), unit, class)))
        return;
    if (class_has_role(exposure->library, source, class, ROLE_HIDES_ELEMENTS) &&
        !class_has_role(exposure->library, source, class, ROLE_FUNCTION_WRAPPER))
        add_elements(exposure, unit, unit_string(source, type->link_name));
    bool is_standard = class_has_role(exposure->library, source, class, ROLE_STANDARD);
    for (uint32_t m = type->first_member; m < type->first_member + type->member_count; m++) {
        const struct gim_member *member = &source->members[m];
        type_id function = member->kind == MEMBER_FIELD ? reach_function_pointee(source, member->type) : 0;
        if (function &&
            name_has_role(exposure->library, unit_string(source, member->name), ROLE_NEVER_CALLED))
            continue;
        if (function)
            add_pointer(exposure, unit, function, is_standard ? NO_ID : (uint32_t)(member->offset / 64),
                        true);
        else if (member->kind == MEMBER_FIELD || member->kind == MEMBER_BASE)
            add_type(exposure, unit, member->type);
    }
}

static void drain(struct exposure *exposure)
{
    while (exposure->pending.count) {
        struct exposed_type next = vec_pop(&exposure->pending);
        const struct unit *source = &linkage_of(exposure)->units[next.unit];
        const struct gim_type *type = &source->types[next.type];
        type_id pointee = type_pointee(source, next.type);
        if (reach_function_pointee(source, next.type)) {
            add_pointer(exposure, next.unit, pointee, NO_ID, true);
        } else if (pointee && exposure->is_shallow) {
            add_class(exposure, next.unit, pointee);
        } else if (pointee || type->kind == TYPE_ARRAY) {
            add_type(exposure, next.unit, type->target);
        } else if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION) {
            add_class(exposure, next.unit, next.type);
            add_members(exposure, next.unit, next.type);
        }
    }
}

void expose_call_argument(struct exposure *exposure, unit_id unit, const struct gim_node *call,
                          uint32_t index)
{
    const struct unit *source = &linkage_of(exposure)->units[unit];
    const struct gim_node *argument = call_argument(source, call, index);
    type_id type = call_parameter_type(source, call, index);
    decl_id constant = node_addressed_decl(source, argument);
    if (argument->op == OP_INTEGER || argument->op == OP_NONE)
        return;
    if (source->decls[constant].kind == DECL_FUNCTION) {
        ids_add(&exposure->functions, linkage_symbol(linkage_of(exposure), unit, constant));
        if (!exposure->is_shallow)
            add_signature(exposure, unit, source->decls[constant].type, true);
    } else if (reach_function_pointee(source, type)) {
        add_pointer(exposure, unit, type_pointee(source, type), NO_ID, false);
    } else if (source->types[type_pointee(source, type)].kind == TYPE_VOID) {
        /* A callback's own data goes this way, and its fields are nothing to the library. */
        add_class(exposure, unit, call_argument_pointee(source, call, index));
    } else {
        add_type(exposure, unit, type);
    }
    drain(exposure);
}

void expose_call(struct exposure *exposure, unit_id unit, const struct gim_node *call)
{
    add_type(exposure, unit, type_resolved(&linkage_of(exposure)->units[unit], call->type)->target);
    for (uint32_t i = 0; i < call_argument_count(call); i++)
        expose_call_argument(exposure, unit, call, i);
    drain(exposure);
}

void expose_function_type(struct exposure *exposure, unit_id unit, type_id function)
{
    add_pointer(exposure, unit, function, NO_ID, true);
    drain(exposure);
}

void expose_symbol(struct exposure *exposure, symbol_id symbol)
{
    unit_id unit = linkage_of(exposure)->symbols.items[symbol].unit;
    const struct gim_decl *decl = symbol_decl(linkage_of(exposure), symbol);
    if (decl->kind == DECL_FUNCTION)
        add_signature(exposure, unit, decl->type, !(decl->flags & DECL_IS_VIRTUAL));
    else
        add_type(exposure, unit, decl->type);
    drain(exposure);
}

static void add_slots(const struct exposure *exposure, struct exposed_class class, uint32_t slot,
                      id_vec *symbols)
{
    const struct call_targets *targets = exposure->targets;
    MULTIMAP_EACH (at, &targets->views_by_class, class.identity) {
        struct vtable_view view = targets->views.items[multimap_value(&targets->views_by_class, at)];
        uint32_t count = MIN(class.slot_count, targets_view_length(targets, view));
        for (uint32_t i = slot == NO_ID ? 0 : slot; i < count && i <= slot; i++)
            if (targets_view_slot(targets, view, i) != NO_ID)
                vec_push(symbols, targets_view_slot(targets, view, i));
    }
}

void exposure_complete(struct exposure *exposure)
{
    id_vec symbols = {0};
    for (uint32_t i = 0; i < exposure->classes.count && !exposure->is_shallow; i++) {
        add_slots(exposure, exposure->classes.items[i], NO_ID, &symbols);
        while (symbols.count)
            expose_symbol(exposure, vec_pop(&symbols));
    }
    vec_free(&symbols);
}

static void add_set(const struct exposure *exposure, uint32_t set, id_vec *symbols)
{
    VEC_EACH (symbol, &exposure->targets->sets.items[set].symbols)
        vec_push(symbols, *symbol);
}

void exposed_functions(const struct exposure *exposure, id_vec *symbols)
{
    VEC_EACH (symbol, &exposure->functions)
        vec_push(symbols, *symbol);
    VEC_EACH (pointer, &exposure->pointers)
        add_set(exposure, pointer->set, symbols);
}

void exposed_slot(const struct exposure *exposure, uint32_t slot, id_vec *symbols)
{
    VEC_EACH (class, &exposure->classes)
        add_slots(exposure, *class, slot, symbols);
    VEC_EACH (pointer, &exposure->pointers)
        if (slot != NO_ID && pointer->slot == slot)
            add_set(exposure, pointer->set, symbols);
}

void exposure_free(struct exposure *exposure)
{
    vec_free(&exposure->functions);
    vec_free(&exposure->pointers);
    vec_free(&exposure->classes);
    vec_free(&exposure->pending);
    map_free(&exposure->seen);
    map_free(&exposure->class_ids);
}
