/* Whether a handler takes an exception ([except.handle]/3). */
#include "throws/types.h"

#include <string.h>

/* Counts the subobjects of class `base` in `derived`, up to two, or with `only_public` the ways to one. */
static unsigned count_bases(const struct exception_types *types, uint32_t derived, uint32_t base,
                            bool only_public)
{
    id_vec pending = {0};
    id_vec shared = {0};
    unsigned count = 0;
    vec_push(&pending, derived);
    while (pending.count && count < 2) {
        uint32_t class = vec_pop(&pending);
        count += class == base;
        VEC_EACH (parent, &types->types.items[class].bases)
            if ((parent->is_public || !only_public) &&
                (!parent->is_virtual || ids_add(&shared, parent->type)))
                vec_push(&pending, parent->type);
    }
    vec_free(&pending);
    vec_free(&shared);
    return count;
}

static bool is_unambiguous_public_base(const struct exception_types *types, uint32_t base, uint32_t derived)
{
    return count_bases(types, derived, base, false) == 1 && count_bases(types, derived, base, true) > 0;
}

/* [conv.fctptr]. */
static bool differs_only_by(const char *plain, const char *marked, const char *mark)
{
    g_autoptr(GString) stripped = g_string_new(marked);
    return g_string_replace(stripped, mark, "", 1) == 1 && strcmp(stripped->str, plain) == 0;
}

/* One level of [conv.qual]. */
static bool may_qualify(unsigned to, unsigned from, bool *is_const_so_far)
{
    bool is_allowed = to == from || (*is_const_so_far && !(from & ~to));
    *is_const_so_far &= (to & TYPE_IS_CONST) != 0;
    return is_allowed;
}

static bool cut_suffix(GString *name, const char *suffix)
{
    bool has_it = g_str_has_suffix(name->str, suffix);
    g_string_truncate(name, name->len - (has_it ? strlen(suffix) : 0));
    return has_it;
}

static unsigned cut_qualifiers(GString *name)
{
    unsigned qualifiers = cut_suffix(name, " volatile") ? TYPE_IS_VOLATILE : 0;
    return qualifiers | (cut_suffix(name, " const") ? TYPE_IS_CONST : 0);
}

/* The last `*` or ` Class::*` of a type's name; empty if it ends otherwise. */
static const char *last_pointer(const GString *name)
{
    const char *at = name->str + name->len;
    if (!g_str_has_suffix(name->str, "::*"))
        return at - g_str_has_suffix(name->str, "*");
    for (int depth = 0; at > name->str && (*at != ' ' || depth > 0);) {
        at--;
        depth += (*at == '>' || *at == ')') - (*at == '<' || *at == '(');
    }
    return at;
}

/* [conv.qual] for a pointer to member. Its mangled name cannot be cut up, so this reads the demangled one. */
static bool member_pointer_converts(const char *handler, const char *thrown, bool is_const_so_far)
{
    g_autoptr(GString) to = g_string_new(handler);
    g_autoptr(GString) from = g_string_new(thrown);
    while (!g_string_equal(to, from)) {
        g_autofree char *pointer = g_strdup(last_pointer(to));
        if (!*pointer || strcmp(pointer, last_pointer(from)) != 0)
            return false;
        cut_suffix(to, pointer);
        cut_suffix(from, pointer);
        if (!may_qualify(cut_qualifiers(to), cut_qualifiers(from), &is_const_so_far))
            return false;
    }
    /* Equal names of unequal types are those of two units' own classes. */
    return strcmp(handler, thrown) != 0;
}

/* [conv.ptr] at the first level, [conv.qual] at all. */
static bool pointer_converts(const struct exception_types *types, const struct exception_type *handler,
                             const struct exception_type *thrown)
{
    bool is_const_so_far = true;
    for (bool is_first = true;; is_first = false) {
        if (!may_qualify(handler->pointee_qualifiers, thrown->pointee_qualifiers, &is_const_so_far))
            return false;
        uint32_t to = handler->pointee;
        uint32_t from = thrown->pointee;
        handler = &types->types.items[to];
        thrown = &types->types.items[from];
        if (to == from)
            return true;
        if (is_first && handler->kind == EXCEPTION_VOID)
            return thrown->kind != EXCEPTION_FUNCTION;
        if (is_first && handler->kind == EXCEPTION_FUNCTION)
            return strstr(names_text(&types->keys, from), ":Do") &&
                   differs_only_by(names_text(&types->keys, to), names_text(&types->keys, from), "Do");
        if (handler->kind == EXCEPTION_MEMBER_POINTER)
            return member_pointer_converts(handler->name, thrown->name, is_const_so_far);
        if (handler->kind != EXCEPTION_POINTER || thrown->kind != EXCEPTION_POINTER)
            return is_first && is_unambiguous_public_base(types, to, from);
    }
}

static bool catches(const struct exception_types *types, uint32_t handler_id, uint32_t thrown_id)
{
    const struct exception_type *handler = &types->types.items[handler_id];
    const struct exception_type *thrown = &types->types.items[thrown_id];
    if (handler->kind != EXCEPTION_POINTER && handler->kind != EXCEPTION_MEMBER_POINTER)
        return is_unambiguous_public_base(types, handler_id, thrown_id);
    if (thrown->kind != handler->kind)
        return thrown->kind == EXCEPTION_NULLPTR;
    if (handler->kind == EXCEPTION_POINTER)
        return pointer_converts(types, handler, thrown);
    return differs_only_by(handler->name, thrown->name, " noexcept") ||
           member_pointer_converts(handler->name, thrown->name, true);
}

/* Where virtual inheritance gives a base both a public path and a hidden one, libstdc++ departs from the
 * standard in either direction: it overlooks the public path, or an ambiguity. */
static bool is_unpredictable(const struct exception_types *types, uint32_t handler, uint32_t thrown)
{
    if (types->types.items[handler].kind == EXCEPTION_POINTER &&
        types->types.items[thrown].kind == EXCEPTION_POINTER) {
        handler = types->types.items[handler].pointee;
        thrown = types->types.items[thrown].pointee;
    }
    id_vec classes = {0};
    vec_push(&classes, thrown);
    bool has_hidden_path = false;
    bool has_virtual_path = false;
    for (uint32_t i = 0; i < classes.count; i++)
        VEC_EACH (parent, &types->types.items[classes.items[i]].bases) {
            bool leads_there = count_bases(types, parent->type, handler, false) > 0;
            has_hidden_path |= leads_there && !parent->is_public;
            has_virtual_path |= leads_there && parent->is_virtual;
            ids_add(&classes, parent->type);
        }
    vec_free(&classes);
    return has_hidden_path && has_virtual_path && count_bases(types, thrown, handler, true) > 0;
}

enum match exception_match(struct exception_types *types, uint32_t handler, uint32_t thrown)
{
    if (handler == ANY_TYPE || handler == thrown)
        return MATCH_ALWAYS;
    if (thrown == ANY_TYPE)
        return MATCH_MAYBE;
    uint32_t known = map_get(&types->matches, map_pair(handler, thrown));
    if (known == NO_ID) {
        known = catches(types, handler, thrown) ? MATCH_ALWAYS : MATCH_NEVER;
        if (is_unpredictable(types, handler, thrown))
            known = MATCH_MAYBE;
        map_set(&types->matches, map_pair(handler, thrown), known);
    }
    return (enum match)known;
}
