/* A jump forwards becomes an EXIT from a loop or BLOCK that ends at its label, and one backwards a CYCLE of a
 * loop that starts there. Every jump is inside the list that has its label, so each list is done on its own.
 * Nothing may enter a construct from outside, so the jumps into a loop with two entries stay. */
#include "recover/fortran/control/modern.h"
#include "recover/fortran/units/heading.h"

/* Trees are numbered in the order of printing. */
struct node {
    struct tree *tree;
    uint32_t parent, end; /* `end` follows its last descendant */
};

struct rewriter {
    struct fortran *f;
    struct construct_names *out;
    VEC(struct node) nodes;
    struct map numbers;    /* by a tree's address */
    struct multimap jumps; /* the TREE_GOTOs, by block */
    struct map must_stay;  /* the blocks that some other statement names */

    /* Of the list at hand. */
    VEC(struct node) items;
    id_vec loop_labels; /* indexes of the items whose jumps backwards are not all passed */
    uint32_t floor;     /* the items before this index cannot be put into a construct */
};

static bool is_loop(const struct tree *tree)
{
    return tree->kind == TREE_WHILE || tree->kind == TREE_COUNT;
}

static void number_trees(struct rewriter *r, struct tree *body)
{
    VEC(struct node) pending = {0};
    vec_push(&pending, (struct node){body, NO_ID, 0});
    while (pending.count) {
        struct node node = vec_pop(&pending);
        struct tree *tree = node.tree;
        if (!tree)
            continue;
        modern_put_default_last(r->f, tree);
        uint32_t number = r->nodes.count;
        node.end = number + 1;
        vec_push(&r->nodes, node);
        map_set(&r->numbers, (uintptr_t)tree, number);
        if (tree->kind == TREE_GOTO)
            multimap_add(&r->jumps, tree->block->id, number);
        if (tree->kind == TREE_LABELS)
            for (uint32_t i = !tree->block->always_jumps; i < tree->block->successors.count; i++)
                map_add(&r->must_stay, tree->block->successors.items[i]->id);
        vec_push(&pending, (struct node){tree->next, node.parent, 0});
        vec_push(&pending, (struct node){tree->otherwise, number, 0});
        vec_push(&pending, (struct node){tree->body, number, 0});
    }
    vec_free(&pending);
    for (uint32_t i = r->nodes.count; i--;) {
        const struct node *node = &r->nodes.items[i];
        if (node->parent != NO_ID)
            r->nodes.items[node->parent].end = MAX(r->nodes.items[node->parent].end, node->end);
    }
}

static uint32_t number_of(const struct rewriter *r, const struct tree *tree)
{
    return map_get(&r->numbers, (uintptr_t)tree);
}

/* The first and the last jump to a label; the label itself on a side that has none. */
static uint32_t outermost_jump(const struct rewriter *r, const struct tree *label, bool is_first)
{
    uint32_t found = number_of(r, label);
    MULTIMAP_EACH (at, &r->jumps, label->block->id)
        found =
            is_first ? MIN(found, multimap_value(&r->jumps, at)) : MAX(found, multimap_value(&r->jumps, at));
    return found;
}

static void redirect(struct rewriter *r, const struct tree *label, bool forwards, enum tree_kind kind,
                     struct tree *target)
{
    MULTIMAP_EACH (at, &r->jumps, label->block->id) {
        uint32_t jump = multimap_value(&r->jumps, at);
        if ((jump < number_of(r, label)) == forwards) {
            r->nodes.items[jump].tree->kind = kind;
            g_hash_table_insert(r->out->targets, r->nodes.items[jump].tree, target);
        }
    }
}

static struct tree *new_tree(struct rewriter *r, enum tree_kind kind)
{
    struct tree *tree = arena_new(&r->f->routine.arena, struct tree, 1);
    tree->kind = kind;
    return tree;
}

/* Links the items from `first` on, and takes them off the list. */
static struct tree *take_items(struct rewriter *r, uint32_t first)
{
    struct tree *list = NULL;
    while (r->items.count > first) {
        struct tree *tree = vec_pop(&r->items).tree;
        tree->next = list;
        list = tree;
    }
    return list;
}

static void enclose(struct rewriter *r, uint32_t first, struct tree *construct, uint32_t end)
{
    construct->body = take_items(r, first);
    vec_push(&r->items, (struct node){construct, NO_ID, end});
}

/* False if the jumps must stay. */
static bool replace_forward_jumps(struct rewriter *r, const struct tree *label, struct tree *owner)
{
    uint32_t jump = outermost_jump(r, label, true), first = r->items.count;
    if (jump == number_of(r, label))
        return true;
    if (owner && is_loop(owner) && !label->next) {
        redirect(r, label, true, TREE_CONTINUE, owner);
        return true;
    }
    uint32_t floor = MAX(r->floor, r->loop_labels.count ? vec_last(&r->loop_labels) + 1 : 0);
    while (first > floor && r->items.items[first - 1].end > jump)
        first--;
    uint32_t start = first ? r->items.items[first - 1].end : owner ? number_of(r, owner) + 1 : 0;
    if (start > jump || first == r->items.count)
        return false;
    if (first + 1 < r->items.count || !is_loop(vec_last(&r->items).tree))
        enclose(r, first, new_tree(r, TREE_IF), vec_last(&r->items).end);
    redirect(r, label, true, TREE_BREAK, vec_last(&r->items).tree);
    return true;
}

