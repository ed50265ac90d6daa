/* Keeps a range for each core on the path in focus. Moving the focus undoes and replays conditions. */
#include "analysis/terms/facts.h"

#include <assert.h>

/* These bound one step of reasoning, which the full proof repeats; so they are not budgets. */
enum { RANGE_DEPTH = 10, NARROWING_DEPTH = 48, SIMPLIFYING_DEPTH = 6, ORIGIN_STEPS = 4000 };

struct knowledge {
    struct interval learnt, range;
    uint32_t version; /* of the facts for which `range` was found */
};

static struct knowledge *knowledge_of(struct facts *facts, term_id core)
{
    while (facts->knowledge.count <= core)
        vec_push(&facts->knowledge,
                 (struct knowledge){.learnt = term_at(facts->terms, facts->knowledge.count)->range});
    return &facts->knowledge.items[core];
}

struct interval facts_learnt(const struct facts *facts, term_id core)
{
    return core < facts->knowledge.count ? facts->knowledge.items[core].learnt
                                         : term_at(facts->terms, core)->range;
}

void facts_clear(struct facts *facts)
{
    facts->paths.count = facts->focus.count = facts->trail_marks.count = 0;
    facts->trail.count = facts->knowledge.count = 0;
    facts->version = 1;
    vec_push(&facts->paths, (struct path){.verdict = PATH_REFUTED});
    vec_push(&facts->paths, (struct path){.condition = TERM_ONE, .verdict = PATH_POSSIBLE});
    vec_push(&facts->focus, EMPTY_PATH);
    vec_push(&facts->trail_marks, 0);
}

void facts_free(struct facts *facts)
{
    vec_free(&facts->paths);
    vec_free(&facts->focus);
    vec_free(&facts->trail_marks);
    vec_free(&facts->trail);
    vec_free(&facts->knowledge);
    vec_free(&facts->roots);
    vec_free(&facts->cone);
    vec_free(&facts->lookups);
    vec_free(&facts->twins);
    prover_free(&facts->prover);
}

static struct interval range_at(struct facts *facts, term_id term, unsigned depth);

static struct interval branch_range(struct facts *facts, const struct term *choice, bool holds,
                                    unsigned depth)
{
    term_id branch = holds ? choice->b : choice->c;
    return term_branch_range(facts->terms, choice->a, holds, branch, range_at(facts, branch, depth));
}

static struct interval range_by_parts(struct facts *facts, const struct term *core, unsigned depth)
{
    struct interval a = core->kind == TERM_SUM ? interval_point(0) : range_at(facts, core->a, depth);
    switch ((enum term_kind)core->kind) {
    case TERM_SUM:
        for (uint32_t i = 0; i < core->b; i++) {
            struct addend addend = facts->terms->addends.items[core->a + i];
            struct interval part =
                interval_image(range_at(facts, addend.unknown, depth), addend.coefficient, 0);
            a = (struct interval){a.low + part.low, a.high + part.high};
        }
        return a;
    case TERM_CHOICE:
        if (interval_is_point(a))
            return branch_range(facts, core, a.low, depth);
        a = branch_range(facts, core, true, depth);
        return interval_hull(a, branch_range(facts, core, false, depth));
    case TERM_AT_LEAST: return (struct interval){a.low >= core->number, a.high >= core->number};
    case TERM_EQUALS:
        return (struct interval){a.low == core->number && a.high == a.low, interval_holds(a, core->number)};
    case TERM_WRAPPED: return interval_wrapped(a, core->width);
    default:
        /* A product that may not fit its type has wrapped. */
        a = interval_apply((enum gim_op)core->op, a, range_at(facts, core->b, depth));
        return interval_within(a, core->range) ? a : core->range;
    }
}

/* Never empty: where the path contradicts itself, any answer will do. */
static struct interval core_range(struct facts *facts, term_id id, unsigned depth)
{
    const struct term *core = term_at(facts->terms, id);
    if (core->kind == TERM_LEAF || !depth)
        return facts_learnt(facts, id);
    struct knowledge *known = knowledge_of(facts, id);
    if (known->version == facts->version)
        return known->range;
    struct interval range = known->learnt;
    if (!interval_is_point(range)) {
        facts->work++;
        struct interval both = interval_meet(range, range_by_parts(facts, core, depth - 1));
        range = interval_is_empty(both) ? range : both;
    }
    known = knowledge_of(facts, id);
    known->version = facts->version;
    known->range = range;
    return range;
}

