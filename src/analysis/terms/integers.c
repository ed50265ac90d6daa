#include "analysis/terms/integers.h"

#include "analysis/terms/prover.h"

#include <assert.h>

bool type_is_machine_integer(const struct gim_type *type)
{
    return (type->kind == TYPE_INTEGER || type->kind == TYPE_ENUM || type->kind == TYPE_BOOLEAN) &&
           type->precision && type->precision <= 64;
}

static bool is_pointer(const struct gim_type *type)
{
    return type->kind == TYPE_POINTER || type->kind == TYPE_NULLPTR;
}

bool integer_as_type(const struct unit *unit, type_id id, uint64_t value, int64_t *result)
{
    const struct gim_type *type = type_resolved(unit, id);
    if (!is_pointer(type) && !type_is_machine_integer(type))
        return false;
    unsigned spare = 64U - (is_pointer(type) ? (unsigned)CLAMP(type->bits, 32, 64) : type->precision);
    *result = is_pointer(type) || type->flags & TYPE_IS_UNSIGNED ? (int64_t)(value << spare >> spare)
                                                                 : (int64_t)(value << spare) >> spare;
    return true;
}

/* The number that a node's value stands for. */
static wide exactly(const struct unit *unit, const struct gim_node *node, int64_t value)
{
    const struct gim_type *type = type_resolved(unit, node->type);
    return is_pointer(type) || type->flags & TYPE_IS_UNSIGNED ? (wide)(uint64_t)value : value;
}

static bool fold_unary(enum gim_op op, wide a, wide *result)
{
    switch (op) {
    case OP_CONVERT:
    case OP_PAREN: *result = a; return true;
    case OP_NEGATE: *result = -a; return true;
    case OP_BIT_NOT: *result = ~a; return true;
    case OP_NOT: *result = !a; return true;
    case OP_ABS: *result = ABS(a); return true;
    default: return false;
    }
}

static bool fold_binary(enum gim_op op, wide a, wide b, unsigned precision, wide *result)
{
    if ((op == OP_DIVIDE || op == OP_REMAINDER) && b == 0)
        return false;
    if ((op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) && (b < 0 || b >= MIN(precision, 64)))
        return false;
    switch (op) {
    case OP_ADD: *result = a + b; return true;
    case OP_SUBTRACT: *result = a - b; return true;
    case OP_MULTIPLY: *result = (uint64_t)a * (uint64_t)b; return true;
    case OP_DIVIDE: *result = a / b; return true;
    case OP_REMAINDER: *result = a % b; return true;
    case OP_MIN: *result = MIN(a, b); return true;
    case OP_MAX: *result = MAX(a, b); return true;
    case OP_SHIFT_LEFT: *result = (uint64_t)a << b; return true;
    case OP_SHIFT_RIGHT: *result = a >> b; return true;
    case OP_BIT_AND: *result = a & b; return true;
    case OP_BIT_OR: *result = a | b; return true;
    case OP_BIT_XOR: *result = a ^ b; return true;
    case OP_EQUAL: *result = a == b; return true;
    case OP_NOT_EQUAL: *result = a != b; return true;
    case OP_LESS: *result = a < b; return true;
    case OP_LESS_EQUAL: *result = a <= b; return true;
    case OP_GREATER: *result = a > b; return true;
    case OP_GREATER_EQUAL: *result = a >= b; return true;
    default: return false;
    }
}

/* One side can settle `&&` and `||` that the compiler has made `&` and `|`. */
static bool absorbs(enum gim_op op, const struct gim_type *type, int64_t side)
{
    return side ? op == OP_BIT_OR && type->kind == TYPE_BOOLEAN : op == OP_BIT_AND;
}

bool integer_fold(const struct unit *unit, const struct gim_node *operation, const int64_t *a,
                  const int64_t *b, int64_t *result)
{
    const struct gim_type *type = type_resolved(unit, operation->type);
    const int64_t *known = a ? a : b;
    if (!known)
        return false;
    wide value = exactly(unit, node_operand(unit, operation, !a), *known);
    bool is_settled;
    if (op_table[operation->op].role == ROLE_UNARY)
        is_settled = a && fold_unary(operation->op, value, &value);
    else if (a && b)
        is_settled = fold_binary(operation->op, value, exactly(unit, node_operand(unit, operation, 1), *b),
                                 type->precision, &value);
    else
        is_settled = absorbs(operation->op, type, *known);
    return is_settled && integer_as_type(unit, operation->type, (uint64_t)value, result);
}

uint32_t integer_successor(const struct unit *unit, const struct cfg_block *block, int64_t tested)
{
    assert(block->end == END_IF || block->end == END_SWITCH);
    if (block->end == END_IF)
        return tested == 0;
    const struct gim_node *choice = &unit->nodes[block->terminator];
    const struct gim_node *subject = node_operand(unit, choice, 0);
    wide value = exactly(unit, subject, tested);
    for (uint32_t i = 2; i < choice->operand_count; i++) {
        const struct gim_node *target = node_operand(unit, choice, i);
        const struct gim_node *low = node_operand(unit, target, 0);
        const struct gim_node *high = node_operand(unit, target, node_operand_id(unit, target, 1) != 0);
        if (exactly(unit, subject, node_integer(unit, low)) <= value &&
            value <= exactly(unit, subject, node_integer(unit, high)))
            return i - 1;
    }
    return 0;
}
