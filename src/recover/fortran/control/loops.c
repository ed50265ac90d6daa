/* DO loops, from the two shapes that gfortran gives them. Runs before folding.
 *
 *   step 1 or -1:   i = first; head: if (i > last) leave; body; i = i + 1; goto head
 *   other steps:    i = first; countm1 = (last - first)/step; if (no trips) leave;
 *                   body; i = i + step; if (countm1-- == 0) leave; goto body */
#include "recover/fortran/values/raise.h"

#include <math.h>
#include <string.h>

struct finder {
    struct fortran *f;
    struct multimap counters; /* a countm1 variable to the blocks that set it */
    uint32_t *seen;           /* for each block: the latch whose loop it was last found in */
};

/* After an error, an implied DO stops early; the I/O statement does that again when it is compiled. */
static bool drop_error_exit(const struct routine *routine, struct block *block)
{
    if (block->exit != EXIT_IF || block->condition->op != OP_NOT_EQUAL)
        return false;
    struct expr *test = expr_peek(block->condition->operands[0]);
    test = test->op == OP_CONVERT ? expr_peek(test->operands[0]) : test;
    if (test->op != OP_BIT_AND || !expr_is_integer(test->operands[1], 3))
        return false;
    const struct expr *flags = expr_peek(test->operands[0]);
    if (flags->op == OP_FIELD && expr_root(flags) && g_str_has_prefix(expr_root(flags)->name, "dt_parm.") &&
        strcmp(unit_string(routine->unit, routine->unit->members[flags->integer].name), "flags") == 0)
        block_goto(block, block->successors.items[1]);
    return block->exit == EXIT_GOTO;
}

static bool sets(const struct block *block, struct expr *counter)
{
    VEC_EACH (statement, &block->statements)
        if ((*statement)->target && (*statement)->target->variable == counter->variable &&
            expr_same((*statement)->target, counter))
            return true;
    return false;
}

/* Whether every way to the latch leads through `first`, and can be written inside the DO. An extended range,
 * which jumps back in from elsewhere, cannot if it takes in the code after the loop or sets the counter. */
static bool is_closed_loop(struct finder *finder, const struct block *first, struct block *latch,
                           const struct block *after, struct expr *counter)
{
    block_vec pending = {0};
    vec_push(&pending, latch);
    bool is_closed = true;
    while (pending.count && is_closed) {
        const struct block *block = vec_pop(&pending);
        if (block == first || finder->seen[block->id] == latch->id)
            continue;
        finder->seen[block->id] = latch->id;
        bool is_extension = block->id < first->id || block->id > latch->id;
        is_closed = block != after && !(is_extension && sets(block, counter));
        VEC_EACH (entry, &finder->f->routine.entries)
            is_closed &= *entry != block;
        VEC_EACH (predecessor, &block->predecessors)
            vec_push(&pending, *predecessor);
    }
    vec_free(&pending);
    return is_closed;
}

static struct statement *from_end(const struct block *block, uint32_t back)
{
    struct statement *statement =
        back < block->statements.count ? block->statements.items[block->statements.count - 1 - back] : NULL;
    return statement && statement->kind == STATEMENT_ASSIGN ? statement : NULL;
}

static void start_count(struct routine *routine, struct statement *start, struct expr *last,
                        struct expr *step)
{
    start->kind = STATEMENT_COUNT;
    start->value = EXPR(routine, OP_LIST, start->target->type, start->value, last, step);
}

