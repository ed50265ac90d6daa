/* Answers the users' questions, and finds the frames whose answers differ from the general ones. */
#include "analysis/pointers/frames.h"
#include "base/adjacency.h"
#include "graph/link/identity.h"

static int compare_position(const void *position, const void *site)
{
    uint32_t wanted = *(const uint32_t *)position;
    uint32_t found = ((const struct pointer_site *)site)->position;
    return (wanted > found) - (wanted < found);
}

const struct pointer_site *site_at(const struct points_to *analysis, struct frame_point point)
{
    const struct pointer_frame *frame = point.frame == NO_ID ? NULL : &analysis->frames.items[point.frame];
    return frame && frame->site_count
               ? bsearch(&point.position, analysis->sites.items + frame->first_site, frame->site_count,
                         sizeof(struct pointer_site), compare_position)
               : NULL;
}

static const id_vec *subject_of(const struct points_to *analysis, struct frame_point point,
                                enum pointer_question question)
{
    const struct pointer_site *site = site_at(analysis, point);
    return &analysis->sets.sets.items[site && site->question == question ? site->subject : SET_UNKNOWN]
                .pointees;
}

frame_id points_to_general_frame(const struct points_to *analysis, definition_id definition)
{
    frame_id frame = map_get(&analysis->shared_frames, definition);
    return frame != NO_ID && analysis->frames.items[frame].is_open ? frame : NO_ID;
}

definition_id points_to_frame_definition(const struct points_to *analysis, frame_id frame)
{
    return analysis->frames.items[frame].definition;
}

uint64_t points_to_frame_signature(const struct points_to *analysis, frame_id frame)
{
    return frame == NO_ID || analysis->frames.items[frame].is_open ? 0
                                                                   : analysis->frames.items[frame].signature;
}

const call_target_vec *points_to_targets(const struct points_to *analysis, struct frame_point point)
{
    const struct pointer_site *site = site_at(analysis, point);
    if (!site || !site->has_targets || site->is_unknown)
        return NULL;
    /* With nothing of its type in view, the call stays listed as unknown. */
    bool has_no_candidates =
        site->candidates != NO_ID && analysis->reach->targets.sets.items[site->candidates].symbols.count == 0;
    return has_no_candidates && analysis->frames.items[point.frame].is_users ? NULL : &site->targets;
}

void points_to_made_objects(const struct points_to *analysis, struct frame_point point, id_vec *objects)
{
    const struct pointer_site *site = site_at(analysis, point);
    VEC_EACH (pointee,
              subject_of(analysis, point, site && site->question == ASKS_STORE ? ASKS_STORE : ASKS_LOAD)) {
        const struct pointer_object *object = pointee_object(&analysis->sets, *pointee);
        if (*pointee == ANYWHERE || object->kind == OBJECT_EXCEPTION)
            ids_add(objects, object->has_escaped ? ESCAPED_OBJECT : *pointee);
    }
}

bool points_to_may_have_own_mask(const struct points_to *analysis, struct frame_point point)
{
    return may_be_masked(analysis, subject_of(analysis, point, ASKS_MASK), false);
}

bool points_to_may_be_masked(const struct points_to *analysis, struct frame_point point)
{
    return may_be_masked(analysis, subject_of(analysis, point, ASKS_MASK), true);
}

bool points_to_may_be_empty(const struct points_to *analysis, struct frame_point point)
{
    unit_id unit = analysis->linkage->definitions.items[point.definition].unit;
    type_id class = definition_decl(analysis->linkage, point.definition)->subject;
    bool is_ever_empty =
        analysis->program->main == NO_ID ||
        !class_has_role(analysis->library, &analysis->linkage->units[unit], class, ROLE_FUNCTION_WRAPPER) ||
        map_get(&analysis->empty_classes, class_identity(analysis->linkage, unit, class)) != NO_ID;
    VEC_EACH (pointee, subject_of(analysis, point, ASKS_EMPTY))
        if (*pointee == ANYWHERE ? is_ever_empty
                                 : pointee_object(&analysis->sets, *pointee)->kind == OBJECT_NO_TARGET)
            return true;
    return false;
}

