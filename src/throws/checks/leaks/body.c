#include "throws/checks/leaks/body.h"

enum { WORD_BITS = 64 };

static bool is_variable(const struct gim_decl *decl)
{
    return decl->kind == DECL_LOCAL || decl->kind == DECL_PARAMETER || decl->kind == DECL_TEMPORARY;
}

static void find_variables(const struct unit *unit, const struct gim_node *node, id_vec *decls)
{
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    if (is_variable(decl))
        vec_push(decls, node->ref);
    else if (decl->kind == DECL_SYNONYM && decl->value < (uint32_t)(node - unit->nodes))
        find_variables(unit, &unit->nodes[decl->value], decls);
    for (uint32_t i = 0; i < node->operand_count; i++)
        find_variables(unit, node_operand(unit, node, i), decls);
}

static void number_variables(struct body *body)
{
    id_vec decls = {0};
    for (uint32_t position = 0; position < body->cfg.statements->operand_count; position++) {
        const struct gim_node *statement = node_operand(body->unit, body->cfg.statements, position);
        decls.count = 0;
        find_variables(body->unit, statement, &decls);
        VEC_EACH (decl, &decls) {
            if (map_get(&body->variable_ids, *decl) == NO_ID) {
                map_set(&body->variable_ids, *decl, body->variables.count);
                vec_push(&body->variables, (struct body_variable){0});
            }
            struct body_variable *variable = &body->variables.items[map_get(&body->variable_ids, *decl)];
            variable->last_mention = position;
            variable->tests += statement->op == OP_IF || statement->op == OP_SWITCH;
        }
    }
    vec_free(&decls);
}

static uint64_t *set_of(const struct body *body, uint64_t *sets, block_id block)
{
    return sets + (size_t)block * body->words;
}

static void add_mentioned(const struct body *body, const struct gim_node *node, uint64_t *set, id_vec *decls)
{
    decls->count = 0;
    find_variables(body->unit, node, decls);
    VEC_EACH (decl, decls) {
        uint32_t id = map_get(&body->variable_ids, *decl);
        if (id != NO_ID)
            set[id / WORD_BITS] |= (uint64_t)1 << id % WORD_BITS;
    }
}

/* Starts the block's live sets with what it reads, and notes what it overwrites. */
static void survey_block(struct body *body, uint32_t id, uint64_t *overwritten, id_vec *decls)
{
    const struct unit *unit = body->unit;
    const struct cfg_block *block = &body->cfg.blocks.items[id];
    uint64_t *read = set_of(body, body->live_in, id);
    add_mentioned(body, &unit->nodes[block->terminator], read, decls);
    add_mentioned(body, &unit->nodes[block->terminator], set_of(body, body->live_out, id), decls);
    for (uint32_t index = block->count; index-- > 0;) {
        const struct gim_node *statement = cfg_statement(&body->cfg, block, index);
        const struct gim_node *target = node_operand(unit, statement, 0);
        uint32_t variable = target->op == OP_DECL ? map_get(&body->variable_ids, target->ref) : NO_ID;
        if (variable != NO_ID) {
            overwritten[variable / WORD_BITS] |= (uint64_t)1 << variable % WORD_BITS;
            read[variable / WORD_BITS] &= ~((uint64_t)1 << variable % WORD_BITS);
        }
        for (uint32_t i = variable != NO_ID; i < statement->operand_count; i++)
            add_mentioned(body, node_operand(unit, statement, i), read, decls);
    }
}

static void find_landings(const struct cfg *cfg, uint32_t id, id_vec *landings)
{
    for (; id != NO_ID; id = cfg->scopes.items[id].parent) {
        const struct cfg_scope *scope = &cfg->scopes.items[id];
        if (scope->kind == SCOPE_CLEANUP)
            vec_push(landings, scope->entry);
        if (scope->kind == SCOPE_CLEANUP || scope->kind == SCOPE_UNWINDING)
            return;
        for (uint32_t i = 0; i < scope->handler_count; i++)
            vec_push(landings, cfg->handlers.items[scope->first_handler + i].entry);
    }
}

/* The successors, then where its exceptions land. */
static void find_next_blocks(const struct cfg *cfg, const struct cfg_block *block, id_vec *next)
{
    next->count = 0;
    for (uint32_t i = 0; i < block->successor_count; i++)
        vec_push(next, cfg_successor(cfg, block, i));
    find_landings(cfg, block->end == END_RESUME ? scope_after_cleanup(cfg, block) : block->scope, next);
}

