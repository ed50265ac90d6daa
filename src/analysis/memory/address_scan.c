/* Reads the program into the graph of addresses. */
#include "analysis/memory/address_graph.h"
#include "graph/link/identity.h"

enum vertex_sort {
    VERTEX_VARIABLE,
    VERTEX_RESULT,
    VERTEX_SOURCE,
    VERTEX_LOCAL,    /* the address of a local leaf */
    VERTEX_OWNED,    /* the pointers in a field or a global */
    VERTEX_UNNAMED,  /* those in any memory, by what they point to */
    VERTEX_ARGUMENT, /* of the calls to a set of targets; the last index is their result */
    VERTEX_KEPT,     /* what the library will hand back */
    VERTEX_INTEGER,  /* addresses that have been numbers */
    VERTEX_OUTSIDE,
};

enum { RESULT_INDEX = UINT16_MAX };

struct address_scan {
    struct address_graph *graph;
    struct regions *regions;
    const struct unit *unit;
    definition_id definition;
    bool is_users;
    uint32_t position;
};

/* Where a pointer goes, or comes from. The vertex is NO_ID if nothing is to be followed. */
struct pointer_end {
    uint32_t vertex;
    const struct unit *unit;
    type_id pointee;
};

static unit_id index_of(const struct address_graph *graph, const struct unit *unit)
{
    return (unit_id)(unit - graph->linkage->units);
}

static uint32_t vertex_of(struct address_graph *graph, enum vertex_sort sort, uint64_t key)
{
    uint32_t id = map_get(&graph->vertex_ids, key * 16 + sort);
    if (id != NO_ID)
        return id;
    id = graph->vertices.count;
    map_set(&graph->vertex_ids, key * 16 + sort, id);
    vec_push(&graph->vertices,
             (struct address_vertex){.source = sort == VERTEX_SOURCE ? (region_set)key : REGIONS_NONE,
                                     .uses = sort == VERTEX_OUTSIDE ? USE_RAW | USE_ESCAPE : 0,
                                     .is_memory = sort >= VERTEX_OWNED && sort != VERTEX_ARGUMENT,
                                     .is_result = sort == VERTEX_RESULT,
                                     .holds_bytes = sort >= VERTEX_KEPT});
    return id;
}

static void link_vertices(struct address_graph *graph, uint32_t from, uint32_t to)
{
    if (from != NO_ID && to != NO_ID && from != to)
        adjacency_add(&graph->flows, from, to);
}

static void use(struct address_graph *graph, uint32_t vertex, uint32_t uses)
{
    if (vertex != NO_ID)
        graph->vertices.items[vertex].uses |= uses;
}

static uint32_t leaf_source(struct address_graph *graph, struct region region)
{
    uint32_t id = vertex_of(graph, VERTEX_SOURCE, region_set_of(graph->regions, region));
    graph->vertices.items[id].is_leaf = true;
    /* Such a buffer may hold whatever was read. */
    if (region.kind == KIND_CHARACTER && region.owner == OWNER_ELEMENT)
        graph->vertices.items[id].content = USE_RAW;
    return id;
}

static bool needs_vertex(struct address_graph *graph, const struct unit *unit, type_id pointee)
{
    return pointee && !pointee_is_record(graph->regions, unit, pointee);
}

static uint32_t find_cell(struct address_graph *graph, const struct unit *unit, region_owner owner,
                          type_id pointee)
{
    if (owner >= FIRST_NAMED_OWNER)
        return vertex_of(graph, VERTEX_OWNED, owner);
    uint64_t key = 2 * (uint64_t)region_kind_of(graph->regions, unit, pointee);
    uint32_t known = graph->vertices.count;
    uint32_t writable = vertex_of(graph, VERTEX_UNNAMED, key);
    uint32_t constant = vertex_of(graph, VERTEX_UNNAMED, key + 1);
    if (writable == known)
        link_vertices(graph, writable, constant);
    return pointee_is_const(unit, pointee) ? constant : writable;
}

