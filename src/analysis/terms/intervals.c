#include "analysis/terms/intervals.h"

wide wide_floor_quotient(wide dividend, wide divisor)
{
    if (divisor == 1)
        return dividend;
    return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

struct interval interval_preimage(struct interval range, wide scale, wide offset)
{
    struct interval shifted = interval_image(range, scale < 0 ? -1 : 1, scale < 0 ? offset : -offset);
    return (struct interval){-wide_floor_quotient(-shifted.low, ABS(scale)),
                             wide_floor_quotient(shifted.high, ABS(scale))};
}

struct interval interval_wrapped(struct interval range, struct width width)
{
    wide excess = wrapping_excess(range.low, width);
    return excess == wrapping_excess(range.high, width) ? interval_image(range, 1, -excess)
                                                        : interval_of_width(width);
}

/* For an operation that is monotonic in each operand. */
static struct interval of_corners(enum gim_op op, struct interval a, struct interval b)
{
    struct interval result = {1, 0};
    for (int corner = 0; corner < 4; corner++) {
        wide x = corner & 1 ? a.high : a.low, y = corner & 2 ? b.high : b.low, value;
        if (op == OP_MULTIPLY && __builtin_mul_overflow(x, y, &value))
            return INTERVAL_ALL;
        if (op != OP_MULTIPLY)
            value = op == OP_DIVIDE ? x / y : x >> y;
        result = interval_hull(result, interval_point(value));
    }
    return interval_within(result, INTERVAL_ALL) ? result : INTERVAL_ALL;
}

static wide magnitude(struct interval range)
{
    return MAX(ABS(range.low), ABS(range.high));
}

static struct interval of_remainder(struct interval a, struct interval b)
{
    if (interval_is_point(b) && b.low && a.low / b.low == a.high / b.low)
        return (struct interval){a.low % b.low, a.high % b.low};
    wide most = MAX(magnitude(b) - 1, 0);
    return (struct interval){a.low < 0 ? MAX(a.low, -most) : 0, a.high > 0 ? MIN(a.high, most) : 0};
}

static struct interval of_bitwise(enum gim_op op, struct interval a, struct interval b)
{
    if (interval_is_point(a) && interval_is_point(b))
        return interval_point(op == OP_BIT_AND  ? a.low & b.low
                              : op == OP_BIT_OR ? a.low | b.low
                                                : a.low ^ b.low);
    if (op == OP_BIT_AND && (a.low >= 0 || b.low >= 0))
        return (struct interval){0, a.low < 0 ? b.high : b.low < 0 ? a.high : MIN(a.high, b.high)};
    wide ones = 0;
    while (ones < MAX(magnitude(a), magnitude(b)))
        ones = ones * 2 + 1;
    if (a.low < 0 || b.low < 0)
        return (struct interval){-ones - 1, ones};
    if (op == OP_BIT_OR)
        return (struct interval){MAX(a.low, b.low), MIN(ones, a.high + b.high)};
    /* Only the bits that the smaller operand can have are flipped. */
    struct interval large = a.high > b.high ? a : b;
    while (ones / 2 >= MIN(a.high, b.high) && ones)
        ones /= 2;
    return (struct interval){large.low & ~ones, large.high | ones};
}

struct interval interval_apply(enum gim_op op, struct interval a, struct interval b)
{
    switch (op) {
    case OP_MULTIPLY: return of_corners(op, a, b);
    case OP_DIVIDE:
        /* A divisor of 0 traps, so it gives no value. */
        b.low += b.low == 0 && b.high > 0;
        return interval_holds(b, 0) ? (struct interval){-magnitude(a), magnitude(a)} : of_corners(op, a, b);
    case OP_REMAINDER: return of_remainder(a, b);
    case OP_SHIFT_RIGHT:
        return of_corners(op, a, interval_within(b, (struct interval){0, 63}) ? b : (struct interval){0, 64});
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR: return of_bitwise(op, a, b);
    default: return INTERVAL_ALL;
    }
}
