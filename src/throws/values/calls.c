/* Runs a call: by a contract, by its body, or by what the whole program says that it may change. */
#include "analysis/access.h"
#include "throws/values/kept/watch.h"
#include "throws/values/tables.h"

enum { TARGET_DEPTH = 4, DUMPED_CONDITIONS = 6 };

bool call_is_possible(struct running_call *call)
{
    struct facts *facts = &call->frame->run->facts;
    if (!call->sighting || !is_recording(call->frame) || facts_are_possible(facts))
        return true;
    const struct path *path = &facts->paths.items[call->state->path];
    note_obstacle(call->frame, call->block, call->index, (struct obstacle){path->parent, path->condition});
    call->state->path = NO_PATH;
    return false;
}

static void dump_unproved(const struct running_call *call)
{
    const struct run *run = call->frame->run;
    decl_id callee = call_direct_callee(call->unit, call->node);
    fprintf(run->dump, "  %s at line %u of %s may throw when\n",
            callee ? unit_string(call->unit, call->unit->decls[callee].name) : "a call",
            call->unit->locations[call->node->location].line,
            unit_string(call->unit, call->unit->decls[call->frame->plan->decl].name));
    path_id path = call->state->path;
    for (unsigned i = 0; i < DUMPED_CONDITIONS && path > EMPTY_PATH;
         i++, path = run->facts.paths.items[path].parent) {
        fputs("    ", run->dump);
        term_print(&run->terms, run->facts.paths.items[path].condition, run->dump);
        fputc('\n', run->dump);
    }
}

void call_note_opaque(struct running_call *call, type_mask cleared)
{
    struct sighting *sighting = call->sighting;
    if (!sighting || !is_recording(call->frame))
        return;
    bool has_failed = call->arguments && call->frame->plan->sites.items[call->planned.site].live & ~cleared;
    call->frame->run->failures += has_failed;
    if (has_failed && call->node->flags & NODE_IS_NORETURN)
        note_failure(call, call->state->path);
    if (has_failed && call->frame->run->dump)
        dump_unproved(call);
    sighting->cleared = sighting->is_reached ? sighting->cleared & cleared : cleared;
    sighting->is_reached = sighting->is_opaque = true;
    sighting->is_certain |= call->state->is_forced && call->node->flags & NODE_IS_NORETURN;
}

void call_set_result(struct running_call *call, term_id value)
{
    bool is_scalar = !call->result && type_resolved(call->unit, call->result_type)->kind != TYPE_VOID;
    call->state->value = value || !is_scalar ? value
                                             : scalar_unknown(&call->frame->run->terms,
                                                              scalar_of_type(call->unit, call->result_type));
}

void call_leave_result_unknown(struct running_call *call)
{
    struct run *run = call->frame->run;
    call_set_result(call, NO_TERM);
    if (!call->result)
        return;
    /* The user's constructors may tell others where their object is. */
    if (!class_has_role(run->values->library, call->unit, call->result_type, ROLE_STANDARD))
        memory_escape(&run->memory, call->result);
    region_set regions =
        memory_object_of(&run->memory, call->result)
            ? REGIONS_ALL
            : region_set_of_object(run->values->regions, call->unit, call->result_type, OWNER_ANY);
    call->state->memory = memory_scramble(&run->memory, call->state->memory, call->result,
                                          type_bytes(run, call->unit, call->result_type), regions);
}

/* A container has no `mutable` parts, but its elements may. Characters that are kept may come back without
 * their `const`, as from `strtol`. */
