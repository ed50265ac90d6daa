/* What a call does to its caller's frame: by the callee's summary, or by an external function's traits. */
#include "analysis/memory/origins.h"

struct traced_call {
    struct effect_frame *frame;
    const struct unit *unit;
    const struct gim_node *node;
    const struct traced_argument *arguments;
    uint32_t count;
};

static origin_set in_caller(const struct traced_call *call, origin_set origins)
{
    origin_set found = origins & ELSEWHERE;
    ORIGIN_EACH(origin, origins & (ELSEWHERE - 1))
    {
        uint32_t index = origin % TRACKED_ARGUMENTS;
        origin_set own = index < call->count ? call->arguments[index].value.origins : ELSEWHERE;
        found |= origin < ORIGIN_BEHIND ? own : frame_behind(call->frame, own);
    }
    return found | (origins & ORIGIN_BIT(ORIGIN_OWN) ? frame_fresh(call->frame) : 0);
}

static void let_escape(const struct traced_call *call, uint32_t first)
{
    for (uint32_t i = first; i < call->count; i++)
        frame_store(call->frame, ELSEWHERE, call->arguments[i].value.origins);
}

/* With what its type says of its target, since the result's type may differ. */
static struct traced_value returned_argument(const struct traced_call *call, uint32_t index)
{
    return frame_convert(call->frame, call->arguments[index].value, call->arguments[index].pointee,
                         pointee_of(call->unit, type_resolved(call->unit, call->node->type)->target));
}

static struct traced_value apply(const struct traced_call *call, const struct write_summary *summary)
{
    struct effect_frame *frame = call->frame;
    for (enum origin origin = 0; origin <= ORIGIN_OWN; origin++)
        if (summary->stored[origin])
            frame_store(frame, in_caller(call, ORIGIN_BIT(origin)), in_caller(call, summary->stored[origin]));
    for (enum origin origin = 0; origin < ORIGIN_OWN; origin++)
        if (summary->written[origin] != REGIONS_NONE)
            frame_write(frame, in_caller(call, ORIGIN_BIT(origin)), summary->written[origin]);
    frame->synchronises |= summary->synchronises;
    struct traced_value result = {in_caller(call, summary->result.origins), summary->result.target, 0};
    for (uint32_t i = 0; i < MIN(call->count, TRACKED_ARGUMENTS); i++) {
        if (summary->overwritten & 1U << i)
            frame_overwrite(frame, call->arguments[i].value, call->arguments[i].pointee);
        if (summary->result.same & 1U << i)
            traced_value_join(frame->regions, &result, returned_argument(call, i));
    }
    return result;
}

/* Its arguments come from code out of view. */
static void apply_callback(struct effect_frame *frame, uint32_t id)
{
    const struct write_summary *summary = write_summary_of(frame->table, id);
    apply(&(struct traced_call){frame, frame->site.unit, NULL, NULL, 0}, summary);
    if (summary->overwritten)
        frame_write(frame, ELSEWHERE, effects_on_parameters(frame->table, id, summary->overwritten));
}

static void write_library_state(struct effect_frame *frame, region_kind kind)
{
    frame_write(frame, ELSEWHERE, region_set_of(frame->regions, (struct region){kind, OWNER_LIBRARY, 0}));
}

/* What an object of a library's class owns, such as the buffer of a stream or the characters of a string. */
static region_set library_parts(struct effect_table *table, const struct unit *unit, type_id class)
{
    uint64_t key = map_pair((uint32_t)(unit - table->linkage->units), type_resolved_id(unit, class));
    if (map_get(&table->library_parts, key) == NO_ID) {
        struct pointee_walk walk = {.stays_in_library = !type_is_summarised(table->regions, unit, class)};
        pointee_walk(&walk, table->regions, unit, class);
        for (uint32_t i = 0; type_is_summarised(table->regions, unit, class) && i < walk.pointers.count; i++)
            vec_push(&walk.objects, region_set_of_object(table->regions, unit, walk.pointers.items[i].pointee,
                                                         OWNER_ELEMENT));
        map_set(&table->library_parts, key, region_set_union_all(table->regions, &walk.objects));
        pointee_walk_free(&walk);
    }
    return map_get(&table->library_parts, key);
}

