#include "throws/values/aside.h"

#include "analysis/memory/call_walk.h"
#include "graph/abi.h"

void aside_enter(struct aside *aside, struct values *values)
{
    *aside = (struct aside){values, *values};
    values->run = NULL;
    values->call_steps = LIMIT_CALL_STEPS / 2;
    values->plan_ids = values->waste = (struct map){0};
    memset(&values->plans, 0, sizeof values->plans);
}

bool aside_start(struct aside *aside, definition_id function, uint32_t steps, struct activation *frame,
                 struct path_state *start)
{
    struct values *values = aside->values;
    struct plan *plan = plan_of(values, function);
    if (!plan->is_runnable)
        return false;
    struct run *run = begin_run(values, function);
    arena_free(&run->arena);
    *frame = (struct activation){.run = run, .plan = plan, .last_step = run_steps(run) + steps};
    bool is_first = function == values->program->main || initialises_unit(values, function);
    *start = (struct path_state){EMPTY_PATH, is_first ? memory_at_main(run) : FIRST_HISTORY, NO_TERM,
                                 activation_begin(frame), false};
    bind_unknown_parameters(frame, start);
    return true;
}

struct run *aside_leave(struct aside *aside)
{
    struct values *values = aside->values;
    struct run *run = values->run;
    if (run)
        arena_free(&run->arena);
    plans_trim(values, 0);
    vec_free(&values->plans);
    map_free(&values->waste);
    values->run = aside->interrupted.run;
    values->plan_ids = aside->interrupted.plan_ids;
    values->plans = aside->interrupted.plans;
    values->waste = aside->interrupted.waste;
    values->call_steps = aside->interrupted.call_steps;
    return run;
}

bool initialises_unit(const struct values *values, definition_id function)
{
    return abi_is(unit_string(definition_unit(values->linkage, function),
                              definition_decl(values->linkage, function)->name),
                  ABI_STATIC_INITIALISER);
}

bool may_run_at_start(struct values *values, definition_id function)
{
    if (!values->early_functions.count && values->reach->at_start.count) {
        struct call_walk walk = {.effects = values->effects};
        VEC_EACH (first, &values->reach->at_start)
            vec_push(&walk.pending, *first);
        for (definition_id next; (next = call_walk_next(&walk)) != NO_ID;) {
            map_add(&values->early_functions, next);
            linkage_visit(values->linkage, next);
            call_walk_enter(&walk, next);
        }
        values->starts_anything = walk.traits & EXTERNAL_ANYTHING;
        call_walk_free(&walk);
    }
    return function != values->program->main &&
           (values->starts_anything || map_get(&values->early_functions, function) != NO_ID);
}
