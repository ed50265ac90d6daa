/* Whether a std::function is ever left without a target. If none that can get to a place is, then it does not
 * matter which of them the input chooses. The order of statements and the objects of a field are not told
 * apart. */
#include "analysis/input/network.h"

/* A wrapper, or a pointer to one. */
struct wrapper_place {
    definition_id function; /* NO_ID for a field */
    uint32_t id;            /* of the variable or field */
};

struct wrapper_search {
    struct input_analysis *analysis;
    VEC(struct wrapper_place) places;
    struct map seen;
};

bool is_wrapper(const struct data_body *body, type_id type)
{
    return class_has_role(body->bodies->callees.library, body->unit, type, ROLE_FUNCTION_WRAPPER);
}

/* The type of what a call constructs or assigns a wrapper from; 0 if it does neither. */
static type_id wrapped_type(const struct data_body *body, uint32_t position)
{
    const struct unit *unit = body->unit;
    const struct gim_node *call = body_statement(body, position);
    const struct gim_decl *callee = &unit->decls[call_direct_callee(unit, call)];
    if (call_argument_count(call) != 2 ||
        !is_wrapper(body, type_pointee(unit, call_parameter_type(unit, call, 0))) ||
        !((callee->flags & DECL_IS_CONSTRUCTOR) ||
          g_str_has_prefix(unit_string(unit, callee->name), "operator=")))
        return 0;
    type_id type = call_parameter_type(unit, call, 1);
    return type_pointee(unit, type) ? type_pointee(unit, type) : type;
}

bool gives_target(const struct data_body *body, uint32_t position)
{
    type_id type = wrapped_type(body, position);
    unsigned kind = type_resolved(body->unit, type)->kind;
    return kind == TYPE_FUNCTION || (kind == TYPE_STRUCT && !is_wrapper(body, type));
}

/* Like those below, it returns false if an empty wrapper may come from there. */
static bool add_place(struct wrapper_search *search, const struct data_body *body, struct cell_path path)
{
    if (path.variable == NO_ID || path.level > 0)
        return false;
    struct wrapper_place place = {path.field == NO_ID ? body->definition : NO_ID,
                                  path.field == NO_ID ? path.variable : path.field};
    uint64_t key = map_pair(place.function, place.id);
    if (map_get(&search->analysis->filled_wrappers, key) == NO_ID && map_add(&search->seen, key))
        vec_push(&search->places, place);
    return path.field != NO_ID ||
           (path.variable != RESULT_VARIABLE && body->variables.items[path.variable].global == NO_ID);
}

/* Whether one side of a branch is that of `if (wrapper)`. */
static bool finds_target(const struct data_body *body, const struct cfg_block *branch, bool is_taken,
                         variable_id wrapper)
{
    const struct unit *unit = body->unit;
    bool is_negated = false;
    struct cell_path tested = storage_of(
        body, plain_value(body, node_operand(unit, &unit->nodes[branch->terminator], 0), &is_negated));
    if (tested.variable == NO_ID || tested.field != NO_ID || is_negated == is_taken)
        return false;
    const uint32_t *first = &body->first_stores[variable_cell(tested.variable)];
    if (first[1] != first[0] + 1 || body->stores.items[*first].kind != STORE_RESULT)
        return false;
    uint32_t position = body->stores.items[*first].position;
    struct cell_path object = storage_of(body, call_argument(unit, body_statement(body, position), 0));
    return body_callee(body, position)->flow == FLOW_MEASURES && object.variable == wrapper &&
           object.field == NO_ID;
}

/* Only one that cannot change after the test counts. */
static bool is_tested(const struct data_body *body, uint32_t position, struct cell_path path)
{
    const struct control *control = &body->control;
    if (path.variable == NO_ID || path.field != NO_ID)
        return false;
    type_id type = body->unit->decls[body->variables.items[path.variable].decl].type;
    if (type_resolved(body->unit, type)->kind != TYPE_REFERENCE || points_to_mutable(body->unit, type))
        return false;
    for (block_id block = control->blocks[position]; block != NO_ID;
         block = control->dominators.immediate[block]) {
        block_id above = control->dominators.immediate[block];
        const struct cfg_block *branch = above == NO_ID ? NULL : &control->cfg.blocks.items[above];
        if (branch && branch->end == END_IF && control_decides(control, above, block) &&
            finds_target(body, branch, cfg_successor(&control->cfg, branch, 0) == block, path.variable))
            return true;
    }
    return false;
}

static bool add_value(struct wrapper_search *search, const struct data_body *body, uint32_t position,
                      const struct gim_node *value)
{
    struct cell_path path = storage_of(body, value);
    return is_tested(body, position, path) || add_place(search, body, path);
}

