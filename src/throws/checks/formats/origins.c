/* The order of statements is ignored, so only a variable that is written once is followed. */
#include "throws/checks/formats/origins.h"

#include "analysis/access.h"
#include "graph/calls/reach.h"
#include "library/format_syntax.h"

enum { MANY_WRITERS = 0 }; /* the node that is no statement */

static decl_id variable_of(const struct unit *unit, const struct gim_node *node)
{
    if (node->op == OP_ADDRESS)
        node = node_operand(unit, node, 0);
    struct access_path path = access_path_of(unit, node);
    return path.kind == ROOT_DECL ? path.root->ref : 0;
}

static void note_write(struct format_origins *origins, const struct gim_node *target, node_id writer)
{
    decl_id variable = variable_of(origins->unit, target);
    if (variable)
        map_set(&origins->writers, variable,
                map_get(&origins->writers, variable) == NO_ID ? writer : MANY_WRITERS);
}

static bool points_to_const(const struct unit *unit, type_id type)
{
    return type_qualifiers(unit, type_resolved(unit, type)->target) & TYPE_IS_CONST;
}

static void note_call(struct format_origins *origins, const struct gim_node *call)
{
    const struct unit *unit = origins->unit;
    node_id id = (node_id)(call - unit->nodes);
    unsigned flags = unit->decls[call_direct_callee(unit, call)].flags;
    note_write(origins, node_operand(unit, call, CALL_RESULT), id);
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count; i++) {
        const struct gim_node *argument = call_argument(unit, call, i);
        type_id type = call_parameter_type(unit, call, i);
        /* The arguments of a formatting call are passed by reference, but not changed. */
        if (argument->op == OP_ADDRESS && !points_to_const(unit, type) &&
            type_is_aggregate(unit, node_operand(unit, argument, 0)->type))
            note_write(origins, argument, i == 0 && (flags & DECL_IS_CONSTRUCTOR) ? id : MANY_WRITERS);
    }
}

static const struct gim_node *writer_of(const struct format_origins *origins, decl_id variable)
{
    uint32_t writer = map_get(&origins->writers, variable);
    return &origins->unit->nodes[writer == NO_ID ? MANY_WRITERS : writer];
}

static void note_test(struct format_origins *origins, const struct gim_node *test)
{
    const struct unit *unit = origins->unit;
    for (uint32_t i = 0; op_table[test->op].role == ROLE_COMPARE && i < test->operand_count; i++) {
        /* A variable whose address is taken is tested through a copy. */
        decl_id variable = variable_of(unit, node_operand(unit, test, i));
        map_add(&origins->tested, variable);
        map_add(&origins->tested, variable_of(unit, node_operand(unit, writer_of(origins, variable), 1)));
    }
}

static void note_assignment(struct format_origins *origins, const struct gim_node *statement)
{
    const struct unit *unit = origins->unit;
    const struct gim_node *target = node_operand(unit, statement, 0);
    const struct gim_node *value = node_operand(unit, statement, 1);
    bool is_length = target->op == OP_FIELD && value->op == OP_INTEGER;
    if (!is_length)
        note_write(origins, target, (node_id)(statement - unit->nodes));
    if (value->op == OP_ADDRESS && !points_to_const(unit, target->type))
        note_write(origins, value, MANY_WRITERS);
    note_test(origins, value);
}

static const struct gim_node *part_of(const struct linkage *linkage, definition_id definition,
                                      enum function_part part)
{
    return function_part(definition_unit(linkage, definition), linkage->definitions.items[definition].decl,
                         part);
}

static const struct unit *read_body(struct format_origins *origins)
{
    if (origins->unit)
        return origins->unit;
    const struct linkage *linkage = origins->program->linkage;
    const struct unit *unit = origins->unit = definition_unit(linkage, origins->definition);
    const struct gim_node *statements = part_of(linkage, origins->definition, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        if (statement->op == OP_CALL)
            note_call(origins, statement);
        else if (statement->op == OP_ASSIGN)
            note_assignment(origins, statement);
        else if (statement->op == OP_IF)
            note_test(origins, node_operand(unit, statement, 0));
    }
    return unit;
}

void format_origins_free(struct format_origins *origins)
{
    map_free(&origins->writers);
    map_free(&origins->tested);
}

