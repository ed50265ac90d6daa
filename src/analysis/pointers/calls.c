/* Binds calls to frames, and finds the targets of indirect ones as the sets grow. */
#include "analysis/pointers/frames.h"
#include "graph/abi.h"

#include <assert.h>

/* A budget is reported for the user's function that the library's code was copied for. */
void frame_spend(struct points_to *analysis, frame_id id, enum budget budget)
{
    /* What was made before the first frame belongs to the first. */
    const struct pointer_frame *frame = &analysis->frames.items[id == NO_ID ? 0 : id];
    while (!frame->is_users && frame->parent != NO_ID)
        frame = &analysis->frames.items[frame->parent];
    budget_spent(analysis->monitor, budget, frame->definition);
}

static frame_id new_frame(struct points_to *analysis, definition_id definition, frame_id parent)
{
    struct pointer_frame frame = {.definition = definition,
                                  .parent = parent,
                                  .entry = NO_ID,
                                  .operation = -1,
                                  .result = sets_new(&analysis->sets)};
    frame.is_users = !decl_is_system(definition_unit(analysis->linkage, definition),
                                     definition_decl(analysis->linkage, definition));
    assert(parent == NO_ID || parent < analysis->frames.count);
    analysis->sets.sets.items[frame.result].owner = analysis->frames.count;
    vec_push(&analysis->unread, analysis->frames.count);
    vec_push(&analysis->frames, frame);
    return analysis->frames.count - 1;
}

static frame_id shared_frame(struct points_to *analysis, definition_id definition)
{
    if (map_get(&analysis->shared_frames, definition) == NO_ID)
        map_set(&analysis->shared_frames, definition, new_frame(analysis, definition, NO_ID));
    return map_get(&analysis->shared_frames, definition);
}

static const struct gim_node *definition_part(const struct points_to *analysis, definition_id definition,
                                              enum function_part part)
{
    return function_part(definition_unit(analysis->linkage, definition),
                         analysis->linkage->definitions.items[definition].decl, part);
}

static bool returns_aggregate(const struct points_to *analysis, definition_id definition)
{
    const struct unit *unit = definition_unit(analysis->linkage, definition);
    return type_is_aggregate(
        unit, type_resolved(unit, definition_decl(analysis->linkage, definition)->type)->target);
}

void open_function(struct points_to *analysis, definition_id definition)
{
    frame_id frame = shared_frame(analysis, definition);
    if (analysis->frames.items[frame].is_open)
        return;
    analysis->frames.items[frame].is_open = true;
    struct cell_reader reader = reader_of(analysis, frame);
    const struct gim_node *parameters = definition_part(analysis, definition, FUNCTION_PARAMETERS);
    for (uint32_t i = 0; i < parameters->operand_count; i++)
        write_parameter(&reader, node_operand(reader.unit, parameters, i),
                        (struct operand){SET_UNKNOWN, false});
    if (returns_aggregate(analysis, definition))
        sets_add(&analysis->sets, analysis->frames.items[frame].result, ANYWHERE);
    else
        sets_copy(&analysis->sets, analysis->frames.items[frame].result, SET_ESCAPE);
}

/* Appends the bodies that a symbol means, unless a model replaces them. */
static void find_bodies(struct points_to *analysis, symbol_id symbol, id_vec *definitions)
{
    if (!model_find(analysis->library, analysis->linkage, symbol))
        program_resolve(analysis->program, symbol, definitions);
    if (definitions->count &&
        definition_decl(analysis->linkage, vec_last(definitions))->kind != DECL_FUNCTION)
        definitions->count = 0;
}

void open_symbol(void *context, symbol_id symbol)
{
    struct points_to *analysis = context;
    id_vec definitions = {0};
    if (analysis->reach->is_reached[symbol])
        find_bodies(analysis, symbol, &definitions);
    VEC_EACH (definition, &definitions)
        open_function(analysis, *definition);
    vec_free(&definitions);
}

void lose_result(struct points_to *analysis, uint32_t id)
{
    const struct pointer_site *site = &analysis->sites.items[id];
    struct cell_reader reader = reader_of(analysis, site->frame);
    if (site->result.is_aggregate)
        copy_object(&reader, node_operand(reader.unit, site->call, CALL_RESULT)->type, SET_UNKNOWN,
                    site->result.set);
    else
        sets_add(&analysis->sets, site->result.set, ANYWHERE);
}

