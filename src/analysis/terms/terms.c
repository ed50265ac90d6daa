/* Makes terms, each in its one normal form. */
#include "analysis/terms/terms.h"

#include <assert.h>
#include <stddef.h>
#include <xxhash.h>

enum { KEY_DEPTH = 300, MOST_ENTRIES = 24 };

/* Atoms stay within the first and sums within the second, so no product of a coefficient overflows a wide. */
#define ATOM_RANGE ((struct interval){-((wide)1 << 66), (wide)1 << 66})
#define SUM_RANGE ((struct interval){-((wide)1 << 90), (wide)1 << 90})
#define LARGEST_SCALE ((wide)1 << 32)

static const struct interval condition_range = {0, 1};

static uint64_t identity_of(const struct term *term)
{
    uint64_t words[] = {(uint64_t)term->op << 40 | (uint64_t)term->kind << 32 | term->a,
                        map_pair(term->b, term->c), (uint64_t)term->scale, (uint64_t)term->number,
                        (uint64_t)(term->number >> 64)};
    return XXH3_64bits(words, sizeof words);
}

static term_id append(struct terms *terms, const struct term *term)
{
    term_id id = terms->all.count, parts[MOST_ADDENDS];
    vec_push(&terms->all, *term);
    struct term *added = term_at(terms, id);
    added->leaves = term->kind == TERM_LEAF ? UINT64_C(1) << id % 64 : 0;
    bool is_condition = term->kind == TERM_AT_LEAST || term->kind == TERM_EQUALS;
    for (uint32_t i = term_parts(terms, id, parts); i-- > 0;) {
        const struct term *part = term_at(terms, parts[i]);
        added->birth = MAX(added->birth, part->birth);
        added->leaves |= part->leaves;
        added->flags |=
            part->flags & (TERM_IS_INHERITED | TERM_HOLDS_CHOICE | (is_condition ? 0 : TERM_HOLDS_OBJECT));
    }
    return id;
}

static term_id intern_as(struct terms *terms, const struct term *term, uint64_t identity)
{
    term_id id = map_get(&terms->ids, identity);
    if (id == NO_ID) {
        id = append(terms, term);
        map_set(&terms->ids, identity, id);
    }
    return id;
}

static term_id intern(struct terms *terms, const struct term *term)
{
    return intern_as(terms, term, identity_of(term));
}

void terms_clear(struct terms *terms)
{
    terms->all.count = terms->addends.count = terms->clock = terms->mark = 0;
    map_free(&terms->ids);
    vec_push(&terms->all, (struct term){.range = ATOM_RANGE});
    append(terms, &(struct term){.kind = TERM_CONSTANT});
    append(terms, &(struct term){.kind = TERM_CONSTANT, .number = 1, .range = {1, 1}});
}

void terms_free(struct terms *terms)
{
    vec_free(&terms->all);
    vec_free(&terms->addends);
    map_free(&terms->ids);
}

term_id term_constant(struct terms *terms, wide value)
{
    if (value == 0 || value == 1)
        return value ? TERM_ONE : TERM_ZERO;
    return intern(terms, &(struct term){.kind = TERM_CONSTANT, .number = value, .range = {value, value}});
}

term_id term_unknown(struct terms *terms, struct interval range, unsigned flags)
{
    if (interval_is_point(range))
        return term_constant(terms, range.low);
    return append(terms, &(struct term){.kind = TERM_LEAF,
                                        .flags = (uint8_t)flags,
                                        .birth = ++terms->clock,
                                        .range = interval_meet(range, ATOM_RANGE)});
}

term_id term_leaf(struct terms *terms, struct term leaf)
{
    leaf.kind = TERM_LEAF;
    /* A range may hold on one path only, as that of a field does after a downcast. */
    leaf.scale = (int64_t)XXH3_64bits(&leaf.range, sizeof leaf.range);
    return interval_is_point(leaf.range) ? term_constant(terms, leaf.range.low) : intern(terms, &leaf);
}

uint32_t term_parts(const struct terms *terms, term_id id, term_id parts[static MOST_ADDENDS])
{
    const struct term *term = term_at(terms, id);
    if (term->kind == TERM_CONSTANT || term->kind == TERM_LEAF)
        return 0;
    if (term->kind == TERM_SUM) {
        for (uint32_t i = 0; i < term->b; i++)
            parts[i] = terms->addends.items[term->a + i].unknown;
        return term->b;
    }
    parts[0] = term->a;
    parts[1] = term->b;
    parts[2] = term->c;
    return term->kind == TERM_CHOICE ? 3 : term->kind == TERM_OPERATOR ? 2 : 1;
}

