/* Takes a path over one call: by the library's models, by a walk of the callee, or as code out of view. */
#include "graph/abi.h"
#include "graph/calls/reach.h"
#include "graph/link/identity.h"
#include "throws/checks/leaks/paths.h"

struct leak_call {
    struct leak_walk *walk;
    const struct unit *unit;
    const struct gim_node *node, *result;
    uint32_t argument_count;
    symbol_id symbol; /* NO_ID if the callee is not known */
    id_vec exceptions;
    struct object_set objects; /* what the arguments lead to */
    bool passes_resource;      /* as an argument itself */
    bool passes_status;        /* or a truth value that the path has settled */
    bool passes_only_const;    /* to no parameter that could change it */
    bool passes_only_this;     /* no other argument is the resource */
};

static struct value argument(const struct leak_call *call, struct leak_memory *memory, uint32_t index)
{
    const struct gim_node *node = call_argument(call->unit, call->node, index);
    return type_is_aggregate(call->unit, node->type) ? address_of(&call->walk->frame, memory, node)
                                                     : value_of(&call->walk->frame, memory, node);
}

static bool is_method_call(const struct leak_call *call)
{
    return type_resolved(call->unit, call->node->type)->kind == TYPE_METHOD;
}

static bool is_const_parameter(const struct leak_call *call, uint32_t index)
{
    const struct gim_type *pointer =
        type_resolved(call->unit, call_parameter_type(call->unit, call->node, index));
    return type_qualifiers(call->unit, pointer->target) & TYPE_IS_CONST;
}

static bool may_be_status(const struct leak_call *call, struct leak_memory *memory, uint32_t index)
{
    const struct gim_node *node = call_argument(call->unit, call->node, index);
    struct value value = argument(call, memory, index);
    if (value.kind == VALUE_ADDRESS)
        return value.number >= 0 && is_status(cells_get(memory, value.object, value.number));
    return is_status(value) || (value.kind == VALUE_INTEGER && node->op == OP_DECL);
}

static void survey_arguments(struct leak_call *call, struct leak_memory *memory)
{
    call->passes_only_this = is_method_call(call);
    call->passes_only_const = true;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        struct value value = argument(call, memory, i);
        if (value.kind == VALUE_ADDRESS && call->objects.count == LIMIT_LEAK_FACTS)
            memory->phase = PHASE_ABANDONED;
        else if (value.kind == VALUE_ADDRESS)
            objects_add(&call->objects, value.object);
        call->passes_resource |= is_resource(value);
        call->passes_status |= memory->phase == PHASE_HELD && may_be_status(call, memory, i);
        call->passes_only_const &= !is_resource(value) || is_const_parameter(call, i);
        call->passes_only_this &= i == 0 || !is_resource(value);
    }
    cells_close(memory, &call->objects);
}

/* The library refuses a null pointer, but a resource that is held is none. */
static bool needs_null_resource(const struct leak_call *call, uint32_t type)
{
    struct exception_net *net = call->walk->search->net;
    struct library *library = &net->semantics->library;
    return call->passes_resource && !call->passes_only_this && type != ANY_TYPE &&
           symbol_has_role(library, net->linkage, call->symbol, ROLE_STANDARD_FUNCTION) &&
           strcmp(net->types.types.items[type].name, library->failures[FAILURE_NULL_POINTER]) == 0;
}

static void raise_all(const struct leak_call *call, const struct leak_path *path)
{
    VEC_EACH (type, &call->exceptions)
        if (!needs_null_resource(call, *type))
            walk_raise(call->walk, call->node, *type, *path);
}

/* The address of such a member says nothing about the members beside it. */
static bool points_to_number(const struct leak_call *call, uint32_t index)
{
    unsigned kind =
        call->unit->types[type_pointee(call->unit, call_parameter_type(call->unit, call->node, index))].kind;
    return kind == TYPE_INTEGER || kind == TYPE_REAL;
}

/* For a callee that is not walked. A method is taken not to give its own object away. */
static void pass_over(const struct leak_call *call, struct leak_path *path, bool may_keep_addresses)
{
    struct leak_memory *memory = &path->memory;
    cells_forget_integers(memory, &call->objects);
    for (uint32_t i = is_method_call(call); may_keep_addresses && i < call->argument_count; i++) {
        struct value value = argument(call, memory, i);
        if (value.kind == VALUE_ADDRESS && !points_to_number(call, i))
            cells_escape(memory, value);
    }
    raise_all(call, path);
    assign_value(&call->walk->frame, memory, call->result, (struct value){0});
}

