#include "throws/checks/joinable.h"

enum { MOST_VARIABLES = 32 };

/* No path leads here yet. */
static const struct thread_state unreached = {0, UINT32_MAX};

static bool holds_threads(const struct unit *unit, type_id type)
{
    static const char *const holders[] = {"St6thread", "St6vectorISt6thread", "St5dequeISt6thread",
                                          "NSt7__cxx114listISt6thread", "St8optionalISt6thread"};
    for (size_t i = 0; i < G_N_ELEMENTS(holders); i++)
        if (g_str_has_prefix(unit_string(unit, type_resolved(unit, type)->link_name), holders[i]))
            return true;
    return false;
}

static uint32_t bit_of(const struct joinable *joinable, const struct gim_node *node)
{
    const struct unit *unit = joinable->cfg->unit;
    decl_id decl = node->op == OP_DECL ? node->ref : node_addressed_decl(unit, node);
    for (uint32_t i = 0; i < joinable->variables.count; i++)
        if (joinable->variables.items[i] == decl)
            return 1U << i;
    return 0;
}

static uint32_t mentioned(const struct joinable *joinable, const struct gim_node *node)
{
    uint32_t bits = node->op == OP_DECL ? bit_of(joinable, node) : 0;
    for (uint32_t i = 0; i < node->operand_count; i++)
        bits |= mentioned(joinable, node_operand(joinable->cfg->unit, node, i));
    return bits;
}

static const struct gim_decl *callee_of(const struct unit *unit, const struct gim_node *statement)
{
    return &unit->decls[statement->op == OP_CALL ? call_direct_callee(unit, statement) : 0];
}

/* The variable that a library method is called on. */
static uint32_t receiver(const struct joinable *joinable, const struct gim_node *statement)
{
    const struct unit *unit = joinable->cfg->unit;
    return holds_threads(unit, callee_of(unit, statement)->subject)
               ? bit_of(joinable, call_argument(unit, statement, 0))
               : 0;
}

static uint32_t started(const struct joinable *joinable, const struct gim_node *statement)
{
    const struct unit *unit = joinable->cfg->unit;
    const struct gim_decl *callee = callee_of(unit, statement);
    if (statement->op != OP_CALL)
        return 0;
    bool is_thread =
        strcmp(unit_string(unit, type_resolved(unit, callee->subject)->link_name), "St6thread") == 0;
    const char *name = unit_string(unit, callee->name);
    bool starts = is_thread ? statement->operand_count > CALL_FIRST_ARGUMENT + 1 &&
                                  ((callee->flags & DECL_IS_CONSTRUCTOR) || strcmp(name, "operator=") == 0)
                            : g_str_has_prefix(name, "emplace") || g_str_has_prefix(name, "push_");
    const struct gim_node *result = node_operand(unit, statement, CALL_RESULT);
    bool returns_thread =
        strcmp(unit_string(unit, type_resolved(unit, result->type)->link_name), "St6thread") == 0;
    return (starts ? receiver(joinable, statement) : 0) | (returns_thread ? bit_of(joinable, result) : 0);
}

/* Any use but starting or asking may join the thread, or hand it to something that will. */
static uint32_t ended(const struct joinable *joinable, const struct gim_node *statement)
{
    const struct unit *unit = joinable->cfg->unit;
    const char *name = unit_string(unit, callee_of(unit, statement)->name);
    bool asks =
        g_strv_contains((const char *[]){"get_id", "native_handle", "reserve", "size", "empty", NULL}, name);
    return mentioned(joinable, statement) & ~started(joinable, statement) &
           ~(asks ? receiver(joinable, statement) : 0);
}

static struct thread_state without(struct thread_state state, uint32_t bits)
{
    return (struct thread_state){state.maybe & ~bits, state.surely & ~bits};
}

static struct thread_state after(const struct joinable *joinable, struct thread_state state,
                                 const struct gim_node *statement)
{
    uint32_t bits = started(joinable, statement);
    state = without(state, ended(joinable, statement));
    return (struct thread_state){state.maybe | bits, state.surely | bits};
}

static bool merge(struct thread_state *into, struct thread_state state)
{
    struct thread_state before = *into;
    *into = (struct thread_state){before.maybe | state.maybe, before.surely & state.surely};
    return into->maybe != before.maybe || into->surely != before.surely;
}

static bool raise_into(struct joinable *joinable, uint32_t id, struct thread_state state)
{
    const struct cfg *cfg = joinable->cfg;
    bool has_changed = false;
    for (; id != NO_ID; id = cfg->scopes.items[id].parent) {
        const struct cfg_scope *scope = &cfg->scopes.items[id];
        has_changed |= merge(&joinable->raised[id], state);
        for (uint32_t i = 0; i < scope->handler_count; i++) {
            const struct cfg_handler *handler = &cfg->handlers.items[scope->first_handler + i];
            has_changed |= merge(&joinable->entries[handler->entry], state);
            if (!cfg->unit->nodes[handler->node].ref)
                return has_changed;
        }
        state = without(state, joinable->destroyed[id]);
    }
    return has_changed;
}

