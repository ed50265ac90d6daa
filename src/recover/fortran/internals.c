/* Undoes, in SSA form, the operations by which GCC's last passes get two answers for the price of one. */
#include "recover/fortran/optimised.h"
#include "recover/fortran/raise.h"
#include "recover/ssa.h"

/* The call of that internal function which a temporary holds; else NULL. */
static const struct expr *held_call(const struct expr *expr, const char *name)
{
    const struct variable *variable = expr->op == OP_DECL ? expr->variable : NULL;
    const struct expr *value = variable && variable_is_register(variable) && variable->definitions == 1
                                   ? variable->definition->value
                                   : NULL;
    bool is_internal =
        value && value->op == OP_CALL && value->count == 3 && value->operands[0]->op == OP_INTERNAL;
    return is_internal && g_str_equal(value->operands[0]->text, name) ? value : NULL;
}

static bool holds(unsigned op, int64_t left, int64_t right)
{
    switch (op) {
    case OP_LESS: return left < right;
    case OP_LESS_EQUAL: return left <= right;
    case OP_GREATER: return left > right;
    case OP_GREATER_EQUAL: return left >= right;
    default: return (left == right) == (op == OP_EQUAL);
    }
}

/* A three-way comparison gives -1, 0 or 1, and 2 for a NaN. A test of that is a comparison of its operands.
 */
static struct expr *as_comparison(struct routine *routine, struct expr *test, const struct expr *call)
{
    static const unsigned by_outcomes[] = {OP_NONE,      OP_LESS,         OP_EQUAL,           OP_LESS_EQUAL,
                                           OP_GREATER,   OP_LESS_GREATER, OP_GREATER_EQUAL,   OP_ORDERED,
                                           OP_UNORDERED, OP_U_LESS,       OP_U_EQUAL,         OP_U_LESS_EQUAL,
                                           OP_U_GREATER, OP_NOT_EQUAL,    OP_U_GREATER_EQUAL, OP_NONE};
    unsigned outcomes = 0;
    for (unsigned bit = 0; bit < 4; bit++)
        outcomes |= (unsigned)holds(test->op, (int64_t)bit - 1, test->operands[1]->integer) << bit;
    return by_outcomes[outcomes] ? expr_new(routine, by_outcomes[outcomes], test->type, 2, call->operands + 1)
                                 : expr_integer(routine, test->type, outcomes != 0);
}

static struct expr *separated(void *routine, struct expr *expr)
{
    bool is_test = expr->op >= OP_LESS && expr->op <= OP_NOT_EQUAL && expr->operands[1]->op == OP_INTEGER;
    bool is_part = expr->op == OP_REAL_PART || expr->op == OP_IMAG_PART;
    const struct expr *call =
        is_test || is_part ? held_call(expr->operands[0], is_test ? "SPACESHIP" : "DIVMOD") : NULL;
    if (!call)
        return expr;
    return is_test ? as_comparison(routine, expr, call)
                   : expr_new(routine, expr->op == OP_REAL_PART ? OP_DIVIDE : OP_REMAINDER, expr->type, 2,
                              call->operands + 1);
}

void fortran_separate_internals(struct fortran *f)
{
    struct routine *routine = &f->routine;
    fortran_expose_exponents(f);
    routine_count(routine);
    routine_map(routine, separated, routine);
    /* GCC ends a path that would divide by zero with a trap. */
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (statement, &(*block)->statements)
            if ((*statement)->kind == STATEMENT_CALL &&
                g_str_equal(expr_callee((*statement)->value), "__builtin_trap"))
                **statement = (struct statement){
                    .kind = STATEMENT_KEYWORD,
                    .text = "ERROR STOP",
                    .line = (*statement)->line,
                    .value = fortran_raised(expr_new(routine, OP_LIST, (struct value_type){0}, 0, NULL))};
}
