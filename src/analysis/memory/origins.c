/* Follows pointers through the expressions and assignments of one function. */
#include "analysis/memory/origins.h"

#include "analysis/access.h"

static struct traced_variable *variable_of(struct effect_frame *frame, uint64_t key)
{
    uint32_t id = map_intern(&frame->variable_ids, key);
    if (id == frame->variables.count)
        vec_push(&frame->variables, (struct traced_variable){0});
    return &frame->variables.items[id];
}

static origin_set home_of(struct effect_frame *frame, uint64_t key)
{
    struct traced_variable *variable = variable_of(frame, key);
    if (!variable->home)
        variable->home = ORIGIN_OWN + frame->home_count++ % (ORIGIN_COUNT - ORIGIN_OWN);
    return ORIGIN_BIT(variable->home);
}

origin_set frame_fresh(struct effect_frame *frame)
{
    return home_of(frame, map_pair(1, frame->site.position));
}

/* What was there before the function ran. */
static origin_set first_contents(origin_set from)
{
    origin_set arguments = ORIGIN_BIT(ORIGIN_BEHIND) - 1;
    return (from & arguments) << ORIGIN_BEHIND | (from & CALLERS_ORIGINS & ~arguments);
}

/* What is stored elsewhere has escaped, so it needs no name when it comes back. */
origin_set frame_load(struct effect_frame *frame, origin_set from)
{
    origin_set found = first_contents(from);
    frame->loaded |= from & ~ELSEWHERE;
    ORIGIN_EACH(origin, from & ~ELSEWHERE)
    found |= frame->contents[origin];
    return found;
}

origin_set frame_behind(struct effect_frame *frame, origin_set from)
{
    origin_set found = frame_load(frame, from);
    for (origin_set done = from; found & ~done;) {
        origin_set next = found & ~done;
        done |= next;
        found |= frame_load(frame, next);
    }
    return found;
}

void frame_store(struct effect_frame *frame, origin_set into, origin_set stored)
{
    ORIGIN_EACH(origin, into)
    {
        frame->is_stale |= stored & ~frame->contents[origin] && frame->loaded & ORIGIN_BIT(origin);
        frame->contents[origin] |= stored;
    }
}

void frame_write(struct effect_frame *frame, origin_set where, region_set regions)
{
    ORIGIN_EACH(origin, regions == REGIONS_NONE ? 0 : where & CALLERS_ORIGINS)
    if (!frame->written[origin].count || vec_last(&frame->written[origin]) != regions)
        vec_push(&frame->written[origin], regions);
}

void frame_overwrite(struct effect_frame *frame, struct traced_value pointer, type_id pointee)
{
    frame->overwritten |= pointer.same;
    frame_write(frame, pointer.origins, pointer.target);
    if (pointer.origins & CALLERS_ORIGINS && pointee_is_record(frame->regions, frame->site.unit, pointee))
        frame_write(frame, pointer.origins,
                    region_set_of_object(frame->regions, frame->site.unit, pointee, OWNER_ANY));
}

bool type_may_hold_pointers(struct regions *regions, const struct unit *unit, type_id type)
{
    if (!type_is_aggregate(unit, type))
        return pointee_of(unit, type) || type_resolved(unit, type)->kind == TYPE_VOID;
    region_set set = region_set_of_object(regions, unit, type, OWNER_ANY);
    return region_set_overlaps(regions, set, (struct region){KIND_POINTER, OWNER_ANY, 0}) ||
           region_set_overlaps(regions, set, (struct region){KIND_CHARACTER, OWNER_ANY, 0}) ||
           region_set_has_summarised(regions, set);
}

region_set frame_stray_target(struct effect_frame *frame, type_id pointee)
{
    if (!pointee || pointee_is_record(frame->regions, frame->site.unit, pointee))
        return REGIONS_NONE;
    return addresses_stray(&frame->table->addresses, pointee_kind(frame->regions, frame->site.unit, pointee));
}

/* A pointer becomes one to leaves of a kind. What it was known to point to of other kinds may have been
 * storage for any such leaf. */
static struct traced_value narrow(struct effect_frame *frame, struct traced_value value, region_kind kind)
{
    region_set kept = region_set_of_kind(frame->regions, value.target, kind);
    bool is_lost = kept != value.target || kept == REGIONS_ALL;
    ORIGIN_EACH(argument, value.same)
    if (frame->argument_kinds[argument] != kind) {
        value.same &= ~(1U << argument);
        is_lost = true;
    }
    region_set any =
        is_lost ? region_set_of(frame->regions, (struct region){kind, OWNER_ANY, 0}) : REGIONS_NONE;
    value.target = kept == REGIONS_ALL ? any : region_set_union(frame->regions, kept, any);
    return value;
}

