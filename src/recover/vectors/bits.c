/* The bits of a vector, read as another type. Lanes are in little-endian order. */
#include "recover/vectors/work.h"

struct expr *lanes_convert(struct lowering *lowering, struct expr *value, struct value_type type)
{
    bool is_same = value->type.kind == type.kind && value->type.bytes == type.bytes;
    return is_same ? value : EXPR(lowering->routine, OP_CONVERT, type, value);
}

/* The same bytes as another type. A true lane of a mask has all its bits set. */
static struct expr *viewed(struct lowering *lowering, struct expr *value, struct value_type type,
                           uint32_t bytes)
{
    struct routine *routine = lowering->routine;
    struct value_type integer = value_type_of(VALUE_INTEGER, bytes);
    if (value->type.kind == type.kind)
        return value;
    if (value->type.kind == VALUE_LOGICAL)
        return viewed(lowering,
                      EXPR(routine, OP_SELECT, integer, value, expr_integer(routine, integer, -1),
                           expr_integer(routine, integer, 0)),
                      type, bytes);
    if (type.kind == VALUE_LOGICAL)
        return EXPR(routine, OP_NOT_EQUAL, type, viewed(lowering, value, integer, bytes),
                    expr_integer(routine, integer, 0));
    bool is_exact = (value_is_integral(type) || type.kind == VALUE_POINTER) &&
                    (value_is_integral(value->type) || value->type.kind == VALUE_POINTER);
    return EXPR(routine, is_exact ? OP_CONVERT : OP_VIEW, type, value);
}

static struct expr *shifted(struct lowering *lowering, unsigned op, struct expr *value, uint32_t bytes)
{
    struct routine *routine = lowering->routine;
    struct expr *bits = expr_integer(routine, value_type_of(VALUE_INTEGER, 4), 8 * (int64_t)bytes);
    return bytes ? EXPR(routine, op, value->type, value, bits) : value;
}

static struct expr *part_of(struct lowering *lowering, struct expr *source, struct lane lane)
{
    if (source->type.kind != VALUE_COMPLEX)
        return lanes_value(lowering, source, lane);
    return EXPR(lowering->routine, lane.first ? OP_IMAG_PART : OP_REAL_PART,
                value_type_of(VALUE_REAL, source->type.bytes / 2), source);
}

struct expr *lanes_bits(struct lowering *lowering, struct expr *source, uint32_t offset,
                        struct value_type type, uint32_t bytes, bool is_backwards)
{
    struct routine *routine = lowering->routine;
    uint32_t parts = source->type.kind == VALUE_COMPLEX ? 2 : MAX(lanes_of(lowering, source), 1);
    uint32_t size = source->type.bytes / parts;
    if (size == 0 || bytes == 0 || offset % MIN(size, bytes) || offset + bytes > source->type.bytes ||
        type.kind == VALUE_OTHER)
        return routine_refuse(routine, "a part of a vector that is neither a number nor whole lanes");
    if (type.kind == VALUE_COMPLEX) {
        struct value_type half = value_type_of(VALUE_REAL, bytes / 2);
        struct expr *real = lanes_bits(lowering, source, offset, half, half.bytes, false);
        return EXPR(routine, OP_COMPLEX, type, real,
                    lanes_bits(lowering, source, offset + half.bytes, half, half.bytes, false));
    }
    struct expr *part = part_of(lowering, source, (struct lane){offset / size, is_backwards});
    if (bytes == size || (bytes < size && part->type.kind == VALUE_LOGICAL))
        return viewed(lowering, part, type, bytes);
    struct value_type wanted = value_type_of(VALUE_UNSIGNED, bytes);
    struct value_type given = value_type_of(VALUE_UNSIGNED, size);
    struct expr *bits = lanes_convert(
        lowering, shifted(lowering, OP_SHIFT_RIGHT, viewed(lowering, part, given, size), offset % size),
        wanted);
    for (uint32_t at = size; at < bytes; at += size) {
        part = lanes_convert(lowering, lanes_bits(lowering, source, offset + at, given, size, false), wanted);
        bits = EXPR(routine, OP_BIT_OR, wanted, bits, shifted(lowering, OP_SHIFT_LEFT, part, at));
    }
    return viewed(lowering, bits, type, bytes);
}
