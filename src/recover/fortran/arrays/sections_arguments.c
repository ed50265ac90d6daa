/* Sections and array expressions as actual arguments. The recovered call packs and unpacks them by itself, so
 * only the paths for a contiguous section are kept. */
#include "recover/fortran/arrays/sections.h"

#include <string.h>

struct section_arguments {
    struct fortran *f;
    struct array_temporaries *temporaries;
    struct bindings bindings; /* a descriptor mentions only temporaries of its own source statement */
};

/* The descriptor that a value is the packed copy of; else NULL. */
static struct variable *packed_descriptor(struct expr *value)
{
    value = expr_peek_bare(value);
    bool packs = strcmp(expr_callee(value), "_gfortran_internal_pack") == 0 && value->count == 2;
    return packs ? fortran_addressed_temporary(value->operands[1]) : NULL;
}

/* The descriptor whose `data` a value is; else NULL. */
static struct variable *data_descriptor(const struct fortran *f, struct expr *value)
{
    value = expr_peek_bare(value);
    struct variable *record = fortran_record_of(value);
    return record && strcmp(fortran_field_name(f, value), "data") == 0 ? record : NULL;
}

/* Whether a condition, before folding, holds when no section needs packing. Sets `is_known` only if it is
 * about that. */
static bool holds_if_contiguous(struct expr *condition, bool *is_known)
{
    struct expr **operands = condition->operands;
    if (condition->op == OP_DECL) {
        const struct variable *variable = condition->variable;
        *is_known = fortran_is_temporary(variable, "contiguous");
        if (*is_known || !variable->is_intermediate || variable->definitions != 1)
            return *is_known;
        return holds_if_contiguous(variable->definition->value, is_known);
    }
    if (condition->op == OP_CONVERT || condition->op == OP_NOT || condition->op == OP_BIT_NOT)
        return holds_if_contiguous(operands[0], is_known) == (condition->op == OP_CONVERT);
    if (condition->op != OP_EQUAL && condition->op != OP_NOT_EQUAL)
        return false;
    if (expr_is_integer(operands[1], 0))
        return holds_if_contiguous(operands[0], is_known) == (condition->op == OP_NOT_EQUAL);
    *is_known = packed_descriptor(operands[0]) || packed_descriptor(operands[1]);
    return condition->op == OP_EQUAL;
}

void fortran_skip_packing(struct fortran *f)
{
    bool is_changed = false;
    routine_count(&f->routine);
    VEC_EACH (block, &f->routine.blocks) {
        bool is_known = false;
        bool holds = (*block)->exit == EXIT_IF && holds_if_contiguous((*block)->condition, &is_known);
        if (is_known)
            block_goto(*block, (*block)->successors.items[holds ? 0 : 1]);
        is_changed |= is_known;
    }
    if (is_changed)
        routine_sweep(&f->routine);
}

static struct expr *raise_argument(struct section_arguments *arguments, struct expr *argument, bool is_timer)
{
    struct fortran *f = arguments->f;
    struct variable *descriptor = packed_descriptor(argument);
    if (!descriptor)
        descriptor = data_descriptor(f, argument);
    if (!descriptor && fortran_is_temporary(fortran_addressed_temporary(argument), "parm") && is_timer)
        descriptor = fortran_addressed_temporary(argument);
    if (!descriptor)
        return argument;
    struct expr *value = array_temporary_value(arguments->temporaries, descriptor);
    if (value && value->is_raised)
        value = EXPR(&f->routine, OP_PAREN, value->type, value);
    value = value ? fortran_value(f, value) : descriptor_section(&arguments->bindings, descriptor, NULL);
    return value ? value : routine_refuse(&f->routine, "an array expression as an argument");
}

static struct expr *raise_calls(struct section_arguments *arguments, struct expr *expr)
{
    if (!expr || !expr->has_call || expr->is_raised)
        return expr;
    /* The library's functions take the descriptors themselves. Of those, only the timers are raised. */
    const char *callee = expr_callee(expr);
    bool is_timer = strcmp(callee, "_gfortran_etime") == 0 || strcmp(callee, "_gfortran_dtime") == 0;
    bool takes_sections = expr->op == OP_CALL && (is_timer || !g_str_has_prefix(callee, "_gfortran_"));
    struct expr **operands = arena_new(&arguments->f->routine.arena, struct expr *, expr->count);
    bool is_changed = false;
    for (uint32_t i = 0; i < expr->count; i++) {
        operands[i] =
            takes_sections ? raise_argument(arguments, expr->operands[i], is_timer) : expr->operands[i];
        operands[i] = raise_calls(arguments, operands[i]);
        is_changed |= operands[i] != expr->operands[i];
    }
    return is_changed ? expr_rebuild(&arguments->f->routine, expr, operands) : expr;
}

/* Whether the statement only gets or returns the memory of a copy. Any use of a descriptor that is left after
 * this pass is refused. */
static bool is_bookkeeping(const struct fortran *f, const struct statement *statement)
{
    if (statement->kind == STATEMENT_CALL)
        return strcmp(expr_callee(statement->value), "free") == 0 &&
               (data_descriptor(f, statement->value->operands[1]) ||
                packed_descriptor(statement->value->operands[1]));
    if (!bindings_accept(statement))
        return false;
    return packed_descriptor(statement->value) ||
           (fortran_is_temporary(fortran_record_of(statement->target), "atmp") &&
            strcmp(expr_callee(fortran_bare_address(statement->value)), "malloc") == 0);
}

void sections_raise_arguments(struct fortran *f, struct array_temporaries *temporaries)
{
    struct section_arguments arguments = {f, temporaries, {.f = f}};
    VEC(struct statement *) spent = {0};
    VEC_EACH (block, &f->routine.blocks) {
        VEC_EACH (at, &(*block)->statements) {
            struct statement *statement = *at;
            f->routine.line = statement->line;
            if (is_bookkeeping(f, statement))
                vec_push(&spent, statement);
            else if (bindings_accept(statement) && !statement->value->has_call &&
                     (statement->target->op != OP_DECL || statement->target->variable->definitions == 1))
                bindings_store(&arguments.bindings, statement);
            else
                statement->value = raise_calls(&arguments, statement->value);
        }
        (*block)->condition = raise_calls(&arguments, (*block)->condition);
    }
    VEC_EACH (statement, &spent)
        (*statement)->kind = STATEMENT_NONE;
    vec_free(&spent);
    bindings_free(&arguments.bindings);
}
