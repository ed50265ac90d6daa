#include "graph/calls/reach.h"

#include "graph/abi.h"
#include "graph/link/identity.h"

struct reach_scan {
    struct reach *reach;
    const struct linkage *linkage;
    const struct unit *unit;
    uint32_t unit_index, decl;
};

static void reach_symbol(struct reach *reach, symbol_id symbol)
{
    if (symbol == NO_ID || reach->is_reached[symbol])
        return;
    reach->is_reached[symbol] = true;
    if (reach->is_replaced(reach->context, symbol))
        return;
    uint32_t known = reach->pending.count;
    program_resolve(reach->targets.program, symbol, &reach->pending);
    if (reach->pending.count == known)
        vec_push(&reach->undefined, symbol);
}

uint32_t reach_function_pointee(const struct unit *unit, type_id type)
{
    type_id pointee = type_pointee(unit, type);
    return unit->types[pointee].kind == TYPE_FUNCTION || unit->types[pointee].kind == TYPE_METHOD ? pointee
                                                                                                  : 0;
}

uint32_t call_parameter_type(const struct unit *unit, const struct gim_node *call, uint32_t index)
{
    const struct gim_type *signature = type_resolved(unit, call->type);
    return index < signature->member_count ? unit->members[signature->first_member + index].type
                                           : call_argument(unit, call, index)->type;
}

/* GIMPLE drops casts between function pointers, so each use is compared with the type that it goes to. */
static void scan_flow(const struct reach_scan *scan, const struct gim_node *value, uint32_t to_function)
{
    const struct unit *unit = scan->unit;
    struct call_targets *targets = &scan->reach->targets;
    if (!to_function)
        return;
    if (unit->types[to_function].kind == TYPE_METHOD) {
        /* The Itanium ABI holds a virtual member function as 1 plus its slot's byte offset. */
        uint64_t held = (uint64_t)node_integer(unit, value);
        if (held & 1)
            targets_take_slot(targets, scan->unit_index, to_function,
                              (uint32_t)(held * 8 / MAX(type_resolved(unit, value->type)->bits, 16)));
        return;
    }
    uint32_t constant = node_addressed_decl(unit, value);
    uint32_t from_function = reach_function_pointee(unit, value->type);
    if (unit->decls[constant].kind == DECL_FUNCTION) {
        if (unit->types[type_resolved_id(unit, unit->decls[constant].type)].kind == TYPE_FUNCTION)
            targets_take_address(targets, scan->unit_index, to_function,
                                 linkage_symbol(scan->linkage, scan->unit_index, constant));
    } else if (from_function && from_function != to_function && value->op != OP_INTEGER) {
        targets_convert(targets, scan->unit_index, from_function, to_function);
    } else if (unit->types[type_pointee(unit, value->type)].kind == TYPE_VOID && value->op != OP_INTEGER) {
        vec_push(&scan->reach->made_pointers, (struct made_pointer){scan->unit_index, to_function});
    }
}

static bool is_vtable(const struct gim_decl *decl)
{
    return decl->kind == DECL_GLOBAL && (decl->flags & DECL_IS_VIRTUAL);
}

static void scan_decl(const struct reach_scan *scan, uint32_t id)
{
    const struct gim_decl *decl = &scan->unit->decls[id];
    symbol_id symbol = linkage_symbol(scan->linkage, scan->unit_index, id);
    if (decl->kind == DECL_FUNCTION) {
        targets_take_address(&scan->reach->targets, scan->unit_index, decl->type, symbol);
        vec_push(&scan->reach->addressed, symbol);
    } else if (is_vtable(decl)) {
        targets_instantiate(&scan->reach->targets, scan->unit_index, decl->subject);
    } else {
        reach_symbol(scan->reach, symbol);
    }
}