static void write_behind(const struct traced_call *call, struct traced_argument argument)
{
    struct effect_frame *frame = call->frame;
    struct pointee_walk walk = {0};
    origin_set behind = frame_behind(frame, argument.value.origins) | ELSEWHERE;
    pointee_walk(&walk, frame->regions, call->unit, argument.pointee);
    VEC_EACH (object, &walk.objects)
        frame_write(frame, behind, *object);
    VEC_EACH (pointer, &walk.pointers)
        frame_write(frame, behind, frame_stray_target(frame, pointer->pointee));
    frame_write(frame, behind, addresses_stray(&frame->table->addresses, KIND_CHARACTER));
    pointee_walk_free(&walk);
}

static bool is_changeable_record(const struct traced_call *call, type_id pointee)
{
    return pointee && !pointee_is_const(call->unit, pointee) &&
           pointee_is_record(call->frame->regions, call->unit, pointee);
}

static origin_set copied_pointers(const struct traced_call *call)
{
    struct regions *regions = call->frame->regions;
    type_id source = pointee_of(call->unit, call_argument(call->unit, call->node, 1)->type);
    bool has_pointers = source && (region_kind_of(regions, call->unit, source) == KIND_CHARACTER ||
                                   type_may_hold_pointers(regions, call->unit, source));
    return has_pointers ? frame_load(call->frame, call->arguments[1].value.origins) : 0;
}

/* A library may link the objects that it is given, and may give back any argument through a pointer. */
static void store_in_argument(const struct traced_call *call, struct external external, uint32_t index)
{
    struct effect_frame *frame = call->frame;
    struct traced_argument into = call->arguments[index];
    bool is_pointer = pointee_of(call->unit, into.pointee),
         is_record = is_changeable_record(call, into.pointee);
    bool is_container = type_is_summarised(frame->regions, call->unit, into.pointee) &&
                        !class_has_role(frame->table->library, call->unit, into.pointee, ROLE_TEXT);
    origin_set stored = 0;
    for (uint32_t i = 0; i < call->count; i++) {
        origin_set other = call->arguments[i].value.origins;
        if (i != index && (is_pointer || is_container ||
                           (is_record && is_changeable_record(call, call->arguments[i].pointee))))
            stored |= other | frame_behind(frame, other);
        else if (i != index && is_record &&
                 pointee_item(call->unit, call->arguments[i].pointee) ==
                     pointee_item(call->unit, into.pointee))
            stored |= frame_load(frame, other);
    }
    if (external.traits & EXTERNAL_COPIES)
        stored = copied_pointers(call);
    else if (!(external.traits & (EXTERNAL_STANDARD | EXTERNAL_FILLS)) &&
             type_may_hold_pointers(frame->regions, call->unit, into.pointee))
        stored |= ELSEWHERE;
    bool is_deep = external.traits & EXTERNAL_STANDARD && (is_record || is_container);
    frame_store(frame, into.value.origins | (is_deep ? frame_behind(frame, into.value.origins) : 0), stored);
}

/* A stream may work in the user's own characters, and a `FILE` may also say where they are and how many. */
static void write_lent_buffers(const struct traced_call *call, type_id stream)
{
    struct effect_table *table = call->frame->table;
    callees_hidden(&table->callees, HIDDEN_OVERRIDES);
    if (!table->callees.lends_buffers)
        return;
    bool is_file = class_has_role(table->library, call->unit, stream, ROLE_LIBRARY_STATE);
    if (!is_file && !class_inherits_role(table->library, call->unit, stream, ROLE_STREAM_BASE) &&
        !class_inherits_role(table->library, call->unit, stream, ROLE_OVERRIDDEN))
        return;
    const region_kind kinds[] = {KIND_CHARACTER, KIND_POINTER, KIND_LONG, KIND_INT};
    for (size_t i = 0; i < (is_file ? G_N_ELEMENTS(kinds) : 1); i++)
        frame_write(call->frame, ELSEWHERE, addresses_any(&table->addresses, kinds[i]));
}

