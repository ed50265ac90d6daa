#include "throws/values/plan.h"

#include "analysis/access.h"

struct surveyed_variable {
    decl_id decl;
    uint32_t first_position; /* of the block that first mentions it */
    enum slot_kind kind;
};

struct variable_survey {
    struct plan *plan;
    VEC(struct surveyed_variable) variables;
    uint32_t block_position;
};

enum mention { MENTION_READ, MENTION_WRITE, MENTION_STORAGE };

static void note_variable(struct variable_survey *survey, decl_id id, enum mention mention)
{
    const struct unit *unit = survey->plan->cfg.unit;
    const struct gim_decl *decl = &unit->decls[id];
    uint32_t index = map_intern(&survey->plan->slots, id);
    if (index == survey->variables.count)
        vec_push(&survey->variables,
                 (struct surveyed_variable){id, survey->block_position,
                                            type_is_aggregate(unit, decl->type) ||
                                                    type_qualifiers(unit, decl->type) & TYPE_IS_VOLATILE
                                                ? SLOT_OBJECT
                                            : mention == MENTION_WRITE ? SLOT_TEMPORARY
                                                                       : SLOT_REGISTER});
    struct surveyed_variable *variable = &survey->variables.items[index];
    if (mention == MENTION_STORAGE)
        variable->kind = SLOT_OBJECT;
    else if (variable->kind == SLOT_TEMPORARY && variable->first_position != survey->block_position)
        variable->kind = SLOT_REGISTER;
    if (decl->kind == DECL_RETURNED)
        survey->plan->result = id;
}

static void survey_node(struct variable_survey *survey, const struct gim_node *node, enum mention mention)
{
    const struct unit *unit = survey->plan->cfg.unit;
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    if (decl->kind >= DECL_LOCAL && decl->kind <= DECL_TEMPORARY)
        note_variable(survey, node->ref, mention);
    else if (decl->kind == DECL_SYNONYM && decl->value < (node_id)(node - unit->nodes))
        survey_node(survey, &unit->nodes[decl->value], mention);
    else if (decl->kind == DECL_SYNONYM || node->op == OP_OPAQUE)
        survey->plan->is_runnable = false;
    bool is_statement = node->op == OP_ASSIGN || node->op == OP_CALL;
    bool holds_storage =
        node->op == OP_ADDRESS || (op_table[node->op].role == ROLE_STORAGE && node->op != OP_MEMORY);
    /* The target comes last, since it is written last. */
    for (uint32_t i = node->operand_count; i-- > 0;)
        survey_node(survey, node_operand(unit, node, i),
                    i               ? MENTION_READ
                    : is_statement  ? MENTION_WRITE
                    : holds_storage ? MENTION_STORAGE
                                    : MENTION_READ);
}

static void find_variables(struct plan *plan)
{
    const struct cfg *cfg = &plan->cfg;
    struct variable_survey survey = {.plan = plan};
    survey_node(&survey, function_part(cfg->unit, plan->decl, FUNCTION_PARAMETERS), MENTION_READ);
    VEC_EACH (block, &cfg->blocks) {
        /* The copies of a `finally` section share their positions. */
        survey.block_position = block->count ? block->first : NO_ID;
        for (uint32_t i = 0; i < block->count; i++)
            survey_node(&survey, cfg_statement(cfg, block, i), MENTION_READ);
        survey_node(&survey, &cfg->unit->nodes[block->terminator], MENTION_READ);
    }
    VEC_EACH (variable, &survey.variables) {
        map_set(&plan->slots, variable->decl,
                plan->slot_counts[variable->kind]++ * SLOT_KIND_COUNT + variable->kind);
        if (variable->kind == SLOT_REGISTER)
            vec_push(&plan->registers, variable->decl);
    }
    vec_free(&survey.variables);
}

static bool has_variable_argument(const struct unit *unit, const struct gim_node *call)
{
    uint32_t first = unit->decls[call_direct_callee(unit, call)].subject ? 1 : 0;
    for (uint32_t i = first; CALL_FIRST_ARGUMENT + i < call->operand_count; i++)
        if (call_argument(unit, call, i)->op == OP_DECL)
            return true;
    return false;
}

static struct planned_call plan_call(struct values *values, struct plan *plan, block_id block, uint32_t index)
{
    const struct unit *unit = plan->cfg.unit;
    const struct gim_node *statement = cfg_statement(&plan->cfg, &plan->cfg.blocks.items[block], index);
    decl_id callee = call_direct_callee(unit, statement);
    struct planned_call call = {callee ? linkage_symbol(values->linkage, plan->unit, callee) : NO_ID, NO_ID,
                                NO_ID, hazards_of_statement(values, plan->unit, statement),
                                call_is_throw(unit, statement)};
    call.body = body_of_symbol(values, call.symbol);
    plan->is_runnable &=
        call.body != NO_ID || !function_has_role(values->library, unit, callee, ROLE_RETURNS_TWICE);
    type_mask live = call.body == NO_ID
                         ? call.hazards.ordinary
                         : variant_live(values, (struct variant_target){call.body, NO_VARIANT});
    bool is_suspect = call.hazards.has_suspect && plan->is_users && callee &&
                      (symbol_is_users(values->linkage, call.symbol)
                           ? call.body != NO_ID && general_so_far(values, call.body).suspect_reach
                           : has_variable_argument(unit, statement));
    plan->converts_text |= live && contract_has_step(values, call.symbol, STEP_SPARES);
    if (live || is_suspect) {
        call.site = plan->sites.count;
        vec_push(&plan->sites, (struct site){block, index, live});
        plan->last_sites[block] = index + 1;
    }
    return call;
}

