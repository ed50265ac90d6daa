/* The conditions that decide whether a throw is reached.
 *
 * A setting, as in `if (bad) { if (strict) throw; }`, only says whether the test before it ends in a throw.
 * If it were known to be off the path would be gone, so the search goes on past it. */
#include "analysis/input/network.h"

enum { MOST_HOPS = 8 };

enum switching {
    SWITCH_NONE,
    SWITCH_FLAG,    /* a plain flag, which may be a setting or the program's state */
    SWITCH_SETTING, /* a flag or an enumeration that is a parameter, or that never changes */
};

const struct gim_node *plain_value(const struct data_body *body, const struct gim_node *node,
                                   bool *is_negated)
{
    for (unsigned hops = 0; hops < MOST_HOPS; hops++) {
        variable_id variable = node->op == OP_DECL ? storage_of(body, node).variable : NO_ID;
        const struct gim_decl *decl = &body->unit->decls[variable == NO_ID ? 0 : node->ref];
        bool compares =
            op_table[node->op].role == ROLE_COMPARE && node_operand(body->unit, node, 1)->op == OP_INTEGER;
        if (compares || op_table[node->op].role == ROLE_UNARY) {
            *is_negated ^= node->op == OP_NOT || node->op == OP_BIT_NOT || node->op == OP_EQUAL;
            node = node_operand(body->unit, node, 0);
            continue;
        }
        if (decl->kind != DECL_TEMPORARY && (decl->kind != DECL_LOCAL || !(decl->flags & DECL_IS_ARTIFICIAL)))
            break;
        const uint32_t *first = &body->first_stores[variable_cell(variable)];
        if (first[1] != first[0] + 1 || body->stores.items[*first].kind != STORE_VALUE)
            break;
        node = node_operand(body->unit, body_statement(body, body->stores.items[*first].position), 1);
    }
    return node;
}

static bool is_only_constructed(struct input_analysis *analysis, symbol_id global, field_id field)
{
    use_index_find_writers(&analysis->uses, &analysis->bodies);
    MULTIMAP_EACH (at, &analysis->uses.writers, map_pair(global, field))
        if (field == NO_ID ||
            !(definition_decl(analysis->bodies.linkage, multimap_value(&analysis->uses.writers, at))->flags &
              DECL_IS_CONSTRUCTOR))
            return false;
    return true;
}

/* Sets `parameter` to the one that the value is, or to NO_ID. */
static enum switching switching_of(struct asking asking, const struct gim_node *value, uint32_t *parameter)
{
    const struct data_body *body = asking.body;
    value = plain_value(body, value, &(bool){false});
    unsigned kind = type_resolved(body->unit, value->type)->kind;
    struct cell_path path = storage_of(body, value);
    *parameter = NO_ID;
    if ((kind != TYPE_BOOLEAN && kind != TYPE_ENUM) || path.variable == NO_ID || path.level != 0)
        return SWITCH_NONE;
    const struct data_variable *variable = &body->variables.items[path.variable];
    if (path.field == NO_ID && variable->global == NO_ID) {
        *parameter = variable->parameter;
        return variable->parameter != NO_ID ? SWITCH_SETTING : SWITCH_NONE;
    }
    if (is_only_constructed(asking.analysis, path.field == NO_ID ? variable->global : NO_ID, path.field))
        return SWITCH_SETTING;
    return kind == TYPE_BOOLEAN ? SWITCH_FLAG : SWITCH_NONE;
}

static void depend_on_enclosing_branches(struct asking asking, block_id block)
{
    const struct control *control = &asking.body->control;
    ADJACENCY_EACH (side, &control->deciders, block)
        if (!control_is_last_resort(control, *side))
            depend_on_condition(asking, control->branches[*side]);
}

/* Takes the branches nearest to `block`. Returns the first of them if they are all settings, `block` if there
 * are none within its handler, and else NO_ID. */
static block_id depend_on_next_branches(struct asking asking, block_id block, uint32_t *parameter)
{
    const struct control *control = &asking.body->control;
    const struct unit *unit = asking.body->unit;
    id_vec branches = {0};
    control_nearest(control, block, &branches);
    enum switching weakest = SWITCH_SETTING;
    block_id first = block;
    VEC_EACH (branch, &branches) {
        const struct cfg_block *end = &control->cfg.blocks.items[*branch];
        depend_on_condition(asking, *branch);
        if (end->handler != control->cfg.blocks.items[block].handler)
            continue;
        enum switching switching =
            switching_of(asking, node_operand(unit, &unit->nodes[end->terminator], 0), parameter);
        weakest = MIN(weakest, switching);
        first = first == block ? *branch : MIN(first, *branch);
    }
    vec_free(&branches);
    if (weakest == SWITCH_FLAG)
        depend_on_enclosing_branches(asking, first);
    return weakest == SWITCH_SETTING ? first : NO_ID;
}

/* `parameter` is a setting that has been passed already, or NO_ID. */
static void depend_past_setting(struct asking asking, uint32_t position, uint32_t parameter)
{
    const struct control *control = &asking.body->control;
    block_id block = control->blocks[position];
    if (block == NO_ID) {
        depend_on_raises(asking, NO_ID, NO_ID);
        return;
    }
    struct map passed = {0};
    while (block != NO_ID && map_add(&passed, block))
        block = depend_on_next_branches(asking, block, &parameter);
    map_free(&passed);
    handler_id handler = block == NO_ID ? NO_ID : control->cfg.blocks.items[block].handler;
    if (handler != NO_ID)
        depend_on_raises(asking, control->cfg.handlers.items[handler].scope, NO_ID);
    else if (block != NO_ID && parameter != NO_ID && control->returns)
        network_demand(asking.analysis, asking.user, (struct demand){SLOT_SETTING, NO_ID, parameter, 0});
    else if (block != NO_ID || !control->returns)
        network_demand(asking.analysis, asking.user, (struct demand){SLOT_NEAREST, NO_ID, 0, 0});
}

void depend_on_nearest(struct asking asking, uint32_t position)
{
    depend_past_setting(asking, position, NO_ID);
}

void depend_on_setting(struct asking asking, uint32_t position, uint32_t index)
{
    const struct gim_node *argument =
        call_argument(asking.body->unit, body_statement(asking.body, position), index);
    uint32_t parameter;
    if (argument->op == OP_INTEGER)
        depend_on_nearest(asking, position);
    else if (switching_of(asking, argument, &parameter) == SWITCH_SETTING)
        depend_past_setting(asking, position, parameter);
}
