/* Who defines and uses each variable, and which temporaries nothing needs. */
#include "recover/ir/ir.h"

struct sweep_walk {
    struct routine *routine;
    uint32_t visit;
    bool *is_live; /* NULL when only counting */
    id_vec pending;
};

static void note_uses(struct sweep_walk *walk, struct expr *expr)
{
    if (!expr || (expr->count && expr->visit == walk->visit))
        return;
    if (expr->count)
        expr->visit = walk->visit;
    for (uint32_t i = 0; i < expr->count; i++)
        note_uses(walk, expr->operands[i]);
    if (expr->op != OP_DECL)
        return;
    if (!walk->is_live) {
        expr->variable->uses++;
    } else if (!walk->is_live[expr->variable->id]) {
        walk->is_live[expr->variable->id] = true;
        vec_push(&walk->pending, expr->variable->id);
    }
}

static void note_statement(struct sweep_walk *walk, struct statement *statement)
{
    if (statement->kind == STATEMENT_NONE)
        return;
    if (statement->kind != STATEMENT_ASSIGN || statement->target->op != OP_DECL)
        note_uses(walk, statement->target);
    note_uses(walk, statement->value);
}

static void note_exit(struct sweep_walk *walk, const struct block *block)
{
    note_uses(walk, block->condition);
    if (block->exit == EXIT_LABELS)
        note_statement(walk, block->statement);
}

void routine_count(struct routine *routine)
{
    struct sweep_walk walk = {.routine = routine, .visit = routine_new_visit(routine)};
    VEC_EACH (variable, &routine->variables) {
        (*variable)->definitions = (*variable)->uses = 0;
        (*variable)->definition = NULL;
    }
    VEC_EACH (block, &routine->blocks) {
        VEC_EACH (entry, &(*block)->statements) {
            struct statement *statement = *entry;
            note_statement(&walk, statement);
            if (statement->kind != STATEMENT_NONE && statement->target && statement->target->op == OP_DECL) {
                statement->target->variable->definitions++;
                statement->target->variable->definition = statement;
            }
        }
        note_exit(&walk, *block);
    }
}

/* The temporary that a statement does nothing but write, in whole or in part; else NULL. */
static const struct variable *written_temporary(const struct statement *statement)
{
    if (statement->kind != STATEMENT_ASSIGN || statement->value->has_call || statement->target->has_call)
        return NULL;
    const struct expr *storage = statement->target;
    while (storage->op == OP_FIELD || storage->op == OP_INDEX)
        storage = storage->operands[0];
    struct variable *variable = storage->variable;
    return variable && variable->is_temporary && !variable->is_needed ? variable : NULL;
}

static bool remove_dead(struct routine *routine)
{
    struct sweep_walk walk = {
        routine, routine_new_visit(routine), g_new0(bool, routine->variables.count + 1), {0}};
    VEC(struct statement *) writes = {0};
    struct multimap writes_of = {0};
    VEC_EACH (block, &routine->blocks) {
        VEC_EACH (statement, &(*block)->statements) {
            const struct variable *temporary = written_temporary(*statement);
            if (temporary) {
                multimap_add(&writes_of, temporary->id, writes.count);
                vec_push(&writes, *statement);
            } else {
                note_statement(&walk, *statement);
            }
        }
        note_exit(&walk, *block);
    }
    while (walk.pending.count) {
        uint32_t variable = vec_pop(&walk.pending);
        MULTIMAP_EACH (at, &writes_of, variable)
            note_statement(&walk, writes.items[multimap_value(&writes_of, at)]);
    }
    bool has_removed = false;
    VEC_EACH (write, &writes)
        if (!walk.is_live[written_temporary(*write)->id]) {
            (*write)->kind = STATEMENT_NONE;
            has_removed = true;
        }
    vec_free(&writes);
    multimap_free(&writes_of);
    vec_free(&walk.pending);
    g_free(walk.is_live);
    return has_removed;
}

static uint32_t count_branches(const struct routine *routine)
{
    uint32_t count = 0;
    VEC_EACH (block, &routine->blocks)
        count += (*block)->successors.count > 1;
    return count;
}

void routine_sweep(struct routine *routine)
{
    /* A branch that empties takes its condition's temporaries with it. */
    routine_simplify(routine);
    for (uint32_t branches = NO_ID; count_branches(routine) < branches;) {
        branches = count_branches(routine);
        if (remove_dead(routine))
            routine_simplify(routine);
    }
    routine_count(routine);
}
