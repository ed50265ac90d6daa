/* States to the prover the facts that bear on a goal, and what each term in them means. */
#include "analysis/terms/order.h"

#include "analysis/terms/integers.h"
#include "analysis/terms/prover.h"

#include <assert.h>

/* Larger constants stay out of gaps, so no sum of gaps overflows. */
#define LARGEST_NUMBER (INT64_C(1) << 40)

enum bound_side { SIDE_UPPER = 1, SIDE_LOWER = 2, SIDE_BOTH = 3 };

struct involved_term {
    term_id id;
    unsigned wanted, stated; /* sides; the latter, of those that it has by its form */
};

/* A premise's tag is the index of its fact, or NO_ID. */
struct order_query {
    struct terms *terms;
    const fact_vec *facts;
    term_id evaluated[2]; /* the program has computed these, and so their parts */
    struct prover prover;
    VEC(struct involved_term) involved;
    bool is_stated[LIMIT_GUARD_FACTS];
};

static bool is_number(int64_t value)
{
    return value > -LARGEST_NUMBER && value < LARGEST_NUMBER;
}

static bool is_small_constant(struct term term)
{
    return term.kind == TERM_CONSTANT && !term.type && is_number(term.number);
}

static struct interval type_range(const struct terms *terms, type_id id)
{
    const struct gim_type *type = &terms->unit->types[id];
    bool is_unsigned = type->flags & TYPE_IS_UNSIGNED;
    if (type->kind == TYPE_BOOLEAN)
        return (struct interval){0, 1};
    if (!type_is_machine_integer(type))
        return (struct interval){is_unsigned ? 0 : -WIDE_UNBOUNDED, WIDE_UNBOUNDED};
    wide count = (wide)1 << type->precision;
    return is_unsigned ? (struct interval){0, count - 1} : (struct interval){-count / 2, count / 2 - 1};
}

static struct interval range_of(const struct terms *terms, struct term term)
{
    switch (term.kind) {
    case TERM_CONSTANT: {
        wide value = term.type ? (wide)(uint64_t)term.number : term.number;
        return (struct interval){value, value};
    }
    case TERM_SIZE: return (struct interval){0, ORDER_LARGE / 2};
    case TERM_ENGAGED:
    case TERM_COUNT: return (struct interval){0, ORDER_LARGE};
    case TERM_ALTERNATIVE: return (struct interval){0, WIDE_UNBOUNDED};
    case TERM_LOAD:
    case TERM_ADD:
    case TERM_CONVERT:
    case TERM_OPERATOR: return type_range(terms, term.type);
    default: return INTERVAL_ALL;
    }
}

/* Signed overflow is undefined, so such a term stands for the mathematical sum. */
static bool is_signed_sum(const struct terms *terms, struct term term)
{
    return term.kind == TERM_ADD && type_range(terms, term.type).low < 0;
}

static struct interval range_of_unknown(void *context, term_id id)
{
    const struct terms *terms = context;
    struct term term = term_at(terms, id);
    return is_signed_sum(terms, term) ? INTERVAL_ALL : range_of(terms, term);
}

