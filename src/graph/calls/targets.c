#include "graph/calls/targets.h"

#include "graph/abi.h"
#include "graph/link/identity.h"

enum key_kind { KEY_POINTER = 1, KEY_SLOT, KEY_METHOD_TAKEN, KEY_METHOD_CALLED };

static const struct linkage *linkage_of(const struct call_targets *targets)
{
    return targets->program->linkage;
}

static void add_target(struct call_targets *targets, uint32_t first, symbol_id symbol)
{
    id_vec pending = {0};
    if (symbol != NO_ID && map_get(&targets->members, map_pair(first, symbol)) == NO_ID)
        vec_push(&pending, first);
    while (pending.count) {
        uint32_t id = vec_pop(&pending);
        struct target_set *set = &targets->sets.items[id];
        if (!map_add(&targets->members, map_pair(id, symbol)))
            continue;
        vec_push(&set->symbols, symbol);
        if (set->is_called)
            vec_push(&targets->called, symbol);
        VEC_EACH (superset, &set->supersets)
            vec_push(&pending, *superset);
    }
    vec_free(&pending);
}

static void include(struct call_targets *targets, uint32_t subset, uint32_t superset)
{
    if (subset == superset || !ids_add(&targets->sets.items[subset].supersets, superset))
        return;
    for (uint32_t i = 0; i < targets->sets.items[subset].symbols.count; i++)
        add_target(targets, superset, targets->sets.items[subset].symbols.items[i]);
}

/* True if the set is new. */
static bool find_set(struct call_targets *targets, uint64_t key, struct target_set blank, uint32_t *id)
{
    *id = map_get(&targets->set_ids, key);
    if (*id != NO_ID)
        return false;
    *id = targets->sets.count;
    map_set(&targets->set_ids, key, *id);
    blank.is_open |= targets->program->main == NO_ID;
    vec_push(&targets->sets, blank);
    return true;
}

/* NO_ID past the view's last function, and for a pure or deleted one; `ends` tells which. */
static uint32_t slot_symbol(const struct call_targets *targets, struct vtable_view view, uint32_t slot,
                            bool *ends)
{
    const struct linkage *linkage = linkage_of(targets);
    *ends = true;
    if (view.vtable == NO_ID)
        return NO_ID;
    const struct unit *unit = definition_unit(linkage, view.vtable);
    const struct gim_node *table = &unit->nodes[definition_decl(linkage, view.vtable)->value];
    const struct gim_node *entry = node_operand(unit, node_operand(unit, table, view.first_slot + slot), 0);
    decl_id decl = node_addressed_decl(unit, entry);
    /* An abstract class has nulls for its destructors; the next view starts with its type_info. */
    *ends = entry->op == OP_NONE || unit->decls[decl].kind == DECL_GLOBAL;
    if (unit->decls[decl].kind != DECL_FUNCTION || abi_symbol_is(unit, decl, ABI_RUNTIME))
        return NO_ID;
    return linkage_symbol(linkage, linkage->definitions.items[view.vtable].unit, decl);
}

static void add_view_target(struct call_targets *targets, uint32_t set, struct vtable_view view)
{
    bool ends;
    targets->sets.items[set].is_open |= view.vtable == NO_ID;
    add_target(targets, set, slot_symbol(targets, view, targets->sets.items[set].slot, &ends));
}

static struct vtable_view view_of(const struct call_targets *targets, unit_id unit,
                                  const struct gim_member *member)
{
    const struct linkage *linkage = linkage_of(targets);
    const struct unit *source = &linkage->units[unit];
    symbol_id symbol = linkage_symbol(linkage, unit, member->detail);
    uint64_t slot_bits =
        type_resolved(source, type_resolved(source, source->decls[member->detail].type)->target)->bits;
    return (struct vtable_view){symbol == NO_ID ? NO_ID : program_definition(targets->program, symbol),
                                (uint32_t)((uint64_t)member->offset * 8 / MAX(slot_bits, 1))};
}

/* A class's first view is its own. */
static struct vtable_view own_view(const struct call_targets *targets, unit_id unit, type_id class_type)
{
    const struct unit *source = &linkage_of(targets)->units[unit];
    const struct gim_type *type = type_resolved(source, class_type);
    for (uint32_t m = type->first_member; m < type->first_member + type->member_count; m++)
        if (source->members[m].kind == MEMBER_VIEW)
            return view_of(targets, unit, &source->members[m]);
    return (struct vtable_view){NO_ID, 0};
}

