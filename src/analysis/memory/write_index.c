#include "analysis/memory/write_index.h"

#include "analysis/memory/pointees.h"
#include "graph/abi.h"

struct index_scan {
    struct write_index *index;
    struct addresses *addresses;
    struct regions *regions;
    const struct linkage *linkage;
    bool is_library;
    id_vec zeroed, opaque, mutables;
    struct map constants, records; /* those that have been seen */
    struct callee_list callees;

    struct code_site site;
    struct write_site target; /* of the current statement */
};

static uint64_t decl_key(const struct index_scan *scan, decl_id decl)
{
    return map_pair((uint32_t)(scan->site.unit - scan->linkage->units), decl);
}

/* An alias counts as the global that it names. */
static symbol_id global_of(const struct index_scan *scan, decl_id decl)
{
    const struct unit *unit = scan->site.unit;
    if (unit->decls[decl].kind != DECL_GLOBAL)
        return NO_ID;
    symbol_id symbol = linkage_symbol(scan->linkage, (unit_id)(unit - scan->linkage->units), decl);
    definition_id first = symbol == NO_ID ? NO_ID : scan->linkage->symbols.items[symbol].first_definition;
    decl_id origin = first == NO_ID ? 0 : definition_decl(scan->linkage, first)->origin;
    return origin ? linkage_symbol(scan->linkage, scan->linkage->definitions.items[first].unit, origin)
                  : symbol;
}

static void add_set(id_vec *sets, region_set set)
{
    if (set != REGIONS_NONE && (!sets->count || vec_last(sets) != set))
        vec_push(sets, set);
}

static void add_object(struct index_scan *scan, id_vec *sets, type_id type, region_owner owner)
{
    add_set(sets, region_set_of_object(scan->regions, scan->site.unit, type, owner));
}

static uint32_t add_site(struct write_index *index, struct write_site site)
{
    if (site.global != NO_ID)
        multimap_add(&index->by_global, site.global, index->sites.count);
    vec_push(&index->sites, site);
    return index->sites.count - 1;
}

static void add_store(struct index_scan *scan, region_owner owner, type_id type, const struct gim_node *value)
{
    struct write_site site = scan->target;
    site.type = type;
    site.value = (node_id)(value - scan->site.unit->nodes);
    if (owner >= FIRST_NAMED_OWNER)
        multimap_add(&scan->index->by_owner, owner, add_site(scan->index, site));
}

static void add_whole(struct index_scan *scan, type_id type)
{
    region_set record = region_set_of_object(scan->regions, scan->site.unit, type, OWNER_ANY);
    struct write_site site = scan->target;
    site.writer.kind = WRITER_WHOLE;
    if (record == REGIONS_NONE)
        return;
    if (multimap_first(&scan->index->by_record, record) == NO_ID)
        vec_push(&scan->index->records, record);
    multimap_add(&scan->index->by_record, record, add_site(scan->index, site));
}

bool aggregate_fills_array(const struct unit *unit, const struct gim_node *aggregate)
{
    const struct gim_type *array = type_resolved(unit, aggregate->type);
    int64_t next = 0;
    for (uint32_t i = 0; i < aggregate->operand_count; i++) {
        const struct gim_node *element = node_operand(unit, aggregate, i);
        const struct gim_node *first = node_operand(unit, element, 1), *last = node_operand(unit, element, 2);
        if (first->op != OP_NONE && (first->op != OP_INTEGER || node_integer(unit, first) != next))
            return false;
        if (__builtin_add_overflow(last->op == OP_NONE ? next : node_integer(unit, last), 1, &next))
            return false;
    }
    return unit->nodes[array->high].op == OP_INTEGER && next > node_integer(unit, &unit->nodes[array->high]);
}

/* A client can write the fields of any class that it can name, in inline code that no unit has. */
static void note_record(struct index_scan *scan, type_id type)
{
    const struct unit *unit = scan->site.unit;
    const struct gim_type *record = type_resolved(unit, type);
    if (record->kind == TYPE_UNION &&
        !class_has_role(scan->addresses->callees->library, unit, type, ROLE_STANDARD)) {
        add_object(scan, &scan->opaque, type, OWNER_ANY);
        return;
    }
    if (record->kind == TYPE_STRUCT && (!scan->is_library || record->flags & TYPE_IS_LOCAL))
        return;
    if (!map_add(&scan->records, decl_key(scan, type_resolved_id(unit, type))))
        return;
    for (member_id id = record->first_member; id < record->first_member + record->member_count; id++)
        if (unit->members[id].kind == MEMBER_FIELD)
            add_set(&scan->opaque,
                    region_set_of(scan->regions,
                                  (struct region){region_kind_of(scan->regions, unit, unit->members[id].type),
                                                  region_owner_of_field(scan->regions, unit, type, id), 0}));
}

