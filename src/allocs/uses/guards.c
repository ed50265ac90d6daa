/* Whether an access is kept from a small block: by a test, or by the block's growth before it. */
#include "allocs/uses/uses.h"

#include "allocs/sizes/definitions.h"
#include "analysis/terms/integers.h"

static const struct gim_node *condition_of(const struct unit *unit, const struct cfg_block *block)
{
    return node_operand(unit, &unit->nodes[block->terminator], 0);
}

bool tests_a_number(const struct unit *unit, const struct cfg_block *block)
{
    if (block->successor_count < 2)
        return false;
    const struct gim_node *tested = condition_of(unit, block);
    while (tested->operand_count && op_table[tested->op].role != ROLE_STORAGE && tested->op != OP_ADDRESS &&
           !type_pointee(unit, tested->type))
        tested = node_operand(unit, tested, 0);
    return !type_pointee(unit, tested->type);
}

static bool reads_block(const struct block_uses *uses, const struct size_frame *frame, position_id position)
{
    VEC_EACH (read, &uses->reads)
        if (read->frame == frame && read->position == position)
            return true;
    return false;
}

/* Whether a test may keep this block from the successor that leads to the access. */
static bool may_turn_away(struct evaluator *evaluator, const struct block_uses *uses,
                          const struct size_frame *frame, const struct cfg_block *test, uint32_t successor)
{
    const struct unit *unit = frame->function->unit;
    const struct gim_node *condition = condition_of(unit, test);
    position_id position = test->first + test->count;
    if (test->end == END_IF && condition->operand_count == 2 &&
        op_table[condition->op].role != ROLE_STORAGE) {
        evaluate_begin(evaluator);
        struct size a = evaluate(evaluator, frame, node_operand(unit, condition, 0), position);
        struct size b = evaluate(evaluator, frame, node_operand(unit, condition, 1), position);
        int64_t holds;
        if (a.has_value && b.has_value && integer_fold(unit, condition, &a.value, &b.value, &holds))
            return (holds != 0) != (successor == 0);
        if (a.counts_characters || b.counts_characters)
            return true;
    }
    /* A callee's tests are there for the other blocks that it serves. */
    return frame->call || reads_block(uses, frame, position);
}

/* Looks at the tests that have one way forward to `position` and another past it. */
static bool is_behind_test(struct evaluator *evaluator, const struct block_uses *uses,
                           const struct size_frame *frame, position_id position)
{
    const struct function *function = frame->function;
    const struct cfg *cfg = &function->cfg;
    g_autofree bool *leads_there = g_new0(bool, cfg->blocks.count);
    leads_there[function->blocks[position]] = true;
    for (position_id at = position; at-- > 0;) {
        block_id id = function->blocks[at];
        if (id == NO_ID || leads_there[id])
            continue;
        const struct cfg_block *block = &cfg->blocks.items[id];
        uint32_t ways = 0, way = 0;
        for (uint32_t i = 0; i < block->successor_count; i++)
            if (leads_there[cfg_successor(cfg, block, i)]) {
                ways++;
                way = i;
            }
        leads_there[id] = ways > 0;
        if (ways > 0 && ways < block->successor_count && tests_a_number(function->unit, block) &&
            may_turn_away(evaluator, uses, frame, block, way))
            return true;
    }
    return false;
}

/* Whether, on another way to `position`, a holder of the block is given a new one. */
static bool is_replaced(struct code *code, const struct block_uses *uses, const struct size_frame *frame,
                        position_id position)
{
    bool is_found = false;
    VEC_EACH (replacement, &uses->replacements) {
        if (replacement->frame != frame || is_found)
            continue;
        id_vec definitions = find_definitions(code, frame->function, replacement->storage, position);
        /* The first is the one that gave it this block. */
        for (uint32_t i = 1; i < definitions.count; i++)
            is_found |= definitions.items[i] == replacement->position;
        vec_free(&definitions);
    }
    return is_found;
}

bool access_is_guarded(struct evaluator *evaluator, const struct block_uses *uses,
                       const struct block_access *access)
{
    evaluate_begin(evaluator);
    /* A loop's own test has set the access's extent. */
    bool is_counted = is_in_counting_loop(evaluator, access);
    position_id position = access->position;
    for (const struct size_frame *frame = access->frame; frame; frame = frame->caller) {
        if (is_replaced(evaluator->code, uses, frame, position) ||
            (!is_counted && is_behind_test(evaluator, uses, frame, position)))
            return true;
        position = frame->call ? frame->call->position : NO_ID;
    }
    return access->is_stale;
}
