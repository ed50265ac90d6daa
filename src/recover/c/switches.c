/* The structurer leaves a switch as a many-way jump, with the code that it leads to after it. Any stretch of
 * that code is a correct body, since a case outside it can jump; the best saves the most jumps. */
#include "recover/c/c.h"

typedef VEC(struct c_node *) node_vec;
typedef VEC(struct c_label *) label_vec;

static void count_votes(const struct c_node *outermost, label_vec *voted)
{
    VEC(const struct c_node *) pending = {0};
    vec_push(&pending, outermost);
    while (pending.count) {
        const struct c_node *node = vec_pop(&pending);
        if (!node)
            continue;
        if (node->kind == C_GOTO && !node->label->votes++)
            vec_push(voted, node->label);
        if (node != outermost)
            vec_push(&pending, node->next);
        if (node->kind == C_IF) {
            vec_push(&pending, node->otherwise);
            vec_push(&pending, node->body);
        }
    }
    vec_free(&pending);
}

struct case_extent {
    struct c_node *last;  /* of the body; the switch itself if that is empty */
    struct c_label *exit; /* where a break should lead, if not to what comes next */
};

/* Whether a label could be where `continue` leads: the one statement that ends a loop's body. */
static bool is_latch(const struct c_node *label)
{
    const struct c_node *step = label->next, *again = step ? step->next : NULL;
    return again && step->kind == C_STATEMENT && again->kind == C_LABEL && again->label->is_next_iteration &&
           !again->label->uses;
}

static struct case_extent choose_extent(struct c_node *choice, struct c_label *fallback, GHashTable *cases)
{
    /* The body ends at the latest where a case of an outer switch starts. */
    struct c_node *limit = choice, *last_case = choice, *before_last_case = NULL, *joined = NULL;
    for (; limit->next && !(limit->next->kind == C_LABEL && limit->next->label->case_uses);
         limit = limit->next) {
        struct c_node *node = limit->next;
        if (node->kind == C_LABEL && joined && is_latch(node))
            break;
        if (node->kind == C_LABEL && g_hash_table_contains(cases, node->label)) {
            before_last_case = limit;
            last_case = node;
            joined = NULL;
        } else if (node->kind == C_LABEL && node->label->uses) {
            joined = node;
        }
    }
    label_vec voted = {0};
    struct case_extent best = {0};
    uint32_t most = 0;
    bool is_past = last_case == choice;
    for (struct c_node *node = choice; node != limit; node = node->next) {
        count_votes(node, &voted);
        const struct c_label *label = node->next->kind == C_LABEL ? node->next->label : NULL;
        is_past |= node == before_last_case;
        if (!label || !is_past)
            continue;
        bool is_case = node == before_last_case, is_joined = label->uses > label->votes;
        uint32_t score = 2 * label->votes +
                         (is_case ? label == fallback && (label->votes || c_falls_through(node)) : is_joined);
        if (score > most) {
            most = score;
            best.last = node;
        }
        if (is_joined && !is_case && best.last == node && label->block) {
            limit = node;
            break;
        }
    }
    if (limit->next == NULL || best.last != limit)
        count_votes(limit, &voted);
    VEC_EACH (label, &voted) {
        if (2 * (*label)->votes > most && !(*label)->is_next_iteration &&
            !g_hash_table_contains(cases, *label)) {
            most = 2 * (*label)->votes;
            best = (struct case_extent){limit, *label};
        }
        (*label)->votes = 0;
    }
    vec_free(&voted);
    best.last = best.last ? best.last : limit;
    return best;
}

static struct c_node *new_case(struct c_function *f, const struct c_node *choice, uint32_t index,
                               struct c_node *next)
{
    return c_new_node(f, (struct c_node){.kind = C_CASE,
                                         .condition = choice->condition,
                                         .next = next,
                                         .range = index ? &choice->block->cases[index - 1] : NULL});
}

static bool is_on_enum(const struct c_function *f, const struct c_node *choice)
{
    const struct expr *tested = choice->condition;
    while (tested->op == OP_CONVERT)
        tested = tested->operands[0];
    return c_resolved(f->types, tested->type.id)->kind == TYPE_ENUM;
}

