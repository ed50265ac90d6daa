#include "allocs/sizes/size.h"

#include "analysis/terms/integers.h"
#include "analysis/terms/prover.h"
#include "base/wrapping.h"
#include "graph/link/identity.h"

static bool is_tagged(const struct size *size)
{
    return size->tag == TAG_ONE || size->tag == TAG_MANY;
}

/* One unknown that stands for the sum of two terms of a unit. */
static struct size_term folded(struct size_term a, struct size_term b)
{
    a.atom = identity_mix(identity_mix(a.atom, (uint64_t)a.coefficient),
                          identity_mix(b.atom, (uint64_t)b.coefficient)) |
             1;
    a.coefficient = common_divisor(a.coefficient, b.coefficient);
    a.parameters |= b.parameters;
    a.has_other_factor |= b.has_other_factor;
    a.is_bytes |= b.is_bytes;
    return a;
}

/* Two counts of one unit become one, so that no type is lost. Failing that, two terms become mere bytes. */
static void add_to_full(struct size *size, struct size_term term)
{
    size->is_inexact = true;
    size->spent |= budget_set_of(BUDGET_SIZE_TERMS);
    for (uint32_t i = 0; i < size->count; i++)
        for (uint32_t k = size->count; k > i; k--) {
            struct size_term *first = &size->terms[i], *second = k == size->count ? &term : &size->terms[k];
            if (first->atom && second->atom && first->unit == second->unit &&
                first->offset == second->offset) {
                *first = folded(*first, *second);
                *second = term;
                return;
            }
        }
    struct size_term *last = &size->terms[size->count - 1], both = folded(*last, term);
    *last = (struct size_term){1, both.atom, 0, both.parameters, .offset = -1, .is_bytes = true};
}

static void add_term(struct size *size, struct size_term term)
{
    for (uint32_t i = 0; i < size->count; i++) {
        struct size_term *known = &size->terms[i];
        if (known->atom != term.atom || known->unit != term.unit || known->offset != term.offset)
            continue;
        known->coefficient = wrapping_sum(known->coefficient, term.coefficient);
        if (known->coefficient == 0)
            for (size->count--; i < size->count; i++)
                size->terms[i] = size->terms[i + 1];
        return;
    }
    if (term.coefficient && size->count < LIMIT_SIZE_TERMS)
        size->terms[size->count++] = term;
    else if (term.coefficient)
        add_to_full(size, term);
}

struct size size_constant(int64_t value)
{
    struct size size = {.has_value = true, .value = value};
    add_term(&size, (struct size_term){.coefficient = value, .offset = -1});
    return size;
}

struct size size_unknown(uint64_t atom)
{
    return (struct size){.count = 1, .terms = {{.coefficient = 1, .atom = atom | 1, .offset = -1}}};
}

struct size size_of_type(struct c_types *types, c_type_id type, const char *spelling, int64_t offset)
{
    int64_t bytes = offset >= 0 ? offset : c_type(types, type)->bytes;
    return (struct size){.tag = TAG_ONE,
                         .type = type,
                         .count = 1,
                         .terms = {{.coefficient = 1, .unit = type, .offset = offset, .spelling = spelling}},
                         .has_value = bytes >= 0,
                         .value = bytes,
                         .is_inexact = bytes < 0,
                         .has_sized_source = !c_type_is_byte(types, c_type_innermost(types, type))};
}

int64_t term_bytes(const struct c_types *types, const struct size_term *term)
{
    return wrapping_product(term->coefficient, term->offset >= 0 ? term->offset
                                               : term->unit      ? c_type(types, term->unit)->bytes
                                                                 : 1);
}

char atom_letter(uint32_t ordinal)
{
    static const char letters[] = "nmkjipqrs";
    static_assert(sizeof letters > LIMIT_SIZE_TERMS + 1, "each term has one");
    assert(ordinal <= LIMIT_SIZE_TERMS);
    return letters[ordinal];
}

bool size_is_constant(const struct size *size)
{
    return size->tag == TAG_NONE && size->has_value;
}

