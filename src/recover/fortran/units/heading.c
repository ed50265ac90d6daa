/* What kind of program unit a function is, its dummy arguments, and its result. */
#include "recover/fortran/units/heading.h"

#include "recover/fortran/optimised.h"
#include "recover/fortran/units/linkage.h"

#include <string.h>

/* gfortran makes a larger local static, unless the unit is recursive (-fmax-stack-var-size). */
enum { MOST_STACK_BYTES = 65536 };

static const char *decl_name(const struct unit *unit, decl_id decl)
{
    return unit_string(unit, unit->decls[decl].name);
}

static const char *link_name(const struct unit *unit, decl_id decl)
{
    return unit_string(unit, unit->decls[decl].link_name);
}

bool fortran_links_plainly(const struct unit *unit, decl_id decl)
{
    const char *name = decl_name(unit, decl), *link = link_name(unit, decl);
    return g_str_has_prefix(link, name) && strcmp(link + strlen(name), "_") == 0;
}

const char *fortran_upper_case(struct fortran *f, const char *name)
{
    char *upper = arena_string(&f->routine.arena, name);
    for (char *letter = upper; *letter; letter++)
        *letter = g_ascii_toupper(*letter);
    return upper;
}

const char *fortran_legal_name(struct fortran *f, const char *name)
{
    while (*name && !g_ascii_isalpha(*name))
        name++;
    char *legal = arena_string(&f->routine.arena, *name ? name : "V");
    char *end = legal;
    /* gfortran ends an external name with an underscore of its own. */
    for (const char *letter = legal; *letter; letter++)
        if (*letter != '_' || (letter[1] && letter[1] != '.'))
            *end++ = g_ascii_isalnum(*letter) ? g_ascii_toupper(*letter) : '_';
    *end = 0;
    return legal;
}

static bool name_is_taken(const struct fortran *f, const char *name)
{
    VEC_EACH (variable, &f->routine.variables) {
        const struct fortran_symbol *symbol = (*variable)->symbol;
        if (g_ascii_strcasecmp(symbol && symbol->name ? symbol->name : (*variable)->name, name) == 0)
            return true;
    }
    if (f->heading)
        VEC_EACH (entry, &f->heading->entries)
            if (strcmp(entry->name, name) == 0 ||
                (entry->result_name && strcmp(entry->result_name, name) == 0))
                return true;
    return f->name && strcmp(f->name, name) == 0;
}

const char *fortran_unused_name(struct fortran *f, const char *stem)
{
    const char *name = stem;
    for (unsigned number = 1; name_is_taken(f, name); number++)
        name = arena_printf(&f->routine.arena, "%s%u", stem, number);
    return name;
}

uint32_t fortran_code_of(const struct unit *unit, uint32_t function)
{
    if (unit->nodes[unit->decls[function].value].flags & NODE_IS_SSA)
        return fortran_is_optimised_unit(unit, function) ? function : 0;
    const struct gim_node *call = entries_master_call(unit, function);
    if (call)
        return node_integer(unit, call_argument(unit, call, 0)) == 0 ? call_direct_callee(unit, call) : 0;
    return strcmp(link_name(unit, function), "main") == 0 || entries_is_master(unit, function) ? 0 : function;
}

static bool names_entry(const struct unit *unit, const struct variable *procedure, const struct entry *entry)
{
    return procedure->storage == STORAGE_FUNCTION &&
           strcmp(link_name(unit, procedure->decl), link_name(unit, entry->function)) == 0;
}

bool heading_defines(const struct fortran *f, const struct variable *procedure)
{
    VEC_EACH (entry, &f->heading->entries)
        if (names_entry(f->routine.unit, procedure, entry))
            return true;
    return false;
}

static bool is_called_from_inside(const struct fortran *f, const struct entry *entry)
{
    VEC_EACH (variable, &f->routine.variables)
        if (names_entry(f->routine.unit, *variable, entry))
            return true;
    return false;
}

bool entry_has_result_clause(const struct entry *entry)
{
    return entry->result_name && entry->result_name != entry->name;
}

