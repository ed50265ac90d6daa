#include "base/demangle.h"
#include "library/lines.h"

#include <libiberty/demangle.h>

#define X(name, word) word,
static const char *const family_words[] = {FAMILIES(X) NULL};
static const char *const action_words[] = {ACTIONS(X) NULL};
#undef X

bool read_family_line(struct library *library, const struct data_line *line)
{
    uint32_t family;
    if (!read_word(line, line->words[1], "family", family_words, &family))
        return false;
    for (uint32_t i = 2; i < line->count; i++)
        map_set(&library->families_by_name, names_intern(&library->names, line->words[i]), family);
    return true;
}

bool read_action_line(struct library *library, const struct data_line *line)
{
    uint32_t action;
    if (!read_word(line, line->words[1], "action", action_words, &action))
        return false;
    g_auto(GStrv) families = g_strsplit(line->words[2], ",", 0);
    for (char **word = families; *word; word++) {
        uint32_t family;
        if (!read_word(line, *word, "family", family_words, &family))
            return false;
        for (uint32_t i = 3; i < line->count; i++)
            map_set(&library->actions_by_name,
                    map_pair(family, names_intern(&library->names, line->words[i])), action);
    }
    return true;
}

static enum family family_named(struct library *library, const char *name)
{
    uint32_t family = map_get(&library->families_by_name, names_find(&library->names, name));
    if (family != NO_ID)
        return family;
    return name_has_role(library, name, ROLE_NAMESPACE) ? FAMILY_OTHER : FAMILY_NONE;
}

enum family library_family(struct library *library, const struct unit *unit, type_id type)
{
    type = type_resolved_id(unit, type);
    if (unit->types[type].kind != TYPE_STRUCT || !unit->types[type].link_name)
        return FAMILY_NONE;
    uint64_t key = map_pair((uint32_t)(unit - library->linkage->units), type);
    uint32_t family = map_get(&library->families_by_type, key);
    if (family == NO_ID) {
        g_autofree char *symbol = g_strconcat("_Z", unit_string(unit, unit->types[type].link_name), NULL);
        g_autofree char *name = demangle_bare(symbol);
        family = family_named(library, name);
        map_set(&library->families_by_type, key, family);
    }
    return family;
}

/* Appends the template arguments of all parts of a name. Returns the index of the last part's first. */
static uint32_t split_template_arguments(const char *name, string_vec *arguments)
{
    uint32_t last_list = 0;
    unsigned depth = 0;
    const char *start = name;
    for (const char *at = name; *at; at++) {
        if (depth == 1 && (*at == ',' || *at == '>')) {
            vec_push(arguments, g_strstrip(g_strndup(start, (size_t)(at - start))));
            start = at + 1;
        }
        if (depth == 0 && *at == '<') {
            last_list = arguments->count;
            start = at + 1;
        }
        depth += strchr("<({", *at) != NULL;
        depth -= depth && strchr(">)}", *at);
    }
    return last_list;
}

static void remove_suffix(char *text, const char *suffix)
{
    if (g_str_has_suffix(text, suffix))
        text[strlen(text) - strlen(suffix)] = '\0';
}

/* The alternative that a function's first template argument selects, by its index or its exact type. */
static uint32_t alternative_of(const char *symbol, bool is_member)
{
    char *name = cplus_demangle_v3(symbol, DMGL_ANSI);
    string_vec arguments = {0};
    uint32_t own = name ? split_template_arguments(name, &arguments) : 0;
    free(name);
    uint32_t found = NO_ID;
    if (arguments.count > 1 && is_member == (own > 0)) {
        char *wanted = arguments.items[own];
        remove_suffix(wanted, "&");
        if (is_member)
            remove_suffix(wanted, " const");
        uint32_t first = is_member ? 0 : 1;
        for (uint32_t i = first; i < (is_member ? own : arguments.count); i++)
            if (strcmp(arguments.items[i], wanted) == 0)
                found = i - first;
        if (g_ascii_isdigit(*wanted))
            found = (uint32_t)g_ascii_strtoull(wanted, NULL, 10);
    }
    strings_free(&arguments);
    return found;
}

bool call_may_write_through(const struct unit *unit, const struct gim_node *call, uint32_t index)
{
    type_id type = call_parameter_type(unit, call, index);
    return type_pointee(unit, type) &&
           !(type_qualifiers(unit, type_resolved(unit, type)->target) & TYPE_IS_CONST);
}

uint32_t call_argument_pointee(const struct unit *unit, const struct gim_node *call, uint32_t index)
{
    uint32_t declared = type_pointee(unit, call_parameter_type(unit, call, index));
    return declared && unit->types[declared].kind != TYPE_VOID
               ? declared
               : type_pointee(unit, call_argument(unit, call, index)->type);
}

static bool is_c_library(struct library *library, const struct unit *unit, const struct gim_decl *decl)
{
    g_autofree char *header = g_path_get_basename(unit_string(unit, unit->locations[decl->location].file));
    return decl->flags & DECL_IS_BUILTIN || name_has_role(library, header, ROLE_C_HEADER);
}

static enum action action_named(const struct library *library, enum family family, const char *name)
{
    uint32_t action = map_get(&library->actions_by_name, map_pair(family, names_find(&library->names, name)));
    return action == NO_ID ? ACTION_UNKNOWN : action;
}

