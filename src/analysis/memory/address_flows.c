/* The vertices that pointers have, and the edges that copying and converting them makes. */
#include "analysis/memory/address_scan.h"
#include "graph/link/identity.h"

unit_id graph_unit_id(const struct address_graph *graph, const struct unit *unit)
{
    return (unit_id)(unit - graph->linkage->units);
}

uint32_t graph_vertex(struct address_graph *graph, enum vertex_sort sort, uint64_t key)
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

void graph_link(struct address_graph *graph, uint32_t from, uint32_t to)
{
    if (from != NO_ID && to != NO_ID && from != to)
        adjacency_add(&graph->flows, from, to);
}

void graph_use(struct address_graph *graph, uint32_t vertex, uint32_t uses)
{
    if (vertex != NO_ID)
        graph->vertices.items[vertex].uses |= uses;
}

static uint32_t leaf_source(struct address_graph *graph, struct region region)
{
    uint32_t id = graph_vertex(graph, VERTEX_SOURCE, region_set_of(graph->regions, region));
    graph->vertices.items[id].is_leaf = true;
    /* Such a buffer may hold whatever was read. */
    if (region.kind == KIND_CHARACTER && region.owner == OWNER_ELEMENT)
        graph->vertices.items[id].content = USE_RAW;
    return id;
}

bool graph_follows(struct address_graph *graph, const struct unit *unit, type_id pointee)
{
    return pointee && !pointee_is_record(graph->regions, unit, pointee);
}

static uint32_t find_cell(struct address_graph *graph, const struct unit *unit, region_owner owner,
                          type_id pointee)
{
    if (owner >= FIRST_NAMED_OWNER)
        return graph_vertex(graph, VERTEX_OWNED, owner);
    uint64_t key = 2 * (uint64_t)region_kind_of(graph->regions, unit, pointee);
    uint32_t known = graph->vertices.count;
    uint32_t writable = graph_vertex(graph, VERTEX_UNNAMED, key);
    uint32_t constant = graph_vertex(graph, VERTEX_UNNAMED, key + 1);
    if (writable == known)
        graph_link(graph, writable, constant);
    return pointee_is_const(unit, pointee) ? constant : writable;
}

uint32_t graph_cell(struct address_graph *graph, const struct unit *unit, region_owner owner, type_id pointee)
{
    if (!graph_follows(graph, unit, pointee))
        return NO_ID;
    uint32_t id = find_cell(graph, unit, owner, pointee);
    graph->vertices.items[id].holds_bytes |= pointee_kind(graph->regions, unit, pointee) == KIND_CHARACTER;
    return id;
}

struct pointer_end storage_end(struct address_graph *graph, const struct unit *unit,
                               const struct gim_node *lvalue)
{
    struct pointer_end end = {NO_ID, unit, pointee_of(unit, lvalue->type)};
    if (!graph_follows(graph, unit, end.pointee))
        return end;
    if (variable_is_register(unit, lvalue)) {
        end.vertex = graph_vertex(graph, VERTEX_VARIABLE, map_pair(graph_unit_id(graph, unit), lvalue->ref));
        return end;
    }
    struct region region = region_of_lvalue(graph->regions, unit, lvalue);
    if (!type_is_summarised(graph->regions, unit, region_subject(graph->regions, unit, lvalue)->type))
        end.vertex = graph_cell(graph, unit, region.owner, end.pointee);
    return end;
}

uint32_t vertex_as_bytes(struct address_graph *graph, struct pointer_end end)
{
    if (!end.pointee || graph_follows(graph, end.unit, end.pointee))
        return end.vertex;
    region_set object = region_set_of_object(graph->regions, end.unit, end.pointee, OWNER_ANY);
    return object == REGIONS_NONE ? NO_ID : graph_vertex(graph, VERTEX_SOURCE, object);
}

struct pointer_end pointer_converted(struct address_scan *scan, const struct gim_node *pointer,
                                     type_id pointee)
{
    const struct unit *unit = scan->unit;
    struct pointer_end from = value_end(scan, pointer), to = {NO_ID, unit, pointee};
    if (pointee_item(unit, from.pointee) == pointee_item(unit, pointee))
        return (struct pointer_end){from.vertex, unit, pointee};
    if (graph_follows(scan->graph, unit, pointee)) {
        to.vertex = scan->graph->vertices.count;
        vec_push(&scan->graph->vertices, (struct address_vertex){0});
    }
    pointer_flow(scan, from, to);
    return to;
}