static void pass_argument(struct running_call *call, uint32_t index, const struct call_effects *effects)
{
    struct run *run = call->frame->run;
    term_id value = call->arguments[index];
    type_id given = call_argument(call->unit, call->node, index)->type;
    type_id pointee = type_resolved(call->unit, call_parameter_type(call->unit, call->node, index))->target;
    bool is_read_only = type_qualifiers(call->unit, pointee) & TYPE_IS_CONST &&
                        type_is_summarised(run->values->regions, call->unit, pointee);
    bool is_kept = index >= TRACKED_ARGUMENTS || effects->kept >> index & 1;
    /* An address may travel as a number, as to an atomic pointer. */
    if (type_is_aggregate(call->unit, given) ||
        (!is_kept && scalar_of_type(call->unit, given).kind == SCALAR_POINTER))
        memory_escape_contents(&run->memory, value, is_read_only);
    else if (is_read_only && index < TRACKED_ARGUMENTS && effects->through[index] == REGIONS_NONE)
        memory_show(&run->memory, value);
    else
        memory_escape(&run->memory, value);
    bool may_change_elements = call->planned.hazards.has_users_code || is_kept;
    if (is_read_only && may_change_elements &&
        !class_has_role(run->values->library, call->unit, pointee, ROLE_TEXT))
        memory_escape_contents(&run->memory, value, false);
}

/* Arguments before `first` lead nowhere that the callee could keep. */
static void apply_effects(struct running_call *call, struct call_effects effects, uint32_t first)
{
    struct memory *memory = &call->frame->run->memory;
    history_id *state = &call->state->memory, before = *state;
    watch_before_effects(call, &effects);
    for (uint32_t i = first; i < call->count; i++)
        if (term_at(memory->terms, call->arguments[i])->flags & TERM_HOLDS_OBJECT)
            pass_argument(call, i, &effects);
    *state = memory_havoc(memory, *state, effects.elsewhere);
    for (uint32_t i = 0; i < MIN(call->count, TRACKED_ARGUMENTS); i++) {
        if (effects.through[i] == REGIONS_NONE)
            continue;
        region_kind kind =
            region_kind_of(memory->regions, call->unit,
                           type_pointee(call->unit, call_parameter_type(call->unit, call->node, i)));
        region_owner owner = kind == KIND_NONE ? OWNER_ANY : memory_owner(memory, call->arguments[i], kind);
        *state = memory_scramble(memory, *state, call->arguments[i], NO_TERM,
                                 owner == OWNER_ANY
                                     ? effects.through[i]
                                     : region_set_owned(memory->regions, effects.through[i], owner));
    }
    watch_after_effects(call, before);
    call->frame->run->steps += 2;
}

static struct call_effects effects_of(const struct running_call *call)
{
    return effects_of_call(call->frame->run->values->effects, call->frame->plan->definition, call->position);
}

void call_apply_effects(struct running_call *call)
{
    apply_effects(call, effects_of(call), 0);
}

static bool consumes_argument(const struct running_call *call)
{
    for (uint32_t i = 1; i < call->count; i++) {
        type_id type = call_parameter_type(call->unit, call->node, i),
                pointee = type_pointee(call->unit, type);
        if (class_has_role(call->frame->run->values->library, call->unit, pointee ? pointee : type,
                           ROLE_CONSUMED))
            return true;
    }
    return false;
}

void call_apply_member_effects(struct running_call *call, term_id elements)
{
    struct memory *memory = &call->frame->run->memory;
    struct call_effects effects = effects_of(call);
    bool changes_elements = effects.elsewhere != REGIONS_NONE || effects.through[0] != REGIONS_NONE;
    bool is_own = !call->planned.hazards.has_users_code && elements && !consumes_argument(call);
    /* The user's constructors may tell others where an element is. */
    if (call->planned.hazards.has_users_code && elements)
        memory_escape(memory, elements);
    region_set written = memory_object_of(memory, elements) ? REGIONS_ALL
                         : is_own                           ? effects.elsewhere
                                                            : REGIONS_NONE;
    effects.kept &= ~1U;
    effects.elsewhere = is_own ? REGIONS_NONE : effects.elsewhere;
    apply_effects(call, effects, is_own);
    if (changes_elements && elements)
        call->state->memory = memory_scramble(memory, call->state->memory, elements, NO_TERM, written);
}

