/* Finds the values of holders from their sources, on demand and regardless of the order of statements. */
#include "analysis/memory/invariant_table.h"
#include "graph/link/identity.h"

struct holder_state {
    struct value_range range;
    uint32_t revisions;
    bool is_final;
};

/* One pass over the sources of a holder. */
struct evaluation {
    struct invariants *invariants;
    id_vec *needed; /* if set, holders are only listed, and count as empty */
    struct code_site site;
    struct value_range range;
};

const struct write_index *invariants_index(struct invariants *invariants)
{
    if (!invariants->has_index)
        write_index_build(&invariants->index, &invariants->effects->addresses);
    invariants->has_index = true;
    return &invariants->index;
}

static uint32_t holder_id(struct invariants *invariants, struct value_holder holder)
{
    uint32_t id = map_intern(&invariants->holder_ids, identity_mix(2U * holder.kind + holder.is_followed,
                                                                   map_pair(holder.scope, holder.name)));
    if (id == invariants->holders.count)
        vec_push(&invariants->holders, holder);
    return id;
}

static struct value_range range_of_holder(struct evaluation *pass, struct value_holder holder)
{
    uint32_t id = holder_id(pass->invariants, holder);
    if (!pass->needed)
        return ((const struct holder_state *)summaries_get(&pass->invariants->ranges, id))->range;
    vec_push(pass->needed, id);
    return (struct value_range){0};
}

static struct value_range evaluate(struct evaluation *pass, const struct gim_node *node, bool is_followed);

/* Whether pointers of these types read the same numbers from the same bits. Characters may be any object. */
static bool point_alike(struct regions *regions, const struct unit *unit, type_id pointer,
                        const struct unit *other_unit, type_id other)
{
    type_id a = pointee_of(unit, pointer), b = pointee_of(other_unit, other);
    if (!a || !b || !type_has_range(unit, a) || region_kind_of(regions, unit, a) == KIND_CHARACTER)
        return false;
    struct value_range first = range_of_type(unit, a), second = range_of_type(other_unit, b);
    return region_kind_of(regions, unit, a) == region_kind_of(regions, other_unit, b) &&
           first.low == second.low && first.high == second.high;
}

static struct value_range evaluate_load(struct evaluation *pass, const struct gim_node *lvalue,
                                        bool is_followed)
{
    struct regions *regions = pass->invariants->regions;
    const struct unit *unit = pass->site.unit;
    const struct gim_node *array = lvalue_array(regions, unit, lvalue),
                          *pointer = node_operand(unit, array, 0);
    struct region region = region_of_lvalue(regions, unit, lvalue);
    struct value_range limits =
        range_of_type(unit, is_followed ? pointee_of(unit, pointee_item(unit, lvalue->type)) : lvalue->type);
    bool is_plain = (lvalue->op == OP_DECL || region_subject(regions, unit, lvalue) == lvalue) &&
                    !(lvalue->flags & NODE_IS_VOLATILE) &&
                    !(type_qualifiers(unit, lvalue->type) & TYPE_IS_VOLATILE);
    if (!is_plain)
        return limits;
    if (region.owner >= FIRST_NAMED_OWNER)
        return range_within(range_of_holder(pass, (struct value_holder){HOLDER_REGION, is_followed,
                                                                        region.kind, region.owner}),
                            &limits);
    if (region.owner == OWNER_LOCAL)
        return range_within(range_of_holder(pass, (struct value_holder){HOLDER_VARIABLE, is_followed,
                                                                        pass->site.definition, array->ref}),
                            &limits);
    bool is_typed = array->op == OP_MEMORY && !(array->flags & NODE_IS_UNTYPED) &&
                    pointee_item(unit, pointee_of(unit, pointer->type)) == pointee_item(unit, array->type) &&
                    point_alike(regions, unit, pointer->type, unit, pointer->type);
    return is_typed && !is_followed ? range_within(evaluate(pass, pointer, true), &limits) : limits;
}

