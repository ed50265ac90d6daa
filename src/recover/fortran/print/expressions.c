/* Prints raised expressions, with the parentheses that Fortran's precedence needs and no others. */
#include "recover/fortran/values/raise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum precedence {
    EQUIVALENCE,
    DISJUNCTION,
    CONJUNCTION,
    NEGATION,
    RELATION,
    CONCATENATION,
    SUM,
    PRODUCT,
    POWER,
    PRIMARY
};

const char *fortran_type_name(struct fortran *f, struct value_type type)
{
    struct arena *arena = &f->routine.arena;
    uint32_t kind = fortran_kind(f, type);
    static const char *const names[VALUE_OTHER + 1] = {[VALUE_LOGICAL] = "LOGICAL",
                                                       [VALUE_INTEGER] = "INTEGER",
                                                       [VALUE_REAL] = "REAL",
                                                       [VALUE_COMPLEX] = "COMPLEX"};
    if (f->options->is_free_form && names[type.kind] && kind != 4)
        return arena_printf(arena, "%s(%u)", names[type.kind], kind);
    switch (type.kind) {
    case VALUE_TEXT: return "CHARACTER";
    case VALUE_LOGICAL: return kind == 4 ? "LOGICAL" : arena_printf(arena, "LOGICAL*%u", kind);
    case VALUE_INTEGER: return kind == 4 ? "INTEGER" : arena_printf(arena, "INTEGER*%u", kind);
    case VALUE_REAL:
        return kind == 4 ? "REAL" : kind == 8 ? "DOUBLE PRECISION" : arena_printf(arena, "REAL*%u", kind);
    case VALUE_COMPLEX: return kind == 4 ? "COMPLEX" : arena_printf(arena, "COMPLEX*%u", 2 * kind);
    default:
        routine_refuse(&f->routine, "a pointer, an allocatable or assumed-shape array, or a derived type");
        return "INTEGER";
    }
}

struct expr *fortran_spell_conversion(struct fortran *f, const struct expr *conversion)
{
    struct value_type type = conversion->type;
    struct expr *value = conversion->operands[0];
    uint32_t kind = fortran_kind(f, type);
    struct expr *kind_argument = raised_integer(f, DEFAULT_INTEGER, kind);
    if (type.kind == VALUE_INTEGER)
        return kind == 4 ? INTRINSIC(f, "INT", type, value) : INTRINSIC(f, "INT", type, value, kind_argument);
    if (type.kind == VALUE_COMPLEX && kind > 8)
        return INTRINSIC(f, "CMPLX", type, value,
                         fortran_raised(expr_text(&f->routine, EXPR_NAMED, "KIND", kind_argument)));
    if (type.kind == VALUE_COMPLEX)
        return INTRINSIC(f, kind == 8 ? "DCMPLX" : "CMPLX", type, value);
    /* REAL of a complex value keeps that value's kind. */
    if (kind > 8 || (kind == 4 && value->type.kind == VALUE_COMPLEX && value->type.bytes != 8))
        return INTRINSIC(f, "REAL", type, value, kind_argument);
    return INTRINSIC(f, kind == 8 ? "DBLE" : "REAL", type, value);
}

static bool reads_back(const char *digits, long double value, uint32_t kind)
{
    return (kind == 4   ? strtof(digits, NULL)
            : kind == 8 ? strtod(digits, NULL)
                        : strtold(digits, NULL)) == value;
}

/* The fewest digits that read back exactly. */
static void print_real(struct fortran *f, const struct expr *constant, GString *text)
{
    enum { QUADRUPLE_DIGITS = 36, LONG_DOUBLE_HEX_DIGITS = 16, WIDEST_FIXED = 7 };
    uint32_t kind = fortran_kind(f, constant->type);
    long double value = fabsl(expr_real_value(constant));
    const char *point = strchr(constant->text, '.');
    if (kind == 16 && point && strcspn(point + 1, "p") > LONG_DOUBLE_HEX_DIGITS)
        routine_refuse(&f->routine, "a REAL*16 constant with more than 64 significant bits");
    char scientific[64];
    for (int precision = kind == 16 ? QUADRUPLE_DIGITS : 0; precision <= QUADRUPLE_DIGITS; precision++) {
        snprintf(scientific, sizeof scientific, "%.*Le", precision, value);
        if (reads_back(scientific, value, kind))
            break;
    }
    int exponent = (int)strtol(strchr(scientific, 'e') + 1, NULL, 10);
    g_autoptr(GString) digits = g_string_new_len(scientific, (gssize)strcspn(scientific, "e"));
    g_string_replace(digits, ".", "", 1);
    while (digits->len > 1 && digits->str[digits->len - 1] == '0')
        g_string_truncate(digits, digits->len - 1);
    bool is_fixed = exponent >= -3 && exponent < MAX(WIDEST_FIXED, (int)digits->len);
    int before_point = is_fixed ? exponent + 1 : 1;
    for (; before_point < 1; before_point++)
        g_string_prepend_c(digits, '0');
    while ((int)digits->len <= before_point)
        g_string_append_c(digits, '0');
    g_string_insert_c(digits, before_point, '.');
    g_string_append_printf(text, "%s%s", constant->text[0] == '-' ? "-" : "", digits->str);
    if (!is_fixed || kind == 8)
        g_string_append_printf(text, "%c%d", kind == 8 ? 'D' : 'E', is_fixed ? 0 : exponent);
    if (kind > 8)
        g_string_append_printf(text, "_%u", kind);
}

