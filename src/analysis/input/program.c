/* The questions that no one function can answer: what all callers pass, and what all functions store. */
#include "analysis/input/network.h"

#include <stdlib.h>

static int compare_ids(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static bool is_exported(const struct reach *reach, definition_id function)
{
    return reach->exported.count &&
           bsearch(&function, reach->exported.items, reach->exported.count, sizeof function, compare_ids);
}

/* Returns true if the loader or a library's client calls the function, and nothing more need be asked. */
static bool answer_for_root(struct input_analysis *analysis, input_question user, definition_id function,
                            struct demand demand)
{
    const struct reach *reach = analysis->reach;
    const struct gim_decl *decl = definition_decl(analysis->bodies.linkage, function);
    struct input_origin origin = {ORIGIN_CLIENT, function, decl->location, NO_ID};
    bool is_main = function == reach->targets.program->main;
    if (is_exported(reach, function)) {
        network_decide(analysis, user, origin, EVIDENCE_SURE);
        return true;
    }
    if (!is_main && !(decl->flags & (DECL_RUNS_AT_START | DECL_RUNS_AT_EXIT)))
        return false;
    origin.kind = demand.slot == SLOT_NEAREST ? ORIGIN_CERTAIN : ORIGIN_ARGUMENTS;
    if (demand.slot < SLOT_RESULT || demand.slot == SLOT_NEAREST)
        network_decide(analysis, user, origin, EVIDENCE_SURE);
    return true;
}

void expand_callers(struct input_analysis *analysis, input_question user, struct question question)
{
    struct demand demand = analysis->demands.items[question.a];
    definition_id function = question.function;
    const struct gim_decl *decl = definition_decl(analysis->bodies.linkage, function);
    if (demand.field != NO_ID) {
        network_depend(
            analysis, user,
            (struct question){ASK_ANYWHERE, .depth = (uint8_t)demand.depth, .a = NO_ID, .b = demand.field},
            BIND_SAME);
        return;
    }
    if ((demand.slot == SLOT_OWN_CONTROL && (decl->flags & DECL_IS_CONSTRUCTOR)) ||
        answer_for_root(analysis, user, function, demand))
        return;
    struct use_index *uses = &analysis->uses;
    use_index_find_callers(uses, &analysis->bodies);
    bool is_called = false;
    ADJACENCY_EACH (id, &uses->callers, function) {
        struct call_position call = uses->calls.items[*id];
        is_called = true;
        network_depend(analysis, user,
                       (struct question){ASK_AT_CALL, .function = call.function, .a = call.position,
                                         .b = question.a, .c = function},
                       BIND_CALLERS);
    }
    /* Whoever destroys an object passes just that object. */
    bool is_destroyed = (decl->flags & DECL_IS_DESTRUCTOR) && demand.slot != SLOT_NEAREST;
    if (!is_destroyed && (!is_called || map_get(&uses->called_outside, function) != NO_ID))
        network_decide(analysis, user, (struct input_origin){ORIGIN_UNKNOWN, function, decl->location, NO_ID},
                       EVIDENCE_DOUBT);
}

void expand_anywhere(struct input_analysis *analysis, input_question user, struct question question)
{
    struct use_index *uses = &analysis->uses;
    use_index_find_writers(uses, &analysis->bodies);
    if (question.a != NO_ID && map_get(&uses->in_tables, question.a) != NO_ID) {
        definition_id global = program_definition(analysis->reach->targets.program, question.a);
        if (global != NO_ID)
            network_decide(analysis, user,
                           (struct input_origin){ORIGIN_UNKNOWN, global,
                                                 definition_decl(analysis->bodies.linkage, global)->location,
                                                 NO_ID},
                           EVIDENCE_DOUBT);
    }
    question.view = question.a == NO_ID ? VIEW_OWN : VIEW_OUTSIDE;
    MULTIMAP_EACH (at, &uses->writers, map_pair(question.a, question.b)) {
        const struct data_body *body = data_body_get(&analysis->bodies, multimap_value(&uses->writers, at));
        for (variable_id id = 0; id < body->variables.count; id++) {
            const struct data_variable *variable = &body->variables.items[id];
            if (question.a == NO_ID ? variable->group != id : variable->global != question.a)
                continue;
            struct question stores =
                cell_question(body, (struct cell_path){id, question.b, 0}, question, NO_ID);
            if (stores.c > body->first_stores[stores.a])
                network_depend(analysis, user, stores, BIND_CALLERS);
        }
    }
}
