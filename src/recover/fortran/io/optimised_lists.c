/* Reads the code between an I/O statement's calls as a list, by running it on expressions in place of values.
 * The code itself stays, for whatever else it computes. */
#include "recover/fortran/io/optimised.h"
#include "recover/fortran/optimised.h"

enum { MOST_NODES = 400, MOST_DEPTH = 200, STEPS_PER_BLOCK = 64 };

struct known {
    struct variable *variable;
    struct expr *value; /* NULL if it depends on the iteration or on the path */
};

typedef VEC(struct known) known_vec;

/* A loop that is not counted, since its variable is in memory. */
struct cycle {
    const struct block *head, *after;
    struct map members;
    const expr_vec *items;
    struct expr *goes_on; /* the condition for staying in it */
    uint32_t items_before_test;
};

struct list_walk {
    struct cycle *cycle; /* the innermost loop, if it is such a one */
    const struct io_span *span;
    known_vec known;
    expr_vec earlier; /* what has been evaluated, and so must not depend on what is read later */
    bool has_failed;
    unsigned depth;
    uint32_t steps_left; /* so that reading ends in any graph */
};

static struct known *find(const known_vec *all, const struct variable *variable)
{
    VEC_EACH (known, all)
        if (known->variable == variable)
            return known;
    return NULL;
}

static void set(struct list_walk *walk, struct variable *variable, struct expr *value)
{
    struct known *known = find(&walk->known, variable);
    if (known)
        known->value = value;
    else
        vec_push(&walk->known, (struct known){variable, value});
}

/* NULL if it cannot be spelled. */
static struct expr *apply(struct list_walk *walk, struct expr *expr, unsigned *budget)
{
    struct routine *routine = &walk->span->f->routine;
    const struct expr *named = expr->op == OP_ADDRESS ? expr->operands[0] : expr;
    const struct known *known = named->op == OP_DECL ? find(&walk->known, named->variable) : NULL;
    if (known && known->value && named != expr)
        return walk->span->verb->is_input ? NULL : EXPR(routine, EXPR_BOXED, expr->type, known->value);
    if (known || !expr->count)
        return known ? known->value : expr;
    g_autofree struct expr **operands = g_new0(struct expr *, expr->count);
    bool is_changed = false;
    for (uint32_t i = 0; i < expr->count; i++) {
        if (expr->operands[i] && !(operands[i] = apply(walk, expr->operands[i], budget)))
            return NULL;
        is_changed |= operands[i] != expr->operands[i];
    }
    if (is_changed && (*budget == 0 || expr->is_raised))
        return NULL;
    *budget -= is_changed;
    return is_changed ? expr_rebuild(routine, expr, operands) : expr;
}

static bool is_small(const struct expr *expr, unsigned *budget)
{
    if (*budget == 0)
        return false;
    --*budget;
    for (uint32_t i = 0; expr && i < expr->count; i++)
        if (!is_small(expr->operands[i], budget))
            return false;
    return true;
}

static struct expr *value_of(struct list_walk *walk, struct expr *expr)
{
    struct expr *value = apply(walk, expr, &(unsigned){MOST_NODES});
    return value && is_small(value, &(unsigned){MOST_NODES}) ? value : NULL;
}

static struct expr *needed(struct list_walk *walk, struct expr *expr)
{
    struct expr *value = value_of(walk, expr);
    walk->has_failed |= !value;
    return value ? value : expr;
}

static void note_input(struct list_walk *walk, const struct expr *call)
{
    const struct variable *written = expr_root(call->operands[2]);
    for (uint32_t i = 3; i + 1 < call->count; i++)
        if (call->operands[i]->op == EXPR_WORD && g_str_equal(call->operands[i]->text, "data"))
            written = expr_root(call->operands[i + 1]);
    VEC_EACH (earlier, &walk->earlier)
        walk->has_failed |= written && expr_mentions(*earlier, written);
}

/* Whether another name could read the variable. */
static bool is_overlaid(const struct list_walk *walk, const struct variable *variable)
{
    int64_t offset;
    const struct variable *area = fortran_area_of(walk->span->f, variable, &offset);
    return area && walk->span->f->routine.unit->types[area->type.id].kind == TYPE_UNION;
}