/* The last value of the counter, from the test that leaves the loop; NULL if it is no such test. */
static struct expr *last_value(struct routine *routine, struct expr *test, struct expr *counter, int64_t step)
{
    if (test->op < OP_LESS || test->op > OP_GREATER_EQUAL)
        return NULL;
    /* The limit was saved in a local; the counter itself may be read into an intermediate. */
    struct expr *left = test->operands[0];
    bool is_saved = left->op == OP_DECL && left->variable->is_temporary && !left->variable->is_intermediate &&
                    left->variable != counter->variable;
    bool is_first = !is_saved && expr_same(left, counter);
    if (!is_first && !expr_same(test->operands[1], counter))
        return NULL;
    unsigned op = is_first ? test->op : mirrored_comparison(test->op);
    struct expr *limit = test->operands[is_first];
    if (op == (step > 0 ? OP_GREATER : OP_LESS))
        return limit;
    if (op != (step > 0 ? OP_GREATER_EQUAL : OP_LESS_EQUAL) || limit->op != OP_INTEGER)
        return NULL;
    return expr_integer(routine, limit->type, limit->integer - step);
}

/* The test at a loop's head: a DO keeps it in a local of its own, and an array loop's counter is S.N or Q.N.
 */
static struct expr *head_test(const struct block *head, const struct expr *counter)
{
    struct expr *test = head->condition;
    const struct variable *flag = test->op == OP_NOT_EQUAL ? test->operands[0]->variable : NULL;
    if (flag && flag->is_temporary && !flag->is_intermediate && !*flag->name &&
        flag->type.kind == VALUE_LOGICAL)
        return expr_peek(test->operands[0]);
    const char *name = counter->op == OP_DECL ? counter->variable->name : "";
    return g_str_has_prefix(name, "S.") || g_str_has_prefix(name, "Q.") ? test : NULL;
}

static void raise_unit_step(struct finder *finder, struct block *head)
{
    struct routine *routine = &finder->f->routine;
    if (head->exit != EXIT_IF || head->predecessors.count != 2)
        return;
    struct block *before = head->predecessors.items[0];
    struct block *latch = head->predecessors.items[1];
    struct statement *start = from_end(before, 0);
    struct statement *increment = from_end(latch, 0);
    int64_t step;
    if (!start || !increment || before->exit != EXIT_GOTO || latch->exit != EXIT_GOTO ||
        before->id >= head->id || latch->id <= head->id || !expr_same(start->target, increment->target) ||
        !head_test(head, start->target) || !linear_difference(increment->value, increment->target, &step) ||
        (step != 1 && step != -1))
        return;
    VEC_EACH (statement, &head->statements)
        if ((*statement)->kind != STATEMENT_ASSIGN || !expr_root((*statement)->target) ||
            !expr_root((*statement)->target)->is_temporary || (*statement)->value->has_call)
            return;
    struct expr *last = last_value(routine, head_test(head, start->target), start->target, step);
    if (!last || !is_closed_loop(finder, head, latch, head->successors.items[0], start->target))
        return;
    before->statements.count--;
    VEC_EACH (statement, &head->statements)
        vec_push(&before->statements, *statement);
    vec_push(&before->statements, start);
    start_count(routine, start, last, expr_integer(routine, start->target->type, step));
    increment->kind = STATEMENT_NONE;

    struct block *after = head->successors.items[0];
    head->statements.count = 0;
    block_goto(head, head->successors.items[1]);
    vec_push(&head->successors, after);
    head->exit = EXIT_COUNT;
    head->statement = start;
}

/* The parts of a loop with a trip count. */
struct counted {
    struct variable *count;
    struct block *before, *after;
    struct statement *start;
    struct expr *step, *last;
    const struct block *setter; /* sets the count before the loop */
    struct expr *trips;
};

static struct expr *step_of(struct routine *routine, const struct statement *increment)
{
    struct value_type type = increment->target->type;
    if (value_is_integral(type)) {
        struct linear sum = {0};
        linear_add(&sum, increment->value, 1, LINEAR_THROUGH_CONVERSIONS);
        linear_add(&sum, increment->target, -1, LINEAR_THROUGH_CONVERSIONS);
        return linear_expr(routine, &sum, type);
    }
    struct expr *sum = expr_peek(increment->value);
    if (sum->op == OP_SUBTRACT && sum->operands[1]->op == OP_REAL)
        return expr_real(routine, type, -expr_real_value(sum->operands[1]));
    if (sum->op != OP_ADD)
        return NULL;
    const struct variable *left = sum->operands[0]->variable;
    return sum->operands[left && left->is_temporary && !left->is_intermediate ? 0 : 1];
}