static uint64_t fingerprint(const struct size *size)
{
    uint64_t hash = (uint64_t)size->divisor;
    for (uint32_t i = 0; i < size->count; i++)
        hash += identity_mix(identity_mix(size->terms[i].atom, size->terms[i].unit),
                             (uint64_t)size->terms[i].coefficient);
    return hash;
}

/* A size with no terms yet, and what either operand knows besides. */
static struct size blend(const struct size *a, const struct size *b)
{
    return (struct size){.is_inexact = a->is_inexact || b->is_inexact,
                         .is_ambiguous = a->is_ambiguous || b->is_ambiguous,
                         .has_sized_source = a->has_sized_source || b->has_sized_source,
                         .counts_characters = a->counts_characters || b->counts_characters,
                         .spent = a->spent | b->spent};
}

/* Makes the terms one new atom, times `unit`'s size if there is one. */
static void make_opaque(struct size *result, const struct size *a, const struct size *b, uint64_t seed,
                        const struct size_term *unit)
{
    struct size_term term = {.coefficient = 1,
                             .atom = identity_mix(identity_mix(seed, fingerprint(a)), fingerprint(b)) | 1,
                             .offset = -1};
    for (uint32_t i = 0; i < a->count + b->count; i++) {
        const struct size_term *source = i < a->count ? &a->terms[i] : &b->terms[i - a->count];
        term.parameters |= source->parameters;
        term.is_bytes |= source->is_bytes;
    }
    if (unit) {
        term.unit = unit->unit;
        term.spelling = unit->spelling;
    }
    result->count = 0;
    add_term(result, term);
}

static const struct size_term *first_unit(const struct size *size)
{
    for (uint32_t i = 0; i < size->count; i++)
        if (size->terms[i].unit)
            return &size->terms[i];
    return NULL;
}

/* A division that no multiplication has undone: the sum is no longer known term by term. */
static struct size settled(const struct size *size)
{
    struct size result = *size;
    if (!size->divisor)
        return result;
    result.divisor = 0;
    if (size->has_value && !first_unit(size)) {
        result.count = 0;
        add_term(&result, (struct size_term){.coefficient = size->value, .offset = -1});
    } else {
        make_opaque(&result, size, size, OP_DIVIDE, first_unit(size));
    }
    return result;
}

static void add_all(struct size *result, const struct size *size, int64_t scale)
{
    for (uint32_t i = 0; i < size->count; i++) {
        struct size_term term = size->terms[i];
        term.coefficient = wrapping_product(term.coefficient, scale);
        add_term(result, term);
    }
}

/* Whether it is a wrapper's size, in that wrapper's parameters. */
static bool is_symbolic(const struct size *size)
{
    for (uint32_t i = 0; i < size->count; i++)
        if (size->terms[i].parameters)
            return true;
    return false;
}

/* Takes out what was added only to round up to `alignment`. A wrapper's callers cannot count on its rounding,
 * so there the rest is exact. */
static void drop_rounding(const struct c_types *types, struct size *size, int64_t alignment)
{
    struct size rest = *size;
    rest.count = 0;
    int64_t added = 0;
    for (uint32_t i = 0; i < size->count; i++) {
        const struct size_term *term = &size->terms[i];
        bool is_alignment = term->unit && i > 0 && term_bytes(types, term) == alignment &&
                            (is_symbolic(size) || !c_type_is_record(types, term->unit));
        if (!term->atom && (!term->unit || is_alignment))
            added = wrapping_sum(added, term_bytes(types, term));
        else
            add_term(&rest, *term);
    }
    if (rest.count == 0)
        added = size->has_value ? size->value + alignment - 1 : added;
    if (added > alignment - is_symbolic(size) || rest.count == 0)
        add_term(&rest, (struct size_term){.coefficient = added - alignment + 1, .offset = -1});
    rest.is_inexact = is_symbolic(size) ? size->is_inexact : !size->has_value;
    *size = rest;
}

