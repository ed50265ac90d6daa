#include "throws/values/kept/watch.h"

#include "analysis/access.h"
#include "analysis/memory/pointees.h"

enum { JOIN_DEPTH = 100, CHOICE_DEPTH = 4 };

void watch_free(struct watch *watch)
{
    VEC_EACH (watched, &watch->all) {
        struct map *maps[] = {&watched->instance_ids, &watched->instance_bases, &watched->written_bases,
                              &watched->boundaries, &watched->assumptions};
        for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
            map_free(maps[i]);
        vec_free(&watched->instances);
    }
    vec_free(&watch->all);
}

static void load_subjects(struct run *run, const struct kept *kept, term_id base, history_id state,
                          term_id values[static MOST_SUBJECTS])
{
    for (uint32_t i = 0; i < kept->count; i++)
        values[i] = memory_load(&run->memory, state, subject_place(run, &kept->subjects[i], base));
}

/* Whether a value is just what that subject held. Anything else may be left from before the object was made.
 */
static bool is_untold(const struct run *run, const struct subject *subject, term_id value, unsigned depth)
{
    const struct term *term = term_at(&run->terms, value);
    uint32_t place = map_get(&run->named_leaves, value);
    if (place != NO_ID)
        return run->named_places.items[place].region.owner == subject->place.region.owner &&
               term->kind != TERM_CONSTANT;
    return term->kind == TERM_CHOICE && depth && is_untold(run, subject, term->b, depth - 1) &&
           is_untold(run, subject, term->c, depth - 1);
}

/* NO_TERM if it may not be assumed of this object. */
static term_id at_boundary(struct run *run, const struct watched *watched, term_id base, history_id state)
{
    const struct kept *kept = watched->kept;
    uint32_t id = map_get(&watched->instance_ids, base);
    history_id since = id == NO_ID ? 0 : watched->instances.items[id].written_since;
    term_id values[MOST_SUBJECTS];
    load_subjects(run, kept, base, state, values);
    for (uint32_t i = 0; i < kept->count && (!since || since > state); i++)
        if (!is_untold(run, &kept->subjects[i], values[i], CHOICE_DEPTH))
            return NO_TERM;
    return kept_condition(run, kept, values);
}

/* What the last boundary before a state says of an object. */
static term_id assumption(struct run *run, struct watched *watched, term_id base, history_id state,
                          unsigned depth)
{
    term_id found = NO_TERM;
    for (history_id at = state; at && !found; at = run->memory.changes.items[at].parent) {
        struct change change = run->memory.changes.items[at];
        term_id known = map_get(&watched->assumptions, map_pair(base, at));
        run->memory.work++;
        if (map_get(&watched->boundaries, at) != NO_ID)
            found = at_boundary(run, watched, base, at);
        found = found || known == NO_ID ? found : known;
        if (!found && change.kind == CHANGE_JOIN && depth) {
            term_id first = assumption(run, watched, base, change.first, depth - 1);
            found = term_choice(&run->terms, change.value, first,
                                assumption(run, watched, base, change.second, depth - 1));
            map_set(&watched->assumptions, map_pair(base, at), found);
        }
    }
    map_set(&watched->assumptions, map_pair(base, state), found ? found : TERM_ONE);
    return found ? found : TERM_ONE;
}

static struct instance *add_instance(struct run *run, struct watched *watched, term_id base)
{
    uint32_t id = map_intern(&watched->instance_ids, base);
    if (id == watched->instances.count) {
        vec_push(&watched->instances, (struct instance){base, 0});
        for (uint32_t i = 0; i < watched->kept->count; i++)
            map_add(&watched->instance_bases,
                    term_base(&run->terms, subject_place(run, &watched->kept->subjects[i], base).address));
    }
    return &watched->instances.items[id];
}

void watch_object(struct run *run, struct watched *watched, term_id base)
{
    add_instance(run, watched, base)->written_since = run->memory.changes.count;
}

