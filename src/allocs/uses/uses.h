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
    int64_t spared;   /* at the end of `length`, where one member of an element is accessed */
    bool is_stale;    /* a callee may have put another block in the holder */
};

/* A statement that does something with a holder of the block. */
struct holder_event {
    const struct size_frame *frame;
    position_id position;
    const struct gim_node *storage;
};

struct block_uses {
    VEC(struct use) types;
    VEC(struct block_access) accesses;
    VEC(struct use_hop) hops;
    VEC(struct holder_event) replacements; /* it is given another block */
    VEC(struct holder_event) reads;        /* it is dereferenced */
    struct arena frames;
    const char *holder;   /* the first typed variable that it is assigned to, or NULL */
    bool is_subscripted;  /* in elements wider than a byte */
    bool has_byte_steps;  /* it is subscripted in bytes */
    bool is_dereferenced; /* as a type wider than a byte */
    bool is_text;         /* a library function is given it as a `char *` */
    budget_set spent;
    bool may_lack_types; /* a budget ran out where it had no type yet */
    /* How the allocating function hands it to its caller. */
    bool is_returned, has_hidden_header;
    uint32_t out;                 /* a parameter, or NO_ID */
    const struct gim_node *field; /* of a parameter's object, that it is stored in; or NULL */
};

/* With `into_callers`, a block that is returned without a type is followed there. */
void uses_follow(struct block_uses *uses, struct code *code, const struct size_frame *frame,
                 const struct allocs_call *call, const struct allocator *allocator, bool into_callers);
void uses_free(struct block_uses *uses);

/* bounds.c: the bytes that an access needs the block to have, at its furthest. */
struct size access_extent(struct evaluator *evaluator, const struct block_access *access);
bool is_in_counting_loop(struct evaluator *evaluator, const struct block_access *access);

/* guards.c */
/* Whether a block ends in a test that can tell one allocation's kind or length from another's. */
bool tests_a_number(const struct unit *unit, const struct cfg_block *block);
/* Whether an access past the end of a block of constant size may be meant for other blocks only. */
bool access_is_guarded(struct evaluator *evaluator, const struct block_uses *uses,
                       const struct block_access *access);

#endif
