#include "allocs/sizes/definitions.h"

#include "analysis/dataflow.h"
#include "graph/link/identity.h"

/* A set of definitions is one number: a position, NO_ID for the entry, or from FIRST_MERGE on the union of
 * some other sets. So a state stays small however many definitions reach it. */
typedef uint32_t reaching_id;
enum { FIRST_MERGE = 1 << 30, UNREACHED = FIRST_MERGE - 1 };

struct sought_lvalue {
    struct code *code;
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
        *(reaching_id *)state = position;
    return true;
}

/* A vertex changes once, to a merge of its own. What arrives later is added to that. */
static bool join(struct dataflow *flow, void *into, const void *state, uint32_t revisions)
{
    struct code *code = ((struct sought_lvalue *)flow->context)->code;
    reaching_id *set = into, other = *(const reaching_id *)state;
    if (*set == other)
        return false;
    if (revisions == 0) {
        reaching_id merge = FIRST_MERGE + code->merges.entries.count;
        multimap_add(&code->merges, merge, *set);
        *set = merge;
    }
    multimap_add(&code->merges, *set, other);
    return revisions == 0;
}

static const struct domain reaching_domain = {.size = sizeof(reaching_id), .join = join, .step = step};

/* The set on entry to each block. */
static const reaching_id *solve(struct sought_lvalue *sought)
{
    const struct cfg *cfg = &sought->function->cfg;
    assert(cfg->statements->operand_count < UNREACHED);
    reaching_id *sets = arena_new(&sought->code->arena, reaching_id, cfg->blocks.count);
    struct dataflow flow;
    dataflow_solve(&flow, &reaching_domain, sought, cfg, &(reaching_id){NO_ID});
    for (block_id block = 0; block < cfg->blocks.count; block++) {
        const reaching_id *set = dataflow_state(&flow, block);
        sets[block] = set ? *set : UNREACHED;
    }
    dataflow_free(&flow);
    return sets;
}

static id_vec members_of(const struct code *code, reaching_id whole)
{
    id_vec positions = {0}, pending = {0};
    struct map seen = {0};
    vec_push(&pending, whole);
    while (pending.count) {
        reaching_id set = vec_pop(&pending);
        if (set < UNREACHED || set == NO_ID)
            vec_push(&positions, set);
        else if (map_add(&seen, set))
            MULTIMAP_EACH (at, &code->merges, set)
                vec_push(&pending, multimap_value(&code->merges, at));
    }
    vec_free(&pending);
    map_free(&seen);
    ids_sort_unique(&positions);
    return positions;
}

static reaching_id set_at(struct sought_lvalue *sought, position_id position)
{
    struct code *code = sought->code;
    const struct function *function = sought->function;
    block_id block = function->blocks[position];
    if (block == NO_ID)
        return UNREACHED;
    /* Most uses have their definition just before them, and need no solution. */
    for (position_id at = position; at-- > function->cfg.blocks.items[block].first;)
        if (defines(sought, at))
            return at;
    uint32_t id = map_intern(&code->definition_ids, identity_mix(sought->fingerprint, function->id));
    if (id == code->definitions.count) {
        const reaching_id *sets = solve(sought);
        vec_push(&code->definitions, sets);
    }
    return code->definitions.items[id][block];
}

id_vec find_definitions(struct code *code, const struct function *function, const struct gim_node *storage,
                        position_id position)
{
    struct sought_lvalue sought = {code, function, storage, node_fingerprint(function->unit, storage)};
    return members_of(code, set_at(&sought, position));
}

uint64_t definitions_mix(uint64_t atom, const id_vec *definitions)
{
    VEC_EACH (position, definitions)
        atom = identity_mix(atom, *position);
    return atom;
}