static uint32_t cell(struct address_graph *graph, const struct unit *unit, region_owner owner,
                     type_id pointee)
{
    if (!needs_vertex(graph, unit, pointee))
        return NO_ID;
    uint32_t id = find_cell(graph, unit, owner, pointee);
    graph->vertices.items[id].holds_bytes |= pointee_kind(graph->regions, unit, pointee) == KIND_CHARACTER;
    return id;
}

/* Of an lvalue that holds a pointer. A container's own pointers lead to nothing that has a name. */
static struct pointer_end storage_end(struct address_graph *graph, const struct unit *unit,
                                      const struct gim_node *lvalue)
{
    struct pointer_end end = {NO_ID, unit, pointee_of(unit, lvalue->type)};
    if (!needs_vertex(graph, unit, end.pointee))
        return end;
    if (variable_is_register(unit, lvalue)) {
        end.vertex = vertex_of(graph, VERTEX_VARIABLE, map_pair(index_of(graph, unit), lvalue->ref));
        return end;
    }
    struct region region = region_of_lvalue(graph->regions, unit, lvalue);
    if (!type_is_summarised(graph->regions, unit, region_subject(graph->regions, unit, lvalue)->type))
        end.vertex = cell(graph, unit, region.owner, end.pointee);
    return end;
}

static void flow(struct address_scan *scan, struct pointer_end from, struct pointer_end to);
static struct pointer_end value_end(struct address_scan *scan, const struct gim_node *node);

/* The vertex of a pointer that is about to lose its type. */
static uint32_t vertex_as_bytes(struct address_graph *graph, struct pointer_end end)
{
    if (!end.pointee || needs_vertex(graph, end.unit, end.pointee))
        return end.vertex;
    region_set object = region_set_of_object(graph->regions, end.unit, end.pointee, OWNER_ANY);
    return object == REGIONS_NONE ? NO_ID : vertex_of(graph, VERTEX_SOURCE, object);
}

/* The same pointer, with another type. */
static struct pointer_end converted(struct address_scan *scan, const struct gim_node *pointer,
                                    type_id pointee)
{
    const struct unit *unit = scan->unit;
    struct pointer_end from = value_end(scan, pointer), to = {NO_ID, unit, pointee};
    if (pointee_item(unit, from.pointee) == pointee_item(unit, pointee))
        return (struct pointer_end){from.vertex, unit, pointee};
    if (needs_vertex(scan->graph, unit, pointee)) {
        to.vertex = scan->graph->vertices.count;
        vec_push(&scan->graph->vertices, (struct address_vertex){0});
    }
    flow(scan, from, to);
    return to;
}

/* The shared source lets each place see what any other has put in the leaf. */
static uint32_t take_address(struct address_scan *scan, const struct gim_node *lvalue, struct region region)
{
    struct address_graph *graph = scan->graph;
    const struct gim_node *root = lvalue_root(scan->regions, scan->unit, lvalue);
    struct code_site site = {scan->definition, scan->unit, scan->position};
    decl_id variable = root->op == OP_DECL ? root->ref : 0;
    uint32_t shared = region.owner == OWNER_LOCAL
                          ? vertex_of(graph, VERTEX_LOCAL, map_pair(index_of(graph, scan->unit), variable))
                          : leaf_source(graph, region);
    uint32_t id = graph->vertices.count;
    vec_push(&graph->vertices,
             (struct address_vertex){region_set_of(scan->regions, region), .is_leaf = true});
    link_vertices(graph, shared, id);
    vec_push(
        &graph->taken,
        (struct taken_address){id,
                               {region.owner, variable, scan->definition, scan->position,
                                root_is_being_made(graph->initialisers, graph->linkage, site, root), false}});
    return id;
}

