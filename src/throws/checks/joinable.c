/* Follows each thread of a local variable through its function, and notes where it would be destroyed
 * running.
 */
#include "throws/checks/joinable.h"

#include "analysis/dataflow.h"

/* The state: a set of these. */
enum { THREAD_IDLE = 1, THREAD_RUNNING = 2, THREAD_ENDED = 4 };

struct watched_thread {
    struct joinable *out;
    struct thread_uses *uses;
    unit_id unit_index;
    const struct cfg *cfg;
    decl_id variable;
    thread_fields field; /* 0 if the variable itself is the thread, or holds some */
    bool is_shared;      /* another object has its address */
    id_vec handles;      /* the variable, and the temporaries that lead into it */
    id_vec cursors;      /* the pointers and iterators to its items, if it holds several */
    id_vec destroyers;   /* the scopes whose cleanups destroy it */
};

static bool has_role(const struct watched_thread *thread, type_id type, enum library_role role)
{
    return class_has_role(thread->uses->library, thread->cfg->unit, type, role);
}

static bool is_single(const struct watched_thread *thread)
{
    const struct unit *unit = thread->cfg->unit;
    return is_one_thread(thread->uses->library, unit, unit->decls[thread->variable].type);
}

static const struct gim_decl *callee_of(const struct unit *unit, const struct gim_node *statement)
{
    return &unit->decls[statement->op == OP_CALL ? call_direct_callee(unit, statement) : 0];
}

static bool names(const struct watched_thread *thread, const struct gim_node *node)
{
    return (node->op == OP_DECL ? node->ref : node_addressed_decl(thread->cfg->unit, node)) ==
           thread->variable;
}

static bool mentions_any(const struct unit *unit, const id_vec *decls, const struct gim_node *node)
{
    for (uint32_t i = 0; decls->count && i < node->operand_count; i++)
        if (mentions_any(unit, decls, node_operand(unit, node, i)))
            return true;
    return node->op == OP_DECL && ids_contain(decls, node->ref);
}

static bool mentions(const struct watched_thread *thread, const struct gim_node *node)
{
    return mentions_any(thread->cfg->unit, &thread->handles, node);
}

static bool is_thread_array(struct library *library, const struct unit *unit, decl_id variable)
{
    const struct gim_type *type = type_resolved(unit, unit->decls[variable].type);
    return type->kind == TYPE_ARRAY && class_has_role(library, unit, type->target, ROLE_THREAD);
}

static bool is_array(const struct watched_thread *thread)
{
    return is_thread_array(thread->uses->library, thread->cfg->unit, thread->variable);
}

/* Whether a call's argument is one of the several threads that the variable holds. */
static bool is_item(const struct watched_thread *thread, const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = thread->cfg->unit;
    return call->op == OP_CALL && index < call_argument_count(call) && !thread->field && !is_single(thread) &&
           has_role(thread, call_argument_pointee(unit, call, index), ROLE_THREAD) &&
           (mentions(thread, call_argument(unit, call, index)) ||
            mentions_any(unit, &thread->cursors, call_argument(unit, call, index)));
}

/* Whether a statement calls a method of the variable's own class on it. */
static bool is_receiver(const struct watched_thread *thread, const struct gim_node *statement)
{
    const struct unit *unit = thread->cfg->unit;
    return callee_of(unit, statement)->subject && names(thread, call_argument(unit, statement, 0)) &&
           type_resolved_id(unit, callee_of(unit, statement)->subject) ==
               type_resolved_id(unit, unit->decls[thread->variable].type);
}

static bool destroys(const struct watched_thread *thread, const struct gim_node *statement)
{
    return callee_of(thread->cfg->unit, statement)->flags & DECL_IS_DESTRUCTOR &&
           (is_receiver(thread, statement) || (is_array(thread) && is_item(thread, statement, 0)));
}

