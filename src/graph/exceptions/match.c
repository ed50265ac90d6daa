/* Whether a handler takes an exception ([except.handle]/3). */
#include "graph/exceptions/types.h"

#include <string.h>

/* Whether some class is a base of `derived` twice over, as two subobjects. */
static bool has_repeated_base(const struct exception_types *types, uint32_t derived)
{
    id_vec subobjects = {0};
    id_vec shared = {0};
    bool has_one = false;
    vec_push(&subobjects, derived);
    for (uint32_t i = 0; i < subobjects.count && !has_one; i++)
        VEC_EACH (parent, &types->types.items[subobjects.items[i]].bases)
            if (!parent->is_virtual || ids_add(&shared, parent->type))
                has_one |= !ids_add(&subobjects, parent->type);
    vec_free(&subobjects);
    vec_free(&shared);
    return has_one;
}

enum base_access { ACCESS_ABSENT, ACCESS_AMBIGUOUS, ACCESS_HIDDEN, ACCESS_PUBLIC };

/* What the search for a base finds in one class. */
struct base_sighting {
    enum base_access access;
    uint32_t anchor; /* the innermost virtual base on the way, which tells subobjects apart; or NO_ID */
};

struct base_search {
    const struct exception_types *types;
    uint32_t wanted;
    bool is_null, skips_hidden;
    struct map indexes; /* a class to its sighting */
    VEC(struct base_sighting) sightings;
};

/* Combines the sightings in a class's direct bases. */
static struct base_sighting look_in(const struct base_search *search, uint32_t class)
{
    if (class == search->wanted)
        return (struct base_sighting){ACCESS_PUBLIC, NO_ID};
    const struct exception_type *type = &search->types->types.items[class];
    struct base_sighting first = {ACCESS_ABSENT, NO_ID};
    for (uint32_t i = type->bases.count; i-- > 0;) {
        const struct exception_base *parent = &type->bases.items[i];
        struct base_sighting next = search->sightings.items[map_get(&search->indexes, parent->type)];
        if (next.access == ACCESS_ABSENT || (!parent->is_public && search->skips_hidden))
            continue;
        if (next.anchor == NO_ID && parent->is_virtual)
            next.anchor = parent->type;
        if (next.access == ACCESS_PUBLIC && !parent->is_public)
            next.access = ACCESS_HIDDEN;
        if (first.access == ACCESS_ABSENT)
            first = next;
        /* A null pointer has no addresses to compare, so only the anchors count. */
        else if (next.anchor == NO_ID || next.anchor != first.anchor ||
                 (next.access == ACCESS_AMBIGUOUS && !search->is_null))
            first.access = ACCESS_AMBIGUOUS;
        if (first.access != ACCESS_PUBLIC)
            break;
    }
    return first;
}

/* The standard asks for an unambiguous public base. This gives libstdc++'s answer, which decides real runs:
 * it tries the last base first and stops at a hidden path, so it can overlook a public path or an ambiguity.
 */
static bool finds_base(const struct exception_types *types, uint32_t base, uint32_t derived, bool is_null)
{
    struct base_search search = {.types = types,
                                 .wanted = base,
                                 .is_null = is_null,
                                 .skips_hidden = !has_repeated_base(types, derived)};
    struct base_sighting last = {ACCESS_ABSENT, NO_ID};
    id_vec pending = {0};
    vec_push(&pending, derived);
    /* A class is met twice: to queue its bases, and after them. */
    while (pending.count) {
        uint32_t class = vec_last(&pending);
        uint32_t index = map_get(&search.indexes, class);
        if (index != NO_ID) {
            last = search.sightings.items[index] = look_in(&search, vec_pop(&pending));
            continue;
        }
        map_set(&search.indexes, class, search.sightings.count);
        vec_push(&search.sightings, (struct base_sighting){ACCESS_ABSENT, NO_ID});
        VEC_EACH (parent, &types->types.items[class].bases)
            if (map_get(&search.indexes, parent->type) == NO_ID)
                vec_push(&pending, parent->type);
    }
    vec_free(&pending);
    vec_free(&search.sightings);
    map_free(&search.indexes);
    return last.access == ACCESS_PUBLIC;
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
                             const struct exception_type *thrown, bool is_null)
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
            return is_first && finds_base(types, to, from, is_null);
    }
}

