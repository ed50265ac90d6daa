#include "throws/checks/thread_uses.h"

#include "graph/link/identity.h"

bool is_one_thread(struct library *library, const struct unit *unit, type_id type)
{
    return class_has_role(library, unit, type, ROLE_THREAD) ||
           (class_has_role(library, unit, type, ROLE_OWNER) &&
            class_has_role(library, unit, type, ROLE_HOLDS_THREADS));
}

enum thread_call thread_call_of(struct library *library, const struct unit *unit,
                                const struct gim_node *statement)
{
    const struct gim_decl *callee =
        &unit->decls[statement->op == OP_CALL ? call_direct_callee(unit, statement) : 0];
    const char *name = unit_string(unit, callee->name);
    if (!class_has_role(library, unit, callee->subject, ROLE_HOLDS_THREADS))
        return THREAD_OTHER_CALL;
    if (callee->flags & DECL_IS_DESTRUCTOR)
        return THREAD_DESTRUCTION;
    if (name_has_role(library, name, ROLE_KEEPS_THREADS) ||
        (callee->flags & DECL_IS_CONSTRUCTOR && call_argument_count(statement) == 1))
        return THREAD_QUESTION;
    bool starts =
        is_one_thread(library, unit, callee->subject)
            ? (callee->flags & DECL_IS_CONSTRUCTOR || name_has_role(library, name, ROLE_REPLACES_THREAD)) &&
                  call_argument(unit, statement, 1)->op != OP_INTEGER
            : name_has_role(library, name, ROLE_ADDS_THREAD);
    return starts ? THREAD_START : THREAD_OTHER_CALL;
}

static thread_fields field_bit(struct thread_uses *uses, uint64_t key)
{
    return UINT64_C(1) << map_intern(&uses->field_ids, key) % 64;
}

/* The field or the global whose address this is, if it is a thread or holds some. */
static thread_fields field_addressed(struct thread_uses *uses, unit_id unit, const struct gim_node *node)
{
    const struct linkage *linkage = uses->program->linkage;
    const struct unit *source = &linkage->units[unit];
    const struct gim_node *field = node_operand(source, node, 0);
    if (node->op == OP_ADDRESS && field->op == OP_DECL && source->decls[field->ref].kind == DECL_GLOBAL &&
        class_has_role(uses->library, source, field->type, ROLE_HOLDS_THREADS))
        return field_bit(uses, linkage_symbol(linkage, unit, field->ref));
    if (node->op != OP_ADDRESS || field->op != OP_FIELD ||
        source->members[field->ref].flags & MEMBER_IS_ARTIFICIAL ||
        !class_has_role(uses->library, source, field->type, ROLE_HOLDS_THREADS))
        return 0;
    type_id class = type_resolved_id(source, node_operand(source, field, 0)->type);
    if (class_has_role(uses->library, source, class, ROLE_STANDARD))
        return 0;
    uint64_t key =
        identity_mix(class_identity(linkage, unit, class), (uint64_t)source->members[field->ref].offset);
    return field_bit(uses, key);
}

/* The call whose object is the temporary that a statement assigns; else NULL. */
static const struct gim_node *call_on_temporary(const struct unit *unit, const struct gim_node *statements,
                                                uint32_t position)
{
    const struct gim_node *target = node_operand(unit, node_operand(unit, statements, position), 0);
    while (target->op == OP_DECL && unit->decls[target->ref].kind == DECL_TEMPORARY &&
           ++position < statements->operand_count) {
        const struct gim_node *next = node_operand(unit, statements, position);
        if (next->op == OP_CALL && call_argument(unit, next, 0)->op == OP_DECL &&
            call_argument(unit, next, 0)->ref == target->ref)
            return next;
    }
    return NULL;
}

static void add_use(struct thread_use *use, thread_fields field, enum thread_call call)
{
    use->starts |= call == THREAD_START ? field : 0;
    use->destroys |= call == THREAD_DESTRUCTION ? field : 0;
    use->ends |= call == THREAD_OTHER_CALL ? field : 0;
}

struct thread_use thread_use_of_statement(struct thread_uses *uses, unit_id unit,
                                          const struct gim_node *statements, uint32_t position)
{
    const struct unit *source = &uses->program->linkage->units[unit];
    const struct gim_node *statement = node_operand(source, statements, position);
    struct thread_use use = {0};
    thread_fields field =
        statement->op == OP_ASSIGN ? field_addressed(uses, unit, node_operand(source, statement, 1)) : 0;
    const struct gim_node *call = field ? call_on_temporary(source, statements, position) : NULL;
    add_use(&use, field, call ? thread_call_of(uses->library, source, call) : THREAD_OTHER_CALL);
    if (statement->op != OP_CALL)
        return use;
    /* A global is handed over with its destructor, which is to run at exit. */
    enum thread_call handing =
        source->decls[node_addressed_decl(source, call_argument(source, statement, 0))].flags &
                DECL_IS_DESTRUCTOR
            ? THREAD_DESTRUCTION
            : THREAD_OTHER_CALL;
    for (uint32_t i = 0; i < call_argument_count(statement); i++)
        add_use(&use, field_addressed(uses, unit, call_argument(source, statement, i)),
                i ? handing : thread_call_of(uses->library, source, statement));
    return use;
}