static bool stores_address(const struct watched_thread *thread, const struct gim_node *statement)
{
    const struct unit *unit = thread->cfg->unit;
    const struct gim_decl *callee = callee_of(unit, statement);
    if (statement->op == OP_ASSIGN)
        return node_operand(unit, statement, 0)->op != OP_DECL &&
               node_operand(unit, statement, 1)->op == OP_ADDRESS &&
               mentions(thread, node_operand(unit, statement, 1));
    return callee->flags & DECL_IS_CONSTRUCTOR && !has_role(thread, callee->subject, ROLE_HOLDS_THREADS) &&
           !is_receiver(thread, statement) && mentions(thread, statement);
}

/* Whether the argument is a temporary that is made without a thread, as in `t = std::thread()`. */
static bool is_empty_temporary(const struct watched_thread *thread, const struct gim_node *argument)
{
    const struct unit *unit = thread->cfg->unit;
    decl_id given = node_addressed_decl(unit, argument);
    for (uint32_t i = 0;
         unit->decls[given].flags & DECL_IS_ARTIFICIAL && i < thread->cfg->statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, thread->cfg->statements, i);
        if (callee_of(unit, statement)->flags & DECL_IS_CONSTRUCTOR &&
            node_addressed_decl(unit, call_argument(unit, statement, 0)) == given)
            return call_argument_count(statement) == 1;
    }
    return false;
}

/* Any use but starting or asking may join the thread, or hand it to something that will. */
static struct thread_use use_of_variable(const struct watched_thread *thread,
                                         const struct gim_node *statement)
{
    const struct unit *unit = thread->cfg->unit;
    const struct gim_node *result = node_operand(unit, statement, CALL_RESULT);
    bool is_on_item = is_item(thread, statement, 0);
    enum thread_call call = is_on_item || is_receiver(thread, statement)
                                ? thread_call_of(thread->uses->library, unit, statement)
                                : THREAD_OTHER_CALL;
    if (call == THREAD_START && (is_single(thread) || is_on_item) &&
        is_empty_temporary(thread, call_argument(unit, statement, 1)))
        return (struct thread_use){.destroys = !is_on_item};
    if (call == THREAD_START || (statement->op == OP_CALL && names(thread, result) &&
                                 is_one_thread(thread->uses->library, unit, result->type)))
        return (struct thread_use){.starts = true};
    if (thread->is_shared && thread_use_of_callee(thread->uses, thread->unit_index, statement).may_end_any)
        return (struct thread_use){.ends = true};
    /* The compiler takes an array's address to build and destroy it. */
    bool is_used =
        mentions(thread, statement) && !(is_array(thread) && statement->op == OP_ASSIGN &&
                                         result->op == OP_DECL && ids_contain(&thread->cursors, result->ref));
    for (uint32_t i = 0; statement->op == OP_CALL && i < call_argument_count(statement); i++)
        is_used |=
            is_item(thread, statement, i) ||
            (is_array(thread) && mentions_any(unit, &thread->cursors, call_argument(unit, statement, i)));
    is_used |= is_array(thread) && statement->op == OP_ASSIGN && result->op != OP_DECL &&
               mentions_any(unit, &thread->cursors, node_operand(unit, statement, 1));
    return (struct thread_use){.ends =
                                   call != THREAD_QUESTION && is_used && !stores_address(thread, statement)};
}