void term_spread(const struct terms *terms, term_id id, struct linear_form *form)
{
    struct affine affine = term_affine(terms, id);
    const struct term *core = term_at(terms, affine.core);
    form->constant = affine.offset;
    form->count = core->kind == TERM_SUM ? core->b : affine.core != NO_TERM;
    for (uint32_t i = 0; i < form->count; i++) {
        form->addends[i] =
            core->kind == TERM_SUM ? terms->addends.items[core->a + i] : (struct addend){affine.core, 1};
        form->addends[i].coefficient *= affine.scale;
    }
}

term_id term_base(const struct terms *terms, term_id address)
{
    struct linear_form form;
    term_spread(terms, address, &form);
    term_id base = NO_TERM;
    for (uint32_t i = 0; i < form.count; i++) {
        if (!(term_at(terms, form.addends[i].unknown)->flags & TERM_IS_POINTER))
            continue;
        if (base || form.addends[i].coefficient != 1)
            return NO_TERM;
        base = form.addends[i].unknown;
    }
    return base;
}

static term_id scaled(struct terms *terms, struct affine affine)
{
    if (!affine.core || !affine.scale)
        return term_constant(terms, affine.offset);
    if (affine.scale == 1 && affine.offset == 0)
        return affine.core;
    return intern(terms, &(struct term){.kind = TERM_SCALED,
                                        .a = affine.core,
                                        .scale = affine.scale,
                                        .number = affine.offset,
                                        .range = interval_image(term_at(terms, affine.core)->range,
                                                                affine.scale, affine.offset)});
}

/* NO_TERM if it is too large. */
static term_id gathered(struct terms *terms, const struct linear_form *form)
{
    if (form->count > MOST_ADDENDS || !interval_holds(SUM_RANGE, form->constant))
        return NO_TERM;
    int64_t divisor = 0;
    struct interval range = {0, 0};
    for (uint32_t i = 0; i < form->count; i++) {
        divisor = common_divisor(ABS(form->addends[i].coefficient), divisor);
        struct interval part =
            interval_image(term_at(terms, form->addends[i].unknown)->range, form->addends[i].coefficient, 0);
        range = (struct interval){range.low + part.low, range.high + part.high};
    }
    if (!interval_within(range, SUM_RANGE))
        return NO_TERM;
    if (form->count < 2)
        return scaled(terms, (struct affine){form->count ? form->addends[0].unknown : NO_TERM,
                                             form->count ? form->addends[0].coefficient : 0, form->constant});
    divisor = form->addends[0].coefficient < 0 ? -divisor : divisor;
    int64_t words[2 * MOST_ADDENDS];
    uint32_t first = terms->addends.count, known = terms->all.count;
    for (size_t i = 0; i < form->count; i++) {
        vec_push(&terms->addends,
                 (struct addend){form->addends[i].unknown, form->addends[i].coefficient / divisor});
        words[2 * i] = form->addends[i].unknown;
        words[2 * i + 1] = vec_last(&terms->addends).coefficient;
    }
    struct term sum = {
        .kind = TERM_SUM, .a = first, .b = form->count, .range = interval_preimage(range, divisor, 0)};
    term_id core = intern_as(terms, &sum, XXH3_64bits_withSeed(words, form->count * 2 * sizeof *words, 1));
    if (core < known)
        terms->addends.count = first;
    return scaled(terms, (struct affine){core, divisor, form->constant});
}

static term_id linear_sum(struct terms *terms, term_id a, term_id b, wide scale)
{
    struct linear_form left, right, sum;
    term_spread(terms, a, &left);
    term_spread(terms, b, &right);
    if ((right.count && ABS(scale) > LARGEST_SCALE) ||
        __builtin_mul_overflow(right.constant, scale, &sum.constant) ||
        !interval_holds(SUM_RANGE, sum.constant))
        return NO_TERM;
    sum.constant += left.constant;
    sum.count = 0;
    for (uint32_t i = 0, j = 0; i < left.count || j < right.count;) {
        term_id atom = MIN(i < left.count ? left.addends[i].unknown : NO_ID,
                           j < right.count ? right.addends[j].unknown : NO_ID);
        wide coefficient = 0;
        if (i < left.count && left.addends[i].unknown == atom)
            coefficient += left.addends[i++].coefficient;
        if (j < right.count && right.addends[j].unknown == atom)
            coefficient += right.addends[j++].coefficient * scale;
        if (ABS(coefficient) > LARGEST_SCALE)
            return NO_TERM;
        if (coefficient)
            sum.addends[sum.count++] = (struct addend){atom, (int64_t)coefficient};
    }
    return gathered(terms, &sum);
}