static struct value_range evaluate_address(struct evaluation *pass, const struct gim_node *lvalue)
{
    struct invariants *invariants = pass->invariants;
    const struct unit *unit = pass->site.unit;
    const struct gim_node *root = lvalue_root(invariants->regions, unit, lvalue);
    const struct gim_decl *decl = &unit->decls[root->op == OP_DECL ? root->ref : 0];
    bool is_start = root == lvalue || (lvalue->op == OP_INDEX && node_operand(unit, lvalue, 0) == root &&
                                       node_operand(unit, lvalue, 1)->op == OP_INTEGER &&
                                       !node_integer(unit, node_operand(unit, lvalue, 1)));
    if (root->op == OP_STRING && is_start)
        return range_of_constant(&invariants->values,
                                 (struct possible_value){POSSIBLE_LITERAL, 0,
                                                         node_integer(unit, node_operand(unit, root, 0)),
                                                         unit_string(unit, root->ref), unit, root});
    /* A null pointer converts to that of a base class at its start unchecked. */
    if (root->op == OP_MEMORY &&
        (lvalue->op != OP_FIELD || unit->members[lvalue->ref].flags & MEMBER_IS_ARTIFICIAL)) {
        struct value_range pointer = evaluate(pass, node_operand(unit, root, 0), false);
        return pointer.form == RANGE_EMPTY ? pointer
               : pointer.low > 0           ? range_of_address()
                                           : range_of_anything();
    }
    if (decl->flags & DECL_IS_WEAK && !(decl->flags & DECL_IS_DEFINED))
        return range_of_anything();
    if (decl->kind != DECL_FUNCTION)
        return range_of_address();
    symbol_id symbol =
        linkage_symbol(invariants->linkage, (unit_id)(unit - invariants->linkage->units), root->ref);
    return range_of_constant(&invariants->values,
                             (struct possible_value){POSSIBLE_FUNCTION, .function = symbol});
}

static struct value_range evaluate_call(struct evaluation *pass, const struct gim_node *call,
                                        bool is_followed)
{
    struct callee_table *callees = &pass->invariants->effects->callees;
    struct callee_list list = {0};
    struct value_range range = {0}, one;
    callees_of_call(callees, pass->site, call, &list);
    VEC_EACH (body, &list.bodies) {
        uint32_t passed = callees_returned_parameter(callees, *body);
        const struct gim_node *argument = call_argument(pass->site.unit, call, passed == NO_ID ? 0 : passed);
        bool is_passed = passed != NO_ID && pointee_of(pass->site.unit, argument->type) &&
                         (!is_followed ||
                          point_alike(pass->invariants->regions, pass->site.unit, argument->type,
                                      pass->site.unit, type_resolved(pass->site.unit, call->type)->target));
        one = is_passed ? evaluate(pass, argument, is_followed)
                        : range_of_holder(pass, (struct value_holder){HOLDER_RESULT, is_followed, *body, 0});
        range_join(&range, &one);
    }
    if (list.set != NO_ID) {
        one = range_of_holder(pass, (struct value_holder){HOLDER_SET_RESULT, is_followed, list.set, 0});
        range_join(&range, &one);
    }
    VEC_EACH (external, &list.externals) {
        /* An allocator that may throw does not return null. */
        bool is_block = external->traits & EXTERNAL_FRESH && !(call->flags & NODE_IS_NOTHROW) &&
                        pass->site.unit->header->language == LANGUAGE_CXX;
        one = is_block && !is_followed ? range_of_address() : range_of_anything();
        range_join(&range, &one);
    }
    callee_list_free(&list);
    return range;
}

static struct value_range evaluate_items(struct evaluation *pass, const struct gim_node *aggregate,
                                         bool is_followed)
{
    const struct unit *unit = pass->site.unit;
    struct value_range range = {0};
    if (!is_followed && !aggregate_fills_array(unit, aggregate))
        range = range_of_integer(&pass->invariants->values, 0);
    for (uint32_t i = 0; i < aggregate->operand_count; i++) {
        struct value_range item =
            evaluate(pass, node_operand(unit, node_operand(unit, aggregate, i), 0), is_followed);
        range_join(&range, &item);
    }
    return range;
}

/* What the pointer points to. */
static struct value_range evaluate_target(struct evaluation *pass, const struct gim_node *node)
{
    const struct unit *unit = pass->site.unit;
    const struct gim_node *first = node_operand(unit, node, 0);
    if (node->op == OP_INTEGER && !node_integer(unit, node))
        return (struct value_range){0};
    if (node->op == OP_ADDRESS &&
        pointee_item(unit, first->type) == pointee_item(unit, pointee_of(unit, node->type)))
        return evaluate(pass, first, false);
    bool keeps_target = (node->op == OP_CONVERT || node->op == OP_POINTER_ADD) &&
                        point_alike(pass->invariants->regions, unit, node->type, unit, first->type);
    return keeps_target ? evaluate(pass, first, true) : range_of_anything();
}