static uint64_t pointer_answers(const struct points_to *analysis, const struct pointer_site *site)
{
    struct frame_point point = {site->frame, analysis->frames.items[site->frame].definition, site->position};
    struct frame_point general = {NO_ID, point.definition, point.position};
    uint64_t hash = 0;
    if (site->question == ASKS_MASK)
        return (points_to_may_be_masked(analysis, point) != points_to_may_be_masked(analysis, general)) +
               2U * (points_to_may_have_own_mask(analysis, point) !=
                     points_to_may_have_own_mask(analysis, general));
    if (site->question == ASKS_EMPTY)
        return points_to_may_be_empty(analysis, point) != points_to_may_be_empty(analysis, general);
    if (site->question != ASKS_NOTHING) {
        id_vec objects = {0};
        points_to_made_objects(analysis, point, &objects);
        hash = objects.count != 1 || objects.items[0] != ESCAPED_OBJECT;
        VEC_EACH (object, &objects)
            hash += *object == ESCAPED_OBJECT ? 2 * hash : identity_mix(0, *object);
        vec_free(&objects);
    } else if (site->is_resumption) {
        hash = !site->is_unknown;
    } else if (site->candidates != NO_ID && points_to_targets(analysis, point)) {
        const struct target_set *candidates = &analysis->reach->targets.sets.items[site->candidates];
        id_vec symbols = {0};
        VEC_EACH (target, &site->targets)
            vec_push(&symbols, target->symbol);
        ids_sort_unique(&symbols);
        hash = candidates->is_open || symbols.count < MAX(candidates->symbols.count, 1);
        vec_free(&symbols);
    }
    return hash;
}

/* A hash of what is known at a site, its callees' frames aside; 0 if that holds for any caller. */
static uint64_t own_answers(const struct points_to *analysis, const struct pointer_site *site)
{
    uint64_t hash = pointer_answers(analysis, site);
    uint32_t files = site_file_answer(analysis, site);
    return files ? identity_mix(hash, files) | 1 : hash;
}

/* A new array that says for each frame whether it, or one that it calls, has answers of its own. */
static bool *find_special_frames(const struct points_to *analysis)
{
    struct adjacency callers = {0};
    VEC_EACH (site, &analysis->sites)
        VEC_EACH (target, &site->targets)
            if (target->frame != NO_ID && !site->is_unknown && !analysis->frames.items[target->frame].is_open)
                adjacency_add(&callers, target->frame, site->frame);
    adjacency_index(&callers, analysis->frames.count);
    bool *is_special = g_new0(bool, analysis->frames.count);
    id_vec found = {0};
    VEC_EACH (site, &analysis->sites)
        if (!is_special[site->frame] && own_answers(analysis, site))
            adjacency_postorder(&callers, site->frame, is_special, &found);
    adjacency_free(&callers);
    vec_free(&found);
    return is_special;
}

static uint64_t site_signature(const struct points_to *analysis, const struct pointer_site *site)
{
    uint64_t hash = identity_mix(site->is_unknown + 1U, own_answers(analysis, site));
    for (uint32_t i = 0; i < site->targets.count && !site->is_unknown; i++) {
        struct call_target target = site->targets.items[i];
        hash +=
            identity_mix(identity_mix(0, target.symbol), points_to_frame_signature(analysis, target.frame));
    }
    return hash;
}

/* A copy comes after its parent. Until a frame's turn, its number stands for it, which cuts cycles. */
void sign_frames(struct points_to *analysis)
{
    g_autofree bool *is_special = find_special_frames(analysis);
    for (frame_id id = 0; id < analysis->frames.count; id++)
        if (is_special[id])
            analysis->frames.items[id].signature = identity_mix(2, id) | 1;
    for (uint32_t id = analysis->frames.count; id-- > 0;) {
        struct pointer_frame *frame = &analysis->frames.items[id];
        if (!frame->signature || frame->parent == NO_ID)
            continue;
        uint64_t hash = identity_mix(3, frame->definition);
        for (uint32_t i = 0; i < frame->site_count; i++)
            hash =
                identity_mix(hash, site_signature(analysis, &analysis->sites.items[frame->first_site + i]));
        frame->signature = hash | 1;
    }
}
