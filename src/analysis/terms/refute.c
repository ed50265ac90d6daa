/* Shows that a path cannot be taken. It starts from the conditions that are new since the last attempt, adds
 * those that share a term with them, and splits into cases until ranges or inequalities rule out each. */
#include "analysis/budgets.h"
#include "analysis/terms/facts.h"

enum {
    MOST_ROOTS = 32,
    MOST_CORES = 160,
    SCANNED_CONDITIONS = 600,
    MARKED_TERMS = 600,
    SEARCHED_TERMS = 80,
    RELEVANCE_ROUNDS = 3,
    SPREADING_ROUNDS = 4,
    MOST_LOOKUPS = 12,
    CASE_DEPTH = 20,
    READY_DEPTH = 5,
    ENUMERATED_VALUES = 16,
    INEQUALITY_WORK = 12,
};

/* A bound on a leaf is all in its range already. */
static bool is_absorbed(const struct terms *terms, term_id condition)
{
    const struct term *core = term_at(terms, term_affine(terms, condition).core);
    return core->kind == TERM_LEAF ||
           (core->kind == TERM_AT_LEAST && term_at(terms, core->a)->kind == TERM_LEAF);
}

static void choose_roots(struct facts *facts)
{
    struct terms *terms = facts->terms;
    uint32_t left = MARKED_TERMS, depth = facts->focus.count - 1;
    uint64_t leaves = 0;
    facts->roots.count = 0;
    terms->mark++;
    for (uint32_t at = depth; facts->paths.items[facts->focus.items[at]].verdict != PATH_POSSIBLE &&
                              facts->roots.count < MOST_ROOTS / 2;
         at--) {
        term_id condition = facts->paths.items[facts->focus.items[at]].condition;
        if (facts->paths.items[facts->focus.items[at]].share >= 1)
            continue;
        terms_mark(terms, condition, &left);
        leaves |= term_at(terms, condition)->leaves;
        if (!is_absorbed(terms, condition))
            vec_push(&facts->roots, condition);
    }
    facts->goal_leaves = leaves;
    for (uint32_t round = 0, known = NO_ID; leaves && round < RELEVANCE_ROUNDS && known != facts->roots.count;
         round++) {
        known = facts->roots.count;
        for (uint32_t at = depth; at && at + SCANNED_CONDITIONS > depth && facts->roots.count < MOST_ROOTS;
             at--) {
            term_id condition = facts->paths.items[facts->focus.items[at]].condition;
            uint32_t searched = SEARCHED_TERMS;
            if ((term_at(terms, condition)->leaves & leaves) && !is_absorbed(terms, condition) &&
                !ids_contain(&facts->roots, condition) &&
                terms_meet_mark(terms, condition, leaves, &searched))
                vec_push(&facts->roots, condition);
            facts->work += (SEARCHED_TERMS - searched) / 8;
        }
        for (uint32_t i = known; i < facts->roots.count; i++) {
            terms_mark(terms, facts->roots.items[i], &left);
            leaves |= term_at(terms, facts->roots.items[i])->leaves;
        }
    }
}

static bool is_lookup(const struct term *core)
{
    return core->kind == TERM_LEAF ? core->flags & TERM_IS_INHERITED && core->a
                                   : core->kind == TERM_OPERATOR && core->op == OP_HAS_KEY;
}

/* What two lookups differ by, if that is all that tells them apart; else NO_TERM. */
static term_id gap_between(struct terms *terms, term_id first, term_id second)
{
    struct term a = *term_at(terms, first), b = *term_at(terms, second);
    if (a.kind != b.kind || a.number != b.number || a.c != b.c ||
        (a.kind == TERM_LEAF ? a.b != b.b : a.a != b.a))
        return NO_TERM;
    if (a.kind == TERM_LEAF && term_base(terms, a.a) != term_base(terms, b.a))
        return NO_TERM;
    term_id gap = a.kind == TERM_LEAF ? term_subtract(terms, a.a, b.a) : term_subtract(terms, a.b, b.b);
    return term_is_constant(terms, gap) ? NO_TERM : gap;
}

