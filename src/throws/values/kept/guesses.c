/* Guesses invariants from the conditions that lead to a throw. A guess is proved only if it rules that out.
 */
#include "throws/values/aside.h"
#include "throws/values/kept/watch.h"

enum {
    MOST_FAILURES = 24,
    NEAR_CONDITIONS = 6,
    MOST_LEAVES = 4,
    SEARCHED_PARTS = 200,
    CONDITION_PARTS = 16,
    LARGEST_BOUND = 1 << 24,
    GUESSES_EACH = 5, /* failure */
};

void kept_table_free(struct kept_table *table)
{
    if (!table)
        return;
    VEC_EACH (kept, &table->all) {
        struct map *maps[] = {&(*kept)->writers, &(*kept)->exempt, &(*kept)->helper_calls,
                              &(*kept)->innocent_functions, &(*kept)->guilty_calls};
        for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
            map_free(maps[i]);
        g_free(*kept);
    }
    vec_free(&table->all);
    terms_free(&table->terms);
    map_free(&table->ids);
    multimap_free(&table->wrapper_users);
    map_free(&table->lent_wrappers);
    g_free(table);
}

void note_named_leaf(struct run *run, term_id leaf, const struct memory_place *place)
{
    if (map_intern(&run->named_leaves, leaf) == run->named_places.count)
        vec_push(&run->named_places, *place);
}

void note_failure(const struct running_call *call, path_id path)
{
    struct run *run = call->frame->run;
    if (path > EMPTY_PATH && call->sighting && is_recording(call->frame) &&
        call->frame->plan->sites.items[call->planned.site].live && run->failed_paths.count < MOST_FAILURES)
        ids_add(&run->failed_paths, path);
}

struct guessing {
    struct run *run;
    kept_vec useful;
    uint32_t tried;

    path_id path; /* to the throw */
    id_vec conditions, leaves;
    uint32_t tried_here;
    bool is_settled;

    struct kept draft;
    term_id base;
};

static void find_leaves(struct guessing *guessing, term_id term, unsigned *left)
{
    struct subject subject;
    term_id parts[MOST_ADDENDS], base;
    if (*left <= 1 || guessing->leaves.count == MOST_LEAVES)
        return;
    --*left;
    if (term_at(&guessing->run->terms, term)->kind == TERM_LEAF &&
        subject_of_leaf(guessing->run, term, &subject, &base))
        ids_add(&guessing->leaves, term);
    for (uint32_t i = 0, count = term_parts(&guessing->run->terms, term, parts); i < count; i++)
        find_leaves(guessing, parts[i], left);
}

/* The nearest conditions come first. */
static void begin_failure(struct guessing *guessing, path_id path)
{
    struct run *run = guessing->run;
    if (!run->values->kept) {
        run->values->kept = g_new0(struct kept_table, 1);
        terms_clear(&run->values->kept->terms);
    }
    guessing->path = path;
    guessing->conditions.count = guessing->leaves.count = guessing->tried_here = 0;
    guessing->is_settled = false;
    unsigned left = SEARCHED_PARTS;
    for (; path > EMPTY_PATH && guessing->conditions.count < NEAR_CONDITIONS && left--;
         path = run->facts.paths.items[path].parent) {
        /* What all runs take is a definition, and no test. */
        if (run->facts.paths.items[path].share >= 1)
            continue;
        vec_push(&guessing->conditions, run->facts.paths.items[path].condition);
        find_leaves(guessing, vec_last(&guessing->conditions), &left);
    }
}

static void guessing_free(struct guessing *guessing)
{
    vec_free(&guessing->useful);
    vec_free(&guessing->conditions);
    vec_free(&guessing->leaves);
}

bool run_wants_invariants(struct run *run)
{
    struct guessing guessing = {.run = run};
    for (uint32_t i = 0; i < run->failed_paths.count && !guessing.leaves.count; i++)
        begin_failure(&guessing, run->failed_paths.items[i]);
    bool wants = guessing.leaves.count;
    guessing_free(&guessing);
    return wants;
}

static term_id draft_subject(void *context, term_id leaf)
{
    struct guessing *guessing = context;
    struct run *run = guessing->run;
    struct kept *draft = &guessing->draft;
    struct subject subject;
    term_id base;
    if (!subject_of_leaf(run, leaf, &subject, &base) ||
        (draft->count &&
         (base != guessing->base || !subjects_are_siblings(run->values, draft->subjects, &subject))))
        return NO_TERM;
    guessing->base = base;
    struct scalar scalar = subject.place.scalar;
    subject.leaf = term_leaf(&run->values->kept->terms,
                             (struct term){.a = subject.name,
                                           .b = (uint32_t)subject.offset,
                                           .c = subject.place.facet,
                                           .number = scalar.width.bits * 2 + scalar.width.is_signed,
                                           .range = term_at(&run->terms, leaf)->range});
    for (uint32_t i = 0; i < draft->count; i++)
        if (draft->subjects[i].leaf == subject.leaf)
            return subject.leaf;
    if (draft->count == MOST_SUBJECTS)
        return NO_TERM;
    draft->subjects[draft->count++] = subject;
    return subject.leaf;
}