static bool may_write(const struct run *run, const struct kept *kept, const struct change *change)
{
    bool writes = false;
    for (uint32_t i = 0; i < kept->count && change->kind != CHANGE_JOIN; i++) {
        struct region region = kept->subjects[i].place.region;
        writes |= region_set_overlaps(run->memory.regions, change->regions, region) ||
                  (change->kind == CHANGE_STORE && regions_overlap(change->place.region, region));
    }
    return writes;
}

/* An object that is written under another address is checked under that one. */
static void find_written(struct run *run, struct watched *watched)
{
    for (; watched->scanned < run->memory.changes.count; watched->scanned++) {
        const struct change *change = &run->memory.changes.items[watched->scanned];
        if (!may_write(run, watched->kept, change))
            continue;
        map_add(&watched->written_bases, change->anchor.base);
        watched->is_all_written |= watched->is_addressed && !change->anchor.object &&
                                   map_get(&watched->instance_bases, change->anchor.base) == NO_ID;
    }
    VEC_EACH (instance, &watched->instances)
        for (uint32_t i = 0; i < watched->kept->count && !instance->written_since; i++) {
            term_id base = term_base(&run->terms,
                                     subject_place(run, &watched->kept->subjects[i], instance->base).address);
            if (watched->is_all_written || !base || term_at(&run->terms, base)->kind != TERM_LEAF ||
                map_get(&watched->written_bases, base) != NO_ID)
                instance->written_since = run->memory.changes.count;
        }
}

static bool instance_holds(struct run *run, struct watched *watched, term_id base,
                           const struct path_state *state)
{
    term_id values[MOST_SUBJECTS];
    load_subjects(run, watched->kept, base, state->memory, values);
    term_id condition = kept_condition(run, watched->kept, values),
            known = assumption(run, watched, base, state->memory, JOIN_DEPTH);
    if (condition == known || condition == TERM_ONE)
        return true;
    path_id focus = facts_path(&run->facts);
    facts_focus(&run->facts, state->path);
    bool holds = !facts_define(&run->facts, known) || facts_imply(&run->facts, condition);
    facts_focus(&run->facts, focus);
    return holds;
}

static bool holds_of_written(struct run *run, struct watched *watched, const struct path_state *state,
                             term_id dying, history_id since)
{
    find_written(run, watched);
    bool holds = !watched->is_lost;
    for (uint32_t i = 0; i < watched->instances.count && holds && state->path; i++) {
        struct instance instance = watched->instances.items[i];
        holds = instance.written_since < since || (dying && term_base(&run->terms, instance.base) == dying) ||
                instance_holds(run, watched, instance.base, state);
    }
    return holds;
}

bool watched_holds(struct run *run, struct watched *watched, const struct path_state *state, term_id dying)
{
    return holds_of_written(run, watched, state, dying, FIRST_HISTORY);
}

/* Rehearsals find no boundaries, so they need no checks. */
static bool is_checking(const struct run *run)
{
    return run->watch && !run->rehearsals && !run->watch->has_failed &&
           run->watch->purpose != WATCH_TO_ESTABLISH;
}

static void add_boundary(struct run *run, struct watched *watched, history_id state)
{
    map_add(&watched->boundaries, state);
    watched->scanned = run->memory.changes.count;
}

void watch_entry(struct run *run, const struct path_state *state)
{
    if (!is_checking(run))
        return;
    run->watch->start = run->terms.clock;
    VEC_EACH (watched, &run->watch->all)
        add_boundary(run, watched, state->memory);
}

static void touch(struct run *run, struct watched *watched, struct path_state *state, term_id base)
{
    if (!run->rehearsals)
        add_instance(run, watched, base);
    path_id path = facts_define(&run->facts, assumption(run, watched, base, state->memory, JOIN_DEPTH));
    state->path = path ? path : state->path;
}