static struct value_range evaluate(struct evaluation *pass, const struct gim_node *node, bool is_followed)
{
    const struct unit *unit = pass->site.unit;
    struct value_list *values = &pass->invariants->values;
    enum gim_role role = op_table[node->op].role;
    type_id type = node->op == OP_CALL ? type_resolved(unit, node->type)->target : node->type;
    if (!type_has_range(unit, type))
        return range_of_anything();
    struct value_range limits = range_of_type(unit, type);
    if (!is_followed && type_resolved(unit, type)->kind == TYPE_REFERENCE && node->op != OP_INTEGER)
        return range_of_address();
    if (node->op == OP_DECL || role == ROLE_STORAGE)
        return evaluate_load(pass, node, is_followed);
    if (node->op == OP_AGGREGATE)
        return evaluate_items(pass, node, is_followed);
    if (node->op == OP_CALL)
        return is_followed ? evaluate_call(pass, node, true)
                           : range_within(evaluate_call(pass, node, false), &limits);
    if (is_followed)
        return evaluate_target(pass, node);
    if (node->op == OP_INTEGER)
        return range_of_integer(values, limits.low < 0 ? (wide_integer)node_integer(unit, node)
                                                       : (wide_integer)(uint64_t)node_integer(unit, node));
    if (node->op == OP_ADDRESS)
        return range_within(evaluate_address(pass, node_operand(unit, node, 0)), &limits);
    if (role != ROLE_UNARY && role != ROLE_BINARY && role != ROLE_COMPARE && node->op != OP_SELECT)
        return limits;
    uint32_t first = node->op == OP_SELECT;
    struct value_range a = evaluate(pass, node_operand(unit, node, first), false);
    struct value_range b = evaluate(pass, node_operand(unit, node, first + 1), false);
    if (node->op == OP_SELECT) {
        range_join(&a, &b);
        return a;
    }
    return type_has_range(unit, node_operand(unit, node, 0)->type)
               ? range_of_operation(values, unit, node, &a, &b)
               : limits;
}

static void add_anything(struct evaluation *pass)
{
    pass->range = range_of_anything();
}

static bool is_anything(const struct value_range *range)
{
    struct value_range anything = range_of_anything();
    return range->form == RANGE_ONLY && range->low <= anything.low && range->high >= anything.high;
}

/* A value of some function goes into a holder whose type is of `unit`. */
static void add_source(struct evaluation *pass, struct value_holder holder, struct caller at,
                       const struct gim_node *value, const struct unit *unit, type_id type)
{
    struct invariants *invariants = pass->invariants;
    pass->site =
        (struct code_site){at.function, definition_unit(invariants->linkage, at.function), at.position};
    const struct unit *own = pass->site.unit;
    type_id given = value->op == OP_CALL ? type_resolved(own, value->type)->target : value->type;
    if (is_anything(&pass->range))
        return;
    if (holder.is_followed &&
        !point_alike(invariants->regions, unit, pointee_item(unit, type), own, pointee_item(own, given))) {
        add_anything(pass);
        return;
    }
    struct value_range range = evaluate(pass, value, holder.is_followed);
    struct value_range limits =
        range_of_type(unit, holder.is_followed ? pointee_of(unit, pointee_item(unit, type)) : type);
    if (!holder.is_followed)
        range = range_as_type(&invariants->values, range, unit, type);
    range_join(&pass->range, &range);
    /* Then no other source need be followed. */
    if (range.form == RANGE_ONLY && range.low <= limits.low && range.high >= limits.high)
        add_anything(pass);
}

static void add_stores(struct evaluation *pass, struct value_holder holder)
{
    struct invariants *invariants = pass->invariants;
    const struct write_index *index = &invariants->index;
    struct region region = {holder.scope, holder.name, 0};
    bool is_zeroed = region_set_overlaps(invariants->regions, index->zeroed, region);
    if (is_zeroed && !holder.is_followed)
        pass->range = range_of_integer(&invariants->values, 0);
    if (region_set_overlaps(invariants->regions, index->opaque, region) ||
        (!is_zeroed && multimap_first(&index->by_owner, region.owner) == NO_ID))
        add_anything(pass);
    MULTIMAP_EACH (at, &index->by_owner, region.owner) {
        const struct write_site *site = &index->sites.items[multimap_value(&index->by_owner, at)];
        const struct unit *unit = definition_unit(invariants->linkage, site->writer.definition);
        if (site->value)
            add_source(pass, holder, (struct caller){site->writer.definition, site->writer.position},
                       &unit->nodes[site->value], unit, site->type);
        else
            add_anything(pass);
    }
}