static bool visit(struct joinable *joinable, uint32_t id)
{
    const struct cfg *cfg = joinable->cfg;
    const struct cfg_block *block = &cfg->blocks.items[id];
    struct thread_state state = joinable->entries[id];
    bool has_changed = false;
    if (state.surely & ~state.maybe)
        return false;
    for (uint32_t i = 0; i < block->count; i++) {
        const struct gim_node *statement = cfg_statement(cfg, block, i);
        if (statement->op == OP_CALL && !(statement->flags & NODE_IS_NOTHROW) &&
            strcmp(unit_string(cfg->unit, callee_of(cfg->unit, statement)->link_name), "__cxa_end_catch") !=
                0)
            has_changed |= raise_into(joinable, block->scope, without(state, ended(joinable, statement)));
        state = after(joinable, state, statement);
    }
    for (uint32_t i = 0; i < block->successor_count; i++)
        has_changed |= merge(&joinable->entries[cfg_successor(cfg, block, i)], state);
    return has_changed;
}

/* An object that is given the thread's address before it starts, such as a guard, may join it at any time. */
static void forget_shared(struct joinable *joinable)
{
    const struct cfg *cfg = joinable->cfg;
    uint32_t shared = 0;
    for (uint32_t at = 0; at < cfg->statements->operand_count; at++) {
        const struct gim_node *statement = node_operand(cfg->unit, cfg->statements, at);
        const struct gim_node *target = node_operand(cfg->unit, statement, 0);
        const struct gim_decl *callee = callee_of(cfg->unit, statement);
        if (statement->op == OP_ASSIGN
                ? target->op != OP_DECL
                : (callee->flags & DECL_IS_CONSTRUCTOR) && !holds_threads(cfg->unit, callee->subject))
            shared |= mentioned(joinable, statement);
    }
    for (uint32_t i = 0; i < joinable->variables.count; i++)
        if (shared >> i & 1)
            joinable->variables.items[i] = NO_ID;
}

static void find_destructors(struct joinable *joinable)
{
    const struct cfg *cfg = joinable->cfg;
    VEC_EACH (block, &cfg->blocks) {
        const struct cfg_scope *scope = block->scope == NO_ID ? NULL : &cfg->scopes.items[block->scope];
        while (scope && scope->kind == SCOPE_ALLOW && scope->parent != NO_ID)
            scope = &cfg->scopes.items[scope->parent];
        for (uint32_t i = 0; scope && scope->kind == SCOPE_UNWINDING && i < block->count; i++)
            if (callee_of(cfg->unit, cfg_statement(cfg, block, i))->flags & DECL_IS_DESTRUCTOR)
                joinable->destroyed[scope->parent] |= receiver(joinable, cfg_statement(cfg, block, i));
    }
}

void joinable_find(struct joinable *joinable, const struct cfg *cfg, uint32_t function)
{
    const struct unit *unit = cfg->unit;
    const struct gim_node *locals = function_part(unit, function, FUNCTION_LOCALS);
    *joinable = (struct joinable){.cfg = cfg};
    for (uint32_t i = 0; i < locals->operand_count && joinable->variables.count < MOST_VARIABLES; i++) {
        uint32_t local = node_operand(unit, locals, i)->ref;
        if (unit->decls[local].kind == DECL_LOCAL && !(unit->decls[local].flags & DECL_IS_ARTIFICIAL) &&
            holds_threads(unit, unit->decls[local].type))
            vec_push(&joinable->variables, local);
    }
    if (joinable->variables.count == 0)
        return;
    joinable->entries = g_new0(struct thread_state, cfg->blocks.count);
    joinable->raised = g_new(struct thread_state, cfg->scopes.count + 1);
    joinable->destroyed = g_new0(uint32_t, cfg->scopes.count + 1);
    for (uint32_t id = 1; id < cfg->blocks.count; id++)
        joinable->entries[id] = unreached;
    for (uint32_t id = 0; id < cfg->scopes.count; id++)
        joinable->raised[id] = unreached;
    forget_shared(joinable);
    find_destructors(joinable);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t id = 0; id < cfg->blocks.count; id++)
            has_changed |= visit(joinable, id);
    }
}

struct thread_state joinable_at(const struct joinable *joinable, uint32_t id, uint32_t index)
{
    const struct cfg_block *block = &joinable->cfg->blocks.items[id];
    struct thread_state state = joinable->entries[id];
    for (uint32_t i = 0; i < index; i++)
        state = after(joinable, state, cfg_statement(joinable->cfg, block, i));
    return without(state, ended(joinable, cfg_statement(joinable->cfg, block, index)));
}

uint32_t joinable_destroyed(const struct joinable *joinable, scope_id scope)
{
    const struct cfg_scope *scopes = joinable->cfg->scopes.items;
    uint32_t bits = 0;
    for (; scope != NO_ID && scopes[scope].kind == SCOPE_CLEANUP; scope = scopes[scope].parent)
        bits |= joinable->destroyed[scope];
    return bits;
}

void joinable_free(struct joinable *joinable)
{
    vec_free(&joinable->variables);
    g_free(joinable->entries);
    g_free(joinable->raised);
    g_free(joinable->destroyed);
}
