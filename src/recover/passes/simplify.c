/* Tidies the control-flow graph. */
#include "recover/ir/ir.h"

#include <stdlib.h>

enum mark { UNSEEN, SKIPPING, REACHED };

struct tidying {
    struct routine *routine;
    uint8_t *marks;
    bool *is_entry;
};

static void drop_removed(struct block *block)
{
    uint32_t kept = 0;
    VEC_EACH (statement, &block->statements)
        if ((*statement)->kind != STATEMENT_NONE)
            block->statements.items[kept++] = *statement;
    block->statements.count = kept;
}

static bool is_fixed(const struct tidying *tidying, const struct block *block)
{
    return block->is_pinned || tidying->is_entry[block->id];
}

static bool is_skippable(const struct tidying *tidying, const struct block *block)
{
    return block->statements.count == 0 && block->exit == EXIT_GOTO && !is_fixed(tidying, block);
}

static struct block *skip_empty(struct tidying *tidying, struct block *first)
{
    struct block *last = first;
    for (; is_skippable(tidying, last) && tidying->marks[last->id] != SKIPPING;
         last = last->successors.items[0])
        tidying->marks[last->id] = SKIPPING;
    for (struct block *block = first; tidying->marks[block->id] == SKIPPING;) {
        struct block *next = block->successors.items[0];
        tidying->marks[block->id] = UNSEEN;
        if (block != last)
            block->successors.items[0] = last;
        if (!last->label)
            last->label = block->label;
        block = next;
    }
    return last;
}

/* A switch stays even then, since its cases may stand for entries or for labels that a call is given. */
static bool has_one_destination(const struct block *block)
{
    if (block->exit != EXIT_IF || block->condition->has_call)
        return false;
    VEC_EACH (successor, &block->successors)
        if (*successor != block->successors.items[0])
            return false;
    return true;
}

/* Last block first, so that a branch whose inner branches were empty is found empty too. */
static void thread_jumps(struct tidying *tidying)
{
    for (uint32_t id = tidying->routine->blocks.count; id-- > 0;) {
        struct block *block = tidying->routine->blocks.items[id];
        for (uint32_t i = 0; i < block->successors.count; i++)
            block->successors.items[i] = skip_empty(tidying, block->successors.items[i]);
        if (has_one_destination(block))
            block_goto(block, block->successors.items[0]);
    }
}

static void link_reachable(struct tidying *tidying)
{
    block_vec pending = {0};
    VEC_EACH (block, &tidying->routine->blocks) {
        (*block)->predecessors.count = 0;
        tidying->marks[(*block)->id] = is_fixed(tidying, *block) ? REACHED : UNSEEN;
        if (is_fixed(tidying, *block))
            vec_push(&pending, *block);
    }
    while (pending.count) {
        struct block *block = vec_pop(&pending);
        VEC_EACH (successor, &block->successors)
            if (tidying->marks[(*successor)->id] != REACHED) {
                tidying->marks[(*successor)->id] = REACHED;
                vec_push(&pending, *successor);
            }
    }
    vec_free(&pending);
    VEC_EACH (block, &tidying->routine->blocks)
        if (tidying->marks[(*block)->id] == REACHED)
            VEC_EACH (successor, &(*block)->successors)
                vec_push(&(*successor)->predecessors, *block);
}

static void absorb_followers(struct tidying *tidying, struct block *block)
{
    while (block->exit == EXIT_GOTO) {
        struct block *next = block->successors.items[0];
        if (next == block || next->predecessors.count != 1 || is_fixed(tidying, next) ||
            next->exit == EXIT_COUNT)
            return;
        VEC_EACH (statement, &next->statements)
            vec_push(&block->statements, *statement);
        block->exit = next->exit;
        block->condition = next->condition;
        block->statement = next->statement;
        block->cases = next->cases;
        block->always_jumps = next->always_jumps;
        block->line = next->line;
        block->successors.count = 0;
        VEC_EACH (successor, &next->successors)
            vec_push(&block->successors, *successor);
        tidying->marks[next->id] = UNSEEN;
    }
}

static int compare_positions(const void *left, const void *right)
{
    const struct block *a = *(struct block *const *)left;
    const struct block *b = *(struct block *const *)right;
    if (a->position != b->position)
        return a->position < b->position ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void number_blocks(struct routine *routine)
{
    vec_sort(&routine->blocks, compare_positions);
    for (uint32_t id = 0; id < routine->blocks.count; id++)
        routine->blocks.items[id]->id = id;
}

void routine_simplify(struct routine *routine)
{
    number_blocks(routine);
    struct tidying tidying = {routine, g_new0(uint8_t, routine->blocks.count + 1),
                              g_new0(bool, routine->blocks.count + 1)};
    VEC_EACH (entry, &routine->entries)
        tidying.is_entry[(*entry)->id] = true;
    VEC_EACH (block, &routine->blocks)
        drop_removed(*block);
    thread_jumps(&tidying);
    thread_jumps(&tidying);
    link_reachable(&tidying);
    VEC_EACH (block, &routine->blocks)
        if (tidying.marks[(*block)->id] == REACHED)
            absorb_followers(&tidying, *block);
    link_reachable(&tidying);

    uint32_t kept = 0;
    VEC_EACH (block, &routine->blocks) {
        if (tidying.marks[(*block)->id] == REACHED)
            routine->blocks.items[kept++] = *block;
        else
            block_free(*block);
    }
    routine->blocks.count = kept;
    number_blocks(routine);
    g_free(tidying.marks);
    g_free(tidying.is_entry);
}
