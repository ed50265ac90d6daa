/* Lists what each statement of a function may store to. */
#include "analysis/input/body.h"
#include "graph/abi.h"

static struct cell_path deeper(struct cell_path storage, int levels)
{
    storage.level += levels;
    return storage;
}

static void add_store(struct data_body *body, struct cell_path storage, uint32_t position,
                      enum store_kind kind, uint32_t argument)
{
    if (storage.variable != NO_ID)
        vec_push(&body->stores, (struct cell_store){storage, position, kind, argument, {NO_ID, NO_ID, 0}});
}

static void add_alias(struct data_body *body, struct cell_path original, struct cell_path copy,
                      uint32_t position)
{
    if (original.variable != NO_ID && copy.variable != NO_ID)
        vec_push(&body->stores, (struct cell_store){original, position, STORE_BY_ALIAS, NO_ID, copy});
}

static bool refers(const struct data_body *body, type_id type)
{
    return type_refers(&body->bodies->fields, body->unit_index, type);
}

static void add_assignment(struct data_body *body, uint32_t position)
{
    const struct unit *unit = body->unit;
    const struct gim_node *target = node_operand(unit, body_statement(body, position), 0);
    const struct gim_node *value = node_operand(unit, body_statement(body, position), 1);
    if (target->op == OP_FIELD &&
        abi_is(unit_string(unit, unit->members[target->ref].name), ABI_VTABLE_POINTER))
        return;
    add_store(body, storage_of(body, target), position, STORE_VALUE, NO_ID);
    if (refers(body, target->type))
        add_alias(body, storage_of(body, value), storage_of(body, target), position);
    /* Whoever owns the place that the address is put in may store through it. Fields are found without help.
     */
    struct cell_path place = storage_of(body, target);
    type_id pointee = type_pointee(unit, target->type);
    if (place.field == NO_ID && place.level > 0 && points_to_mutable(unit, target->type) &&
        (!type_leads_to_fields(&body->bodies->fields, body->unit_index, pointee) ||
         class_has_role(body->bodies->fields.library, unit, pointee, ROLE_STANDARD)))
        add_store(body, deeper(storage_of(body, value), 1), position, STORE_UNSEEN, NO_ID);
}

static void add_return(struct data_body *body, uint32_t position)
{
    const struct gim_node *statement = body_statement(body, position);
    const struct gim_node *value = node_operand(body->unit, statement, 0);
    struct cell_path result = {RESULT_VARIABLE, NO_ID, 0};
    int level = returned_level(body, statement);
    add_store(body, result, position, STORE_VALUE, NO_ID);
    if (refers(body, level ? type_pointee(body->unit, value->type) : value->type))
        add_alias(body, deeper(storage_of(body, value), level), result, position);
}

bool points_to_mutable(const struct unit *unit, type_id type)
{
    return type_pointee(unit, type) && !reach_function_pointee(unit, type) &&
           !(type_qualifiers(unit, type_resolved(unit, type)->target) & TYPE_IS_CONST);
}

/* Whether a library's function may store through an argument. */
static bool may_change(const struct data_body *body, const struct data_callee *callee,
                       const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = body->unit;
    type_id type = call_parameter_type(unit, call, index);
    bool is_object = callee->is_method && index == 0;
    if (callee->flow != FLOW_MIXES)
        return is_object && (callee->flow == FLOW_ADDS || callee->inserts_key);
    if (index >= type_resolved(unit, call->type)->member_count && !callee->fills_arguments &&
        callee->source == NO_ID)
        return false;
    if (callee->is_method && callee->is_standard && !is_object && !callee->fills_arguments)
        return false;
    /* An iterator is passed by value. */
    return type_pointee(unit, type)
               ? points_to_mutable(unit, type)
               : refers(body, type) && !type_pointee(unit, call_argument(unit, call, index)->type);
}

/* Where an object such as a smart pointer gets its target from. */
static void add_kept_pointer(struct data_body *body, const struct data_callee *callee, uint32_t position,
                             uint32_t index)
{
    const struct unit *unit = body->unit;
    const struct gim_node *call = body_statement(body, position);
    type_id class = type_pointee(unit, call_parameter_type(unit, call, 0));
    type_id type = call_parameter_type(unit, call, index);
    bool is_reference = type_resolved(unit, type)->kind == TYPE_REFERENCE;
    if (!refers(body, is_reference ? type_pointee(unit, type) : type) ||
        (callee->flow != FLOW_ADDS && !refers(body, class)))
        return;
    add_alias(body, deeper(storage_of(body, call_argument(unit, call, index)), is_reference),
              deeper(storage_of(body, call_argument(unit, call, 0)), callee->flow == FLOW_ADDS ? 2 : 1),
              position);
}

/* How much deeper than an argument a library's result may lead to the same memory; -1 if it does not. */
static int result_level(const struct data_body *body, const struct data_callee *callee,
                        const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = body->unit;
    type_id type = call_parameter_type(unit, call, index);
    type_id pointee = type_pointee(unit, type);
    type_id result = type_resolved(unit, call->type)->target;
    if (callee->flow == FLOW_ACCESSES || callee->flow == FLOW_ADDS || callee->flow == FLOW_PASSES)
        return index > 0 ? -1 : callee->flow != FLOW_PASSES;
    if (callee->flow == FLOW_MEASURES || callee->flow == FLOW_MAKES || (callee->is_method && index > 0) ||
        !refers(body, type))
        return -1;
    /* An iterator is made from another, or from its container. */
    if (pointee && type_is_class(type_resolved(unit, result)))
        return points_to_mutable(unit, type) || refers(body, pointee) ? type_is_class(&unit->types[pointee])
                                                                      : -1;
    if (pointee && !points_to_mutable(unit, type))
        return -1;
    return callee->is_method && type_pointee(unit, result) != pointee;
}

