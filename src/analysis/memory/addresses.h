/* Which regions the whole program writes through pointers that do not name them. It follows the addresses
 * of leaves, and of objects that are taken as bytes, regardless of order and of callers. */
#ifndef GIMLET_ANALYSIS_MEMORY_ADDRESSES_H
#define GIMLET_ANALYSIS_MEMORY_ADDRESSES_H

#include "analysis/memory/initialisers.h"

enum address_fate {
    ADDRESS_WRITTEN, /* through the address of a record that it lies in */
    ADDRESS_CLEARED, /* likewise, but only with zeros */
    ADDRESS_RAW,     /* written as bytes */
    ADDRESS_ZEROED,  /* cleared in any way, or made in storage that is */
    ADDRESS_REUSED,  /* the record that it lies in may be storage for a new object */
    ADDRESS_FILLED,  /* it may get its value from bytes, or from code out of view */
    ADDRESS_ESCAPED, /* an unknown function may write it */
    ADDRESS_FATE_COUNT,
};

/* The address of a leaf, through which it may be written. */
struct written_address {
    region_owner owner;
    decl_id variable; /* that it lies in, or 0 */
    definition_id definition;
    uint32_t position;
    bool is_constructing;
    bool is_exposed; /* the write may come after that function has returned */
};

/* Set the first two, and zero the rest. The first question reads the whole program. */
struct addresses {
    struct callee_table *callees;
    struct monitor *monitor;

    bool is_solved, is_complete;
    VEC(struct written_address) written;
    struct initialiser_cache initialisers;
    region_set fates[ADDRESS_FATE_COUNT];
    region_set stray, stray_raw; /* those written through a pointer that has been in memory */
    struct map stray_by_kind;
};

void addresses_free(struct addresses *addresses);
region_set addresses_with_fate(struct addresses *addresses, enum address_fate fate);
/* What a write may change through a pointer to that kind, if the pointer is found in memory. */
region_set addresses_stray(struct addresses *addresses, region_kind kind);
/* The same wherever the pointer is from. */
region_set addresses_any(struct addresses *addresses, region_kind kind);

#endif