static void read_statement(struct list_walk *walk, const struct statement *statement, expr_vec *items)
{
    struct variable *target = statement->kind == STATEMENT_ASSIGN ? statement->target->variable : NULL;
    if (io_span_transfers(walk->span, statement)) {
        vec_push(items, needed(walk, statement->value));
        if (walk->span->verb->is_input)
            note_input(walk, statement->value);
        /* The code that stays would see what the function did too early. */
        for (uint32_t i = 2; i < statement->value->count; i++)
            VEC_EACH (known, &walk->known)
                walk->has_failed |=
                    statement->value->operands[i]->has_call &&
                    (known->variable->storage != STORAGE_LOCAL ||
                     (known->value && known->value->op != OP_INTEGER && !known->value->variable &&
                      !known->variable->is_temporary && !known->variable->is_addressed));
    } else if (target && !is_overlaid(walk, target) && target->type.kind <= VALUE_COMPLEX &&
               !statement->value->has_call) {
        set(walk, target, value_of(walk, statement->value));
        vec_push(&walk->earlier, statement->value);
    } else if (statement->kind != STATEMENT_NONE) {
        walk->has_failed = true;
    }
}

static bool is_inside(const struct io_span *span, const struct block *block)
{
    return map_get(&span->orders, block->id) != NO_ID && !io_span_finishes(span, block);
}

static void forget_loop(struct list_walk *walk, const struct block *head)
{
    struct map seen = {0};
    block_vec pending = {0};
    map_add(&seen, head->id);
    if (map_add(&seen, head->successors.items[0]->id))
        vec_push(&pending, head->successors.items[0]);
    while (pending.count) {
        const struct block *block = vec_pop(&pending);
        VEC_EACH (statement, &block->statements)
            if ((*statement)->target && (*statement)->target->op == OP_DECL)
                set(walk, (*statement)->target->variable, NULL);
        VEC_EACH (next, &block->successors)
            if (is_inside(walk->span, *next) && map_add(&seen, (*next)->id))
                vec_push(&pending, *next);
    }
    set(walk, head->statement->target->variable, NULL);
    map_free(&seen);
    vec_free(&pending);
}

static struct expr *implied_do(struct fortran *f, const expr_vec *items, struct expr *variable,
                               struct expr *const *range)
{
    return EXPR(&f->routine, EXPR_IMPLIED_DO, VOID_TYPE,
                expr_new(&f->routine, OP_LIST, VOID_TYPE, items->count, items->items), variable, range[0],
                range[1], range[2]);
}

struct expr *io_optional_items(struct fortran *f, const expr_vec *items, struct expr *count)
{
    struct routine *routine = &f->routine;
    struct expr *one = expr_integer(routine, DEFAULT_INTEGER, 1);
    return implied_do(f, items, expr_variable(routine, routine_new_temporary(routine, DEFAULT_INTEGER)),
                      (struct expr *[]){one, count, one});
}

static void read_path(struct list_walk *walk, struct io_site from, const struct block *end, expr_vec *items);

static void read_loop(struct list_walk *walk, const struct block *head, expr_vec *items)
{
    struct fortran *f = walk->span->f;
    const struct statement *count = head->statement;
    struct expr *range = needed(walk, count->value);
    struct variable *own = count->target->variable,
                    *counter = routine_new_temporary(&f->routine, signed_type(own->type));
    counter->origin = own->is_temporary ? own->origin : own;
    forget_loop(walk, head);
    set(walk, own, expr_variable(&f->routine, counter));
    expr_vec body = {0};
    struct cycle *outer = walk->cycle;
    walk->cycle = NULL;
    read_path(walk, (struct io_site){head->successors.items[0], 0}, head, &body);
    walk->cycle = outer;
    forget_loop(walk, head);
    if (body.count)
        vec_push(items, implied_do(f, &body, expr_variable(&f->routine, counter), range->operands));
    vec_free(&body);
}

static uint32_t order_of(const struct io_span *span, const struct block *block)
{
    return map_get(&span->orders, block->id);
}

/* Adds the blocks of the loop that starts at `head`, if there is one. */
static void find_members(const struct io_span *span, const struct block *head, struct map *members)
{
    for (uint32_t known = NO_ID; known != members->count;) {
        known = members->count;
        for (uint32_t order = span->blocks.count; order-- > order_of(span, head);) {
            const struct block *block = span->blocks.items[order];
            VEC_EACH (next, &block->successors)
                if (is_inside(span, block) && (*next == head || map_get(members, (*next)->id) != NO_ID))
                    map_add(members, block->id);
        }
    }
}

