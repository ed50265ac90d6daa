#include "throws/checks/guards/terms.h"

enum { DEEPEST_TERM = 14 };

void terms_init(struct terms *terms, const struct unit *unit)
{
    *terms = (struct terms){.unit = unit};
    vec_push(&terms->all, (struct term){0});
    vec_push(&terms->depths, 0);
    terms->zero = term_constant(terms, 0);
}

void terms_free(struct terms *terms)
{
    vec_free(&terms->all);
    vec_free(&terms->depths);
    multimap_free(&terms->by_hash);
}

uint32_t term_make(struct terms *terms, struct term term)
{
    bool needs_b = term.kind == TERM_ITEM || term.kind == TERM_OPERATOR || term.kind == TERM_COUNT ||
                   term.kind == TERM_FIND || term.kind == TERM_ELEMENT;
    unsigned depth = 1U + MAX(terms->depths.items[term.a], terms->depths.items[term.b]);
    if ((term.kind > TERM_VARIABLE && !term.a) || (needs_b && !term.b) || depth > DEEPEST_TERM)
        return 0;
    term.type = type_resolved_id(terms->unit, term.type);
    uint64_t hash = (map_pair(term.a, term.b) * 1000003 + (uint64_t)term.number) * 31 + term.kind;
    MULTIMAP_EACH (at, &terms->by_hash, hash) {
        uint32_t id = multimap_value(&terms->by_hash, at);
        struct term known = term_at(terms, id);
        if (known.kind == term.kind && known.type == term.type && known.a == term.a && known.b == term.b &&
            known.number == term.number)
            return id;
    }
    multimap_add(&terms->by_hash, hash, terms->all.count);
    vec_push(&terms->all, term);
    vec_push(&terms->depths, (uint8_t)depth);
    return terms->all.count - 1;
}

uint32_t term_constant(struct terms *terms, int64_t value)
{
    return term_make(terms, (struct term){TERM_CONSTANT, .number = value});
}

uint32_t term_operator(struct terms *terms, enum gim_op op, uint32_t a, uint32_t b)
{
    return term_make(terms, (struct term){TERM_OPERATOR, 0, a, b, op});
}

uint32_t term_replace(struct terms *terms, uint32_t id, uint32_t old, uint32_t new)
{
    /* A term is younger than its parts. */
    if (id <= old)
        return id == old ? new : id;
    struct term term = term_at(terms, id);
    term.a = term_replace(terms, term.a, old, new);
    term.b = term_replace(terms, term.b, old, new);
    return term_make(terms, term);
}
