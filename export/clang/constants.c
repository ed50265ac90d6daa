/* Numbers, strings and enumerators. */
#include "exporter.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Enumerators defined by each other could unfold exponentially. */
enum { LARGEST_ENUMERATOR_TREE = 256 };

uint32_t constant_real(struct exporter *ex, uint32_t type, double value)
{
    char text[40];
    if (isfinite(value))
        snprintf(text, sizeof text, "%a", value);
    else
        snprintf(text, sizeof text, "%c%s", signbit(value) ? '-' : '+', isnan(value) ? "NaN" : "Inf");
    return tables_node(&ex->out, OP_REAL, type, tables_string(&ex->out, text), NULL, 0);
}

uint32_t lower_folded(struct exporter *ex, CXCursor expression)
{
    uint32_t type = result_type(ex, expression);
    int64_t integer;
    if (cursor_integer(expression, &integer))
        return tables_integer(&ex->out, type, integer);
    double real;
    if (cursor_real(expression, &real))
        return constant_real(ex, type, real);
    g_autofree char *start = cursor_first_token(expression);
    g_autofree char *why = g_strdup_printf("expression that starts with %s", start);
    return value_opaque(ex, type, why);
}

static uint32_t read_digits(const char **at, int base, int most)
{
    uint32_t value = 0;
    for (; most > 0 && g_ascii_isxdigit(**at) && g_ascii_xdigit_value(**at) < base; most--)
        value = value * (uint32_t)base + (uint32_t)g_ascii_xdigit_value(*(*at)++);
    return value;
}

/* `at` is just past the backslash. */
static uint32_t read_escape(const char **at)
{
    static const char letters[] = "abfnrtv";
    if (g_ascii_isdigit(**at))
        return read_digits(at, 8, 3);
    char letter = *(*at)++;
    if (letter == 'x' || letter == 'u' || letter == 'U')
        return read_digits(at, 16, letter == 'u' ? 4 : 8);
    const char *known = strchr(letters, letter);
    return (uint32_t)(known ? "\a\b\f\n\r\t\v"[known - letters] : letter);
}

static void append_character(GString *bytes, uint32_t character, uint64_t width)
{
    if (width == 2 && character > 0xffff) { /* a surrogate pair */
        append_character(bytes, 0xd800 + ((character - 0x10000) >> 10), width);
        character = 0xdc00 + (character & 0x3ff);
    }
    for (uint64_t i = 0; i < width; i++, character >>= 8)
        g_string_append_c(bytes, (char)(character & 0xff));
}

/* libclang gives a literal's content only as C source, though with its pieces joined. */
uint32_t lower_string(struct exporter *ex, CXCursor literal)
{
    uint32_t type = type_export(ex, clang_getCursorType(literal));
    uint64_t width = type_behind(ex, type_behind(ex, type).target).bits / 8;
    g_autofree char *source = string_taken(clang_getCursorSpelling(literal));
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (const char *at = source + strcspn(source, "\""); *at;) {
        char next = *at++;
        if (next != '"')
            append_character(bytes, next == '\\' ? read_escape(&at) : (unsigned char)next, width);
    }
    append_character(bytes, 0, width);
    uint32_t length = tables_integer(&ex->out, ex->size_type, (int64_t)bytes->len);
    return tables_node(&ex->out, OP_STRING, type, tables_bytes(&ex->out, bytes->str, bytes->len),
                       OPERANDS(length));
}

/* The definition if it involves a size; else 0. */
static uint32_t symbolic_definition(struct exporter *ex, CXCursor enumerator)
{
    struct few_children definition = cursor_operands(enumerator);
    if (definition.count == 0 || definition.last.kind == CXCursor_IntegerLiteral)
        return 0;
    uint32_t value = lower_static_initialiser(ex, definition.last, result_type(ex, enumerator));
    struct node_facts facts = ex->out.facts.items[value];
    return facts.has_size && facts.is_constant && facts.size <= LARGEST_ENUMERATOR_TREE ? value : 0;
}

/* All at once and in order, so that a chain of enumerators, each defined by the last, causes no recursion. */
static void read_enumeration(struct exporter *ex, CXCursor enumeration)
{
    cursor_vec children = cursor_children(enumeration);
    VEC_EACH (child, &children)
        if (child->kind == CXCursor_EnumConstantDecl)
            map_set(&ex->enumerators, cursor_entity(*child), 0);
    VEC_EACH (child, &children)
        if (child->kind == CXCursor_EnumConstantDecl)
            map_set(&ex->enumerators, cursor_entity(*child), symbolic_definition(ex, *child));
    vec_free(&children);
}

uint32_t lower_enumerator(struct exporter *ex, CXCursor use, CXCursor enumerator)
{
    if (map_get(&ex->enumerators, cursor_entity(enumerator)) == NO_ID)
        read_enumeration(ex, clang_getCursorSemanticParent(enumerator));
    uint32_t definition = map_get(&ex->enumerators, cursor_entity(enumerator));
    return definition ? value_converted(ex, definition, result_type(ex, use)) : lower_folded(ex, use);
}