/* Puts each case before its label, or if that is elsewhere, before a jump at the end of the body. */
static void add_cases(struct c_function *f, struct c_node *choice, struct c_label **labels,
                      const struct c_label *after)
{
    g_autoptr(GHashTable) label_nodes = g_hash_table_new(NULL, NULL);
    struct c_node **end = &choice->body, *last = NULL;
    for (; *end; end = &last->next)
        if ((last = *end)->kind == C_LABEL)
            g_hash_table_insert(label_nodes, last->label, last);
    if (last && c_falls_through(last))
        end = &(*end = c_new_goto(f, choice->next->label, NULL))->next;
    const struct block *block = choice->block;
    for (uint32_t left = block->successors.count; left > 0; left--) {
        uint32_t index = left == block->successors.count ? 0 : left;
        struct c_label *label = labels[block->successors.items[index]->id];
        /* Compilers warn of a switch on an enum that has no default. */
        if (label == after && block->successors.items[index] == block->successors.items[0] &&
            (index || !is_on_enum(f, choice)))
            continue;
        struct c_node *label_node = g_hash_table_lookup(label_nodes, label);
        if (!label_node) {
            label_node = *end =
                c_new_node(f, (struct c_node){.kind = C_NOTHING, .next = c_new_goto(f, label, *end)});
            g_hash_table_insert(label_nodes, label, label_node);
        }
        label_node->next = new_case(f, choice, index, label_node->next);
    }
}

static bool ends_stretch(const struct c_node *node)
{
    return !node || (node->kind == C_LABEL && (node->label->case_uses || node->label->is_next_iteration));
}

/* Makes the way from the node to the next one a jump, so that code can come between them. */
static struct c_node *with_jump(struct c_function *f, struct c_node *node)
{
    if (!c_falls_through(node))
        return node;
    if (!node->next || node->next->kind != C_LABEL)
        node->next = c_new_label(f, node->next);
    return node->next = c_new_goto(f, node->next->label, node->next);
}

/* A case that never comes to the end of the switch may have been put after the code that follows it. */
static void hoist_dead_ends(struct c_function *f, struct c_node *choice, GHashTable *cases)
{
    struct c_node *gap = NULL; /* the node before the first join */
    for (struct c_node *node = choice; !ends_stretch(node->next);) {
        struct c_node *first = node->next, *last = first;
        bool is_case = first->kind == C_LABEL && g_hash_table_contains(cases, first->label);
        if (!gap && first->kind == C_LABEL && !is_case && first->label->block && node != choice)
            gap = node;
        if (!gap || !is_case || c_falls_through(node)) {
            node = first;
            continue;
        }
        while (c_falls_through(last) && !ends_stretch(last->next))
            last = last->next;
        last = with_jump(f, last);
        gap = with_jump(f, gap);
        node->next = last->next;
        last->next = gap->next;
        gap->next = first;
        gap = last;
    }
}

static void gather(struct c_function *f, struct c_node *choice, struct c_label **labels)
{
    g_autoptr(GHashTable) cases = g_hash_table_new(NULL, NULL);
    VEC_EACH (successor, &choice->block->successors) {
        labels[(*successor)->id]->case_uses--;
        g_hash_table_add(cases, labels[(*successor)->id]);
    }
    hoist_dead_ends(f, choice, cases);
    struct case_extent extent = choose_extent(choice, labels[choice->block->successors.items[0]->id], cases);
    struct c_node *rest = extent.last->next;
    bool falls = extent.last != choice && c_falls_through(extent.last);
    if (extent.exit && !falls)
        rest = c_new_goto(f, extent.exit, rest);
    extent.last->next = NULL;
    choice->body = choice->next;
    choice->next = c_new_label(f, rest);
    add_cases(f, choice, labels,
              rest && (rest->kind == C_LABEL || rest->kind == C_GOTO) ? rest->label : NULL);
}

void c_gather_switches(struct c_function *f, struct c_node *list, struct c_label **labels)
{
    node_vec choices = {0};
    for (struct c_node *node = list; node; node = node->next)
        if (node->kind == C_SWITCH)
            vec_push(&choices, node);
    while (choices.count)
        gather(f, vec_pop(&choices), labels);
    vec_free(&choices);
}
