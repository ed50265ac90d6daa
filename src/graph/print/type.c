/* Types in C's notation. A declarator grows outwards from the name, on both sides. */
#include "graph/print/parts.h"

#include <inttypes.h>

enum { QUALIFIERS = TYPE_IS_CONST | TYPE_IS_VOLATILE | TYPE_IS_RESTRICT | TYPE_IS_ATOMIC };

static void prepend_word(GString *declarator, const char *word)
{
    if (declarator->len && declarator->str[0] != '[')
        g_string_prepend_c(declarator, ' ');
    g_string_prepend(declarator, word);
}

static void prepend_qualifiers(GString *declarator, unsigned flags)
{
    for (int bit = -1; (bit = g_bit_nth_msf(flags & QUALIFIERS, bit)) >= 0;)
        prepend_word(declarator, type_flag_names[bit]);
}

/* Only leaves are spelt out: a larger bound could hold a cast to this very type. */
static void bound_print(const struct unit *unit, const struct gim_node *bound, GString *text)
{
    if (bound->op == OP_INTEGER)
        g_string_append_printf(text, "%" PRId64, node_integer(unit, bound));
    else if (bound->op == OP_DECL)
        decl_print(unit, bound->ref, text);
    else if (bound->op != OP_NONE)
        g_string_append_c(text, '*');
}

static void append_bounds(const struct unit *unit, const struct gim_type *array, GString *declarator)
{
    const struct gim_node *low = &unit->nodes[array->low];
    const struct gim_node *high = &unit->nodes[array->high];
    bool starts_at_zero = low->op == OP_NONE || (low->op == OP_INTEGER && node_integer(unit, low) == 0);
    g_string_append_c(declarator, '[');
    if (starts_at_zero && high->op == OP_INTEGER) {
        g_string_append_printf(declarator, "%" PRIu64, (uint64_t)node_integer(unit, high) + 1);
    } else if (!starts_at_zero || high->op != OP_NONE) {
        bound_print(unit, low, declarator);
        g_string_append_c(declarator, ':');
        bound_print(unit, high, declarator);
    }
    g_string_append_c(declarator, ']');
}

static void append_parameters(const struct unit *unit, const struct gim_type *function, GString *declarator)
{
    g_string_append_c(declarator, '(');
    for (uint32_t i = 0; i < function->member_count; i++) {
        g_string_append(declarator, i ? ", " : "");
        type_print(unit, unit->members[function->first_member + i].type, declarator);
    }
    bool is_variadic = function->flags & TYPE_IS_VARIADIC;
    if (function->member_count)
        g_string_append(declarator, is_variadic ? ", ...)" : ")");
    else
        g_string_append(declarator, is_variadic ? ")" : "void)");
}

void tag_print(const struct unit *unit, type_id type, GString *text)
{
    g_string_append_printf(text, "%s ", type_kind_names[unit->types[type].kind]);
    if (unit->types[type].name)
        string_print(unit, unit->types[type].name, text);
    else
        g_string_append_printf(text, "#%u", type);
}

static void specifier_print(const struct unit *unit, uint32_t id, GString *text)
{
    const struct gim_type *type = &unit->types[id];
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION || type->kind == TYPE_ENUM) {
        tag_print(unit, id, text);
    } else if (type->kind == TYPE_OPAQUE) {
        g_string_append(text, "opaque<");
        string_print(unit, type->name, text);
        g_string_append_c(text, '>');
    } else if (type->name) {
        string_print(unit, type->name, text);
    } else {
        g_string_append(text, type->flags & TYPE_IS_UNSIGNED ? "unsigned " : "");
        g_string_append(text, type_kind_names[type->kind]);
        if (type->target) {
            g_string_append_c(text, '<');
            type_print(unit, type->target, text);
            g_string_append_c(text, '>');
        } else if (type->precision) {
            g_string_append_printf(text, "%u", type->precision);
        }
    }
}

void declaration_print(const struct unit *unit, type_id type, const char *declarator, GString *text)
{
    g_autoptr(GString) grown = g_string_new(declarator);
    unsigned qualifiers = 0;
    bool follows_pointer = false;
    for (;; type = unit->types[type].target) {
        const struct gim_type *layer = &unit->types[type];
        bool is_function = layer->kind == TYPE_FUNCTION || layer->kind == TYPE_METHOD;
        if (layer->kind == TYPE_ALIAS) {
            qualifiers |= layer->flags;
            if (layer->name)
                break;
        } else if (layer->kind == TYPE_POINTER || layer->kind == TYPE_REFERENCE) {
            prepend_qualifiers(grown, qualifiers);
            g_string_prepend_c(grown, layer->kind == TYPE_POINTER ? '*' : '&');
            qualifiers = 0;
            follows_pointer = true;
        } else if (is_function || layer->kind == TYPE_ARRAY) {
            if (follows_pointer)
                g_string_append_c(g_string_prepend_c(grown, '('), ')');
            (is_function ? append_parameters : append_bounds)(unit, layer, grown);
            follows_pointer = false;
        } else {
            break;
        }
    }
    g_autoptr(GString) specifier = g_string_new(NULL);
    specifier_print(unit, type, specifier);
    prepend_word(grown, specifier->str);
    prepend_qualifiers(grown, qualifiers);
    g_string_append(text, grown->str);
}

void type_print(const struct unit *unit, type_id type, GString *text)
{
    declaration_print(unit, type, "", text);
}