static void scan_value(const struct reach_scan *scan, const struct gim_node *node)
{
    const struct unit *unit = scan->unit;
    if (node->op == OP_DECL)
        scan_decl(scan, node->ref);
    else if (node->op == OP_CONVERT)
        scan_flow(scan, node_operand(unit, node, 0), reach_function_pointee(unit, node->type));
    else if (node->op == OP_ELEMENT && node->ref)
        scan_flow(scan, node_operand(unit, node, 0),
                  reach_function_pointee(unit, unit->members[node->ref].type));
    for (uint32_t i = 0; i < node->operand_count; i++)
        scan_value(scan, node_operand(unit, node, i));
}

/* A function without a body may call whatever it is handed. */
static void expose_argument(const struct reach_scan *scan, const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = scan->unit;
    struct reach *reach = scan->reach;
    type_id type = call_parameter_type(unit, call, index);
    uint32_t constant = node_addressed_decl(unit, call_argument(unit, call, index));
    if (unit->decls[constant].kind == DECL_FUNCTION) {
        reach_symbol(reach, linkage_symbol(scan->linkage, scan->unit_index, constant));
    } else if (reach_function_pointee(unit, type) && call_argument(unit, call, index)->op != OP_INTEGER) {
        targets_mark_called(&reach->targets,
                            targets_of_type(&reach->targets, scan->unit_index, type_pointee(unit, type)));
    } else if (unit->types[type_pointee(unit, type)].kind == TYPE_STRUCT &&
               !(call->flags & NODE_IS_NOTHROW)) {
        uint64_t class = class_identity(scan->linkage, scan->unit_index, type_pointee(unit, type));
        if (map_add(&reach->exposed_classes, class))
            vec_push(&reach->exposed, class);
    }
}

/* A constructor that delegates calls the complete-object one, even when its class is only a base. */
static bool is_delegation(const struct reach_scan *scan, const struct gim_node *call)
{
    const struct unit *unit = scan->unit;
    const struct gim_decl *function = &unit->decls[scan->decl];
    const struct gim_node *object = call_argument(unit, call, 0);
    const struct gim_node *self = node_operand(unit, function_part(unit, scan->decl, FUNCTION_PARAMETERS), 0);
    return (function->flags & DECL_IS_CONSTRUCTOR) && object->op == OP_DECL && object->ref == self->ref &&
           type_resolved_id(unit, function->subject) ==
               type_resolved_id(unit, unit->decls[call_direct_callee(unit, call)].subject);
}

static void scan_call(const struct reach_scan *scan, const struct gim_node *call)
{
    const struct unit *unit = scan->unit;
    struct reach *reach = scan->reach;
    const struct gim_node *pointer = node_operand(unit, call, CALL_CALLEE);
    uint32_t callee = call_direct_callee(unit, call);
    bool is_out_of_view = false;
    if (callee) {
        symbol_id symbol = linkage_symbol(scan->linkage, scan->unit_index, callee);
        reach_symbol(reach, symbol);
        is_out_of_view = scan->linkage->symbols.items[symbol].first_definition == NO_ID ||
                         reach->is_replaced(reach->context, symbol);
        if (is_out_of_view && !(unit->decls[callee].flags & DECL_IS_BUILTIN))
            vec_push(&reach->outside_calls, (struct outside_call){symbol, scan->unit_index, call});
        if (abi_is(unit_string(unit, unit->decls[callee].name), ABI_COMPLETE_CONSTRUCTOR) &&
            !is_delegation(scan, call))
            targets_instantiate(&reach->targets, scan->unit_index, unit->decls[callee].subject);
    } else if (pointer->op != OP_INTERNAL) {
        if (pointer->op != OP_VIRTUAL)
            scan_flow(scan, pointer, type_resolved_id(unit, call->type));
        scan_value(scan, pointer);
        uint32_t set = targets_of_call(&reach->targets, scan->unit_index, call);
        targets_mark_called(&reach->targets, set);
        reach->targets.sets.items[set].may_throw |= !(call->flags & NODE_IS_NOTHROW);
    }
    const struct gim_node *result = node_operand(unit, call, CALL_RESULT);
    scan_value(scan, result);
    scan_flow(scan, &(struct gim_node){.type = type_resolved(unit, call->type)->target},
              reach_function_pointee(unit, result->type));
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count; i++) {
        scan_value(scan, call_argument(unit, call, i));
        scan_flow(scan, call_argument(unit, call, i),
                  reach_function_pointee(unit, call_parameter_type(unit, call, i)));
        if (is_out_of_view)
            expose_argument(scan, call, i);
    }
}