static void add_library_stores(struct data_body *body, const struct data_callee *callee, uint32_t position)
{
    const struct unit *unit = body->unit;
    const struct gim_node *call = body_statement(body, position);
    const struct gim_node *result = node_operand(unit, call, CALL_RESULT);
    struct cell_path returned =
        refers(body, result->type) ? storage_of(body, result) : (struct cell_path){NO_ID, NO_ID, 0};
    for (uint32_t i = 0; i < call_argument_count(call); i++) {
        struct cell_path argument = storage_of(body, call_argument(unit, call, i));
        bool is_changed = may_change(body, callee, call, i);
        if (is_changed)
            add_store(body, deeper(argument, 1), position, STORE_BY_LIBRARY, i);
        if (callee->writes_later && points_to_mutable(unit, call_parameter_type(unit, call, i)))
            add_store(body, deeper(argument, 1), position, STORE_UNSEEN, i);
        if (i > 0 && may_change(body, callee, call, 0) && callee->is_method)
            add_kept_pointer(body, callee, position, i);
        for (int level = -1; callee->stands_for_arguments && level <= 0; level++)
            add_alias(body, argument, deeper(returned, level), position);
        int level = result_level(body, callee, call, i);
        if (level >= 0)
            add_alias(body, deeper(argument, level), returned, position);
    }
}

static void add_call(struct data_body *body, uint32_t position)
{
    const struct unit *unit = body->unit;
    const struct gim_node *call = body_statement(body, position);
    const struct data_callee *callee = body_callee(body, position);
    const struct gim_node *result = node_operand(unit, call, CALL_RESULT);
    add_store(body, storage_of(body, result), position, STORE_RESULT, NO_ID);
    if (callee->flow != FLOW_NONE)
        add_library_stores(body, callee, position);
    variable_id holder = type_leads_to_fields(&body->bodies->fields, body->unit_index, result->type)
                             ? storage_of(body, result).variable
                             : NO_ID;
    for (uint32_t i = 0; i < call_argument_count(call); i++) {
        const struct gim_node *argument = call_argument(unit, call, i);
        if (callee->bodies.count && refers(body, argument->type))
            add_store(body, storage_of(body, argument), position, STORE_BY_CALLEE, i);
        if (type_leads_to_fields(&body->bodies->fields, body->unit_index, argument->type))
            holder = MIN(holder, storage_of(body, argument).variable);
    }
    if (callee->bodies.count || callee->callbacks.count)
        add_store(body, (struct cell_path){holder, NO_ID, 0}, position, STORE_IN_CALL, NO_ID);
}

/* Through its copy, a pointer is followed for as long as the copy is. */
static void extend_lifetimes(struct data_body *body)
{
    struct adjacency originals = {0};
    id_vec pending = {0};
    struct data_variable *variables = body->variables.items;
    VEC_EACH (store, &body->stores) {
        struct cell_path copy = store->alias;
        if (store->kind == STORE_BY_CALLEE) {
            const struct gim_node *result =
                node_operand(body->unit, body_statement(body, store->position), CALL_RESULT);
            bool is_kept = body_callee(body, store->position)->is_constructor;
            copy = is_kept                      ? (struct cell_path){RESULT_VARIABLE, NO_ID, 0}
                   : refers(body, result->type) ? storage_of(body, result)
                                                : copy;
        }
        if (copy.variable == NO_ID || store->storage.field != NO_ID || store->storage.level < 0)
            continue;
        variable_id from = copy.field == NO_ID ? copy.variable : RESULT_VARIABLE;
        adjacency_add(&originals, from, store->storage.variable);
        vec_push(&pending, from);
    }
    adjacency_index(&originals, body->variables.count);
    while (pending.count) {
        variable_id copy = vec_pop(&pending);
        ADJACENCY_EACH (original, &originals, copy)
            if (variables[*original].lifetime < variables[copy].lifetime) {
                variables[*original].lifetime = variables[copy].lifetime;
                vec_push(&pending, *original);
            }
    }
    vec_free(&pending);
    adjacency_free(&originals);
}

static void sort_by_cell(struct data_body *body)
{
    struct adjacency by_cell = {0};
    for (uint32_t i = 0; i < body->stores.count; i++)
        adjacency_add(&by_cell, store_cell(body, &body->stores.items[i]), i);
    adjacency_index(&by_cell, 2 * body->variables.count);
    struct cell_store *sorted = g_new(struct cell_store, body->stores.count);
    for (uint32_t i = 0; i < body->stores.count; i++)
        sorted[i] = body->stores.items[by_cell.targets.items[i]];
    g_free(body->stores.items);
    body->stores.items = sorted;
    body->stores.capacity = body->stores.count;
    body->first_stores = g_steal_pointer(&by_cell.starts);
    adjacency_free(&by_cell);
}

void find_stores(struct data_body *body)
{
    for (uint32_t position = 0; position < body_length(body); position++) {
        enum gim_op op = body_statement(body, position)->op;
        if (op == OP_ASSIGN)
            add_assignment(body, position);
        else if (op == OP_CALL)
            add_call(body, position);
        else if (op == OP_RETURN)
            add_return(body, position);
    }
    extend_lifetimes(body);
    sort_by_cell(body);
}
