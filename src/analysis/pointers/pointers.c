/* Runs the flow analysis from a program's entry points. */
#include "analysis/pointers/frames.h"

static void open_roots(struct points_to *flow)
{
    struct reach *reach = flow->reach;
    const id_vec *roots[] = {&reach->at_start, &reach->at_exit, &reach->exported};
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++)
        VEC_EACH (definition, roots[i])
            open_function(flow, *definition);
    id_vec symbols = {0};
    VEC_EACH (class, &reach->exposed)
        targets_of_class(&reach->targets, *class, &symbols);
    VEC_EACH (symbol, &reach->called_back)
        vec_push(&symbols, *symbol);
    VEC_EACH (symbol, &symbols)
        open_symbol(flow, *symbol);
    vec_free(&symbols);
    if (flow->program->main != NO_ID)
        open_function(flow, flow->program->main);
}

/* The newest frame is read first, so that a library call is copied to its full depth or not at all. */
static void read_all(struct points_to *flow)
{
    do {
        if (flow->unread.count)
            read_frame(flow, vec_pop(&flow->unread));
        else if (flow->unread_globals.count)
            read_global(flow, vec_pop(&flow->unread_globals));
        sets_solve(&flow->sets);
    } while (flow->unread.count || flow->unread_globals.count);
}

struct points_to *points_to_solve(struct reach *reach, struct monitor *monitor, struct library *library,
                                  struct carriers *carriers)
{
    struct points_to *flow = g_new(struct points_to, 1);
    *flow = (struct points_to){.reach = reach,
                               .program = reach->targets.program,
                               .linkage = reach->targets.program->linkage,
                               .monitor = monitor,
                               .library = library,
                               .carriers = carriers,
                               .sets = {.notify = notice, .escape_function = open_symbol, .context = flow}};
    sets_init(&flow->sets);
    flow->no_target = sets_of(&flow->sets, sets_new_object(&flow->sets, OBJECT_NO_TARGET, NO_ID), 0);
    open_roots(flow);
    read_all(flow);
    /* An object that was given no class in view has any class. */
    for (uint32_t checked = 0; checked < flow->dispatches.count; read_all(flow))
        for (; checked < flow->dispatches.count; checked++)
            if (flow->sets.sets.items[flow->dispatches.items[checked].vtables].locations.count == 0)
                sets_add(&flow->sets, flow->dispatches.items[checked].vtables, ANYWHERE);
    VEC_EACH (object, &flow->sets.objects)
        flow->has_stray_mask |= object->is_masked && object->has_escaped;
    sign_frames(flow);
    return flow;
}

void points_to_free(struct points_to *flow)
{
    sets_free(&flow->sets);
    VEC_EACH (site, &flow->sites)
        vec_free(&site->targets);
    vec_free(&flow->frames);
    vec_free(&flow->sites);
    vec_free(&flow->arguments);
    vec_free(&flow->dispatches);
    vec_free(&flow->unread);
    vec_free(&flow->unread_globals);
    struct map *maps[] = {&flow->shared_frames, &flow->object_frames, &flow->variables,
                          &flow->globals,       &flow->opened_sets,   &flow->empty_classes};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    g_free(flow);
}