static void pass_to_unseen(const struct leak_call *call, struct leak_path *path)
{
    /* What a destructor or handler gives to code out of view, that code is there to release. */
    bool is_cleaning_up =
        path->first_exception.statement && (path->in_flight != NO_ID || path->handled != NO_ID);
    if (is_cleaning_up)
        path->memory.phase = PHASE_SETTLED;
    cells_note_escape(&path->memory, ESCAPE_LENT);
    pass_over(call, path, false);
}

static bool is_system_symbol(const struct linkage *linkage, symbol_id symbol)
{
    return symbol != NO_ID &&
           decl_is_system(&linkage->units[linkage->symbols.items[symbol].unit], symbol_decl(linkage, symbol));
}

static struct leak_memory callee_entry(const struct leak_call *call, struct leak_memory memory,
                                       const struct leak_frame *callee, struct leak_memory *rest)
{
    const struct unit *unit = callee->body->unit;
    const struct gim_node *parameters = function_part(unit, callee->body->decl, FUNCTION_PARAMETERS);
    for (uint32_t i = 0; i < MIN(parameters->operand_count, call->argument_count); i++) {
        decl_id decl = node_operand(unit, parameters, i)->ref;
        struct value address = frame_address(callee, decl);
        store_node(&call->walk->frame, &memory, address, call_argument(call->unit, call->node, i));
        struct value value = cells_get(&memory, address.object, 0);
        if (value.kind == VALUE_INTEGER && !is_status(value) &&
            !type_is_aggregate(unit, unit->decls[decl].type) && !is_flag(callee->body, decl))
            cells_clear(&memory, address, WHOLE_OBJECT);
        else if (value.kind == VALUE_RESOURCE && i == 0 && is_method_call(call))
            cells_store(&memory, address, (struct value){VALUE_PART, 0, 0});
    }
    struct object_set visible = {0};
    for (uint32_t i = 0; i < memory.count; i++)
        if ((memory.facts[i].object & DEPTH_MASK) == callee->depth)
            objects_add(&visible, memory.facts[i].object);
    cells_close(&memory, &visible);
    cells_restrict(&memory, &visible, rest);
    return memory;
}

static const struct walk_result *summary_of(struct leak_search *search, definition_id definition,
                                            leak_source_id source, const struct leak_memory *entry)
{
    uint64_t key =
        identity_mix(identity_mix(cells_hash(entry), map_pair(definition, source)), search->stack.count);
    if (map_get(&search->summary_ids, key) == NO_ID) {
        struct walk_result *summary = g_new(struct walk_result, 1);
        *summary = walk_function(search, definition, source, entry);
        map_set(&search->summary_ids, key, search->summaries.count);
        vec_push(&search->summaries, summary);
    }
    return search->summaries.items[map_get(&search->summary_ids, key)];
}

/* Drops the callee's result, and the addresses of its variables. */
static void forget_frame(struct leak_memory *memory, uint32_t depth)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < memory->count; i++) {
        const struct leak_fact *fact = &memory->facts[i];
        if ((fact->object & DEPTH_MASK) < depth &&
            (fact->value.kind != VALUE_ADDRESS || (fact->value.object & DEPTH_MASK) < depth))
            memory->facts[kept++] = *fact;
    }
    memory->count = kept;
}

static void come_back(const struct leak_call *call, const struct leak_frame *callee, struct leak_path path,
                      const struct leak_path *exit, const struct leak_memory *rest)
{
    path.memory = exit->memory;
    for (uint32_t i = 0; i < rest->count; i++)
        cells_set(&path.memory, rest->facts[i]);
    if (exit->in_flight != NO_ID) {
        forget_frame(&path.memory, callee->depth);
        /* The solution knows which exceptions this call's arguments rule out. */
        if (ids_contain(&call->exceptions, exit->in_flight))
            walk_raise(call->walk, call->node, exit->in_flight, path);
        return;
    }
    if (!path.first_exception.statement)
        path.first_exception = exit->first_exception;
    struct value result = cells_get(&path.memory, frame_result(callee).object, 0);
    if (result.kind == VALUE_INTEGER && path.memory.phase == PHASE_HELD)
        cells_store(&path.memory, frame_result(callee), as_status(result));
    assign_from(&call->walk->frame, &path.memory, call->result, frame_result(callee));
    forget_frame(&path.memory, callee->depth);
    dataflow_fork(&call->walk->flow, &path);
}

