/* Character statements in optimised code. After optimised_moves.c each step is an assignment to some
 * characters; here the steps of one source statement are joined, where they are still side by side. */
#include "recover/fortran/values/optimised_lvalues.h"

#include <string.h>

static bool is_equal(struct expr *a, struct expr *b)
{
    int64_t difference;
    return linear_difference(a, b, &difference) && difference == 0;
}

/* Whether `second` is `gap` bytes past `first`; without a gap, the same address. */
static bool follows(struct fortran *f, struct expr *first, struct expr *gap, struct expr *second)
{
    struct lvalue a, b;
    if (!lvalue_at(f, first, &a) || !lvalue_at(f, second, &b) || !expr_same(a.base, b.base))
        return false;
    if (gap)
        linear_add(&a.offset, gap, 1, LINEAR_SAME_WIDTH);
    return is_equal(linear_expr(&f->routine, &a.offset, OFFSET_TYPE),
                    linear_expr(&f->routine, &b.offset, OFFSET_TYPE));
}

static bool assigns_text(const struct statement *statement)
{
    return statement->kind == STATEMENT_ASSIGN && statement->target->op == EXPR_TEXT;
}

static void raise_result(struct fortran *f, struct statement *statement)
{
    struct routine *routine = &f->routine;
    struct expr *call = statement->value;
    struct expr *const *arguments = call->operands + 1;
    if (strcmp(expr_callee(call), "_gfortran_concat_string") == 0 && call->count == 7) {
        statement->target = text_at(f, arguments[1], arguments[0]);
        statement->value = EXPR(routine, EXPR_CONCAT, TEXT_TYPE, text_at(f, arguments[3], arguments[2]),
                                text_at(f, arguments[5], arguments[4]));
    } else if (fortran_calls_character_function(f, call)) {
        struct fortran_symbol *function = fortran_symbol(f, expr_root(call->operands[0]));
        if (function->length && function->length->op == OP_INTEGER &&
            !is_equal(function->length, arguments[1]))
            routine_refuse(routine, "calls of %s with two different lengths", function->name);
        function->length = function->length ? function->length : arguments[1];
        g_autofree struct expr **operands =
            g_memdup2((const void *)(call->operands + 2), (call->count - 2) * sizeof *operands);
        operands[0] = call->operands[0];
        statement->target = text_at(f, arguments[0], arguments[1]);
        statement->value = expr_new(routine, OP_CALL, TEXT_TYPE, call->count - 2, operands);
    } else {
        return;
    }
    statement->kind = STATEMENT_ASSIGN;
}

/* A copy and the blanks after it. */
static void join_padding(struct fortran *f, struct statement *copy, struct statement *pad)
{
    struct routine *routine = &f->routine;
    if (!assigns_text(copy) || !assigns_text(pad) || copy->value->op != EXPR_TEXT ||
        pad->value->op != OP_STRING || pad->value->integer != 1 || *pad->value->text != ' ')
        return;
    struct expr *start = copy->target->operands[0], *copied = copy->target->operands[1];
    struct lvalue lvalue;
    if (!is_equal(copied, copy->value->operands[1]) || !follows(f, start, copied, pad->target->operands[0]) ||
        !lvalue_at(f, start, &lvalue) || !lvalue.variable ||
        expr_mentions(pad->target->operands[1], lvalue.variable))
        return;
    struct linear total = {0};
    linear_add(&total, copied, 1, LINEAR_SAME_WIDTH);
    linear_add(&total, pad->target->operands[1], 1, LINEAR_SAME_WIDTH);
    const struct fortran_symbol *symbol = fortran_symbol(f, lvalue.variable);
    if (symbol->rank && symbol->length->op == OP_INTEGER && symbol->length->integer > 0 &&
        (lvalue.offset.constant % symbol->length->integer + symbol->length->integer) %
                    symbol->length->integer +
                total.constant >
            symbol->length->integer)
        return;
    pad->target = text_at(f, start, linear_expr(routine, &total, OFFSET_TYPE));
    pad->value = copy->value;
    copy->kind = STATEMENT_NONE;
}

