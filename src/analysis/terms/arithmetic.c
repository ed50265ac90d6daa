#include "analysis/terms/arithmetic.h"

#include "analysis/terms/integers.h"

struct scalar scalar_of_type(const struct unit *unit, type_id id)
{
    const struct gim_type *type = type_resolved(unit, id);
    if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE || type->kind == TYPE_NULLPTR)
        return (struct scalar){SCALAR_POINTER, .width = {type->bits == 32 ? 32 : 64, false}};
    if (type->kind == TYPE_MEMBER_OFFSET)
        return (struct scalar){SCALAR_INTEGER, .width = {type->bits == 32 ? 32 : 64, true}};
    if (!type_is_machine_integer(type))
        return (struct scalar){SCALAR_OTHER,
                               .width = {type->bits && type->bits <= 64 ? (uint8_t)type->bits : 64, false}};
    bool is_boolean = type->kind == TYPE_BOOLEAN && type->precision == 1;
    return (struct scalar){is_boolean ? SCALAR_BOOLEAN : SCALAR_INTEGER,
                           {(uint8_t)type->precision, !is_boolean && !(type->flags & TYPE_IS_UNSIGNED)},
                           type_may_wrap(unit, type)};
}

struct interval scalar_range(struct scalar scalar)
{
    return scalar.kind == SCALAR_BOOLEAN ? (struct interval){0, 1} : interval_of_width(scalar.width);
}

term_id scalar_unknown(struct terms *terms, struct scalar scalar)
{
    return term_unknown(terms, scalar_range(scalar), scalar.kind == SCALAR_POINTER ? TERM_IS_POINTER : 0);
}

/* NO_TERM unless all its values lose the same. */
static term_id shifted_into(struct facts *facts, term_id value, struct width width)
{
    struct interval range = facts_range(facts, value);
    wide excess = wrapping_excess(range.low, width);
    return excess == wrapping_excess(range.high, width) ? term_offset(facts->terms, value, -excess) : NO_TERM;
}

term_id arithmetic_fit(struct facts *facts, term_id value, struct width width)
{
    if (interval_within(term_at(facts->terms, value)->range, interval_of_width(width)))
        return value;
    term_id fitted = shifted_into(facts, value, width);
    if (!fitted)
        fitted = shifted_into(facts, term_congruent(facts->terms, value, width.bits), width);
    return fitted ? fitted : term_wrapped(facts->terms, value, width);
}

term_id arithmetic_bits(struct facts *facts, term_id value, unsigned first, unsigned count)
{
    if (first + count == 1 && term_at(facts->terms, value)->flags & TERM_IS_EVEN)
        return TERM_ZERO;
    value = arithmetic_fit(facts, value, (struct width){(uint8_t)(first + count), false});
    return first
               ? term_operator(facts->terms, OP_DIVIDE, value, term_constant(facts->terms, (wide)1 << first),
                               interval_of_width((struct width){(uint8_t)count, false}))
               : value;
}

static term_id compare(struct terms *terms, enum gim_op op, term_id a, term_id b)
{
    switch (op) {
    case OP_LESS: return term_less(terms, a, b);
    case OP_LESS_EQUAL: return term_at_most(terms, a, b);
    case OP_GREATER: return term_less(terms, b, a);
    case OP_GREATER_EQUAL: return term_at_most(terms, b, a);
    case OP_EQUAL: return term_equal(terms, a, b);
    case OP_NOT_EQUAL: return term_not(terms, term_equal(terms, a, b));
    default: return NO_TERM;
    }
}

/* A narrow type's arithmetic is the compiler's own shortening of a wider one, and may wrap. */
static term_id exact_or_wrapped(struct facts *facts, term_id exact, struct scalar result)
{
    bool is_exact = result.width.is_signed && result.width.bits >= 32 && !result.wraps;
    return is_exact ? exact : arithmetic_fit(facts, exact, result.width);
}

static bool is_point(struct facts *facts, term_id term, wide *value)
{
    struct interval range = facts_range(facts, term);
    *value = range.low;
    return interval_is_point(range);
}

static wide nearest_to_zero(wide value, struct width width)
{
    return value - wrapping_excess(value, (struct width){width.bits, true});
}

static term_id multiply(struct facts *facts, struct scalar result, term_id a, term_id b)
{
    wide factor;
    if (is_point(facts, b, &factor) || (is_point(facts, a, &factor) && (a = b)))
        return exact_or_wrapped(
            facts, term_add_scaled(facts->terms, TERM_ZERO, a, nearest_to_zero(factor, result.width)),
            result);
    return exact_or_wrapped(facts, term_operator(facts->terms, OP_MULTIPLY, a, b, scalar_range(result)),
                            result);
}

/* NO_TERM unless the divisor divides every part. */
static term_id exact_quotient(struct terms *terms, term_id a, wide divisor)
{
    struct affine affine = term_affine(terms, a);
    if (!divisor || affine.scale % divisor || affine.offset % divisor)
        return NO_TERM;
    term_id offset = term_constant(terms, affine.offset / divisor);
    return affine.core ? term_add_scaled(terms, offset, affine.core, affine.scale / divisor) : offset;
}

