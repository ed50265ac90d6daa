#include "allocs/types.h"

#include <string.h>

static void print_base(const struct unit *unit, const struct gim_type *type, const char *typedef_name,
                       GString *text)
{
    const char *name = unit_string(unit, type->name);
    const char *keyword = type->kind == TYPE_STRUCT  ? "struct "
                          : type->kind == TYPE_UNION ? "union "
                          : type->kind == TYPE_ENUM  ? "enum "
                                                     : "";
    g_autofree char *base = !*name && typedef_name ? g_strdup(typedef_name)
                                                   : g_strconcat(keyword,
                                                                 *name                     ? name
                                                                 : type->kind == TYPE_VOID ? "void"
                                                                                           : "(anonymous)",
                                                                 NULL);
    if (text->len && text->str[0] != '[')
        g_string_prepend_c(text, ' ');
    g_string_prepend(text, base);
}

/* `text` holds the declarator so far. */
static void print_type(const struct unit *unit, type_id id, bool keeps_typedefs, GString *text)
{
    const char *typedef_name = NULL;
    for (;; id = unit->types[id].target) {
        const struct gim_type *type = &unit->types[id];
        if (type->kind == TYPE_ALIAS && !(keeps_typedefs && type->name)) {
            typedef_name = type->name ? unit_string(unit, type->name) : typedef_name;
            continue;
        }
        if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY && type->kind != TYPE_FUNCTION) {
            print_base(unit, type, typedef_name, text);
            return;
        }
        typedef_name = NULL;
        if (type->kind == TYPE_POINTER) {
            g_string_prepend_c(text, '*');
            continue;
        }
        if (text->str[0] == '*')
            g_string_append_c(g_string_prepend_c(text, '('), ')');
        if (type->kind == TYPE_ARRAY) {
            const struct gim_node *high = &unit->nodes[type->high];
            g_string_append_printf(text, high->op == OP_INTEGER ? "[%" G_GINT64_FORMAT "]" : "[]",
                                   node_integer(unit, high) + 1);
            continue;
        }
        g_string_append_c(text, '(');
        for (uint32_t i = 0; i < type->member_count; i++) {
            g_autoptr(GString) parameter = g_string_new(NULL);
            print_type(unit, unit->members[type->first_member + i].type, keeps_typedefs, parameter);
            g_string_append_printf(text, "%s%s", i ? ", " : "", parameter->str);
        }
        bool is_open = type->flags & TYPE_IS_VARIADIC;
        g_string_append(text, type->member_count ? is_open ? ", ...)" : ")" : is_open ? ")" : "void)");
    }
}

const char *c_type_spelling(struct c_types *types, const struct unit *unit, type_id type)
{
    g_autoptr(GString) text = g_string_new(NULL);
    print_type(unit, type, true, text);
    return arena_string(&types->keys.arena, text->str);
}

void c_types_init(struct c_types *types)
{
    *types = (struct c_types){0};
    names_intern(&types->keys, "");
    vec_push(&types->types, (struct c_type){.name = "", .bytes = -1});
}

c_type_id c_type_of(struct c_types *types, const struct unit *unit, type_id type)
{
    c_type_id id = type ? map_get(&types->by_record, (uintptr_t)&unit->types[type]) : 0;
    if (id != NO_ID)
        return id;
    const struct gim_type *entry = type_resolved(unit, type);
    bool is_sized =
        entry->bits != GIM_UNKNOWN_SIZE && !(entry->flags & TYPE_IS_INCOMPLETE) && entry->kind != TYPE_VOID;
    int64_t bytes = is_sized ? (int64_t)(entry->bits / 8) : -1;
    g_autoptr(GString) name = g_string_new(NULL);
    print_type(unit, type, false, name);
    /* Two units may give one tag to different structs. */
    g_autofree char *key = g_strdup_printf("%s/%" G_GINT64_FORMAT, name->str, bytes);
    id = names_intern(&types->keys, key);
    if (id == types->types.count)
        vec_push(&types->types,
                 (struct c_type){arena_string(&types->keys.arena, name->str), bytes, unit, entry});
    map_set(&types->by_record, (uintptr_t)&unit->types[type], id);
    return id;
}

void c_types_free(struct c_types *types)
{
    vec_free(&types->types);
    names_free(&types->keys);
    map_free(&types->by_record);
}

