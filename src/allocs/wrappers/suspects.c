/* Lists the functions that take a `sizeof` and yield a pointer, yet are not taken for allocators. */
#include "allocs/analysis.h"
#include "graph/link/identity.h"

static bool mentions_sizeof(const struct unit *unit, const struct gim_node *node)
{
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (mentions_sizeof(unit, node_operand(unit, node, i)))
            return true;
    return node->op == OP_SIZEOF;
}

static bool points_to(const struct unit *unit, type_id pointer, enum gim_type_kind kind)
{
    return type_pointee(unit, pointer) && unit->types[type_pointee(unit, pointer)].kind == kind;
}

/* The `void **` argument, or NO_ID. */
static uint32_t out_argument(const struct unit *unit, const struct gim_node *call)
{
    for (uint32_t i = 0; i + CALL_FIRST_ARGUMENT < call->operand_count; i++)
        if (points_to(unit, type_pointee(unit, call_argument(unit, call, i)->type), TYPE_VOID))
            return i;
    return NO_ID;
}

/* The last argument that is the size of something other than characters, or NO_ID. Variables are followed
 * only for an untyped pointer, which keeps this cheap. */
static uint32_t sized_argument(struct evaluator *evaluator, const struct allocs_call *call, bool is_untyped)
{
    const struct unit *unit = call->caller->unit;
    struct size_frame frame = frame_of(call->caller);
    for (uint32_t i = MIN(call->node->operand_count - CALL_FIRST_ARGUMENT, MOST_PARAMETERS); i-- > 0;) {
        const struct gim_node *argument = call_argument(unit, call->node, i);
        if (type_resolved(unit, argument->type)->kind != TYPE_INTEGER ||
            !(is_untyped || mentions_sizeof(unit, argument)))
            continue;
        evaluate_begin(evaluator);
        struct size size = evaluate(evaluator, &frame, argument, call->position);
        bool is_offset = size.count == 1 && size.terms[0].offset >= 0;
        if (size.tag != TAG_NONE && size.has_sized_source && !is_offset)
            return i;
    }
    return NO_ID;
}

static const char *declaring_line(struct code *code, const char *name, const struct allocs_call *call,
                                  uint32_t size, uint32_t out)
{
    const struct unit *unit = call->caller->unit;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "allocator %s", name);
    /* A count goes before a lone sizeof, as in calloc. */
    const struct gim_node *each = call_argument(unit, call->node, size);
    const struct gim_node *count = size ? call_argument(unit, call->node, size - 1) : NULL;
    if (count && without_conversions(unit, each)->op == OP_SIZEOF && !mentions_sizeof(unit, count) &&
        c_type_of(&code->types, unit, count->type) == c_type_of(&code->types, unit, each->type))
        g_string_append_printf(line, " size %u", size);
    g_string_append_printf(line, " size %u", size + 1);
    if (out < MOST_PARAMETERS)
        g_string_append_printf(line, " out %u", out + 1);
    return arena_string(&code->arena, line->str);
}

/* Both maps go by place, since a function in a header is in many units. */
static void consider(struct allocs_analysis *analysis, const struct allocs_call *call, struct map *ids,
                     struct map *counted)
{
    struct code *code = &analysis->code;
    const struct unit *unit = call->caller->unit;
    type_id result = node_operand(unit, call->node, CALL_RESULT)->type;
    uint32_t out = type_pointee(unit, result) ? NO_ID : out_argument(unit, call->node);
    const char *name;
    if (call->callee_count != 1 || (!type_pointee(unit, result) && out == NO_ID) ||
        call_allocator(analysis, call, &name))
        return;
    const struct allocs_callee *callee = &code->callees.items[call->first_callee];
    unit_id home = code->linkage->symbols.items[callee->symbol].unit;
    const struct gim_decl *decl = symbol_decl(code->linkage, callee->symbol);
    name = unit_string(&code->linkage->units[home], decl->name);
    if (call_has_role(code, unit, call->node, ROLE_FILLS_BYTES) ||
        call_has_role(code, unit, call->node, ROLE_SEARCHES_BLOCK))
        return;
    uint32_t size =
        sized_argument(&analysis->evaluator, call, out != NO_ID || points_to(unit, result, TYPE_VOID));
    struct location from = linkage_location(code->linkage, call->caller->unit_index, call->node->location);
    if (size == NO_ID || !map_add(counted, identity_mix_location(class_identity_of_name(name), from)))
        return;
    const struct function *body = callee->function;
    struct location location = body ? definition_location(code->linkage, body->definition)
                                    : linkage_location(code->linkage, home, decl->location);
    uint64_t key = identity_mix_location(class_identity_of_name(name), location);
    if (map_get(ids, key) == NO_ID) {
        const char *reason = !body           ? "its body is not among the inputs"
                             : body->refusal ? body->refusal
                                             : "it hands back no block from a known allocator";
        map_set(ids, key, analysis->suspects.count);
        vec_push(&analysis->suspects,
                 (struct suspect){location, name, reason, declaring_line(code, name, call, size, out), 0});
    }
    analysis->suspects.items[map_get(ids, key)].calls++;
}

static int compare_suspects(const void *left, const void *right)
{
    const struct suspect *a = left;
    const struct suspect *b = right;
    if (a->calls != b->calls)
        return a->calls > b->calls ? -1 : 1;
    int order = location_compare(&a->location, &b->location);
    return order ? order : strcmp(a->function, b->function);
}

void find_suspects(struct allocs_analysis *analysis)
{
    struct map ids = {0}, counted = {0};
    VEC_EACH (call, &analysis->code.calls)
        if (!decl_is_system(call->caller->unit, &call->caller->unit->decls[call->caller->decl]))
            consider(analysis, call, &ids, &counted);
    map_free(&ids);
    map_free(&counted);
    vec_sort(&analysis->suspects, compare_suspects);
}
