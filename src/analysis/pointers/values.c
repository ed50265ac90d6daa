/* Turns a function's assignments, and a global's initialiser, into rules. The order of statements is ignored.
 */
#include "analysis/pointers/frames.h"
#include "graph/abi.h"
#include "graph/calls/construction.h"

/* `offset` bytes from what a set holds. */
struct address {
    set_id set;
    int64_t offset;
};

static set_id value_of(struct cell_reader *reader, const struct gim_node *node);

static bool is_pointer(const struct unit *unit, type_id type)
{
    uint16_t kind = type_resolved(unit, type)->kind;
    return kind == TYPE_POINTER || kind == TYPE_REFERENCE;
}

static bool is_vtable_pointer(const struct unit *unit, const struct gim_member *member)
{
    return (member->flags & MEMBER_IS_ARTIFICIAL) &&
           abi_is(unit_string(unit, member->name), ABI_VTABLE_POINTER);
}

static set_id new_variable(struct cell_reader *reader, enum pointee_kind kind, symbol_id symbol)
{
    object_id object = sets_new_object(reader->sets, kind, symbol);
    reader->sets->objects.items[object].is_users_variable = reader->is_users;
    return sets_of(reader->sets, object, 0);
}

static set_id global_address(struct cell_reader *reader, uint32_t id)
{
    struct points_to *analysis = reader->analysis;
    const struct gim_decl *decl = &reader->unit->decls[id];
    symbol_id symbol = linkage_symbol(analysis->linkage, reader->unit_index, id);
    set_id set = map_get(&analysis->globals, symbol);
    if (set != NO_ID)
        return set;
    bool is_function = decl->kind == DECL_FUNCTION;
    if (!is_function && !type_carries(analysis->carriers, analysis->linkage, reader->unit_index, decl->type))
        set = SET_UNKNOWN;
    else
        set = new_variable(reader, is_function ? OBJECT_FUNCTION : OBJECT_MEMORY, symbol);
    map_set(&analysis->globals, symbol, set);
    if (!is_function)
        vec_push(&analysis->unread_globals, symbol);
    return set;
}

static bool is_register(const struct cell_reader *reader, const struct gim_node *node)
{
    const struct gim_decl *decl = &reader->unit->decls[node->op == OP_DECL ? node->ref : 0];
    bool is_automatic = decl->kind == DECL_LOCAL || decl->kind == DECL_PARAMETER ||
                        decl->kind == DECL_TEMPORARY || decl->kind == DECL_RETURNED;
    return is_automatic && !(decl->flags & DECL_IS_ADDRESSED) && !type_is_aggregate(reader->unit, decl->type);
}

/* A register's value, or another variable's address. */
static set_id variable(struct cell_reader *reader, const struct gim_node *node)
{
    struct points_to *analysis = reader->analysis;
    const struct gim_decl *decl = &reader->unit->decls[node->ref];
    set_id set = map_get(&analysis->variables, map_pair(reader->frame, node->ref));
    if (set != NO_ID)
        return set;
    if (decl->kind == DECL_RETURNED && (decl->flags & DECL_IS_BY_REFERENCE) && is_register(reader, node))
        set = analysis->frames.items[reader->frame].result;
    else if (is_register(reader, node))
        set = sets_new(reader->sets);
    else if (reader->is_users &&
             !type_carries(analysis->carriers, analysis->linkage, reader->unit_index, decl->type))
        set = SET_UNKNOWN;
    else
        set = new_variable(reader, OBJECT_MEMORY, NO_ID);
    map_set(&analysis->variables, map_pair(reader->frame, node->ref), set);
    return set;
}

static void write_object(struct cell_reader *reader, struct address to, type_id type,
                         const struct gim_node *value);

static set_id address_of_decl(struct cell_reader *reader, const struct gim_node *node)
{
    const struct gim_decl *decl = &reader->unit->decls[node->ref];
    if (decl->kind == DECL_GLOBAL || decl->kind == DECL_FUNCTION)
        return global_address(reader, node->ref);
    if (decl->kind == DECL_CONSTANT) {
        struct address constant = {
            sets_of(reader->sets, sets_new_object(reader->sets, OBJECT_MEMORY, NO_ID), 0), 0};
        write_object(reader, constant, decl->type, &reader->unit->nodes[decl->value]);
        return constant.set;
    }
    bool is_variable = decl->kind != DECL_LABEL && reader->frame != NO_ID;
    return is_variable && !is_register(reader, node) ? variable(reader, node) : SET_UNKNOWN;
}

