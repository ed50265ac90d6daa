/* Reads the code between an I/O statement's calls as a list, by running it on expressions in place of values.
 * The code itself stays, for whatever else it computes. */
#include "recover/fortran/io_optimised.h"

enum { MOST_NODES = 400, MOST_DEPTH = 200 };

struct known {
    struct variable *variable;
    struct expr *value; /* NULL if it depends on the iteration or on the path */
};

typedef VEC(struct known) known_vec;

struct walk {
    const struct io_span *span;
    known_vec known;
    expr_vec earlier; /* what has been evaluated, and so must not depend on what is read later */
    bool has_failed;
    unsigned depth;
};

static struct known *find(const known_vec *all, const struct variable *variable)
{
    VEC_EACH (known, all)
        if (known->variable == variable)
            return known;
    return NULL;
}

static void set(struct walk *walk, struct variable *variable, struct expr *value)
{
    struct known *known = find(&walk->known, variable);
    if (known)
        known->value = value;
    else
        vec_push(&walk->known, (struct known){variable, value});
}

/* NULL if it cannot be spelled. */
static struct expr *apply(struct walk *walk, struct expr *expr, unsigned *budget)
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

static struct expr *value_of(struct walk *walk, struct expr *expr)
{
    struct expr *value = apply(walk, expr, &(unsigned){MOST_NODES});
    return value && is_small(value, &(unsigned){MOST_NODES}) ? value : NULL;
}

static struct expr *needed(struct walk *walk, struct expr *expr)
{
    struct expr *value = value_of(walk, expr);
    walk->has_failed |= !value;
    return value ? value : expr;
}

static void note_input(struct walk *walk, const struct expr *call)
{
    const struct variable *written = expr_root(call->operands[2]);
    for (uint32_t i = 3; i + 1 < call->count; i++)
        if (call->operands[i]->op == EXPR_WORD && g_str_equal(call->operands[i]->text, "data"))
            written = expr_root(call->operands[i + 1]);
    VEC_EACH (earlier, &walk->earlier)
        walk->has_failed |= written && expr_mentions(*earlier, written);
}

