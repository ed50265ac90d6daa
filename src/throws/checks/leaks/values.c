#include "throws/checks/leaks/values.h"

#include "analysis/terms/integers.h"

static const struct value unknown = {0};

static struct value integer(int64_t number)
{
    return number == (int32_t)number ? (struct value){VALUE_INTEGER, 0, (int32_t)number} : unknown;
}

static type_id node_type(const struct unit *unit, const struct gim_node *node)
{
    return node->op == OP_DECL && !node->type ? unit->decls[node->ref].type : node->type;
}

static int32_t size_of(const struct unit *unit, const struct gim_node *node)
{
    return (int32_t)MIN(type_resolved(unit, node_type(unit, node))->bits / 8, WHOLE_OBJECT);
}

static bool is_flag_type(const struct unit *unit, type_id type)
{
    unsigned kind = type_resolved(unit, type)->kind;
    return kind == TYPE_BOOLEAN || kind == TYPE_POINTER;
}

bool is_flag(const struct body *body, decl_id decl)
{
    const struct gim_decl *variable = &body->unit->decls[decl];
    return is_flag_type(body->unit, variable->type) || variable->kind == DECL_TEMPORARY ||
           (variable->flags & DECL_IS_ARTIFICIAL) || body_test_count(body, decl);
}

static struct value displaced(struct value address, struct value bytes)
{
    if (bytes.kind == VALUE_INTEGER && bytes.number == 0)
        return address;
    if (is_resource(address))
        return (struct value){VALUE_PART, 0, 0};
    if (address.kind != VALUE_ADDRESS)
        return unknown;
    struct value offset = integer((int64_t)address.number + bytes.number);
    bool is_known = address.number >= 0 && bytes.kind == VALUE_INTEGER && offset.kind == VALUE_INTEGER &&
                    offset.number >= 0;
    address.number = is_known ? offset.number : OFFSET_UNKNOWN;
    return address;
}

/* Only a literal counts: a loop's first index would stand for all the others. */
static struct value literal(const struct unit *unit, const struct gim_node *node)
{
    return node->op == OP_INTEGER ? integer(node_integer(unit, node)) : unknown;
}

static struct value address_of_decl(const struct leak_frame *frame, decl_id decl)
{
    switch (frame->body->unit->decls[decl].kind) {
    case DECL_LOCAL:
    case DECL_PARAMETER:
    case DECL_TEMPORARY: return frame_address(frame, decl);
    case DECL_RETURNED: return frame_result(frame);
    case DECL_FUNCTION:
        return (struct value){VALUE_FUNCTION, linkage_symbol(frame->linkage, frame->body->unit_index, decl),
                              0};
    default: return unknown;
    }
}

struct value address_of(const struct leak_frame *frame, struct leak_memory *memory,
                        const struct gim_node *node)
{
    struct access_path path = access_path_of(frame->body->unit, node);
    struct value base = path.kind == ROOT_DECL      ? address_of_decl(frame, path.root->ref)
                        : path.kind == ROOT_POINTER ? value_of(frame, memory, path.root)
                                                    : unknown;
    return displaced(base, path.offset == ACCESS_UNKNOWN ? unknown : integer(path.offset));
}

static struct value are_equal(struct value a, struct value b)
{
    if (a.kind > b.kind)
        return are_equal(b, a);
    /* No pointer from elsewhere, such as `stdin`, equals a fresh resource. */
    if (a.kind == VALUE_UNKNOWN)
        return b.kind == VALUE_RESOURCE ? integer(false) : unknown;
    if (is_resource(a))
        return b.kind == VALUE_RESOURCE ? integer(true) : unknown;
    if (a.kind == VALUE_ADDRESS && b.kind == VALUE_ADDRESS &&
        (a.number < 0 || b.number < 0 || (a.object != b.object && (a.object & b.object & OBJECT_IS_OUTSIDE))))
        return unknown;
    /* A parameter may be null. */
    if (a.kind == VALUE_INTEGER && b.kind == VALUE_ADDRESS && (b.object & OBJECT_IS_OUTSIDE))
        return unknown;
    return integer(a.kind == b.kind && (a.kind == VALUE_INTEGER || a.object == b.object) &&
                   a.number == b.number);
}

static struct value negated(struct value truth)
{
    return truth.kind == VALUE_INTEGER ? integer(!truth.number) : unknown;
}

/* Arithmetic is left out: a loop's counter would make a new path of each round. */
static struct value folded(const struct unit *unit, const struct gim_node *node, struct value a,
                           struct value b)
{
    bool is_logic = node->op == OP_BIT_AND || node->op == OP_BIT_OR || node->op == OP_BIT_XOR;
    int64_t left = a.number, right = b.number, result;
    return (is_logic || op_table[node->op].role != ROLE_BINARY) &&
                   integer_fold(unit, node, a.kind == VALUE_INTEGER ? &left : NULL,
                                b.kind == VALUE_INTEGER ? &right : NULL, &result)
               ? integer(result)
               : unknown;
}

static struct value combine(const struct unit *unit, const struct gim_node *node, struct value a,
                            struct value b)
{
    enum gim_op op = node->op;
    if (op == OP_EQUAL)
        return are_equal(a, b);
    if (op == OP_NOT_EQUAL)
        return negated(are_equal(a, b));
    /* A pointer that is aligned or tagged as an integer. */
    if ((op == OP_ADD || op == OP_BIT_AND || op == OP_BIT_OR) && (is_resource(a) || is_resource(b)))
        return (struct value){VALUE_PART, 0, 0};
    return folded(unit, node, a, b);
}

