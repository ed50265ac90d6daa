#include "throws/values/tables.h"

#include "analysis/memory/initialisers.h"
#include "analysis/memory/pointees.h"
#include "graph/abi.h"
#include "graph/link/identity.h"
#include "throws/values/aside.h"

enum { KEY_PARTS = 16, LEAF_OF_TABLE = -3 };

/* A unit's static initialiser, or that of one local static variable. */
struct build {
    definition_id function;
    uint32_t first_position, last_position;
    bool is_tried;
    struct run *run; /* NULL while it goes on, and if it failed */
    struct path_state end;
};

struct tables {
    struct map build_ids; /* by function and first position */
    VEC(struct build *) builds;
    struct map guarded; /* by function and position: the variable whose initialiser starts or ends there */
    struct map constant_guards; /* by guarded_name */
};

static struct tables *tables_of(struct values *values)
{
    if (!values->tables)
        values->tables = g_new0(struct tables, 1);
    return values->tables;
}

void tables_free(struct tables *tables)
{
    if (!tables)
        return;
    VEC_EACH (build, &tables->builds) {
        if ((*build)->run)
            run_free((*build)->run);
        g_free(*build);
    }
    vec_free(&tables->builds);
    map_free(&tables->build_ids);
    map_free(&tables->guarded);
    map_free(&tables->constant_guards);
    g_free(tables);
}

/* It counts from 1. */
static uint32_t build_number(struct tables *tables, struct global_constancy constancy)
{
    uint32_t id = map_intern(&tables->build_ids, map_pair(constancy.initialiser, constancy.first_position));
    if (id == tables->builds.count) {
        vec_push(&tables->builds, g_new(struct build, 1));
        *vec_last(&tables->builds) = (struct build){constancy.initialiser, constancy.first_position,
                                                    .last_position = constancy.last_position};
    }
    return id + 1;
}

/* With priorities, a unit's initialiser is called once for each, and builds only some globals each time. */
static bool is_called_once(struct values *values, definition_id initialiser)
{
    for (uint32_t i = 0; i < site_parameters(values->linkage, initialiser)->operand_count; i++) {
        struct possible_values given = invariant_of_parameter(values->invariants, initialiser, i);
        if (!given.is_known || given.low != given.high)
            return false;
    }
    return true;
}

/* Nothing but its initialiser writes it, so to that it is like a local variable that others may read. */
static void take_as_own(struct object *object)
{
    object->kind = OBJECT_VARIABLE;
    object->writable_at = object->leaked_at = NEVER;
}

static void adopt(struct run *run, struct object *object, struct global_constancy constancy,
                  definition_id naming)
{
    struct values *values = run->values;
    if (!constancy.is_constant || constancy.initialiser == NO_ID || !object->unit)
        return;
    bool is_local = !initialises_unit(values, constancy.initialiser);
    uint32_t number = build_number(tables_of(values), constancy);
    if (is_local ? run->build == values->tables->builds.items[number - 1]
                 : run->root == constancy.initialiser && is_called_once(values, run->root)) {
        take_as_own(object);
    } else if (is_local ? constancy.has_constant_elements || naming == constancy.initialiser
                        : !may_run_at_start(values, run->root)) {
        /* A lambda may name a local one while its constructor runs. */
        object->table = number;
        object->has_constant_elements = constancy.has_constant_elements;
    }
}

term_id table_or_static(struct activation *frame, decl_id decl)
{
    struct run *run = frame->run;
    const struct unit *unit = frame->plan->cfg.unit;
    term_id address = memory_static(&run->memory, frame->plan->unit, decl);
    struct object *object = object_at(&run->memory, memory_object_of(&run->memory, address));
    if (object->kind != OBJECT_GLOBAL || object->writable_at == NEVER || object->is_examined)
        return address;
    object->is_examined = true;
    /* Any unit may be the first to build an inline variable, and all build the same. */
    if (run->build && !frame->caller && object->unit && abi_symbol_is(unit, decl, ABI_GUARD) &&
        initialises_unit(run->values, run->root) &&
        map_get(&run->values->tables->constant_guards, guarded_name(unit, decl)) != NO_ID)
        take_as_own(object);
    else
        adopt(run, object, invariant_constancy(run->values->invariants, unit, decl), frame->plan->definition);
    return address;
}

