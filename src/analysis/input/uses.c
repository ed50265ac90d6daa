#include "analysis/input/uses.h"

struct use_scan {
    struct use_index *uses;
    struct bodies *bodies;
    definition_id definition;
    unit_id unit_index;
    const struct unit *unit;
    struct map seen;
};

/* The followed functions and all globals that the program reaches, in the order of the units. */
static void scan_program(struct use_index *uses, struct bodies *bodies,
                         void (*visit)(struct use_scan *, decl_id))
{
    const struct reach *reach = bodies->callees.reach;
    const struct program *program = reach->targets.program;
    struct linkage *linkage = bodies->linkage;
    id_vec definitions = {0};
    if (program->main != NO_ID)
        vec_push(&definitions, program->main);
    for (symbol_id symbol = 0; symbol < linkage->symbols.count; symbol++)
        if (reach->is_reached[symbol])
            program_resolve(program, symbol, &definitions);
    ids_sort_unique(&definitions);
    VEC_EACH (definition, &definitions) {
        struct definition where = linkage->definitions.items[*definition];
        linkage_visit(linkage, *definition);
        struct use_scan scan = {uses, bodies, *definition, where.unit, &linkage->units[where.unit], {0}};
        if (definition_decl(linkage, *definition)->kind == DECL_GLOBAL ||
            is_followed(&bodies->callees, *definition))
            visit(&scan, where.decl);
        map_free(&scan.seen);
    }
    vec_free(&definitions);
}

static void note_called_outside(struct use_index *uses, const struct program *program, symbol_id symbol)
{
    definition_id definition = program_definition(program, symbol);
    if (definition != NO_ID)
        map_add(&uses->called_outside, definition);
}

static void note_handed_out(struct use_scan *scan, const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = scan->unit;
    struct reach *reach = scan->bodies->callees.reach;
    const struct gim_node *argument = call_argument(unit, call, index);
    decl_id constant = node_addressed_decl(unit, argument);
    type_id type = reach_function_pointee(unit, call_parameter_type(unit, call, index));
    if (unit->decls[constant].kind == DECL_FUNCTION) {
        note_called_outside(scan->uses, reach->targets.program,
                            linkage_symbol(scan->bodies->linkage, scan->unit_index, constant));
    } else if (type && argument->op != OP_INTEGER) {
        uint32_t set = targets_of_type(&reach->targets, scan->unit_index, type);
        VEC_EACH (symbol, &reach->targets.sets.items[set].symbols)
            note_called_outside(scan->uses, reach->targets.program, *symbol);
    }
}

static void scan_calls(struct use_scan *scan, decl_id decl)
{
    const struct unit *unit = scan->unit;
    struct use_index *uses = scan->uses;
    if (unit->decls[decl].kind != DECL_FUNCTION)
        return;
    const struct gim_node *statements = function_part(unit, decl, FUNCTION_STATEMENTS);
    for (uint32_t position = 0; position < statements->operand_count; position++) {
        const struct gim_node *call = node_operand(unit, statements, position);
        if (call->op != OP_CALL)
            continue;
        const struct data_callee *callee = data_callee_of(&scan->bodies->callees, scan->unit_index, call);
        VEC_EACH (definition, &callee->bodies)
            adjacency_add(&uses->callers, *definition, uses->calls.count);
        VEC_EACH (definition, &callee->callbacks)
            adjacency_add(&uses->callers, *definition, uses->calls.count);
        if (callee->bodies.count || callee->callbacks.count)
            vec_push(&uses->calls, (struct call_position){scan->definition, position});
        for (uint32_t i = 0; callee->flow != FLOW_NONE && !callee->has_body && i < call_argument_count(call);
             i++)
            note_handed_out(scan, call, i);
    }
}