static struct interval range_at(struct facts *facts, term_id term, unsigned depth)
{
    const struct term *at = term_at(facts->terms, term);
    if (at->kind == TERM_CONSTANT)
        return at->range;
    return at->kind == TERM_SCALED ? interval_image(core_range(facts, at->a, depth), at->scale, at->number)
                                   : core_range(facts, term, depth);
}

struct interval facts_range(struct facts *facts, term_id term)
{
    return range_at(facts, term, RANGE_DEPTH);
}

static bool narrow(struct facts *facts, term_id term, struct interval range, unsigned depth);

static bool spread_sum(struct facts *facts, const struct term *sum, struct interval range, unsigned depth)
{
    const struct addend *addends = &facts->terms->addends.items[sum->a];
    struct interval parts[MOST_ADDENDS], total = {0, 0};
    for (uint32_t i = 0; i < sum->b; i++) {
        parts[i] = interval_image(facts_range(facts, addends[i].unknown), addends[i].coefficient, 0);
        total = (struct interval){total.low + parts[i].low, total.high + parts[i].high};
    }
    for (uint32_t i = 0; i < sum->b; i++) {
        struct interval left = {range.low - (total.high - parts[i].high),
                                range.high - (total.low - parts[i].low)};
        if (!interval_within(parts[i], left) &&
            !narrow(facts, addends[i].unknown, interval_preimage(left, addends[i].coefficient, 0), depth))
            return false;
    }
    return true;
}

static bool spread_choice(struct facts *facts, const struct term *choice, struct interval range,
                          unsigned depth)
{
    struct interval condition = facts_range(facts, choice->a);
    bool may_hold = condition.high &&
                    !interval_is_empty(interval_meet(range, branch_range(facts, choice, true, RANGE_DEPTH)));
    bool may_fail = !condition.low &&
                    !interval_is_empty(interval_meet(range, branch_range(facts, choice, false, RANGE_DEPTH)));
    if (may_hold == may_fail)
        return may_hold;
    return narrow(facts, choice->a, interval_point(may_hold), depth) &&
           narrow(facts, may_hold ? choice->b : choice->c, range, depth);
}

/* Where the operand crosses one edge of the width, only one side of it may be left. */
static bool spread_wrapped(struct facts *facts, const struct term *wrapped, struct interval range,
                           unsigned depth)
{
    struct interval operand = facts_range(facts, wrapped->a);
    wide first = wrapping_excess(operand.low, wrapped->width),
         last = wrapping_excess(operand.high, wrapped->width);
    struct interval below = interval_meet(operand, interval_image(range, 1, first));
    struct interval above = interval_meet(operand, interval_image(range, 1, last));
    return last - first > (wide)1 << wrapped->width.bits ||
           narrow(facts, wrapped->a, interval_hull(below, above), depth);
}

static bool exclude(struct facts *facts, term_id core, wide value, unsigned depth)
{
    struct interval range = facts_range(facts, core);
    return narrow(facts, core,
                  (struct interval){range.low + (range.low == value), range.high - (range.high == value)},
                  depth);
}

static bool spread_operator(struct facts *facts, const struct term *core, struct interval range,
                            unsigned depth)
{
    struct interval a = facts_range(facts, core->a), b = facts_range(facts, core->b);
    if (core->op != OP_DIVIDE || a.low < 0 || !interval_is_point(b) || b.low <= 0 || b.low > UINT32_MAX)
        return true;
    return narrow(facts, core->a, (struct interval){range.low * b.low, (range.high + 1) * b.low - 1}, depth);
}

