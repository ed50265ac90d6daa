/* Signed arithmetic that wraps, as that on sizes and addresses does. */
#ifndef GIMLET_BASE_WRAPPING_H
#define GIMLET_BASE_WRAPPING_H

#include <stdint.h>

static inline int64_t wrapping_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t wrapping_product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

/* The value that a signed integer of that size holds. */
static inline int64_t wrapping_narrowed(int64_t value, uint32_t bytes)
{
    unsigned spare = bytes && bytes < 8 ? 64 - 8 * bytes : 0;
    return (int64_t)((uint64_t)value << spare) >> spare;
}

#endif
