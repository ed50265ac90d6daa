/* Builds each function's graph, and resolves its calls. */
#include "allocs/code.h"

#include "analysis/budgets.h"
#include "graph/calls/reach.h"

struct resolver {
    struct code *code;
    const struct program_set *programs;
    struct program everything;
    struct reach reach;
    struct function **by_definition;
};

static struct function *new_function(struct code *code, definition_id definition)
{
    struct definition where = code->linkage->definitions.items[definition];
    struct function *function = arena_new(&code->arena, struct function, 1);
    const struct unit *unit = &code->linkage->units[where.unit];
    *function = (struct function){.id = code->functions.count,
                                  .definition = definition,
                                  .unit_index = where.unit,
                                  .decl = where.decl,
                                  .unit = unit};
    cfg_build(&function->cfg, unit, where.decl);
    uint32_t length = function->cfg.statements->operand_count;
    function->blocks = ids_new_unset(length);
    function->targets = arena_new(&code->arena, uint64_t, length);
    for (uint32_t id = 0; id < function->cfg.blocks.count; id++) {
        const struct cfg_block *block = &function->cfg.blocks.items[id];
        for (uint32_t i = 0; i < block->count + (block->terminator != 0) && block->first + i < length; i++) {
            const struct gim_node *target = node_operand(unit, cfg_statement(&function->cfg, block, i), 0);
            function->blocks[block->first + i] = id;
            if (i < block->count && target->op != OP_NONE)
                function->targets[block->first + i] = node_fingerprint(unit, target);
        }
    }
    vec_push(&code->functions, function);
    return function;
}

static bool share_a_program(const struct program_set *programs, unit_id a, unit_id b)
{
    VEC_EACH (program, &programs->programs)
        if (program->members[a] && program->members[b])
            return true;
    return false;
}

/* Of several definitions, a call means its own unit's, or else one that is linked with it. */
static void add_callee(struct resolver *resolver, unit_id unit, symbol_id symbol)
{
    struct code *code = resolver->code;
    id_vec definitions = {0};
    program_resolve(&resolver->everything, symbol, &definitions);
    definition_id best = NO_ID;
    int nearest = -1;
    VEC_EACH (definition, &definitions) {
        unit_id home = code->linkage->definitions.items[*definition].unit;
        int nearness =
            home == unit ? 2 : definitions.count > 1 && share_a_program(resolver->programs, unit, home);
        best = nearness > nearest ? *definition : best;
        nearest = MAX(nearest, nearness);
    }
    vec_free(&definitions);
    vec_push(&code->callees,
             (struct allocs_callee){symbol, best == NO_ID ? NULL : resolver->by_definition[best]});
}

/* The functions that are stored in a field or global; false if something else is stored there too. */
static bool stored_functions(const struct code *code, uint64_t key, id_vec *symbols)
{
    MULTIMAP_EACH (at, &code->stores_by_key, key) {
        const struct store *store = &code->stores.items[multimap_value(&code->stores_by_key, at)];
        const struct unit *unit = &code->linkage->units[store->unit_index];
        decl_id decl = node_addressed_decl(unit, store->value);
        if (unit->decls[decl].kind == DECL_FUNCTION)
            ids_add(symbols, linkage_symbol(code->linkage, store->unit_index, decl));
        else if (without_conversions(unit, store->value)->op != OP_INTEGER)
            return false;
    }
    return symbols->count > 0;
}

static void resolve_call(struct resolver *resolver, struct allocs_call *call)
{
    struct code *code = resolver->code;
    const struct function *caller = call->caller;
    const struct gim_node *pointer =
        without_conversions(caller->unit, node_operand(caller->unit, call->node, CALL_CALLEE));
    decl_id direct = call_direct_callee(caller->unit, call->node);
    id_vec symbols = {0};
    if (direct) {
        vec_push(&symbols, linkage_symbol(code->linkage, caller->unit_index, direct));
    } else if (!stored_functions(code, storage_key(code, caller->unit_index, pointer, false), &symbols)) {
        uint32_t set = targets_of_call(&resolver->reach.targets, caller->unit_index, call->node);
        VEC_EACH (symbol, &resolver->reach.targets.sets.items[set].symbols)
            vec_push(&symbols, *symbol);
        ids_sort_unique(&symbols);
    }
    call->first_callee = code->callees.count;
    call->callee_count = symbols.count;
    VEC_EACH (symbol, &symbols) {
        add_callee(resolver, caller->unit_index, *symbol);
        if (vec_last(&code->callees).function)
            vec_push(&vec_last(&code->callees).function->callers, code->calls.count);
    }
    vec_free(&symbols);
}