void lose_call(struct points_to *analysis, uint32_t id)
{
    const struct pointer_site *site = &analysis->sites.items[id];
    for (uint32_t i = 0; i < site->argument_count; i++)
        sets_copy(&analysis->sets, site_argument(analysis, site, i).set, SET_ESCAPE);
    if (site->result.is_aggregate)
        sets_copy(&analysis->sets, site->result.set, SET_ESCAPE);
    lose_result(analysis, id);
}

/* As in a direct call, a standard class's method is trusted with its own object. A stream's is not, since
 * only a direct call asks for the mask. */
static void lose_bodiless_call(struct points_to *analysis, uint32_t id, symbol_id symbol)
{
    unit_id unit = analysis->linkage->symbols.items[symbol].unit;
    type_id class = symbol_decl(analysis->linkage, symbol)->subject;
    if (analysis->sites.items[id].argument_count == 1 &&
        class_has_role(analysis->library, &analysis->linkage->units[unit], class, ROLE_STANDARD) &&
        !class_inherits_role(analysis->library, &analysis->linkage->units[unit], class, ROLE_STREAM_BASE))
        lose_result(analysis, id);
    else
        lose_call(analysis, id);
}

/* Whether the next call assigns to what this one returns. */
static bool is_assigned_next(const struct points_to *analysis, const struct pointer_site *site)
{
    definition_id definition = analysis->frames.items[site->frame].definition;
    const struct unit *unit = definition_unit(analysis->linkage, definition);
    const struct gim_node *statements = definition_part(analysis, definition, FUNCTION_STATEMENTS);
    const struct gim_node *result = node_operand(unit, site->call, CALL_RESULT);
    for (uint32_t at = site->position + 1; result->op == OP_DECL && at < statements->operand_count; at++) {
        const struct gim_node *next = node_operand(unit, statements, at);
        if (next->op == OP_CALL)
            return call_argument(unit, next, 0)->op == OP_DECL &&
                   call_argument(unit, next, 0)->ref == result->ref &&
                   strcmp(unit_string(unit, unit->decls[call_direct_callee(unit, next)].name), "operator=") ==
                       0;
    }
    return false;
}

/* A library function that comes up again behind the user's code is about other objects. */
static bool is_recursion(const struct pointer_frame *outer, const struct pointer_frame *caller,
                         definition_id definition)
{
    return outer->definition == definition && outer->parent != NO_ID && outer->operation < 0 &&
           (outer->is_users || outer->users_depth == caller->users_depth);
}

/* Past the budgets, callers share a frame. The library's own layers do not count towards the depth. */
static bool may_copy(struct points_to *analysis, const struct pointer_site *site, definition_id callee,
                     bool is_users)
{
    frame_id caller = site->frame;
    if (is_users && analysis->frames.items[caller].users_depth >= LIMIT_COPY_DEPTH) {
        vec_push(&analysis->shared_calls,
                 (struct shared_call){(uint32_t)(site - analysis->sites.items), callee});
        return false;
    }
    frame_id entry = analysis->frames.items[caller].entry;
    if (!is_users && entry != NO_ID && analysis->frames.items[entry].copied > LIMIT_COPIED_FOR_CALL) {
        frame_spend(analysis, caller, BUDGET_COPIED_FOR_CALL);
        return false;
    }
    if (analysis->copied_statements <= LIMIT_COPIED_STATEMENTS)
        return true;
    /* The budget is the whole program's, so only the first function to go without is named. */
    if (!analysis->has_stopped_copying)
        frame_spend(analysis, caller, BUDGET_COPIED_STATEMENTS);
    analysis->has_stopped_copying = true;
    return false;
}