/* An outer loop waits for those that start inside it. */
static void close_loops(struct rewriter *r, uint32_t end)
{
    while (r->loop_labels.count) {
        uint32_t index = vec_last(&r->loop_labels);
        const struct tree *label = r->items.items[index].tree;
        if (index < r->floor || outermost_jump(r, label, false) >= end)
            return;
        r->loop_labels.count--;
        struct tree *loop = new_tree(r, TREE_WHILE), *last = vec_last(&r->items).tree;
        if (last->kind == TREE_GOTO && last->block == label->block) {
            r->items.count--;
        } else {
            vec_push(&r->items, (struct node){new_tree(r, TREE_BREAK), NO_ID, end});
            g_hash_table_insert(r->out->targets, vec_last(&r->items).tree, loop);
        }
        redirect(r, label, false, TREE_CONTINUE, loop);
        enclose(r, index, loop, end);
        loop->body = loop->body->next;
    }
}

static struct tree *rewrite_list(struct rewriter *r, struct tree *list, struct tree *owner)
{
    r->loop_labels.count = r->floor = 0;
    for (struct tree *tree = list, *next; tree; tree = next) {
        next = tree->next;
        struct node node = r->nodes.items[number_of(r, tree)];
        bool stays = tree_is_entry(tree);
        if (tree->kind == TREE_LABEL) {
            stays = !replace_forward_jumps(r, tree, owner) || tree->block->is_pinned ||
                    map_get(&r->must_stay, tree->block->id) != NO_ID;
            if (!stays && outermost_jump(r, tree, false) == number_of(r, tree))
                continue;
            if (!stays)
                vec_push(&r->loop_labels, r->items.count);
        }
        vec_push(&r->items, node);
        if (stays)
            r->floor = r->items.count;
        close_loops(r, node.end);
    }
    return take_items(r, 0);
}

/* Calls `visit` for each EXIT and CYCLE, with the innermost loop around it. */
static void each_loop_jump(struct rewriter *r, struct tree *body,
                           void (*visit)(struct rewriter *, struct tree *jump, struct tree *loop))
{
    struct tree_in_loop {
        struct tree *tree, *loop;
    };
    VEC(struct tree_in_loop) pending = {0};
    vec_push(&pending, (struct tree_in_loop){body, NULL});
    while (pending.count) {
        struct tree_in_loop at = vec_pop(&pending);
        if (!at.tree)
            continue;
        if (at.tree->kind == TREE_BREAK || at.tree->kind == TREE_CONTINUE)
            visit(r, at.tree, at.loop);
        vec_push(&pending, (struct tree_in_loop){at.tree->next, at.loop});
        vec_push(&pending, (struct tree_in_loop){at.tree->otherwise, at.loop});
        vec_push(&pending, (struct tree_in_loop){at.tree->body, is_loop(at.tree) ? at.tree : at.loop});
    }
    vec_free(&pending);
}

static void note_target(struct rewriter *r, struct tree *jump, struct tree *loop)
{
    g_hash_table_insert(r->out->targets, jump, loop);
}

static void name_target(struct rewriter *r, struct tree *jump, struct tree *loop)
{
    struct tree *target = g_hash_table_lookup(r->out->targets, jump);
    if (target == loop) {
        g_hash_table_remove(r->out->targets, jump);
    } else if (!g_hash_table_contains(r->out->names, target)) {
        const char *stem = arena_printf(&r->f->routine.arena, "%s%u", is_loop(target) ? "LOOP" : "SKIP",
                                        g_hash_table_size(r->out->names) + 1);
        g_hash_table_insert(r->out->names, target, (char *)fortran_unused_name(r->f, stem));
    }
}

struct tree *modern_replace_jumps(struct fortran *f, struct tree *body, struct construct_names *names)
{
    struct rewriter r = {.f = f, .out = names};
    number_trees(&r, body);
    each_loop_jump(&r, body, note_target);
    VEC_EACH (node, &r.nodes) {
        node->tree->body = rewrite_list(&r, node->tree->body, node->tree);
        node->tree->otherwise = rewrite_list(&r, node->tree->otherwise, node->tree);
    }
    body = rewrite_list(&r, body, NULL);
    each_loop_jump(&r, body, name_target);
    vec_free(&r.nodes);
    vec_free(&r.items);
    vec_free(&r.loop_labels);
    map_free(&r.numbers);
    map_free(&r.must_stay);
    multimap_free(&r.jumps);
    return body;
}