/* What a variable is a copy of, or what a conversion gave it the text of; else NULL. */
static const struct gim_node *source_of(const struct format_origins *origins, decl_id variable)
{
    const struct unit *unit = origins->unit;
    const struct gim_node *writer = writer_of(origins, variable);
    if (unit->decls[variable].kind != DECL_LOCAL && unit->decls[variable].kind != DECL_TEMPORARY)
        return NULL;
    if (writer->op == OP_ASSIGN)
        return node_operand(unit, writer, 1);
    decl_id callee = writer->op == OP_CALL ? call_direct_callee(unit, writer) : 0;
    uint32_t index = (unit->decls[callee].flags & DECL_IS_CONSTRUCTOR) != 0;
    return function_has_role(origins->library, unit, callee, ROLE_PASSES_FORMAT) &&
                   writer->operand_count == CALL_FIRST_ARGUMENT + index + 1
               ? call_argument(unit, writer, index)
               : NULL;
}

/* Follows copies, and pointers to const. More steps than there are variables would be a cycle. */
static const struct gim_node *origin_of(const struct format_origins *origins, const struct gim_node *node)
{
    const struct unit *unit = origins->unit;
    for (uint32_t steps = 0; steps <= origins->writers.count; steps++) {
        struct access_path path =
            access_path_of(unit, node->op == OP_ADDRESS ? node_operand(unit, node, 0) : node);
        if (path.kind == ROOT_POINTER && points_to_const(unit, path.root->type))
            node = path.root;
        const struct gim_node *source = source_of(origins, variable_of(unit, node));
        if (!source)
            break;
        node = source;
    }
    return node;
}

uint32_t format_parameter(struct format_origins *origins, const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = read_body(origins);
    decl_id variable = variable_of(unit, origin_of(origins, call_argument(unit, call, index)));
    const struct gim_node *parameters =
        part_of(origins->program->linkage, origins->definition, FUNCTION_PARAMETERS);
    for (uint32_t i = 0; i < parameters->operand_count; i++)
        if (node_operand(unit, parameters, i)->ref == variable)
            return map_get(&origins->writers, variable) == NO_ID ? i : NO_ID;
    return NO_ID;
}

/* The text that a constant address is the start of, with `?` for all that is not ASCII; else NULL. */
static char *literal_at(const struct unit *unit, const struct gim_node *address)
{
    struct access_path path = access_path_of(unit, node_operand(unit, address, 0));
    const struct gim_decl *global = &unit->decls[path.kind == ROOT_DECL ? path.root->ref : 0];
    bool is_constant = global->kind == DECL_GLOBAL && (global->flags & DECL_IS_READONLY);
    const struct gim_node *string = is_constant ? &unit->nodes[global->value] : path.root;
    if (address->op != OP_ADDRESS || path.offset != 0 || string->op != OP_STRING)
        return NULL;
    const char *bytes = unit_string(unit, string->ref);
    size_t size = (size_t)node_integer(unit, node_operand(unit, string, 0));
    size_t width = MAX(type_resolved(unit, type_resolved(unit, string->type)->target)->bits / 8, 1);
    GString *text = g_string_new(NULL);
    for (size_t at = 0; width <= size - at; at += width) {
        bool is_ascii = (unsigned char)bytes[at] < 128 && bytes[at];
        for (size_t i = 1; i < width; i++)
            is_ascii &= !bytes[at + i];
        g_string_append_c(text, is_ascii ? bytes[at] : '?');
    }
    return g_string_free(text, FALSE);
}

static bool is_compiled_string(const struct format_origins *origins, const struct unit *unit, type_id type)
{
    return class_inherits_role(origins->library, unit, type, ROLE_COMPILED_STRING);
}

/* A compiled string is an empty class with a conversion to its text, which the constructor calls. */
static char *compiled_text(const struct format_origins *origins, definition_id caller,
                           const struct gim_node *call, bool is_constructor)
{
    const struct linkage *linkage = origins->program->linkage;
    decl_id callee = call_direct_callee(definition_unit(linkage, caller), call);
    definition_id definition = program_definition(
        origins->program, linkage_symbol(linkage, linkage->definitions.items[caller].unit, callee));
    if (definition == NO_ID)
        return NULL;
    const struct unit *unit = definition_unit(linkage, definition);
    const struct gim_node *statements = part_of(linkage, definition, FUNCTION_STATEMENTS);
    char *text = NULL;
    for (uint32_t i = 0; i < statements->operand_count && !text; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        if (is_constructor && statement->op == OP_CALL &&
            is_compiled_string(origins, unit, unit->decls[call_direct_callee(unit, statement)].subject))
            text = compiled_text(origins, definition, statement, false);
        for (uint32_t k = 0; !is_constructor && k < statement->operand_count && !text; k++)
            text = literal_at(unit, node_operand(unit, statement, k));
    }
    return text;
}