static bool is_never_replaced(void *context, symbol_id symbol)
{
    (void)context;
    (void)symbol;
    return false;
}

void code_init(struct code *code, struct linkage *linkage, const struct program_set *programs,
               struct library *library)
{
    *code = (struct code){.linkage = linkage, .library = library};
    c_types_init(&code->types);
    g_autofree uint8_t *members = g_malloc(linkage->unit_count + 1);
    memset(members, MEMBER_EXPORTING, linkage->unit_count);
    struct resolver resolver = {.code = code, .programs = programs, .everything = {linkage, NO_ID, members}};
    resolver.by_definition = g_new0(struct function *, linkage->definitions.count + 1);
    for (uint32_t id = 0; id < linkage->definitions.count; id++)
        if (definition_decl(linkage, id)->kind == DECL_FUNCTION && definition_decl(linkage, id)->value)
            resolver.by_definition[id] = new_function(code, id);
    code_index_stores(code);
    reach_compute(&resolver.reach, &resolver.everything, LIMIT_CONSTRUCTION_DEPTH, is_never_replaced, NULL);

    VEC_EACH (entry, &code->functions) {
        struct function *function = *entry;
        function->first_call = code->calls.count;
        for (position_id position = 0; position < function->cfg.statements->operand_count; position++) {
            struct allocs_call call = {
                .caller = function, .position = position, .node = function_statement(function, position)};
            if (call.node->op != OP_CALL || function->blocks[position] == NO_ID)
                continue;
            resolve_call(&resolver, &call);
            map_set(&code->calls_by_node, (uintptr_t)call.node, code->calls.count);
            vec_push(&code->calls, call);
        }
        function->call_count = code->calls.count - function->first_call;
    }
    reach_free(&resolver.reach);
    g_free((void *)resolver.by_definition);
}

void code_free(struct code *code)
{
    VEC_EACH (function, &code->functions) {
        cfg_free(&(*function)->cfg);
        g_free((*function)->blocks);
        vec_free(&(*function)->callers);
    }
    vec_free(&code->functions);
    vec_free(&code->calls);
    vec_free(&code->callees);
    vec_free(&code->stores);
    vec_free(&code->readings);
    map_free(&code->calls_by_node);
    multimap_free(&code->stores_by_key);
    multimap_free(&code->readings_by_key);
    map_free(&code->subscripted);
    map_free(&code->definition_ids);
    map_free(&code->counter_ids);
    vec_free(&code->definitions);
    multimap_free(&code->merges);
    vec_free(&code->counter_tests);
    c_types_free(&code->types);
    arena_free(&code->arena);
}

struct function *call_body(const struct code *code, const struct allocs_call *call)
{
    return call && call->callee_count == 1 ? code->callees.items[call->first_callee].function : NULL;
}

const char *call_name(const struct unit *unit, const struct gim_node *call)
{
    const char *name = unit_string(unit, unit->decls[call_direct_callee(unit, call)].name);
    return name + (g_str_has_prefix(name, "__builtin_") ? strlen("__builtin_") : 0);
}

bool call_has_role(const struct code *code, const struct unit *unit, const struct gim_node *statement,
                   enum library_role role)
{
    return statement->op == OP_CALL && name_has_role(code->library, call_name(unit, statement), role);
}

uint32_t parameter_index(const struct function *function, const struct gim_node *node)
{
    const struct gim_node *parameters = function_part(function->unit, function->decl, FUNCTION_PARAMETERS);
    for (uint32_t i = 0; node->op == OP_DECL && i < parameters->operand_count; i++)
        if (node_operand(function->unit, parameters, i)->ref == node->ref)
            return i;
    return NO_ID;
}