static void touch_named(struct activation *frame, struct watched *watched, struct path_state *state,
                        const struct gim_node *node, bool is_addressed)
{
    const struct unit *unit = frame->plan->cfg.unit;
    if (node->op == OP_DECL && unit->decls[node->ref].kind == DECL_SYNONYM)
        touch_named(frame, watched, state, &unit->nodes[unit->decls[node->ref].value], is_addressed);
    if (subject_named(frame->run->values, watched->kept, unit, node)) {
        watched->is_addressed |= is_addressed;
        touch(frame->run, watched, state,
              node->op == OP_FIELD ? operand_address(frame, state, node_operand(unit, node, 0)) : TERM_ZERO);
    }
    for (uint32_t i = 0; i < node->operand_count; i++)
        touch_named(frame, watched, state, node_operand(unit, node, i),
                    is_addressed || node->op == OP_ADDRESS);
}

static void touch_whole(struct activation *frame, struct watched *watched, struct path_state *state,
                        const struct gim_node *operand)
{
    struct run *run = frame->run;
    id_vec offsets = {0};
    if (operand->op == OP_AGGREGATE || !type_is_aggregate(frame->plan->cfg.unit, operand->type))
        return;
    if (!kept_objects_in(run->values, watched->kept, frame->plan->cfg.unit, operand->type, &offsets))
        run->watch->has_failed = true;
    VEC_EACH (offset, &offsets)
        touch(run, watched, state, term_offset(&run->terms, operand_address(frame, state, operand), *offset));
    vec_free(&offsets);
}

void watch_statement(struct activation *frame, struct path_state *state, const struct gim_node *statement)
{
    struct watch *watch = frame->run->watch;
    if (!watch || watch->has_failed || watch->purpose == WATCH_TO_ESTABLISH)
        return;
    VEC_EACH (watched, &watch->all) {
        touch_named(frame, watched, state, statement, false);
        for (uint32_t i = 0; i < statement->operand_count; i++)
            touch_whole(frame, watched, state, node_operand(frame->plan->cfg.unit, statement, i));
    }
}

/* Whether the callee may write a subject through its address, and so without being a writer itself. */
static bool hands_subject(const struct running_call *call, const struct watched *watched,
                          const struct call_effects *effects)
{
    struct run *run = call->frame->run;
    const struct kept *kept = watched->kept;
    for (uint32_t i = 0; i < call->count && watched->is_addressed && !call->is_delegated; i++) {
        type_id pointee = pointee_of(call->unit, call_argument(call->unit, call->node, i)->type);
        bool is_users_record = pointee && pointee_is_record(run->memory.regions, call->unit, pointee) &&
                               !class_has_role(run->values->library, call->unit, pointee, ROLE_STANDARD);
        bool is_parameter = term_at(&run->terms, call->arguments[i])->kind == TERM_LEAF &&
                            !memory_object_of(&run->memory, call->arguments[i]) &&
                            term_at(&run->terms, call->arguments[i])->birth <= run->watch->start;
        for (uint32_t j = 0; j < kept->count && pointee && !is_users_record; j++) {
            struct region region = kept->subjects[j].place.region;
            region_owner owner = memory_owner(&run->memory, call->arguments[i], region.kind);
            bool may_be_it = owner == OWNER_ANY ? !is_parameter || kept->subjects[j].name != region.owner
                                                : owner == region.owner;
            if (may_be_it && (i >= TRACKED_ARGUMENTS ||
                              region_set_overlaps(run->memory.regions, effects->through[i], region)))
                return true;
        }
    }
    return false;
}

static bool may_observe(const struct running_call *call, struct watched *watched)
{
    return call_may_observe(call->frame->run->values, watched->kept, call->frame->plan->definition,
                            call->position);
}

void watch_inlining(const struct running_call *call, definition_id body)
{
    struct run *run = call->frame->run;
    if (!is_checking(run) || run->watch->purpose != WATCH_TO_KEEP)
        return;
    VEC_EACH (watched, &run->watch->all) {
        if (map_get(&watched->kept->exempt, body) != NO_ID || !may_observe(call, watched))
            continue;
        struct call_effects effects = effects_of_function(run->values->effects, body);
        if (hands_subject(call, watched, &effects) || !watched_holds(run, watched, call->state, NO_TERM))
            map_add(&watched->kept->exempt, body);
    }
}