static void read_iteration(struct list_walk *walk, struct cycle *cycle, expr_vec *body)
{
    struct cycle *outer = walk->cycle;
    *cycle = (struct cycle){.head = cycle->head, .members = cycle->members, .items = body};
    body->count = 0;
    walk->cycle = cycle;
    read_path(walk, (struct io_site){(struct block *)cycle->head, 0}, cycle->head, body);
    walk->cycle = outer;
    walk->has_failed |=
        !cycle->goes_on || (cycle->items_before_test && cycle->items_before_test != body->count);
}

/* What the loop adds to a variable in each iteration; else 0. It may do so by way of an equal one. */
static int64_t step_of(const struct list_walk *walk, const known_vec *entry, const struct known *known)
{
    const struct known *next = find(&walk->known, known->variable);
    int64_t step = 0, apart = 0;
    VEC_EACH (other, entry) {
        const struct known *own = find(&walk->known, other->variable);
        if (known->value && other->value && next && next->value && own && own->value &&
            known->variable->type.kind == VALUE_INTEGER && expr_same(own->value, next->value) &&
            linear_difference(known->value, other->value, &apart) && !apart &&
            linear_difference(next->value, expr_variable(&walk->span->f->routine, other->variable), &step))
            return step;
    }
    return 0;
}

/* The last value of the counter for which the test holds; else NULL. */
static struct expr *last_passing(struct routine *routine, struct expr *test, struct expr *counter,
                                 int64_t step, int64_t extra)
{
    if (test->op < OP_LESS || test->op > OP_NOT_EQUAL || test->operands[0]->type.kind != VALUE_INTEGER)
        return NULL;
    bool is_right = expr_mentions(test->operands[1], counter->variable);
    unsigned op = is_right ? mirrored_comparison(test->op) : test->op;
    bool is_strict = op == (step > 0 ? OP_LESS : OP_GREATER) || op == OP_NOT_EQUAL;
    struct linear last = {.constant = extra - (is_strict ? (step > 0 ? 1 : -1) : 0)};
    linear_add(&last, test->operands[!is_right], 1, LINEAR_THROUGH_CONVERSIONS);
    linear_add(&last, test->operands[is_right], -1, LINEAR_THROUGH_CONVERSIONS);
    linear_add(&last, counter, 1, LINEAR_THROUGH_CONVERSIONS);
    struct expr *value = linear_expr(routine, &last, OFFSET_TYPE);
    return (is_strict || op == (step > 0 ? OP_LESS_EQUAL : OP_GREATER_EQUAL)) && !last.is_too_long &&
                   !expr_mentions(value, counter->variable)
               ? value
               : NULL;
}

/* One iteration shows how the variables change, and a second gives the items in terms of a counter. */
static const struct block *read_cycle(struct list_walk *walk, struct cycle *cycle, expr_vec *items)
{
    struct fortran *f = walk->span->f;
    struct routine *routine = &f->routine;
    known_vec entry = {0};
    expr_vec body = {0};
    VEC_EACH (block, &walk->span->blocks)
        for (uint32_t i = 0;
             map_get(&cycle->members, (*block)->id) != NO_ID && i < (*block)->statements.count; i++) {
            struct expr *target = (*block)->statements.items[i]->target;
            if (target && target->op == OP_DECL && !find(&entry, target->variable))
                vec_push(&entry, (struct known){target->variable, value_of(walk, target)});
        }
    VEC_EACH (known, &entry)
        set(walk, known->variable, expr_variable(routine, known->variable));
    uint32_t evaluated = walk->earlier.count;
    read_iteration(walk, cycle, &body);
    walk->earlier.count = evaluated;
    g_autofree int64_t *steps = g_new0(int64_t, entry.count + 1);
    uint32_t lead = NO_ID;
    for (uint32_t i = 0; i < entry.count; i++)
        if ((steps[i] = step_of(walk, &entry, &entry.items[i])) && lead == NO_ID)
            lead = i;
    struct expr *counter = expr_variable(routine, routine_new_temporary(routine, DEFAULT_INTEGER));
    struct expr *first = lead == NO_ID ? NULL : entry.items[lead].value;
    for (uint32_t i = 0; first && i < entry.count; i++) {
        struct linear sum = {0};
        struct known known = entry.items[i];
        if (steps[i] == steps[lead]) {
            linear_add(&sum, counter, 1, LINEAR_THROUGH_CONVERSIONS);
            linear_add(&sum, known.value, 1, LINEAR_THROUGH_CONVERSIONS);
            linear_add(&sum, first, -1, LINEAR_THROUGH_CONVERSIONS);
        }
        set(walk, known.variable, sum.count ? linear_expr(routine, &sum, known.variable->type) : NULL);
    }
    if (first && !walk->has_failed)
        read_iteration(walk, cycle, &body);
    bool tests_last = cycle->items_before_test > 0;
    struct expr *last = first && !walk->has_failed ? last_passing(routine, cycle->goes_on, counter,
                                                                  steps[lead], tests_last ? steps[lead] : 0)
                                                   : NULL;
    walk->has_failed |= !last;
    if (last && tests_last)
        last = EXPR(routine, steps[lead] > 0 ? OP_MAX : OP_MIN, OFFSET_TYPE, first, last);
    if (last && body.count)
        vec_push(items, implied_do(f, &body, counter,
                                   (struct expr *[]){first, last,
                                                     expr_integer(routine, DEFAULT_INTEGER, steps[lead])}));
    VEC_EACH (known, &entry)
        set(walk, known->variable, NULL);
    vec_free(&entry);
    vec_free(&body);
    return cycle->after;
}

