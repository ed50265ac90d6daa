/* Writes each block once, where its dominator and the placement of loop exits put it. */
#include "recover/structure/draft.h"

#include <assert.h>

struct drafter {
    struct draft *draft;
    const struct block_graph *graph;
    struct adjacency joins;  /* the nodes that come after a node's own code */
    struct adjacency afters; /* those that come after a header's loop */
    id_vec pending;          /* what the current sequence has yet to hold, the next one last */
};

struct block *draft_destination(const struct draft *draft, struct block *block)
{
    return block_only_returns(block) && !block->condition ? draft->end : block;
}

static struct draft_step *new_step(struct draft *draft, enum draft_step_kind kind, struct block *block)
{
    struct draft_step *step = arena_new(&draft->arena, struct draft_step, 1);
    *step = (struct draft_step){.kind = kind, .block = block};
    return step;
}

struct draft_step *draft_new_jump(struct draft *draft, struct block *source, struct block *target)
{
    struct draft_step *step = new_step(draft, STEP_JUMP, source);
    step->target = draft_destination(draft, target);
    step->written_at = target == draft->end ? source->id : target->id;
    return step;
}

static struct draft_step *append(struct sequence *sequence, struct draft_step *step)
{
    *(sequence->last ? &sequence->last->next : &sequence->first) = step;
    return sequence->last = step;
}

static struct sequence *new_sequence(struct draft *draft, uint32_t start, uint32_t loop)
{
    struct sequence *sequence = arena_new(&draft->arena, struct sequence, 1);
    *sequence = (struct sequence){.start = start, .loop = loop};
    vec_push(&draft->sequences, sequence);
    return sequence;
}

static bool is_arm(const struct drafter *d, uint32_t node)
{
    const struct block_node *at = &d->graph->nodes[node];
    const struct block *branch = d->graph->nodes[at->dominator].block;
    return at->ways_in == 1 && d->draft->placements[node].after == ROOT_NODE && branch &&
           branch->exit == EXIT_IF;
}

/* The node that should come first among those after `node` or after its loop, so that control falls to it. */
static uint32_t preferred_next(const struct drafter *d, uint32_t node, bool is_after_loop)
{
    const struct block_graph *graph = d->graph;
    if (node == ROOT_NODE)
        return graph->node_of[graph->routine->entries.items[0]->id];
    const struct block *block = graph->nodes[node].block;
    const struct block *next = is_after_loop ? d->draft->placements[node].follow
                               : block->exit != EXIT_IF && block->successors.count && !block->always_jumps
                                   ? block->successors.items[0]
                                   : NULL;
    if (!next || block_only_returns(next))
        return NO_ID;
    uint32_t target = graph->node_of[next->id];
    return graph->nodes[target].ways_in == 1 ? target : NO_ID;
}

static void schedule(struct drafter *d, const struct adjacency *lists, uint32_t node)
{
    uint32_t preferred = preferred_next(d, node, lists == &d->afters);
    bool has_preferred = false;
    ADJACENCY_EACH (next, lists, node) {
        if (*next == preferred)
            has_preferred = true;
        else
            vec_push(&d->pending, *next);
    }
    if (has_preferred)
        vec_push(&d->pending, preferred);
}

static struct sequence *new_arm(struct drafter *d, const struct sequence *parent, struct block *block,
                                uint32_t side)
{
    uint32_t target = block_graph_successor(d->graph, block, side);
    bool is_nested = target != NO_ID && is_arm(d, target) &&
                     d->graph->nodes[target].dominator == d->graph->node_of[block->id];
    struct sequence *arm = new_sequence(d->draft, is_nested ? target : NO_ID, parent->loop);
    if (!is_nested)
        append(arm, draft_new_jump(d->draft, block, block->successors.items[side]));
    return arm;
}

static void write_block(struct drafter *d, struct sequence *sequence, uint32_t node)
{
    struct block *block = d->graph->nodes[node].block;
    assert(block->exit != EXIT_SWITCH && block->exit != EXIT_JUMP);
    append(sequence, new_step(d->draft, STEP_BLOCK, block));
    if (block->exit == EXIT_LABELS)
        append(sequence, new_step(d->draft, STEP_NAMES, block));
    if (block->exit == EXIT_IF) {
        struct draft_step *step = append(sequence, new_step(d->draft, STEP_IF, block));
        for (uint32_t side = 0; side < 2; side++)
            step->arms[side] = new_arm(d, sequence, block, side);
    } else if (block->exit == EXIT_RETURN) {
        append(sequence, draft_new_jump(d->draft, block, block->condition ? block : d->draft->end));
    } else if (block->exit != EXIT_STOP && !block_names_successor(block, 0)) {
        append(sequence, draft_new_jump(d->draft, block, block->successors.items[0]));
    }
    schedule(d, &d->joins, node);
}

static void write_loop(struct drafter *d, struct sequence *sequence, uint32_t header)
{
    struct block *block = d->graph->nodes[header].block, *follow = d->draft->placements[header].follow;
    append(sequence, new_step(d->draft, STEP_LOOP, block))->arms[0] = new_sequence(d->draft, header, header);
    if (follow)
        append(sequence, draft_new_jump(d->draft, block, follow));
    schedule(d, &d->afters, header);
}

static void write_sequence(struct drafter *d, struct sequence *sequence)
{
    if (sequence->start == ROOT_NODE)
        schedule(d, &d->joins, ROOT_NODE);
    else if (sequence->start != NO_ID)
        vec_push(&d->pending, sequence->start);
    while (d->pending.count) {
        uint32_t node = vec_pop(&d->pending);
        if (d->graph->nodes[node].is_header && node != sequence->loop)
            write_loop(d, sequence, node);
        else
            write_block(d, sequence, node);
    }
}

void structure_draft(struct draft *draft)
{
    const struct block_graph *graph = &draft->graph;
    struct drafter d = {.draft = draft, .graph = graph};
    for (uint32_t node = graph->count - 1; node > 0; node--) {
        if (draft->placements[node].after != ROOT_NODE)
            adjacency_add(&d.afters, draft->placements[node].after, node);
        else if (!is_arm(&d, node))
            adjacency_add(&d.joins, graph->nodes[node].dominator, node);
    }
    adjacency_index(&d.joins, graph->count);
    adjacency_index(&d.afters, graph->count);

    new_sequence(draft, ROOT_NODE, ROOT_NODE);
    for (uint32_t i = 0; i < draft->sequences.count; i++)
        write_sequence(&d, draft->sequences.items[i]);
    adjacency_free(&d.joins);
    adjacency_free(&d.afters);
    vec_free(&d.pending);
}
