#include "analysis/memory/value_ranges.h"

#include "analysis/memory/pointees.h"
#include "analysis/terms/integers.h"
#include "graph/link/identity.h"

static struct value_range between(wide_integer low, wide_integer high)
{
    return (struct value_range){low, high, .form = low <= high ? RANGE_ONLY : RANGE_EMPTY};
}

struct value_range range_of_anything(void)
{
    return between(INT64_MIN, UINT64_MAX);
}

struct value_range range_of_address(void)
{
    return between(1, UINT64_MAX);
}

static bool is_pointer(const struct gim_type *type)
{
    return type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE || type->kind == TYPE_NULLPTR;
}

bool type_has_range(const struct unit *unit, type_id id)
{
    const struct gim_type *type = &unit->types[pointee_item(unit, id)];
    return is_pointer(type) || type_is_machine_integer(type);
}

struct value_range range_of_type(const struct unit *unit, type_id id)
{
    const struct gim_type *type = &unit->types[pointee_item(unit, id)];
    if (!type_has_range(unit, id))
        return range_of_anything();
    if (is_pointer(type))
        return between(0, UINT64_MAX);
    wide_integer count = (wide_integer)1 << type->precision;
    return type->flags & TYPE_IS_UNSIGNED ? between(0, count - 1) : between(-count / 2, count / 2 - 1);
}

void value_list_free(struct value_list *list)
{
    map_free(&list->ids);
    vec_free(&list->values);
}

static struct value_range listing(struct value_list *list, struct possible_value value,
                                  struct value_range range)
{
    uint64_t text = value.text ? XXH3_64bits(value.text, (size_t)value.integer) : 0;
    uint64_t key =
        identity_mix(identity_mix(text, map_pair(value.kind, value.function)), (uint64_t)value.integer);
    range.items[0] = map_intern(&list->ids, key);
    if (range.items[0] == list->values.count)
        vec_push(&list->values, value);
    range.form = RANGE_LISTED;
    range.count = 1;
    return range;
}

struct value_range range_of_integer(struct value_list *list, wide_integer integer)
{
    return listing(list, (struct possible_value){.kind = POSSIBLE_INTEGER, .integer = (int64_t)integer},
                   between(integer, integer));
}

struct value_range range_of_constant(struct value_list *list, struct possible_value address)
{
    return listing(list, address, range_of_address());
}

static void add_item(struct value_range *range, uint32_t item)
{
    uint32_t at = 0;
    while (at < range->count && range->items[at] < item)
        at++;
    if (at < range->count && range->items[at] == item)
        return;
    if (range->count == LIMIT_LISTED_VALUES) {
        range->form = RANGE_ONLY;
        return;
    }
    memmove(range->items + at + 1, range->items + at, (range->count++ - at) * sizeof item);
    range->items[at] = item;
}

bool range_join(struct value_range *into, const struct value_range *range)
{
    if (into->form == RANGE_EMPTY || range->form == RANGE_EMPTY) {
        *into = into->form == RANGE_EMPTY ? *range : *into;
        return range->form != RANGE_EMPTY;
    }
    struct value_range before = *into;
    into->low = MIN(into->low, range->low);
    into->high = MAX(into->high, range->high);
    into->form = MAX(into->form, range->form);
    for (uint32_t i = 0; i < range->count && into->form == RANGE_LISTED; i++)
        add_item(into, range->items[i]);
    into->count = into->form == RANGE_LISTED ? into->count : 0;
    return into->low != before.low || into->high != before.high || into->count != before.count;
}

void range_widen(struct value_range *range, const struct value_range *before)
{
    if (range->low < before->low)
        range->low = range->low >= -1 ? MIN(range->low, 0) : INT64_MIN;
    if (range->high > before->high)
        range->high = UINT64_MAX;
}

struct value_range range_within(struct value_range range, const struct value_range *limits)
{
    if (range.form == RANGE_EMPTY || (range.low >= limits->low && range.high <= limits->high))
        return range;
    return between(MAX(range.low, limits->low), MIN(range.high, limits->high));
}

static bool lists_integers(const struct value_list *list, const struct value_range *range)
{
    for (uint32_t i = 0; i < range->count; i++)
        if (list->values.items[range->items[i]].kind != POSSIBLE_INTEGER)
            return false;
    return range->form == RANGE_LISTED;
}

static void add_integer(struct value_list *list, struct value_range *into, int64_t integer, bool is_signed)
{
    struct value_range one =
        range_of_integer(list, is_signed ? (wide_integer)integer : (wide_integer)(uint64_t)integer);
    range_join(into, &one);
}