static struct pointer_end address_end(struct address_scan *scan, const struct gim_node *address)
{
    const struct unit *unit = scan->unit;
    const struct gim_node *lvalue = node_operand(unit, address, 0);
    struct pointer_end end = {NO_ID, unit, lvalue->type};
    if (!needs_vertex(scan->graph, unit, lvalue->type))
        return end;
    const struct gim_node *subject = region_subject(scan->regions, unit, lvalue);
    const struct gim_node *array = lvalue_array(scan->regions, unit, lvalue);
    if (array->op == OP_STRING ||
        (type_is_summarised(scan->regions, unit, subject->type) &&
         type_resolved_id(unit, subject->type) != type_resolved_id(unit, lvalue->type)))
        return end;
    if (array->op == OP_MEMORY)
        return converted(scan, node_operand(unit, array, 0), lvalue->type);
    struct region region = region_of_lvalue(scan->regions, unit, lvalue);
    bool is_constant = array->op == OP_DECL && unit->decls[array->ref].kind == DECL_GLOBAL &&
                       unit->decls[array->ref].flags & DECL_IS_READONLY;
    end.vertex = is_constant ? NO_ID : take_address(scan, lvalue, region);
    type_id held = pointee_of(unit, pointee_item(unit, lvalue->type));
    uint32_t named = cell(scan->graph, unit, region.owner, held);
    link_vertices(scan->graph, named, cell(scan->graph, unit, OWNER_ANY, held));
    link_vertices(scan->graph, cell(scan->graph, unit, OWNER_ANY, held), named);
    return end;
}

static struct pointer_end value_end(struct address_scan *scan, const struct gim_node *node)
{
    const struct unit *unit = scan->unit;
    const struct gim_node *first = node_operand(unit, node, 0);
    type_id pointee = pointee_of(unit, node->type);
    if (!pointee || node->op == OP_INTEGER)
        return (struct pointer_end){NO_ID, unit, 0};
    if (node->op == OP_ADDRESS)
        return address_end(scan, node);
    if (node->op == OP_DECL || op_table[node->op].role == ROLE_STORAGE)
        return storage_end(scan->graph, unit, node);
    if ((node->op == OP_CONVERT || node->op == OP_POINTER_ADD) && pointee_of(unit, first->type))
        return converted(scan, first, pointee);
    /* scan_expression leads the operands of any other operation here. */
    uint32_t numbers = vertex_of(scan->graph, VERTEX_INTEGER, 0);
    if (!needs_vertex(scan->graph, unit, pointee))
        vec_push(
            &scan->graph->views,
            (struct address_view){numbers, region_set_of_object(scan->regions, unit, pointee, OWNER_ANY)});
    return (struct pointer_end){needs_vertex(scan->graph, unit, pointee) ? numbers : NO_ID, unit, pointee};
}

static bool are_related(const struct address_graph *graph, struct pointer_end a, struct pointer_end b)
{
    type_id first = pointee_item(a.unit, a.pointee), second = pointee_item(b.unit, b.pointee);
    unit_id own = index_of(graph, a.unit), other = index_of(graph, b.unit);
    return (own == other && first == second) ||
           region_set_of_object(graph->regions, a.unit, first, OWNER_ANY) ==
               region_set_of_object(graph->regions, b.unit, second, OWNER_ANY) ||
           class_derives_from(graph->linkage, own, first, class_identity(graph->linkage, other, second)) ||
           class_derives_from(graph->linkage, other, second, class_identity(graph->linkage, own, first)) ||
           (a.unit->types[first].flags | b.unit->types[second].flags) & TYPE_IS_INCOMPLETE;
}