static frame_id frame_for_call(struct points_to *analysis, const struct pointer_site *site, symbol_id symbol,
                               definition_id definition)
{
    struct pointer_frame caller = analysis->frames.items[site->frame];
    for (frame_id outer = site->frame; outer != NO_ID; outer = analysis->frames.items[outer].parent)
        if (is_recursion(&analysis->frames.items[outer], &caller, definition))
            return outer;
    struct definition where = analysis->linkage->definitions.items[definition];
    bool is_users = !decl_is_system(&analysis->linkage->units[where.unit],
                                    definition_decl(analysis->linkage, definition));
    bool is_worth = (caller.is_users || caller.parent != NO_ID) &&
                    ((!caller.is_users && !is_users) ||
                     function_carries(analysis->carriers, analysis->linkage, where.unit, where.decl));
    if (!is_worth || !may_copy(analysis, site, definition, is_users))
        return shared_frame(analysis, definition);
    uint32_t size = 1 + definition_part(analysis, definition, FUNCTION_STATEMENTS)->operand_count;
    analysis->copied_statements += size;
    uint32_t id = new_frame(analysis, definition, site->frame);
    struct pointer_frame *frame = &analysis->frames.items[id];
    const struct unit *naming = &analysis->linkage->units[analysis->linkage->symbols.items[symbol].unit];
    frame->operation = is_users ? -1 : manager_operation(analysis, site);
    if (!is_users) {
        frame->entry = caller.entry == NO_ID ? id : caller.entry;
        analysis->frames.items[frame->entry].copied += size;
    }
    frame->users_depth = (uint8_t)(caller.users_depth + is_users);
    frame->is_base_part =
        abi_is(unit_string(naming, symbol_decl(analysis->linkage, symbol)->name), ABI_BASE_CONSTRUCTOR);
    frame->is_overwritten =
        !is_users && (caller.is_users ? is_assigned_next(analysis, site) : caller.is_overwritten);
    return id;
}

static void bind(struct points_to *analysis, const struct pointer_site *site, frame_id frame,
                 bool skips_object)
{
    struct cell_reader reader = reader_of(analysis, frame);
    definition_id definition = analysis->frames.items[frame].definition;
    const struct gim_node *parameters = definition_part(analysis, definition, FUNCTION_PARAMETERS);
    for (uint32_t i = skips_object; i < MAX(site->argument_count, parameters->operand_count); i++) {
        const struct gim_node *parameter = node_operand(reader.unit, parameters, i);
        if (parameter->op == OP_DECL)
            write_parameter(&reader, parameter, site_argument(analysis, site, i));
        else
            sets_copy(&analysis->sets, site_argument(analysis, site, i).set, SET_ESCAPE);
    }
    if (returns_aggregate(analysis, definition))
        sets_copy(&analysis->sets, site->result.is_aggregate ? site->result.set : SET_UNKNOWN,
                  analysis->frames.items[frame].result);
    else
        sets_copy(&analysis->sets, analysis->frames.items[frame].result, site->result.set);
}

static void pass_object(struct points_to *analysis, frame_id frame, set_id object)
{
    struct cell_reader reader = reader_of(analysis, frame);
    const struct gim_node *parameters =
        definition_part(analysis, analysis->frames.items[frame].definition, FUNCTION_PARAMETERS);
    write_parameter(&reader, node_operand(reader.unit, parameters, 0), (struct operand){object, false});
}

/* `object`, unless NO_ID, is the set to pass as `this`. */
void call_symbol(struct points_to *analysis, uint32_t id, symbol_id symbol, set_id object)
{
    struct pointer_site *site = &analysis->sites.items[id];
    bool is_known = false;
    VEC_EACH (target, &site->targets)
        is_known |= target->symbol == symbol;
    if (!is_known) {
        id_vec definitions = {0};
        find_bodies(analysis, symbol, &definitions);
        /* Nearly every site has one target, and a large program has millions of sites. */
        if (!site->targets.items)
            site->targets = (call_target_vec){g_new(struct call_target, 1), 0, 1};
        VEC_EACH (definition, &definitions) {
            vec_push(&site->targets,
                     (struct call_target){symbol, frame_for_call(analysis, site, symbol, *definition)});
            bind(analysis, site, vec_last(&site->targets).frame, object != NO_ID);
        }
        if (definitions.count == 0) {
            vec_push(&site->targets, (struct call_target){symbol, NO_ID});
            lose_bodiless_call(analysis, id, symbol);
        }
        vec_free(&definitions);
    }
    VEC_EACH (target, &site->targets)
        if (target->symbol == symbol && target->frame != NO_ID && object != NO_ID)
            pass_object(analysis, target->frame, object);
}

