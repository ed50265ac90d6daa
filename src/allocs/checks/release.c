/* A block that goes to a function which cannot release it. Allocators and release functions are both
 * summarised by how far their pointer lies from the one that the C library knows. */
#include "allocs/checks/site_check.h"

#include "graph/link/identity.h"

static const struct handover unknown = {HANDOVER_UNKNOWN};

static bool agree(struct handover a, struct handover b)
{
    return a.kind == b.kind && a.offset == b.offset;
}

/* A summary that is being made is unknown to a recursion. Returns false if it is new. */
static bool recall(struct allocs_analysis *analysis, const struct function *function, uint32_t parameter,
                   uint32_t *id)
{
    *id = map_intern(&analysis->handover_ids, identity_mix(function->id, parameter));
    if (*id < analysis->handovers.count)
        return true;
    vec_push(&analysis->handovers, unknown);
    return false;
}

static bool is_one_pointer(const struct exact_sum *value)
{
    return !value->is_lost && value->count == 1 && value->terms[0].coefficient == 1 &&
           !value->terms[0].is_length && value->constant > INT32_MIN && value->constant < INT32_MAX;
}

static bool is_pool(const struct allocs_analysis *analysis, const struct function *function)
{
    struct location location = definition_location(analysis->code.linkage, function->definition);
    VEC_EACH (wrapper, &analysis->wrappers)
        if (location_compare(&wrapper->location, &location) == 0)
            return strcmp(wrapper->wraps, WRAPS_A_POOL) == 0;
    return false;
}

/* Where the result of a call comes from. */
static struct handover origin_of(struct allocs_analysis *analysis, const struct allocs_call *call,
                                 unsigned depth)
{
    struct code *code = &analysis->code;
    const struct function *callee = call_body(code, call);
    if (!call || depth > LIMIT_SIZE_NESTING)
        return unknown;
    const struct unit *unit = call->caller->unit;
    if (call_has_role(code, unit, call->node, ROLE_HEAP_BLOCK))
        return (struct handover){.kind = HANDOVER_HEAP};
    if (!callee) {
        const char *name;
        const struct allocator *allocator =
            call->callee_count == 1 ? call_allocator(analysis, call, &name) : NULL;
        if (allocator && allocator->is_on_stack)
            return (struct handover){.kind = HANDOVER_STACK};
        return call_has_role(code, unit, call->node, ROLE_POOLED_BLOCK)
                   ? (struct handover){.kind = HANDOVER_POOL}
                   : unknown;
    }
    uint32_t id;
    if (recall(analysis, callee, NO_ID, &id))
        return analysis->handovers.items[id];
    struct exact_reader reader = exact_reader_of(code, callee);
    struct handover result = unknown;
    bool is_first = true;
    VEC_EACH (block, &callee->cfg.blocks) {
        if (block->end != END_RETURN || (!is_first && result.kind == HANDOVER_UNKNOWN))
            continue;
        struct exact_sum value =
            exact_value(&reader, node_operand(callee->unit, &callee->unit->nodes[block->terminator], 0),
                        block->first + block->count);
        if (!value.is_lost && !value.count && !value.constant)
            continue;
        struct handover one = unknown;
        if (is_one_pointer(&value) && value.terms[0].node->op == OP_CALL) {
            one = origin_of(analysis, code_call(code, value.terms[0].node), depth + 1);
            one.offset += value.constant;
        } else if (!value.is_lost && value.count && value.terms[0].node->op != OP_DECL && callee->wrapper &&
                   is_pool(analysis, callee)) {
            one.kind = HANDOVER_POOL;
        }
        result = is_first || agree(result, one) ? one : unknown;
        is_first = false;
    }
    exact_reader_free(&reader);
    analysis->handovers.items[id] = result;
    return result;
}

static struct handover release_by(struct allocs_analysis *analysis, const struct allocs_call *call,
                                  uint32_t index, unsigned depth);

static bool tests_more_than_null(const struct function *function, const struct gim_node *parameter)
{
    const struct unit *unit = function->unit;
    VEC_EACH (block, &function->cfg.blocks) {
        const struct gim_node *test = node_operand(unit, &unit->nodes[block->terminator], 0);
        if (block->successor_count > 1 &&
            (node_fingerprint(unit, node_operand(unit, test, 0)) != node_fingerprint(unit, parameter) ||
             without_conversions(unit, node_operand(unit, test, 1))->op != OP_INTEGER))
            return true;
    }
    return false;
}

