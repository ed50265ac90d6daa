/* Decides which jumps need to be written. The arms of an IF may fall to any one place, if a jump there comes
 * after the IF. Choosing those places so that the fewest jumps remain is the small parsimony problem, and is
 * solved as Fitch does: sets of best choices go up the tree, and decisions come down. */
#include "recover/structure/draft.h"

static enum jump_form written_form(const struct draft *draft, const struct sequence *sequence,
                                   const struct block *source, const struct block *target)
{
    const struct block *head = draft->graph.nodes[sequence->loop].block;
    struct block *follow = draft->placements[sequence->loop].follow;
    bool is_follow = follow && target == draft_destination(draft, follow);
    if (block_only_returns(target) || (target == source && source->exit == EXIT_RETURN))
        return is_follow && source == head && head->exit == EXIT_IF && !head->statements.count ? JUMP_BREAKS
                                                                                               : JUMP_RETURNS;
    return is_follow ? JUMP_BREAKS : target == head ? JUMP_CONTINUES : JUMP_GOES;
}

static struct bounded_set common_endings(const struct draft_step *step)
{
    struct bounded_set common = {0};
    const struct bounded_set *then = &step->arms[0]->endings;
    for (uint32_t i = 0; i < then->count; i++)
        if (bounded_set_contains(&step->arms[1]->endings, then->items[i]))
            bounded_set_add(&common, then->items[i]);
    return common;
}

/* Endings that need no label cost nothing, so they give way to any that do. */
static void find_endings(const struct draft *draft, struct sequence *sequence)
{
    const struct draft_step *last = sequence->last;
    if (last->kind == STEP_JUMP) {
        bounded_set_add(&sequence->endings, last->target->id);
        sequence->needs_label = written_form(draft, sequence, last->block, last->target) == JUMP_GOES;
    }
    if (last->kind != STEP_IF)
        return;
    sequence->needs_label = last->arms[0]->needs_label || last->arms[1]->needs_label;
    if (sequence->needs_label)
        sequence->endings = common_endings(last);
    if (sequence->endings.count)
        return;
    /* The arms take turns, so that neither crowds the other out. */
    for (uint32_t i = 0; i < BOUNDED_SET_SIZE; i++)
        for (uint32_t side = 0; side < 2; side++) {
            const struct sequence *arm = last->arms[side];
            if (arm->needs_label == sequence->needs_label && i < arm->endings.count)
                bounded_set_add(&sequence->endings, arm->endings.items[i]);
        }
}

static struct block *choose_ending(const struct draft *draft, const struct draft_step *step,
                                   struct block *next)
{
    const struct sequence *then = step->arms[0], *otherwise = step->arms[1];
    struct bounded_set common = common_endings(step);
    if (!common.count || bounded_set_contains(&then->endings, next->id) ||
        bounded_set_contains(&otherwise->endings, next->id))
        return next;
    if (!then->needs_label && (then->endings.count > 1 || otherwise->endings.count > 1))
        return next;
    return common.items[0] == draft->end->id ? draft->end
                                             : draft->graph.routine->blocks.items[common.items[0]];
}

static void resolve_if(struct draft *draft, struct sequence *sequence, struct draft_step *step,
                       struct block *next)
{
    step->target = step->arms[0]->falls_to = step->arms[1]->falls_to = choose_ending(draft, step, next);
    if (step->target == next)
        return;
    struct draft_step *jump = draft_new_jump(draft, step->block, step->target);
    jump->next = step->next;
    step->next = jump;
    if (sequence->last == step)
        sequence->last = jump;
}

static void resolve_jump(struct draft *draft, const struct sequence *sequence, struct draft_step *step,
                         const struct block *next)
{
    step->form = step->target == next ? JUMP_FALLS : written_form(draft, sequence, step->block, step->target);
    if (step->form == JUMP_GOES) {
        draft->is_goto_target[step->target->id] = true;
        draft->gotos++;
    }
}

/* After a jump or an IF, only a block or a loop can come. */
static struct block *block_after(const struct draft *draft, const struct sequence *sequence,
                                 const struct draft_step *step)
{
    return step->next ? draft_destination(draft, step->next->block) : sequence->falls_to;
}

void structure_resolve_jumps(struct draft *draft)
{
    draft->is_goto_target = arena_new(&draft->arena, bool, draft->graph.routine->blocks.count);
    for (uint32_t i = draft->sequences.count; i-- > 0;)
        find_endings(draft, draft->sequences.items[i]);

    draft->sequences.items[0]->falls_to = draft->end;
    VEC_EACH (at, &draft->sequences) {
        struct sequence *sequence = *at;
        for (struct draft_step *step = sequence->first; step; step = step->next) {
            if (step->kind == STEP_LOOP)
                step->arms[0]->falls_to = step->block;
            else if (step->kind == STEP_IF)
                resolve_if(draft, sequence, step, block_after(draft, sequence, step));
            else if (step->kind == STEP_JUMP)
                resolve_jump(draft, sequence, step, block_after(draft, sequence, step));
        }
    }
}