static void flow_to_record(struct address_scan *scan, struct pointer_end from, struct pointer_end to)
{
    struct address_graph *graph = scan->graph;
    bool is_record = !needs_vertex(graph, from.unit, from.pointee);
    if (is_record ? !scan->is_users || are_related(graph, from, to)
                  : from.vertex == NO_ID || type_is_summarised(scan->regions, from.unit, from.pointee))
        return;
    region_set object = region_set_of_object(scan->regions, to.unit, to.pointee, OWNER_ANY);
    if (is_record) {
        vec_push(&graph->filled.objects, object);
        vec_push(&graph->filled.objects,
                 region_set_of_object(scan->regions, from.unit, from.pointee, OWNER_ANY));
        return;
    }
    vec_push(&graph->views, (struct address_view){from.vertex, object});
    if (type_resolved(from.unit, from.pointee)->kind != TYPE_VOID &&
        !graph->vertices.items[from.vertex].source)
        vec_push(&graph->filled.objects, object);
    if (!pointee_is_const(to.unit, to.pointee))
        use(graph, from.vertex, USE_AS_STORAGE);
}

static void flow(struct address_scan *scan, struct pointer_end from, struct pointer_end to)
{
    struct address_graph *graph = scan->graph;
    if (!from.pointee || !to.pointee)
        return;
    if (!needs_vertex(graph, to.unit, to.pointee)) {
        flow_to_record(scan, from, to);
        return;
    }
    link_vertices(graph, vertex_as_bytes(graph, from), to.vertex);
    /* A leaf that has no name is the source of its address where that changes its type. */
    region_kind kind = region_kind_of(scan->regions, from.unit, from.pointee);
    if (kind != KIND_NONE && kind != region_kind_of(scan->regions, to.unit, to.pointee) &&
        from.vertex != NO_ID && !graph->vertices.items[from.vertex].source)
        link_vertices(graph, leaf_source(graph, (struct region){kind, OWNER_ELEMENT, 0}), to.vertex);
}

static void lose_type(struct address_scan *scan, const struct gim_node *pointer, enum vertex_sort sort)
{
    if (!pointee_of(scan->unit, pointer->type))
        return;
    struct pointer_end from = value_end(scan, pointer);
    uint32_t to = vertex_of(scan->graph, sort, 0);
    link_vertices(scan->graph, vertex_as_bytes(scan->graph, from), to);
    region_kind kind = region_kind_of(scan->regions, scan->unit, from.pointee);
    if (kind != KIND_NONE && from.vertex != NO_ID && !scan->graph->vertices.items[from.vertex].source)
        link_vertices(scan->graph, leaf_source(scan->graph, (struct region){kind, OWNER_ELEMENT, 0}), to);
}

/* Code out of view has made such an object, or may have changed it. */
static void fill(struct address_graph *graph, const struct unit *unit, type_id type)
{
    if (pointee_is_record(graph->regions, unit, type))
        vec_push(&graph->filled.objects, region_set_of_object(graph->regions, unit, type, OWNER_ANY));
    pointee_walk(&graph->filled, graph->regions, unit, type);
}