static struct statement *only_assignment(const struct block *arm)
{
    return arm->predecessors.count == 1 && arm->exit == EXIT_GOTO && arm->statements.count == 1 &&
                   assigns_text(arm->statements.items[0]) && !arm->statements.items[0]->value->has_call
               ? arm->statements.items[0]
               : NULL;
}

bool fortran_says_less(const struct expr *condition, bool is_negated, struct expr *small, struct expr *large,
                       int64_t margin)
{
    unsigned op = condition->op;
    if (op < OP_LESS || op > OP_GREATER_EQUAL || condition->operands[0]->type.kind != VALUE_INTEGER)
        return false;
    bool is_rising = (op == OP_LESS || op == OP_LESS_EQUAL) != is_negated;
    bool is_strict = (op == OP_LESS || op == OP_GREATER) != is_negated;
    struct linear rest = {.constant = !is_strict - margin};
    linear_add(&rest, condition->operands[is_rising], 1, LINEAR_THROUGH_CONVERSIONS);
    linear_add(&rest, condition->operands[!is_rising], -1, LINEAR_THROUGH_CONVERSIONS);
    linear_add(&rest, large, -1, LINEAR_THROUGH_CONVERSIONS);
    linear_add(&rest, small, 1, LINEAR_THROUGH_CONVERSIONS);
    return !rest.is_too_long && rest.count == 0 && rest.constant == 0;
}

/* An assignment cuts or pads by itself, and does nothing to an empty string. */
static void join_branches(struct fortran *f, struct block *block)
{
    for (uint32_t side = 0; side < 2 && block->exit == EXIT_IF; side++) {
        struct block *arm = block->successors.items[side], *other = block->successors.items[!side];
        struct statement *padded = only_assignment(arm);
        const struct statement *cut = only_assignment(other);
        if (!padded)
            continue;
        struct expr *length = padded->target->operands[1];
        bool is_guard =
            arm->successors.items[0] == other &&
            fortran_says_less(block->condition, side, expr_integer(&f->routine, OFFSET_TYPE, 0), length, 0) &&
            (padded->value->op != EXPR_TEXT || length->op != OP_INTEGER);
        bool is_choice = cut && arm->successors.items[0] == other->successors.items[0] &&
                         padded->value->op == EXPR_TEXT && cut->value->op == EXPR_TEXT &&
                         is_equal(length, cut->target->operands[1]) &&
                         is_equal(length, cut->value->operands[1]) &&
                         follows(f, padded->target->operands[0], NULL, cut->target->operands[0]) &&
                         follows(f, padded->value->operands[0], NULL, cut->value->operands[0]) &&
                         fortran_says_less(block->condition, side, padded->value->operands[1], length, 0);
        if (is_guard || is_choice)
            block_goto(block, arm);
    }
}

/* The buffer that a statement fills from its start; else NULL. */
static struct variable *filled_buffer(struct fortran *f, const struct statement *statement)
{
    struct lvalue lvalue;
    bool is_start = assigns_text(statement) && lvalue_at(f, statement->target->operands[0], &lvalue) &&
                    !lvalue.offset.count && !lvalue.offset.constant;
    return is_start && lvalue.variable && lvalue.variable->is_temporary &&
                   !fortran_symbol(f, lvalue.variable)->rank &&
                   (statement->value->op == EXPR_CONCAT || statement->value->op == OP_CALL)
               ? lvalue.variable
               : NULL;
}

/* Assigning to all of an allocatable string allocates it. */
static void drop_allocation(struct fortran *f, const struct block *block, uint32_t index)
{
    const struct variable *buffer = filled_buffer(f, block->statements.items[index]);
    while (buffer && block->statements.items[index]->value->op == EXPR_CONCAT && index-- > 0) {
        struct statement *earlier = block->statements.items[index];
        if (earlier->kind == STATEMENT_ASSIGN && earlier->target->variable == buffer) {
            earlier->kind = STATEMENT_NONE;
            return;
        }
    }
}

struct forwarding {
    struct fortran *f;
    const struct statement *filling;
    unsigned count;
};