static void call_anything(struct points_to *analysis, uint32_t id)
{
    struct pointer_site *site = &analysis->sites.items[id];
    if (site->is_unknown)
        return;
    site->is_unknown = true;
    lose_call(analysis, id);
    if (site->candidates != NO_ID && map_add(&analysis->opened_sets, site->candidates))
        VEC_EACH (symbol, &analysis->reach->targets.sets.items[site->candidates].symbols)
            open_symbol(analysis, *symbol);
}

static bool is_candidate(const struct points_to *analysis, const struct pointer_site *site, symbol_id symbol)
{
    return symbol != NO_ID && (site->candidates == NO_ID ||
                               targets_contain(&analysis->reach->targets, site->candidates, symbol));
}

static void notice_receiver(struct points_to *analysis, uint32_t site, pointee_id pointee)
{
    struct dispatch dispatch = {site, pointee, sets_cell(&analysis->sets, pointee, CELL_VTABLE)};
    vec_push(&analysis->dispatches, dispatch);
    sets_rule(&analysis->sets, dispatch.vtables, RULE_NOTIFY, analysis->dispatches.count - 1, NOTICE_VTABLE);
}

/* A call that passes nothing but the object, as each owner's call of a destructor, needs one frame for it. */
static bool call_on_object(struct points_to *analysis, struct dispatch dispatch, symbol_id symbol,
                           set_id self)
{
    struct pointer_site *site = &analysis->sites.items[dispatch.site];
    id_vec definitions = {0};
    find_bodies(analysis, symbol, &definitions);
    definition_id definition = definitions.count == 1 ? definitions.items[0] : NO_ID;
    vec_free(&definitions);
    if (definition == NO_ID)
        return false;
    uint64_t key = map_pair(definition, dispatch.pointee);
    if (map_get(&analysis->object_frames, key) == NO_ID)
        map_set(&analysis->object_frames, key, frame_for_call(analysis, site, symbol, definition));
    frame_id frame = map_get(&analysis->object_frames, key);
    bool is_known = false;
    VEC_EACH (target, &site->targets)
        is_known |= target->frame == frame && target->symbol == symbol;
    if (!is_known) {
        vec_push(&site->targets, (struct call_target){symbol, frame});
        bind(analysis, site, frame, true);
    }
    pass_object(analysis, frame, self);
    return true;
}

static void notice_vtable(struct points_to *analysis, struct dispatch dispatch, pointee_id pointee)
{
    const struct pointer_object *vtable = pointee_object(&analysis->sets, pointee);
    struct vtable_view view = {
        vtable->kind == OBJECT_VTABLE ? program_definition(analysis->program, vtable->symbol) : NO_ID,
        (uint32_t)analysis->sets.pointees.items[pointee].offset};
    if (view.vtable == NO_ID) {
        sets_add(&analysis->sets, SET_ESCAPE, dispatch.pointee);
        call_anything(analysis, dispatch.site);
        return;
    }
    symbol_id symbol =
        targets_view_slot(&analysis->reach->targets, view, analysis->sites.items[dispatch.site].slot);
    if (!is_candidate(analysis, &analysis->sites.items[dispatch.site], symbol))
        return;
    /* A thunk moves `this` by an amount that the graph does not give. */
    struct pointee object = analysis->sets.pointees.items[dispatch.pointee];
    bool is_thunk = abi_is(symbol_name(analysis->linkage, symbol), ABI_SPECIAL);
    set_id self = sets_of(&analysis->sets, object.object, is_thunk ? ANY_OFFSET : object.offset);
    if (analysis->sites.items[dispatch.site].argument_count > 1 ||
        !call_on_object(analysis, dispatch, symbol, self))
        call_symbol(analysis, dispatch.site, symbol, self);
}

