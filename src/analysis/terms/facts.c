#include "analysis/terms/facts.h"

#include "analysis/terms/integers.h"
#include "analysis/terms/order.h"

#include <assert.h>
#include <string.h>

static bool is_same(const struct fact *known, const struct fact *fact)
{
    return known->a == fact->a && known->b == fact->b && known->kind == fact->kind &&
           known->gap == fact->gap && known->premise == fact->premise && known->flag == fact->flag;
}

bool facts_contain(const fact_vec *facts, const struct fact *fact)
{
    VEC_EACH (known, facts)
        if (is_same(known, fact))
            return true;
    return false;
}

/* The oldest fact under a flag is the least likely to be asked for; failing that, the oldest of all. */
static void make_room(fact_vec *facts)
{
    uint32_t at = 0;
    while (at < facts->count && !facts->items[at].premise)
        at++;
    at %= LIMIT_GUARD_FACTS;
    facts->count--;
    memmove(facts->items + at, facts->items + at + 1, (facts->count - at) * sizeof *facts->items);
}

void facts_add(struct terms *terms, fact_vec *facts, struct fact fact)
{
    if (!fact.a || !fact.b || fact.a == fact.b || (fact.premise && !fact.flag) || facts_contain(facts, &fact))
        return;
    assert(facts->count <= LIMIT_GUARD_FACTS);
    if (facts->count == LIMIT_GUARD_FACTS) {
        terms->is_spent[BUDGET_GUARD_FACTS] = true;
        make_room(facts);
    }
    vec_push(facts, fact);
}

fact_vec facts_copy(const fact_vec *facts)
{
    return (fact_vec){g_memdup2(facts->items, facts->count * sizeof *facts->items), facts->count,
                      facts->count};
}

term_id facts_value(const fact_vec *facts, term_id load)
{
    VEC_EACH (fact, facts)
        if (fact->kind == FACT_VALUE && fact->a == load)
            return fact->b;
    return load;
}

static void meet_premise(struct terms *terms, fact_vec *facts, term_id flag, enum fact_premise premise)
{
    fact_vec before = facts_copy(facts);
    VEC_EACH (fact, &before)
        if (fact->flag == flag && fact->premise == premise)
            facts_add(terms, facts,
                      (struct fact){fact->kind, fact->a, fact->b, fact->gap, .source = fact->source});
    vec_free(&before);
}

static bool is_boolean(const struct terms *terms, struct term term)
{
    return term.kind == TERM_ENGAGED ||
           (term.kind == TERM_OPERATOR && op_table[term.number].role == ROLE_COMPARE) ||
           terms->unit->types[term.type].kind == TYPE_BOOLEAN;
}

/* Whether `limit` has all the bits of a position set. */
static bool is_npos(const struct terms *terms, struct term position, struct term limit)
{
    int64_t all;
    return limit.kind == TERM_CONSTANT && integer_as_type(terms->unit, position.type, UINT64_MAX, &all) &&
           limit.number == all;
}

static void assume_different(struct terms *terms, fact_vec *facts, term_id a, term_id b,
                             struct fact_source source)
{
    struct term left = term_at(terms, a);
    struct term right = term_at(terms, b);
    if (left.kind == TERM_FIND && right.kind == TERM_END && left.a == right.a) {
        left.kind = TERM_COUNT;
        order_add(terms, facts, terms->zero, 1, term_make(terms, left), source);
    } else if (is_npos(terms, left, right)) {
        meet_premise(terms, facts, a, IF_NOT_NPOS);
    }
    if (order_holds(terms, facts, a, 0, b, NULL))
        order_add(terms, facts, a, 1, b, source);
}

static void assume_equality(struct terms *terms, fact_vec *facts, struct term term, bool is_equal,
                            struct fact_source source)
{
    struct term left = term_at(terms, term.a);
    if (term.b == terms->zero) {
        facts_assume(terms, facts, term.a, !is_equal, source);
    } else if (is_boolean(terms, left) && term.b == term_constant(terms, 1)) {
        facts_assume(terms, facts, term.a, is_equal, source);
    } else if (is_equal) {
        order_add(terms, facts, term.a, 0, term.b, source);
        order_add(terms, facts, term.b, 0, term.a, source);
    } else {
        assume_different(terms, facts, term.a, term.b, source);
        assume_different(terms, facts, term.b, term.a, source);
    }
}

/* Returns false if the operator is not one that says something of its operands. */
static bool assume_operator(struct terms *terms, fact_vec *facts, struct term term, bool truth,
                            struct fact_source source)
{
    bool is_strict = term.number == OP_LESS || term.number == OP_GREATER;
    bool is_rising = (term.number == OP_LESS || term.number == OP_LESS_EQUAL) == truth;
    switch (term.number) {
    case OP_EQUAL:
    case OP_NOT_EQUAL:
        assume_equality(terms, facts, term, (term.number == OP_EQUAL) == truth, source);
        return true;
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_GREATER:
    case OP_GREATER_EQUAL:
        order_add(terms, facts, is_rising ? term.a : term.b, is_strict == truth, is_rising ? term.b : term.a,
                  source);
        return true;
    case OP_BIT_AND:
    case OP_BIT_OR:
        if ((term.number == OP_BIT_AND) == truth) {
            facts_assume(terms, facts, term.a, truth, source);
            facts_assume(terms, facts, term.b, truth, source);
        }
        return true;
    default: return false;
    }
}