/* An atom with the sign and the low 64 bits of a sum that is too large to keep. No more is ever asked of one.
 */
static term_id blurred_sum(struct terms *terms, term_id a, term_id b, wide scale)
{
    struct interval left = term_at(terms, a)->range;
    struct interval right = interval_apply(OP_MULTIPLY, term_at(terms, b)->range, interval_point(scale));
    struct interval range = {left.low + right.low, left.high + right.high};
    return intern(terms, &(struct term){.kind = TERM_OPERATOR,
                                        .op = OP_OPAQUE,
                                        .a = a,
                                        .b = b,
                                        .number = scale,
                                        .range = interval_within(range, ATOM_RANGE) ? range : ATOM_RANGE});
}

term_id term_offset(struct terms *terms, term_id a, wide offset)
{
    struct affine affine = term_affine(terms, a);
    affine.offset += offset;
    if (!interval_holds(SUM_RANGE, affine.offset))
        return blurred_sum(terms, a, TERM_ONE, offset);
    return offset ? scaled(terms, affine) : a;
}

term_id term_add_scaled(struct terms *terms, term_id a, term_id b, wide scale)
{
    assert(a && b);
    if (term_is_constant(terms, b) && ABS(scale) <= LARGEST_SCALE)
        return term_offset(terms, a, term_at(terms, b)->number * scale);
    term_id sum = linear_sum(terms, a, b, scale);
    return sum ? sum : blurred_sum(terms, a, b, scale);
}

term_id term_congruent(struct terms *terms, term_id value, unsigned bits)
{
    struct width nearest = {(uint8_t)bits, true};
    struct linear_form form;
    term_spread(terms, value, &form);
    term_id result = TERM_ZERO;
    for (uint32_t i = 0; i < form.count; i++) {
        const struct term *atom = term_at(terms, form.addends[i].unknown);
        wide coefficient = form.addends[i].coefficient;
        bool is_unwrapped = atom->kind == TERM_WRAPPED && atom->width.bits >= bits;
        result =
            term_add_scaled(terms, result, is_unwrapped ? atom->a : form.addends[i].unknown,
                            bits > 1 ? coefficient - wrapping_excess(coefficient, nearest) : coefficient & 1);
    }
    struct affine affine = term_affine(terms, term_offset(terms, result, form.constant));
    affine.offset -= wrapping_excess(affine.offset, nearest);
    return scaled(terms, affine);
}

/* NO_TERM unless all its values lose the same. */
static term_id shifted_into(struct terms *terms, term_id value, struct width width)
{
    struct interval range = term_at(terms, value)->range;
    wide excess = wrapping_excess(range.low, width);
    return excess == wrapping_excess(range.high, width) ? term_offset(terms, value, -excess) : NO_TERM;
}

term_id term_wrapped(struct terms *terms, term_id value, struct width width)
{
    term_id shifted = shifted_into(terms, value, width);
    if (!shifted) {
        value = term_congruent(terms, value, width.bits);
        shifted = shifted_into(terms, value, width);
    }
    return shifted ? shifted
                   : intern(terms, &(struct term){.kind = TERM_WRAPPED,
                                                  .flags = TERM_HOLDS_CHOICE,
                                                  .width = width,
                                                  .a = value,
                                                  .range = interval_of_width(width)});
}

term_id term_operator(struct terms *terms, unsigned op, term_id a, term_id b, struct interval range)
{
    bool commutes = op == OP_MULTIPLY || op == OP_BIT_AND || op == OP_BIT_OR || op == OP_BIT_XOR;
    struct interval values =
        interval_apply((enum gim_op)op, term_at(terms, a)->range, term_at(terms, b)->range);
    if (interval_is_point(values))
        return term_constant(terms, values.low);
    /* `range` may hold on one path only, so it is part of the identity unless the operands settle more. */
    bool is_settled = interval_within(values, ATOM_RANGE);
    return intern(terms, &(struct term){.kind = TERM_OPERATOR,
                                        .op = (uint16_t)op,
                                        .a = commutes ? MIN(a, b) : a,
                                        .b = commutes ? MAX(a, b) : b,
                                        .number = is_settled ? 0 : range.high,
                                        .range = is_settled ? values : range});
}

