/* Every jump starts as a goto. Once switches have their bodies and loops their clauses, labels at one place
 * are united, and a goto to where control would go anyway, or by break or continue, loses its label. */
#include "recover/c/c.h"

enum { MOST_STEPS = 4 };

struct shaper {
    struct c_function *f;
    struct c_label **labels; /* by block id */
    struct c_label *end;
};

/* Where each kind of jump leads. */
struct exits {
    struct c_label *next, *after, *again;
    bool is_in_switch;
};

struct c_node *c_new_node(struct c_function *f, struct c_node model)
{
    return arena_copy(&f->routine.arena, &model, sizeof model);
}

struct c_node *c_new_label(struct c_function *f, struct c_node *next)
{
    return c_new_node(f, (struct c_node){.kind = C_LABEL,
                                         .label = arena_new(&f->routine.arena, struct c_label, 1),
                                         .next = next});
}

struct c_node *c_new_goto(struct c_function *f, struct c_label *label, struct c_node *next)
{
    label->uses++;
    return c_new_node(f, (struct c_node){.kind = C_GOTO, .label = label, .next = next});
}

static const struct c_node *last_of(const struct c_node *list)
{
    while (list && list->next)
        list = list->next;
    return list;
}

bool c_falls_through(const struct c_node *node)
{
    for (; node && node->kind == C_IF; node = last_of(node->otherwise))
        if (c_falls_through(last_of(node->body)))
            return true;
    if (!node || node->kind == C_STATEMENT)
        return !node || !node->stops;
    return node->kind != C_GOTO && node->kind != C_RETURN && node->kind != C_BREAK &&
           node->kind != C_CONTINUE;
}

static struct c_node *convert(struct shaper *s, const struct tree *tree, struct exits exits);

static struct c_node *convert_loop(struct shaper *s, const struct tree *tree)
{
    struct c_node *after = c_new_label(s->f, NULL), *again = c_new_label(s->f, NULL);
    struct c_node *loop = c_new_node(
        s->f,
        (struct c_node){.kind = C_LOOP, .condition = tree->condition, .next = after, .label = again->label});

    again->label->is_next_iteration = true;
    struct c_node **link = &loop->body;
    for (*link = convert(s, tree->body, (struct exits){.after = after->label, .again = again->label}); *link;)
        link = &(*link)->next;
    *link = again;
    return tree->kind == TREE_COUNT ? c_count(s->f, loop, tree) : loop;
}

static struct c_node *convert_one(struct shaper *s, const struct tree *tree, struct exits exits)
{
    struct c_node node = {.condition = tree->condition, .statement = tree->statement};
    switch (tree->kind) {
    case TREE_STATEMENT:
        node.stops = tree->statement->keyword == KEYWORD_GOTO_ADDRESS ||
                     (tree->statement->value && (tree->statement->value->flags & NODE_IS_NORETURN));
        break;
    case TREE_IF:
        node.kind = C_IF;
        node.body = convert(s, tree->body, exits);
        break;
    case TREE_WHILE:
    case TREE_COUNT: return convert_loop(s, tree);
    case TREE_BREAK: return c_new_goto(s->f, exits.after, NULL);
    case TREE_CONTINUE: return c_new_goto(s->f, exits.again, NULL);
    case TREE_GOTO: return c_new_goto(s->f, s->labels[tree->block->id], NULL);
    case TREE_RETURN:
        if (!tree->condition)
            return c_new_goto(s->f, s->end, NULL);
        node.kind = C_RETURN;
        break;
    case TREE_LABEL:
        node.label = s->labels[tree->block->id];
        node.kind = node.label->is_end ? C_NOTHING : C_LABEL;
        break;
    case TREE_LABELS:
        VEC_EACH (successor, &tree->block->successors)
            s->labels[(*successor)->id]->case_uses++;
        node = (struct c_node){
            .kind = C_SWITCH, .block = tree->block, .condition = tree->block->statement->value};
        break;
    }
    return c_new_node(s->f, node);
}

struct unconverted {
    const struct tree *tree;
    struct c_node **link;
};

static struct c_node *convert(struct shaper *s, const struct tree *tree, struct exits exits)
{
    struct c_node *first = NULL;
    VEC(struct unconverted) pending = {0};
    vec_push(&pending, (struct unconverted){tree, &first});
    while (pending.count) {
        struct unconverted at = vec_pop(&pending);
        if (!at.tree)
            continue;
        struct c_node *node = convert_one(s, at.tree, exits);
        node->line = at.tree->line;
        for (*at.link = node; *at.link;)
            at.link = &(*at.link)->next;
        vec_push(&pending, (struct unconverted){at.tree->next, at.link});
        if (at.tree->kind == TREE_IF)
            vec_push(&pending, (struct unconverted){at.tree->otherwise, &node->otherwise});
    }
    vec_free(&pending);
    return first;
}

