/* Turns the library's calls in optimised code into I/O statements. Where the code between the calls only
 * computes, the statement takes the place of the first; otherwise see optimised_delay.c. */
#include "recover/fortran/io/optimised.h"
#include "recover/fortran/units/linkage.h"

#include <string.h>

static struct variable *parameters_of(const struct statement *statement)
{
    struct expr *call = statement->value;
    return statement->kind == STATEMENT_CALL && call->op == OP_CALL && call->count > 1
               ? fortran_addressed_temporary(call->operands[1])
               : NULL;
}

const char *io_span_call(const struct io_span *span, const struct statement *statement)
{
    return parameters_of(statement) == span->parameters ? expr_callee(statement->value) : "";
}

bool io_span_transfers(const struct io_span *span, const struct statement *statement)
{
    return g_str_has_prefix(io_span_call(span, statement), "_gfortran_transfer_");
}

bool io_span_finishes(const struct io_span *span, const struct block *block)
{
    return map_get(&span->finishes, block->id) != NO_ID;
}

/* Binds the fields that the call carries, and returns the call without them. */
static struct expr *bind_fields(struct io_region *region, const struct expr *call)
{
    uint32_t count = 0;
    while (count < call->count && call->operands[count]->op != EXPR_WORD)
        count++;
    for (uint32_t i = count; i + 1 < call->count; i += 2) {
        const struct expr *word = call->operands[i];
        struct expr *value = call->operands[i + 1];
        bindings_set_field(&region->bindings, word->variable, word->text, word->integer, value);
        struct variable *result = fortran_addressed_temporary(value);
        if (result && result->type.kind <= VALUE_COMPLEX)
            vec_push(&region->copies, (struct io_copy){result, expr_variable(&region->f->routine, result)});
    }
    return expr_new(&region->f->routine, OP_CALL, call->type, count, call->operands);
}

static struct io_region region_for(const struct io_span *span)
{
    return (struct io_region){
        .f = span->f, .parameters = span->parameters, .verb = span->verb, .bindings.f = span->f};
}

static void region_free(struct io_region *region)
{
    vec_free(&region->namelist);
    vec_free(&region->copies);
    bindings_free(&region->bindings);
}

struct expr *io_span_item(const struct io_span *span, struct expr *item)
{
    struct fortran *f = span->f;
    if (item->is_raised)
        return item;
    if (item->op == OP_CALL) {
        struct io_region region = region_for(span);
        item = io_item(&region, bind_fields(&region, item));
        region_free(&region);
        return item->op == OP_PAREN ? item->operands[0] : item;
    }
    struct expr *const *parts = item->operands;
    expr_vec items = {0};
    for (uint32_t i = 0; i < parts[0]->count; i++)
        vec_push(&items, io_span_item(span, parts[0]->operands[i]));
    item = io_implied_do(f, &items, fortran_value(f, parts[1]), raise_index(f, parts[2]),
                         raise_index(f, parts[3]),
                         expr_is_integer(parts[4], 1) ? NULL : raise_index(f, parts[4]));
    vec_free(&items);
    return item;
}

static void read_namelist(struct io_region *region, const struct io_span *span, const struct block *block)
{
    struct fortran *f = span->f;
    VEC_EACH (statement, &block->statements) {
        const char *callee = io_span_call(span, *statement);
        if (!g_str_has_prefix(callee, "_gfortran_st_set_nml_var"))
            continue;
        struct expr *const *operands = (*statement)->value->operands;
        (*statement)->kind = STATEMENT_NONE;
        if (g_str_has_suffix(callee, "_dim"))
            continue;
        struct variable *member = expr_root(fortran_referent(f, operands[2], NULL));
        const struct expr *name = fortran_referent(f, operands[3], NULL);
        if (!member || name->op != OP_STRING ||
            g_ascii_strcasecmp(name->text, fortran_symbol(f, member)->name) != 0)
            routine_refuse(&f->routine, "a namelist member that inlining has replaced or renamed");
        else
            vec_push(&region->namelist, expr_variable(&f->routine, member));
    }
}