const char *entry_signature(struct fortran *f, const struct entry *entry)
{
    GString *text = g_string_new(entry->name);
    uint32_t count = entry->dummy_count + entry->star_count;
    if (count || f->kind == UNIT_FUNCTION) {
        g_string_append_c(text, '(');
        for (uint32_t i = 0; i < count; i++) {
            g_string_append(text, i ? ", " : "");
            if (i < entry->dummy_count)
                g_string_append(text, entry->dummies[i]->name);
            else
                g_string_append_c(text, '*');
        }
        g_string_append_c(text, ')');
    }
    if (entry_has_result_clause(entry))
        g_string_append_printf(text, " RESULT(%s)", entry->result_name);
    const char *signature = arena_string(&f->routine.arena, text->str);
    g_string_free(text, true);
    return signature;
}

static struct variable *parameter_named(const struct routine *routine, const char *name)
{
    VEC_EACH (parameter, &routine->parameters)
        if (strcmp((*parameter)->name, name) == 0)
            return *parameter;
    return NULL;
}

/* Refuses a dummy that is not simply passed by reference. Its type is checked where it is declared. */
static void check_passing(struct fortran *f, const struct variable *dummy)
{
    struct routine *routine = &f->routine;
    const struct unit *unit = routine->unit;
    type_id type = unit->decls[dummy->decl].type;
    const struct gim_type *pointee = &unit->types[type_pointee(unit, type)];
    if (pointee->kind == TYPE_NONE)
        routine_refuse(routine, "a VALUE argument");
    else if (pointee->kind == TYPE_POINTER)
        routine_refuse(routine, "a POINTER or ALLOCATABLE argument");
    else if (pointee->kind == TYPE_STRUCT && g_str_has_prefix(unit_string(unit, pointee->name), "array"))
        routine_refuse(routine, "an array argument with an assumed or deferred shape");
    else if (pointee->kind == TYPE_STRUCT)
        routine_refuse(routine, "a derived type");
    else if (type_resolved(unit, type)->kind == TYPE_POINTER && pointee->kind != TYPE_FUNCTION &&
             pointee->kind != TYPE_ARRAY && !entries_is_master(unit, routine->decl) &&
             !entries_master_call(unit, fortran_original_of(unit, routine->decl)))
        routine_refuse(routine, "an OPTIONAL argument");
}

/* The length of the string that a pointer type leads to; may be ASSUMED_LENGTH. */
static int64_t buffer_length(const struct unit *unit, uint32_t pointer)
{
    const struct gim_node *last = &unit->nodes[unit->types[type_pointee(unit, pointer)].high];
    return last->op == OP_INTEGER ? node_integer(unit, last) : ASSUMED_LENGTH;
}

static struct expr *length_expr(struct routine *routine, int64_t length, struct variable *hidden)
{
    return length == ASSUMED_LENGTH ? expr_variable(routine, hidden)
                                    : expr_integer(routine, hidden->type, length);
}

/* A CHARACTER function comes with a hidden length, so it must be declared even if it is never called. */
static void type_character_function(struct fortran *f, struct fortran_symbol *dummy)
{
    struct routine *routine = &f->routine;
    const struct unit *unit = routine->unit;
    struct variable *hidden =
        parameter_named(routine, arena_printf(&routine->arena, "_%s", dummy->variable->name));
    const struct gim_type *function = &unit->types[type_pointee(unit, dummy->variable->type.id)];
    if (!hidden || !function->member_count)
        return;
    int64_t length = buffer_length(unit, unit->members[function->first_member].type);
    dummy->element = value_type_of(VALUE_TEXT, 0);
    dummy->length = length_expr(routine, length, hidden);
}

/* The names of hidden arguments start with a character that no Fortran name does. */
static void find_dummies(struct fortran *f, struct entry *entry)
{
    struct routine *routine = &f->routine;
    const struct unit *unit = routine->unit;
    const struct gim_node *parameters = function_part(unit, entry->function, FUNCTION_PARAMETERS);
    entry->dummies = arena_new(&routine->arena, struct fortran_symbol *, parameters->operand_count + 1);
    for (uint32_t i = 0; i < parameters->operand_count; i++) {
        const char *name = decl_name(unit, node_operand(unit, parameters, i)->ref);
        struct variable *dummy = parameter_named(routine, name);
        if (!dummy || !g_ascii_isalpha(name[0]))
            continue;
        check_passing(f, dummy);
        struct fortran_symbol *symbol = fortran_symbol(f, dummy);
        if (symbol->is_procedure)
            type_character_function(f, symbol);
        entry->dummies[entry->dummy_count++] = symbol;
    }
}

