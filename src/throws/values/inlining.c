/* Runs a callee's body in its caller's state, and decides which bodies are worth their steps. */
#include "analysis/access.h"
#include "throws/values/kept/watch.h"

enum {
    TINY_FUNCTION = 12, /* statements; an accessor, which is run even when the caller's steps are used up */
    OVERDRAFT = 600,
    HELPER_SHARE = 4, /* of a call's steps, for one that has no hazard itself */
    DEEPEST_CALL = 60,
    DEEPEST_RECURSION = 5,
    SMALL_RECURSION = 60, /* statements */
    HELPER_STEPS = 10000,
    MOST_PROBES = 200,
    PROBE_SHARE = 8,
    PROBE_DEPTH = 1,
    PROBE_STEPS = 100,
    OWN_SHARE = 4,
    NOTICED_STEPS = 300,
    TRIES = 2,
    KNOWN_TRIES = 4,
};

static bool fits_parameters(const struct running_call *call, const struct plan *plan)
{
    const struct unit *unit = plan->cfg.unit;
    const struct gim_node *parameters = function_part(unit, plan->decl, FUNCTION_PARAMETERS);
    if (parameters->operand_count != call->count)
        return false;
    for (uint32_t i = 0; i < call->count && !call->is_delegated; i++) {
        type_id wanted = unit->decls[node_operand(unit, parameters, i)->ref].type,
                given = call_argument(call->unit, call->node, i)->type;
        if (type_is_aggregate(unit, wanted) != type_is_aggregate(call->unit, given))
            return false;
    }
    return true;
}

static uint32_t helper_steps(const struct values *values)
{
    return MIN(values->call_steps / HELPER_SHARE, HELPER_STEPS);
}

static uint64_t last_step_for(const struct running_call *call, bool is_observed)
{
    const struct activation *frame = call->frame;
    const struct values *values = frame->run->values;
    uint64_t allowed = is_observed ? values->call_steps : helper_steps(values);
    /* A function keeps a part of its steps for its own loops and accessors, whatever its callees take. */
    uint64_t now = run_steps(frame->run),
             end = frame->last_step - (frame->depth ? 0 : values->run_steps / OWN_SHARE);
    uint64_t left = end > now ? end - now : 0;
    if (!frame->depth && !left && now < frame->last_step + values->run_steps)
        return now;
    /* To start a target is enough to see what its own branches make of the arguments. */
    if (call->is_probe)
        return now + MAX(MIN(allowed, left / PROBE_SHARE), frame->depth <= PROBE_DEPTH ? PROBE_STEPS : 0);
    /* Later sites need steps too. */
    bool is_last = !call->is_needed || (is_observed && call->planned.site + 1 == frame->plan->sites.count);
    return left ? now + MIN(allowed, is_last ? left : left - left / 3) : frame->last_step;
}

static bool can_afford(const struct running_call *call, const struct plan *plan, uint64_t last_step)
{
    struct run *run = call->frame->run;
    unsigned recursions = 0;
    for (const struct activation *frame = call->frame; frame; frame = frame->caller)
        recursions += frame->plan == plan;
    if (call->frame->depth == DEEPEST_CALL ||
        recursions > (plan->size <= SMALL_RECURSION ? DEEPEST_RECURSION : 0))
        return false;
    bool is_affordable =
        run_steps(run) + plan->size / 4 <= last_step + (plan->size <= TINY_FUNCTION ? OVERDRAFT : 0);
    run->is_starved |= !is_affordable;
    return is_affordable;
}

static struct observation *observation_for(struct running_call *call, struct plan *plan)
{
    struct run *run = call->frame->run;
    call->sighting->is_reached = true;
    call->sighting->cleared = 0;
    struct observation **found = &call->sighting->callees;
    while (*found && (*found)->plan != plan)
        found = &(*found)->next;
    if (!*found)
        *found = observation_new(run, plan);
    return *found;
}

