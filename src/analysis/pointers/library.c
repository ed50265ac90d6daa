/* What functions without a body do to the pointers that they are given, and which std::function is empty. */
#include "analysis/pointers/frames.h"
#include "graph/link/identity.h"

/* The first of these that a function has says all that it does with pointers. */
static const enum library_role pointer_roles[] = {
    ROLE_RETURNS_FRESH, ROLE_IGNORES_POINTERS, ROLE_COPIES_BYTES, ROLE_PASSES_POINTER, ROLE_CASTS,
    ROLE_FINDS_PROMISE, ROLE_LINKS_TREE,       ROLE_LINKS_LIST,   ROLE_RETURNS_BUFFER};

static bool is_stream(const struct cell_reader *reader, type_id type)
{
    return class_inherits_role(reader->analysis->library, reader->unit, type, ROLE_STREAM_BASE);
}

static uint32_t argument_pointee(const struct cell_reader *reader, const struct pointer_site *site,
                                 uint32_t index)
{
    return type_pointee(reader->unit, call_argument(reader->unit, site->call, index)->type);
}

static bool is_raw(const struct unit *unit, type_id type)
{
    while (unit->types[type].kind == TYPE_ARRAY)
        type = type_resolved_id(unit, unit->types[type].target);
    return unit->types[type].kind == TYPE_VOID || unit->types[type].bits == 8;
}

static void link_nodes(struct cell_reader *reader, const struct pointer_site *site, enum library_offset first,
                       enum library_offset end)
{
    struct points_to *analysis = reader->analysis;
    set_id nodes = sets_new(&analysis->sets);
    for (uint32_t i = 0; i < site->argument_count; i++)
        sets_copy(&analysis->sets, site_argument(analysis, site, i).set, nodes);
    int32_t limit = library_offset(analysis->library, reader->unit, end);
    for (int32_t offset = library_offset(analysis->library, reader->unit, first); offset < limit;
         offset += unit_pointer_bytes(reader->unit)) {
        sets_rule(&analysis->sets, nodes, RULE_LOAD, nodes, offset);
        sets_rule(&analysis->sets, nodes, RULE_STORE, nodes, offset);
    }
    sets_copy(&analysis->sets, nodes, site->result.set);
}

/* The arguments are a pointer, the promise's alignment, and whether the pointer is to the promise. */
static int64_t promise_distance(const struct cell_reader *reader, const struct gim_node *call)
{
    const struct unit *unit = reader->unit;
    int64_t least = library_offset(reader->analysis->library, unit, OFFSET_PROMISE);
    int64_t offset = MAX(node_integer(unit, call_argument(unit, call, 1)), least);
    return node_integer(unit, call_argument(unit, call, 2)) ? -offset : offset;
}

static bool read_role(struct cell_reader *reader, const struct pointer_site *site, enum library_role role)
{
    struct points_to *analysis = reader->analysis;
    set_id first = site_argument(analysis, site, 0).set;
    type_id pointee = argument_pointee(reader, site, 0);
    const struct gim_node *hint = call_argument(reader->unit, site->call, 3);
    switch (role) {
    case ROLE_IGNORES_POINTERS: return true;
    case ROLE_RETURNS_FRESH:
        if (site->argument_count > 1 && argument_pointee(reader, site, 1) &&
            is_raw(reader->unit, argument_pointee(reader, site, 1)))
            sets_copy(reader->sets, site_argument(analysis, site, 1).set, site->result.set);
        sets_add(reader->sets, site->result.set,
                 sets_pointee(reader->sets, sets_new_object(reader->sets, OBJECT_MEMORY, NO_ID), 0));
        return true;
    case ROLE_COPIES_BYTES:
        if (is_raw(reader->unit, pointee) || pointee != argument_pointee(reader, site, 1))
            return false;
        copy_object(reader, pointee, any_item(reader, site_argument(analysis, site, 1).set),
                    any_item(reader, first));
        break;
    case ROLE_PASSES_POINTER: break;
    case ROLE_RETURNS_BUFFER: first = sets_derive(reader->sets, first, RULE_SHIFT, ANY_OFFSET); break;
    case ROLE_FINDS_PROMISE:
        first = sets_derive(reader->sets, first, RULE_SHIFT, promise_distance(reader, site->call));
        break;
    case ROLE_CASTS:
        first = sets_derive(reader->sets, first, RULE_SHIFT,
                            hint->op == OP_INTEGER && !node_integer(reader->unit, hint) ? 0 : ANY_OFFSET);
        break;
    case ROLE_LINKS_TREE: link_nodes(reader, site, OFFSET_TREE_LINKS, OFFSET_TREE_LINKS_END); return true;
    case ROLE_LINKS_LIST: link_nodes(reader, site, OFFSET_LIST_LINKS, OFFSET_LIST_LINKS_END); return true;
    default: return false;
    }
    sets_copy(reader->sets, first, site->result.set);
    return true;
}