static bool catches(const struct exception_types *types, uint32_t handler_index, uint32_t thrown_id,
                    bool is_null)
{
    const struct exception_type *handler = &types->types.items[handler_index];
    const struct exception_type *thrown = &types->types.items[thrown_id];
    if (handler->kind != EXCEPTION_POINTER && handler->kind != EXCEPTION_MEMBER_POINTER)
        return finds_base(types, handler_index, thrown_id, false);
    if (thrown->kind != handler->kind)
        return thrown->kind == EXCEPTION_NULLPTR;
    if (handler->kind == EXCEPTION_POINTER)
        return pointer_converts(types, handler, thrown, is_null);
    return differs_only_by(handler->name, thrown->name, " noexcept") ||
           member_pointer_converts(handler->name, thrown->name, true);
}

static bool has_namesake(const struct exception_types *types, const struct exception_type *handler,
                         uint32_t thrown)
{
    id_vec classes = {0};
    vec_push(&classes, thrown);
    bool has_one = false;
    for (uint32_t i = 0; i < classes.count && !has_one; i++) {
        const struct exception_type *class = &types->types.items[classes.items[i]];
        has_one = class->takes_namesakes && strcmp(class->name, handler->name) == 0;
        VEC_EACH (parent, &class->bases)
            ids_add(&classes, parent->type);
    }
    vec_free(&classes);
    return has_one;
}

/* GCC's runtime takes `nullptr_t *` for any pointer to pointer, and does not mind that a member function may
 * throw where the handler's type says `noexcept`. */
static bool runtime_may_match(const struct exception_types *types, uint32_t handler_id, uint32_t thrown_id)
{
    const struct exception_type *handler = &types->types.items[handler_id],
                                *thrown = &types->types.items[thrown_id];
    if (has_namesake(types, handler, thrown_id))
        return true;
    if (handler->kind == EXCEPTION_MEMBER_POINTER && thrown->kind == EXCEPTION_MEMBER_POINTER)
        return differs_only_by(thrown->name, handler->name, " noexcept");
    if (handler->kind != EXCEPTION_POINTER || thrown->kind != EXCEPTION_POINTER)
        return false;
    if (has_namesake(types, &types->types.items[handler->pointee], thrown->pointee))
        return true;
    enum exception_kind target = types->types.items[handler->pointee].kind;
    return types->types.items[thrown->pointee].kind == EXCEPTION_NULLPTR &&
           (target == EXCEPTION_POINTER || target == EXCEPTION_MEMBER_POINTER);
}

enum match exception_match(struct exception_types *types, uint32_t handler, uint32_t thrown)
{
    if (handler == ANY_TYPE || handler == thrown)
        return MATCH_ALWAYS;
    if (thrown == ANY_TYPE)
        return MATCH_MAYBE;
    uint32_t known = map_get(&types->matches, map_pair(handler, thrown));
    if (known == NO_ID) {
        bool is_caught = catches(types, handler, thrown, false);
        known = is_caught ? MATCH_ALWAYS : MATCH_NEVER;
        /* Whether a thrown pointer is null is not known. */
        if (types->types.items[thrown].kind == EXCEPTION_POINTER &&
            catches(types, handler, thrown, true) != is_caught)
            known = MATCH_MAYBE;
        if (!is_caught && runtime_may_match(types, handler, thrown))
            known = MATCH_MAYBE;
        map_set(&types->matches, map_pair(handler, thrown), known);
    }
    return (enum match)known;
}
