#include "throws/checks/guards/library.h"

#include "base/demangle.h"

#include <libiberty/demangle.h>
#include <string.h>

/* Lists of names have a space before and after each. */
static const struct {
    enum family family;
    const char *names;
} classes[] = {
    {FAMILY_NONE, " std::pair "},
    {FAMILY_OPTIONAL, " std::optional "},
    {FAMILY_VARIANT, " std::variant "},
    {FAMILY_FUNCTION, " std::function "},
    {FAMILY_MAP, " std::map std::unordered_map "},
    {FAMILY_SEQUENCE, " std::vector std::deque "},
    {FAMILY_ARRAY, " std::array "},
    {FAMILY_STRING, " std::string std::basic_string std::basic_string_view "},
    {FAMILY_POINTER, " std::unique_ptr std::shared_ptr std::__shared_ptr std::__shared_ptr_access "
                     "__gnu_cxx::__normal_iterator std::_Rb_tree_iterator std::_Rb_tree_const_iterator "
                     "std::_List_iterator std::_List_const_iterator std::__detail::_Node_iterator "
                     "std::__detail::_Node_const_iterator "},
    {FAMILY_STREAM, " std::ostream std::istream std::iostream std::basic_ostream std::basic_istream "
                    "std::basic_iostream std::basic_ios std::ios_base std::basic_ostringstream "
                    "std::basic_istringstream std::basic_stringstream std::basic_ofstream "
                    "std::basic_ifstream std::basic_fstream "},
};

#define OF(family) (1U << FAMILY_##family)
#define INDEXED (OF(SEQUENCE) | OF(ARRAY) | OF(STRING))

/* The first match counts. Free functions are listed under FAMILY_NONE. */
static const struct {
    unsigned families;
    enum action action;
    const char *names;
} functions[] = {
    {OF(OPTIONAL) | OF(FUNCTION), ACTION_IS_ENGAGED, " has_value operator bool "},
    {OF(OPTIONAL), ACTION_VALUE, " value "},
    {OF(OPTIONAL) | OF(POINTER), ACTION_DEREFERENCE, " operator* operator-> get "},
    {OF(OPTIONAL) | OF(VARIANT) | OF(FUNCTION), ACTION_ASSIGN, " operator= "},
    {OF(OPTIONAL) | OF(VARIANT), ACTION_EMPLACE, " emplace "},
    {OF(VARIANT), ACTION_INDEX, " index "},
    {OF(FUNCTION), ACTION_INVOKE, " operator() "},
    {OF(MAP), ACTION_COUNT, " count contains "},
    {OF(MAP), ACTION_FIND, " find "},
    {OF(MAP), ACTION_END, " end cend "},
    {OF(MAP), ACTION_ADD_KEY, " operator[] insert emplace try_emplace insert_or_assign "},
    {INDEXED | OF(MAP), ACTION_AT, " at "},
    {INDEXED, ACTION_SUBSCRIPT, " operator[] "},
    {INDEXED, ACTION_SIZE, " size length "},
    {INDEXED, ACTION_EMPTY, " empty "},
    {INDEXED, ACTION_APPEND, " push_back emplace_back push_front emplace_front append operator+= reserve "},
    {INDEXED | OF(MAP), ACTION_LOOK,
     " begin end cbegin cend rbegin rend front back data c_str size empty lower_bound upper_bound "
     "equal_range "},
    {OF(STRING), ACTION_SEARCH, " find rfind "},
    {OF(STRING), ACTION_SEARCH_SET, " find_first_of find_last_of find_first_not_of find_last_not_of "},
    {OF(STRING), ACTION_READ_FROM, " substr compare "},
    {OF(STRING), ACTION_EDIT_FROM, " erase insert replace "},
    {OF(NONE), ACTION_IDENTITY, " move forward as_const addressof __addressof "},
    {OF(NONE), ACTION_SIZE, " size ssize "},
    {OF(NONE), ACTION_EMPTY, " empty "},
    {OF(NONE), ACTION_HOLDS, " holds_alternative "},
    {OF(NONE), ACTION_GET, " get "},
    {OF(NONE), ACTION_GET_IF, " get_if "},
    {OF(NONE), ACTION_EQUAL, " operator== "},
    {OF(NONE), ACTION_NOT_EQUAL, " operator!= "},
    {OF(NONE), ACTION_MAKE_OPTIONAL, " make_optional "},
    {OF(NONE), ACTION_MAKE_PAIR, " make_pair pair "},
};

static bool is_listed(const char *names, const char *name)
{
    g_autofree char *spaced = g_strconcat(" ", name, " ", NULL);
    return strstr(names, spaced);
}

static bool is_standard_name(const char *name)
{
    return g_str_has_prefix(name, "std::") || g_str_has_prefix(name, "__gnu_cxx::");
}

static enum family family_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        if (is_listed(classes[i].names, name))
            return classes[i].family;
    return is_standard_name(name) ? FAMILY_OTHER : FAMILY_NONE;
}

