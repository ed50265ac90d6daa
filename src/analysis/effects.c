#include "analysis/effects.h"

#include <assert.h>

/* The first region, which meets every other. */
enum { ALL_MEMORY };

struct effect_summary {
    id_vec regions; /* that it writes, ascending */
};

static unit_id unit_index(const struct effects *effects, const struct unit *unit)
{
    return (unit_id)(unit - effects->program->linkage->units);
}

/* A name that is the same in every unit, and for types that may alias. */
static void append_type(GString *text, const struct unit *unit, type_id id)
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
        for (size_t i = 0; i < (class_has_role(effects->library, unit, slot.type, ROLE_NARROW_TEXT)
                                    ? 1
                                    : G_N_ELEMENTS(characters));
             i++)
            ids_add(regions, names_intern(&effects->regions, characters[i]));
    }
    /* A shared pointer is read through one base class and changed through another. */
    if (access != ACCESS_WRITE_PAYLOAD && family == FAMILY_POINTER &&
        class_has_role(effects->library, unit, slot.type, ROLE_SHARED_OWNER))
        ids_add(regions, names_intern(&effects->regions, "shared owner"));
    if (access != ACCESS_WRITE_PAYLOAD && (!is_record || family_is_opaque(family)))
        add_leaf(effects, unit, slot, access, regions);
    bool has_payload = family == FAMILY_OPTIONAL || family == FAMILY_VARIANT;
    bool is_open = !family_is_opaque(family) || family == FAMILY_OTHER || has_payload;
    if (!is_record || !is_open || (has_payload && is_read))
        return;
    if (depth > LIMIT_OBJECT_DEPTH) {
        ids_add(regions, ALL_MEMORY);
        return;
    }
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
    ids_sort_unique(regions);
}

bool regions_are_all(const id_vec *regions)
{
    return regions->count && regions->items[0] == ALL_MEMORY;
}

bool regions_meet(const id_vec *a, const id_vec *b)
{
    if (regions_are_all(a) || regions_are_all(b))
        return a->count && b->count;
    for (uint32_t i = 0, j = 0; i < a->count && j < b->count; a->items[i] < b->items[j] ? i++ : j++)
        if (a->items[i] == b->items[j])
            return true;
    return false;
}

static symbol_id callee_symbol(const struct effects *effects, const struct unit *unit,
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
    decl_id own_object; /* `this`, if callers answer for what is done to it */
    struct map values;  /* the origin of what each temporary holds */
    id_vec *regions, *callees;
    bool writes_anything;
};

/* The node that a pointer was computed from. */
static const struct gim_node *origin_of(const struct effect_scan *scan, const struct gim_node *node)
{
    while (node->op == OP_CONVERT)
        node = node_operand(scan->unit, node, 0);
    node_id origin = node->op == OP_DECL ? map_get(&scan->values, node->ref) : NO_ID;
    return origin == NO_ID ? node : &scan->unit->nodes[origin];
}

/* A temporary that is assigned twice, as for `?:`, is its own origin. */
static void note_origin(struct effect_scan *scan, const struct gim_node *temporary,
                        const struct gim_node *value)
{
    const struct gim_node *origin =
        map_get(&scan->values, temporary->ref) == NO_ID ? origin_of(scan, value) : temporary;
    map_set(&scan->values, temporary->ref, (node_id)(origin - scan->unit->nodes));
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
        add_parts(scan->effects, unit, slot, ACCESS_WRITE, 0, scan->regions);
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
            add_parts(scan->effects, unit, (struct memory_slot){.type = call_argument_pointee(unit, call, i)},
                      ACCESS_WRITE, 0, scan->regions);
    }
    enum object_extent extent = extent_of(scan->effects, unit, call);
    scan->writes_anything |= extent == EXTENT_ANYTHING;
    if (extent == EXTENT_BODY)
        vec_push(scan->callees, callee_symbol(scan->effects, unit, call));
}

