/* Takes states through a function's blocks. */
#include "throws/values/kept/watch.h"

#include "analysis/access.h"

static vertex_id return_vertex(const struct plan *plan)
{
    return cfg_vertex_count(&plan->cfg);
}

term_id *activation_begin(struct activation *frame)
{
    const struct plan *plan = frame->plan;
    struct arena *arena = &frame->run->arena;
    frame->temporaries = arena_new(arena, term_id, plan->slot_counts[SLOT_TEMPORARY] + 1);
    frame->objects = arena_new(arena, term_id, plan->slot_counts[SLOT_OBJECT] + 1);
    frame->thrown = arena_new(arena, term_id, plan->cfg.scopes.count + 1);
    frame->arrivals = arena_new(arena, const struct arrival *, return_vertex(plan) + 1);
    frame->obstacles = frame->observation ? arena_new(arena, struct obstacle, return_vertex(plan)) : NULL;
    frame->run->steps += 1 + return_vertex(plan) / 8;
    return arena_new(arena, term_id, plan->slot_counts[SLOT_REGISTER] + 1);
}

struct path_state state_fork(const struct activation *frame, const struct path_state *state)
{
    struct path_state copy = *state;
    uint32_t count = frame->plan->slot_counts[SLOT_REGISTER];
    frame->run->steps += count / 64;
    copy.registers = arena_copy(&frame->run->arena, state->registers, (count + 1) * sizeof(term_id));
    return copy;
}

static term_id joined_value(struct terms *terms, term_id is_first, term_id first, term_id second)
{
    return first && second ? term_choice(terms, is_first, first, second) : MAX(first, second);
}

void state_join(struct activation *frame, struct path_state *into, const struct path_state *other,
                vertex_id vertex)
{
    struct run *run = frame->run;
    if (!other->path || !into->path) {
        *into = other->path ? *other : *into;
        return;
    }
    term_id is_first;
    run->steps += 2;
    into->path = facts_join(&run->facts, into->path, other->path, &is_first);
    into->memory = memory_join(&run->memory, is_first, into->memory, other->memory);
    into->is_forced &= other->is_forced;
    into->value = joined_value(&run->terms, is_first, into->value, other->value);
    for (uint32_t i = 0; vertex != NO_ID && i < frame->plan->slot_counts[SLOT_REGISTER]; i++)
        if (into->registers[i] != other->registers[i])
            into->registers[i] =
                plan_register_is_live(frame->plan, i, vertex)
                    ? joined_value(&run->terms, is_first, into->registers[i], other->registers[i])
                    : NO_TERM;
}

void arrive(struct activation *frame, vertex_id vertex, struct path_state state)
{
    if (!state.path || (vertex != return_vertex(frame->plan) && !is_wanted(frame, vertex)))
        return;
    struct arrival *arrival = arena_new(&frame->run->arena, struct arrival, 1);
    *arrival = (struct arrival){state, frame->arrivals[vertex]};
    frame->arrivals[vertex] = arrival;
}

/* The latest arrivals forked last, so joining them first undoes the forks in order. */
struct path_state take_arrivals(struct activation *frame, vertex_id vertex)
{
    struct path_state state = {0};
    for (const struct arrival *arrival = frame->arrivals[vertex]; arrival; arrival = arrival->earlier)
        state_join(frame, &state, &arrival->state,
                   vertex < cfg_escape_vertex(&frame->plan->cfg) ? vertex : NO_ID);
    frame->arrivals[vertex] = NULL;
    return state;
}

bool state_assume(struct activation *frame, struct path_state *state, term_id condition, location_id location)
{
    struct run *run = frame->run;
    struct reason origin =
        frame->plan->is_users ? (struct reason){frame->plan->definition, location, true} : frame->user_call;
    if (location && origin.location)
        vec_push(&run->origins, origin);
    state->path = facts_assume(&run->facts, condition, location && origin.location ? run->origins.count : 0);
    return state->path;
}

void note_test(struct run *run, term_id condition)
{
    run->minds_callers |= term_at(&run->terms, condition)->flags & TERM_IS_INHERITED;
    if (run->rehearsals && !term_is_constant(&run->terms, condition))
        vec_push(&run->tests, condition);
}

