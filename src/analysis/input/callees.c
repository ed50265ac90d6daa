#include "analysis/input/callees.h"

/* Stands for the targets of an indirect call that are not in view. */
enum { OUT_OF_VIEW = NO_ID - 1 };

static const struct linkage *linkage_of(const struct data_callees *table)
{
    return table->reach->targets.program->linkage;
}

static bool has_role(const struct data_callees *table, symbol_id symbol, enum library_role role)
{
    return symbol_has_role(table->library, linkage_of(table), symbol, role);
}

/* The body that a symbol runs, unless a model replaces it; else NO_ID. */
static definition_id body_of(const struct data_callees *table, symbol_id symbol)
{
    const struct reach *reach = table->reach;
    return reach->is_replaced(reach->context, symbol) ? NO_ID
                                                      : program_definition(reach->targets.program, symbol);
}

static bool is_standard(const struct data_callees *table, symbol_id symbol)
{
    return has_role(table, symbol, ROLE_STANDARD_FUNCTION) || has_role(table, symbol, ROLE_STANDARD_SYMBOL);
}

bool is_followed(const struct data_callees *table, definition_id definition)
{
    const struct linkage *linkage = linkage_of(table);
    const struct gim_decl *decl = definition_decl(linkage, definition);
    if (decl->kind != DECL_FUNCTION || !decl->value)
        return false;
    symbol_id symbol = definition_symbol(linkage, definition);
    return !decl_is_system(definition_unit(linkage, definition), decl) ||
           !(is_standard(table, symbol) || body_of(table, symbol) == NO_ID ||
             has_role(table, symbol, ROLE_COMPUTES) || has_role(table, symbol, ROLE_CHANGES_NOTHING) ||
             has_role(table, symbol, ROLE_READS_OUTSIDE));
}

static bool is_builtin_of_numbers(const struct linkage *linkage, symbol_id symbol)
{
    const struct unit *unit = &linkage->units[linkage->symbols.items[symbol].unit];
    const struct gim_decl *decl = symbol_decl(linkage, symbol);
    const struct gim_type *type = type_resolved(unit, decl->type);
    for (member_id member = type->first_member; member < type->first_member + type->member_count; member++)
        if (type_pointee(unit, unit->members[member].type))
            return false;
    return (decl->flags & DECL_IS_BUILTIN) && (type->member_count || (decl->flags & DECL_IS_PURE));
}

/* Of the functions without a body, only those that are known to compute are no source. */
static bool is_source(const struct data_callees *table, symbol_id symbol, bool is_described)
{
    if (has_role(table, symbol, ROLE_READS_OUTSIDE))
        return true;
    return !is_described && !is_standard(table, symbol) && !has_role(table, symbol, ROLE_COMPUTES) &&
           !is_builtin_of_numbers(linkage_of(table), symbol) &&
           !(symbol_decl(linkage_of(table), symbol)->flags & DECL_IS_NORETURN);
}

static void note_vtable(struct data_callees *table, symbol_id caller, symbol_id vtable)
{
    const struct linkage *linkage = linkage_of(table);
    definition_id definition = program_definition(table->reach->targets.program, vtable);
    if (definition == NO_ID)
        return;
    struct definition where = linkage->definitions.items[definition];
    const struct unit *unit = &linkage->units[where.unit];
    const struct gim_node *slots = &unit->nodes[unit->decls[where.decl].value];
    for (uint32_t i = 0; i < slots->operand_count; i++) {
        decl_id target = node_addressed_decl(unit, node_operand(unit, node_operand(unit, slots, i), 0));
        if (unit->decls[target].kind == DECL_FUNCTION)
            multimap_add(&table->calls, caller, linkage_symbol(linkage, where.unit, target));
    }
}