/* A field is ended by whatever ends that field of any object. The library may take the whole object away. */
static struct thread_use use_of_field(const struct watched_thread *thread, const struct gim_node *statement,
                                      uint32_t position)
{
    const struct unit *unit = thread->cfg->unit;
    struct thread_use own =
        thread_use_of_statement(thread->uses, thread->unit_index, thread->cfg->statements, position);
    struct thread_use called = thread_use_of_callee(thread->uses, thread->unit_index, statement);
    const struct gim_decl *callee = callee_of(unit, statement);
    bool is_mentioned = mentions(thread, statement);
    bool is_handed = false;
    for (uint32_t i = 0; statement->op == OP_CALL && i < call_argument_count(statement); i++)
        is_handed |= mentions(thread, call_argument(unit, statement, i)) && (i || !own.starts) &&
                     (!callee->link_name || !(callee->flags & DECL_IS_DEFINED || called.starts) ||
                      decl_is_system(unit, callee));
    bool is_access = is_receiver(thread, statement) &&
                     name_has_role(thread->uses->library, unit_string(unit, callee->name), ROLE_DEREFERENCES);
    bool ends =
        (own.ends | called.ends) & thread->field || (!callee->link_name && called.may_end_any) ||
        (is_handed && !is_access && !(callee->flags & DECL_IS_CONSTRUCTOR && is_receiver(thread, statement)));
    return (struct thread_use){
        .starts = !ends && is_mentioned && (own.starts | called.starts) & thread->field, .ends = ends};
}

static struct thread_use use_at(const struct dataflow *flow, const struct gim_node *statement)
{
    const struct watched_thread *thread = flow->context;
    if (destroys(thread, statement))
        return (struct thread_use){.destroys = true};
    return thread->field ? use_of_field(thread, statement,
                                        flow->cfg->blocks.items[flow->at.block].first + flow->at.index)
                         : use_of_variable(thread, statement);
}

static bool may_throw(const struct watched_thread *thread, const struct gim_node *statement)
{
    if (statement->op != OP_CALL || statement->flags & NODE_IS_NOTHROW)
        return false;
    decl_id callee = call_direct_callee(thread->cfg->unit, statement);
    if (!callee || statement->flags & NODE_IS_NORETURN)
        return true;
    const struct linkage *linkage = thread->uses->program->linkage;
    const struct model *model =
        model_find(thread->uses->library, linkage, linkage_symbol(linkage, thread->unit_index, callee));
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
    struct thread_use use = use_at(flow, statement);
    if (use.ends || use.destroys)
        *(unsigned *)state = use.ends ? THREAD_ENDED : THREAD_IDLE;
    if (may_throw(flow->context, statement))
        dataflow_raise(flow, state);
    if (use.starts)
        *(unsigned *)state = THREAD_RUNNING;
    return true;
}

/* A loop that joins the threads of a container, and starts none, is taken to run. Its test comes last. */
static bool branch(struct dataflow *flow, void *state, const struct cfg_block *block, uint32_t successor)
{
    const struct watched_thread *thread = flow->context;
    if (thread->field || is_single(thread) || successor != 1 || block->end != END_IF)
        return true;
    struct thread_use body = {0};
    for (uint32_t at = flow->cfg->blocks.items[cfg_successor(flow->cfg, block, 0)].first; at < block->first;
         at++) {
        struct thread_use use =
            use_of_variable(thread, node_operand(flow->cfg->unit, flow->cfg->statements, at));
        body.starts |= use.starts;
        body.ends |= use.ends;
    }
    if (body.ends && !body.starts)
        *(unsigned *)state = THREAD_ENDED;
    return true;
}

static void print(G_GNUC_UNUSED const struct dataflow *flow, const void *state, FILE *stream)
{
    unsigned known = *(const unsigned *)state;
    fputs(!(known & THREAD_RUNNING) ? "idle" : known == THREAD_RUNNING ? "running" : "maybe running", stream);
}

static const struct domain domain = {
    .size = sizeof(unsigned), .join = join, .step = step, .branch = branch, .print = print};

static struct unjoined *entry_at(struct joinable *joinable, uint64_t key, struct unjoined first)
{
    uint32_t id = map_intern(&joinable->ids, key);
    if (id == joinable->all.count)
        vec_push(&joinable->all, first);
    return &joinable->all.items[id];
}