struct traced_value frame_convert(struct effect_frame *frame, struct traced_value value, type_id from,
                                  type_id to)
{
    const struct unit *unit = frame->site.unit;
    struct regions *regions = frame->regions;
    if (!from || !to || !value.origins || pointee_item(unit, from) == pointee_item(unit, to))
        return value;
    if (pointee_is_record(regions, unit, from))
        value.target =
            region_set_union(regions, value.target, region_set_of_object(regions, unit, from, OWNER_ANY));
    region_kind kind = region_kind_of(regions, unit, to);
    return kind == KIND_NONE || kind == KIND_CHARACTER ? value : narrow(frame, value, kind);
}

static struct traced_value value_as(struct effect_frame *frame, const struct gim_node *node, type_id pointee)
{
    return frame_convert(frame, frame_value(frame, node), pointee_of(frame->site.unit, node->type), pointee);
}

static origin_set origins_of_root(struct effect_frame *frame, const struct gim_node *root)
{
    const struct unit *unit = frame->site.unit;
    if (root->op == OP_MEMORY)
        return frame_value(frame, node_operand(unit, root, 0)).origins;
    if (root->op != OP_DECL)
        return root->op == OP_STRING ? 0 : ELSEWHERE;
    unsigned kind = unit->decls[root->ref].kind;
    if (kind == DECL_FUNCTION || kind == DECL_LABEL)
        return 0;
    return kind == DECL_GLOBAL || kind == DECL_CONSTANT || kind == DECL_SYNONYM ? ELSEWHERE
                                                                                : home_of(frame, root->ref);
}

/* A pointer to the subject of an lvalue. */
static struct traced_value address_of(struct effect_frame *frame, const struct gim_node *lvalue)
{
    const struct unit *unit = frame->site.unit;
    const struct gim_node *array = lvalue_array(frame->regions, unit, lvalue);
    if (array->op == OP_MEMORY)
        return value_as(frame, node_operand(unit, array, 0), array->type);
    return (struct traced_value){
        origins_of_root(frame, lvalue_root(frame->regions, frame->site.unit, array)),
        region_set_of(frame->regions, region_of_lvalue(frame->regions, unit, lvalue)), 0};
}

static bool is_result_by_reference(const struct unit *unit, const struct gim_node *variable)
{
    return unit->decls[variable->ref].kind == DECL_RETURNED &&
           unit->decls[variable->ref].flags & DECL_IS_BY_REFERENCE;
}

static struct traced_value load(struct effect_frame *frame, const struct gim_node *lvalue)
{
    const struct unit *unit = frame->site.unit;
    const struct gim_node *root = lvalue_root(frame->regions, frame->site.unit, lvalue);
    struct traced_value value = {0};
    if (root->op == OP_DECL && is_result_by_reference(unit, root))
        return (struct traced_value){home_of(frame, root->ref), REGIONS_NONE, 0};
    if (variable_is_register(unit, root)) {
        struct traced_variable *variable = variable_of(frame, root->ref);
        variable->is_read = true;
        if (root == lvalue)
            return variable->value;
        value.origins = variable->value.origins;
    } else {
        value.origins = frame_load(frame, origins_of_root(frame, root));
    }
    value.target = frame_stray_target(frame, pointee_of(unit, lvalue->type));
    return value;
}

struct traced_value frame_value(struct effect_frame *frame, const struct gim_node *node)
{
    const struct unit *unit = frame->site.unit;
    const struct gim_node *first = node_operand(unit, node, 0);
    type_id pointee = pointee_of(unit, node->type);
    if (node->op == OP_INTEGER || node->op == OP_NONE || node->op == OP_STRING ||
        op_table[node->op].role == ROLE_COMPARE || node->op == OP_POINTER_DIFF)
        return (struct traced_value){0};
    if (node->op == OP_ADDRESS)
        return address_of(frame, first);
    if (node->op == OP_DECL || (op_table[node->op].role == ROLE_STORAGE && node->op != OP_VIEW))
        return pointee || type_may_hold_pointers(frame->regions, unit, node->type) ? load(frame, node)
                                                                                   : (struct traced_value){0};
    if (pointee && (node->op == OP_CONVERT || node->op == OP_POINTER_ADD) && pointee_of(unit, first->type))
        return value_as(frame, first, pointee);
    origin_set origins = 0;
    for (uint32_t i = 0; i < node->operand_count; i++)
        origins |= frame_value(frame, node_operand(unit, node, i)).origins;
    if (node->op == OP_AGGREGATE || node->op == OP_ELEMENT)
        return (struct traced_value){origins, REGIONS_NONE, 0};
    /* An address that becomes a number is lost, and a number may be any that was lost. */
    frame_store(frame, ELSEWHERE, origins);
    return pointee || type_is_aggregate(unit, node->type)
               ? (struct traced_value){ELSEWHERE, frame_stray_target(frame, pointee), 0}
               : (struct traced_value){0};
}