static bool is_idle(const struct c_node *node)
{
    return node->kind == C_NOTHING || (node->kind == C_LABEL && !node->label->uses &&
                                       !(node->label->block && node->label->block->is_pinned));
}

static struct c_node *skip_idle(struct c_node *node)
{
    while (node && is_idle(node))
        node = node->next;
    return node;
}

static bool is_step(const struct c_node *node)
{
    return node->kind == C_STATEMENT && node->statement->kind != STATEMENT_KEYWORD &&
           !c_variable_array_size(node->statement);
}

static bool is_exit_test(const struct c_node *node)
{
    return node && node->kind == C_IF && !node->otherwise && node->body && !node->body->next &&
           (node->body->kind == C_GOTO || node->body->kind == C_RETURN);
}

/* while (1) { x = f(); if (!x) break; ... } */
static void raise_head(struct shaper *s, struct c_node *loop)
{
    struct routine *routine = &s->f->routine;
    struct c_node *first = loop->body, *test = first->next;
    if (loop->condition || !is_step(first) || !is_exit_test(test) || test->body->label != loop->next->label)
        return;
    struct expr *whole = c_after_statement(routine, first->statement, expr_negate(routine, test->condition));
    if (whole->op == EXPR_COMMA || !skip_idle(test->next))
        return;
    loop->condition = whole;
    loop->body = test->next;
    test->body->label->uses--;
}

static bool raise_do(struct shaper *s, struct c_node *loop, struct c_node *last)
{
    struct c_label *after = loop->next->label;
    if (loop->condition || !is_exit_test(last) || (last->body->label != after && after->uses))
        return false;
    if (last->body->label == after) {
        after->uses--;
    } else {
        last->body->next = loop->next->next;
        loop->next->next = last->body;
    }
    loop->kind = C_DO;
    loop->condition = expr_negate(&s->f->routine, last->condition);
    *last = (struct c_node){.kind = C_NOTHING, .next = last->next};
    return true;
}

static bool is_progress(const struct c_node *node, const struct expr *condition)
{
    const struct expr *target = is_step(node) ? node->statement->target : NULL;
    return target && target->op == OP_DECL && expr_mentions(condition, target->variable) &&
           expr_mentions(node->statement->value, target->variable);
}

static void raise_loop(struct shaper *s, struct c_node *loop)
{
    if (loop->start)
        return;
    raise_head(s, loop);
    struct c_node *last = NULL, *latch = NULL;
    uint32_t after_latch = 0;
    for (struct c_node *node = skip_idle(loop->body); node; node = skip_idle(node->next)) {
        const struct c_node *next = skip_idle(node->next);
        bool is_last = !next || next->label == loop->label;
        if (node->kind == C_GOTO && node->label == loop->label && is_last) {
            node->kind = C_NOTHING;
            loop->label->uses--;
            continue;
        }
        after_latch = node->kind == C_LABEL ? 0 : is_step(node) ? after_latch + 1 : MOST_STEPS + 1;
        /* A break reaches the label after a switch. */
        if (node->kind == C_LABEL)
            latch = last && last->kind == C_SWITCH ? NULL : node;
        last = node;
    }
    if (!last || loop->label->uses || raise_do(s, loop, last))
        return;
    struct c_node *first = latch && after_latch && after_latch <= MOST_STEPS ? skip_idle(latch->next)
                           : is_progress(last, loop->condition) && last != skip_idle(loop->body) ? last
                                                                                                 : NULL;
    struct c_node **link = &loop->steps;
    for (struct c_node *node = first; node; node = skip_idle(node->next)) {
        *link = c_new_node(s->f, (struct c_node){.statement = node->statement, .line = node->line});
        link = &(*link)->next;
        node->kind = C_NOTHING;
    }
}

/* Inner lists first, so that a switch sees which jumps an inner one has taken for its own. */
static void gather_all(struct shaper *s, struct c_node *list)
{
    c_stop_vec stops = c_tour(&list);
    VEC_EACH (stop, &stops)
        if (stop->when == C_AFTER_LIST)
            c_gather_switches(s->f, *stop->list, s->labels);
    vec_free(&stops);
}

static void raise_loops(struct shaper *s, struct c_node *list)
{
    c_stop_vec stops = c_tour(&list);
    VEC_EACH (stop, &stops)
        if (stop->when == C_AFTER_NODE && stop->node->kind == C_LOOP)
            raise_loop(s, stop->node);
    vec_free(&stops);
}

static struct c_label *representative(struct c_label *label)
{
    while (label && label->same) {
        label->same = label->same->same ? label->same->same : label->same;
        label = label->same;
    }
    return label;
}

