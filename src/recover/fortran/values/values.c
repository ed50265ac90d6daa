/* Raises a value: dispatches on its operation, and makes each conversion explicit or leaves it implied. */
#include "recover/fortran/values/optimised_lvalues.h"

#include <string.h>

bool is_character_type(const struct unit *unit, type_id type)
{
    const struct gim_type *entry = type_resolved(unit, type);
    return entry->kind == TYPE_INTEGER && entry->bits == 8 &&
           g_str_has_prefix(unit_string(unit, entry->name), "character");
}

struct value_type signed_type(struct value_type type)
{
    return type.kind == VALUE_UNSIGNED ? value_type_of(VALUE_INTEGER, type.bytes) : type;
}

struct expr *fortran_raised(struct expr *expr)
{
    expr->is_raised = true;
    return expr;
}

struct expr *raised_integer(struct fortran *f, struct value_type type, int64_t value)
{
    return fortran_raised(expr_integer(&f->routine, type, value));
}

struct expr *fortran_intrinsic(struct fortran *f, const char *name, struct value_type type, uint32_t count,
                               struct expr *const *arguments)
{
    struct expr *call = fortran_raised(expr_new(&f->routine, EXPR_INTRINSIC, type, count, arguments));
    call->text = symbols_make_way(f, name, count ? arguments[0]->type : type);
    VEC_EACH (known, &f->intrinsics)
        if (strcmp(*known, call->text) == 0)
            return call;
    vec_push(&f->intrinsics, call->text);
    return call;
}

uint32_t fortran_kind(const struct fortran *f, struct value_type type)
{
    const struct unit *unit = f->routine.unit;
    const struct gim_type *real = &unit->types[type.id];
    if (type.kind == VALUE_COMPLEX)
        real = type_resolved(unit, real->target);
    if (real->kind == TYPE_REAL && real->precision == 80)
        return 10;
    return type.kind == VALUE_COMPLEX ? type.bytes / 2 : type.bytes;
}

static bool is_same_type(const struct fortran *f, struct value_type a, struct value_type b)
{
    return a.kind == b.kind && fortran_kind(f, a) == fortran_kind(f, b);
}

/* It stays OP_CONVERT until the statement is finished, so that its context can still drop it. */
struct expr *raised_conversion(struct fortran *f, struct expr *value, struct value_type type)
{
    if (is_same_type(f, value->type, type) ||
        (value->type.kind == VALUE_LOGICAL && type.kind == VALUE_LOGICAL))
        return value;
    if (value->type.kind == VALUE_LOGICAL)
        return raised_conversion(f,
                                 INTRINSIC(f, "MERGE", DEFAULT_INTEGER, raised_integer(f, DEFAULT_INTEGER, 1),
                                           raised_integer(f, DEFAULT_INTEGER, 0), value),
                                 type);
    if (type.kind == VALUE_LOGICAL)
        return RAISED(f, OP_NOT_EQUAL, DEFAULT_LOGICAL, value, raised_integer(f, DEFAULT_INTEGER, 0));
    if (type.kind == VALUE_POINTER || type.kind == VALUE_OTHER || value->type.kind > VALUE_COMPLEX)
        return routine_refuse(&f->routine, "a conversion to or from an address");
    if (value->op == OP_INTEGER && type.kind == VALUE_INTEGER)
        return raised_integer(f, type, wrapping_narrowed(value->integer, type.bytes));
    /* Widening an integer first changes nothing. */
    if (value->op == OP_CONVERT && value->type.kind == VALUE_INTEGER && without_promotion(f, value) != value)
        return raised_conversion(f, value->operands[0], type);
    return RAISED(f, OP_CONVERT, type, value);
}

static struct expr *as_default_integer(struct fortran *f, struct expr *value)
{
    bool fits = value->op == OP_INTEGER && value->type.kind == VALUE_INTEGER &&
                value->integer == (int32_t)value->integer;
    return fits && value->type.bytes != 4 ? raised_integer(f, DEFAULT_INTEGER, value->integer) : value;
}

struct expr *without_conversion(struct fortran *f, struct expr *value)
{
    if (value->op == OP_INTEGER && value->type.kind == VALUE_LOGICAL)
        return raised_integer(f, DEFAULT_LOGICAL, value->integer);
    return value->op == OP_CONVERT ? value->operands[0] : as_default_integer(f, value);
}

struct expr *without_promotion(struct fortran *f, struct expr *value)
{
    if (value->op != OP_CONVERT)
        return as_default_integer(f, value);
    struct value_type from = value->operands[0]->type;
    bool is_wider =
        from.kind == VALUE_INTEGER && value->type.kind != VALUE_INTEGER
            ? true
            : from.kind <= value->type.kind && fortran_kind(f, from) <= fortran_kind(f, value->type);
    /* Fortran 77 has no mix of DOUBLE PRECISION with COMPLEX, which this excludes by its kinds. */
    return is_wider ? value->operands[0] : value;
}

