/* Prepares temporaries for folding: one definition each. */
#include "recover/passes/fold.h"

struct substitution {
    struct routine *routine;
    struct expr **values; /* by variable; NULL leaves it */
    uint32_t count;
};

static struct expr *substitute(void *context, struct expr *expr)
{
    const struct substitution *substitution = context;
    bool is_known = expr->op == OP_DECL && expr->variable->id < substitution->count;
    struct expr *value = is_known ? substitution->values[expr->variable->id] : NULL;
    return value ? value : expr;
}

static struct variable *assigned_temporary(const struct statement *statement)
{
    bool is_plain = statement->kind == STATEMENT_ASSIGN && statement->target->op == OP_DECL;
    struct variable *variable = is_plain ? statement->target->variable : NULL;
    return variable && variable->is_temporary && !variable->is_addressed ? variable : NULL;
}

/* The temporary that an arm of a conditional expression sets, if that is all that the block does. */
static struct variable *arm_result(const struct block *arm)
{
    if (arm->predecessors.count != 1 || arm->exit != EXIT_GOTO || arm->is_pinned ||
        arm->statements.count == 0)
        return NULL;
    VEC_EACH (statement, &arm->statements) {
        const struct variable *variable = assigned_temporary(*statement);
        /* In GCC 15, nested conditionals share their result. */
        if (!variable || (*statement)->value->has_call ||
            (variable->definitions > 1) != (statement == &vec_last(&arm->statements)))
            return NULL;
    }
    struct variable *result = vec_last(&arm->statements)->target->variable;
    return g_str_has_prefix(result->name, "iftmp") ? result : NULL;
}

/* The arm's temporaries move into its value, so nothing is evaluated that was not before. */
static struct expr *arm_value(struct substitution *substitution, const struct block *arm)
{
    struct expr *value = NULL;
    VEC_EACH (statement, &arm->statements) {
        value = expr_map(substitution->routine, (*statement)->value, substitute, substitution);
        if (statement != &vec_last(&arm->statements))
            substitution->values[(*statement)->target->variable->id] = value;
    }
    return value;
}

void routine_join_selects(struct routine *routine)
{
    struct substitution substitution = {routine, g_new0(struct expr *, routine->variables.count + 1),
                                        routine->variables.count};
    bool has_joined = false;
    VEC_EACH (variable, &routine->variables)
        has_joined |= g_str_has_prefix((*variable)->name, "iftmp");
    while (has_joined) {
        has_joined = false;
        routine_count(routine);
        VEC_EACH (entry, &routine->blocks) {
            struct block *block = *entry;
            if (block->exit != EXIT_IF)
                continue;
            struct block *const *arms = block->successors.items;
            struct variable *result = arm_result(arms[0]);
            if (!result || result != arm_result(arms[1]) ||
                arms[0]->successors.items[0] != arms[1]->successors.items[0])
                continue;
            struct expr *select = EXPR(routine, OP_SELECT, result->type, block->condition,
                                       arm_value(&substitution, arms[0]), arm_value(&substitution, arms[1]));
            vec_push(&block->statements, statement_new(routine, STATEMENT_ASSIGN,
                                                       expr_variable(routine, result), select, block->line));
            block_goto(block, arms[0]->successors.items[0]);
            has_joined = true;
        }
        if (has_joined)
            routine_simplify(routine);
    }
    g_free((void *)substitution.values);
}

static void split_in_block(struct substitution *substitution, struct block *block, uint32_t *remaining)
{
    struct routine *routine = substitution->routine;
    VEC_EACH (statement, &block->statements)
        if (assigned_temporary(*statement))
            remaining[assigned_temporary(*statement)->id]++;
    uint32_t renamed = 0;
    VEC_EACH (entry, &block->statements) {
        struct statement *statement = *entry;
        const struct variable *variable = assigned_temporary(statement);
        if (renamed && statement->value)
            statement->value = expr_map(routine, statement->value, substitute, substitution);
        if (renamed && statement->target && !variable)
            statement->target = expr_map(routine, statement->target, substitute, substitution);
        if (!variable)
            continue;
        renamed -= substitution->values[variable->id] != NULL;
        substitution->values[variable->id] = NULL;
        /* The last value keeps the variable, since later blocks may use it. */
        if (--remaining[variable->id]) {
            statement->target = expr_variable(routine, routine_new_temporary(routine, variable->type));
            substitution->values[variable->id] = statement->target;
            renamed++;
        }
    }
}

void routine_split_temporaries(struct routine *routine)
{
    struct substitution substitution = {routine, g_new0(struct expr *, routine->variables.count + 1),
                                        routine->variables.count};
    g_autofree uint32_t *remaining = g_new0(uint32_t, routine->variables.count + 1);
    VEC_EACH (block, &routine->blocks)
        split_in_block(&substitution, *block, remaining);
    g_free((void *)substitution.values);
}