static void add_to_cone(struct facts *facts, term_id term)
{
    term_id id = term_affine(facts->terms, term).core;
    struct term *core = term_at(facts->terms, id);
    if (is_lookup(core) && facts->lookups.count < MOST_LOOKUPS)
        ids_add(&facts->lookups, id);
    if (!id || core->kind == TERM_LEAF || core->mark == facts->terms->mark || facts->cone.count == MOST_CORES)
        return;
    core->mark = facts->terms->mark;
    vec_push(&facts->cone, id);
}

static void extend_cone(struct facts *facts, term_id root)
{
    uint32_t next = facts->cone.count;
    for (add_to_cone(facts, root); next < facts->cone.count; next++) {
        term_id parts[MOST_ADDENDS];
        uint32_t count = term_parts(facts->terms, facts->cone.items[next], parts);
        if (term_at(facts->terms, facts->cone.items[next])->kind == TERM_CHOICE) {
            struct interval condition = facts_range(facts, parts[0]);
            parts[1] = parts[condition.low ? 1 : 2];
            count = interval_is_point(condition) ? 2 : 1;
        }
        for (uint32_t i = 0; i < count; i++)
            add_to_cone(facts, parts[i]);
    }
}

/* The cores that bind in the present case, nearest to the newest condition first. */
static void find_cone(struct facts *facts)
{
    facts->cone.count = facts->lookups.count = facts->twins.count = 0;
    facts->terms->mark++;
    VEC_EACH (root, &facts->roots)
        extend_cone(facts, *root);
    for (uint32_t i = 0, count = facts->lookups.count; i < count; i++)
        for (uint32_t j = 0; j < i; j++) {
            struct twins twins = {facts->lookups.items[j], facts->lookups.items[i], NO_TERM};
            twins.gap = gap_between(facts->terms, twins.a, twins.b);
            if (!twins.gap || !interval_holds(facts_range(facts, twins.gap), 0))
                continue;
            vec_push(&facts->twins, twins);
            extend_cone(facts, twins.gap);
        }
    facts->work += facts->cone.count / 2 + facts->lookups.count;
}

static bool are_equal(struct facts *facts, const struct twins *twins)
{
    struct interval gap = facts_range(facts, twins->gap);
    return !gap.low && !gap.high;
}

static bool is_narrowed(const struct facts *facts, term_id core)
{
    return !interval_within(term_at(facts->terms, core)->range, facts_learnt(facts, core));
}

static bool ranges_agree(struct facts *facts)
{
    for (uint32_t round = 0, known = NO_ID; known != facts->trail.count; round++) {
        known = facts->trail.count;
        find_cone(facts);
        for (uint32_t i = 0; i < facts->cone.count && round < SPREADING_ROUNDS; i++)
            if (is_narrowed(facts, facts->cone.items[i]) && !facts_spread(facts, facts->cone.items[i]))
                return false;
        for (uint32_t i = 0; i < facts->twins.count && round < SPREADING_ROUNDS; i++) {
            const struct twins *twins = &facts->twins.items[i];
            if (are_equal(facts, twins) && !(facts_narrow(facts, twins->a, facts_range(facts, twins->b)) &&
                                             facts_narrow(facts, twins->b, facts_range(facts, twins->a))))
                return false;
        }
    }
    return true;
}

/* `sign * (scale * atom - term) + constant >= 0` */
static void relate(struct facts *facts, int64_t sign, int64_t scale, term_id atom, term_id term,
                   wide constant)
{
    struct linear_form form;
    term_spread(facts->terms, term, &form);
    for (uint32_t i = 0; i < form.count; i++)
        form.addends[i].coefficient *= -sign;
    if (atom)
        form.addends[form.count++] = (struct addend){atom, sign * scale};
    prover_assume(&facts->prover,
                  (struct inequality){form.addends, form.count, constant - sign * form.constant}, 0);
}

/* `scale * atom - term` lies in the range. */
static void relate_within(struct facts *facts, int64_t scale, term_id atom, term_id term,
                          struct interval range)
{
    if (range.low > -WIDE_UNBOUNDED)
        relate(facts, 1, scale, atom, term, -range.low);
    if (range.high < WIDE_UNBOUNDED)
        relate(facts, -1, scale, atom, term, range.high);
}

