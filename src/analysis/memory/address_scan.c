/* Reads the program into the graph of addresses. */
#include "analysis/memory/address_scan.h"

/* Finds the conversions inside an expression, and the globals that are defined out of view. */
static void scan_expression(struct address_scan *scan, const struct gim_node *node)
{
    const struct unit *unit = scan->unit;
    if (node->op == OP_DECL && unit->decls[node->ref].kind == DECL_GLOBAL &&
        region_owner_of_global(scan->regions, unit, node->ref) == OWNER_LIBRARY)
        graph_fill(scan->graph, unit, node->type);
    if (!node->operand_count)
        return;
    const struct gim_node *first = node_operand(unit, node, 0);
    enum gim_role role = op_table[node->op].role;
    bool keeps_pointer = node->op == OP_POINTER_ADD || node->op == OP_POINTER_DIFF ||
                         (node->op == OP_CONVERT && pointee_of(unit, node->type));
    bool computes =
        role == ROLE_UNARY || role == ROLE_BINARY || node->op == OP_SELECT || node->op == OP_OPAQUE;
    if (node->op == OP_MEMORY && pointee_is_record(scan->regions, unit, node->type) &&
        type_pointee(unit, first->type) != type_resolved_id(unit, node->type))
        pointer_converted(scan, first, node->type);
    if (node->op == OP_VIEW && pointee_item(unit, node->type) != pointee_item(unit, first->type)) {
        vec_push(&scan->graph->filled.objects,
                 region_set_of_object(scan->regions, unit, node->type, OWNER_LOCAL));
        pointer_loses_type(scan, first, VERTEX_INTEGER);
    }
    for (uint32_t i = 0; i < node->operand_count; i++) {
        if (computes && !keeps_pointer)
            pointer_loses_type(scan, node_operand(unit, node, i), VERTEX_INTEGER);
        scan_expression(scan, node_operand(unit, node, i));
    }
}

/* An initialiser's elements go to their fields. */
static void scan_stored(struct address_scan *scan, const struct gim_node *value, type_id type,
                        region_owner owner)
{
    const struct unit *unit = scan->unit;
    type_id pointee = pointee_of(unit, type);
    if (value->op != OP_AGGREGATE && pointee)
        pointer_flow(scan, value_end(scan, value),
                     (struct pointer_end){graph_cell(scan->graph, unit, owner, pointee), unit, pointee});
    for (uint32_t i = 0; value->op == OP_AGGREGATE && i < value->operand_count; i++) {
        const struct gim_node *element = node_operand(unit, value, i);
        scan_stored(scan, node_operand(unit, element, 0),
                    element->ref ? unit->members[element->ref].type : type_resolved(unit, type)->target,
                    element->ref ? region_owner_of_field(scan->regions, unit, type, element->ref) : owner);
    }
}

/* `value` is node 0 for the result of a call. */
static void scan_write(struct address_scan *scan, const struct gim_node *target, const struct gim_node *value)
{
    const struct unit *unit = scan->unit;
    const struct gim_node *array = lvalue_array(scan->regions, unit, target);
    if (array->op != OP_MEMORY || pointee_is_record(scan->regions, unit, array->type))
        return;
    const struct gim_node *pointer = node_operand(unit, array, 0);
    bool is_whole = type_resolved(unit, target->type)->kind == TYPE_ARRAY;
    /* GCC copies a base class as an array of bytes, to spare its tail. */
    if (is_whole && value->op == OP_MEMORY &&
        point_to_same_records(scan, pointer, node_operand(unit, value, 0)))
        return;
    if (type_is_summarised(scan->regions, unit, array->type) &&
        !type_is_summarised(scan->regions, unit, target->type))
        return;
    bool is_cleared = value->op == OP_AGGREGATE && !value->operand_count;
    pointer_written(scan, pointer,
                    is_cleared                       ? USE_ZERO
                    : array->flags & NODE_IS_UNTYPED ? USE_RAW
                                                     : use_of_leaf(scan, array->type));
}

/* The methods of a summarised class change it through fields that have no region. */
static void scan_summarised_method(struct address_scan *scan, decl_id function)
{
    const struct unit *unit = scan->unit;
    const struct gim_decl *decl = &unit->decls[function];
    if (!decl->subject || !type_is_summarised(scan->regions, unit, decl->subject) ||
        method_is_accessor(scan->graph->callees->library, unit, function) || decl->flags & DECL_IS_DESTRUCTOR)
        return;
    const struct gim_node *parameters = function_part(unit, function, FUNCTION_PARAMETERS);
    for (uint32_t i = 0; i < parameters->operand_count; i++) {
        struct pointer_end end = storage_end(scan->graph, unit, node_operand(unit, parameters, i));
        if (type_is_summarised(scan->regions, unit, end.pointee) && !pointee_is_const(unit, end.pointee))
            graph_use(scan->graph, end.vertex, use_of_leaf(scan, end.pointee));
    }
}