void mix_modes(struct fortran *f, struct expr **left, struct expr **right)
{
    if (!is_same_type(f, (*left)->type, (*right)->type))
        return;
    struct expr *plain = without_promotion(f, *right);
    if (plain != *right)
        *right = plain;
    else
        *left = without_promotion(f, *left);
}

/* The low byte of these operations' results depends on the low bytes of their operands alone. */
static bool is_bytewise(const struct expr *expr)
{
    return expr->op == OP_ADD || expr->op == OP_SUBTRACT || expr->op == OP_MULTIPLY ||
           expr->op == OP_NEGATE || expr->op == OP_BIT_AND || expr->op == OP_BIT_OR ||
           expr->op == OP_BIT_XOR || expr->op == OP_BIT_NOT;
}

static bool is_arithmetic(const struct expr *expr)
{
    return is_bytewise(expr) || expr->op == OP_DIVIDE || expr->op == OP_REMAINDER ||
           expr->op == OP_SHIFT_RIGHT || expr->op == OP_MIN || expr->op == OP_MAX;
}

/* The integer whose low byte a character-typed tree computes. */
static struct expr *raise_code(struct fortran *f, struct expr *expr)
{
    if (expr->op == OP_INTEGER)
        return raised_integer(f, DEFAULT_INTEGER, expr->integer);
    if (expr->op == OP_CONVERT && value_is_integral(expr->operands[0]->type) &&
        expr->operands[0]->type.bytes > 1)
        return without_promotion(f, fortran_value(f, expr->operands[0]));
    if (expr->op == OP_CONVERT)
        return raise_code(f, expr->operands[0]);
    if (is_arithmetic(expr)) {
        struct expr *operands[2];
        for (uint32_t i = 0; i < expr->count; i++)
            operands[i] =
                is_bytewise(expr) || expr->operands[i]->op == OP_INTEGER
                    ? raise_code(f, expr->operands[i])
                    : fortran_value(f, EXPR(&f->routine, OP_CONVERT, DEFAULT_INTEGER, expr->operands[i]));
        /* Subtracting 32 shows as adding 224. */
        if (expr->op == OP_ADD && operands[1]->op == OP_INTEGER)
            operands[1] = raised_integer(f, DEFAULT_INTEGER, wrapping_narrowed(operands[1]->integer, 1));
        return fortran_value(f, expr_new(&f->routine, expr->op, DEFAULT_INTEGER, expr->count, operands));
    }
    struct expr *value = fortran_value(f, expr);
    return value->type.kind == VALUE_TEXT ? INTRINSIC(f, "ICHAR", DEFAULT_INTEGER, value) : value;
}

static struct expr *raise_character(struct fortran *f, struct expr *expr)
{
    if (expr->op == OP_INTEGER && g_ascii_isprint((char)expr->integer))
        return raised_string(f, &(char){(char)expr->integer}, 1);
    if (expr->op == OP_CONVERT && is_character(f, expr->operands[0]))
        return fortran_value(f, expr->operands[0]);
    if (expr->op == OP_INTEGER || expr->op == OP_CONVERT || is_arithmetic(expr))
        return INTRINSIC(f, "CHAR", TEXT_TYPE, raise_code(f, expr));
    return NULL;
}

static struct expr *raise_conversion(struct fortran *f, struct expr *expr)
{
    struct expr *operand = expr->operands[0];
    struct value_type type = signed_type(expr->type);
    if (type.kind == VALUE_INTEGER && type.bytes <= 4 && operand->type.bytes == 8 && operand->op != OP_DECL &&
        operand->op != OP_CALL && !operand->is_raised)
        operand = narrowed(f, operand);
    struct expr *value = fortran_value(f, operand);
    if (value->type.kind == VALUE_TEXT)
        return raised_conversion(f, INTRINSIC(f, "ICHAR", DEFAULT_INTEGER, value), type);
    bool zero_extends = operand->type.kind == VALUE_UNSIGNED && operand->type.bytes < 8 &&
                        (expr->type.bytes > operand->type.bytes || !value_is_integral(type)) &&
                        type.kind != VALUE_LOGICAL;
    if (!zero_extends)
        return raised_conversion(f, value, type);
    struct value_type wide = value_type_of(VALUE_INTEGER, MAX(2 * operand->type.bytes, 4));
    return raised_conversion(f,
                             INTRINSIC(f, "IAND", wide, raised_conversion(f, value, wide),
                                       raised_integer(f, wide, ((int64_t)1 << 8 * operand->type.bytes) - 1)),
                             type);
}

static bool is_positive_zero(const struct expr *expr)
{
    return expr->op == OP_REAL && expr->text[0] != '-' && expr_real_value(expr) == 0;
}

