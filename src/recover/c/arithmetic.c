/* GIMPLE computes in the type of each operation, however narrow; C in the common type of the operands. */
#include "recover/c/c.h"

struct operands {
    struct c_value left, right;
    uint32_t type; /* in which C combines them */
};

static uint32_t type_of(struct c_function *f, const struct expr *expr)
{
    return c_type_id(f->types, expr->type);
}

static struct c_value small(struct c_function *f, int64_t value)
{
    return c_number(f, value, false, false);
}

struct c_value c_wrapped(struct c_function *f, struct c_value value, uint32_t type)
{
    unsigned bits = c_precision(f->types, type);
    if (c_is_standard_width(f->types, type))
        return c_cast(f, type, value);
    if (c_is_unsigned(f->types, type) && bits < 64) {
        struct c_value mask = c_number(f, (int64_t)((UINT64_C(1) << bits) - 1), true, true);
        return c_binary(f, value, "&", mask, c_common_type(f->types, value.type, mask.type));
    }
    uint32_t wide = c_integer_type(f->types, MAX(bits, 32), true);
    uint32_t result = c_integer_type(f->types, MAX(bits, 32), c_is_unsigned(f->types, type));
    struct c_value spare = small(f, c_precision(f->types, wide) - bits);
    return c_binary(f, c_cast(f, result, c_binary(f, c_cast(f, wide, value), "<<", spare, wide)), ">>", spare,
                    result);
}

static bool is_full_width(struct c_function *f, uint32_t type)
{
    return !c_is_integer(f->types, type) ||
           (c_precision(f->types, type) >= 32 && c_is_standard_width(f->types, type));
}

/* The constant, read as signed in its own precision. */
static int64_t signed_value(struct c_function *f, const struct expr *constant)
{
    unsigned spare = 64 - CLAMP(c_precision(f->types, type_of(f, constant)), 2, 64);
    return (int64_t)((uint64_t)constant->integer << spare) >> spare;
}

static struct c_value operand_text(struct c_function *f, const struct expr *expr, unsigned op)
{
    uint32_t type = type_of(f, expr);
    bool is_bitwise = op == OP_BIT_AND || op == OP_BIT_OR || op == OP_BIT_XOR;
    if (expr->op == OP_INTEGER) {
        int64_t value = signed_value(f, expr);
        if (op == OP_BIT_AND && value < -1 && value > -0x10000 && is_full_width(f, type))
            return c_prefix(f, "~", c_number(f, ~value, false, true), f->types->int_type);
        return c_number(f, expr->integer, c_is_unsigned(f->types, type), is_bitwise);
    }
    if (expr->type.kind == VALUE_POINTER)
        return c_cast(f, f->types->size_type, c_pointer(f, expr, 0));
    if (is_full_width(f, type))
        return c_loose(f, expr);
    /* A sum of two narrow values cannot overflow, whatever their signs. */
    bool is_resigned = expr->op == OP_CONVERT && c_is_integer(f->types, type_of(f, expr->operands[0])) &&
                       c_precision(f->types, type_of(f, expr->operands[0])) <= c_precision(f->types, type);
    return c_exact(f, is_resigned && (op == OP_ADD || op == OP_SUBTRACT) ? expr->operands[0] : expr);
}

static struct c_value retyped(struct c_function *f, const struct expr *expr, struct c_value value,
                              uint32_t type)
{
    bool is_plain = expr->op == OP_INTEGER && c_precision(f->types, type) <= 64 && *value.text != '~';
    return is_plain ? c_typed_number(f, expr->integer, type, value.text[1] == 'x') : c_cast(f, type, value);
}

/* Adds the fewest casts that make C combine the two in `type`. */
static struct operands balance(struct c_function *f, struct expr *const *trees, struct operands pair)
{
    struct c_type_table *types = f->types;
    if (!c_alike(types, c_common_type(types, pair.left.type, pair.type), pair.type))
        pair.left = retyped(f, trees[0], pair.left, pair.type);
    if (!c_alike(types, c_common_type(types, pair.right.type, pair.type), pair.type))
        pair.right = retyped(f, trees[1], pair.right, pair.type);
    if (c_alike(types, c_common_type(types, pair.left.type, pair.right.type), pair.type))
        return pair;
    if (trees[1]->op == OP_INTEGER && trees[1]->integer >= 0 && *pair.right.text != '~')
        pair.right = retyped(f, trees[1], pair.right, pair.type);
    else
        pair.left = retyped(f, trees[0], pair.left, pair.type);
    return pair;
}

static uint32_t working_type(struct c_function *f, const struct expr *expr)
{
    uint32_t type = type_of(f, expr);
    if (expr->type.kind == VALUE_POINTER)
        return f->types->size_type;
    unsigned bits = c_precision(f->types, type);
    bool may_overflow = c_is_integer(f->types, type) && !is_full_width(f, type) &&
                        c_is_unsigned(f->types, type) &&
                        (expr->op == OP_MULTIPLY || expr->op == OP_SHIFT_LEFT ? bits >= 16 : bits == 31);
    return may_overflow ? c_integer_type(f->types, MAX(bits, 32), true) : c_promoted(f->types, type);
}

