/* The branches that the compiler made of &&, || and ?: become expressions again. Each round of folding
 * empties the blocks of one level of nesting, and each join lets more be folded. */
#include "recover/c/c.h"
#include "recover/passes/fold.h"
#include "recover/passes/ssa.h"

enum { MOST_ROUNDS = 12, LARGEST_CONDITION = 120 };

static bool is_within(const struct expr *expr, int *budget)
{
    for (uint32_t i = 0; expr && i < expr->count; i++)
        if (!is_within(expr->operands[i], budget))
            return false;
    return --*budget >= 0;
}

static bool is_private_to(const struct block *block, const struct block *branch)
{
    return block != branch && block->predecessors.count == 1 && !block->is_pinned && block->id != 0;
}

static void forget_edge(struct block *target, const struct block *source)
{
    VEC_EACH (predecessor, &target->predecessors)
        if (*predecessor == source) {
            *predecessor = vec_pop(&target->predecessors);
            return;
        }
}

/* Only the number of predecessors stays right. */
static bool join_test(struct routine *routine, struct block *first, uint32_t side)
{
    struct block *second = first->successors.items[side], *shared = first->successors.items[!side];
    if (second->exit != EXIT_IF || second->statements.count || !is_private_to(second, first))
        return false;
    uint32_t shared_side = second->successors.items[1] == shared;
    int budget = LARGEST_CONDITION;
    /* A loop's test stays apart from a test at the start of its body. */
    if (second->successors.items[shared_side] != shared ||
        (second->id < first->id && second->line != first->line) || !is_within(first->condition, &budget) ||
        !is_within(second->condition, &budget))
        return false;
    struct expr *right = shared_side == side ? expr_negate(routine, second->condition) : second->condition;
    first->condition =
        EXPR(routine, side ? EXPR_OR : EXPR_AND, value_type_of(VALUE_LOGICAL, 1), first->condition, right);
    first->successors.items[side] = second->successors.items[!shared_side];
    forget_edge(shared, second);
    second->exit = EXIT_STOP;
    second->successors.count = 0;
    return true;
}

/* The one statement of an arm, if it sets a temporary to a scalar. */
static const struct statement *arm_of(const struct block *arm, const struct block *branch)
{
    if (!is_private_to(arm, branch) || arm->exit != EXIT_GOTO || arm->statements.count != 1)
        return NULL;
    const struct statement *statement = arm->statements.items[0];
    const struct variable *variable = statement_defines(statement);
    return variable && variable->is_temporary && variable->type.kind != VALUE_OTHER &&
                   !c_variable_array_size(statement)
               ? statement
               : NULL;
}

static struct expr *choose(struct routine *routine, struct value_type type, struct expr *test,
                           struct expr *then, struct expr *otherwise)
{
    bool is_number = value_is_integral(type) || type.kind == VALUE_LOGICAL;
    if (is_number && expr_is_integer(then, 1) && expr_is_integer(otherwise, 0))
        return EXPR(routine, OP_CONVERT, type, test);
    if (is_number && expr_is_integer(then, 0) && expr_is_integer(otherwise, 1))
        return EXPR(routine, OP_CONVERT, type, expr_negate(routine, test));
    return EXPR(routine, OP_SELECT, type, test, then, otherwise);
}

static bool join_arms(struct routine *routine, struct block *block)
{
    struct block *const *arms = block->successors.items;
    const struct statement *then = arm_of(arms[0], block), *otherwise = arm_of(arms[1], block);
    int budget = LARGEST_CONDITION;
    if (!then || !otherwise || statement_defines(then) != statement_defines(otherwise) ||
        arms[0]->successors.items[0] != arms[1]->successors.items[0] || !is_within(then->value, &budget) ||
        !is_within(otherwise->value, &budget))
        return false;
    struct expr *value = choose(routine, then->target->type, block->condition, then->value, otherwise->value);
    vec_push(&block->statements, statement_new(routine, STATEMENT_ASSIGN, then->target, value, block->line));
    block_goto(block, arms[0]->successors.items[0]);
    return true;
}

static struct expr *copy_tree(struct routine *routine, struct expr *expr)
{
    if (!expr || !expr->count)
        return expr;
    struct expr *copy = expr_rebuild(routine, expr, expr->operands);
    for (uint32_t i = 0; i < expr->count; i++)
        copy->operands[i] = copy_tree(routine, expr->operands[i]);
    copy->has_call = expr->has_call;
    return copy;
}

/* Counting takes a shared node for one use, but C spells it each time. */
static void make_own(void *context, struct expr **expr)
{
    *expr = copy_tree(context, *expr);
}