static bool absorb(struct thread_use *use, struct thread_use more)
{
    struct thread_use before = *use;
    use->starts |= more.starts;
    use->destroys |= more.destroys;
    use->ends |= more.ends;
    use->may_end_any |= more.may_end_any;
    return before.starts != use->starts || before.destroys != use->destroys || before.ends != use->ends ||
           before.may_end_any != use->may_end_any;
}

static bool may_end_given(struct thread_uses *uses, const struct unit *unit, const struct gim_node *call)
{
    if (!call_direct_callee(unit, call))
        return node_operand(unit, call, CALL_CALLEE)->op != OP_INTERNAL;
    for (uint32_t i = 0; i < call_argument_count(call); i++)
        if (class_has_role(uses->library, unit, call_argument_pointee(unit, call, i), ROLE_HOLDS_THREADS) &&
            (i || thread_call_of(uses->library, unit, call) == THREAD_OTHER_CALL))
            return true;
    return false;
}

static void survey(struct summaries *table, symbol_id symbol, void *summary, id_vec *callees)
{
    struct thread_uses *uses = table->context;
    definition_id definition = program_definition(uses->program, symbol);
    if (definition == NO_ID)
        return;
    struct definition where = uses->program->linkage->definitions.items[definition];
    const struct unit *unit = &uses->program->linkage->units[where.unit];
    const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; unit->decls[where.decl].kind == DECL_FUNCTION && i < statements->operand_count;
         i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        struct thread_use use = thread_use_of_statement(uses, where.unit, statements, i);
        use.may_end_any = statement->op == OP_CALL && may_end_given(uses, unit, statement);
        absorb(summary, use);
        /* What a thread's own methods do is known. */
        decl_id callee = statement->op == OP_CALL ? call_direct_callee(unit, statement) : 0;
        if (callee && !class_has_role(uses->library, unit, unit->decls[callee].subject, ROLE_HOLDS_THREADS))
            vec_push(callees, linkage_symbol(uses->program->linkage, where.unit, callee));
    }
    ids_sort_unique(callees);
}

static bool revise(struct summaries *table, G_GNUC_UNUSED symbol_id symbol, void *summary,
                   const id_vec *callees)
{
    bool has_changed = false;
    VEC_EACH (callee, callees)
        has_changed |= absorb(summary, *(const struct thread_use *)summaries_get(table, *callee));
    return has_changed;
}

struct thread_use thread_use_of_callee(struct thread_uses *uses, unit_id unit,
                                       const struct gim_node *statement)
{
    const struct unit *source = &uses->program->linkage->units[unit];
    decl_id callee = statement->op == OP_CALL ? call_direct_callee(source, statement) : 0;
    if (!callee)
        return (struct thread_use){.may_end_any =
                                       statement->op == OP_CALL && may_end_given(uses, source, statement)};
    if (class_has_role(uses->library, source, source->decls[callee].subject, ROLE_HOLDS_THREADS))
        return (struct thread_use){0};
    return *(const struct thread_use *)summaries_get(&uses->summaries,
                                                     linkage_symbol(uses->program->linkage, unit, callee));
}

void thread_uses_find_forgotten(struct thread_uses *uses, const struct reach *reach)
{
    const struct linkage *linkage = uses->program->linkage;
    struct thread_use all = {0};
    for (symbol_id symbol = 0; uses->program->main != NO_ID && symbol < linkage->symbols.count; symbol++) {
        definition_id definition = program_definition(uses->program, symbol);
        if (definition == NO_ID || !(reach->is_reached[symbol] || definition == uses->program->main))
            continue;
        struct definition where = linkage->definitions.items[definition];
        const struct unit *unit = &linkage->units[where.unit];
        if (unit->decls[where.decl].kind != DECL_FUNCTION || decl_is_system(unit, &unit->decls[where.decl]))
            continue;
        const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
        for (uint32_t i = 0; i < statements->operand_count; i++) {
            struct thread_use use = thread_use_of_statement(uses, where.unit, statements, i);
            /* A constructor destroys members only if it fails. */
            use.destroys = unit->decls[where.decl].flags & DECL_IS_CONSTRUCTOR ? 0 : use.destroys;
            absorb(&all, use);
        }
    }
    uses->forgotten = all.starts & all.destroys & ~all.ends;
}

void thread_uses_init(struct thread_uses *uses, const struct program *program, struct library *library)
{
    static const struct summary_rules rules = {sizeof(struct thread_use), survey, revise, NULL};
    *uses = (struct thread_uses){program, library, .summaries = {.rules = &rules, .context = uses}};
}

void thread_uses_free(struct thread_uses *uses)
{
    summaries_free(&uses->summaries);
    map_free(&uses->field_ids);
}
