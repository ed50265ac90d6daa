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

static const struct pointer_site *site_at(const struct points_to *flow, struct frame_point point)
{
    const struct pointer_frame *frame = point.frame == NO_ID ? NULL : &flow->frames.items[point.frame];
    return frame && frame->site_count
               ? bsearch(&point.position, flow->sites.items + frame->first_site, frame->site_count,
                         sizeof(struct pointer_site), compare_position)
               : NULL;
}

static const id_vec *subject_of(const struct points_to *flow, struct frame_point point,
                                enum pointer_question question)
{
    const struct pointer_site *site = site_at(flow, point);
    return &flow->sets.sets.items[site && site->question == question ? site->subject : SET_UNKNOWN].locations;
}

uint32_t points_to_general_frame(const struct points_to *flow, definition_id definition)
{
    uint32_t frame = map_get(&flow->shared_frames, definition);
    return frame != NO_ID && flow->frames.items[frame].is_open ? frame : NO_ID;
}

uint32_t points_to_frame_definition(const struct points_to *flow, uint32_t frame)
{
    return flow->frames.items[frame].definition;
}

uint64_t points_to_frame_signature(const struct points_to *flow, uint32_t frame)
{
    return frame == NO_ID || flow->frames.items[frame].is_open ? 0 : flow->frames.items[frame].signature;
}

const call_target_vec *points_to_targets(const struct points_to *flow, struct frame_point point)
{
    const struct pointer_site *site = site_at(flow, point);
    if (!site || !site->has_targets || site->is_unknown)
        return NULL;
    /* With nothing of its type in view, the call stays listed as unknown. */
    bool has_no_candidates =
        site->candidates != NO_ID && flow->reach->targets.sets.items[site->candidates].symbols.count == 0;
    return has_no_candidates && flow->frames.items[point.frame].is_users ? NULL : &site->targets;
}

void points_to_made_objects(const struct points_to *flow, struct frame_point point, id_vec *objects)
{
    const struct pointer_site *site = site_at(flow, point);
    VEC_EACH (location,
              subject_of(flow, point, site && site->question == ASKS_STORE ? ASKS_STORE : ASKS_LOAD)) {
        const struct pointer_object *object = location_object(&flow->sets, *location);
        if (*location == ANYWHERE || object->kind == OBJECT_EXCEPTION)
            ids_add(objects, object->has_escaped ? ESCAPED_OBJECT : *location);
    }
}

bool points_to_may_be_masked(const struct points_to *flow, struct frame_point point)
{
    VEC_EACH (location, subject_of(flow, point, ASKS_MASK)) {
        const struct pointer_object *object = location_object(&flow->sets, *location);
        if (*location == ANYWHERE
                ? flow->has_stray_mask
                : object->is_masked || (object->has_escaped && flow->sets.objects.items[ANYWHERE].is_masked))
            return true;
    }
    return false;
}

bool points_to_may_be_empty(const struct points_to *flow, struct frame_point point)
{
    unit_id unit = flow->linkage->definitions.items[point.definition].unit;
    uint32_t class = definition_decl(flow->linkage, point.definition)->subject;
    bool is_ever_empty =
        flow->program->main == NO_ID ||
        !class_has_role(flow->library, &flow->linkage->units[unit], class, ROLE_FUNCTION_WRAPPER) ||
        map_get(&flow->empty_classes, class_identity(flow->linkage, unit, class)) != NO_ID;
    VEC_EACH (location, subject_of(flow, point, ASKS_EMPTY))
        if (*location == ANYWHERE ? is_ever_empty
                                  : location_object(&flow->sets, *location)->kind == OBJECT_NO_TARGET)
            return true;
    return false;
}

/* A hash of what is known at a site, its callees' frames aside; 0 if that holds for any caller. */
static uint64_t own_answers(const struct points_to *flow, const struct pointer_site *site)
{
    struct frame_point point = {site->frame, flow->frames.items[site->frame].definition, site->position};
    struct frame_point general = {NO_ID, point.definition, point.position};
    uint64_t hash = 0;
    if (site->question == ASKS_MASK)
        return points_to_may_be_masked(flow, point) != points_to_may_be_masked(flow, general);
    if (site->question == ASKS_EMPTY)
        return points_to_may_be_empty(flow, point) != points_to_may_be_empty(flow, general);
    if (site->question != ASKS_NOTHING) {
        id_vec objects = {0};
        points_to_made_objects(flow, point, &objects);
        hash = objects.count != 1 || objects.items[0] != ESCAPED_OBJECT;
        VEC_EACH (object, &objects)
            hash += *object == ESCAPED_OBJECT ? 2 * hash : identity_mix(0, *object);
        vec_free(&objects);
    } else if (site->is_resumption) {
        hash = !site->is_unknown;
    } else if (site->candidates != NO_ID && points_to_targets(flow, point)) {
        const struct target_set *candidates = &flow->reach->targets.sets.items[site->candidates];
        id_vec symbols = {0};
        VEC_EACH (target, &site->targets)
            vec_push(&symbols, target->symbol);
        ids_sort_unique(&symbols);
        hash = candidates->is_open || symbols.count < MAX(candidates->symbols.count, 1);
        vec_free(&symbols);
    }
    return hash;
}

static void mark_special_callers(struct points_to *flow)
{
    struct adjacency callers = {0};
    id_vec pending = {0};
    VEC_EACH (site, &flow->sites) {
        struct pointer_frame *frame = &flow->frames.items[site->frame];
        if (!frame->signature && own_answers(flow, site)) {
            frame->signature = 1;
            vec_push(&pending, site->frame);
        }
        VEC_EACH (target, &site->targets)
            if (target->frame != NO_ID && !site->is_unknown && !flow->frames.items[target->frame].is_open)
                adjacency_add(&callers, target->frame, site->frame);
    }
    adjacency_index(&callers, flow->frames.count);
    while (pending.count) {
        uint32_t callee = vec_pop(&pending);
        ADJACENCY_EACH (caller, &callers, callee)
            if (!flow->frames.items[*caller].signature) {
                flow->frames.items[*caller].signature = 1;
                vec_push(&pending, *caller);
            }
    }
    adjacency_free(&callers);
    vec_free(&pending);
}

static uint64_t site_signature(const struct points_to *flow, const struct pointer_site *site)
{
    uint64_t hash = identity_mix(site->is_unknown + 1U, own_answers(flow, site));
    for (uint32_t i = 0; i < site->targets.count && !site->is_unknown; i++) {
        struct call_target target = site->targets.items[i];
        hash += identity_mix(identity_mix(0, target.symbol), points_to_frame_signature(flow, target.frame));
    }
    return hash;
}

/* A copy comes after its parent. Until a frame's turn, its number stands for it, which cuts cycles. */
void sign_frames(struct points_to *flow)
{
    mark_special_callers(flow);
    for (uint32_t id = 0; id < flow->frames.count; id++)
        if (flow->frames.items[id].signature)
            flow->frames.items[id].signature = identity_mix(2, id) | 1;
    for (uint32_t id = flow->frames.count; id-- > 0;) {
        struct pointer_frame *frame = &flow->frames.items[id];
        if (!frame->signature || frame->parent == NO_ID)
            continue;
        uint64_t hash = identity_mix(3, frame->definition);
        for (uint32_t i = 0; i < frame->site_count; i++)
            hash = identity_mix(hash, site_signature(flow, &flow->sites.items[frame->first_site + i]));
        frame->signature = hash | 1;
    }
}
