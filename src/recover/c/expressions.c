/* Values as text. A conversion is written only where C would not make it unasked. */
#include "recover/c/c.h"

static uint32_t type_of(struct c_function *f, const struct expr *expr)
{
    return c_type_id(f->types, expr->type);
}

static bool is_truth(const struct expr *expr)
{
    return expr->op == EXPR_AND || expr->op == EXPR_OR || expr->op == OP_NOT ||
           (expr->op < GIM_OP_COUNT && op_table[expr->op].role == ROLE_COMPARE);
}

static bool keeps_value(struct c_function *f, const struct expr *conversion)
{
    const struct expr *operand = conversion->operands[0];
    return c_holds(f->types, type_of(f, conversion), type_of(f, operand));
}

static struct c_value conversion(struct c_function *f, const struct expr *expr)
{
    const struct expr *operand = expr->operands[0];
    uint32_t to = type_of(f, expr), from = type_of(f, operand);
    if (c_is_pointer(f->types, to) && c_is_pointer(f->types, from))
        return c_pointer(f, operand, c_resolved(f->types, to)->target);
    if (c_is_pointer(f->types, to)) {
        struct c_value number = c_exact(f, operand);
        return c_cast(f, to,
                      c_precision(f->types, number.type) == 64 ? number
                                                               : c_cast(f, f->types->long_type, number));
    }
    if (c_is_pointer(f->types, from))
        return c_cast(f, c_precision(f->types, to) == 64 ? to : f->types->size_type,
                      c_pointer(f, operand, 0));
    bool is_narrowing = c_is_integer(f->types, to) && c_is_integer(f->types, from) &&
                        c_precision(f->types, to) <= c_precision(f->types, from);
    struct c_value value = is_narrowing ? c_loose(f, operand) : c_exact(f, operand);
    if (c_is_integer(f->types, to) && !c_is_integer(f->types, value.type))
        return c_cast(f, c_precision(f->types, to) == 1 ? f->types->int_type : to, value);
    return value;
}

static struct c_value selection(struct c_function *f, const struct expr *expr)
{
    uint32_t type = type_of(f, expr);
    struct c_value arms[2];
    for (unsigned i = 0; i < 2; i++)
        arms[i] = c_is_pointer(f->types, type) ? c_converted(f, expr->operands[i + 1], type)
                                               : c_exact(f, expr->operands[i + 1]);
    if (c_is_pointer(f->types, type)) {
        /* One arm of another type would make the whole a pointer to void, or to const. */
        for (unsigned i = 0; i < 2; i++)
            if (!c_compatible(f->types, arms[0].type, arms[1].type) &&
                !expr_is_integer(expr->operands[i + 1], 0) && !expr_is_integer(expr->operands[2 - i], 0) &&
                !c_compatible(f->types, arms[i].type, type))
                arms[i] = c_cast(f, type, arms[i]);
        type = arms[expr_is_integer(expr->operands[1], 0)].type;
    } else if (!c_is_record(f->types, type)) {
        uint32_t common = c_common_type(f->types, arms[0].type, arms[1].type);
        bool is_safe = c_is_integer(f->types, type)
                           ? c_is_unsigned(f->types, type) || !c_is_unsigned(f->types, common)
                           : c_alike(f->types, common, type);
        for (unsigned i = 0; i < 2 && !is_safe; i++)
            if (!c_alike(f->types, arms[i].type, type))
                arms[i] = c_cast(f, type, arms[i]);
        type = c_common_type(f->types, arms[0].type, arms[1].type);
    }
    return c_text(c_printf(f, "%s ? %s : %s", c_operand(f, c_condition(f, expr->operands[0]), C_OR),
                           c_operand(f, arms[0], C_OR), c_operand(f, arms[1], C_CONDITIONAL)),
                  C_CONDITIONAL, type);
}