static bool is_within(struct leak_walk *walk, enum budget budget, bool fits)
{
    if (!fits)
        walk_spend(walk, budget);
    return fits;
}

static bool can_walk(struct leak_walk *walk, definition_id definition)
{
    const struct leak_search *search = walk->search;
    return definition != NO_ID && !ids_contain(&search->stack, definition) &&
           definition_decl(search->net->linkage, definition)->kind == DECL_FUNCTION &&
           definition_decl(search->net->linkage, definition)->value &&
           is_within(walk, BUDGET_LEAK_CALL_DEPTH, search->stack.count < LIMIT_LEAK_CALL_DEPTH);
}

static bool has_dropped_paths(const struct walk_result *result)
{
    return result->spent_budgets &
           (budget_bit(BUDGET_LEAK_PATHS) | budget_bit(BUDGET_LEAK_FACTS) | budget_bit(BUDGET_LEAK_TESTS));
}

static void walk_callee(const struct leak_call *call, const struct leak_path *path, definition_id definition,
                        leak_source_id source)
{
    struct leak_walk *walk = call->walk;
    struct leak_frame callee = {walk->frame.linkage, search_body(walk->search, definition),
                                walk->frame.depth + 1};
    struct leak_memory rest = {0};
    struct leak_memory entry = callee_entry(call, path->memory, &callee, &rest);
    const struct walk_result *summary = summary_of(walk->search, definition, source, &entry);
    walk->result.spent_budgets |= summary->spent_budgets;
    bool may_settle = source == NO_ID && summary->settled_despite;
    if (may_settle && !path->first_exception.statement)
        walk->result.settled_despite |= summary->settled_despite;
    /* A cleanup that releases on a condition that is not known, such as a reference count, is trusted.
     * So is one that may do so on a path that was dropped. */
    if ((may_settle || has_dropped_paths(summary)) && path->first_exception.statement)
        return;
    VEC_EACH (exit, &summary->exits) {
        struct leak_path back = *exit;
        bool tells_caller = call->result->op != OP_NONE &&
                            cells_get(&exit->memory, frame_result(&callee).object, 0).kind == VALUE_INTEGER;
        if (may_settle && !exit->first_exception.statement && !tells_caller)
            cells_note_escape(&back.memory, ESCAPE_OFFERED);
        come_back(call, &callee, *path, &back, &rest);
    }
}

static void succeed_with(const struct leak_call *call, struct leak_path path, struct value result)
{
    assign_value(&call->walk->frame, &path.memory, call->result, result);
    dataflow_fork(&call->walk->flow, &path);
}

static void acquire(const struct leak_call *call, struct leak_path path)
{
    const struct leak_source *source = &call->walk->search->sources.items[call->walk->source];
    if (source->inner != NO_ID) {
        definition_id callee = call->walk->search->sources.items[source->inner].definition;
        if (can_walk(call->walk, callee))
            walk_callee(call, &path, callee, source->inner);
        return;
    }
    struct value resource = {VALUE_RESOURCE, 0, 0};
    path.memory.phase = PHASE_HELD;
    struct ownership function = search_library(call->walk->search, call->symbol);
    if (!(function.effects & ACQUIRES_THROUGH_ARGUMENT)) {
        succeed_with(call, path, resource);
        return;
    }
    cells_store(&path.memory, argument(call, &path.memory, function.out), resource);
    /* The shortest and the longest length take both sides of any bound. */
    bool is_length = function.effects & RETURNS_LENGTH;
    succeed_with(call, path, as_status((struct value){VALUE_INTEGER, 0, is_length}));
    if (is_length)
        succeed_with(call, path, as_status((struct value){VALUE_INTEGER, 0, INT32_MAX}));
}