/* The C++ library casts only to reuse storage, never to read one type as another. */
static bool is_standard_code(const struct address_scan *scan)
{
    struct library *library = scan->graph->callees->library;
    decl_id function = scan->graph->linkage->definitions.items[scan->definition].decl;
    return !scan->is_users &&
           (function_has_role(library, scan->unit, function, ROLE_STANDARD_FUNCTION) ||
            class_has_role(library, scan->unit, scan->unit->decls[function].subject, ROLE_STANDARD));
}

/* The shared source lets each place see what any other has put in the leaf. */
static uint32_t take_address(struct address_scan *scan, const struct gim_node *lvalue, struct region region)
{
    struct address_graph *graph = scan->graph;
    const struct gim_node *root = lvalue_root(scan->regions, scan->unit, lvalue);
    struct code_site site = {scan->definition, scan->unit, scan->position};
    decl_id variable = root->op == OP_DECL ? root->ref : 0;
    uint32_t shared =
        region.owner == OWNER_LOCAL
            ? graph_vertex(graph, VERTEX_LOCAL, map_pair(graph_unit_id(graph, scan->unit), variable))
            : leaf_source(graph, region);
    uint32_t id = graph->vertices.count;
    vec_push(&graph->vertices,
             (struct address_vertex){region_set_of(scan->regions, region), .is_leaf = true});
    graph_link(graph, shared, id);
    /* An array may have been given any bytes by name. */
    if ((lvalue->op == OP_INDEX || type_resolved(scan->unit, lvalue->type)->kind == TYPE_ARRAY) &&
        !is_standard_code(scan))
        graph->vertices.items[id].content = USE_RAW;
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
    if (!graph_follows(scan->graph, unit, lvalue->type))
        return end;
    const struct gim_node *subject = region_subject(scan->regions, unit, lvalue);
    const struct gim_node *array = lvalue_array(scan->regions, unit, lvalue);
    if (type_is_summarised(scan->regions, unit, subject->type) &&
        type_resolved_id(unit, subject->type) != type_resolved_id(unit, lvalue->type))
        return end;
    if (array->op == OP_MEMORY)
        return pointer_converted(scan, node_operand(unit, array, 0), lvalue->type);
    struct region region = region_of_lvalue(scan->regions, unit, lvalue);
    bool is_constant =
        array->op == OP_STRING || (array->op == OP_DECL && unit->decls[array->ref].kind == DECL_GLOBAL &&
                                   unit->decls[array->ref].flags & DECL_IS_READONLY);
    if (!is_constant)
        end.vertex = take_address(scan, lvalue, region);
    else if (region.kind != KIND_POINTER)
        end.vertex = leaf_source(scan->graph, (struct region){KIND_CHARACTER, OWNER_ELEMENT, 0});
    type_id held = pointee_of(unit, pointee_item(unit, lvalue->type));
    uint32_t named = graph_cell(scan->graph, unit, region.owner, held);
    graph_link(scan->graph, named, graph_cell(scan->graph, unit, OWNER_ANY, held));
    graph_link(scan->graph, graph_cell(scan->graph, unit, OWNER_ANY, held), named);
    return end;
}

struct pointer_end value_end(struct address_scan *scan, const struct gim_node *node)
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
        return pointer_converted(scan, first, pointee);
    /* scan_expression leads the operands of any other operation here. */
    uint32_t numbers = graph_vertex(scan->graph, VERTEX_INTEGER, 0);
    if (!graph_follows(scan->graph, unit, pointee))
        vec_push(
            &scan->graph->views,
            (struct address_view){numbers, region_set_of_object(scan->regions, unit, pointee, OWNER_ANY)});
    return (struct pointer_end){graph_follows(scan->graph, unit, pointee) ? numbers : NO_ID, unit, pointee};
}

