#include "recover/c/types.h"

#include <string.h>

enum { IS_UNTYPED = TYPE_IS_PACKED }; /* on an alias, where the exporters never set it */

static uint32_t add(struct c_type_table *types, struct gim_type entry)
{
    if (types->count == types->capacity) {
        types->capacity *= 2;
        struct gim_type *table = arena_new(&types->arena, struct gim_type, types->capacity);
        types->unit.types = types->table = memcpy(table, types->table, types->count * sizeof *table);
    }
    types->table[types->count] = entry;
    return types->count++;
}

static uint32_t derive(struct c_type_table *types, struct gim_type entry)
{
    uint64_t key =
        map_pair(entry.target ? entry.target : entry.precision, (uint32_t)entry.kind << 16 | entry.flags);
    if (map_get(&types->made, key) == NO_ID)
        map_set(&types->made, key, add(types, entry));
    return map_get(&types->made, key);
}

static uint32_t number(struct c_type_table *types, uint16_t kind, unsigned bits, uint16_t flags)
{
    return derive(types, (struct gim_type){.kind = kind,
                                           .flags = flags,
                                           .bits = bits > 64 ? 128 : MAX(bits, 8),
                                           .precision = (uint16_t)bits});
}

void c_type_table_init(struct c_type_table *types, const struct unit *unit)
{
    *types = (struct c_type_table){.unit = *unit, .count = unit_count(unit, TABLE_TYPES)};
    types->capacity = 2 * types->count;
    types->unit.types = types->table = arena_new(&types->arena, struct gim_type, types->capacity);
    memcpy(types->table, unit->types, types->count * sizeof *types->table);
    for (unsigned size = 0; size < C_INTEGER_SIZES; size++)
        for (unsigned sign = 0; sign < 2; sign++)
            types->integers[size][sign] =
                number(types, TYPE_INTEGER, 8U << size, sign ? TYPE_IS_UNSIGNED : 0);
    types->void_type = add(types, (struct gim_type){.kind = TYPE_VOID, .bits = GIM_UNKNOWN_SIZE});
    types->bool_type = number(types, TYPE_BOOLEAN, 1, TYPE_IS_UNSIGNED);
    types->char_type = number(types, TYPE_INTEGER, 8, TYPE_IS_CHARACTER);
    types->int_type = c_integer_type(types, 32, false);
    types->long_type = c_integer_type(types, 64, false);
    types->size_type = c_integer_type(types, 64, true);
}

void c_type_table_free(struct c_type_table *types)
{
    map_free(&types->made);
    arena_free(&types->arena);
}

uint32_t c_pointer_to(struct c_type_table *types, uint32_t target)
{
    return derive(types, (struct gim_type){.kind = TYPE_POINTER, .target = target, .bits = 64});
}

uint32_t c_array_of(struct c_type_table *types, uint32_t element, uint32_t length)
{
    return add(types, (struct gim_type){.kind = TYPE_ARRAY,
                                        .target = element,
                                        .bits = length * c_resolved(types, element)->bits});
}

static uint32_t alias(struct c_type_table *types, uint32_t type, unsigned flags)
{
    return derive(types, (struct gim_type){.kind = TYPE_ALIAS,
                                           .flags = (uint16_t)flags,
                                           .target = type,
                                           .bits = types->table[type].bits});
}

uint32_t c_qualified(struct c_type_table *types, uint32_t type, unsigned qualifiers)
{
    qualifiers &= ~c_qualifiers(types, type);
    return qualifiers ? alias(types, type, qualifiers) : type;
}

uint32_t c_unqualified(struct c_type_table *types, uint32_t type, unsigned qualifiers)
{
    if (!(c_qualifiers(types, type) & qualifiers))
        return type;
    struct gim_type entry = types->table[type];
    entry.target = c_unqualified(types, entry.target, qualifiers);
    if (entry.kind != TYPE_ALIAS)
        return add(types, entry);
    return c_qualified(types, entry.target, entry.flags & ~qualifiers);
}

uint32_t c_untyped(struct c_type_table *types, uint32_t type)
{
    type = type_resolved_id(&types->unit, type);
    if (types->table[type].kind == TYPE_INTEGER)
        type = c_integer_type(types, (unsigned)types->table[type].bits, c_is_unsigned(types, type));
    return alias(types, type, IS_UNTYPED);
}

bool c_is_untyped(const struct gim_type *type)
{
    return type->kind == TYPE_ALIAS && (type->flags & IS_UNTYPED);
}

uint32_t c_integer_type(const struct c_type_table *types, unsigned bits, bool is_unsigned)
{
    unsigned size = 0;
    while (size + 1 < C_INTEGER_SIZES && 8U << size < bits)
        size++;
    return types->integers[size][is_unsigned];
}

