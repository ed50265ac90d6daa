/* Finds a function's variables and their groups. */
#include "analysis/input/body.h"

#include "analysis/access.h"

/* Only an earlier node is followed, so synonyms cannot form a cycle. */
const struct gim_node *synonym_meaning(const struct unit *unit, const struct gim_node *node)
{
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    return decl->kind == DECL_SYNONYM && decl->value < (node_id)(node - unit->nodes)
               ? &unit->nodes[decl->value]
               : NULL;
}

struct cell_path storage_of(const struct data_body *body, const struct gim_node *expression)
{
    const struct unit *unit = body->unit;
    const struct gim_node *meaning = synonym_meaning(unit, expression);
    if (meaning)
        return storage_of(body, meaning);
    if (expression->op == OP_DECL)
        return (struct cell_path){map_get(&body->variable_ids, expression->ref), NO_ID, 0};
    if (op_table[expression->op].role != ROLE_STORAGE && expression->op != OP_ADDRESS &&
        expression->op != OP_CONVERT && expression->op != OP_POINTER_ADD)
        return (struct cell_path){NO_ID, NO_ID, 0};
    const struct gim_node *inner = node_operand(unit, expression, 0);
    struct cell_path storage = storage_of(body, inner);
    field_id field = expression->op == OP_FIELD
                         ? field_of(&body->bodies->fields, body->unit_index, inner->type, expression->ref)
                         : NO_ID;
    if (field != NO_ID)
        return (struct cell_path){storage.variable, field, 0};
    storage.level += (expression->op == OP_MEMORY) - (expression->op == OP_ADDRESS);
    return storage;
}

int returned_level(const struct data_body *body, const struct gim_node *statement)
{
    const struct unit *unit = body->unit;
    return type_pointee(unit, node_operand(unit, statement, 0)->type) &&
           type_is_class(type_resolved(unit, type_resolved(unit, unit->decls[body->decl].type)->target));
}

static variable_id add_variable(struct data_body *body, decl_id decl)
{
    variable_id id = body->variables.count;
    bool is_global = body->unit->decls[decl].kind == DECL_GLOBAL;
    symbol_id global = is_global ? linkage_symbol(body->bodies->linkage, body->unit_index, decl) : NO_ID;
    vec_push(&body->variables, (struct data_variable){.decl = decl,
                                                      .parameter = NO_ID,
                                                      .global = global,
                                                      .group = id,
                                                      .scope = is_global || !decl ? 0 : NO_ID,
                                                      .lifetime = is_global || !decl ? body_length(body) : 0,
                                                      .group_scope = NO_ID});
    if (is_global && !(body->unit->decls[decl].flags & DECL_IS_ARTIFICIAL))
        vec_push(&body->openings, (struct opening){id, body->unit->decls[decl].type});
    if (decl)
        map_set(&body->variable_ids, decl, id);
    return id;
}

static void note_mentions(struct data_body *body, const struct gim_node *node, uint32_t position)
{
    const struct unit *unit = body->unit;
    const struct gim_node *meaning = synonym_meaning(unit, node);
    if (meaning)
        note_mentions(body, meaning, position);
    for (uint32_t i = 0; i < node->operand_count; i++)
        note_mentions(body, node_operand(unit, node, i), position);
    unsigned kind = node->op == OP_DECL ? unit->decls[node->ref].kind : DECL_NONE;
    if (kind < DECL_GLOBAL || kind > DECL_TEMPORARY)
        return;
    variable_id id = map_get(&body->variable_ids, node->ref);
    if (id == NO_ID)
        id = add_variable(body, node->ref);
    struct data_variable *variable = &body->variables.items[id];
    variable->scope =
        control_common_dominator(&body->control, variable->scope, body->control.blocks[position]);
    variable->last_mention = position;
    variable->lifetime = MAX(variable->lifetime, body->control.times[position]);
}

static variable_id find_group(struct data_body *body, variable_id id)
{
    struct data_variable *variables = body->variables.items;
    while (variables[id].group != id)
        id = variables[id].group = variables[variables[id].group].group;
    return id;
}

/* Returns the first of both. Either may be NO_ID. */
static variable_id unite(struct data_body *body, variable_id a, variable_id b)
{
    if (a == NO_ID || b == NO_ID)
        return MIN(a, b);
    a = find_group(body, a);
    b = find_group(body, b);
    return body->variables.items[MAX(a, b)].group = MIN(a, b);
}

/* The variable by which an expression leads to objects with fields; else NO_ID. */
static variable_id holder_of(const struct data_body *body, const struct gim_node *expression)
{
    return type_leads_to_fields(&body->bodies->fields, body->unit_index, expression->type)
               ? storage_of(body, expression).variable
               : NO_ID;
}

static bool points_into_own_object(const struct data_body *body, const struct gim_node *pointer)
{
    struct access_path path = access_path_of(body->unit, node_operand(body->unit, pointer, 0));
    if (pointer->op == OP_ADDRESS && path.kind == ROOT_POINTER)
        pointer = path.root;
    variable_id variable = pointer->op == OP_DECL ? storage_of(body, pointer).variable : NO_ID;
    return variable != NO_ID && body->variables.items[variable].is_own_object;
}