static void record(const struct watched_thread *thread, unsigned state, uint64_t key, enum thread_loss loss)
{
    /* That a function starts a field's thread means only that it may. */
    entry_at(thread->out, key, (struct unjoined){.thread = thread->variable, .loss = loss})->is_sure |=
        state == THREAD_RUNNING && !thread->field;
}

/* Notes the thread if the cleanups from `scope` outwards destroy it before any handler is met. */
static void note(const struct dataflow *flow, unsigned state, scope_id scope, uint64_t key)
{
    const struct watched_thread *thread = flow->context;
    if (!(state & THREAD_RUNNING))
        return;
    for (; !ids_contain(&thread->destroyers, scope); scope = cfg_scope_beyond(flow->cfg, scope))
        if (scope == NO_ID || flow->cfg->scopes.items[scope].kind != SCOPE_CLEANUP)
            return;
    record(thread, state, key, LOSS_BY_UNWINDING);
}

/* Where only some paths start a thread and only some join it, they are taken to be the same. */
static bool is_left_running(const struct watched_thread *thread, unsigned state)
{
    return state & THREAD_RUNNING &&
           (!(state & THREAD_ENDED) || (is_single(thread) && !(state & THREAD_IDLE)));
}

static void note_call(struct dataflow *flow, const void *state, const struct gim_node *statement)
{
    const struct cfg_block *block = &flow->cfg->blocks.items[flow->at.block];
    struct thread_use use =
        statement->op == OP_CALL ? use_at(flow, statement) : (struct thread_use){.ends = true};
    const struct watched_thread *thread = flow->context;
    unsigned known = *(const unsigned *)state;
    uint64_t before_call = map_pair(flow->at.block, ~flow->at.index);
    if (!use.ends && !use.destroys)
        note(flow, known, block->scope, map_pair(flow->at.block, flow->at.index));
    /* Whoever has its address may have joined it by now, in another thread for one. */
    if (thread->is_shared)
        return;
    if (use.destroys && cfg_running_cleanup(flow->cfg, block) == NO_ID && is_left_running(thread, known) &&
        !(thread->field & thread->uses->forgotten))
        record(thread, known, before_call,
               destroys(thread, statement) ? LOSS_AT_SCOPE_END : LOSS_BY_ASSIGNMENT);
    if (use.starts && is_single(thread) && known == THREAD_RUNNING)
        record(thread, known, before_call, LOSS_BY_ASSIGNMENT);
}

static void note_handlers(const struct dataflow *flow)
{
    for (scope_id scope = 0; scope < flow->cfg->scopes.count; scope++) {
        const unsigned *state = dataflow_state(flow, cfg_scope_vertex(flow->cfg, scope));
        if (state && flow->cfg->scopes.items[scope].kind == SCOPE_TRY)
            note(flow, *state, cfg_scope_beyond(flow->cfg, scope), map_pair(NO_ID, scope));
    }
}

static void note_cursor(struct watched_thread *thread, const struct gim_node *statement,
                        const struct gim_node *result)
{
    const struct unit *unit = thread->cfg->unit;
    if (result->op != OP_DECL || result->ref == thread->variable ||
        unit->decls[result->ref].kind == DECL_GLOBAL || is_single(thread) ||
        has_role(thread, result->type, ROLE_HOLDS_THREADS))
        return;
    enum gim_type_kind kind = type_resolved(unit, result->type)->kind;
    if ((kind == TYPE_POINTER || kind == TYPE_REFERENCE || kind == TYPE_STRUCT) &&
        (mentions(thread, statement) || mentions_any(unit, &thread->cursors, statement)))
        ids_add(&thread->cursors, result->ref);
}

/* Finds the handles, the cursors and the destroyers. Returns what the variable's destructor does, with
 * `may_end_any` set if that of another object, such as a guard, may join a thread. */