static struct value_type returned_type(const struct unit *unit, uint32_t function)
{
    return lift_type(unit, type_resolved(unit, unit->decls[function].type)->target);
}

static struct variable *find_result_by_name(const struct routine *routine)
{
    VEC_EACH (variable, &routine->variables)
        if (g_str_has_prefix((*variable)->name, "__result_"))
            return *variable;
    return NULL;
}

static bool assigns(const struct statement *statement, const struct variable *variable)
{
    return statement->kind == STATEMENT_ASSIGN && statement->target->op == OP_DECL &&
           statement->target->variable == variable;
}

static struct statement *last_assignment(const struct block *block, const struct variable *variable)
{
    for (uint32_t i = block->statements.count; i-- > 0;)
        if (assigns(block->statements.items[i], variable))
            return block->statements.items[i];
    return NULL;
}

/* The variable of a RESULT clause has the user's name, so only the returns tell which it is. */
static struct variable *find_returned_variable(const struct routine *routine)
{
    VEC_EACH (at, &routine->blocks) {
        struct expr *value = (*at)->exit == EXIT_RETURN ? (*at)->condition : NULL;
        if (value && value->op == OP_DECL && value->variable->is_temporary) {
            const struct statement *copy = last_assignment(*at, value->variable);
            value = expr_peek(copy ? copy->value : value);
        }
        if (value && value->op == OP_DECL && !value->variable->is_temporary)
            return value->variable;
    }
    return NULL;
}

/* The first statement that assigns to a variable; node 0 if there is none. */
static const struct gim_node *first_assignment(const struct routine *routine, const struct variable *variable)
{
    const struct unit *unit = routine->unit;
    uint32_t original = fortran_original_of(unit, routine->decl);
    const struct gim_node *statements =
        function_part(unit, original ? original : routine->decl, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        const struct gim_node *target = node_operand(unit, statement, 0);
        if (statement->op == OP_ASSIGN && target->op == OP_DECL && target->ref == variable->decl)
            return statement;
    }
    return &unit->nodes[0];
}

/* Whether a location lies between a variable's declaration and the line of the routine's END. */
static bool is_in_body(const struct routine *routine, const struct gim_location *location,
                       const struct variable *variable, uint32_t last_line)
{
    const struct gim_location *start =
        &routine->unit->locations[routine->unit->decls[variable->decl].location];
    return location->file == start->file && location->line <= last_line &&
           (location->line > start->line ||
            (location->line == start->line && location->column > start->column));
}

/* A subroutine with alternate returns is an integer function. Its result is cleared by a statement that is
 * not from its body; after that it is only set by a RETURN. */
static bool has_alternate_returns(const struct routine *routine, const struct variable *result)
{
    const struct unit *unit = routine->unit;
    const struct gim_node *clearing = first_assignment(routine, result),
                          *zero = node_operand(unit, clearing, 1);
    if (result->type.kind != VALUE_INTEGER || zero->op != OP_INTEGER || node_integer(unit, zero) != 0)
        return false;
    uint32_t chosen = 0, last_line = 0;
    VEC_EACH (block, &routine->blocks) {
        const struct statement *choice = last_assignment(*block, result);
        chosen += choice && (*block)->exit == EXIT_RETURN && choice->line == (*block)->line;
        last_line = MAX(last_line, (*block)->line);
        VEC_EACH (statement, &(*block)->statements)
            if (!assigns(*statement, result))
                last_line = MAX(last_line, (*statement)->line);
    }
    return chosen + 1 >= result->definitions &&
           !is_in_body(routine, &unit->locations[clearing->location], result, last_line);
}

