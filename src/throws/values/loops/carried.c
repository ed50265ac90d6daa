/* Finds what a pass of a loop changes, and makes a head in which that is unknown. */
#include "throws/values/loops/loops.h"

enum { MOST_CARRIED = 48, KEY_STEPS = 64 };

static const struct scalar count_scalar = {SCALAR_INTEGER, .width = {64, false}};

static term_id value_in(const struct general_loop *loop, const struct carried *carried,
                        const struct path_state *state)
{
    struct run *run = loop->frame->run;
    return carried->slot != NO_ID ? state->registers[carried->slot]
                                  : memory_load(&run->memory, state->memory, carried->place);
}

static bool add_blur(struct general_loop *loop, struct blur blur)
{
    struct regions *regions = loop->frame->run->memory.regions;
    VEC_EACH (known, &loop->blurs) {
        if (known->address != blur.address || known->length != blur.length)
            continue;
        region_set before = known->regions;
        known->regions = region_set_union(regions, before, blur.regions);
        return known->regions != before;
    }
    vec_push(&loop->blurs, blur);
    return true;
}

static region_set regions_of_change(struct memory *memory, const struct change *change)
{
    if (change->kind != CHANGE_STORE)
        return change->regions;
    if (change->place.is_raw && change->anchor.object)
        return REGIONS_ALL;
    return region_set_union(memory->regions, change->regions,
                            region_set_of(memory->regions, change->place.region));
}

static bool learn_change(struct general_loop *loop, const struct change *change)
{
    struct run *run = loop->frame->run;
    const struct terms *terms = &run->terms;
    if (change->anchor.object && object_at(&run->memory, change->anchor.object)->birth > loop->since)
        return false;
    bool is_fixed = change->place.address && term_at(terms, change->place.address)->birth <= loop->since &&
                    term_at(terms, change->place.length)->birth <= loop->since;
    if (is_fixed && change->kind == CHANGE_STORE) {
        VEC_EACH (carried, &loop->carried)
            if (carried->slot == NO_ID && places_are_same(&carried->place, &change->place))
                return false;
        if (loop->carried.count < MOST_CARRIED) {
            vec_push(&loop->carried, (struct carried){NO_ID, .place = change->place});
            return true;
        }
    }
    region_set regions = regions_of_change(&run->memory, change), before = loop->havoc;
    if (is_fixed && change->kind != CHANGE_STORE)
        return add_blur(loop, (struct blur){change->place.address, change->place.length, regions});
    if (change->anchor.base && term_at(terms, change->anchor.base)->birth <= loop->since)
        return add_blur(loop, (struct blur){change->anchor.base, NO_TERM, regions});
    loop->havoc = region_set_union(run->memory.regions, before, regions);
    return loop->havoc != before;
}

static bool learn_changes(struct general_loop *loop)
{
    struct memory *memory = &loop->frame->run->memory;
    id_vec waiting = {0};
    struct map seen = {0};
    bool is_new = false;
    vec_push(&waiting, loop->back.memory);
    while (waiting.count) {
        history_id id = vec_pop(&waiting);
        const struct change *change = &memory->changes.items[id];
        if (id <= loop->head.memory || !map_add(&seen, id))
            continue;
        memory->work += 4;
        vec_push(&waiting, change->kind == CHANGE_JOIN ? change->first : change->parent);
        if (change->kind == CHANGE_JOIN)
            vec_push(&waiting, change->second);
        else
            is_new |= learn_change(loop, change);
    }
    vec_free(&waiting);
    map_free(&seen);
    return is_new;
}

static bool is_carried(const struct general_loop *loop, uint32_t slot)
{
    VEC_EACH (carried, &loop->carried)
        if (carried->slot == slot)
            return true;
    return false;
}

static struct carried carried_register(const struct plan *plan, uint32_t slot)
{
    const struct unit *unit = plan->cfg.unit;
    return (struct carried){slot, .place.scalar =
                                      scalar_of_type(unit, unit->decls[plan->registers.items[slot]].type)};
}

static bool only_adds_keys(const struct terms *terms, term_id keys, term_id start, unsigned *left)
{
    const struct term *set = term_at(terms, keys);
    if (keys == start || !*left)
        return keys == start;
    --*left;
    if (set->kind == TERM_CHOICE)
        return only_adds_keys(terms, set->b, start, left) && only_adds_keys(terms, set->c, start, left);
    return set->kind == TERM_OPERATOR && (set->op == OP_WITH_KEY || set->op == OP_KEYS_OF_BOTH) &&
           only_adds_keys(terms, set->a, start, left);
}

