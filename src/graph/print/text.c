/* A unit as a listing: its header, types, variables and functions. */
#include "graph/print/parts.h"

#include <inttypes.h>

/* Regions nest without limit, and the listing must stay linear in size. */
enum { INDENT = 4, DEEPEST_INDENT = 24, LINE_NUMBER_WIDTH = 6 };

struct listing {
    const struct unit *unit;
    FILE *stream;
    GString *line;
};

static void end_line(struct listing *listing)
{
    fprintf(listing->stream, "%s\n", listing->line->str);
    g_string_truncate(listing->line, 0);
}

static void append_flags(GString *line, unsigned flags, const char *const *names)
{
    bool is_open = false;
    for (unsigned bit = 0; names[bit]; bit++) {
        if (flags >> bit & 1) {
            g_string_append_printf(line, "%s%s", is_open ? " " : " [", names[bit]);
            is_open = true;
        }
    }
    g_string_append(line, is_open ? "]" : "");
}

static void print_fact(struct listing *listing, const char *key, string_id string)
{
    if (*unit_string(listing->unit, string) == '\0')
        return;
    g_string_append_printf(listing->line, "%s: ", key);
    string_print(listing->unit, string, listing->line);
    end_line(listing);
}

static void print_header(struct listing *listing)
{
    const struct gim_header *header = listing->unit->header;
    print_fact(listing, "unit", header->source);
    fprintf(listing->stream, "language: %s\n", language_names[header->language]);
    print_fact(listing, "directory", header->directory);
    print_fact(listing, "object", header->object);
    print_fact(listing, "producer", header->producer);
    print_fact(listing, "after", header->stage);
}

/* Types */

static void print_member(struct listing *listing, const struct gim_member *member)
{
    const struct unit *unit = listing->unit;
    GString *line = listing->line;
    g_autoptr(GString) name = g_string_new(NULL);
    string_print(unit, member->name, name);
    g_string_append_printf(line, "%*s", INDENT, "");
    if (member->kind == MEMBER_ENUMERATOR) {
        g_string_append_printf(line, "%s = %" PRId64, name->str, member->offset);
    } else if (member->kind == MEMBER_FIELD) {
        declaration_print(unit, member->type, name->str, line);
        if (member->detail)
            g_string_append_printf(line, " : %u", member->detail);
        g_string_append_printf(line, " at bit %" PRId64, member->offset);
    } else {
        g_string_append_printf(line, "%s ", member_kind_names[member->kind]);
        type_print(unit, member->type, line);
    }
    if (member->kind == MEMBER_VIEW) {
        g_string_append_printf(line, " at byte %" PRId64 " of ", member->offset);
        decl_print(unit, member->detail, line);
    }
    append_flags(line, member->flags, member_flag_names);
    end_line(listing);
}

static void print_tagged_type(struct listing *listing, uint32_t id)
{
    const struct gim_type *type = &listing->unit->types[id];
    GString *line = listing->line;
    end_line(listing);
    tag_print(listing->unit, id, line);
    if (type->link_name) {
        g_string_append(line, ", mangled ");
        string_print(listing->unit, type->link_name, line);
    }
    if (type->bits != GIM_UNKNOWN_SIZE)
        g_string_append_printf(line, ", %" PRIu64 " bits", type->bits);
    append_flags(line, type->flags, type_flag_names);
    end_line(listing);
    for (uint32_t i = 0; i < type->member_count; i++)
        print_member(listing, &listing->unit->members[type->first_member + i]);
}

static void print_typedef(struct listing *listing, const struct gim_type *alias)
{
    g_autoptr(GString) name = g_string_new(NULL);
    string_print(listing->unit, alias->name, name);
    g_string_append(listing->line, "typedef ");
    declaration_print(listing->unit, alias->target, name->str, listing->line);
    append_flags(listing->line, alias->flags, type_flag_names);
    end_line(listing);
}

static void print_types(struct listing *listing)
{
    const struct unit *unit = listing->unit;
    for (uint32_t id = 1; id < unit_count(unit, TABLE_TYPES); id++) {
        const struct gim_type *type = &unit->types[id];
        if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION || type->kind == TYPE_ENUM)
            print_tagged_type(listing, id);
    }
    end_line(listing);
    for (uint32_t id = 1; id < unit_count(unit, TABLE_TYPES); id++)
        if (unit->types[id].kind == TYPE_ALIAS && unit->types[id].name)
            print_typedef(listing, &unit->types[id]);
}

/* Statements */

/* A temporary is in no list of variables, so its one assignment declares it. */
static void append_destination(const struct unit *unit, const struct gim_node *destination, GString *line)
{
    g_autoptr(GString) text = g_string_new(NULL);
    expression_print(unit, destination, text);
    if (destination->op == OP_DECL && unit->decls[destination->ref].kind == DECL_TEMPORARY)
        declaration_print(unit, unit->decls[destination->ref].type, text->str, line);
    else
        g_string_append(line, text->str);
    g_string_append(line, " = ");
}

static void append_call(const struct unit *unit, const struct gim_node *call, GString *line)
{
    if (node_operand_id(unit, call, CALL_RESULT))
        append_destination(unit, node_operand(unit, call, CALL_RESULT), line);
    const struct gim_node *callee = node_operand(unit, call, CALL_CALLEE);
    expression_print(unit, callee->op == OP_ADDRESS ? node_operand(unit, callee, 0) : callee, line);
    g_string_append_c(line, '(');
    operands_print(unit, call, CALL_FIRST_ARGUMENT, line);
    g_string_append_c(line, ')');
}