struct value_range range_as_type(struct value_list *list, struct value_range range, const struct unit *unit,
                                 type_id type)
{
    struct value_range limits = range_of_type(unit, type), wrapped = {0};
    type = pointee_item(unit, type);
    if (range.form == RANGE_EMPTY)
        return range;
    if (!type_has_range(unit, type))
        return limits;
    if (range.low >= limits.low && range.high <= limits.high)
        return is_pointer(&unit->types[type]) || lists_integers(list, &range)
                   ? range
                   : between(range.low, range.high);
    if (!lists_integers(list, &range))
        return limits;
    for (uint32_t i = 0; i < range.count; i++) {
        int64_t integer;
        if (!integer_as_type(unit, type, (uint64_t)list->values.items[range.items[i]].integer, &integer))
            return limits;
        add_integer(list, &wrapped, integer, limits.low < 0);
    }
    return wrapped;
}

/* Applies it to each pair of listed values. False if one has no result. */
static bool fold_each(struct value_list *list, const struct unit *unit, const struct gim_node *operation,
                      const struct value_range *a, const struct value_range *b, struct value_range *result)
{
    bool is_signed = range_of_type(unit, operation->type).low < 0;
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t j = 0; j < b->count; j++) {
            int64_t left = list->values.items[a->items[i]].integer,
                    right = list->values.items[b->items[j]].integer, value;
            if (!integer_fold(unit, operation, &left, operation->operand_count > 1 ? &right : NULL, &value))
                return false;
            add_integer(list, result, value, is_signed);
        }
    return true;
}

static struct value_range corners(enum gim_op op, const struct value_range *a, const struct value_range *b)
{
    struct value_range range = {0};
    for (unsigned i = 0; i < 4; i++) {
        wide_integer left = i & 1 ? a->high : a->low, right = i & 2 ? b->high : b->low, value;
        if (op != OP_MULTIPLY)
            value = op == OP_DIVIDE ? left / right : left >> right;
        else if (__builtin_mul_overflow(left, right, &value))
            return range_of_anything();
        struct value_range one = between(value, value);
        range_join(&range, &one);
    }
    return range;
}

static wide_integer all_bits_up_to(wide_integer value)
{
    wide_integer mask = 0;
    while (mask < value)
        mask = 2 * mask + 1;
    return mask;
}

/* Before it is made to fit its type. */
static struct value_range exact_range(enum gim_op op, const struct value_range *a,
                                      const struct value_range *b)
{
    bool are_natural = a->low >= 0 && b->low >= 0;
    wide_integer divisor = MAX(-b->low, b->high);
    switch (op) {
    case OP_ADD: return between(a->low + b->low, a->high + b->high);
    case OP_SUBTRACT: return between(a->low - b->high, a->high - b->low);
    case OP_NEGATE: return between(-a->high, -a->low);
    case OP_ABS: return between(0, MAX(-a->low, a->high));
    case OP_MIN: return between(MIN(a->low, b->low), MIN(a->high, b->high));
    case OP_MAX: return between(MAX(a->low, b->low), MAX(a->high, b->high));
    case OP_MULTIPLY: return corners(op, a, b);
    case OP_DIVIDE: return b->low > 0 || b->high < 0 ? corners(op, a, b) : range_of_anything();
    case OP_SHIFT_RIGHT: return b->low >= 0 && b->high < 64 ? corners(op, a, b) : range_of_anything();
    case OP_REMAINDER:
        return divisor ? between(MAX(MIN(a->low, 0), 1 - divisor), MIN(MAX(a->high, 0), divisor - 1))
                       : range_of_anything();
    case OP_BIT_AND:
        return a->low < 0 && b->low < 0 ? range_of_anything()
                                        : between(0, are_natural  ? MIN(a->high, b->high)
                                                     : a->low < 0 ? b->high
                                                                  : a->high);
    case OP_BIT_OR:
    case OP_BIT_XOR:
        return are_natural ? between(0, all_bits_up_to(MAX(a->high, b->high))) : range_of_anything();
    default: return op_table[op].role == ROLE_COMPARE ? between(0, 1) : range_of_anything();
    }
}

struct value_range range_of_operation(struct value_list *list, const struct unit *unit,
                                      const struct gim_node *operation, const struct value_range *a,
                                      const struct value_range *b)
{
    enum gim_op op = operation->op;
    struct value_range limits = range_of_type(unit, operation->type), result = {0};
    struct value_range unused = range_of_integer(list, 0);
    b = operation->operand_count > 1 ? b : &unused;
    if (a->form == RANGE_EMPTY || b->form == RANGE_EMPTY)
        return result;
    if (op == OP_CONVERT || op == OP_PAREN)
        return range_as_type(list, *a, unit, operation->type);
    if (op == OP_POINTER_ADD)
        return a->low > 0 ? range_of_address() : limits;
    if (lists_integers(list, a) && lists_integers(list, b) && fold_each(list, unit, operation, a, b, &result))
        return result;
    result = exact_range(op, a, b);
    bool cannot_overflow = limits.low < 0 && !type_may_wrap(unit, type_resolved(unit, operation->type)) &&
                           (op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY || op == OP_NEGATE);
    result =
        cannot_overflow ? range_within(result, &limits) : range_as_type(list, result, unit, operation->type);
    return result.form == RANGE_EMPTY ? limits : result;
}
