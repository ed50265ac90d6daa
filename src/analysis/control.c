#include "analysis/control.h"

#include "graph/abi.h"

static void find_dominators(struct control *control)
{
    const struct cfg *cfg = &control->cfg;
    struct adjacency edges = {0};
    g_autofree bool *is_entered = g_new0(bool, cfg->scopes.count + 1);
    for (block_id id = 0; id < cfg->blocks.count; id++) {
        const struct cfg_block *block = &cfg->blocks.items[id];
        for (uint32_t i = 0; i < block->successor_count; i++)
            adjacency_add(&edges, id, cfg_successor(cfg, block, i));
        if (block->scope == NO_ID || is_entered[block->scope])
            continue;
        is_entered[block->scope] = true;
        const struct cfg_scope *scope = &cfg->scopes.items[block->scope];
        for (uint32_t i = 0; i < scope->handler_count; i++)
            adjacency_add(&edges, id, cfg->handlers.items[scope->first_handler + i].entry);
    }
    adjacency_index(&edges, cfg->blocks.count);
    dominators_find(&control->dominators, &edges, cfg->blocks.count, 0);
    adjacency_free(&edges);
}

static bool is_reached(const struct control *control, block_id block)
{
    return control->dominators.spans[block].count;
}

static block_id side_target(const struct control *control, side_id side)
{
    return control->cfg.successors.items[side];
}

static bool leads_back(const struct control *control, side_id side)
{
    return control->cfg.blocks.items[side_target(control, side)].first <=
           control->cfg.blocks.items[control->branches[side]].first;
}

/* By block. The last entry stands for the function's exit. */
static bool *find_returning(const struct control *control)
{
    const struct cfg *cfg = &control->cfg;
    struct adjacency backwards = {0};
    for (side_id side = 0; side < cfg->successors.count; side++)
        adjacency_add(&backwards, side_target(control, side), control->branches[side]);
    for (block_id id = 0; id < cfg->blocks.count; id++)
        if (cfg->blocks.items[id].end == END_RETURN)
            adjacency_add(&backwards, cfg->blocks.count, id);
    adjacency_index(&backwards, cfg->blocks.count + 1);
    bool *returns = g_new0(bool, cfg->blocks.count + 1);
    id_vec order = {0};
    adjacency_postorder(&backwards, cfg->blocks.count, returns, &order);
    vec_free(&order);
    adjacency_free(&backwards);
    return returns;
}

/* The blocks that can return and the others are taken apart. An endless loop ends where it goes back. */
static void find_postdominators(struct dominators *after, const struct control *control, const bool *returns)
{
    const struct cfg *cfg = &control->cfg;
    block_id end = cfg->blocks.count;
    struct adjacency backwards = {0};
    for (side_id side = 0; side < cfg->successors.count; side++) {
        block_id from = control->branches[side];
        if (returns[from] == returns[side_target(control, side)])
            adjacency_add(&backwards, side_target(control, side), from);
        if (!returns[from] && leads_back(control, side))
            adjacency_add(&backwards, end, from);
    }
    for (block_id id = 0; id < end; id++)
        if (cfg->blocks.items[id].successor_count == 0)
            adjacency_add(&backwards, end, id);
    adjacency_index(&backwards, end + 1);
    dominators_find(after, &backwards, end + 1, end);
    adjacency_free(&backwards);
}

/* Ferrante, Ottenstein and Warren, 1987. */
static void find_deciders(struct control *control)
{
    const struct cfg *cfg = &control->cfg;
    g_autofree bool *returns = find_returning(control);
    struct dominators after;
    find_postdominators(&after, control, returns);
    for (block_id id = 0; id < cfg->blocks.count; id++)
        control->returns |= returns[id] && is_reached(control, id);
    for (side_id side = 0; side < cfg->successors.count; side++) {
        block_id branch = control->branches[side];
        if (cfg->blocks.items[branch].successor_count < 2 || !is_reached(control, branch))
            continue;
        for (block_id at = side_target(control, side);
             at < cfg->blocks.count && at != after.immediate[branch]; at = after.immediate[at])
            adjacency_add(&control->deciders, at, side);
    }
    adjacency_index(&control->deciders, cfg->blocks.count);
    dominators_free(&after);
}

