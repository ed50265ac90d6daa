/* A unit as JSON. Types and declarations are listed once and named by id; nodes are unfolded into trees.
 * A key whose value would be "none" is left out, except for names and locations. */
#include "base/json.h"
#include "graph/print/parts.h"

#include <inttypes.h>

static void set_string(json_t *object, const char *key, const struct unit *unit, string_id string)
{
    json_object_set_new(object, key, json_text(string ? unit_string(unit, string) : NULL));
}

static void set_nonzero(json_t *object, const char *key, uint32_t value)
{
    if (value)
        json_object_set_new(object, key, json_integer(value));
}

static void set_flags(json_t *object, unsigned flags, const char *const *names)
{
    json_t *list = json_array();
    for (unsigned bit = 0; names[bit]; bit++)
        if (flags >> bit & 1)
            json_array_append_new(list, json_string(names[bit]));
    json_object_set_new(object, "flags", list);
}

static void set_location(json_t *object, const struct unit *unit, uint32_t id)
{
    const struct gim_location *location = &unit->locations[id];
    set_string(object, "file", unit, location->file);
    json_object_set_new(object, "line", json_integer(location->line));
    json_object_set_new(object, "column", json_integer(location->column));
    set_nonzero(object, "debug_line", location->debug_line);
    if (location->flags & LOCATION_SYSTEM)
        json_object_set_new(object, "system", json_true());
}

/* Jansson's integers are signed, so the largest values are written as decimal strings. */
static json_t *unsigned_json(uint64_t value)
{
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_sprintf("%" PRIu64, value);
}

static json_t *constant_json(const struct unit *unit, const struct gim_node *node)
{
    if (node->op == OP_INTEGER) {
        int64_t value = node_integer(unit, node);
        bool is_unsigned = type_resolved(unit, node->type)->flags & TYPE_IS_UNSIGNED;
        return is_unsigned ? unsigned_json((uint64_t)value) : json_integer(value);
    }
    if (node->op != OP_STRING)
        return json_text(unit_string(unit, node->ref));
    /* A constant's bytes need not be text, so they keep C's escapes. */
    g_autoptr(GString) text = g_string_new(NULL);
    bytes_print(unit_string(unit, node->ref), (size_t)node_integer(unit, node_operand(unit, node, 0)), text);
    return json_string(text->str);
}

static void set_ref(json_t *object, const struct unit *unit, const struct gim_node *node)
{
    switch (op_table[node->op].ref) {
    case REF_NOTHING: break;
    case REF_STRING:
    case REF_NUMBER: json_object_set_new(object, "value", constant_json(unit, node)); break;
    case REF_TYPE: set_nonzero(object, node->op == OP_VIRTUAL ? "class" : "measured", node->ref); break;
    case REF_MEMBER:
        set_nonzero(object, "member", node->ref);
        set_string(object, "name", unit, unit->members[node->ref].name);
        break;
    case REF_DECL:
        set_nonzero(object, "decl", node->ref);
        set_string(object, "name", unit, unit->decls[node->ref].name);
        break;
    }
}

static json_t *node_json(const struct unit *unit, const struct gim_node *node);

static json_t *operands_json(const struct unit *unit, const struct gim_node *node)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < node->operand_count; i++)
        json_array_append_new(list, node_json(unit, node_operand(unit, node, i)));
    return list;
}

static json_t *node_json(const struct unit *unit, const struct gim_node *node)
{
    if (node->op == OP_NONE)
        return json_null();
    /* Names, since two operations may have one spelling. */
    g_autofree char *op = g_strdelimit(g_ascii_strdown(op_table[node->op].name, -1), "_", '-');
    json_t *object = json_pack("{ss}", "op", op);
    set_nonzero(object, "type", node->type);
    set_ref(object, unit, node);
    if (node->location)
        set_location(object, unit, node->location);
    if (node->flags)
        set_flags(object, node->flags, node_flag_names);
    if (node->operand_count)
        json_object_set_new(object, "operands", operands_json(unit, node));
    return object;
}

static void set_node(json_t *object, const char *key, const struct unit *unit, node_id node)
{
    if (node)
        json_object_set_new(object, key, node_json(unit, &unit->nodes[node]));
}

static json_t *record_json(const struct unit *unit, uint32_t id, const char *kind, uint32_t name)
{
    json_t *object = json_pack("{sIss}", "id", (json_int_t)id, "kind", kind);
    set_string(object, "name", unit, name);
    return object;
}

static json_t *member_json(const struct unit *unit, uint32_t id)
{
    const struct gim_member *member = &unit->members[id];
    json_t *object = record_json(unit, id, member_kind_names[member->kind], member->name);
    set_nonzero(object, "type", member->type);
    json_object_set_new(object, member->kind == MEMBER_ENUMERATOR ? "value" : "offset",
                        json_integer(member->offset));
    set_nonzero(object, member->kind == MEMBER_VIEW ? "vtable" : "width", member->detail);
    set_flags(object, member->flags, member_flag_names);
    return object;
}