/* Narrows the objects that an lvalue is in to the items that it selects. */
static set_id select_items(struct cell_reader *reader, const struct gim_node *node, set_id set)
{
    const struct unit *unit = reader->unit;
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    if (decl->kind == DECL_SYNONYM && decl->value < (node_id)(node - unit->nodes))
        return select_items(reader, &unit->nodes[decl->value], set);
    if (set <= SET_UNKNOWN || op_table[node->op].role != ROLE_STORAGE || node->op == OP_MEMORY)
        return set;
    const struct gim_node *whole = node_operand(unit, node, 0);
    set = select_items(reader, whole, set);
    return node->op == OP_INDEX
               ? select_item(reader, set, whole->type, known_index(unit, node_operand(unit, node, 1)))
               : set;
}

static struct address address_of(struct cell_reader *reader, const struct gim_node *node)
{
    struct access_path path = access_path_of(reader->unit, node);
    set_id set = path.kind == ROOT_DECL      ? address_of_decl(reader, path.root)
                 : path.kind == ROOT_POINTER ? value_of(reader, path.root)
                                             : SET_UNKNOWN;
    set = select_items(reader, node, set);
    return (struct address){set, path.folded_offset < 0 ? ANY_OFFSET : MIN(path.folded_offset, ANY_OFFSET)};
}

static set_id address_value(struct cell_reader *reader, struct address address)
{
    return sets_derive(reader->sets, address.set, RULE_SHIFT, address.offset);
}

/* A pointee in a vtable counts slots, not bytes. */
static set_id vtable_value(struct cell_reader *reader, const struct gim_node *node, decl_id vtable)
{
    struct points_to *analysis = reader->analysis;
    symbol_id symbol = linkage_symbol(analysis->linkage, reader->unit_index, vtable);
    uint64_t key = map_pair(1, symbol);
    if (map_get(&analysis->globals, key) == NO_ID)
        map_set(&analysis->globals, key, sets_new_object(reader->sets, OBJECT_VTABLE, symbol));
    int64_t bytes = access_displacement(reader->unit, node);
    if (bytes < 0)
        return SET_UNKNOWN;
    return sets_of(reader->sets, map_get(&analysis->globals, key),
                   bytes / (int64_t)MAX(type_resolved(reader->unit, node->type)->bits / 8, 1));
}

static void lose_operands(struct cell_reader *reader, const struct gim_node *node)
{
    for (uint32_t i = 0; i < node->operand_count; i++)
        sets_copy(reader->sets, read_operand(reader, node_operand(reader->unit, node, i)).set, SET_ESCAPE);
}

static set_id value_of(struct cell_reader *reader, const struct gim_node *node)
{
    const struct unit *unit = reader->unit;
    const struct gim_node *first = node_operand(unit, node, 0);
    if (node->op == OP_INTEGER) {
        bool is_null_function = reader->is_users && reach_function_pointee(unit, node->type);
        return node_integer(unit, node) ? SET_UNKNOWN
               : is_null_function       ? reader->analysis->no_target
                                        : SET_NOTHING;
    }
    if (!is_pointer(unit, node->type))
        return type_resolved(unit, node->type)->kind == TYPE_NULLPTR ? SET_NOTHING : SET_UNKNOWN;
    decl_id named = node_addressed_decl(unit, node);
    if (abi_symbol_is(unit, named, ABI_VTABLE))
        return vtable_value(reader, node, named);
    if (abi_symbol_is(unit, named, ABI_SPECIAL) && unit->decls[named].kind == DECL_GLOBAL)
        return SET_UNKNOWN;
    if (node->op == OP_FIELD && is_vtable_pointer(unit, &unit->members[node->ref]))
        return SET_NOTHING;
    if (reader->frame != NO_ID && is_register(reader, node))
        return variable(reader, node);
    if (node->op == OP_DECL || op_table[node->op].role == ROLE_STORAGE) {
        struct address address = address_of(reader, node);
        return sets_derive(reader->sets, address.set, RULE_LOAD, address.offset);
    }
    switch (node->op) {
    case OP_ADDRESS: return address_value(reader, address_of(reader, first));
    case OP_CONVERT:
    case OP_PAREN: return value_of(reader, first);
    case OP_POINTER_ADD: return pointer_sum(reader, node, value_of(reader, first));
    case OP_SELECT:
    case OP_MIN:
    case OP_MAX: {
        set_id either = sets_new(reader->sets);
        for (uint32_t i = node->op == OP_SELECT; i < node->operand_count; i++)
            sets_copy(reader->sets, value_of(reader, node_operand(unit, node, i)), either);
        return either;
    }
    default: lose_operands(reader, node); return SET_UNKNOWN;
    }
}

