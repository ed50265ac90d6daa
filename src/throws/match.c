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

/* [conv.fctptr], and for pointers to members [conv.qual] as well. */
static bool differs_only_by(const char *plain, const char *marked, const char *mark)
{
    g_autoptr(GString) stripped = g_string_new(marked);
    return g_string_replace(stripped, mark, "", 1) == 1 && strcmp(stripped->str, plain) == 0;
}

/* [conv.ptr] at the first level, [conv.qual] at all. */
static bool pointer_converts(const struct exception_types *types, const struct exception_type *handler,
                             const struct exception_type *thrown)
{
    bool is_const_so_far = true;
    for (bool is_first = true;; is_first = false) {
        if ((thrown->pointee_qualifiers & ~handler->pointee_qualifiers) ||
            (handler->pointee_qualifiers != thrown->pointee_qualifiers && !is_const_so_far))
            return false;
        is_const_so_far &= (handler->pointee_qualifiers & TYPE_IS_CONST) != 0;
        uint32_t to = handler->pointee;
        uint32_t from = thrown->pointee;
        handler = &types->types.items[to];
        thrown = &types->types.items[from];
        if (to == from)
            return true;
        if (is_first && handler->kind == EXCEPTION_VOID)
            return thrown->kind != EXCEPTION_FUNCTION;
        if (is_first && handler->kind == EXCEPTION_FUNCTION)
            return differs_only_by(handler->name, thrown->name, " noexcept");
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
           (!strchr(handler->name, '(') && differs_only_by(thrown->name, handler->name, " const"));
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
        map_set(&types->matches, map_pair(handler, thrown), known);
    }
    return (enum match)known;
}
