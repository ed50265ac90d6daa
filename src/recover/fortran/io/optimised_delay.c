/* An output statement whose list has code of its own, such as an inlined function or an unrolled loop. */
#include "recover/fortran/io/optimised.h"

/* One transfer, or a loop with transfers. */
struct delayed_part {
    struct io_site site; /* the transfer, or the end of the loop's head */
    struct expr *item;   /* raised */
    struct expr *flag;   /* 1 once the part has run; NULL if no statement needs to know */
};

struct delay {
    const struct io_span *span;
    bool *reaches; /* a square, by the order of the blocks */
    VEC(struct delayed_part) parts;
};

static uint32_t order_of(const struct delay *delay, const struct block *block)
{
    return map_get(&delay->span->orders, block->id);
}

static bool reaches(const struct delay *delay, const struct block *from, const struct block *to)
{
    return delay->reaches[(size_t)order_of(delay, from) * delay->span->blocks.count + order_of(delay, to)];
}

/* Marks the blocks that follow `from` within the statement, without passing `avoided`. */
static void flood(const struct delay *delay, const struct block *from, const struct block *avoided,
                  bool *marks)
{
    VEC_EACH (next, &from->successors) {
        uint32_t order = order_of(delay, *next);
        if (order == NO_ID || marks[order] || *next == avoided)
            continue;
        marks[order] = true;
        if (!io_span_finishes(delay->span, *next))
            flood(delay, *next, avoided, marks);
    }
}

static bool is_private(const struct variable *variable)
{
    return variable->is_temporary || (!variable->is_addressed && variable->storage == STORAGE_LOCAL);
}

/* Whether a tree reads a variable that `written`, or with NULL a call, may change. */
static bool is_exposed(const struct expr *expr, const struct variable *written)
{
    for (uint32_t i = expr && expr->op == OP_CALL; expr && i < expr->count; i++)
        if (is_exposed(expr->operands[i], written))
            return true;
    const struct variable *own = expr && expr->op == OP_DECL ? expr->variable : NULL;
    if (!own || own == written || is_private(own))
        return own && own == written;
    return !written || (own->storage == written->storage && own->is_addressed && written->is_addressed &&
                        !written->is_temporary && own->storage != STORAGE_PARAMETER);
}

static bool disturbs(const struct io_span *span, const struct statement *statement, const struct expr *value,
                     bool has_call)
{
    if (statement->kind == STATEMENT_NONE || *io_span_call(span, statement))
        return false;
    if (has_call ||
        ((statement->value->has_call || statement->kind == STATEMENT_KEYWORD) && is_exposed(value, NULL)))
        return true;
    return statement->target && expr_root(statement->target) &&
           is_exposed(value, expr_root(statement->target));
}

/* Whether a value at `site` could be another by the end of the statement. */
static bool goes_stale(const struct delay *delay, struct io_site site, const struct expr *value)
{
    const struct io_span *span = delay->span;
    for (uint32_t i = site.index + 1; i < site.block->statements.count; i++)
        if (disturbs(span, site.block->statements.items[i], value, value->has_call))
            return true;
    VEC_EACH (block, &span->blocks) {
        if (io_span_finishes(span, *block) ||
            (order_of(delay, site.block) != NO_ID && !reaches(delay, site.block, *block)))
            continue;
        if ((*block)->condition &&
            (value->has_call || ((*block)->condition->has_call && is_exposed(value, NULL))))
            return true;
        VEC_EACH (statement, &(*block)->statements)
            if (disturbs(span, *statement, value, value->has_call))
                return true;
    }
    return false;
}

static void assign(struct fortran *f, struct io_site site, struct expr *target, struct expr *value)
{
    fortran_insert(site.block, site.index,
                   statement_new(&f->routine, STATEMENT_ASSIGN, target, value, f->routine.line));
}

static struct expr *new_copy(struct fortran *f, struct value_type type)
{
    struct variable *copy = routine_new_temporary(&f->routine, type);
    copy->is_kept = true;
    return expr_variable(&f->routine, copy);
}

