/* C's conversions, addresses and pointer arithmetic, on nodes that are already lowered. */
#include "exporter.h"

uint32_t value_type(const struct exporter *ex, uint32_t value)
{
    return ex->out.nodes.items[value].type;
}

enum gim_type_kind value_kind(const struct exporter *ex, uint32_t value)
{
    return type_behind(ex, value_type(ex, value)).kind;
}

uint32_t value_opaque(struct exporter *ex, uint32_t type, const char *why)
{
    return tables_node(&ex->out, OP_OPAQUE, type, tables_string(&ex->out, why), NULL, 0);
}

uint32_t value_binary(struct exporter *ex, enum gim_op op, uint32_t type, uint32_t left, uint32_t right)
{
    return tables_node(&ex->out, op, type, 0, OPERANDS(left, right));
}

uint32_t value_small(struct exporter *ex, uint32_t type, int number)
{
    struct gim_type behind = type_behind(ex, type);
    if (behind.kind == TYPE_COMPLEX) {
        uint32_t real_part = value_small(ex, behind.target, number);
        return value_binary(ex, OP_COMPLEX, type, real_part, value_small(ex, behind.target, 0));
    }
    return behind.kind == TYPE_REAL ? constant_real(ex, type, number)
                                    : tables_integer(&ex->out, type, number);
}

static uint32_t unconverted(const struct exporter *ex, uint32_t value)
{
    while (tables_node_at(&ex->out, value).op == OP_CONVERT)
        value = tables_operand(&ex->out, value, 0);
    return value;
}

static enum gim_op op_of(const struct exporter *ex, uint32_t value)
{
    return tables_node_at(&ex->out, value).op;
}

bool value_is_zero(const struct exporter *ex, uint32_t value)
{
    struct gim_node node = tables_node_at(&ex->out, unconverted(ex, value));
    return node.op == OP_INTEGER && ex->out.numbers.items[node.ref] == 0;
}

/* The OFFSETOF behind a pointer such as `&((T *)0)->member`; else 0. */
static uint32_t offset_behind(const struct exporter *ex, uint32_t pointer)
{
    uint32_t inner = unconverted(ex, pointer);
    return value_kind(ex, pointer) == TYPE_POINTER && op_of(ex, inner) == OP_OFFSETOF ? inner : 0;
}

uint32_t value_tested(struct exporter *ex, uint32_t value)
{
    if (op_of(ex, value) >= OP_LESS && op_of(ex, value) <= OP_NOT_EQUAL)
        return value;
    return value_binary(ex, OP_NOT_EQUAL, ex->int_type, value, value_small(ex, value_type(ex, value), 0));
}

uint32_t value_cast(struct exporter *ex, uint32_t value, uint32_t type)
{
    if (value_type(ex, value) == type)
        return value;
    enum gim_type_kind kind = type_behind(ex, type).kind;
    uint32_t offset = kind == TYPE_INTEGER ? offset_behind(ex, value) : 0;
    if (offset)
        return value_cast(ex, offset, type);
    if (kind == TYPE_BOOLEAN && value_kind(ex, value) != TYPE_BOOLEAN)
        value = value_tested(ex, value);
    bool keeps_bits = kind == TYPE_STRUCT || kind == TYPE_UNION ||
                      (value_kind(ex, value) == TYPE_VECTOR &&
                       type_behind(ex, type).bits == type_behind(ex, value_type(ex, value)).bits);
    return tables_node(&ex->out, keeps_bits ? OP_VIEW : OP_CONVERT, type, 0, OPERANDS(value));
}

uint32_t value_decayed(struct exporter *ex, uint32_t value)
{
    struct gim_type type = type_behind(ex, value_type(ex, value));
    if (type.kind != TYPE_ARRAY && type.kind != TYPE_FUNCTION)
        return value;
    return value_address(ex, value,
                         type_pointer_to(ex, type.kind == TYPE_ARRAY ? type.target : value_type(ex, value)));
}

uint32_t value_converted(struct exporter *ex, uint32_t value, uint32_t type)
{
    struct gim_type to = type_behind(ex, type);
    if (to.kind == TYPE_ARRAY)
        return value;
    /* A function with alloc_size has a type of its own, which is no reason for a conversion. */
    if (to.kind == TYPE_POINTER && value_kind(ex, value) == TYPE_FUNCTION && op_of(ex, value) == OP_DECL)
        return value_address(ex, value, type);
    value = value_decayed(ex, value);
    return type_resolve(ex, value_type(ex, value)) == type_resolve(ex, type) ? value
                                                                             : value_cast(ex, value, type);
}

