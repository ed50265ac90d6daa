#include "analysis/constants.h"

static const struct constant unknown = {CONSTANT_UNKNOWN, 0};

static bool is_tracked(const struct unit *unit, const struct gim_node *node)
{
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    return (decl->kind == DECL_LOCAL || decl->kind == DECL_PARAMETER || decl->kind == DECL_TEMPORARY) &&
           !(decl->flags & DECL_IS_ADDRESSED) && !(type_qualifiers(unit, decl->type) & TYPE_IS_VOLATILE);
}

/* The value as the type holds it; unknown for a type that is no integer or pointer of up to 64 bits. */
static struct constant as_type(const struct unit *unit, uint32_t id, uint64_t value)
{
    const struct gim_type *type = type_resolved(unit, id);
    if (type->kind == TYPE_POINTER || type->kind == TYPE_NULLPTR)
        return (struct constant){CONSTANT_INTEGER, (int64_t)value};
    if ((type->kind != TYPE_INTEGER && type->kind != TYPE_BOOLEAN && type->kind != TYPE_ENUM) ||
        type->precision > 64 || !type->precision)
        return unknown;
    unsigned spare = 64U - type->precision;
    return (struct constant){CONSTANT_INTEGER, type->flags & TYPE_IS_UNSIGNED
                                                   ? (int64_t)(value << spare >> spare)
                                                   : (int64_t)(value << spare) >> spare};
}

/* Negative, zero or positive. */
static int order_of(const struct unit *unit, type_id type, int64_t a, int64_t b)
{
    if (type_resolved(unit, type)->flags & TYPE_IS_UNSIGNED)
        return ((uint64_t)a > (uint64_t)b) - ((uint64_t)a < (uint64_t)b);
    return (a > b) - (a < b);
}

static struct constant compare(const struct unit *unit, const struct gim_node *node, struct constant a,
                               struct constant b)
{
    bool is_equality = node->op == OP_EQUAL || node->op == OP_NOT_EQUAL;
    int order = 1;
    if (a.kind == CONSTANT_INTEGER && b.kind == CONSTANT_INTEGER)
        order = order_of(unit, node_operand(unit, node, 0)->type, a.value, b.value);
    else if (!is_equality || a.kind != CONSTANT_ADDRESS || b.kind != CONSTANT_INTEGER || b.value != 0)
        return unknown;
    switch (node->op) {
    case OP_EQUAL: return (struct constant){CONSTANT_INTEGER, order == 0};
    case OP_NOT_EQUAL: return (struct constant){CONSTANT_INTEGER, order != 0};
    case OP_LESS: return (struct constant){CONSTANT_INTEGER, order < 0};
    case OP_LESS_EQUAL: return (struct constant){CONSTANT_INTEGER, order <= 0};
    case OP_GREATER: return (struct constant){CONSTANT_INTEGER, order > 0};
    case OP_GREATER_EQUAL: return (struct constant){CONSTANT_INTEGER, order >= 0};
    default: return unknown;
    }
}

static struct constant combine(const struct unit *unit, const struct gim_node *node, struct constant a,
                               struct constant b)
{
    bool is_known[] = {a.kind == CONSTANT_INTEGER, b.kind == CONSTANT_INTEGER};
    uint64_t x = (uint64_t)a.value;
    uint64_t y = (uint64_t)b.value;
    /* One side can settle `&&` and `||` that the compiler has made `&` and `|`. */
    bool is_logical = type_resolved(unit, node->type)->kind == TYPE_BOOLEAN;
    if (node->op == OP_BIT_AND && ((is_known[0] && !x) || (is_known[1] && !y)))
        return as_type(unit, node->type, 0);
    if (node->op == OP_BIT_OR && is_logical && ((is_known[0] && x) || (is_known[1] && y)))
        return as_type(unit, node->type, 1);
    switch (is_known[0] && is_known[1] ? node->op : OP_NONE) {
    case OP_ADD: return as_type(unit, node->type, x + y);
    case OP_SUBTRACT: return as_type(unit, node->type, x - y);
    case OP_MULTIPLY: return as_type(unit, node->type, x * y);
    case OP_BIT_AND: return as_type(unit, node->type, x & y);
    case OP_BIT_OR: return as_type(unit, node->type, x | y);
    case OP_BIT_XOR: return as_type(unit, node->type, x ^ y);
    case OP_DIVIDE: return a.value >= 0 && b.value > 0 ? as_type(unit, node->type, x / y) : unknown;
    case OP_REMAINDER: return a.value >= 0 && b.value > 0 ? as_type(unit, node->type, x % y) : unknown;
    default: return unknown;
    }
}