enum family library_family(struct library *library, const struct unit *unit, type_id type)
{
    type = type_resolved_id(unit, type);
    if (unit->types[type].kind != TYPE_STRUCT || !unit->types[type].link_name)
        return FAMILY_NONE;
    uint64_t key = map_pair((uint32_t)(unit - library->linkage->units), type);
    uint32_t family = map_get(&library->families, key);
    if (family == NO_ID) {
        g_autofree char *symbol = g_strconcat("_Z", unit_string(unit, unit->types[type].link_name), NULL);
        g_autofree char *name = demangle_bare(symbol);
        family = family_named(name);
        map_set(&library->families, key, family);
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

/* Other C libraries may call back what was registered with them earlier. */
static bool is_c_library(const struct unit *unit, const struct gim_decl *decl)
{
    g_autofree char *header = g_path_get_basename(unit_string(unit, unit->locations[decl->location].file));
    return decl->flags & DECL_IS_BUILTIN ||
           is_listed(" stdio.h stdio2.h stdlib.h string.h strings.h ctype.h errno.h assert.h time.h unistd.h "
                     "mathcalls.h ",
                     header);
}

static enum action action_named(enum family family, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (functions[i].families >> family & 1 && is_listed(functions[i].names, name))
            return functions[i].action;
    return ACTION_UNKNOWN;
}

/* Some names mean other things for other arguments. */
static void refine_free_function(struct library_callee *callee, enum family first,
                                 const struct gim_node *call)
{
    bool is_for_variant =
        callee->action == ACTION_HOLDS || callee->action == ACTION_GET || callee->action == ACTION_GET_IF;
    bool is_for_sequence = callee->action == ACTION_SIZE || callee->action == ACTION_EMPTY;
    if ((is_for_variant && first == FAMILY_VARIANT) || (is_for_sequence && INDEXED >> first & 1))
        callee->family = first;
    else if (is_for_variant || is_for_sequence ||
             (callee->action == ACTION_IDENTITY && call_argument_count(call) != 1))
        callee->action = ACTION_UNKNOWN;
}

static struct library_callee classify(struct library *library, const struct unit *unit,
                                      const struct gim_node *call)
{
    const struct gim_decl *decl = &unit->decls[call_direct_callee(unit, call)];
    const char *symbol = unit_string(unit, decl->link_name);
    struct library_callee callee = {.action = ACTION_UNKNOWN, .alternative = NO_ID};
    g_autofree char *name = demangle_bare(symbol);
    if (g_str_has_prefix(name, "__cxa_") || g_str_has_prefix(name, "operator new") ||
        g_str_has_prefix(name, "operator delete"))
        return (struct library_callee){FAMILY_NONE, ACTION_LOOK, NO_ID, true, true};
    if (!decl_is_system(unit, decl))
        return callee;
    callee.is_standard = is_standard_name(name) || is_c_library(unit, decl);
    if (!is_standard_name(name))
        return callee;
    const char *own_name = g_strrstr(name, "::") + 2;
    bool is_member = type_resolved(unit, decl->type)->kind == TYPE_METHOD;
    enum family first = library_family(library, unit, call_argument_pointee(unit, call, 0));
    callee.family = is_member ? first : FAMILY_NONE;
    callee.action = action_named(callee.family, own_name);
    if (decl->flags & DECL_IS_CONSTRUCTOR && callee.action == ACTION_UNKNOWN)
        callee.action = ACTION_CONSTRUCT;
    if (!is_member)
        refine_free_function(&callee, first, call);
    if (callee.family == FAMILY_VARIANT)
        callee.alternative = alternative_of(symbol, is_member);
    /* Whether these have bodies depends on the compiler's flags. */
    bool takes_text = first == FAMILY_STREAM || first == FAMILY_STRING;
    bool is_text_function =
        is_listed(" operator<< operator>> operator+ getline endl flush stoi stol stoul stod ", own_name);
    /* The strings that it relocates keep their text, and the standard allocator runs no user's code. */
    bool appends_string =
        callee.family == FAMILY_SEQUENCE && strcmp(own_name, "push_back") == 0 &&
        library_family(library, unit, call_argument_pointee(unit, call, 1)) == FAMILY_STRING &&
        g_str_has_suffix(unit_string(unit, unit->types[call_argument_pointee(unit, call, 0)].link_name),
                         "IcSt11char_traitsIcESaIcEEESaIS5_EE");
    callee.is_leaf =
        appends_string || (takes_text && (is_member || is_text_function)) ||
        strcmp(name, "std::to_string") == 0 ||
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
    case ACTION_VALUE: return "std::bad_optional_access";
    case ACTION_GET: return "std::bad_variant_access";
    case ACTION_INVOKE: return "std::bad_function_call";
    case ACTION_AT: return "std::out_of_range";
    case ACTION_READ_FROM:
    case ACTION_EDIT_FROM: return takes_one_position(unit, call) ? "std::out_of_range" : NULL;
    default: return NULL;
    }
}

void library_free(struct library *library)
{
    map_free(&library->callee_ids);
    vec_free(&library->callees);
    map_free(&library->families);
}
