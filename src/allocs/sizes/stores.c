/* One pass over the program, for what fields and globals are given and how they are read. */
#include "allocs/code.h"
#include "graph/link/identity.h"

static uint64_t field_key(const struct unit *unit, type_id record_type, member_id member)
{
    const struct gim_type *record = type_resolved(unit, record_type);
    uint64_t key = identity_mix(class_identity_of_name(unit_string(unit, record->name)), record->bits);
    key = identity_mix(key, class_identity_of_name(unit_string(unit, unit->members[member].name)));
    return identity_mix(key, (uint64_t)unit->members[member].offset) | 1;
}

static uint64_t global_key(const struct code *code, unit_id unit_index, decl_id decl)
{
    symbol_id symbol = linkage_symbol(code->linkage, unit_index, decl);
    return symbol == NO_ID ? 0 : identity_mix(1, symbol) | 1;
}

uint64_t storage_key(const struct code *code, unit_id unit_index, const struct gim_node *storage,
                     bool of_object)
{
    const struct unit *unit = &code->linkage->units[unit_index];
    /* The elements of an array share one key. */
    while (storage->op == OP_INDEX)
        storage = node_operand(unit, storage, 0);
    if (storage->op == OP_DECL)
        return global_key(code, unit_index, storage->ref);
    if (storage->op != OP_FIELD)
        return 0;
    const struct gim_node *record = node_operand(unit, storage, 0);
    uint64_t key = field_key(unit, record->type, storage->ref);
    uint64_t object = of_object ? storage_key(code, unit_index, record, true) : 0;
    return !of_object ? key : object ? identity_mix(object, key) | 1 : 0;
}

static void add_store(struct code *code, struct store store, uint64_t key, uint64_t object_key)
{
    const struct unit *unit = &code->linkage->units[store.unit_index];
    for (uint32_t i = 0; store.value->op == OP_AGGREGATE && i < store.value->operand_count; i++) {
        const struct gim_node *element = node_operand(unit, store.value, i);
        struct store part = store;
        part.value = node_operand(unit, element, 0);
        uint64_t field = element->ref ? field_key(unit, store.value->type, element->ref) : 0;
        add_store(code, part, field ? field : key,
                  field && object_key ? identity_mix(object_key, field) | 1 : object_key);
    }
    if (store.value->op == OP_AGGREGATE || !key)
        return;
    multimap_add(&code->stores_by_key, key, code->stores.count);
    if (object_key && object_key != key)
        multimap_add(&code->stores_by_key, object_key, code->stores.count);
    vec_push(&code->stores, store);
}

static void note_reads(struct code *code, unit_id unit_index, const struct gim_node *node,
                       location_id location)
{
    const struct unit *unit = &code->linkage->units[unit_index];
    for (uint32_t i = 0; i < node->operand_count; i++)
        note_reads(code, unit_index, node_operand(unit, node, i), location);
    if (node->op != OP_POINTER_ADD && node->op != OP_CONVERT)
        return;
    const struct gim_node *pointer = node_operand(unit, node, 0);
    uint64_t key = type_pointee(unit, pointer->type) ? storage_key(code, unit_index, pointer, false) : 0;
    if (key && node->op == OP_POINTER_ADD) {
        map_add(&code->subscripted, key);
    } else if (key && unit->types[type_pointee(unit, pointer->type)].kind == TYPE_VOID &&
               type_pointee(unit, node->type) &&
               unit->types[type_pointee(unit, node->type)].kind != TYPE_VOID) {
        multimap_add(&code->readings_by_key, key, code->readings.count);
        vec_push(&code->readings,
                 (struct code_reading){unit_index, type_resolved(unit, node->type)->target, location});
    }
}

void code_index_stores(struct code *code)
{
    const struct linkage *linkage = code->linkage;
    VEC_EACH (definition, &linkage->definitions) {
        const struct unit *unit = &linkage->units[definition->unit];
        const struct gim_decl *decl = &unit->decls[definition->decl];
        uint64_t key = global_key(code, definition->unit, definition->decl);
        if (decl->kind == DECL_GLOBAL && decl->value)
            add_store(code, (struct store){NULL, definition->unit, 0, &unit->nodes[decl->value]}, key, key);
    }
    VEC_EACH (entry, &code->functions) {
        struct function *function = *entry;
        for (position_id position = 0; position < function->cfg.statements->operand_count; position++) {
            const struct gim_node *statement = function_statement(function, position);
            if (function->blocks[position] == NO_ID)
                continue;
            note_reads(code, function->unit_index, statement, statement->location);
            const struct gim_node *target = node_operand(function->unit, statement, 0);
            if (statement->op == OP_ASSIGN)
                add_store(code,
                          (struct store){function, function->unit_index, position,
                                         node_operand(function->unit, statement, 1)},
                          storage_key(code, function->unit_index, target, false),
                          storage_key(code, function->unit_index, target, true));
        }
    }
}