/* Returns true if more is live at the block's start. */
static bool update_block(struct body *body, uint32_t id, const uint64_t *overwritten, id_vec *next)
{
    const struct cfg_block *block = &body->cfg.blocks.items[id];
    find_next_blocks(&body->cfg, block, next);
    uint64_t *in = set_of(body, body->live_in, id);
    uint64_t *out = set_of(body, body->live_out, id);
    uint64_t added = 0;
    for (uint32_t i = 0; i < next->count; i++) {
        if (next->items[i] == NO_ID)
            continue;
        const uint64_t *later = set_of(body, body->live_in, next->items[i]);
        for (uint32_t word = 0; word < body->words; word++) {
            /* An exception may come before the assignment. */
            uint64_t live = i < block->successor_count ? later[word] & ~overwritten[word] : later[word];
            out[word] |= later[word];
            added |= live & ~in[word];
            in[word] |= live;
        }
    }
    return added;
}

static void find_live_variables(struct body *body)
{
    uint32_t count = body->cfg.blocks.count;
    body->words = body->variables.count / WORD_BITS + 1;
    body->live_in = g_new0(uint64_t, (size_t)count * body->words);
    body->live_out = g_new0(uint64_t, (size_t)count * body->words);
    g_autofree uint64_t *overwritten = g_new0(uint64_t, (size_t)count * body->words);
    id_vec scratch = {0};
    for (uint32_t id = 0; id < count; id++)
        survey_block(body, id, set_of(body, overwritten, id), &scratch);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t id = count; id-- > 0;)
            has_changed |= update_block(body, id, set_of(body, overwritten, id), &scratch);
    }
    vec_free(&scratch);
}

static void find_predecessors(struct body *body)
{
    id_vec next = {0};
    for (uint32_t id = 0; id < body->cfg.blocks.count; id++) {
        find_next_blocks(&body->cfg, &body->cfg.blocks.items[id], &next);
        VEC_EACH (later, &next)
            multimap_add(&body->predecessors, *later, id);
    }
    vec_free(&next);
}

struct body *body_new(const struct linkage *linkage, definition_id definition)
{
    struct definition where = linkage->definitions.items[definition];
    struct body *body = g_new(struct body, 1);
    *body = (struct body){.definition = definition,
                          .unit_index = where.unit,
                          .decl = where.decl,
                          .unit = &linkage->units[where.unit]};
    cfg_build(&body->cfg, body->unit, where.decl);
    number_variables(body);
    find_live_variables(body);
    find_predecessors(body);
    return body;
}

void body_free(struct body *body)
{
    cfg_free(&body->cfg);
    vec_free(&body->variables);
    map_free(&body->variable_ids);
    multimap_free(&body->predecessors);
    g_free(body->live_in);
    g_free(body->live_out);
    g_free(body);
}

bool body_is_live(const struct body *body, decl_id decl, block_id block, uint32_t index)
{
    uint32_t id = map_get(&body->variable_ids, decl);
    if (id == NO_ID)
        return false;
    if (index && body->variables.items[id].last_mention >= body->cfg.blocks.items[block].first + index)
        return true;
    return set_of(body, index ? body->live_out : body->live_in, block)[id / WORD_BITS] >> id % WORD_BITS & 1;
}

bool *body_blocks_before(const struct body *body, const struct gim_node *statement)
{
    const struct cfg *cfg = &body->cfg;
    bool *is_before = g_new0(bool, cfg->blocks.count);
    id_vec pending = {0};
    for (uint32_t id = 0; id < cfg->blocks.count; id++)
        for (uint32_t i = 0; i < cfg->blocks.items[id].count; i++)
            if (cfg_statement(cfg, &cfg->blocks.items[id], i) == statement)
                vec_push(&pending, id);
    while (pending.count) {
        uint32_t id = vec_pop(&pending);
        if (is_before[id])
            continue;
        is_before[id] = true;
        MULTIMAP_EACH (at, &body->predecessors, id)
            vec_push(&pending, multimap_value(&body->predecessors, at));
    }
    vec_free(&pending);
    return is_before;
}

uint32_t body_test_count(const struct body *body, decl_id decl)
{
    uint32_t id = map_get(&body->variable_ids, decl);
    return id == NO_ID ? 0 : body->variables.items[id].tests;
}
