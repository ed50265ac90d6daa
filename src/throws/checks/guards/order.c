#include "throws/checks/guards/order.h"

/* Larger constants are mere symbols, so no sum of gaps overflows. */
#define LARGEST_NUMBER (INT64_C(1) << 40)
#define UNBOUNDED (4 * ORDER_LARGE)

enum { LONGEST_PROOF = 6, MOST_STEPS = 200 };

struct order_range {
    int64_t low, high;
};

struct order_search {
    struct terms *terms;
    const fact_vec *facts;
    unsigned steps;
    struct fact_source source;
};

static bool is_number(int64_t value)
{
    return value > -LARGEST_NUMBER && value < LARGEST_NUMBER;
}

static bool is_small_constant(struct term term)
{
    return term.kind == TERM_CONSTANT && !term.type && is_number(term.number);
}

static struct order_range type_range(const struct terms *terms, uint32_t id)
{
    const struct gim_type *type = &terms->unit->types[id];
    if (type->kind == TYPE_BOOLEAN)
        return (struct order_range){0, 1};
    bool is_narrow = type->precision && type->precision <= 32;
    int64_t count = is_narrow ? INT64_C(1) << type->precision : 0;
    if (type->flags & TYPE_IS_UNSIGNED)
        return (struct order_range){0, is_narrow ? count - 1 : UNBOUNDED};
    return is_narrow ? (struct order_range){-count / 2, count / 2 - 1}
                     : (struct order_range){-UNBOUNDED, UNBOUNDED};
}

static struct order_range range_of(const struct terms *terms, struct term term)
{
    switch (term.kind) {
    case TERM_CONSTANT:
        return is_small_constant(term) ? (struct order_range){term.number, term.number}
                                       : type_range(terms, term.type);
    case TERM_SIZE: return (struct order_range){0, ORDER_LARGE / 2};
    case TERM_ENGAGED:
    case TERM_COUNT: return (struct order_range){0, ORDER_LARGE};
    case TERM_ALTERNATIVE: return (struct order_range){0, UNBOUNDED};
    case TERM_LOAD:
    case TERM_ADD:
    case TERM_CONVERT:
    case TERM_OPERATOR: return type_range(terms, term.type);
    default: return type_range(terms, 0);
    }
}

static bool follows(struct order_search *search, uint32_t a, int64_t gap, uint32_t b, unsigned depth);

static bool is_at_least(struct order_search *search, uint32_t id, int64_t low, unsigned depth)
{
    struct fact_source source = search->source;
    bool holds = follows(search, search->terms->zero, low, id, depth);
    search->source = source;
    return holds;
}

static bool is_at_most(struct order_search *search, uint32_t id, int64_t high, unsigned depth)
{
    return follows(search, id, -MIN(high, 2 * ORDER_LARGE), search->terms->zero, depth);
}

/* Whether an addition or conversion gives the mathematical result. Signed overflow is undefined. */
static bool is_exact(struct order_search *search, struct term term, unsigned depth)
{
    struct order_range range = type_range(search->terms, term.type);
    if (term.kind == TERM_ADD)
        return is_number(term.number) &&
               (range.low < 0 ||
                (term.number < 0 ? is_at_least(search, term.a, -term.number, depth)
                                 : is_at_most(search, term.a, range.high - term.number, depth)));
    return term.kind == TERM_CONVERT && is_at_least(search, term.a, MAX(range.low, -ORDER_LARGE), depth) &&
           is_at_most(search, term.a, range.high, depth);
}

/* Tries the upper bounds that a term has by its form. */
static bool follows_from_form(struct order_search *search, struct term term, int64_t gap, uint32_t b,
                              unsigned depth)
{
    struct term inner = term_at(search->terms, term.a);
    const struct gim_type *types = search->terms->unit->types;
    if (term.kind == TERM_ADD && is_number(term.number))
        return (term.number > 0 || is_exact(search, term, depth)) &&
               follows(search, term.a, gap + term.number, b, depth);
    if (term.kind == TERM_CONVERT) {
        /* In `int last = size() - 1`, the conversion undoes the wrapping. */
        struct order_range range = type_range(search->terms, term.type);
        if (inner.kind == TERM_ADD && inner.number == -1 && range.low < 0 &&
            types[term.type].precision <= types[inner.type].precision &&
            range_of(search->terms, inner).low == 0)
            return follows(search, inner.a, gap - 1, b, depth);
        return is_at_least(search, term.a, MAX(range.low, -ORDER_LARGE), depth) &&
               follows(search, term.a, gap, b, depth);
    }
    if (term.kind == TERM_OPERATOR && term.number == OP_REMAINDER)
        return is_at_least(search, term.b, 0, depth) && follows(search, term.b, gap - 1, b, depth);
    return term.kind == TERM_OPERATOR && term.number == OP_MIN &&
           (follows(search, term.a, gap, b, depth) || follows(search, term.b, gap, b, depth));
}

/* `find(...) + 1` is within the size even if nothing is found, since npos + 1 wraps to 0. */
static bool is_just_past_match(struct order_search *search, struct term term, uint32_t size)
{
    if (term.kind != TERM_ADD || term.number != 1)
        return false;
    VEC_EACH (fact, search->facts)
        if (fact->premise == IF_NOT_NPOS && fact->kind == FACT_ORDER && fact->flag == term.a &&
            fact->a == term.a && fact->b == size && fact->gap >= 1) {
            search->source = fact->source;
            return true;
        }
    return false;
}