bool traced_value_join(struct regions *regions, struct traced_value *into, struct traced_value value)
{
    struct traced_value before = *into;
    *into = (struct traced_value){before.origins | value.origins,
                                  region_set_union(regions, before.target, value.target),
                                  before.same | value.same};
    return into->origins != before.origins || into->target != before.target || into->same != before.same;
}

static void write_lvalue(struct effect_frame *frame, const struct gim_node *lvalue, origin_set origins)
{
    const struct unit *unit = frame->site.unit;
    struct regions *regions = frame->regions;
    const struct gim_node *array = lvalue_array(regions, unit, lvalue);
    if (!(origins & CALLERS_ORIGINS))
        return;
    if (array->op == OP_MEMORY && array->flags & NODE_IS_UNTYPED) {
        const struct gim_node *pointer = node_operand(unit, array, 0);
        frame_overwrite(frame, frame_value(frame, pointer), pointee_of(unit, pointer->type));
    }
    if (pointee_is_record(regions, unit, array->type))
        frame_write(frame, origins, region_set_of_object(regions, unit, array->type, OWNER_ANY));
    if (array->op != OP_MEMORY)
        frame_write(frame, origins, region_set_of(regions, region_of_lvalue(regions, unit, lvalue)));
    else if (!pointee_is_record(regions, unit, array->type))
        frame_overwrite(frame, address_of(frame, lvalue), 0);
}

static void assign(struct effect_frame *frame, const struct gim_node *target, struct traced_value value)
{
    const struct gim_node *root = lvalue_root(frame->regions, frame->site.unit, target);
    if (!variable_is_register(frame->site.unit, root)) {
        origin_set origins = origins_of_root(frame, root);
        frame_store(frame, origins, value.origins);
        write_lvalue(frame, target, origins);
    } else if (value.origins) {
        struct traced_variable *variable = variable_of(frame, root->ref);
        value = root == target ? value : (struct traced_value){value.origins, REGIONS_NONE, 0};
        frame->is_stale |= traced_value_join(frame->regions, &variable->value, value) && variable->is_read;
    }
}

struct traced_value frame_parameter(struct effect_frame *frame, uint32_t index, type_id type)
{
    const struct unit *unit = frame->site.unit;
    type_id pointee = pointee_of(unit, type);
    struct traced_value value = {0};
    if (type_may_hold_pointers(frame->regions, unit, type))
        value.origins = index < TRACKED_ARGUMENTS ? ORIGIN_BIT(ORIGIN_ARGUMENT + index) : ELSEWHERE;
    if (pointee && index < TRACKED_ARGUMENTS) {
        value.same = 1U << index;
        frame->argument_kinds[index] = region_kind_of(frame->regions, unit, pointee);
    } else if (pointee && !pointee_is_record(frame->regions, unit, pointee)) {
        value.target = addresses_any(&frame->table->addresses, pointee_kind(frame->regions, unit, pointee));
    }
    return value;
}

void frame_bind_parameters(struct effect_frame *frame)
{
    const struct gim_node *parameters = site_parameters(frame->table->linkage, frame->site.definition);
    for (uint32_t i = 0; i < parameters->operand_count; i++) {
        const struct gim_node *parameter = node_operand(frame->site.unit, parameters, i);
        assign(frame, parameter, frame_parameter(frame, i, parameter->type));
    }
}

static void run_return(struct effect_frame *frame, const struct gim_node *returned)
{
    const struct unit *unit = frame->site.unit;
    type_id type =
        type_resolved(unit, definition_decl(frame->table->linkage, frame->site.definition)->type)->target;
    struct traced_value value = value_as(frame, returned, pointee_of(unit, type));
    if (type_is_aggregate(unit, type) && pointee_of(unit, returned->type))
        value = (struct traced_value){frame_load(frame, value.origins), REGIONS_NONE, 0};
    traced_value_join(frame->regions, &frame->result, value);
}