/* A `realloc` that fails releases nothing. Code that does not check at once is taken not to care. */
static void fail_to_reallocate(const struct leak_call *call, struct leak_path path)
{
    const struct body *body = call->walk->frame.body;
    struct code_point at = call->walk->flow.at;
    const struct cfg_block *block = &body->cfg.blocks.items[at.block];
    if (call->result->op != OP_DECL || !body_test_count(body, call->result->ref) || block->end != END_IF ||
        at.index + 1 != block->count)
        return;
    assign_value(&call->walk->frame, &path.memory, call->result, (struct value){VALUE_INTEGER, 0, 0});
    dataflow_fork(&call->walk->flow, &path);
}

static void apply_effects(const struct leak_call *call, struct leak_path *path, struct ownership function)
{
    unsigned effects = function.effects;
    struct leak_memory *memory = &path->memory;
    struct value first = argument(call, memory, 0);
    if ((effects & RELEASES_ARGUMENT) && is_resource(argument(call, memory, function.released))) {
        if (effects & ACQUIRES_RESULT)
            fail_to_reallocate(call, *path);
        memory->phase = PHASE_SETTLED;
    }
    for (uint32_t i = 0; (effects & KEEPS_ARGUMENTS) && i < call->argument_count; i++)
        cells_escape(memory, argument(call, memory, i));
    if (effects & ENDS_HANDLER)
        path->handled = NO_ID;
    if (effects & ACQUIRES_THROUGH_ARGUMENT)
        cells_store(memory, argument(call, memory, function.out), (struct value){0});
    pass_over(call, path, false);
    if (effects & COPIES_BYTES) {
        /* Of an unknown length, only the start counts: text must not drag the members after it along. */
        struct value size = argument(call, memory, 2);
        cells_copy(memory, first, argument(call, memory, 1), size.kind == VALUE_INTEGER ? size.number : 1);
    }
    if (effects & RETURNS_FIRST)
        assign_value(&call->walk->frame, memory, call->result, first);
}

/* A guard may be given a pointer variable or a flag before there is a resource. */
static bool passes_flag_variable(const struct leak_call *call)
{
    const struct leak_search *search = call->walk->search;
    for (uint32_t i = 0; i < call->objects.count; i++) {
        leak_object_id object = call->objects.items[i];
        if (object & OBJECT_IS_OUTSIDE)
            continue;
        const struct unit *unit =
            definition_unit(search->net->linkage, search->stack.items[object & DEPTH_MASK]);
        decl_id decl = object >> OBJECT_DECL_SHIFT;
        unsigned kind = decl < unit_count(unit, TABLE_DECLS)
                            ? type_resolved(unit, unit->decls[decl].type)->kind
                            : TYPE_NONE;
        if ((kind == TYPE_POINTER || kind == TYPE_BOOLEAN) && !(unit->decls[decl].flags & DECL_IS_ARTIFICIAL))
            return true;
    }
    return false;
}

/* An owner such as unique_ptr reaches its own pointer through accessors, and std::function its storage
 * through those and placement `new`. */
static bool may_return_slot(const struct leak_call *call, const struct leak_memory *memory)
{
    const struct gim_type *result =
        type_resolved(call->unit, type_resolved(call->unit, call->node->type)->target);
    bool is_accessor = call->argument_count == 1 && result->kind == TYPE_REFERENCE;
    bool gives_storage =
        result->kind == TYPE_POINTER && type_resolved(call->unit, result->target)->kind == TYPE_VOID;
    return memory->phase == PHASE_HELD && call->walk->frame.depth && call->objects.count &&
           (is_accessor || gives_storage);
}

/* How far the library can reach from an argument: to the end of the type that it points to. */
static int32_t argument_extent(const struct leak_call *call, uint32_t index)
{
    type_id type = call_argument(call->unit, call->node, index)->type;
    if (!type_is_aggregate(call->unit, type))
        type = type_pointee(call->unit, call_parameter_type(call->unit, call->node, index));
    const struct gim_type *target = type_resolved(call->unit, type);
    return target->kind == TYPE_STRUCT && target->bits ? (int32_t)MIN(target->bits / 8, WHOLE_OBJECT)
                                                       : WHOLE_OBJECT;
}