static bool spread(struct facts *facts, term_id id, unsigned depth)
{
    const struct term *core = term_at(facts->terms, id);
    struct interval range = facts_learnt(facts, id);
    if (core->kind == TERM_LEAF || !depth--)
        return true;
    facts->work++;
    if (interval_is_empty(interval_meet(range, range_by_parts(facts, core, RANGE_DEPTH))))
        return false;
    switch ((enum term_kind)core->kind) {
    case TERM_SUM: return spread_sum(facts, core, range, depth);
    case TERM_CHOICE: return spread_choice(facts, core, range, depth);
    case TERM_WRAPPED: return spread_wrapped(facts, core, range, depth);
    case TERM_OPERATOR: return spread_operator(facts, core, range, depth);
    case TERM_AT_LEAST:
        return !interval_is_point(range) ||
               narrow(facts, core->a,
                      range.low ? (struct interval){core->number, WIDE_UNBOUNDED}
                                : (struct interval){-WIDE_UNBOUNDED, core->number - 1},
                      depth);
    default:
        return !interval_is_point(range) ||
               (range.low ? narrow(facts, core->a, interval_point(core->number), depth)
                          : exclude(facts, core->a, core->number, depth));
    }
}

static bool narrow(struct facts *facts, term_id term, struct interval range, unsigned depth)
{
    struct affine affine = term_affine(facts->terms, term);
    if (!affine.core)
        return interval_holds(range, affine.offset);
    struct knowledge *known = knowledge_of(facts, affine.core);
    range = interval_meet(known->learnt, interval_preimage(range, affine.scale, affine.offset));
    if (interval_is_empty(range) || interval_within(known->learnt, range))
        return !interval_is_empty(range);
    vec_push(&facts->trail, (struct narrowing){affine.core, known->learnt});
    known->learnt = range;
    facts->version++;
    return spread(facts, affine.core, depth);
}

bool facts_narrow(struct facts *facts, term_id term, struct interval range)
{
    return narrow(facts, term, range, NARROWING_DEPTH);
}

bool facts_spread(struct facts *facts, term_id core)
{
    return spread(facts, core, NARROWING_DEPTH);
}

void facts_undo(struct facts *facts, uint32_t trail_count)
{
    facts->version += facts->trail.count > trail_count;
    while (facts->trail.count > trail_count) {
        struct narrowing last = vec_pop(&facts->trail);
        facts->knowledge.items[last.core].learnt = last.before;
    }
}

static bool enter(struct facts *facts, path_id path)
{
    vec_push(&facts->focus, path);
    vec_push(&facts->trail_marks, facts->trail.count);
    facts->work++;
    if (facts_narrow(facts, facts->paths.items[path].condition, interval_point(1)))
        return true;
    facts->paths.items[path].verdict = PATH_REFUTED;
    return false;
}

static bool is_in_focus(const struct facts *facts, path_id path)
{
    uint32_t depth = facts->paths.items[path].depth;
    return depth < facts->focus.count && facts->focus.items[depth] == path;
}

void facts_focus(struct facts *facts, path_id path)
{
    assert(path != NO_PATH);
    id_vec *missing = &facts->roots;
    for (missing->count = 0; !is_in_focus(facts, path); path = facts->paths.items[path].parent)
        vec_push(missing, path);
    uint32_t kept = facts->paths.items[path].depth + 1;
    if (kept < facts->focus.count)
        facts_undo(facts, facts->trail_marks.items[kept]);
    facts->focus.count = facts->trail_marks.count = kept;
    while (missing->count)
        enter(facts, vec_pop(missing));
}

path_id facts_assume(struct facts *facts, term_id condition, uint32_t origin)
{
    path_id parent = facts_path(facts);
    struct interval truth = facts_range(facts, condition);
    if (interval_is_point(truth))
        return truth.low ? parent : NO_PATH;
    vec_push(&facts->paths, (struct path){parent, facts->focus.count, condition, origin, PATH_UNTRIED, 0.5F});
    if (enter(facts, facts->paths.count - 1))
        return facts_path(facts);
    facts_focus(facts, parent);
    return NO_PATH;
}

static path_id assume_share(struct facts *facts, term_id condition, uint32_t origin, float share)
{
    path_id parent = facts_path(facts), path = facts_assume(facts, condition, origin);
    if (path && path != parent)
        facts->paths.items[path].share = share;
    return path;
}

path_id facts_define(struct facts *facts, term_id condition)
{
    return assume_share(facts, condition, 0, 1);
}

/* What one side of a join has taken since the fork. */
struct side {
    path_id at;
    term_id first, rest;
    uint32_t origin;
    float share;
};

