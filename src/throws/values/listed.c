/* Where the whole program shows all the values that something can have, it is a choice between them. A range
 * has no holes, and tells nothing of a function or a text. */
#include "throws/values/run.h"

enum { MOST_CHOICES = 16, LEAF_OF_LIST = -4 };

static bool is_worth_listing(struct possible_values possible, struct scalar scalar)
{
    if (!possible.is_known || !possible.count || possible.count > MOST_CHOICES)
        return false;
    /* A choice of null or of a negative number would count as a visible way to a bad value, though this list
     * knows nothing of the order of events. */
    if (scalar.kind == SCALAR_POINTER)
        return possible.low > 0;
    return scalar.kind == SCALAR_INTEGER && possible.low >= 0 && possible.high <= INT32_MAX &&
           possible.high - possible.low >= possible.count;
}

/* NO_TERM if it is not of the kind that is expected. */
static term_id term_of_item(struct run *run, struct possible_value item, bool is_pointer)
{
    if ((item.kind != POSSIBLE_INTEGER) != is_pointer)
        return NO_TERM;
    if (item.kind == POSSIBLE_INTEGER)
        return term_constant(&run->terms, item.integer);
    if (item.kind == POSSIBLE_LITERAL)
        return memory_literal(&run->memory, item.unit, item.literal);
    const struct symbol *function = &run->values->linkage->symbols.items[item.function];
    return memory_static(&run->memory, function->unit, function->decl);
}

/* Each entry is for the selectors from its own bound up to the next. */
static term_id chosen(struct terms *terms, term_id selector, const term_id *bounds, const term_id *entries,
                      uint32_t count)
{
    uint32_t half = count / 2;
    if (!half)
        return entries[0];
    term_id below = chosen(terms, selector, bounds, entries, half);
    return term_choice(terms, term_at_most(terms, bounds[half], selector),
                       chosen(terms, selector, bounds + half, entries + half, count - half), below);
}

term_id value_as_listed(struct run *run, term_id unknown, struct possible_values possible,
                        struct scalar scalar)
{
    struct terms *terms = &run->terms;
    if (!is_worth_listing(possible, scalar) || term_at(terms, unknown)->kind != TERM_LEAF)
        return unknown;
    bool is_pointer = scalar.kind == SCALAR_POINTER;
    term_id bounds[MOST_CHOICES], entries[MOST_CHOICES];
    for (uint32_t i = 0; i < possible.count; i++) {
        term_id entry = term_of_item(run, possible.items[i], is_pointer);
        if (!entry)
            return unknown;
        uint32_t at = i;
        for (; !is_pointer && at && term_at(terms, entries[at - 1])->number > possible.items[i].integer; at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
        bounds[i] = term_constant(terms, i);
    }
    if (!is_pointer)
        return chosen(terms, unknown, entries, entries, possible.count);
    term_id selector = term_leaf(terms, (struct term){.a = unknown,
                                                      .number = LEAF_OF_LIST,
                                                      .birth = term_at(terms, unknown)->birth,
                                                      .range = {0, possible.count - 1}});
    return chosen(terms, selector, bounds, entries, possible.count);
}
