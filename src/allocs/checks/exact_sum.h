/* Numbers and addresses within one function, as exact sums. Unlike a size, a sum never merges paths or
 * callers: what has several definitions stays an unknown. So a difference of two sums holds on every path. */
#ifndef GIMLET_ALLOCS_CHECKS_EXACT_SUM_H
#define GIMLET_ALLOCS_CHECKS_EXACT_SUM_H

#include "allocs/code.h"
#include "base/dominators.h"

struct exact_term {
    int64_t coefficient;
    uint64_t atom;
    const struct gim_node *node; /* the unknown: a call, storage or an operation; of a length, the string */
    position_id position;        /* where it is read */
    bool is_length;
};

struct exact_sum {
    int64_t constant;
    uint32_t count;
    struct exact_term terms[LIMIT_SIZE_TERMS];
    bool is_lost; /* nothing is known of it */
};

struct exact_reader {
    struct code *code;
    const struct function *function;
    const struct unit *unit;
    struct dominators dominators; /* found when first needed */
    unsigned steps, nesting;
};

struct exact_reader exact_reader_of(struct code *code, const struct function *function);
void exact_reader_free(struct exact_reader *reader);
/* Whether every way to the second block passes the first. */
bool block_dominates(struct exact_reader *reader, block_id first, block_id second);
/* The one statement that gives `storage` the value that it has at `position`; else NO_ID. */
position_id sole_definition(struct exact_reader *reader, const struct gim_node *storage,
                            position_id position);
/* Whether `storage` still has, at `position`, the value that it had on entry. */
bool is_entry_value(struct exact_reader *reader, const struct gim_node *storage, position_id position);

/* Each is as it stands just before `position`. */
struct exact_sum exact_value(struct exact_reader *reader, const struct gim_node *node, position_id position);
struct exact_sum exact_address(struct exact_reader *reader, const struct gim_node *storage,
                               position_id position);
struct exact_sum exact_length(struct exact_reader *reader, const struct gim_node *string,
                              position_id position);
/* The fewest characters that a call like sprintf prints, and whether it always prints just so many. */
struct exact_sum exact_printed(struct exact_reader *reader, position_id position, bool *is_exact);

void exact_add(struct exact_sum *sum, const struct exact_sum *addend, int64_t factor);
int64_t exact_coefficient(const struct exact_sum *sum, uint64_t atom);
/* Makes an address an offset from what `origin`, a call, gives. False if it is not based on that. */
bool exact_rebase(struct exact_sum *address, const struct gim_node *origin);

/* The variable, field or literal that an address is an offset from. */
const struct gim_node *pointer_root(const struct unit *unit, const struct gim_node *pointer);
/* The text of a string literal, or NULL. */
const char *literal_text(const struct unit *unit, const struct gim_node *node);

/* wording.c: an expression as C, without its casts. It lasts as long as the code. */
const char *expression_text(struct exact_reader *reader, const struct gim_node *node, position_id position);
/* " + strlen(name) + 1", to follow another expression. */
const char *addends_text(struct exact_reader *reader, const struct exact_sum *sum);

#endif