static struct thread_use survey_variable(struct watched_thread *thread)
{
    const struct cfg *cfg = thread->cfg;
    struct thread_use destructor = {0};
    vec_push(&thread->handles, thread->variable);
    bool is_owner = has_role(thread, cfg->unit->decls[thread->variable].type, ROLE_OWNER), has_guard = false;
    VEC_EACH (block, &cfg->blocks)
        for (uint32_t i = 0; i < block->count; i++) {
            const struct gim_node *statement = cfg_statement(cfg, block, i),
                                  *result = node_operand(cfg->unit, statement, CALL_RESULT);
            thread->is_shared |= stores_address(thread, statement);
            if (is_owner && result->op == OP_DECL && cfg->unit->decls[result->ref].kind == DECL_TEMPORARY &&
                mentions(thread, statement))
                ids_add(&thread->handles, result->ref);
            note_cursor(thread, statement, result);
            if (!(callee_of(cfg->unit, statement)->flags & DECL_IS_DESTRUCTOR))
                continue;
            struct thread_use use = thread_use_of_callee(thread->uses, thread->unit_index, statement);
            if (!destroys(thread, statement)) {
                has_guard |= use.may_end_any;
                continue;
            }
            destructor = use;
            if (cfg_running_cleanup(cfg, block) != NO_ID)
                ids_add(&thread->destroyers, cfg_running_cleanup(cfg, block));
        }
    destructor.may_end_any = has_guard;
    return destructor;
}

static void watch(struct watched_thread *thread, struct monitor *monitor, definition_id function)
{
    struct dataflow flow;
    dataflow_solve(&flow, &domain, thread, thread->cfg, &(unsigned){THREAD_IDLE});
    dataflow_visit(&flow, note_call);
    note_handlers(&flow);
    FILE *stream = monitor_dump(monitor, "joinable", function);
    if (stream) {
        fprintf(stream, "  thread %s\n",
                unit_string(thread->cfg->unit, thread->cfg->unit->decls[thread->variable].name));
        dataflow_print(&flow, stream);
    }
    dataflow_free(&flow);
}

/* The locals that are threads or hold some, and those whose destructor destroys a field that is one. */
static void find_candidates(struct thread_uses *uses, unit_id unit, decl_id function, const struct cfg *cfg,
                            id_vec *variables)
{
    for (uint32_t i = 0; i < cfg->statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(cfg->unit, cfg->statements, i);
        if (!(callee_of(cfg->unit, statement)->flags & DECL_IS_DESTRUCTOR))
            continue;
        decl_id variable = node_addressed_decl(cfg->unit, call_argument(cfg->unit, statement, 0));
        const struct gim_decl *decl = &cfg->unit->decls[variable];
        if (decl->kind == DECL_LOCAL &&
            (!(decl->flags & DECL_IS_ARTIFICIAL) ||
             class_has_role(uses->library, cfg->unit, decl->type, ROLE_THREAD)) &&
            (class_has_role(uses->library, cfg->unit, decl->type, ROLE_HOLDS_THREADS) ||
             thread_use_of_callee(uses, unit, statement).destroys))
            vec_push(variables, variable);
    }
    const struct gim_node *locals = function_part(cfg->unit, function, FUNCTION_LOCALS);
    for (uint32_t i = 0; i < locals->operand_count; i++) {
        decl_id local = node_operand(cfg->unit, locals, i)->ref;
        if (cfg->unit->decls[local].kind == DECL_LOCAL && is_thread_array(uses->library, cfg->unit, local))
            vec_push(variables, local);
    }
    ids_sort_unique(variables);
}

/* A constructor that is left by an exception destroys the members that it has made, and not its object. */
static void watch_members(struct watched_thread *thread, struct monitor *monitor, definition_id function)
{
    const struct cfg *cfg = thread->cfg;
    vec_push(&thread->handles, thread->variable);
    VEC_EACH (block, &cfg->blocks)
        for (uint32_t i = 0; cfg_running_cleanup(cfg, block) != NO_ID && i < block->count; i++) {
            const struct gim_node *statement = cfg_statement(cfg, block, i);
            thread->field =
                thread_use_of_statement(thread->uses, thread->unit_index, cfg->statements, block->first + i)
                    .destroys;
            if (!thread->field || !mentions(thread, statement))
                continue;
            thread->destroyers.count = 0;
            vec_push(&thread->destroyers, cfg_running_cleanup(cfg, block));
            watch(thread, monitor, function);
        }
    vec_free(&thread->destroyers);
    vec_free(&thread->handles);
}

