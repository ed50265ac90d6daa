/* Decides which vector statements become loops, and which registers become arrays. */
#include "recover/passes/ssa.h"
#include "recover/vectors/overlap.h"

#include <string.h>

/* Fewer lanes read better one by one. */
enum { LEAST_LOOP_WIDTH = 4 };
/* Ends a loop, which keeps the pass linear. */
enum { MOST_ACCESSES = 400 };

struct planner {
    struct lowering *lowering;
    struct overlaps overlaps;
    uint32_t *groups;      /* by step: a union-find of those in one block that pass vectors to each other */
    uint32_t *definers;    /* by variable: the step */
    uint32_t *loops;       /* by variable: the first loop that mentions it */
    bool *wants_backwards; /* by variable */
    bool *reverses;        /* by step */
};

typedef void visit_vector(struct planner *planner, const struct expr *vector, uint32_t step);

static void each_vector(struct planner *planner, const struct expr *expr, visit_vector *visit, uint32_t step)
{
    if (!expr || expr->op == OP_ADDRESS)
        return;
    if (lanes_of(planner->lowering, expr))
        visit(planner, expr, step);
    for (uint32_t i = 0; i < expr->count; i++)
        each_vector(planner, expr->operands[i], visit, step);
}

static bool is_wide_vector(const struct routine *routine, const struct variable *variable)
{
    return lanes_in(routine->unit, variable->type) >= LEAST_LOOP_WIDTH;
}

static void list_steps(struct lowering *lowering)
{
    VEC_EACH (block, &lowering->routine->blocks)
        VEC_EACH (entry, &(*block)->statements) {
            struct statement *statement = *entry;
            const struct expr *value = statement->value;
            struct vector *kept = lanes_register(lowering, statement->target);
            if (kept && lowering->routine->is_ssa && statement->target->variable->is_intermediate &&
                value->op == OP_AGGREGATE &&
                (!value->count || !lanes_of(lowering, value->operands[0]->operands[0])))
                kept->constructor = statement->value;
            else
                vec_push(&lowering->steps,
                         (struct lane_step){.statement = statement, .block = (*block)->id, .width = 1});
        }
}

static uint32_t group_of(struct planner *planner, uint32_t step)
{
    while (planner->groups[step] != step)
        step = planner->groups[step] = planner->groups[planner->groups[step]];
    return step;
}

static void join_definer(struct planner *planner, const struct expr *vector, uint32_t step)
{
    struct lane_step *steps = planner->lowering->steps.items;
    steps[step].width = MIN(steps[step].width, lanes_of(planner->lowering, vector));
    uint32_t definer = vector->op == OP_DECL ? planner->definers[vector->variable->id] : NO_ID;
    if (definer != NO_ID && steps[definer].block == steps[step].block)
        planner->groups[group_of(planner, definer)] = group_of(planner, step);
}

static void form_groups(struct planner *planner)
{
    const struct lowering *lowering = planner->lowering;
    for (uint32_t id = 0; id < lowering->steps.count; id++) {
        struct lane_step *step = &lowering->steps.items[id];
        const struct expr *target = step->statement->target;
        planner->groups[id] = id;
        if (!lanes_of(lowering, target) && strcmp(lanes_operation(step->statement->value), "MASK_STORE") != 0)
            continue;
        step->width = MOST_LANES;
        each_vector(planner, step->statement->value, join_definer, id);
        each_vector(planner, target, join_definer, id);
        if (lanes_register(lowering, target) && target->variable->is_intermediate)
            planner->definers[target->variable->id] = id;
    }
}

static void share_least_widths(struct planner *planner)
{
    struct lane_step *steps = planner->lowering->steps.items;
    for (uint32_t id = 0; id < planner->lowering->steps.count; id++)
        steps[group_of(planner, id)].width = MIN(steps[group_of(planner, id)].width, steps[id].width);
    for (uint32_t id = 0; id < planner->lowering->steps.count; id++)
        steps[id].width = steps[group_of(planner, id)].width;
}

static bool suits_loop(struct planner *planner, uint32_t id)
{
    struct lowering *lowering = planner->lowering;
    const struct lane_step *step = &lowering->steps.items[id];
    struct expr *target = step->statement->target;
    struct expr *value = step->statement->value;
    if (step->width < LEAST_LOOP_WIDTH)
        return false;
    bool suits = !target || lanes_are_regular(lowering, value, step->width, &planner->reverses[id]);
    for (uint32_t i = 1; !target && i < value->count; i++)
        suits &= lanes_are_regular(lowering, value->operands[i], step->width, &planner->reverses[id]);
    /* A statement must not overwrite lanes that it has yet to read. */
    int64_t offset;
    if (lanes_register(lowering, target))
        suits &= !planner->reverses[id] || !expr_mentions(value, target->variable);
    else if (target)
        suits &= !lanes_address(lowering, value, &offset);
    access_vec accesses = {0};
    overlaps_list(&planner->overlaps, step, false, &accesses);
    VEC_EACH (access, &accesses)
        suits &= !overlaps_spans_members(&planner->overlaps, access);
    vec_free(&accesses);
    return suits;
}

static void pass_direction(struct planner *planner, const struct expr *vector, uint32_t step)
{
    if (vector->op == OP_DECL)
        planner->wants_backwards[vector->variable->id] =
            planner->lowering->steps.items[step].is_backwards != planner->reverses[step];
}

