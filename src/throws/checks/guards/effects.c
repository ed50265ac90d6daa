#include "throws/checks/guards/effects.h"

#include <string.h>

enum { DEEPEST_OBJECT = 32 };

static uint32_t unit_index(const struct effects *effects, const struct unit *unit)
{
    return (uint32_t)(unit - effects->program->linkage->units);
}

/* A name that is the same in every unit, and for types that may alias. */
static void append_type(GString *text, const struct unit *unit, uint32_t id)
{
    for (; type_pointee(unit, id); id = type_pointee(unit, id))
        g_string_append_c(text, '*');
    const struct gim_type *type = type_resolved(unit, id);
    if (type->kind == TYPE_STRUCT)
        g_string_append(text, unit_string(unit, type->link_name ? type->link_name : type->name));
    else
        g_string_append_printf(text, "%" G_GUINT64_FORMAT, type->bits);
}

static void add_region(struct effects *effects, const struct unit *unit, type_id type, const char *kind,
                       const char *name, id_vec *regions)
{
    g_autoptr(GString) text = g_string_new(kind);
    g_string_append(text, name);
    g_string_append_c(text, ' ');
    append_type(text, unit, type);
    ids_add(regions, names_intern(&effects->regions, text->str));
}

/* A named slot meets its own name and what goes through pointers; a pointer meets everything of its type. */
static void add_leaf(struct effects *effects, const struct unit *unit, struct memory_slot slot,
                     enum memory_access access, id_vec *regions)
{
    bool is_named = slot.field || slot.variable;
    if (slot.field)
        add_region(effects, unit, slot.type, ".", unit_string(unit, unit->members[slot.field].name), regions);
    else if (unit->decls[slot.variable].kind == DECL_GLOBAL)
        add_region(effects, unit, slot.type, "::", unit_string(unit, unit->decls[slot.variable].name),
                   regions);
    if (access == ACCESS_WRITE || !is_named)
        add_region(effects, unit, slot.type, "any", "", regions);
    if (is_named == (access != ACCESS_WRITE))
        add_region(effects, unit, slot.type, "pointed", "", regions);
}

static void add_parts(struct effects *effects, const struct unit *unit, struct memory_slot slot,
                      enum memory_access access, unsigned depth, id_vec *regions)
{
    const struct gim_type *type = type_resolved(unit, slot.type);
    enum family family = library_family(effects->library, unit, slot.type);
    bool is_record = type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
    if (type->kind == TYPE_ARRAY) {
        add_parts(effects, unit, (struct memory_slot){.type = type->target}, access, depth, regions);
        return;
    }
    bool is_read = access == ACCESS_READ || access == ACCESS_READ_TEXT;
    if (access == ACCESS_READ_TEXT && family == FAMILY_STRING) {
        static const char *const characters[] = {"any 8", "any 16", "any 32"};
        for (size_t i = 0;
             i < (strstr(unit_string(unit, type->link_name), "IcSt") ? 1 : G_N_ELEMENTS(characters)); i++)
            ids_add(regions, names_intern(&effects->regions, characters[i]));
    }
    /* A shared_ptr is read through one base class and changed through another. */
    if (access != ACCESS_WRITE_PAYLOAD && family == FAMILY_POINTER &&
        strstr(unit_string(unit, type->name), "shared_ptr"))
        ids_add(regions, names_intern(&effects->regions, "shared_ptr"));
    if (access != ACCESS_WRITE_PAYLOAD && (!is_record || family_is_opaque(family)))
        add_leaf(effects, unit, slot, access, regions);
    bool has_payload = family == FAMILY_OPTIONAL || family == FAMILY_VARIANT;
    bool is_open = !family_is_opaque(family) || family == FAMILY_OTHER || has_payload;
    if (!is_record || !is_open || depth > DEEPEST_OBJECT || (has_payload && is_read))
        return;
    for (uint32_t id = type->first_member; id < type->first_member + type->member_count; id++) {
        struct memory_slot part = {unit->members[id].type, type->kind == TYPE_UNION ? 0 : id, 0};
        if (unit->members[id].kind == MEMBER_FIELD)
            add_parts(effects, unit, part, has_payload ? ACCESS_WRITE : access, depth + 1, regions);
    }
}

void effects_add_regions(struct effects *effects, const struct unit *unit, struct memory_slot slot,
                         enum memory_access access, id_vec *regions)
{
    add_parts(effects, unit, slot, access, 0, regions);
}

static uint32_t callee_symbol(const struct effects *effects, const struct unit *unit,
                              const struct gim_node *call)
{
    decl_id decl = call_direct_callee(unit, call);
    return decl ? linkage_symbol(effects->program->linkage, unit_index(effects, unit), decl) : NO_ID;
}