/* An object that a library makes, such as a thread's state, may have its virtual functions called later. */
static void scan_library_body(struct data_callees *table, symbol_id symbol, definition_id definition)
{
    const struct linkage *linkage = linkage_of(table);
    struct definition where = linkage->definitions.items[definition];
    const struct unit *unit = &linkage->units[where.unit];
    const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        if (statement->op == OP_ASSIGN) {
            decl_id table_decl = node_addressed_decl(unit, node_operand(unit, statement, 1));
            if (unit->decls[table_decl].kind == DECL_GLOBAL &&
                (unit->decls[table_decl].flags & DECL_IS_VIRTUAL))
                note_vtable(table, symbol, linkage_symbol(linkage, where.unit, table_decl));
        }
        if (statement->op != OP_CALL || node_operand(unit, statement, CALL_CALLEE)->op == OP_INTERNAL)
            continue;
        decl_id callee = call_direct_callee(unit, statement);
        if (callee) {
            multimap_add(&table->calls, symbol, linkage_symbol(linkage, where.unit, callee));
            continue;
        }
        uint32_t id = targets_of_call(&table->reach->targets, where.unit, statement);
        const struct target_set *set = &table->reach->targets.sets.items[id];
        VEC_EACH (target, &set->symbols)
            multimap_add(&table->calls, symbol, *target);
        if (set->is_open && node_operand(unit, statement, CALL_CALLEE)->op != OP_VIRTUAL)
            multimap_add(&table->calls, symbol, OUT_OF_VIEW);
    }
}

static bool sets_any_mask(struct data_callees *table)
{
    const struct linkage *linkage = linkage_of(table);
    for (; !table->sets_mask && table->unsearched_symbol < linkage->symbols.count;
         table->unsearched_symbol++) {
        symbol_id symbol = table->unsearched_symbol;
        const struct model *model =
            table->reach->is_reached[symbol] ? model_find(table->library, linkage, symbol) : NULL;
        for (uint32_t i = 0; model && i < model->clauses.count; i++)
            table->sets_mask |= model->clauses.items[i].action == ACTION_SET_MASK;
    }
    return table->sets_mask;
}

/* Of a function without a body. */
static bool may_fail(struct data_callees *table, symbol_id symbol)
{
    const struct model *model = model_find(table->library, linkage_of(table), symbol);
    if (!model)
        return !(symbol_decl(linkage_of(table), symbol)->flags & DECL_IS_NOTHROW);
    VEC_EACH (clause, &model->clauses)
        if (clause->cause != CAUSE_MEMORY &&
            (clause->action != ACTION_THROW_IF_MASKED || sets_any_mask(table)))
            return true;
    return false;
}

/* Finds the callbacks and sources below a library's function. Its own calls of the system,
 * such as those that lock, bring no data in unless a model says so. */
static void search_library(struct data_callees *table, struct data_callee *callee, symbol_id root)
{
    const struct linkage *linkage = linkage_of(table);
    bool is_described = is_standard(table, root) || body_of(table, root) != NO_ID;
    struct map seen = {0};
    id_vec pending = {0};
    vec_push(&pending, root);
    map_add(&seen, root);
    for (uint32_t i = 0; i < pending.count; i++) {
        symbol_id symbol = pending.items[i];
        definition_id body = body_of(table, symbol);
        callee->may_fail |= body == NO_ID && may_fail(table, symbol);
        if (symbol_decl(linkage, symbol)->flags & DECL_IS_DESTRUCTOR)
            continue;
        if (body != NO_ID && is_followed(table, body)) {
            vec_push(&callee->callbacks, body);
            continue;
        }
        callee->keeps_arguments |= body == NO_ID && has_role(table, symbol, ROLE_KEEPS_ARGUMENTS);
        if (has_role(table, symbol, ROLE_READS_CLOCK)) {
            callee->clock = root;
            continue;
        }
        if (callee->source == NO_ID && is_source(table, symbol, is_described))
            callee->source = root;
        if (body == NO_ID || has_role(table, symbol, ROLE_COMPUTES))
            continue;
        if (map_add(&table->scanned_calls, symbol))
            scan_library_body(table, symbol, body);
        MULTIMAP_EACH (at, &table->calls, symbol) {
            symbol_id next = multimap_value(&table->calls, at);
            if (next == OUT_OF_VIEW)
                callee->is_open = callee->may_fail = true;
            else if (map_add(&seen, next))
                vec_push(&pending, next);
        }
    }
    ids_sort_unique(&callee->callbacks);
    vec_free(&pending);
    map_free(&seen);
}

