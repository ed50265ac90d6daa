/* From the draft to the tree that a person would write: early exits become guards, with the rest not nested,
 * arms keep the order of the source, and a loop that starts by testing for its end becomes a "while". */
#include "recover/structure/draft.h"

/* Fewer statements read better inside an IF than after a guard. */
enum { LEAST_GUARDED = 3 };

struct tidier {
    struct draft *draft;
    struct routine *routine;
    bool *has_label; /* by block id */
};

static void measure(struct sequence *sequence)
{
    for (const struct draft_step *step = sequence->first; step; step = step->next) {
        if (step->kind == STEP_BLOCK)
            sequence->weight += step->block->statements.count;
        else if (step->kind != STEP_JUMP || step->form != JUMP_FALLS)
            sequence->weight++;
        for (uint32_t side = 0; side < 2 && step->arms[side]; side++)
            sequence->weight += step->arms[side]->weight;
    }
    const struct draft_step *last = sequence->last;
    if (last->kind == STEP_IF) {
        sequence->falls = last->arms[0]->falls || last->arms[1]->falls;
        sequence->falls_at = MAX(last->arms[0]->falls_at, last->arms[1]->falls_at);
    } else if (last->kind == STEP_JUMP && last->form == JUMP_FALLS) {
        sequence->falls = true;
        sequence->falls_at = last->written_at;
    }
}

static bool is_only_jump(const struct sequence *sequence)
{
    return sequence->start == NO_ID;
}

/* The IF that is all of a sequence, or NULL. */
static const struct draft_step *only_if(const struct sequence *sequence)
{
    const struct draft_step *first = sequence->first;
    bool is_bare_test = first->kind == STEP_BLOCK && !first->block->statements.count;
    return is_bare_test && first->next == sequence->last && first->next->kind == STEP_IF ? first->next : NULL;
}

/* The side of the arm that is written first. */
static uint32_t first_side(const struct draft_step *step)
{
    const struct sequence *then = step->arms[0], *otherwise = step->arms[1];
    if (!then->weight || !otherwise->weight)
        return !then->weight && otherwise->weight;
    if (is_only_jump(then) || is_only_jump(otherwise))
        return 0;
    return otherwise->first->block->id < then->first->block->id;
}

/* Whether an arm that falls to the end of the routine had a return of its own, before the other arm. */
static bool returns_early(const struct draft *draft, const struct draft_step *step,
                          const struct sequence *arm, const struct sequence *rest)
{
    return step->target == draft->end && arm->falls && !is_only_jump(rest) &&
           arm->falls_at < rest->first->block->id;
}

/* Writes out the jump that an arm could do without. */
static struct sequence *with_jump(struct draft *draft, struct sequence *arm)
{
    if (arm->last->kind != STEP_JUMP) {
        arm->last->next = draft_new_jump(draft, arm->last->block, arm->falls_to);
        arm->last = arm->last->next;
    }
    arm->last->form = arm->falls_to == draft->end ? JUMP_RETURNS : JUMP_CONTINUES;
    arm->falls = false;
    arm->weight++;
    return arm;
}

static struct sequence *choose_guard(struct draft *draft, const struct sequence *parent,
                                     const struct draft_step *step)
{
    struct sequence *then = step->arms[0], *otherwise = step->arms[1];
    bool needs_no_label =
        step->target == draft->end || step->target == draft->graph.nodes[parent->loop].block;
    if (is_only_jump(then) && then->falls && otherwise->weight && needs_no_label &&
        (otherwise->weight >= LEAST_GUARDED || returns_early(draft, step, then, otherwise)))
        return with_jump(draft, then);
    if (!then->weight || !otherwise->weight)
        return NULL;

    uint32_t side = first_side(step);
    struct sequence *first = step->arms[side], *second = step->arms[!side];
    bool is_in_chain = parent->is_else && only_if(parent) == step;
    if (is_only_jump(first))
        return first;
    if (is_only_jump(second))
        return is_in_chain && first->falls ? NULL : second;
    if (is_in_chain)
        return NULL;
    /* An arm with a label was written elsewhere, so there is no order to keep. */
    if (!second->falls && second->first->block->label && (first->falls || second->weight <= first->weight))
        return second;
    if (!first->falls)
        return first;
    return returns_early(draft, step, first, second) ? with_jump(draft, first) : NULL;
}

static void choose_shapes(struct draft *draft, const struct sequence *sequence)
{
    for (struct draft_step *step = sequence->first; step; step = step->next) {
        if (step->kind != STEP_IF)
            continue;
        step->guard = choose_guard(draft, sequence, step);
        step->arms[!first_side(step)]->is_else = !step->guard;
    }
}

static void splice(struct tree_list *list, struct tree_list more)
{
    if (!more.first)
        return;
    *(list->last ? &list->last->next : &list->first) = more.first;
    list->last = more.last;
}

static struct tree *add_tree(struct tidier *t, struct tree_list *list, struct tree model)
{
    struct tree *tree = arena_copy(&t->routine->arena, &model, sizeof model);
    splice(list, (struct tree_list){tree, tree});
    return tree;
}

