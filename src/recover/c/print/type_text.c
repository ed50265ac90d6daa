/* Spells types. A definition is written when a text first needs it, after those that it needs itself. */
#include "recover/c/c.h"

#include <inttypes.h>
#include <string.h>

struct c_type_state *c_type_state(struct c_unit *c, uint32_t type)
{
    while (c->type_states.count <= type)
        vec_push(&c->type_states, arena_new(&c->arena, struct c_type_state, 1));
    return c->type_states.items[type];
}

static const char *keyword_of(const struct gim_type *type)
{
    return type->kind == TYPE_ENUM ? "enum" : type->kind == TYPE_UNION ? "union" : "struct";
}

static bool is_argument_list(const struct c_unit *c, uint32_t type)
{
    return strcmp(unit_string(c->unit, c->unit->types[type].name), "__va_list_tag") == 0;
}

static void add_definition(struct c_unit *c, const char *text)
{
    GString *out = c->definitions;
    bool is_long = strchr(text, '\n');
    if (is_long && out->len && !g_str_has_suffix(out->str, "\n\n"))
        g_string_append_c(out, '\n');
    g_string_append_printf(out, "%s;\n%s", text, is_long ? "\n" : "");
}

static const char *new_typedef_name(struct c_unit *c, const char *name)
{
    return c_take_name(&c->arena, c->names, c_legal_name(&c->arena, name, ""));
}

static void define_tagged(struct c_unit *c, uint32_t id)
{
    const struct gim_type *type = &c->unit->types[id];
    struct c_type_state *state = c_type_state(c, id);
    if (state->is_started || (type->flags & TYPE_IS_INCOMPLETE))
        return;
    state->is_started = true;
    if (is_argument_list(c, id)) {
        state->name = new_typedef_name(c, "va_list_state");
        add_definition(
            c, arena_printf(&c->arena, "typedef __typeof__(**(__builtin_va_list *)0) %s", state->name));
    } else if (state->named_by) {
        add_definition(c, arena_printf(&c->arena, "typedef %s %s %s", keyword_of(type), c_type_body(c, id, 0),
                                       c_type_state(c, state->named_by)->name));
    } else {
        if (!state->name)
            state->name = c_take_name(&c->arena, c->tags, "unnamed");
        add_definition(
            c, arena_printf(&c->arena, "%s %s %s", keyword_of(type), state->name, c_type_body(c, id, 0)));
    }
    state->is_defined = true;
}

static void announce(struct c_unit *c, uint32_t id)
{
    struct c_type_state *state = c_type_state(c, id);
    if (!state->is_started && !state->is_announced)
        g_string_append_printf(c->announcements, "%s %s;\n", keyword_of(&c->unit->types[id]), state->name);
    state->is_announced = true;
}

void c_announce_undefined(struct c_unit *c)
{
    for (uint32_t id = 0; id < c->type_states.count; id++)
        if (c->type_states.items[id]->is_mentioned)
            announce(c, id);
}

static const char *tagged_name(struct c_unit *c, uint32_t id, bool is_parameter)
{
    struct c_type_state *state = c_type_state(c, id);
    if (!state->name || is_argument_list(c, id) || c->unit->types[id].kind == TYPE_ENUM)
        define_tagged(c, id);
    if (is_argument_list(c, id))
        return state->name;
    if (state->named_by)
        return c_type_state(c, state->named_by)->name;
    if (!state->name)
        state->name = c_take_name(&c->arena, c->tags, "unnamed");
    state->is_mentioned = true;
    /* A tag that a parameter list mentions first would be that list's own. */
    if (is_parameter)
        announce(c, id);
    return arena_printf(&c->arena, "%s %s", keyword_of(&c->unit->types[id]), state->name);
}

static const char *untyped_name(struct c_unit *c, uint32_t id)
{
    struct c_type_state *state = c_type_state(c, id);
    if (state->name)
        return state->name;
    uint32_t target = c->unit->types[id].target;
    const char *spelling = c_is_pointer(&c->types, target) ? "pointer" : c_declaration(c, target, "");
    state->name = new_typedef_name(c, arena_printf(&c->arena, "any_%s", spelling));
    add_definition(c, arena_printf(&c->arena, "typedef %s __attribute__((may_alias, aligned(1)))",
                                   c_object_declaration(c, target, state->name)));
    return state->name;
}

