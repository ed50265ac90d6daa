#include "analysis/memory/callees.h"

#include "analysis/memory/pointees.h"
#include "graph/abi.h"

/* An entry of `by_symbol` is a definition, or one of these. */
#define IS_EXTERNAL (UINT32_C(1) << 31) /* with its traits */
#define HAS_CLASHING_BODIES (NO_ID - 1)
#define NO_IDENTITY (NO_ID - 1)

static const struct linkage *linkage_of(const struct callee_table *table)
{
    return table->reach->targets.program->linkage;
}

void callee_list_free(struct callee_list *list)
{
    vec_free(&list->bodies);
    vec_free(&list->externals);
}

void callee_table_free(struct callee_table *table)
{
    VEC_EACH (set, &table->sets) {
        callee_list_free(*set);
        g_free(*set);
    }
    vec_free(&table->sets);
    map_free(&table->by_symbol);
    map_free(&table->by_set);
    map_free(&table->identities);
    vec_free(&table->reached);
    for (size_t i = 0; i < HIDDEN_COUNT; i++)
        vec_free(&table->hidden[i]);
}

bool method_is_accessor(struct library *library, const struct unit *unit, decl_id function)
{
    return name_has_role(library, unit_string(unit, unit->decls[function].name), ROLE_ACCESSOR) &&
           !function_has_role(library, unit, function, ROLE_ADDS_KEY);
}

static uint32_t traits_of_model(const struct model *model)
{
    uint32_t traits = 0;
    VEC_EACH (clause, &model->clauses) {
        if (clause->action == ACTION_THREAD || clause->action == ACTION_THREAD_OBJECT)
            traits |=
                EXTERNAL_DEFERS | EXTERNAL_RUNS_CONCURRENTLY | EXTERNAL_SYNCHRONISES | EXTERNAL_HANDS_ON;
        traits |= clause->action == ACTION_AT_EXIT ? EXTERNAL_DEFERS : 0;
        bool runs_any = clause->action == ACTION_RESUME || clause->action == ACTION_CALL_KEPT ||
                        clause->action == ACTION_CALL_KEPT_OBJECTS;
        traits |= runs_any ? EXTERNAL_ANYTHING : 0;
    }
    return traits;
}

static uint32_t traits_of_roles(struct library *library, const struct unit *unit, decl_id decl)
{
    static const struct {
        enum library_role role;
        uint32_t traits;
    } roles[] = {
        {ROLE_STANDARD_FUNCTION, EXTERNAL_STANDARD},
        {ROLE_RETURNS_TWICE, EXTERNAL_ANYTHING},
        {ROLE_WRITES_ANYTHING, EXTERNAL_ANYTHING},
        {ROLE_WRITES_NOTHING, EXTERNAL_WRITES_NOTHING},
        {ROLE_READS_EXTRAS, EXTERNAL_READS_EXTRAS},
        {ROLE_WRITES_BEHIND, EXTERNAL_WRITES_BEHIND},
        {ROLE_SETS_GLOBALS, EXTERNAL_SETS_GLOBALS},
        {ROLE_HANDS_ON, EXTERNAL_HANDS_ON},
        {ROLE_LENDS_BUFFER, EXTERNAL_HANDS_ON},
        {ROLE_LENDS_FUNCTION, EXTERNAL_HANDS_ON | EXTERNAL_LENDS_FUNCTION},
        {ROLE_OWNS_EXCEPTION, EXTERNAL_ENDS_CATCH},
        {ROLE_RETURNS_FRESH, EXTERNAL_FRESH},
        {ROLE_RUNTIME, EXTERNAL_RUNTIME | EXTERNAL_KEEPS_ERRNO},
        {ROLE_HANDLES_EXTRAS, EXTERNAL_HANDLES_EXTRAS | EXTERNAL_HANDS_ON | EXTERNAL_KEEPS_ERRNO},
        {ROLE_LINKS_TREE, EXTERNAL_KEEPS_ERRNO},
        {ROLE_LINKS_LIST, EXTERNAL_KEEPS_ERRNO},
        {ROLE_COPIES_BYTES, EXTERNAL_COPIES},
        {ROLE_SETS_BYTES, EXTERNAL_FILLS},
        {ROLE_RETURNS_FIRST, EXTERNAL_RETURNS_FIRST | EXTERNAL_KEEPS_ERRNO},
        {ROLE_SYNCHRONISES, EXTERNAL_SYNCHRONISES},
        {ROLE_ATOMIC, EXTERNAL_ATOMIC | EXTERNAL_SYNCHRONISES | EXTERNAL_KEEPS_ERRNO},
        {ROLE_INSTALLS_HANDLER, EXTERNAL_DEFERS | EXTERNAL_RUNS_CONCURRENTLY},
    };
    uint32_t traits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        traits |= function_has_role(library, unit, decl, roles[i].role) ? roles[i].traits : 0;
    return traits;
}

