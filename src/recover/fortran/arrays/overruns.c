/* Unrolling leaves constant subscripts past an array's bounds, in copies that never run. Some compilers
 * reject those, so each becomes a variable with that value. */
#include "recover/fortran/values/optimised_lvalues.h"

struct overruns {
    struct fortran *f;
    struct map by_value; /* -> index in `settings` */
    VEC(struct statement *) settings;
};

static bool is_outside(const struct expr *subscript, const struct dimension *dimension)
{
    return subscript->op == OP_INTEGER &&
           ((dimension->low->op == OP_INTEGER && subscript->integer < dimension->low->integer) ||
            (dimension->high && dimension->high->op == OP_INTEGER &&
             subscript->integer > dimension->high->integer));
}

static struct expr *variable_for(struct overruns *overruns, struct expr *constant)
{
    struct routine *routine = &overruns->f->routine;
    uint32_t index = map_intern(&overruns->by_value, (uint64_t)constant->integer);
    if (index == overruns->settings.count) {
        struct expr *variable = raise_variable(overruns->f, routine_new_temporary(routine, constant->type));
        vec_push(&overruns->settings,
                 statement_new(routine, STATEMENT_ASSIGN, variable, constant, routine->line));
    }
    return overruns->settings.items[index]->target;
}

static struct expr *without_overrun(void *context, struct expr *expr)
{
    struct overruns *overruns = context;
    if (expr->op != EXPR_ELEMENT)
        return expr;
    const struct fortran_symbol *array = fortran_symbol(overruns->f, expr->operands[0]->variable);
    for (uint32_t k = 0; k < array->rank; k++)
        if (is_outside(expr->operands[k + 1], &array->dimensions[k])) {
            expr = expr_rebuild(&overruns->f->routine, expr, expr->operands);
            expr->operands[k + 1] = variable_for(overruns, expr->operands[k + 1]);
        }
    return expr;
}

void fortran_hide_overruns(struct fortran *f)
{
    struct overruns overruns = {.f = f};
    routine_map(&f->routine, without_overrun, &overruns);
    VEC_EACH (setting, &overruns.settings)
        block_prepend(f->routine.entries.items[0], *setting);
    vec_free(&overruns.settings);
    map_free(&overruns.by_value);
}