/* An address that passes through bytes or an integer is lost from view. */
static void unite_assigned(struct data_body *body, const struct gim_node *target,
                           const struct gim_node *value)
{
    while (value->op == OP_CONVERT || value->op == OP_POINTER_ADD)
        value = node_operand(body->unit, value, 0);
    variable_id to = holder_of(body, target);
    variable_id from = holder_of(body, value);
    variable_id both = unite(body, to, from);
    if (both != NO_ID && (to == NO_ID || from == NO_ID) && storage_of(body, value).variable != NO_ID &&
        !reach_function_pointee(body->unit, value->type) && !reach_function_pointee(body->unit, target->type))
        vec_push(&body->openings, (struct opening){both, to == NO_ID ? value->type : target->type});
    if (target->op == OP_DECL && body->unit->decls[target->ref].kind == DECL_TEMPORARY && to != NO_ID)
        body->variables.items[to].is_own_object = points_into_own_object(body, value);
}

/* A callee may store any of its arguments in any other, or return it. */
static void unite_arguments(struct data_body *body, uint32_t position)
{
    const struct gim_node *call = body_statement(body, position);
    variable_id all = holder_of(body, node_operand(body->unit, call, CALL_RESULT));
    const struct data_callee *callee = body_callee(body, position);
    /* Such as __cxa_throw, which would only merge a local object with the globals of the runtime. */
    if (call->flags & NODE_IS_NORETURN && callee->flow != FLOW_NONE)
        return;
    for (uint32_t i = 0; i < call_argument_count(call); i++)
        all = unite(body, all, holder_of(body, call_argument(body->unit, call, i)));
    if (all == NO_ID ||
        !(callee->keeps_arguments || callee->is_open || (callee->source != NO_ID && !callee->is_standard)))
        return;
    for (uint32_t i = 0; i < call->operand_count; i++)
        if (i != CALL_CALLEE && holder_of(body, node_operand(body->unit, call, i)) != NO_ID)
            vec_push(&body->openings, (struct opening){all, node_operand(body->unit, call, i)->type});
}

static void find_groups(struct data_body *body)
{
    const struct unit *unit = body->unit;
    for (uint32_t position = 0; position < body_length(body); position++) {
        const struct gim_node *statement = body_statement(body, position);
        if (statement->op == OP_ASSIGN)
            unite_assigned(body, node_operand(unit, statement, 0), node_operand(unit, statement, 1));
        else if (statement->op == OP_CALL)
            unite_arguments(body, position);
        else if (statement->op == OP_RETURN)
            unite(body, RESULT_VARIABLE, holder_of(body, node_operand(unit, statement, 0)));
    }
    for (variable_id id = 0; id < body->variables.count; id++) {
        struct data_variable *variable = &body->variables.items[id];
        variable->group = find_group(body, id);
        variable->scope = variable->scope == NO_ID ? 0 : variable->scope;
        struct data_variable *first = &body->variables.items[variable->group];
        first->group_last_mention = MAX(first->group_last_mention, variable->last_mention);
        first->group_scope = control_common_dominator(&body->control, first->group_scope, variable->scope);
    }
}

bool group_is_open(const struct data_body *body, variable_id variable, field_id field)
{
    const struct data_variable *variables = body->variables.items;
    struct fields *fields = &body->bodies->fields;
    variable_id group = variables[variable].group;
    /* Raw bytes are in no group with the object that they are taken for. */
    if (group != RESULT_VARIABLE &&
        !type_leads_to_fields(fields, body->unit_index, body->unit->decls[variables[group].decl].type))
        return true;
    VEC_EACH (opening, &body->openings)
        if (variables[opening->variable].group == group &&
            type_leads_to_field(fields, body->unit_index, opening->type, field))
            return true;
    return false;
}

static struct data_body *data_body_new(struct bodies *bodies, definition_id definition)
{
    linkage_visit(bodies->linkage, definition);
    struct definition where = bodies->linkage->definitions.items[definition];
    const struct unit *unit = &bodies->linkage->units[where.unit];
    struct data_body *body = g_new(struct data_body, 1);
    *body = (struct data_body){bodies, definition, unit, where.unit, .decl = where.decl};
    control_build(&body->control, unit, where.decl);
    add_variable(body, 0);
    const struct gim_node *parameters = function_part(unit, where.decl, FUNCTION_PARAMETERS);
    for (uint32_t i = 0; i < parameters->operand_count; i++) {
        add_variable(body, node_operand(unit, parameters, i)->ref);
        vec_last(&body->variables).parameter = i;
        vec_last(&body->variables).is_own_object = i == 0;
        vec_last(&body->variables).scope = 0;
        vec_last(&body->variables).lifetime = body_length(body);
    }
    for (uint32_t position = 0; position < body_length(body); position++)
        note_mentions(body, body_statement(body, position), position);
    find_groups(body);
    find_stores(body);
    return body;
}

const struct data_body *data_body_get(struct bodies *bodies, definition_id definition)
{
    uint32_t id = map_intern(&bodies->ids, definition);
    if (id == bodies->all.count)
        vec_push(&bodies->all, data_body_new(bodies, definition));
    return bodies->all.items[id];
}

void bodies_forget(struct bodies *bodies)
{
    VEC_EACH (body, &bodies->all) {
        control_free(&(*body)->control);
        vec_free(&(*body)->variables);
        map_free(&(*body)->variable_ids);
        vec_free(&(*body)->openings);
        vec_free(&(*body)->stores);
        g_free((*body)->first_stores);
        g_free(*body);
    }
    vec_free(&bodies->all);
    map_free(&bodies->ids);
}

void bodies_free(struct bodies *bodies)
{
    bodies_forget(bodies);
    data_callees_free(&bodies->callees);
    fields_free(&bodies->fields);
}