uint32_t c_type_id(struct c_type_table *types, struct value_type type)
{
    if (type.id)
        return type.id;
    switch (type.kind) {
    case VALUE_LOGICAL: return types->bool_type;
    case VALUE_INTEGER:
    case VALUE_UNSIGNED: return c_integer_type(types, type.bytes * 8, type.kind == VALUE_UNSIGNED);
    case VALUE_REAL: return number(types, TYPE_REAL, type.bytes > 8 ? 80 : type.bytes * 8, 0);
    case VALUE_POINTER: return c_pointer_to(types, types->void_type);
    default: return types->void_type;
    }
}

unsigned c_qualifiers(const struct c_type_table *types, uint32_t type)
{
    unsigned qualifiers = 0;
    for (; types->table[type].kind == TYPE_ALIAS || c_is_array(types, type); type = types->table[type].target)
        if (types->table[type].kind == TYPE_ALIAS)
            qualifiers |= types->table[type].flags;
    return qualifiers & (TYPE_IS_CONST | TYPE_IS_VOLATILE | TYPE_IS_RESTRICT);
}

int64_t c_size(const struct c_type_table *types, uint32_t type)
{
    const struct gim_type *entry = c_resolved(types, type);
    return entry->bits == GIM_UNKNOWN_SIZE || entry->kind == TYPE_FUNCTION ? 0 : (int64_t)(entry->bits / 8);
}

int64_t c_length(const struct c_type_table *types, uint32_t type)
{
    const struct gim_type *array = c_resolved(types, type);
    if (array->bits == GIM_UNKNOWN_SIZE)
        return -1;
    int64_t element = c_size(types, array->target);
    const struct gim_node *high = &types->unit.nodes[array->high];
    return element ? c_size(types, type) / element
                   : (int64_t)((uint64_t)node_integer(&types->unit, high) + (high->op == OP_INTEGER));
}

bool c_is_integer(const struct c_type_table *types, uint32_t type)
{
    unsigned kind = c_resolved(types, type)->kind;
    return kind == TYPE_INTEGER || kind == TYPE_ENUM || kind == TYPE_BOOLEAN;
}

bool c_is_unsigned(const struct c_type_table *types, uint32_t type)
{
    return c_resolved(types, type)->flags & TYPE_IS_UNSIGNED;
}

bool c_is_pointer(const struct c_type_table *types, uint32_t type)
{
    return c_resolved(types, type)->kind == TYPE_POINTER || c_resolved(types, type)->kind == TYPE_REFERENCE;
}

bool c_is_array(const struct c_type_table *types, uint32_t type)
{
    return c_resolved(types, type)->kind == TYPE_ARRAY || c_resolved(types, type)->kind == TYPE_VECTOR;
}

bool c_is_record(const struct c_type_table *types, uint32_t type)
{
    return c_resolved(types, type)->kind == TYPE_STRUCT || c_resolved(types, type)->kind == TYPE_UNION;
}

bool c_is_variable_array(const struct c_type_table *types, uint32_t type)
{
    const struct gim_type *array = c_resolved(types, type);
    return array->kind == TYPE_ARRAY && array->bits == GIM_UNKNOWN_SIZE &&
           (!(array->flags & TYPE_IS_INCOMPLETE) || c_is_variable_array(types, array->target));
}

uint32_t c_fixed_element(const struct c_type_table *types, uint32_t type)
{
    while (c_is_variable_array(types, type))
        type = c_resolved(types, type)->target;
    return type;
}

unsigned c_precision(const struct c_type_table *types, uint32_t type)
{
    return c_is_pointer(types, type) ? 64 : c_resolved(types, type)->precision;
}

bool c_is_standard_width(const struct c_type_table *types, uint32_t type)
{
    unsigned bits = c_precision(types, type);
    return bits == c_precision(types, c_integer_type(types, bits, false));
}

bool c_holds(const struct c_type_table *types, uint32_t to, uint32_t from)
{
    unsigned room = c_precision(types, to), needed = c_precision(types, from);
    if (c_resolved(types, to)->kind == TYPE_REAL)
        return c_resolved(types, from)->kind == TYPE_REAL ? needed <= room
                                                          : c_is_integer(types, from) && 2 * needed <= room;
    if (!c_is_integer(types, to) || !c_is_integer(types, from))
        return false;
    return c_is_unsigned(types, to) == c_is_unsigned(types, from)
               ? needed <= room
               : c_is_unsigned(types, from) && needed < room;
}

uint32_t c_promoted(const struct c_type_table *types, uint32_t type)
{
    if (!c_is_integer(types, type))
        return type;
    unsigned bits = c_precision(types, type);
    return bits < 32 ? types->int_type : c_integer_type(types, bits, c_is_unsigned(types, type));
}