static void add_arguments_of(struct evaluation *pass, struct value_holder holder,
                             const struct multimap *calls, uint32_t key)
{
    const struct linkage *linkage = pass->invariants->linkage;
    const struct unit *unit = definition_unit(linkage, holder.scope);
    type_id type = node_operand(unit, site_parameters(linkage, holder.scope), holder.name)->type;
    MULTIMAP_EACH (at, calls, key) {
        struct caller caller = pass->invariants->index.calls.items[multimap_value(calls, at)];
        const struct unit *own = definition_unit(linkage, caller.function);
        const struct gim_node *call =
            node_operand(own, site_statements(linkage, caller.function), caller.position);
        add_source(pass, holder, caller, call_argument(own, call, holder.name), unit, type);
    }
}

static void add_arguments(struct evaluation *pass, struct value_holder holder)
{
    const struct write_index *index = &pass->invariants->index;
    const struct unit *unit = definition_unit(pass->invariants->linkage, holder.scope);
    const struct gim_decl *function = definition_decl(pass->invariants->linkage, holder.scope);
    if (holder.name == 0 && type_resolved(unit, function->type)->kind == TYPE_METHOD && !holder.is_followed) {
        pass->range = range_of_address();
        return;
    }
    if (map_get(&index->open_functions, holder.scope) != NO_ID ||
        (multimap_first(&index->by_callee, holder.scope) == NO_ID &&
         multimap_first(&index->sets_of_callee, holder.scope) == NO_ID))
        add_anything(pass);
    add_arguments_of(pass, holder, &index->by_callee, holder.scope);
    MULTIMAP_EACH (at, &index->sets_of_callee, holder.scope)
        add_arguments_of(pass, holder, &index->by_set, multimap_value(&index->sets_of_callee, at));
}

/* Lists the assignments to a function's variables. False if it may write them in other ways. */
static bool read_function(struct invariants *invariants, definition_id function)
{
    if (map_get(&invariants->read_functions, function) != NO_ID)
        return map_get(&invariants->read_functions, function);
    const struct unit *unit = definition_unit(invariants->linkage, function);
    const struct gim_node *statements = site_statements(invariants->linkage, function);
    bool is_plain =
        unit->header->language != LANGUAGE_FORTRAN && callees_reach(&invariants->effects->callees, function);
    for (uint32_t position = 0; position < statements->operand_count; position++) {
        const struct gim_node *statement = node_operand(unit, statements, position);
        is_plain &= statement->op != OP_OPAQUE_STATEMENT;
        if (statement->op != OP_ASSIGN && statement->op != OP_CALL)
            continue;
        const struct gim_node *array =
            lvalue_array(invariants->regions, unit, node_operand(unit, statement, 0));
        if (array->op == OP_DECL)
            multimap_add(&invariants->assignments, map_pair(function, array->ref), position);
    }
    map_set(&invariants->read_functions, function, is_plain);
    return is_plain;
}

static void add_assignments(struct evaluation *pass, struct value_holder holder)
{
    struct invariants *invariants = pass->invariants;
    const struct linkage *linkage = invariants->linkage;
    const struct unit *unit = definition_unit(linkage, holder.scope);
    const struct gim_decl *variable = &unit->decls[holder.name];
    uint64_t key = map_pair(holder.scope, holder.name);
    if (definition_decl(linkage, holder.scope)->kind != DECL_FUNCTION ||
        !read_function(invariants, holder.scope) ||
        map_get(&invariants->index.written_locals,
                map_pair((uint32_t)(unit - linkage->units), holder.name)) != NO_ID) {
        add_anything(pass);
        return;
    }
    const struct gim_node *parameters = site_parameters(linkage, holder.scope);
    bool has_source = multimap_first(&invariants->assignments, key) != NO_ID;
    for (uint32_t i = 0; variable->kind == DECL_PARAMETER && i < parameters->operand_count; i++)
        if (node_operand(unit, parameters, i)->ref == holder.name) {
            pass->range = range_of_holder(
                pass, (struct value_holder){HOLDER_PARAMETER, holder.is_followed, holder.scope, i});
            has_source = true;
        }
    if (!has_source)
        add_anything(pass);
    MULTIMAP_EACH (at, &invariants->assignments, key) {
        uint32_t position = multimap_value(&invariants->assignments, at);
        const struct gim_node *statement =
            node_operand(unit, site_statements(linkage, holder.scope), position);
        const struct gim_node *target = node_operand(unit, statement, 0);
        if (target->op != OP_DECL && region_subject(invariants->regions, unit, target) != target)
            add_anything(pass);
        add_source(pass, holder, (struct caller){holder.scope, position},
                   statement->op == OP_CALL ? statement : node_operand(unit, statement, 1), unit,
                   variable->type);
    }
}