/* RETURN n sets the result and returns at once; otherwise it stays zero. Returns the greatest constant n. */
static uint32_t raise_alternate_returns(struct routine *routine, const struct variable *result)
{
    int64_t greatest = 1;
    VEC_EACH (at, &routine->blocks) {
        struct block *block = *at;
        struct statement *choice = last_assignment(block, result);
        if (block->exit == EXIT_RETURN)
            block->condition = choice && !expr_is_integer(choice->value, 0) ? choice->value : NULL;
        else if (choice && !expr_is_integer(choice->value, 0))
            routine_refuse(routine, "an alternate return that has to clean up first");
        if (choice && choice->value->op == OP_INTEGER && choice->value->integer <= UINT8_MAX)
            greatest = MAX(greatest, choice->value->integer);
        VEC_EACH (statement, &block->statements)
            if (assigns(*statement, result))
                (*statement)->kind = STATEMENT_NONE;
    }
    return (uint32_t)greatest;
}

static void count_stars(struct fortran *f, uint32_t greatest_return)
{
    const struct unit *unit = f->routine.unit;
    VEC_EACH (entry, &f->heading->entries) {
        if (returned_type(unit, entry->function).kind == VALUE_VOID)
            continue;
        uint32_t passed = switches_labels_passed(unit, entry->function);
        entry->star_count = passed ? passed : greatest_return;
    }
}

static struct fortran_symbol *name_result(struct fortran *f, struct variable *result,
                                          const struct entry *entry)
{
    result->is_temporary = false;
    struct fortran_symbol *symbol = fortran_symbol(f, result);
    symbol->name = entry->result_name;
    vec_push(&f->heading->results, result);
    return symbol;
}

/* A CHARACTER function writes to a buffer, whose address and length are its first arguments. */
static void raise_text_result(struct fortran *f, struct variable *buffer)
{
    struct routine *routine = &f->routine;
    const struct unit *unit = routine->unit;
    struct variable *length = parameter_named(routine, ".__result");
    struct fortran_symbol *symbol = name_result(f, buffer, &f->heading->entries.items[0]);
    if (!length || symbol->element.kind != VALUE_TEXT || symbol->rank) {
        routine_refuse(routine, "a function whose result is passed by reference");
        return;
    }
    VEC_EACH (entry, &f->heading->entries) {
        const struct gim_node *parameters = function_part(unit, entry->function, FUNCTION_PARAMETERS);
        entry->type = symbol->element;
        entry->length = buffer_length(unit, node_operand(unit, parameters, 0)->type);
    }
    /* A master function's own type has only a copy of the length. */
    symbol->length = length_expr(routine, f->heading->entries.items[0].length, length);
}

/* The member of the master's result that a wrapper returns. */
static const char *returned_member(const struct unit *unit, uint32_t wrapper)
{
    const struct gim_node *statements = function_part(unit, wrapper, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *value = node_operand(unit, node_operand(unit, statements, i), 1);
        if (value->op == OP_FIELD)
            return unit_string(unit, unit->members[value->ref].name);
    }
    return "";
}

/* Entries of different types share a union, with a synonym for each member. */
static void name_mixed_results(struct fortran *f, const struct variable *shared)
{
    const struct unit *unit = f->routine.unit;
    for (uint32_t i = 0; i < f->routine.variables.count; i++) {
        struct variable *variable = f->routine.variables.items[i];
        const struct gim_decl *decl = &unit->decls[variable->decl];
        const struct gim_node *field = &unit->nodes[decl->value];
        if (decl->kind != DECL_SYNONYM || field->op != OP_FIELD ||
            node_operand(unit, field, 0)->ref != shared->decl)
            continue;
        const char *member = unit_string(unit, unit->members[field->ref].name);
        VEC_EACH (entry, &f->heading->entries)
            if (strcmp(returned_member(unit, entry->function), member) == 0)
                name_result(f, variable, entry);
    }
}