/* Finds the conversions inside an expression, and the globals that are defined out of view. */
static void scan_expression(struct address_scan *scan, const struct gim_node *node)
{
    const struct unit *unit = scan->unit;
    if (node->op == OP_DECL && unit->decls[node->ref].kind == DECL_GLOBAL &&
        region_owner_of_global(scan->regions, unit, node->ref) == OWNER_LIBRARY)
        fill(scan->graph, unit, node->type);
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
        converted(scan, first, node->type);
    if (node->op == OP_VIEW && pointee_item(unit, node->type) != pointee_item(unit, first->type)) {
        vec_push(&scan->graph->filled.objects,
                 region_set_of_object(scan->regions, unit, node->type, OWNER_LOCAL));
        lose_type(scan, first, VERTEX_INTEGER);
    }
    for (uint32_t i = 0; i < node->operand_count; i++) {
        if (computes && !keeps_pointer)
            lose_type(scan, node_operand(unit, node, i), VERTEX_INTEGER);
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
        flow(scan, value_end(scan, value),
             (struct pointer_end){cell(scan->graph, unit, owner, pointee), unit, pointee});
    for (uint32_t i = 0; value->op == OP_AGGREGATE && i < value->operand_count; i++) {
        const struct gim_node *element = node_operand(unit, value, i);
        scan_stored(scan, node_operand(unit, element, 0),
                    element->ref ? unit->members[element->ref].type : type_resolved(unit, type)->target,
                    element->ref ? region_owner_of_field(scan->regions, unit, type, element->ref) : owner);
    }
}

static bool are_same_records(struct address_scan *scan, const struct gim_node *a, const struct gim_node *b)
{
    type_id pointee = type_pointee(scan->unit, a->type);
    return pointee == type_pointee(scan->unit, b->type) &&
           pointee_is_record(scan->regions, scan->unit, pointee);
}

static void write_through(struct address_scan *scan, const struct gim_node *pointer, uint32_t uses)
{
    use(scan->graph, vertex_as_bytes(scan->graph, value_end(scan, pointer)), uses);
}

static uint32_t use_of_leaf(struct address_scan *scan, type_id type)
{
    region_kind kind = pointee_kind(scan->regions, scan->unit, type);
    return kind == KIND_CHARACTER ? USE_RAW : address_use_of_kind(kind);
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
    if (is_whole && value->op == OP_MEMORY && are_same_records(scan, pointer, node_operand(unit, value, 0)))
        return;
    if (type_is_summarised(scan->regions, unit, array->type) &&
        !type_is_summarised(scan->regions, unit, target->type))
        return;
    bool is_cleared = value->op == OP_AGGREGATE && !value->operand_count;
    write_through(scan, pointer,
                  is_cleared                       ? USE_ZERO
                  : array->flags & NODE_IS_UNTYPED ? USE_RAW
                                                   : use_of_leaf(scan, array->type));
}

static struct pointer_end result_end(struct address_graph *graph, definition_id function)
{
    const struct unit *unit = definition_unit(graph->linkage, function);
    type_id pointee =
        pointee_of(unit, type_resolved(unit, definition_decl(graph->linkage, function)->type)->target);
    return (struct pointer_end){needs_vertex(graph, unit, pointee) ? vertex_of(graph, VERTEX_RESULT, function)
                                                                   : NO_ID,
                                unit, pointee};
}

static void pass(struct address_scan *scan, struct pointer_end argument, definition_id body, uint32_t index)
{
    struct address_graph *graph = scan->graph;
    const struct unit *unit = definition_unit(graph->linkage, body);
    const struct gim_node *parameter = node_operand(unit, site_parameters(graph->linkage, body), index);
    if (parameter->op == OP_DECL)
        flow(scan, argument, storage_end(graph, unit, parameter));
    else
        link_vertices(graph, vertex_as_bytes(graph, argument), vertex_of(graph, VERTEX_KEPT, 0));
}

static void scan_body_call(struct address_scan *scan, const struct gim_node *call, definition_id body)
{
    const struct unit *unit = scan->unit;
    struct pointer_end result = storage_end(scan->graph, unit, node_operand(unit, call, CALL_RESULT));
    uint32_t passed = result.pointee ? callees_returned_parameter(scan->graph->callees, body) : NO_ID;
    if (passed != NO_ID) {
        flow(scan, value_end(scan, call_argument(unit, call, passed)), result);
        return;
    }
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count; i++) {
        struct pointer_end argument = value_end(scan, call_argument(unit, call, i));
        if (argument.pointee)
            pass(scan, argument, body, i);
    }
    if (result.pointee)
        flow(scan, result_end(scan->graph, body), result);
}

/* The end that all calls to a set of targets share. */
static struct pointer_end shared_end(struct address_scan *scan, uint32_t set, uint32_t index, type_id pointee)
{
    struct address_graph *graph = scan->graph;
    struct pointer_end end = {NO_ID, scan->unit, pointee};
    if (!needs_vertex(graph, scan->unit, pointee))
        return end;
    uint32_t known = graph->vertices.count;
    end.vertex = vertex_of(graph, VERTEX_ARGUMENT, map_pair(index, set));
    const id_vec *bodies = callees_of_target_set(graph->callees, set);
    for (uint32_t i = 0; end.vertex >= known && i < bodies->count; i++) {
        if (index == RESULT_INDEX)
            flow(scan, result_end(graph, bodies->items[i]), end);
        else
            pass(scan, end, bodies->items[i], index);
    }
    return end;
}

