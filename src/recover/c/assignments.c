/* Assignments in their short forms, and initialisers. */
#include "recover/c/c.h"

#include <inttypes.h>
#include <string.h>

enum { LINE_WIDTH = 88 };

static uint32_t type_of(struct c_function *f, const struct expr *expr)
{
    return c_type_id(f->types, expr->type);
}

static const char *braces(struct c_function *f, const GPtrArray *items)
{
    size_t length = 0;
    bool are_compound = false;
    for (guint i = 0; i < items->len; i++) {
        length += strlen(items->pdata[i]) + 2;
        are_compound |= strchr(items->pdata[i], '{') != NULL;
    }
    bool is_long = length > LINE_WIDTH;
    g_autoptr(GString) text = g_string_new("{");
    size_t line_start = 0;
    for (guint i = 0; i < items->len; i++) {
        const char *item = items->pdata[i];
        g_string_append(text, i ? "," : "");
        if (is_long && (!i || are_compound || text->len - line_start + strlen(item) > LINE_WIDTH)) {
            line_start = text->len;
            g_string_append(text, "\n    ");
        } else if (i) {
            g_string_append_c(text, ' ');
        }
        for (; *item; item++)
            g_string_append_len(text, *item == '\n' ? "\n    " : item, *item == '\n' ? 5 : 1);
    }
    return c_printf(f, "%s%s}", text->str, is_long ? ",\n" : "");
}

static void add_elements(struct c_function *f, const struct expr *value, uint32_t type, GPtrArray *items)
{
    int64_t next = 0;
    for (uint32_t i = 0; i < value->count; i++) {
        const struct expr *element = value->operands[i];
        int64_t first = element->count > 1 ? element->operands[1]->integer : next;
        int64_t last = element->count > 2 ? element->operands[2]->integer : first;
        const char *text = c_initialiser(f, element->operands[0], c_resolved(f->types, type)->target);
        if (last != first)
            text = c_printf(f, "[%" PRId64 " ... %" PRId64 "] = %s", first, last, text);
        else if (first != next)
            text = c_printf(f, "[%" PRId64 "] = %s", first, text);
        g_ptr_array_add(items, (gpointer)text);
        next = (int64_t)((uint64_t)last + 1);
    }
}

static void add_members(struct c_function *f, const struct expr *value, GPtrArray *items)
{
    for (uint32_t i = 0; i < value->count; i++) {
        const struct expr *element = value->operands[i], *part = element->operands[0];
        const struct gim_member *member = &f->c->unit->members[element->integer];
        if (member->name)
            g_ptr_array_add(
                items, c_printf(f, ".%s = %s",
                                c_legal_name(&f->routine.arena, unit_string(f->c->unit, member->name), ""),
                                c_initialiser(f, part, member->type)));
        else if (part->op == OP_AGGREGATE)
            add_members(f, part, items);
    }
}

const char *c_initialiser(struct c_function *f, const struct expr *value, uint32_t type)
{
    if (value->op == OP_STRING && c_is_array(f->types, type)) {
        /* The rest is filled with zeros anyway. */
        int64_t width = CLAMP(c_size(f->types, c_resolved(f->types, type)->target), 1, 4),
                length = value->integer;
        length = c_size(f->types, type) ? MIN(length, c_size(f->types, type)) : length;
        int64_t least = c_size(f->types, type) ? 0 : length - width;
        while (length > least && length >= width &&
               memcmp(value->text + length - width, "\0\0\0", (size_t)width) == 0)
            length -= width;
        return c_string(f, value, length);
    }
    if (value->op != OP_AGGREGATE)
        return c_operand(f, c_converted(f, value, type), C_ASSIGNMENT);
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    if (c_is_array(f->types, type))
        add_elements(f, value, type, items);
    else
        add_members(f, value, items);
    return items->len ? braces(f, items) : "{}";
}