/* The operand, in exactly the working type. */
static struct c_value alone(struct c_function *f, const struct expr *operand, uint32_t type)
{
    struct c_value value = operand_text(f, operand, OP_NONE);
    return c_alike(f->types, c_promoted(f->types, value.type), type) ? value
                                                                     : retyped(f, operand, value, type);
}

static struct c_value choice(struct c_function *f, struct c_value test, struct c_value then,
                             struct c_value otherwise, uint32_t type)
{
    return c_text(
        c_printf(f, "%s ? %s : %s", test.text, c_operand(f, then, C_OR), c_operand(f, otherwise, C_OR)),
        C_CONDITIONAL, type);
}

static struct c_value absolute(struct c_function *f, const struct expr *expr)
{
    const struct expr *operand = expr->operands[0];
    uint32_t type = working_type(f, expr);
    if (expr->type.kind == VALUE_REAL) {
        unsigned bits = c_precision(f->types, type);
        return c_text(c_printf(f, "__builtin_fabs%s(%s)",
                               bits <= 32    ? "f"
                               : bits == 80  ? "l"
                               : bits == 128 ? "f128"
                                             : "",
                               c_operand(f, c_loose(f, operand), C_ASSIGNMENT)),
                      C_PRIMARY, type);
    }
    struct c_value value = c_exact(f, operand);
    struct c_value wide =
        c_alike(f->types, c_promoted(f->types, value.type), type) ? value : c_cast(f, type, value);
    return choice(f, c_binary(f, value, "<", small(f, 0), f->types->int_type), c_prefix(f, "-", wide, type),
                  wide, type);
}

static struct c_value rotation(struct c_function *f, const struct expr *expr)
{
    unsigned bits = c_precision(f->types, type_of(f, expr));
    uint32_t own = c_integer_type(f->types, bits, true), type = c_promoted(f->types, own);
    struct c_value value = c_loose(f, expr->operands[0]), count = c_exact(f, expr->operands[1]);
    value = c_alike(f->types, value.type, own) ? value : c_cast(f, own, value);
    struct c_value rest =
        expr->operands[1]->op == OP_INTEGER
            ? small(f, (int64_t)((bits - (uint64_t)expr->operands[1]->integer) & (bits - 1)))
            : c_binary(f, c_prefix(f, "-", count, count.type), "&", small(f, bits - 1), count.type);
    bool is_left = expr->op == OP_ROTATE_LEFT;
    struct c_value whole = c_binary(f, c_binary(f, value, "<<", is_left ? count : rest, type), "|",
                                    c_binary(f, value, ">>", is_left ? rest : count, type), type);
    return bits < 32 || expr->type.kind == VALUE_UNSIGNED ? whole : c_cast(f, type_of(f, expr), whole);
}

static struct c_value pointer_difference(struct c_function *f, struct expr *const *pointers, int64_t size)
{
    struct c_value sides[2];
    uint32_t pointees[2];
    for (unsigned i = 0; i < 2; i++) {
        sides[i] = c_pointer(f, pointers[i], 0);
        pointees[i] = c_fixed_element(f->types, c_resolved(f->types, sides[i].type)->target);
    }
    bool are_alike =
        c_compatible(f->types, pointees[0], pointees[1]) && c_size(f->types, pointees[0]) == size;
    if (!are_alike && size != 1)
        return (struct c_value){0};
    c_complete(f->c, pointees[0]);
    for (unsigned i = 0; i < 2 && !are_alike; i++)
        if (!c_compatible(f->types, pointees[i], f->types->char_type))
            sides[i] = c_cast(f, c_pointer_to(f->types, f->types->char_type), sides[i]);
    return c_binary(f, sides[0], "-", sides[1], f->types->long_type);
}

static struct c_value binary(struct c_function *f, const struct expr *expr)
{
    struct expr *trees[] = {expr->operands[0], expr->operands[1]};
    unsigned op = expr->op;
    uint32_t type = working_type(f, expr);
    if (op == OP_DIVIDE && trees[0]->op == OP_POINTER_DIFF && trees[1]->op == OP_INTEGER) {
        struct c_value count = pointer_difference(f, trees[0]->operands, trees[1]->integer);
        if (count.text)
            return count;
    }
    if (op == OP_ADD && trees[1]->op == OP_INTEGER && signed_value(f, trees[1]) < 0 &&
        signed_value(f, trees[1]) > -0x10000000) {
        trees[1] = expr_integer(&f->routine, trees[1]->type, -signed_value(f, trees[1]));
        op = OP_SUBTRACT;
    }
    struct c_value left = operand_text(f, trees[0], op), right = operand_text(f, trees[1], op);
    struct operands pair = balance(f, trees, (struct operands){left, right, type});
    if (op == OP_MIN || op == OP_MAX)
        return choice(f, c_binary(f, pair.left, op == OP_MIN ? "<" : ">", pair.right, type), pair.left,
                      pair.right, type);
    return c_binary(f, pair.left, op_table[op].spelling, pair.right, type);
}