/* A constructor or destructor sets its own class's vtable even when the class is only a base. */
static bool sets_own_vtable(const struct reach_scan *scan, const struct gim_node *assignment,
                            const struct gim_node *next)
{
    const struct unit *unit = scan->unit;
    const struct gim_decl *function = &unit->decls[scan->decl];
    if (!(function->flags & (DECL_IS_CONSTRUCTOR | DECL_IS_DESTRUCTOR)))
        return false;
    const struct gim_decl *vtable =
        &unit->decls[node_addressed_decl(unit, node_operand(unit, assignment, 1))];
    return is_vtable(vtable) &&
           (type_resolved_id(unit, vtable->subject) == type_resolved_id(unit, function->subject) ||
            (next->op == OP_ASSIGN && node_operand(unit, next, 1) == node_operand(unit, assignment, 0) &&
             construction_is_own_storage(unit, scan->decl, node_operand(unit, next, 0))));
}

static bool is_polymorphic(const struct unit *unit, type_id class_type)
{
    const struct gim_type *type = type_resolved(unit, class_type);
    return type->member_count &&
           unit->members[type->first_member + type->member_count - 1].kind == MEMBER_VIEW;
}

static void scan_definition(struct reach *reach, definition_id definition)
{
    const struct linkage *linkage = reach->targets.program->linkage;
    struct definition where = linkage->definitions.items[definition];
    const struct unit *unit = &linkage->units[where.unit];
    const struct gim_decl *decl = &unit->decls[where.decl];
    struct reach_scan scan = {reach, linkage, unit, where.unit, where.decl};
    if (decl->kind != DECL_FUNCTION) {
        scan_flow(&scan, &unit->nodes[decl->value], reach_function_pointee(unit, decl->type));
        scan_value(&scan, &unit->nodes[decl->value]);
        return;
    }
    if ((decl->flags & (DECL_IS_CONSTRUCTOR | DECL_IS_DESTRUCTOR)) && is_polymorphic(unit, decl->subject) &&
        construction_may_dispatch(reach->targets.program, definition, &reach->construction))
        targets_instantiate(&reach->targets, where.unit, decl->subject);
    const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
    /* The regions that are open, and how many were when the outermost open handler began. */
    for (uint32_t i = 0, depth = 0, handler_depth = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        depth += (uint32_t)((statement->op == OP_TRY) - (statement->op == OP_END));
        handler_depth = depth < handler_depth                         ? 0
                        : !handler_depth && statement->op == OP_CATCH ? depth
                                                                      : handler_depth;
        if (statement->op == OP_CALL) {
            reach->has_bare_rethrow |=
                !handler_depth && abi_symbol_is(unit, call_direct_callee(unit, statement), ABI_RETHROW) &&
                !decl_is_system(unit, decl);
            scan_call(&scan, statement);
        } else if (statement->op == OP_ASSIGN &&
                   !sets_own_vtable(&scan, statement, node_operand(unit, statements, i + 1))) {
            scan_flow(&scan, node_operand(unit, statement, 1),
                      reach_function_pointee(unit, node_operand(unit, statement, 0)->type));
            scan_value(&scan, statement);
        }
    }
}

static bool is_exported(const struct unit *unit, const struct gim_decl *decl)
{
    return (decl->flags & (DECL_IS_PUBLIC | DECL_IS_HIDDEN | DECL_IS_PRIVATE)) == DECL_IS_PUBLIC &&
           !decl_is_system(unit, decl) && !is_vtable(decl);
}