/* The operands of an opaque statement are not known, so it may write whatever its function can name. */
static void fill_visible(struct address_scan *scan, const char *reason)
{
    struct address_graph *graph = scan->graph;
    const struct unit *unit = scan->unit;
    decl_id function = graph->linkage->definitions.items[scan->definition].decl;
    /* The body of an OpenMP construct is in view, and its clauses name only variables. */
    bool writes_fields = !g_str_has_prefix(reason, "gimple_omp") || strstr(reason, "atomic");
    for (enum function_part part = FUNCTION_PARAMETERS; writes_fields && part <= FUNCTION_LOCALS; part++)
        for (uint32_t i = 0; i < function_part(unit, function, part)->operand_count; i++)
            graph_fill(graph, unit, node_operand(unit, function_part(unit, function, part), i)->type);
    if (!scan->is_users || !map_add(&graph->opaque_units, graph_unit_id(graph, unit)))
        return;
    for (decl_id id = 1; id < unit_count(unit, TABLE_DECLS); id++)
        if (unit->decls[id].kind == DECL_GLOBAL && !pointee_is_const(unit, unit->decls[id].type))
            vec_push(&graph->filled.objects,
                     region_set_of_object(scan->regions, unit, unit->decls[id].type,
                                          region_owner_of_global(scan->regions, unit, id)));
}

static void scan_statement(struct address_scan *scan, uint32_t position, const struct gim_node *statement,
                           struct callee_list *list)
{
    const struct unit *unit = scan->unit;
    const struct gim_node *first = node_operand(unit, statement, 0),
                          *value = node_operand(unit, statement, 1);
    scan->position = position;
    if (statement->op == OP_OPAQUE_STATEMENT)
        fill_visible(scan, unit_string(unit, statement->ref));
    if (op_table[statement->op].role == ROLE_STATEMENT)
        scan_expression(scan, statement);
    if (statement->op == OP_CALL) {
        scan_write(scan, first, unit->nodes);
        address_scan_call(scan, position, statement, list);
    } else if (statement->op == OP_ASSIGN) {
        scan_write(scan, first, value);
        if (value->op == OP_AGGREGATE)
            scan_stored(scan, value, value->type, region_of_lvalue(scan->regions, unit, first).owner);
        else if (pointee_of(unit, first->type))
            pointer_flow(scan, value_end(scan, value), storage_end(scan->graph, unit, first));
    } else if (statement->op == OP_RETURN && pointee_of(unit, first->type)) {
        pointer_flow(scan, value_end(scan, first), result_end(scan->graph, scan->definition));
    }
}

static struct address_scan scan_of(struct address_graph *graph, definition_id definition)
{
    const struct unit *unit = definition_unit(graph->linkage, definition);
    return (struct address_scan){graph,
                                 graph->regions,
                                 unit,
                                 definition,
                                 !decl_is_system(unit, definition_decl(graph->linkage, definition)),
                                 0};
}

static void scan_definition(struct address_graph *graph, definition_id definition, struct callee_list *list)
{
    struct address_scan scan = scan_of(graph, definition);
    const struct unit *unit = scan.unit;
    decl_id id = graph->linkage->definitions.items[definition].decl;
    const struct gim_decl *decl = &unit->decls[id];
    if (decl->kind == DECL_FUNCTION) {
        scan_summarised_method(&scan, id);
        const struct gim_node *statements = function_part(unit, id, FUNCTION_STATEMENTS);
        for (uint32_t position = 0; position < statements->operand_count; position++)
            scan_statement(&scan, position, node_operand(unit, statements, position), list);
        return;
    }
    region_owner owner = region_owner_of_global(graph->regions, unit, id);
    scan_expression(&scan, &unit->nodes[decl->value]);
    scan_stored(&scan, &unit->nodes[decl->value], decl->type, owner);
    bool is_named_outside =
        graph->callees->calls_missing || graph->callees->reach->targets.program->main == NO_ID;
    if (is_named_outside && scan.is_users &&
        (decl->flags & (DECL_IS_PUBLIC | DECL_IS_READONLY | DECL_IS_ARTIFICIAL)) == DECL_IS_PUBLIC &&
        !decl->owner) {
        vec_push(&graph->escaped.objects, region_set_of_object(graph->regions, unit, decl->type, owner));
        graph_use(graph, graph_cell(graph, unit, owner, pointee_of(unit, decl->type)), USE_RAW | USE_ESCAPE);
        graph_write_behind(graph, unit, decl->type, true);
    }
}

/* A callback gets what the library was given to keep, and objects that the library made. */
static void scan_callback(struct address_graph *graph, definition_id body)
{
    struct address_scan scan = scan_of(graph, body);
    const struct gim_node *parameters = site_parameters(graph->linkage, body);
    bool is_method =
        type_resolved(scan.unit, definition_decl(graph->linkage, body)->type)->kind == TYPE_METHOD;
    for (uint32_t i = is_method; i < parameters->operand_count; i++) {
        const struct gim_node *parameter = node_operand(scan.unit, parameters, i);
        struct pointer_end end = storage_end(graph, scan.unit, parameter);
        if (end.vertex != NO_ID && type_resolved(scan.unit, end.pointee)->kind == TYPE_VOID)
            graph_link(graph, graph_vertex(graph, VERTEX_KEPT, 0), end.vertex);
        else if (scan.is_users)
            graph_fill(graph, scan.unit, parameter->type);
    }
}

void address_graph_build(struct address_graph *graph)
{
    for (enum hidden_callers callers = 0; callers < HIDDEN_COUNT; callers++) {
        const id_vec *bodies = callees_hidden(graph->callees, callers);
        VEC_EACH (body, bodies)
            scan_callback(graph, *body);
    }
    struct callee_list list = {0};
    const id_vec *reached = callees_reached(graph->callees);
    VEC_EACH (definition, reached) {
        linkage_visit(graph->callees->reach->targets.program->linkage, *definition);
        scan_definition(graph, *definition, &list);
    }
    callee_list_free(&list);
}
