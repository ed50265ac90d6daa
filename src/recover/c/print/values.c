/* Puts texts together, with the parentheses that C needs and those that a reader expects. */
#include "recover/c/c.h"

#include <string.h>

struct c_value c_text(const char *text, enum c_precedence precedence, uint32_t type)
{
    return (struct c_value){.text = text, .precedence = precedence, .type = type};
}

const char *c_operand(struct c_function *f, struct c_value value, enum c_precedence least)
{
    return value.precedence < least ? c_printf(f, "(%s)", value.text) : value.text;
}

static enum c_precedence precedence_of(const char *symbol)
{
    switch (symbol[0]) {
    case '|': return symbol[1] ? C_OR : C_BIT_OR;
    case '&': return symbol[1] ? C_AND : C_BIT_AND;
    case '^': return C_BIT_XOR;
    case '=':
    case '!': return C_EQUALITY;
    case '<':
    case '>': return symbol[1] == symbol[0] ? C_SHIFT : C_RELATION;
    case '+':
    case '-': return C_SUM;
    default: return C_PRODUCT;
    }
}

static const char *side(struct c_function *f, struct c_value value, enum c_precedence own, bool is_right)
{
    bool is_bitwise = (own >= C_BIT_OR && own <= C_BIT_AND) || own == C_SHIFT;
    if (value.precedence == own && own != C_EQUALITY && own != C_RELATION && (!is_right || own <= C_AND))
        return value.text;
    return c_operand(f, value,
                     is_bitwise          ? C_UNARY
                     : own <= C_AND      ? C_EQUALITY
                     : own <= C_RELATION ? C_SHIFT
                                         : own + 1);
}

struct c_value c_binary(struct c_function *f, struct c_value left, const char *symbol, struct c_value right,
                        uint32_t type)
{
    enum c_precedence own = precedence_of(symbol);
    struct c_value value = c_text(
        c_printf(f, "%s %s %s", side(f, left, own, false), symbol, side(f, right, own, true)), own, type);
    value.left = c_operand(f, left, C_ASSIGNMENT);
    value.symbol = symbol;
    value.right = c_operand(f, right, C_ASSIGNMENT);
    return value;
}

struct c_value c_prefix(struct c_function *f, const char *symbol, struct c_value operand, uint32_t type)
{
    bool would_merge = *symbol == '-' && *operand.text == '-';
    return c_text(c_printf(f, "%s%s", symbol, c_operand(f, operand, would_merge ? C_PRIMARY : C_UNARY)),
                  C_UNARY, type);
}

struct c_value c_cast(struct c_function *f, uint32_t type, struct c_value value)
{
    type = c_unqualified(f->types, type, TYPE_IS_CONST | TYPE_IS_VOLATILE | TYPE_IS_RESTRICT);
    return c_prefix(f, c_printf(f, "(%s)", c_declaration(f->c, type, "")), value, type);
}

struct c_value c_refuse(struct c_function *f, const char *construct)
{
    routine_refuse(&f->routine, "%s", construct);
    return c_text("0", C_PRIMARY, f->types->int_type);
}
