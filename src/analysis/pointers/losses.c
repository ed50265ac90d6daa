/* Full sets and shared frames are common, and nearly always widen a pointer that nothing is asked about.
 * Their budgets are reported only where that pointer goes on to a question with more than one answer. */
#include "analysis/pointers/frames.h"
#include "base/adjacency.h"

static const struct pointer_set *set_at(const struct points_to *analysis, set_id set)
{
    return &analysis->sets.sets.items[set];
}

/* In the graph of dependences, objects are numbered after the sets. */
static uint32_t object_vertex(const struct pointer_sets *sets, pointee_id pointee)
{
    return sets->sets.count + sets->pointees.items[pointee].object;
}

/* It depends on the subject of each question with more than one answer. */
static uint32_t vague_vertex(const struct pointer_sets *sets)
{
    return sets->sets.count + sets->objects.count;
}

void note_full_set(void *context, set_id set, pointee_id pointee, enum budget budget)
{
    struct points_to *analysis = context;
    const struct pointer_set *full = set_at(analysis, set);
    struct pointer_loss loss = {full->owner, full->has_anywhere ? SET_NOTHING : set,
                                pointee_object(&analysis->sets, pointee)->has_escaped ? ANYWHERE : pointee};
    if (budget == BUDGET_POINTER_TARGETS)
        vec_push(&analysis->losses, loss);
    else
        frame_spend(analysis, full->owner, budget);
}

static bool holds_more(const struct points_to *analysis, set_id set, set_id other)
{
    if (set_at(analysis, other)->has_anywhere || other == SET_UNKNOWN)
        return false;
    VEC_EACH (pointee, &set_at(analysis, set)->pointees)
        if (!ids_contain(&set_at(analysis, other)->pointees, *pointee))
            return true;
    return false;
}

/* A copy of the callee would have held this call's arguments alone. */
static void add_shared_sets(struct points_to *analysis, struct shared_call call)
{
    const struct pointer_site *site = &analysis->sites.items[call.site];
    frame_id frame = map_get(&analysis->shared_frames, call.callee);
    struct cell_reader reader = reader_of(analysis, frame);
    const struct gim_node *parameters = function_part(
        reader.unit, analysis->linkage->definitions.items[call.callee].decl, FUNCTION_PARAMETERS);
    struct pointer_loss loss = {site->frame, analysis->frames.items[frame].result, ANYWHERE};
    if (set_at(analysis, loss.set)->pointees.count > 1 || set_at(analysis, loss.set)->has_anywhere)
        vec_push(&analysis->losses, loss);
    for (uint32_t i = 0; i < parameters->operand_count; i++) {
        /* Of a parameter in memory this is the address, which no argument holds. */
        loss.set =
            map_get(&analysis->variables, map_pair(frame, node_operand(reader.unit, parameters, i)->ref));
        if (loss.set != NO_ID && loss.set != SET_UNKNOWN &&
            holds_more(analysis, loss.set, site_argument(analysis, site, i).set))
            vec_push(&analysis->losses, loss);
    }
}

static bool has_several_targets(const struct points_to *analysis, const struct pointer_site *site)
{
    if (site->is_unknown) {
        const struct target_set *candidates =
            site->candidates == NO_ID ? NULL : &analysis->reach->targets.sets.items[site->candidates];
        return !candidates || candidates->symbols.count + candidates->is_open > 1;
    }
    VEC_EACH (target, &site->targets)
        if (target->symbol != site->targets.items[0].symbol)
            return true;
    return false;
}

static bool is_answer_vague(const struct points_to *analysis, const struct pointer_site *site)
{
    struct frame_point point = {site->frame, analysis->frames.items[site->frame].definition, site->position};
    switch ((enum pointer_question)site->question) {
    case ASKS_NOTHING: return false;
    case ASKS_MASK: return points_to_may_be_masked(analysis, point);
    case ASKS_EMPTY: return points_to_may_be_empty(analysis, point);
    case ASKS_STORE:
    case ASKS_LOAD: break;
    }
    return set_at(analysis, site->subject)->pointees.count > 1 ||
           set_at(analysis, site->subject)->has_anywhere;
}