/* The operand of `x != 0` or `x == 0`, if a person would test it bare. */
static const struct expr *tested(struct c_function *f, const struct expr *expr)
{
    if ((expr->op != OP_EQUAL && expr->op != OP_NOT_EQUAL) || !expr_is_integer(expr->operands[1], 0))
        return NULL;
    const struct expr *operand = expr->operands[0];
    while (operand->op == OP_CONVERT && keeps_value(f, operand))
        operand = operand->operands[0];
    bool is_flag = operand->type.kind == VALUE_LOGICAL || operand->type.kind == VALUE_POINTER ||
                   operand->op == OP_BIT_AND || is_truth(operand) ||
                   (expr->op == OP_NOT_EQUAL && c_resolved(f->types, type_of(f, operand))->kind != TYPE_ENUM);
    return is_flag ? operand : NULL;
}

struct c_value c_condition(struct c_function *f, const struct expr *expr)
{
    const struct expr *operand = tested(f, expr);
    if (!operand)
        return c_exact(f, expr);
    struct c_value value = c_condition(f, operand);
    return expr->op == OP_EQUAL ? c_prefix(f, "!", value, f->types->int_type) : value;
}

static struct c_value complex_number(struct c_function *f, const struct expr *expr)
{
    uint32_t type = type_of(f, expr), part = c_resolved(f->types, type)->target;
    if (c_is_integer(f->types, part))
        return c_refuse(f, "a complex integer");
    struct c_value parts[2];
    for (unsigned i = 0; i < 2; i++) {
        parts[i] = c_loose(f, expr->operands[i]);
        parts[i] = c_alike(f->types, parts[i].type, part) ? parts[i] : c_cast(f, part, parts[i]);
    }
    return c_text(c_printf(f, "__builtin_complex(%s, %s)", c_operand(f, parts[0], C_ASSIGNMENT),
                           c_operand(f, parts[1], C_ASSIGNMENT)),
                  C_PRIMARY, type);
}

static struct c_value side_effect(struct c_function *f, const struct expr *expr)
{
    if (expr->op == EXPR_ASSIGN)
        return c_assignment(f, expr->operands[0], expr->operands[1]);
    if (expr->op == EXPR_POSTFIX) {
        struct c_value target = c_storage(f, expr->operands[0], true);
        return c_text(c_printf(f, "%s%s", c_operand(f, target, C_PRIMARY), expr->text), C_PRIMARY,
                      target.type);
    }
    struct c_value first = c_loose(f, expr->operands[0]), second = c_exact(f, expr->operands[1]);
    return c_text(c_printf(f, "%s, %s", first.text, second.text), C_SEQUENCE, second.type);
}

static struct c_value stored_value(struct c_function *f, const struct expr *expr)
{
    struct c_value value = c_storage(f, expr, false);
    uint32_t type = type_of(f, expr);
    if (expr->op != OP_FIELD || !c_is_integer(f->types, type) || !f->c->unit->members[expr->integer].detail)
        return value;
    /* GCC computes with a wide bit-field in its own width, and Clang in that of its type. */
    uint32_t width = f->c->unit->members[expr->integer].detail;
    if (width > 32 && width < c_precision(f->types, value.type))
        return c_cast(f, value.type, value);
    value.type = width < 32 ? f->types->int_type
                            : c_integer_type(f->types, width, c_is_unsigned(f->types, value.type));
    return value;
}

