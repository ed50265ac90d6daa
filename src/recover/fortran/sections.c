/* Assignments to arrays and array sections. A nest that is not one such assignment stays as DO loops. */
#include "recover/fortran/sections.h"

#include <string.h>

/* A nest of loops around one assignment, with the temporaries replaced. */
struct nested_assignment {
    struct nest nest;
    struct expr *target, *value;
    struct block *after;
};

static bool starts_nest(const struct block *block)
{
    if (block->statements.count == 0)
        return false;
    const struct statement *count = vec_last(&block->statements);
    return count->kind == STATEMENT_COUNT && count->target->op == OP_DECL &&
           fortran_is_temporary(count->target->variable, "S");
}

/* The scalarizer runs a loop backwards only where that avoids a copy, which an array assignment does too. */
static bool add_loop(struct bindings *bindings, struct nest *nest, const struct statement *count)
{
    struct expr *range = bindings_apply(bindings, count->value), *step = range->operands[2];
    bool is_backward = step && expr_is_integer(step, -1);
    if (nest->depth == MOST_DIMENSIONS || range->has_call || nest_varies(nest, range) ||
        (step && !is_backward && !expr_is_integer(step, 1)))
        return false;
    nest->loops[nest->depth++] = (struct nest_loop){count->target->variable, range->operands[is_backward],
                                                    range->operands[!is_backward]};
    return true;
}

static bool is_empty_jump(const struct block *block, const struct block *to)
{
    return block == to ||
           (block->statements.count == 0 && block->exit == EXIT_GOTO && block->successors.items[0] == to);
}

static bool read_nest(struct bindings *bindings, struct block *block, struct nested_assignment *found)
{
    *found = (struct nested_assignment){0};
    bindings_store_before(bindings, block, block->statements.count - 1);
    struct block *head = NULL;
    while (starts_nest(block)) {
        struct block *outer = head;
        head = block->successors.items[0];
        if (!add_loop(bindings, &found->nest, vec_last(&block->statements)) ||
            (outer && !is_empty_jump(head->successors.items[1], outer)))
            return false;
        if (!outer)
            found->after = head->successors.items[1];
        block = head->successors.items[0];
        if (block->statements.count == 0 || block->exit != EXIT_GOTO)
            return false;
        for (uint32_t i = 0; i + 1 < block->statements.count; i++) {
            const struct statement *statement = block->statements.items[i];
            if (!bindings_accept(statement) || statement->target->op != OP_DECL ||
                statement->value->has_call || statement->target->variable->definitions != 1)
                return false;
            bindings_store(bindings, statement);
        }
    }
    const struct statement *assignment = vec_last(&block->statements);
    if (assignment->kind != STATEMENT_ASSIGN || assignment->target->op != OP_INDEX ||
        block->successors.items[0] != head)
        return false;
    found->target = bindings_apply(bindings, assignment->target);
    found->value = bindings_apply(bindings, assignment->value);
    return nest_varies(&found->nest, found->target);
}

static void raise_nest(struct fortran *f, struct block *block)
{
    struct bindings bindings = {.f = f};
    struct nested_assignment found;
    struct statement *statement = vec_last(&block->statements);
    f->routine.line = statement->line;
    if (read_nest(&bindings, block, &found)) {
        struct expr *value = nest_array(f, &found.nest, found.value);
        struct expr *target = value ? nest_array(f, &found.nest, found.target) : NULL;
        if (target) {
            vec_last(&block->statements) =
                statement_new(&f->routine, STATEMENT_ASSIGN, target, value, statement->line);
            block_goto(block, found.after);
        }
    }
    bindings_free(&bindings);
}

void fortran_raise_sections(struct fortran *f)
{
    struct routine *routine = &f->routine;
    routine_count(routine);
    VEC_EACH (block, &routine->blocks)
        if (starts_nest(*block))
            raise_nest(f, *block);
    routine_simplify(routine);
    routine_sweep(routine);
}
