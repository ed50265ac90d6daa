/* Builds one statement: a call, a trap, or one that cannot be read. */
#include "graph/abi.h"
#include "graph/edges.h"
#include "throws/build/function_walk.h"
#include "throws/checks/valueless.h"

static bool has_trapping_part(const struct unit *unit, const struct gim_node *node)
{
    for (uint32_t i = 0; i < node->operand_count && node->op != OP_ADDRESS; i++)
        if (has_trapping_part(unit, node_operand(unit, node, i)))
            return true;
    return node->op == OP_MEMORY || node->op == OP_DIVIDE || node->op == OP_REMAINDER;
}

/* With -fnon-call-exceptions, a signal's handler may throw from an instruction that faults. */
static bool may_trap(const struct function_walk *walk, const struct gim_node *statement)
{
    return walk->has_traps && statement->op == OP_ASSIGN && has_trapping_part(walk->cfg.unit, statement);
}

bool statement_matters(const struct function_walk *walk, const struct gim_node *statement)
{
    return statement->op == OP_OPAQUE_STATEMENT || may_trap(walk, statement) ||
           (statement->op == OP_CALL && call_matters(walk->builder, walk->unit, statement));
}

static uint32_t guarded_type(const struct function_walk *walk, const struct gim_node *call, type_mask cleared)
{
    struct exception_net *net = walk->builder->out;
    struct library *library = &net->semantics->library;
    const struct unit *unit = walk->cfg.unit;
    if (decl_is_system(unit, &unit->decls[walk->decl]) &&
        gets_own_alternative(library, unit, walk->decl, call))
        return exception_class_named(&net->types, library->failures[FAILURE_ALTERNATIVE]);
    if (unit->decls[call_direct_callee(unit, call)].name == unit->decls[walk->decl].name &&
        function_has_role(library, unit, walk->decl, ROLE_MAKES_POSITION))
        return exception_class_named(&net->types, library->failures[FAILURE_POSITION]);
    return mask_take_type(walk->builder->values, &cleared);
}

const struct verdict *verdict_at(const struct function_walk *walk, const struct cfg_block *block,
                                 uint32_t index)
{
    return verdict_of_call(walk->builder->values, walk->variant, (block_id)(block - walk->cfg.blocks.items),
                           index);
}

struct call_site call_site_at(struct function_walk *walk, const struct cfg_block *block, uint32_t index,
                              location_id location)
{
    const struct gim_node *call = cfg_statement(&walk->cfg, block, index);
    const struct verdict *verdict = verdict_at(walk, block, index);
    return (struct call_site){.builder = walk->builder,
                              .cfg = &walk->cfg,
                              .unit = walk->unit,
                              .call = call,
                              .event = walk_event(walk, EVENT_CALL, location),
                              .raise = statement_raise_place,
                              .context = walk,
                              .verdict = *verdict,
                              .guarded = guarded_type(walk, call, verdict->cleared),
                              .point = {walk->frame, walk->definition, block->first + index}};
}

static void build_opaque(struct function_walk *walk, const struct gim_node *statement, uint32_t in,
                         uint32_t out)
{
    bool may_throw = !(statement->flags & NODE_IS_NOTHROW);
    uint32_t raise = may_throw ? statement_raise_place(walk) : NO_ID;
    BUILD(walk->builder, USE_ACTION, new_walk_event(walk, EVENT_OPAQUE, statement->location, statement->ref),
          in, out);
    /* A library is trusted with its own instructions. */
    struct event event = walk_event(walk, EVENT_OPAQUE_THROW, statement->location);
    event.value = colour_pack(
        (struct colour){ANY_TYPE, event.is_users ? CAUSE_ORDINARY : CAUSE_PRECONDITION, !event.is_users});
    if (may_throw)
        BUILD(walk->builder, USE_LIBRARY_THROW, build_event(walk->builder, event), in, raise);
}

static void build_trap(struct function_walk *walk, const struct gim_node *statement, uint32_t in,
                       uint32_t out)
{
    id_vec handlers = {0};
    VEC_EACH (handler, &walk->builder->out->outside->signal_handlers)
        vec_push(&handlers, *handler);
    uint32_t join = callees_of_list(walk->builder, &handlers)->join, raise = statement_raise_place(walk);
    uint32_t event = new_walk_event(walk, EVENT_CALL, statement->location, 0);
    BUILD(walk->builder, USE_INDIRECT_CALL, event, in, in, raise)->join = join;
    BUILD(walk->builder, USE_ACTION, event, in, out);
}

