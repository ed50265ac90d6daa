/* Decides a site's shape and type from its size and its use. */
#include "allocs/analysis.h"

bool types_agree(struct c_types *types, c_type_id sized, c_type_id used)
{
    const struct c_type *a = c_type(types, sized);
    const struct c_type *b = c_type(types, used);
    enum gim_type_kind kinds[] = {c_type_kind(types, sized), c_type_kind(types, used)};
    for (size_t i = 0; i < 2; i++)
        kinds[i] = kinds[i] == TYPE_ENUM ? TYPE_INTEGER : kinds[i];
    /* Pointers are all of one size, and a sign changes none. */
    if (kinds[0] == kinds[1] && (kinds[0] == TYPE_POINTER || kinds[0] == TYPE_INTEGER) &&
        a->bytes == b->bytes)
        return true;
    if (kinds[1] == TYPE_ARRAY)
        return types_agree(types, c_type_innermost(types, sized), c_type_innermost(types, used));
    return c_type_is_byte(types, used) || c_type_starts_with(types, sized, used) ||
           c_type_extends(types, sized, used) ||
           (kinds[1] == TYPE_UNION && c_type_starts_with(types, used, sized));
}

static void add_to_part(struct site_part *part, const struct size_term *term, int64_t count)
{
    part->varies |= term->atom != 0;
    part->is_offset |= term->offset >= 0;
    part->count += term->atom ? 0 : count;
}

static void gather_parts(struct c_types *types, struct evidence *evidence)
{
    const struct size *size = &evidence->size;
    for (uint32_t i = 0; i < size->count; i++) {
        const struct size_term *term = &size->terms[i];
        /* Characters among other things are just bytes, and so is what is taken off. */
        bool is_bytes = c_type_is_byte(types, c_type_innermost(types, term->unit)) && size->count > 1 &&
                        size->tag == TAG_INVALID;
        if (!term->unit || is_bytes) {
            add_to_part(&evidence->bytes, term, term_bytes(types, term));
            continue;
        }
        uint32_t k = 0;
        while (k < evidence->part_count && evidence->parts[k].type != term->unit)
            k++;
        if (k == evidence->part_count)
            evidence->parts[evidence->part_count++] =
                (struct site_part){.type = term->unit, .spelling = term->spelling};
        add_to_part(&evidence->parts[k], term, term->coefficient);
    }
    uint32_t kept = 0;
    for (uint32_t k = 0; k < evidence->part_count; k++) {
        const struct site_part *part = &evidence->parts[k];
        if (part->varies || part->count > 0)
            evidence->parts[kept++] = *part;
        else
            evidence->bytes.count += part->count * c_type(types, part->type)->bytes;
    }
    evidence->part_count = kept;
}

static bool is_header(const struct site_part *part)
{
    return part->is_offset || (!part->varies && part->count == 1);
}

static int rank_of_use(struct c_types *types, const struct evidence *evidence, const struct use *use)
{
    bool agrees = false;
    for (uint32_t k = 0; k < evidence->part_count; k++)
        agrees |= types_agree(types, evidence->parts[k].type, use->type);
    if (c_type_is_byte(types, use->type))
        return 1 + use->is_certain;
    return agrees ? 5 : use->is_certain ? 4 : 0;
}

/* A use that is not certain counts only where all of them agree. */
static const struct use *choose_use(struct c_types *types, const struct evidence *evidence)
{
    const struct use *best = NULL;
    bool is_unanimous = true;
    VEC_EACH (use, &evidence->uses.types) {
        is_unanimous &= use->type == evidence->uses.types.items[0].type;
        if (!best || rank_of_use(types, evidence, use) > rank_of_use(types, evidence, best))
            best = use;
    }
    return best && (best->is_certain || is_unanimous || rank_of_use(types, evidence, best) == 5) ? best
                                                                                                 : NULL;
}

bool is_viewed_as_words(struct c_types *types, const struct evidence *evidence)
{
    const struct use *first = evidence->uses.types.items;
    return evidence->use && first->is_certain && c_type_is_byte(types, first->type) &&
           c_type_kind(types, evidence->use->type) == TYPE_INTEGER &&
           (!evidence->head || c_type_is_byte(types, c_type_innermost(types, evidence->head->type)));
}