static bool has_body(const struct effects *effects, symbol_id symbol)
{
    return symbol != NO_ID && program_definition(effects->program, symbol) != NO_ID;
}

bool effects_writes_argument(struct effects *effects, const struct unit *unit, const struct gim_node *call,
                             uint32_t index)
{
    struct library_callee callee = library_callee(effects->library, unit, call);
    if (callee_only_looks(callee) || !call_may_write_through(unit, call, index))
        return false;
    uint32_t flags = unit->decls[call_direct_callee(unit, call)].flags;
    if (index == 0 && flags & (DECL_IS_CONSTRUCTOR | DECL_IS_DESTRUCTOR))
        return true;
    /* A map copies a key that it is given as an lvalue; one that it moves from shows in its body. */
    if (!callee.is_standard || (callee.action == ACTION_ADD_KEY && index > 0))
        return false;
    return callee.is_leaf || !has_body(effects, callee_symbol(effects, unit, call)) ||
           family_is_opaque(library_family(effects->library, unit, call_argument_pointee(unit, call, index)));
}

enum object_extent { EXTENT_NOTHING, EXTENT_BODY, EXTENT_ANYTHING };

static enum object_extent extent_of(struct effects *effects, const struct unit *unit,
                                    const struct gim_node *call)
{
    struct library_callee callee = library_callee(effects->library, unit, call);
    if (callee.is_leaf || unit->decls[call_direct_callee(unit, call)].flags & DECL_IS_PURE)
        return EXTENT_NOTHING;
    if (has_body(effects, callee_symbol(effects, unit, call)))
        return EXTENT_BODY;
    for (uint32_t i = 0; i < call_argument_count(call); i++)
        if (unit->types[call_argument_pointee(unit, call, i)].kind == TYPE_FUNCTION)
            return EXTENT_ANYTHING;
    return callee.is_standard ? EXTENT_NOTHING : EXTENT_ANYTHING;
}

struct effect_scan {
    struct effects *effects;
    const struct unit *unit;
    uint32_t own_object; /* `this`, if callers answer for what is done to it */
    struct map values;   /* the node that each temporary holds */
    struct summary summary;
};

/* The node that a pointer was computed from. */
static const struct gim_node *origin_of(const struct effect_scan *scan, const struct gim_node *node)
{
    for (unsigned steps = 0; steps < DEEPEST_OBJECT; steps++) {
        uint32_t value = node->op == OP_DECL ? map_get(&scan->values, node->ref) : NO_ID;
        if (value != NO_ID)
            node = &scan->unit->nodes[value];
        else if (node->op == OP_CONVERT)
            node = node_operand(scan->unit, node, 0);
        else
            break;
    }
    return node;
}

static bool points_to_own(const struct effect_scan *scan, const struct gim_node *pointer)
{
    const struct gim_decl *decl = &scan->unit->decls[pointer->ref];
    return pointer->op == OP_DECL && (pointer->ref == scan->own_object || decl->flags & DECL_IS_BY_REFERENCE);
}

static void scan_write(struct effect_scan *scan, const struct gim_node *target)
{
    const struct unit *unit = scan->unit;
    struct memory_slot slot = {0};
    for (unsigned steps = 0; op_table[target->op].role == ROLE_STORAGE || target->op == OP_DECL; steps++) {
        /* A store into a library object changes that object. */
        if (!slot.type || family_is_opaque(library_family(scan->effects->library, unit, target->type)))
            slot = (struct memory_slot){target->type, target->op == OP_FIELD ? target->ref : 0,
                                        target->op == OP_DECL ? target->ref : 0};
        if (target->op == OP_DECL && unit->decls[target->ref].kind != DECL_GLOBAL)
            return;
        if (target->op == OP_DECL || steps > GIM_MAX_DEPTH)
            break;
        bool is_indirect = target->op == OP_MEMORY;
        target = node_operand(unit, target, 0);
        if (is_indirect) {
            target = origin_of(scan, target);
            if (target->op == OP_DECL && points_to_own(scan, target))
                return;
            if (target->op != OP_ADDRESS)
                break;
            target = node_operand(unit, target, 0);
        }
    }
    if (slot.type)
        effects_add_regions(scan->effects, unit, slot, ACCESS_WRITE, &scan->summary.regions);
}