/* It explains the sites from `index` on, and whatever only they lead to. */
void note_obstacle(struct activation *frame, block_id id, uint32_t index, struct obstacle obstacle)
{
    const struct plan *plan = frame->plan;
    const struct cfg_block *block = &plan->cfg.blocks.items[id];
    if (!is_recording(frame))
        return;
    uint32_t end = id + 1 < plan->cfg.blocks.count ? plan->first_calls[id + 1] : plan->calls.count;
    for (uint32_t at = plan->first_calls[id]; at < end && index < plan->last_sites[id]; at++) {
        uint32_t site = plan->calls.items[at].site;
        if (site != NO_ID && plan->sites.items[site].index >= index &&
            !frame->observation->sightings[site].obstacle.path)
            frame->observation->sightings[site].obstacle = obstacle;
    }
    for (uint32_t i = 0; i < block->successor_count; i++)
        frame->obstacles[cfg_successor(&plan->cfg, block, i)] = obstacle;
}

static void note_loop_test(struct activation *frame, vertex_id target, term_id condition, bool is_decided)
{
    struct loop_pass *pass = frame->pass;
    const struct plan *plan = frame->plan;
    if (!pass || pass->is_tested || !(plan->leads[target] & LEADS_TO_RETURN) ||
        (plan->positions[target] >= pass->first && plan->positions[target] < pass->end))
        return;
    struct terms *terms = &frame->run->terms;
    const struct term *test = term_at(terms, term_affine(terms, condition).core);
    pass->is_tested = true;
    pass->undecided = is_decided ? NO_TERM : condition;
    pass->spread = test->kind == TERM_AT_LEAST || test->kind == TERM_EQUALS
                       ? facts_range(&frame->run->facts, test->a)
                       : INTERVAL_ALL;
}

/* Sends the part of a state for which a condition holds to a successor, and keeps the rest. */
static void branch_off(struct activation *frame, const struct cfg_block *block, struct path_state *state,
                       term_id condition, uint32_t successor, uint32_t other)
{
    struct run *run = frame->run;
    const struct cfg *cfg = &frame->plan->cfg;
    location_id location = cfg->unit->nodes[block->terminator].location;
    vertex_id target = cfg_successor(cfg, block, successor), rest = cfg_successor(cfg, block, other);
    struct obstacle obstacle = {state->path, condition};
    struct interval truth = facts_range(&run->facts, condition);
    note_test(run, condition);
    note_loop_test(frame, target, condition, interval_is_point(truth));
    note_loop_test(frame, rest, condition, interval_is_point(truth));
    struct path_state taken = *state;
    if ((frame->plan->leads[target] ^ frame->plan->leads[rest]) & LEADS_TO_RETURN)
        (frame->plan->leads[rest] & LEADS_TO_RETURN ? &taken : state)->is_forced =
            term_is_constant(&run->terms, condition);
    if (truth.high && is_wanted(frame, target) && state_assume(frame, &taken, condition, location))
        arrive(frame, target, truth.low ? taken : state_fork(frame, &taken));
    else if (frame->obstacles && !frame->obstacles[target].path)
        frame->obstacles[target] = obstacle;
    facts_focus(&run->facts, state->path);
    if (!state_assume(frame, state, term_not(&run->terms, condition), location) && frame->obstacles)
        frame->obstacles[rest] = obstacle;
}

static void run_switch(struct activation *frame, const struct cfg_block *block, struct path_state *state)
{
    struct terms *terms = &frame->run->terms;
    const struct unit *unit = frame->plan->cfg.unit;
    const struct gim_node *choice = &unit->nodes[block->terminator];
    term_id tested = operand_value(frame, state, node_operand(unit, choice, 0));
    struct width width = scalar_of_type(unit, node_operand(unit, choice, 0)->type).width;
    path_id start = state->path;
    for (uint32_t i = 1; i < block->successor_count; i++) {
        const struct gim_node *target = node_operand(unit, choice, i + 1);
        if (!state->path && frame->obstacles)
            frame->obstacles[cfg_successor(&frame->plan->cfg, block, i)] = (struct obstacle){start, tested};
        if (!state->path)
            continue;
        term_id low = term_wrapped(terms, operand_value(frame, state, node_operand(unit, target, 0)), width);
        term_id condition = term_equal(terms, tested, low);
        if (node_operand_id(unit, target, 1)) {
            term_id high =
                term_wrapped(terms, operand_value(frame, state, node_operand(unit, target, 1)), width);
            condition = term_and(terms, term_at_most(terms, low, tested), term_at_most(terms, tested, high));
        }
        frame->run->steps++;
        branch_off(frame, block, state, condition, i, 0);
    }
    arrive(frame, cfg_successor(&frame->plan->cfg, block, 0), *state);
}