static void copy_cell(struct cell_reader *reader, struct address from, struct address to, int64_t offset,
                      int32_t flags)
{
    uint32_t value =
        sets_derive(reader->sets, from.set, RULE_LOAD, MIN(from.offset + offset, ANY_OFFSET) | flags);
    sets_rule(reader->sets, to.set, RULE_STORE, value, MIN(to.offset + offset, ANY_OFFSET) | flags);
}

static struct address in_any_item(struct cell_reader *reader, struct address address)
{
    return (struct address){any_item(reader, address.set), address.offset};
}

/* Beyond the budget both objects escape, since a pointer that is not copied would be taken for null. */
static void copy_raw_storage(struct cell_reader *reader, struct address from, struct address to,
                             int64_t offset, uint64_t size)
{
    if (size > LIMIT_RAW_STORAGE) {
        if (from.set != SET_UNKNOWN || to.set != SET_UNKNOWN)
            frame_spend(reader->analysis, reader->sets->owner, BUDGET_RAW_STORAGE);
        copy_cell(reader, from, to, ANY_OFFSET, 0);
        return;
    }
    int64_t step = unit_pointer_bytes(reader->unit);
    for (int64_t at = 0; at + step <= (int64_t)size; at += step)
        copy_cell(reader, from, to, offset + at, 0);
}

static void copy_part(struct cell_reader *reader, uint32_t id, struct address from, struct address to,
                      int64_t offset, bool is_standard)
{
    const struct unit *unit = reader->unit;
    const struct gim_type *type = type_resolved(unit, id);
    if (is_pointer(unit, id)) {
        copy_cell(reader, from, to, offset, 0);
    } else if (type->kind == TYPE_ARRAY && type_resolved(unit, type->target)->bits == 8) {
        /* The library keeps objects in arrays of bytes. */
        if (is_standard)
            copy_raw_storage(reader, in_any_item(reader, from), in_any_item(reader, to), offset,
                             type->bits / 8);
    } else if (type->kind == TYPE_ARRAY) {
        from.set = select_item(reader, from.set, id, -1);
        to.set = select_item(reader, to.set, id, -1);
        copy_part(reader, type->target, from, to, offset, is_standard);
    } else if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION) {
        for (uint32_t m = type->first_member; m < type->first_member + type->member_count; m++) {
            const struct gim_member *member = &unit->members[m];
            if (member->kind == MEMBER_FIELD && is_vtable_pointer(unit, member))
                copy_cell(reader, from, to, offset + member->offset / 8, CELL_VTABLE);
            else if (member->kind == MEMBER_FIELD)
                copy_part(reader, member->type, from, to, offset + member->offset / 8,
                          is_standard || type->kind == TYPE_UNION ||
                              class_has_role(reader->analysis->library, unit, id, ROLE_STANDARD));
        }
    }
}

void copy_object(struct cell_reader *reader, type_id type, set_id from, set_id to)
{
    if (from != SET_NOTHING && to != SET_NOTHING && (from != SET_UNKNOWN || to != SET_UNKNOWN))
        copy_part(reader, type, (struct address){from, 0}, (struct address){to, 0}, 0, false);
}