static term_id divide(struct facts *facts, enum gim_op op, struct scalar result, term_id a, term_id b)
{
    wide divisor;
    term_id quotient = is_point(facts, b, &divisor) ? exact_quotient(facts->terms, a, divisor) : NO_TERM;
    if (quotient)
        return op == OP_DIVIDE ? quotient : TERM_ZERO;
    return term_operator(facts->terms, op, a, b, scalar_range(result));
}

static term_id shift(struct facts *facts, enum gim_op op, struct scalar result, term_id a, term_id b)
{
    wide count;
    if (!is_point(facts, b, &count) || count < 0 || count >= result.width.bits)
        return op == OP_SHIFT_RIGHT ? term_operator(facts->terms, op, a, b, scalar_range(result)) : NO_TERM;
    if (op == OP_SHIFT_LEFT)
        return arithmetic_fit(facts, term_add_scaled(facts->terms, TERM_ZERO, a, (wide)1 << count),
                              result.width);
    if (facts_range(facts, a).low >= 0 || exact_quotient(facts->terms, a, (wide)1 << count))
        return divide(facts, OP_DIVIDE, result, a, term_constant(facts->terms, (wide)1 << count));
    return term_operator(facts->terms, op, a, b, scalar_range(result));
}

static term_id bitwise(struct facts *facts, enum gim_op op, struct scalar result, term_id a, term_id b)
{
    struct terms *terms = facts->terms;
    const struct interval condition = {0, 1};
    if (interval_within(term_at(terms, a)->range, condition) &&
        interval_within(term_at(terms, b)->range, condition))
        return term_choice(terms, a,
                           op == OP_BIT_AND  ? b
                           : op == OP_BIT_OR ? TERM_ONE
                                             : term_not(terms, b),
                           op == OP_BIT_AND ? TERM_ZERO : b);
    if (term_is_constant(terms, a) && !term_is_constant(terms, b))
        return bitwise(facts, op, result, b, a);
    if (b == TERM_ZERO)
        return op == OP_BIT_AND ? b : a;
    wide mask = term_is_constant(terms, b) ? term_at(terms, b)->number : 0;
    if (op == OP_BIT_AND && mask > 0 && !(mask & (mask + 1)))
        return arithmetic_bits(facts, a, 0, (unsigned)__builtin_popcountll((uint64_t)mask));
    return term_operator(terms, op, a, b, scalar_range(result));
}

static term_id apply_unary(struct facts *facts, enum gim_op op, struct scalar result, struct scalar operand,
                           term_id a)
{
    struct terms *terms = facts->terms;
    switch (op) {
    case OP_PAREN: return a;
    case OP_CONVERT:
        if (result.kind == SCALAR_POINTER && operand.kind == SCALAR_POINTER)
            return a;
        return interval_within(scalar_range(operand), scalar_range(result))
                   ? a
                   : arithmetic_fit(facts, a, result.width);
    case OP_NOT: return term_equal(terms, a, TERM_ZERO);
    case OP_NEGATE: return exact_or_wrapped(facts, term_subtract(terms, TERM_ZERO, a), result);
    case OP_BIT_NOT:
        return term_subtract(
            terms, term_constant(terms, result.width.is_signed ? -1 : scalar_range(result).high), a);
    case OP_ABS:
        return exact_or_wrapped(
            facts,
            term_choice(terms, term_at_most(terms, TERM_ZERO, a), a, term_subtract(terms, TERM_ZERO, a)),
            result);
    default: return NO_TERM;
    }
}

term_id arithmetic_apply(struct facts *facts, enum gim_op op, struct scalar result, struct scalar operand,
                         term_id a, term_id b)
{
    struct terms *terms = facts->terms;
    bool is_comparison = op_table[op].role == ROLE_COMPARE;
    if (result.kind == SCALAR_OTHER || operand.kind == SCALAR_OTHER)
        return is_comparison && result.kind != SCALAR_OTHER
                   ? term_operator(terms, op, a, b, (struct interval){0, 1})
                   : NO_TERM;
    if (is_comparison)
        return compare(terms, op, a, b);
    if (!b)
        return apply_unary(facts, op, result, operand, a);
    switch (op) {
    case OP_ADD:
        if (term_is_constant(terms, b) && !result.width.is_signed)
            b = term_constant(terms, nearest_to_zero(term_at(terms, b)->number, result.width));
        return exact_or_wrapped(facts, term_add(terms, a, b), result);
    case OP_SUBTRACT: return exact_or_wrapped(facts, term_subtract(terms, a, b), result);
    case OP_POINTER_ADD:
        return term_add(terms, a, arithmetic_fit(facts, b, (struct width){result.width.bits, true}));
    case OP_POINTER_DIFF: return term_subtract(terms, a, b);
    case OP_MULTIPLY: return multiply(facts, result, a, b);
    case OP_DIVIDE:
    case OP_REMAINDER: return divide(facts, op, result, a, b);
    case OP_MIN: return term_choice(terms, term_at_most(terms, a, b), a, b);
    case OP_MAX: return term_choice(terms, term_at_most(terms, a, b), b, a);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT: return shift(facts, op, result, a, b);
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR: return bitwise(facts, op, result, a, b);
    default: return NO_TERM;
    }
}
