/* What passes through a call: by the answers for the user's bodies, and by the roles of a library's. */
#include "analysis/input/network.h"
#include "graph/abi.h"

static const struct gim_node *argument_at(struct asking asking, uint32_t position, uint32_t index)
{
    return call_argument(asking.body->unit, body_statement(asking.body, position), index);
}

static void depend_on_given(struct asking asking, uint32_t position, uint32_t left_out, uint32_t time)
{
    network_depend(asking.analysis, asking.user,
                   (struct question){ASK_GIVEN, .function = asking.body->definition, .a = position,
                                     .b = left_out, .c = time},
                   BIND_SAME);
}

static uint32_t parameter_count(const struct data_body *body)
{
    return function_part(body->unit, body->decl, FUNCTION_PARAMETERS)->operand_count;
}

static void depend_on_callee(struct asking asking, struct link link, const struct data_body *callee,
                             struct cell_path storage, struct question how)
{
    network_link(asking.analysis, network_ask(asking.analysis, cell_question(callee, storage, how, NO_ID)),
                 link);
}

static void depend_on_returned(struct asking asking, struct link link, definition_id definition,
                               depth_mask depths)
{
    const struct data_body *callee = data_body_get(&asking.analysis->bodies, definition);
    DEPTH_EACH (depth, depths)
        depend_on_callee(asking, link, callee, (struct cell_path){RESULT_VARIABLE, NO_ID, 0},
                         (struct question){.view = VIEW_VALUE, .depth = depth});
}

/* What a callback returns, and what it stores through its parameters, goes back into the library. */
static void depend_on_callback(struct asking asking, struct link link, definition_id definition)
{
    if (definition_decl(asking.body->bodies->linkage, definition)->flags & DECL_IS_CONSTRUCTOR)
        return;
    const struct data_body *callback = data_body_get(&asking.analysis->bodies, definition);
    depend_on_returned(asking, link, definition, ALL_DEPTHS);
    for (variable_id id = 1; id <= parameter_count(callback); id++)
        DEPTH_EACH (depth, ALL_DEPTHS - 1)
            if (points_to_mutable(callback->unit,
                                  callback->unit->decls[callback->variables.items[id].decl].type))
                depend_on_callee(asking, link, callback, (struct cell_path){id, NO_ID, 0},
                                 (struct question){.view = VIEW_OUTSIDE, .depth = depth, .floor = 1});
}

static void depend_on_source(struct asking asking, uint32_t position)
{
    const struct data_body *body = asking.body;
    const struct data_callee *callee = body_callee(body, position);
    struct input_origin origin = {ORIGIN_CALL, body->definition, body_statement(body, position)->location,
                                  callee->source};
    if (symbol_has_role(body->bodies->callees.library, body->bodies->linkage, callee->source,
                        ROLE_REPORTS_STATUS))
        doubt_at(asking, position);
    else if (callee->source != NO_ID)
        network_decide(asking.analysis, asking.user, origin,
                       callee->flow == FLOW_READS ? EVIDENCE_DOUBT : EVIDENCE_SURE);
    if (callee->is_open)
        doubt_at(asking, position);
    origin.symbol = callee->clock;
    if (callee->clock != NO_ID)
        network_decide(asking.analysis, asking.user, origin, EVIDENCE_CLOCK);
}

void expand_given(struct asking asking, struct question question)
{
    const struct data_body *body = asking.body;
    const struct gim_node *call = body_statement(body, question.a);
    const struct data_callee *callee = body_callee(body, question.a);
    depend_on_source(asking, question.a);
    for (uint32_t i = 0; i < call_argument_count(call); i++) {
        const struct gim_node *argument = call_argument(body->unit, call, i);
        if (i == question.b)
            continue;
        depend_on_value(asking, argument, ALL_DEPTHS, question.c);
        type_id pointee = type_pointee(body->unit, argument->type);
        /* Code that is not C++ reads an object's fields without the help of its members. */
        if (!callee->is_standard && callee->callbacks.count == 0)
            depend_on_fields(asking, storage_of(body, argument).variable, pointee ? pointee : argument->type,
                             question.c, 0);
    }
    VEC_EACH (callback, &callee->callbacks)
        depend_on_callback(asking,
                           (struct link){asking.user, BIND_CALLBACK, question.a, question.c, NO_ID, NO_ID},
                           *callback);
}

