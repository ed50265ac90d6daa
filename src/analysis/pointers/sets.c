#include "analysis/pointers/sets.h"

#include <assert.h>

enum { CELL_FLAGS = CELL_VTABLE | CELL_MOVED_FROM };

set_id sets_new(struct pointer_sets *sets)
{
    vec_push(&sets->sets, (struct pointer_set){.first_rule = NO_ID, .owner = sets->owner});
    return sets->sets.count - 1;
}

object_id sets_new_object(struct pointer_sets *sets, enum pointee_kind kind, symbol_id symbol)
{
    vec_push(&sets->objects, (struct pointer_object){
                                 .kind = kind, .symbol = symbol, .first_cell = NO_ID, .owner = sets->owner});
    return sets->objects.count - 1;
}

pointee_id sets_pointee(struct pointer_sets *sets, object_id object, int64_t offset)
{
    struct pointee pointee = {object, offset < 0 || offset > ANY_OFFSET ? ANY_OFFSET : (int32_t)offset};
    if (object == ANYWHERE)
        return ANYWHERE;
    uint64_t key = map_pair(object, (uint32_t)pointee.offset);
    uint32_t id = map_get(&sets->pointee_ids, key);
    if (id == NO_ID) {
        map_set(&sets->pointee_ids, key, id = sets->pointees.count);
        vec_push(&sets->pointees, pointee);
    }
    return id;
}

set_id sets_of(struct pointer_sets *sets, object_id object, int64_t offset)
{
    set_id set = sets_new(sets);
    sets_add(sets, set, sets_pointee(sets, object, offset));
    return set;
}

static void escape(struct pointer_sets *sets, pointee_id pointee)
{
    struct pointer_object *object = pointee_object(sets, pointee);
    if (!object->has_escaped) {
        object->has_escaped = true;
        vec_push(&sets->escaping, sets->pointees.items[pointee].object);
    }
}

void sets_add(struct pointer_sets *sets, set_id set, pointee_id pointee)
{
    if (set == SET_ESCAPE || set == SET_UNKNOWN)
        escape(sets, pointee);
    struct pointer_set *to = &sets->sets.items[set];
    if (set <= SET_ESCAPE || (to->has_anywhere && pointee_object(sets, pointee)->has_escaped) ||
        ids_contain(&to->pointees, pointee))
        return;
    /* What a full set cannot take escapes. Functions get more room, since tables of them are long. */
    bool is_memory = pointee_object(sets, pointee)->kind == OBJECT_MEMORY;
    if (pointee != ANYWHERE &&
        to->pointees.count >= (is_memory ? LIMIT_POINTER_TARGETS : LIMIT_FUNCTION_TARGETS)) {
        sets->overflow(sets->context, set, pointee,
                       is_memory ? BUDGET_POINTER_TARGETS : BUDGET_FUNCTION_TARGETS);
        escape(sets, pointee);
        sets_add(sets, set, ANYWHERE);
        return;
    }
    if (to->done == to->pointees.count)
        vec_push(&sets->changed, set);
    vec_push(&to->pointees, pointee);
    to->has_anywhere |= pointee == ANYWHERE;
}

/* Code out of view can read and write a cell, but cannot change the class of a living object. */
static void expose_cell(struct pointer_sets *sets, struct pointer_cell cell)
{
    if (cell.offset & CELL_VTABLE) {
        sets_copy(sets, sets->stray_vtables, cell.set);
    } else {
        sets_copy(sets, cell.set, SET_ESCAPE);
        sets_add(sets, cell.set, ANYWHERE);
    }
}

set_id sets_cell(struct pointer_sets *sets, pointee_id pointee, int32_t offset)
{
    struct pointee at = sets->pointees.items[pointee];
    if (pointee_object(sets, pointee)->kind != OBJECT_MEMORY)
        return SET_NOTHING;
    if (pointee == ANYWHERE || at.offset + (offset & ~CELL_FLAGS) >= ANY_OFFSET) {
        escape(sets, pointee);
        return SET_UNKNOWN;
    }
    uint64_t key = map_pair(at.object, (uint32_t)(at.offset + offset));
    uint32_t id = map_get(&sets->cell_ids, key);
    if (id != NO_ID)
        return id;
    struct pointer_object *object = &sets->objects.items[at.object];
    struct pointer_cell cell = {sets_new(sets), object->first_cell, at.offset + offset};
    sets->sets.items[cell.set].owner = object->owner;
    object->first_cell = sets->cells.count;
    vec_push(&sets->cells, cell);
    map_set(&sets->cell_ids, key, cell.set);
    if (object->has_escaped)
        expose_cell(sets, cell);
    return cell.set;
}

static void shift(struct pointer_sets *sets, struct pointer_rule rule, pointee_id pointee)
{
    struct pointee at = sets->pointees.items[pointee];
    if (pointee_object(sets, pointee)->kind != OBJECT_MEMORY || at.offset == ANY_OFFSET)
        sets_add(sets, rule.other, pointee);
    else if (at.offset + rule.offset >= 0)
        sets_add(sets, rule.other, sets_pointee(sets, at.object, at.offset + rule.offset));
}

static set_id family_of(struct pointer_sets *sets, object_id object)
{
    if (sets->objects.items[object].family == SET_NOTHING)
        sets->objects.items[object].family = sets_of(sets, object, 0);
    return sets->objects.items[object].family;
}