static void scan_call(struct effect_scan *scan, const struct gim_node *call)
{
    const struct unit *unit = scan->unit;
    /* No caller can go on using an object whose life begins or ends here. */
    bool is_lifetime =
        unit->decls[call_direct_callee(unit, call)].flags & (DECL_IS_CONSTRUCTOR | DECL_IS_DESTRUCTOR);
    for (uint32_t i = is_lifetime; i < call_argument_count(call); i++) {
        if (!effects_writes_argument(scan->effects, unit, call, i))
            continue;
        const struct gim_node *pointer = origin_of(scan, call_argument(unit, call, i));
        if (pointer->op == OP_ADDRESS)
            scan_write(scan, node_operand(unit, pointer, 0));
        else if (pointer->op != OP_DECL || !points_to_own(scan, pointer))
            effects_add_regions(scan->effects, unit,
                                (struct memory_slot){.type = call_argument_pointee(unit, call, i)},
                                ACCESS_WRITE, &scan->summary.regions);
    }
    enum object_extent extent = extent_of(scan->effects, unit, call);
    scan->summary.writes_anything |= extent == EXTENT_ANYTHING;
    if (extent == EXTENT_BODY)
        vec_push(&scan->summary.callees, callee_symbol(scan->effects, unit, call));
}

static void scan_function(struct effect_scan *scan, uint32_t function)
{
    const struct unit *unit = scan->unit;
    const struct gim_decl *decl = &unit->decls[function];
    const struct gim_node *first = node_operand(unit, function_part(unit, function, FUNCTION_PARAMETERS), 0);
    bool is_library_method =
        type_resolved(unit, decl->type)->kind == TYPE_METHOD && decl_is_system(unit, decl) &&
        family_is_opaque(library_family(scan->effects->library, unit, type_pointee(unit, first->type)));
    scan->own_object = is_library_method || decl->flags & DECL_IS_CONSTRUCTOR ? first->ref : 0;
    const struct gim_node *statements = function_part(unit, function, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; i < statements->operand_count && !scan->summary.writes_anything; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        const struct gim_node *target = node_operand(unit, statement, 0);
        scan->summary.writes_anything |= statement->op == OP_OPAQUE_STATEMENT;
        if (statement->op == OP_CALL)
            scan_call(scan, statement);
        if (statement->op == OP_CALL || statement->op == OP_ASSIGN)
            scan_write(scan, target);
        if (statement->op == OP_ASSIGN && target->op == OP_DECL &&
            unit->decls[target->ref].kind == DECL_TEMPORARY)
            map_set(&scan->values, target->ref, node_operand_id(unit, statement, 1));
    }
    map_free(&scan->values);
}

static struct summary summary_of(struct effects *effects, symbol_id symbol)
{
    uint32_t id = map_get(&effects->summary_ids, symbol);
    if (id != NO_ID)
        return effects->summaries.items[id];
    const struct linkage *linkage = effects->program->linkage;
    id_vec definitions = {0};
    program_resolve(effects->program, symbol, &definitions);
    struct summary summary = {0};
    VEC_EACH (definition, &definitions) {
        struct effect_scan scan = {effects, definition_unit(linkage, *definition), .summary = summary};
        scan_function(&scan, linkage->definitions.items[*definition].decl);
        summary = scan.summary;
    }
    vec_free(&definitions);
    ids_sort_unique(&summary.callees);
    map_set(&effects->summary_ids, symbol, effects->summaries.count);
    vec_push(&effects->summaries, summary);
    return summary;
}

static bool function_writes(struct effects *effects, symbol_id symbol, uint32_t region)
{
    uint32_t known = map_get(&effects->verdicts, map_pair(symbol, region));
    if (known != NO_ID)
        return known;
    id_vec reached = {0};
    struct map seen = {0};
    vec_push(&reached, symbol);
    bool writes = false;
    for (uint32_t i = 0; i < reached.count && !writes; i++) {
        struct summary summary = summary_of(effects, reached.items[i]);
        writes = summary.writes_anything || ids_contain(&summary.regions, region);
        VEC_EACH (callee, &summary.callees) {
            known = map_get(&effects->verdicts, map_pair(*callee, region));
            writes |= known == true;
            if (known == NO_ID && map_add(&seen, *callee))
                vec_push(&reached, *callee);
        }
    }
    for (uint32_t i = 0; i < (writes ? 1 : reached.count); i++)
        map_set(&effects->verdicts, map_pair(reached.items[i], region), writes);
    vec_free(&reached);
    map_free(&seen);
    return writes;
}

bool effects_call_writes(struct effects *effects, const struct unit *unit, const struct gim_node *call,
                         const id_vec *regions)
{
    enum object_extent extent = extent_of(effects, unit, call);
    for (uint32_t i = 0; extent == EXTENT_BODY && i < regions->count; i++)
        if (function_writes(effects, callee_symbol(effects, unit, call), regions->items[i]))
            return true;
    return extent == EXTENT_ANYTHING;
}

void effects_free(struct effects *effects)
{
    names_free(&effects->regions);
    map_free(&effects->summary_ids);
    VEC_EACH (summary, &effects->summaries) {
        vec_free(&summary->regions);
        vec_free(&summary->callees);
    }
    vec_free(&effects->summaries);
    map_free(&effects->verdicts);
}