static bool follows(struct order_search *search, uint32_t a, int64_t gap, uint32_t b, unsigned depth)
{
    struct terms *terms = search->terms;
    struct term left = term_at(terms, a);
    struct term right = term_at(terms, b);
    struct order_range low = range_of(terms, left);
    struct order_range high = range_of(terms, right);
    if (a == b)
        return gap <= 0;
    if (low.high < UNBOUNDED && high.low > -UNBOUNDED && low.high + gap <= high.low)
        return true;
    if (gap <= 0 && is_just_past_match(search, left, b))
        return true;
    if (low.low == low.high && a != terms->zero)
        return follows(search, terms->zero, gap + low.low, b, depth);
    if (depth == 0 || search->steps++ > MOST_STEPS)
        return false;
    /* Nearly every term has a lower bound, so a search from zero goes backwards from its goal. */
    bool is_backward = a == terms->zero;
    for (unsigned rest = 0; rest < depth; rest += MAX(depth - 1, 1))
        VEC_EACH (fact, search->facts) {
            if (fact->kind != FACT_ORDER || fact->premise || (is_backward ? fact->b != b : fact->a != a))
                continue;
            if (is_backward ? follows(search, a, gap - fact->gap, fact->a, rest)
                            : follows(search, fact->b, gap - fact->gap, b, rest)) {
                if (is_backward || !search->source.location)
                    search->source = fact->source;
                return true;
            }
        }
    return follows_from_form(search, left, gap, b, depth - 1) ||
           (is_exact(search, right, depth - 1) && follows(search, a, gap - right.number, right.a, depth - 1));
}

bool order_holds(struct terms *terms, const fact_vec *facts, uint32_t a, int64_t gap, uint32_t b,
                 struct fact_source *source)
{
    struct order_search search = {terms, facts, 0, {0}};
    bool holds = a && b && follows(&search, a, gap, b, LONGEST_PROOF);
    if (holds && source && search.source.location)
        *source = search.source;
    return holds;
}

/* Strips constants, exact additions and exact conversions from a term, and adds them to `offset`. */
static uint32_t base_of(struct terms *terms, const fact_vec *facts, uint32_t id, int64_t *offset)
{
    for (;; id = term_at(terms, id).a) {
        struct term term = term_at(terms, id);
        if (is_small_constant(term)) {
            *offset += term.number;
            return terms->zero;
        }
        if (!is_exact(&(struct order_search){terms, facts, 0, {0}}, term, LONGEST_PROOF))
            return id;
        *offset += term.number;
    }
}

static struct fact reduced(struct terms *terms, const fact_vec *facts, struct fact fact)
{
    int64_t offset = 0;
    fact.a = base_of(terms, facts, fact.a, &fact.gap);
    fact.b = base_of(terms, facts, fact.b, &offset);
    fact.gap -= offset;
    return fact;
}

void order_add(struct terms *terms, fact_vec *facts, uint32_t a, int64_t gap, uint32_t b,
               struct fact_source source)
{
    struct term left = term_at(terms, a);
    /* A negative index would have become larger than any size. */
    if (left.kind == TERM_CONVERT && term_at(terms, b).kind == TERM_SIZE && gap >= 0 &&
        range_of(terms, left).low == 0 && range_of(terms, left).high == UNBOUNDED &&
        range_of(terms, term_at(terms, left.a)).high < UNBOUNDED)
        order_add(terms, facts, terms->zero, 0, left.a, source);
    struct fact fact = {FACT_ORDER, a, b, gap, .source = source};
    struct fact simple = reduced(terms, facts, fact);
    facts_add(facts, simple);
    if (simple.a != terms->zero && simple.b != terms->zero)
        facts_add(facts, fact);
}

static void add_size_bounds(struct terms *terms, const fact_vec *facts, struct fact fact, uint32_t value,
                            uint32_t limit, fact_vec *bounds)
{
    while (term_at(terms, limit).kind == TERM_ADD || term_at(terms, limit).kind == TERM_CONVERT)
        limit = term_at(terms, limit).a;
    fact.b = limit;
    for (fact.gap = 1; term_at(terms, limit).kind == TERM_SIZE && fact.gap >= 0; fact.gap--)
        if (!facts_contain(bounds, &fact) && order_holds(terms, facts, value, fact.gap, limit, NULL))
            facts_add(bounds, fact);
}

void order_bounds(struct terms *terms, const fact_vec *facts, uint32_t target, uint32_t value,
                  struct fact_source source, fact_vec *bounds)
{
    struct fact fact = {FACT_ORDER, target, .source = source};
    add_size_bounds(terms, facts, fact, value, value, bounds);
    VEC_EACH (known, facts)
        if (known->kind == FACT_ORDER && !known->premise)
            add_size_bounds(terms, facts, fact, value, known->b, bounds);
    for (int64_t low = 0; low <= 1 && order_holds(terms, facts, terms->zero, low, value, NULL); low++)
        facts_add(bounds, (struct fact){FACT_ORDER, terms->zero, target, low, .source = source});
    if (range_of(terms, term_at(terms, target)).high == UNBOUNDED &&
        order_holds(terms, facts, value, -ORDER_LARGE, terms->zero, NULL))
        facts_add(bounds, (struct fact){FACT_ORDER, target, terms->zero, -ORDER_LARGE, .source = source});
    /* A counter's new value cannot be stated in terms of its old one. */
    if (term_replace(terms, value, target, terms->zero) != value)
        return;
    int64_t offset = 0;
    uint32_t base = base_of(terms, facts, value, &offset);
    facts_add(bounds, (struct fact){FACT_ORDER, target, base, -offset, .source = source});
    facts_add(bounds, (struct fact){FACT_ORDER, base, target, offset, .source = source});
}
