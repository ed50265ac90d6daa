#include "analysis/liveness.h"

enum { WORD_BITS = 64 };

void node_find_variables(const struct unit *unit, const struct gim_node *node, id_vec *decls)
{
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    if (decl->kind == DECL_LOCAL || decl->kind == DECL_PARAMETER || decl->kind == DECL_TEMPORARY)
        vec_push(decls, node->ref);
    else if (decl->kind == DECL_SYNONYM && decl->value < (node_id)(node - unit->nodes))
        node_find_variables(unit, &unit->nodes[decl->value], decls);
    for (uint32_t i = 0; i < node->operand_count; i++)
        node_find_variables(unit, node_operand(unit, node, i), decls);
}

static void number_variables(struct live_variables *liveness, id_vec *decls)
{
    const struct cfg *cfg = liveness->cfg;
    for (uint32_t position = 0; position < cfg->statements->operand_count; position++) {
        decls->count = 0;
        node_find_variables(cfg->unit, node_operand(cfg->unit, cfg->statements, position), decls);
        VEC_EACH (decl, decls) {
            uint32_t variable = map_intern(&liveness->variable_ids, *decl);
            if (variable == liveness->last_mentions.count)
                vec_push(&liveness->last_mentions, position);
            liveness->last_mentions.items[variable] = position;
        }
    }
}

static uint64_t *set_of(const struct live_variables *liveness, uint64_t *sets, vertex_id vertex)
{
    return sets + (size_t)vertex * liveness->words;
}

static uint64_t bit_of(uint32_t variable)
{
    return UINT64_C(1) << variable % WORD_BITS;
}

static void add_mentioned(const struct live_variables *liveness, const struct gim_node *node, uint64_t *set,
                          id_vec *decls)
{
    decls->count = 0;
    node_find_variables(liveness->cfg->unit, node, decls);
    VEC_EACH (decl, decls) {
        uint32_t variable = map_get(&liveness->variable_ids, *decl);
        set[variable / WORD_BITS] |= bit_of(variable);
    }
}

/* Starts the block's live sets with what it reads, and notes what it overwrites. */
static void survey_block(struct live_variables *liveness, block_id id, uint64_t *overwritten, id_vec *decls)
{
    const struct unit *unit = liveness->cfg->unit;
    const struct cfg_block *block = &liveness->cfg->blocks.items[id];
    uint64_t *read = set_of(liveness, liveness->live_in, id);
    add_mentioned(liveness, &unit->nodes[block->terminator], read, decls);
    add_mentioned(liveness, &unit->nodes[block->terminator], set_of(liveness, liveness->live_out, id), decls);
    for (uint32_t index = block->count; index-- > 0;) {
        const struct gim_node *statement = cfg_statement(liveness->cfg, block, index);
        const struct gim_node *target = node_operand(unit, statement, 0);
        uint32_t variable = target->op == OP_DECL ? map_get(&liveness->variable_ids, target->ref) : NO_ID;
        if (variable != NO_ID) {
            overwritten[variable / WORD_BITS] |= bit_of(variable);
            read[variable / WORD_BITS] &= ~bit_of(variable);
        }
        for (uint32_t i = variable != NO_ID; i < statement->operand_count; i++)
            add_mentioned(liveness, node_operand(unit, statement, i), read, decls);
    }
}

/* Returns true if more is live on entry. */
static bool update_vertex(struct live_variables *liveness, const struct adjacency *edges, vertex_id vertex,
                          const uint64_t *overwritten)
{
    uint64_t *in = set_of(liveness, liveness->live_in, vertex);
    uint64_t *out = set_of(liveness, liveness->live_out, vertex);
    uint64_t added = 0;
    ADJACENCY_EACH (next, edges, vertex) {
        const uint64_t *later = set_of(liveness, liveness->live_in, *next);
        /* An exception may come before the assignment. */
        bool is_exception = *next >= liveness->cfg->blocks.count;
        for (uint32_t word = 0; word < liveness->words; word++) {
            uint64_t live = is_exception ? later[word] : later[word] & ~overwritten[word];
            out[word] |= later[word];
            added |= live & ~in[word];
            in[word] |= live;
        }
    }
    return added;
}

void liveness_find(struct live_variables *liveness, const struct cfg *cfg, const struct adjacency *edges)
{
    *liveness = (struct live_variables){.cfg = cfg};
    id_vec decls = {0}, postorder = {0};
    number_variables(liveness, &decls);
    liveness->words = liveness->last_mentions.count / WORD_BITS + 1;
    size_t all_words = (size_t)cfg_vertex_count(cfg) * liveness->words;
    liveness->live_in = g_new0(uint64_t, all_words);
    liveness->live_out = g_new0(uint64_t, all_words);
    g_autofree uint64_t *overwritten = g_new0(uint64_t, all_words);
    for (block_id block = 0; block < cfg->blocks.count; block++)
        survey_block(liveness, block, set_of(liveness, overwritten, block), &decls);
    g_autofree bool *is_seen = g_new0(bool, cfg_vertex_count(cfg));
    adjacency_postorder(edges, 0, is_seen, &postorder);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        VEC_EACH (vertex, &postorder)
            has_changed |= update_vertex(liveness, edges, *vertex, set_of(liveness, overwritten, *vertex));
    }
    vec_free(&decls);
    vec_free(&postorder);
}

void liveness_free(struct live_variables *liveness)
{
    map_free(&liveness->variable_ids);
    vec_free(&liveness->last_mentions);
    g_free(liveness->live_in);
    g_free(liveness->live_out);
}

bool liveness_is_live(const struct live_variables *liveness, decl_id decl, struct code_point point)
{
    uint32_t variable = map_get(&liveness->variable_ids, decl);
    if (variable == NO_ID)
        return false;
    uint32_t position = liveness->cfg->blocks.items[point.block].first + point.index;
    if (point.index && liveness->last_mentions.items[variable] >= position)
        return true;
    const uint64_t *live =
        set_of(liveness, point.index ? liveness->live_out : liveness->live_in, point.block);
    return live[variable / WORD_BITS] & bit_of(variable);
}