/* The user's call to a library method on the holder's other members, such as a string or a map beside it. */
static bool touches_only_neighbours(const struct leak_call *call, struct leak_memory *memory)
{
    const struct body *body = call->walk->frame.body;
    if (call->passes_resource || !is_method_call(call) ||
        !is_system_symbol(call->walk->frame.linkage, call->symbol) ||
        decl_is_system(body->unit, &body->unit->decls[body->decl]))
        return false;
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (cells_has_pointers(memory, argument(call, memory, i), argument_extent(call, i)))
            return false;
    return true;
}

static void pass_over_neighbours(const struct leak_call *call, struct leak_path *path)
{
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (!is_const_parameter(call, i))
            cells_clear(&path->memory, argument(call, &path->memory, i), argument_extent(call, i));
    raise_all(call, path);
    assign_value(&call->walk->frame, &path->memory, call->result, (struct value){0});
}

static void find_targets(const struct leak_call *call, id_vec *targets)
{
    const struct leak_search *search = call->walk->search;
    const struct multimap *by_site = &search->calls.targets_by_site;
    if (call->symbol == NO_ID) {
        MULTIMAP_EACH (at, by_site, map_pair(call->walk->frame.body->definition, call->node->location))
            vec_push(targets, multimap_value(by_site, at));
    } else if (program_definition(search->program, call->symbol) != NO_ID) {
        vec_push(targets, program_definition(search->program, call->symbol));
    }
}

static bool is_member_of_base(const struct linkage *linkage, symbol_id member, symbol_id derived_member)
{
    type_id base = symbol_decl(linkage, member)->subject;
    type_id derived = symbol_decl(linkage, derived_member)->subject;
    return base && derived &&
           class_derives_from(linkage, linkage->symbols.items[derived_member].unit, derived,
                              class_identity(linkage, linkage->symbols.items[member].unit, base));
}

/* The resource's class is known, so a virtual call on it has one target. */
static void keep_final_overrider(const struct leak_call *call, struct leak_memory *memory, id_vec *targets)
{
    const struct linkage *linkage = call->walk->frame.linkage;
    if (!memory->constructor || node_operand(call->unit, call->node, CALL_CALLEE)->op != OP_VIRTUAL ||
        !is_resource(argument(call, memory, 0)))
        return;
    definition_id best = NO_ID;
    VEC_EACH (target, targets) {
        symbol_id method = definition_symbol(linkage, *target);
        if (is_member_of_base(linkage, method, memory->constructor - 1) &&
            (best == NO_ID || is_member_of_base(linkage, definition_symbol(linkage, best), method)))
            best = *target;
    }
    if (best != NO_ID) {
        targets->items[0] = best;
        targets->count = 1;
    }
}

static void note_constructor(const struct leak_call *call, struct leak_memory *memory)
{
    if (!memory->constructor && call->symbol != NO_ID &&
        (symbol_decl(call->walk->frame.linkage, call->symbol)->flags & DECL_IS_CONSTRUCTOR) &&
        argument(call, memory, 0).kind == VALUE_RESOURCE)
        memory->constructor = call->symbol + 1;
}

/* `delete p` with a virtual destructor. If no target is in view, the call's shape has to tell. */
static bool is_virtual_delete(const struct leak_call *call, const id_vec *targets)
{
    const struct linkage *linkage = call->walk->frame.linkage;
    if (node_operand(call->unit, call->node, CALL_CALLEE)->op != OP_VIRTUAL || call->argument_count != 1 ||
        call->result->op != OP_NONE)
        return false;
    VEC_EACH (target, targets)
        if (abi_is(symbol_name(linkage, definition_symbol(linkage, *target)), ABI_DELETING_DESTRUCTOR))
            return true;
    return !targets->count && (call->node->flags & NODE_IS_NOTHROW);
}

