/* What calls add to the graph of addresses. */
#include "analysis/memory/address_scan.h"

enum { RESULT_INDEX = UINT16_MAX };

static void pass(struct address_scan *scan, struct pointer_end argument, definition_id body, uint32_t index)
{
    struct address_graph *graph = scan->graph;
    const struct unit *unit = definition_unit(graph->linkage, body);
    const struct gim_node *parameter = node_operand(unit, site_parameters(graph->linkage, body), index);
    if (parameter->op == OP_DECL)
        pointer_flow(scan, argument, storage_end(graph, unit, parameter));
    else
        graph_link(graph, vertex_as_bytes(graph, argument), graph_vertex(graph, VERTEX_EXTRA, 0));
}

static void scan_body_call(struct address_scan *scan, const struct gim_node *call, definition_id body)
{
    const struct unit *unit = scan->unit;
    struct pointer_end result = storage_end(scan->graph, unit, node_operand(unit, call, CALL_RESULT));
    uint32_t passed = result.pointee ? callees_returned_parameter(scan->graph->callees, body) : NO_ID;
    if (passed != NO_ID) {
        pointer_flow(scan, value_end(scan, call_argument(unit, call, passed)), result);
        return;
    }
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count; i++) {
        struct pointer_end argument = value_end(scan, call_argument(unit, call, i));
        if (argument.pointee)
            pass(scan, argument, body, i);
    }
    if (result.pointee)
        pointer_flow(scan, result_end(scan->graph, body), result);
}

/* The end that all calls to a set of targets share. */
static struct pointer_end shared_end(struct address_scan *scan, uint32_t set, uint32_t index, type_id pointee)
{
    struct address_graph *graph = scan->graph;
    struct pointer_end end = {NO_ID, scan->unit, pointee};
    if (!graph_follows(graph, scan->unit, pointee))
        return end;
    uint32_t known = graph->vertices.count;
    end.vertex = graph_vertex(graph, VERTEX_ARGUMENT, map_pair(index, set));
    const id_vec *bodies = callees_of_target_set(graph->callees, set);
    for (uint32_t i = 0; end.vertex >= known && i < bodies->count; i++) {
        if (index == RESULT_INDEX)
            pointer_flow(scan, result_end(graph, bodies->items[i]), end);
        else
            pass(scan, end, bodies->items[i], index);
    }
    return end;
}

static void scan_set_call(struct address_scan *scan, const struct gim_node *call, uint32_t set)
{
    const struct unit *unit = scan->unit;
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count; i++)
        pointer_flow(scan, value_end(scan, call_argument(unit, call, i)),
                     shared_end(scan, set, i, external_pointee(unit, call, i)));
    pointer_flow(
        scan, shared_end(scan, set, RESULT_INDEX, pointee_of(unit, type_resolved(unit, call->type)->target)),
        storage_end(scan->graph, unit, node_operand(unit, call, CALL_RESULT)));
}

/* The C++ library was compiled without the user's classes. */
static void fill_by(struct address_graph *graph, struct external external, const struct unit *unit,
                    type_id type)
{
    if (!(external.traits & EXTERNAL_STANDARD)) {
        graph_fill(graph, unit, type);
        return;
    }
    if (pointee_is_record(graph->regions, unit, type))
        vec_push(&graph->filled.objects, region_set_of_object(graph->regions, unit, type, OWNER_ANY));
    pointee_walk(&graph->filled_by_library, graph->regions, unit, type);
}

void graph_write_behind(struct address_graph *graph, const struct unit *unit, type_id type, bool escapes)
{
    struct pointee_walk own = {0}, *walk = escapes ? &graph->escaped : &own;
    pointee_walk(walk, graph->regions, unit, type);
    VEC_EACH (pointer, &walk->pointers) {
        graph_use(graph, graph_cell(graph, unit, pointer->owner, pointer->pointee),
                  USE_RAW | (escapes ? USE_ESCAPE : 0));
        vec_push(&walk->objects,
                 region_set_of(graph->regions,
                               (struct region){pointee_kind(graph->regions, unit, pointer->pointee),
                                               OWNER_ELEMENT, 0}));
    }
    VEC_EACH (object, &own.objects)
        vec_push(&graph->filled.objects, *object);
    pointee_walk_free(&own);
}