static struct c_value copy_bytes(struct c_function *f, const struct expr *target, const struct expr *value)
{
    uint32_t type = type_of(f, target), bytes = c_pointer_to(f->types, f->types->void_type);
    int64_t size = c_size(f->types, type);
    if (c_is_variable_array(f->types, type))
        return c_refuse(f, "an assignment to a whole variable-length array");
    struct value_type pointer = value_type_of(VALUE_POINTER, 8);
    const char *to =
        c_converted(f, EXPR(&f->routine, OP_ADDRESS, pointer, (struct expr *)target), bytes).text;
    if (value->op == OP_AGGREGATE && !value->count)
        return c_text(c_printf(f, "__builtin_memset(%s, 0, %" PRId64 ")", to, size), C_PRIMARY, bytes);
    const char *from;
    if (value->op == OP_STRING && value->integer >= size)
        from = c_storage(f, value, false).text;
    else if (value->op == OP_STRING)
        from = c_printf(f, "(%s){%s}", c_declaration(f->c, type, ""), c_initialiser(f, value, type));
    else if (value->op == OP_AGGREGATE)
        from = c_printf(f, "%s%s", c_is_array(f->types, type) ? "" : "&", c_loose(f, value).text);
    else
        from = c_converted(f, EXPR(&f->routine, OP_ADDRESS, pointer, (struct expr *)value),
                           c_pointer_to(f->types, c_qualified(f->types, f->types->void_type, TYPE_IS_CONST)))
                   .text;
    bool may_overlap = value->op != OP_STRING && value->op != OP_AGGREGATE;
    return c_text(
        c_printf(f, "__builtin_%s(%s, %s, %" PRId64 ")", may_overlap ? "memmove" : "memcpy", to, from, size),
        C_PRIMARY, bytes);
}

static bool is_bytewise(struct c_function *f, const struct expr *target, const struct expr *value)
{
    if (c_is_array(f->types, type_of(f, target)))
        return true;
    /* An empty aggregate clears the padding too, and may stand for a memset. */
    bool is_untyped = (target->flags | value->flags) & NODE_IS_UNTYPED;
    return target->type.kind == VALUE_OTHER && value->op != OP_CALL && value->op != OP_SELECT &&
           ((value->op == OP_AGGREGATE && !value->count) || is_untyped ||
            !c_compatible(f->types, type_of(f, target), type_of(f, value)));
}

static struct c_value compound(struct c_function *f, struct c_value target, struct c_value value)
{
    const char *symbol = value.symbol, *other = NULL;
    if (!symbol || value.precedence < C_BIT_OR || value.precedence == C_EQUALITY ||
        value.precedence == C_RELATION)
        return (struct c_value){0};
    if (strcmp(value.left, target.text) == 0)
        other = value.right;
    else if (strchr("+*&|^", *symbol) && strcmp(value.right, target.text) == 0)
        other = value.left;
    if (!other)
        return (struct c_value){0};
    /* As a value, the prefix form is the one that equals the assignment. */
    if (value.precedence == C_SUM && strcmp(other, "1") == 0)
        return (struct c_value){.text = c_prefix(f, *symbol == '+' ? "++" : "--", target, target.type).text,
                                .precedence = C_UNARY,
                                .type = target.type,
                                .as_statement =
                                    c_printf(f, "%s%s%s", c_operand(f, target, C_PRIMARY), symbol, symbol)};
    return c_text(c_printf(f, "%s %s= %s", target.text, symbol, other), C_ASSIGNMENT, target.type);
}

struct c_value c_assignment(struct c_function *f, const struct expr *target, const struct expr *value)
{
    if (is_bytewise(f, target, value))
        return copy_bytes(f, target, value);
    struct c_value lvalue = c_storage(f, target, true);
    /* A bit-field wraps by itself. */
    bool is_bit_field = target->op == OP_FIELD && f->c->unit->members[target->integer].detail &&
                        c_resolved(f->types, lvalue.type)->kind != TYPE_BOOLEAN && value->op != OP_INTEGER &&
                        c_precision(f->types, type_of(f, value)) >= c_precision(f->types, type_of(f, target));
    struct c_value source = is_bit_field ? c_loose(f, value) : c_converted(f, value, lvalue.type);
    struct c_value shorter =
        target->has_call && target->count ? (struct c_value){0} : compound(f, lvalue, source);
    return shorter.text ? shorter
                        : c_text(c_printf(f, "%s = %s", lvalue.text, c_operand(f, source, C_ASSIGNMENT)),
                                 C_ASSIGNMENT, lvalue.type);
}