static struct expr *item_length(const struct expr *call, bool is_array)
{
    return call->operands[is_array ? 4 : 3];
}

static bool is_array_call(const struct expr *call)
{
    return g_str_has_prefix(expr_callee(call), "_gfortran_transfer_array");
}

static struct value_type item_type(const struct expr *item)
{
    while (item->op == EXPR_IMPLIED_DO)
        item = item->operands[0]->operands[0];
    return item->type;
}

static struct expr *new_store(struct delay *delay, struct value_type type, struct expr *length)
{
    struct fortran *f = delay->span->f;
    struct variable *store = fortran_new_vector(f, type, NULL);
    if (type.kind == VALUE_TEXT && length->op != OP_INTEGER)
        return routine_refuse(&f->routine,
                              "strings of varying length in a loop of an I/O list that has other effects");
    fortran_symbol(f, store)->length = type.kind == VALUE_TEXT ? length : NULL;
    VEC_EACH (start, &delay->span->starts)
        fortran_allocate(f, start->block, start->block->statements.count, store,
                         raised_integer(f, DEFAULT_INTEGER, 0));
    return raise_variable(f, store);
}

static struct statement *appending(struct fortran *f, struct expr *store, struct expr *value)
{
    return fortran_keyword(f, KEYWORD_APPEND, RAISED(f, OP_LIST, VOID_TYPE, store, store, value));
}

/* Makes the transfer append its values to an array, and returns that. */
static struct expr *collect(struct delay *delay, struct statement *statement, struct expr *item)
{
    const struct expr *call = statement->value;
    struct expr *store = new_store(delay, item_type(item), item_length(call, is_array_call(call)));
    *statement = *appending(delay->span->f, store, item);
    return store;
}

static struct expr *keep_item(struct delay *delay, struct io_site site)
{
    struct fortran *f = delay->span->f;
    struct statement *statement = site.block->statements.items[site.index];
    struct expr *item = io_span_item(delay->span, statement->value);
    if (!goes_stale(delay, site, item)) {
        statement->kind = STATEMENT_NONE;
        return item;
    }
    if (is_array_call(statement->value))
        return collect(delay, statement, item);
    struct expr *copy =
        item->type.kind == VALUE_TEXT
            ? expr_variable(&f->routine, fortran_new_text(f, item_length(statement->value, false)))
            : new_copy(f, item->type);
    *statement = *statement_new(&f->routine, STATEMENT_ASSIGN, copy, item, statement->line);
    return fortran_value(f, copy);
}

/* Each transfer has an array of values. With several, two more arrays say whose turn it is, and how many
 * values it had by then. */
static struct expr *collect_loop(struct delay *delay, const io_site_vec *sites)
{
    struct fortran *f = delay->span->f;
    if (sites->count == 1) {
        struct statement *statement = sites->items[0].block->statements.items[sites->items[0].index];
        return collect(delay, statement, io_span_item(delay->span, statement->value));
    }
    struct expr *turns = new_store(delay, DEFAULT_INTEGER, NULL),
                *sizes = new_store(delay, DEFAULT_INTEGER, NULL);
    struct expr *turn = fortran_value(f, new_copy(f, DEFAULT_INTEGER)),
                *index = fortran_value(f, new_copy(f, DEFAULT_INTEGER));
    struct expr *size = RAISED(f, EXPR_ELEMENT, DEFAULT_INTEGER, sizes, turn),
                *one = raised_integer(f, DEFAULT_INTEGER, 1);
    g_autofree struct expr **items = g_new(struct expr *, sites->count);
    for (uint32_t i = sites->count; i-- > 0;) {
        struct io_site site = sites->items[i];
        struct statement *statement = site.block->statements.items[site.index];
        if (is_array_call(statement->value))
            return routine_refuse(&f->routine, "an array in a loop of an I/O list that has other effects");
        struct expr *store = collect(delay, statement, io_span_item(delay->span, statement->value));
        struct expr *number = raised_integer(f, DEFAULT_INTEGER, i + 1);
        fortran_insert(site.block, site.index + 1, appending(f, turns, number));
        fortran_insert(site.block, site.index + 1,
                       appending(f, sizes, INTRINSIC(f, "SIZE", DEFAULT_INTEGER, store)));
        struct expr *is_turn = RAISED(f, OP_EQUAL, DEFAULT_LOGICAL,
                                      RAISED(f, EXPR_ELEMENT, DEFAULT_INTEGER, turns, turn), number);
        struct expr *value = RAISED(f, EXPR_ELEMENT, store->type, store, index);
        items[i] = io_implied_do(
            f, &(expr_vec){&value, 1, 1}, index, size,
            INTRINSIC(f, "MERGE", DEFAULT_INTEGER, size, raised_integer(f, DEFAULT_INTEGER, 0), is_turn),
            NULL);
    }
    return io_implied_do(f, &(expr_vec){items, sites->count, sites->count}, turn, one,
                         INTRINSIC(f, "SIZE", DEFAULT_INTEGER, turns), NULL);
}

