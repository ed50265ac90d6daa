#include "allocs/checks/site_check.h"

struct step step_at(const struct code *code, const struct function *function, position_id position,
                    const char *text)
{
    return (struct step){linkage_location(code->linkage, function->unit_index,
                                          function_statement(function, position)->location),
                         text};
}

void report_site(struct site_check *check, const char *rule, const char *message, struct step first,
                 struct step second)
{
    struct finding finding = {.location = check->site->location,
                              .rule = rule,
                              .message = message,
                              .function = check->site->function};
    vec_push(&finding.path, first);
    vec_push(&finding.path, second);
    vec_push(&check->analysis->findings, finding);
}

static bool may_hold(const struct map *holders, const struct unit *unit, const struct gim_node *pointer)
{
    return map_get(holders, node_fingerprint(unit, pointer_root(unit, pointer))) != NO_ID;
}

/* A cheap first pass, so that only these statements need reaching definitions. */
static void find_mentions(struct site_check *check)
{
    const struct function *function = check->call->caller;
    const struct unit *unit = function->unit;
    struct map holders = {0};
    if (!function->targets[check->call->position])
        return;
    map_add(&holders, function->targets[check->call->position]);
    for (position_id at = check->call->position + 1; at < function->cfg.statements->operand_count; at++) {
        const struct gim_node *statement = function_statement(function, at);
        if (function->blocks[at] == NO_ID || (statement->op != OP_ASSIGN && statement->op != OP_CALL))
            continue;
        const struct gim_node *target = node_operand(unit, statement, 0);
        while (target->op == OP_FIELD || target->op == OP_INDEX)
            target = node_operand(unit, target, 0);
        bool is_mentioned =
            target->op == OP_MEMORY && may_hold(&holders, unit, node_operand(unit, target, 0));
        for (uint32_t i = 0; statement->op == OP_CALL && i < call_argument_count(statement); i++)
            is_mentioned |= may_hold(&holders, unit, call_argument(unit, statement, i));
        if (is_mentioned)
            vec_push(&check->mentions, at);
        if (statement->op == OP_ASSIGN && function->targets[at] &&
            may_hold(&holders, unit, node_operand(unit, statement, 1)))
            map_add(&holders, function->targets[at]);
    }
    map_free(&holders);
}

void judge_surroundings(struct allocs_analysis *analysis, const struct evidence *evidence,
                        const struct allocation_site *site, bool is_size_open)
{
    struct site_check check = {analysis,
                               evidence->call,
                               evidence->allocator,
                               site,
                               exact_reader_of(&analysis->code, evidence->call->caller),
                               {0}};
    find_mentions(&check);
    if (is_size_open && !check_string_room(&check))
        check_product(&check);
    check_release(&check);
    vec_free(&check.mentions);
    exact_reader_free(&check.reader);
}