static bool are_related(const struct address_graph *graph, struct pointer_end a, struct pointer_end b)
{
    type_id first = pointee_item(a.unit, a.pointee), second = pointee_item(b.unit, b.pointee);
    unit_id own = graph_unit_id(graph, a.unit), other = graph_unit_id(graph, b.unit);
    return region_set_of_object(graph->regions, a.unit, first, OWNER_ANY) ==
               region_set_of_object(graph->regions, b.unit, second, OWNER_ANY) ||
           class_derives_from(graph->linkage, own, first, class_identity(graph->linkage, other, second)) ||
           class_derives_from(graph->linkage, other, second, class_identity(graph->linkage, own, first)) ||
           (a.unit->types[first].flags | b.unit->types[second].flags) & TYPE_IS_INCOMPLETE;
}

static void flow_to_record(struct address_scan *scan, struct pointer_end from, struct pointer_end to)
{
    struct address_graph *graph = scan->graph;
    bool is_record = !graph_follows(graph, from.unit, from.pointee);
    if (is_record ? (from.unit == to.unit &&
                     type_resolved_id(from.unit, from.pointee) == type_resolved_id(to.unit, to.pointee)) ||
                        is_standard_code(scan) || are_related(graph, from, to)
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
        graph_use(graph, from.vertex, USE_AS_STORAGE);
}

void pointer_flow(struct address_scan *scan, struct pointer_end from, struct pointer_end to)
{
    struct address_graph *graph = scan->graph;
    if (!from.pointee || !to.pointee)
        return;
    if (!graph_follows(graph, to.unit, to.pointee)) {
        flow_to_record(scan, from, to);
        return;
    }
    graph_link(graph, vertex_as_bytes(graph, from), to.vertex);
    /* A leaf that has no name is the source of its address where that changes its type. */
    region_kind kind = region_kind_of(scan->regions, from.unit, from.pointee);
    if (kind != KIND_NONE && kind != region_kind_of(scan->regions, to.unit, to.pointee) &&
        from.vertex != NO_ID && !graph->vertices.items[from.vertex].source)
        graph_link(graph, leaf_source(graph, (struct region){kind, OWNER_ELEMENT, 0}), to.vertex);
}

void pointer_loses_type(struct address_scan *scan, const struct gim_node *pointer, enum vertex_sort sort)
{
    if (!pointee_of(scan->unit, pointer->type))
        return;
    struct pointer_end from = value_end(scan, pointer);
    uint32_t to = graph_vertex(scan->graph, sort, 0);
    graph_link(scan->graph, vertex_as_bytes(scan->graph, from), to);
    region_kind kind = region_kind_of(scan->regions, scan->unit, from.pointee);
    if (kind != KIND_NONE && from.vertex != NO_ID && !scan->graph->vertices.items[from.vertex].source)
        graph_link(scan->graph, leaf_source(scan->graph, (struct region){kind, OWNER_ELEMENT, 0}), to);
}

void graph_fill(struct address_graph *graph, const struct unit *unit, type_id type)
{
    if (pointee_is_record(graph->regions, unit, type))
        vec_push(&graph->filled.objects, region_set_of_object(graph->regions, unit, type, OWNER_ANY));
    pointee_walk(&graph->filled, graph->regions, unit, type);
}

bool point_to_same_records(struct address_scan *scan, const struct gim_node *a, const struct gim_node *b)
{
    type_id pointee = type_pointee(scan->unit, a->type);
    return pointee == type_pointee(scan->unit, b->type) &&
           pointee_is_record(scan->regions, scan->unit, pointee);
}

void pointer_written(struct address_scan *scan, const struct gim_node *pointer, uint32_t uses)
{
    graph_use(scan->graph, vertex_as_bytes(scan->graph, value_end(scan, pointer)), uses);
}

uint32_t use_of_leaf(struct address_scan *scan, type_id type)
{
    region_kind kind = pointee_kind(scan->regions, scan->unit, type);
    return kind == KIND_CHARACTER ? USE_RAW : address_use_of_kind(kind);
}

struct pointer_end result_end(struct address_graph *graph, definition_id function)
{
    const struct unit *unit = definition_unit(graph->linkage, function);
    type_id pointee =
        pointee_of(unit, type_resolved(unit, definition_decl(graph->linkage, function)->type)->target);
    return (struct pointer_end){
        graph_follows(graph, unit, pointee) ? graph_vertex(graph, VERTEX_RESULT, function) : NO_ID, unit,
        pointee};
}