static struct expr *forwarded(struct forwarding *forwarding, struct expr *value)
{
    const struct statement *filling = forwarding->filling;
    if (value->op == EXPR_CONCAT)
        return EXPR(&forwarding->f->routine, EXPR_CONCAT, TEXT_TYPE,
                    forwarded(forwarding, value->operands[0]), forwarded(forwarding, value->operands[1]));
    if (value->op != EXPR_TEXT ||
        !follows(forwarding->f, filling->target->operands[0], NULL, value->operands[0]) ||
        !is_equal(filling->target->operands[1], value->operands[1]))
        return value;
    forwarding->count++;
    return filling->value;
}

static uint32_t count_mentions(const struct routine *routine, const struct variable *variable)
{
    uint32_t count = 0;
    VEC_EACH (block, &routine->blocks) {
        count += expr_mentions((*block)->condition, variable);
        count += ((*block)->exit == EXIT_LABELS && expr_mentions((*block)->statement->value, variable));
        VEC_EACH (statement, &(*block)->statements)
            count += (*statement)->kind != STATEMENT_NONE && (expr_mentions((*statement)->target, variable) ||
                                                              expr_mentions((*statement)->value, variable));
    }
    return count;
}

/* A buffer that only the next assignment reads needs no variable. */
static void forward_buffer(struct fortran *f, struct statement *filling, struct statement *next)
{
    const struct variable *buffer = filled_buffer(f, filling);
    if (!buffer || !assigns_text(next) || expr_mentions(next->target, buffer) ||
        (filling->value->has_call &&
         (next->value->op != EXPR_TEXT || next->target->operands[0]->op == OP_POINTER_ADD)))
        return;
    struct forwarding forwarding = {f, filling, 0};
    struct expr *value = forwarded(&forwarding, next->value);
    if (forwarding.count != 1 || expr_mentions(value, buffer) || count_mentions(&f->routine, buffer) != 2)
        return;
    next->value = value;
    filling->kind = STATEMENT_NONE;
}

static void each_pair(struct fortran *f,
                      void (*join)(struct fortran *, struct statement *, struct statement *))
{
    VEC_EACH (block, &f->routine.blocks)
        for (uint32_t i = 1; i < (*block)->statements.count; i++)
            join(f, (*block)->statements.items[i - 1], (*block)->statements.items[i]);
    routine_simplify(&f->routine);
}

static void assign_whole(struct fortran *f, struct statement *statement)
{
    struct variable *buffer = filled_buffer(f, statement);
    if (buffer && statement->value->op == EXPR_CONCAT && fortran_symbol(f, buffer)->is_allocatable)
        statement->target = expr_variable(&f->routine, buffer);
}

/* An assignment pads by itself. */
static void trim_constant(struct fortran *f, struct statement *statement)
{
    struct lvalue lvalue;
    struct expr *value = statement->value;
    if (!assigns_text(statement) || value->op != EXPR_TEXT || value->operands[1]->op != OP_INTEGER ||
        !lvalue_at(f, value->operands[0], &lvalue) || !lvalue_literal(&lvalue) || lvalue.offset.count)
        return;
    int64_t first = lvalue.offset.constant, length = value->operands[1]->integer;
    if (first < 0 || length < 1 || first + length > lvalue_literal(&lvalue)->integer)
        return;
    const char *text = lvalue_literal(&lvalue)->text + first;
    while (length > 1 && text[length - 1] == ' ')
        length--;
    statement->value = raised_string(f, text, length);
}

void fortran_raise_texts(struct fortran *f)
{
    struct routine *routine = &f->routine;
    VEC_EACH (block, &routine->blocks)
        for (uint32_t i = 0; i < (*block)->statements.count; i++) {
            routine->line = (*block)->statements.items[i]->line;
            if ((*block)->statements.items[i]->kind == STATEMENT_CALL)
                raise_result(f, (*block)->statements.items[i]);
            drop_allocation(f, *block, i);
        }
    routine_simplify(routine);
    each_pair(f, join_padding);
    /* The choice is inside the guard. */
    for (unsigned round = 0; round < 2; round++) {
        VEC_EACH (block, &routine->blocks)
            join_branches(f, *block);
        routine_sweep(routine);
    }
    each_pair(f, forward_buffer);
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (statement, &(*block)->statements) {
            assign_whole(f, *statement);
            trim_constant(f, *statement);
        }
    routine_sweep(routine);
}
