#include "allocs/sizes/definitions.h"

#include "analysis/dataflow.h"
#include "graph/link/identity.h"

struct sought_lvalue {
    const struct function *function;
    const struct gim_node *storage;
    uint64_t fingerprint;
};

static bool defines(const struct sought_lvalue *sought, position_id position)
{
    const struct function *function = sought->function;
    const struct gim_node *storage = sought->storage;
    const struct unit *unit = function->unit;
    const struct gim_node *statement = function_statement(function, position);
    const struct gim_node *target = node_operand(unit, statement, 0);
    if (function->targets[position] == sought->fingerprint ||
        (storage->op != OP_DECL && target->op == OP_DECL && node_mentions(unit, storage, target->ref)))
        return true;
    for (uint32_t i = CALL_FIRST_ARGUMENT; statement->op == OP_CALL && i < statement->operand_count; i++) {
        const struct gim_node *argument = without_conversions(unit, node_operand(unit, statement, i));
        const struct gim_node *passed = node_operand(unit, argument, 0);
        if (argument->op == OP_ADDRESS &&
            (passed->op == OP_DECL ? node_mentions(unit, storage, passed->ref)
                                   : node_fingerprint(unit, passed) == sought->fingerprint))
            return true;
    }
    return false;
}

static bool step(struct dataflow *flow, void *state, const struct gim_node *statement)
{
    (void)statement;
    position_id position = flow->cfg->blocks.items[flow->at.block].first + flow->at.index;
    if (defines(flow->context, position))
        *(struct reaching *)state = (struct reaching){.count = 1, .positions = {position}};
    return true;
}

static bool add_definition(struct reaching *set, position_id position)
{
    uint32_t at = 0;
    while (at < set->count && set->positions[at] < position)
        at++;
    if (set->is_overflowed || (at < set->count && set->positions[at] == position))
        return false;
    if (set->count == LIMIT_SIZE_DEFINITIONS) {
        *set = (struct reaching){.is_overflowed = true};
        return true;
    }
    memmove(&set->positions[at + 1], &set->positions[at], (set->count++ - at) * sizeof position);
    set->positions[at] = position;
    return true;
}

static bool join(struct dataflow *flow, void *into, const void *state, uint32_t revisions)
{
    (void)flow;
    (void)revisions;
    struct reaching *set = into;
    const struct reaching *other = state;
    bool has_changed = other->is_overflowed && !set->is_overflowed;
    if (has_changed)
        *set = *other;
    for (uint32_t i = 0; i < other->count; i++)
        has_changed |= add_definition(set, other->positions[i]);
    return has_changed;
}

static const struct domain reaching_domain = {.size = sizeof(struct reaching), .join = join, .step = step};

static bool is_same_set(const struct reaching *a, const struct reaching *b)
{
    return a->count == b->count && a->is_overflowed == b->is_overflowed &&
           memcmp(a->positions, b->positions, a->count * sizeof *a->positions) == 0;
}

/* The set on entry to each block. Neighbours mostly have the same one, and share it. */
static const struct reaching **solve(struct code *code, struct sought_lvalue *sought)
{
    static const struct reaching none = {0};
    const struct cfg *cfg = &sought->function->cfg;
    const struct reaching **sets = arena_new(&code->arena, const struct reaching *, cfg->blocks.count);
    struct dataflow flow;
    dataflow_solve(&flow, &reaching_domain, sought, cfg,
                   &(struct reaching){.count = 1, .positions = {NO_ID}});
    const struct reaching *last = &none;
    for (block_id block = 0; block < cfg->blocks.count; block++) {
        const struct reaching *set = dataflow_state(&flow, block);
        if (set && !is_same_set(set, last))
            last = arena_copy(&code->arena, set, sizeof *set);
        sets[block] = set ? last : &none;
    }
    dataflow_free(&flow);
    return sets;
}

struct reaching find_definitions(struct code *code, const struct function *function,
                                 const struct gim_node *storage, position_id position)
{
    struct sought_lvalue sought = {function, storage, node_fingerprint(function->unit, storage)};
    block_id block = function->blocks[position];
    if (block == NO_ID)
        return (struct reaching){0};
    /* Most uses have their definition just before them, and need no solution. */
    for (position_id at = position; at-- > function->cfg.blocks.items[block].first;)
        if (defines(&sought, at))
            return (struct reaching){.count = 1, .positions = {at}};
    uint32_t id = map_intern(&code->definition_ids, identity_mix(sought.fingerprint, function->id));
    if (id == code->definitions.count) {
        const struct reaching **sets = solve(code, &sought);
        vec_push(&code->definitions, sets);
    }
    return *code->definitions.items[id][block];
}

uint64_t reaching_mix(uint64_t atom, const struct reaching *definitions, position_id use)
{
    for (uint32_t i = 0; i < definitions->count; i++)
        atom = identity_mix(atom, definitions->positions[i]);
    return definitions->is_overflowed ? identity_mix(atom, map_pair(NO_ID, use)) : atom;
}
