/* Follows a new block forwards, to the types that it is used as and where it is accessed. */
#ifndef GIMLET_ALLOCS_USES_USES_H
#define GIMLET_ALLOCS_USES_USES_H

#include "allocs/sizes/evaluate.h"

typedef uint32_t hop_id;

/* A variable or field that holds the block on the way to a use. */
struct use_hop {
    struct location location;
    const char *name;
    hop_id previous;
};

/* The first type that the block is given along one way. */
struct use {
    c_type_id type;
    const char *spelling;
    struct location location;
    hop_id hop;
    bool is_certain; /* else it is good enough for a type, but not for a finding */
};

/* Bytes from `start + offset` on, `length` of them; or, with `string`, a copy of that string. */
struct block_access {
    const struct size_frame *frame;
    position_id position;
    int64_t start, length;
    const struct gim_node *offset; /* may be NULL */
    int64_t scale;                 /* of `offset` */
    const struct gim_node *string;
    bool is_appended; /* the string goes after what is there */
};

struct block_uses {
    VEC(struct use) types;
    VEC(struct block_access) accesses;
    VEC(struct use_hop) hops;
    struct arena frames;
    const char *holder; /* the first typed variable that it is assigned to, or NULL */
    bool is_subscripted;
    budget_set spent;
    bool may_lack_types; /* a budget ran out where it had no type yet */
    /* How the allocating function hands it to its caller. */
    bool is_returned, has_hidden_header;
    uint32_t out; /* a parameter, or NO_ID */
};

/* With `into_callers`, a block that is returned without a type is followed there. */
void uses_follow(struct block_uses *uses, struct code *code, const struct size_frame *frame,
                 const struct allocs_call *call, const struct allocator *allocator, bool into_callers);
void uses_free(struct block_uses *uses);

/* bounds.c: the bytes that an access needs the block to have, at its furthest. */
struct size access_extent(struct evaluator *evaluator, const struct block_access *access);
bool is_in_counting_loop(struct evaluator *evaluator, const struct block_access *access);

#endif