static void find_calls(struct values *values, struct plan *plan)
{
    const struct cfg *cfg = &plan->cfg;
    plan->is_runnable &= !raises_without_call(values, plan->definition);
    plan->first_calls = g_new(uint32_t, cfg->blocks.count);
    plan->last_sites = g_new0(uint32_t, cfg->blocks.count);
    for (block_id id = 0; id < cfg->blocks.count; id++) {
        const struct cfg_block *block = &cfg->blocks.items[id];
        plan->first_calls[id] = plan->calls.count;
        plan->is_runnable &= block->end != END_JUMP;
        for (uint32_t i = 0; i < block->count; i++) {
            enum gim_op op = cfg_statement(cfg, block, i)->op;
            plan->is_runnable &= op != OP_OPAQUE_STATEMENT;
            if (op == OP_CALL)
                vec_push(&plan->calls, plan_call(values, plan, id, i));
        }
    }
}

static void spread_back(struct plan *plan, const struct adjacency *reversed, vertex_id from, uint8_t lead,
                        id_vec *waiting)
{
    for (vec_reserve(waiting, 1U), waiting->items[0] = from, waiting->count = 1; waiting->count;) {
        vertex_id vertex = vec_pop(waiting);
        if (plan->leads[vertex] & lead)
            continue;
        plan->leads[vertex] |= lead;
        ADJACENCY_EACH (earlier, reversed, vertex)
            vec_push(waiting, *earlier);
    }
}

static bool is_in_try(const struct cfg *cfg, scope_id scope)
{
    while (scope != NO_ID && cfg->scopes.items[scope].kind != SCOPE_TRY)
        scope = cfg_scope_beyond(cfg, scope);
    return scope != NO_ID;
}

static void find_leads(struct plan *plan, const struct adjacency *reversed)
{
    const struct cfg *cfg = &plan->cfg;
    id_vec waiting = {0};
    plan->leads = memset(g_malloc(cfg_vertex_count(cfg)), LEADS_ANYWHERE, cfg_vertex_count(cfg));
    spread_back(plan, reversed, cfg_escape_vertex(cfg), LEADS_TO_ESCAPE, &waiting);
    for (block_id id = 0; id < cfg->blocks.count; id++) {
        if (cfg->blocks.items[id].end == END_RETURN)
            spread_back(plan, reversed, id, LEADS_TO_RETURN, &waiting);
        /* Whether a `try` is entered decides whether its handlers can be called dead. */
        if (plan->last_sites[id] ||
            (plan->is_users && cfg->handlers.count && is_in_try(cfg, cfg->blocks.items[id].scope)))
            spread_back(plan, reversed, id, LEADS_TO_SITE, &waiting);
    }
    vec_free(&waiting);
}

static void make_plan(struct values *values, struct plan *plan)
{
    const struct unit *unit = &values->linkage->units[plan->unit];
    const struct gim_decl *decl = &unit->decls[plan->decl];
    plan->is_users = !decl_is_system(unit, decl);
    plan->is_runnable = unit->header->language == LANGUAGE_CXX &&
                        !(unit->nodes[decl->value].flags & NODE_IS_SSA) &&
                        !(decl->subject && type_is_summarised(values->regions, unit, decl->subject));
    if (!plan->is_runnable)
        return;
    cfg_build(&plan->cfg, unit, plan->decl);
    VEC_EACH (block, &plan->cfg.blocks)
        plan->size += block->count + (block->successor_count > 1);
    find_variables(plan);
    find_calls(values, plan);
    struct adjacency edges = {0}, reversed = {0};
    cfg_edges(&plan->cfg, &edges);
    for (vertex_id vertex = 0; vertex < cfg_vertex_count(&plan->cfg); vertex++)
        ADJACENCY_EACH (next, &edges, vertex)
            adjacency_add(&reversed, *next, vertex);
    adjacency_index(&reversed, cfg_vertex_count(&plan->cfg));
    plan->is_runnable = plan->is_runnable && plan_order(plan, &edges, &reversed);
    find_leads(plan, &reversed);
    adjacency_free(&edges);
    adjacency_free(&reversed);
}

struct plan *plan_of(struct values *values, definition_id definition)
{
    uint32_t id = map_intern(&values->plan_ids, definition);
    if (id == values->plans.count) {
        struct definition where = values->linkage->definitions.items[definition];
        struct plan *plan = g_new(struct plan, 1);
        *plan = (struct plan){.definition = definition, .unit = where.unit, .decl = where.decl};
        vec_push(&values->plans, plan);
        linkage_visit(values->linkage, definition);
        make_plan(values, plan);
    }
    return values->plans.items[id];
}

bool plan_register_is_live(struct plan *plan, uint32_t index, vertex_id vertex)
{
    if (!plan->liveness.cfg) {
        struct adjacency edges = {0};
        cfg_edges(&plan->cfg, &edges);
        liveness_find(&plan->liveness, &plan->cfg, &edges);
        adjacency_free(&edges);
    }
    decl_id decl = plan->registers.items[index];
    return vertex >= plan->cfg.blocks.count || decl == plan->result ||
           liveness_is_live(&plan->liveness, decl, (struct code_point){vertex, 0});
}

void plans_trim(struct values *values, uint32_t kept)
{
    if (values->plans.count <= kept)
        return;
    while (values->plans.count) {
        struct plan *plan = vec_pop(&values->plans);
        void *arrays[] = {plan->order.items, plan->positions,       plan->loop_ends,
                          plan->leads,       plan->registers.items, plan->first_calls,
                          plan->last_sites,  plan->calls.items,     plan->sites.items};
        for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
            g_free(arrays[i]);
        cfg_free(&plan->cfg);
        map_free(&plan->slots);
        liveness_free(&plan->liveness);
        g_free(plan);
    }
    map_free(&values->plan_ids);
}
