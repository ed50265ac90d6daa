#include "analysis/terms/terms.h"

#include "graph/print/parts.h"

#include <assert.h>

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

term_id term_make(struct terms *terms, struct term term)
{
    /* So a term is younger than its parts. */
    assert(term.a < terms->all.count && term.b < terms->all.count);
    bool needs_b = term.kind == TERM_ITEM || term.kind == TERM_OPERATOR || term.kind == TERM_COUNT ||
                   term.kind == TERM_FIND || term.kind == TERM_ELEMENT;
    unsigned depth = 1U + MAX(terms->depths.items[term.a], terms->depths.items[term.b]);
    if ((term.kind > TERM_VARIABLE && !term.a) || (needs_b && !term.b))
        return 0;
    if (depth > LIMIT_TERM_DEPTH) {
        terms->is_spent[BUDGET_TERM_DEPTH] = true;
        return 0;
    }
    term.type = type_resolved_id(terms->unit, term.type);
    uint64_t hash = (map_pair(term.a, term.b) * 1000003 + (uint64_t)term.number) * 31 + term.kind;
    MULTIMAP_EACH (at, &terms->by_hash, hash) {
        term_id id = multimap_value(&terms->by_hash, at);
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

term_id term_constant(struct terms *terms, int64_t value)
{
    return term_make(terms, (struct term){TERM_CONSTANT, .number = value});
}

term_id term_operator(struct terms *terms, enum gim_op op, term_id a, term_id b)
{
    return term_make(terms, (struct term){TERM_OPERATOR, 0, a, b, op});
}

term_id term_replace(struct terms *terms, term_id id, term_id old, term_id new)
{
    if (id <= old)
        return id == old ? new : id;
    struct term term = term_at(terms, id);
    term.a = term_replace(terms, term.a, old, new);
    term.b = term_replace(terms, term.b, old, new);
    return term_make(terms, term);
}

bool term_contains(const struct terms *terms, term_id whole, term_id part)
{
    if (whole <= part)
        return whole == part;
    struct term term = term_at(terms, whole);
    return term_contains(terms, term.a, part) || term_contains(terms, term.b, part);
}

static void print_applied(const struct terms *terms, const char *name, struct term term, GString *text)
{
    g_string_append_printf(text, "%s(", name);
    term_print(terms, term.a, text);
    if (term.b) {
        g_string_append(text, ", ");
        term_print(terms, term.b, text);
    }
    if (term.kind == TERM_ADD || term.kind == TERM_GET_IF)
        g_string_append_printf(text, ", %" G_GINT64_FORMAT, term.number);
    if (term.kind == TERM_FIELD)
        g_string_append_printf(text, ", %s",
                               unit_string(terms->unit, terms->unit->members[term.number].name));
    g_string_append_c(text, ')');
}

void term_print(const struct terms *terms, term_id id, GString *text)
{
    static const char *const names[] = {[TERM_FIELD] = "field",     [TERM_ITEM] = "item",
                                        [TERM_ADD] = "+",           [TERM_CONVERT] = "convert",
                                        [TERM_PAIR] = "pair",       [TERM_LOAD] = "load",
                                        [TERM_TEXT] = "text",       [TERM_SIZE] = "size",
                                        [TERM_ENGAGED] = "engaged", [TERM_ALTERNATIVE] = "alternative",
                                        [TERM_GET_IF] = "get_if",   [TERM_COUNT] = "count",
                                        [TERM_FIND] = "find",       [TERM_END] = "end",
                                        [TERM_ELEMENT] = "element"};
    struct term term = term_at(terms, id);
    if (term.kind == TERM_UNKNOWN) {
        g_string_append_c(text, '?');
    } else if (term.kind == TERM_CONSTANT) {
        g_string_append_printf(text, term.type ? "%" G_GUINT64_FORMAT : "%" G_GINT64_FORMAT, term.number);
    } else if (term.kind == TERM_LITERAL) {
        g_string_append_c(text, '"');
        string_print(terms->unit, (string_id)term.number, text);
        g_string_append_c(text, '"');
    } else if (term.kind == TERM_VARIABLE) {
        decl_print(terms->unit, (decl_id)term.number, g_string_append_c(text, '&'));
    } else if (term.kind == TERM_LOAD && term_at(terms, term.a).kind == TERM_VARIABLE) {
        decl_print(terms->unit, (decl_id)term_at(terms, term.a).number, text);
    } else {
        print_applied(terms, term.kind == TERM_OPERATOR ? op_table[term.number].spelling : names[term.kind],
                      term, text);
    }
}
