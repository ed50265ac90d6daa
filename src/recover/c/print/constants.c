/* Literals. Each reads back as exactly the compiler's value. */
#include "recover/c/c.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct c_value literal(struct c_function *f, int64_t value, uint32_t type, bool as_bits)
{
    bool is_unsigned = c_is_unsigned(f->types, type), is_long = c_precision(f->types, type) > 32;
    const char *suffix = is_unsigned ? (is_long ? "UL" : "U") : is_long ? "L" : "";
    if (!is_unsigned && value == (is_long ? INT64_MIN : INT32_MIN))
        return c_text(c_printf(f, "%" PRId64 "%s - 1", value + 1, suffix), C_SUM, type);
    if (!is_unsigned && value < 0)
        return c_text(c_printf(f, "%" PRId64 "%s", value, suffix), C_UNARY, type);
    uint64_t bits = (uint64_t)value;
    bool is_round = bits > 0xffff && ((bits & (bits - 1)) == 0 || (bits & (bits + 1)) == 0);
    bool is_hexadecimal = (as_bits && bits > 9) || is_round || value < 0;
    return c_text(c_printf(f, is_hexadecimal ? "%#" PRIx64 "%s" : "%" PRIu64 "%s", bits, suffix), C_PRIMARY,
                  type);
}

struct c_value c_number(struct c_function *f, int64_t value, bool is_unsigned, bool as_bits)
{
    bool is_int = value >= (is_unsigned ? 0 : INT32_MIN) && value <= INT32_MAX;
    unsigned bits = is_int || (is_unsigned && (uint64_t)value <= UINT32_MAX) ? 32 : 64;
    return literal(f, value, c_integer_type(f->types, bits, is_unsigned && !is_int), as_bits);
}

struct c_value c_typed_number(struct c_function *f, int64_t value, uint32_t type, bool as_bits)
{
    if (c_precision(f->types, type) > 64)
        return c_cast(f, type, c_number(f, value, false, as_bits));
    return literal(f, value, c_promoted(f->types, type), as_bits);
}

static void add_character(GString *out, uint32_t code, char quote)
{
    static const char plain[] = "\a\b\f\n\r\t\v\\", letters[] = "abfnrtv\\";
    const char *known = code && code < 0x80 ? strchr(plain, (int)code) : NULL;
    if (known || code == (uint32_t)quote)
        g_string_append_printf(out, "\\%c", known ? letters[known - plain] : quote);
    else if (code == '?' && g_str_has_suffix(out->str, "?"))
        g_string_append(out, "\\?");
    else if (code >= ' ' && code < 0x7f)
        g_string_append_c(out, (char)code);
    else if (code <= 0xff)
        g_string_append_printf(out, quote == '"' ? "\\%03o" : "\\%o", code);
    else
        g_string_append_printf(out, "\\x%x\" \"", code);
}

struct c_value c_named_number(struct c_function *f, const struct expr *constant, uint32_t type)
{
    const struct gim_type *entry = c_resolved(f->types, type);
    int64_t value = constant->integer;
    if (constant->op != OP_INTEGER || value < INT32_MIN || value > INT32_MAX ||
        (value < 0 && constant->type.kind != VALUE_INTEGER))
        return (struct c_value){0};
    for (uint32_t i = 0; entry->kind == TYPE_ENUM && i < entry->member_count; i++)
        if (f->c->unit->members[entry->first_member + i].offset == value) {
            c_declaration(f->c, type_resolved_id(f->c->unit, type), "");
            return c_text(f->c->enumerators[entry->first_member + i], C_PRIMARY, f->types->int_type);
        }
    bool is_text =
        (value >= ' ' && value < 0x7f) || value == '\n' || value == '\t' || value == '\r' || value == 0;
    if (!is_text || g_strcmp0(c_basic_name(f->types, type), "char") != 0)
        return (struct c_value){0};
    g_autoptr(GString) text = g_string_new("'");
    add_character(text, (uint32_t)value, '\'');
    return c_text(c_printf(f, "%s'", text->str), C_PRIMARY, f->types->int_type);
}