/* glibc declares not to throw just those functions that call nothing back. A C compiler says it of all. */
static bool is_of_the_library(struct library *library, const struct unit *unit, const struct gim_decl *decl)
{
    if (decl->flags & DECL_IS_BUILTIN || !decl->location)
        return decl->flags & (DECL_IS_BUILTIN | DECL_IS_ARTIFICIAL);
    const char *file = unit_string(unit, unit->locations[decl->location].file);
    const char *slash = strrchr(file, '/');
    return decl_is_system(unit, decl) &&
           ((decl->flags & DECL_IS_NOTHROW && !abi_is(unit_string(unit, decl->link_name), ABI_MANGLED)) ||
            name_has_role(library, slash ? slash + 1 : file, ROLE_C_HEADER));
}

static uint32_t traits_of(struct callee_table *table, symbol_id symbol, const struct model *model)
{
    const struct linkage *linkage = linkage_of(table);
    const struct unit *unit = &linkage->units[linkage->symbols.items[symbol].unit];
    decl_id id = linkage->symbols.items[symbol].decl;
    const struct gim_decl *decl = &unit->decls[id];
    uint32_t traits = traits_of_roles(table->library, unit, id) | (model ? traits_of_model(model) : 0);
    if (decl->subject && decl_is_system(unit, decl) &&
        class_has_role(table->library, unit, decl->subject, ROLE_STANDARD))
        traits |= EXTERNAL_STANDARD;
    bool is_known =
        traits & (EXTERNAL_STANDARD | EXTERNAL_RUNTIME | EXTERNAL_WRITES_NOTHING | EXTERNAL_ANYTHING) ||
        decl->flags & DECL_IS_PURE || is_of_the_library(table->library, unit, decl) ||
        ((model || traits) && decl_is_system(unit, decl));
    if (!is_known)
        return EXTERNAL_UNKNOWN;
    if (decl->subject && type_is_summarised(table->regions, unit, decl->subject))
        traits |= EXTERNAL_KEEPS_ERRNO |
                  (method_is_accessor(table->library, unit, id) ? EXTERNAL_WRITES_NOTHING : 0);
    if (decl->flags & DECL_IS_PURE)
        traits |= EXTERNAL_WRITES_NOTHING;
    if (decl->flags & DECL_IS_DESTRUCTOR)
        traits |= EXTERNAL_DESTRUCTOR;
    if (abi_symbol_is(unit, id, ABI_ALLOCATE_EXCEPTION))
        traits |= EXTERNAL_FRESH;
    if (abi_symbol_is(unit, id, ABI_THROW))
        traits |= EXTERNAL_THROWS | EXTERNAL_DEFERS;
    return traits | (abi_symbol_is(unit, id, ABI_END_CATCH) ? EXTERNAL_ENDS_CATCH : 0);
}