static bool may_assume(const struct guessing *guessing, const struct kept *kept)
{
    const struct run *run = guessing->run;
    return kept->is_proved && map_get(&kept->exempt, run->root) == NO_ID &&
           !(kept->is_late && may_run_at_start(run->values, run->root));
}

/* Returns whether it would rule the throw out, as far as that was worth asking. */
static bool guess(struct guessing *guessing, term_id condition)
{
    struct run *run = guessing->run;
    struct kept_table *table = run->values->kept;
    if (guessing->is_settled)
        return false;
    guessing->draft = (struct kept){0};
    term_id drafted = term_import(&table->terms, &run->terms, condition, draft_subject, guessing,
                                  &(unsigned){CONDITION_PARTS});
    if (drafted <= TERM_ONE)
        return false;
    uint32_t id = map_get(&table->ids, drafted);
    if (id == NO_ID && (guessing->tried_here == GUESSES_EACH || guessing->tried == LIMIT_INVARIANT_GUESSES ||
                        !run->values->invariant_steps))
        return false;
    facts_focus(&run->facts, guessing->path);
    if (!facts_imply_readily(&run->facts, term_not(&run->terms, condition)))
        return false;
    if (id == NO_ID) {
        guessing->tried++;
        guessing->tried_here++;
        guessing->draft.condition = drafted;
        id = map_intern(&table->ids, drafted);
        vec_push(&table->all, g_memdup2(&guessing->draft, sizeof guessing->draft));
        uint64_t steps = kept_prove(run->values, vec_last(&table->all));
        run->values->invariant_steps -= MIN(steps, run->values->invariant_steps);
    }
    struct kept *kept = table->all.items[id];
    guessing->is_settled = may_assume(guessing, kept);
    bool is_new = guessing->is_settled;
    VEC_EACH (known, &guessing->useful)
        is_new &= *known != kept;
    if (is_new)
        vec_push(&guessing->useful, kept);
    return true;
}

/* That a value keeps out of the range that it has on the way to the throw. */
static void guess_outside(struct guessing *guessing, term_id value)
{
    struct terms *terms = &guessing->run->terms;
    facts_focus(&guessing->run->facts, guessing->path);
    struct interval range = facts_range(&guessing->run->facts, value);
    if (ABS(range.low) <= LARGEST_BOUND)
        guess(guessing, term_less(terms, value, term_constant(terms, range.low)));
    if (ABS(range.high) <= LARGEST_BOUND)
        guess(guessing, term_less(terms, term_constant(terms, range.high), value));
}

static bool is_number(const struct run *run, term_id leaf)
{
    const struct memory_place *place = &run->named_places.items[map_get(&run->named_leaves, leaf)];
    return place->facet != FACET_KEYS && place->scalar.kind == SCALAR_INTEGER;
}

static void guess_order(struct guessing *guessing, term_id a, term_id b)
{
    struct terms *terms = &guessing->run->terms;
    if (guess(guessing, term_at_most(terms, a, b)))
        guess(guessing, term_equal(terms, a, b));
    guess(guessing, term_less(terms, a, b));
}

static void guess_for_failure(struct guessing *guessing)
{
    struct run *run = guessing->run;
    struct terms *terms = &run->terms;
    const id_vec *conditions = &guessing->conditions;
    guess(guessing, term_not(terms, conditions->items[0]));
    VEC_EACH (a, &guessing->leaves)
        VEC_EACH (b, &guessing->leaves)
            if (a != b && is_number(run, *a) && is_number(run, *b))
                guess_order(guessing, *a, *b);
    for (uint32_t i = 1; i < conditions->count; i++)
        guess(guessing, term_not(terms, term_and(terms, conditions->items[i], conditions->items[0])));
    VEC_EACH (leaf, &guessing->leaves)
        if (is_number(run, *leaf))
            guess_outside(guessing, *leaf);
    if (conditions->count > 1)
        guess(guessing, term_not(terms, conditions->items[1]));
}

struct general run_with_invariants(struct values *values, struct plan *plan)
{
    struct general general = run_on_unknowns(values, plan);
    struct run *run = values->run;
    struct guessing guessing = {.run = run};
    VEC_EACH (path, &run->failed_paths) {
        begin_failure(&guessing, *path);
        if (guessing.leaves.count)
            guess_for_failure(&guessing);
    }
    if (guessing.tried == LIMIT_INVARIANT_GUESSES)
        budget_spent(values->net->monitor, BUDGET_INVARIANT_GUESSES, plan->definition);
    if (guessing.leaves.count && !values->invariant_steps)
        budget_spent(values->net->monitor, BUDGET_INVARIANT_STEPS, plan->definition);
    struct watch watch = {.purpose = WATCH_TO_USE};
    VEC_EACH (kept, &guessing.useful)
        vec_push(&watch.all, (struct watched){.kept = *kept});
    if (watch.all.count) {
        run->watch = &watch;
        struct general better = run_on_unknowns(values, plan);
        run->watch = NULL;
        better.variant = variant_meet(values, plan->definition, better.variant, general.variant);
        general = watch.has_failed ? general : better;
    }
    watch_free(&watch);
    guessing_free(&guessing);
    return general;
}