/* The strongest of the suppositions from the present one on that this pass bears out. */
static enum carrying carrying_seen(struct terms *terms, struct carried *carried)
{
    term_id head = carried->head, back = carried->back;
    if (carried->carrying == CARRIED_SAME && head == back)
        return CARRIED_SAME;
    if (!head || !back || carried->carrying == CARRIED_FREELY || carried->place.scalar.kind == SCALAR_OTHER)
        return CARRIED_FREELY;
    if (carried->place.facet == FACET_KEYS)
        return only_adds_keys(terms, back, head, &(unsigned){KEY_STEPS}) ? CARRIED_WITHIN : CARRIED_FREELY;
    struct affine moved = term_affine(terms, term_subtract(terms, back, head));
    if (carried->carrying == CARRIED_SAME && !moved.core)
        carried->stride = moved.offset;
    if (carried->carrying <= CARRIED_IN_STEPS && !moved.core && moved.offset == carried->stride &&
        ABS(moved.offset) <= UINT16_MAX && carried->place.scalar.kind != SCALAR_BOOLEAN)
        return CARRIED_IN_STEPS;
    return term_base(terms, head) && term_base(terms, head) == term_base(terms, back) ? CARRIED_WITHIN
                                                                                      : CARRIED_FREELY;
}

bool loop_learn(struct general_loop *loop)
{
    struct activation *frame = loop->frame;
    struct run *run = frame->run;
    bool is_new = learn_changes(loop);
    for (uint32_t slot = 0; slot < frame->plan->slot_counts[SLOT_REGISTER]; slot++) {
        if (loop->head.registers[slot] == loop->back.registers[slot] || is_carried(loop, slot) ||
            !plan_register_is_live(frame->plan, slot, frame->plan->order.items[loop->position]))
            continue;
        vec_push(&loop->carried, carried_register(frame->plan, slot));
        is_new = true;
    }
    facts_focus(&run->facts, loop->back.path);
    VEC_EACH (carried, &loop->carried) {
        /* A place that holds pointers is read only if the loop does, since that lets them escape. */
        if (carried->carrying == CARRIED_FREELY && carried->slot == NO_ID &&
            carried->place.scalar.kind == SCALAR_POINTER)
            continue;
        if (!carried->head)
            carried->head = value_in(loop, carried, &loop->head);
        carried->back = value_in(loop, carried, &loop->back);
        if (carried->back && carried->back != carried->head)
            carried->back = facts_simplified(&run->facts, carried->back);
        enum carrying seen = carrying_seen(&run->terms, carried);
        is_new |= seen != carried->carrying;
        carried->carrying = seen;
        if (seen == CARRIED_FREELY &&
            (carried->slot != NO_ID || carried->place.scalar.kind != SCALAR_POINTER))
            memory_escape(&run->memory, carried->back);
    }
    return is_new;
}

static bool is_blurred(const struct carried *carried)
{
    return carried->carrying == CARRIED_FREELY && carried->slot == NO_ID &&
           carried->place.scalar.kind == SCALAR_POINTER;
}

static struct interval range_of_carried(const struct carried *carried)
{
    return carried->place.facet == FACET_SIZE ? memory_size_range(carried->place.scalar)
                                              : scalar_range(carried->place.scalar);
}

static term_id general_value(struct general_loop *loop, struct carried *carried)
{
    struct terms *terms = &loop->frame->run->terms;
    struct interval sizes = memory_size_range(count_scalar);
    carried->unknown = NO_TERM;
    if (carried->carrying == CARRIED_SAME)
        return carried->entry;
    if (carried->carrying == CARRIED_IN_STEPS && carried->entry)
        return term_add_scaled(terms, carried->entry, loop->passes, carried->stride);
    if (carried->carrying == CARRIED_WITHIN && carried->place.facet == FACET_KEYS)
        return term_operator(terms, OP_KEYS_OF_BOTH, carried->entry, scalar_unknown(terms, count_scalar),
                             scalar_range(count_scalar));
    if (carried->carrying == CARRIED_WITHIN && carried->entry) {
        carried->unknown = term_unknown(terms, (struct interval){-sizes.high, sizes.high}, 0);
        return term_add(terms, carried->entry, carried->unknown);
    }
    carried->unknown = term_unknown(terms, range_of_carried(carried),
                                    carried->place.scalar.kind == SCALAR_POINTER ? TERM_IS_POINTER : 0);
    return carried->unknown;
}