/* Without the comparison of a logical value with false. */
static struct expr *plain_test(struct routine *routine, struct expr *test)
{
    if ((test->op != OP_EQUAL && test->op != OP_NOT_EQUAL) || test->operands[0]->type.kind != VALUE_LOGICAL ||
        !expr_is_integer(test->operands[1], 0))
        return test;
    struct expr *inner = plain_test(routine, test->operands[0]);
    return test->op == OP_EQUAL ? expr_negate(routine, inner) : inner;
}

/* The successor that stays in the loop, if the other one leaves it; else NULL. */
static const struct block *read_exit(struct list_walk *walk, const struct block *block, const expr_vec *items)
{
    struct cycle *cycle = walk->cycle;
    for (uint32_t side = 0; cycle && block->exit == EXIT_IF && side < 2; side++) {
        if (map_get(&cycle->members, block->successors.items[side]->id) != NO_ID)
            continue;
        struct expr *condition = plain_test(&walk->span->f->routine, needed(walk, block->condition));
        walk->has_failed |= cycle->goes_on || items != cycle->items || condition->has_call;
        cycle->goes_on = side ? condition : expr_negate(&walk->span->f->routine, condition);
        cycle->after = block->successors.items[side];
        cycle->items_before_test = items->count;
        return block->successors.items[!side];
    }
    return NULL;
}

/* Where the branches of a block meet again: `end` if they do so no sooner. */
static const struct block *join_of(const struct io_span *span, const struct block *branch,
                                   const struct block *end)
{
    id_vec frontier = {0};
    const struct block *block = branch;
    bool has_ended = false;
    do {
        for (uint32_t i = block->exit == EXIT_COUNT; i < block->successors.count; i++) {
            const struct block *next = block->successors.items[i];
            if (next == end || !is_inside(span, next))
                has_ended = true;
            else if (order_of(span, next) > order_of(span, block))
                vec_push(&frontier, NO_ID - map_get(&span->orders, next->id));
        }
        ids_sort_unique(&frontier);
        block = has_ended || !frontier.count ? end : span->blocks.items[NO_ID - vec_pop(&frontier)];
    } while (block != end && frontier.count);
    vec_free(&frontier);
    return block;
}

/* Whether a loop runs no times anyway, where the condition fails. */
static bool guards(struct routine *routine, const struct expr *condition, bool is_negated,
                   const expr_vec *items)
{
    struct expr *loop = items->items[0];
    if (items->count != 1 || loop->op != EXPR_IMPLIED_DO || !expr_is_integer(loop->operands[4], 1))
        return false;
    struct expr *first = loop->operands[2], *last = loop->operands[3];
    last = last->op == OP_MAX && last->operands[0] == first ? last->operands[1] : last;
    if (!fortran_says_less(condition, is_negated, first, last, 1))
        return false;
    items->items[0] = EXPR(routine, EXPR_IMPLIED_DO, VOID_TYPE, loop->operands[0], loop->operands[1], first,
                           last, loop->operands[4]);
    return true;
}