static void add_transfers(const struct io_span *span, struct block *block, io_site_vec *sites)
{
    for (uint32_t i = 0; i < block->statements.count && !io_span_finishes(span, block); i++)
        if (io_span_transfers(span, block->statements.items[i]))
            vec_push(sites, (struct io_site){block, i});
}

static void add_loop(struct delay *delay, struct block *head)
{
    const struct io_span *span = delay->span;
    struct io_site site = {head, head->statements.count};
    io_site_vec sites = {0};
    expr_vec items = {0};
    VEC_EACH (block, &span->blocks)
        if (reaches(delay, head, *block) && reaches(delay, *block, head))
            add_transfers(span, *block, &sites);
    if (sites.count && head->exit == EXIT_COUNT && io_walk(span, site, true, &items) && items.count == 1) {
        struct expr *item = io_span_item(span, items.items[0]);
        if (!goes_stale(delay, site, item)) {
            vec_push(&delay->parts, (struct delayed_part){site, item, NULL});
            while (sites.count) {
                struct io_site last = vec_pop(&sites);
                last.block->statements.items[last.index]->kind = STATEMENT_NONE;
            }
        }
    }
    /* Its arrays are empty if it does not run. */
    if (sites.count)
        vec_push(&delay->parts, (struct delayed_part){{head, NO_ID}, collect_loop(delay, &sites), NULL});
    vec_free(&sites);
    vec_free(&items);
}

/* Backwards, so that each part knows of the copies that later ones make. */
static void find_parts(struct delay *delay)
{
    const struct io_span *span = delay->span;
    for (uint32_t order = span->blocks.count; order-- > 0;) {
        struct block *block = span->blocks.items[order];
        bool is_first = true;
        for (uint32_t other = 0; other < order; other++)
            is_first &= !reaches(delay, block, span->blocks.items[other]) ||
                        !reaches(delay, span->blocks.items[other], block);
        io_site_vec sites = {0};
        if (!reaches(delay, block, block))
            add_transfers(span, block, &sites);
        else if (is_first)
            add_loop(delay, block);
        while (sites.count) {
            struct io_site site = vec_pop(&sites);
            vec_push(&delay->parts, (struct delayed_part){site, keep_item(delay, site), NULL});
        }
        vec_free(&sites);
    }
}

static bool may_be_skipped(const struct delay *delay, const struct delayed_part *part,
                           const struct block *finish)
{
    g_autofree bool *marks = g_new0(bool, delay->span->blocks.count);
    VEC_EACH (start, &delay->span->starts)
        flood(delay, start->block, part->site.block, marks);
    return part->site.index != NO_ID && marks[order_of(delay, finish)];
}