void watch_before_effects(const struct running_call *call, const struct call_effects *effects)
{
    struct run *run = call->frame->run;
    if (!is_checking(run))
        return;
    VEC_EACH (watched, &run->watch->all) {
        watched->was_whole = false;
        if (!may_observe(call, watched))
            continue;
        watched->was_whole = map_get(&watched->kept->helper_calls,
                                     map_pair(call->frame->plan->definition, call->position)) == NO_ID &&
                             !hands_subject(call, watched, effects) &&
                             watched_holds(run, watched, call->state, NO_TERM);
        watched->is_lost |= !watched->was_whole;
        run->watch->has_failed |= watched->is_lost && run->watch->purpose == WATCH_TO_KEEP;
    }
}

void watch_after_effects(const struct running_call *call, history_id before)
{
    struct run *run = call->frame->run;
    if (!is_checking(run) || call->state->memory == before)
        return;
    VEC_EACH (watched, &run->watch->all)
        if (watched->was_whole)
            add_boundary(run, watched, call->state->memory);
}

void watch_result(const struct running_call *call)
{
    struct run *run = call->frame->run;
    if (!is_checking(run) || !call->result)
        return;
    VEC_EACH (watched, &run->watch->all) {
        id_vec offsets = {0};
        kept_objects_in(run->values, watched->kept, call->unit, call->result_type, &offsets);
        if (watched->was_whole && offsets.count)
            add_boundary(run, watched, call->state->memory);
        vec_free(&offsets);
    }
}

/* A container that merely grows is taken not to fail, or no two could be kept in step. A size that may be
 * huge, or a text that may be null, is no mere growth. */
bool watch_overlooks_failure(const struct running_call *call)
{
    struct run *run = call->frame->run;
    if (!run->watch || run->watch->purpose != WATCH_TO_KEEP || call->planned.hazards.ordinary ||
        call->planned.hazards.users || call->is_delegated)
        return false;
    type_id class = call->unit->decls[call_direct_callee(call->unit, call->node)].subject;
    if (!class || !type_is_summarised(run->memory.regions, call->unit, class))
        return false;
    for (uint32_t i = 1; i < call->count; i++) {
        type_id type = call_parameter_type(call->unit, call->node, i);
        struct interval range = term_at(&run->terms, call->arguments[i])->range;
        if (type_resolved(call->unit, type)->kind == TYPE_POINTER
                ? range.low <= 0
                : scalar_of_type(call->unit, type).kind == SCALAR_INTEGER &&
                      type_resolved(call->unit, type)->bits > 8 &&
                      !interval_within(range, (struct interval){0, UINT16_MAX}))
            return false;
    }
    return true;
}

void watch_last_pass(struct general_loop *loop, struct path_state (*pass)(struct general_loop *loop))
{
    struct run *run = loop->frame->run;
    if (!is_checking(run)) {
        pass(loop);
        return;
    }
    /* What is broken on entry is no boundary, but the pass must not break any more. */
    id_vec checked_since = {0};
    VEC_EACH (watched, &run->watch->all) {
        bool is_whole = watched_holds(run, watched, &loop->entry, NO_TERM);
        vec_push(&checked_since, is_whole ? FIRST_HISTORY : run->memory.changes.count + 1);
        if (is_whole && loop->head.memory != loop->entry.memory)
            add_boundary(run, watched, loop->head.memory);
    }
    struct path_state back = pass(loop);
    for (uint32_t i = 0; i < checked_since.count && back.path; i++)
        run->watch->has_failed |=
            !holds_of_written(run, &run->watch->all.items[i], &back, NO_TERM, checked_since.items[i]);
    vec_free(&checked_since);
}
