/* Runs a call by its contract. All formulas are evaluated first, so one that does not fit leaves no trace. */
#include "analysis/memory/pointees.h"
#include "throws/values/contracts/formulas.h"
#include "throws/values/kept/kept.h"

/* A read past the end of a string is undefined, so its last piece may as well go on for ever. */
#define ENDLESS ((wide)1 << 60)

struct evaluated_step {
    const struct contract_step *step;
    struct memory_place place;
    term_id values[1 + MOST_FORMULA_PARTS];
};

struct application {
    struct formula_scope scope;
    struct evaluated_step *steps;
    uint32_t count;
};

static int64_t string_argument(const struct running_call *call, const struct contract_step *step)
{
    return call->frame->run->values->library->contracts.formulas.items[step->formulas[0]].number;
}

/* The type of all that a class holds, as an iterator holds a pointer; else 0. */
static type_id sole_scalar(const struct unit *unit, type_id class)
{
    type_id field = unit->members[nth_field(unit, class, 0)].type;
    return scalar_of_type(unit, field).kind != SCALAR_OTHER &&
                   type_resolved(unit, field)->bits == type_resolved(unit, class)->bits
               ? field
               : 0;
}

static bool evaluate_step(struct formula_scope *scope, struct evaluated_step *evaluated)
{
    const struct contract_step *step = evaluated->step;
    const struct running_call *call = scope->call;
    if (step->kind == STEP_SET)
        evaluated->place = formula_place(scope, step->formulas[0]);
    else if (step->kind == STEP_STRING)
        evaluated->place =
            place_of_facet(call, contract_argument(call, string_argument(call, step)),
                           contract_argument_type(call, string_argument(call, step)), FACET_SIZE);
    bool has_place = step->kind == STEP_SET || step->kind == STEP_STRING;
    for (uint32_t i = has_place; i < step->count; i++) {
        evaluated->values[i] = formula_value(scope, step->formulas[i]);
        if (!evaluated->values[i])
            return false;
    }
    if (step->kind == STEP_THROUGH)
        return delegate_of(call, step) != NO_ID;
    if (step->kind == STEP_LET)
        scope->letters[step->letter] = evaluated->values[0];
    if (step->kind == STEP_RETURN && call->result)
        return sole_scalar(call->unit, call->result_type);
    return !has_place || evaluated->place.address;
}

static bool evaluate_contract(struct application *application, struct running_call *call,
                              const struct contract *contract)
{
    struct run *run = call->frame->run;
    if (!contract_takes(run->values->library, contract, call->unit, call->node))
        return false;
    *application = (struct application){{.call = call, .memory = call->state->memory},
                                        arena_new(&run->arena, struct evaluated_step, contract->step_count),
                                        contract->step_count};
    run->steps += contract->step_count;
    for (uint32_t i = 0; i < contract->step_count; i++) {
        application->steps[i].step = &run->values->library->contracts.steps.items[contract->first_step + i];
        if (!evaluate_step(&application->scope, &application->steps[i]))
            return false;
    }
    return true;
}

static bool is_proved(struct running_call *call, term_id condition)
{
    struct run *run = call->frame->run;
    const struct cfg *cfg = &call->frame->plan->cfg;
    note_test(run, condition);
    bool is_worth_proof = (call->sighting && is_recording(call->frame)) ||
                          is_wanted(call->frame, cfg_scope_vertex(cfg, cfg->blocks.items[call->block].scope));
    bool holds =
        is_worth_proof ? facts_imply(&run->facts, condition) : facts_range(&run->facts, condition).low;
    if (holds && call->sighting && is_recording(call->frame) && !call->sighting->obstacle.path)
        call->sighting->obstacle = (struct obstacle){call->state->path, condition};
    return holds;
}

/* Returns the types that it has dealt with, and adds those that it rules out to `cleared`. */
static type_mask apply_check(struct running_call *call, const struct evaluated_step *check,
                             type_mask *cleared)
{
    struct run *run = call->frame->run;
    term_id condition = term_truth(&run->terms, check->values[0]);
    type_mask thrown = mask_of_class(run->values, check->step->class) & ~MASK_OTHERS;
    if (check->step->kind == STEP_EXPECTS) {
        judge_expectation(call, check->step, condition);
        return 0;
    }
    if (is_proved(call, condition)) {
        *cleared |= thrown;
        return thrown;
    }
    if (call->sighting && is_recording(call->frame))
        call->sighting->is_certain |= !facts_range(&run->facts, condition).high;
    if (check->step->kind == STEP_SPARES)
        return 0;
    struct path_state failed = *call->state;
    state_assume(call->frame, &failed, term_not(&run->terms, condition), 0);
    note_failure(call, failed.path);
    raise_from(call, failed, thrown_term(run, thrown ? thrown : MASK_OTHERS));
    facts_focus(&run->facts, call->state->path);
    state_assume(call->frame, call->state, condition, call->node->location);
    return thrown;
}

