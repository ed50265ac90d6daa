/* Raises whatever the earlier passes left: assignments, calls, loop bounds and conditions. */
#include "recover/fortran/units/heading.h"
#include "recover/fortran/values/raise.h"

#include <string.h>

/* After optimising front ends, a short string is copied as a block of bytes. */
static struct expr *as_text(struct fortran *f, struct expr *storage)
{
    struct routine *routine = &f->routine;
    struct expr *address = EXPR(routine, OP_ADDRESS, value_type_of(VALUE_POINTER, 8), storage);
    bool is_bytes =
        storage->op == OP_STRING || (storage->op == OP_MEMORY && is_text_address(f, storage->operands[0]));
    return is_bytes && !routine->is_ssa && storage->type.bytes
               ? EXPR(routine, EXPR_TEXT, TEXT_TYPE, address,
                      expr_integer(routine, DEFAULT_INTEGER, storage->type.bytes))
               : storage;
}

static struct expr *raise_source(struct fortran *f, const struct expr *target, struct expr *value)
{
    struct routine *routine = &f->routine;
    int64_t spare;
    if (value->op == EXPR_TEXT && target->op == EXPR_TEXT && !value->is_raised) {
        bool fills = linear_difference(value->operands[1], target->operands[1], &spare) && spare >= 0;
        return raise_text(f, value->operands[0], value->operands[1],
                          fills || expr_is_integer(value->operands[1], 0));
    }
    if (is_character(f, value) && (value->op == OP_INDEX || value->op == OP_MEMORY))
        return raise_text(f, EXPR(routine, OP_ADDRESS, value_type_of(VALUE_POINTER, 8), value),
                          expr_integer(routine, DEFAULT_INTEGER, 1), true);
    /* One blank of padding, or a few characters, stored as an integer. */
    if (target->op == EXPR_TEXT && value->op == OP_INTEGER && !value->is_raised) {
        char bytes[8];
        for (uint32_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)(value->integer >> 8 * i);
        return raised_string(f, bytes, MIN(value->type.bytes, sizeof bytes));
    }
    struct expr *raised = fortran_value(f, value);
    while (raised->op == OP_PAREN)
        raised = raised->operands[0];
    return without_conversion(f, raised);
}

static void raise_assignment(struct fortran *f, struct statement *statement)
{
    bool is_character_store = is_character(f, statement->target);
    /* The optimiser copies one character as a plain byte. */
    if (is_character_store && value_is_integral(statement->value->type) && !is_character(f, statement->value))
        statement->value = statement->value->op == OP_INTEGER
                               ? expr_integer(&f->routine, statement->target->type, statement->value->integer)
                               : EXPR(&f->routine, OP_CONVERT, statement->target->type, statement->value);
    struct expr *target = is_character_store || statement->target->is_raised ? statement->target
                                                                             : as_text(f, statement->target);
    struct expr *value = target == statement->target ? statement->value : as_text(f, statement->value);
    f->target = statement->target = raise_storage(f, target);
    statement->value = raise_source(f, target, value);
    f->target = NULL;
    if ((statement->target->type.kind == VALUE_TEXT) != (statement->value->type.kind == VALUE_TEXT))
        routine_refuse(&f->routine, "an assignment between characters and numbers");
}

/* The compiler drops a result that cannot matter, as in 0*F(X), but a function cannot be CALLed. */
static void keep_function_result(struct fortran *f, struct statement *statement)
{
    struct expr *call = statement->value;
    if (call->op != OP_CALL || call->type.kind == VALUE_VOID || call->type.kind > VALUE_COMPLEX)
        return;
    const struct variable *callee = expr_root(call->operands[0]);
    if (!callee || switches_labels_passed(f->routine.unit, callee->decl))
        return;
    statement->kind = STATEMENT_ASSIGN;
    statement->target = expr_variable(&f->routine, routine_new_temporary(&f->routine, call->type));
}

static void raise_statement(struct fortran *f, struct statement *statement)
{
    f->routine.line = statement->line;
    if (statement->kind == STATEMENT_CALL && !statement->value->is_raised)
        keep_function_result(f, statement);
    if (statement->kind == STATEMENT_ASSIGN) {
        raise_assignment(f, statement);
    } else if (statement->kind == STATEMENT_COUNT && !statement->value->is_raised) {
        struct expr *bounds[3];
        for (uint32_t i = 0; i < 3; i++)
            bounds[i] = without_promotion(f, fortran_value(f, statement->value->operands[i]));
        statement->target = raise_storage(f, statement->target);
        statement->value = fortran_raised(expr_new(&f->routine, OP_LIST, statement->value->type, 3, bounds));
    } else if (statement->kind == STATEMENT_CALL && !statement->value->is_raised) {
        /* The result of a subroutine with alternate returns may go unused. */
        statement->value->type = value_type_of(VALUE_VOID, 0);
        statement->value = fortran_value(f, statement->value);
        if (statement->value->op == EXPR_INTRINSIC) {
            statement->kind = STATEMENT_KEYWORD;
            statement->keyword = KEYWORD_INTRINSIC_CALL;
            statement->value = RAISED(f, OP_LIST, statement->value->type, statement->value);
        }
    }
}

/* The prologue's variables are needed only until the subscripts are split, and are never raised. */
static bool sets_temporary(const struct statement *statement)
{
    return statement->kind == STATEMENT_ASSIGN && !statement->value->has_call &&
           expr_root(statement->target) && expr_root(statement->target)->is_temporary &&
           statement->target->op == OP_DECL;
}

static void raise_blocks(struct fortran *f, bool temporaries_too)
{
    VEC_EACH (entry, &f->routine.blocks) {
        struct block *block = *entry;
        VEC_EACH (statement, &block->statements)
            if (temporaries_too ? sets_temporary(*statement) : !sets_temporary(*statement))
                raise_statement(f, *statement);
        if (block->exit == EXIT_LABELS && !temporaries_too)
            raise_statement(f, block->statement);
        f->routine.line = block->line;
        /* A test in the prologue goes with the branches that it guards. */
        bool is_prologue = block->condition && block->condition->count && block->condition->operands[0] &&
                           block->condition->operands[0]->type.kind == VALUE_POINTER;
        if (block->condition && (temporaries_too || !is_prologue))
            block->condition = fortran_value(f, block->condition);
    }
}

static struct expr *spell_conversion(void *context, struct expr *expr)
{
    return expr->op == OP_CONVERT ? fortran_spell_conversion(context, expr) : expr;
}

void fortran_raise_code(struct fortran *f)
{
    raise_blocks(f, false);
    routine_sweep(&f->routine);
    raise_blocks(f, true);
    routine_sweep(&f->routine);
    routine_map(&f->routine, spell_conversion, f);
}