static uint32_t look_up(struct callee_table *table, symbol_id symbol)
{
    const struct linkage *linkage = linkage_of(table);
    const struct model *model = model_find(table->library, linkage, symbol);
    id_vec bodies = {0};
    if (!model)
        program_resolve(table->reach->targets.program, symbol, &bodies);
    uint32_t entry = bodies.count == 1 ? bodies.items[0] : HAS_CLASHING_BODIES;
    bool is_external = bodies.count == 0;
    VEC_EACH (body, &bodies)
        is_external |=
            definition_decl(linkage, *body)->kind != DECL_FUNCTION || !definition_decl(linkage, *body)->value;
    vec_free(&bodies);
    return is_external ? IS_EXTERNAL | traits_of(table, symbol, model) : entry;
}

static void add_symbol(struct callee_table *table, symbol_id symbol, struct callee_list *list)
{
    uint32_t entry = map_get(&table->by_symbol, symbol);
    if (entry == NO_ID) {
        entry = look_up(table, symbol);
        map_set(&table->by_symbol, symbol, entry);
    }
    if (entry == HAS_CLASHING_BODIES)
        program_resolve(table->reach->targets.program, symbol, &list->bodies);
    else if (entry & IS_EXTERNAL)
        vec_push(&list->externals, (struct external){symbol, entry & ~IS_EXTERNAL});
    else
        vec_push(&list->bodies, entry);
}

static void add_bodies(struct callee_table *table, symbol_id symbol, id_vec *bodies)
{
    struct callee_list list = {.bodies = *bodies};
    if (symbol != NO_ID)
        add_symbol(table, symbol, &list);
    *bodies = list.bodies;
    vec_free(&list.externals);
}

static const struct callee_list *list_of_set(struct callee_table *table, uint32_t id)
{
    uint32_t index = map_intern(&table->by_set, id);
    if (index < table->sets.count)
        return table->sets.items[index];
    struct callee_list *list = g_new0(struct callee_list, 1);
    vec_push(&table->sets, list);
    const struct target_set *set = &table->reach->targets.sets.items[id];
    VEC_EACH (symbol, &set->symbols)
        add_symbol(table, *symbol, list);
    ids_sort_unique(&list->bodies);
    bool is_virtual = set->slot != NO_ID;
    bool is_standard = is_virtual && class_has_role(table->library, &linkage_of(table)->units[set->unit],
                                                    set->type, ROLE_STANDARD);
    if (set->is_open)
        vec_push(&list->externals,
                 (struct external){NO_ID, is_standard ? EXTERNAL_STANDARD : EXTERNAL_UNKNOWN});
    return list;
}

const id_vec *callees_of_target_set(struct callee_table *table, uint32_t set)
{
    return &list_of_set(table, set)->bodies;
}

static const call_target_vec *narrowed_targets(const struct callee_table *table, struct code_site site)
{
    if (!table->points_to)
        return NULL;
    frame_id frame = points_to_general_frame(table->points_to, site.definition);
    return points_to_targets(table->points_to, (struct frame_point){frame, site.definition, site.position});
}

static bool follows_return(const struct linkage *linkage, struct code_site site)
{
    const struct gim_node *statements = site_statements(linkage, site.definition);
    while (site.position-- > 0) {
        enum gim_op op = node_operand(site.unit, statements, site.position)->op;
        if (op != OP_ASSIGN && op != OP_CALL && op != OP_TRY)
            return op == OP_RETURN || op == OP_GOTO;
    }
    return false;
}

/* GCC leaves out an inline function that only dead code calls, or only the body of an `extern template`,
 * which is not weak. A user's free function may instead be declared weak, and be out of view. */
bool call_is_dead(const struct linkage *linkage, struct code_site site, decl_id callee)
{
    const struct gim_decl *decl = &site.unit->decls[callee];
    unsigned caller = definition_decl(linkage, site.definition)->flags;
    symbol_id symbol = linkage_symbol(linkage, (unit_id)(site.unit - linkage->units), callee);
    if (!(decl->flags & DECL_IS_WEAK) || linkage->symbols.items[symbol].first_definition != NO_ID)
        return false;
    bool is_inline =
        abi_symbol_is(site.unit, callee, ABI_MANGLED) && (decl->subject || decl_is_system(site.unit, decl));
    bool is_emitted = !(caller & DECL_IS_SHARED) || caller & DECL_IS_WEAK;
    return (is_inline && is_emitted) || follows_return(linkage, site);
}