static struct expr *flag_of(struct delay *delay, struct delayed_part *part)
{
    struct fortran *f = delay->span->f;
    struct routine *routine = &f->routine;
    if (part->flag)
        return part->flag;
    part->flag = new_copy(f, DEFAULT_INTEGER);
    VEC_EACH (start, &delay->span->starts)
        assign(f, (struct io_site){start->block, start->block->statements.count}, part->flag,
               expr_integer(routine, DEFAULT_INTEGER, 0));
    struct block *home = part->site.block;
    assign(f, (struct io_site){home->exit == EXIT_COUNT ? home->successors.items[0] : home, 0}, part->flag,
           expr_integer(routine, DEFAULT_INTEGER, 1));
    return part->flag;
}

/* The first call, with copies of the specifiers that would not last. */
static struct expr *keep_specifiers(struct delay *delay)
{
    const struct io_span *span = delay->span;
    struct fortran *f = span->f;
    struct io_site first = span->starts.items[0];
    struct expr *call = first.block->statements.items[first.index]->value;
    g_autofree struct expr **operands =
        g_memdup2((const void *)call->operands, call->count * sizeof *operands);
    for (uint32_t i = 3; i < call->count; i += 2) {
        bool is_address = operands[i]->type.kind == VALUE_POINTER;
        struct expr *offset = operands[i]->op == OP_POINTER_ADD ? operands[i]->operands[1] : NULL;
        const struct expr *kept = offset ? offset : operands[i];
        bool is_steady = (is_address && !offset) || !goes_stale(delay, first, kept);
        VEC_EACH (start, &span->starts) {
            const struct expr *own = start->block->statements.items[start->index]->value;
            if (own->count != call->count || (is_address && !expr_same(own->operands[i], operands[i])))
                return routine_refuse(&f->routine, "an I/O statement whose copies have different specifiers");
            is_steady &= expr_same(own->operands[i], operands[i]);
        }
        if (is_steady)
            continue;
        struct expr *copy = new_copy(f, kept->type);
        VEC_EACH (start, &span->starts)
            assign(f, (struct io_site){start->block, start->block->statements.count}, copy,
                   offset ? offset : start->block->statements.items[start->index]->value->operands[i]);
        operands[i] =
            offset ? EXPR(&f->routine, OP_POINTER_ADD, ADDRESS_TYPE, operands[i]->operands[0], copy) : copy;
    }
    return expr_rebuild(&f->routine, call, operands);
}

static void finish(struct delay *delay, struct block *block, const struct expr *start)
{
    struct fortran *f = delay->span->f;
    expr_vec items = {0};
    for (uint32_t i = delay->parts.count; i-- > 0;) {
        struct delayed_part *part = &delay->parts.items[i];
        if (!reaches(delay, part->site.block, block))
            continue;
        vec_push(&items, may_be_skipped(delay, part, block)
                             ? io_span_item(delay->span, io_optional_items(f, &(expr_vec){&part->item, 1, 1},
                                                                           flag_of(delay, part)))
                             : part->item);
    }
    io_span_replace(delay->span, (struct io_site){block, 0}, start, &items);
    vec_free(&items);
}

void io_delay(const struct io_span *span)
{
    size_t count = span->blocks.count;
    struct delay delay = {span, g_new0(bool, count *count + 1), {0}};
    block_vec finishes = {0};
    for (size_t i = 0; i < count; i++)
        if (io_span_finishes(span, span->blocks.items[i]))
            vec_push(&finishes, span->blocks.items[i]);
        else
            flood(&delay, span->blocks.items[i], NULL, &delay.reaches[i * count]);
    find_parts(&delay);
    const struct expr *start = keep_specifiers(&delay);
    VEC_EACH (block, &finishes)
        if (!span->f->routine.refusal)
            finish(&delay, *block, start);
    VEC_EACH (site, &span->starts)
        site->block->statements.items[site->index]->kind = STATEMENT_NONE;
    vec_free(&finishes);
    vec_free(&delay.parts);
    g_free(delay.reaches);
}