static bool read_roles(struct cell_reader *reader, const struct pointer_site *site, decl_id callee)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pointer_roles); i++)
        if (function_has_role(reader->analysis->library, reader->unit, callee, pointer_roles[i]))
            return read_role(reader, site, pointer_roles[i]);
    return false;
}

/* A library stores into, or calls through, only an argument whose type lets it. */
static bool library_may_keep(const struct cell_reader *reader, const struct pointer_site *site,
                             decl_id callee, uint32_t index)
{
    const struct points_to *analysis = reader->analysis;
    const struct unit *unit = reader->unit;
    type_id type = call_argument(unit, site->call, index)->type;
    type_id pointee = argument_pointee(reader, site, index);
    bool is_this = index == 0 && type_resolved(unit, unit->decls[callee].type)->kind == TYPE_METHOD;
    if (is_this && class_has_role(analysis->library, unit, unit->decls[callee].subject, ROLE_STANDARD))
        return false;
    /* A model asks for the mask at the call, and machine code may use the stream at any time. */
    if (is_stream(reader, pointee))
        return !model_find(analysis->library, analysis->linkage,
                           linkage_symbol(analysis->linkage, reader->unit_index, callee)) &&
               !function_has_role(analysis->library, unit, callee, ROLE_STANDARD_FUNCTION);
    const struct gim_type *object = type_resolved(unit, pointee ? pointee : type);
    if (object->kind == TYPE_STRUCT && object->bits == 8)
        return false;
    bool is_untyped =
        unit->types[type_pointee(unit, call_parameter_type(unit, site->call, index))].kind == TYPE_VOID;
    return type_is_polymorphic(unit, pointee) || type_pointee(unit, pointee) ||
           (is_untyped && (is_raw(unit, pointee) || type_is_aggregate(unit, pointee))) ||
           type_carries(analysis->carriers, analysis->linkage, reader->unit_index, type);
}

set_id stream_arguments(struct cell_reader *reader, const struct pointer_site *site)
{
    set_id streams = sets_new(reader->sets);
    for (uint32_t i = 0; i < site->argument_count; i++)
        if (is_stream(reader, argument_pointee(reader, site, i)))
            sets_copy(reader->sets, site_argument(reader->analysis, site, i).set, streams);
    return streams;
}

static void ask(struct pointer_site *site, enum pointer_question question, set_id subject)
{
    site->question = question;
    site->subject = subject;
}

static set_id invoker_of_this(struct cell_reader *reader)
{
    const struct points_to *analysis = reader->analysis;
    decl_id function =
        analysis->linkage->definitions.items[analysis->frames.items[reader->frame].definition].decl;
    const struct gim_node *self =
        node_operand(reader->unit, function_part(reader->unit, function, FUNCTION_PARAMETERS), 0);
    if (!class_has_role(analysis->library, reader->unit, reader->unit->decls[function].subject,
                        ROLE_FUNCTION_WRAPPER))
        return SET_UNKNOWN;
    set_id held = sets_new(reader->sets);
    sets_rule(reader->sets, read_operand(reader, self).set, RULE_LOAD, held,
              library_offset(analysis->library, reader->unit, OFFSET_INVOKER));
    sets_rule(reader->sets, read_operand(reader, self).set, RULE_LOAD, held, CELL_MOVED_FROM);
    return held;
}