/* A reversal costs nothing if what feeds it runs backwards. */
static void choose_directions(struct planner *planner)
{
    for (uint32_t id = planner->lowering->steps.count; id-- > 0;) {
        struct lane_step *step = &planner->lowering->steps.items[id];
        const struct variable *target = statement_defines(step->statement);
        if (step->width == 1)
            continue;
        step->is_backwards =
            target && planner->definers[target->id] == id && planner->wants_backwards[target->id];
        each_vector(planner, step->statement->value, pass_direction, id);
    }
}

struct open_loop {
    step_vec steps;
    access_vec accesses;
    uint32_t number;
};

static void end_loop(struct open_loop *loop, step_vec *ordered)
{
    VEC_EACH (step, &loop->steps) {
        step->loop = loop->number;
        vec_push(ordered, *step);
    }
    loop->number++;
    loop->steps.count = loop->accesses.count = 0;
}

/* A scalar statement in the midst of a loop's statements moves in front of the loop, or ends it. */
static void fuse_loops(struct planner *planner)
{
    step_vec *steps = &planner->lowering->steps;
    step_vec ordered = {0};
    struct open_loop loop = {.number = 1};
    access_vec own = {0};
    for (uint32_t id = 0; id < steps->count; id++) {
        const struct lane_step *step = &steps->items[id];
        const struct lane_step *first = loop.steps.count ? loop.steps.items : NULL;
        own.count = 0;
        if (first || step->width > 1)
            overlaps_list(&planner->overlaps, step, planner->reverses[id], &own);
        bool fits =
            first && (step->width == 1 ? step->statement->value->op != OP_CALL : step->width == first->width);
        if (first && (!fits || step->block != first->block || loop.accesses.count > MOST_ACCESSES ||
                      overlaps_conflict(&planner->overlaps, &loop.accesses, &own, step->width)))
            end_loop(&loop, &ordered);
        if (step->width == 1) {
            vec_push(&ordered, *step);
            continue;
        }
        vec_push(&loop.steps, *step);
        VEC_EACH (access, &own)
            vec_push(&loop.accesses, *access);
    }
    end_loop(&loop, &ordered);
    vec_free(&own);
    vec_free(&loop.steps);
    vec_free(&loop.accesses);
    vec_free(steps);
    *steps = ordered;
}

static void note_loop(struct planner *planner, const struct expr *vector, uint32_t loop)
{
    struct vector *kept = lanes_register(planner->lowering, vector);
    if (!kept || kept->constructor)
        return;
    const struct variable *variable = vector->variable;
    if (planner->loops[variable->id] == NO_ID)
        planner->loops[variable->id] = loop;
    kept->is_array |= planner->loops[variable->id] != loop ||
                      (!variable->is_intermediate && is_wide_vector(planner->lowering->routine, variable));
}

static void choose_arrays(struct planner *planner)
{
    VEC_EACH (step, &planner->lowering->steps) {
        each_vector(planner, step->statement->target, note_loop, step->loop);
        each_vector(planner, step->statement->value, note_loop, step->loop);
    }
    VEC_EACH (block, &planner->lowering->routine->blocks)
        each_vector(planner, (*block)->condition, note_loop, 0);
}

static void plan_loops(struct lowering *lowering)
{
    uint32_t variables = lowering->routine->variables.count;
    uint32_t steps = lowering->steps.count;
    struct planner planner = {.lowering = lowering,
                              .groups = ids_new_unset(steps),
                              .definers = ids_new_unset(variables),
                              .loops = ids_new_unset(variables),
                              .wants_backwards = g_new0(bool, variables),
                              .reverses = g_new0(bool, steps)};
    overlaps_init(&planner.overlaps, lowering);
    form_groups(&planner);
    share_least_widths(&planner);
    for (uint32_t id = 0; id < steps; id++)
        if (!suits_loop(&planner, id))
            lowering->steps.items[id].width = 1;
    share_least_widths(&planner);
    choose_directions(&planner);
    fuse_loops(&planner);
    choose_arrays(&planner);
    overlaps_free(&planner.overlaps);
    g_free(planner.groups);
    g_free(planner.definers);
    g_free(planner.loops);
    g_free(planner.wants_backwards);
    g_free(planner.reverses);
}

/* GCC views a gather's mask as its data, and passes it as the value of the lanes that are off too. */
static void expose_gather_masks(struct lowering *lowering)
{
    struct routine *routine = lowering->routine;
    routine_count(routine);
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (statement, &(*block)->statements) {
            struct expr *call = (*statement)->value;
            if (!call || call->count != 6 || !strstr(lanes_operation(call), "_ia32_gather"))
                continue;
            struct expr *view = expr_peek(call->operands[4]);
            if (view->op != OP_VIEW || lanes_of(lowering, view) != lanes_of(lowering, view->operands[0]) ||
                lane_type(routine->unit, view->operands[0]->type).kind != VALUE_LOGICAL)
                continue;
            call = (*statement)->value = expr_rebuild(routine, call, call->operands);
            if (expr_peek(call->operands[1]) == view)
                call->operands[1] = expr_new(routine, OP_AGGREGATE, view->type, 0, NULL);
            call->operands[4] = view->operands[0];
        }
}

void lanes_plan(struct lowering *lowering)
{
    struct routine *routine = lowering->routine;
    if (!routine->is_ssa) {
        routine_sweep(routine);
        list_steps(lowering);
        return;
    }
    expose_gather_masks(lowering);
    /* Once they are arrays, the copies of a PHI could not be removed. */
    routine_leave_ssa_for(routine, is_wide_vector);
    list_steps(lowering);
    plan_loops(lowering);
}