/* What a function adds to a parameter before it frees it, if all its ways agree. */
static struct handover release_in(struct allocs_analysis *analysis, const struct function *function,
                                  uint32_t index, unsigned depth)
{
    const struct unit *unit = function->unit;
    const struct gim_node *parameter =
        node_operand(unit, function_part(unit, function->decl, FUNCTION_PARAMETERS), index);
    uint32_t id;
    if (!type_pointee(unit, parameter->type) ||
        function->cfg.statements->operand_count > LIMIT_CALLEE_LENGTH || depth > LIMIT_SIZE_NESTING)
        return unknown;
    if (recall(analysis, function, index, &id))
        return analysis->handovers.items[id];
    struct exact_reader reader = exact_reader_of(&analysis->code, function);
    struct handover result = unknown;
    bool is_first = true;
    for (uint32_t c = 0; c < function->call_count; c++) {
        const struct allocs_call *call = &analysis->code.calls.items[function->first_call + c];
        for (uint32_t i = 0; i < call_argument_count(call->node); i++) {
            if (!type_pointee(unit, call_argument(unit, call->node, i)->type))
                continue;
            struct exact_sum value = exact_value(&reader, call_argument(unit, call->node, i), call->position);
            if (!is_one_pointer(&value) || parameter_index(function, value.terms[0].node) != index ||
                !is_entry_value(&reader, parameter, value.terms[0].position))
                continue;
            struct handover one = release_by(analysis, call, i, depth + 1);
            if (one.kind == HANDOVER_UNKNOWN)
                continue;
            one.offset += value.constant;
            one.is_conditional |= result.is_conditional || tests_more_than_null(function, parameter);
            result = is_first || agree(result, one) ? one : unknown;
            is_first = false;
        }
    }
    exact_reader_free(&reader);
    analysis->handovers.items[id] = result;
    return result;
}

static struct handover release_by(struct allocs_analysis *analysis, const struct allocs_call *call,
                                  uint32_t index, unsigned depth)
{
    if (call_has_role(&analysis->code, call->caller->unit, call->node, ROLE_FREES_BLOCK))
        return index == 0 ? (struct handover){.kind = HANDOVER_HEAP} : unknown;
    const struct function *callee = call_body(&analysis->code, call);
    return callee ? release_in(analysis, callee, index, depth) : unknown;
}

/* The function beside the allocator that takes its header off again, or NULL. */
static const char *partner(struct site_check *check, int64_t offset)
{
    const struct function *allocator = call_body(&check->analysis->code, check->call);
    VEC_EACH (entry, &check->analysis->code.functions) {
        const struct function *function = *entry;
        const struct unit *unit = function->unit;
        if (!allocator || unit != allocator->unit || function->wrapper)
            continue;
        for (uint32_t i = 0; i < function_part(unit, function->decl, FUNCTION_PARAMETERS)->operand_count; i++)
            if (agree(release_in(check->analysis, function, i, 0),
                      (struct handover){HANDOVER_HEAP, -offset, false}))
                return unit_string(unit, unit->decls[function->decl].name);
    }
    return NULL;
}

static void report(struct site_check *check, struct handover origin, const struct allocs_call *call,
                   int64_t distance)
{
    const char *name = expression_text(
        &check->reader, node_operand(call->caller->unit, call->node, CALL_CALLEE), call->position);
    const char *allocator = check->site->allocator;
    const char *message;
    if (origin.kind == HANDOVER_HEAP) {
        const char *right = origin.offset ? partner(check, origin.offset) : NULL;
        message = CHECK_TEXT(check,
                             "the block from '%s' goes to '%s', which frees an address %" G_GINT64_FORMAT
                             " byte%s %s its real start; %s",
                             allocator, name, ABS(distance), ABS(distance) == 1 ? "" : "s",
                             distance < 0 ? "before" : "past",
                             right ? CHECK_TEXT(check, "give what '%s' returned to '%s'", allocator, right)
                             : origin.offset ? "take its header off first"
                                             : "free the pointer as it was returned");
    } else {
        message = CHECK_TEXT(check, "the block from '%s' lies %s but goes to '%s'; remove that call",
                             allocator, origin.kind == HANDOVER_STACK ? "on the stack" : "in a pool", name);
    }
    report_site(
        check, "alloc-wrong-release", message,
        (struct step){check->site->location, CHECK_TEXT(check, "'%s' allocates the block", allocator)},
        step_at(&check->analysis->code, call->caller, call->position,
                CHECK_TEXT(check, "'%s' releases it", name)));
}

void check_release(struct site_check *check)
{
    const struct function *function = check->call->caller;
    struct handover origin = check->mentions.count ? origin_of(check->analysis, check->call, 0) : unknown;
    for (uint32_t m = 0; m < check->mentions.count && origin.kind != HANDOVER_UNKNOWN; m++) {
        const struct allocs_call *call =
            code_call(&check->analysis->code, function_statement(function, check->mentions.items[m]));
        for (uint32_t i = 0; call && i < call_argument_count(call->node); i++) {
            struct exact_sum value =
                exact_value(&check->reader, call_argument(function->unit, call->node, i), call->position);
            if (!is_one_pointer(&value) || !exact_rebase(&value, check->call->node))
                continue;
            struct handover release = release_by(check->analysis, call, i, 0);
            int64_t distance = origin.offset + value.constant + release.offset;
            /* A function that tests more may be telling the kinds of block apart. */
            if (release.kind == HANDOVER_UNKNOWN || (origin.kind == HANDOVER_HEAP && !distance) ||
                (release.is_conditional && (origin.kind != HANDOVER_HEAP || !release.offset)))
                continue;
            report(check, origin, call, distance);
            return;
        }
    }
}
