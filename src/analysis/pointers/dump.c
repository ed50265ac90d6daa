/* `--dump pointers`: what is known at the indirect and modelled calls of each of the user's frames. */
#include "analysis/pointers/frames.h"

static void print_name(const struct points_to *analysis, symbol_id symbol, FILE *stream)
{
    g_autofree char *name = symbol_display_name(analysis->monitor->linkage, symbol);
    fputs(name, stream);
}

static void print_targets(const struct points_to *analysis, const call_target_vec *targets, FILE *stream)
{
    fputs(!targets ? "calls anything of its type" : targets->count ? "calls " : "calls nothing", stream);
    for (uint32_t i = 0; targets && i < targets->count; i++) {
        fputs(i ? ", " : "", stream);
        print_name(analysis, targets->items[i].symbol, stream);
    }
}

static void print_objects(const struct points_to *analysis, struct frame_point point, FILE *stream)
{
    id_vec objects = {0};
    points_to_made_objects(analysis, point, &objects);
    VEC_EACH (object, &objects)
        if (*object == ESCAPED_OBJECT)
            fputs(" escaped", stream);
        else
            fprintf(stream, " #%u", *object);
    vec_free(&objects);
}

static void print_site(const struct points_to *analysis, const struct pointer_site *site, FILE *stream)
{
    struct frame_point point = {site->frame, analysis->frames.items[site->frame].definition, site->position};
    const struct unit *unit = definition_unit(analysis->linkage, point.definition);
    if (site->question == ASKS_NOTHING && site->candidates == NO_ID)
        return;
    fprintf(stream, "  line %u: ", unit->locations[site->call->location].line);
    switch ((enum pointer_question)site->question) {
    case ASKS_NOTHING: print_targets(analysis, points_to_targets(analysis, point), stream); break;
    case ASKS_MASK:
        fputs(points_to_may_be_masked(analysis, point) ? "may have a mask" : "has no mask", stream);
        break;
    case ASKS_EMPTY:
        fputs(points_to_may_be_empty(analysis, point) ? "may be empty" : "has a target", stream);
        break;
    case ASKS_STORE:
    case ASKS_LOAD:
        fputs(site->question == ASKS_STORE ? "makes object" : "takes object", stream);
        print_objects(analysis, point, stream);
        break;
    }
    fputc('\n', stream);
}

void dump_frames(const struct points_to *analysis)
{
    VEC_EACH (frame, &analysis->frames) {
        FILE *stream = monitor_dump(analysis->monitor, "pointers", frame->definition);
        if (!stream)
            continue;
        if (frame->parent == NO_ID) {
            fputs(frame->is_open ? "  for any caller" : "  for the callers that share it", stream);
        } else {
            fputs("  for a call from ", stream);
            print_name(analysis,
                       definition_symbol(analysis->linkage, analysis->frames.items[frame->parent].definition),
                       stream);
        }
        fputc('\n', stream);
        for (uint32_t i = 0; i < frame->site_count; i++)
            print_site(analysis, &analysis->sites.items[frame->first_site + i], stream);
    }
}