static struct value load(const struct leak_frame *frame, struct leak_memory *memory,
                         const struct gim_node *node)
{
    const struct unit *unit = frame->body->unit;
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    if (decl->kind == DECL_RETURNED && (decl->flags & DECL_IS_BY_REFERENCE))
        return frame_result(frame);
    struct value address = address_of(frame, memory, node);
    bool is_pointer = type_pointee(unit, node_type(unit, node));
    return address.number < 0 && !is_pointer ? unknown : cells_load(memory, address);
}

struct value value_of(const struct leak_frame *frame, struct leak_memory *memory, const struct gim_node *node)
{
    const struct unit *unit = frame->body->unit;
    const struct gim_node *first = node_operand(unit, node, 0);
    enum gim_role role = op_table[node->op].role;
    if (node->op == OP_DECL || role == ROLE_STORAGE)
        return load(frame, memory, node);
    if (node->op == OP_ADDRESS)
        return address_of(frame, memory, first);
    if (role != ROLE_UNARY && role != ROLE_BINARY && role != ROLE_COMPARE)
        return literal(unit, node);
    struct value a = value_of(frame, memory, first);
    if (node->op == OP_CONVERT && a.kind != VALUE_INTEGER)
        return a;
    /* One step only, so that a loop ends. */
    if (node->op == OP_POINTER_ADD)
        return displaced(a, a.number ? unknown : literal(unit, node_operand(unit, node, 1)));
    struct value b = role == ROLE_UNARY ? unknown : value_of(frame, memory, node_operand(unit, node, 1));
    struct value result = combine(unit, node, a, b);
    return is_resource(a) || is_resource(b) || is_status(a) || is_status(b) ? as_status(result) : result;
}

void store_node(const struct leak_frame *frame, struct leak_memory *memory, struct value address,
                const struct gim_node *source)
{
    const struct unit *unit = frame->body->unit;
    if (type_is_aggregate(unit, node_type(unit, source)))
        cells_copy(memory, address, address_of(frame, memory, source), size_of(unit, source));
    else
        cells_store(memory, address, value_of(frame, memory, source));
}

void assign_value(const struct leak_frame *frame, struct leak_memory *memory, const struct gim_node *target,
                  struct value value)
{
    const struct unit *unit = frame->body->unit;
    if (target->op == OP_NONE)
        return;
    /* Bit-fields share their byte. */
    bool is_bit_field = target->op == OP_FIELD && unit->members[target->ref].detail;
    bool may_decide = is_status(value) || (target->op == OP_DECL ? is_flag(frame->body, target->ref)
                                                                 : is_flag_type(unit, target->type));
    if (value.kind == VALUE_INTEGER && (is_bit_field || !may_decide))
        value = unknown;
    struct value address = address_of(frame, memory, target);
    cells_clear(memory, address, size_of(unit, target));
    cells_store(memory, address, value);
}

void assign_from(const struct leak_frame *frame, struct leak_memory *memory, const struct gim_node *target,
                 struct value address)
{
    const struct unit *unit = frame->body->unit;
    if (type_is_aggregate(unit, node_type(unit, target)))
        cells_copy(memory, address_of(frame, memory, target), address, size_of(unit, target));
    else
        assign_value(frame, memory, target, cells_load(memory, address));
}

void assign_node(const struct leak_frame *frame, struct leak_memory *memory, const struct gim_node *target,
                 const struct gim_node *source)
{
    if (type_is_aggregate(frame->body->unit, node_type(frame->body->unit, target)))
        assign_from(frame, memory, target, address_of(frame, memory, source));
    else
        assign_value(frame, memory, target, value_of(frame, memory, source));
}

static uint32_t count_tests(const struct leak_memory *memory)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < memory->count; i++)
        count += memory->facts[i].offset <= OFFSET_FIRST_TEST && memory->facts[i].value.kind == VALUE_INTEGER;
    return count;
}

enum feasibility assume(const struct leak_frame *frame, struct leak_memory *memory,
                        const struct gim_node *condition, bool outcome)
{
    const struct unit *unit = frame->body->unit;
    struct value truth = value_of(frame, memory, condition);
    if (truth.kind == VALUE_INTEGER)
        return (truth.number != 0) == outcome ? FEASIBLE : INFEASIBLE;
    struct literal_test test = literal_test_of(unit, condition);
    if (body_test_count(frame->body, test.variable) < 2 ||
        (unit->decls[test.variable].flags & DECL_IS_ADDRESSED))
        return FEASIBLE;
    struct leak_fact fact = {object_of(test.variable, frame->depth),
                             OFFSET_FIRST_TEST - (int32_t)(test.identity % (INT32_MAX / 2)),
                             integer(outcome != test.is_negated)};
    struct value earlier = cells_get(memory, fact.object, fact.offset);
    if (earlier.kind != VALUE_UNKNOWN)
        return earlier.number == fact.value.number ? FEASIBLE
               : earlier.kind == VALUE_INTEGER     ? INFEASIBLE
                                                   : FEASIBLE_FOR_DROPPED_PATH;
    if (count_tests(memory) >= LIMIT_LEAK_TESTS)
        fact.value.kind = VALUE_SPARE_TEST;
    if (fact.value.kind == VALUE_INTEGER || body_repeats_test(frame->body, test))
        cells_set(memory, fact);
    return FEASIBLE;
}