void io_span_replace(const struct io_span *span, struct io_site site, const struct expr *start,
                     const expr_vec *items)
{
    static const char *const branches[] = {"ERR=", "END=", "EOR="};
    struct fortran *f = span->f;
    struct io_region region = region_for(span);
    struct statement *statement = site.block->statements.items[site.index];
    bind_fields(&region, start);
    read_namelist(&region, span, site.block);
    struct expr *outcome = bindings_get(&region.bindings, span->parameters, IO_OUTCOME, 0);
    expr_vec specifiers = {0};
    unsigned flags = io_specifiers(&region, &specifiers);
    struct block *next = flags ? fortran_begin_outcomes(f, site.block, site.index) : NULL;
    if (next)
        fortran_add_outcome(f, site.block, next, outcome, 0, "");
    for (unsigned i = 0; i < G_N_ELEMENTS(branches); i++)
        if (flags & IO_HAS_ERR << i)
            vec_push(&specifiers, fortran_add_outcome(f, site.block, next, outcome, i + 1, branches[i]));
    struct expr *parts[] = {io_list(f, specifiers.count, specifiers.items),
                            io_list(f, items->count, items->items)};
    *statement = *fortran_keyword(f, span->verb->keyword, io_list(f, items->count ? 2 : 1, parts));
    statement->only_reads = span->verb->block == IO_TRANSFER && !span->verb->is_input &&
                            !bindings_get(&region.bindings, span->parameters, "iostat", 0) &&
                            !bindings_get(&region.bindings, span->parameters, "iolength", 0);
    vec_free(&specifiers);
    region_free(&region);
}

static void add_blocks(struct io_span *span, struct block *block)
{
    if (!map_add(&span->orders, block->id))
        return;
    if (block->statements.count &&
        strcmp(io_span_call(span, block->statements.items[0]), span->verb->finish) == 0)
        map_add(&span->finishes, block->id);
    for (uint32_t i = block->successors.count; !io_span_finishes(span, block) && i-- > 0;)
        add_blocks(span, block->successors.items[i]);
    vec_push(&span->blocks, block);
}

static void order_blocks(struct io_span *span)
{
    VEC_EACH (start, &span->starts)
        add_blocks(span, start->block->successors.items[0]);
    struct block **blocks = span->blocks.items;
    for (uint32_t i = 0, count = span->blocks.count; i < count / 2; i++) {
        struct block *other = blocks[count - 1 - i];
        blocks[count - 1 - i] = blocks[i];
        blocks[i] = other;
    }
    for (uint32_t i = 0; i < span->blocks.count; i++)
        map_set(&span->orders, blocks[i]->id, i);
}

static void raise_lists(struct io_span *span)
{
    g_autofree expr_vec *lists = g_new0(expr_vec, span->starts.count);
    bool is_plain = true;
    for (uint32_t i = 0; i < span->starts.count && span->verb->finish; i++)
        is_plain =
            is_plain && io_walk(span, (struct io_site){span->starts.items[i].block->successors.items[0], 0},
                                false, &lists[i]);
    for (uint32_t i = 0; i < span->starts.count; i++) {
        struct io_site start = span->starts.items[i];
        for (uint32_t k = 0; is_plain && k < lists[i].count; k++)
            lists[i].items[k] = io_span_item(span, lists[i].items[k]);
        if (is_plain)
            io_span_replace(span, start, start.block->statements.items[start.index]->value, &lists[i]);
        vec_free(&lists[i]);
    }
    if (!is_plain && span->verb->is_input)
        routine_refuse(&span->f->routine, "an input list whose items need statements of their own");
    else if (!is_plain)
        io_delay(span);
    VEC_EACH (block, &span->blocks)
        for (uint32_t i = 0;
             is_plain && i < (io_span_finishes(span, *block) ? 1 : (*block)->statements.count); i++)
            if (*io_span_call(span, (*block)->statements.items[i]))
                (*block)->statements.items[i]->kind = STATEMENT_NONE;
}

/* Ends a block after each first call, and gives each last call a block of its own. */
static void find_starts(struct fortran *f, io_site_vec *starts, struct multimap *by_parameters)
{
    struct routine *routine = &f->routine;
    for (uint32_t id = 0, count = routine->blocks.count; id < count; id++) {
        struct block *block = routine->blocks.items[id];
        for (uint32_t i = 0; i < block->statements.count; i++) {
            struct statement *statement = block->statements.items[i];
            const char *callee = parameters_of(statement) ? expr_callee(statement->value) : "";
            routine->line = statement->line;
            io_raise_stop(f, statement);
            if (io_verb_of(callee)) {
                multimap_add(by_parameters, parameters_of(statement)->id, starts->count);
                vec_push(starts, (struct io_site){block, i});
                block = block_split(routine, block, i + 1);
            } else if (g_str_has_prefix(callee, "_gfortran_st_") && g_str_has_suffix(callee, "_done")) {
                block = block_split(routine, block_split(routine, block, i), 1);
            } else {
                continue;
            }
            i = NO_ID;
        }
    }
}

