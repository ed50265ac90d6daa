/* The second look: functions that an abort comes through, and whose first run was cut short, are run again.
 */
#include "throws/values/kept/kept.h"

enum {
    UNEVEN_SHARE = 6, /* most runs need less than their share, so each may take several */
    CHECK_WEIGHT = 4, /* a library's check is more often impossible than a `throw` that somebody wrote */
    INVARIANT_SHARE = 4,
    BYTES_PER_STEP = 20,
    FEWEST_STEPS = 2000000,
    FEWEST_STEPS_EACH = 400000,
};

bool values_were_starved(const struct values *values)
{
    VEC_EACH (general, &values->generals)
        if (general->is_starved)
            return true;
    return false;
}

static void put_in_focus(struct values *values, definition_id function, uint8_t weight)
{
    uint32_t id = map_get(&values->general_ids, function);
    if (id != NO_ID)
        values->generals.items[id].weight = MAX(values->generals.items[id].weight, weight);
}

void values_focus(struct values *values, definition_id function, symbol_id callee, bool is_birth)
{
    map_add(&values->focus, map_pair(function, callee));
    put_in_focus(values, function, is_birth && callee != NO_ID ? CHECK_WEIGHT : 1);
}

static void add_library_body(struct values *values, symbol_id symbol, uint32_t type, id_vec *waiting)
{
    definition_id body = symbol_is_users(values->linkage, symbol) ? NO_ID : body_of_symbol(values, symbol);
    if (body != NO_ID && map_add(&values->library_focus, map_pair(body, type)))
        vec_push(waiting, body);
}

void values_focus_inside(struct values *values, symbol_id callee, uint32_t type)
{
    type_mask mask = mask_of_type(values, type);
    id_vec waiting = {0};
    add_library_body(values, callee, type, &waiting);
    while (waiting.count) {
        definition_id body = vec_pop(&waiting);
        if (!(variant_live(values, (struct variant_target){body, NO_VARIANT}) & mask))
            continue;
        put_in_focus(values, body, 1);
        const struct plan *plan = plan_of(values, body);
        VEC_EACH (site, &plan->sites) {
            const struct gim_node *call =
                cfg_statement(&plan->cfg, &plan->cfg.blocks.items[site->block], site->index);
            variant_id variant = general_so_far(values, body).variant;
            uint32_t target = callee_of_statement(values, plan->unit, call);
            if (target == NO_ID ||
                !((variant ? verdict_of_call(values, variant, site->block, site->index)->live : site->live) &
                  mask))
                continue;
            bool is_direct = target < values->linkage->symbols.count;
            map_add(&values->focus, map_pair(body, is_direct ? target : NO_ID));
            if (is_direct)
                add_library_body(values, target, type, &waiting);
            else
                VEC_EACH (symbol,
                          &values->reach->targets.sets.items[target - values->linkage->symbols.count].symbols)
                    add_library_body(values, *symbol, type, &waiting);
        }
    }
    vec_free(&waiting);
}

bool call_is_in_focus(const struct values *values, definition_id function, symbol_id callee)
{
    return !values->is_looking_closer || map_get(&values->focus, map_pair(function, callee)) != NO_ID;
}

/* In proportion to what the compiler has done, so that they stay a small part of a run. Programs share them.
 */
static uint64_t steps_for_program(const struct linkage *linkage)
{
    uint64_t bytes = 0, programs = 0;
    for (unit_id unit = 0; unit < linkage->unit_count; unit++)
        bytes += linkage->units[unit].header->size;
    symbol_id main = linkage_find(linkage, "main");
    if (main != NO_ID)
        DEFINITION_EACH (definition, linkage, main)
            programs++;
    return MAX(MAX(bytes / BYTES_PER_STEP, FEWEST_STEPS) / MAX(programs, 1), FEWEST_STEPS_EACH);
}

bool values_look_closer(struct values *values)
{
    uint64_t left = steps_for_program(values->linkage), waiting = 0;
    VEC_EACH (general, &values->generals)
        waiting += general->is_starved ? general->weight : 0;
    bool has_changed = false;
    map_free(&values->waste);
    plans_trim(values, 0);
    values->is_looking_closer = true;
    values->invariant_steps = left / INVARIANT_SHARE;
    for (uint32_t i = 0; i < values->generals.count && waiting; i++) {
        struct general first = values->generals.items[i];
        if (!first.weight || !first.is_starved)
            continue;
        waiting -= first.weight;
        uint64_t share =
            left * UNEVEN_SHARE * first.weight / (waiting + UNEVEN_SHARE * (uint64_t)first.weight);
        values->run_steps = MIN(share, LIMIT_RUN_STEPS);
        values->call_steps = (uint32_t)MIN(values->run_steps / 2, LIMIT_CALL_STEPS);
        if (values->call_steps <= LIMIT_FIRST_STEPS) {
            budget_spent(values->net->monitor, BUDGET_FIRST_STEPS, values->run_functions.items[i]);
            continue;
        }
        plans_trim(values, KEPT_PLANS);
        uint64_t start = run_steps(values->run);
        struct general second = run_with_invariants(values, plan_of(values, values->run_functions.items[i]));
        left -= MIN(left, run_steps(values->run) - start - values->run->refunded * 3 / 4);
        second.variant = variant_meet(values, values->run_functions.items[i], second.variant, first.variant);
        has_changed |= second.variant != first.variant;
        values->generals.items[i] = second;
    }
    values->is_looking_closer = false;
    values->call_steps = LIMIT_FIRST_STEPS;
    values->run_steps = FIRST_RUN_CALLS * LIMIT_FIRST_STEPS;
    return has_changed;
}