struct c_value c_loose(struct c_function *f, const struct expr *expr)
{
    uint32_t type = type_of(f, expr);
    switch (expr->op) {
    case OP_INTEGER:
    case OP_WIDE_INTEGER:
    case OP_REAL: return c_constant(f, expr);
    case OP_DECL:
    case OP_STRING: return c_storage(f, expr, false);
    case OP_ADDRESS:
    case OP_POINTER_ADD:
    case EXPR_BOXED:
    case EXPR_LABEL: return c_pointer(f, expr, c_resolved(f->types, type)->target);
    case OP_CONVERT: return conversion(f, expr);
    case OP_PAREN: return c_exact(f, expr->operands[0]);
    case OP_SELECT: return selection(f, expr);
    case OP_COMPLEX: return complex_number(f, expr);
    case OP_CALL: return c_call(f, expr);
    case OP_NOT: return c_prefix(f, "!", c_condition(f, expr->operands[0]), f->types->int_type);
    case EXPR_AND:
    case EXPR_OR: {
        struct c_value left = c_condition(f, expr->operands[0]), right = c_condition(f, expr->operands[1]);
        return c_binary(f, left, expr->op == EXPR_AND ? "&&" : "||", right, f->types->int_type);
    }
    case OP_AGGREGATE:
        c_complete(f->c, type);
        return c_text(c_printf(f, "(%s)%s", c_declaration(f->c, type, ""), c_initialiser(f, expr, type)),
                      C_PRIMARY, type);
    case EXPR_ASSIGN:
    case EXPR_POSTFIX:
    case EXPR_COMMA: return side_effect(f, expr);
    case OP_OPAQUE: return c_refuse(f, c_printf(f, "an operation that C lacks (%s)", expr->text));
    default: break;
    }
    enum gim_role role = expr->op < GIM_OP_COUNT ? op_table[expr->op].role : ROLE_OTHER;
    if (role == ROLE_STORAGE)
        return stored_value(f, expr);
    if (role == ROLE_OTHER || role == ROLE_VALUE)
        return c_refuse(f, "an operation that C lacks");
    if (c_is_array(f->types, type) || c_is_array(f->types, type_of(f, expr->operands[0])))
        return c_refuse(f, "a vector operation");
    return role == ROLE_COMPARE ? c_comparison(f, expr) : c_arithmetic(f, expr);
}

/* Whether c_loose can leave a value outside the range of the tree's type. */
static bool may_overshoot(struct c_function *f, const struct expr *expr, struct c_value value)
{
    uint32_t type = type_of(f, expr);
    bool is_narrow = c_precision(f->types, type) < 32 || !c_is_standard_width(f->types, type);
    switch (expr->op) {
    case OP_CONVERT: return !c_alike(f->types, value.type, type) && !c_holds(f->types, type, value.type);
    case OP_BIT_NOT: return is_narrow && expr->type.kind == VALUE_UNSIGNED;
    case OP_BITS: return !c_holds(f->types, type, value.type);
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_NEGATE:
    case OP_ABS:
    case OP_SHIFT_LEFT:
    case OP_ROTATE_LEFT:
    case OP_ROTATE_RIGHT: return is_narrow;
    case OP_CALL: return !c_holds(f->types, type, value.type);
    default: return false;
    }
}

struct c_value c_exact(struct c_function *f, const struct expr *expr)
{
    if (expr->op == OP_CONVERT && keeps_value(f, expr))
        return c_exact(f, expr->operands[0]);
    struct c_value value = c_loose(f, expr);
    uint32_t type = type_of(f, expr);
    if (c_is_integer(f->types, type))
        return may_overshoot(f, expr, value) ? c_wrapped(f, value, type) : value;
    bool is_number = expr->type.kind == VALUE_REAL || expr->type.kind == VALUE_COMPLEX;
    return is_number && !c_alike(f->types, value.type, type) ? c_cast(f, type, value) : value;
}

struct c_value c_converted(struct c_function *f, const struct expr *expr, uint32_t type)
{
    uint32_t own = type_of(f, expr);
    if (c_is_pointer(f->types, type) && expr->type.kind == VALUE_POINTER)
        return c_pointer_as(f, c_pointer(f, expr, c_resolved(f->types, type)->target), type);
    if (c_is_pointer(f->types, type) || expr->type.kind == VALUE_POINTER)
        return c_cast(f, type, c_exact(f, expr));
    struct c_value named = c_named_number(f, expr, type);
    if (named.text)
        return named;
    bool wraps = !c_is_integer(f->types, type)
                     ? c_alike(f->types, own, type)
                     : c_is_standard_width(f->types, type) &&
                           c_precision(f->types, type) <= c_precision(f->types, own);
    return wraps ? c_loose(f, expr) : c_exact(f, expr);
}

struct c_value c_typed(struct c_function *f, const struct expr *expr)
{
    uint32_t type = c_promoted(f->types, type_of(f, expr));
    if (expr->type.kind == VALUE_POINTER)
        return c_pointer(f, expr, 0);
    if (expr->op == OP_INTEGER && !c_alike(f->types, type, f->types->int_type))
        return c_typed_number(f, expr->integer, type, false);
    struct c_value value = c_exact(f, expr);
    return c_alike(f->types, c_promoted(f->types, value.type), type) ? value : c_cast(f, type, value);
}
