/* The string literals that a value may be made from, whatever the order of the statements. */
#include "analysis/input/network.h"

struct literal_search {
    struct input_analysis *analysis;
    struct names *found;
    struct map seen; /* by function and variable, or by NO_ID and field */
};

const char *node_literal(const struct unit *unit, const struct gim_node *node)
{
    if (node->op != OP_STRING)
        return NULL;
    const struct gim_type *element = type_resolved(unit, type_resolved(unit, node->type)->target);
    return element->bits == CHAR_BIT ? unit_string(unit, node->ref) : NULL;
}

static void search_initialiser(struct literal_search *search, const struct unit *unit,
                               const struct gim_node *node)
{
    if (node_literal(unit, node))
        names_intern(search->found, node_literal(unit, node));
    for (uint32_t i = 0; i < node->operand_count; i++)
        search_initialiser(search, unit, node_operand(unit, node, i));
}

static void search_value(struct literal_search *search, const struct data_body *body,
                         const struct gim_node *value, unsigned depth);

static void search_stores(struct literal_search *search, const struct data_body *body, variable_id variable,
                          unsigned depth);

static void search_store(struct literal_search *search, const struct data_body *body,
                         const struct cell_store *store, unsigned depth)
{
    const struct gim_node *statement = body_statement(body, store->position);
    if (store->kind == STORE_VALUE)
        search_value(search, body, node_operand(body->unit, statement, statement->op == OP_ASSIGN), depth);
    if (store->kind != STORE_RESULT && store->kind != STORE_BY_LIBRARY)
        return;
    /* What a source hands back is not made from its arguments. */
    const struct data_callee *callee = body_callee(body, store->position);
    if (callee->flow != FLOW_NONE && callee->source == NO_ID)
        for (uint32_t i = 0; i < call_argument_count(statement); i++)
            search_value(search, body, call_argument(body->unit, statement, i), depth);
    VEC_EACH (function, &callee->bodies)
        if (depth < LIMIT_LITERAL_DEPTH && map_add(&search->seen, map_pair(*function, RESULT_VARIABLE)))
            search_stores(search, data_body_get(&search->analysis->bodies, *function), RESULT_VARIABLE,
                          depth + 1);
}

static void search_stores(struct literal_search *search, const struct data_body *body, variable_id variable,
                          unsigned depth)
{
    uint32_t cell = variable_cell(variable);
    for (uint32_t i = body->first_stores[cell]; i < body->first_stores[cell + 1]; i++)
        search_store(search, body, &body->stores.items[i], depth);
}

/* In any object of its class. */
static void search_field(struct literal_search *search, field_id field, unsigned depth)
{
    struct use_index *uses = &search->analysis->uses;
    if (depth >= LIMIT_LITERAL_DEPTH || !map_add(&search->seen, map_pair(NO_ID, field)))
        return;
    use_index_find_writers(uses, &search->analysis->bodies);
    MULTIMAP_EACH (at, &uses->writers, map_pair(NO_ID, field)) {
        const struct data_body *writer =
            data_body_get(&search->analysis->bodies, multimap_value(&uses->writers, at));
        VEC_EACH (store, &writer->stores)
            if (store->storage.field == field)
                search_store(search, writer, store, depth + 1);
    }
}

static void search_callers(struct literal_search *search, definition_id function, uint32_t parameter,
                           unsigned depth)
{
    struct use_index *uses = &search->analysis->uses;
    use_index_find_callers(uses, &search->analysis->bodies);
    ADJACENCY_EACH (id, &uses->callers, function) {
        struct call_position call = uses->calls.items[*id];
        const struct data_body *caller = data_body_get(&search->analysis->bodies, call.function);
        search_value(search, caller,
                     call_argument(caller->unit, body_statement(caller, call.position), parameter), depth);
    }
}

static void search_global(struct literal_search *search, symbol_id global, unsigned depth)
{
    struct bodies *bodies = &search->analysis->bodies;
    definition_id definition = program_definition(search->analysis->reach->targets.program, global);
    if (definition == NO_ID)
        return;
    const struct unit *unit = definition_unit(bodies->linkage, definition);
    search_initialiser(search, unit, &unit->nodes[definition_decl(bodies->linkage, definition)->value]);
    struct use_index *uses = &search->analysis->uses;
    use_index_find_writers(uses, bodies);
    MULTIMAP_EACH (at, &uses->writers, map_pair(global, NO_ID)) {
        const struct data_body *writer = data_body_get(bodies, multimap_value(&uses->writers, at));
        for (variable_id variable = 0; variable < writer->variables.count; variable++)
            if (writer->variables.items[variable].global == global)
                search_stores(search, writer, variable, depth);
    }
}

static void search_value(struct literal_search *search, const struct data_body *body,
                         const struct gim_node *value, unsigned depth)
{
    if (node_literal(body->unit, value))
        names_intern(search->found, node_literal(body->unit, value));
    field_id field = value->op == OP_FIELD ? storage_of(body, value).field : NO_ID;
    if (field != NO_ID)
        search_field(search, field, depth);
    for (uint32_t i = 0; i < value->operand_count; i++)
        search_value(search, body, node_operand(body->unit, value, i), depth);
    variable_id id = value->op == OP_DECL ? map_get(&body->variable_ids, value->ref) : NO_ID;
    if (id == NO_ID || depth >= LIMIT_LITERAL_DEPTH ||
        !map_add(&search->seen, map_pair(body->definition, id)))
        return;
    const struct data_variable *variable = &body->variables.items[id];
    if (variable->global != NO_ID)
        search_global(search, variable->global, depth + 1);
    else
        search_stores(search, body, id, depth + 1);
    if (variable->parameter != NO_ID)
        search_callers(search, body->definition, variable->parameter, depth + 1);
}

void input_find_literals(struct input_analysis *analysis, definition_id function,
                         const struct gim_node *value, struct names *found)
{
    struct literal_search search = {analysis, found, {0}};
    search_value(&search, data_body_get(&analysis->bodies, function), value, 0);
    map_free(&search.seen);
}