static void scan_function(struct effect_scan *scan, decl_id function)
{
    const struct unit *unit = scan->unit;
    const struct gim_decl *decl = &unit->decls[function];
    const struct gim_node *first = node_operand(unit, function_part(unit, function, FUNCTION_PARAMETERS), 0);
    bool is_library_method =
        type_resolved(unit, decl->type)->kind == TYPE_METHOD && decl_is_system(unit, decl) &&
        family_is_opaque(library_family(scan->effects->library, unit, type_pointee(unit, first->type)));
    scan->own_object = is_library_method || decl->flags & DECL_IS_CONSTRUCTOR ? first->ref : 0;
    const struct gim_node *statements = function_part(unit, function, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; i < statements->operand_count && !scan->writes_anything; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        const struct gim_node *target = node_operand(unit, statement, 0);
        scan->writes_anything |= statement->op == OP_OPAQUE_STATEMENT;
        if (statement->op == OP_CALL)
            scan_call(scan, statement);
        if (statement->op == OP_CALL || statement->op == OP_ASSIGN)
            scan_write(scan, target);
        if (statement->op == OP_ASSIGN && target->op == OP_DECL &&
            unit->decls[target->ref].kind == DECL_TEMPORARY)
            note_origin(scan, target, node_operand(unit, statement, 1));
    }
    map_free(&scan->values);
}

static void survey(struct summaries *table, symbol_id symbol, void *state, id_vec *callees)
{
    struct effects *effects = table->context;
    struct effect_summary *summary = state;
    const struct linkage *linkage = effects->program->linkage;
    id_vec definitions = {0};
    program_resolve(effects->program, symbol, &definitions);
    for (uint32_t i = 0; i < definitions.count && !regions_are_all(&summary->regions); i++) {
        definition_id definition = definitions.items[i];
        struct effect_scan scan = {effects, definition_unit(linkage, definition),
                                   .regions = &summary->regions, .callees = callees};
        scan_function(&scan, linkage->definitions.items[definition].decl);
        if (scan.writes_anything)
            ids_add(&summary->regions, ALL_MEMORY);
        else if (ids_contain(&summary->regions, ALL_MEMORY))
            budget_spent(effects->monitor, BUDGET_OBJECT_DEPTH, definition);
        ids_sort_unique(&summary->regions);
    }
    if (regions_are_all(&summary->regions)) {
        summary->regions.count = 1;
        callees->count = 0;
    }
    vec_free(&definitions);
}

static const id_vec *regions_written(struct effects *effects, symbol_id symbol)
{
    const struct effect_summary *summary = summaries_get(&effects->summaries, symbol);
    return &summary->regions;
}

static bool revise(struct summaries *table, symbol_id symbol, void *state, const id_vec *callees)
{
    id_vec *regions = &((struct effect_summary *)state)->regions;
    uint32_t before = regions->count;
    if (regions_are_all(regions))
        return false;
    VEC_EACH (callee, callees) {
        const id_vec *written = regions_written(table->context, *callee);
        if (regions_are_all(written)) {
            vec_free(regions);
            vec_push(regions, ALL_MEMORY);
            return true;
        }
        for (uint32_t i = 0; *callee != symbol && i < written->count; i++)
            vec_push(regions, written->items[i]);
    }
    ids_sort_unique(regions);
    return regions->count != before;
}

static void free_summary(void *state)
{
    struct effect_summary *summary = state;
    vec_free(&summary->regions);
}

bool effects_call_writes(struct effects *effects, const struct unit *unit, const struct gim_node *call,
                         const id_vec *regions)
{
    enum object_extent extent = extent_of(effects, unit, call);
    if (extent != EXTENT_BODY)
        return extent == EXTENT_ANYTHING;
    return regions_meet(regions_written(effects, callee_symbol(effects, unit, call)), regions);
}

void effects_print(struct effects *effects, symbol_id function, FILE *stream)
{
    VEC_EACH (region, regions_written(effects, function))
        fprintf(stream, "  writes %s\n", names_text(&effects->regions, *region));
}

void effects_init(struct effects *effects, const struct program *program, struct library *library,
                  struct monitor *monitor)
{
    static const struct summary_rules rules = {sizeof(struct effect_summary), survey, revise, free_summary};
    *effects =
        (struct effects){program, library, monitor, .summaries = {.rules = &rules, .context = effects}};
    uint32_t first = names_intern(&effects->regions, "anything");
    assert(first == ALL_MEMORY);
}

void effects_free(struct effects *effects)
{
    names_free(&effects->regions);
    summaries_free(&effects->summaries);
}