static bool call_targets(const struct leak_call *call, struct leak_path *path, const id_vec *targets)
{
    struct leak_search *search = call->walk->search;
    bool is_system = is_system_symbol(search->net->linkage, call->symbol);
    bool passes_holder = cells_holds(&path->memory, &call->objects);
    if (call->passes_resource && is_virtual_delete(call, targets)) {
        path->memory.phase = PHASE_SETTLED;
        return true;
    }
    /* The library's own functions only use what they are given, unless a model says otherwise. */
    if (is_system &&
        (!targets->count || (call->passes_only_this && call->passes_resource && !passes_holder))) {
        pass_over(call, path, false);
        return true;
    }
    /* An object that holds the resource may be passed all over the program. */
    if (call->walk->source != NO_ID)
        search->blocks_in_call = 0;
    bool is_in_view =
        targets->count &&
        is_within(call->walk, BUDGET_LEAK_CALL_TARGETS, targets->count <= LIMIT_LEAK_CALL_TARGETS) &&
        is_within(call->walk, BUDGET_LEAK_CALL_BLOCKS, search->blocks_in_call < LIMIT_LEAK_CALL_BLOCKS);
    VEC_EACH (target, targets)
        is_in_view = is_in_view && can_walk(call->walk, *target);
    if (!is_in_view) {
        if (!call->passes_only_const || passes_holder)
            pass_to_unseen(call, path);
        else
            pass_over(call, path, true);
        return true;
    }
    /* A model stands for the body in the solution, which so has no exceptions inside it. */
    if (call->symbol != NO_ID &&
        model_find(&search->net->semantics->library, search->net->linkage, call->symbol))
        raise_all(call, path);
    VEC_EACH (target, targets)
        walk_callee(call, path, *target, NO_ID);
    return false;
}

/* The standard library is not told whether an allocation failed. */
static bool may_check_status(const struct leak_call *call)
{
    const struct leak_search *search = call->walk->search;
    return call->passes_status && !symbol_has_role(&search->net->semantics->library, search->net->linkage,
                                                   call->symbol, ROLE_STANDARD_FUNCTION);
}

static bool take_call(struct leak_call *call, struct leak_path *path)
{
    struct leak_walk *walk = call->walk;
    if (walk->source != NO_ID && walk->search->sources.items[walk->source].statement == call->node) {
        if (path->memory.phase == PHASE_BEFORE) {
            acquire(call, *path);
        } else if (path->first_exception.statement && !cells_holds(&path->memory, NULL)) {
            /* It is lost, and the loop may never end. */
            walk_leave(walk, *path);
            return false;
        }
    }
    struct ownership function = search_library(walk->search, call->symbol);
    if (function.effects) {
        apply_effects(call, path, function);
        return true;
    }
    if (!call->passes_resource && !cells_holds(&path->memory, &call->objects) && !may_check_status(call) &&
        !passes_flag_variable(call) && !may_return_slot(call, &path->memory)) {
        pass_over(call, path, true);
        return true;
    }
    if (!passes_flag_variable(call) && touches_only_neighbours(call, &path->memory)) {
        pass_over_neighbours(call, path);
        return true;
    }
    note_constructor(call, &path->memory);
    id_vec targets = {0};
    find_targets(call, &targets);
    keep_final_overrider(call, &path->memory, &targets);
    bool goes_on = call_targets(call, path, &targets);
    vec_free(&targets);
    return goes_on;
}

bool step_over_call(struct leak_walk *walk, const struct gim_node *node, struct leak_path *path)
{
    const struct body *body = walk->frame.body;
    const struct gim_node *callee = node_operand(body->unit, node, CALL_CALLEE);
    struct leak_call call = {.walk = walk,
                             .unit = body->unit,
                             .node = node,
                             .result = node_operand(body->unit, node, CALL_RESULT),
                             .argument_count = node->operand_count - CALL_FIRST_ARGUMENT};
    if (callee->op == OP_INTERNAL) {
        assign_value(&walk->frame, &path->memory, call.result, (struct value){0});
        return true;
    }
    decl_id direct = call_direct_callee(body->unit, node);
    struct value pointer =
        direct
            ? (struct value){VALUE_FUNCTION, linkage_symbol(walk->frame.linkage, body->unit_index, direct), 0}
            : value_of(&walk->frame, &path->memory, callee);
    call.symbol = pointer.kind == VALUE_FUNCTION ? pointer.object : NO_ID;
    if (path->handled != NO_ID && !call.argument_count && call_is_throw(body->unit, node))
        vec_push(&call.exceptions, path->handled);
    else
        call_index_exceptions(&walk->search->calls, body->definition, node, &call.exceptions);
    survey_arguments(&call, &path->memory);
    bool goes_on = path->memory.phase == PHASE_ABANDONED || take_call(&call, path);
    vec_free(&call.exceptions);
    return goes_on;
}