/* The label at which control is when it comes to the node; NULL if there is none. */
static struct c_label *label_at(const struct c_node *node, struct c_label *at_end)
{
    while (node && (node->kind == C_NOTHING || node->kind == C_CASE))
        node = node->next;
    if (node && node->kind == C_LOOP && !node->steps)
        return node->label;
    return !node ? at_end : node->kind == C_LABEL || node->kind == C_GOTO ? node->label : NULL;
}

/* Each step sees the exits of the node's list, and returns those of the lists inside it. */
static void pass_exits(struct c_node *list, struct exits outermost,
                       struct exits (*step)(struct c_node *node, struct exits exits))
{
    c_stop_vec stops = c_tour(&list);
    VEC(struct exits) open = {0};
    vec_push(&open, outermost);
    VEC_EACH (stop, &stops) {
        if (stop->when == C_BEFORE_NODE) {
            struct exits inner = step(stop->node, vec_last(&open));
            vec_push(&open, inner);
        }
        open.count -= stop->when == C_AFTER_NODE;
    }
    vec_free(&open);
    vec_free(&stops);
}

static struct exits unite(struct c_node *node, struct exits exits)
{
    struct c_label *next =
        node->kind == C_LABEL || node->body || node->otherwise ? label_at(node->next, exits.next) : NULL;
    if (node->kind == C_LABEL && next && representative(next) != representative(node->label))
        representative(node->label)->same = representative(next);
    return (struct exits){.next = node->kind == C_LOOP || node->kind == C_DO ? NULL : next};
}

static void resolve_goto(struct c_node *node, struct exits exits)
{
    struct c_label *destination = representative(node->label);
    const struct c_node *following = skip_idle(node->next);
    /* A case ends in a jump, even where it could fall to the next one's. */
    if ((!following || following->kind != C_CASE) && destination == representative(exits.next))
        node->kind = C_NOTHING;
    else if (destination == representative(exits.after) && (exits.is_in_switch || !node->label->is_end))
        node->kind = C_BREAK;
    else if (destination == representative(exits.again))
        node->kind = C_CONTINUE;
    else if (destination->is_end)
        node->kind = C_RETURN;
    node->label->uses -= node->kind != C_GOTO;
}

static struct exits resolve(struct c_node *node, struct exits exits)
{
    if (node->kind == C_GOTO || node->body || node->otherwise)
        exits.next = label_at(node->next, exits.next);
    if (node->kind == C_GOTO)
        resolve_goto(node, exits);
    if (node->kind == C_LOOP || node->kind == C_DO)
        return (struct exits){.after = exits.next, .again = node->label};
    return node->kind == C_SWITCH ? (struct exits){exits.next, exits.next, exits.again, true} : exits;
}

static bool is_start(const struct c_node *node, const struct c_node *loop)
{
    const struct expr *target = loop->steps ? loop->steps->statement->target : NULL;
    return is_step(node) && target && target->op == OP_DECL && node->statement->target &&
           node->statement->target->variable == target->variable;
}

static void tidy_list(struct shaper *s, struct c_node **link)
{
    for (struct c_node *previous = NULL; (*link = skip_idle(*link)); link = &previous->next) {
        struct c_node *node = *link;
        if (node->kind == C_IF && !node->body && node->otherwise) {
            node->condition = expr_negate(&s->f->routine, node->condition);
            node->body = g_steal_pointer(&node->otherwise);
        }
        if (node->kind == C_LOOP && !node->start && previous && is_start(previous, node)) {
            node->start =
                c_new_node(s->f, (struct c_node){.statement = previous->statement, .line = previous->line});
            *previous = *node;
        } else {
            previous = node;
        }
    }
}

static void tidy(struct shaper *s, struct c_node **list)
{
    c_stop_vec stops = c_tour(list);
    VEC_EACH (stop, &stops)
        if (stop->when == C_AFTER_LIST)
            tidy_list(s, stop->list);
    vec_free(&stops);
}

struct c_node *c_shape(struct c_function *f, const struct tree *tree)
{
    struct routine *routine = &f->routine;
    struct shaper s = {f, arena_new(&routine->arena, struct c_label *, routine->blocks.count),
                       c_new_label(f, NULL)->label};
    s.end->is_end = true;
    VEC_EACH (block, &routine->blocks) {
        bool is_end = (*block)->exit == EXIT_RETURN && !(*block)->condition && !(*block)->statements.count &&
                      !(*block)->is_pinned;
        s.labels[(*block)->id] = is_end ? s.end : c_new_label(f, NULL)->label;
        s.labels[(*block)->id]->block = is_end ? NULL : *block;
    }
    struct c_node *body = convert(&s, tree, (struct exits){0});
    gather_all(&s, body);
    raise_loops(&s, body);
    pass_exits(body, (struct exits){.next = s.end}, unite);
    pass_exits(body, (struct exits){.next = s.end}, resolve);
    tidy(&s, &body);
    return body;
}
