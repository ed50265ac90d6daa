/* Groups the aborts by the function where they happen. */
#include "graph/link/identity.h"
#include "throws/remedies.h"

/* Template instances and a macro's calls share a place. The least name stands for all, in any order. */
static const char *least_name(const char *first, const char *second)
{
    return g_strcmp0(first, second) <= 0 ? first : second;
}

void abort_add_exit(struct throws_answers *answers, uint32_t abort, struct finding_exit exit)
{
    finding_exit_vec *exits = &answers->aborts.items[abort].exits;
    uint64_t key = identity_mix_location(identity_mix_location(abort, exit.boundary), exit.location);
    uint32_t id = map_get(&answers->exit_ids, key);
    if (id == NO_ID) {
        map_set(&answers->exit_ids, key, exits->count);
        vec_push(exits, exit);
        return;
    }
    struct finding_exit *known = &exits->items[id];
    known->function = least_name(known->function, exit.function);
    known->callee = least_name(known->callee, exit.callee);
    known->handler =
        known->handler && exit.handler ? handler_for_both(answers, known->handler, exit.handler) : NULL;
    known->trigger = MIN(known->trigger, exit.trigger);
}

static int compare_finding_exits(const void *left, const void *right)
{
    const struct finding_exit *a = left, *b = right;
    int order = location_compare(&a->boundary, &b->boundary);
    return order ? order : location_compare(&a->location, &b->location);
}

void finding_take_exits(struct throws_answers *answers, struct abort_answer *abort, struct finding *finding)
{
    vec_sort(&abort->exits, compare_finding_exits);
    finding->exits = abort->exits;
    abort->exits = (finding_exit_vec){0};
    finding_set_remedy(answers, abort, finding);
}

struct grouping {
    struct throws_answers *answers;
    struct map boundary_ids, exit_ids;
};

static void add_to_boundary(struct grouping *grouping, uint32_t finding_id, const struct finding_exit *exit)
{
    struct throws_answers *answers = grouping->answers;
    const struct finding *finding = &answers->findings.items[finding_id];
    uint32_t id =
        map_intern(&grouping->boundary_ids,
                   identity_mix_location(names_intern(&answers->texts, finding->rule), exit->boundary));
    if (id == answers->boundaries.count)
        vec_push(&answers->boundaries, (struct boundary){.location = exit->boundary,
                                                         .function = exit->function,
                                                         .rule = finding->rule,
                                                         .trigger = exit->trigger});
    struct boundary *boundary = &answers->boundaries.items[id];
    boundary->function = least_name(boundary->function, exit->function);
    boundary->trigger = MIN(boundary->trigger, exit->trigger);
    if (!boundary->findings.count || vec_last(&boundary->findings) != finding_id) {
        vec_push(&boundary->findings, finding_id);
        boundary->confirmed += finding->reproducer != NULL;
    }
    uint64_t key = identity_mix_location(id, exit->location);
    if (map_get(&grouping->exit_ids, key) == NO_ID) {
        map_set(&grouping->exit_ids, key, boundary->exits.count);
        vec_push(&boundary->exits, (struct boundary_exit){exit->location, exit->callee, 0, false});
    }
    struct boundary_exit *shared = &boundary->exits.items[map_get(&grouping->exit_ids, key)];
    shared->callee = least_name(shared->callee, exit->callee);
    shared->finding_count++;
    shared->is_new |= exit->is_new;
}

static int compare_boundary_exits(const void *left, const void *right)
{
    return location_compare(&((const struct boundary_exit *)left)->location,
                            &((const struct boundary_exit *)right)->location);
}

/* Confirmed ones, then those that outside data can set off; of each, those with the most findings. */
static int compare_boundaries(const void *left, const void *right)
{
    const struct boundary *a = left, *b = right;
    if (!a->confirmed != !b->confirmed)
        return a->confirmed ? -1 : 1;
    if (a->trigger != b->trigger)
        return a->trigger < b->trigger ? -1 : 1;
    if (a->findings.count != b->findings.count)
        return a->findings.count > b->findings.count ? -1 : 1;
    int order = location_compare(&a->location, &b->location);
    return order ? order : strcmp(a->rule, b->rule);
}

void boundaries_group(struct throws_answers *answers)
{
    struct grouping grouping = {.answers = answers};
    for (uint32_t id = 0; id < answers->findings.count; id++)
        VEC_EACH (exit, &answers->findings.items[id].exits)
            add_to_boundary(&grouping, id, exit);
    VEC_EACH (boundary, &answers->boundaries) {
        vec_sort(&boundary->exits, compare_boundary_exits);
        boundary->remedy = boundary_remedy(answers, boundary);
    }
    vec_sort(&answers->boundaries, compare_boundaries);
    map_free(&grouping.boundary_ids);
    map_free(&grouping.exit_ids);
}
