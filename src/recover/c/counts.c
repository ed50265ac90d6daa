/* A counted loop fixes its bounds on entry, and a `for` does not. */
#include "recover/c/c.h"

static bool may_change(const struct tree *list, const struct expr *value)
{
    VEC(const struct tree *) pending = {0};
    vec_push(&pending, list);
    bool is_changed = false;
    while (pending.count && !is_changed)
        for (const struct tree *tree = vec_pop(&pending); tree; tree = tree->next) {
            const struct expr *target = tree->statement ? tree->statement->target : NULL;
            const struct variable *variable = target && target->op != OP_MEMORY ? expr_root(target) : NULL;
            is_changed |= variable && expr_mentions(value, variable);
            vec_push(&pending, tree->body);
            vec_push(&pending, tree->otherwise);
        }
    vec_free(&pending);
    return is_changed;
}

static bool is_in_registers(const struct expr *value)
{
    for (uint32_t i = 0; i < value->count; i++)
        if (!is_in_registers(value->operands[i]))
            return false;
    const struct variable *variable = value->variable;
    return value->op != OP_MEMORY && value->op != OP_CALL &&
           (!variable || (!variable->is_addressed && variable->storage <= STORAGE_PARAMETER));
}

static struct c_node *assignment(struct c_function *f, struct expr *target, struct expr *value, uint32_t line)
{
    struct statement *statement = statement_new(&f->routine, STATEMENT_ASSIGN, target, value, line);
    return c_new_node(f, (struct c_node){.statement = statement, .line = line});
}

static struct expr *test_for(struct routine *routine, struct expr *counter, struct expr *last, int64_t step)
{
    struct value_type truth = value_type_of(VALUE_LOGICAL, 1);
    if (step > 0 && last->op == OP_INTEGER && last->integer < INT32_MAX)
        return EXPR(routine, OP_LESS, truth, counter, expr_integer(routine, last->type, last->integer + 1));
    bool is_one_less = last->type.kind == VALUE_INTEGER &&
                       ((last->op == OP_ADD && expr_is_integer(last->operands[1], -1)) ||
                        (last->op == OP_SUBTRACT && expr_is_integer(last->operands[1], 1)));
    if (step > 0 && is_one_less)
        return EXPR(routine, OP_LESS, truth, counter, last->operands[0]);
    return EXPR(routine, step < 0 ? OP_GREATER_EQUAL : OP_LESS_EQUAL, truth, counter, last);
}

struct c_node *c_count(struct c_function *f, struct c_node *loop, const struct tree *tree)
{
    struct routine *routine = &f->routine;
    struct expr *counter = tree->statement->target, *const *range = tree->statement->value->operands;
    struct expr *last = range[1];
    struct c_node *first = loop;
    if (!*counter->variable->name && !counter->variable->origin)
        counter->variable->name = "i";
    if (range[2]->op != OP_INTEGER)
        routine_refuse(routine, "a counted loop with a variable step");
    if (!is_in_registers(last) || expr_mentions(last, counter->variable) || may_change(tree->body, last)) {
        last = expr_variable(routine, routine_new_temporary(routine, last->type));
        last->variable->name = "last";
        first = assignment(f, last, range[1], tree->line);
        first->next = loop;
    }
    loop->start = assignment(f, counter, range[0], tree->line);
    loop->condition = test_for(routine, counter, last, range[2]->integer);
    loop->steps = assignment(f, counter, EXPR(routine, OP_ADD, counter->type, counter, range[2]), tree->line);
    return first;
}