static void define(struct running_call *call, term_id condition)
{
    if (call->state->path)
        call->state->path = facts_define(&call->frame->run->facts, condition);
}

static void assume_size(struct running_call *call, const struct memory_place *place, term_id size)
{
    struct terms *terms = &call->frame->run->terms;
    define(call, term_at_most(terms, TERM_ZERO, size));
    define(call, term_at_most(terms, size, term_constant(terms, memory_size_range(place->scalar).high)));
}

static void set_string(struct running_call *call, const struct evaluated_step *step, history_id before)
{
    struct run *run = call->frame->run;
    struct terms *terms = &run->terms;
    struct memory *memory = &run->memory;
    history_id *state = &call->state->memory;
    term_id buffer = new_characters(memory), size = TERM_ZERO;
    region_set characters = region_set_of(memory->regions, (struct region){KIND_CHARACTER, OWNER_ELEMENT, 0});
    for (uint32_t i = 1; i < step->step->count; i += 2) {
        term_id length = i + 2 == step->step->count && step->values[i + 1] != TERM_ZERO
                             ? term_constant(terms, ENDLESS)
                             : step->values[i + 1];
        if (step->values[i] != TERM_ZERO)
            *state = memory_copy(memory, *state, term_add(terms, buffer, size), step->values[i], before,
                                 length, characters, false);
        size = term_add(terms, size, step->values[i + 1]);
    }
    *state =
        memory_store(memory, *state,
                     place_of_text(memory, term_add(terms, buffer, size), NO_TERM, FACET_SCALAR), TERM_ZERO);
    struct memory_place data = step->place;
    data.facet = FACET_DATA;
    data.scalar.kind = SCALAR_POINTER;
    *state = memory_store(memory, memory_store(memory, *state, step->place, size), data, buffer);
    assume_size(call, &step->place, size);
}

static void write_bytes(struct running_call *call, const struct evaluated_step *step, history_id before)
{
    struct run *run = call->frame->run;
    const term_id *values = step->values;
    const struct object *object = object_at(&run->memory, memory_object_of(&run->memory, values[0]));
    region_set regions = REGIONS_ALL;
    if (step->step->kind == STEP_PUT)
        regions = region_set_of(run->memory.regions, (struct region){item_kind(call), OWNER_ELEMENT, 0});
    else if (object->seen_at != NEVER)
        regions =
            effects_of_call(run->values->effects, call->frame->plan->definition, call->position).through[0];
    struct interval range = facts_range(&run->facts, values[2]);
    term_id length = interval_is_point(range) ? term_constant(&run->terms, range.low) : values[2];
    call->state->memory = step->step->kind != STEP_FILL
                              ? memory_copy(&run->memory, call->state->memory, values[0], values[1], before,
                                            length, regions ? regions : REGIONS_ALL, false)
                              : memory_fill(&run->memory, call->state->memory, values[0], values[1], length,
                                            regions ? regions : REGIONS_ALL);
}

static void apply_outcome(struct running_call *call, const struct evaluated_step *step, history_id before)
{
    struct run *run = call->frame->run;
    struct path_state *state = call->state;
    switch (step->step->kind) {
    case STEP_ASSUME:
    case STEP_EXPECTS: define(call, term_truth(&run->terms, step->values[0])); break;
    case STEP_STRING: set_string(call, step, before); break;
    case STEP_PUT:
    case STEP_COPY:
    case STEP_FILL: write_bytes(call, step, before); break;
    case STEP_SET:
        state->memory =
            memory_store(&run->memory, state->memory, step->place,
                         step->place.facet || step->place.scalar.kind == SCALAR_POINTER
                             ? step->values[1]
                             : arithmetic_fit(&run->facts, step->values[1], step->place.scalar.width));
        if (step->place.facet == FACET_SIZE)
            assume_size(call, &step->place, step->values[1]);
        break;
    case STEP_RETURN:
        if (call->result)
            state->memory = memory_store(
                &run->memory, state->memory,
                place_at(run, call->unit, call->result, sole_scalar(call->unit, call->result_type)),
                step->values[0]);
        else
            state->value = step->values[0];
        break;
    case STEP_RUN:
        if (!call_inline(call, program_definition(run->values->program, call->planned.symbol), false)) {
            call_apply_effects(call);
            call_leave_result_unknown(call);
        }
        break;
    default: break;
    }
}