static void add_roots(struct reach *reach, const struct program *program)
{
    const struct linkage *linkage = program->linkage;
    if (program->main != NO_ID)
        vec_push(&reach->pending, program->main);
    for (uint32_t id = 0; id < linkage->definitions.count; id++) {
        unit_id unit = linkage->definitions.items[id].unit;
        if (!program->members[unit])
            continue;
        const struct gim_decl *decl = definition_decl(linkage, id);
        bool exports = program->members[unit] == MEMBER_EXPORTING && is_exported(&linkage->units[unit], decl);
        if (decl->kind == DECL_FUNCTION && decl->value &&
            (decl->flags & (DECL_RUNS_AT_START | DECL_RUNS_AT_EXIT)))
            vec_push(decl->flags & DECL_RUNS_AT_START ? &reach->at_start : &reach->at_exit, id);
        else if (!exports)
            continue;
        reach_symbol(reach, definition_symbol(linkage, id));
        if (exports && decl->kind == DECL_FUNCTION)
            program_resolve(program, definition_symbol(linkage, id), &reach->exported);
        if (exports && (decl->flags & DECL_IS_CONSTRUCTOR))
            targets_instantiate(&reach->targets, unit, decl->subject);
    }
    ids_sort_unique(&reach->exported);
}

static void drain(struct reach *reach)
{
    while (reach->pending.count || reach->targets.called.count) {
        if (reach->pending.count)
            scan_definition(reach, vec_pop(&reach->pending));
        else
            reach_symbol(reach, vec_pop(&reach->targets.called));
    }
}

static void settle(struct reach *reach)
{
    while (reach->pending.count || reach->targets.called.count) {
        drain(reach);
        VEC_EACH (class, &reach->exposed)
            targets_of_class(&reach->targets, *class, &reach->targets.called);
        drain(reach);
        /* An address that nothing in view calls was taken for something that is not in view. */
        VEC_EACH (symbol, &reach->addressed)
            if (!reach->is_reached[*symbol] || reach->targets.program->main == NO_ID)
                vec_push(&reach->targets.overrides, *symbol);
        reach->addressed.count = 0;
        while (reach->targets.overrides.count) {
            vec_push(&reach->called_back, vec_last(&reach->targets.overrides));
            reach_symbol(reach, vec_pop(&reach->targets.overrides));
        }
    }
    ids_sort_unique(&reach->called_back);
}

void reach_compute(struct reach *reach, const struct program *program, unsigned construction_depth,
                   bool (*is_replaced)(void *, uint32_t), void *context)
{
    *reach = (struct reach){.targets.program = program,
                            .construction.depth = construction_depth,
                            .is_replaced = is_replaced,
                            .context = context};
    reach->is_reached = g_new0(uint8_t, program->linkage->symbols.count + 1);
    add_roots(reach, program);
    settle(reach);
}

bool reach_call_back(struct reach *reach, const id_vec *symbols)
{
    bool has_grown = false;
    VEC_EACH (symbol, symbols) {
        has_grown |= !reach->is_reached[*symbol];
        vec_push(&reach->called_back, *symbol);
        reach_symbol(reach, *symbol);
    }
    settle(reach);
    return has_grown;
}

void reach_free(struct reach *reach)
{
    call_targets_free(&reach->targets);
    vec_free(&reach->at_start);
    vec_free(&reach->at_exit);
    vec_free(&reach->exported);
    vec_free(&reach->called_back);
    vec_free(&reach->undefined);
    vec_free(&reach->made_pointers);
    vec_free(&reach->outside_calls);
    vec_free(&reach->construction.exceeded);
    g_free(reach->is_reached);
    vec_free(&reach->pending);
    vec_free(&reach->addressed);
    map_free(&reach->exposed_classes);
    vec_free(&reach->exposed);
}

uint32_t call_argument_pointee(const struct unit *unit, const struct gim_node *call, uint32_t index)
{
    uint32_t declared = type_pointee(unit, call_parameter_type(unit, call, index));
    return declared && unit->types[declared].kind != TYPE_VOID
               ? declared
               : type_pointee(unit, call_argument(unit, call, index)->type);
}
