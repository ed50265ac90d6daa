#include "recover/passes/internal_calls.h"
#include "recover/passes/ssa.h"

static bool calls(const struct expr *value, const char *name)
{
    return value->op == OP_CALL && value->count == 3 && value->operands[0]->op == OP_INTERNAL &&
           g_str_equal(value->operands[0]->text, name);
}

const struct expr *expr_held_call(const struct expr *expr, const char *name)
{
    const struct variable *variable = expr->op == OP_DECL ? expr->variable : NULL;
    const struct expr *value = variable && variable_is_register(variable) && variable->definitions == 1
                                   ? variable->definition->value
                                   : NULL;
    return value && calls(value, name) ? value : NULL;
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

static struct expr *without_three_way(void *routine, struct expr *expr)
{
    bool is_test = expr->op >= OP_LESS && expr->op <= OP_NOT_EQUAL && expr->operands[1]->op == OP_INTEGER;
    const struct expr *call = is_test ? expr_held_call(expr->operands[0], "SPACESHIP") : NULL;
    return call ? as_comparison(routine, expr, call) : expr;
}

/* GCC may also use the number itself, where the program chose the same one. */
static struct expr *as_choice(void *routine, struct expr *expr)
{
    static const unsigned tests[] = {OP_LESS, OP_EQUAL, OP_GREATER};
    if (!calls(expr, "SPACESHIP"))
        return expr;
    struct expr *choice = expr_integer(routine, expr->type, 2);
    for (int number = 1; number >= -1; number--) {
        struct expr *test =
            expr_new(routine, tests[number + 1], value_type_of(VALUE_LOGICAL, 4), 2, expr->operands + 1);
        choice =
            EXPR(routine, OP_SELECT, expr->type, test, expr_integer(routine, expr->type, number), choice);
    }
    return choice;
}

void routine_separate_comparisons(struct routine *routine)
{
    routine_count(routine);
    routine_map(routine, without_three_way, routine);
    routine_map(routine, as_choice, routine);
}