/* True if the clause says all that happens to the call's arguments and result. */
static bool read_clause(struct cell_reader *reader, uint32_t id, const struct model_clause *clause)
{
    struct points_to *analysis = reader->analysis;
    struct pointer_site *site = &analysis->sites.items[id];
    const struct gim_node *argument = call_argument(reader->unit, site->call, clause->number);
    set_id given = site_argument(analysis, site, clause->number).set;
    switch (clause->action) {
    case ACTION_THROW_IF_MASKED: ask(site, ASKS_MASK, stream_arguments(reader, site)); return false;
    case ACTION_THROW_IF_EMPTY: ask(site, ASKS_EMPTY, invoker_of_this(reader)); return true;
    case ACTION_SET_MASK:
        if (argument->op != OP_INTEGER || node_integer(reader->unit, argument))
            sets_rule(reader->sets, site_argument(analysis, site, 0).set, RULE_NOTIFY, id, NOTICE_MASK);
        return false;
    case ACTION_TAKE_MASK:
    case ACTION_TIE:
        vec_push(&analysis->files.mask_flows, (struct mask_flow){given, site_argument(analysis, site, 0).set,
                                                                 clause->action == ACTION_TIE});
        return false;
    case ACTION_GIVE_MASK:
        vec_push(&analysis->files.mask_flows,
                 (struct mask_flow){site_argument(analysis, site, 0).set, given, false});
        return false;
    case ACTION_OPEN_INPUT:
    case ACTION_OPEN_OUTPUT:
    case ACTION_OPEN_STANDARD:
    case ACTION_SET_BUFFER:
    case ACTION_UNBUFFER:
    case ACTION_CALL_BUFFER:
    case ACTION_ABORT_IF_UNBUFFERED:
    case ACTION_THROW_IF_READS_FILE:
    case ACTION_THROW_IF_CONVERTS: read_file_clause(reader, id, clause); return false;
    case ACTION_CAPTURE:
    case ACTION_MAKE:
        ask(site, ASKS_STORE,
            sets_of(reader->sets, sets_new_object(reader->sets, OBJECT_EXCEPTION, NO_ID), 0));
        sets_rule(reader->sets, site->result.set, RULE_STORE, site->subject, 0);
        return false;
    case ACTION_RETHROW: ask(site, ASKS_LOAD, sets_derive(reader->sets, given, RULE_LOAD, 0)); return true;
    case ACTION_THREAD_OBJECT:
        /* The object is in the std::unique_ptr that follows `this`. */
        if (!class_has_role(analysis->library, reader->unit, argument_pointee(reader, site, 1),
                            ROLE_STANDARD))
            return false;
        call_virtual(analysis, id,
                     sets_derive(reader->sets, site_argument(analysis, site, 1).set, RULE_LOAD, 0),
                     clause->number);
        site->argument_count = 0;
        return true;
    case ACTION_CALL_OBJECT: {
        symbol_id symbol = targets_call_operator(&analysis->reach->targets, reader->unit_index,
                                                 argument_pointee(reader, site, clause->number));
        if (symbol == NO_ID)
            return false;
        site->argument_count = 0;
        site->has_targets = true;
        call_symbol(analysis, id, symbol, given);
        return true;
    }
    case ACTION_AT_EXIT:
        /* The compiler registers a destructor, its object and the shared library. */
        if (site->argument_count != 3)
            return false;
        site->first_argument++;
        site->argument_count = 1;
        site->has_targets = true;
        sets_rule(reader->sets, given, RULE_NOTIFY, id, NOTICE_CALLEE);
        return true;
    case ACTION_RESUME:
        /* A coroutine's frame starts with the function that resumes it. */
        site->has_targets = site->is_resumption = true;
        sets_rule(reader->sets, sets_derive(reader->sets, given, RULE_LOAD, 0), RULE_NOTIFY, id,
                  NOTICE_CALLEE);
        return true;
    default: return false;
    }
}

static void keep_argument(struct cell_reader *reader, uint32_t id, uint32_t index)
{
    const struct pointer_site *site = &reader->analysis->sites.items[id];
    set_id given = site_argument(reader->analysis, site, index).set;
    if (is_stream_buffer(reader, argument_pointee(reader, site, index)) &&
        is_stream(reader, argument_pointee(reader, site, 0)))
        sets_rule(reader->sets, given, RULE_NOTIFY, id, NOTICE_BUFFER);
    else if (is_stream_buffer(reader, call_argument(reader->unit, site->call, index)->type))
        sets_rule(reader->sets, given, RULE_LOAD, SET_ESCAPE, 0);
    else
        sets_copy(reader->sets, given, SET_ESCAPE);
}