static void call_opaquely(struct running_call *call, definition_id known_target)
{
    struct run *run = call->frame->run;
    if (!call_is_possible(call))
        return;
    if (known_target != NO_ID || !call_probe_targets(call))
        call_note_opaque(call, 0);
    if (!call->is_needed)
        return;
    if (known_target != NO_ID)
        apply_effects(call, effects_of_function(run->values->effects, known_target), 0);
    else
        call_apply_effects(call);
    if (call->planned.hazards.escaping)
        raise_from(call, *call->state, thrown_term(run, call->planned.hazards.escaping));
    if (call->node->flags & NODE_IS_NORETURN)
        call->state->path = NO_PATH;
    else
        call_leave_result_unknown(call);
    watch_result(call);
    definition_id body = known_target == NO_ID ? call->planned.body : known_target;
    struct scalar scalar = scalar_of_type(call->unit, call->result_type);
    if (body == NO_ID || !call->state->value || scalar.kind == SCALAR_OTHER ||
        !node_operand_id(call->unit, call->node, CALL_RESULT))
        return;
    struct possible_values possible = invariant_of_result(run->values->invariants, body);
    term_id result = term_unknown(&run->terms, range_of_possible(possible, scalar),
                                  scalar.kind == SCALAR_POINTER ? TERM_IS_POINTER : 0);
    call->state->value = value_as_listed(run, result, possible, scalar);
}

static bool is_programs(G_GNUC_UNUSED const void *context, struct region region)
{
    return region.owner != OWNER_LIBRARY;
}

/* Running it would then leave no more known than its effects do. */
static bool writes_all_or_nothing(const struct running_call *call)
{
    region_set written = effects_of(call).elsewhere;
    return written == REGIONS_ALL ||
           region_set_filter(call->frame->run->memory.regions, written, is_programs, NULL) == REGIONS_NONE;
}

static void call_function(struct running_call *call)
{
    struct general general = general_so_far(call->frame->run->values, call->planned.body);
    /* A recursion without arguments is not unfolded. */
    bool is_settled = call->sighting && call->planned.body != NO_ID &&
                      (general.is_known ? general.is_self_contained : !call->count);
    /* It may still be run for what it returns and leaves behind. */
    if (is_settled && call_is_possible(call)) {
        call_note_opaque(call, 0);
        call->sighting = NULL;
    }
    if (!call->state->path || call_by_contract(call))
        return;
    bool is_idle = !call->sighting && !call->count && !call->planned.hazards.may_stop &&
                   (is_settled || !call->planned.hazards.ordinary) &&
                   !node_operand_id(call->unit, call->node, CALL_RESULT) && call->is_needed &&
                   writes_all_or_nothing(call);
    if (!is_idle && call_inline(call, call->planned.body, call->sighting))
        return;
    call->frame->run->minds_callers |= call->sighting != NULL;
    call_opaquely(call, NO_ID);
}

static void call_pointer(struct running_call *call, term_id target, unsigned depth)
{
    struct activation *frame = call->frame;
    struct run *run = frame->run;
    target = facts_simplified(&run->facts, target);
    struct term choice = *term_at(&run->terms, target);
    run->minds_callers = true;
    if (choice.kind != TERM_CHOICE || !depth--) {
        const struct object *object = object_at(&run->memory, memory_object_of(&run->memory, target));
        definition_id body =
            object->kind == OBJECT_FUNCTION ? body_of_symbol(run->values, object->symbol) : NO_ID;
        /* A verdict on a contract is for a direct call, so this is only for what cannot fail. */
        struct running_call direct = *call;
        direct.planned.symbol = object->kind == OBJECT_FUNCTION && body == NO_ID ? object->symbol : NO_ID;
        if (direct.planned.symbol != NO_ID &&
            !hazards_of_symbol(run->values, direct.planned.symbol).escaping) {
            direct.planned.hazards = hazards_of_symbol(run->values, direct.planned.symbol);
            if (call_by_contract(&direct))
                return;
        }
        if (!call_inline(call, body, call->sighting))
            call_opaquely(call, body);
        return;
    }
    struct path_state *state = call->state, other = *state;
    if (state_assume(frame, state, choice.a, 0))
        call_pointer(call, choice.b, depth);
    facts_focus(&run->facts, other.path);
    call->state = &other;
    if (state_assume(frame, &other, term_not(&run->terms, choice.a), 0))
        call_pointer(call, choice.c, depth);
    call->state = state;
    state_join(frame, state, &other, NO_ID);
    if (state->path)
        facts_focus(&run->facts, state->path);
}