void callees_of_call(struct callee_table *table, struct code_site site, const struct gim_node *call,
                     struct callee_list *list)
{
    const struct linkage *linkage = linkage_of(table);
    unit_id unit = (unit_id)(site.unit - linkage->units);
    const struct gim_node *pointer = node_operand(site.unit, call, CALL_CALLEE);
    decl_id direct = call_direct_callee(site.unit, call);
    list->bodies.count = list->externals.count = 0;
    list->set = NO_ID;
    const call_target_vec *targets = direct ? NULL : narrowed_targets(table, site);
    if (direct) {
        add_symbol(table, linkage_symbol(linkage, unit, direct), list);
        if (list->externals.count && call_is_dead(linkage, site, direct))
            list->externals.count = 0;
    } else if (pointer->op == OP_INTERNAL) {
        bool is_coroutine = g_str_has_prefix(unit_string(site.unit, pointer->ref), "CO_");
        vec_push(&list->externals,
                 (struct external){NO_ID, is_coroutine ? EXTERNAL_ANYTHING
                                                       : EXTERNAL_HANDLES_EXTRAS | EXTERNAL_HANDS_ON |
                                                             EXTERNAL_KEEPS_ERRNO});
    } else if (pointer->op == OP_OPAQUE) {
        vec_push(&list->externals, (struct external){NO_ID, EXTERNAL_UNKNOWN});
    } else if (targets) {
        VEC_EACH (target, targets)
            add_symbol(table, target->symbol, list);
        ids_sort_unique(&list->bodies);
    } else {
        list->set = targets_of_call(&table->reach->targets, unit, call);
        const struct callee_list *shared = list_of_set(table, list->set);
        VEC_EACH (external, &shared->externals)
            vec_push(&list->externals, *external);
        /* With nothing of its type in view, it may be from `dlsym`, unless the C++ library made the pointer.
         */
        if (pointer->op != OP_VIRTUAL && !shared->bodies.count && !shared->externals.count &&
            !function_has_role(table->library, site.unit, linkage->definitions.items[site.definition].decl,
                               ROLE_STANDARD_FUNCTION))
            vec_push(&list->externals, (struct external){NO_ID, EXTERNAL_UNKNOWN});
    }
}

static void add_of_type(struct callee_table *table, const struct unit *unit, type_id function, id_vec *bodies)
{
    unit_id index = (unit_id)(unit - linkage_of(table)->units);
    const id_vec *all =
        callees_of_target_set(table, targets_of_type(&table->reach->targets, index, function));
    VEC_EACH (body, all)
        vec_push(bodies, *body);
}

/* The function pointers in a struct, as in the one that `sigaction` takes. */
static void add_of_fields(struct callee_table *table, const struct unit *unit, type_id type, unsigned depth,
                          bool are_handlers, id_vec *bodies)
{
    const struct gim_type *record = type_resolved(unit, type);
    if (reach_function_pointee(unit, type))
        add_of_type(table, unit, type_pointee(unit, type), bodies);
    for (uint32_t i = 0; i < record->member_count && depth < LIMIT_OBJECT_DEPTH; i++) {
        const struct gim_member *member = &unit->members[record->first_member + i];
        type_id function = reach_function_pointee(unit, member->type);
        /* A handler is told its signal, which leaves out the many functions that take nothing. */
        if (member->kind == MEMBER_FIELD &&
            (!function || !are_handlers || unit->types[function].member_count))
            add_of_fields(table, unit, member->type, depth + 1, are_handlers, bodies);
    }
}