term_id term_not(struct terms *terms, term_id condition)
{
    struct affine affine = term_affine(terms, condition);
    return scaled(terms, (struct affine){affine.core, -affine.scale, 1 - affine.offset});
}

static term_id comparison(struct terms *terms, enum term_kind kind, term_id core, wide number)
{
    struct interval range = term_at(terms, core)->range;
    if (number > range.high || (kind == TERM_EQUALS && number < range.low))
        return TERM_ZERO;
    if (kind == TERM_AT_LEAST && number <= range.low)
        return TERM_ONE;
    /* A test for an end of the range has one form. */
    if (kind == TERM_EQUALS && number == range.low)
        return term_not(terms, comparison(terms, TERM_AT_LEAST, core, number + 1));
    if (number == range.high && range.high - range.low == 1)
        return term_offset(terms, core, -range.low);
    return intern(terms, &(struct term){.kind = number == range.high ? TERM_AT_LEAST : (uint8_t)kind,
                                        .a = core,
                                        .number = number,
                                        .range = condition_range});
}

term_id term_at_most(struct terms *terms, term_id a, term_id b)
{
    struct affine gap = term_affine(terms, term_subtract(terms, b, a));
    if (!gap.core)
        return gap.offset >= 0 ? TERM_ONE : TERM_ZERO;
    wide edge = wide_floor_quotient(gap.offset, ABS(gap.scale));
    return gap.scale > 0 ? comparison(terms, TERM_AT_LEAST, gap.core, -edge)
                         : term_not(terms, comparison(terms, TERM_AT_LEAST, gap.core, edge + 1));
}

static bool is_object(const struct terms *terms, term_id address)
{
    return (term_at(terms, address)->flags & TERM_HOLDS_OBJECT) &&
           (term_at(terms, term_base(terms, address))->flags & TERM_IS_OBJECT);
}

static unsigned entries_of(const struct terms *terms, term_id id)
{
    struct affine affine = term_affine(terms, id);
    const struct term *core = term_at(terms, affine.core);
    if (!affine.core || core->flags & TERM_IS_OBJECT)
        return 1;
    return core->kind == TERM_CHOICE ? core->entries : core->range.high - core->range.low == 1 ? 2 : 0;
}

term_id term_equal(struct terms *terms, term_id a, term_id b)
{
    if (a == b)
        return TERM_ONE;
    /* Ranges have no holes, so a table of tags or functions is compared entry by entry. */
    unsigned pairs = entries_of(terms, a) * entries_of(terms, b);
    if (pairs > 1 && pairs <= 2 * MOST_ENTRIES) {
        bool is_first = term_at(terms, term_affine(terms, a).core)->kind == TERM_CHOICE;
        struct affine table = term_affine(terms, is_first ? a : b);
        struct term choice = *term_at(terms, table.core);
        term_id offset = term_constant(terms, table.offset), other = is_first ? b : a;
        if (choice.kind == TERM_CHOICE && (choice.range.low < 0 || choice.range.high > 1)) {
            term_id then = term_equal(terms, term_add_scaled(terms, offset, choice.b, table.scale), other);
            return term_choice(
                terms, choice.a, then,
                term_equal(terms, term_add_scaled(terms, offset, choice.c, table.scale), other));
        }
    }
    if (is_object(terms, b) && a == TERM_ZERO)
        return TERM_ZERO;
    if (is_object(terms, a) &&
        (b == TERM_ZERO || (is_object(terms, b) && term_base(terms, a) != term_base(terms, b))))
        return TERM_ZERO;
    struct affine gap = term_affine(terms, term_subtract(terms, a, b));
    if (!gap.core)
        return gap.offset ? TERM_ZERO : TERM_ONE;
    return gap.offset % gap.scale ? TERM_ZERO
                                  : comparison(terms, TERM_EQUALS, gap.core, -gap.offset / gap.scale);
}

struct interval term_branch_range(const struct terms *terms, term_id condition, bool holds, term_id branch,
                                  struct interval range)
{
    const struct term *test = term_at(terms, condition);
    struct affine affine = term_affine(terms, branch);
    if (test->kind != TERM_AT_LEAST || test->a != affine.core)
        return range;
    struct interval core = term_at(terms, affine.core)->range;
    core = holds ? (struct interval){test->number, core.high} : (struct interval){core.low, test->number - 1};
    return interval_meet(range, interval_image(core, affine.scale, affine.offset));
}