static pointee_id in_item(struct pointer_sets *sets, pointee_id pointee, int32_t item)
{
    struct pointee at = sets->pointees.items[pointee];
    struct pointer_object whole = sets->objects.items[at.object];
    if (pointee == ANYWHERE || whole.kind != OBJECT_MEMORY || whole.is_twin)
        return pointee;
    uint64_t key = map_pair(at.object, (uint32_t)item);
    if (map_get(&sets->twins, key) == NO_ID) {
        object_id twin = sets->objects.count;
        vec_push(&sets->objects, (struct pointer_object){.symbol = whole.symbol,
                                                         .first_cell = NO_ID,
                                                         .family = family_of(sets, at.object),
                                                         .owner = whole.owner,
                                                         .is_users_variable = whole.is_users_variable,
                                                         .is_twin = true});
        map_set(&sets->twins, key, twin);
        sets_add(sets, family_of(sets, twin), sets_pointee(sets, twin, 0));
        if (whole.has_escaped)
            escape(sets, sets_pointee(sets, twin, 0));
    }
    return sets_pointee(sets, map_get(&sets->twins, key), at.offset);
}

static void step(struct pointer_sets *sets, set_id to, pointee_id pointee)
{
    struct pointee at = sets->pointees.items[pointee];
    if (pointee == ANYWHERE || pointee_object(sets, pointee)->kind != OBJECT_MEMORY)
        sets_add(sets, to, pointee);
    else
        sets_rule(sets, family_of(sets, at.object), RULE_SHIFT, to, at.offset);
}

static void apply(struct pointer_sets *sets, struct pointer_rule rule, pointee_id pointee)
{
    switch (rule.kind) {
    case RULE_COPY: sets_add(sets, rule.other, pointee); break;
    case RULE_SHIFT: shift(sets, rule, pointee); break;
    case RULE_ITEM: sets_add(sets, rule.other, in_item(sets, pointee, rule.offset)); break;
    case RULE_STEP: step(sets, rule.other, pointee); break;
    case RULE_LOAD: sets_copy(sets, sets_cell(sets, pointee, rule.offset), rule.other); break;
    case RULE_STORE: {
        uint32_t cell = sets_cell(sets, pointee, rule.offset);
        sets_copy(sets, rule.other,
                  cell == SET_UNKNOWN && (rule.offset & CELL_VTABLE) ? sets->stray_vtables : cell);
        break;
    }
    case RULE_NOTIFY: sets->notify(sets->context, rule, pointee); break;
    }
}

void sets_rule(struct pointer_sets *sets, set_id set, enum rule_kind kind, uint32_t other, int64_t offset)
{
    if (set == SET_NOTHING || (kind != RULE_NOTIFY && other == SET_NOTHING) ||
        (kind == RULE_COPY && set == other))
        return;
    struct pointer_rule rule = {kind, other, (int32_t)offset, sets->sets.items[set].first_rule};
    if (set != SET_UNKNOWN) {
        sets->sets.items[set].first_rule = sets->rules.count;
        vec_push(&sets->rules, rule);
    }
    for (uint32_t i = 0; i < sets->sets.items[set].done; i++)
        apply(sets, rule, sets->sets.items[set].pointees.items[i]);
}

set_id sets_derive(struct pointer_sets *sets, set_id set, enum rule_kind kind, int64_t offset)
{
    if (set <= SET_UNKNOWN || ((kind == RULE_SHIFT || kind == RULE_ITEM) && offset == 0))
        return set;
    set_id derived = sets_new(sets);
    sets_rule(sets, set, kind, derived, offset);
    return derived;
}

static void propagate(struct pointer_sets *sets, uint32_t id)
{
    while (sets->sets.items[id].done < sets->sets.items[id].pointees.count) {
        struct pointer_set *set = &sets->sets.items[id];
        pointee_id pointee = set->pointees.items[set->done++];
        for (uint32_t rule = set->first_rule; rule != NO_ID; rule = sets->rules.items[rule].next)
            apply(sets, sets->rules.items[rule], pointee);
    }
}

void sets_solve(struct pointer_sets *sets)
{
    while (sets->changed.count || sets->escaping.count) {
        if (sets->changed.count) {
            propagate(sets, vec_pop(&sets->changed));
            continue;
        }
        struct pointer_object object = sets->objects.items[vec_pop(&sets->escaping)];
        if (object.kind == OBJECT_FUNCTION)
            sets->escape_function(sets->context, object.symbol);
        sets_copy(sets, object.family, SET_ESCAPE);
        for (uint32_t cell = object.first_cell; cell != NO_ID; cell = sets->cells.items[cell].next)
            expose_cell(sets, sets->cells.items[cell]);
    }
}

void sets_init(struct pointer_sets *sets)
{
    assert(sets->notify && sets->escape_function && sets->overflow);
    sets->owner = NO_ID;
    vec_push(&sets->objects,
             (struct pointer_object){.symbol = NO_ID, .first_cell = NO_ID, .has_escaped = true});
    vec_push(&sets->pointees, (struct pointee){ANYWHERE, 0});
    while (sets_new(sets) < SET_ESCAPE)
        continue;
    vec_push(&sets->sets.items[SET_UNKNOWN].pointees, ANYWHERE);
    sets->sets.items[SET_UNKNOWN].done = 1;
    sets->stray_vtables = sets_new(sets);
}

void sets_free(struct pointer_sets *sets)
{
    VEC_EACH (set, &sets->sets)
        vec_free(&set->pointees);
    vec_free(&sets->objects);
    vec_free(&sets->pointees);
    vec_free(&sets->sets);
    vec_free(&sets->rules);
    vec_free(&sets->cells);
    vec_free(&sets->changed);
    vec_free(&sets->escaping);
    map_free(&sets->pointee_ids);
    map_free(&sets->cell_ids);
    map_free(&sets->twins);
}