static struct expr *integer_limit(struct routine *routine, const struct counted *loop)
{
    struct expr *trips = expr_peek(loop->trips);
    bool is_divided = trips->op == OP_DIVIDE || trips->op == OP_SHIFT_RIGHT;
    bool is_known = loop->step->op == OP_INTEGER;
    if (!is_divided && (trips->op != OP_INTEGER || (!is_known && trips->integer != 0)))
        return NULL;
    bool is_down = is_known ? loop->step->integer < 0 : loop->before->successors.items[0] == loop->setter;
    struct linear sum = {0};
    linear_add(&sum, loop->start->value, 1, LINEAR_SAME_WIDTH);
    if (is_divided)
        linear_add(&sum, trips->operands[0], is_down ? -1 : 1, LINEAR_SAME_WIDTH);
    else
        linear_add(&sum, trips, is_known ? loop->step->integer : 0, LINEAR_SAME_WIDTH);
    return linear_expr(routine, &sum, loop->start->target->type);
}

/* The limit that a test for no trips compares with the first value, in the loop's opening blocks. */
static struct expr *guarded_limit(const struct counted *loop, const struct block *block, unsigned depth)
{
    if (block->exit != EXIT_IF || block->condition->count != 2 || depth > 2)
        return NULL;
    /* With a step of unknown sign, the test is a choice between two comparisons. */
    const struct expr *choice = expr_peek(block->condition->operands[0]);
    const struct expr *test =
        choice->op == OP_SELECT && choice->operands[1]->count == 2 ? choice->operands[1] : block->condition;
    struct expr *const *sides = test->operands;
    if (block->successors.items[0] == loop->after || block->successors.items[1] == loop->after) {
        for (uint32_t side = 0; side < 2; side++)
            if (sides[side]->variable == loop->start->value->variable &&
                expr_same(sides[side], loop->start->value))
                return sides[1 - side];
    }
    struct expr *limit = guarded_limit(loop, block->successors.items[0], depth + 1);
    return limit ? limit : guarded_limit(loop, block->successors.items[1], depth + 1);
}

static struct expr *real_limit(struct routine *routine, const struct counted *loop)
{
    struct value_type type = loop->start->target->type;
    struct expr *trips = expr_peek(loop->trips);
    struct expr *quotient = trips->op == OP_CONVERT ? expr_peek(trips->operands[0]) : trips;
    const struct expr *span = quotient->op == OP_DIVIDE ? expr_peek(quotient->operands[0]) : quotient;
    if (span->op == OP_SUBTRACT && span->operands[1]->variable &&
        span->operands[1]->variable == loop->start->value->variable)
        return span->operands[0];
    bool has_constant_span = quotient->op == OP_DIVIDE && quotient->operands[0]->op == OP_REAL;
    if (loop->start->value->op != OP_REAL || (trips->op != OP_INTEGER && !has_constant_span))
        return guarded_limit(loop, loop->before, 0);
    /* Both ends were constants. Any limit that gives the same count will do. */
    long double first = expr_real_value(loop->start->value);
    if (has_constant_span)
        return expr_real(routine, type, first + expr_real_value(quotient->operands[0]));
    if (loop->step->op != OP_REAL)
        return NULL;
    long double step = expr_real_value(loop->step);
    long double exact = first + (long double)trips->integer * step;
    struct expr *limit = expr_real(routine, type, exact);
    return expr_real_value(limit) == exact ? limit : expr_real(routine, type, exact + step / 2);
}

