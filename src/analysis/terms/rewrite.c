/* Terms turned into other terms, and into text. */
#include "analysis/terms/terms.h"
#include "graph/unit.h"

#include <inttypes.h>

enum { PRINTED_DEPTH = 8 };

static term_id rebuilt(struct terms *terms, const struct terms *from, term_id id, const term_id *parts)
{
    struct term term = *term_at(from, id);
    term_id sum = TERM_ZERO;
    switch ((enum term_kind)term.kind) {
    case TERM_SCALED: return term_add_scaled(terms, term_constant(terms, term.number), parts[0], term.scale);
    case TERM_SUM:
        for (uint32_t i = 0; i < term.b; i++)
            sum = term_add_scaled(terms, sum, parts[i], from->addends.items[term.a + i].coefficient);
        return sum;
    case TERM_CHOICE: return term_choice(terms, term_truth(terms, parts[0]), parts[1], parts[2]);
    case TERM_AT_LEAST: return term_at_most(terms, term_constant(terms, term.number), parts[0]);
    case TERM_EQUALS: return term_equal(terms, parts[0], term_constant(terms, term.number));
    case TERM_WRAPPED: return term_wrapped(terms, parts[0], term.width);
    case TERM_OPERATOR:
        return term.op == OP_HAS_KEY  ? term_has_key(terms, parts[0], parts[1])
               : term.op == OP_OPAQUE ? term_add_scaled(terms, parts[0], parts[1], term.number)
                                      : term_operator(terms, term.op, parts[0], parts[1], term.range);
    default: return id;
    }
}

/* NO_ID if it is still to be rebuilt. */
static term_id replacement(const struct terms *terms, term_id id, const struct map *replacements,
                           uint32_t since)
{
    return term_at(terms, id)->birth <= since ? id : map_get(replacements, id);
}

/* A term may be as deep as a function is long, so this does not recurse. */
term_id term_substitute(struct terms *terms, term_id id, struct map *replacements, uint32_t since)
{
    id_vec waiting = {0};
    if (replacement(terms, id, replacements, since) == NO_ID)
        vec_push(&waiting, id);
    while (waiting.count) {
        term_id next = vec_last(&waiting), parts[MOST_ADDENDS] = {0};
        uint32_t depth = waiting.count;
        for (uint32_t i = term_parts(terms, next, parts); i-- > 0 && waiting.count == depth;) {
            term_id part = parts[i];
            parts[i] = replacement(terms, part, replacements, since);
            if (parts[i] == NO_ID)
                vec_push(&waiting, part);
        }
        if (waiting.count == depth)
            map_set(replacements, vec_pop(&waiting), rebuilt(terms, terms, next, parts));
    }
    vec_free(&waiting);
    return replacement(terms, id, replacements, since);
}

term_id term_import(struct terms *to, const struct terms *from, term_id id, import_leaf *leaf, void *context,
                    unsigned *left)
{
    const struct term *term = term_at(from, id);
    if (term->kind == TERM_CONSTANT)
        return term_constant(to, term->number);
    if (term->kind == TERM_LEAF)
        return leaf(context, id);
    /* The range of any other operator may hold on one path only. */
    if (!*left || (term->kind == TERM_OPERATOR && term->op != OP_HAS_KEY && term->op != OP_TUPLE))
        return NO_TERM;
    --*left;
    term_id parts[MOST_ADDENDS] = {0};
    for (uint32_t i = term_parts(from, id, parts); i-- > 0;) {
        parts[i] = term_import(to, from, parts[i], leaf, context, left);
        if (!parts[i])
            return NO_TERM;
    }
    return rebuilt(to, from, id, parts);
}

static void print_number(wide number, FILE *stream)
{
    if (ABS(number) > UINT64_MAX)
        fprintf(stream, "%.0Lf", (long double)number);
    else
        fprintf(stream, "%s%" PRIu64, number < 0 ? "-" : "", (uint64_t)ABS(number));
}

static void print_at(const struct terms *terms, term_id id, unsigned depth, FILE *stream);

static void print_sum(const struct terms *terms, term_id id, unsigned depth, FILE *stream)
{
    struct linear_form form;
    term_spread(terms, id, &form);
    for (uint32_t i = 0; i < form.count; i++) {
        int64_t coefficient = form.addends[i].coefficient;
        fputs(coefficient < 0 ? (i ? " - " : "-") : i ? " + " : "", stream);
        if (ABS(coefficient) != 1)
            fprintf(stream, "%" PRId64 " * ", ABS(coefficient));
        print_at(terms, form.addends[i].unknown, depth, stream);
    }
    if (form.constant) {
        fputs(form.constant < 0 ? " - " : " + ", stream);
        print_number(ABS(form.constant), stream);
    }
}

static const char *spelling_of(unsigned op)
{
    static const char *const own[] = {"has", "with", "without", "and", "paired-with", "place-of"};
    return op < GIM_OP_COUNT ? op_table[op].spelling : own[op - GIM_OP_COUNT];
}

static void print_at(const struct terms *terms, term_id id, unsigned depth, FILE *stream)
{
    const struct term *term = term_at(terms, id);
    if (term->kind == TERM_CONSTANT) {
        print_number(term->number, stream);
        return;
    }
    if (term->kind == TERM_LEAF || !depth--) {
        fprintf(stream, "%s%u", term->flags & TERM_IS_OBJECT ? "&object" : "value", id);
        return;
    }
    if (term->kind == TERM_WRAPPED)
        fprintf(stream, "%sint%u", term->width.is_signed ? "" : "u", term->width.bits);
    fputc('(', stream);
    if (term->kind == TERM_SCALED || term->kind == TERM_SUM)
        print_sum(terms, id, depth, stream);
    else
        print_at(terms, term->a, depth, stream);
    if (term->kind == TERM_AT_LEAST || term->kind == TERM_EQUALS) {
        fputs(term->kind == TERM_EQUALS ? " == " : " >= ", stream);
        print_number(term->number, stream);
    } else if (term->kind == TERM_CHOICE || term->kind == TERM_OPERATOR) {
        fprintf(stream, " %s ", term->kind == TERM_CHOICE ? "?" : spelling_of(term->op));
        print_at(terms, term->b, depth, stream);
    }
    if (term->kind == TERM_CHOICE) {
        fputs(" : ", stream);
        print_at(terms, term->c, depth, stream);
    }
    fputc(')', stream);
}

void term_print(const struct terms *terms, term_id id, FILE *stream)
{
    print_at(terms, id, PRINTED_DEPTH, stream);
}