static bool is_character(const struct gim_type *type)
{
    return type->kind == TYPE_INTEGER && (type->flags & TYPE_IS_CHARACTER);
}

/* Of an argument that is passed by value or by reference. */
static type_id formatted_type(const struct unit *unit, const struct gim_node *call, uint32_t index)
{
    type_id type = type_resolved_id(unit, call_parameter_type(unit, call, index));
    return unit->types[type].kind == TYPE_REFERENCE ? type_pointee(unit, type) : type;
}

static enum format_argument kind_of(const struct format_origins *origins, type_id id)
{
    const struct gim_type *type = &origins->unit->types[id];
    const struct gim_type *target = type_resolved(origins->unit, type->target);
    switch (type->kind) {
    case TYPE_BOOLEAN: return FORMAT_PLAIN;
    case TYPE_REAL: return FORMAT_REAL;
    case TYPE_INTEGER:
        return is_character(type)               ? FORMAT_PLAIN
               : type->flags & TYPE_IS_UNSIGNED ? FORMAT_UNSIGNED
                                                : FORMAT_SIGNED;
    case TYPE_POINTER:
    case TYPE_ARRAY:
        return target->kind == TYPE_VOID ? FORMAT_PLAIN : is_character(target) ? FORMAT_TEXT : FORMAT_CUSTOM;
    default:
        return class_has_role(origins->library, origins->unit, id, ROLE_FORMAT_TEXT) ? FORMAT_TEXT
                                                                                     : FORMAT_CUSTOM;
    }
}

static bool fits_arguments(const struct format_origins *origins, const char *text,
                           const struct gim_node *call, uint32_t first)
{
    VEC(enum format_argument) kinds = {0};
    for (uint32_t i = first; CALL_FIRST_ARGUMENT + i < call->operand_count; i++)
        vec_push(&kinds, kind_of(origins, formatted_type(origins->unit, call, i)));
    bool fits = format_fits(text, kinds.items, kinds.count);
    vec_free(&kinds);
    return fits;
}

/* A constructor that leaves no call behind has been run by the compiler, and so has its check. */
bool format_is_safe(struct format_origins *origins, const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = read_body(origins);
    type_id class = formatted_type(unit, call, index);
    if (!class_has_role(origins->library, unit, class, ROLE_FORMAT_STRING))
        return false;
    const struct gim_node *origin = origin_of(origins, call_argument(unit, call, index));
    const struct gim_node *writer = writer_of(origins, variable_of(unit, origin));
    bool is_checked = !class_has_role(origins->library, unit, class, ROLE_UNCHECKED_FORMAT);
    g_autofree char *text = NULL;
    if (writer->op != OP_CALL) {
        text = literal_at(unit, origin);
    } else if (!(unit->decls[call_direct_callee(unit, writer)].flags & DECL_IS_CONSTRUCTOR) ||
               unit->decls[variable_of(unit, origin)].kind != DECL_LOCAL) {
        return false;
    } else if (is_compiled_string(origins, unit, formatted_type(unit, writer, 1))) {
        text = compiled_text(origins, origins->definition, writer, true);
    } else {
        text = literal_at(unit, call_argument(unit, writer, 1));
        is_checked = false;
    }
    return text && !format_depends_on_values(origins->library, text) &&
           (is_checked || fits_arguments(origins, text, call, index + 1));
}

static enum nullness nullness_of(const struct format_origins *origins, const struct gim_node *argument)
{
    const struct unit *unit = origins->unit;
    decl_id variable = variable_of(unit, argument);
    const struct gim_node *writer = writer_of(origins, variable_of(unit, origin_of(origins, argument)));
    return writer->op == OP_CALL && map_get(&origins->tested, variable) == NO_ID &&
                   function_has_role(origins->library, unit, call_direct_callee(unit, writer),
                                     ROLE_MAY_RETURN_NULL)
               ? NULL_UNTESTED
               : NULL_UNKNOWN;
}

enum nullness format_nullness(struct format_origins *origins, const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = read_body(origins);
    enum nullness worst = NULL_NEVER;
    if (!class_has_role(origins->library, unit, formatted_type(unit, call, index), ROLE_REFUSES_NULL))
        return worst;
    for (uint32_t i = index + 1; CALL_FIRST_ARGUMENT + i < call->operand_count; i++) {
        type_id type = formatted_type(unit, call, i);
        if (unit->types[type].kind == TYPE_POINTER && kind_of(origins, type) == FORMAT_TEXT)
            worst = MAX(worst, nullness_of(origins, call_argument(unit, call, i)));
    }
    return worst;
}