static void scan_aggregate(struct index_scan *scan, const struct gim_node *aggregate)
{
    const struct unit *unit = scan->site.unit;
    const struct gim_type *type = type_resolved(unit, aggregate->type);
    if (!pointee_is_record(scan->regions, unit, aggregate->type))
        return;
    if (type->kind == TYPE_ARRAY) {
        if (!aggregate_fills_array(unit, aggregate))
            add_object(scan, &scan->zeroed, aggregate->type, OWNER_ANY);
        return;
    }
    note_record(scan, aggregate->type);
    /* Elements come in the order of the fields. If not, more fields count as left out. */
    uint32_t next = 0;
    for (member_id id = type->first_member; id < type->first_member + type->member_count; id++) {
        if (node_operand(unit, aggregate, next)->ref == id)
            next++;
        else if (unit->members[id].kind == MEMBER_FIELD)
            add_object(scan, &scan->zeroed, unit->members[id].type,
                       region_owner_of_field(scan->regions, unit, aggregate->type, id));
    }
    for (uint32_t i = 0; i < aggregate->operand_count; i++) {
        const struct gim_node *element = node_operand(unit, aggregate, i),
                              *value = node_operand(unit, element, 0);
        if (!element->ref)
            add_object(scan, &scan->opaque, aggregate->type, OWNER_ANY);
        else if (!pointee_is_record(scan->regions, unit, unit->members[element->ref].type))
            add_store(scan, region_owner_of_field(scan->regions, unit, aggregate->type, element->ref),
                      unit->members[element->ref].type, value);
    }
}

static void note_mutable(struct index_scan *scan, const struct gim_node *lvalue)
{
    const struct unit *unit = scan->site.unit;
    for (const struct gim_node *part = lvalue; part->op == OP_FIELD || part->op == OP_INDEX;
         part = node_operand(unit, part, 0))
        if (part->op == OP_FIELD && !pointee_is_const(unit, lvalue->type) &&
            pointee_is_const(unit, node_operand(unit, part, 0)->type))
            add_object(scan, &scan->mutables, lvalue->type,
                       region_of_lvalue(scan->regions, unit, lvalue).owner);
}

/* A global's initialiser is the function that writes it, or takes its address, while it is being made. */
static void note_initialiser(struct index_scan *scan, const struct gim_node *root)
{
    struct write_index *index = scan->index;
    symbol_id global = root->op == OP_DECL ? global_of(scan, root->ref) : NO_ID;
    if (global == NO_ID ||
        !root_is_being_made(&scan->addresses->initialisers, scan->linkage, scan->site, root))
        return;
    uint32_t id = map_intern(&index->initialiser_ids, global);
    if (id == index->initialisers.count)
        vec_push(&index->initialisers,
                 (struct initialiser){
                     scan->site.definition,
                     initialising_statements(scan->linkage, scan->site.definition, root->ref), false});
    index->initialisers.items[id].has_rival |=
        index->initialisers.items[id].function != scan->site.definition;
}

static void scan_expression(struct index_scan *scan, const struct gim_node *node)
{
    const struct unit *unit = scan->site.unit;
    const struct gim_node *first = node_operand(unit, node, 0);
    if (node->op == OP_AGGREGATE) {
        scan_aggregate(scan, node);
    } else if (node->op == OP_FIELD) {
        note_record(scan, first->type);
    } else if (node->op == OP_ADDRESS) {
        const struct gim_node *root = lvalue_root(scan->regions, unit, first);
        if (root->op == OP_DECL && global_of(scan, root->ref) != NO_ID)
            map_add(&scan->index->addressed_globals, global_of(scan, root->ref));
        note_initialiser(scan, root);
        note_mutable(scan, first);
    } else if (node->op == OP_DECL && abi_symbol_is(unit, node->ref, ABI_GUARD)) {
        map_add(&scan->index->guarded_names, guarded_name(unit, node->ref));
    } else if (node->op == OP_DECL && unit->decls[node->ref].kind == DECL_CONSTANT &&
               unit->decls[node->ref].value < (node_id)(node - unit->nodes) &&
               map_add(&scan->constants, decl_key(scan, node->ref))) {
        scan_expression(scan, &unit->nodes[unit->decls[node->ref].value]);
    }
    for (uint32_t i = 0; i < node->operand_count; i++)
        scan_expression(scan, node_operand(unit, node, i));
}

