#include "recover/loops/guards.h"

#include "recover/passes/linear.h"
#include "recover/passes/ssa.h"

enum { MOST_VISITED = 400 };

static bool is_leaf_copy(const struct statement *statement)
{
    return statement->kind == STATEMENT_ASSIGN && statement->target->op == OP_DECL &&
           !statement->target->variable->is_addressed &&
           statement->target->variable->storage == STORAGE_LOCAL && !statement->value->has_call;
}

static bool is_same_assignment(const struct statement *a, const struct statement *b)
{
    return is_leaf_copy(a) && is_leaf_copy(b) && a->target->variable == b->target->variable &&
           expr_same(a->value, b->value);
}

static struct statement *first_statement(const struct block *block)
{
    VEC_EACH (statement, &block->statements)
        if ((*statement)->kind != STATEMENT_NONE)
            return *statement;
    return NULL;
}

static void hoist_shared(struct routine *routine, struct block *branch)
{
    struct block *const *arms = branch->successors.items;
    if (arms[0]->predecessors.count != 1 || arms[1]->predecessors.count != 1 || arms[0]->is_pinned ||
        arms[1]->is_pinned || branch->condition->has_call)
        return;
    for (struct statement *a, *b; (a = first_statement(arms[0])) && (b = first_statement(arms[1]));) {
        if (!is_same_assignment(a, b) || expr_mentions(branch->condition, a->target->variable))
            return;
        vec_push(&branch->statements, statement_new(routine, STATEMENT_ASSIGN, a->target, a->value, a->line));
        a->kind = b->kind = STATEMENT_NONE;
    }
}

static bool statement_reads(const struct statement *statement, const struct variable *variable)
{
    return statement &&
           (expr_mentions(statement->value, variable) ||
            (statement_defines(statement) != variable && expr_mentions(statement->target, variable)));
}

/* Whether the variable may be read from the start of a block on, before it is assigned. */
static bool is_live(struct block *start, const struct variable *variable)
{
    struct map seen = {0};
    block_vec pending = {0};
    bool is_read = variable->is_addressed || variable->storage != STORAGE_LOCAL;
    vec_push(&pending, start);
    while (pending.count && !is_read) {
        const struct block *block = vec_pop(&pending);
        bool is_open = map_add(&seen, block->id);
        for (uint32_t i = 0; is_open && i < block->statements.count; i++) {
            is_read |= statement_reads(block->statements.items[i], variable);
            is_open = statement_defines(block->statements.items[i]) != variable;
        }
        is_read |= seen.count > MOST_VISITED ||
                   (is_open && (expr_mentions(block->condition, variable) ||
                                (block->exit == EXIT_LABELS && statement_reads(block->statement, variable))));
        for (uint32_t i = 0; is_open && i < block->successors.count; i++)
            vec_push(&pending, block->successors.items[i]);
    }
    vec_free(&pending);
    map_free(&seen);
    return is_read;
}

static bool may_lose_bits(const struct expr *expr)
{
    for (uint32_t i = 0; expr && i < expr->count; i++)
        if (may_lose_bits(expr->operands[i]))
            return true;
    return expr && expr->op == OP_CONVERT && expr->type.bytes < expr->operands[0]->type.bytes;
}

/* Whether a comparison holds just when the loop would run. */
static bool is_its_own_test(const struct expr *test, const struct expr *bounds)
{
    if (test->op < OP_LESS || test->op > OP_GREATER_EQUAL || test->has_call || may_lose_bits(test) ||
        test->operands[0]->type.kind != VALUE_INTEGER || bounds->operands[2]->op != OP_INTEGER)
        return false;
    int64_t side = test->op == OP_GREATER || test->op == OP_GREATER_EQUAL ? 1 : -1;
    int64_t direction = bounds->operands[2]->integer > 0 ? 1 : -1;
    struct linear gap = {.constant = -(test->op == OP_GREATER || test->op == OP_LESS)};
    linear_add(&gap, test->operands[0], side, LINEAR_THROUGH_CONVERSIONS);
    linear_add(&gap, test->operands[1], -side, LINEAR_THROUGH_CONVERSIONS);
    linear_add(&gap, bounds->operands[1], -direction, LINEAR_THROUGH_CONVERSIONS);
    linear_add(&gap, bounds->operands[0], direction, LINEAR_THROUGH_CONVERSIONS);
    return !gap.is_too_long && gap.count == 0 && gap.constant == 0;
}

static bool is_same_end(const struct block *a, const struct block *b)
{
    return a == b || (a->exit == EXIT_RETURN && b->exit == EXIT_RETURN && !a->statements.count &&
                      !b->statements.count && expr_same(a->condition, b->condition));
}

static void drop_guard(struct routine *routine, struct block *branch, uint32_t way)
{
    struct block *start = branch->successors.items[way];
    struct block *skip = branch->successors.items[!way];
    if (start->statements.count != 1 || start->statements.items[0]->kind != STATEMENT_COUNT ||
        start->exit != EXIT_GOTO)
        return;
    struct statement *count = start->statements.items[0];
    if (is_same_end(start->successors.items[0]->successors.items[1], skip) &&
        is_its_own_test(way ? expr_negate(routine, branch->condition) : branch->condition, count->value) &&
        !is_live(skip, expr_root(count->target))) {
        count->always_runs = false;
        block_goto(branch, start);
    }
}

void routine_drop_loop_guards(struct routine *routine)
{
    /* An inner guard that goes may leave the outer one bare. */
    for (uint32_t count = NO_ID; routine->blocks.count < count;) {
        count = routine->blocks.count;
        VEC_EACH (block, &routine->blocks)
            if ((*block)->exit == EXIT_IF)
                hoist_shared(routine, *block);
        routine_simplify(routine);
        VEC_EACH (block, &routine->blocks)
            for (uint32_t way = 0; way < 2 && (*block)->exit == EXIT_IF; way++)
                drop_guard(routine, *block, way);
        routine_sweep(routine);
    }
}