static json_t *type_json(const struct unit *unit, uint32_t id)
{
    const struct gim_type *type = &unit->types[id];
    json_t *object = record_json(unit, id, type_kind_names[type->kind], type->name);
    set_string(object, "link_name", unit, type->link_name);
    g_autoptr(GString) spelling = g_string_new(NULL);
    type_print(unit, id, spelling);
    json_object_set_new(object, "spelling", json_string(spelling->str));
    set_flags(object, type->flags, type_flag_names);
    if (type->bits != GIM_UNKNOWN_SIZE)
        json_object_set_new(object, "bits", unsigned_json(type->bits));
    set_nonzero(object, "precision", type->precision);
    set_nonzero(object, "alignment", type->alignment);
    set_nonzero(object, "target", type->target);
    set_nonzero(object, "shape", type->shape);
    set_node(object, "low", unit, type->low);
    set_node(object, "high", unit, type->high);
    json_t *members = json_array();
    for (uint32_t i = 0; i < type->member_count; i++)
        json_array_append_new(members, member_json(unit, type->first_member + i));
    json_object_set_new(object, "members", members);
    return object;
}

static json_t *variable_ids_json(const struct unit *unit, const struct gim_node *list)
{
    json_t *ids = json_array();
    for (uint32_t i = 0; i < list->operand_count; i++)
        json_array_append_new(ids, json_integer(node_operand(unit, list, i)->ref));
    return ids;
}

static json_t *decl_json(const struct unit *unit, uint32_t id)
{
    const struct gim_decl *decl = &unit->decls[id];
    json_t *object = record_json(unit, id, decl_kind_names[decl->kind], decl->name);
    set_string(object, "link_name", unit, decl->link_name);
    set_location(object, unit, decl->location);
    set_flags(object, decl->flags, decl_flag_names);
    set_nonzero(object, "type", decl->type);
    set_nonzero(object, "owner", decl->owner);
    set_nonzero(object, "subject", decl->subject);
    set_nonzero(object, "origin", decl->origin);
    if (decl->kind != DECL_FUNCTION) {
        set_node(object, "value", unit, decl->value);
    } else if (decl->value) {
        json_object_set_new(object, "parameters",
                            variable_ids_json(unit, function_part(unit, id, FUNCTION_PARAMETERS)));
        json_object_set_new(object, "locals",
                            variable_ids_json(unit, function_part(unit, id, FUNCTION_LOCALS)));
        json_object_set_new(object, "statements",
                            operands_json(unit, function_part(unit, id, FUNCTION_STATEMENTS)));
    }
    return object;
}

static json_t *inputs_json(const struct unit *unit)
{
    json_t *inputs = json_array();
    for (uint32_t id = 1; id < unit_count(unit, TABLE_INPUTS); id++) {
        const struct gim_input *input = &unit->inputs[id];
        json_t *object = json_object();
        set_string(object, "file", unit, input->file);
        if (input->digest)
            json_object_set_new(object, "digest", json_sprintf("%016" PRIx64, input->digest));
        if (input->flags & INPUT_IS_SYSTEM)
            json_object_set_new(object, "system", json_true());
        json_array_append_new(inputs, object);
    }
    return inputs;
}

static json_t *inline_namespaces_json(const struct unit *unit)
{
    json_t *names = json_array();
    for (uint32_t id = 1; id < unit_count(unit, TABLE_INLINE_NAMESPACES); id++)
        json_array_append_new(names, json_text(unit_string(unit, unit->inline_namespaces[id])));
    return names;
}

json_t *unit_to_json(const struct unit *unit)
{
    const struct gim_header *header = unit->header;
    json_t *object = json_pack("{ss}", "language", language_names[header->language]);
    set_string(object, "source", unit, header->source);
    set_string(object, "directory", unit, header->directory);
    set_string(object, "object", unit, header->object);
    set_string(object, "producer", unit, header->producer);
    set_string(object, "stage", unit, header->stage);
    if (unit_holds(unit, HOLDS_INPUTS))
        json_object_set_new(object, "inputs", inputs_json(unit));
    if (unit_count(unit, TABLE_INLINE_NAMESPACES) > 1)
        json_object_set_new(object, "inline_namespaces", inline_namespaces_json(unit));
    json_t *types = json_array();
    for (uint32_t id = 1; id < unit_count(unit, TABLE_TYPES); id++)
        json_array_append_new(types, type_json(unit, id));
    json_t *functions = json_array();
    json_t *globals = json_array();
    json_t *others = json_array();
    for (uint32_t id = 1; id < unit_count(unit, TABLE_DECLS); id++) {
        enum gim_decl_kind kind = unit->decls[id].kind;
        json_t *list = kind == DECL_FUNCTION ? functions : kind == DECL_GLOBAL ? globals : others;
        json_array_append_new(list, decl_json(unit, id));
    }
    json_object_update_new(object, json_pack("{sosososo}", "types", types, "globals", globals, "functions",
                                             functions, "other_decls", others));
    return object;
}