/* What the optimiser computes once stays so. */
static void keep_common_values(struct routine *routine)
{
    routine_count(routine);
    VEC_EACH (entry, &routine->variables) {
        struct variable *variable = *entry;
        if (variable->definitions != 1 || variable->uses < 2)
            continue;
        const struct expr *value = variable->definition->value;
        variable->is_kept |= value->count && !(value->op == OP_CONVERT && value->operands[0]->op == OP_DECL &&
                                               !value->operands[0]->variable->is_temporary);
    }
}

static struct expr *tidy(void *context, struct expr *expr)
{
    struct c_function *f = context;
    bool is_logical =
        expr->type.kind == VALUE_LOGICAL && c_is_unsigned(f->types, c_type_id(f->types, expr->type));
    if (is_logical && (expr->op == OP_BIT_AND || expr->op == OP_BIT_OR) && !expr->operands[1]->has_call)
        return expr_new(&f->routine, expr->op == OP_BIT_AND ? EXPR_AND : EXPR_OR, expr->type, 2,
                        expr->operands);
    if ((expr->op != OP_EQUAL && expr->op != OP_NOT_EQUAL) || !expr_is_integer(expr->operands[1], 0))
        return expr;
    struct expr *test = expr->operands[0];
    while (test->op == OP_CONVERT &&
           c_holds(f->types, c_type_id(f->types, test->type), c_type_id(f->types, test->operands[0]->type)))
        test = test->operands[0];
    if (!is_logical || test->type.kind != VALUE_LOGICAL ||
        !c_is_unsigned(f->types, c_type_id(f->types, test->type)))
        return expr;
    return expr->op == OP_EQUAL ? expr_negate(&f->routine, test) : test;
}

void c_fold(struct c_function *f)
{
    struct routine *routine = &f->routine;
    bool has_joined = true;
    for (unsigned round = 0; has_joined && round < MOST_ROUNDS; round++) {
        VEC_EACH (block, &routine->blocks)
            block_each_expr(routine, *block, make_own, routine);
        if (f->c->is_optimised)
            keep_common_values(routine);
        routine_fold_in_order(routine);
        has_joined = false;
        for (uint32_t id = routine->blocks.count; id-- > 0;) {
            struct block *block = routine->blocks.items[id];
            while (block->exit == EXIT_IF && (join_test(routine, block, 0) || join_test(routine, block, 1) ||
                                              join_arms(routine, block)))
                has_joined = true;
        }
        routine_simplify(routine);
    }
    routine_map(routine, tidy, f);
}

static bool is_plain_variable(const struct expr *expr)
{
    return expr->op == OP_DECL && !expr->variable->is_addressed && !expr->has_call &&
           (expr->variable->storage == STORAGE_LOCAL || expr->variable->storage == STORAGE_PARAMETER);
}

/* The condition with `assignment` in place of its variable, if nothing else is evaluated before or beside
 * that. */
static struct expr *embed(struct routine *routine, struct expr *condition, struct expr *assignment)
{
    const struct variable *variable = assignment->operands[0]->variable;
    if (condition->op == OP_DECL)
        return condition->variable == variable ? assignment : NULL;
    bool is_ordered = condition->op == EXPR_AND || condition->op == EXPR_OR || condition->op == EXPR_COMMA ||
                      condition->op == OP_NOT || condition->op == OP_CONVERT;
    bool is_compared =
        condition->op < GIM_OP_COUNT && op_table[condition->op].role == ROLE_COMPARE &&
        (condition->operands[1]->op == OP_INTEGER ||
         (is_plain_variable(condition->operands[1]) && condition->operands[1]->variable != variable &&
          !expr_mentions(assignment, condition->operands[1]->variable)));
    struct expr *first =
        is_ordered || is_compared ? embed(routine, condition->operands[0], assignment) : NULL;
    return first ? expr_rebuild(routine, condition,
                                (struct expr *[]){first, condition->operands[condition->count - 1]})
                 : NULL;
}

struct expr *c_after_statement(struct routine *routine, const struct statement *statement,
                               struct expr *condition)
{
    struct expr *effect = statement->value, *whole = NULL;
    if (statement->target) {
        effect = EXPR(routine, EXPR_ASSIGN, statement->target->type, statement->target, statement->value);
        effect->has_call = effect->has_effect = true;
        whole = is_plain_variable(statement->target) ? embed(routine, condition, effect) : NULL;
    }
    return whole ? whole : EXPR(routine, EXPR_COMMA, condition->type, effect, condition);
}
