/* From the element that a nest of loops computes to the array expression. */
#include "recover/fortran/arrays/sections.h"

#include <string.h>

/* Its value is the same at every later point of the run, since nothing that it reads is set again there. */
static bool is_preparation(const struct statement *statement)
{
    if (statement->kind == STATEMENT_NONE)
        return true;
    if (!bindings_accept(statement))
        return false;
    if (statement->value->has_call &&
        !g_str_has_suffix(expr_callee(fortran_bare_address(statement->value)), "malloc"))
        return false;
    return statement->target->op != OP_DECL || statement->target->variable->definitions == 1;
}

void bindings_store_before(struct bindings *bindings, const struct block *block, uint32_t end)
{
    uint32_t start = end;
    while (start > 0 && is_preparation(block->statements.items[start - 1]))
        start--;
    for (uint32_t i = start; i < end; i++) {
        const struct statement *statement = block->statements.items[i];
        /* An array temporary is known by its descriptor, wherever its memory is. */
        if (statement->kind != STATEMENT_NONE && !statement->value->has_call &&
            statement->target->type.kind != VALUE_POINTER)
            bindings_store(bindings, statement);
    }
}

bool nest_varies(const struct nest *nest, const struct expr *expr)
{
    for (uint32_t i = 0; i < nest->depth; i++)
        if (expr_mentions(expr, nest->loops[i].counter))
            return true;
    return false;
}

static bool is_counter(const struct expr *expr, const struct nest_loop *loop)
{
    return expr->op == OP_DECL && expr->variable == loop->counter;
}

/* Wraps, as all arithmetic on sums does. */
static int64_t scaled(struct linear_term term, int64_t scale)
{
    return (int64_t)((uint64_t)term.coefficient * (uint64_t)scale);
}

/* Adds what a term of an index grows by in each iteration of a loop. False if that is not always the same. */
static bool add_growth(const struct nest *nest, const struct nest_loop *loop, struct linear_term term,
                       struct linear *stride)
{
    struct expr *atom = term.atom;
    if (!atom || !expr_mentions(atom, loop->counter))
        return true;
    if (is_counter(atom, loop))
        term.atom = NULL;
    else if (atom->op == OP_MULTIPLY &&
             (is_counter(atom->operands[0], loop) || is_counter(atom->operands[1], loop)))
        term.atom = atom->operands[is_counter(atom->operands[0], loop)];
    else
        return false;
    struct linear step = {.constant = !term.atom};
    if (term.atom)
        linear_add(&step, term.atom, 1, LINEAR_THROUGH_CONVERSIONS);
    linear_add_term(stride, (struct linear_term){scaled(term, step.constant), term.factor, NULL});
    for (const struct linear_term *part = step.terms; part < step.terms + step.count; part++) {
        if (part->factor || nest_varies(nest, part->atom))
            return false;
        linear_add_term(stride,
                        (struct linear_term){scaled(term, part->coefficient), term.factor, part->atom});
    }
    return !step.is_too_long;
}

/* Takes a flat index apart into its value in the first iteration and one span for each loop, innermost first.
 */
static bool split_index(struct fortran *f, const struct nest *nest, struct expr *index, struct expr **first,
                        struct span *spans)
{
    struct linear sum = {0};
    linear_add(&sum, index, 1, LINEAR_THROUGH_CONVERSIONS);
    struct bindings start = {.f = f};
    bool is_split = !sum.is_too_long;
    for (uint32_t i = 0; i < nest->depth; i++) {
        const struct nest_loop *loop = &nest->loops[nest->depth - 1 - i];
        spans[i] = (struct span){.extent.constant = 1};
        linear_add(&spans[i].extent, loop->last, 1, LINEAR_THROUGH_CONVERSIONS);
        linear_add(&spans[i].extent, loop->first, -1, LINEAR_THROUGH_CONVERSIONS);
        for (uint32_t t = 0; t < sum.count; t++)
            is_split = is_split && add_growth(nest, loop, sum.terms[t], &spans[i].stride);
        is_split = is_split && (spans[i].stride.count > 0 || spans[i].stride.constant != 0);
        bindings_set(&start, loop->counter, loop->first);
    }
    *first = bindings_apply(&start, index);
    bindings_free(&start);
    return is_split;
}

static struct expr *element_section(struct fortran *f, const struct nest *nest, struct expr *element)
{
    struct expr *array = element->operands[0], *first = NULL;
    struct variable *variable = expr_root(array);
    struct span spans[MOST_DIMENSIONS];
    if (!variable || variable->is_temporary || nest_varies(nest, array) || element->has_call ||
        fortran_symbol(f, variable)->element.kind == VALUE_TEXT ||
        !split_index(f, nest, element->operands[1], &first, spans))
        return NULL;
    first = fortran_value(f, expr_rebuild(&f->routine, element, (struct expr *[]){array, first}));
    return fortran_section(f, first, spans, nest->depth);
}

/* Whether Fortran's form of the operation takes arrays, element by element. */
static bool is_elemental(const struct fortran *f, const struct expr *expr)
{
    if (expr->op == OP_CALL) {
        const struct variable *callee = expr_root(expr->operands[0]);
        return callee && callee->decl && (f->routine.unit->decls[callee->decl].flags & DECL_IS_BUILTIN);
    }
    if (expr->op >= GIM_OP_COUNT)
        return expr->op == EXPR_AND || expr->op == EXPR_OR || expr->op == EXPR_POWER;
    enum gim_role role = op_table[expr->op].role;
    return expr->type.kind != VALUE_POINTER &&
           (role == ROLE_UNARY || role == ROLE_BINARY || role == ROLE_COMPARE || expr->op == OP_REAL_PART ||
            expr->op == OP_IMAG_PART);
}

struct expr *nest_array(struct fortran *f, const struct nest *nest, struct expr *element)
{
    if (!nest_varies(nest, element))
        return element->has_call ? NULL : element;
    if (element->op == OP_INDEX)
        return element_section(f, nest, element);
    if (!is_elemental(f, element))
        return NULL;
    struct expr **operands = arena_new(&f->routine.arena, struct expr *, element->count);
    for (uint32_t i = 0; i < element->count; i++) {
        operands[i] = nest_array(f, nest, element->operands[i]);
        if (!operands[i])
            return NULL;
    }
    return expr_rebuild(&f->routine, element, operands);
}