static void run_return(struct activation *frame, const struct cfg_block *block, struct path_state *state)
{
    const struct unit *unit = frame->plan->cfg.unit;
    const struct gim_node *value = node_operand(unit, &unit->nodes[block->terminator], 0);
    if (!(frame->wanted & LEADS_TO_RETURN))
        return;
    if (value->op != OP_NONE && !type_is_aggregate(unit, value->type))
        state->value = operand_value(frame, state, value);
    else if (value->op != OP_NONE && frame->result)
        copy_aggregate(frame, state, frame->result, operand_address(frame, state, value), value->type,
                       OWNER_ANY);
    arrive(frame, return_vertex(frame->plan), *state);
}

static void run_terminator(struct activation *frame, const struct cfg_block *block, struct path_state *state)
{
    const struct cfg *cfg = &frame->plan->cfg;
    if (block->end == END_IF) {
        term_id tested =
            operand_value(frame, state, node_operand(cfg->unit, &cfg->unit->nodes[block->terminator], 0));
        branch_off(frame, block, state, term_truth(&frame->run->terms, tested), 0, 1);
        arrive(frame, cfg_successor(cfg, block, 1), *state);
    } else if (block->end == END_SWITCH) {
        run_switch(frame, block, state);
    } else if (block->end == END_GOTO) {
        arrive(frame, cfg_successor(cfg, block, 0), *state);
    } else if (block->end == END_RETURN) {
        run_return(frame, block, state);
    } else if (block->end == END_RESUME) {
        state->value = frame->thrown[cfg->scopes.items[block->scope].parent];
        arrive(frame, cfg_scope_vertex(cfg, block->scope), *state);
    }
}

static void run_block(struct activation *frame, block_id id, struct path_state *state)
{
    const struct plan *plan = frame->plan;
    const struct cfg *cfg = &plan->cfg;
    const struct cfg_block *block = &cfg->blocks.items[id];
    for (scope_id scope = block->scope;
         is_recording(frame) && scope != NO_ID && !frame->observation->is_entered[scope];
         scope = cfg_scope_beyond(cfg, scope))
        frame->observation->is_entered[scope] = true;
    if (block->count || block->end != END_GOTO)
        facts_focus(&frame->run->facts, state->path);
    state->value = NO_TERM;
    for (uint32_t i = 0, call = plan->first_calls[id]; i < block->count && state->path; i++) {
        const struct gim_node *statement = cfg_statement(cfg, block, i);
        frame->run->steps++;
        watch_statement(frame, state, statement);
        if (statement->op == OP_CALL)
            run_call(frame, state, id, i, &plan->calls.items[call++]);
        else
            run_assignment(frame, state, statement);
    }
    state->value = NO_TERM;
    if (state->path)
        run_terminator(frame, block, state);
}

void run_vertex(struct activation *frame, vertex_id vertex)
{
    const struct cfg *cfg = &frame->plan->cfg;
    if (vertex == cfg_escape_vertex(cfg))
        return;
    struct path_state state = take_arrivals(frame, vertex);
    if (state.path && vertex < cfg->blocks.count)
        run_block(frame, vertex, &state);
    else if (state.path)
        run_scope(frame, cfg_vertex_scope(cfg, vertex), state);
    else if (vertex < cfg->blocks.count && frame->obstacles && frame->obstacles[vertex].path)
        note_obstacle(frame, vertex, 0, frame->obstacles[vertex]);
}

void run_stretch(struct activation *frame, uint32_t first, uint32_t end)
{
    const struct plan *plan = frame->plan;
    for (uint32_t at = first; at < end; at++) {
        if (plan->loop_ends[at] && frame->arrivals[plan->order.items[at]]) {
            run_loop(frame, at);
            at = plan->loop_ends[at] - 1;
        } else {
            run_vertex(frame, plan->order.items[at]);
        }
    }
}

void activation_run(struct activation *frame, struct path_state start, struct path_state *returned,
                    struct path_state *escaped)
{
    arrive(frame, 0, start);
    run_stretch(frame, 0, frame->plan->order.count);
    *escaped = take_arrivals(frame, cfg_escape_vertex(&frame->plan->cfg));
    *returned = take_arrivals(frame, return_vertex(frame->plan));
}