static bool is_followed_by_wanted(const struct activation *frame, block_id id, uint32_t index)
{
    const struct cfg *cfg = &frame->plan->cfg;
    const struct cfg_block *block = &cfg->blocks.items[id];
    bool is_followed = (frame->observation && frame->plan->last_sites[id] > index + 1) ||
                       (block->end == END_RETURN && frame->wanted & LEADS_TO_RETURN) ||
                       is_wanted(frame, cfg_scope_vertex(cfg, block->scope));
    for (uint32_t i = 0; i < block->successor_count && !is_followed; i++)
        is_followed = is_wanted(frame, cfg_successor(cfg, block, i));
    return is_followed;
}

static void evaluate_arguments(struct running_call *call)
{
    const struct gim_node *target = node_operand(call->unit, call->node, CALL_RESULT);
    call->count = call_argument_count(call->node);
    call->arguments = arena_new(&call->frame->run->arena, term_id, call->count + 1);
    for (uint32_t i = 0; i < call->count; i++) {
        const struct gim_node *argument = call_argument(call->unit, call->node, i);
        call->arguments[i] = (type_is_aggregate(call->unit, argument->type)
                                  ? operand_address
                                  : operand_value)(call->frame, call->state, argument);
    }
    call->result_type =
        target->op != OP_NONE ? target->type : type_resolved(call->unit, call->node->type)->target;
    if (type_is_aggregate(call->unit, call->result_type))
        call->result = operand_address(call->frame, call->state, target);
}

void run_call(struct activation *frame, struct path_state *state, block_id block, uint32_t index,
              const struct planned_call *planned)
{
    const struct cfg *cfg = &frame->plan->cfg;
    struct running_call call = {.frame = frame,
                                .state = state,
                                .unit = cfg->unit,
                                .node = cfg_statement(cfg, &cfg->blocks.items[block], index),
                                .block = block,
                                .index = index,
                                .position = cfg->blocks.items[block].first + index,
                                .planned = *planned,
                                .sighting = frame->observation && planned->site != NO_ID
                                                ? &frame->observation->sightings[planned->site]
                                                : NULL,
                                .is_needed = is_followed_by_wanted(frame, block, index)};
    const struct gim_node *target = node_operand(call.unit, call.node, CALL_RESULT);
    /* The first run has said all that matters of the others. */
    if (!call_is_in_focus(frame->run->values, frame->plan->definition, planned->symbol) &&
        !planned->is_throw) {
        call_note_opaque(&call, 0);
        call.sighting = NULL;
    }
    frame->run->environment += planned->hazards.changes_environment;
    state->value = NO_TERM;
    if (!tables_pass_call(&call))
        return;
    evaluate_arguments(&call);
    if (planned->is_throw && call_is_possible(&call))
        run_throw(&call);
    else if (!planned->is_throw && planned->symbol != NO_ID)
        call_function(&call);
    else if (!planned->is_throw)
        call_pointer(&call, operand_value(frame, state, node_operand(call.unit, call.node, CALL_CALLEE)),
                     TARGET_DEPTH);
    if (!call.is_needed)
        state->path = NO_PATH;
    if (state->path && target->op != OP_NONE && !call.result)
        assign(frame, state, target,
               state->value ? state->value
                            : scalar_unknown(&frame->run->terms, scalar_of_type(call.unit, target->type)));
}