static void depend_on_lookup(struct asking asking, uint32_t position)
{
    uint32_t now = asking.body->control.times[position];
    /* A key that is missing has the value of one that was only looked up. */
    depend_on_value(asking, argument_at(asking, position, 0),
                    body_callee(asking.body, position)->inserts_key ? 1 : OBJECT_SHAPE, now);
    depend_on_given(asking, position, 0, now);
}

static void depend_on_library_result(struct asking asking, struct link link, depth_mask depths)
{
    const struct data_body *body = asking.body;
    const struct gim_node *object = argument_at(asking, link.position, 0);
    type_id type = node_operand(body->unit, body_statement(body, link.position), CALL_RESULT)->type;
    bool refers = type_refers(&body->bodies->fields, body->unit_index, type);
    switch (body_callee(body, link.position)->flow) {
    case FLOW_NONE:
    case FLOW_MAKES: break;
    case FLOW_PASSES: depend_on_value(asking, object, depths, link.time); break;
    case FLOW_MEASURES: depend_on_lookup(asking, link.position); break;
    case FLOW_ADDS:
    case FLOW_ACCESSES:
        depend_on_lookup(asking, link.position);
        depths = refers ? depths : ALL_DEPTHS;
        if (body_callee(body, link.position)->inserts_key)
            depths &= ~1U;
        depend_on_value(asking, object, depths_shifted(depths, 1), link.time);
        break;
    case FLOW_READS:
    case FLOW_MIXES: depend_on_given(asking, link.position, NO_ID, link.time); break;
    }
}

/* Which function an indirect call runs. */
static void depend_on_target(struct asking asking, uint32_t position)
{
    const struct data_body *body = asking.body;
    depend_on_value(asking, node_operand(body->unit, body_statement(body, position), CALL_CALLEE), 1,
                    body->control.times[position]);
}

void depend_on_result(struct asking asking, struct link link, depth_mask depths)
{
    const struct data_callee *callee = body_callee(asking.body, link.position);
    depend_on_library_result(asking, link, depths);
    depend_on_target(asking, link.position);
    VEC_EACH (definition, &callee->bodies)
        depend_on_returned(asking, link, *definition, depths);
}

void depend_on_library_store(struct asking asking, const struct cell_store *store, depth_mask depths)
{
    const struct data_body *body = asking.body;
    uint32_t now = body->control.times[store->position];
    const struct data_callee *callee = body_callee(body, store->position);
    /* A key that a look-up inserts changes no value. Whoever reads the keys asks for the map's shape. */
    if (callee->inserts_key && !(depths & 1))
        return;
    depend_on_value(asking, argument_at(asking, store->position, store->argument), 1, now);
    /* A container's size does not depend on what is added to it, nor a wrapper's having a target on which. */
    if (depths != 1 || (callee->flow != FLOW_ADDS && !gives_target(body, store->position)))
        depend_on_given(asking, store->position, store->argument, now);
}

void depend_on_callee_stores(struct asking asking, struct link link, uint32_t argument, struct question how)
{
    link.binding = BIND_CALL;
    how.view = VIEW_OUTSIDE;
    VEC_EACH (definition, &body_callee(asking.body, link.position)->bodies) {
        const struct data_body *callee = data_body_get(&asking.analysis->bodies, *definition);
        if (argument < parameter_count(callee))
            depend_on_callee(asking, link, callee, (struct cell_path){1 + argument, NO_ID, 0}, how);
    }
}

static void depend_on_fields_of(struct asking asking, struct link link, definition_id definition,
                                struct question how)
{
    const struct data_body *callee = data_body_get(&asking.analysis->bodies, definition);
    for (variable_id id = RESULT_VARIABLE; id <= parameter_count(callee); id++) {
        const struct data_variable *variable = &callee->variables.items[id];
        type_id type = variable->decl
                           ? callee->unit->decls[variable->decl].type
                           : type_resolved(callee->unit, callee->unit->decls[callee->decl].type)->target;
        if (variable->group == id && type_leads_to_fields(&callee->bodies->fields, callee->unit_index, type))
            depend_on_callee(asking, link, callee, (struct cell_path){id, how.b, 0}, how);
    }
}