static void scan_set_call(struct address_scan *scan, const struct gim_node *call, uint32_t set)
{
    const struct unit *unit = scan->unit;
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count; i++)
        flow(scan, value_end(scan, call_argument(unit, call, i)),
             shared_end(scan, set, i, external_pointee(unit, call, i)));
    flow(scan, shared_end(scan, set, RESULT_INDEX, pointee_of(unit, type_resolved(unit, call->type)->target)),
         storage_end(scan->graph, unit, node_operand(unit, call, CALL_RESULT)));
}

/* The C++ library was compiled without the user's classes. */
static void fill_by(struct address_graph *graph, struct external external, const struct unit *unit,
                    type_id type)
{
    if (!(external.traits & EXTERNAL_STANDARD)) {
        fill(graph, unit, type);
        return;
    }
    if (pointee_is_record(graph->regions, unit, type))
        vec_push(&graph->filled.objects, region_set_of_object(graph->regions, unit, type, OWNER_ANY));
    pointee_walk(&graph->filled_by_library, graph->regions, unit, type);
}

static void write_behind(struct address_graph *graph, const struct unit *unit, type_id type, bool escapes)
{
    struct pointee_walk own = {0}, *walk = escapes ? &graph->escaped : &own;
    pointee_walk(walk, graph->regions, unit, type);
    VEC_EACH (pointer, &walk->pointers) {
        use(graph, cell(graph, unit, pointer->owner, pointer->pointee), USE_RAW | (escapes ? USE_ESCAPE : 0));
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
        return are_same_records(scan, argument, second) ? 0 : use_of_leaf(scan, own);
    if (!pointee_is_record(scan->regions, unit, pointee))
        return use_of_leaf(scan, pointee);
    fill_by(scan->graph, external, unit, pointee);
    if (!pointee_is_record(scan->regions, unit, own))
        return USE_RAW;
    flow(scan, value_end(scan, argument), (struct pointer_end){NO_ID, unit, pointee});
    return 0;
}

/* As a `va_list` gets the extra arguments. */
static void hand_back_in(struct address_graph *graph, const struct unit *unit, type_id type)
{
    struct pointee_walk walk = {0};
    pointee_walk(&walk, graph->regions, unit, type);
    VEC_EACH (pointer, &walk.pointers)
        link_vertices(graph, vertex_of(graph, VERTEX_KEPT, 0),
                      cell(graph, unit, pointer->owner, pointer->pointee));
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
        write_behind(scan->graph, unit, own ? own : argument->type, external.traits & EXTERNAL_UNKNOWN);
    if (external.traits & EXTERNAL_UNKNOWN && is_written && pointee_is_record(scan->regions, unit, own))
        vec_push(&scan->graph->escaped.objects, region_set_of_object(scan->regions, unit, own, OWNER_ANY));
    else if (external.traits & EXTERNAL_UNKNOWN && is_written)
        lose_type(scan, argument, VERTEX_OUTSIDE);
    else if (is_written && own && use_by_library(scan, call, external, index))
        write_through(scan, argument, use_by_library(scan, call, external, index));
    if (external.traits & (EXTERNAL_HANDS_ON | EXTERNAL_UNKNOWN) &&
        !pointee_is_record(scan->regions, unit, external_pointee(unit, call, index)) &&
        (is_written || external.traits & EXTERNAL_HANDS_ON))
        lose_type(scan, argument, VERTEX_KEPT);
    if (external.traits & EXTERNAL_HANDS_ON && is_written)
        hand_back_in(scan->graph, unit, external_pointee(unit, call, index));
    /* As `strtol` gives back its first argument through its second. */
    type_id held = is_written ? pointee_of(unit, external_pointee(unit, call, index)) : 0;
    for (uint32_t i = 0; held && CALL_FIRST_ARGUMENT + i < call->operand_count; i++)
        if (i != index)
            link_vertices(scan->graph, value_end(scan, call_argument(unit, call, i)).vertex,
                          cell(scan->graph, unit, OWNER_ANY, held));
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
    if (target->op != OP_NONE && !needs_vertex(graph, unit, made.pointee))
        fill_by(graph, external, unit, made.pointee ? made.pointee : target->type);
    if (!result.pointee || !needs_vertex(graph, unit, made.pointee))
        return;
    uint32_t passes = EXTERNAL_WRITES_NOTHING | EXTERNAL_RETURNS_FIRST | EXTERNAL_HANDS_ON | EXTERNAL_FRESH;
    bool is_cleared = external.symbol != NO_ID && symbol_has_role(graph->callees->library, graph->linkage,
                                                                  external.symbol, ROLE_RETURNS_ZEROES);
    vec_push(&graph->vertices, (struct address_vertex){.content = is_cleared                 ? USE_ZERO
                                                                  : external.traits & passes ? 0
                                                                                             : USE_RAW});
    if (external.traits & (EXTERNAL_HANDS_ON | EXTERNAL_UNKNOWN))
        link_vertices(graph, vertex_of(graph, VERTEX_KEPT, 0), made.vertex);
    region_kind kind = region_kind_of(scan->regions, unit, made.pointee);
    bool only_first =
        external.traits & EXTERNAL_RETURNS_FIRST || type_is_summarised(scan->regions, unit, made.pointee);
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count && !(external.traits & EXTERNAL_FRESH);
         i++) {
        if ((i == 0 || !only_first) &&
            region_kind_of(scan->regions, unit, external_pointee(unit, call, i)) == kind)
            flow(scan, value_end(scan, call_argument(unit, call, i)), made);
    }
    flow(scan, made, result);
}

