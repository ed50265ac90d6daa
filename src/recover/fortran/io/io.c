/* Collapses the stores and library calls of each I/O statement into that statement. */
#include "recover/fortran/io/io.h"

#include <string.h>

/* In the order of the library's results, which count from 1. */
static const struct {
    unsigned flag;
    const char *specifier;
} BRANCHES[] = {{IO_HAS_ERR, "ERR="}, {IO_HAS_END, "END="}, {IO_HAS_EOR, "EOR="}};

/* Every statement begins by noting its source file in a parameter block of its own. */
static struct variable *started_parameters(const struct fortran *f, const struct statement *statement)
{
    struct variable *record =
        statement->kind == STATEMENT_ASSIGN ? fortran_record_of(statement->target) : NULL;
    return record && strcmp(fortran_field_name(f, statement->target), "filename") == 0 ? record : NULL;
}

static bool switches_on_result(const struct io_region *region)
{
    const struct block *block = region->block;
    if (region->index < block->statements.count || block->exit != EXIT_SWITCH)
        return false;
    const struct expr *result = block->condition;
    return result->op == OP_BIT_AND && expr_is_integer(result->operands[1], IO_RESULT_MASK) &&
           fortran_record_of(result->operands[0]) == region->parameters;
}

static struct block *successor_for(const struct block *block, int64_t result)
{
    for (uint32_t i = 1; i < block->successors.count; i++)
        if (block->cases[i - 1].low <= result && result <= block->cases[i - 1].high)
            return block->successors.items[i];
    return block->successors.items[0];
}

/* Makes the region's last block end in a statement that may jump, and appends the specifiers that say where.
 */
static void add_branches(struct io_region *region, unsigned flags, expr_vec *specifiers)
{
    struct routine *routine = &region->f->routine;
    struct block *block = region->block, *targets[G_N_ELEMENTS(BRANCHES)];
    /* Without a switch, every label was that of the next statement. */
    bool has_switch = switches_on_result(region);
    struct block *next = has_switch ? block->successors.items[0] : block_split(routine, block, region->index);
    for (uint32_t i = 0; i < G_N_ELEMENTS(BRANCHES); i++)
        targets[i] = has_switch ? successor_for(block, i + 1) : next;
    block_goto(block, next);
    block->exit = EXIT_LABELS;
    for (uint32_t i = 0; i < G_N_ELEMENTS(BRANCHES); i++) {
        if (!(flags & BRANCHES[i].flag))
            continue;
        struct expr *label = expr_text(routine, EXPR_LABEL, BRANCHES[i].specifier, NULL);
        label->integer = block->successors.count;
        vec_push(&block->successors, targets[i]);
        vec_push(specifiers, fortran_raised(label));
    }
}

static void remove_statements(struct block *block, uint32_t from, uint32_t to)
{
    for (uint32_t i = from; i < to; i++)
        block->statements.items[i]->kind = STATEMENT_NONE;
}

static void replace_region(struct io_region *region, struct block *first, uint32_t start,
                           const expr_vec *items)
{
    struct fortran *f = region->f;
    struct routine *routine = &f->routine;
    struct block *last = region->block;
    expr_vec specifiers = {0};
    unsigned branches = io_specifiers(region, &specifiers);
    if (branches)
        add_branches(region, branches, &specifiers);

    struct expr *parts[] = {io_list(f, specifiers.count, specifiers.items),
                            io_list(f, items->count, items->items)};
    struct statement *statement = statement_new_keyword(
        routine, region->verb->keyword, io_list(f, items->count ? 2 : 1, parts), routine->line);
    statement->only_reads = region->verb->block == IO_TRANSFER && !region->verb->is_input &&
                            !bindings_get(&region->bindings, region->parameters, "iostat", 0) &&
                            !bindings_get(&region->bindings, region->parameters, "iolength", 0);
    vec_free(&specifiers);

    if (first != last) {
        remove_statements(first, start, first->statements.count);
        block_goto(first, last);
    }
    remove_statements(last, first == last ? start : 0, region->index);
    if (branches) {
        last->statement = statement;
        last->line = statement->line;
    } else {
        last->statements.items[region->index - 1] = statement;
    }
}

static void insert_preparations(const struct io_region *region, struct block *block, uint32_t index)
{
    VEC_EACH (statement, &region->preparations) {
        vec_push(&block->statements, *statement);
        for (uint32_t i = block->statements.count - 1; i > index; i--)
            block->statements.items[i] = block->statements.items[i - 1];
        block->statements.items[index++] = *statement;
    }
}

static void raise_region(struct fortran *f, struct variable *parameters, struct block *block, uint32_t index)
{
    struct io_region region = {.f = f,
                               .parameters = parameters,
                               .bindings.f = f,
                               .block = block,
                               .index = index,
                               .steps_left = 2 * f->routine.blocks.count};
    expr_vec items = {0};
    if (io_read_region(&region, &items)) {
        replace_region(&region, block, index, &items);
        insert_preparations(&region, block, index);
    }
    vec_free(&items);
    vec_free(&region.namelist);
    vec_free(&region.copies);
    vec_free(&region.preparations);
    bindings_free(&region.bindings);
}

void fortran_raise_io(struct fortran *f)
{
    struct routine *routine = &f->routine;
    for (uint32_t b = 0; b < routine->blocks.count; b++) {
        struct block *block = routine->blocks.items[b];
        for (uint32_t i = 0; i < block->statements.count && !routine->refusal; i++) {
            struct statement *statement = block->statements.items[i];
            struct variable *parameters = started_parameters(f, statement);
            routine->line = statement->line;
            if (parameters)
                raise_region(f, parameters, block, i);
            else
                io_raise_stop(f, statement);
        }
    }
    routine_sweep(routine);
}
