/* Runs the points-to analysis from a program's entry points. */
#include "analysis/pointers/frames.h"

static void open_roots(struct points_to *analysis)
{
    struct reach *reach = analysis->reach;
    const id_vec *roots[] = {&reach->at_start, &reach->at_exit, &reach->exported};
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++)
        VEC_EACH (definition, roots[i])
            open_function(analysis, *definition);
    id_vec symbols = {0};
    VEC_EACH (class, &reach->exposed)
        targets_of_class(&reach->targets, *class, &symbols);
    VEC_EACH (symbol, &reach->called_back)
        vec_push(&symbols, *symbol);
    VEC_EACH (symbol, &symbols)
        open_symbol(analysis, *symbol);
    vec_free(&symbols);
    if (analysis->program->main != NO_ID)
        open_function(analysis, analysis->program->main);
}

enum { FRAMES_BETWEEN_RELEASES = 1 << 17 };

/* The newest frame is read first, so that a library call is copied to its full depth or not at all. */
static void read_all(struct points_to *analysis)
{
    uint32_t count = 0;
    do {
        /* Frames come in no order of units, so a huge program would end up wholly in memory. */
        if (++count % FRAMES_BETWEEN_RELEASES == 0)
            linkage_release_pages(analysis->program->linkage);
        if (analysis->unread.count)
            read_frame(analysis, vec_pop(&analysis->unread));
        else if (analysis->unread_globals.count)
            read_global(analysis, vec_pop(&analysis->unread_globals));
        sets_solve(&analysis->sets);
    } while (analysis->unread.count || analysis->unread_globals.count);
}

struct points_to *points_to_solve(struct reach *reach, struct monitor *monitor, struct library *library,
                                  struct carriers *carriers)
{
    struct points_to *analysis = g_new(struct points_to, 1);
    *analysis = (struct points_to){.reach = reach,
                                   .program = reach->targets.program,
                                   .linkage = reach->targets.program->linkage,
                                   .monitor = monitor,
                                   .library = library,
                                   .carriers = carriers,
                                   .sets = {.notify = notice,
                                            .escape_function = open_symbol,
                                            .overflow = note_full_set,
                                            .context = analysis}};
    sets_init(&analysis->sets);
    analysis->no_target =
        sets_of(&analysis->sets, sets_new_object(&analysis->sets, OBJECT_NO_TARGET, NO_ID), 0);
    open_roots(analysis);
    read_all(analysis);
    /* An object that was given no class in view has any class. */
    for (uint32_t checked = 0; checked < analysis->dispatches.count; read_all(analysis))
        for (; checked < analysis->dispatches.count; checked++)
            if (analysis->sets.sets.items[analysis->dispatches.items[checked].vtables].pointees.count == 0)
                sets_add(&analysis->sets, analysis->dispatches.items[checked].vtables, ANYWHERE);
    spread_masks(analysis);
    find_files(analysis);
    report_losses(analysis);
    sign_frames(analysis);
    dump_frames(analysis);
    return analysis;
}

void points_to_free(struct points_to *analysis)
{
    sets_free(&analysis->sets);
    file_facts_free(&analysis->files);
    VEC_EACH (site, &analysis->sites)
        vec_free(&site->targets);
    vec_free(&analysis->frames);
    vec_free(&analysis->sites);
    vec_free(&analysis->arguments);
    vec_free(&analysis->dispatches);
    vec_free(&analysis->unread);
    vec_free(&analysis->unread_globals);
    struct map *maps[] = {&analysis->shared_frames, &analysis->object_frames, &analysis->variables,
                          &analysis->globals,       &analysis->opened_sets,   &analysis->empty_classes};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    g_free(analysis);
}