static void write_elements(struct cell_reader *reader, struct address to, type_id type,
                           const struct gim_node *aggregate)
{
    const struct unit *unit = reader->unit;
    bool is_long =
        type_resolved(unit, type)->kind == TYPE_ARRAY && aggregate->operand_count > LIMIT_ARRAY_ITEMS;
    if (is_long)
        to.set = select_item(reader, to.set, type, -1);
    for (uint32_t i = 0; i < aggregate->operand_count; i++) {
        const struct gim_node *element = node_operand(unit, aggregate, i);
        const struct gim_node *value = node_operand(unit, element, 0);
        const struct gim_member *field = &unit->members[element->ref];
        struct address part = {to.set, MIN(to.offset + field->offset / 8, ANY_OFFSET)};
        bool is_range = node_operand_id(unit, element, 2);
        if (type_resolved(unit, type)->kind == TYPE_ARRAY && !is_long)
            part.set = select_item(reader, to.set, type,
                                   is_range ? -1 : known_index(unit, node_operand(unit, element, 1)));
        if (is_vtable_pointer(unit, field))
            sets_rule(reader->sets, part.set, RULE_STORE, value_of(reader, value), part.offset | CELL_VTABLE);
        else
            write_object(reader, part, element->ref ? field->type : type_resolved(unit, type)->target, value);
    }
}

/* A pointer that becomes an integer can come back as any pointer. A member function's is only tested. */
static void lose_converted(struct cell_reader *reader, const struct gim_node *value)
{
    const struct unit *unit = reader->unit;
    const struct gim_node *source = node_operand(unit, value, 0);
    bool converts = value->op == OP_CONVERT || value->op == OP_VIEW || value->op == OP_OPAQUE;
    if (converts && unit->types[type_pointee(unit, source->type)].kind != TYPE_METHOD &&
        type_resolved(unit, value->type)->kind != TYPE_BOOLEAN)
        lose_operands(reader, value);
}

static void write_object(struct cell_reader *reader, struct address to, type_id type,
                         const struct gim_node *value)
{
    if (is_pointer(reader->unit, type))
        sets_rule(reader->sets, to.set, RULE_STORE, value_of(reader, value), to.offset);
    else if (value->op == OP_AGGREGATE)
        write_elements(reader, to, type, value);
    else if (!type_is_aggregate(reader->unit, type))
        lose_converted(reader, value);
    else if (value->op != OP_STRING && value->op != OP_NONE)
        copy_object(reader, type, address_value(reader, address_of(reader, value)),
                    address_value(reader, to));
}

struct operand read_operand(struct cell_reader *reader, const struct gim_node *node)
{
    if (!type_is_aggregate(reader->unit, node->type))
        return (struct operand){is_pointer(reader->unit, node->type) ? value_of(reader, node) : SET_NOTHING,
                                false};
    if (node->op != OP_AGGREGATE)
        return (struct operand){address_value(reader, address_of(reader, node)), true};
    struct address copy = {sets_of(reader->sets, sets_new_object(reader->sets, OBJECT_MEMORY, NO_ID), 0), 0};
    write_elements(reader, copy, node->type, node);
    return (struct operand){copy.set, true};
}

static void write_pointer(struct cell_reader *reader, const struct gim_node *target, uint32_t value)
{
    if (is_register(reader, target)) {
        sets_copy(reader->sets, value, variable(reader, target));
    } else {
        struct address to = address_of(reader, target);
        bool is_vtable =
            target->op == OP_FIELD && is_vtable_pointer(reader->unit, &reader->unit->members[target->ref]);
        sets_rule(reader->sets, to.set, RULE_STORE, value, to.offset | (is_vtable ? CELL_VTABLE : 0));
    }
}

struct operand read_result(struct cell_reader *reader, const struct gim_node *node)
{
    if (!is_pointer(reader->unit, node->type) || is_register(reader, node))
        return read_operand(reader, node);
    set_id result = sets_new(reader->sets);
    write_pointer(reader, node, result);
    return (struct operand){result, false};
}

void write_parameter(struct cell_reader *reader, const struct gim_node *parameter, struct operand value)
{
    type_id type = reader->unit->decls[parameter->ref].type;
    if (is_pointer(reader->unit, type))
        write_pointer(reader, parameter, value.set);
    else if (type_is_aggregate(reader->unit, type))
        copy_object(reader, type, value.set, variable(reader, parameter));
    else
        sets_copy(reader->sets, value.set, SET_ESCAPE);
}