static void step_back(struct facts *facts, struct side *side)
{
    const struct path *path = &facts->paths.items[side->at];
    side->rest = term_and(facts->terms, side->first, side->rest);
    side->first = path->condition;
    side->origin = path->origin;
    side->share *= path->share;
    side->at = path->parent;
    facts->work++;
}

path_id facts_join(struct facts *facts, path_id first, path_id second, term_id *is_first)
{
    struct terms *terms = facts->terms;
    struct side a = {first, TERM_ONE, TERM_ONE, 0, 1}, b = {second, TERM_ONE, TERM_ONE, 0, 1};
    while (a.at != b.at)
        step_back(facts, facts->paths.items[a.at].depth >= facts->paths.items[b.at].depth ? &a : &b);
    if (a.first == term_not(terms, b.first)) {
        *is_first = a.first;
    } else {
        *is_first = term_unknown(terms, (struct interval){0, 1}, 0);
        a.rest = term_and(terms, a.first, a.rest);
        b.rest = term_and(terms, b.first, b.rest);
    }
    facts_focus(facts, a.at);
    path_id joined = assume_share(facts, term_choice(terms, *is_first, a.rest, b.rest),
                                  a.origin ? a.origin : b.origin, MIN(a.share + b.share, 1));
    return joined ? joined : a.at;
}

static term_id simplified(struct facts *facts, term_id term, unsigned depth)
{
    struct terms *terms = facts->terms;
    if (!(term_at(terms, term)->flags & TERM_HOLDS_CHOICE) || !depth--)
        return term;
    struct linear_form form;
    term_spread(terms, term, &form);
    for (uint32_t i = 0; i < form.count; i++) {
        term_id id = form.addends[i].unknown, settled = NO_TERM;
        struct term atom = *term_at(terms, id);
        if (atom.kind != TERM_CHOICE && atom.kind != TERM_WRAPPED)
            continue;
        struct interval range = facts_range(facts, atom.a);
        if (atom.kind == TERM_CHOICE && interval_is_point(range))
            settled = range.low ? atom.b : atom.c;
        else if (atom.kind == TERM_WRAPPED &&
                 wrapping_excess(range.low, atom.width) == wrapping_excess(range.high, atom.width))
            settled = term_offset(terms, atom.a, -wrapping_excess(range.low, atom.width));
        /* What was learnt of the atom must not be lost with it. */
        if (settled && interval_within(facts_range(facts, settled), facts_learnt(facts, id)))
            term = term_add_scaled(terms, term_add_scaled(terms, term, id, -form.addends[i].coefficient),
                                   simplified(facts, settled, depth), form.addends[i].coefficient);
    }
    return term;
}

term_id facts_simplified(struct facts *facts, term_id term)
{
    return simplified(facts, term, SIMPLIFYING_DEPTH);
}

void terms_mark(struct terms *terms, term_id term, uint32_t *left)
{
    struct term *at = term_at(terms, term);
    if (at->mark == terms->mark || at->kind == TERM_CONSTANT || !*left)
        return;
    at->mark = terms->mark;
    --*left;
    term_id parts[MOST_ADDENDS];
    for (uint32_t i = 0, count = term_parts(terms, term, parts); i < count; i++)
        terms_mark(terms, parts[i], left);
}

bool terms_meet_mark(const struct terms *terms, term_id term, uint64_t leaves, uint32_t *left)
{
    if (!(term_at(terms, term)->leaves & leaves))
        return false;
    if (term_at(terms, term)->mark == terms->mark || !*left)
        return *left;
    --*left;
    term_id parts[MOST_ADDENDS];
    for (uint32_t i = 0, count = term_parts(terms, term, parts); i < count; i++)
        if (terms_meet_mark(terms, parts[i], leaves, left))
            return true;
    return false;
}

uint32_t facts_origin(struct facts *facts, path_id path, term_id term)
{
    struct terms *terms = facts->terms;
    uint32_t left = ORIGIN_STEPS;
    terms->mark++;
    terms_mark(terms, term, &left);
    for (; path > EMPTY_PATH && left; path = facts->paths.items[path].parent) {
        const struct path *at = &facts->paths.items[path];
        if (at->origin && terms_meet_mark(terms, at->condition, term_at(terms, term)->leaves, &left))
            return at->origin;
    }
    return 0;
}
