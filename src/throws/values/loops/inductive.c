/* Guesses a loop's invariants from its bounds and tests, and drops guesses until a pass keeps all the rest.
 */
#include "throws/values/loops/loops.h"

enum { MOST_GUESSES = 160, TEST_DEPTH = 3, RELATED_VARIABLES = 8, RELATED_SIZES = 6 };

struct guesses {
    struct general_loop *loop;
    struct terms *terms;
    struct map at_entry, at_back; /* the leaves of the head, and what is built on them */
    struct map tried;
    id_vec conditions;
};

static term_id on_entry(struct guesses *guesses, term_id term)
{
    return term_substitute(guesses->terms, term, &guesses->at_entry, guesses->loop->since);
}

/* It must speak of the head's own leaves, and of nothing else that differs between passes. */
static void guess(struct guesses *guesses, term_id condition)
{
    struct general_loop *loop = guesses->loop;
    if (term_at(guesses->terms, condition)->birth <= loop->since || guesses->tried.count >= MOST_GUESSES ||
        loop_runs_out_of_steps(loop))
        return;
    term_id first = on_entry(guesses, condition);
    if (first != TERM_ZERO && term_at(guesses->terms, first)->birth <= loop->since &&
        map_add(&guesses->tried, condition) && facts_imply_readily(&loop->frame->run->facts, first))
        vec_push(&guesses->conditions, condition);
}

static void guess_around(struct guesses *guesses, term_id value, term_id bound, int low, int high)
{
    struct terms *terms = guesses->terms;
    for (int offset = low; offset <= high; offset++) {
        guess(guesses, term_at_most(terms, value, term_offset(terms, bound, offset)));
        guess(guesses, term_at_most(terms, term_offset(terms, bound, offset), value));
    }
}

static void guess_from_test(struct guesses *guesses, term_id condition, unsigned depth)
{
    struct terms *terms = guesses->terms;
    term_id core = term_affine(terms, condition).core;
    struct term test = *term_at(terms, core);
    if (test.birth <= guesses->loop->since)
        return;
    if (test.kind == TERM_AT_LEAST || test.kind == TERM_EQUALS)
        guess_around(guesses, test.a, term_constant(terms, test.number), test.kind == TERM_AT_LEAST ? -1 : 0,
                     0);
    guess(guesses, core);
    guess(guesses, term_not(terms, core));
    if (test.kind != TERM_CHOICE || !depth--)
        return;
    guess_from_test(guesses, test.a, depth);
    guess_from_test(guesses, test.b, depth);
    guess_from_test(guesses, test.c, depth);
}

static bool is_number(const struct carried *carried)
{
    return carried->entry && carried->back && carried->carrying != CARRIED_SAME &&
           carried->place.scalar.kind != SCALAR_OTHER && carried->place.facet != FACET_KEYS;
}

static void guess_bounds(struct guesses *guesses, const struct carried *carried)
{
    struct terms *terms = guesses->terms;
    struct facts *facts = &guesses->loop->frame->run->facts;
    guess_around(guesses, carried->head, carried->entry, 0, 0);
    struct interval first = facts_range(facts, carried->entry);
    struct interval both = interval_hull(first, facts_range(facts, on_entry(guesses, carried->back)));
    const wide lows[] = {first.low, both.low, 0, 1}, highs[] = {first.high, both.high};
    for (size_t i = 0; i < G_N_ELEMENTS(lows); i++)
        guess(guesses, term_at_most(terms, term_constant(terms, lows[i]), carried->head));
    for (size_t i = 0; i < G_N_ELEMENTS(highs) && carried->place.scalar.kind != SCALAR_POINTER; i++)
        guess(guesses, term_at_most(terms, carried->head, term_constant(terms, highs[i])));
}

