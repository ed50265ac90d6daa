/* Which streams have an exception mask, or flush one that has. */
#include "analysis/pointers/frames.h"

bool may_be_masked(const struct points_to *analysis, const id_vec *pointees, bool counts_ties)
{
    const struct pointer_object *lost = &analysis->sets.objects.items[ANYWHERE];
    VEC_EACH (pointee, pointees) {
        const struct pointer_object *object = pointee_object(&analysis->sets, *pointee);
        if (*pointee == ANYWHERE ? analysis->has_stray_mask
                                 : object->is_masked || (object->has_escaped && lost->is_masked))
            return true;
        if (counts_ties && (*pointee == ANYWHERE ? analysis->has_stray_tie
                                                 : object->is_tied || (object->has_escaped && lost->is_tied)))
            return true;
    }
    return false;
}

static bool is_global_with(struct points_to *analysis, const struct pointer_object *object,
                           enum library_role role)
{
    return object->kind == OBJECT_MEMORY &&
           symbol_has_role(analysis->library, analysis->linkage, object->symbol, role);
}

/* True if that is news. */
static bool mark(struct pointer_object *object, bool is_tie)
{
    bool *flag = is_tie ? &object->is_tied : &object->is_masked, is_new = !*flag;
    *flag = true;
    return is_new;
}

/* `cin` and `cerr` are tied to `cout` from the start. */
static bool tie_standard_streams(struct points_to *analysis)
{
    bool is_masked = false, has_grown = false;
    VEC_EACH (object, &analysis->sets.objects)
        is_masked |= (object->is_masked ||
                      (object->has_escaped && analysis->sets.objects.items[ANYWHERE].is_masked)) &&
                     is_global_with(analysis, object, ROLE_TIE_TARGET);
    for (object_id id = 0; is_masked && id < analysis->sets.objects.count; id++)
        if (is_global_with(analysis, &analysis->sets.objects.items[id], ROLE_TIED_STREAM))
            has_grown |= mark(&analysis->sets.objects.items[id], true);
    return has_grown;
}

void spread_masks(struct points_to *analysis)
{
    for (bool has_grown = true; has_grown;) {
        VEC_EACH (object, &analysis->sets.objects) {
            analysis->has_stray_mask |= object->is_masked && object->has_escaped;
            analysis->has_stray_tie |= object->is_tied && object->has_escaped;
        }
        has_grown = tie_standard_streams(analysis);
        VEC_EACH (flow, &analysis->files.mask_flows) {
            if (!may_be_masked(analysis, &analysis->sets.sets.items[flow->from].pointees, flow->is_tie))
                continue;
            VEC_EACH (pointee, &analysis->sets.sets.items[flow->to].pointees)
                has_grown |= mark(pointee_object(&analysis->sets, *pointee), flow->is_tie);
        }
    }
}