uint32_t c_common_type(struct c_type_table *types, uint32_t left, uint32_t right)
{
    left = c_promoted(types, left);
    right = c_promoted(types, right);
    const struct gim_type *a = c_resolved(types, left), *b = c_resolved(types, right);
    if (a->kind == TYPE_COMPLEX || b->kind == TYPE_COMPLEX) {
        uint32_t part = c_common_type(types, a->target ? a->target : left, b->target ? b->target : right);
        return derive(types, (struct gim_type){.kind = TYPE_COMPLEX,
                                               .target = part,
                                               .bits = 2 * c_resolved(types, part)->bits});
    }
    if ((a->kind == TYPE_REAL) != (b->kind == TYPE_REAL))
        return a->kind == TYPE_REAL ? left : right;
    if (a->precision != b->precision)
        return a->precision > b->precision ? left : right;
    return c_is_unsigned(types, left) ? left : right;
}

bool c_alike(const struct c_type_table *types, uint32_t left, uint32_t right)
{
    const struct gim_type *a = c_resolved(types, left), *b = c_resolved(types, right);
    if (c_is_integer(types, left) && c_is_integer(types, right))
        return a->precision == b->precision && c_is_unsigned(types, left) == c_is_unsigned(types, right);
    return (c_is_pointer(types, left) && c_is_pointer(types, right)) || c_compatible(types, left, right);
}

static bool have_same_parameters(const struct c_type_table *types, const struct gim_type *a,
                                 const struct gim_type *b)
{
    if (a->member_count != b->member_count || ((a->flags ^ b->flags) & TYPE_IS_VARIADIC))
        return false;
    const struct gim_member *members = types->unit.members;
    for (uint32_t i = 0; i < a->member_count; i++)
        if (!c_compatible(types, members[a->first_member + i].type, members[b->first_member + i].type))
            return false;
    return true;
}

bool c_compatible(const struct c_type_table *types, uint32_t left, uint32_t right)
{
    if (type_resolved_id(&types->unit, left) == type_resolved_id(&types->unit, right))
        return true;
    const struct gim_type *a = c_resolved(types, left), *b = c_resolved(types, right);
    if (c_is_pointer(types, left) && c_is_pointer(types, right))
        return c_qualifiers(types, a->target) == c_qualifiers(types, b->target) &&
               c_compatible(types, c_fixed_element(types, a->target), c_fixed_element(types, b->target));
    if (c_is_array(types, left) && c_is_array(types, right))
        return a->bits == b->bits && c_compatible(types, a->target, b->target);
    if (a->kind == TYPE_FUNCTION && b->kind == TYPE_FUNCTION)
        return c_compatible(types, a->target, b->target) && have_same_parameters(types, a, b);
    if (a->kind == TYPE_COMPLEX && b->kind == TYPE_COMPLEX)
        return c_compatible(types, a->target, b->target);
    return c_basic_name(types, left) && g_strcmp0(c_basic_name(types, left), c_basic_name(types, right)) == 0;
}

static const char *integer_name(const struct c_type_table *types, const struct gim_type *type)
{
    static const char *const names[C_INTEGER_SIZES][2] = {{"signed char", "unsigned char"},
                                                          {"short", "unsigned short"},
                                                          {"int", "unsigned"},
                                                          {"long", "unsigned long"},
                                                          {"__int128", "unsigned __int128"}};
    bool is_unsigned = type->flags & TYPE_IS_UNSIGNED;
    const char *name = unit_string(&types->unit, type->name);
    if (strcmp(name, "char") == 0 || (!*name && (type->flags & TYPE_IS_CHARACTER) && !is_unsigned))
        return "char";
    if (g_str_has_prefix(name, "long long") && type->bits == 64)
        return is_unsigned ? "unsigned long long" : "long long";
    for (unsigned size = 0; size < C_INTEGER_SIZES; size++)
        if (type->precision <= 8U << size)
            return names[size][is_unsigned];
    return NULL;
}

const char *c_basic_name(const struct c_type_table *types, uint32_t type)
{
    const struct gim_type *entry = c_resolved(types, type);
    switch (entry->kind) {
    case TYPE_NONE:
    case TYPE_VOID: return "void";
    case TYPE_BOOLEAN:
        return entry->precision == 1 && (entry->flags & TYPE_IS_UNSIGNED) ? "_Bool"
                                                                          : integer_name(types, entry);
    case TYPE_INTEGER: return integer_name(types, entry);
    case TYPE_REAL:
        switch (entry->precision) {
        case 16: return "_Float16";
        case 32: return "float";
        case 64: return "double";
        case 80: return "long double";
        case 128: return "__float128";
        default: return NULL;
        }
    default: return NULL;
    }
}