void callees_of_callbacks(struct callee_table *table, const struct unit *unit, const struct gim_node *call,
                          struct external external, id_vec *bodies)
{
    const struct linkage *linkage = linkage_of(table);
    unit_id index = (unit_id)(unit - linkage->units);
    const struct model *model =
        external.symbol == NO_ID ? NULL : model_find(table->library, linkage, external.symbol);
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count; i++) {
        const struct gim_node *argument = call_argument(unit, call, i);
        decl_id constant = node_addressed_decl(unit, argument);
        type_id function = reach_function_pointee(unit, call_parameter_type(unit, call, i));
        if (unit->decls[constant].kind == DECL_FUNCTION)
            add_bodies(table, linkage_symbol(linkage, index, constant), bodies);
        else if (function && argument->op != OP_INTEGER)
            add_of_type(table, unit, function, bodies);
        else if (external.traits & EXTERNAL_RUNS_CONCURRENTLY && !(external.traits & EXTERNAL_SYNCHRONISES) &&
                 argument->op != OP_INTEGER)
            add_of_fields(table, unit, external_pointee(unit, call, i), 0, true, bodies);
    }
    for (uint32_t i = 0; model && i < model->clauses.count; i++)
        if (model->clauses.items[i].action == ACTION_CALL_OBJECT) {
            type_id class =
                type_pointee(unit, call_argument(unit, call, model->clauses.items[i].number)->type);
            add_bodies(table, targets_call_operator(&table->reach->targets, index, class), bodies);
        }
}

const id_vec *callees_reached(struct callee_table *table)
{
    struct reach *reach = table->reach;
    if (table->reached.count)
        return &table->reached;
    if (reach->targets.program->main != NO_ID)
        vec_push(&table->reached, reach->targets.program->main);
    for (symbol_id symbol = 0; symbol < linkage_of(table)->symbols.count; symbol++)
        if (reach->is_reached[symbol] && !reach->is_replaced(reach->context, symbol))
            program_resolve(reach->targets.program, symbol, &table->reached);
    ids_sort_unique(&table->reached);
    return &table->reached;
}

static int compare_ids(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

bool callees_reach(struct callee_table *table, definition_id definition)
{
    const id_vec *reached = callees_reached(table);
    return reached->count &&
           bsearch(&definition, reached->items, reached->count, sizeof definition, compare_ids);
}

definition_id callees_first_function(struct callee_table *table)
{
    definition_id main = table->reach->targets.program->main;
    return main != NO_ID ? main : callees_reached(table)->items[0];
}

static void note_external(struct callee_table *table, const struct unit *unit, const struct gim_node *call,
                          struct external external)
{
    const struct linkage *linkage = linkage_of(table);
    id_vec *given = &table->hidden[HIDDEN_CALLBACKS];
    uint32_t first = given->count;
    table->lends_functions |= (external.traits & EXTERNAL_LENDS_FUNCTION) != 0;
    callees_of_callbacks(table, unit, call, external, given);
    for (uint32_t i = 0; external.traits & EXTERNAL_LENDS_FUNCTION && i < call_argument_count(call); i++)
        add_of_fields(table, unit, call_argument(unit, call, i)->type, 0, false,
                      &table->hidden[HIDDEN_OVERRIDES]);
    for (uint32_t i = first; i < given->count; i++) {
        if (external.traits & EXTERNAL_UNKNOWN)
            vec_push(&table->hidden[HIDDEN_UNKNOWN], given->items[i]);
        if (external.traits & (EXTERNAL_THROWS | EXTERNAL_ENDS_CATCH))
            vec_push(&table->hidden[HIDDEN_EXCEPTIONS], given->items[i]);
        if (external.traits & EXTERNAL_RUNS_CONCURRENTLY)
            vec_push(
                &table->hidden[external.traits & EXTERNAL_SYNCHRONISES ? HIDDEN_THREADS : HIDDEN_CONCURRENT],
                given->items[i]);
    }
    if (!(external.traits & EXTERNAL_UNKNOWN))
        return;
    table->calls_unknown = true;
    table->calls_missing |= external.symbol == NO_ID ||
                            !decl_is_system(&linkage->units[linkage->symbols.items[external.symbol].unit],
                                            symbol_decl(linkage, external.symbol));
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count; i++)
        add_of_fields(table, unit, type_pointee(unit, call_argument(unit, call, i)->type), 0, false,
                      &table->hidden[HIDDEN_UNKNOWN]);
}

