/* Making and freeing a routine's parts. */
#include "recover/ir/ir.h"

#include <assert.h>
#include <string.h>

const struct keyword_info keyword_table[KEYWORD_COUNT] = {
#define X(name, spelling, fewest, most) {spelling, fewest, most},
    KEYWORDS(X)
#undef X
};

void routine_free(struct routine *routine)
{
    VEC_EACH (block, &routine->blocks)
        block_free(*block);
    vec_free(&routine->blocks);
    vec_free(&routine->entries);
    vec_free(&routine->variables);
    vec_free(&routine->parameters);
    map_free(&routine->variables_by_decl);
    map_free(&routine->variables_by_field);
    arena_free(&routine->arena);
}

void block_free(struct block *block)
{
    vec_free(&block->statements);
    vec_free(&block->successors);
    vec_free(&block->predecessors);
}

struct expr *routine_refuse(struct routine *routine, const char *format, ...)
{
    if (!routine->refusal) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *construct = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        routine->refusal = arena_string(&routine->arena, construct);
        routine->refusal_line = routine->line;
    }
    struct expr *harmless = expr_integer(routine, value_type_of(VALUE_INTEGER, 4), 0);
    harmless->is_raised = true;
    return harmless;
}

struct variable *routine_new_temporary(struct routine *routine, struct value_type type)
{
    struct variable *variable = arena_new(&routine->arena, struct variable, 1);
    *variable =
        (struct variable){.name = "", .id = routine->variables.count, .type = type, .is_temporary = true};
    vec_push(&routine->variables, variable);
    return variable;
}

struct block *routine_new_block(struct routine *routine, uint32_t position)
{
    struct block *block = arena_new(&routine->arena, struct block, 1);
    block->id = routine->blocks.count;
    block->position = position;
    vec_push(&routine->blocks, block);
    return block;
}

struct statement *statement_new(struct routine *routine, enum statement_kind kind, struct expr *target,
                                struct expr *value, uint32_t line)
{
    struct statement *statement = arena_new(&routine->arena, struct statement, 1);
    *statement = (struct statement){.kind = kind, .target = target, .value = value, .line = line};
    return statement;
}

struct statement *statement_new_keyword(struct routine *routine, enum keyword keyword, struct expr *value,
                                        uint32_t line)
{
    struct statement *statement = statement_new(routine, STATEMENT_KEYWORD, NULL, value, line);
    statement->keyword = keyword;
    return statement;
}

struct block *block_split(struct routine *routine, struct block *block, uint32_t index)
{
    assert(index <= block->statements.count);
    struct block *rest = routine_new_block(routine, block->position);
    for (uint32_t i = index; i < block->statements.count; i++)
        vec_push(&rest->statements, block->statements.items[i]);
    block->statements.count = index;
    rest->exit = block->exit;
    rest->condition = block->condition;
    rest->statement = block->statement;
    rest->cases = block->cases;
    rest->always_jumps = block->always_jumps;
    rest->line = block->line;
    VEC_EACH (successor, &block->successors)
        vec_push(&rest->successors, *successor);
    block_goto(block, rest);
    return rest;
}

void block_prepend(struct block *block, struct statement *statement)
{
    vec_push(&block->statements, statement);
    for (uint32_t i = block->statements.count - 1; i > 0; i--)
        block->statements.items[i] = block->statements.items[i - 1];
    block->statements.items[0] = statement;
}

void block_goto(struct block *block, struct block *target)
{
    block->exit = EXIT_GOTO;
    block->condition = NULL;
    block->statement = NULL;
    block->always_jumps = false;
    block->successors.count = 0;
    vec_push(&block->successors, target);
}

uint32_t routine_new_visit(struct routine *routine)
{
    return ++routine->visits;
}

static void statement_each_expr(struct routine *routine, struct statement *statement,
                                void (*visit)(void *, struct expr **), void *context)
{
    if (statement->kind == STATEMENT_NONE)
        return;
    routine->line = statement->line;
    if (statement->target)
        visit(context, &statement->target);
    if (statement->value)
        visit(context, &statement->value);
}

void block_each_expr(struct routine *routine, struct block *block,
                     void (*visit)(void *context, struct expr **expr), void *context)
{
    for (uint32_t i = 0; i < block->statements.count; i++)
        statement_each_expr(routine, block->statements.items[i], visit, context);
    if (block->exit == EXIT_LABELS)
        statement_each_expr(routine, block->statement, visit, context);
    routine->line = block->line;
    if (block->condition)
        visit(context, &block->condition);
}

struct rewriting {
    struct routine *routine;
    struct expr *(*rewrite)(void *context, struct expr *);
    void *context;
};

static void rewrite_tree(void *context, struct expr **expr)
{
    struct rewriting *rewriting = context;
    *expr = expr_map(rewriting->routine, *expr, rewriting->rewrite, rewriting->context);
}

void routine_map(struct routine *routine, struct expr *(*rewrite)(void *context, struct expr *),
                 void *context)
{
    VEC_EACH (block, &routine->blocks)
        block_each_expr(routine, *block, rewrite_tree, &(struct rewriting){routine, rewrite, context});
}