static void relate_operator(struct facts *facts, term_id id, const struct term *core)
{
    const struct interval at_most = {-WIDE_UNBOUNDED, 0}, at_least = {0, WIDE_UNBOUNDED};
    struct interval a = facts_range(facts, core->a), b = facts_range(facts, core->b);
    if (a.low < 0 || b.low < 0)
        return;
    if (core->op == OP_DIVIDE && interval_is_point(b) && b.low > 0 && b.low <= INT32_MAX)
        relate_within(facts, (int64_t)b.low, id, core->a, (struct interval){1 - b.low, 0});
    else if (core->op == OP_DIVIDE || core->op == OP_SHIFT_RIGHT || core->op == OP_REMAINDER ||
             core->op == OP_BIT_AND)
        relate_within(facts, 1, id, core->a, at_most);
    if (core->op == OP_REMAINDER || core->op == OP_BIT_AND)
        relate_within(facts, 1, id, core->b,
                      (struct interval){-WIDE_UNBOUNDED, core->op == OP_BIT_AND ? 0 : -1});
    if (core->op == OP_BIT_OR || (core->op == OP_MULTIPLY && a.low && b.low && !core->number)) {
        relate_within(facts, 1, id, core->a, at_least);
        relate_within(facts, 1, id, core->b, at_least);
    }
}

static void relate_core(struct facts *facts, term_id id)
{
    const struct term *core = term_at(facts->terms, id);
    if (core->kind == TERM_SUM) {
        struct interval learnt = facts_learnt(facts, id);
        relate_within(facts, 0, NO_TERM, id,
                      (struct interval){learnt.high < core->range.high ? -learnt.high : -WIDE_UNBOUNDED,
                                        learnt.low > core->range.low ? -learnt.low : WIDE_UNBOUNDED});
    } else if (core->kind == TERM_CHOICE) {
        struct interval condition = facts_range(facts, core->a);
        term_id branch = condition.low ? core->b : core->c;
        if (interval_is_point(condition) && !interval_is_point(facts_range(facts, branch)))
            relate_within(facts, 1, id, branch, interval_point(0));
    } else if (core->kind == TERM_WRAPPED) {
        struct interval operand = facts_range(facts, core->a);
        relate_within(facts, 1, id, core->a,
                      (struct interval){-wrapping_excess(operand.high, core->width),
                                        -wrapping_excess(operand.low, core->width)});
    } else if (core->kind == TERM_OPERATOR) {
        relate_operator(facts, id, core);
    }
}

static struct interval range_for_prover(void *facts, uint32_t atom)
{
    return facts_range(facts, atom);
}

static bool inequalities_agree(struct facts *facts)
{
    struct prover *prover = &facts->prover;
    prover->range = range_for_prover;
    prover->context = facts;
    prover_retract(prover, 0);
    VEC_EACH (core, &facts->cone)
        relate_core(facts, *core);
    VEC_EACH (twins, &facts->twins)
        if (are_equal(facts, twins))
            relate_within(facts, 1, twins->a, twins->b, interval_point(0));
    if (prover->premises.count < 2)
        return true;
    facts->work += INEQUALITY_WORK + prover->premises.count * 3;
    return !prover_refutes(prover);
}

/* The cases are that a term is below `edge`, and that it is not. */
struct split {
    term_id term;
    wide edge;
};

static struct split split_small(struct facts *facts, term_id term)
{
    struct linear_form form;
    term_spread(facts->terms, term, &form);
    for (uint32_t i = 0; i < form.count; i++) {
        struct interval range = facts_range(facts, form.addends[i].unknown);
        if (range.low < range.high && range.high - range.low < ENUMERATED_VALUES)
            return (struct split){form.addends[i].unknown, range.low + (range.high - range.low + 1) / 2};
    }
    return (struct split){0};
}