static void aim_at(struct index_scan *scan, const struct gim_node *root)
{
    decl_id variable = root->op == OP_DECL ? root->ref : 0;
    scan->target = (struct write_site){
        {WRITER_STORES, scan->site.definition, scan->site.position,
         root_is_being_made(&scan->addresses->initialisers, scan->linkage, scan->site, root)},
        global_of(scan, variable),
        .is_local = variable && global_of(scan, variable) == NO_ID};
}

/* A copy of bytes between records of one class is an assignment. Any other makes them opaque. */
static void add_copy(struct index_scan *scan, const struct gim_node *pointer)
{
    type_id pointee = pointee_of(scan->site.unit, pointer->type);
    if (pointee_is_record(scan->regions, scan->site.unit, pointee))
        add_whole(scan, pointee);
}

static void scan_write(struct index_scan *scan, const struct gim_node *target, const struct gim_node *value)
{
    const struct unit *unit = scan->site.unit;
    const struct gim_node *subject = region_subject(scan->regions, unit, target);
    const struct gim_node *root = lvalue_root(scan->regions, unit, target);
    aim_at(scan, root);
    note_initialiser(scan, root);
    note_mutable(scan, target);
    decl_id owner = scan->target.is_local ? unit->decls[root->ref].owner : 0;
    if (owner && owner != scan->linkage->definitions.items[scan->site.definition].decl)
        map_add(&scan->index->written_locals, decl_key(scan, root->ref));
    bool is_part = subject != target && target->op != OP_DECL;
    if (pointee_is_record(scan->regions, unit, subject->type)) {
        add_whole(scan, subject->type);
        if (is_part)
            add_object(scan, &scan->opaque, subject->type, OWNER_ANY);
    } else if (subject->op == OP_MEMORY) {
        add_copy(scan, node_operand(unit, subject, 0));
    } else if (target->op != OP_NONE) {
        add_store(scan, region_of_lvalue(scan->regions, unit, subject).owner, subject->type,
                  is_part ? unit->nodes : value);
    }
}

static void scan_call(struct index_scan *scan, const struct gim_node *call)
{
    struct write_index *index = scan->index;
    struct callee_list *list = &scan->callees;
    callees_of_call(scan->addresses->callees, scan->site, call, list);
    aim_at(scan, scan->site.unit->nodes);
    VEC_EACH (external, &list->externals)
        if (external->traits & (EXTERNAL_COPIES | EXTERNAL_FILLS))
            add_copy(scan, call_argument(scan->site.unit, call, 0));
    if (call->operand_count == CALL_FIRST_ARGUMENT || (!list->bodies.count && list->set == NO_ID))
        return;
    VEC_EACH (body, &list->bodies)
        multimap_add(&index->by_callee, *body, index->calls.count);
    if (list->set != NO_ID && multimap_first(&index->by_set, list->set) == NO_ID) {
        const id_vec *bodies = callees_of_target_set(scan->addresses->callees, list->set);
        VEC_EACH (body, bodies)
            multimap_add(&index->sets_of_callee, *body, list->set);
    }
    if (list->set != NO_ID)
        multimap_add(&index->by_set, list->set, index->calls.count);
    vec_push(&index->calls, (struct caller){scan->site.definition, scan->site.position});
}

static void scan_global(struct index_scan *scan, decl_id id)
{
    const struct unit *unit = scan->site.unit;
    const struct gim_decl *decl = &unit->decls[id];
    region_owner owner = region_owner_of_global(scan->regions, unit, id);
    scan->target = (struct write_site){{WRITER_STORES, scan->site.definition, 0, true}, .global = NO_ID};
    if (!decl->value)
        add_object(scan, &scan->zeroed, decl->type, owner);
    else if (!pointee_is_record(scan->regions, unit, decl->type))
        add_store(scan, owner, decl->type, &unit->nodes[decl->value]);
    else if (unit->nodes[decl->value].op != OP_AGGREGATE)
        add_object(scan, &scan->opaque, decl->type, owner);
    scan_expression(scan, &unit->nodes[decl->value]);
}

