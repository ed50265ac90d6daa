#include "library/patterns.h"

#include "base/demangle.h"
#include "graph/abi.h"

static bool is_in_name(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter == ':';
}

/* A symbol does not tell a typedef from the integer behind it. */
static const char *with_size_type(struct names *names, const char *parameters, const char *integer)
{
    static const char word[] = "size_t";
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = parameters; *at;) {
        size_t length = 0;
        while (is_in_name(at[length]))
            length++;
        if (length == strlen(word) && g_str_has_prefix(at, word))
            g_string_append(text, integer);
        else
            g_string_append_len(text, at, (gssize)MAX(length, 1));
        at += MAX(length, 1);
    }
    return arena_string(&names->arena, text->str);
}

struct name_pattern pattern_parse(struct names *names, const char *text)
{
    /* The parentheses of `operator()` belong to the name. */
    const char *call_operator = strstr(text, "operator()");
    const char *parameters = strchr(call_operator ? call_operator + strlen("operator()") : text, '(');
    g_autofree char *name = g_strndup(text, parameters ? (size_t)(parameters - text) : strlen(text));
    uint32_t id = names_intern(names, name);
    struct name_pattern pattern = {.name = names_text(names, id), .fixed_length = strcspn(name, "*")};
    if (parameters) {
        pattern.parameters = with_size_type(names, parameters, "unsigned long");
        pattern.parameters_on_32_bits = with_size_type(names, parameters, "unsigned int");
    }
    return pattern;
}

bool pattern_fits_name(const struct name_pattern *pattern, const char *name)
{
    if (strncmp(pattern->name, name, pattern->fixed_length) != 0)
        return false;
    const char *rest = pattern->name + pattern->fixed_length;
    if (!*rest)
        return !name[pattern->fixed_length];
    return !rest[1] || g_pattern_match_simple(pattern->name, name);
}

bool pattern_fits_parameters(const struct name_pattern *pattern, const struct unit *unit, const char *symbol)
{
    if (!pattern->parameters)
        return true;
    g_autofree char *parameters = demangle_parameters(symbol);
    return g_pattern_match_simple(unit && unit_pointer_bytes(unit) == 4 ? pattern->parameters_on_32_bits
                                                                        : pattern->parameters,
                                  parameters);
}

void pattern_index_add(struct pattern_index *index, struct names *names, const char *text)
{
    struct name_pattern pattern = pattern_parse(names, text);
    if (abi_is(pattern.name, ABI_MANGLED))
        vec_push(&index->mangled, index->patterns.count);
    else if (pattern.name[pattern.fixed_length])
        vec_push(&index->wild, index->patterns.count);
    else
        multimap_add(&index->by_name, names_find(names, pattern.name), index->patterns.count);
    vec_push(&index->patterns, pattern);
}

/* A C++ function in no namespace can share its name with a C function. A static one of the C++ library's
 * headers stands in for that. */
static bool is_meant_for_c(const struct pattern_index *index, uint32_t id, const struct linkage *linkage,
                           const char *mangled, const char *name)
{
    return abi_is(mangled, ABI_MANGLED) && !abi_is(mangled, ABI_INTERNAL) && !strpbrk(name, ": ") &&
           !abi_is(name, ABI_OPERATOR) && !index->patterns.items[id].parameters &&
           (id < index->c_count || (linkage && linkage_find(linkage, name) != NO_ID));
}

static void find(const struct pattern_index *index, const struct names *names, const struct linkage *linkage,
                 const struct unit *unit, const char *mangled, id_vec *found)
{
    g_autofree char *name = demangle_bare(mangled);
    id_vec named = {0};
    MULTIMAP_EACH (at, &index->by_name,
                   names_find(names, index->skips_builtin ? without_builtin(name) : name))
        vec_push(&named, multimap_value(&index->by_name, at));
    VEC_EACH (id, &index->wild)
        if (pattern_fits_name(&index->patterns.items[*id], name))
            vec_push(&named, *id);
    VEC_EACH (id, &named)
        if (pattern_fits_parameters(&index->patterns.items[*id], unit, mangled) &&
            !is_meant_for_c(index, *id, linkage, mangled, name))
            vec_push(found, *id);
    VEC_EACH (id, &index->mangled)
        if (pattern_fits_name(&index->patterns.items[*id], mangled))
            vec_push(found, *id);
    vec_free(&named);
    ids_sort_unique(found);
}

void pattern_index_find(const struct pattern_index *index, const struct names *names,
                        const struct linkage *linkage, symbol_id symbol, id_vec *found)
{
    find(index, names, linkage, &linkage->units[linkage->symbols.items[symbol].unit],
         symbol_name(linkage, symbol), found);
}

void pattern_index_find_named(const struct pattern_index *index, const struct names *names,
                              const struct linkage *linkage, const char *symbol, id_vec *found)
{
    find(index, names, linkage, NULL, symbol, found);
}

void pattern_index_free(struct pattern_index *index)
{
    vec_free(&index->patterns);
    multimap_free(&index->by_name);
    vec_free(&index->mangled);
    vec_free(&index->wild);
}

bool symbol_is_users(const struct linkage *linkage, symbol_id symbol)
{
    definition_id definition = linkage->symbols.items[symbol].first_definition;
    return definition != NO_ID &&
           !decl_is_system(definition_unit(linkage, definition), definition_decl(linkage, definition));
}

bool fits_alternatives(const char *patterns, const char *text)
{
    g_auto(GStrv) alternatives = g_strsplit(patterns, "|", -1);
    for (char **pattern = alternatives; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, text))
            return true;
    return false;
}

const char *without_builtin(const char *symbol)
{
    return symbol + (g_str_has_prefix(symbol, "__builtin_") ? strlen("__builtin_") : 0);
}

int32_t unit_pointer_bytes(const struct unit *unit)
{
    for (type_id type = 1; type < unit_count(unit, TABLE_TYPES); type++)
        if (unit->types[type].kind == TYPE_POINTER || unit->types[type].kind == TYPE_REFERENCE)
            return unit->types[type].bits == 32 ? 4 : 8;
    return 8;
}
