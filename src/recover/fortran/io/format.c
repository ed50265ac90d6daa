/* Formats and namelist groups. */
#include "recover/fortran/io/io.h"

#include <string.h>

/* Whether the text can follow the word FORMAT and be continued over lines. gfortran has checked the edit
 * descriptors of a constant format already. Hollerith fields and double quotes stay inside a character
 * constant, where their blanks are safe. */
static bool suits_format_statement(const char *text, int64_t length)
{
    int64_t depth = 0;
    bool is_quoted = false;
    for (int64_t i = 0; i < length; i++) {
        char c = text[i];
        if (!g_ascii_isprint(c) || (depth == 0 && (i > 0 || c != '(')))
            return false;
        if (c == '\'')
            is_quoted = !is_quoted;
        else if (is_quoted)
            continue;
        else if (c == '(' || c == ')')
            depth += c == '(' ? 1 : -1;
        else if (g_ascii_toupper(c) == 'H' || !(g_ascii_isalnum(c) || strchr(" ,./:+-*$", c)))
            return false;
    }
    return length > 0 && depth == 0;
}

/* An array that holds a format is passed as one string of its whole size. */
static bool is_format_array(struct fortran *f, struct expr *address)
{
    struct variable *variable = address->op == EXPR_BOXED ? NULL : expr_root(address);
    if (!variable || variable->is_temporary)
        return false;
    const struct fortran_symbol *symbol = fortran_symbol(f, variable);
    const struct expr *storage = address->op == OP_ADDRESS ? address->operands[0] : address;
    return symbol->element.kind != VALUE_TEXT || (symbol->rank > 0 && storage->op == OP_DECL);
}

struct expr *io_format(struct fortran *f, struct expr *address, struct expr *length)
{
    if (address->op == EXPR_NAMED)
        return address->operands[0];
    address = fortran_bare_address(address);
    struct expr *format = fortran_referent(f, address, is_format_array(f, address) ? NULL : length);
    if (format->op != OP_STRING || !suits_format_statement(format->text, format->integer))
        return format;
    struct expr *label = expr_text(&f->routine, EXPR_FORMAT, format->text, NULL);
    label->integer = format->integer;
    return fortran_raised(label);
}

struct expr *io_namelist(struct fortran *f, const struct expr *name, const expr_vec *members)
{
    struct routine *routine = &f->routine;
    if (name->op != OP_STRING)
        return routine_refuse(routine, "a namelist group without a name");
    g_autofree char *upper = g_ascii_strup(name->text, name->integer);
    struct namelist **group = &f->namelists;
    while (*group && strcmp((*group)->name, upper) != 0)
        group = &(*group)->next;
    if (!*group) {
        *group = arena_new(&routine->arena, struct namelist, 1);
        (*group)->name = arena_string(&routine->arena, upper);
        (*group)->members = arena_new(&routine->arena, struct fortran_symbol *, members->count);
        VEC_EACH (member, members) {
            struct fortran_symbol *symbol = fortran_symbol(f, (*member)->variable);
            symbol->is_used = true;
            (*group)->members[(*group)->count++] = symbol;
        }
    }
    return fortran_raised(expr_text(routine, EXPR_WORD, (*group)->name, NULL));
}