static const char *shortest_decimal(struct c_function *f, long double value, unsigned precision)
{
    char text[64];
    for (int digits = 1;; digits++) {
        snprintf(text, sizeof text, "%.*Lg", digits, value);
        long double read = precision <= 32   ? strtof(text, NULL)
                           : precision == 64 ? strtod(text, NULL)
                                             : strtold(text, NULL);
        bool is_plain = !strchr(text, 'e') || fabsl(value) >= 1e9L || fabsl(value) < 1;
        if ((read == value && is_plain) || digits == 21)
            return c_printf(f, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
    }
}

static struct c_value real(struct c_function *f, const struct expr *constant, uint32_t type)
{
    unsigned precision = c_precision(f->types, type);
    const char *suffix = precision == 32 ? "f" : precision == 80 ? "L" : "", *text;
    long double value = expr_real_value(constant);
    if (isnan(value) || isinf(value))
        text = c_printf(f, "%s__builtin_%s%s(%s)", *constant->text == '-' ? "-" : "",
                        isnan(value) ? "nan" : "inf", precision == 80 ? "l" : suffix,
                        isnan(value) ? "\"\"" : "");
    else if (precision == 128)
        text = c_printf(f, "%sQ", constant->text);
    else
        text = c_printf(f, "%s%s", shortest_decimal(f, value, precision), suffix);
    struct c_value result = c_text(text, *text == '-' ? C_UNARY : C_PRIMARY, type);
    return precision == 16 || precision == 128 ? c_cast(f, type, result) : result;
}

struct c_value c_constant(struct c_function *f, const struct expr *constant)
{
    uint32_t type = c_type_id(f->types, constant->type);
    if (constant->op == OP_REAL)
        return real(f, constant, type);
    if (constant->op == OP_WIDE_INTEGER) {
        uint32_t wide = c_integer_type(f->types, 128, true);
        struct c_value high = c_cast(f, wide, c_number(f, constant->operands[1]->integer, true, true));
        struct c_value whole = c_binary(f, c_binary(f, high, "<<", c_number(f, 64, false, false), wide), "|",
                                        c_number(f, constant->operands[0]->integer, true, true), wide);
        return c_is_unsigned(f->types, type) ? whole : c_cast(f, type, whole);
    }
    if (c_is_pointer(f->types, type) && constant->integer)
        return c_cast(f, type, c_number(f, constant->integer, false, true));
    if (c_is_pointer(f->types, type)) {
        f->c->uses_null = true;
        return c_text("NULL", C_PRIMARY, c_pointer_to(f->types, f->types->void_type));
    }
    struct c_value named = c_named_number(f, constant, type);
    return named.text ? named : c_number(f, constant->integer, c_is_unsigned(f->types, type), false);
}

const char *c_string(struct c_function *f, const struct expr *string, int64_t length)
{
    uint32_t element = c_resolved(f->types, c_type_id(f->types, string->type))->target;
    size_t width = (size_t)CLAMP(c_size(f->types, element), 1, 4);
    g_autoptr(GString) text = g_string_new(width == 1                         ? "\""
                                           : width == 2                       ? "u\""
                                           : c_is_unsigned(f->types, element) ? "U\""
                                                                              : "L\"");
    for (size_t at = 0; at + width <= (size_t)length; at += width) {
        uint32_t code = 0;
        memcpy(&code, string->text + at, width);
        gunichar letter =
            width == 1 && code > 0x7f ? g_utf8_get_char_validated(string->text + at, length - (gssize)at) : 0;
        if (g_unichar_validate(letter) && g_unichar_isgraph(letter)) {
            g_string_append_unichar(text, letter);
            at += (size_t)g_unichar_to_utf8(letter, NULL) - 1;
        } else {
            add_character(text, code, '"');
        }
    }
    return c_printf(f, "%s\"", text->str);
}
