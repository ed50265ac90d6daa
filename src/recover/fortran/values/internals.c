/* Undoes, in SSA form, the operations by which GCC's last passes get two answers for the price of one. */
#include "recover/fortran/optimised.h"
#include "recover/fortran/values/raise.h"
#include "recover/passes/internal_calls.h"

static struct expr *without_pairs(void *routine, struct expr *expr)
{
    bool is_part = expr->op == OP_REAL_PART || expr->op == OP_IMAG_PART;
    const struct expr *call = is_part ? expr_held_call(expr->operands[0], "DIVMOD") : NULL;
    if (!call)
        return expr;
    return expr_new(routine, expr->op == OP_REAL_PART ? OP_DIVIDE : OP_REMAINDER, expr->type, 2,
                    call->operands + 1);
}

void fortran_separate_internals(struct fortran *f)
{
    struct routine *routine = &f->routine;
    fortran_expose_exponents(f);
    routine_separate_comparisons(routine);
    routine_map(routine, without_pairs, routine);
    /* GCC ends a path that would divide by zero with a trap. */
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (statement, &(*block)->statements)
            if ((*statement)->kind == STATEMENT_CALL &&
                g_str_equal(expr_callee((*statement)->value), "__builtin_trap"))
                **statement = (struct statement){.kind = STATEMENT_KEYWORD,
                                                 .keyword = KEYWORD_ERROR_STOP,
                                                 .line = (*statement)->line,
                                                 .value = raised_list(routine, 0, NULL)};
}
