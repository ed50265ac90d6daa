/* What the files that build the graph of addresses share. */
#ifndef GIMLET_ANALYSIS_MEMORY_ADDRESS_SCAN_H
#define GIMLET_ANALYSIS_MEMORY_ADDRESS_SCAN_H

#include "analysis/memory/address_graph.h"

enum vertex_sort {
    VERTEX_VARIABLE,
    VERTEX_RESULT,
    VERTEX_SOURCE,
    VERTEX_LOCAL,    /* the address of a local leaf */
    VERTEX_OWNED,    /* the pointers in a field or a global */
    VERTEX_UNNAMED,  /* those in any memory, by what they point to */
    VERTEX_ARGUMENT, /* of the calls to a set of targets; the last index is their result */
    VERTEX_KEPT,     /* what the library will hand back */
    VERTEX_THROWN,
    VERTEX_EXTRA,   /* the variable arguments */
    VERTEX_INTEGER, /* addresses that have been numbers */
    VERTEX_OUTSIDE,
};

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

/* address_flows.c */
unit_id graph_unit_id(const struct address_graph *graph, const struct unit *unit);
uint32_t graph_vertex(struct address_graph *graph, enum vertex_sort sort, uint64_t key);
void graph_link(struct address_graph *graph, uint32_t from, uint32_t to);
void graph_use(struct address_graph *graph, uint32_t vertex, uint32_t uses);
bool graph_follows(struct address_graph *graph, const struct unit *unit, type_id pointee);
uint32_t graph_cell(struct address_graph *graph, const struct unit *unit, region_owner owner,
                    type_id pointee);
/* Of an lvalue that holds a pointer. A container's own pointers lead to nothing that has a name. */
struct pointer_end storage_end(struct address_graph *graph, const struct unit *unit,
                               const struct gim_node *lvalue);
/* The vertex of a pointer that is about to lose its type. */
uint32_t vertex_as_bytes(struct address_graph *graph, struct pointer_end end);
/* The same pointer, with another type. */
struct pointer_end pointer_converted(struct address_scan *scan, const struct gim_node *pointer,
                                     type_id pointee);
struct pointer_end value_end(struct address_scan *scan, const struct gim_node *node);
void pointer_flow(struct address_scan *scan, struct pointer_end from, struct pointer_end to);
void pointer_loses_type(struct address_scan *scan, const struct gim_node *pointer, enum vertex_sort sort);
/* Code out of view has made such an object, or may have changed it. */
void graph_fill(struct address_graph *graph, const struct unit *unit, type_id type);
bool point_to_same_records(struct address_scan *scan, const struct gim_node *a, const struct gim_node *b);
void pointer_written(struct address_scan *scan, const struct gim_node *pointer, uint32_t uses);
uint32_t use_of_leaf(struct address_scan *scan, type_id type);
struct pointer_end result_end(struct address_graph *graph, definition_id function);

/* address_calls.c */
void graph_write_behind(struct address_graph *graph, const struct unit *unit, type_id type, bool escapes);
void address_scan_call(struct address_scan *scan, uint32_t position, const struct gim_node *call,
                       struct callee_list *list);

#endif