/* The index of the block's last assignment to `target` before `end`, or NO_ID. */
static uint32_t last_assignment(const struct block *block, uint32_t end, struct expr *target)
{
    while (end-- > 0) {
        const struct statement *statement = block->statements.items[end];
        if (statement->kind != STATEMENT_ASSIGN)
            return NO_ID;
        if (statement->target->variable == target->variable && expr_same(statement->target, target))
            return end;
        if (statement->target->op != OP_DECL || !statement->target->variable->is_temporary)
            return NO_ID;
    }
    return NO_ID;
}

static bool find_start(struct finder *finder, struct counted *loop, const struct block *latch,
                       struct expr *counter)
{
    struct routine *routine = &finder->f->routine;
    MULTIMAP_EACH (at, &finder->counters, loop->count->id) {
        struct block *block = routine->blocks.items[multimap_value(&finder->counters, at)];
        uint32_t index = last_assignment(block, block->statements.count, expr_variable(routine, loop->count));
        if (block == latch || index == NO_ID)
            continue;
        loop->setter = loop->before = block;
        loop->trips = block->statements.items[index]->value;
        index = last_assignment(block, index, counter);
        if (index == NO_ID && block->predecessors.count == 1) {
            loop->before = block->predecessors.items[0];
            index = last_assignment(loop->before, loop->before->statements.count, counter);
        }
        if (index != NO_ID) {
            /* With constant ends, only one of the two directions may still show them. */
            loop->start = loop->before->statements.items[index];
            loop->last =
                value_is_integral(counter->type) ? integer_limit(routine, loop) : real_limit(routine, loop);
        }
        if (loop->last)
            return true;
    }
    return false;
}

static void raise_trip_count(struct finder *finder, struct block *latch)
{
    struct routine *routine = &finder->f->routine;
    struct statement *decrement = from_end(latch, 0);
    struct statement *increment = from_end(latch, 2);
    if (latch->exit != EXIT_IF || latch->condition->op != OP_EQUAL || !decrement || !increment ||
        !from_end(latch, 1) || decrement->target->op != OP_DECL ||
        !g_str_has_prefix(decrement->target->variable->name, "countm1."))
        return;
    struct block *body = latch->successors.items[1];
    struct counted loop = {.count = decrement->target->variable, .after = latch->successors.items[0]};
    loop.step = step_of(routine, increment);
    if (!loop.step || !find_start(finder, &loop, latch, increment->target) ||
        !is_closed_loop(finder, body, latch, loop.after, increment->target))
        return;

    while (vec_last(&loop.before->statements) != loop.start)
        loop.before->statements.count--;
    start_count(routine, loop.start, loop.last, loop.step);

    struct block *head = routine_new_block(routine, body->position - 1);
    block_goto(head, body);
    vec_push(&head->successors, loop.after);
    head->exit = EXIT_COUNT;
    head->statement = loop.start;
    head->line = loop.start->line;
    block_goto(loop.before, head);
    latch->statements.count -= 3;
    block_goto(latch, head);
}

void fortran_raise_loops(struct fortran *f)
{
    struct routine *routine = &f->routine;
    routine_count(routine);
    bool has_dropped = false;
    VEC_EACH (block, &routine->blocks)
        has_dropped |= drop_error_exit(routine, *block);
    if (has_dropped)
        routine_sweep(routine);

    uint32_t count = routine->blocks.count;
    struct finder finder = {.f = f, .seen = ids_new_unset(count)};
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (statement, &(*block)->statements) {
            const struct variable *variable = (*statement)->target ? (*statement)->target->variable : NULL;
            if (variable && g_str_has_prefix(variable->name, "countm1."))
                multimap_add(&finder.counters, variable->id, (*block)->id);
        }
    for (uint32_t id = 0; id < count; id++)
        raise_unit_step(&finder, routine->blocks.items[id]);
    for (uint32_t id = 0; id < count; id++)
        raise_trip_count(&finder, routine->blocks.items[id]);
    multimap_free(&finder.counters);
    g_free(finder.seen);
    routine_simplify(routine);
}