static struct c_value number_operation(struct c_function *f, const struct expr *expr)
{
    uint32_t type = working_type(f, expr);
    switch (expr->op) {
    case OP_BIT_NOT:
        if (expr->type.kind == VALUE_LOGICAL && c_is_unsigned(f->types, type_of(f, expr)))
            return c_prefix(f, "!", c_condition(f, expr->operands[0]), type);
        return c_prefix(f, "~", alone(f, expr->operands[0], type), type);
    case OP_CONJUGATE: return c_prefix(f, "~", alone(f, expr->operands[0], type), type);
    case OP_NEGATE: return c_prefix(f, "-", alone(f, expr->operands[0], type), type);
    case OP_ABS: return absolute(f, expr);
    case OP_ROTATE_LEFT:
    case OP_ROTATE_RIGHT: return rotation(f, expr);
    case OP_POINTER_DIFF: return pointer_difference(f, expr->operands, 1);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT: {
        struct c_value left = alone(f, expr->operands[0], type);
        return c_binary(f, left, op_table[expr->op].spelling, c_exact(f, expr->operands[1]), type);
    }
    case OP_FLOOR_DIVIDE:
    case OP_FLOOR_MODULO: return c_refuse(f, "a division that rounds down");
    default: return binary(f, expr);
    }
}

struct c_value c_arithmetic(struct c_function *f, const struct expr *expr)
{
    struct c_value value = number_operation(f, expr);
    if (expr->type.kind == VALUE_POINTER)
        return c_cast(f, type_of(f, expr), value);
    bool is_closed =
        expr->op == OP_BIT_NOT || expr->op == OP_BIT_AND || expr->op == OP_BIT_OR || expr->op == OP_BIT_XOR;
    return expr->type.kind == VALUE_LOGICAL && !is_closed ? c_wrapped(f, value, type_of(f, expr)) : value;
}

static struct operands compared_pointers(struct c_function *f, const struct expr *expr)
{
    struct operands pair = {.left = c_pointer(f, expr->operands[0], 0)};
    uint32_t left = c_resolved(f->types, pair.left.type)->target;
    pair.right = c_pointer(f, expr->operands[1], left);
    uint32_t right = c_resolved(f->types, pair.right.type)->target;
    bool has_void =
        c_resolved(f->types, left)->kind == TYPE_VOID || c_resolved(f->types, right)->kind == TYPE_VOID;
    if (!c_compatible(f->types, left, right) &&
        !(has_void && (expr->op == OP_EQUAL || expr->op == OP_NOT_EQUAL)))
        pair.right = c_cast(f, pair.left.type, pair.right);
    return pair;
}

static struct operands compared(struct c_function *f, const struct expr *expr)
{
    struct expr *const *trees = expr->operands;
    if (trees[0]->type.kind == VALUE_POINTER && trees[1]->type.kind == VALUE_POINTER)
        return compared_pointers(f, expr);
    uint32_t own = type_of(f, trees[0]);
    struct operands pair = {c_exact(f, trees[0]), {0}, c_promoted(f->types, own)};
    pair.right = c_named_number(f, trees[1], pair.left.type);
    pair.right = pair.right.text ? pair.right : c_exact(f, trees[1]);
    uint32_t common = c_common_type(f->types, pair.left.type, pair.right.type);
    /* Exact values compare rightly unless a negative one becomes unsigned, or an integer is rounded. */
    if (c_is_integer(f->types, own) && (c_is_unsigned(f->types, own) || !c_is_unsigned(f->types, common)))
        return pair;
    return balance(f, trees, pair);
}

struct c_value c_comparison(struct c_function *f, const struct expr *expr)
{
    static const char *const builtins[GIM_OP_COUNT] = {
        [OP_U_LESS] = "!__builtin_isgreaterequal", [OP_U_LESS_EQUAL] = "!__builtin_isgreater",
        [OP_U_GREATER] = "!__builtin_islessequal", [OP_U_GREATER_EQUAL] = "!__builtin_isless",
        [OP_U_EQUAL] = "!__builtin_islessgreater", [OP_LESS_GREATER] = "__builtin_islessgreater",
        [OP_UNORDERED] = "__builtin_isunordered",  [OP_ORDERED] = "!__builtin_isunordered"};
    struct operands pair = compared(f, expr);
    struct c_value value =
        builtins[expr->op]
            ? c_text(c_printf(f, "%s(%s, %s)", builtins[expr->op], c_operand(f, pair.left, C_ASSIGNMENT),
                              c_operand(f, pair.right, C_ASSIGNMENT)),
                     C_UNARY, f->types->int_type)
            : c_binary(f, pair.left, op_table[expr->op].spelling, pair.right, f->types->int_type);
    /* In a signed boolean, such as a lane of a mask, true is -1. */
    bool is_mask = expr->type.kind == VALUE_LOGICAL && !c_is_unsigned(f->types, type_of(f, expr));
    return is_mask ? c_prefix(f, "-", value, value.type) : value;
}