static uint32_t use_by_library(struct address_scan *scan, const struct gim_node *call,
                               struct external external, uint32_t index)
{
    const struct unit *unit = scan->unit;
    const struct gim_node *argument = call_argument(unit, call, index),
                          *second = call_argument(unit, call, 1);
    type_id pointee = external_pointee(unit, call, index), own = type_pointee(unit, argument->type);
    if (external.traits & EXTERNAL_FILLS && second->op == OP_INTEGER && !node_integer(unit, second))
        return USE_ZERO;
    if (external.traits & EXTERNAL_COPIES && own == type_pointee(unit, second->type))
        return point_to_same_records(scan, argument, second) ? 0 : use_of_leaf(scan, own);
    if (!pointee_is_record(scan->regions, unit, pointee))
        return use_of_leaf(scan, pointee);
    fill_by(scan->graph, external, unit, pointee);
    if (!pointee_is_record(scan->regions, unit, own))
        return USE_RAW;
    pointer_flow(scan, value_end(scan, argument), (struct pointer_end){NO_ID, unit, pointee});
    return 0;
}

static enum vertex_sort keeper_of(struct external external)
{
    return external.traits & EXTERNAL_HANDLES_EXTRAS ? VERTEX_EXTRA
           : external.traits & EXTERNAL_RUNTIME      ? VERTEX_THROWN
                                                     : VERTEX_KEPT;
}

/* As a `va_list` gets the extra arguments. */
static void hand_back_in(struct address_graph *graph, struct external external, const struct unit *unit,
                         type_id type)
{
    struct pointee_walk walk = {0};
    pointee_walk(&walk, graph->regions, unit, type);
    VEC_EACH (pointer, &walk.pointers)
        graph_link(graph, graph_vertex(graph, keeper_of(external), 0),
                   graph_cell(graph, unit, pointer->owner, pointer->pointee));
    pointee_walk_free(&walk);
}

static void scan_external_argument(struct address_scan *scan, const struct gim_node *call,
                                   struct external external, uint32_t index)
{
    const struct unit *unit = scan->unit;
    const struct gim_node *argument = call_argument(unit, call, index);
    type_id own = pointee_of(unit, argument->type);
    bool is_written = external_writes_argument(external, unit, call, index);
    if (external.traits & (EXTERNAL_UNKNOWN | EXTERNAL_WRITES_BEHIND) && argument->op != OP_INTEGER)
        graph_write_behind(scan->graph, unit, own ? own : argument->type, external.traits & EXTERNAL_UNKNOWN);
    if (external.traits & EXTERNAL_UNKNOWN && is_written && pointee_is_record(scan->regions, unit, own))
        vec_push(&scan->graph->escaped.objects, region_set_of_object(scan->regions, unit, own, OWNER_ANY));
    else if (external.traits & EXTERNAL_UNKNOWN && is_written)
        pointer_loses_type(scan, argument, VERTEX_OUTSIDE);
    else if (is_written && own && use_by_library(scan, call, external, index))
        pointer_written(scan, argument, use_by_library(scan, call, external, index));
    if (external.traits & (EXTERNAL_HANDS_ON | EXTERNAL_UNKNOWN) &&
        !pointee_is_record(scan->regions, unit, external_pointee(unit, call, index)) &&
        (is_written || external.traits & EXTERNAL_HANDS_ON))
        pointer_loses_type(scan, argument, keeper_of(external));
    if (external.traits & EXTERNAL_HANDS_ON && is_written)
        hand_back_in(scan->graph, external, unit, external_pointee(unit, call, index));
    /* A pointer in memory is read or written as a number. */
    const struct gim_node *other = call_argument(unit, call, !index);
    if (external.traits & EXTERNAL_ATOMIC ||
        (external.traits & EXTERNAL_COPIES &&
         region_kind_of(scan->regions, unit, type_pointee(unit, other->type)) > KIND_POINTER)) {
        uint32_t stored = graph_cell(scan->graph, unit, OWNER_ANY, pointee_of(unit, own));
        value_end(scan, argument);
        graph_link(scan->graph, stored, graph_vertex(scan->graph, VERTEX_INTEGER, 0));
        graph_link(scan->graph, graph_vertex(scan->graph, VERTEX_INTEGER, 0), stored);
    }
    /* As `strtol` gives back its first argument through its second. */
    type_id held = is_written ? pointee_of(unit, external_pointee(unit, call, index)) : 0;
    for (uint32_t i = 0; held && CALL_FIRST_ARGUMENT + i < call->operand_count; i++)
        if (i != index)
            graph_link(scan->graph, value_end(scan, call_argument(unit, call, i)).vertex,
                       graph_cell(scan->graph, unit, OWNER_ANY, held));
}

