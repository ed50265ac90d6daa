/* Follows each thread variable through its function, and notes where an exception would destroy it running.
 */
#include "throws/checks/joinable.h"

#include "analysis/dataflow.h"

/* The state: a set of these. */
enum { THREAD_IDLE = 1, THREAD_RUNNING = 2 };

struct watched_thread {
    struct joinable *out;
    struct library *library;
    struct linkage *linkage;
    const struct unit *unit;
    decl_id variable;
    id_vec destroyers; /* the scopes whose cleanups destroy it */
};

static bool holds_threads(const struct watched_thread *thread, type_id type)
{
    return class_has_role(thread->library, thread->unit, type, ROLE_HOLDS_THREADS);
}

static const struct gim_decl *callee_of(const struct unit *unit, const struct gim_node *statement)
{
    return &unit->decls[statement->op == OP_CALL ? call_direct_callee(unit, statement) : 0];
}

static bool names(const struct watched_thread *thread, const struct gim_node *node)
{
    return (node->op == OP_DECL ? node->ref : node_addressed_decl(thread->unit, node)) == thread->variable;
}

static bool mentions(const struct watched_thread *thread, const struct gim_node *node)
{
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (mentions(thread, node_operand(thread->unit, node, i)))
            return true;
    return node->op == OP_DECL && node->ref == thread->variable;
}

/* Whether a statement calls one of the library's methods on the variable. */
static bool is_receiver(const struct watched_thread *thread, const struct gim_node *statement)
{
    return holds_threads(thread, callee_of(thread->unit, statement)->subject) &&
           names(thread, call_argument(thread->unit, statement, 0));
}

static bool starts(const struct watched_thread *thread, const struct gim_node *statement)
{
    const struct unit *unit = thread->unit;
    const struct gim_decl *callee = callee_of(unit, statement);
    const struct gim_node *result = node_operand(unit, statement, CALL_RESULT);
    const char *name = unit_string(unit, callee->name);
    if (statement->op == OP_CALL && names(thread, result) &&
        class_has_role(thread->library, unit, result->type, ROLE_THREAD))
        return true;
    if (!is_receiver(thread, statement))
        return false;
    if (!class_has_role(thread->library, unit, callee->subject, ROLE_THREAD))
        return name_has_role(thread->library, name, ROLE_ADDS_THREAD);
    return call_argument_count(statement) > 1 &&
           (callee->flags & DECL_IS_CONSTRUCTOR || strcmp(name, "operator=") == 0);
}

/* Any use but starting or asking may join the thread, or hand it to something that will. */
static bool ends(const struct watched_thread *thread, const struct gim_node *statement)
{
    const char *name = unit_string(thread->unit, callee_of(thread->unit, statement)->name);
    return mentions(thread, statement) && !starts(thread, statement) &&
           !(is_receiver(thread, statement) && name_has_role(thread->library, name, ROLE_KEEPS_THREADS));
}

static bool may_throw(const struct watched_thread *thread, const struct gim_node *statement)
{
    if (statement->op != OP_CALL || statement->flags & NODE_IS_NOTHROW)
        return false;
    decl_id callee = call_direct_callee(thread->unit, statement);
    if (!callee || statement->flags & NODE_IS_NORETURN)
        return true;
    const struct model *model =
        model_find(thread->library, thread->linkage,
                   linkage_symbol(thread->linkage, (unit_id)(thread->unit - thread->linkage->units), callee));
    return !model || model->clauses.count > 0;
}

static bool join(G_GNUC_UNUSED struct dataflow *flow, void *into, const void *state,
                 G_GNUC_UNUSED uint32_t revisions)
{
    unsigned *known = into, before = *known;
    *known |= *(const unsigned *)state;
    return *known != before;
}

static bool step(struct dataflow *flow, void *state, const struct gim_node *statement)
{
    const struct watched_thread *thread = flow->context;
    if (ends(thread, statement))
        *(unsigned *)state = THREAD_IDLE;
    if (may_throw(thread, statement))
        dataflow_raise(flow, state);
    if (starts(thread, statement))
        *(unsigned *)state = THREAD_RUNNING;
    return true;
}

static void print(G_GNUC_UNUSED const struct dataflow *flow, const void *state, FILE *stream)
{
    unsigned known = *(const unsigned *)state;
    fputs(known == THREAD_IDLE ? "idle" : known == THREAD_RUNNING ? "running" : "maybe running", stream);
}

static const struct domain domain = {.size = sizeof(unsigned), .join = join, .step = step, .print = print};