static void run_call(struct effect_frame *frame, const struct gim_node *call)
{
    const struct unit *unit = frame->site.unit;
    uint32_t count = call->operand_count - CALL_FIRST_ARGUMENT;
    struct traced_argument few[TRACKED_ARGUMENTS];
    g_autofree struct traced_argument *many =
        count > TRACKED_ARGUMENTS ? g_new(struct traced_argument, count) : NULL;
    struct traced_argument *arguments = many ? many : few;
    for (uint32_t i = 0; i < count; i++) {
        type_id pointee = external_pointee(unit, call, i);
        arguments[i] =
            (struct traced_argument){value_as(frame, call_argument(unit, call, i), pointee), pointee};
    }
    struct traced_value result = frame_call(frame, call, arguments);
    const struct gim_node *target = node_operand(unit, call, CALL_RESULT);
    if (target->op != OP_NONE)
        assign(frame, target,
               frame_convert(frame, result, pointee_of(unit, type_resolved(unit, call->type)->target),
                             pointee_of(unit, target->type)));
}

static void run_statement(struct effect_frame *frame, const struct gim_node *statement)
{
    const struct unit *unit = frame->site.unit;
    const struct gim_node *first = node_operand(unit, statement, 0);
    if (statement->op == OP_ASSIGN)
        assign(frame, first,
               value_as(frame, node_operand(unit, statement, 1), pointee_of(unit, first->type)));
    else if (statement->op == OP_CALL)
        run_call(frame, statement);
    else if (statement->op == OP_RETURN)
        run_return(frame, first);
    else if (statement->op == OP_OPAQUE_STATEMENT)
        frame_write(frame, ELSEWHERE, REGIONS_ALL);
}

/* Whoever can reach one of the function's own objects may put pointers in it. */
static void share_escaped(struct effect_frame *frame)
{
    ORIGIN_EACH(origin, CALLERS_ORIGINS)
    {
        origin_set own = frame->contents[origin] & ~CALLERS_ORIGINS;
        for (origin_set done = 0; own & ~done;) {
            origin_set next = own & ~done;
            done = own;
            ORIGIN_EACH(object, next)
            own |= frame->contents[object] & ~CALLERS_ORIGINS;
        }
        frame_store(frame, own, first_contents(ORIGIN_BIT(origin)));
    }
}

void frame_run_body(struct effect_frame *frame)
{
    const struct unit *unit = frame->site.unit;
    const struct gim_node *statements = site_statements(frame->table->linkage, frame->site.definition);
    do {
        frame->is_stale = false;
        frame->loaded = 0;
        VEC_EACH (variable, &frame->variables)
            variable->is_read = false;
        for (frame->site.position = 0; frame->site.position < statements->operand_count;
             frame->site.position++)
            run_statement(frame, node_operand(unit, statements, frame->site.position));
        share_escaped(frame);
    } while (frame->is_stale);
}

static uint32_t as_summary(origin_set origins)
{
    return (uint32_t)((origins & CALLERS_ORIGINS) |
                      (origins & ~CALLERS_ORIGINS ? ORIGIN_BIT(ORIGIN_OWN) : 0));
}

struct write_summary frame_finish(struct effect_frame *frame)
{
    struct write_summary summary = {
        .result = frame->result, .overwritten = frame->overwritten, .synchronises = frame->synchronises};
    summary.result.origins = as_summary(frame->result.origins);
    origin_set surviving = frame->result.origins;
    ORIGIN_EACH(origin, CALLERS_ORIGINS)
    {
        summary.written[origin] = region_set_union_all(frame->regions, &frame->written[origin]);
        summary.stored[origin] = as_summary(frame->contents[origin] & ~first_contents(ORIGIN_BIT(origin)));
        surviving |= frame->contents[origin];
        vec_free(&frame->written[origin]);
    }
    surviving &= ~CALLERS_ORIGINS;
    ORIGIN_EACH(origin, (surviving | frame_behind(frame, surviving)) & ~CALLERS_ORIGINS)
    summary.stored[ORIGIN_OWN] |= as_summary(frame->contents[origin]);
    map_free(&frame->variable_ids);
    vec_free(&frame->variables);
    callee_list_free(&frame->callees);
    return summary;
}