static void scan_external_result(struct address_scan *scan, const struct gim_node *call,
                                 struct external external)
{
    const struct unit *unit = scan->unit;
    struct address_graph *graph = scan->graph;
    const struct gim_node *target = node_operand(unit, call, CALL_RESULT);
    type_id declared = type_resolved(unit, call->type)->target;
    struct pointer_end result = storage_end(graph, unit, target);
    struct pointer_end made = {graph->vertices.count, unit,
                               pointee_of(unit, declared ? declared : target->type)};
    if (target->op != OP_NONE && !graph_follows(graph, unit, made.pointee))
        fill_by(graph, external, unit, made.pointee ? made.pointee : target->type);
    if (!result.pointee || !graph_follows(graph, unit, made.pointee))
        return;
    uint32_t passes = EXTERNAL_WRITES_NOTHING | EXTERNAL_RETURNS_FIRST | EXTERNAL_HANDS_ON | EXTERNAL_FRESH;
    bool is_cleared = external.symbol != NO_ID && symbol_has_role(graph->callees->library, graph->linkage,
                                                                  external.symbol, ROLE_RETURNS_ZEROES);
    vec_push(&graph->vertices, (struct address_vertex){.content = is_cleared                 ? USE_ZERO
                                                                  : external.traits & passes ? 0
                                                                                             : USE_RAW});
    if (external.traits & (EXTERNAL_HANDS_ON | EXTERNAL_UNKNOWN))
        graph_link(graph, graph_vertex(graph, keeper_of(external), 0), made.vertex);
    region_kind kind = region_kind_of(scan->regions, unit, made.pointee);
    bool only_first =
        external.traits & EXTERNAL_RETURNS_FIRST || type_is_summarised(scan->regions, unit, made.pointee);
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count && !(external.traits & EXTERNAL_FRESH);
         i++) {
        if ((i == 0 || !only_first) &&
            region_kind_of(scan->regions, unit, external_pointee(unit, call, i)) == kind)
            pointer_flow(scan, value_end(scan, call_argument(unit, call, i)), made);
    }
    pointer_flow(scan, made, result);
    /* A handler is given a thrown pointer itself, not its address. */
    if (external.traits & EXTERNAL_RUNTIME && external.traits & EXTERNAL_HANDS_ON &&
        type_resolved(unit, result.pointee)->kind != TYPE_VOID)
        graph_link(graph, graph_cell(graph, unit, OWNER_ANY, result.pointee), result.vertex);
}

void address_scan_call(struct address_scan *scan, uint32_t position, const struct gim_node *call,
                       struct callee_list *list)
{
    callees_of_call(scan->graph->callees, (struct code_site){scan->definition, scan->unit, position}, call,
                    list);
    VEC_EACH (body, &list->bodies)
        scan_body_call(scan, call, *body);
    if (list->set != NO_ID)
        scan_set_call(scan, call, list->set);
    VEC_EACH (external, &list->externals) {
        for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count; i++)
            scan_external_argument(scan, call, *external, i);
        scan_external_result(scan, call, *external);
    }
}
