/* Ranges of exact integers. One whose low end is above its high end is empty. */
#ifndef GIMLET_ANALYSIS_TERMS_INTERVALS_H
#define GIMLET_ANALYSIS_TERMS_INTERVALS_H

#include "analysis/terms/prover.h"
#include "graph/ops.h"

/* How a machine holds an integer. */
struct width {
    uint8_t bits;
    bool is_signed;
};

static inline struct interval interval_point(wide value)
{
    return (struct interval){value, value};
}

static inline bool interval_is_point(struct interval range)
{
    return range.low == range.high;
}

static inline bool interval_is_empty(struct interval range)
{
    return range.low > range.high;
}

static inline bool interval_holds(struct interval range, wide value)
{
    return range.low <= value && value <= range.high;
}

static inline bool interval_within(struct interval inner, struct interval outer)
{
    return outer.low <= inner.low && inner.high <= outer.high;
}

static inline struct interval interval_meet(struct interval a, struct interval b)
{
    return (struct interval){MAX(a.low, b.low), MIN(a.high, b.high)};
}

static inline struct interval interval_hull(struct interval a, struct interval b)
{
    return interval_is_empty(a)   ? b
           : interval_is_empty(b) ? a
                                  : (struct interval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

/* The values of `scale * x + offset`. */
static inline struct interval interval_image(struct interval x, wide scale, wide offset)
{
    return scale >= 0 ? (struct interval){x.low * scale + offset, x.high * scale + offset}
                      : (struct interval){x.high * scale + offset, x.low * scale + offset};
}

static inline struct interval interval_of_width(struct width width)
{
    wide count = (wide)1 << width.bits;
    return width.is_signed ? (struct interval){-count / 2, count / 2 - 1} : (struct interval){0, count - 1};
}

/* The multiple of 2^bits that wrapping takes away from a value. */
static inline wide wrapping_excess(wide value, struct width width)
{
    return (value - interval_of_width(width).low) & -((wide)1 << width.bits);
}

wide wide_floor_quotient(wide dividend, wide divisor);
/* The x for which `scale * x + offset` lies in the range. */
struct interval interval_preimage(struct interval range, wide scale, wide offset);
struct interval interval_wrapped(struct interval range, struct width width);
/* For a product, a quotient, a remainder, a right shift or a bitwise operation. It is exact for two points,
 * and INTERVAL_ALL where nothing can be said. */
struct interval interval_apply(enum gim_op op, struct interval a, struct interval b);

#endif