/* The first global in a node that is built from that position on, and that `wanted` accepts; else 0. */
static decl_id find_built(struct values *values, const struct build *build, const struct gim_node *node,
                          bool (*wanted)(struct values *, const struct unit *, decl_id))
{
    const struct unit *unit = definition_unit(values->linkage, build->function);
    if (node->op == OP_DECL && unit->decls[node->ref].kind == DECL_GLOBAL) {
        struct global_constancy constancy = invariant_constancy(values->invariants, unit, node->ref);
        bool is_built = constancy.is_constant && constancy.initialiser == build->function &&
                        constancy.first_position == build->first_position;
        return is_built && wanted(values, unit, node->ref) ? node->ref : 0;
    }
    decl_id found = 0;
    for (uint32_t i = 0; i < node->operand_count && !found; i++)
        found = find_built(values, build, node_operand(unit, node, i), wanted);
    return found;
}

static bool is_no_guard(G_GNUC_UNUSED struct values *values, const struct unit *unit, decl_id global)
{
    return !abi_symbol_is(unit, global, ABI_GUARD);
}

static bool note_constant_guard(struct values *values, const struct unit *unit, decl_id global)
{
    if (unit->decls[global].flags & DECL_IS_SHARED && pointee_is_const(unit, unit->decls[global].type))
        map_add(&values->tables->constant_guards, guarded_name(unit, global));
    return false;
}

/* 0 if it is no table. */
static decl_id guarded_table(const struct running_call *call, bool is_start)
{
    struct values *values = call->frame->run->values;
    struct map *guarded = &tables_of(values)->guarded;
    struct build build = {call->frame->plan->definition, .first_position = call->position};
    decl_id table = map_get(guarded, map_pair(build.function, call->position));
    if (table != NO_ID || !is_start)
        return table == NO_ID ? 0 : table;
    table = find_built(values, &build, call->frame->plan->cfg.statements, is_no_guard);
    map_set(guarded, map_pair(build.function, call->position), table);
    if (table)
        map_set(guarded,
                map_pair(build.function,
                         invariant_constancy(values->invariants, call->unit, table).last_position),
                table);
    return table;
}

bool tables_pass_call(struct running_call *call)
{
    struct activation *frame = call->frame;
    struct run *run = frame->run;
    decl_id callee = call_direct_callee(call->unit, call->node);
    bool is_start = abi_symbol_is(call->unit, callee, ABI_GUARD_ACQUIRE);
    decl_id table =
        is_start || abi_symbol_is(call->unit, callee, ABI_GUARD_RELEASE) ? guarded_table(call, is_start) : 0;
    if (!table)
        return true;
    struct build *build = run->build;
    if (build && build->function == frame->plan->definition && build->last_position == call->position) {
        if (!run->rehearsals)
            state_join(frame, &build->end, call->state, NO_ID);
        call->state->path = NO_PATH;
        return false;
    }
    term_id address = table_or_static(frame, table);
    struct object *object = object_at(&run->memory, memory_object_of(&run->memory, address));
    if (!object->table)
        return true;
    object->built_from = is_start ? NEVER : run->memory.changes.count;
    if (is_start && !object->building_from)
        object->building_from = run->memory.changes.count;
    /* After the end, that only moves the state past it. */
    call->state->memory = memory_scramble(&run->memory, call->state->memory, address, NO_TERM, REGIONS_ALL);
    return true;
}

static void run_build(struct values *values, struct build *build)
{
    struct aside aside;
    struct activation frame;
    struct path_state start, escaped;
    bool is_whole = initialises_unit(values, build->function);
    build->is_tried = true;
    if (is_whole)
        find_built(values, build, site_statements(values->linkage, build->function), note_constant_guard);
    aside_enter(&aside, values);
    if (aside_start(&aside, build->function, LIMIT_TABLE_STEPS, &frame, &start)) {
        const struct plan *plan = frame.plan;
        frame.run->build = build;
        frame.wanted = LEADS_TO_RETURN;
        uint32_t end = 0;
        for (block_id id = 0; id < plan->cfg.blocks.count; id++)
            if (build->last_position - plan->cfg.blocks.items[id].first < plan->cfg.blocks.items[id].count &&
                plan->positions[id] != NO_ID)
                end = MAX(end, plan->positions[id] + 1);
        if (is_whole) {
            activation_run(&frame, start, &build->end, &escaped);
        } else {
            arrive(&frame, 0, start);
            run_stretch(&frame, 0, end);
        }
        if (run_steps(frame.run) > frame.last_step)
            budget_spent(values->net->monitor, BUDGET_TABLE_STEPS, build->function);
    }
    struct run *run = aside_leave(&aside);
    if (build->end.path)
        facts_focus(&(build->run = run)->facts, build->end.path);
    else if (run)
        run_free(run);
}

struct import {
    struct memory *to;
    struct run *from;
    const struct object *table;
};