static void read_statement(struct walk *walk, const struct statement *statement, expr_vec *items)
{
    struct variable *target = statement->kind == STATEMENT_ASSIGN ? statement->target->variable : NULL;
    if (io_span_transfers(walk->span, statement)) {
        vec_push(items, needed(walk, statement->value));
        if (walk->span->verb->is_input)
            note_input(walk, statement->value);
        /* The code that stays would see what the function did too early. */
        for (uint32_t i = 2; i < statement->value->count; i++)
            VEC_EACH (known, &walk->known)
                walk->has_failed |= statement->value->operands[i]->has_call && known->value &&
                                    known->value->op != OP_INTEGER && !known->value->variable;
    } else if (target && target->storage == STORAGE_LOCAL && (target->is_temporary || !target->is_addressed) &&
               target->type.kind <= VALUE_COMPLEX && !statement->value->has_call) {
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

static void forget_loop(struct walk *walk, const struct block *head)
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

static struct expr *implied_do(struct fortran *f, const expr_vec *items, struct expr *variable, struct expr *const *range)
{
    return EXPR(&f->routine, EXPR_IMPLIED_DO, VOID_TYPE, expr_new(&f->routine, OP_LIST, VOID_TYPE, items->count, items->items),
                variable, range[0], range[1], range[2]);
}

struct expr *io_optional_items(struct fortran *f, const expr_vec *items, struct expr *count)
{
    struct routine *routine = &f->routine;
    struct expr *one = expr_integer(routine, DEFAULT_INTEGER, 1);
    return implied_do(f, items, expr_variable(routine, routine_new_temporary(routine, DEFAULT_INTEGER)),
                      (struct expr *[]){one, count, one});
}

static void read_path(struct walk *walk, struct io_site from, const struct block *end, expr_vec *items);

static void read_loop(struct walk *walk, const struct block *head, expr_vec *items)
{
    struct fortran *f = walk->span->f;
    const struct statement *count = head->statement;
    struct expr *range = needed(walk, count->value);
    struct variable *own = count->target->variable, *counter = routine_new_temporary(&f->routine, signed_type(own->type));
    counter->origin = own->is_temporary ? own->origin : own;
    forget_loop(walk, head);
    set(walk, own, expr_variable(&f->routine, counter));
    expr_vec body = {0};
    read_path(walk, (struct io_site){head->successors.items[0], 0}, head, &body);
    forget_loop(walk, head);
    if (body.count)
        vec_push(items, implied_do(f, &body, expr_variable(&f->routine, counter), range->operands));
    vec_free(&body);
}

/* Where the branches of a block meet again: `end` if they do so no sooner. */
static const struct block *join_of(const struct io_span *span, const struct block *branch, const struct block *end)
{
    id_vec frontier = {0};
    const struct block *block = branch;
    bool has_ended = false;
    do {
        for (uint32_t i = block->exit == EXIT_COUNT; i < block->successors.count; i++) {
            const struct block *next = block->successors.items[i];
            if (next == end || !is_inside(span, next) || map_get(&span->orders, next->id) <= map_get(&span->orders, block->id))
                has_ended = true;
            else
                vec_push(&frontier, NO_ID - map_get(&span->orders, next->id));
        }
        ids_sort_unique(&frontier);
        block = has_ended || !frontier.count ? end : span->blocks.items[NO_ID - vec_pop(&frontier)];
    } while (block != end && frontier.count);
    vec_free(&frontier);
    return block;
}

/* Whether a loop runs no times anyway, where the condition fails. */
static bool guards(const struct expr *condition, bool is_negated, const expr_vec *items)
{
    const struct expr *loop = items->items[0];
    if (items->count != 1 || loop->op != EXPR_IMPLIED_DO || !expr_is_integer(loop->operands[4], 1))
        return false;
    return fortran_says_less(condition, is_negated, loop->operands[2], loop->operands[3], 1);
}

static void read_branch(struct walk *walk, const struct block *block, const struct block *join, expr_vec *items)
{
    struct fortran *f = walk->span->f;
    struct routine *routine = &f->routine;
    struct expr *condition = value_of(walk, block->condition);
    known_vec before = walk->known, after[2];
    vec_push(&walk->earlier, block->condition);
    walk->has_failed |= block->condition->has_call;
    for (uint32_t side = 0; side < 2; side++) {
        expr_vec arm = {0};
        walk->known = (known_vec){g_memdup2(before.items, before.count * sizeof *before.items), before.count, before.count};
        read_path(walk, (struct io_site){block->successors.items[side], 0}, join, &arm);
        after[side] = walk->known;
        /* Output has a plainer way to leave items out. */
        if (arm.count && condition && guards(condition, side, &arm))
            vec_push(items, arm.items[0]);
        else if (arm.count && condition && walk->span->verb->is_input)
            vec_push(items, io_optional_items(f, &arm, EXPR(routine, OP_CONVERT, DEFAULT_INTEGER,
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
                : is_choice            ? EXPR(routine, OP_SELECT, known->variable->type, condition, values[0], values[1])
                                       : NULL);
        }
    }
    vec_free(&after[0]);
    vec_free(&after[1]);
}

static void read_path(struct walk *walk, struct io_site from, const struct block *end, expr_vec *items)
{
    const struct io_span *span = walk->span;
    const struct block *block = from.block;
    walk->has_failed |= ++walk->depth > MOST_DEPTH;
    for (uint32_t index = from.index; block != end && !walk->has_failed; index = 0) {
        if (!index && !is_inside(span, block)) {
            walk->has_failed |= end || !io_span_finishes(span, block);
            break;
        }
        for (uint32_t i = index; i < block->statements.count; i++)
            if (block->statements.items[i]->kind != STATEMENT_COUNT)
                read_statement(walk, block->statements.items[i], items);
        const struct block *next = block->successors.count ? vec_last(&block->successors) : NULL;
        VEC_EACH (successor, &block->successors)
            walk->has_failed |= *successor != end && !index && block->exit != EXIT_COUNT &&
                                map_get(&span->orders, (*successor)->id) <= map_get(&span->orders, block->id);
        if (block->exit == EXIT_COUNT)
            read_loop(walk, block, items);
        else if (block->exit == EXIT_IF)
            read_branch(walk, block, next = join_of(span, block, end), items);
        else
            walk->has_failed |= block->exit != EXIT_GOTO;
        block = next;
    }
    walk->depth--;
}

bool io_walk(const struct io_span *span, struct io_site from, bool is_loop, expr_vec *items)
{
    struct walk walk = {.span = span};
    if (is_loop)
        read_loop(&walk, from.block, items);
    else
        read_path(&walk, from, NULL, items);
    vec_free(&walk.known);
    vec_free(&walk.earlier);
    return !walk.has_failed;
}