static void add_returns(struct evaluation *pass, struct value_holder holder)
{
    const struct linkage *linkage = pass->invariants->linkage;
    const struct unit *unit = definition_unit(linkage, holder.scope);
    const struct gim_node *statements = site_statements(linkage, holder.scope);
    type_id type = type_resolved(unit, definition_decl(linkage, holder.scope)->type)->target;
    for (uint32_t position = 0; position < statements->operand_count; position++) {
        const struct gim_node *statement = node_operand(unit, statements, position);
        if (statement->op == OP_RETURN)
            add_source(pass, holder, (struct caller){holder.scope, position},
                       node_operand(unit, statement, 0), unit, type);
    }
}

static void add_results(struct evaluation *pass, struct value_holder holder)
{
    const id_vec *bodies = callees_of_target_set(&pass->invariants->effects->callees, holder.scope);
    VEC_EACH (body, bodies) {
        struct value_range range =
            range_of_holder(pass, (struct value_holder){HOLDER_RESULT, holder.is_followed, *body, 0});
        range_join(&pass->range, &range);
    }
}

static struct value_range evaluate_holder(struct invariants *invariants, uint32_t id, id_vec *needed)
{
    struct value_holder holder = invariants->holders.items[id];
    struct evaluation pass = {invariants, .needed = needed};
    switch (holder.kind) {
    case HOLDER_REGION: add_stores(&pass, holder); break;
    case HOLDER_VARIABLE: add_assignments(&pass, holder); break;
    case HOLDER_PARAMETER: add_arguments(&pass, holder); break;
    case HOLDER_RESULT: add_returns(&pass, holder); break;
    case HOLDER_SET_RESULT: add_results(&pass, holder); break;
    }
    return pass.range;
}

static void survey(struct summaries *table, uint32_t id, void *summary, id_vec *needed)
{
    struct invariants *invariants = table->context;
    struct holder_state *state = summary;
    if (id == LIMIT_VALUE_HOLDERS)
        budget_spent(invariants->effects->monitor, BUDGET_VALUE_HOLDERS,
                     callees_first_function(&invariants->effects->callees));
    struct value_range range =
        id < LIMIT_VALUE_HOLDERS ? evaluate_holder(invariants, id, needed) : range_of_anything();
    needed->count = is_anything(&range) ? 0 : needed->count;
    if (!needed->count)
        *state = (struct holder_state){range, .is_final = true};
}

/* A cycle that can grow without end passes through more than temporaries, as a rule. They give in later, so
 * that the remainder in `n = (n + 1) % 100` keeps its bound. */
static uint32_t patience(const struct invariants *invariants, struct value_holder holder)
{
    bool is_temporary =
        holder.kind == HOLDER_VARIABLE &&
        definition_unit(invariants->linkage, holder.scope)->decls[holder.name].kind == DECL_TEMPORARY;
    return is_temporary ? 4 * LIMIT_RANGE_REVISIONS : LIMIT_RANGE_REVISIONS;
}

static bool revise(struct summaries *table, uint32_t id, void *summary, G_GNUC_UNUSED const id_vec *needed)
{
    struct invariants *invariants = table->context;
    struct holder_state *state = summary;
    if (state->is_final)
        return false;
    struct value_range before = state->range, range = evaluate_holder(invariants, id, NULL);
    if (!range_join(&state->range, &range))
        return false;
    if (before.form == RANGE_ONLY && ++state->revisions > patience(invariants, invariants->holders.items[id]))
        range_widen(&state->range, &before);
    return true;
}