static struct expr *raise_complex(struct fortran *f, struct expr *expr)
{
    struct expr *real = fortran_value(f, expr->operands[0]);
    struct expr *imaginary = fortran_value(f, expr->operands[1]);
    if (real->op == OP_REAL && imaginary->op == OP_REAL)
        return RAISED(f, OP_COMPLEX, expr->type, real, imaginary);
    if (is_positive_zero(imaginary))
        return RAISED(f, OP_CONVERT, expr->type,
                      real->op == OP_CONVERT && real->operands[0]->type.kind != VALUE_COMPLEX
                          ? real->operands[0]
                          : real);
    /* Both parts of one complex value of another kind. */
    const struct expr *from_real =
        expr->operands[0]->op == OP_CONVERT ? expr->operands[0]->operands[0] : expr;
    const struct expr *from_imaginary =
        expr->operands[1]->op == OP_CONVERT ? expr->operands[1]->operands[0] : expr;
    if (from_real->op == OP_REAL_PART && from_imaginary->op == OP_IMAG_PART &&
        expr_same(from_real->operands[0], from_imaginary->operands[0]))
        return raised_conversion(f, fortran_value(f, from_real->operands[0]), expr->type);
    uint32_t kind = fortran_kind(f, expr->type);
    if (kind > 8)
        return INTRINSIC(f, "CMPLX", expr->type, real, imaginary, raised_integer(f, DEFAULT_INTEGER, kind));
    return INTRINSIC(f, kind == 8 ? "DCMPLX" : "CMPLX", expr->type, real, imaginary);
}

static struct expr *raise_constant(struct fortran *f, struct expr *expr)
{
    if (expr->type.kind == VALUE_POINTER)
        return routine_refuse(&f->routine, "a null pointer or an absent argument");
    if (expr->op == OP_INTEGER)
        return raised_integer(f, signed_type(expr->type), wrapping_narrowed(expr->integer, expr->type.bytes));
    if (!strchr(expr->text, 'x'))
        return routine_refuse(&f->routine, "the constant %s", expr->text);
    return fortran_raised(expr_rebuild(&f->routine, expr, NULL));
}

/* Trees that the passes before folding made in Fortran's terms, around operands that are not raised. */
static struct expr *raise_operands(struct fortran *f, struct expr *expr)
{
    g_autofree struct expr **operands = g_new(struct expr *, expr->count + 1);
    for (uint32_t i = 0; i < expr->count; i++)
        operands[i] = expr->operands[i] ? fortran_value(f, expr->operands[i]) : NULL;
    if (expr->op == EXPR_INTRINSIC)
        return fortran_intrinsic(f, expr->text, expr->type, expr->count, operands);
    return fortran_raised(expr_rebuild(&f->routine, expr, operands));
}

static struct expr *raise_value(struct fortran *f, struct expr *expr)
{
    struct expr *result = f->routine.is_ssa ? raise_builtin(f, expr) : NULL;
    if (!result)
        result = is_character(f, expr) ? raise_character(f, expr) : raise_idiom(f, expr);
    if (result)
        return result;
    switch (expr->op) {
    case OP_INTEGER:
    case OP_REAL: return raise_constant(f, expr);
    case OP_DECL:
        if (expr->type.kind == VALUE_POINTER && !expr->variable->is_temporary)
            return routine_refuse(&f->routine, "a pointer, or a test for an optional argument (%s)",
                                  fortran_symbol(f, expr->variable)->name);
        return raise_storage(f, expr);
    case OP_STRING:
    case OP_MEMORY:
    case OP_INDEX:
    case OP_FIELD:
    case EXPR_ELEMENT:
    case EXPR_TEXT: return raise_storage(f, expr);
    case OP_CALL: return raise_call(f, expr);
    case OP_CONVERT: return raise_conversion(f, expr);
    case OP_COMPLEX: return raise_complex(f, expr);
    case OP_REAL_PART: return raised_conversion(f, fortran_value(f, expr->operands[0]), expr->type);
    case OP_IMAG_PART:
        return INTRINSIC(f, expr->type.bytes == 8 ? "DIMAG" : "AIMAG", expr->type,
                         fortran_value(f, expr->operands[0]));
    case OP_SELECT: {
        struct expr *then = fortran_value(f, expr->operands[1]);
        return INTRINSIC(f, "MERGE", then->type, then, fortran_value(f, expr->operands[2]),
                         fortran_value(f, expr->operands[0]));
    }
    case OP_OPAQUE: return routine_refuse(&f->routine, "the operation '%s'", expr->text);
    case OP_ADDRESS:
    case EXPR_BOXED:
    case OP_POINTER_ADD: return routine_refuse(&f->routine, "an address that is used as a value");
    case OP_AGGREGATE: return routine_refuse(&f->routine, "an array or structure constructor");
    default: break;
    }
    if (expr->op >= GIM_OP_COUNT || expr->op == OP_LIST)
        return raise_operands(f, expr);
    if (op_table[expr->op].role == ROLE_COMPARE)
        return raise_comparison(f, expr);
    return expr->type.kind == VALUE_LOGICAL ? raise_logic(f, expr) : raise_arithmetic(f, expr);
}

struct expr *fortran_value(struct fortran *f, struct expr *value)
{
    if (value->is_raised)
        return value;
    /* What was computed once stays one node. */
    if (!value->raised)
        value->raised = raise_value(f, value);
    return value->raised;
}