/* Adds edges to a set from what its rules decide. A full set passes on nothing new but ANYWHERE. */
static void add_dependents(const struct points_to *analysis, struct adjacency *graph, set_id set,
                           enum budget budget)
{
    bool is_only_anywhere = budget == BUDGET_POINTER_TARGETS;
    if (is_only_anywhere && !set_at(analysis, set)->has_anywhere)
        return;
    const struct pointer_sets *sets = &analysis->sets;
    for (uint32_t id = set_at(analysis, set)->first_rule; id != NO_ID; id = sets->rules.items[id].next) {
        struct pointer_rule rule = sets->rules.items[id];
        if (rule.kind == RULE_STORE && is_only_anywhere) {
            VEC_EACH (stored, &set_at(analysis, rule.other)->pointees)
                adjacency_add(graph, object_vertex(sets, *stored), set);
        } else if (rule.kind == RULE_STORE) {
            VEC_EACH (pointee, &set_at(analysis, set)->pointees) {
                struct pointee at = sets->pointees.items[*pointee];
                set_id cell =
                    map_get(&sets->cell_ids, map_pair(at.object, (uint32_t)(at.offset + rule.offset)));
                if (cell != NO_ID)
                    adjacency_add(graph, cell, set);
            }
        } else if (rule.kind != RULE_NOTIFY) {
            adjacency_add(graph, rule.other, set);
        } else if (rule.offset == NOTICE_CALLEE || rule.offset == NOTICE_RECEIVER ||
                   rule.offset == NOTICE_VTABLE) {
            uint32_t site =
                rule.offset == NOTICE_VTABLE ? analysis->dispatches.items[rule.other].site : rule.other;
            if (has_several_targets(analysis, &analysis->sites.items[site]))
                adjacency_add(graph, vague_vertex(sets), set);
        }
    }
}

/* An object that escapes takes with it its cells, and what they point to. */
static void add_contents(const struct pointer_sets *sets, struct adjacency *graph, object_id object)
{
    for (uint32_t id = sets->objects.items[object].first_cell; id != NO_ID; id = sets->cells.items[id].next) {
        struct pointer_cell cell = sets->cells.items[id];
        if (cell.offset & CELL_VTABLE)
            continue;
        adjacency_add(graph, cell.set, sets->sets.count + object);
        VEC_EACH (pointee, &sets->sets.items[cell.set].pointees)
            if (*pointee != ANYWHERE)
                adjacency_add(graph, object_vertex(sets, *pointee), sets->sets.count + object);
    }
}

/* A new array that says for each set and object whether a vague answer depends on it. */
static bool *find_decisive(const struct points_to *analysis, enum budget budget)
{
    const struct pointer_sets *sets = &analysis->sets;
    uint32_t vague = vague_vertex(sets);
    struct adjacency graph = {0};
    for (set_id set = SET_ESCAPE + 1; set < sets->sets.count; set++)
        add_dependents(analysis, &graph, set, budget);
    for (object_id object = ANYWHERE + 1; budget == BUDGET_POINTER_TARGETS && object < sets->objects.count;
         object++)
        add_contents(sets, &graph, object);
    VEC_EACH (site, &analysis->sites)
        if (site->subject > SET_ESCAPE && is_answer_vague(analysis, site))
            adjacency_add(&graph, vague, site->subject);
    VEC_EACH (question, &analysis->files.questions)
        if (question->buffers > SET_ESCAPE && may_be_file(analysis, *question))
            adjacency_add(&graph, vague, question->buffers);
    adjacency_index(&graph, vague + 1);
    bool *is_decisive = g_new0(bool, vague + 1);
    id_vec found = {0};
    adjacency_postorder(&graph, vague, is_decisive, &found);
    adjacency_free(&graph);
    vec_free(&found);
    return is_decisive;
}

static void report_decisive(struct points_to *analysis, enum budget budget)
{
    g_autofree bool *is_decisive = analysis->losses.count ? find_decisive(analysis, budget) : NULL;
    VEC_EACH (loss, &analysis->losses)
        if (is_decisive[loss->set] || is_decisive[object_vertex(&analysis->sets, loss->escaped)])
            frame_spend(analysis, loss->frame, budget);
    analysis->losses.count = 0;
}

void report_losses(struct points_to *analysis)
{
    report_decisive(analysis, BUDGET_POINTER_TARGETS);
    VEC_EACH (call, &analysis->shared_calls)
        add_shared_sets(analysis, *call);
    report_decisive(analysis, BUDGET_COPY_DEPTH);
    vec_free(&analysis->shared_calls);
    vec_free(&analysis->losses);
}
