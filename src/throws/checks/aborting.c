/* Tells the handlers that always end the program with abort(). */
#include "throws/build/build.h"

static uint32_t aborter_from(const struct program_builder *builder, unit_id unit, const struct cfg *cfg,
                             uint32_t entry, unsigned depth);

/* A helper that is nested too deep is taken to return. */
static bool call_aborts(const struct program_builder *builder, symbol_id symbol, unsigned depth)
{
    const struct linkage *linkage = builder->out->linkage;
    if (symbol_has_role(&builder->out->semantics->library, linkage, symbol, ROLE_ABORTS))
        return true;
    definition_id definition = program_definition(builder->program, symbol);
    if (definition == NO_ID ||
        decl_is_system(definition_unit(linkage, definition), definition_decl(linkage, definition)) ||
        !budget_allows(builder->out->monitor, BUDGET_ABORTING_DEPTH, depth, definition))
        return false;
    struct definition where = linkage->definitions.items[definition];
    struct cfg cfg;
    cfg_build(&cfg, &linkage->units[where.unit], where.decl);
    bool aborts = aborter_from(builder, where.unit, &cfg, 0, depth + 1) != NO_ID;
    cfg_free(&cfg);
    return aborts;
}

static uint32_t aborter_in(const struct program_builder *builder, unit_id unit, const struct cfg *cfg,
                           const struct cfg_block *block, unsigned depth)
{
    for (uint32_t i = 0; i < block->count; i++) {
        const struct gim_node *call = cfg_statement(cfg, block, i);
        symbol_id symbol = linkage_symbol(builder->out->linkage, unit,
                                          call->op == OP_CALL ? call_direct_callee(cfg->unit, call) : 0);
        if (symbol != NO_ID && call_aborts(builder, symbol, depth))
            return symbol;
    }
    return NO_ID;
}

/* A function that aborts, if every way on from `entry` comes to one before it leaves entry's handler. */
static uint32_t aborter_from(const struct program_builder *builder, unit_id unit, const struct cfg *cfg,
                             uint32_t entry, unsigned depth)
{
    handler_id handler = cfg->blocks.items[entry].handler;
    uint32_t found = NO_ID;
    bool can_go_on = false;
    struct map seen = {0};
    id_vec pending = {0};
    vec_push(&pending, entry);
    while (pending.count && !can_go_on) {
        const struct cfg_block *block = &cfg->blocks.items[vec_pop(&pending)];
        uint32_t aborter = block->handler == handler ? aborter_in(builder, unit, cfg, block, depth) : NO_ID;
        found = MIN(found, aborter);
        can_go_on = aborter == NO_ID && (block->handler != handler || block->successor_count == 0);
        for (uint32_t i = 0; aborter == NO_ID && i < block->successor_count; i++)
            if (map_add(&seen, cfg_successor(cfg, block, i)))
                vec_push(&pending, cfg_successor(cfg, block, i));
    }
    map_free(&seen);
    vec_free(&pending);
    return can_go_on ? NO_ID : found;
}

uint32_t handler_aborter(const struct program_builder *builder, unit_id unit, const struct cfg *cfg,
                         handler_id handler)
{
    return aborter_from(builder, unit, cfg, cfg->handlers.items[handler].entry, 0);
}