struct constant constant_of(const struct constants *constants, const struct gim_node *node)
{
    const struct unit *unit = constants->unit;
    if (node->op == OP_INTEGER)
        return as_type(unit, node->type, (uint64_t)node_integer(unit, node));
    if (node->op == OP_DECL) {
        uint32_t id = map_get(&constants->ids, node->ref);
        return id == NO_ID ? unknown : constants->values.items[id];
    }
    /* Only an exception from a coroutine's initial suspension goes past unhandled_exception(). */
    if (node->op == OP_FIELD &&
        strcmp(unit_string(unit, unit->members[node->ref].name), "_Coro_initial_await_resume_called") == 0)
        return (struct constant){CONSTANT_INTEGER, 1};
    if (node->op == OP_ADDRESS) {
        /* A weak symbol's address may be null. */
        const struct gim_decl *decl = &unit->decls[node_addressed_decl(unit, node)];
        bool is_object = node_operand(unit, node, 0)->op == OP_STRING ||
                         (decl->kind != DECL_NONE && !(decl->flags & DECL_IS_WEAK));
        return is_object ? (struct constant){CONSTANT_ADDRESS, 0} : unknown;
    }
    enum gim_role role = op_table[node->op].role;
    if (role != ROLE_UNARY && role != ROLE_BINARY && role != ROLE_COMPARE)
        return unknown;
    struct constant a = constant_of(constants, node_operand(unit, node, 0));
    if (role != ROLE_UNARY)
        return (role == ROLE_COMPARE ? compare : combine)(
            unit, node, a, constant_of(constants, node_operand(unit, node, 1)));
    switch (a.kind == CONSTANT_INTEGER ? node->op : OP_NONE) {
    case OP_CONVERT: return as_type(unit, node->type, (uint64_t)a.value);
    case OP_BIT_NOT: return as_type(unit, node->type, ~(uint64_t)a.value);
    case OP_NEGATE: return as_type(unit, node->type, 0 - (uint64_t)a.value);
    case OP_NOT: return as_type(unit, node->type, !a.value);
    default: return unknown;
    }
}

/* Returns true if that changes what is known. */
static bool assign(struct constants *constants, const struct gim_node *target, struct constant value)
{
    if (!is_tracked(constants->unit, target))
        return false;
    uint32_t id = map_get(&constants->ids, target->ref);
    if (id == NO_ID) {
        map_set(&constants->ids, target->ref, constants->values.count);
        vec_push(&constants->values, value);
        return false;
    }
    struct constant *known = &constants->values.items[id];
    if (known->kind == CONSTANT_UNKNOWN || (known->kind == value.kind && known->value == value.value))
        return false;
    *known = unknown;
    return true;
}

/* The index of the only successor that a block can go to, or NO_ID. */
static uint32_t decided_successor(const struct constants *constants, const struct cfg_block *block)
{
    const struct unit *unit = constants->unit;
    const struct gim_node *choice = &unit->nodes[block->terminator];
    const struct gim_node *tested = node_operand(unit, choice, 0);
    struct constant value =
        block->end == END_IF || block->end == END_SWITCH ? constant_of(constants, tested) : unknown;
    if (value.kind != CONSTANT_INTEGER)
        return NO_ID;
    if (block->end == END_IF)
        return value.value == 0;
    for (uint32_t i = 2; i < choice->operand_count; i++) {
        const struct gim_node *target = node_operand(unit, choice, i);
        const struct gim_node *low = node_operand(unit, target, 0);
        const struct gim_node *high = node_operand(unit, target, target->operand_count > 1);
        if (order_of(unit, tested->type, node_integer(unit, low), value.value) <= 0 &&
            order_of(unit, tested->type, value.value, node_integer(unit, high)) <= 0)
            return i - 1;
    }
    return 0;
}