static const char *typedef_name(struct c_unit *c, uint32_t id)
{
    const struct gim_type *type = &c->unit->types[id];
    struct c_type_state *state = c_type_state(c, id);
    if (c_type_state(c, type->target)->named_by == id) {
        define_tagged(c, type->target);
    } else if (!state->is_started && !g_str_has_prefix(state->name, "__builtin_")) {
        /* The target's definition may mention this name, and so define it first. */
        const char *text = c_declaration(c, type->target, state->name);
        if (!state->is_started)
            add_definition(c, type->alignment
                                  ? arena_printf(&c->arena, "typedef %s __attribute__((aligned(%u)))", text,
                                                 type->alignment)
                                  : arena_printf(&c->arena, "typedef %s", text));
        state->is_started = true;
    }
    return state->name;
}

void c_complete(struct c_unit *c, uint32_t type)
{
    while (c_is_array(&c->types, type))
        type = c_resolved(&c->types, type)->target;
    if (c_is_record(&c->types, type))
        define_tagged(c, type_resolved_id(c->unit, type));
}

static const char *spell(struct c_unit *c, uint32_t id, const char *declarator, bool is_parameter);

static const char *parameter_list(struct c_unit *c, const struct gim_type *function)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (uint32_t i = 0; i < function->member_count; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "",
                               spell(c, c->unit->members[function->first_member + i].type, "", true));
    if (function->flags & TYPE_IS_VARIADIC)
        g_string_append(list, list->len ? ", ..." : "");
    else if (!list->len)
        g_string_append(list, "void");
    return arena_string(&c->arena, list->str);
}

static const char *qualifier_words(struct c_unit *c, unsigned flags)
{
    return arena_printf(&c->arena, "%s%s%s", flags & TYPE_IS_CONST ? "const " : "",
                        flags & TYPE_IS_VOLATILE ? "volatile " : "",
                        flags & TYPE_IS_RESTRICT ? "__restrict " : "");
}

static const char *base_name(struct c_unit *c, uint32_t id, bool is_parameter)
{
    const struct gim_type *type = &c->unit->types[id];
    if (type->kind == TYPE_ALIAS)
        return c_is_untyped(type) ? untyped_name(c, id) : typedef_name(c, id);
    if (type->kind == TYPE_ENUM || c_is_record(&c->types, id))
        return tagged_name(c, id, is_parameter);
    if (type->kind == TYPE_COMPLEX && c_basic_name(&c->types, type->target))
        return arena_printf(&c->arena, "%s _Complex", c_basic_name(&c->types, type->target));
    if (c_basic_name(&c->types, id))
        return c_basic_name(&c->types, id);
    routine_refuse(c->routine, "a type that C lacks (%s)", unit_string(c->unit, type->name));
    return "int";
}

static const char *spell(struct c_unit *c, uint32_t id, const char *declarator, bool is_parameter)
{
    for (unsigned qualifiers = 0;;) {
        id = c_fixed_element(&c->types, id);
        const struct gim_type *type = &c->unit->types[id];
        const char *inner = *declarator == '*' ? arena_printf(&c->arena, "(%s)", declarator) : declarator;
        if (type->kind == TYPE_ALIAS && !c_is_untyped(type) &&
            (!type->name || c_is_variable_array(&c->types, type_pointee(c->unit, id)))) {
            qualifiers |= type->flags;
        } else if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE) {
            declarator =
                g_strchomp(arena_printf(&c->arena, "*%s%s", qualifier_words(c, qualifiers), declarator));
            qualifiers = 0;
        } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR) {
            c_complete(c, type->target);
            int64_t length = c_length(&c->types, id);
            declarator = length < 0 ? arena_printf(&c->arena, "%s[]", inner)
                                    : arena_printf(&c->arena, "%s[%" PRId64 "]", inner, length);
        } else if (type->kind == TYPE_FUNCTION) {
            declarator = arena_printf(&c->arena, "%s(%s)", inner, parameter_list(c, type));
            qualifiers = 0;
        } else {
            return arena_printf(&c->arena, "%s%s%s%s", qualifier_words(c, qualifiers),
                                base_name(c, id, is_parameter), *declarator ? " " : "", declarator);
        }
        id = type->target;
    }
}

const char *c_declaration(struct c_unit *c, uint32_t type, const char *declarator)
{
    return spell(c, type, declarator, false);
}

const char *c_object_declaration(struct c_unit *c, uint32_t type, const char *name)
{
    c_complete(c, type);
    const char *text = spell(c, type, name, false);
    const struct gim_type *entry = &c->unit->types[type];
    bool is_aligned = entry->kind == TYPE_ALIAS && !entry->name && entry->alignment;
    return is_aligned ? arena_printf(&c->arena, "%s __attribute__((aligned(%u)))", text, entry->alignment)
                      : text;
}
