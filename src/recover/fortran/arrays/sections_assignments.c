/* Assignments to arrays and array sections. A nest that is not one such assignment stays as DO loops. */
#include "recover/fortran/arrays/sections.h"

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
           is_nest_counter(count->target->variable);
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

/* The array temporary whose elements the nest goes through in order; else NULL. */
static struct variable *swept_temporary(struct bindings *bindings, const struct nest *nest,
                                        struct expr *element)
{
    struct variable *descriptor = element->op == OP_INDEX ? expr_root(element) : NULL;
    if (!fortran_is_temporary(descriptor, "atmp") ||
        bindings_get(bindings, descriptor, "ubound", nest->depth))
        return NULL;
    for (uint32_t i = 0; i < nest->depth; i++) {
        const struct nest_loop *loop = &nest->loops[nest->depth - 1 - i];
        struct expr *high = bindings_get(bindings, descriptor, "ubound", i);
        if (!high || !expr_is_integer(loop->first, 0) || !expr_same(loop->last, high))
            return NULL;
    }
    struct linear rest = {0};
    struct variable *innermost = nest->loops[nest->depth - 1].counter;
    linear_add(&rest, element->operands[1], 1, LINEAR_THROUGH_CONVERSIONS);
    linear_add(&rest, expr_variable(&bindings->f->routine, innermost), -1, LINEAR_THROUGH_CONVERSIONS);
    for (uint32_t i = 0; i < rest.count; i++)
        if (rest.terms[i].atom && expr_mentions(rest.terms[i].atom, innermost))
            return NULL;
    return rest.constant == 0 ? descriptor : NULL;
}

/* Returns true if the nest only filled a temporary, so that the source statement goes on after it. */
static bool raise_nest(struct bindings *bindings, struct array_temporaries *temporaries, struct block *block)
{
    struct fortran *f = bindings->f;
    struct nested_assignment found;
    f->routine.line = vec_last(&block->statements)->line;
    bindings_store_before(bindings, block, block->statements.count - 1);
    if (!read_nest(bindings, block, &found))
        return false;
    struct variable *source = swept_temporary(bindings, &found.nest, found.value);
    struct expr *value =
        source ? array_temporary_value(temporaries, source) : nest_array(f, &found.nest, found.value);
    if (!value)
        return false;

    struct variable *filled = swept_temporary(bindings, &found.nest, found.target);
    if (filled && nest_varies(&found.nest, found.value)) {
        map_set(&temporaries->by_descriptor, filled->id, temporaries->values.count);
        vec_push(&temporaries->values, value);
        block->statements.count--;
        block_goto(block, found.after);
        return true;
    }
    struct expr *target = nest_array(f, &found.nest, found.target);
    if (target) {
        vec_last(&block->statements) =
            statement_new(&f->routine, STATEMENT_ASSIGN, target, value, f->routine.line);
        block_goto(block, found.after);
    }
    return false;
}

void sections_raise_assignments(struct fortran *f, struct array_temporaries *temporaries)
{
    VEC_EACH (at, &f->routine.blocks) {
        struct bindings bindings = {.f = f};
        struct block *block = *at;
        /* The copy out of a temporary uses what was prepared for the copy into it. */
        while (starts_nest(block) && raise_nest(&bindings, temporaries, block) &&
               block->successors.items[0]->statements.count == 1)
            block = block->successors.items[0];
        bindings_free(&bindings);
    }
}