/* Some names mean other things for other arguments. */
static void refine_free_function(struct library_callee *callee, enum family first,
                                 const struct gim_node *call)
{
    bool is_for_variant =
        callee->action == ACTION_HOLDS || callee->action == ACTION_GET || callee->action == ACTION_GET_IF;
    bool is_for_sequence = callee->action == ACTION_SIZE || callee->action == ACTION_EMPTY;
    bool is_indexed = first == FAMILY_SEQUENCE || first == FAMILY_ARRAY || first == FAMILY_STRING;
    if ((is_for_variant && first == FAMILY_VARIANT) || (is_for_sequence && is_indexed))
        callee->family = first;
    else if (is_for_variant || is_for_sequence ||
             (callee->action == ACTION_IDENTITY && call_argument_count(call) != 1))
        callee->action = ACTION_UNKNOWN;
}

static struct library_callee classify(struct library *library, const struct unit *unit,
                                      const struct gim_node *call)
{
    decl_id function = call_direct_callee(unit, call);
    const struct gim_decl *decl = &unit->decls[function];
    const char *symbol = unit_string(unit, decl->link_name);
    struct library_callee callee = {.action = ACTION_UNKNOWN, .alternative = NO_ID};
    if (function_has_role(library, unit, function, ROLE_RUNTIME))
        return (struct library_callee){FAMILY_NONE, ACTION_LOOK, NO_ID, true, true};
    if (!decl_is_system(unit, decl))
        return callee;
    g_autofree char *name = demangle_bare(symbol);
    const char *last_scope = g_strrstr(name, "::");
    bool is_cxx_library = last_scope && name_has_role(library, name, ROLE_NAMESPACE);
    callee.is_standard = is_cxx_library || is_c_library(library, unit, decl);
    if (!is_cxx_library)
        return callee;
    const char *own_name = last_scope + 2;
    bool is_member = type_resolved(unit, decl->type)->kind == TYPE_METHOD;
    enum family first = library_family(library, unit, call_argument_pointee(unit, call, 0));
    callee.family = is_member ? first : FAMILY_NONE;
    callee.action = action_named(library, callee.family, own_name);
    if (decl->flags & DECL_IS_CONSTRUCTOR && callee.action == ACTION_UNKNOWN)
        callee.action = ACTION_CONSTRUCT;
    if (!is_member)
        refine_free_function(&callee, first, call);
    if (callee.family == FAMILY_VARIANT)
        callee.alternative = alternative_of(symbol, is_member);
    /* Whether these have bodies depends on the compiler's flags. */
    bool takes_text = first == FAMILY_STREAM || first == FAMILY_STRING;
    bool is_text_function = name_has_role(library, own_name, ROLE_TEXT_FUNCTION);
    /* The strings that it relocates keep their text, and the standard allocator runs no user's code. */
    bool appends_string =
        callee.family == FAMILY_SEQUENCE && name_has_role(library, own_name, ROLE_APPENDS_COPY) &&
        library_family(library, unit, call_argument_pointee(unit, call, 1)) == FAMILY_STRING &&
        class_has_role(library, unit, call_argument_pointee(unit, call, 0), ROLE_HOLDS_STRINGS);
    callee.is_leaf =
        appends_string || (takes_text && (is_member || is_text_function)) ||
        function_has_role(library, unit, function, ROLE_LEAF) ||
        (callee_only_looks(callee) && callee.action != ACTION_EQUAL && callee.action != ACTION_NOT_EQUAL);
    return callee;
}

struct library_callee library_callee(struct library *library, const struct unit *unit,
                                     const struct gim_node *call)
{
    decl_id decl = call_direct_callee(unit, call);
    symbol_id symbol =
        decl ? linkage_symbol(library->linkage, (uint32_t)(unit - library->linkage->units), decl) : NO_ID;
    if (symbol == NO_ID) {
        bool is_internal = node_operand(unit, call, CALL_CALLEE)->op == OP_INTERNAL;
        return (struct library_callee){FAMILY_NONE, ACTION_UNKNOWN, NO_ID, is_internal, is_internal};
    }
    uint32_t id = map_get(&library->callee_ids, symbol);
    if (id == NO_ID) {
        id = library->callees.count;
        vec_push(&library->callees, classify(library, unit, call));
        map_set(&library->callee_ids, symbol, id);
    }
    return library->callees.items[id];
}

static bool takes_integer(const struct unit *unit, const struct gim_node *call, uint32_t index)
{
    return type_resolved(unit, call_parameter_type(unit, call, index))->kind == TYPE_INTEGER;
}

/* An overload that takes part of another string checks a second position. */
static bool takes_one_position(const struct unit *unit, const struct gim_node *call)
{
    for (uint32_t i = 2; i + 1 < call_argument_count(call); i++) {
        type_id type = call_parameter_type(unit, call, i);
        type_id pointee = type_pointee(unit, type);
        if (type_resolved(unit, pointee ? pointee : type)->kind == TYPE_STRUCT)
            return false;
    }
    return takes_integer(unit, call, 1);
}

const char *library_exception(struct library *library, const struct unit *unit, const struct gim_node *call)
{
    switch (library_callee(library, unit, call).action) {
    case ACTION_VALUE: return library->failures[FAILURE_NO_VALUE];
    case ACTION_GET: return library->failures[FAILURE_ALTERNATIVE];
    case ACTION_INVOKE: return library->failures[FAILURE_NO_TARGET];
    case ACTION_AT: return library->failures[FAILURE_ELEMENT];
    case ACTION_READ_FROM:
    case ACTION_EDIT_FROM: return takes_one_position(unit, call) ? library->failures[FAILURE_POSITION] : NULL;
    default: return NULL;
    }
}