/* What both branches add, so that a choice is only between the rest. NO_TERM if nothing. */
static term_id shared_part(struct terms *terms, term_id then, term_id otherwise)
{
    struct affine a = term_affine(terms, then), b = term_affine(terms, otherwise);
    if (!a.core || !b.core)
        return NO_TERM;
    term_id base = term_base(terms, then);
    if (base || term_base(terms, otherwise))
        return base == term_base(terms, otherwise) ? base : NO_TERM;
    return a.core == b.core && a.scale == b.scale ? scaled(terms, (struct affine){a.core, a.scale, 0})
                                                  : NO_TERM;
}

static term_id within_branch(const struct terms *terms, term_id condition, bool holds, term_id branch)
{
    const struct term *inner = term_at(terms, branch);
    if (branch == condition)
        return holds ? TERM_ONE : TERM_ZERO;
    return inner->kind == TERM_CHOICE && inner->a == condition ? (holds ? inner->b : inner->c) : branch;
}

term_id term_choice(struct terms *terms, term_id condition, term_id then, term_id otherwise)
{
    if (then == otherwise || term_is_constant(terms, condition))
        return condition == TERM_ZERO ? otherwise : then;
    if (term_affine(terms, condition).scale < 0)
        return term_choice(terms, term_not(terms, condition), otherwise, then);
    then = within_branch(terms, condition, true, then);
    otherwise = within_branch(terms, condition, false, otherwise);
    if (then == otherwise)
        return then;
    if (then <= TERM_ONE && otherwise <= TERM_ONE)
        return then == TERM_ONE ? condition : term_not(terms, condition);
    struct interval range = interval_hull(
        term_branch_range(terms, condition, true, then, term_at(terms, then)->range),
        term_branch_range(terms, condition, false, otherwise, term_at(terms, otherwise)->range));
    term_id shared = shared_part(terms, then, otherwise);
    if (shared && term_at(terms, condition)->a != term_affine(terms, shared).core)
        return term_add(terms, shared,
                        term_choice(terms, condition, term_subtract(terms, then, shared),
                                    term_subtract(terms, otherwise, shared)));
    if (interval_is_point(range))
        return term_constant(terms, range.low);
    bool is_pointer = term_base(terms, then) || term_base(terms, otherwise);
    unsigned first = entries_of(terms, then), second = entries_of(terms, otherwise);
    return intern(
        terms,
        &(struct term){.kind = TERM_CHOICE,
                       .flags = TERM_HOLDS_CHOICE | (is_pointer ? TERM_IS_POINTER : 0),
                       .entries =
                           (uint16_t)(first && second && first + second <= MOST_ENTRIES ? first + second : 0),
                       .a = condition,
                       .b = then,
                       .c = otherwise,
                       .range = range});
}

static term_id has_key(struct terms *terms, term_id keys, term_id key, unsigned depth)
{
    struct term set = *term_at(terms, keys),
                asked = {.kind = TERM_OPERATOR, .op = OP_HAS_KEY, .a = keys, .b = key};
    term_id answer = keys == TERM_ZERO ? TERM_ZERO : map_get(&terms->ids, identity_of(&asked));
    if (answer != NO_ID)
        return answer;
    unsigned op = set.kind == TERM_OPERATOR && depth-- ? set.op : OP_NONE;
    term_id is_it = op == OP_WITH_KEY || op == OP_WITHOUT_KEY ? term_equal(terms, key, set.b) : NO_TERM;
    if (is_it) {
        answer = term_choice(terms, is_it, op == OP_WITH_KEY ? TERM_ONE : TERM_ZERO,
                             is_it == TERM_ONE ? TERM_ZERO : has_key(terms, set.a, key, depth));
    } else if (op == OP_KEYS_OF_BOTH) {
        term_id in_first = has_key(terms, set.a, key, depth);
        answer = term_or(terms, in_first, has_key(terms, set.b, key, depth));
    } else if (set.kind == TERM_CHOICE && depth--) {
        term_id then = has_key(terms, set.b, key, depth);
        answer = term_choice(terms, set.a, then, has_key(terms, set.c, key, depth));
    } else {
        asked.range = condition_range;
        answer = append(terms, &asked);
    }
    map_set(&terms->ids, identity_of(&asked), answer);
    return answer;
}

term_id term_has_key(struct terms *terms, term_id keys, term_id key)
{
    return has_key(terms, keys, key, KEY_DEPTH);
}