/* An object has its base's class only while the base's constructor or destructor runs. */
static bool sets_passing_class(const struct cell_reader *reader, const struct gim_node *target)
{
    const struct points_to *analysis = reader->analysis;
    const struct pointer_frame *frame = &analysis->frames.items[reader->frame];
    decl_id function = analysis->linkage->definitions.items[frame->definition].decl;
    return target->op == OP_FIELD && is_vtable_pointer(reader->unit, &reader->unit->members[target->ref]) &&
           (frame->is_base_part || (reader->unit->decls[function].flags & DECL_IS_DESTRUCTOR)) &&
           construction_is_own_storage(reader->unit, function, target) &&
           !construction_may_dispatch(analysis->program, frame->definition, &analysis->reach->construction);
}

static void read_assignment(struct cell_reader *reader, const struct gim_node *target,
                            const struct gim_node *value)
{
    const struct unit *unit = reader->unit;
    note_offset(reader, target, value);
    if (type_is_aggregate(unit, target->type))
        write_object(reader, address_of(reader, target), target->type, value);
    else if (!is_pointer(unit, target->type))
        lose_converted(reader, value);
    else if (!sets_passing_class(reader, target))
        write_pointer(reader, target, value_of(reader, value));
}

static void read_return(struct cell_reader *reader, const struct gim_node *value)
{
    set_id result = reader->analysis->frames.items[reader->frame].result;
    struct operand returned = read_operand(reader, value);
    if (returned.is_aggregate)
        copy_object(reader, value->type, returned.set, result);
    else
        sets_copy(reader->sets, returned.set, result);
}

/* Inline assembly may read and write any variable. */
static void lose_variables(struct cell_reader *reader, const struct gim_node *variables)
{
    for (uint32_t i = 0; i < variables->operand_count; i++) {
        const struct gim_node *node = node_operand(reader->unit, variables, i);
        set_id set = is_register(reader, node) ? variable(reader, node) : address_of(reader, node).set;
        sets_copy(reader->sets, set, SET_ESCAPE);
        sets_add(reader->sets, set, ANYWHERE);
    }
}

/* Whether a label starts a case that the operation does not select. */
static bool is_other_case(const struct unit *unit, const struct gim_node *choice, decl_id label,
                          int operation)
{
    uint32_t selected = node_operand(unit, choice, 1)->ref;
    bool is_case = label == selected;
    for (uint32_t i = 2; i < choice->operand_count; i++) {
        const struct gim_node *target = node_operand(unit, choice, i);
        is_case |= target->ref == label;
        if (node_integer(unit, node_operand(unit, target, 0)) == operation)
            selected = target->ref;
    }
    return is_case && label != selected;
}

struct cell_reader reader_of(struct points_to *analysis, frame_id frame)
{
    unit_id unit = frame_unit(analysis, frame);
    analysis->sets.owner = frame;
    return (struct cell_reader){.analysis = analysis,
                                .sets = &analysis->sets,
                                .unit = &analysis->linkage->units[unit],
                                .unit_index = unit,
                                .frame = frame,
                                .is_users = analysis->frames.items[frame].is_users};
}

static uint32_t count_jumps_to(const struct unit *unit, const struct gim_node *statements, decl_id label)
{
    uint32_t count = (unit->decls[label].flags & DECL_IS_ADDRESSED) != 0;
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        count += statement->op == OP_GOTO && statement->ref == label;
        for (uint32_t k = 0; k < statement->operand_count; k++) {
            const struct gim_node *target = node_operand(unit, statement, k);
            count += target->op == OP_TARGET && target->ref == label;
        }
    }
    return count;
}

/* The last position of the straight code after `at`, which is dead. GCC drops the bodies that only dead code
 * calls, and their arguments would seem to escape. */
static uint32_t past_straight_code(const struct unit *unit, const struct gim_node *statements, uint32_t at)
{
    while (node_operand(unit, statements, at + 1)->op == OP_ASSIGN ||
           node_operand(unit, statements, at + 1)->op == OP_CALL)
        at++;
    return at;
}