static void scan_call(struct address_scan *scan, uint32_t position, const struct gim_node *call,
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
            use(scan->graph, end.vertex, use_of_leaf(scan, end.pointee));
    }
}

/* The operands of an opaque statement are not known, so it may write whatever its function can name. */
static void fill_visible(struct address_scan *scan)
{
    struct address_graph *graph = scan->graph;
    const struct unit *unit = scan->unit;
    decl_id function = graph->linkage->definitions.items[scan->definition].decl;
    for (enum function_part part = FUNCTION_PARAMETERS; part <= FUNCTION_LOCALS; part++)
        for (uint32_t i = 0; i < function_part(unit, function, part)->operand_count; i++)
            fill(graph, unit, node_operand(unit, function_part(unit, function, part), i)->type);
    if (!scan->is_users || !map_add(&graph->opaque_units, index_of(graph, unit)))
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
        fill_visible(scan);
    if (op_table[statement->op].role == ROLE_STATEMENT)
        scan_expression(scan, statement);
    if (statement->op == OP_CALL) {
        scan_write(scan, first, unit->nodes);
        scan_call(scan, position, statement, list);
    } else if (statement->op == OP_ASSIGN) {
        scan_write(scan, first, value);
        if (value->op == OP_AGGREGATE)
            scan_stored(scan, value, value->type, region_of_lvalue(scan->regions, unit, first).owner);
        else if (pointee_of(unit, first->type))
            flow(scan, value_end(scan, value), storage_end(scan->graph, unit, first));
    } else if (statement->op == OP_RETURN && pointee_of(unit, first->type)) {
        flow(scan, value_end(scan, first), result_end(scan->graph, scan->definition));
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
        use(graph, cell(graph, unit, owner, pointee_of(unit, decl->type)), USE_RAW | USE_ESCAPE);
        write_behind(graph, unit, decl->type, true);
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
            link_vertices(graph, vertex_of(graph, VERTEX_KEPT, 0), end.vertex);
        else if (scan.is_users)
            fill(graph, scan.unit, parameter->type);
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