void use_index_find_callers(struct use_index *uses, struct bodies *bodies)
{
    if (uses->has_callers)
        return;
    uses->has_callers = true;
    scan_program(uses, bodies, scan_calls);
    adjacency_index(&uses->callers, bodies->linkage->definitions.count);
    const struct reach *reach = bodies->callees.reach;
    VEC_EACH (symbol, &reach->called_back)
        note_called_outside(uses, reach->targets.program, *symbol);
    id_vec overrides = {0};
    VEC_EACH (class, &reach->exposed)
        targets_of_class(&reach->targets, *class, &overrides);
    VEC_EACH (symbol, &overrides)
        note_called_outside(uses, reach->targets.program, *symbol);
    vec_free(&overrides);
}

static void note_writer(struct use_scan *scan, symbol_id global, field_id field)
{
    if (map_add(&scan->seen, map_pair(global, field)))
        multimap_add(&scan->uses->writers, map_pair(global, field), scan->definition);
}

static void scan_storage(struct use_scan *scan, const struct gim_node *node)
{
    const struct unit *unit = scan->unit;
    const struct gim_node *meaning = synonym_meaning(unit, node);
    if (meaning)
        scan_storage(scan, meaning);
    field_id field = node->op == OP_FIELD ? field_of(&scan->bodies->fields, scan->unit_index,
                                                     node_operand(unit, node, 0)->type, node->ref)
                                          : NO_ID;
    if (field != NO_ID)
        note_writer(scan, NO_ID, field);
    else if (node->op == OP_DECL && unit->decls[node->ref].kind == DECL_GLOBAL)
        note_writer(scan, linkage_symbol(scan->bodies->linkage, scan->unit_index, node->ref), NO_ID);
    for (uint32_t i = 0; field == NO_ID && i < node->operand_count; i++)
        scan_storage(scan, node_operand(unit, node, i));
}

static void scan_initialiser(struct use_scan *scan, const struct gim_node *node)
{
    const struct unit *unit = scan->unit;
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    /* The stores to fields are found without their objects. */
    if (decl->kind == DECL_GLOBAL && !(decl->flags & DECL_IS_READONLY) &&
        !(type_qualifiers(unit, decl->type) & TYPE_IS_CONST) &&
        node->ref != scan->bodies->linkage->definitions.items[scan->definition].decl &&
        (type_resolved(unit, decl->type)->kind != TYPE_STRUCT ||
         class_has_role(scan->bodies->callees.library, unit, decl->type, ROLE_STANDARD)))
        map_add(&scan->uses->in_tables, linkage_symbol(scan->bodies->linkage, scan->unit_index, node->ref));
    for (uint32_t i = 0; i < node->operand_count; i++)
        scan_initialiser(scan, node_operand(unit, node, i));
}

static void scan_stores(struct use_scan *scan, decl_id decl)
{
    const struct unit *unit = scan->unit;
    if (unit->decls[decl].kind == DECL_GLOBAL) {
        scan_initialiser(scan, &unit->nodes[unit->decls[decl].value]);
        return;
    }
    const struct gim_node *statements = function_part(unit, decl, FUNCTION_STATEMENTS);
    for (uint32_t position = 0; position < statements->operand_count; position++) {
        const struct gim_node *statement = node_operand(unit, statements, position);
        const struct gim_node *target = node_operand(unit, statement, 0);
        /* Nothing can be stored through a copy of a number. */
        bool only_reads =
            statement->op == OP_ASSIGN && !type_refers(&scan->bodies->fields, scan->unit_index, target->type);
        scan_storage(scan, only_reads ? target : statement);
    }
}

void use_index_find_writers(struct use_index *uses, struct bodies *bodies)
{
    if (!uses->has_writers)
        scan_program(uses, bodies, scan_stores);
    uses->has_writers = true;
}

void use_index_free(struct use_index *uses)
{
    vec_free(&uses->calls);
    adjacency_free(&uses->callers);
    map_free(&uses->called_outside);
    multimap_free(&uses->writers);
    map_free(&uses->in_tables);
}