static term_id static_of_symbol(struct memory *memory, symbol_id symbol)
{
    const struct symbol *named = &memory->program->linkage->symbols.items[symbol];
    return memory_static(memory, named->unit, named->decl);
}

static term_id import_address(void *context, term_id leaf)
{
    const struct import *import = context;
    const struct term *term = term_at(&import->from->terms, leaf);
    const struct object *object =
        object_at(&import->from->memory, term->flags & TERM_IS_OBJECT ? term->a : 0);
    if (object->kind == OBJECT_LITERAL)
        return memory_literal(import->to, object->unit, object->initial);
    return object->symbol == NO_ID ? NO_TERM : static_of_symbol(import->to, object->symbol);
}

static term_id import_constant(struct import *import, term_id term)
{
    return term_import(import->to->terms, &import->from->terms, term, import_address, import,
                       &(unsigned){KEY_PARTS});
}

/* `others` is the whole set as an unknown, which may stand for any part that is not known. */
static term_id import_keys(struct import *import, term_id keys, term_id others)
{
    const struct terms *from = &import->from->terms;
    id_vec changes = {0}; /* operators and keys, the last first */
    for (const struct term *set; (set = term_at(from, keys))->kind == TERM_OPERATOR; keys = set->a) {
        bool adds = set->op == OP_WITH_KEY || set->op == OP_KEYS_OF_BOTH;
        term_id key =
            set->op == OP_WITH_KEY || set->op == OP_WITHOUT_KEY ? import_constant(import, set->b) : NO_TERM;
        if (!key && !adds)
            break;
        vec_push(&changes, key ? key : others);
        vec_push(&changes, key ? set->op : OP_KEYS_OF_BOTH);
    }
    term_id set = keys == TERM_ZERO ? TERM_ZERO : others;
    while (changes.count) {
        unsigned op = vec_pop(&changes);
        set = term_operator(import->to->terms, op, set, vec_pop(&changes), (struct interval){0, UINT64_MAX});
    }
    vec_free(&changes);
    return set;
}

static term_id import_value(struct import *import, term_id value, const struct memory_place *place,
                            struct term leaf)
{
    struct run *from = import->from;
    if (place->facet == FACET_KEYS)
        return import_keys(import, value, term_leaf(import->to->terms, leaf));
    if (place->facet == FACET_DATA) {
        object_id buffer = memory_object_of(&from->memory, value);
        const struct object *source = object_at(&from->memory, buffer);
        bool is_followed =
            import->table->has_constant_elements && source->kind == OBJECT_BUFFER && source->address == value;
        return is_followed ? memory_table_buffer(import->to, import->table->table, buffer) : NO_TERM;
    }
    term_id constant = import_constant(import, value);
    if (constant || place->scalar.kind == SCALAR_POINTER || place->scalar.kind == SCALAR_OTHER)
        return constant;
    leaf.range = interval_meet(leaf.range, facts_range(&from->facts, value));
    return interval_is_empty(leaf.range) ? NO_TERM : term_leaf(import->to->terms, leaf);
}

term_id table_read(struct memory *memory, object_id id, const struct memory_place *place, wide offset)
{
    struct values *values = memory->context;
    const struct object table = *object_at(memory, id);
    struct build *build = values->tables->builds.items[table.table - 1];
    if (!build->is_tried)
        run_build(values, build);
    if (!build->run)
        return NO_TERM;
    struct memory *built = &build->run->memory;
    struct memory_place source = *place;
    source.address = term_offset(built->terms,
                                 table.source ? object_at(built, table.source)->address
                                              : static_of_symbol(built, table.symbol),
                                 offset);
    /* Unless the initialiser has made it its own, it was not named on the way to this end. */
    if (!table.source && object_at(built, memory_object_of(built, source.address))->kind != OBJECT_VARIABLE)
        return NO_TERM;
    struct term leaf = {.a = term_offset(memory->terms, table.address, offset),
                        .b = (uint32_t)(place->bits << 8 | place->first_bit << 4 | place->facet),
                        .c = place->scalar.width.is_signed,
                        .number = LEAF_OF_TABLE,
                        .range = scalar_range(place->scalar)};
    uint64_t key = identity_mix(map_pair(leaf.a, leaf.b), map_pair(leaf.c, place->scalar.kind));
    term_id value = map_get(&memory->loads, key);
    if (value == NO_ID) {
        value = facts_simplified(built->facts, memory_load(built, build->end.memory, source));
        value = import_value(&(struct import){memory, build->run, &table}, value, place, leaf);
        map_set(&memory->loads, key, value);
    }
    return value;
}
