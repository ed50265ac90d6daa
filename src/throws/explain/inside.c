#include "throws/explain/inside.h"

#include "base/demangle.h"

#include <inttypes.h>

static void index_exits(struct library_exits *exits)
{
    const struct solution *solution = exits->solution;
    exits->is_indexed = true;
    for (uint32_t id = 0; id < solution->states.count; id++) {
        const struct state *state = &solution->states.items[id];
        uint32_t slot = state->token.in_flight;
        if (slot && (slot & 3) == OWN && slot_colour(slot).is_in_library &&
            state_is_exit(&exits->net->all, state))
            multimap_add(&exits->nodes,
                         map_pair(solution->contexts.items[state->context].net, slot >> SLOT_COLOUR_SHIFT),
                         2 * id);
    }
}

void library_exits_of(struct library_exits *exits, const struct edge *birth, id_vec *nodes)
{
    const struct composition *all = &exits->net->all;
    uint32_t id = all->instances.items[birth->instance].join;
    if (id == NO_ID)
        return;
    if (!exits->is_indexed)
        index_exits(exits);
    struct colour colour = slot_colour(node_slot(exits->solution, birth->to));
    colour.is_in_library = true;
    const struct net_join *join = &all->joins.items[id];
    for (uint32_t i = 0; i < join->target_count; i++)
        MULTIMAP_EACH (at, &exits->nodes,
                       map_pair(all->join_targets.items[join->first_target + i], colour_pack(colour)))
            vec_push(nodes, multimap_value(&exits->nodes, at));
}

void library_exits_free(struct library_exits *exits)
{
    multimap_free(&exits->nodes);
}

/* `onwards` has each node's edge towards an exit. */
static struct inner_throw throw_of(const struct library_exits *exits, const struct edge *birth,
                                   const struct map *onwards)
{
    const struct net_instance *instances = exits->net->all.instances.items;
    struct inner_throw throw = {instances[birth->instance].subject, {0}};
    for (uint32_t at = map_get(onwards, birth->to); at < exits->solution->edges.count;) {
        const struct edge *edge = &exits->solution->edges.items[at];
        if (edge->kind == EDGE_UP && instance_event(exits->net, edge->instance)->kind == EVENT_CALL)
            vec_push(&throw.calls, instances[edge->instance].subject);
        at = map_get(onwards, edge->to);
    }
    return throw;
}

void inner_throws_find(struct library_exits *exits, const struct edge *birth, uint32_t most,
                       inner_throw_vec *throws)
{
    const struct solution *solution = exits->solution;
    struct map onwards = {0};
    id_vec nodes = {0};
    library_exits_of(exits, birth, &nodes);
    VEC_EACH (node, &nodes)
        map_set(&onwards, *node, solution->edges.count);
    for (uint32_t i = 0; i < nodes.count && throws->count < most; i++)
        for (uint32_t at = solution->last_edges.items[nodes.items[i]]; at != NO_ID;
             at = solution->edges.items[at].next) {
            const struct edge *edge = &solution->edges.items[at];
            if (edge->from == NO_ID && throws->count < most) {
                vec_push(throws, throw_of(exits, edge, &onwards));
            } else if (edge->from != NO_ID && map_get(&onwards, edge->from) == NO_ID) {
                map_set(&onwards, edge->from, at);
                vec_push(&nodes, edge->from);
            }
        }
    if (!throws->count)
        vec_push(throws, (struct inner_throw){exits->net->all.instances.items[birth->instance].subject, {0}});
    vec_free(&nodes);
    map_free(&onwards);
}

void inner_throws_free(inner_throw_vec *throws)
{
    VEC_EACH (throw, throws)
        vec_free(&throw->calls);
    vec_free(throws);
}

void prebuilt_trail_of(const struct exception_net *net, uint32_t event, machine_step_vec *trail)
{
    uint32_t id = map_get(&net->prebuilt_events, event);
    if (id != NO_ID)
        machine_trail(net->outside->summaries, net->prebuilt_throws.items[id].summary,
                      net->prebuilt_throws.items[id].index, trail);
}

const char *machine_step_text(struct throws_answers *answers, const struct machine_step *step)
{
    if (!step->symbol)
        return answers_text(answers, "the function at 0x%" PRIx64 " of %s", step->address, step->library);
    g_autofree char *name = demangle_short(step->symbol);
    return answers_text(answers, "'%s'%s%s", name, step->library ? " of " : "",
                        step->library ? step->library : "");
}

static const char *depth_text(struct throws_answers *answers, uint32_t calls)
{
    return calls < 2 ? "" : answers_text(answers, ", %u calls down", calls);
}

/* Machine code has no lines, so its steps are at the call that enters it. */
static void add_prebuilt_steps(struct throws_answers *answers, const machine_step_vec *trail,
                               struct location entry, const char *type, uint32_t folded_calls, step_vec *path)
{
    uint32_t at = trail->count - 1;
    vec_push(path, (struct step){entry, answers_text(answers, "'%s' is thrown in %s%s", type,
                                                     machine_step_text(answers, &trail->items[at]),
                                                     depth_text(answers, folded_calls))});
    while (!folded_calls && at-- > 0)
        vec_push(path, (struct step){entry, answers_text(answers, "it leaves %s",
                                                         machine_step_text(answers, &trail->items[at]))});
}

static const char *callee_text(struct throws_answers *answers, const struct event *call)
{
    return call->callee == NO_ID
               ? "an indirect call"
               : answers_text(answers, "the call to '%s'", answers_symbol(answers, call->callee));
}

void add_inside_steps(struct throws_answers *answers, struct library_exits *exits, const struct edge *birth,
                      const char *type, bool is_whole, step_vec *path)
{
    const struct exception_net *net = exits->net;
    inner_throw_vec throws = {0};
    machine_step_vec trail = {0};
    inner_throws_find(exits, birth, 1, &throws);
    const struct inner_throw *throw = throws.items;
    const struct event *event = &net->events.items[throw->event];
    prebuilt_trail_of(net, throw->event, &trail);
    uint32_t folded = is_whole ? 0 : trail.count + throw->calls.count + !event->is_users;
    if (trail.count)
        add_prebuilt_steps(answers, &trail,
                           event_location(net, is_whole ? event : instance_event(net, birth->instance)), type,
                           folded, path);
    if (!event->is_users && (is_whole || !trail.count))
        vec_push(path,
                 (struct step){event_location(net, event),
                               answers_text(answers, "'%s' %s%s in '%s'%s", type,
                                            event->kind == EVENT_THROW ? "is thrown" : "comes out of ",
                                            event->kind == EVENT_THROW ? "" : callee_text(answers, event),
                                            answers_function(answers, event->function),
                                            depth_text(answers, folded))});
    for (uint32_t i = 0; is_whole && i < throw->calls.count; i++) {
        const struct event *call = &net->events.items[throw->calls.items[i]];
        vec_push(path, (struct step){event_location(net, call),
                                     answers_text(answers, "it leaves %s in '%s'", callee_text(answers, call),
                                                  answers_function(answers, call->function))});
    }
    vec_free(&trail);
    inner_throws_free(&throws);
}
