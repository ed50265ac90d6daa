/* Functions that the compiler made: .constprop, .isra and .part clones, and the masters of ENTRY statements.
 * Their parameters are any mix of addresses and values, and each becomes an ordinary dummy argument. */
#include "recover/fortran/optimised.h"
#include "recover/fortran/units/heading.h"
#include "recover/fortran/units/linkage.h"
#include "recover/fortran/values/optimised_lvalues.h"

#include <string.h>

bool fortran_is_clone(const struct unit *unit, uint32_t function)
{
    const struct gim_decl *decl = &unit->decls[function];
    return (unit->nodes[decl->value].flags & NODE_IS_SSA) && !(decl->flags & DECL_IS_PUBLIC) &&
           strchr(unit_string(unit, decl->name), '.');
}

static const struct gim_decl *parameter(const struct unit *unit, uint32_t function, uint32_t index)
{
    return &unit->decls[node_operand(unit, function_part(unit, function, FUNCTION_PARAMETERS), index)->ref];
}

/* The parameter that is the hidden length of another, or with `is_length`, the other way round; else NO_ID.
 */
static uint32_t partner(const struct unit *unit, uint32_t function, uint32_t index, bool is_length)
{
    for (uint32_t i = 0; i < function_part(unit, function, FUNCTION_PARAMETERS)->operand_count; i++) {
        const struct gim_decl *string = parameter(unit, function, is_length ? i : index);
        const char *length = unit_string(unit, parameter(unit, function, is_length ? index : i)->name);
        if ((*length == '_' || *length == '.') && strcmp(length + 1, unit_string(unit, string->name)) == 0 &&
            type_pointee(unit, string->type))
            return i;
    }
    return NO_ID;
}

static void flatten(struct fortran *f, struct fortran_symbol *symbol)
{
    struct routine *routine = &f->routine;
    for (uint32_t k = 0; k < symbol->rank; k++) {
        const struct dimension *dimension = &symbol->dimensions[k];
        if (dimension->low->op == OP_INTEGER && (!dimension->high || dimension->high->op == OP_INTEGER))
            continue;
        struct expr *one = expr_integer(routine, OFFSET_TYPE, 1);
        symbol->dimensions[0] = (struct dimension){one, NULL, one, one, NULL};
        symbol->rank = 1;
    }
    if (symbol->element.kind != VALUE_TEXT || (symbol->length && symbol->length->op == OP_INTEGER))
        return;
    struct variable *length = NULL;
    VEC_EACH (hidden, &routine->parameters)
        if (fortran_symbol(f, *hidden)->length_of == symbol)
            length = *hidden;
    if (!length) {
        length = routine_new_temporary(routine, OFFSET_TYPE);
        length->is_temporary = false;
        length->storage = STORAGE_PARAMETER;
        fortran_symbol(f, length)->length_of = symbol;
    }
    symbol->length = expr_variable(routine, length);
}

void fortran_flatten_dummies(struct fortran *f)
{
    const struct entry *entry = &f->heading->entries.items[0];
    for (uint32_t i = 0; i < entry->dummy_count; i++)
        flatten(f, entry->dummies[i]);
}

/* A master asks whether this entry has an array before it reads the bounds. Callers always pass something. */
static struct expr *assume_present(void *context, struct expr *expr)
{
    struct fortran *f = context;
    bool is_test = (expr->op == OP_EQUAL || expr->op == OP_NOT_EQUAL) &&
                   expr->operands[0]->type.kind == VALUE_POINTER && expr_is_integer(expr->operands[1], 0);
    return is_test ? expr_integer(&f->routine, expr->type, expr->op == OP_NOT_EQUAL) : expr;
}