/* Whether a scalar's sizeof only helps to count bytes: the digits of a number, or the words of an arena. */
static bool is_plain_number(struct c_types *types, const struct evidence *evidence)
{
    const struct site_part *head = evidence->head;
    const struct use *use = evidence->use;
    enum gim_type_kind kind = c_type_kind(types, head->type);
    if (!use || evidence->part_count > 1 || c_type_is_byte(types, head->type) ||
        (kind != TYPE_INTEGER && kind != TYPE_POINTER))
        return false;
    if (c_type_is_byte(types, use->type))
        return use->is_certain &&
               (evidence->uses.is_text || (!head->varies && head->count > 1 && evidence->bytes.count > 0));
    return c_type_is_record(types, use->type) && !evidence->uses.is_subscripted && !head->varies &&
           head->count > 1 && evidence->size.has_value &&
           evidence->size.value >= c_type(types, use->type)->bytes &&
           !(kind == TYPE_POINTER && c_type_is_record(types, c_type_target(types, head->type)));
}

static int rank_of_head(struct c_types *types, const struct evidence *evidence, const struct site_part *part)
{
    const struct use *use = evidence->use;
    bool is_used = use && !c_type_is_byte(types, use->type) && types_agree(types, part->type, use->type);
    return 4 * is_used + 2 * (is_header(part) && c_type_is_record(types, part->type)) + is_header(part);
}

static void set_type(struct allocs_analysis *analysis, struct allocation_site *site, enum shape shape,
                     c_type_id type, const char *spelling)
{
    site->shape = shape;
    site->type = c_type(&analysis->code.types, type)->name;
    site->spelling = spelling;
}

static void shape_from_use(struct allocs_analysis *analysis, const struct evidence *evidence,
                           struct allocation_site *site)
{
    struct c_types *types = &analysis->code.types;
    const struct use *use = evidence->use;
    const struct size *size = &evidence->size;
    if (!use) {
        if (size->counts_characters && !evidence->is_in_doubt)
            *site = (struct allocation_site){site->location,
                                             site->ordinal,
                                             site->function,
                                             site->allocator,
                                             site->tag,
                                             SHAPE_ARRAY,
                                             "char",
                                             "char",
                                             "the size counts characters",
                                             {0},
                                             0};
        return;
    }
    if (is_viewed_as_words(types, evidence) && (evidence->uses.has_byte_steps || evidence->uses.is_text))
        use = evidence->uses.types.items;
    int64_t each = c_type(types, use->type)->bytes;
    bool is_multiple = each > 0;
    for (uint32_t i = 0; i < size->count && is_multiple; i++)
        is_multiple = term_bytes(types, &size->terms[i]) % each == 0;
    enum shape shape = SHAPE_ARRAY;
    if (size->has_value && size->value <= each)
        shape = SHAPE_OBJECT;
    else if (c_type_is_record(types, use->type) &&
             (c_type_tail(types, use->type) ||
              ((!is_multiple || evidence->part_count) && !evidence->uses.is_subscripted)))
        shape = SHAPE_TRAILING;
    set_type(analysis, site, shape, use->type, use->spelling);
}

static enum shape shape_of_parts(struct c_types *types, const struct evidence *evidence)
{
    const struct site_part *head = evidence->head;
    bool has_bytes = evidence->bytes.varies || evidence->bytes.count > 0;
    if (evidence->part_count == 1 && !is_header(head))
        return c_type_tail(types, head->type) && !head->varies ? SHAPE_TRAILING
               : evidence->bytes.varies && evidence->size.counts_characters &&
                       !c_type_is_byte(types, head->type)
                   ? SHAPE_COMPOSITE
                   : SHAPE_ARRAY;
    if (evidence->part_count == 1) {
        bool has_tail = head->is_offset && (head->varies || c_type_tail(types, head->type));
        return has_bytes || has_tail ? SHAPE_TRAILING : SHAPE_OBJECT;
    }
    const struct site_part *other = &evidence->parts[head == evidence->parts];
    /* After the last element, its first member alone may mark the end. */
    if (evidence->part_count == 2 && head->varies && !head->is_offset && is_header(other) &&
        !c_type_is_record(types, other->type) && c_type_is_record(types, head->type) &&
        c_type_starts_with(types, head->type, other->type))
        return SHAPE_ARRAY;
    bool is_buffer = !is_header(other) || other->type == c_type_tail(types, head->type) || head->is_offset;
    return evidence->part_count == 2 && is_header(head) && is_buffer ? SHAPE_TRAILING : SHAPE_COMPOSITE;
}