void depend_on_callee_fields(struct asking asking, struct link link, struct question how)
{
    const struct data_callee *callee = body_callee(asking.body, link.position);
    how.view = VIEW_OUTSIDE;
    VEC_EACH (definition, &callee->bodies)
        depend_on_fields_of(asking, link, *definition, how);
    link.binding = BIND_CALLBACK;
    VEC_EACH (definition, &callee->callbacks)
        depend_on_fields_of(asking, link, *definition, how);
}

void expand_throw(struct asking asking, uint32_t position)
{
    const struct data_body *body = asking.body;
    const struct gim_node *call = body_statement(body, position);
    if (call->op != OP_CALL) {
        doubt_at(asking, position);
        return;
    }
    enum data_flow flow = body_callee(body, position)->flow;
    const struct gim_node *object = argument_at(asking, position, 0);
    uint32_t now = body->control.times[position];
    if (call->flags & NODE_IS_NORETURN)
        depend_on_nearest(asking, position);
    else if (flow == FLOW_MEASURES || flow == FLOW_ACCESSES)
        depend_on_lookup(asking, position);
    else if (flow == FLOW_ADDS) /* Only the making of the element can fail. */
        depend_on_given(asking, position, 0, now);
    else if (!is_wrapper(body, type_pointee(body->unit, object->type)))
        depend_on_given(asking, position, NO_ID, now);
    else if (wrapper_may_be_empty(asking, position))
        depend_on_value(asking, object, OBJECT_SHAPE, now);
}

static bool is_in_try(const struct control *control, uint32_t position, scope_id try)
{
    block_id block = control->blocks[position];
    scope_id scope = block == NO_ID ? NO_ID : control->cfg.blocks.items[block].scope;
    while (scope != NO_ID && scope > try)
        scope = control->cfg.scopes.items[scope].parent;
    return scope == try;
}

static void depend_on_raises_of(struct asking asking, const id_vec *callees, enum link_binding binding,
                                uint32_t position)
{
    struct link link = {asking.user, binding, position, asking.body->control.times[position], NO_ID, NO_ID};
    VEC_EACH (callee, callees)
        network_link(asking.analysis,
                     network_ask(asking.analysis,
                                 (struct question){ASK_RAISES, .function = *callee, .a = NO_ID, .b = NO_ID}),
                     link);
}

/* Types and inner handlers are not looked at, so any exception counts. Each question adds one call to
 * the one before it. */
void expand_raises(struct asking asking, scope_id try, uint32_t time)
{
    const struct data_body *body = asking.body;
    for (uint32_t position = MIN(time, body_length(body)); position-- > 0;) {
        const struct gim_node *call = body_statement(body, position);
        if (call->op != OP_CALL || (call->flags & NODE_IS_NOTHROW) ||
            body->control.blocks[position] == NO_ID ||
            (try != NO_ID && !is_in_try(&body->control, position, try)))
            continue;
        const struct data_callee *callee = body_callee(body, position);
        if (callee->may_fail)
            expand_throw(asking, position);
        depend_on_raises_of(asking, &callee->bodies, BIND_CALL, position);
        depend_on_raises_of(asking, &callee->callbacks, BIND_CALLBACK, position);
        depend_on_raises(asking, try, position);
        return;
    }
}

/* One of the group that the call's objects are all in, or NO_ID. Counts them too. */
static variable_id call_holder(const struct data_body *body, const struct gim_node *call, uint32_t *count)
{
    variable_id holder = NO_ID;
    *count = 0;
    for (uint32_t i = 0; i < call_argument_count(call); i++) {
        const struct gim_node *argument = call_argument(body->unit, call, i);
        if (type_leads_to_fields(&body->bodies->fields, body->unit_index, argument->type)) {
            holder = MIN(holder, storage_of(body, argument).variable);
            ++*count;
        }
    }
    return holder;
}

/* The callee may read by one parameter what it has stored by another, and a callback may run again. */
static void bind_field(struct asking asking, struct link link, struct demand demand)
{
    const struct data_body *body = asking.body;
    uint32_t holders;
    variable_id holder = call_holder(body, body_statement(body, link.position), &holders);
    if (link.binding == BIND_CALL)
        holder = storage_of(body, argument_at(asking, link.position, demand.slot)).variable;
    uint32_t time = demand.depth ? link.time : body->control.times[link.position];
    if (holders > 1 || link.binding == BIND_CALLBACK)
        time = MAX(time, link.position + 1);
    depend_on_storage(asking, (struct cell_path){holder, demand.field, 0}, 1U << demand.depth, time);
}