static bool is_most_negative(const struct expr *constant)
{
    return constant->integer < 0 &&
           wrapping_narrowed((int64_t)(0 - (uint64_t)constant->integer), constant->type.bytes) < 0;
}

static void print_integer(const struct expr *constant, GString *text)
{
    if (constant->type.kind == VALUE_LOGICAL)
        g_string_append(text, constant->integer ? ".TRUE." : ".FALSE.");
    else
        g_string_append_printf(text, "%" G_GINT64_FORMAT, constant->integer + is_most_negative(constant));
    if (constant->type.bytes != 4 && constant->type.bytes != 0)
        g_string_append_printf(text, "_%u", constant->type.bytes);
    if (is_most_negative(constant))
        g_string_append(text, " - 1");
}

/* Bytes that a source line cannot hold. */
static bool needs_code(char byte)
{
    return byte == '\0' || byte == '\n' || byte == '\r' || byte == '\x1a';
}

static void print_string(const struct expr *constant, GString *text)
{
    for (int64_t at = 0; at == 0 || at < constant->integer;) {
        g_string_append(text, at ? "//" : "");
        if (constant->integer && needs_code(constant->text[at])) {
            g_string_append_printf(text, "CHAR(%d)", constant->text[at++]);
            continue;
        }
        g_string_append_c(text, '\'');
        for (; at < constant->integer && !needs_code(constant->text[at]); at++)
            g_string_append_len(text, constant->text[at] == '\'' ? "''" : &constant->text[at],
                                constant->text[at] == '\'' ? 2 : 1);
        g_string_append_c(text, '\'');
        at += constant->integer == 0;
    }
}

static const struct {
    unsigned op;
    enum precedence precedence;
    const char *spelling;
} operators[] = {{OP_ADD, SUM, " + "},
                 {OP_SUBTRACT, SUM, " - "},
                 {OP_MULTIPLY, PRODUCT, "*"},
                 {OP_DIVIDE, PRODUCT, "/"},
                 {EXPR_POWER, POWER, "**"},
                 {EXPR_CONCAT, CONCATENATION, " // "},
                 {OP_LESS, RELATION, " .LT. "},
                 {OP_LESS_EQUAL, RELATION, " .LE. "},
                 {OP_GREATER, RELATION, " .GT. "},
                 {OP_GREATER_EQUAL, RELATION, " .GE. "},
                 {OP_EQUAL, RELATION, " .EQ. "},
                 {OP_NOT_EQUAL, RELATION, " .NE. "},
                 {EXPR_AND, CONJUNCTION, " .AND. "},
                 {EXPR_OR, DISJUNCTION, " .OR. "},
                 {OP_NEGATE, SUM, "-"},
                 {OP_NOT, NEGATION, ".NOT."}};

static bool is_equivalence(const struct expr *expr)
{
    return (expr->op == OP_EQUAL || expr->op == OP_NOT_EQUAL) &&
           expr->operands[0]->type.kind == VALUE_LOGICAL;
}