static void add_label(struct tidier *t, struct tree_list *list, struct block *block)
{
    if (t->has_label[block->id])
        add_tree(t, list, (struct tree){.kind = TREE_LABEL, .block = block});
}

static void add_block(struct tidier *t, struct tree_list *list, struct block *block)
{
    const struct block_graph *graph = &t->draft->graph;
    if (!graph->nodes[graph->node_of[block->id]].is_header)
        add_label(t, list, block);
    VEC_EACH (at, &block->statements)
        if ((*at)->kind != STATEMENT_COUNT && (*at)->kind != STATEMENT_NONE)
            add_tree(t, list, (struct tree){.kind = TREE_STATEMENT, .line = (*at)->line, .statement = *at});
}

static void add_jump(struct tidier *t, struct tree_list *list, const struct draft_step *step)
{
    struct tree tree = {.line = step->block->line};
    switch (step->form) {
    case JUMP_FALLS: return;
    case JUMP_BREAKS: tree.kind = TREE_BREAK; break;
    case JUMP_CONTINUES: tree.kind = TREE_CONTINUE; break;
    case JUMP_RETURNS:
        tree.kind = TREE_RETURN;
        tree.condition = step->target->condition;
        break;
    case JUMP_GOES:
        tree.kind = TREE_GOTO;
        tree.block = step->target;
        break;
    }
    add_tree(t, list, tree);
}

static void add_if(struct tidier *t, struct tree_list *list, const struct draft_step *step)
{
    uint32_t side = step->guard ? step->guard == step->arms[1] : first_side(step);
    struct tree_list first = step->arms[side]->trees, second = step->arms[!side]->trees;
    struct expr *condition = step->block->condition;
    if (!first.first && second.first) {
        first = second;
        second = (struct tree_list){0};
        side = !side;
    }
    if (!first.first && !condition->has_call)
        return;
    struct tree *tree = add_tree(t, list, (struct tree){.kind = TREE_IF, .line = step->block->line});
    tree->condition = side ? expr_negate(t->routine, condition) : condition;
    tree->body = first.first;
    if (step->guard)
        splice(list, second);
    else
        tree->otherwise = second.first;
}

static void add_loop(struct tidier *t, struct tree_list *list, const struct draft_step *step)
{
    struct block *head = step->block;
    struct tree_list body = step->arms[0]->trees;
    if (head->exit == EXIT_COUNT) {
        /* Every jump to this head comes from inside, and starts the next iteration. */
        add_label(t, &body, head);
        struct tree *loop = add_tree(t, list, (struct tree){.kind = TREE_COUNT, .body = body.first});
        loop->statement = head->statement;
        loop->line = head->statement->line;
        return;
    }
    add_label(t, list, head);
    struct tree *loop = add_tree(t, list, (struct tree){.kind = TREE_WHILE, .body = body.first});
    const struct tree *test = body.first;
    if (test && test->kind == TREE_IF && !test->otherwise && test->body && test->body->kind == TREE_BREAK &&
        !test->body->next) {
        loop->condition = expr_negate(t->routine, test->condition);
        loop->body = test->next;
    }
    loop->line = test ? test->line : head->line;
}

static void add_steps(struct tidier *t, struct sequence *sequence)
{
    struct tree_list *list = &sequence->trees;
    for (const struct draft_step *step = sequence->first; step; step = step->next) {
        struct block *block = step->block;
        switch (step->kind) {
        case STEP_BLOCK: add_block(t, list, block); break;
        case STEP_LOOP: add_loop(t, list, step); break;
        case STEP_IF: add_if(t, list, step); break;
        case STEP_JUMP: add_jump(t, list, step); break;
        case STEP_NAMES:
            add_tree(t, list,
                     (struct tree){.kind = TREE_LABELS, .line = block->statement->line, .block = block});
            break;
        }
    }
}

static void find_labels(struct tidier *t)
{
    VEC_EACH (at, &t->routine->blocks) {
        const struct block *block = *at;
        t->has_label[block->id] |= block->is_pinned || t->draft->is_goto_target[block->id];
        for (uint32_t i = 0; i < block->successors.count; i++)
            t->has_label[block->successors.items[i]->id] |= block_names_successor(block, i);
    }
}

struct tree *structure_tidy(struct draft *draft)
{
    struct routine *routine = draft->graph.routine;
    struct tidier t = {draft, routine, arena_new(&draft->arena, bool, routine->blocks.count)};
    find_labels(&t);
    for (uint32_t i = draft->sequences.count; i-- > 0;)
        measure(draft->sequences.items[i]);
    VEC_EACH (sequence, &draft->sequences)
        choose_shapes(draft, *sequence);
    for (uint32_t i = draft->sequences.count; i-- > 0;)
        add_steps(&t, draft->sequences.items[i]);

    /* A label that is named but never jumped to only has to exist. */
    struct tree_list *body = &draft->sequences.items[0]->trees;
    VEC_EACH (block, &routine->blocks)
        if ((*block)->is_pinned && draft->graph.node_of[(*block)->id] == NO_ID)
            add_label(&t, body, *block);
    return body->first;
}