/* Puts the operands in place of the pattern's `%`s, and all that are left in place of a `*`. */
static void append_pattern(const struct unit *unit, const struct gim_node *node, const char *pattern,
                           GString *line)
{
    for (uint32_t next = 0; *pattern; pattern++) {
        if (*pattern == '%')
            expression_print(unit, node_operand(unit, node, next++), line);
        else if (*pattern == '*')
            operands_print(unit, node, next, line);
        else
            g_string_append_c(line, *pattern);
    }
}

static void append_statement(const struct unit *unit, const struct gim_node *statement, GString *line)
{
    switch (statement->op) {
    case OP_ASSIGN:
        append_destination(unit, node_operand(unit, statement, 0), line);
        expression_print(unit, node_operand(unit, statement, 1), line);
        break;
    case OP_IF: append_pattern(unit, statement, "if (%) goto % else goto %", line); break;
    case OP_SWITCH: append_pattern(unit, statement, "switch (%) default: *", line); break;
    case OP_ALLOW: append_pattern(unit, statement, "allow (*)", line); break;
    case OP_RETURN:
        append_pattern(unit, statement, node_operand_id(unit, statement, 0) ? "return %" : "return", line);
        break;
    case OP_CALL: append_call(unit, statement, line); break;
    case OP_LABEL:
        decl_print(unit, statement->ref, line);
        g_string_append_c(line, ':');
        break;
    case OP_GOTO:
    case OP_CATCH:
        g_string_append_printf(line, "%s ", op_table[statement->op].spelling);
        if (statement->ref)
            decl_print(unit, statement->ref, line);
        else
            g_string_append(line, "...");
        break;
    default: expression_print(unit, statement, line);
    }
    append_flags(line, statement->flags, node_flag_names);
}

static void start_code_line(struct listing *listing, uint32_t number, uint32_t depth)
{
    if (number)
        g_string_append_printf(listing->line, "%*u", LINE_NUMBER_WIDTH, number);
    else
        g_string_append_printf(listing->line, "%*s", LINE_NUMBER_WIDTH, "");
    g_string_append_printf(listing->line, "  %*s", (int)MIN(depth, DEEPEST_INDENT) * INDENT, "");
}

static void print_statements(struct listing *listing, const struct gim_node *list)
{
    const struct unit *unit = listing->unit;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < list->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, list, i);
        bool is_marker = op_table[statement->op].role == ROLE_REGION;
        depth -= is_marker && statement->op != OP_TRY;
        start_code_line(listing, unit->locations[statement->location].line, depth);
        append_statement(unit, statement, listing->line);
        end_line(listing);
        depth += is_marker && statement->op != OP_END;
    }
}

/* Declarations */

static void append_decl(const struct unit *unit, uint32_t id, GString *line)
{
    const struct gim_decl *decl = &unit->decls[id];
    g_autoptr(GString) name = g_string_new(NULL);
    decl_print(unit, id, name);
    g_string_append_printf(line, "%s ", decl_kind_names[decl->kind]);
    declaration_print(unit, decl->type, name->str, line);
    if (decl->value && decl->kind != DECL_FUNCTION) {
        g_string_append(line, " = ");
        expression_print(unit, &unit->nodes[decl->value], line);
    }
    if (decl->origin) {
        g_string_append(line, " from ");
        decl_print(unit, decl->origin, line);
    }
    append_flags(line, decl->flags, decl_flag_names);
}

static void print_symbol(struct listing *listing, uint32_t id)
{
    const struct unit *unit = listing->unit;
    const struct gim_location *location = &unit->locations[unit->decls[id].location];
    append_decl(unit, id, listing->line);
    if (location->line) {
        g_string_append(listing->line, " at ");
        string_print(unit, location->file, listing->line);
        g_string_append_printf(listing->line, ":%u:%u", location->line, location->column);
    }
    end_line(listing);
}

static void print_variables(struct listing *listing, const struct gim_node *list)
{
    const struct unit *unit = listing->unit;
    for (uint32_t i = 0; i < list->operand_count; i++) {
        uint32_t variable = node_operand(unit, list, i)->ref;
        start_code_line(listing, unit->locations[unit->decls[variable].location].line, 0);
        append_decl(unit, variable, listing->line);
        end_line(listing);
    }
}

static void print_decls(struct listing *listing)
{
    const struct unit *unit = listing->unit;
    for (uint32_t id = 1; id < unit_count(unit, TABLE_DECLS); id++) {
        const struct gim_decl *decl = &unit->decls[id];
        if (decl->kind == DECL_FUNCTION ? !decl->value : decl->kind == DECL_GLOBAL || decl->value)
            print_symbol(listing, id);
    }
    for (uint32_t id = 1; id < unit_count(unit, TABLE_DECLS); id++) {
        if (unit->decls[id].kind != DECL_FUNCTION || !unit->decls[id].value)
            continue;
        end_line(listing);
        print_symbol(listing, id);
        print_variables(listing, function_part(unit, id, FUNCTION_PARAMETERS));
        print_variables(listing, function_part(unit, id, FUNCTION_LOCALS));
        print_statements(listing, function_part(unit, id, FUNCTION_STATEMENTS));
    }
}

void unit_print_text(const struct unit *unit, FILE *stream)
{
    g_autoptr(GString) line = g_string_new(NULL);
    struct listing listing = {unit, stream, line};
    print_header(&listing);
    print_types(&listing);
    print_decls(&listing);
    end_line(&listing);
}