void notice(void *context, struct pointer_rule rule, pointee_id pointee)
{
    struct points_to *analysis = context;
    struct pointer_object *object = pointee_object(&analysis->sets, pointee);
    switch ((enum notice)rule.offset) {
    case NOTICE_CALLEE:
        if (pointee == ANYWHERE)
            call_anything(analysis, rule.other);
        else if (object->kind == OBJECT_FUNCTION &&
                 is_candidate(analysis, &analysis->sites.items[rule.other], object->symbol))
            call_symbol(analysis, rule.other, object->symbol, NO_ID);
        break;
    case NOTICE_RECEIVER: notice_receiver(analysis, rule.other, pointee); break;
    case NOTICE_VTABLE: notice_vtable(analysis, analysis->dispatches.items[rule.other], pointee); break;
    case NOTICE_MOVED: move_std_function(analysis, rule.other, pointee); break;
    case NOTICE_BUFFER: keep_buffer(analysis, pointee); break;
    case NOTICE_MASK: object->is_masked = true; break;
    case NOTICE_NULL:
        if (pointee == ANYWHERE || object->kind == OBJECT_NO_TARGET)
            empty_std_function(analysis, rule.other);
        break;
    }
}

void call_virtual(struct points_to *analysis, uint32_t site, set_id object, uint32_t slot)
{
    analysis->sites.items[site].slot = slot;
    analysis->sites.items[site].has_targets = true;
    sets_rule(&analysis->sets, object, RULE_NOTIFY, site, NOTICE_RECEIVER);
}

static void read_direct_call(struct cell_reader *reader, uint32_t site, decl_id callee)
{
    struct points_to *analysis = reader->analysis;
    symbol_id symbol = linkage_symbol(analysis->linkage, reader->unit_index, callee);
    id_vec definitions = {0};
    find_bodies(analysis, symbol, &definitions);
    if (definitions.count == 0) {
        read_bodiless_call(reader, site, callee);
    } else if (reader->is_users &&
               decl_is_system(definition_unit(analysis->linkage, definitions.items[0]),
                              definition_decl(analysis->linkage, definitions.items[0])) &&
               !function_carries(analysis->carriers, analysis->linkage, reader->unit_index, callee)) {
        open_symbol(analysis, symbol);
        read_plain_call(reader, site);
    } else {
        analysis->sites.items[site].has_targets = true;
        note_custom_buffer(reader, &analysis->sites.items[site], callee);
        read_subscript(reader, site, callee);
        call_symbol(analysis, site, symbol, NO_ID);
        read_std_function_call(reader, site, callee);
    }
    vec_free(&definitions);
}

void read_call(struct cell_reader *reader, uint32_t position, const struct gim_node *call)
{
    struct points_to *analysis = reader->analysis;
    const struct unit *unit = reader->unit;
    struct pointer_site site = {.frame = reader->frame,
                                .position = position,
                                .call = call,
                                .first_argument = analysis->arguments.count,
                                .argument_count = call->operand_count - CALL_FIRST_ARGUMENT,
                                .candidates = NO_ID};
    for (uint32_t i = 0; i < site.argument_count; i++)
        vec_push(&analysis->arguments, read_operand(reader, call_argument(unit, call, i)));
    note_offset(reader, node_operand(unit, call, CALL_RESULT), call);
    site.result = read_result(reader, node_operand(unit, call, CALL_RESULT));
    uint32_t id = analysis->sites.count;
    decl_id callee = call_direct_callee(unit, call);
    const struct gim_node *pointer = node_operand(unit, call, CALL_CALLEE);
    if (!callee && pointer->op != OP_INTERNAL) {
        site.candidates = targets_of_call(&analysis->reach->targets, reader->unit_index, call);
        site.has_targets = true;
    }
    vec_push(&analysis->sites, site);
    if (callee)
        read_direct_call(reader, id, callee);
    else if (pointer->op == OP_INTERNAL && g_str_has_prefix(unit_string(unit, pointer->ref), "CO_"))
        lose_result(analysis, id);
    else if (pointer->op == OP_INTERNAL)
        lose_call(analysis, id);
    else if (pointer->op == OP_VIRTUAL)
        call_virtual(analysis, id, site_argument(analysis, &site, 0).set,
                     (uint32_t)node_integer(unit, node_operand(unit, pointer, 2)));
    else
        sets_rule(reader->sets, read_operand(reader, pointer).set, RULE_NOTIFY, id, NOTICE_CALLEE);
}
