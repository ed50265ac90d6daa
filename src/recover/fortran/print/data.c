/* DATA statements, from initial values. */
#include "recover/fortran/print/specification.h"
#include "recover/fortran/units/heading.h"
#include "recover/fortran/values/raise.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Longer stretches of an array are named by an implied DO. */
enum { MOST_LISTED_ELEMENTS = 3 };

/* Elements with one value. */
struct data_run {
    int64_t first, count;
    const char *constant;
};

typedef VEC(struct data_run) run_vec;

static bool is_constant(const struct expr *value)
{
    switch (value->op) {
    case OP_INTEGER:
    case OP_REAL:
    case OP_STRING:
    case EXPR_WORD: return true;
    case OP_NEGATE: return is_constant(value->operands[0]);
    case OP_COMPLEX: return is_constant(value->operands[0]) && is_constant(value->operands[1]);
    default: return false;
    }
}

/* Control characters and the least integer take an expression, which DATA does not allow. */
static bool needs_expression(const struct expr *value)
{
    if (value->op == OP_INTEGER && value->type.kind == VALUE_INTEGER && value->type.bytes <= sizeof(int64_t))
        return (uint64_t)value->integer == UINT64_MAX << (8 * value->type.bytes - 1);
    for (int64_t i = 0; value->op == OP_STRING && i < value->integer; i++)
        if (g_ascii_iscntrl(value->text[i]))
            return true;
    return false;
}

/* Returns the name of a new PARAMETER, of the variable's type. */
static const char *name_constant(struct specification *specification, const struct fortran_symbol *like,
                                 const char *expression)
{
    struct fortran *f = specification->f;
    struct arena *arena = &f->routine.arena;
    const char *name =
        fortran_unused_name(f, arena_printf(arena, "INIT%u", specification->parameters.count + 1));
    struct fortran_symbol *constant = fortran_symbol(
        f, routine_new_temporary(&f->routine, value_type_of(like->element.kind, like->element.bytes)));
    constant->name = name;
    constant->length = like->length;
    constant->is_used = true;
    vec_push(&specification->parameters, arena_printf(arena, "PARAMETER (%s = %s)", name, expression));
    return name;
}

static const char *constant_text(struct specification *specification, const struct fortran_symbol *symbol,
                                 struct expr *value)
{
    struct fortran *f = specification->f;
    value = without_conversion(f, fortran_value(f, value));
    if (!is_constant(value))
        routine_refuse(&f->routine, "an initial value of %s that no constant spells", symbol->name);
    GString *text = g_string_new("");
    fortran_print_expr(f, value, text);
    const char *constant = arena_string(&f->routine.arena, text->str);
    g_string_free(text, true);
    return needs_expression(value) ? name_constant(specification, symbol, constant) : constant;
}

static void add_run(run_vec *runs, struct data_run run)
{
    struct data_run *last = runs->count ? &vec_last(runs) : NULL;
    if (last && last->first + last->count == run.first && strcmp(last->constant, run.constant) == 0)
        last->count += run.count;
    else if (run.count > 0)
        vec_push(runs, run);
}

static void append_item(GString *list, const char *item)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", item);
}

static void append_values(GString *values, int64_t count, const char *constant)
{
    append_item(values, "");
    if (count > 1)
        g_string_append_printf(values, "%" PRId64 "*", count);
    g_string_append(values, constant);
}

static void add_statement(struct specification *specification, const char *names, const GString *values)
{
    vec_push(&specification->data,
             arena_printf(&specification->f->routine.arena, "DATA %s /%s/", names, values->str));
}

/* Names `count` elements that differ only in their first subscript. */
static void append_elements(struct specification *specification, const struct fortran_symbol *array,
                            int64_t first, int64_t count, GString *names)
{
    struct fortran *f = specification->f;
    if (count <= MOST_LISTED_ELEMENTS) {
        for (int64_t i = first; i < first + count; i++)
            append_item(names, storage_element_name(f, array, i, NULL));
        return;
    }
    if (!specification->data_index)
        specification->data_index = fortran_unused_name(f, "I");
    const char *index = specification->data_index;
    int64_t low = array->dimensions[0].low->integer + first % storage_extent(array, 0);
    append_item(names, "(");
    g_string_append_printf(names, "%s, %s = %" PRId64 ", %" PRId64 ")",
                           storage_element_name(f, array, first, index), index, low, low + count - 1);
}