static void multiply_terms(struct size *result, const struct size *a, const struct size *b)
{
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t k = 0; k < b->count; k++) {
            struct size_term x = a->terms[i];
            struct size_term y = b->terms[k];
            struct size_term product = x.unit ? x : y;
            product.coefficient = wrapping_product(x.coefficient, y.coefficient);
            product.atom = x.atom && y.atom ? x.atom * y.atom : x.atom | y.atom;
            product.parameters = x.parameters | y.parameters;
            product.has_other_factor = x.has_other_factor || y.has_other_factor ||
                                       (x.atom && y.atom && !x.parameters != !y.parameters);
            product.is_bytes = x.is_bytes || y.is_bytes;
            add_term(result, product);
        }
}

static void multiply(struct c_types *types, struct size *result, const struct size *a, const struct size *b)
{
    for (int swap = 0; swap < 2; swap++) {
        const struct size *quotient = swap ? b : a;
        const struct size *factor = swap ? a : b;
        if (quotient->divisor && factor->has_value && factor->value == quotient->divisor &&
            !factor->divisor && (first_unit(quotient) || !first_unit(factor))) {
            add_all(result, quotient, 1);
            drop_rounding(types, result, quotient->divisor);
            return;
        }
    }
    struct size x = settled(a);
    struct size y = settled(b);
    /* The size of a byte scales nothing. */
    for (int swap = 0; swap < 2 && first_unit(&x) && first_unit(&y); swap++) {
        struct size *side = swap ? &y : &x;
        for (uint32_t i = 0; i < side->count; i++)
            if (c_type_is_byte(types, c_type_innermost(types, side->terms[i].unit))) {
                side->terms[i].coefficient = term_bytes(types, &side->terms[i]);
                side->terms[i].unit = 0;
            }
    }
    if (first_unit(&x) && first_unit(&y)) {
        make_opaque(result, &x, &y, OP_MULTIPLY, NULL);
        result->terms[0].is_bytes = result->is_ambiguous = true;
        return;
    }
    multiply_terms(result, &x, &y);
    result->has_bare_factor = x.has_value && y.has_value && first_unit(result);
}

static void divide(struct c_types *types, struct size *result, const struct size *a, const struct size *b)
{
    struct size x = settled(a);
    if (!b->has_value || b->value <= 0) {
        make_opaque(result, &x, b, OP_DIVIDE, first_unit(b) ? NULL : first_unit(&x));
        return;
    }
    bool is_exact = true;
    for (uint32_t i = 0; i < x.count; i++)
        is_exact &= (first_unit(b) ? term_bytes(types, &x.terms[i]) : x.terms[i].coefficient) % b->value == 0;
    if (first_unit(b) && !is_exact) {
        /* Rounding up to a type's size, if a multiplication follows; else a count of elements. */
        bool is_rounding =
            x.count > 1 && first_unit(&x) &&
            (first_unit(&x)->unit != first_unit(b)->unit || (is_symbolic(&x) && !first_unit(&x)->atom));
        if (!is_rounding) {
            make_opaque(result, &x, b, OP_DIVIDE, NULL);
            result->terms[0].is_bytes = false;
            return;
        }
    }
    for (uint32_t i = 0; i < x.count; i++) {
        struct size_term term = x.terms[i];
        if (is_exact && first_unit(b))
            term = (struct size_term){term_bytes(types, &term), term.atom, 0, term.parameters, .offset = -1};
        term.coefficient /= is_exact ? b->value : 1;
        add_term(result, term);
    }
    result->divisor = is_exact ? 0 : b->value;
}

static void set_tag(struct size *result, enum size_tag tag, c_type_id type)
{
    result->tag = tag;
    result->type = tag == TAG_ONE || tag == TAG_MANY ? type : 0;
}

