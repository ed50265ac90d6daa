#include "analysis/access.h"

static int64_t sum(int64_t a, int64_t b)
{
    int64_t result;
    return a == ACCESS_UNKNOWN || b == ACCESS_UNKNOWN || __builtin_add_overflow(a, b, &result)
               ? ACCESS_UNKNOWN
               : result;
}

static int64_t literal(const struct unit *unit, const struct gim_node *node)
{
    return node->op == OP_INTEGER ? node_integer(unit, node) : ACCESS_UNKNOWN;
}

static int64_t item_offset(const struct unit *unit, const struct gim_node *item)
{
    const struct gim_type *array = type_resolved(unit, node_operand(unit, item, 0)->type);
    int64_t index = literal(unit, node_operand(unit, item, 1));
    int64_t low = array->low ? literal(unit, &unit->nodes[array->low]) : 0;
    uint64_t bits = type_resolved(unit, item->type)->bits;
    int64_t bytes;
    if (index == ACCESS_UNKNOWN || low == ACCESS_UNKNOWN || __builtin_sub_overflow(index, low, &index) ||
        (index && bits == GIM_UNKNOWN_SIZE) || __builtin_mul_overflow(index, bits / 8, &bytes))
        return ACCESS_UNKNOWN;
    return bytes;
}

static struct access_path path_of_decl(const struct unit *unit, const struct gim_node *node)
{
    const struct gim_decl *decl = &unit->decls[node->ref];
    if (decl->kind != DECL_SYNONYM)
        return (struct access_path){ROOT_DECL, node, 0, 0};
    /* Only an earlier node is followed, so synonyms cannot form a cycle. */
    return decl->value < (node_id)(node - unit->nodes) ? access_path_of(unit, &unit->nodes[decl->value])
                                                       : (struct access_path){ROOT_VALUE, node, 0, 0};
}

struct access_path access_path_of(const struct unit *unit, const struct gim_node *lvalue)
{
    const struct gim_node *whole = node_operand(unit, lvalue, 0);
    if (lvalue->op == OP_DECL)
        return path_of_decl(unit, lvalue);
    if (op_table[lvalue->op].role != ROLE_STORAGE)
        return (struct access_path){ROOT_VALUE, lvalue, 0, 0};
    if (lvalue->op == OP_MEMORY) {
        int64_t bytes =
            node_operand_id(unit, lvalue, 2) ? ACCESS_UNKNOWN : literal(unit, node_operand(unit, lvalue, 1));
        return (struct access_path){ROOT_POINTER, whole, bytes, bytes ? ACCESS_UNKNOWN : 0};
    }
    int64_t step = lvalue->op == OP_VIEW    ? 0
                   : lvalue->op == OP_FIELD ? unit->members[lvalue->ref].offset / 8
                   : lvalue->op == OP_INDEX ? item_offset(unit, lvalue)
                                            : ACCESS_UNKNOWN;
    struct access_path path = access_path_of(unit, whole);
    path.offset = sum(path.offset, step);
    if (lvalue->op != OP_INDEX)
        path.folded_offset = sum(path.folded_offset, step);
    else if (step && type_resolved(unit, lvalue->type)->bits == 8)
        path.folded_offset = ACCESS_UNKNOWN;
    return path;
}

int64_t access_displacement(const struct unit *unit, const struct gim_node *address)
{
    const struct gim_node *first = node_operand(unit, address, 0);
    if (address->op == OP_CONVERT)
        return access_displacement(unit, first);
    if (address->op == OP_POINTER_ADD)
        return sum(access_displacement(unit, first), literal(unit, node_operand(unit, address, 1)));
    if (address->op != OP_ADDRESS)
        return ACCESS_UNKNOWN;
    struct access_path path = access_path_of(unit, first);
    return path.kind == ROOT_POINTER ? sum(access_displacement(unit, path.root), path.offset) : path.offset;
}

bool type_is_aggregate(const struct unit *unit, type_id type)
{
    unsigned kind = type_resolved(unit, type)->kind;
    return kind == TYPE_STRUCT || kind == TYPE_UNION || kind == TYPE_ARRAY;
}