/* A field's address may be taken some statements before the call that starts its thread. */
static void note_forgotten(struct joinable *joinable, struct thread_uses *uses, unit_id unit,
                           const struct cfg *cfg)
{
    bool is_due = false;
    for (block_id id = 0; uses->forgotten && id < cfg->blocks.count; id++) {
        const struct cfg_block *block = &cfg->blocks.items[id];
        for (uint32_t i = 0; i < block->count; i++) {
            is_due |= (thread_use_of_statement(uses, unit, cfg->statements, block->first + i).starts &
                       uses->forgotten) != 0;
            if (is_due &&
                thread_call_of(uses->library, cfg->unit, cfg_statement(cfg, block, i)) == THREAD_START) {
                entry_at(joinable, map_pair(id, ~i), (struct unjoined){.loss = LOSS_NEVER_JOINED});
                is_due = false;
            }
        }
    }
}

void joinable_find(struct joinable *joinable, struct monitor *monitor, struct thread_uses *uses,
                   definition_id function, const struct cfg *cfg)
{
    unit_id unit = monitor->linkage->definitions.items[function].unit;
    id_vec variables = {0};
    *joinable = (struct joinable){0};
    decl_id self = monitor->linkage->definitions.items[function].decl;
    find_candidates(uses, unit, self, cfg, &variables);
    VEC_EACH (variable, &variables) {
        struct watched_thread thread = {joinable, uses, unit, cfg, .variable = *variable};
        struct thread_use destructor = survey_variable(&thread);
        if (is_array(&thread) || has_role(&thread, cfg->unit->decls[*variable].type, ROLE_HOLDS_THREADS)) {
            if (!thread.is_shared || !destructor.may_end_any)
                watch(&thread, monitor, function);
        } else if (!thread.is_shared || !destructor.may_end_any) {
            for (thread_fields fields = destructor.destroys & ~destructor.ends; fields;
                 fields &= fields - 1) {
                thread.field = fields & -fields;
                watch(&thread, monitor, function);
            }
        }
        vec_free(&thread.destroyers);
        vec_free(&thread.handles);
        vec_free(&thread.cursors);
    }
    vec_free(&variables);
    note_forgotten(joinable, uses, unit, cfg);
    if (cfg->unit->decls[self].flags & DECL_IS_CONSTRUCTOR) {
        decl_id object = node_operand(cfg->unit, function_part(cfg->unit, self, FUNCTION_PARAMETERS), 0)->ref;
        watch_members(&(struct watched_thread){joinable, uses, unit, cfg, .variable = object}, monitor,
                      function);
    }
}

static struct unjoined look_up(const struct joinable *joinable, uint64_t key)
{
    uint32_t id = map_get(&joinable->ids, key);
    return id == NO_ID ? (struct unjoined){0} : joinable->all.items[id];
}

struct unjoined joinable_at_call(const struct joinable *joinable, block_id block, uint32_t index)
{
    return look_up(joinable, map_pair(block, index));
}

struct unjoined joinable_lost_at(const struct joinable *joinable, block_id block, uint32_t index)
{
    return look_up(joinable, map_pair(block, ~index));
}

struct unjoined joinable_past_handlers(const struct joinable *joinable, scope_id try)
{
    return look_up(joinable, map_pair(NO_ID, try));
}

void joinable_free(struct joinable *joinable)
{
    map_free(&joinable->ids);
    vec_free(&joinable->all);
}
