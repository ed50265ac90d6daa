/* Where outside data enters a program. */
#include "throws/hints/parts.h"

enum { MOST_RIVALS = 2 };

struct entry_search {
    struct search_hints *hints;
    const struct hinted_program *code;
    definition_id function;
    const struct unit *unit;
    bool opens_input; /* a file whose name outside data decides */
};

static bool has_role(const struct entry_search *search, decl_id decl, enum library_role role)
{
    return function_has_role(search->code->library, search->unit, decl, role);
}

static void note_mentions(struct entry_search *search, const struct gim_node *node)
{
    for (uint32_t i = 0; i < node->operand_count; i++)
        note_mentions(search, node_operand(search->unit, node, i));
    if (node->op != OP_DECL)
        return;
    enum gim_decl_kind kind = search->unit->decls[node->ref].kind;
    if (kind == DECL_PARAMETER && search->function == search->code->program->main)
        search->hints->reads_arguments = true;
    if ((kind == DECL_FUNCTION || kind == DECL_GLOBAL) && has_role(search, node->ref, ROLE_STANDARD_INPUT))
        search->hints->reads_standard_input = true;
}

/* The first argument that is passed by address, other than a method's object; else NO_ID. */
static uint32_t name_argument(const struct unit *unit, const struct gim_node *call, decl_id callee)
{
    bool is_method = type_resolved(unit, unit->decls[callee].type)->kind == TYPE_METHOD;
    for (uint32_t i = is_method; i < call_argument_count(call); i++)
        if (type_pointee(unit, call_argument(unit, call, i)->type))
            return i;
    return NO_ID;
}

static bool is_variable_name(const char *text, uint32_t rivals)
{
    (void)rivals;
    return *text && !text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")];
}

/* A file that can be made in the folder where the program runs. A name that comes out of a map brings the
 * map's keys along, so among many rivals only what has a dot is taken for one. */
static bool is_local_file(const char *text, uint32_t rivals)
{
    if (rivals > MOST_RIVALS && !strchr(text, '.'))
        return false;
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    for (char **part = parts; *part; part++)
        if (!**part || g_str_equal(*part, "..") || (!part[1] && g_str_equal(*part, ".")) ||
            (*part)[strspn(*part, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+.")])
            return false;
    return *text && *text != '-';
}

static void add_literals(const struct entry_search *search, const struct gim_node *value,
                         bool (*fits)(const char *, uint32_t), struct names *names)
{
    struct names literals = {0};
    input_find_literals(search->code->input, search->function, value, &literals);
    VEC_EACH (text, &literals.texts) {
        if (fits(*text, literals.texts.count - 1) && names->texts.count < LIMIT_HINTED_NAMES)
            names_intern(names, *text);
        if (name_has_role(search->code->library, *text, ROLE_INPUT_DEVICE))
            search->hints->reads_standard_input = true;
    }
    names_free(&literals);
}

/* Nothing says what another library's function does with a name. */
static bool is_unknown(const struct entry_search *search, decl_id callee)
{
    const struct hinted_program *code = search->code;
    symbol_id symbol =
        linkage_symbol(code->linkage, code->linkage->definitions.items[search->function].unit, callee);
    return program_definition(code->program, symbol) == NO_ID &&
           !(search->unit->decls[callee].flags & (DECL_IS_NOTHROW | DECL_IS_BUILTIN)) &&
           !has_role(search, callee, ROLE_STANDARD_FUNCTION) &&
           !has_role(search, callee, ROLE_STANDARD_SYMBOL) &&
           !model_find(code->library, code->linkage, symbol);
}

static void note_call(struct entry_search *search, const struct gim_node *call, uint32_t position)
{
    const struct unit *unit = search->unit;
    decl_id callee = call_direct_callee(unit, call);
    if (!callee)
        return;
    if (has_role(search, callee, ROLE_READS_DESCRIPTOR) &&
        node_integer(unit, call_argument(unit, call, 0)) == 0)
        search->hints->reads_standard_input = true;
    uint32_t name = name_argument(unit, call, callee);
    if (name == NO_ID)
        return;
    if (has_role(search, callee, ROLE_READS_VARIABLE)) {
        add_literals(search, call_argument(unit, call, name), is_variable_name, &search->hints->variables);
        return;
    }
    bool opens = has_role(search, callee, ROLE_OPENS_FILE);
    if (opens)
        add_literals(search, call_argument(unit, call, name), is_local_file, &search->hints->files);
    if (!search->opens_input && (opens || is_unknown(search, callee)))
        search->opens_input = input_decides_argument(search->code->input, search->function, position, name);
}

void hints_find_entries(struct search_hints *hints, const struct hinted_program *code)
{
    struct entry_search search = {.hints = hints, .code = code};
    VEC_EACH (function, &code->functions) {
        linkage_visit(code->linkage, *function);
        search.function = *function;
        search.unit = definition_unit(code->linkage, *function);
        const struct gim_node *statements =
            function_part(search.unit, code->linkage->definitions.items[*function].decl, FUNCTION_STATEMENTS);
        note_mentions(&search, statements);
        for (uint32_t i = 0; i < statements->operand_count; i++)
            if (node_operand(search.unit, statements, i)->op == OP_CALL)
                note_call(&search, node_operand(search.unit, statements, i), i);
    }
    hints->opens_arguments = hints->reads_arguments && search.opens_input;
}