/* Whether the loop does nothing, and nothing reads its variable afterwards. */
static bool is_idle(const struct block *head)
{
    const struct variable *counter = head->statement->target->variable;
    if (head->successors.items[0] != head || head->statement->value->has_call || !counter ||
        counter->is_addressed || counter->storage != STORAGE_LOCAL ||
        g_str_has_prefix(counter->name, "__result"))
        return false;
    struct map seen = {0};
    block_vec pending = {0};
    bool is_read = false;
    vec_push(&pending, head->successors.items[1]);
    while (pending.count && !is_read) {
        const struct block *block = vec_pop(&pending);
        bool is_set = false;
        for (uint32_t i = 0; i < block->statements.count && !is_set; i++) {
            const struct statement *statement = block->statements.items[i];
            is_set = statement->kind != STATEMENT_NONE && statement->target &&
                     statement->target->variable == counter;
            is_read |= expr_mentions(statement->value, counter) ||
                       (!is_set && expr_mentions(statement->target, counter));
        }
        is_read |=
            !is_set && (expr_mentions(block->condition, counter) ||
                        (block->exit == EXIT_LABELS && expr_mentions(block->statement->value, counter)));
        VEC_EACH (next, &block->successors)
            if (!is_set && map_add(&seen, (*next)->id))
                vec_push(&pending, *next);
    }
    map_free(&seen);
    vec_free(&pending);
    return !is_read;
}

/* The loops of implied DOs have lost their transfers. */
static void drop_idle_loops(struct routine *routine)
{
    for (bool has_dropped = true; has_dropped;) {
        has_dropped = false;
        routine_sweep(routine);
        VEC_EACH (head, &routine->blocks)
            if ((*head)->exit == EXIT_COUNT && is_idle(*head)) {
                (*head)->statement->kind = STATEMENT_NONE;
                block_goto(*head, (*head)->successors.items[1]);
                has_dropped = true;
            }
    }
}

/* Whether all the calls of this copy of the statement were in one block. */
static bool is_straight(const struct io_span *span, struct io_site start)
{
    const struct block *body = start.block->successors.items[0];
    const struct block *last = body->exit == EXIT_GOTO ? body->successors.items[0] : NULL;
    return !span->verb->finish ||
           (last && last->id == body->id + 1 && last->statements.count &&
            strcmp(io_span_call(span, last->statements.items[0]), span->verb->finish) == 0);
}

/* Copies that branch may share code, and are raised together. */
static void add_start(struct io_span *span, struct io_site start)
{
    if (start.block->statements.count > start.index &&
        start.block->statements.items[start.index]->kind == STATEMENT_CALL &&
        (!span->starts.count || (!is_straight(span, span->starts.items[0]) && !is_straight(span, start))))
        vec_push(&span->starts, start);
}

void fortran_raise_optimised_io(struct fortran *f)
{
    io_site_vec starts = {0};
    struct multimap by_parameters = {0};
    find_starts(f, &starts, &by_parameters);
    VEC_EACH (start, &starts) {
        const struct statement *statement =
            start->block->exit == EXIT_LABELS ? NULL : start->block->statements.items[start->index];
        if (!statement || statement->kind != STATEMENT_CALL || f->routine.refusal)
            continue;
        struct io_span span = {.f = f,
                               .parameters = parameters_of(statement),
                               .verb = io_verb_of(expr_callee(statement->value))};
        f->routine.line = statement->line;
        MULTIMAP_EACH (at, &by_parameters, span.parameters->id)
            add_start(&span, starts.items[multimap_value(&by_parameters, at)]);
        if (span.verb->finish)
            order_blocks(&span);
        raise_lists(&span);
        vec_free(&span.starts);
        vec_free(&span.blocks);
        map_free(&span.orders);
        map_free(&span.finishes);
    }
    vec_free(&starts);
    multimap_free(&by_parameters);
    drop_idle_loops(&f->routine);
    fortran_thread_outcomes(f);
}