static struct split split_of(struct facts *facts, term_id id)
{
    const struct term *core = term_at(facts->terms, id);
    if (core->kind == TERM_SUM || (core->kind == TERM_OPERATOR && core->op >= GIM_OP_COUNT))
        return (struct split){0};
    struct interval a = facts_range(facts, core->a);
    if (core->kind == TERM_CHOICE)
        return (struct split){interval_is_point(a) ? NO_TERM : core->a, 1};
    if (core->kind == TERM_WRAPPED) {
        wide first = wrapping_excess(a.low, core->width), last = wrapping_excess(a.high, core->width);
        if (last - first == (wide)1 << core->width.bits)
            return (struct split){core->a, last + interval_of_width(core->width).low};
        return first == last ? (struct split){0} : split_small(facts, core->a);
    }
    if (core->kind == TERM_OPERATOR) {
        struct split split = split_small(facts, core->a);
        return split.term ? split : split_small(facts, core->b);
    }
    struct interval truth = facts_range(facts, id);
    if (!interval_is_point(truth))
        return (struct split){id, 1};
    /* An inequality says more than "not equal", but only of a term that is related to others. */
    bool is_hole = core->kind == TERM_EQUALS && !truth.low && a.low < core->number && core->number < a.high;
    return (struct split){is_hole ? core->a : NO_TERM, core->number};
}

static bool is_refuted(struct facts *facts, unsigned depth, uint32_t *cases)
{
    if (!ranges_agree(facts) || !inequalities_agree(facts))
        return true;
    struct split split = {0};
    /* Each case that is beside the point doubles the work. */
    for (int is_last = 0; is_last < 2; is_last++)
        for (uint32_t i = 0; i < facts->cone.count && !split.term; i++)
            if (is_last || term_at(facts->terms, facts->cone.items[i])->leaves & facts->goal_leaves)
                split = split_of(facts, facts->cone.items[i]);
    if (!split.term || !depth)
        return false;
    const struct interval sides[] = {{split.edge, WIDE_UNBOUNDED}, {-WIDE_UNBOUNDED, split.edge - 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        if (++*cases > LIMIT_PROOF_CASES) {
            facts->ran_out = true;
            return false;
        }
        uint32_t known = facts->trail.count;
        bool is_left = facts_narrow(facts, split.term, sides[i]) && !is_refuted(facts, depth - 1, cases);
        facts_undo(facts, known);
        if (is_left)
            return false;
    }
    return true;
}

static bool is_possible(struct facts *facts, unsigned depth)
{
    struct path *path = &facts->paths.items[facts_path(facts)];
    for (const struct path *at = path; at->verdict != PATH_POSSIBLE; at = &facts->paths.items[at->parent])
        if (at->verdict == PATH_REFUTED)
            return false;
    if (path->verdict == PATH_UNTRIED) {
        uint32_t known = facts->trail.count, cases = 0;
        choose_roots(facts);
        path->verdict = facts->roots.count && is_refuted(facts, depth, &cases) ? PATH_REFUTED : PATH_POSSIBLE;
        facts_undo(facts, known);
    }
    return path->verdict == PATH_POSSIBLE;
}

bool facts_are_possible(struct facts *facts)
{
    return is_possible(facts, CASE_DEPTH);
}

static bool imply(struct facts *facts, term_id condition, unsigned depth)
{
    path_id here = facts_path(facts);
    path_id contrary = facts_assume(facts, term_not(facts->terms, condition), 0);
    if (contrary == NO_PATH)
        return true;
    /* The proof is to start from the condition alone. */
    enum path_verdict verdict = facts->paths.items[here].verdict;
    if (verdict == PATH_UNTRIED && contrary != here)
        facts->paths.items[here].verdict = PATH_POSSIBLE;
    bool is_implied =
        contrary != here ? !is_possible(facts, depth) : depth == CASE_DEPTH && !facts_are_possible(facts);
    if (contrary != here)
        facts->paths.items[here].verdict = verdict;
    facts_focus(facts, here);
    return is_implied;
}

bool facts_imply(struct facts *facts, term_id condition)
{
    return imply(facts, condition, CASE_DEPTH);
}

bool facts_imply_readily(struct facts *facts, term_id condition)
{
    return imply(facts, condition, READY_DEPTH);
}