/* C has no streams, and the models say where the standard library makes them. */
static bool may_supply_stream(const struct cell_reader *reader, decl_id callee)
{
    const struct points_to *analysis = reader->analysis;
    const struct unit *unit = reader->unit;
    return g_str_has_prefix(unit_string(unit, unit->decls[callee].link_name), "_Z") &&
           !function_has_role(analysis->library, unit, callee, ROLE_STANDARD_FUNCTION) &&
           function_carries(analysis->carriers, analysis->linkage, reader->unit_index, callee);
}

void read_bodiless_call(struct cell_reader *reader, uint32_t id, decl_id callee)
{
    struct points_to *analysis = reader->analysis;
    const struct pointer_site *site = &analysis->sites.items[id];
    symbol_id symbol = linkage_symbol(analysis->linkage, reader->unit_index, callee);
    const struct model *model = model_find(analysis->library, analysis->linkage, symbol);
    bool is_done = read_roles(reader, site, callee);
    note_custom_buffer(reader, site, callee);
    for (uint32_t i = 0; model && i < model->clauses.count; i++)
        is_done |= read_clause(reader, id, &model->clauses.items[i]);
    if (is_done)
        return;
    analysis->files.has_foreign_streams |= !model && may_supply_stream(reader, callee);
    if (!decl_is_system(reader->unit, &reader->unit->decls[callee])) {
        lose_call(analysis, id);
        return;
    }
    for (uint32_t i = 0; i < site->argument_count; i++)
        if (library_may_keep(reader, site, callee, i))
            keep_argument(reader, id, i);
    uint32_t returned = type_pointee(reader->unit, type_resolved(reader->unit, site->call->type)->target);
    if (site->argument_count && is_stream(reader, returned) &&
        is_stream(reader, argument_pointee(reader, site, 0)))
        sets_copy(reader->sets, site_argument(analysis, site, 0).set, site->result.set);
    else if (site->question != ASKS_STORE)
        lose_result(analysis, id);
}

/* A plain class may be the base of one that carries, so a pointer that goes into a container is lost. */
void read_plain_call(struct cell_reader *reader, uint32_t id)
{
    const struct unit *unit = reader->unit;
    const struct pointer_site *site = &reader->analysis->sites.items[id];
    for (uint32_t i = 0; i < site->argument_count; i++) {
        type_id pointee = argument_pointee(reader, site, i);
        set_id given = site_argument(reader->analysis, site, i).set;
        if (type_pointee(unit, pointee))
            sets_rule(reader->sets, given, RULE_LOAD, SET_ESCAPE, 0);
        else if (type_resolved(unit, call_parameter_type(unit, site->call, i))->kind == TYPE_POINTER &&
                 unit->types[pointee].kind == TYPE_STRUCT &&
                 !class_has_role(reader->analysis->library, unit, pointee, ROLE_STANDARD))
            sets_copy(reader->sets, given, SET_ESCAPE);
    }
    lose_result(reader->analysis, id);
}

/* The call's own body would take the index for unknown. */
void read_subscript(struct cell_reader *reader, uint32_t id, decl_id callee)
{
    const struct unit *unit = reader->unit;
    struct pointer_site *site = &reader->analysis->sites.items[id];
    int64_t index = known_index(unit, call_argument(unit, site->call, 1));
    if (index < 0 || !function_has_role(reader->analysis->library, unit, callee, ROLE_SELECTS_ITEM))
        return;
    const struct gim_type *class = type_resolved(unit, unit->decls[callee].subject);
    const struct gim_member *items = &unit->members[class->member_count ? class->first_member : 0];
    if (type_resolved(unit, items->type)->kind != TYPE_ARRAY)
        return;
    sets_copy(reader->sets,
              select_item(reader, site_argument(reader->analysis, site, 0).set, items->type, index),
              site->result.set);
    site->result.set = SET_NOTHING;
}

static void note_empty_class(struct points_to *analysis, const struct pointer_site *site)
{
    unit_id unit_index = frame_unit(analysis, site->frame);
    const struct unit *unit = &analysis->linkage->units[unit_index];
    map_add(&analysis->empty_classes,
            class_identity(analysis->linkage, unit_index,
                           type_pointee(unit, call_parameter_type(unit, site->call, 0))));
}