static void write_argument(const struct traced_call *call, struct external external, uint32_t index)
{
    struct effect_frame *frame = call->frame;
    struct traced_argument argument = call->arguments[index];
    bool is_record = pointee_is_record(frame->regions, call->unit, argument.pointee);
    const struct gim_type *type = type_resolved(call->unit, argument.pointee);
    write_lent_buffers(call, argument.pointee);
    /* An empty base shares its address with the rest of the object. */
    if (is_record && !(type->flags & TYPE_IS_INCOMPLETE) &&
        region_set_of_object(frame->regions, call->unit, argument.pointee, OWNER_ANY) == REGIONS_NONE)
        return;
    frame_overwrite(frame, argument.value, argument.pointee);
    store_in_argument(call, external, index);
    if (external.traits & EXTERNAL_STANDARD && type->kind == TYPE_STRUCT)
        frame_write(frame, frame_behind(frame, argument.value.origins),
                    library_parts(frame->table, call->unit, argument.pointee));
}

static struct traced_value external_result(const struct traced_call *call, struct external external)
{
    struct effect_frame *frame = call->frame;
    const struct unit *unit = call->unit;
    type_id type = type_resolved(unit, call->node->type)->target;
    type = type ? type : node_operand(unit, call->node, CALL_RESULT)->type;
    type_id pointee = pointee_of(unit, type);
    if (type_resolved(unit, type)->kind == TYPE_VOID || !type_may_hold_pointers(frame->regions, unit, type) ||
        class_has_role(frame->table->library, unit, type, ROLE_TEXT))
        return (struct traced_value){0};
    if (external.traits & EXTERNAL_FRESH)
        return (struct traced_value){frame_fresh(frame), frame_stray_target(frame, pointee), 0};
    bool is_method = external.traits & EXTERNAL_STANDARD && call->count &&
                     type_resolved(unit, call->arguments[0].pointee)->kind == TYPE_STRUCT;
    bool is_chained = is_method && type_resolved(unit, type)->kind == TYPE_REFERENCE &&
                      type_resolved_id(unit, pointee) == type_resolved_id(unit, call->arguments[0].pointee);
    if (call->count && (is_chained || external.traits & EXTERNAL_RETURNS_FIRST))
        return returned_argument(call, 0);
    struct traced_value result = {is_method ? 0 : ELSEWHERE, frame_stray_target(frame, pointee), 0};
    for (uint32_t i = 0; i < call->count; i++) {
        struct traced_argument argument = call->arguments[i];
        result.origins |= argument.value.origins | frame_behind(frame, argument.value.origins);
        if (pointee && argument.pointee && !is_method &&
            region_kind_of(frame->regions, unit, argument.pointee) ==
                region_kind_of(frame->regions, unit, pointee))
            traced_value_join(frame->regions, &result, returned_argument(call, i));
    }
    /* It may be a buffer that each call fills anew. */
    if (pointee && !(external.traits & (EXTERNAL_STANDARD | EXTERNAL_WRITES_NOTHING | EXTERNAL_KEEPS_ERRNO)))
        frame_write(frame, ELSEWHERE, region_set_of_object(frame->regions, unit, pointee, OWNER_LIBRARY));
    return result;
}

/* Neither the guard of a static variable nor a count of references publishes other data. */
static bool synchronises(const struct traced_call *call, struct external external)
{
    if (!(external.traits & EXTERNAL_ATOMIC))
        return external.traits & EXTERNAL_SYNCHRONISES;
    const struct effect_frame *frame = call->frame;
    const struct gim_decl *object =
        &call->unit->decls[node_addressed_decl(call->unit, call_argument(call->unit, call->node, 0))];
    return !(object->kind == DECL_GLOBAL && object->flags & DECL_IS_ARTIFICIAL) &&
           !function_has_role(frame->table->library, call->unit,
                              frame->table->linkage->definitions.items[frame->site.definition].decl,
                              ROLE_COUNTS_REFERENCES);
}

static void list_callbacks(struct effect_table *table, const struct unit *unit, const struct gim_node *call,
                           struct external external, id_vec *ids)
{
    if (!(external.traits & EXTERNAL_DEFERS))
        callees_of_callbacks(&table->callees, unit, call, external, ids);
    if (external.traits & EXTERNAL_UNKNOWN)
        vec_push(ids, summary_id_of_hidden(table, HIDDEN_UNKNOWN));
    if (external.traits & EXTERNAL_ENDS_CATCH)
        vec_push(ids, summary_id_of_hidden(table, HIDDEN_EXCEPTIONS));
    if (external_calls_overrides(&table->callees, external, unit, call))
        vec_push(ids, summary_id_of_hidden(table, HIDDEN_OVERRIDES));
}