/* Notes the thread if the cleanups from `scope` outwards destroy it before any handler is met. */
static void note(const struct dataflow *flow, unsigned state, scope_id scope, uint64_t key)
{
    const struct watched_thread *thread = flow->context;
    if (!(state & THREAD_RUNNING))
        return;
    for (; !ids_contain(&thread->destroyers, scope); scope = cfg_scope_beyond(flow->cfg, scope))
        if (scope == NO_ID || flow->cfg->scopes.items[scope].kind != SCOPE_CLEANUP)
            return;
    uint32_t id = map_intern(&thread->out->ids, key);
    if (id == thread->out->all.count)
        vec_push(&thread->out->all, (struct unjoined){.thread = thread->variable});
    thread->out->all.items[id].is_sure |= state == THREAD_RUNNING;
}

static void note_call(struct dataflow *flow, const void *state, const struct gim_node *statement)
{
    if (statement->op == OP_CALL && !ends(flow->context, statement))
        note(flow, *(const unsigned *)state, flow->cfg->blocks.items[flow->at.block].scope,
             map_pair(flow->at.block, flow->at.index));
}

static void note_handlers(const struct dataflow *flow)
{
    for (scope_id scope = 0; scope < flow->cfg->scopes.count; scope++) {
        const unsigned *state = dataflow_state(flow, cfg_scope_vertex(flow->cfg, scope));
        if (state && flow->cfg->scopes.items[scope].kind == SCOPE_TRY)
            note(flow, *state, cfg_scope_beyond(flow->cfg, scope), map_pair(NO_ID, scope));
    }
}

/* An object that is given the thread's address before it starts, such as a guard, may join it at any time. */
static bool is_shared(const struct watched_thread *thread, const struct cfg *cfg)
{
    for (uint32_t at = 0; at < cfg->statements->operand_count; at++) {
        const struct gim_node *statement = node_operand(cfg->unit, cfg->statements, at);
        const struct gim_decl *callee = callee_of(cfg->unit, statement);
        bool stores = statement->op == OP_ASSIGN
                          ? node_operand(cfg->unit, statement, 0)->op != OP_DECL
                          : callee->flags & DECL_IS_CONSTRUCTOR && !holds_threads(thread, callee->subject);
        if (stores && mentions(thread, statement))
            return true;
    }
    return false;
}

static void find_destroyers(struct watched_thread *thread, const struct cfg *cfg)
{
    VEC_EACH (block, &cfg->blocks) {
        scope_id cleanup = cfg_running_cleanup(cfg, block);
        for (uint32_t i = 0; cleanup != NO_ID && i < block->count; i++) {
            const struct gim_node *statement = cfg_statement(cfg, block, i);
            if (callee_of(cfg->unit, statement)->flags & DECL_IS_DESTRUCTOR && is_receiver(thread, statement))
                ids_add(&thread->destroyers, cleanup);
        }
    }
}

void joinable_find(struct joinable *joinable, struct monitor *monitor, struct library *library,
                   definition_id function, const struct cfg *cfg)
{
    const struct unit *unit = cfg->unit;
    const struct gim_node *locals =
        function_part(unit, monitor->linkage->definitions.items[function].decl, FUNCTION_LOCALS);
    *joinable = (struct joinable){0};
    for (uint32_t i = 0; i < locals->operand_count; i++) {
        struct watched_thread thread = {joinable, library, monitor->linkage, unit,
                                        .variable = node_operand(unit, locals, i)->ref};
        const struct gim_decl *decl = &unit->decls[thread.variable];
        if (decl->kind != DECL_LOCAL || decl->flags & DECL_IS_ARTIFICIAL ||
            !holds_threads(&thread, decl->type) || is_shared(&thread, cfg))
            continue;
        find_destroyers(&thread, cfg);
        struct dataflow flow;
        dataflow_solve(&flow, &domain, &thread, cfg, &(unsigned){THREAD_IDLE});
        dataflow_visit(&flow, note_call);
        note_handlers(&flow);
        FILE *stream = monitor_dump(monitor, "joinable", function);
        if (stream) {
            fprintf(stream, "  thread %s\n", unit_string(unit, decl->name));
            dataflow_print(&flow, stream);
        }
        dataflow_free(&flow);
        vec_free(&thread.destroyers);
    }
}

struct unjoined joinable_at_call(const struct joinable *joinable, block_id block, uint32_t index)
{
    uint32_t id = map_get(&joinable->ids, map_pair(block, index));
    return id == NO_ID ? (struct unjoined){0} : joinable->all.items[id];
}

struct unjoined joinable_past_handlers(const struct joinable *joinable, scope_id try)
{
    return joinable_at_call(joinable, NO_ID, try);
}

void joinable_free(struct joinable *joinable)
{
    map_free(&joinable->ids);
    vec_free(&joinable->all);
}