static void combine_tags(struct c_types *types, enum gim_op op, struct size *result, const struct size *a,
                         const struct size *b)
{
    const struct size *tagged = is_tagged(a) ? a : b;
    bool is_pair = is_tagged(a) && is_tagged(b);
    if (a->tag == TAG_INVALID || b->tag == TAG_INVALID) {
        set_tag(result, TAG_INVALID, 0);
    } else if (!is_tagged(tagged)) {
        set_tag(result, TAG_NONE, 0);
    } else if (op == OP_ADD || op == OP_SUBTRACT) {
        set_tag(result, !is_pair ? tagged->tag : a->type == b->type ? TAG_MANY : TAG_INVALID, tagged->type);
    } else if (op == OP_MULTIPLY) {
        set_tag(result, is_pair ? TAG_INVALID : TAG_MANY, tagged->type);
    } else if (op == OP_DIVIDE) {
        c_type_id element = a->type;
        while (element != b->type && c_type_kind(types, element) == TYPE_ARRAY)
            element = c_type_target(types, element);
        set_tag(result,
                !is_tagged(b)                   ? a->tag
                : is_pair && element == b->type ? TAG_NONE
                                                : TAG_INVALID,
                a->type);
    } else {
        /* Masks and remainders: the value that is aligned is on the left, unless that is a plain constant. */
        const struct size *kept = size_is_constant(a) && op != OP_REMAINDER ? b : a;
        set_tag(result, kept->tag, kept->type);
    }
}

/* As a factor: 2 to the power of a count. It keeps the count's tag, so that the table applies. */
static struct size shift_factor(const struct size *count)
{
    struct size factor = count->has_value && count->value >= 0 && count->value < 62
                             ? size_constant((int64_t)1 << count->value)
                             : size_unknown(identity_mix(OP_SHIFT_LEFT, fingerprint(count)));
    set_tag(&factor, count->tag, count->type);
    factor.spent = count->spent;
    return factor;
}

static void mask(struct c_types *types, struct size *result, const struct size *a, const struct size *b)
{
    const struct size *bits = b->has_value && b->value < 0 ? b : a;
    struct size aligned = settled(bits == b ? a : b);
    if (!bits->has_value || bits->value >= 0 || bits->value == INT64_MIN) {
        make_opaque(result, a, b, OP_BIT_AND, NULL);
        return;
    }
    add_all(result, &aligned, 1);
    drop_rounding(types, result, -bits->value);
}

/* `value` is the result's, or NULL. */
static struct size combine(struct c_types *types, enum gim_op op, const struct size *a, const struct size *b,
                           const int64_t *value)
{
    if (a->is_unset || b->is_unset)
        return (struct size){.is_unset = true};
    struct size result = blend(a, b);
    combine_tags(types, op, &result, a, b);
    result.has_value = value != NULL;
    result.value = value ? *value : 0;
    if (op == OP_ADD || op == OP_SUBTRACT) {
        struct size x = settled(a);
        struct size y = settled(b);
        add_all(&result, &x, 1);
        add_all(&result, &y, op == OP_ADD ? 1 : -1);
        result.has_bare_factor = a->has_bare_factor || b->has_bare_factor;
    } else if (op == OP_MULTIPLY) {
        multiply(types, &result, a, b);
    } else if (op == OP_DIVIDE) {
        divide(types, &result, a, b);
        result.has_sized_source &= !first_unit(b) || result.divisor;
    } else if (op == OP_BIT_AND) {
        mask(types, &result, a, b);
    } else if (op == OP_BIT_OR && b->has_value && first_unit(a)) {
        /* (x | 7) + 1 rounds up too. */
        add_all(&result, a, 1);
        add_term(&result, (struct size_term){.coefficient = -1, .offset = -1});
        result.is_inexact = true;
    } else {
        make_opaque(&result, a, b, op, NULL);
    }
    if (result.has_value && !result.divisor && !first_unit(&result)) {
        result.count = 0;
        add_term(&result, (struct size_term){.coefficient = result.value, .offset = -1});
    }
    return result;
}

/* The value wraps as the terms do, at 64 bits whatever the type, so that it stays their sum. */
struct size size_binary(struct c_types *types, enum gim_op op, const struct size *a, const struct size *b)
{
    assert(op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY);
    int64_t value = op == OP_MULTIPLY
                        ? wrapping_product(a->value, b->value)
                        : wrapping_sum(a->value, wrapping_product(b->value, op == OP_ADD ? 1 : -1));
    return combine(types, op, a, b, a->has_value && b->has_value ? &value : NULL);
}

