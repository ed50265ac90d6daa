#include "analysis/input/network.h"

struct input_analysis *input_analysis_new(struct reach *reach, struct library *library,
                                          struct monitor *monitor)
{
    struct input_analysis *analysis = g_new0(struct input_analysis, 1);
    analysis->reach = reach;
    analysis->monitor = monitor;
    analysis->bodies = (struct bodies){monitor->linkage, .callees = {.reach = reach, .library = library},
                                       .fields = {.linkage = monitor->linkage, .library = library}};
    return analysis;
}

void input_analysis_keep_reach(struct input_analysis *analysis)
{
    analysis->kept_reach = *analysis->reach;
    analysis->reach = analysis->bodies.callees.reach = &analysis->kept_reach;
}

struct call_targets *input_call_targets(struct input_analysis *analysis)
{
    return &analysis->reach->targets;
}

void input_analysis_free(struct input_analysis *analysis)
{
    if (!analysis)
        return;
    reach_free(&analysis->kept_reach);
    bodies_free(&analysis->bodies);
    use_index_free(&analysis->uses);
    network_free(analysis);
    g_free(analysis);
}

bool input_follows(const struct input_analysis *analysis, definition_id function)
{
    return is_followed(&analysis->bodies.callees, function);
}

input_question input_ask_throw(struct input_analysis *analysis, definition_id function, uint32_t position)
{
    return network_ask(analysis, (struct question){ASK_THROW, .function = function, .a = position});
}

input_question input_ask_caller(struct input_analysis *analysis, input_demand demand, definition_id callee,
                                definition_id caller, uint32_t position)
{
    return network_ask(analysis, (struct question){ASK_AT_CALL, .function = caller, .a = position,
                                                   .b = demand, .c = callee});
}

input_question input_ask_anywhere(struct input_analysis *analysis, input_question question)
{
    definition_id function = analysis->answers.items[question].question.function;
    return network_ask(analysis, (struct question){ASK_CLOSED, .function = function, .a = question});
}

input_question input_ask_all_callers(struct input_analysis *analysis, input_demand demand,
                                     definition_id callee)
{
    return network_ask(analysis, (struct question){ASK_CALLERS, .function = callee, .a = demand});
}

static bool is_users(const struct linkage *linkage, definition_id function)
{
    return !decl_is_system(definition_unit(linkage, function), definition_decl(linkage, function));
}

/* An origin within a header library becomes the user's last call on the way there, if there is one. */
static struct input_origin in_users_terms(struct input_analysis *analysis, input_question id,
                                          struct input_origin origin)
{
    const struct linkage *linkage = analysis->bodies.linkage;
    struct input_origin found = origin;
    for (; id != NO_ID && !is_users(linkage, origin.function); id = analysis->answers.items[id].reason) {
        struct question question = analysis->answers.items[id].question;
        if ((question.kind != ASK_CELL && question.kind != ASK_GIVEN) ||
            !is_users(linkage, question.function))
            continue;
        const struct data_body *body = data_body_get(&analysis->bodies, question.function);
        if (question.kind == ASK_CELL && question.c == body->first_stores[question.a])
            continue;
        const struct gim_node *call = body_statement(
            body, question.kind == ASK_CELL ? body->stores.items[question.c - 1].position : question.a);
        symbol_id callee = linkage_symbol(linkage, body->unit_index,
                                          call->op == OP_CALL ? call_direct_callee(body->unit, call) : 0);
        found = (struct input_origin){callee == NO_ID || origin.kind == ORIGIN_UNKNOWN ? ORIGIN_UNKNOWN
                                                                                       : ORIGIN_CALL,
                                      question.function, call->location, callee};
    }
    return found;
}

bool input_answer(struct input_analysis *analysis, input_question question, struct input_origin *origin,
                  id_vec *demands)
{
    uint32_t found = network_solve(analysis, question);
    const struct answer *answer = &analysis->answers.items[question];
    if (found != NO_ID) {
        *origin = in_users_terms(analysis, question, analysis->origins.items[found]);
        return true;
    }
    for (uint32_t at = answer->first_open; at != NO_ID; at = analysis->open_demands.items[at].next)
        vec_push(demands, analysis->open_demands.items[at].demand);
    return false;
}

static bool decides_for_any_caller(struct input_analysis *analysis, struct question question)
{
    if (!input_follows(analysis, question.function))
        return true;
    return network_solve(analysis, input_ask_anywhere(analysis, network_ask(analysis, question))) != NO_ID;
}

static bool decides_depths(struct input_analysis *analysis, definition_id function, uint32_t position,
                           const struct gim_node *operand, uint8_t depths)
{
    node_id node = (node_id)(operand - definition_unit(analysis->bodies.linkage, function)->nodes);
    return operand->op != OP_INTEGER &&
           decides_for_any_caller(analysis,
                                  (struct question){ASK_OPERAND, .depth = depths, .function = function,
                                                    .a = position, .b = node});
}

bool input_decides_operand(struct input_analysis *analysis, definition_id function, uint32_t position,
                           const struct gim_node *operand)
{
    return decides_depths(analysis, function, position, operand, 1);
}

bool input_decides_argument(struct input_analysis *analysis, definition_id function, uint32_t position,
                            uint32_t index)
{
    const struct linkage *linkage = analysis->bodies.linkage;
    const struct unit *unit = definition_unit(linkage, function);
    const struct gim_node *call = node_operand(
        unit, function_part(unit, linkage->definitions.items[function].decl, FUNCTION_STATEMENTS), position);
    type_id type = call_parameter_type(unit, call, index);
    bool has_object = type_resolved(unit, type)->kind == TYPE_REFERENCE ||
                      type_resolved(unit, type)->kind == TYPE_STRUCT ||
                      unit->types[type_pointee(unit, type)].kind == TYPE_STRUCT;
    return decides_depths(analysis, function, position, call_argument(unit, call, index), has_object ? 3 : 1);
}

bool input_decides_call(struct input_analysis *analysis, definition_id function, uint32_t position)
{
    return decides_for_any_caller(analysis,
                                  (struct question){ASK_THROW, .function = function, .a = position});
}