static void note_called_back(struct callee_table *table, symbol_id symbol)
{
    const struct linkage *linkage = linkage_of(table);
    const struct unit *unit = &linkage->units[linkage->symbols.items[symbol].unit];
    const struct gim_decl *decl = symbol_decl(linkage, symbol);
    bool is_virtual = decl->flags & DECL_IS_VIRTUAL;
    if (is_virtual && symbol_has_role(table->library, linkage, symbol, ROLE_RUNS_THREAD)) {
        add_bodies(table, symbol, &table->hidden[HIDDEN_THREADS]);
        return;
    }
    if (is_virtual && !(decl->flags & DECL_IS_DESTRUCTOR) &&
        class_inherits_role(table->library, unit, decl->subject, ROLE_OVERRIDDEN))
        add_bodies(table, symbol, &table->hidden[HIDDEN_OVERRIDES]);
    add_bodies(table, symbol, &table->hidden[HIDDEN_UNKNOWN]);
}

/* It spares the table an entry for each function of a large program. */
static bool calls_users_body(const struct callee_table *table, const struct unit *unit,
                             const struct gim_node *call)
{
    const struct linkage *linkage = linkage_of(table);
    decl_id callee = call_direct_callee(unit, call);
    symbol_id symbol = linkage_symbol(linkage, (unit_id)(unit - linkage->units), callee);
    return symbol != NO_ID && !decl_is_system(unit, &unit->decls[callee]) &&
           program_definition(table->reach->targets.program, symbol) != NO_ID;
}

static void find_hidden(struct callee_table *table)
{
    struct linkage *linkage = table->reach->targets.program->linkage;
    struct callee_list list = {0};
    const id_vec *reached = callees_reached(table);
    VEC_EACH (definition, reached) {
        if (definition_decl(linkage, *definition)->kind != DECL_FUNCTION)
            continue;
        linkage_visit(linkage, *definition);
        struct code_site site = {*definition, definition_unit(linkage, *definition), 0};
        const struct gim_node *statements = site_statements(linkage, *definition);
        for (; site.position < statements->operand_count; site.position++) {
            const struct gim_node *call = node_operand(site.unit, statements, site.position);
            if (call->op != OP_CALL || calls_users_body(table, site.unit, call))
                continue;
            table->lends_buffers |= !decl_is_system(site.unit, definition_decl(linkage, *definition)) &&
                                    function_has_role(table->library, site.unit,
                                                      call_direct_callee(site.unit, call), ROLE_LENDS_BUFFER);
            callees_of_call(table, site, call, &list);
            VEC_EACH (external, &list.externals)
                note_external(table, site.unit, call, *external);
        }
    }
    callee_list_free(&list);
    id_vec symbols = {0};
    VEC_EACH (class, &table->reach->exposed)
        targets_of_class(&table->reach->targets, *class, &symbols);
    VEC_EACH (symbol, &table->reach->called_back)
        vec_push(&symbols, *symbol);
    VEC_EACH (symbol, &symbols)
        note_called_back(table, *symbol);
    vec_free(&symbols);
    VEC_EACH (entry, &table->hidden[HIDDEN_THREADS])
        vec_push(&table->hidden[HIDDEN_CONCURRENT], *entry);
    for (size_t i = 0; i < HIDDEN_COUNT; i++)
        ids_sort_unique(&table->hidden[i]);
}

const id_vec *callees_hidden(struct callee_table *table, enum hidden_callers callers)
{
    if (!table->has_hidden)
        find_hidden(table);
    table->has_hidden = true;
    return &table->hidden[callers];
}

type_id external_pointee(const struct unit *unit, const struct gim_node *call, uint32_t index)
{
    /* An object that is passed by value may come by reference. */
    type_id declared = pointee_of(unit, call_parameter_type(unit, call, index));
    return declared ? declared : pointee_of(unit, call_argument(unit, call, index)->type);
}