void facts_assume(struct terms *terms, fact_vec *facts, term_id condition, bool truth,
                  struct fact_source source)
{
    struct term term = term_at(terms, condition);
    if (term.kind == TERM_OPERATOR && assume_operator(terms, facts, term, truth, source))
        return;
    if (term.kind == TERM_CONVERT && (truth || is_boolean(terms, term_at(terms, term.a))))
        facts_assume(terms, facts, term.a, truth, source);
    if (term.kind == TERM_GET_IF && truth) {
        term_id held = term_make(terms, (struct term){TERM_ALTERNATIVE, term.type, term.a, 0, 0});
        facts_assume(terms, facts, term_operator(terms, OP_EQUAL, held, term_constant(terms, term.number)),
                     true, source);
    }
    meet_premise(terms, facts, condition, truth ? IF_TRUE : IF_FALSE);
    if (truth) {
        assume_different(terms, facts, terms->zero, condition, source);
    } else {
        order_add(terms, facts, condition, 0, terms->zero, source);
        if (!order_holds(terms, facts, terms->zero, 0, condition, NULL))
            order_add(terms, facts, terms->zero, 0, condition, source);
    }
}

/* Whether a boolean is known to have this value. */
static bool has_flag(const struct terms *terms, const fact_vec *facts, term_id flag, bool truth)
{
    return facts_contain(facts, truth ? &(struct fact){FACT_ORDER, terms->zero, flag, .gap = 1}
                                      : &(struct fact){FACT_ORDER, flag, terms->zero, .gap = 0});
}

static bool implies(struct terms *terms, const fact_vec *facts, const struct fact *fact)
{
    if (facts_contain(facts, fact))
        return true;
    if ((fact->premise == IF_TRUE || fact->premise == IF_FALSE) &&
        has_flag(terms, facts, fact->flag, fact->premise == IF_FALSE))
        return true;
    return fact->kind == FACT_ORDER && order_would_hold(terms, facts, fact->a, fact->gap, fact->b);
}

/* What holds on one path only is kept under each flag that tells the two paths apart. */
static void keep_under_flags(struct terms *terms, const fact_vec *own, const fact_vec *other,
                             struct fact fact, fact_vec *common)
{
    if (fact.kind != FACT_ORDER || fact.premise)
        return;
    VEC_EACH (known, other) {
        bool truth = known->a == terms->zero;
        fact.flag = truth ? known->b : known->a;
        fact.premise = truth ? IF_FALSE : IF_TRUE;
        struct term flag = term_at(terms, fact.flag);
        if (flag.kind == TERM_LOAD && is_boolean(terms, flag) && fact.flag != fact.a && fact.flag != fact.b &&
            has_flag(terms, other, fact.flag, truth) && !has_flag(terms, own, fact.flag, truth))
            facts_add(terms, common, fact);
    }
}

bool facts_meet(struct terms *terms, fact_vec *facts, const fact_vec *other, bool may_add)
{
    fact_vec common = {0};
    bool has_changed = false;
    uint32_t next = 0; /* both lists mostly come from one, so their facts are in the same order */
    VEC_EACH (fact, facts) {
        bool is_next = next < other->count && is_same(&other->items[next], fact);
        next += is_next;
        if (is_next || implies(terms, other, fact)) {
            vec_push(&common, *fact);
        } else {
            has_changed = true;
        }
    }
    for (uint32_t i = 0; has_changed && may_add && i < facts->count; i++)
        if (!facts_contain(&common, &facts->items[i]))
            keep_under_flags(terms, facts, other, facts->items[i], &common);
    for (uint32_t i = 0; has_changed && may_add && i < other->count; i++) {
        if (implies(terms, facts, &other->items[i]))
            facts_add(terms, &common, other->items[i]);
        else
            keep_under_flags(terms, other, facts, other->items[i], &common);
    }
    vec_free(facts);
    *facts = common;
    return has_changed;
}

void facts_print(const struct terms *terms, const fact_vec *facts, FILE *stream)
{
    static const char *const premises[] = {
        [IF_TRUE] = " if ", [IF_FALSE] = " unless ", [IF_NOT_NPOS] = " if npos is not "};
    g_autoptr(GString) text = g_string_new(NULL);
    VEC_EACH (fact, facts) {
        g_string_append(text, text->len ? "; " : "");
        term_print(terms, fact->a, text);
        if (fact->gap)
            g_string_append_printf(text, " %+" G_GINT64_FORMAT, fact->gap);
        term_print(terms, fact->b, g_string_append(text, fact->kind == FACT_ORDER ? " <= " : " is "));
        if (fact->premise)
            term_print(terms, fact->flag, g_string_append(text, premises[fact->premise]));
    }
    fputs(text->str, stream);
}