static void assume_within(struct general_loop *loop, term_id value, struct interval range)
{
    struct terms *terms = &loop->frame->run->terms;
    const term_id bounds[] = {term_at_most(terms, term_constant(terms, range.low), value),
                              term_at_most(terms, value, term_constant(terms, range.high))};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
        path_id path = facts_define(&loop->frame->run->facts, bounds[i]);
        loop->head.path = path ? path : loop->head.path;
    }
}

void loop_generalise(struct general_loop *loop)
{
    struct run *run = loop->frame->run;
    struct memory *memory = &run->memory;
    struct path_state *head = &loop->head;
    *head = state_fork(loop->frame, &loop->entry);
    facts_focus(&run->facts, head->path);
    VEC_EACH (carried, &loop->carried) {
        carried->entry = is_blurred(carried) ? NO_TERM : value_in(loop, carried, &loop->entry);
        carried->entry = carried->entry ? facts_simplified(&run->facts, carried->entry) : NO_TERM;
        if (carried->carrying == CARRIED_FREELY)
            memory_escape(memory, carried->entry);
    }
    loop->since = run->terms.clock;
    loop->passes = term_unknown(&run->terms, memory_size_range(count_scalar), 0);
    head->memory = memory_havoc(memory, head->memory, loop->havoc);
    VEC_EACH (blur, &loop->blurs)
        head->memory = memory_scramble(memory, head->memory, blur->address, blur->length, blur->regions);
    VEC_EACH (carried, &loop->carried)
        if (is_blurred(carried))
            head->memory = memory_scramble(
                memory, head->memory, carried->place.address,
                term_constant(&run->terms, carried->place.bits / 8),
                carried->place.is_raw ? REGIONS_ALL : region_set_of(memory->regions, carried->place.region));
    VEC_EACH (carried, &loop->carried) {
        carried->unknown = NO_TERM;
        carried->head = is_blurred(carried) ? NO_TERM : general_value(loop, carried);
        if (carried->slot != NO_ID)
            head->registers[carried->slot] = carried->head;
        else if (carried->head)
            head->memory = memory_store(memory, head->memory, carried->place, carried->head);
        if (carried->carrying == CARRIED_IN_STEPS && carried->place.scalar.kind == SCALAR_INTEGER)
            assume_within(loop, carried->head, range_of_carried(carried));
    }
}

void loop_generalise_bluntly(struct general_loop *loop)
{
    struct activation *frame = loop->frame;
    struct run *run = frame->run;
    const struct plan *plan = frame->plan;
    loop->head = state_fork(frame, &loop->entry);
    run->environment++;
    for (uint32_t i = 0; i < plan->slot_counts[SLOT_OBJECT]; i++) {
        if (!frame->objects[i])
            frame->objects[i] = memory_new_object(&run->memory, OBJECT_VARIABLE);
        memory_escape(&run->memory, frame->objects[i]);
    }
    for (uint32_t slot = 0; slot < plan->slot_counts[SLOT_REGISTER]; slot++)
        memory_escape(&run->memory, loop->head.registers[slot]);
    loop->head.memory = memory_havoc(&run->memory, loop->head.memory, REGIONS_ALL);
    for (uint32_t at = loop->position; at < plan->loop_ends[loop->position]; at++) {
        const struct cfg_block *block = plan->order.items[at] < plan->cfg.blocks.count
                                            ? &plan->cfg.blocks.items[plan->order.items[at]]
                                            : NULL;
        for (uint32_t i = 0; block && i < block->count; i++) {
            const struct gim_node *target =
                node_operand(plan->cfg.unit, cfg_statement(&plan->cfg, block, i), 0);
            uint32_t slot = target->op == OP_DECL ? map_get(&plan->slots, target->ref) : NO_ID;
            if (slot != NO_ID && slot % SLOT_KIND_COUNT == SLOT_REGISTER)
                loop->head.registers[slot / SLOT_KIND_COUNT] =
                    scalar_unknown(&run->terms, scalar_of_type(plan->cfg.unit, target->type));
        }
    }
}