bool external_writes_argument(struct external external, const struct unit *unit, const struct gim_node *call,
                              uint32_t index)
{
    type_id pointee = external_pointee(unit, call, index);
    /* `getopt` reorders its `char *const *`. */
    if (pointee && external.traits & EXTERNAL_WRITES_BEHIND && pointee_of(unit, pointee))
        return true;
    if (!pointee || pointee_is_const(unit, pointee) || external.traits & EXTERNAL_WRITES_NOTHING)
        return false;
    /* `%n` takes a pointer to a number. */
    if (index >= type_resolved(unit, call->type)->member_count && external.traits & EXTERNAL_READS_EXTRAS)
        return type_resolved(unit, pointee)->kind == TYPE_INTEGER && type_resolved(unit, pointee)->bits > 8;
    if (external.traits & EXTERNAL_HANDS_ON && type_resolved(unit, pointee)->kind == TYPE_VOID)
        return false;
    return index > 0 || !(external.traits & EXTERNAL_DESTRUCTOR);
}

bool external_calls_overrides(struct callee_table *table, struct external external, const struct unit *unit,
                              const struct gim_node *call)
{
    if (external.traits & EXTERNAL_UNKNOWN || !callees_hidden(table, HIDDEN_OVERRIDES)->count)
        return false;
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count; i++) {
        type_id class = external_pointee(unit, call, i);
        if (!(external.traits & EXTERNAL_STANDARD)
                ? table->lends_functions && class_has_role(table->library, unit, class, ROLE_LIBRARY_STATE)
                : class_inherits_role(table->library, unit, class, ROLE_STREAM_BASE) ||
                      class_inherits_role(table->library, unit, class, ROLE_OVERRIDDEN))
            return true;
    }
    return false;
}

static uint32_t identity_of(struct callee_table *table, definition_id function, unsigned depth)
{
    uint32_t found = map_get(&table->identities, function);
    if (found != NO_ID)
        return found;
    struct code_site site = {function, definition_unit(linkage_of(table), function), 0};
    const struct gim_node *statements = site_statements(linkage_of(table), function);
    const struct gim_node *parameters = site_parameters(linkage_of(table), function);
    struct callee_list list = {0};
    decl_id first = 0, last = 0;
    found = NO_IDENTITY;
    for (; site.position < statements->operand_count; site.position++) {
        const struct gim_node *statement = node_operand(site.unit, statements, site.position);
        const struct gim_node *value = node_operand(site.unit, statement, statement->op == OP_ASSIGN);
        if (statement->op == OP_TRY)
            continue;
        if (statement->op == OP_CALL && depth < LIMIT_IDENTITY_DEPTH &&
            call_direct_callee(site.unit, statement)) {
            callees_of_call(table, site, statement, &list);
            uint32_t passed =
                list.bodies.count == 1 ? identity_of(table, list.bodies.items[0], depth + 1) : NO_IDENTITY;
            value = passed == NO_IDENTITY ? statement : call_argument(site.unit, statement, passed);
        } else if (statement->op != OP_ASSIGN && statement->op != OP_RETURN) {
            break;
        }
        if (!variable_is_register(site.unit, value) || (last && value->ref != last) ||
            !variable_is_register(site.unit, node_operand(site.unit, statement, 0)))
            break;
        first = first ? first : value->ref;
        last = node_operand(site.unit, statement, 0)->ref;
        if (statement->op != OP_RETURN)
            continue;
        for (uint32_t i = 0; i < parameters->operand_count; i++)
            found = node_operand(site.unit, parameters, i)->ref == first ? i : found;
        break;
    }
    callee_list_free(&list);
    map_set(&table->identities, function, found);
    return found;
}

uint32_t callees_returned_parameter(struct callee_table *table, definition_id function)
{
    uint32_t index = identity_of(table, function, 0);
    return index == NO_IDENTITY ? NO_ID : index;
}
