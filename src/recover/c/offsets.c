/* Offsets wrap at 64 bits, so any sum or product of that width can be taken apart. */
#include "recover/c/offsets.h"

#include "base/wrapping.h"

static bool take_apart(struct c_function *f, struct c_offset *offset, const struct expr *value,
                       int64_t factor, unsigned room)
{
    if (value->op == OP_INTEGER) {
        offset->constant =
            (int64_t)((uint64_t)offset->constant + (uint64_t)wrapping_product(value->integer, factor));
        return true;
    }
    struct expr *const *operands = value->operands;
    bool is_wide =
        value_is_integral(value->type) && c_precision(f->types, c_type_id(f->types, value->type)) == 64;
    switch (is_wide ? value->op : OP_NONE) {
    case OP_CONVERT:
        if (!value_is_integral(operands[0]->type) || operands[0]->type.bytes > 8)
            break;
        return take_apart(f, offset, operands[0], factor, room);
    case OP_NEGATE: return take_apart(f, offset, operands[0], wrapping_product(factor, -1), room);
    case OP_MULTIPLY:
        if (operands[1]->op != OP_INTEGER)
            break;
        return take_apart(f, offset, operands[0], wrapping_product(factor, operands[1]->integer), room);
    case OP_ADD:
    case OP_SUBTRACT:
        if (offset->count + 2 > room)
            break;
        return take_apart(f, offset, operands[0], factor, room - 1) &&
               take_apart(f, offset, operands[1], value->op == OP_ADD ? factor : wrapping_product(factor, -1),
                          room);
    default: break;
    }
    if (offset->count == C_MOST_TERMS)
        return false;
    offset->terms[offset->count].value = value;
    offset->terms[offset->count++].factor = factor;
    return true;
}

void c_offset_add(struct c_function *f, struct c_offset *offset, const struct expr *value, int64_t factor)
{
    if (!take_apart(f, offset, value, factor, C_MOST_TERMS / 2))
        routine_refuse(&f->routine, "an address with more than %d variable offsets", C_MOST_TERMS);
}

const struct expr *c_offset_split(struct c_function *f, const struct expr *pointer, struct c_offset *offset)
{
    const struct expr *inner = pointer->count ? pointer->operands[0] : NULL;
    if (pointer->op == OP_CONVERT && inner->type.kind == VALUE_POINTER)
        return c_offset_split(f, inner, offset);
    const struct expr *sum = pointer->op == OP_ADDRESS && inner->op == OP_MEMORY && inner->count == 2 ? inner
                             : pointer->op == OP_POINTER_ADD ? pointer
                                                             : NULL;
    if (!sum)
        return pointer;
    struct c_offset whole = *offset;
    const struct expr *base = c_offset_split(f, sum->operands[0], &whole);
    if (whole.count > C_MOST_TERMS / 2) {
        base = sum->operands[0];
        whole = *offset;
    }
    c_offset_add(f, &whole, sum->operands[1], 1);
    *offset = whole;
    return base;
}

bool c_offset_is_multiple(const struct c_offset *offset, int64_t size)
{
    for (uint32_t i = 0; i < offset->count; i++)
        if (offset->terms[i].factor % size)
            return false;
    return true;
}

static struct c_value add_part(struct c_function *f, struct c_value sum, struct c_value part,
                               bool is_negative)
{
    if (!sum.text)
        return is_negative ? c_prefix(f, "-", part, part.type) : part;
    return c_binary(f, sum, is_negative ? "-" : "+", part, c_common_type(f->types, sum.type, part.type));
}

struct c_value c_offset_index(struct c_function *f, const struct c_offset *offset, int64_t size,
                              int64_t constant)
{
    struct c_value sum = {0};
    for (uint32_t i = 0; i < offset->count; i++) {
        int64_t factor = offset->terms[i].factor / size;
        struct c_value term = c_exact(f, offset->terms[i].value);
        uint32_t type = c_promoted(f->types, term.type);
        /* One int with a small constant would overflow only beside an index of 2^31. Others must not wrap. */
        bool is_alone = offset->count == 1 && (factor == 1 || factor == -1);
        bool is_safe =
            c_precision(f->types, type) == 64 || (is_alone && factor == 1 && !constant) ||
            (is_alone && !c_is_unsigned(f->types, type) && constant > -0x10000 && constant < 0x10000) ||
            (c_precision(f->types, sum.type) == 64 && (factor == 1 || factor == -1));
        bool is_negative = factor < 0 && factor != INT64_MIN;
        if (factor != 1 && factor != -1)
            term = c_binary(f, term, "*",
                            c_typed_number(f, is_negative ? -factor : factor,
                                           is_safe ? f->types->int_type : f->types->long_type, false),
                            c_common_type(f->types, type, f->types->long_type));
        else if (!is_safe || (is_negative && !sum.text && c_is_unsigned(f->types, type)))
            term = c_cast(f, f->types->long_type, term);
        sum = add_part(f, sum, term, is_negative);
    }
    if (!sum.text)
        return c_number(f, constant, false, false);
    bool is_negative = constant < 0 && constant != INT64_MIN;
    return constant
               ? add_part(f, sum, c_number(f, is_negative ? -constant : constant, false, false), is_negative)
               : sum;
}