/* A move constructor or a move assignment. */
static bool is_move(const struct unit *unit, const struct gim_decl *function)
{
    const char *parameters = strrchr(unit_string(unit, function->link_name), 'E');
    return parameters && g_str_has_prefix(parameters, "EOS");
}

/* The library also moves a container's elements around, but leaves none of them empty. */
void move_std_function(struct points_to *analysis, uint32_t id, pointee_id pointee)
{
    const struct pointer_site *site = &analysis->sites.items[id];
    const struct pointer_frame *frame = &analysis->frames.items[site->frame];
    bool is_deliberate = frame->is_users && !is_move(definition_unit(analysis->linkage, frame->definition),
                                                     definition_decl(analysis->linkage, frame->definition));
    if (is_deliberate || pointee_object(&analysis->sets, pointee)->is_users_variable)
        sets_copy(&analysis->sets, analysis->no_target, sets_cell(&analysis->sets, pointee, CELL_MOVED_FROM));
    if (is_deliberate && pointee == ANYWHERE)
        note_empty_class(analysis, site);
}

int manager_operation(const struct points_to *analysis, const struct pointer_site *site)
{
    const struct unit *unit = &analysis->linkage->units[frame_unit(analysis, site->frame)];
    const struct gim_node *operation = call_argument(unit, site->call, 2);
    if (!class_has_role(analysis->library, unit, operation->type, ROLE_MANAGER_OPERATION))
        return -1;
    return operation->op == OP_INTEGER ? (int)node_integer(unit, operation)
                                       : analysis->frames.items[site->frame].operation;
}

void empty_std_function(struct points_to *analysis, uint32_t site)
{
    const struct unit *unit =
        &analysis->linkage->units[frame_unit(analysis, analysis->sites.items[site].frame)];
    note_empty_class(analysis, &analysis->sites.items[site]);
    sets_rule(&analysis->sets, site_argument(analysis, &analysis->sites.items[site], 0).set, RULE_STORE,
              analysis->no_target, library_offset(analysis->library, unit, OFFSET_INVOKER));
}

/* Every constructor first sets the invoker to null, so those that leave it so are told by their parameters.
 * Being moved from is kept in a cell of its own, or it would pass on to the object that is moved to. */
void read_std_function_call(struct cell_reader *reader, uint32_t id, decl_id callee)
{
    const struct unit *unit = reader->unit;
    struct points_to *analysis = reader->analysis;
    const struct pointer_site *site = &analysis->sites.items[id];
    if (!site->argument_count ||
        !class_has_role(analysis->library, unit, type_pointee(unit, call_parameter_type(unit, site->call, 0)),
                        ROLE_FUNCTION_WRAPPER) ||
        !decl_is_system(unit, &unit->decls[callee]))
        return;
    const char *name = unit_string(unit, unit->decls[callee].name);
    bool is_constructor = unit->decls[callee].flags & DECL_IS_CONSTRUCTOR;
    uint32_t source = site->argument_count > 1 ? call_parameter_type(unit, site->call, 1) : 0;
    if (!is_constructor && strcmp(name, "operator=") != 0)
        return;
    if (source ? type_resolved(unit, source)->kind == TYPE_NULLPTR
               : !analysis->frames.items[reader->frame].is_overwritten)
        empty_std_function(analysis, id);
    else if (is_move(unit, &unit->decls[callee]))
        sets_rule(reader->sets, site_argument(analysis, site, 1).set, RULE_NOTIFY, id, NOTICE_MOVED);
    else if (class_has_role(analysis->library, unit, type_pointee(unit, source), ROLE_FUNCTION_WRAPPER))
        sets_rule(reader->sets, site_argument(analysis, site, 0).set, RULE_STORE,
                  sets_derive(reader->sets, site_argument(analysis, site, 1).set, RULE_LOAD, CELL_MOVED_FROM),
                  CELL_MOVED_FROM);
    else if (is_constructor && reach_function_pointee(unit, type_pointee(unit, source)))
        sets_rule(reader->sets, sets_derive(reader->sets, site_argument(analysis, site, 1).set, RULE_LOAD, 0),
                  RULE_NOTIFY, id, NOTICE_NULL);
}