/* Likewise under an `if (false)`, which libstdc++ has for std::is_constant_evaluated(); else `at`. */
static uint32_t past_dead_code(const struct unit *unit, const struct gim_node *statements, uint32_t at)
{
    const struct gim_node *branch = node_operand(unit, statements, at);
    const struct gim_node *test = node_operand(unit, branch, 0);
    const struct gim_node *left = node_operand(unit, test, 0), *right = node_operand(unit, test, 1);
    const struct gim_node *label = node_operand(unit, statements, at + 1);
    if (test->op != OP_NOT_EQUAL || left->op != OP_INTEGER || right->op != OP_INTEGER ||
        node_integer(unit, left) != node_integer(unit, right) || label->op != OP_LABEL ||
        label->ref != node_operand(unit, branch, 1)->ref || count_jumps_to(unit, statements, label->ref) != 1)
        return at;
    return past_straight_code(unit, statements, at + 1);
}

void read_frame(struct points_to *analysis, frame_id frame)
{
    struct cell_reader reader = reader_of(analysis, frame);
    const struct unit *unit = reader.unit;
    decl_id function = analysis->linkage->definitions.items[analysis->frames.items[frame].definition].decl;
    const struct gim_node *statements = function_part(unit, function, FUNCTION_STATEMENTS);
    uint32_t first_site = analysis->sites.count;
    int operation = analysis->frames.items[frame].operation;
    const struct gim_node *choice = NULL;
    bool is_opaque = false;
    bool is_skipped = false;
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        if (statement->op == OP_SWITCH && operation >= 0)
            choice = statement;
        if (statement->op == OP_LABEL && choice)
            is_skipped = is_other_case(unit, choice, statement->ref, operation);
        if (is_skipped)
            continue;
        /* Binding a call made its callee the owner. */
        analysis->sets.owner = frame;
        if (statement->op == OP_IF && !analysis->frames.items[frame].is_users)
            i = past_dead_code(unit, statements, i);
        else if (statement->op == OP_ASSIGN)
            read_assignment(&reader, node_operand(unit, statement, 0), node_operand(unit, statement, 1));
        else if (statement->op == OP_CALL)
            read_call(&reader, i, statement);
        else if (statement->op == OP_RETURN)
            read_return(&reader, node_operand(unit, statement, 0));
        if (statement->op == OP_RETURN)
            i = past_straight_code(unit, statements, i);
        is_opaque |= statement->op == OP_OPAQUE_STATEMENT;
    }
    if (is_opaque) {
        lose_variables(&reader, function_part(unit, function, FUNCTION_PARAMETERS));
        lose_variables(&reader, function_part(unit, function, FUNCTION_LOCALS));
    }
    analysis->frames.items[frame].first_site = first_site;
    analysis->frames.items[frame].site_count = analysis->sites.count - first_site;
    map_free(&reader.assignments);
    map_free(&reader.chosen_offsets);
}

void read_global(struct points_to *analysis, symbol_id symbol)
{
    uint32_t address = map_get(&analysis->globals, symbol);
    id_vec definitions = {0};
    program_resolve(analysis->program, symbol, &definitions);
    const struct gim_decl *declared = symbol_decl(analysis->linkage, symbol);
    bool is_clients = analysis->program->main == NO_ID &&
                      (declared->flags & (DECL_IS_PUBLIC | DECL_IS_HIDDEN)) == DECL_IS_PUBLIC;
    if (definitions.count == 0 || is_clients)
        sets_copy(&analysis->sets, address, SET_ESCAPE);
    VEC_EACH (definition, &definitions) {
        unit_id unit = analysis->linkage->definitions.items[*definition].unit;
        struct cell_reader reader = {.analysis = analysis,
                                     .sets = &analysis->sets,
                                     .unit = &analysis->linkage->units[unit],
                                     .unit_index = unit,
                                     .frame = NO_ID,
                                     .is_users = true};
        const struct gim_decl *decl = definition_decl(analysis->linkage, *definition);
        if (decl->value)
            write_object(&reader, (struct address){address, 0}, decl->type, &reader.unit->nodes[decl->value]);
        else if (reach_function_pointee(reader.unit, decl->type))
            sets_rule(&analysis->sets, address, RULE_STORE, analysis->no_target, 0);
    }
    vec_free(&definitions);
}
