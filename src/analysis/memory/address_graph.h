/* The graph that address_scan.c builds and addresses.c solves. A vertex holds addresses. Pointers to records
 * need none, since an access through them names its field. */
#ifndef GIMLET_ANALYSIS_MEMORY_ADDRESS_GRAPH_H
#define GIMLET_ANALYSIS_MEMORY_ADDRESS_GRAPH_H

#include "analysis/memory/addresses.h"
#include "analysis/memory/pointees.h"
#include "base/adjacency.h"

/* What is done through a pointer. The higher bits are writes of leaves, each for some kinds. */
enum address_use {
    USE_RAW = 1 << 0,
    USE_ZERO = 1 << 1,
    USE_ESCAPE = 1 << 2,
    USE_AS_STORAGE = 1 << 3,      /* an object may be made there */
    USE_AS_RESULT = 1 << 4,       /* it is returned, and then written through */
    USE_AS_STORED_BYTES = 1 << 5, /* it is in memory as a pointer to bytes, and written through */
};

static inline uint32_t address_use_of_kind(region_kind kind)
{
    return UINT32_C(64) << kind % 26;
}

struct address_vertex {
    region_set source; /* the object whose address starts here, if any */
    uint32_t uses, stray_uses;
    bool is_memory, is_leaf, holds_bytes, is_result;
    uint8_t content; /* USE_RAW or USE_ZERO, if that is what the storage may hold */
};

/* Storage is taken to be an object of a class. */
struct address_view {
    uint32_t vertex;
    region_set object;
};

struct taken_address {
    uint32_t vertex;
    struct written_address address;
};

struct address_graph {
    struct initialiser_cache *initialisers;
    struct callee_table *callees;
    struct regions *regions;
    const struct linkage *linkage;

    VEC(struct address_vertex) vertices;
    struct adjacency flows;
    VEC(struct address_view) views;
    VEC(struct taken_address) taken;
    struct pointee_walk filled, filled_by_library, escaped;

    struct map vertex_ids, opaque_units;
};

void address_graph_build(struct address_graph *graph);

#endif