/* A class whose vtable is in a library that is not in view. One that was merely never emitted is inline. */
static bool is_foreign(const struct call_targets *targets, unit_id unit, type_id class_type)
{
    const struct unit *source = &linkage_of(targets)->units[unit];
    const struct gim_type *type = type_resolved(source, class_type);
    for (uint32_t m = type->first_member; m < type->first_member + type->member_count; m++)
        if (source->members[m].kind == MEMBER_VIEW)
            return view_of(targets, unit, &source->members[m]).vtable == NO_ID &&
                   !(source->decls[source->members[m].detail].flags & DECL_IS_WEAK);
    return false;
}

uint32_t targets_view_slot(const struct call_targets *targets, struct vtable_view view, uint32_t slot)
{
    bool ends;
    return slot_symbol(targets, view, slot, &ends);
}

uint32_t targets_view_length(const struct call_targets *targets, struct vtable_view view)
{
    for (uint32_t slot = 0;; slot++) {
        bool ends;
        slot_symbol(targets, view, slot, &ends);
        if (ends)
            return slot;
    }
}

uint32_t targets_class_slot(const struct call_targets *targets, unit_id unit, type_id class_type,
                            uint32_t slot)
{
    return targets_view_slot(targets, own_view(targets, unit, class_type), slot);
}

bool targets_contain(const struct call_targets *targets, uint32_t set, symbol_id symbol)
{
    return map_get(&targets->members, map_pair(set, symbol)) != NO_ID;
}

uint32_t targets_call_operator(const struct call_targets *targets, unit_id unit, type_id class_type)
{
    const struct unit *source = &linkage_of(targets)->units[unit];
    for (uint32_t id = 1; class_type && id < unit_count(source, TABLE_DECLS); id++) {
        const struct gim_decl *decl = &source->decls[id];
        if (decl->kind == DECL_FUNCTION && type_resolved_id(source, decl->subject) == class_type &&
            strcmp(unit_string(source, decl->name), "operator()") == 0)
            return linkage_symbol(linkage_of(targets), unit, id);
    }
    return NO_ID;
}

uint32_t targets_of_slot(struct call_targets *targets, unit_id unit, type_id class_type, uint32_t slot)
{
    uint64_t class = class_identity(linkage_of(targets), unit, class_type);
    struct target_set blank = {.slot = slot, .unit = unit, .type = class_type};
    uint32_t set;
    if (!find_set(targets, identity_mix(identity_mix(class, KEY_SLOT), slot), blank, &set))
        return set;
    targets->sets.items[set].is_open |= is_foreign(targets, unit, class_type);
    multimap_add(&targets->sets_by_class, class, set);
    MULTIMAP_EACH (at, &targets->views_by_class, class)
        add_view_target(targets, set, targets->views.items[multimap_value(&targets->views_by_class, at)]);
    return set;
}

static bool are_related(const struct call_targets *targets, const struct target_set *a,
                        const struct target_set *b)
{
    const struct linkage *linkage = linkage_of(targets);
    return class_derives_from(linkage, a->unit, a->type, class_identity(linkage, b->unit, b->type)) ||
           class_derives_from(linkage, b->unit, b->type, class_identity(linkage, a->unit, a->type));
}

/* A pointer to member converts up and down its class's hierarchy, so sets of related classes are linked. */
static uint32_t method_set(struct call_targets *targets, unit_id unit, type_id type, enum key_kind kind)
{
    const struct unit *source = &linkage_of(targets)->units[unit];
    uint64_t signature = signature_identity(source, type);
    struct target_set blank = {.slot = NO_ID, .unit = unit, .type = method_class(source, type)};
    uint64_t class = class_identity(linkage_of(targets), unit, blank.type);
    uint32_t set;
    if (!find_set(targets, identity_mix(identity_mix(signature, kind), class), blank, &set))
        return set;
    bool is_taken = kind == KEY_METHOD_TAKEN;
    multimap_add(&targets->methods_by_signature, identity_mix(signature, kind), set);
    uint64_t opposite = identity_mix(signature, is_taken ? KEY_METHOD_CALLED : KEY_METHOD_TAKEN);
    MULTIMAP_EACH (at, &targets->methods_by_signature, opposite) {
        uint32_t other = multimap_value(&targets->methods_by_signature, at);
        if (are_related(targets, &targets->sets.items[set], &targets->sets.items[other]))
            include(targets, is_taken ? set : other, is_taken ? other : set);
    }
    return set;
}

static uint32_t set_of_type(struct call_targets *targets, unit_id unit, type_id type,
                            enum key_kind method_kind)
{
    const struct unit *source = &linkage_of(targets)->units[unit];
    if (method_class(source, type))
        return method_set(targets, unit, type, method_kind);
    uint32_t set;
    find_set(targets, identity_mix(signature_identity(source, type), KEY_POINTER),
             (struct target_set){.slot = NO_ID}, &set);
    return set;
}