static bool add_argument(struct wrapper_search *search, const struct data_body *body, uint32_t position,
                         uint32_t index)
{
    return add_value(search, body, position,
                     call_argument(body->unit, body_statement(body, position), index));
}

static bool add_parameters(struct wrapper_search *search, const struct data_body *body,
                           const struct cell_store *store)
{
    const struct gim_node *call = body_statement(body, store->position);
    if (!points_to_mutable(body->unit, call_parameter_type(body->unit, call, store->argument)))
        return true;
    VEC_EACH (definition, &body_callee(body, store->position)->bodies) {
        const struct data_body *callee = data_body_get(body->bodies, *definition);
        if (1 + store->argument >= callee->variables.count ||
            !add_place(search, callee, (struct cell_path){1 + store->argument, NO_ID, 0}))
            return false;
    }
    return true;
}

static bool follow_store(struct wrapper_search *search, const struct data_body *body,
                         const struct cell_store *store)
{
    const struct unit *unit = body->unit;
    const struct gim_node *statement = body_statement(body, store->position);
    bool passes_on = statement->op == OP_CALL && body_callee(body, store->position)->flow == FLOW_PASSES;
    switch (store->kind) {
    case STORE_VALUE: return add_value(search, body, store->position, node_operand(unit, statement, 1));
    case STORE_RESULT: return passes_on && add_argument(search, body, store->position, 0);
    case STORE_BY_LIBRARY:
        return store->argument == 0 && (gives_target(body, store->position) ||
                                        (is_wrapper(body, wrapped_type(body, store->position)) &&
                                         add_argument(search, body, store->position, 1)));
    case STORE_BY_CALLEE: return add_parameters(search, body, store);
    case STORE_BY_ALIAS:
        /* A copy of a wrapper is a wrapper of its own. */
        if (statement->op == OP_CALL && wrapped_type(body, store->position))
            return true;
        return !points_to_mutable(unit, node_operand(unit, statement, 0)->type) ||
               add_place(search, body, store->alias);
    case STORE_IN_CALL: return true;
    case STORE_UNSEEN: break;
    }
    return false;
}

static bool follow_field(struct wrapper_search *search, field_id field)
{
    struct input_analysis *analysis = search->analysis;
    use_index_find_writers(&analysis->uses, &analysis->bodies);
    MULTIMAP_EACH (at, &analysis->uses.writers, map_pair(NO_ID, field)) {
        const struct data_body *body =
            data_body_get(&analysis->bodies, multimap_value(&analysis->uses.writers, at));
        VEC_EACH (store, &body->stores)
            if (store->storage.field == field && !follow_store(search, body, store))
                return false;
    }
    return true;
}

static bool follow_callers(struct wrapper_search *search, definition_id function, uint32_t parameter)
{
    struct input_analysis *analysis = search->analysis;
    use_index_find_callers(&analysis->uses, &analysis->bodies);
    bool is_called = false;
    ADJACENCY_EACH (id, &analysis->uses.callers, function) {
        struct call_position call = analysis->uses.calls.items[*id];
        const struct data_body *caller = data_body_get(&analysis->bodies, call.function);
        const struct data_callee *callee = body_callee(caller, call.position);
        is_called = true;
        if (!ids_contain(&callee->bodies, function) ||
            !add_argument(search, caller, call.position, parameter))
            return false;
    }
    return is_called && map_get(&analysis->uses.called_outside, function) == NO_ID;
}

static bool follow_place(struct wrapper_search *search, struct wrapper_place place)
{
    if (place.function == NO_ID)
        return follow_field(search, place.id);
    const struct data_body *body = data_body_get(&search->analysis->bodies, place.function);
    const uint32_t *first = &body->first_stores[variable_cell(place.id)];
    for (uint32_t i = first[0]; i < first[1]; i++)
        if (!follow_store(search, body, &body->stores.items[i]))
            return false;
    uint32_t parameter = body->variables.items[place.id].parameter;
    return parameter == NO_ID || follow_callers(search, place.function, parameter);
}

bool wrapper_may_be_empty(struct asking asking, uint32_t position)
{
    struct wrapper_search search = {.analysis = asking.analysis};
    /* A library's client may pass any, and store in any field that it can see. */
    bool is_filled = asking.analysis->reach->targets.program->main != NO_ID &&
                     add_argument(&search, asking.body, position, 0);
    for (uint32_t i = 0; is_filled && i < search.places.count; i++)
        is_filled = follow_place(&search, search.places.items[i]);
    for (uint32_t i = 0; is_filled && i < search.places.count; i++)
        map_add(&asking.analysis->filled_wrappers,
                map_pair(search.places.items[i].function, search.places.items[i].id));
    vec_free(&search.places);
    map_free(&search.seen);
    return !is_filled;
}