struct invariants *invariants_new(struct effect_table *effects)
{
    static const struct summary_rules rules = {sizeof(struct holder_state), survey, revise, NULL};
    struct invariants *invariants = g_new(struct invariants, 1);
    *invariants = (struct invariants){effects, effects->linkage, effects->regions,
                                      .ranges = {.rules = &rules, .context = invariants}};
    return invariants;
}

void invariants_free(struct invariants *invariants)
{
    if (!invariants)
        return;
    struct map *maps[] = {&invariants->holder_ids, &invariants->read_functions, &invariants->writer_ids,
                          &invariants->constancy_ids, &invariants->answer_ids};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    write_index_free(&invariants->index);
    vec_free(&invariants->holders);
    summaries_free(&invariants->ranges);
    value_list_free(&invariants->values);
    multimap_free(&invariants->assignments);
    vec_free(&invariants->writers);
    vec_free(&invariants->constancies);
    vec_free(&invariants->answers);
    arena_free(&invariants->arena);
    g_free(invariants);
}

/* Its sources are settled, so one more pass over them takes back some of what widening added. */
static struct possible_values solve(struct invariants *invariants, uint32_t id, struct value_range limits)
{
    const struct holder_state *state = summaries_get(&invariants->ranges, id);
    struct value_range range =
        range_within(state->is_final ? state->range : evaluate_holder(invariants, id, NULL), &limits);
    if (range.form == RANGE_EMPTY ||
        (range.form == RANGE_ONLY && range.low == limits.low && range.high == limits.high))
        return (struct possible_values){0};
    struct possible_value *items = arena_new(&invariants->arena, struct possible_value, range.count);
    for (uint32_t i = 0; i < range.count; i++)
        items[i] = invariants->values.values.items[range.items[i]];
    return (struct possible_values){true, range.low, range.high, range.count, items};
}

static struct possible_values answer(struct invariants *invariants, struct value_holder holder,
                                     struct value_range limits)
{
    if (!invariants_index(invariants)->is_complete)
        return (struct possible_values){0};
    uint32_t id = holder_id(invariants, holder), index = map_intern(&invariants->answer_ids, id);
    if (index == invariants->answers.count)
        vec_push(&invariants->answers, solve(invariants, id, limits));
    return invariants->answers.items[index];
}

struct possible_values invariant_of_region(struct invariants *invariants, struct region region)
{
    const struct write_index *index = invariants_index(invariants);
    struct value_holder holder = {HOLDER_REGION, false, region.kind, region.owner};
    if (region.owner < FIRST_NAMED_OWNER || region.kind == KIND_NONE ||
        region_kind_is_summarised(invariants->regions, region.kind))
        return (struct possible_values){0};
    uint32_t known = map_get(&invariants->answer_ids, holder_id(invariants, holder));
    if (known != NO_ID)
        return invariants->answers.items[known];
    /* Fields of several types may share an owner, so the limits are those of all its stores. */
    struct value_range limits = {0};
    MULTIMAP_EACH (at, &index->by_owner, region.owner) {
        const struct write_site *site = &index->sites.items[multimap_value(&index->by_owner, at)];
        struct value_range own =
            range_of_type(definition_unit(invariants->linkage, site->writer.definition), site->type);
        range_join(&limits, &own);
    }
    return answer(invariants, holder, limits.form == RANGE_EMPTY ? range_of_anything() : limits);
}

struct possible_values invariant_of_parameter(struct invariants *invariants, definition_id function,
                                              uint32_t index)
{
    const struct unit *unit = definition_unit(invariants->linkage, function);
    const struct gim_node *parameter =
        node_operand(unit, site_parameters(invariants->linkage, function), index);
    if (!type_has_range(unit, parameter->type))
        return (struct possible_values){0};
    return answer(invariants, (struct value_holder){HOLDER_PARAMETER, false, function, index},
                  range_of_type(unit, parameter->type));
}

struct possible_values invariant_of_result(struct invariants *invariants, definition_id function)
{
    const struct unit *unit = definition_unit(invariants->linkage, function);
    type_id type = type_resolved(unit, definition_decl(invariants->linkage, function)->type)->target;
    if (!type_has_range(unit, type))
        return (struct possible_values){0};
    return answer(invariants, (struct value_holder){HOLDER_RESULT, false, function, 0},
                  range_of_type(unit, type));
}
