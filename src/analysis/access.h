/* Access paths: where an lvalue lies, as a variable or a pointer and the bytes from there. */
#ifndef GIMLET_ANALYSIS_ACCESS_H
#define GIMLET_ANALYSIS_ACCESS_H

#include "graph/unit.h"

#define ACCESS_UNKNOWN INT64_MIN

enum access_root {
    ROOT_VALUE,   /* no storage that has a name, such as a string literal */
    ROOT_DECL,    /* `root` names a variable, a function or a constant */
    ROOT_POINTER, /* `root` is the pointer that is followed */
};

struct access_path {
    enum access_root kind;
    const struct gim_node *root;
    /* Only literals count as known indices. */
    int64_t offset;
    /* As if each array item were the first. Unknown after a step over raw bytes, which have no items. */
    int64_t folded_offset;
};

/* Goes through fields, array items, views and synonyms, but through no pointer. */
struct access_path access_path_of(const struct unit *unit, const struct gim_node *lvalue);
/* How far a constant address lies from the start of its node_addressed_decl; may be ACCESS_UNKNOWN. */
int64_t access_displacement(const struct unit *unit, const struct gim_node *address);

/* A struct, a union or an array. */
bool type_is_aggregate(const struct unit *unit, type_id type);

#endif