c_type_id c_type_target(struct c_types *types, c_type_id id)
{
    enum gim_type_kind kind = c_type_kind(types, id);
    return kind == TYPE_ARRAY || kind == TYPE_POINTER
               ? c_type_of(types, c_type(types, id)->unit, c_type(types, id)->entry->target)
               : 0;
}

c_type_id c_type_innermost(struct c_types *types, c_type_id id)
{
    while (c_type_kind(types, id) == TYPE_ARRAY)
        id = c_type_target(types, id);
    return id;
}

bool c_type_is_byte(const struct c_types *types, c_type_id id)
{
    return c_type_kind(types, id) == TYPE_INTEGER && c_type(types, id)->bytes == 1;
}

bool c_type_is_record(const struct c_types *types, c_type_id id)
{
    return c_type_kind(types, id) == TYPE_STRUCT || c_type_kind(types, id) == TYPE_UNION;
}

static bool is_too_deep(struct c_types *types, unsigned depth)
{
    if (depth > LIMIT_MEMBER_DEPTH)
        types->spent |= budget_set_of(BUDGET_MEMBER_DEPTH);
    return depth > LIMIT_MEMBER_DEPTH;
}

static bool starts_with(struct c_types *types, c_type_id outer, c_type_id inner, unsigned depth)
{
    if (outer == inner ||
        (outer && inner && strcmp(c_type(types, outer)->name, c_type(types, inner)->name) == 0))
        return true;
    if (c_type_kind(types, outer) == TYPE_ARRAY)
        return starts_with(types, c_type_target(types, outer), inner, depth);
    if (!c_type_is_record(types, outer) || is_too_deep(types, depth))
        return false;
    struct c_type record = *c_type(types, outer);
    for (uint32_t i = 0; i < record.entry->member_count; i++) {
        const struct gim_member *member = &record.unit->members[record.entry->first_member + i];
        if (member->offset == 0 &&
            starts_with(types, c_type_of(types, record.unit, member->type), inner, depth + 1))
            return true;
    }
    return false;
}

bool c_type_starts_with(struct c_types *types, c_type_id outer, c_type_id inner)
{
    return starts_with(types, outer, inner, 0);
}

bool c_type_extends(struct c_types *types, c_type_id derived, c_type_id base)
{
    if (c_type_kind(types, derived) != TYPE_STRUCT || c_type_kind(types, base) != TYPE_STRUCT)
        return false;
    struct c_type large = *c_type(types, derived);
    struct c_type small = *c_type(types, base);
    if (large.bytes < small.bytes || small.entry->member_count == 0 || large.entry->member_count == 0)
        return false;
    /* A base may end in padding for its kin to fill, as `struct sockaddr` does; their names then say so. */
    bool is_named_alike = g_str_has_prefix(large.name, small.name);
    for (uint32_t i = 0; i < small.entry->member_count; i++) {
        const struct gim_member *a =
            &large.unit->members[large.entry->first_member + MIN(i, large.entry->member_count - 1)];
        const struct gim_member *b = &small.unit->members[small.entry->first_member + i];
        c_type_id type = c_type_of(types, small.unit, b->type);
        if (i > 0 && is_named_alike && i + 1 == small.entry->member_count &&
            c_type_kind(types, type) == TYPE_ARRAY)
            return true;
        if (a->offset != b->offset || c_type_of(types, large.unit, a->type) != type ||
            (!is_named_alike &&
             strcmp(unit_string(large.unit, a->name), unit_string(small.unit, b->name)) != 0))
            return false;
    }
    return true;
}

c_type_id c_type_tail(struct c_types *types, c_type_id id)
{
    for (unsigned depth = 1; c_type_is_record(types, id) && !is_too_deep(types, depth); depth++) {
        struct c_type record = *c_type(types, id);
        if (record.entry->member_count == 0)
            return 0;
        id =
            c_type_of(types, record.unit,
                      record.unit->members[record.entry->first_member + record.entry->member_count - 1].type);
        c_type_id element = c_type_kind(types, id) == TYPE_ARRAY ? c_type_target(types, id) : 0;
        if (element)
            return c_type(types, id)->bytes <= c_type(types, element)->bytes ? element : 0;
    }
    return 0;
}