uint32_t targets_of_type(struct call_targets *targets, unit_id unit, type_id type)
{
    return set_of_type(targets, unit, type, KEY_METHOD_CALLED);
}

uint32_t targets_of_call(struct call_targets *targets, unit_id unit, const struct gim_node *call)
{
    const struct unit *source = &linkage_of(targets)->units[unit];
    const struct gim_node *callee = node_operand(source, call, CALL_CALLEE);
    if (callee->op == OP_VIRTUAL)
        return targets_of_slot(targets, unit, callee->ref,
                               (uint32_t)node_integer(source, node_operand(source, callee, 2)));
    return targets_of_type(targets, unit, call->type);
}

void targets_take_address(struct call_targets *targets, unit_id unit, type_id type, symbol_id symbol)
{
    add_target(targets, set_of_type(targets, unit, type, KEY_METHOD_TAKEN), symbol);
}

void targets_take_slot(struct call_targets *targets, unit_id unit, uint32_t method_type, uint32_t slot)
{
    uint32_t slot_set =
        targets_of_slot(targets, unit, method_class(&linkage_of(targets)->units[unit], method_type), slot);
    include(targets, slot_set, method_set(targets, unit, method_type, KEY_METHOD_TAKEN));
}

void targets_convert(struct call_targets *targets, unit_id unit, uint32_t from_type, uint32_t to_type)
{
    uint32_t from = targets_of_type(targets, unit, from_type);
    include(targets, from, targets_of_type(targets, unit, to_type));
}

static void append_slots(const struct call_targets *targets, struct vtable_view view, id_vec *symbols)
{
    bool ends = false;
    for (uint32_t slot = 0; !ends; slot++) {
        symbol_id symbol = slot_symbol(targets, view, slot, &ends);
        if (symbol != NO_ID)
            vec_push(symbols, symbol);
    }
}

void targets_instantiate(struct call_targets *targets, unit_id unit, type_id class_type)
{
    const struct linkage *linkage = linkage_of(targets);
    const struct unit *source = &linkage->units[unit];
    const struct gim_type *type = type_resolved(source, class_type);
    if (!type->member_count || !map_add(&targets->instantiated, class_identity(linkage, unit, class_type)))
        return;
    for (uint32_t m = type->first_member; m < type->first_member + type->member_count; m++) {
        const struct gim_member *member = &source->members[m];
        if (member->kind != MEMBER_VIEW)
            continue;
        struct vtable_view view = view_of(targets, unit, member);
        uint64_t base = class_identity(linkage, unit, member->type);
        multimap_add(&targets->views_by_class, base, targets->views.count);
        vec_push(&targets->views, view);
        MULTIMAP_EACH (at, &targets->sets_by_class, base)
            add_view_target(targets, multimap_value(&targets->sets_by_class, at), view);
        if (targets->program->main == NO_ID || is_foreign(targets, unit, member->type))
            append_slots(targets, view, &targets->overrides);
    }
}

void targets_of_class(const struct call_targets *targets, uint64_t base, id_vec *symbols)
{
    id_vec all = {0};
    MULTIMAP_EACH (at, &targets->views_by_class, base)
        append_slots(targets, targets->views.items[multimap_value(&targets->views_by_class, at)], &all);
    ids_sort_unique(&all);
    VEC_EACH (symbol, &all)
        if (!(symbol_decl(linkage_of(targets), *symbol)->flags & DECL_IS_DESTRUCTOR))
            vec_push(symbols, *symbol);
    vec_free(&all);
}

void targets_mark_called(struct call_targets *targets, uint32_t set)
{
    struct target_set *entry = &targets->sets.items[set];
    if (!entry->is_called)
        VEC_EACH (symbol, &entry->symbols)
            vec_push(&targets->called, *symbol);
    entry->is_called = true;
}

void call_targets_free(struct call_targets *targets)
{
    VEC_EACH (set, &targets->sets) {
        vec_free(&set->symbols);
        vec_free(&set->supersets);
    }
    vec_free(&targets->sets);
    vec_free(&targets->views);
    vec_free(&targets->called);
    vec_free(&targets->overrides);
    map_free(&targets->set_ids);
    map_free(&targets->members);
    map_free(&targets->instantiated);
    multimap_free(&targets->views_by_class);
    multimap_free(&targets->sets_by_class);
    multimap_free(&targets->methods_by_signature);
}