static void bind_parameters(const struct running_call *call, struct activation *callee,
                            struct path_state *start)
{
    struct run *run = callee->run;
    const struct unit *unit = callee->plan->cfg.unit;
    const struct gim_node *parameters = function_part(unit, callee->plan->decl, FUNCTION_PARAMETERS);
    for (uint32_t i = 0; i < call->count; i++) {
        decl_id parameter = node_operand(unit, parameters, i)->ref;
        struct scalar wanted = scalar_of_type(unit, unit->decls[parameter].type);
        struct scalar given = scalar_of_type(call->unit, call_argument(call->unit, call->node, i)->type);
        /* A narrow argument is passed as an int. */
        bool is_narrowed = !call->is_delegated && wanted.kind != SCALAR_OTHER &&
                           wanted.kind != SCALAR_POINTER &&
                           !interval_within(scalar_range(given), scalar_range(wanted));
        bind_variable(callee, start, parameter,
                      is_narrowed ? arithmetic_fit(&run->facts, call->arguments[i], wanted.width)
                                  : call->arguments[i]);
    }
    if (callee->plan->result && unit->decls[callee->plan->result].flags & DECL_IS_BY_REFERENCE)
        bind_variable(
            callee, start, callee->plan->result,
            call->result
                ? call->result
                : scalar_unknown(&run->terms, scalar_of_type(unit, unit->decls[callee->plan->result].type)));
}

void note_waste(struct values *values, definition_id body, bool is_observed, uint32_t steps)
{
    uint32_t known = map_get(&values->waste, map_pair(body, is_observed));
    if (steps || known != NO_ID)
        map_set(&values->waste, map_pair(body, is_observed),
                !steps           ? 0
                : known == NO_ID ? steps
                                 : MIN(known + steps, INT32_MAX));
}

/* Only the innermost costly helper is blamed: once it is left out, its callers may well be cheap. */
static void blame_helper(struct run *run, definition_id body, uint32_t steps)
{
    if (steps < helper_steps(run->values) / 2)
        return;
    note_waste(run->values, body, false, steps);
    run->blamed += steps;
}

static bool has_known_argument(const struct running_call *call)
{
    const struct run *run = call->frame->run;
    for (uint32_t i = 0; i < call->count; i++)
        if (term_is_constant(&run->terms, call->arguments[i]) ||
            object_at(&run->memory, memory_object_of(&run->memory, call->arguments[i]))->kind >=
                OBJECT_LITERAL)
            return true;
    return false;
}

/* A large function that has not repaid its steps is tried less readily. */
static bool is_futile(const struct running_call *call, definition_id body, bool is_observed)
{
    const struct values *values = call->frame->run->values;
    uint32_t wasted = map_get(&values->waste, map_pair(body, is_observed));
    return wasted != NO_ID && wasted >= (is_observed ? values->call_steps : helper_steps(values)) *
                                            (has_known_argument(call) ? KNOWN_TRIES : TRIES);
}