/* Each statement takes adjacent elements of one column, for as long as it has room. */
static void add_in_pieces(struct specification *specification, const struct fortran_symbol *array,
                          run_vec *runs)
{
    int64_t column = storage_extent(array, 0);
    GString *names = g_string_new(""), *values = g_string_new("");
    for (uint32_t i = 0; i < runs->count;) {
        int64_t first = runs->items[i].first, next = first, column_end = first - first % column + column;
        while (i < runs->count && runs->items[i].first == next && next < column_end &&
               values->len < MOST_LIST_CHARACTERS) {
            struct data_run *run = &runs->items[i];
            int64_t count = MIN(run->count, column_end - next);
            append_values(values, count, run->constant);
            next = run->first += count;
            run->count -= count;
            i += run->count == 0;
        }
        append_elements(specification, array, first, next - first, names);
        add_statement(specification, names->str, values);
        g_string_truncate(names, 0);
        g_string_truncate(values, 0);
    }
    g_string_free(names, true);
    g_string_free(values, true);
}

static int64_t element_count(const struct fortran_symbol *symbol)
{
    int64_t count = 1;
    for (uint32_t i = 0; i < symbol->rank; i++)
        count *= storage_extent(symbol, i);
    return count;
}

/* Frees the runs. */
static void add_runs(struct specification *specification, const struct fortran_symbol *symbol, run_vec *runs)
{
    GString *values = g_string_new("");
    int64_t count = 0;
    VEC_EACH (run, runs) {
        append_values(values, run->count, run->constant);
        count += run->count;
    }
    if (count == element_count(symbol) && (runs->count == 1 || values->len <= MOST_LIST_CHARACTERS))
        add_statement(specification, symbol->name, values);
    else if (symbol->rank)
        add_in_pieces(specification, symbol, runs);
    g_string_free(values, true);
    vec_free(runs);
}

/* The elements that an ELEMENT node sets, given where the one before it ended. */
static struct data_run element_span(const struct unit *unit, const struct gim_node *element, int64_t next)
{
    const struct gim_node *first = node_operand(unit, element, 1), *last = node_operand(unit, element, 2);
    struct data_run span = {.first = first->op == OP_INTEGER ? node_integer(unit, first) : next, .count = 1};
    if (last->op == OP_INTEGER)
        span.count = node_integer(unit, last) - span.first + 1;
    return span;
}

void data_add_variable(struct specification *specification, const struct fortran_symbol *symbol,
                       const struct gim_node *value)
{
    struct fortran *f = specification->f;
    const struct unit *unit = f->routine.unit;
    run_vec runs = {0};
    if (value->op != OP_AGGREGATE)
        add_run(&runs,
                (struct data_run){0, element_count(symbol),
                                  constant_text(specification, symbol, lift_node(&f->routine, value))});
    int64_t next = 0;
    for (uint32_t i = 0; value->op == OP_AGGREGATE && i < value->operand_count; i++) {
        const struct gim_node *element = node_operand(unit, value, i);
        struct data_run run = element_span(unit, element, next);
        run.constant =
            constant_text(specification, symbol, lift_node(&f->routine, node_operand(unit, element, 0)));
        add_run(&runs, run);
        next = run.first + run.count;
    }
    add_runs(specification, symbol, &runs);
}

/* Where several variables of an EQUIVALENCE have initial values, gfortran merges those into plain bytes. */
struct data_image {
    uint8_t *bytes;
    bool *is_spelled;
    int64_t size;
};

static struct data_image image_new(const struct unit *unit, const struct area *area,
                                   const struct gim_node *value)
{
    struct data_image image = {0};
    VEC_EACH (member, &area->members)
        image.size = MAX(image.size, member->offset + member->size);
    image.bytes = g_malloc0((size_t)image.size + 1);
    image.is_spelled = g_new0(bool, (size_t)image.size + 1);
    int64_t next = 0;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const struct gim_node *element = node_operand(unit, value, i);
        struct data_run span = element_span(unit, element, next);
        next = span.first + span.count;
        for (int64_t at = MAX(span.first, 0); at < MIN(next, image.size); at++)
            image.bytes[at] = (uint8_t)node_integer(unit, node_operand(unit, element, 0));
    }
    return image;
}

static struct expr *decode_real(struct routine *routine, const uint8_t *bytes, uint32_t size)
{
    float narrow = 0;
    double value = 0;
    if (size == sizeof narrow)
        memcpy(&narrow, bytes, size);
    else if (size == sizeof value)
        memcpy(&value, bytes, size);
    else
        return NULL;
    int class = size == sizeof narrow ? fpclassify(narrow) : fpclassify(value);
    if (class != FP_NORMAL && class != FP_ZERO)
        return NULL;
    const char *text = arena_printf(&routine->arena, "%a", size == sizeof narrow ? narrow : value);
    struct expr *real = expr_text(routine, OP_REAL, text, NULL);
    real->type = value_type_of(VALUE_REAL, size);
    return real;
}

