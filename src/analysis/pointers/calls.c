/* Binds calls to frames, and finds the targets of indirect ones as the sets grow. */
#include "analysis/pointers/frames.h"

/* Past these, callers share a frame. The library's own layers do not count towards the depth. */
enum { MOST_COPIED_STATEMENTS = 120000, DEEPEST_COPY = 5 };

static uint32_t new_frame(struct points_to *flow, definition_id definition, uint32_t parent)
{
    struct pointer_frame frame = {
        .definition = definition, .parent = parent, .operation = -1, .result = sets_new(&flow->sets)};
    frame.is_users = !decl_is_system(definition_unit(flow->linkage, definition),
                                     definition_decl(flow->linkage, definition));
    vec_push(&flow->unread, flow->frames.count);
    vec_push(&flow->frames, frame);
    return flow->frames.count - 1;
}

static uint32_t shared_frame(struct points_to *flow, definition_id definition)
{
    if (map_get(&flow->shared_frames, definition) == NO_ID)
        map_set(&flow->shared_frames, definition, new_frame(flow, definition, NO_ID));
    return map_get(&flow->shared_frames, definition);
}

static const struct gim_node *definition_part(const struct points_to *flow, definition_id definition,
                                              enum function_part part)
{
    return function_part(definition_unit(flow->linkage, definition),
                         flow->linkage->definitions.items[definition].decl, part);
}

static bool returns_aggregate(const struct points_to *flow, definition_id definition)
{
    const struct unit *unit = definition_unit(flow->linkage, definition);
    return type_is_aggregate(unit,
                             type_resolved(unit, definition_decl(flow->linkage, definition)->type)->target);
}

void open_function(struct points_to *flow, definition_id definition)
{
    uint32_t frame = shared_frame(flow, definition);
    if (flow->frames.items[frame].is_open)
        return;
    flow->frames.items[frame].is_open = true;
    struct cell_reader reader = reader_of(flow, frame);
    const struct gim_node *parameters = definition_part(flow, definition, FUNCTION_PARAMETERS);
    for (uint32_t i = 0; i < parameters->operand_count; i++)
        write_parameter(&reader, node_operand(reader.unit, parameters, i),
                        (struct operand){SET_UNKNOWN, false});
    if (returns_aggregate(flow, definition))
        sets_add(&flow->sets, flow->frames.items[frame].result, ANYWHERE);
    else
        sets_copy(&flow->sets, flow->frames.items[frame].result, SET_ESCAPE);
}

/* Appends the bodies that a symbol means, unless a model replaces them. */
static void find_bodies(struct points_to *flow, symbol_id symbol, id_vec *definitions)
{
    if (!model_find(flow->library, flow->linkage, symbol))
        program_resolve(flow->program, symbol, definitions);
    if (definitions->count && definition_decl(flow->linkage, vec_last(definitions))->kind != DECL_FUNCTION)
        definitions->count = 0;
}

void open_symbol(void *context, symbol_id symbol)
{
    struct points_to *flow = context;
    id_vec definitions = {0};
    if (flow->reach->is_reached[symbol])
        find_bodies(flow, symbol, &definitions);
    VEC_EACH (definition, &definitions)
        open_function(flow, *definition);
    vec_free(&definitions);
}

void lose_result(struct points_to *flow, uint32_t id)
{
    const struct pointer_site *site = &flow->sites.items[id];
    struct cell_reader reader = reader_of(flow, site->frame);
    if (site->result.is_aggregate)
        copy_object(&reader, node_operand(reader.unit, site->call, CALL_RESULT)->type, SET_UNKNOWN,
                    site->result.set);
    else
        sets_add(&flow->sets, site->result.set, ANYWHERE);
}

void lose_call(struct points_to *flow, uint32_t id)
{
    const struct pointer_site *site = &flow->sites.items[id];
    for (uint32_t i = 0; i < site->argument_count; i++)
        sets_copy(&flow->sets, site_argument(flow, site, i).set, SET_ESCAPE);
    if (site->result.is_aggregate)
        sets_copy(&flow->sets, site->result.set, SET_ESCAPE);
    lose_result(flow, id);
}

/* As in a direct call, a standard class's method is trusted with its own object. A stream's is not, since
 * only a direct call asks for the mask. */