static void raise_function(struct fortran *f, struct variable *result)
{
    struct routine *routine = &f->routine;
    f->kind = UNIT_FUNCTION;
    VEC_EACH (entry, &f->heading->entries) {
        entry->type = returned_type(routine->unit, entry->function);
        if (!is_called_from_inside(f, entry))
            entry->result_name = entry->name;
        else if (result && g_ascii_isalpha(result->name[0]))
            entry->result_name = fortran_upper_case(f, result->name);
        else
            entry->result_name = fortran_unused_name(f, "RES");
    }
    VEC_EACH (block, &routine->blocks)
        if ((*block)->exit == EXIT_RETURN)
            (*block)->condition = NULL;
    if (!result)
        return;
    if (result->storage == STORAGE_PARAMETER)
        raise_text_result(f, result);
    else if (type_resolved(routine->unit, result->type.id)->kind == TYPE_UNION)
        name_mixed_results(f, result);
    else
        name_result(f, result, &f->heading->entries.items[0]);
}

static void raise_results(struct fortran *f)
{
    struct routine *routine = &f->routine;
    struct variable *buffer = parameter_named(routine, "__result"), *result = find_result_by_name(routine);
    f->kind = UNIT_SUBROUTINE;
    if (buffer)
        raise_function(f, buffer);
    else if (result && has_alternate_returns(routine, result))
        count_stars(f, raise_alternate_returns(routine, result));
    else if (returned_type(routine->unit, routine->decl).kind != VALUE_VOID)
        raise_function(f, result ? result : find_returned_variable(routine));
}

static bool is_recursive(const struct fortran *f)
{
    const struct unit *unit = f->routine.unit;
    VEC_EACH (variable, &f->routine.variables) {
        const struct gim_decl *decl = &unit->decls[(*variable)->decl];
        uint64_t bits = type_resolved(unit, decl->type)->bits;
        if (heading_defines(f, *variable) || (decl->kind == DECL_LOCAL && !(*variable)->is_temporary &&
                                              bits != GIM_UNKNOWN_SIZE && bits / 8 > MOST_STACK_BYTES))
            return true;
    }
    /* A CHARACTER*(*) function cannot be RECURSIVE, so a cycle through it is never run. */
    return f->is_in_cycle && f->heading->entries.items[0].length != ASSUMED_LENGTH;
}

static void check_linkage(struct routine *routine, uint32_t function)
{
    const struct unit *unit = routine->unit;
    if (unit->decls[function].owner)
        routine_refuse(routine, "a contained procedure");
    else if (strstr(link_name(unit, function), "_MOD_"))
        routine_refuse(routine, "a module procedure");
    else if (!fortran_links_plainly(unit, function))
        routine_refuse(routine, "a procedure that links as '%s', as with BIND(C)", link_name(unit, function));
}

static void raise_procedure(struct fortran *f)
{
    struct routine *routine = &f->routine;
    VEC_EACH (entry, &f->heading->entries) {
        check_linkage(routine, entry->function);
        find_dummies(f, entry);
    }
    if (routine->refusal)
        return;
    raise_results(f);
    f->heading->is_recursive = is_recursive(f);
    if (entries_is_master(routine->unit, routine->decl))
        entries_place(f);
}

void fortran_raise_heading(struct fortran *f)
{
    struct routine *routine = &f->routine;
    const struct unit *unit = routine->unit;
    struct heading *heading = f->heading = g_new0(struct heading, 1);
    if (entries_is_master(unit, routine->decl))
        entries_find(f);
    if (!heading->entries.count)
        vec_push(&heading->entries, (struct entry){.function = routine->decl});
    VEC_EACH (entry, &heading->entries)
        entry->name = fortran_upper_case(f, decl_name(unit, entry->function));
    f->name = heading->entries.items[0].name;
    routine->line = unit->locations[unit->decls[heading->entries.items[0].function].location].line;

    routine_count(routine);
    switches_mark_calls(f);
    if (strcmp(link_name(unit, routine->decl), "MAIN__") == 0)
        f->kind = UNIT_PROGRAM;
    else
        raise_procedure(f);
    routine_simplify(routine);
}

void fortran_heading_free(struct fortran *f)
{
    if (!f->heading)
        return;
    vec_free(&f->heading->entries);
    vec_free(&f->heading->results);
    vec_free(&f->heading->prologue);
    g_free(f->heading);
    f->heading = NULL;
}