bool call_inline(struct running_call *call, definition_id body, bool is_observed)
{
    struct activation *frame = call->frame;
    struct run *run = frame->run;
    const struct cfg *cfg = &frame->plan->cfg;
    is_observed &= !run->rehearsals;
    uint64_t first_step = run_steps(run), last_step = last_step_for(call, is_observed);
    if (body == NO_ID || (!is_observed && !call->is_needed))
        return false;
    if (first_step > last_step + OVERDRAFT || (!call->is_probe && is_futile(call, body, is_observed))) {
        run->is_starved = true;
        return false;
    }
    struct plan *plan = plan_of(run->values, body);
    if (!plan->is_runnable || !fits_parameters(call, plan) || !can_afford(call, plan, last_step))
        return false;
    bool may_escape = call->planned.hazards.escaping &&
                      is_wanted(frame, cfg_scope_vertex(cfg, cfg->blocks.items[call->block].scope));
    struct activation callee = {
        .run = run,
        .plan = plan,
        .caller = frame,
        .observation = is_observed ? observation_for(call, plan) : NULL,
        .wanted = (is_observed ? LEADS_TO_SITE : 0) | (call->is_needed ? LEADS_TO_RETURN : 0) |
                  (may_escape ? LEADS_TO_ESCAPE : 0) | (frame->wanted & LEADS_ANYWHERE),
        .depth = frame->depth + 1,
        .last_step = last_step,
        .user_call = frame->plan->is_users
                         ? (struct reason){frame->plan->definition, call->node->location, true}
                         : frame->user_call,
        .result = call->result};
    struct path_state start = {call->state->path, call->state->memory, NO_TERM, activation_begin(&callee),
                               call->state->is_forced},
                      returned, escaped;
    watch_inlining(call, body);
    bind_parameters(call, &callee, &start);
    uint32_t failures = run->failures;
    uint64_t refunded = run->refunded, blamed = run->blamed;
    activation_run(&callee, start, &returned, &escaped);
    if (is_observed && run->values->is_looking_closer && failures == run->failures &&
        run_steps(run) < run->last_step)
        run->refunded = refunded + run_steps(run) - first_step;
    frame->last_step += run->refunded - refunded;
    uint32_t steps = (uint32_t)(run_steps(run) - first_step);
    if (is_observed && (failures == run->failures || steps >= NOTICED_STEPS))
        note_waste(run->values, body, true, failures == run->failures ? 0 : steps);
    else if (!is_observed && run_steps(run) <= last_step)
        note_waste(run->values, body, false, 0);
    else if (!is_observed)
        blame_helper(run, body, steps - (uint32_t)(run->blamed - blamed));
    /* A helper is blamed only a few times, so its callers can be spared the loss. */
    if (run->values->is_looking_closer && frame->depth && run_steps(run) < run->last_step)
        frame->last_step += run->blamed - blamed;
    raise_from(call, escaped, escaped.value);
    call->state->path = returned.path;
    call->state->memory = returned.memory;
    if (returned.path) {
        facts_focus(&run->facts, returned.path);
        call_set_result(call, returned.value);
    }
    return true;
}

/* Runs a target only to see its sites. The caller goes on as if nothing were known of it. */
static void probe(const struct running_call *call, definition_id body)
{
    struct running_call trial = *call;
    struct path_state state = *call->state;
    trial.state = &state;
    trial.is_needed = false;
    trial.is_probe = true;
    trial.planned.hazards.escaping = 0;
    bool was_run = call_inline(&trial, body, true);
    facts_focus(&call->frame->run->facts, call->state->path);
    for (struct observation *callee = call->sighting->callees; callee && was_run; callee = callee->next)
        callee->probes += callee->plan->definition == body;
    if (!was_run)
        call->sighting->unprobed |=
            variant_live(call->frame->run->values, (struct variant_target){body, NO_VARIANT});
}

/* A constant argument may switch off the same throw in all targets of an indirect call. */
bool call_probe_targets(struct running_call *call)
{
    struct values *values = call->frame->run->values;
    if (!call->sighting || !is_recording(call->frame) || call->planned.symbol != NO_ID ||
        !has_known_argument(call))
        return false;
    uint32_t id = callee_of_statement(values, call->frame->plan->unit, call->node);
    if (id == NO_ID ||
        values->reach->targets.sets.items[id - values->linkage->symbols.count].symbols.count > MOST_PROBES)
        return false;
    id_vec bodies = {0};
    VEC_EACH (symbol, &values->reach->targets.sets.items[id - values->linkage->symbols.count].symbols) {
        definition_id body = body_of_symbol(values, *symbol);
        if (body == NO_ID)
            call->sighting->unprobed |= hazards_of_symbol(values, *symbol).ordinary;
        else if (variant_live(values, (struct variant_target){body, NO_VARIANT}))
            ids_add(&bodies, body);
    }
    call->sighting->is_reached = true;
    call->sighting->probes++;
    VEC_EACH (body, &bodies)
        probe(call, *body);
    vec_free(&bodies);
    return true;
}