/* By block: whether it only runs a `finally` on the way out of a `return`. */
static bool *find_epilogues(const struct control *control)
{
    const struct cfg *cfg = &control->cfg;
    bool *is_epilogue = g_new0(bool, cfg->blocks.count);
    /* Such a block comes after one that leads to it. */
    for (side_id side = 0; side < cfg->successors.count; side++) {
        block_id from = control->branches[side];
        if (is_epilogue[from] || cfg->unit->nodes[cfg->blocks.items[from].terminator].op == OP_RETURN)
            is_epilogue[side_target(control, side)] = true;
    }
    return is_epilogue;
}

static void find_final_dominators(struct control *control)
{
    const struct cfg *cfg = &control->cfg;
    const struct tree_span *spans = control->dominators.spans;
    const block_id *parents = control->dominators.immediate;
    g_autofree bool *is_epilogue = find_epilogues(control);
    g_autofree block_id *preorder = ids_new_unset(spans[0].first + spans[0].count);
    /* The highest dominator of what a block's subtree leads to, by its preorder number. */
    g_autofree uint32_t *highest = ids_new_unset(cfg->blocks.count);
    for (block_id id = 0; id < cfg->blocks.count; id++)
        if (is_reached(control, id))
            preorder[spans[id].first] = id;
    for (side_id side = 0; side < cfg->successors.count; side++) {
        block_id from = control->branches[side];
        block_id to = side_target(control, side);
        if (is_reached(control, from) && !is_epilogue[to])
            highest[from] = MIN(highest[from], spans[to ? parents[to] : 0].first);
    }
    for (uint32_t i = spans[0].first + spans[0].count - 1; i > spans[0].first; i--)
        highest[parents[preorder[i]]] = MIN(highest[parents[preorder[i]]], highest[preorder[i]]);
    control->final_dominators = g_new0(block_id, cfg->blocks.count);
    for (uint32_t i = spans[0].first + 1; i < spans[0].first + spans[0].count; i++) {
        block_id id = preorder[i];
        control->final_dominators[id] = highest[id] >= i ? id : control->final_dominators[parents[id]];
    }
}

static void find_positions(struct control *control)
{
    const struct cfg *cfg = &control->cfg;
    uint32_t length = cfg->statements->operand_count;
    control->blocks = ids_new_unset(length + 1);
    control->times = g_new0(uint32_t, length + 1);
    for (block_id id = 0; id < cfg->blocks.count; id++) {
        const struct cfg_block *block = &cfg->blocks.items[id];
        uint32_t end = MIN(control_end(control, id) + (block->terminator != 0), length);
        for (uint32_t at = block->first; at < end && is_reached(control, id); at++)
            control->blocks[at] = control_common_dominator(control, control->blocks[at], id);
    }
    /* First the end of each loop, at its start; then that of all the loops that overlap it. */
    for (side_id side = 0; side < cfg->successors.count; side++)
        if (leads_back(control, side)) {
            uint32_t *end = &control->times[cfg->blocks.items[side_target(control, side)].first];
            *end = MAX(*end, MIN(control_end(control, control->branches[side]) + 1, length));
        }
    for (uint32_t start = 0; start <= length;) {
        uint32_t end = MAX(control->times[start], start);
        for (uint32_t at = start; at < end; at++)
            end = MAX(end, control->times[at]);
        do
            control->times[start++] = end;
        while (start < end);
    }
}

/* A handler that only throws or exits is left by no edge. */
static void find_recovering(struct control *control)
{
    const struct cfg *cfg = &control->cfg;
    control->recovers = g_new0(bool, cfg->scopes.count);
    VEC_EACH (block, &cfg->blocks)
        for (handler_id id = block->handler; id != NO_ID;) {
            scope_id try = cfg->handlers.items[id].scope;
            control->recovers[try] |= block->end == END_RETURN;
            for (uint32_t i = 0; i < block->successor_count; i++) {
                handler_id next = cfg->blocks.items[cfg_successor(cfg, block, i)].handler;
                control->recovers[try] |= next == NO_ID || next < id;
            }
            id = cfg->scopes.items[try].handler;
        }
}

void control_build(struct control *control, const struct unit *unit, decl_id function)
{
    *control = (struct control){.is_static_initialiser = abi_is(unit_string(unit, unit->decls[function].name),
                                                                ABI_STATIC_INITIALISER)};
    struct cfg *cfg = &control->cfg;
    cfg_build(cfg, unit, function);
    control->branches = ids_new_unset(cfg->successors.count);
    for (block_id id = 0; id < cfg->blocks.count; id++)
        for (uint32_t i = 0; i < cfg->blocks.items[id].successor_count; i++)
            control->branches[cfg->blocks.items[id].first_successor + i] = id;
    find_dominators(control);
    find_deciders(control);
    find_final_dominators(control);
    find_positions(control);
    find_recovering(control);
}