static enum precedence precedence_of(const struct expr *expr, const char **spelling)
{
    *spelling = NULL;
    if (is_equivalence(expr)) {
        *spelling = expr->op == OP_EQUAL ? " .EQV. " : " .NEQV. ";
        return EQUIVALENCE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (operators[i].op == expr->op) {
            *spelling = operators[i].spelling;
            return operators[i].precedence;
        }
    return (expr->op == OP_INTEGER && expr->integer < 0) || (expr->op == OP_REAL && expr->text[0] == '-')
               ? SUM
               : PRIMARY;
}

struct expression_printer {
    struct fortran *f;
    GString *text;
    bool is_tight; /* inside subscripts, sums have no blanks */
};

static void print(struct expression_printer *printer, const struct expr *expr);

static void print_operand(struct expression_printer *printer, const struct expr *operand, unsigned least)
{
    const char *spelling;
    bool is_enclosed = precedence_of(operand, &spelling) < least;
    g_string_append(printer->text, is_enclosed ? "(" : "");
    print(printer, operand);
    g_string_append(printer->text, is_enclosed ? ")" : "");
}

static void print_operation(struct expression_printer *printer, const struct expr *expr,
                            enum precedence precedence, const char *spelling)
{
    if (expr->count == 1) {
        g_string_append(printer->text, spelling);
        print_operand(printer, expr->operands[0], expr->op == OP_NOT ? CONCATENATION : PRODUCT);
        return;
    }
    /* An .AND. under an .OR. needs no parentheses, but reads better with them. */
    unsigned least = expr->op == EXPR_OR && expr->operands[0]->op != EXPR_OR ? NEGATION : precedence;
    bool is_associative =
        expr->op == expr->operands[1]->op && (precedence <= CONJUNCTION || expr->op == EXPR_CONCAT);
    print_operand(printer, expr->operands[0], least + (precedence == POWER || precedence == RELATION));
    if (printer->is_tight && precedence == SUM)
        g_string_append_c(printer->text, spelling[1]);
    else
        g_string_append(printer->text, spelling);
    print_operand(printer, expr->operands[1],
                  is_associative        ? precedence
                  : expr->op == EXPR_OR ? NEGATION
                                        : precedence + (precedence != POWER));
}

static void print_list(struct expression_printer *printer, const struct expr *expr, uint32_t first,
                       const char *separator)
{
    for (uint32_t i = first; i < expr->count; i++) {
        /* Only a range may leave out a part that has others after it. */
        if (i > first && (expr->operands[i] || (expr->op == EXPR_RANGE && i == 1)))
            g_string_append(printer->text, separator);
        if (expr->operands[i])
            print(printer, expr->operands[i]);
    }
}

static void print_arguments(const struct expression_printer *printer, const struct expr *expr, uint32_t first,
                            bool is_tight)
{
    struct expression_printer inner = {printer->f, printer->text, is_tight || printer->is_tight};
    g_string_append_c(printer->text, '(');
    print_list(&inner, expr, first, inner.is_tight ? "," : ", ");
    g_string_append_c(printer->text, ')');
}

static void print_implied_do(struct expression_printer *printer, const struct expr *expr)
{
    g_string_append_c(printer->text, '(');
    print(printer, expr->operands[0]);
    g_string_append(printer->text, ", ");
    print(printer, expr->operands[1]);
    g_string_append(printer->text, " = ");
    struct expr bounds = *expr;
    bounds.count -= expr->count == 5 && expr_is_integer(expr->operands[4], 1);
    print_list(printer, &bounds, 2, ", ");
    g_string_append_c(printer->text, ')');
}

static void print(struct expression_printer *printer, const struct expr *expr)
{
    GString *text = printer->text;
    const char *spelling;
    enum precedence precedence = precedence_of(expr, &spelling);
    if (spelling) {
        print_operation(printer, expr, precedence, spelling);
        return;
    }
    switch (expr->op) {
    case OP_DECL: g_string_append(text, fortran_symbol(printer->f, expr->variable)->name); break;
    case OP_INTEGER: print_integer(expr, text); break;
    case OP_REAL: print_real(printer->f, expr, text); break;
    case OP_STRING: print_string(expr, text); break;
    case OP_CONVERT: print(printer, fortran_spell_conversion(printer->f, expr)); break;
    case OP_COMPLEX:
    case OP_PAREN: print_arguments(printer, expr, 0, false); break;
    case OP_LIST: print_list(printer, expr, 0, ", "); break;
    case EXPR_RANGE: print_list(printer, expr, 0, ":"); break;
    case EXPR_IMPLIED_DO: print_implied_do(printer, expr); break;
    case EXPR_WORD: g_string_append(text, expr->text); break;
    case EXPR_NAMED:
        g_string_append_printf(text, "%s=", expr->text);
        print(printer, expr->operands[0]);
        break;
    case EXPR_INTRINSIC:
        g_string_append(text, expr->text);
        print_arguments(printer, expr, 0, false);
        break;
    case OP_CALL:
    case EXPR_ELEMENT:
    case EXPR_SUBSTRING:
        print(printer, expr->operands[0]);
        if (expr->count > 1 || expr->type.kind != VALUE_VOID)
            print_arguments(printer, expr, 1, expr->op != OP_CALL);
        break;
    default: routine_refuse(&printer->f->routine, "an operation that Fortran has no form for");
    }
}

void fortran_print_expr(struct fortran *f, const struct expr *expr, GString *text)
{
    print(&(struct expression_printer){f, text, false}, expr);
}