static bool operand_value(const struct unit *unit, const struct gim_node *operation, uint32_t index,
                          const struct size *size, int64_t *value)
{
    return size->has_value &&
           integer_as_type(unit, node_operand(unit, operation, index)->type, (uint64_t)size->value, value);
}

struct size size_operation(struct c_types *types, const struct unit *unit, const struct gim_node *operation,
                           const struct size *a, const struct size *b)
{
    enum gim_op op = operation->op;
    if (op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY)
        return size_binary(types, op, a, b);
    bool is_shift = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    struct size right = is_shift && !b->is_unset ? shift_factor(b) : *b;
    if (op == OP_SHIFT_LEFT)
        return size_binary(types, OP_MULTIPLY, a, &right);
    int64_t x, y, value;
    bool is_known = operand_value(unit, operation, 0, a, &x) && operand_value(unit, operation, 1, b, &y) &&
                    integer_fold(unit, operation, &x, &y, &value);
    return combine(types, is_shift ? OP_DIVIDE : op, a, &right, is_known ? &value : NULL);
}

struct size size_unary(enum gim_op op, const struct size *a)
{
    struct size x = settled(a);
    if (a->is_unset || op == OP_ABS)
        return x;
    struct size result = x;
    result.count = 0;
    add_all(&result, &x, -1);
    add_term(&result, (struct size_term){.coefficient = op == OP_BIT_NOT ? -1 : 0, .offset = -1});
    result.value = op == OP_BIT_NOT ? ~x.value : wrapping_product(x.value, -1);
    return result;
}

struct size size_floating(const struct size *a)
{
    if (a->is_unset)
        return *a;
    struct size result = {
        .tag = a->tag == TAG_INVALID ? TAG_INVALID : TAG_NONE, .is_inexact = true, .spent = a->spent};
    make_opaque(&result, a, a, OP_REAL, NULL);
    result.terms[0].is_bytes = true;
    return result;
}

static bool has_unit(const struct size *size, c_type_id unit)
{
    for (uint32_t i = 0; i < size->count; i++)
        if (size->terms[i].unit == unit)
            return true;
    return false;
}

/* The terms of one unit, from two alternatives. */
static void join_unit(struct size *result, const struct size *a, const struct size *b, c_type_id unit,
                      uint64_t atom)
{
    struct size parts[2] = {{0}};
    uint32_t parameters[2] = {0};
    bool varies[2] = {false};
    struct size_term merged = {.atom = identity_mix(atom, unit) | 1, .unit = unit, .offset = -1};
    for (uint32_t i = 0; i < a->count + b->count; i++) {
        const struct size_term *term = i < a->count ? &a->terms[i] : &b->terms[i - a->count];
        if (term->unit != unit)
            continue;
        add_term(&parts[i >= a->count], *term);
        merged.coefficient = common_divisor(merged.coefficient, term->coefficient);
        parameters[i >= a->count] |= term->parameters;
        varies[i >= a->count] |= term->atom != 0;
        merged.has_other_factor |= term->has_other_factor;
        merged.is_bytes |= term->is_bytes;
        merged.spelling = term->spelling;
    }
    /* A parameter sets the size only if every alternative but a constant one depends on it. */
    merged.parameters =
        varies[0] && varies[1] ? parameters[0] & parameters[1] : parameters[0] | parameters[1];
    bool is_one_sided = unit && (parts[0].count == 0 || parts[1].count == 0);
    bool is_same_header = parts[0].count == 1 && parts[0].terms[0].offset >= 0;
    if (is_one_sided || is_same_header || fingerprint(&parts[0]) == fingerprint(&parts[1]))
        add_all(result, &parts[parts[0].count == 0], 1);
    else
        add_term(result, merged);
}