/* The library makes the place for a new object, and keeps a lambda as it was given. */
static bool is_own_object(const struct linkage *linkage, definition_id callback, uint32_t slot)
{
    const struct unit *unit = definition_unit(linkage, callback);
    decl_id decl = linkage->definitions.items[callback].decl;
    const struct gim_node *first = node_operand(unit, function_part(unit, decl, FUNCTION_PARAMETERS), 0);
    return slot == 0 && ((unit->decls[decl].flags & DECL_IS_CONSTRUCTOR) ||
                         abi_is(unit_string(unit, unit->decls[first->ref].name), ABI_CLOSURE));
}

static void bind_control(struct asking asking, struct link link, definition_id callee, bool is_own)
{
    const struct data_body *body = asking.body;
    if (is_own && (definition_decl(body->bodies->linkage, callee)->flags & DECL_IS_CONSTRUCTOR))
        return;
    struct cell_path object = storage_of(body, argument_at(asking, link.position, 0));
    depend_on_control(asking, link.position, link.store,
                      is_own && object.variable != NO_ID && object.field == NO_ID &&
                          body->variables.items[object.variable].is_own_object);
    depend_on_target(asking, link.position);
    if (link.binding == BIND_CALLBACK)
        depend_on_given(asking, link.position, NO_ID, body->control.times[link.position]);
}

static void bind_result(struct asking asking, struct link link, struct demand demand)
{
    const struct data_body *body = asking.body;
    struct question user = asking.analysis->answers.items[asking.user].question;
    struct question how = {.view =
                               user.kind == ASK_CELL && user.view < VIEW_OUTSIDE ? VIEW_STORES : VIEW_OUTSIDE,
                           .depth = (uint8_t)demand.depth,
                           .floor = (uint8_t)demand.floor};
    link.binding = BIND_ALIAS;
    depend_on_stores_through(
        asking, storage_of(body, node_operand(body->unit, body_statement(body, link.position), CALL_RESULT)),
        how, link);
}

void bind_demand(struct asking asking, struct link link, definition_id callee, struct demand demand)
{
    const struct data_body *body = asking.body;
    uint32_t now = body->control.times[link.position];
    if (demand.slot == SLOT_NEAREST) {
        depend_on_nearest(asking, link.position);
        depend_on_target(asking, link.position);
        if (link.binding == BIND_CALLBACK)
            depend_on_given(asking, link.position, NO_ID, now);
    } else if (demand.slot == SLOT_CONTROL || demand.slot == SLOT_OWN_CONTROL) {
        bind_control(asking, link, callee, demand.slot == SLOT_OWN_CONTROL);
    } else if (demand.slot == SLOT_SETTING) {
        if (link.binding == BIND_CALL)
            depend_on_setting(asking, link.position, demand.depth);
    } else if (demand.slot == SLOT_RESULT) {
        bind_result(asking, link, demand);
    } else if (demand.field != NO_ID) {
        bind_field(asking, link, demand);
    } else if (link.binding == BIND_CALL) {
        depend_on_value(asking, argument_at(asking, link.position, demand.slot), 1U << demand.depth,
                        demand.depth ? link.time : now);
    } else if (!is_own_object(body->bodies->linkage, callee, demand.slot)) {
        depend_on_given(asking, link.position, NO_ID, now);
    }
}

void expand_at_call(struct asking asking, struct question question)
{
    const struct data_body *body = asking.body;
    const struct data_callee *callee =
        body_statement(body, question.a)->op == OP_CALL ? body_callee(body, question.a) : NULL;
    bool is_direct = callee && ids_contain(&callee->bodies, question.c);
    if (!is_direct && (!callee || callee->flow == FLOW_NONE)) {
        doubt_at(asking, question.a);
        return;
    }
    struct link link = {asking.user, is_direct ? BIND_CALL : BIND_CALLBACK,
                        question.a,  body->control.times[question.a],
                        NO_ID,       NO_ID};
    bind_demand(asking, link, question.c, asking.analysis->demands.items[question.b]);
}