static bool sets_whole_result(const struct running_call *call, const struct application *application)
{
    for (uint32_t i = 0; i < application->count; i++) {
        const struct contract_step *step = application->steps[i].step;
        if (step->kind == STEP_RETURN || step->kind == STEP_RUN ||
            (step->kind == STEP_STRING && !string_argument(call, step)))
            return true;
    }
    return false;
}

static bool sets_part_of_result(const struct running_call *call, const struct application *application)
{
    for (uint32_t i = 0; i < application->count && call->result; i++)
        if (application->steps[i].step->kind == STEP_SET && !application->steps[i].place.facet)
            return true;
    return false;
}

static bool is_member_of_container(const struct running_call *call)
{
    type_id class = call->unit->decls[call_direct_callee(call->unit, call->node)].subject;
    return class && call->count && type_is_summarised(call->frame->run->values->regions, call->unit, class);
}

/* An unknown pointer or iterator may lead to a container's elements, or into the first argument. */
static void return_unknown(struct running_call *call)
{
    struct memory *memory = &call->frame->run->memory;
    bool may_point = node_operand_id(call->unit, call->node, CALL_RESULT) &&
                     (call->result || type_pointee(call->unit, call->result_type));
    type_id first = may_point ? type_pointee(call->unit, call_parameter_type(call->unit, call->node, 0)) : 0;
    if (may_point && is_member_of_container(call))
        memory_escape_contents(memory, call->arguments[0],
                               pointee_is_const(call->unit, first) && is_narrow_string(call, first));
    else if (may_point && call->count)
        memory_escape(memory, call->arguments[0]);
    call_leave_result_unknown(call);
}

static void apply_contract_effects(struct running_call *call, const struct application *application)
{
    struct formula_scope scope = application->scope;
    if (is_member_of_container(call))
        call_apply_member_effects(call, elements_before(&scope));
    else
        call_apply_effects(call);
}

/* Runs the helper of a `through`, if it can. */
static bool has_effects_left(struct running_call *call, const struct evaluated_step *step)
{
    if (step->step->kind == STEP_THROUGH)
        return !call_delegate(call, step->step, step->values);
    return step->step->kind == STEP_EFFECTS &&
           (!step->step->count || !facts_range(&call->frame->run->facts, step->values[0]).low);
}

/* The user's allocator, comparison or traits may do anything, whatever the contract says. */
static bool leaves_out_users_code(const struct running_call *call, const struct application *application)
{
    for (uint32_t i = 0; i < application->count; i++)
        if (application->steps[i].step->kind == STEP_EFFECTS || application->steps[i].step->kind == STEP_RUN)
            return false;
    return call->planned.hazards.has_users_code && call->planned.body != NO_ID;
}

static void apply_contract(struct running_call *call, const struct application *application)
{
    struct run *run = call->frame->run;
    struct path_state *state = call->state;
    type_mask cleared = 0, checked = 0;
    struct path_state raising = *state;
    for (const struct evaluated_step *step = application->steps;
         step < application->steps + application->count && state->path; step++)
        if (step->step->class)
            checked |= apply_check(call, step, &cleared);
        else if (call->is_needed && has_effects_left(call, step))
            apply_contract_effects(call, application);
    if (state->path && call->is_needed && leaves_out_users_code(call, application))
        apply_contract_effects(call, application);
    call_note_opaque(call, cleared);
    type_mask others = call->planned.hazards.escaping & ~(checked & ~call->planned.hazards.users);
    raising.memory = state->path ? state->memory : raising.memory;
    if (others)
        raise_from(call, raising, thrown_term(run, others));
    if (!state->path || !call->is_needed)
        return;
    bool is_partly_set = sets_part_of_result(call, application);
    if (is_partly_set)
        call_leave_result_unknown(call);
    for (uint32_t i = 0; i < application->count && state->path; i++)
        apply_outcome(call, &application->steps[i], application->scope.memory);
    if (state->path && !is_partly_set && !sets_whole_result(call, application))
        return_unknown(call);
}

bool call_by_contract(struct running_call *call)
{
    struct values *values = call->frame->run->values;
    struct application application;
    for (uint32_t i = 0, id;
         (id = contracts_find(values->library, values->linkage, call->planned.symbol)[i]) != NO_ID; i++) {
        if (!evaluate_contract(&application, call, &values->library->contracts.all.items[id]))
            continue;
        bool has_live_hazard = call->sighting && call->frame->plan->sites.items[call->planned.site].live;
        if (!has_live_hazard || call_is_possible(call))
            apply_contract(call, &application);
        return true;
    }
    return false;
}
