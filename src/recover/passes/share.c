/* Folding may leave one value in several places of a statement. A call must still run once. */
#include "recover/passes/fold.h"

/* Nodes in a value that is still worth spelling twice. */
enum { LARGEST_REPEAT = 12 };

struct value_sharing {
    struct routine *routine;
    struct map references; /* by node address */
    struct statement *statement;
    uint32_t line;
    VEC(struct statement *) statements;
};

static void count_references(struct value_sharing *sharing, struct expr *expr)
{
    if (!expr || expr->count == 0)
        return;
    uint32_t known = map_get(&sharing->references, (uintptr_t)expr);
    map_set(&sharing->references, (uintptr_t)expr, known == NO_ID ? 1 : known + 1);
    for (uint32_t i = 0; known == NO_ID && i < expr->count; i++)
        count_references(sharing, expr->operands[i]);
}

static bool is_larger_than(const struct expr *expr, int *size)
{
    for (uint32_t i = 0; expr && i < expr->count; i++)
        if (is_larger_than(expr->operands[i], size))
            return true;
    return --*size < 0;
}

static struct expr *name_shared(struct value_sharing *sharing, struct expr *expr, uint32_t visit)
{
    if (!expr || expr->count == 0)
        return expr;
    if (expr->visit == visit)
        return expr->memo;
    struct routine *routine = sharing->routine;
    g_autofree struct expr **operands = g_new(struct expr *, expr->count);
    for (uint32_t i = 0; i < expr->count; i++)
        operands[i] = name_shared(sharing, expr->operands[i], visit);
    struct expr *result = expr_rebuild(routine, expr, operands);
    /* A statement of the language's own may loop or store, so nothing can be moved ahead of it. */
    bool can_move = (!sharing->statement || sharing->statement->kind != STATEMENT_KEYWORD) &&
                    expr->type.kind >= VALUE_LOGICAL && expr->type.kind <= VALUE_COMPLEX;
    bool is_shared = map_get(&sharing->references, (uintptr_t)expr) > 1;
    int size = LARGEST_REPEAT;
    if (is_shared && result->has_call && !can_move) {
        routine->line = sharing->line;
        routine_refuse(routine, "a function result that the compiler uses twice in one statement");
    } else if (is_shared && can_move &&
               (result->has_call || (expr->op != EXPR_ELEMENT && is_larger_than(result, &size)))) {
        struct expr *name = expr_variable(routine, routine_new_temporary(routine, expr->type));
        name->is_raised = expr->is_raised;
        vec_push(&sharing->statements, statement_new(routine, STATEMENT_ASSIGN, name, result, sharing->line));
        result = name;
    }
    expr->visit = visit;
    expr->memo = result;
    return result;
}

static void name_in(struct value_sharing *sharing, struct expr **value, struct expr **target)
{
    count_references(sharing, *value);
    count_references(sharing, *target);
    uint32_t visit = routine_new_visit(sharing->routine);
    *value = name_shared(sharing, *value, visit);
    *target = name_shared(sharing, *target, visit);
    map_free(&sharing->references);
}

static void name_in_statement(struct value_sharing *sharing, struct statement *statement)
{
    sharing->statement = statement;
    sharing->line = statement->line;
    name_in(sharing, &statement->value, &statement->target);
}

void routine_name_shared_values(struct routine *routine)
{
    struct value_sharing sharing = {.routine = routine};
    VEC_EACH (entry, &routine->blocks) {
        struct block *block = *entry;
        sharing.statements.count = 0;
        VEC_EACH (statement, &block->statements) {
            name_in_statement(&sharing, *statement);
            vec_push(&sharing.statements, *statement);
        }
        if (block->exit == EXIT_LABELS)
            name_in_statement(&sharing, block->statement);
        struct expr *nothing = NULL;
        sharing.statement = NULL;
        sharing.line = block->line;
        name_in(&sharing, &block->condition, &nothing);
        block->statements.count = 0;
        VEC_EACH (statement, &sharing.statements)
            vec_push(&block->statements, *statement);
    }
    vec_free(&sharing.statements);
}