/* A destructor is placed at the end of its scope, so the statement that leaves the scope says more. */
static location_id leaving_location(const struct function_walk *walk, const struct cfg_block *block,
                                    uint32_t index)
{
    const struct cfg *cfg = &walk->cfg;
    location_id own = cfg_statement(cfg, block, index)->location;
    for (const struct cfg_block *source = block, *only;
         walk->blocks[source - cfg->blocks.items].predecessors == 1; source = only) {
        only = cfg->blocks.items;
        while (only < source &&
               !(only->end == END_GOTO && cfg_successor(cfg, only, 0) == source - cfg->blocks.items))
            only++;
        const struct gim_node *last = &cfg->unit->nodes[only->terminator];
        if (only == source)
            break;
        if ((last->op == OP_RETURN || last->op == OP_GOTO) && last->location)
            return last->location;
    }
    return own;
}

/* The abort is only possible, so the call goes on beside it. */
static void build_lost_thread(struct function_walk *walk, const struct cfg_block *block, uint32_t index,
                              uint32_t in)
{
    struct unjoined lost =
        joinable_lost_at(&walk->joinable, (block_id)(block - walk->cfg.blocks.items), index);
    if (!lost.loss)
        return;
    location_id location = lost.loss == LOSS_AT_SCOPE_END ? leaving_location(walk, block, index)
                                                          : cfg_statement(&walk->cfg, block, index)->location;
    struct event event = walk_event(walk, EVENT_BOUNDARY, location);
    event.value = lost.thread;
    event.boundary = lost.loss == LOSS_BY_ASSIGNMENT ? BOUNDARY_THREAD_REPLACED : BOUNDARY_PLAIN;
    uint32_t end = closed_end(walk);
    BUILD(walk->builder, USE_JOINABLE, build_event(walk->builder, event), in, end);
}

static bool is_resumption_flag(const struct unit *unit, const struct gim_node *node)
{
    return node->op == OP_FIELD && abi_is(unit_string(unit, unit->members[node->ref].name), ABI_HAS_RESUMED);
}

/* A coroutine's own handler tests a flag, and rethrows if the body has not begun. The net holds no flags, so
 * the early statements go round that handler, and it never rethrows. */
void find_coroutine_start(struct function_walk *walk)
{
    const struct unit *unit = walk->cfg.unit;
    if (!abi_is(unit_string(unit, unit->decls[walk->decl].link_name), ABI_COROUTINE_BODY))
        return;
    bool is_tested = false;
    for (uint32_t i = 0, last_store = 0; i < walk->cfg.statements->operand_count && !walk->early_rethrow;
         i++) {
        const struct gim_node *statement = node_operand(unit, walk->cfg.statements, i);
        if (statement->op == OP_ASSIGN) {
            last_store = is_resumption_flag(unit, node_operand(unit, statement, 0)) ? i : last_store;
            is_tested |= is_resumption_flag(unit, node_operand(unit, statement, 1));
        } else if (is_tested && last_store && call_is_throw(unit, statement)) {
            walk->body_start = last_store;
            walk->early_rethrow = i;
        }
    }
}

static scope_id beyond_handlers(const struct cfg *cfg, scope_id scope)
{
    scope_id beyond = scope;
    for (; scope != NO_ID; scope = cfg_scope_beyond(cfg, scope))
        if (cfg->scopes.items[scope].kind == SCOPE_TRY)
            beyond = cfg_scope_beyond(cfg, scope);
    return beyond;
}

void build_statement(struct function_walk *walk, const struct cfg_block *block, uint32_t index, uint32_t in,
                     uint32_t out)
{
    const struct unit *unit = walk->cfg.unit;
    const struct gim_node *statement = cfg_statement(&walk->cfg, block, index);
    if (walk->early_rethrow && block->first + index == walk->early_rethrow) {
        BUILD(walk->builder, USE_STUB, new_walk_event(walk, EVENT_CODE, statement->location, 0), in);
        return;
    }
    walk->scope =
        block->first + index < walk->body_start ? beyond_handlers(&walk->cfg, block->scope) : block->scope;
    walk->unjoined = joinable_at_call(&walk->joinable, (block_id)(block - walk->cfg.blocks.items), index);
    walk->variable = 0;
    if (statement->op != OP_CALL) {
        (statement->op == OP_OPAQUE_STATEMENT ? build_opaque : build_trap)(walk, statement, in, out);
        return;
    }
    build_lost_thread(walk, block, index, in);
    walk->variable = walk->is_static_initialiser
                         ? static_variable_at(unit, walk->decl, &walk->static_uses, block->first + index)
                         : 0;
    location_id location = walk->variable && !call_is_throw(unit, statement)
                               ? unit->decls[walk->variable].location
                               : statement->location;
    struct call_site site = call_site_at(walk, block, index, location);
    site.in = in;
    site.out = out;
    build_call(&site);
}