static void reach_block(struct constants *constants, id_vec *order, block_id block)
{
    if (!constants->is_reached[block]) {
        constants->is_reached[block] = true;
        vec_push(order, block);
    }
}

/* Returns true if a value that earlier statements may have used is no longer constant. */
static bool visit_block(struct constants *constants, const struct cfg *cfg, id_vec *order, uint32_t id)
{
    const struct unit *unit = constants->unit;
    const struct cfg_block *block = &cfg->blocks.items[id];
    bool has_changed = false;
    for (uint32_t i = 0; i < block->count; i++) {
        const struct gim_node *statement = cfg_statement(cfg, block, i);
        has_changed |= assign(
            constants, node_operand(unit, statement, 0),
            statement->op == OP_ASSIGN ? constant_of(constants, node_operand(unit, statement, 1)) : unknown);
    }
    uint32_t decided = decided_successor(constants, block);
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (decided == NO_ID || decided == i)
            reach_block(constants, order, cfg_successor(cfg, block, i));
    /* Each scope's handlers and cleanup lead on to the scope around it. */
    const struct cfg_scope *scope = block->scope == NO_ID ? NULL : &cfg->scopes.items[block->scope];
    for (; scope; scope = scope->parent == NO_ID ? NULL : &cfg->scopes.items[scope->parent]) {
        uint32_t entry =
            scope->handler_count ? cfg->handlers.items[scope->first_handler].entry : scope->entry;
        if (entry != NO_ID && constants->is_reached[entry])
            break;
        if (entry != NO_ID)
            reach_block(constants, order, entry);
        for (uint32_t i = 1; i < scope->handler_count; i++)
            reach_block(constants, order, cfg->handlers.items[scope->first_handler + i].entry);
    }
    return has_changed;
}

static bool has_opaque_statement(const struct cfg *cfg)
{
    for (uint32_t i = 0; i < cfg->statements->operand_count; i++)
        if (node_operand(cfg->unit, cfg->statements, i)->op == OP_OPAQUE_STATEMENT)
            return true;
    return false;
}

void constants_propagate(struct constants *constants, struct cfg *cfg, uint32_t function,
                         const struct arguments *arguments)
{
    const struct unit *unit = cfg->unit;
    *constants = (struct constants){.unit = unit, .is_reached = g_new0(bool, cfg->blocks.count)};
    /* Inline assembly may set any variable. */
    if (has_opaque_statement(cfg)) {
        for (uint32_t id = 0; id < cfg->blocks.count; id++)
            constants->is_reached[id] = true;
        return;
    }
    const struct gim_node *parameters = function_part(unit, function, FUNCTION_PARAMETERS);
    for (uint32_t i = 0; i < parameters->operand_count; i++) {
        const struct gim_node *parameter = node_operand(unit, parameters, i);
        struct constant value = i < MOST_CONSTANT_ARGUMENTS ? arguments->values[i] : unknown;
        assign(constants, parameter,
               value.kind == CONSTANT_INTEGER ? as_type(unit, parameter->type, (uint64_t)value.value)
                                              : value);
    }
    id_vec order = {0};
    reach_block(constants, &order, 0);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = 0; i < order.count; i++)
            has_changed |= visit_block(constants, cfg, &order, order.items[i]);
    }
    VEC_EACH (id, &order) {
        struct cfg_block *block = &cfg->blocks.items[*id];
        uint32_t decided = decided_successor(constants, block);
        if (decided != NO_ID) {
            block->end = END_GOTO;
            block->first_successor += decided;
            block->successor_count = 1;
        }
    }
    vec_free(&order);
}

void constants_free(struct constants *constants)
{
    map_free(&constants->ids);
    vec_free(&constants->values);
    g_free(constants->is_reached);
}
