/* An address as a base and a sum of byte offsets. */
#ifndef GIMLET_RECOVER_C_OFFSETS_H
#define GIMLET_RECOVER_C_OFFSETS_H

#include "recover/c/c.h"

enum { C_MOST_TERMS = 8 };

struct c_offset {
    struct {
        const struct expr *value;
        int64_t factor;
    } terms[C_MOST_TERMS];
    uint32_t count;
    int64_t constant;
};

void c_offset_add(struct c_function *f, struct c_offset *offset, const struct expr *value, int64_t factor);
/* Moves what is added to a pointer into the offset, and returns the rest. */
const struct expr *c_offset_split(struct c_function *f, const struct expr *pointer, struct c_offset *offset);
bool c_offset_is_multiple(const struct c_offset *offset, int64_t size);
/* The terms in units of `size`, plus `constant`. */
struct c_value c_offset_index(struct c_function *f, const struct c_offset *offset, int64_t size,
                              int64_t constant);

#endif