/* A position in a string may also be "not found". */
static void guess_positions(struct guesses *guesses, const struct carried *carried, const id_vec *sizes)
{
    struct terms *terms = guesses->terms;
    term_id is_missing =
        term_equal(terms, carried->head, term_constant(terms, scalar_range(carried->place.scalar).high));
    for (uint32_t i = 0; i < MIN(sizes->count, RELATED_SIZES); i++)
        for (int offset = -1; offset <= 0; offset++) {
            term_id is_inside =
                term_at_most(terms, carried->head, term_offset(terms, sizes->items[i], offset));
            uint32_t known = guesses->conditions.count;
            guess(guesses, is_inside);
            if (!carried->place.scalar.width.is_signed && carried->unknown &&
                (known == guesses->conditions.count ||
                 term_at(terms, carried->back)->flags & TERM_HOLDS_CHOICE))
                guess(guesses, term_or(terms, is_missing, is_inside));
        }
}

static void guess_all(struct guesses *guesses)
{
    struct general_loop *loop = guesses->loop;
    struct run *run = loop->frame->run;
    id_vec sizes = {0}, numbers = {0};
    for (uint32_t i = loop->first_size; i < run->sizes.count; i++)
        if (term_at(&run->terms, on_entry(guesses, run->sizes.items[i]))->birth <= loop->since)
            ids_add(&sizes, run->sizes.items[i]);
    for (uint32_t i = loop->first_test; i < run->tests.count; i++)
        guess_from_test(guesses, run->tests.items[i], TEST_DEPTH);
    VEC_EACH (carried, &loop->carried) {
        if (!is_number(carried))
            continue;
        if (carried->unknown)
            guess_bounds(guesses, carried);
        if (carried->place.scalar.kind != SCALAR_INTEGER || carried->place.facet || carried->place.bits == 8)
            continue;
        guess_positions(guesses, carried, &sizes);
        for (uint32_t i = 0; i < MIN(numbers.count, RELATED_VARIABLES); i++)
            guess_around(guesses, carried->head, numbers.items[i], 0, 0);
        vec_push(&numbers, carried->head);
    }
    vec_free(&sizes);
    vec_free(&numbers);
}

/* False if the path has ended. */
static bool assume_all(struct facts *facts, const id_vec *conditions)
{
    VEC_EACH (condition, conditions)
        if (!facts_define(facts, *condition))
            return false;
    return true;
}

static void keep_inductive(struct guesses *guesses)
{
    struct general_loop *loop = guesses->loop;
    struct facts *facts = &loop->frame->run->facts;
    id_vec *conditions = &guesses->conditions;
    for (uint32_t known = NO_ID; known != conditions->count;) {
        known = conditions->count;
        facts_focus(facts, loop->back.path);
        if (!assume_all(facts, conditions))
            return;
        conditions->count = 0;
        for (uint32_t i = 0; i < known; i++)
            if (!loop_runs_out_of_steps(loop) &&
                facts_imply_readily(facts, term_substitute(guesses->terms, conditions->items[i],
                                                           &guesses->at_back, loop->since)))
                conditions->items[conditions->count++] = conditions->items[i];
    }
}

void loop_assume_invariants(struct general_loop *loop)
{
    struct run *run = loop->frame->run;
    struct terms *terms = &run->terms;
    struct guesses guesses = {.loop = loop, .terms = terms};
    map_set(&guesses.at_entry, loop->passes, TERM_ZERO);
    map_set(&guesses.at_back, loop->passes, term_offset(terms, loop->passes, 1));
    VEC_EACH (carried, &loop->carried) {
        if (!carried->unknown || !is_number(carried))
            continue;
        term_id fixed = term_subtract(terms, carried->head, carried->unknown);
        map_set(&guesses.at_entry, carried->unknown, term_subtract(terms, carried->entry, fixed));
        map_set(&guesses.at_back, carried->unknown, term_subtract(terms, carried->back, fixed));
    }
    facts_focus(&run->facts, loop->entry.path);
    guess_all(&guesses);
    keep_inductive(&guesses);
    facts_focus(&run->facts, loop->head.path);
    assume_all(&run->facts, &guesses.conditions);
    loop->head.path = facts_path(&run->facts);
    map_free(&guesses.at_entry);
    map_free(&guesses.at_back);
    map_free(&guesses.tried);
    vec_free(&guesses.conditions);
}