uint32_t value_address(struct exporter *ex, uint32_t storage, uint32_t type)
{
    if (op_of(ex, storage) == OP_MEMORY && value_kind(ex, storage) != TYPE_ARRAY)
        return value_converted(ex, tables_operand(&ex->out, storage, 0), type);
    uint32_t offset = offset_from_null(ex, storage);
    if (offset)
        return value_cast(ex, offset, type);
    uint32_t whole = storage;
    while (op_of(ex, whole) == OP_FIELD || op_of(ex, whole) == OP_INDEX || op_of(ex, whole) == OP_REAL_PART ||
           op_of(ex, whole) == OP_IMAG_PART)
        whole = tables_operand(&ex->out, whole, 0);
    if (op_of(ex, whole) == OP_DECL)
        decl_add_flags(ex, tables_node_at(&ex->out, whole).ref, DECL_IS_ADDRESSED);
    return tables_node(&ex->out, OP_ADDRESS, type, 0, OPERANDS(storage));
}

uint32_t value_pointee(struct exporter *ex, uint32_t pointer)
{
    uint32_t target = type_behind(ex, value_type(ex, pointer)).target;
    return value_binary(ex, OP_MEMORY, target, pointer, tables_integer(&ex->out, ex->difference_type, 0));
}

/* libclang leaves out some of the steps through anonymous members. */
uint32_t value_field(struct exporter *ex, uint32_t record, uint32_t field)
{
    for (uint32_t step = 0; step != field;) {
        step = field_towards(ex, value_type(ex, record), field);
        if (!step)
            return value_opaque(ex, ex->out.members.items[field].type, "member of an unknown record");
        record = tables_node(&ex->out, OP_FIELD, ex->out.members.items[step].type, step, OPERANDS(record));
    }
    return record;
}

/* GNU C steps over void and functions by one byte. */
static uint32_t stride_of(struct exporter *ex, uint32_t pointer)
{
    struct gim_type element = type_behind(ex, type_behind(ex, value_type(ex, pointer)).target);
    if (element.bits != GIM_UNKNOWN_SIZE)
        return tables_integer(&ex->out, ex->difference_type, (int64_t)(element.bits / 8));
    return element.kind == TYPE_ARRAY ? value_opaque(ex, ex->difference_type, "variable length")
                                      : tables_integer(&ex->out, ex->difference_type, 1);
}

static uint32_t pointer_step(struct exporter *ex, enum gim_op op, uint32_t pointer, uint32_t count)
{
    struct gim_node literal = tables_node_at(&ex->out, count);
    count = literal.op == OP_INTEGER
                ? tables_integer(&ex->out, ex->difference_type, ex->out.numbers.items[literal.ref])
                : value_converted(ex, count, ex->difference_type);
    if (op == OP_SUBTRACT)
        count = tables_node(&ex->out, OP_NEGATE, ex->difference_type, 0, OPERANDS(count));
    uint32_t bytes = value_binary(ex, OP_MULTIPLY, ex->difference_type, count, stride_of(ex, pointer));
    return value_binary(ex, OP_POINTER_ADD, value_type(ex, pointer), pointer, bytes);
}

static uint32_t pointer_difference(struct exporter *ex, uint32_t type, uint32_t left, uint32_t right)
{
    uint32_t offset = value_is_zero(ex, right) ? offset_behind(ex, left) : 0;
    uint32_t bytes =
        offset ? value_cast(ex, offset, type) : value_binary(ex, OP_POINTER_DIFF, type, left, right);
    return value_binary(ex, OP_DIVIDE, type, bytes, stride_of(ex, left));
}

uint32_t value_arithmetic(struct exporter *ex, enum gim_op op, uint32_t type, uint32_t left, uint32_t right)
{
    bool is_left_pointer = value_kind(ex, left) == TYPE_POINTER;
    bool is_right_pointer = value_kind(ex, right) == TYPE_POINTER;
    if ((op != OP_ADD && op != OP_SUBTRACT) || (!is_left_pointer && !is_right_pointer))
        return value_binary(ex, op, type, left, right);
    if (is_left_pointer && is_right_pointer)
        return pointer_difference(ex, type, left, right);
    return pointer_step(ex, op, is_left_pointer ? left : right, is_left_pointer ? right : left);
}