static void scan_definition(struct index_scan *scan, definition_id definition)
{
    const struct unit *unit = definition_unit(scan->linkage, definition);
    const struct gim_decl *decl = definition_decl(scan->linkage, definition);
    scan->site = (struct code_site){definition, unit, 0};
    if (decl->kind != DECL_FUNCTION) {
        scan_global(scan, scan->linkage->definitions.items[definition].decl);
        return;
    }
    /* A client's inline code can call private methods too. */
    if (scan->is_library && (decl->flags & (DECL_IS_PUBLIC | DECL_IS_HIDDEN)) == DECL_IS_PUBLIC &&
        !decl_is_system(unit, decl))
        map_add(&scan->index->open_functions, definition);
    const struct gim_node *statements = site_statements(scan->linkage, definition);
    for (; scan->site.position < statements->operand_count; scan->site.position++) {
        const struct gim_node *statement = node_operand(unit, statements, scan->site.position);
        if (statement->op == OP_CALL)
            scan_call(scan, statement);
        if (statement->op == OP_CALL || statement->op == OP_ASSIGN)
            scan_write(scan, node_operand(unit, statement, 0),
                       statement->op == OP_CALL ? statement : node_operand(unit, statement, 1));
        else
            aim_at(scan, unit->nodes);
        scan_expression(scan, statement);
    }
}

static void add_addresses(struct index_scan *scan)
{
    VEC_EACH (address, &scan->addresses->written) {
        scan->site.unit = definition_unit(scan->linkage, address->definition);
        symbol_id global = global_of(scan, address->variable);
        struct write_site site = {
            {WRITER_ADDRESS, address->definition, address->position, address->is_constructing},
            global,
            address->variable && global == NO_ID,
            .is_exposed = address->is_exposed};
        if (address->owner >= FIRST_NAMED_OWNER)
            multimap_add(&scan->index->by_owner, address->owner, add_site(scan->index, site));
        else if (site.is_local)
            map_add(&scan->index->written_locals, decl_key(scan, address->variable));
    }
}

static void open_all(struct write_index *index, const id_vec *functions)
{
    VEC_EACH (function, functions)
        map_add(&index->open_functions, *function);
}

static region_set joined(struct regions *regions, id_vec *sets)
{
    region_set set = region_set_union_all(regions, sets);
    vec_free(sets);
    return set;
}

void write_index_build(struct write_index *index, struct addresses *addresses)
{
    struct callee_table *callees = addresses->callees;
    const struct program *program = callees->reach->targets.program;
    *index = (struct write_index){.zeroed = REGIONS_ALL, .opaque = REGIONS_ALL, .mutables = REGIONS_ALL};
    addresses_with_fate(addresses, ADDRESS_WRITTEN);
    if (!addresses->is_complete)
        return;
    struct index_scan scan = {index, addresses, callees->regions, program->linkage,
                              .is_library = program->main == NO_ID};
    const id_vec *reached = callees_reached(callees);
    VEC_EACH (definition, reached) {
        linkage_visit(program->linkage, *definition);
        scan_definition(&scan, *definition);
    }
    add_addresses(&scan);
    for (enum hidden_callers callers = 0; callers < HIDDEN_COUNT; callers++)
        open_all(index, callees_hidden(callees, callers));
    open_all(index, &callees->reach->at_start);
    open_all(index, &callees->reach->exported);
    map_add(&index->open_functions, program->main);
    vec_push(&scan.zeroed, addresses_with_fate(addresses, ADDRESS_ZEROED));
    vec_push(&scan.opaque, addresses_with_fate(addresses, ADDRESS_WRITTEN));
    vec_push(&scan.opaque, addresses_with_fate(addresses, ADDRESS_FILLED));
    vec_push(&scan.opaque, addresses_with_fate(addresses, ADDRESS_ESCAPED));
    index->zeroed = joined(scan.regions, &scan.zeroed);
    index->opaque = joined(scan.regions, &scan.opaque);
    index->mutables = joined(scan.regions, &scan.mutables);
    index->is_complete = true;
    map_free(&scan.constants);
    map_free(&scan.records);
    callee_list_free(&scan.callees);
}

void write_index_free(struct write_index *index)
{
    struct multimap *multimaps[] = {&index->by_owner,  &index->by_global, &index->by_record,
                                    &index->by_callee, &index->by_set,    &index->sets_of_callee};
    for (size_t i = 0; i < G_N_ELEMENTS(multimaps); i++)
        multimap_free(multimaps[i]);
    vec_free(&index->sites);
    vec_free(&index->records);
    vec_free(&index->calls);
    vec_free(&index->initialisers);
    map_free(&index->initialiser_ids);
    map_free(&index->guarded_names);
    map_free(&index->written_locals);
    map_free(&index->addressed_globals);
    map_free(&index->open_functions);
}