/* a + gap <= b */
static struct inequality inequality_of(const struct terms *terms, term_id a, wide gap, term_id b,
                                       struct addend addends[2])
{
    struct inequality inequality = {addends, 0, -gap};
    const struct addend sides[] = {{a, -1}, {b, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        struct term term = term_at(terms, sides[i].unknown);
        if (term.kind == TERM_CONSTANT)
            inequality.constant += sides[i].coefficient * range_of(terms, term).low;
        else
            addends[inequality.count++] = sides[i];
    }
    return inequality;
}

static void state(struct order_query *query, term_id a, wide gap, term_id b, uint32_t tag)
{
    struct addend addends[2];
    prover_assume(&query->prover, inequality_of(query->terms, a, gap, b, addends), tag);
}

static bool holds_by_ranges(struct terms *terms, term_id a, wide gap, term_id b)
{
    wide most = range_of_unknown(terms, a).high, least = range_of_unknown(terms, b).low;
    return a == b ? gap <= 0 : most < WIDE_UNBOUNDED && least > -WIDE_UNBOUNDED && most + gap <= least;
}

static bool shows(struct order_query *query, term_id a, wide gap, term_id b)
{
    struct addend addends[2];
    query->prover.support.count = 0;
    if (holds_by_ranges(query->terms, a, gap, b))
        return true;
    if (!query->prover.premises.count)
        return false;
    bool holds = prover_shows(&query->prover, inequality_of(query->terms, a, gap, b, addends));
    query->terms->is_spent[BUDGET_PROOF_SIZE] |= query->prover.ran_out;
    return holds;
}

static bool has_form(struct term term)
{
    return term.kind == TERM_ADD || term.kind == TERM_CONVERT ||
           (term.kind == TERM_OPERATOR && (term.number == OP_REMAINDER || term.number == OP_MIN));
}

/* The upper bounds that a term has by its form, with no condition. */
static void state_idioms(struct order_query *query, term_id id)
{
    struct terms *terms = query->terms;
    struct term term = term_at(terms, id), inner = term_at(terms, term.a);
    const struct gim_type *types = terms->unit->types;
    if (term.kind == TERM_OPERATOR && term.number == OP_MIN) {
        state(query, id, 0, term.a, NO_ID);
        state(query, id, 0, term.b, NO_ID);
    }
    /* In `int last = size() - 1`, the conversion undoes the wrapping. */
    if (term.kind == TERM_CONVERT && inner.kind == TERM_ADD && inner.number == -1 &&
        range_of(terms, term).low < 0 && range_of(terms, inner).low == 0 &&
        types[term.type].precision <= types[inner.type].precision)
        state(query, id, 1, inner.a, NO_ID);
    /* `find(...) + 1` is within the size even if nothing is found, since npos + 1 wraps to 0. */
    for (uint32_t i = 0; term.kind == TERM_ADD && term.number == 1 && i < query->facts->count; i++) {
        const struct fact *fact = &query->facts->items[i];
        if (fact->premise == IF_NOT_NPOS && fact->kind == FACT_ORDER && fact->flag == term.a &&
            fact->a == term.a && fact->gap >= 1 && range_of(terms, term_at(terms, fact->b)).low >= 0)
            state(query, id, 0, fact->b, i);
    }
}

/* Returns the sides that were not yet wanted. */
static unsigned want(struct order_query *query, term_id id, unsigned sides)
{
    VEC_EACH (known, &query->involved)
        if (known->id == id) {
            sides &= ~known->wanted;
            known->wanted |= sides;
            return sides;
        }
    vec_push(&query->involved, (struct involved_term){id, sides, 0});
    return sides;
}

/* States the facts that bound a term on these sides, and those that bound the bounds. */
static void involve(struct order_query *query, term_id id, unsigned sides)
{
    struct term term = term_at(query->terms, id);
    sides = term.kind == TERM_CONSTANT || !id ? 0 : want(query, id, sides);
    if (sides & SIDE_UPPER)
        state_idioms(query, id);
    if (sides && has_form(term)) {
        involve(query, term.a, SIDE_BOTH);
        involve(query, term.b, SIDE_BOTH);
    }
    /* The prover prefers later premises, and a report the earliest check. */
    for (uint32_t i = sides ? query->facts->count : 0; i-- > 0;) {
        const struct fact *fact = &query->facts->items[i];
        unsigned side = sides & (fact->a == id ? SIDE_UPPER : fact->b == id ? SIDE_LOWER : 0);
        if (!side || fact->kind != FACT_ORDER || fact->premise)
            continue;
        if (!query->is_stated[i])
            state(query, fact->a, fact->gap, fact->b, i);
        query->is_stated[i] = true;
        involve(query, side == SIDE_UPPER ? fact->b : fact->a, side);
    }
}

/* A remainder that the program has computed had no zero divisor. */
static bool state_remainder(struct order_query *query, term_id id, term_id divisor)
{
    bool is_evaluated = term_contains(query->terms, query->evaluated[0], id) ||
                        term_contains(query->terms, query->evaluated[1], id);
    if (!shows(query, query->terms->zero, !is_evaluated, divisor))
        return false;
    state(query, id, 1, divisor, NO_ID);
    return true;
}

/* A sum or conversion is at most its exact value unless that is below its type, and at least that value
 * unless it is above. Returns true if the bound was stated. */
static bool state_form(struct order_query *query, term_id id, enum bound_side side)
{
    struct terms *terms = query->terms;
    struct term term = term_at(terms, id);
    if (term.kind == TERM_OPERATOR)
        return term.number == OP_REMAINDER && side == SIDE_UPPER && state_remainder(query, id, term.b);
    struct interval range = range_of(terms, term);
    wide step = term.number;
    bool cannot_wrap = is_signed_sum(terms, term) || (side == SIDE_UPPER ? step > 0 : step < 0);
    if (side == SIDE_UPPER && (cannot_wrap || shows(query, terms->zero, range.low - step, term.a)))
        state(query, id, -step, term.a, NO_ID);
    else if (side == SIDE_LOWER && (cannot_wrap || shows(query, term.a, step - range.high, terms->zero)))
        state(query, term.a, step, id, NO_ID);
    else
        return false;
    return true;
}

/* One form's condition may rest on another's bound. Parts mostly come after their wholes. */
static void state_forms(struct order_query *query)
{
    for (bool has_stated = true; has_stated;) {
        has_stated = false;
        for (uint32_t i = query->involved.count; i-- > 0;) {
            struct involved_term *term = &query->involved.items[i];
            unsigned open = has_form(term_at(query->terms, term->id)) ? term->wanted & ~term->stated : 0;
            for (unsigned side = SIDE_UPPER; side <= SIDE_LOWER; side++)
                if (open & side && state_form(query, term->id, side)) {
                    term->stated |= side;
                    has_stated = true;
                }
        }
    }
}

/* Many terms may be below a size, so its lower bounds are stated only if the proof fails without them. */
static bool prove(struct order_query *query, term_id a, wide gap, term_id b)
{
    involve(query, a, SIDE_UPPER);
    state_forms(query);
    if (shows(query, a, gap, b))
        return true;
    uint32_t tried = query->prover.premises.count;
    involve(query, b, SIDE_LOWER);
    state_forms(query);
    return query->prover.premises.count > tried && shows(query, a, gap, b);
}

/* The fact that the proof used to bound b itself; else the first that it used; else NULL. */
static const struct fact *decisive_fact(const struct order_query *query, term_id b)
{
    const struct fact *decisive = NULL;
    VEC_EACH (tag, &query->prover.support) {
        const struct fact *fact = *tag == NO_ID ? NULL : &query->facts->items[*tag];
        if (fact && fact->source.location && (!decisive || (fact->b == b && decisive->b != b)))
            decisive = fact;
    }
    return decisive;
}

static const struct fact *fact_that_says(const fact_vec *facts, term_id a, wide gap, term_id b)
{
    VEC_EACH (fact, facts)
        if (fact->a == a && fact->b == b && fact->gap >= gap && fact->kind == FACT_ORDER && !fact->premise)
            return fact;
    return NULL;
}

static bool follows(struct terms *terms, const fact_vec *facts, term_id a, wide gap, term_id b,
                    bool is_evaluated, struct fact_source *source)
{
    assert(facts->count <= LIMIT_GUARD_FACTS);
    if (!a || !b)
        return false;
    if (holds_by_ranges(terms, a, gap, b))
        return true;
    if (is_small_constant(term_at(terms, a))) {
        gap += term_at(terms, a).number;
        a = terms->zero;
    }
    const struct fact *decisive = fact_that_says(facts, a, gap, b);
    bool holds = decisive != NULL;
    if (!holds) {
        struct order_query query = {terms,
                                    facts,
                                    {is_evaluated ? a : 0, is_evaluated ? b : 0},
                                    .prover = {.range = range_of_unknown, .context = terms}};
        holds = prove(&query, a, gap, b);
        decisive = holds ? decisive_fact(&query, b) : NULL;
        prover_free(&query.prover);
        vec_free(&query.involved);
    }
    if (source && decisive && decisive->source.location)
        *source = decisive->source;
    return holds;
}

bool order_holds(struct terms *terms, const fact_vec *facts, term_id a, int64_t gap, term_id b,
                 struct fact_source *source)
{
    return follows(terms, facts, a, gap, b, true, source);
}

bool order_would_hold(struct terms *terms, const fact_vec *facts, term_id a, int64_t gap, term_id b)
{
    return follows(terms, facts, a, gap, b, false, NULL);
}

/* Whether an addition or conversion gives the mathematical result. */
static bool is_exact(struct terms *terms, const fact_vec *facts, struct term term)
{
    if ((term.kind != TERM_ADD && term.kind != TERM_CONVERT) || !is_number(term.number))
        return false;
    struct interval range = range_of(terms, term);
    return is_signed_sum(terms, term) ||
           ((term.number > 0 ||
             follows(terms, facts, terms->zero, range.low - term.number, term.a, true, NULL)) &&
            (term.number < 0 ||
             follows(terms, facts, term.a, term.number - range.high, terms->zero, true, NULL)));
}

/* Strips constants, exact additions and exact conversions from a term, and adds them to `offset`. */
static term_id base_of(struct terms *terms, const fact_vec *facts, term_id id, int64_t *offset)
{
    for (;; id = term_at(terms, id).a) {
        struct term term = term_at(terms, id);
        if (is_small_constant(term)) {
            *offset += term.number;
            return terms->zero;
        }
        if (!is_exact(terms, facts, term))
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

void order_add(struct terms *terms, fact_vec *facts, term_id a, int64_t gap, term_id b,
               struct fact_source source)
{
    struct term left = term_at(terms, a);
    /* A negative index would have become larger than any size. */
    if (left.kind == TERM_CONVERT && term_at(terms, b).kind == TERM_SIZE && gap >= 0 &&
        range_of(terms, left).low == 0 && range_of(terms, left).high > ORDER_LARGE &&
        range_of(terms, term_at(terms, left.a)).high <= ORDER_LARGE)
        order_add(terms, facts, terms->zero, 0, left.a, source);
    struct fact fact = {FACT_ORDER, a, b, gap, .source = source};
    struct fact simple = reduced(terms, facts, fact);
    facts_add(terms, facts, simple);
    if (simple.a != terms->zero && simple.b != terms->zero)
        facts_add(terms, facts, fact);
}

static void add_size_bounds(struct terms *terms, const fact_vec *facts, struct fact fact, term_id value,
                            term_id limit, fact_vec *bounds)
{
    while (term_at(terms, limit).kind == TERM_ADD || term_at(terms, limit).kind == TERM_CONVERT)
        limit = term_at(terms, limit).a;
    fact.b = limit;
    for (fact.gap = 1; term_at(terms, limit).kind == TERM_SIZE && fact.gap >= 0; fact.gap--)
        if (!facts_contain(bounds, &fact) && order_holds(terms, facts, value, fact.gap, limit, NULL))
            facts_add(terms, bounds, fact);
}

void order_bounds(struct terms *terms, const fact_vec *facts, term_id target, term_id value,
                  struct fact_source source, fact_vec *bounds)
{
    struct fact fact = {FACT_ORDER, target, .source = source};
    add_size_bounds(terms, facts, fact, value, value, bounds);
    VEC_EACH (known, facts)
        if (known->kind == FACT_ORDER && !known->premise)
            add_size_bounds(terms, facts, fact, value, known->b, bounds);
    for (int64_t low = 0; low <= 1 && order_holds(terms, facts, terms->zero, low, value, NULL); low++)
        facts_add(terms, bounds, (struct fact){FACT_ORDER, terms->zero, target, low, .source = source});
    if (range_of(terms, term_at(terms, target)).high > ORDER_LARGE &&
        order_holds(terms, facts, value, -ORDER_LARGE, terms->zero, NULL))
        facts_add(terms, bounds,
                  (struct fact){FACT_ORDER, target, terms->zero, -ORDER_LARGE, .source = source});
    /* A counter's new value cannot be stated in terms of its old one. */
    if (term_contains(terms, value, target))
        return;
    int64_t offset = 0;
    term_id base = base_of(terms, facts, value, &offset);
    facts_add(terms, bounds, (struct fact){FACT_ORDER, target, base, -offset, .source = source});
    facts_add(terms, bounds, (struct fact){FACT_ORDER, base, target, offset, .source = source});
}