static struct expr *decode_integer(struct routine *routine, const uint8_t *bytes, struct value_type type)
{
    int64_t value = 0;
    if (type.bytes == 0 || type.bytes > sizeof value)
        return NULL;
    memset(&value, bytes[type.bytes - 1] & 0x80 ? 0xff : 0, sizeof value);
    memcpy(&value, bytes, type.bytes);
    return type.kind == VALUE_LOGICAL && value != 0 && value != 1 ? NULL : expr_integer(routine, type, value);
}

static struct expr *decode_text(struct routine *routine, const uint8_t *bytes, struct value_type type,
                                int64_t length)
{
    for (int64_t i = 0; i < length; i++)
        if (!g_ascii_isprint(bytes[i]))
            return NULL;
    const char *text = arena_printf(&routine->arena, "%.*s", (int)length, (const char *)bytes);
    struct expr *string = expr_text(routine, OP_STRING, text, NULL);
    string->type = type;
    string->integer = length;
    return string;
}

/* NULL if the bytes are no ordinary value of the variable's type, and so were set through another. */
static struct expr *decode(struct routine *routine, const struct fortran_symbol *symbol, const uint8_t *bytes)
{
    struct value_type type = symbol->element;
    switch (type.kind) {
    case VALUE_TEXT: return decode_text(routine, bytes, type, storage_element_size(symbol));
    case VALUE_REAL: return decode_real(routine, bytes, type.bytes);
    case VALUE_COMPLEX: {
        struct expr *real = decode_real(routine, bytes, type.bytes / 2);
        struct expr *imaginary = decode_real(routine, bytes + type.bytes / 2, type.bytes / 2);
        return real && imaginary ? EXPR(routine, OP_COMPLEX, type, real, imaginary) : NULL;
    }
    default: return decode_integer(routine, bytes, type);
    }
}

/* Gives a value to each element of the member that no other has claimed a byte of. */
static void spell_member(struct specification *specification, struct data_image *image,
                         const struct member *member, bool with_zeros)
{
    struct fortran *f = specification->f;
    int64_t size = storage_element_size(member->symbol);
    run_vec runs = {0};
    for (int64_t index = 0; index < member->size / size; index++) {
        int64_t start = member->offset + index * size;
        bool is_wanted = with_zeros, is_free = true;
        for (int64_t at = start; at < start + size; at++) {
            is_wanted |= image->bytes[at] != 0;
            is_free &= !image->is_spelled[at];
        }
        struct expr *value =
            is_wanted && is_free ? decode(&f->routine, member->symbol, image->bytes + start) : NULL;
        if (!value)
            continue;
        memset(image->is_spelled + start, true, (size_t)size);
        add_run(&runs, (struct data_run){index, 1, constant_text(specification, member->symbol, value)});
    }
    add_runs(specification, member->symbol, &runs);
}

static void add_image(struct specification *specification, const struct area *area,
                      const struct gim_node *value)
{
    /* The types that accept the fewest bit patterns come first; any bits are an integer. */
    static const enum value_kind kinds[] = {VALUE_TEXT, VALUE_REAL, VALUE_COMPLEX, VALUE_INTEGER,
                                            VALUE_LOGICAL};
    struct routine *routine = &specification->f->routine;
    struct data_image image = image_new(routine->unit, area, value);
    /* Storage that has some initial value starts as zero elsewhere, so zeros are spelled only for lack of
     * others. */
    bool is_all_zero = true;
    for (int64_t at = 0; at < image.size; at++)
        is_all_zero &= image.bytes[at] == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        VEC_EACH (member, &area->members)
            if (member->symbol->element.kind == kinds[i])
                spell_member(specification, &image, member, is_all_zero);
    for (int64_t at = 0; at < image.size && !routine->refusal; at++)
        if (image.bytes[at] && !image.is_spelled[at])
            routine_refuse(routine, "initial values that overlap through EQUIVALENCE");
    g_free(image.bytes);
    g_free(image.is_spelled);
}

void data_add_area(struct specification *specification, const struct area *area)
{
    const struct unit *unit = specification->f->routine.unit;
    const struct gim_node *value = &unit->nodes[unit->decls[area->decl].value];
    struct map by_field = {0};
    for (uint32_t i = 0; i < area->members.count; i++)
        map_set(&by_field, area->members.items[i].field, i);
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const struct gim_node *element = node_operand(unit, value, i);
        uint32_t member = map_get(&by_field, element->ref);
        if (member != NO_ID)
            data_add_variable(specification, area->members.items[member].symbol,
                              node_operand(unit, element, 0));
        else if (!unit->members[element->ref].name)
            add_image(specification, area, node_operand(unit, element, 0));
        else
            routine_refuse(&specification->f->routine,
                           "an initial value for an undeclared part of shared storage");
    }
    map_free(&by_field);
}