void fortran_raise_clone_heading(struct fortran *f)
{
    struct routine *routine = &f->routine;
    const struct unit *unit = routine->unit;
    f->heading = g_new0(struct heading, 1);
    f->name = fortran_legal_name(f, unit_string(unit, unit->decls[routine->decl].link_name));
    struct entry entry = {
        .function = routine->decl,
        .name = f->name,
        .dummies = arena_new(&routine->arena, struct fortran_symbol *, routine->parameters.count + 1),
        .type = lift_type(unit, type_resolved(unit, unit->decls[routine->decl].type)->target)};
    for (uint32_t i = 0; i < routine->parameters.count; i++) {
        struct fortran_symbol *symbol = fortran_symbol(f, routine->parameters.items[i]);
        if (symbol->length_of)
            continue;
        if (!fortran_is_users_name(symbol->variable->name) || *symbol->variable->name == '_')
            symbol->name = fortran_unused_name(f, fortran_legal_name(f, symbol->variable->name));
        symbol->element = signed_type(symbol->element);
        entry.dummies[entry.dummy_count++] = symbol;
    }
    uint32_t widest = fortran_widest_field(unit, entry.type);
    entry.type = signed_type(widest ? lift_type(unit, unit->members[widest].type) : entry.type);
    f->kind = entry.type.kind == VALUE_VOID ? UNIT_SUBROUTINE : UNIT_FUNCTION;
    entry.result_name = f->kind == UNIT_FUNCTION ? f->name : NULL;
    vec_push(&f->heading->entries, entry);
    f->heading->is_recursive = f->is_in_cycle;
    fortran_flatten_dummies(f);
    if (entries_is_master(unit, routine->decl))
        routine_map(routine, assume_present, f);
}

/* What stands in for an argument of another ENTRY. */
static struct expr *placeholder(struct fortran *f, uint32_t pointer)
{
    struct routine *routine = &f->routine;
    struct variable *variable = routine_new_temporary(routine, DEFAULT_INTEGER);
    struct fortran_symbol *symbol = fortran_symbol(f, variable);
    symbol_read_type(f, symbol, type_pointee(routine->unit, pointer));
    if (symbol->is_procedure)
        return routine_refuse(routine, "an ENTRY that lacks a dummy procedure of another");
    struct expr *one = expr_integer(routine, OFFSET_TYPE, 1);
    if (symbol->rank) {
        symbol->dimensions[0] = (struct dimension){one, one, one, one, one};
        symbol->rank = 1;
    }
    if (symbol->length && symbol->length->op != OP_INTEGER)
        symbol->length = one;
    return raise_variable(f, variable);
}

struct expr *raise_clone_call(struct fortran *f, const struct expr *call, struct variable *callee)
{
    struct routine *routine = &f->routine;
    const struct unit *unit = routine->unit;
    struct fortran_symbol *symbol = fortran_symbol(f, callee);
    symbol->name = fortran_legal_name(f, callee->name);
    symbol->element = signed_type(call->type);
    expr_vec operands = {0};
    vec_push(&operands, raise_variable(f, callee));
    for (uint32_t i = 0; i + 1 < call->count; i++) {
        struct expr *argument = call->operands[i + 1];
        type_id type = parameter(unit, callee->decl, i)->type, length = partner(unit, callee->decl, i, false);
        if (partner(unit, callee->decl, i, true) != NO_ID)
            continue;
        if (!type_pointee(unit, type)) {
            struct value_type wanted = lift_type(unit, type);
            argument =
                EXPR(routine, EXPR_BOXED, ADDRESS_TYPE,
                     argument->type.id == wanted.id ? argument : EXPR(routine, OP_CONVERT, wanted, argument));
        }
        vec_push(&operands,
                 expr_is_integer(argument, 0)
                     ? placeholder(f, type)
                     : fortran_referent(f, argument,
                                        length < call->count - 1 ? call->operands[length + 1] : NULL));
    }
    struct expr *result =
        fortran_raised(expr_new(routine, OP_CALL, symbol->element, operands.count, operands.items));
    vec_free(&operands);
    return result;
}