static void read_branch(struct list_walk *walk, const struct block *block, const struct block *join,
                        expr_vec *items)
{
    struct fortran *f = walk->span->f;
    struct routine *routine = &f->routine;
    struct expr *condition = value_of(walk, block->condition);
    known_vec before = walk->known, after[2];
    vec_push(&walk->earlier, block->condition);
    walk->has_failed |= block->condition->has_call;
    for (uint32_t side = 0; side < 2; side++) {
        expr_vec arm = {0};
        walk->known = (known_vec){g_memdup2(before.items, before.count * sizeof *before.items), before.count,
                                  before.count};
        read_path(walk, (struct io_site){block->successors.items[side], 0}, join, &arm);
        after[side] = walk->known;
        /* Output has a plainer way to leave items out. */
        if (arm.count && condition && guards(routine, condition, side, &arm))
            vec_push(items, arm.items[0]);
        else if (arm.count && condition && walk->span->verb->is_input)
            vec_push(items, io_optional_items(f, &arm,
                                              EXPR(routine, OP_CONVERT, DEFAULT_INTEGER,
                                                   side ? expr_negate(routine, condition) : condition)));
        else
            walk->has_failed |= arm.count > 0;
        vec_free(&arm);
    }
    walk->known = before;
    for (uint32_t side = 0; side < 2; side++) {
        VEC_EACH (known, &after[side]) {
            const struct known *other = find(&after[!side], known->variable);
            struct expr *values[2];
            values[side] = known->value;
            values[!side] = other ? other->value : expr_variable(routine, known->variable);
            bool is_choice = walk->span->verb->is_input && condition && values[0] && values[1];
            set(walk, known->variable,
                values[0] == values[1] ? values[0]
                : is_choice ? EXPR(routine, OP_SELECT, known->variable->type, condition, values[0], values[1])
                            : NULL);
        }
    }
    vec_free(&after[0]);
    vec_free(&after[1]);
}

/* Returns the block to go on with. */
static const struct block *read_block(struct list_walk *walk, const struct block *block,
                                      const struct block *end, expr_vec *items)
{
    VEC_EACH (statement, &block->statements)
        if ((*statement)->kind != STATEMENT_COUNT)
            read_statement(walk, *statement, items);
    const struct block *next = read_exit(walk, block, items);
    if (next)
        return next;
    next = block->successors.count ? vec_last(&block->successors) : NULL;
    if (block->exit == EXIT_COUNT)
        read_loop(walk, block, items);
    else if (block->exit == EXIT_IF)
        read_branch(walk, block, next = join_of(walk->span, block, end), items);
    else
        walk->has_failed |= block->exit != EXIT_GOTO;
    return next;
}

static void read_path(struct list_walk *walk, struct io_site from, const struct block *end, expr_vec *items)
{
    const struct io_span *span = walk->span;
    const struct block *block = from.block;
    walk->has_failed |= ++walk->depth > MOST_DEPTH;
    bool starts_cycle = walk->cycle && walk->cycle->head == block && items == walk->cycle->items;
    for (; (block != end || starts_cycle) && !walk->has_failed; starts_cycle = false) {
        if (!is_inside(span, block)) {
            walk->has_failed |= end || !io_span_finishes(span, block);
            break;
        }
        struct cycle cycle = {.head = block};
        if (!starts_cycle && block->exit != EXIT_COUNT)
            find_members(span, block, &cycle.members);
        walk->has_failed |= walk->steps_left-- == 0;
        block = map_get(&cycle.members, block->id) != NO_ID ? read_cycle(walk, &cycle, items)
                                                            : read_block(walk, block, end, items);
        map_free(&cycle.members);
    }
    walk->depth--;
}

bool io_walk(const struct io_span *span, struct io_site from, bool is_loop, expr_vec *items)
{
    struct list_walk walk = {.span = span, .steps_left = STEPS_PER_BLOCK * span->blocks.count};
    if (is_loop)
        read_loop(&walk, from.block, items);
    else
        read_path(&walk, from, NULL, items);
    vec_free(&walk.known);
    vec_free(&walk.earlier);
    return !walk.has_failed;
}