static void write_out_of_view(const struct traced_call *call, struct external external)
{
    struct effect_frame *frame = call->frame;
    if (external.traits & EXTERNAL_ANYTHING)
        frame_write(frame, ELSEWHERE, REGIONS_ALL);
    if (external.traits & EXTERNAL_UNKNOWN)
        frame_write(frame, ELSEWHERE, addresses_with_fate(&frame->table->addresses, ADDRESS_ESCAPED));
    if (!(external.traits & (EXTERNAL_WRITES_NOTHING | EXTERNAL_KEEPS_ERRNO)))
        write_library_state(frame, KIND_INT);
    for (region_kind kind = KIND_CHARACTER; kind < FIRST_OTHER_KIND; kind++)
        if (external.traits & (EXTERNAL_UNKNOWN | EXTERNAL_SETS_GLOBALS))
            write_library_state(frame, kind);
}

static struct traced_value apply_external(const struct traced_call *call, struct external external)
{
    struct effect_frame *frame = call->frame;
    id_vec callbacks = {0};
    list_callbacks(frame->table, call->unit, call->node, external, &callbacks);
    VEC_EACH (id, &callbacks)
        apply_callback(frame, *id);
    if (callbacks.count || external.traits & (EXTERNAL_UNKNOWN | EXTERNAL_ANYTHING | EXTERNAL_HANDS_ON))
        let_escape(call, 0);
    vec_free(&callbacks);
    bool is_synchronising = synchronises(call, external);
    frame->synchronises |= is_synchronising                     ? SYNCHRONISES_SURELY
                           : external.traits & EXTERNAL_UNKNOWN ? SYNCHRONISES_MAYBE
                                                                : 0;
    /* An atomic pointer is read and written as a number. */
    if (is_synchronising && external.traits & EXTERNAL_ATOMIC && call->count)
        frame_store(frame, ELSEWHERE, frame_load(frame, call->arguments[0].value.origins));
    write_out_of_view(call, external);
    for (uint32_t i = 0; i < call->count; i++) {
        if (external_writes_argument(external, call->unit, call->node, i))
            write_argument(call, external, i);
        if (external.traits & EXTERNAL_WRITES_BEHIND && call->arguments[i].pointee)
            write_behind(call, call->arguments[i]);
    }
    return external_result(call, external);
}

struct traced_value frame_call(struct effect_frame *frame, const struct gim_node *node,
                               const struct traced_argument *arguments)
{
    struct effect_table *table = frame->table;
    struct traced_call call = {frame, frame->site.unit, node, arguments,
                               node->operand_count - CALL_FIRST_ARGUMENT};
    struct callee_list *list = &frame->callees;
    struct traced_value result = {0};
    callees_of_call(&table->callees, frame->site, node, list);
    if (list->set != NO_ID)
        vec_push(&list->bodies, summary_id_of_set(table, list->set));
    VEC_EACH (id, &list->bodies)
        traced_value_join(frame->regions, &result, apply(&call, write_summary_of(table, *id)));
    if (list->bodies.count)
        let_escape(&call, MIN(type_resolved(call.unit, node->type)->member_count, TRACKED_ARGUMENTS));
    /* _FORTIFY_SOURCE gives `printf` a body, which does not name its extras. */
    if (list->bodies.count &&
        function_has_role(table->library, call.unit, call_direct_callee(call.unit, node), ROLE_READS_EXTRAS))
        for (uint32_t i = type_resolved(call.unit, node->type)->member_count; i < call.count; i++)
            if (external_writes_argument((struct external){NO_ID, EXTERNAL_READS_EXTRAS}, call.unit, node, i))
                frame_overwrite(frame, arguments[i].value, arguments[i].pointee);
    VEC_EACH (external, &list->externals)
        traced_value_join(frame->regions, &result, apply_external(&call, *external));
    return result;
}

void call_list_summaries(struct effect_table *table, struct code_site site, const struct gim_node *call,
                         struct callee_list *scratch, id_vec *ids)
{
    callees_of_call(&table->callees, site, call, scratch);
    if (scratch->set != NO_ID)
        vec_push(ids, summary_id_of_set(table, scratch->set));
    VEC_EACH (body, &scratch->bodies)
        vec_push(ids, *body);
    VEC_EACH (external, &scratch->externals)
        list_callbacks(table, site.unit, call, *external, ids);
}