struct size size_join(const struct size *left, const struct size *right, uint64_t atom)
{
    if (left->is_unset || right->is_unset)
        return left->is_unset ? *right : *left;
    struct size a = settled(left);
    struct size b = settled(right);
    /* A fixed size beside a wrapper's argument is its minimum, and no type of the block. */
    const struct size *asked = a.has_value ? &b : &a;
    if ((a.has_value || b.has_value) && is_symbolic(asked) && !first_unit(asked))
        return *asked;
    struct size result = blend(&a, &b);
    const struct size *tagged = a.tag == TAG_NONE ? &b : &a;
    bool disagree = a.tag != TAG_NONE && b.tag != TAG_NONE && (a.type != b.type || !a.type);
    bool is_same = fingerprint(&a) == fingerprint(&b);
    set_tag(&result, disagree ? TAG_INVALID : MAX(a.tag, b.tag), tagged->type);
    result.has_value = a.has_value && b.has_value && a.value == b.value;
    result.value = a.value;
    /* A plain constant beside a size is its initial value or its floor. */
    if (is_same || (first_unit(tagged) && size_is_constant(tagged == &a ? &b : &a))) {
        add_all(&result, tagged, 1);
        result.is_inexact |= !is_same;
        return result;
    }
    bool a_has_more = false;
    bool b_has_more = false;
    for (uint32_t i = 0; i < a.count + b.count; i++) {
        c_type_id unit = i < a.count ? a.terms[i].unit : b.terms[i - a.count].unit;
        a_has_more |= unit && !has_unit(&b, unit);
        b_has_more |= unit && !has_unit(&a, unit);
        if (!has_unit(&result, unit))
            join_unit(&result, &a, &b, unit, atom);
    }
    /* One atom for one whole value still compares with itself elsewhere. */
    result.is_inexact = result.count > 1 || a_has_more || b_has_more;
    result.is_ambiguous |= (a_has_more && b_has_more) || !first_unit(&a) != !first_unit(&b);
    if (a_has_more && b_has_more) {
        make_opaque(&result, &a, &b, atom, NULL);
        result.terms[0].parameters = 0;
        result.terms[0].is_bytes = true;
    }
    return result;
}

bool size_is_in_doubt(const struct c_types *types, const struct size *size)
{
    if (!size->spent)
        return false;
    bool is_in_doubt = false;
    for (uint32_t i = 0; i < size->count; i++) {
        const struct size_term *term = &size->terms[i];
        is_in_doubt |= term->atom && (!term->unit || c_type_is_byte(types, term->unit));
    }
    return is_in_doubt;
}

/* Larger than any constant of a size. */
static struct interval large_values(void *context, uint32_t unknown)
{
    (void)context;
    (void)unknown;
    return (struct interval){(wide)1 << 72, WIDE_UNBOUNDED};
}

/* The first term with that atom, or NO_ID. */
static uint32_t find_atom(const struct size *size, uint64_t atom)
{
    for (uint32_t i = 0; i < size->count; i++)
        if (size->terms[i].atom == atom)
            return i;
    return NO_ID;
}

bool size_exceeds(const struct c_types *types, const struct size *needed, const struct size *size)
{
    if (needed->is_unset || size->is_unset || needed->is_inexact || size->is_inexact || size->is_ambiguous)
        return false;
    if (needed->has_value || size->has_value)
        return needed->has_value && size->has_value && needed->value > size->value;
    struct size sides[2] = {settled(needed), settled(size)};
    struct addend addends[2 * LIMIT_SIZE_TERMS];
    struct inequality excess = {.addends = addends, .constant = -1};
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < sides[side].count; i++) {
            const struct size_term *term = &sides[side].terms[i];
            int64_t bytes = wrapping_product(term_bytes(types, term), side ? -1 : 1);
            uint32_t unknown = find_atom(&sides[1], term->atom);
            if (!term->atom)
                excess.constant += bytes;
            else if (unknown != NO_ID)
                addends[excess.count++] = (struct addend){unknown, bytes};
            else
                return false; /* it may be bounded by the size, in a way that is not seen here */
        }
    struct prover prover = {.range = large_values};
    bool exceeds = prover_shows(&prover, excess);
    assert(!prover.ran_out); /* with no premises */
    prover_free(&prover);
    return exceeds;
}