void control_free(struct control *control)
{
    cfg_free(&control->cfg);
    dominators_free(&control->dominators);
    adjacency_free(&control->deciders);
    g_free(control->branches);
    g_free(control->final_dominators);
    g_free(control->blocks);
    g_free(control->times);
    g_free(control->recovers);
}

block_id control_common_dominator(const struct control *control, block_id a, block_id b)
{
    if (a == NO_ID || b == NO_ID)
        return MIN(a, b);
    while (!dominates(&control->dominators, a, b))
        a = control->dominators.immediate[a];
    return a;
}

bool control_decides(const struct control *control, block_id branch, block_id block)
{
    ADJACENCY_EACH (side, &control->deciders, block)
        if (control->branches[*side] == branch)
            return true;
    return false;
}

bool control_is_implicit(const struct control *control, block_id branch)
{
    const struct cfg *cfg = &control->cfg;
    const struct unit *unit = cfg->unit;
    const struct cfg_block *block = &cfg->blocks.items[branch];
    const struct gim_node *tested =
        node_operand(unit, node_operand(unit, &unit->nodes[block->terminator], 0), 0);
    if (control->is_static_initialiser && tested->op == OP_DECL &&
        unit->decls[tested->ref].kind == DECL_PARAMETER)
        return true;
    /* The guard is read, and then compared. */
    const struct gim_node *read = cfg_statement(cfg, block, block->count - MIN(block->count, 2));
    return block->count >= 2 && read->op == OP_CALL &&
           abi_symbol_is(unit, node_addressed_decl(unit, call_argument(unit, read, 0)), ABI_GUARD_VARIABLE);
}

scope_id control_try(const struct control *control, block_id block)
{
    scope_id scope = block == NO_ID ? NO_ID : control->cfg.blocks.items[block].scope;
    while (scope != NO_ID && !control->recovers[scope])
        scope = control->cfg.scopes.items[scope].parent;
    return scope;
}

/* GCC gives the parts of one condition the same labels. If there is no `else`, it may instead nest the parts,
 * and the inner one then starts where the condition does: closer to the keyword than a second `if` could. */
static bool are_one_condition(const struct control *control, block_id inner, block_id outer)
{
    const struct cfg *cfg = &control->cfg;
    const struct cfg_block *first = &cfg->blocks.items[outer];
    const struct cfg_block *second = &cfg->blocks.items[inner];
    if (first->end != END_IF || second->end != END_IF)
        return false;
    for (uint32_t i = 0; i < 4; i++)
        if (cfg_successor(cfg, first, i / 2) == cfg_successor(cfg, second, i % 2))
            return true;
    const struct gim_location *keyword = &cfg->unit->locations[cfg->unit->nodes[first->terminator].location];
    const struct gim_location *start = &cfg->unit->locations[cfg->unit->nodes[second->terminator].location];
    return start->line == keyword->line && start->column >= keyword->column &&
           start->column < keyword->column + strlen("if (a) ");
}

bool control_is_last_resort(const struct control *control, side_id side)
{
    const struct cfg *cfg = &control->cfg;
    const struct cfg_block *branch = &cfg->blocks.items[control->branches[side]];
    if (branch->end != END_IF)
        return side == branch->first_successor;
    block_id other = cfg_successor(cfg, branch, side == branch->first_successor);
    return cfg->blocks.items[other].first < cfg->blocks.items[side_target(control, side)].first;
}

void control_nearest(const struct control *control, block_id block, id_vec *branches)
{
    id_vec sides = {0};
    struct map seen = {0};
    ADJACENCY_EACH (side, &control->deciders, block)
        if (map_add(&seen, *side))
            vec_push(&sides, *side);
    for (uint32_t i = 0; i < sides.count; i++) {
        side_id side = sides.items[i];
        block_id branch = control->branches[side];
        bool is_implicit = control_is_implicit(control, branch);
        if (!is_implicit)
            vec_push(branches, branch);
        ADJACENCY_EACH (outer, &control->deciders, branch)
            if ((is_implicit || are_one_condition(control, branch, control->branches[*outer]) ||
                 (control_is_last_resort(control, side) && control_is_last_resort(control, *outer))) &&
                map_add(&seen, *outer))
                vec_push(&sides, *outer);
    }
    vec_free(&sides);
    map_free(&seen);
}