static void lose_bodiless_call(struct points_to *flow, uint32_t id, symbol_id symbol)
{
    unit_id unit = flow->linkage->symbols.items[symbol].unit;
    uint32_t class = symbol_decl(flow->linkage, symbol)->subject;
    if (flow->sites.items[id].argument_count == 1 &&
        class_has_role(flow->library, &flow->linkage->units[unit], class, ROLE_STANDARD) &&
        !class_inherits_role(flow->library, &flow->linkage->units[unit], class, ROLE_STREAM_BASE))
        lose_result(flow, id);
    else
        lose_call(flow, id);
}

/* Whether the next call assigns to what this one returns. */
static bool is_assigned_next(const struct points_to *flow, const struct pointer_site *site)
{
    definition_id definition = flow->frames.items[site->frame].definition;
    const struct unit *unit = definition_unit(flow->linkage, definition);
    const struct gim_node *statements = definition_part(flow, definition, FUNCTION_STATEMENTS);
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

static uint32_t frame_for_call(struct points_to *flow, const struct pointer_site *site, symbol_id symbol,
                               definition_id definition)
{
    struct pointer_frame caller = flow->frames.items[site->frame];
    for (uint32_t outer = site->frame; outer != NO_ID; outer = flow->frames.items[outer].parent)
        if (is_recursion(&flow->frames.items[outer], &caller, definition))
            return outer;
    struct definition where = flow->linkage->definitions.items[definition];
    bool is_users =
        !decl_is_system(&flow->linkage->units[where.unit], definition_decl(flow->linkage, definition));
    bool is_worth = (caller.is_users || caller.parent != NO_ID) &&
                    ((!caller.is_users && !is_users) ||
                     function_carries(flow->carriers, flow->linkage, where.unit, where.decl));
    if (!is_worth || (is_users && caller.users_depth >= DEEPEST_COPY) ||
        flow->copied_statements > MOST_COPIED_STATEMENTS)
        return shared_frame(flow, definition);
    flow->copied_statements += 1 + definition_part(flow, definition, FUNCTION_STATEMENTS)->operand_count;
    uint32_t id = new_frame(flow, definition, site->frame);
    struct pointer_frame *frame = &flow->frames.items[id];
    const struct unit *naming = &flow->linkage->units[flow->linkage->symbols.items[symbol].unit];
    frame->operation = is_users ? -1 : manager_operation(flow, site);
    frame->users_depth = (uint8_t)(caller.users_depth + is_users);
    frame->is_base_part =
        g_str_has_prefix(unit_string(naming, symbol_decl(flow->linkage, symbol)->name), "__ct_base");
    frame->is_overwritten =
        !is_users && (caller.is_users ? is_assigned_next(flow, site) : caller.is_overwritten);
    return id;
}

static void bind(struct points_to *flow, const struct pointer_site *site, uint32_t frame, bool skips_object)
{
    struct cell_reader reader = reader_of(flow, frame);
    definition_id definition = flow->frames.items[frame].definition;
    const struct gim_node *parameters = definition_part(flow, definition, FUNCTION_PARAMETERS);
    for (uint32_t i = skips_object; i < MAX(site->argument_count, parameters->operand_count); i++) {
        const struct gim_node *parameter = node_operand(reader.unit, parameters, i);
        if (parameter->op == OP_DECL)
            write_parameter(&reader, parameter, site_argument(flow, site, i));
        else
            sets_copy(&flow->sets, site_argument(flow, site, i).set, SET_ESCAPE);
    }
    if (returns_aggregate(flow, definition))
        sets_copy(&flow->sets, site->result.is_aggregate ? site->result.set : SET_UNKNOWN,
                  flow->frames.items[frame].result);
    else
        sets_copy(&flow->sets, flow->frames.items[frame].result, site->result.set);
}

static void pass_object(struct points_to *flow, uint32_t frame, uint32_t object)
{
    struct cell_reader reader = reader_of(flow, frame);
    const struct gim_node *parameters =
        definition_part(flow, flow->frames.items[frame].definition, FUNCTION_PARAMETERS);
    write_parameter(&reader, node_operand(reader.unit, parameters, 0), (struct operand){object, false});
}

/* `object`, unless NO_ID, is the set to pass as `this`. */
void call_symbol(struct points_to *flow, uint32_t id, symbol_id symbol, uint32_t object)
{
    struct pointer_site *site = &flow->sites.items[id];
    bool is_known = false;
    VEC_EACH (target, &site->targets)
        is_known |= target->symbol == symbol;
    if (!is_known) {
        id_vec definitions = {0};
        find_bodies(flow, symbol, &definitions);
        /* Nearly every site has one target, and a large program has millions of sites. */
        if (!site->targets.items)
            site->targets = (call_target_vec){g_new(struct call_target, 1), 0, 1};
        VEC_EACH (definition, &definitions) {
            vec_push(&site->targets,
                     (struct call_target){symbol, frame_for_call(flow, site, symbol, *definition)});
            bind(flow, site, vec_last(&site->targets).frame, object != NO_ID);
        }
        if (definitions.count == 0) {
            vec_push(&site->targets, (struct call_target){symbol, NO_ID});
            lose_bodiless_call(flow, id, symbol);
        }
        vec_free(&definitions);
    }
    VEC_EACH (target, &site->targets)
        if (target->symbol == symbol && target->frame != NO_ID && object != NO_ID)
            pass_object(flow, target->frame, object);
}

static void call_anything(struct points_to *flow, uint32_t id)
{
    struct pointer_site *site = &flow->sites.items[id];
    if (site->is_unknown)
        return;
    site->is_unknown = true;
    lose_call(flow, id);
    if (site->candidates != NO_ID && map_add(&flow->opened_sets, site->candidates))
        VEC_EACH (symbol, &flow->reach->targets.sets.items[site->candidates].symbols)
            open_symbol(flow, *symbol);
}

static bool is_candidate(const struct points_to *flow, const struct pointer_site *site, symbol_id symbol)
{
    return symbol != NO_ID &&
           (site->candidates == NO_ID || targets_contain(&flow->reach->targets, site->candidates, symbol));
}

static void notice_receiver(struct points_to *flow, uint32_t site, uint32_t location)
{
    struct dispatch dispatch = {site, location, sets_cell(&flow->sets, location, CELL_VTABLE)};
    vec_push(&flow->dispatches, dispatch);
    sets_rule(&flow->sets, dispatch.vtables, RULE_NOTIFY, flow->dispatches.count - 1, NOTICE_VTABLE);
}

/* A call that passes nothing but the object, as each owner's call of a destructor, needs one frame for it. */
static bool call_on_object(struct points_to *flow, struct dispatch dispatch, symbol_id symbol, uint32_t self)
{
    struct pointer_site *site = &flow->sites.items[dispatch.site];
    id_vec definitions = {0};
    find_bodies(flow, symbol, &definitions);
    definition_id definition = definitions.count == 1 ? definitions.items[0] : NO_ID;
    vec_free(&definitions);
    if (definition == NO_ID)
        return false;
    uint64_t key = map_pair(definition, dispatch.location);
    if (map_get(&flow->object_frames, key) == NO_ID)
        map_set(&flow->object_frames, key, frame_for_call(flow, site, symbol, definition));
    uint32_t frame = map_get(&flow->object_frames, key);
    bool is_known = false;
    VEC_EACH (target, &site->targets)
        is_known |= target->frame == frame && target->symbol == symbol;
    if (!is_known) {
        vec_push(&site->targets, (struct call_target){symbol, frame});
        bind(flow, site, frame, true);
    }
    pass_object(flow, frame, self);
    return true;
}

static void notice_vtable(struct points_to *flow, struct dispatch dispatch, uint32_t location)
{
    const struct pointer_object *vtable = location_object(&flow->sets, location);
    struct vtable_view view = {
        vtable->kind == OBJECT_VTABLE ? program_definition(flow->program, vtable->symbol) : NO_ID,
        (uint32_t)flow->sets.locations.items[location].offset};
    if (view.vtable == NO_ID) {
        sets_add(&flow->sets, SET_ESCAPE, dispatch.location);
        call_anything(flow, dispatch.site);
        return;
    }
    symbol_id symbol = targets_view_slot(&flow->reach->targets, view, flow->sites.items[dispatch.site].slot);
    if (!is_candidate(flow, &flow->sites.items[dispatch.site], symbol))
        return;
    /* A thunk moves `this` by an amount that the graph does not give. */
    struct pointee object = flow->sets.locations.items[dispatch.location];
    bool is_thunk = g_str_has_prefix(symbol_name(flow->linkage, symbol), "_ZT");
    uint32_t self = sets_of(&flow->sets, object.object, is_thunk ? ANY_OFFSET : object.offset);
    if (flow->sites.items[dispatch.site].argument_count > 1 || !call_on_object(flow, dispatch, symbol, self))
        call_symbol(flow, dispatch.site, symbol, self);
}

void notice(void *context, struct pointer_rule rule, uint32_t location)
{
    struct points_to *flow = context;
    struct pointer_object *object = location_object(&flow->sets, location);
    switch ((enum notice)rule.offset) {
    case NOTICE_CALLEE:
        if (location == ANYWHERE)
            call_anything(flow, rule.other);
        else if (object->kind == OBJECT_FUNCTION &&
                 is_candidate(flow, &flow->sites.items[rule.other], object->symbol))
            call_symbol(flow, rule.other, object->symbol, NO_ID);
        break;
    case NOTICE_RECEIVER: notice_receiver(flow, rule.other, location); break;
    case NOTICE_VTABLE: notice_vtable(flow, flow->dispatches.items[rule.other], location); break;
    case NOTICE_MOVED: move_std_function(flow, rule.other, location); break;
    case NOTICE_MASK: object->is_masked = true; break;
    case NOTICE_NULL:
        if (location == ANYWHERE || object->kind == OBJECT_NO_TARGET)
            empty_std_function(flow, rule.other);
        break;
    }
}

void call_virtual(struct points_to *flow, uint32_t site, uint32_t object, uint32_t slot)
{
    flow->sites.items[site].slot = slot;
    flow->sites.items[site].has_targets = true;
    sets_rule(&flow->sets, object, RULE_NOTIFY, site, NOTICE_RECEIVER);
}

static void read_direct_call(struct cell_reader *reader, uint32_t site, uint32_t callee)
{
    struct points_to *flow = reader->flow;
    symbol_id symbol = linkage_symbol(flow->linkage, reader->unit_index, callee);
    id_vec definitions = {0};
    find_bodies(flow, symbol, &definitions);
    if (definitions.count == 0) {
        read_bodiless_call(reader, site, callee);
    } else if (reader->is_users &&
               decl_is_system(definition_unit(flow->linkage, definitions.items[0]),
                              definition_decl(flow->linkage, definitions.items[0])) &&
               !function_carries(flow->carriers, flow->linkage, reader->unit_index, callee)) {
        open_symbol(flow, symbol);
        read_plain_call(reader, site);
    } else {
        flow->sites.items[site].has_targets = true;
        call_symbol(flow, site, symbol, NO_ID);
        read_std_function_call(reader, site, callee);
    }
    vec_free(&definitions);
}

void read_call(struct cell_reader *reader, uint32_t position, const struct gim_node *call)
{
    struct points_to *flow = reader->flow;
    const struct unit *unit = reader->unit;
    struct pointer_site site = {.frame = reader->frame,
                                .position = position,
                                .call = call,
                                .first_argument = flow->arguments.count,
                                .argument_count = call->operand_count - CALL_FIRST_ARGUMENT,
                                .candidates = NO_ID};
    for (uint32_t i = 0; i < site.argument_count; i++)
        vec_push(&flow->arguments, read_operand(reader, call_argument(unit, call, i)));
    site.result = read_result(reader, node_operand(unit, call, CALL_RESULT));
    uint32_t id = flow->sites.count;
    uint32_t callee = call_direct_callee(unit, call);
    const struct gim_node *pointer = node_operand(unit, call, CALL_CALLEE);
    if (!callee && pointer->op != OP_INTERNAL) {
        site.candidates = targets_of_call(&flow->reach->targets, reader->unit_index, call);
        site.has_targets = true;
    }
    vec_push(&flow->sites, site);
    if (callee)
        read_direct_call(reader, id, callee);
    else if (pointer->op == OP_INTERNAL && g_str_has_prefix(unit_string(unit, pointer->ref), "CO_"))
        lose_result(flow, id);
    else if (pointer->op == OP_INTERNAL)
        lose_call(flow, id);
    else if (pointer->op == OP_VIRTUAL)
        call_virtual(flow, id, site_argument(flow, &site, 0).set,
                     (uint32_t)node_integer(unit, node_operand(unit, pointer, 2)));
    else
        sets_rule(reader->sets, read_operand(reader, pointer).set, RULE_NOTIFY, id, NOTICE_CALLEE);
}