static void shape_from_size(struct allocs_analysis *analysis, const struct evidence *evidence,
                            struct allocation_site *site)
{
    struct c_types *types = &analysis->code.types;
    const struct site_part *head = evidence->head;
    const struct use *use = evidence->use;
    enum shape shape = shape_of_parts(types, evidence);
    c_type_id element = c_type_innermost(types, head->type);
    if (c_type_is_byte(types, element) &&
        (shape != SHAPE_OBJECT || (use && element != head->type && use->type == element))) {
        set_type(analysis, site, SHAPE_ARRAY, element,
                 element == head->type ? head->spelling : c_type(types, element)->name);
    } else if (use && use->is_certain && use->type != head->type &&
               c_type_kind(types, head->type) == TYPE_POINTER &&
               c_type_kind(types, use->type) == TYPE_POINTER &&
               c_type_kind(types, c_type_target(types, use->type)) != TYPE_VOID) {
        /* Any pointer's size will do for any other, so the use knows better. */
        set_type(analysis, site, shape, use->type, use->spelling);
    } else {
        set_type(analysis, site, shape, head->type, head->spelling);
    }
    for (uint32_t k = 0; site->shape == SHAPE_COMPOSITE && k < evidence->part_count; k++)
        site->parts[site->part_count++] = c_type(types, evidence->parts[k].type)->name;
    if (site->shape == SHAPE_COMPOSITE && evidence->bytes.varies && site->part_count < LIMIT_SIZE_TERMS)
        site->parts[site->part_count++] = "char";
}

static const char *describe(struct allocs_analysis *analysis, const struct evidence *evidence)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t k = 0; k < evidence->part_count; k++)
        g_string_append_printf(text, "%s%s(%s)", k ? ", " : "the size has ",
                               evidence->parts[k].is_offset ? "offsetof" : "sizeof",
                               evidence->parts[k].spelling);
    if (evidence->use)
        g_string_append_printf(text, "%sit is used as '%s' on line %u", text->len ? "; " : "",
                               evidence->use->spelling, evidence->use->location.line);
    if (text->len == 0)
        g_string_append(text, evidence->size.is_ambiguous ? "the size differs from path to path" : "none");
    if (evidence->uses.spent & budget_set_of(BUDGET_USE_STEPS) || analysis->evaluator.is_exhausted ||
        evidence->is_in_doubt)
        g_string_append(text, " (the search was cut short)");
    return arena_string(&analysis->code.arena, text->str);
}

/* What a budget hid may be the size of the block's true type. sizeof(char) would not change that, and another
 * type would only be a part beside it. */
static bool is_head_credible(struct c_types *types, const struct evidence *evidence)
{
    const struct use *use = evidence->use;
    return !c_type_is_byte(types, c_type_innermost(types, evidence->head->type)) &&
           (!use || c_type_is_byte(types, use->type) || types_agree(types, evidence->head->type, use->type));
}

void judge_shape(struct allocs_analysis *analysis, struct evidence *evidence, struct allocation_site *site)
{
    struct c_types *types = &analysis->code.types;
    gather_parts(types, evidence);
    evidence->use = choose_use(types, evidence);
    /* Where only some paths have a size, the use is the better witness. */
    bool trusts_use =
        evidence->size.is_ambiguous && evidence->use && rank_of_use(types, evidence, evidence->use) != 5;
    for (uint32_t k = 0; k < evidence->part_count && !trusts_use; k++)
        if (!evidence->head || rank_of_head(types, evidence, &evidence->parts[k]) >
                                   rank_of_head(types, evidence, evidence->head))
            evidence->head = &evidence->parts[k];
    if (evidence->is_in_doubt && evidence->head && !is_head_credible(types, evidence))
        evidence->head = NULL;
    if (evidence->head && is_plain_number(types, evidence))
        evidence->head = NULL;
    site->tag = evidence->size.tag;
    site->evidence = describe(analysis, evidence);
    if (evidence->head)
        shape_from_size(analysis, evidence, site);
    else
        shape_from_use(analysis, evidence, site);
}