static enum data_flow flow_of(const struct data_callees *table, symbol_id symbol,
                              const struct data_callee *callee)
{
    static const struct {
        enum library_role role;
        enum data_flow flow;
    } flows[] = {{ROLE_PASSES_ON, FLOW_PASSES},
                 {ROLE_MEASURES, FLOW_MEASURES},
                 {ROLE_ACCESSES, FLOW_ACCESSES},
                 {ROLE_ADDS_ELEMENT, FLOW_ADDS},
                 {ROLE_CHANGES_NOTHING, FLOW_READS}};
    if (symbol_decl(linkage_of(table), symbol)->flags & (DECL_IS_DESTRUCTOR | DECL_IS_PURE))
        return FLOW_READS;
    /* Whether memory runs out is not the input's choice. A placement new has a body. */
    if (has_role(table, symbol, ROLE_RETURNS_FRESH) && body_of(table, symbol) == NO_ID)
        return FLOW_MAKES;
    for (size_t i = 0; i < G_N_ELEMENTS(flows); i++)
        if (has_role(table, symbol, flows[i].role))
            return flows[i].flow;
    VEC_EACH (callback, &callee->callbacks)
        if ((definition_decl(linkage_of(table), *callback)->flags & DECL_IS_CONSTRUCTOR) &&
            has_role(table, symbol, ROLE_MAKES_OBJECT))
            return FLOW_MAKES;
    return FLOW_MIXES;
}

static void describe_library_function(struct data_callees *table, struct data_callee *callee,
                                      symbol_id symbol)
{
    const struct linkage *linkage = linkage_of(table);
    const struct unit *unit = &linkage->units[linkage->symbols.items[symbol].unit];
    search_library(table, callee, symbol);
    callee->flow = flow_of(table, symbol, callee);
    callee->is_method = type_resolved(unit, symbol_decl(linkage, symbol)->type)->kind == TYPE_METHOD;
    callee->is_standard = is_standard(table, symbol);
    callee->has_body = body_of(table, symbol) != NO_ID;
    callee->fills_arguments = has_role(table, symbol, ROLE_FILLS_ARGUMENTS);
    callee->inserts_key = has_role(table, symbol, ROLE_INSERTS_KEY);
    callee->stands_for_arguments = has_role(table, symbol, ROLE_STANDS_FOR);
    callee->writes_later = has_role(table, symbol, ROLE_WRITES_LATER);
}

static void add_target(struct data_callees *table, struct data_callee *callee, symbol_id symbol)
{
    definition_id body = body_of(table, symbol);
    if (body != NO_ID && is_followed(table, body)) {
        program_resolve(table->reach->targets.program, symbol, &callee->bodies);
        return;
    }
    bool is_first = callee->flow == FLOW_NONE;
    describe_library_function(table, callee, symbol);
    if (!is_first) {
        callee->flow = FLOW_MIXES;
        callee->fills_arguments = true;
    }
}

static struct data_callee *new_callee(struct data_callees *table, uint64_t key)
{
    struct data_callee *callee = g_new0(struct data_callee, 1);
    callee->source = callee->clock = NO_ID;
    map_set(&table->ids, key, table->all.count);
    vec_push(&table->all, callee);
    return callee;
}

const struct data_callee *data_callee_of(struct data_callees *table, unit_id unit,
                                         const struct gim_node *call)
{
    static const struct data_callee operation = {.flow = FLOW_MIXES, .source = NO_ID, .clock = NO_ID};
    const struct linkage *linkage = linkage_of(table);
    const struct unit *source = &linkage->units[unit];
    if (node_operand(source, call, CALL_CALLEE)->op == OP_INTERNAL)
        return &operation;
    decl_id direct = call_direct_callee(source, call);
    uint32_t id =
        direct ? linkage_symbol(linkage, unit, direct) : targets_of_call(&table->reach->targets, unit, call);
    uint64_t key = map_pair(!direct, id);
    if (map_get(&table->ids, key) != NO_ID)
        return table->all.items[map_get(&table->ids, key)];
    struct data_callee *callee = new_callee(table, key);
    if (direct) {
        callee->is_constructor = source->decls[direct].flags & DECL_IS_CONSTRUCTOR;
        add_target(table, callee, id);
        return callee;
    }
    /* A search may add sets, and so move this one. */
    for (uint32_t i = 0; i < table->reach->targets.sets.items[id].symbols.count; i++)
        add_target(table, callee, table->reach->targets.sets.items[id].symbols.items[i]);
    const struct target_set *set = &table->reach->targets.sets.items[id];
    if (set->is_open || set->symbols.count == 0) {
        callee->is_open = callee->may_fail = callee->fills_arguments = true;
        callee->flow = FLOW_MIXES;
    }
    ids_sort_unique(&callee->bodies);
    return callee;
}

void data_callees_free(struct data_callees *table)
{
    VEC_EACH (callee, &table->all) {
        vec_free(&(*callee)->bodies);
        vec_free(&(*callee)->callbacks);
        g_free(*callee);
    }
    vec_free(&table->all);
    map_free(&table->ids);
    multimap_free(&table->calls);
    map_free(&table->scanned_calls);
}
