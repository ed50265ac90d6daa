/* Checks a unit once, so that nothing after it has to; docs/format.md lists the rules.
 * Each check relies on those before it, and none recurses, since depth is among the things checked. */
#include "graph/unit.h"

#include <string.h>

enum {
    /* Sharing can make a tree exponentially larger than its records. Unfolded, a unit may be
     * UNFOLDED_FACTOR times its records, plus a floor for tables whose rows repeat. */
    UNFOLDED_FACTOR = 64,
    UNFOLDED_FLOOR = 1 << 24,
    /* Of bases, fields, owners, origins and synonyms, which an exporter cannot cut short as it can a tree. */
    LONGEST_CHAIN = 10 * GIM_MAX_DEPTH,
};

/* Of the tree that a node or a type unfolds to. */
struct table_extent {
    uint32_t size, depth;
};

struct verifier {
    const struct unit *unit;
    const char *damage;
    uint64_t unfolded_limit;
    uint64_t unfolded_functions; /* so far */
    struct table_extent *node_extents, *type_extents;
    uint32_t *defined_in; /* for each label: the last FUNCTION node that defined it */
    id_vec sections;      /* for each open region: the marker that began its current section */
};

static bool fail(struct verifier *verifier, const char *damage)
{
    verifier->damage = damage;
    return false;
}

static bool exists(const struct unit *unit, enum gim_table table, uint32_t id)
{
    return id < unit_count(unit, table);
}

static bool range_exists(const struct unit *unit, enum gim_table table, uint64_t first, uint64_t count)
{
    return first <= unit_count(unit, table) && count <= unit_count(unit, table) - first;
}

static bool is_zeroed(const void *record, size_t size)
{
    const char *bytes = record;
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static bool is_statement(const struct gim_node *node)
{
    return op_table[node->op].role == ROLE_STATEMENT || op_table[node->op].role == ROLE_REGION;
}

static bool is_expression(const struct gim_node *node)
{
    return op_table[node->op].role != ROLE_OTHER && !is_statement(node);
}

static bool is_expression_or_none(const struct unit *unit, node_id node)
{
    return node == 0 || (exists(unit, TABLE_NODES, node) && is_expression(&unit->nodes[node]));
}

static bool check_header(struct verifier *verifier)
{
    const struct unit *unit = verifier->unit;
    const struct gim_header *header = unit->header;
#define X(name, field, type)                                                                                 \
    if (exists(unit, TABLE_##name, 0) && !is_zeroed(unit->field, sizeof *unit->field))                       \
        return fail(verifier, "a table does not start with an empty entry");
    GIM_TABLES(X)
#undef X
    for (enum gim_table table = 0; table < GIM_CORE_TABLE_COUNT; table++)
        if (!exists(unit, table, 0))
            return fail(verifier, "a table does not start with an empty entry");
    if (unit->strings[unit_count(unit, TABLE_STRINGS) - 1] != '\0')
        return fail(verifier, "the last string does not end");
    if (header->language >= GIM_LANGUAGE_COUNT)
        return fail(verifier, "the language is unknown");
    const uint32_t strings[] = {header->source, header->directory, header->object, header->producer,
                                header->stage};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        if (!exists(unit, TABLE_STRINGS, strings[i]))
            return fail(verifier, "the header names a string that does not exist");
    return true;
}

static bool check_location(struct verifier *verifier, uint32_t id)
{
    return exists(verifier->unit, TABLE_STRINGS, verifier->unit->locations[id].file) ||
           fail(verifier, "a place names a string that does not exist");
}

static bool check_input(struct verifier *verifier, uint32_t id)
{
    return exists(verifier->unit, TABLE_STRINGS, verifier->unit->inputs[id].file) ||
           fail(verifier, "an input names a string that does not exist");
}

static bool check_inline_namespace(struct verifier *verifier, uint32_t id)
{
    return exists(verifier->unit, TABLE_STRINGS, verifier->unit->inline_namespaces[id]) ||
           fail(verifier, "an inline namespace names a string that does not exist");
}

static bool check_member(struct verifier *verifier, uint32_t id)
{
    const struct unit *unit = verifier->unit;
    const struct gim_member *member = &unit->members[id];
    if (member->kind == MEMBER_NONE || member->kind >= GIM_MEMBER_KIND_COUNT)
        return fail(verifier, "a member is of an unknown kind");
    if (!exists(unit, TABLE_STRINGS, member->name))
        return fail(verifier, "a member names a string that does not exist");
    if (!exists(unit, TABLE_TYPES, member->type))
        return fail(verifier, "a member names a type that does not exist");
    if (member->kind == MEMBER_VIEW && !exists(unit, TABLE_DECLS, member->detail))
        return fail(verifier, "a class names a vtable that does not exist");
    return true;
}

/* Ranges that overlap would let a small file cost quadratic time. */
static bool check_ranges(struct verifier *verifier)
{
    const struct unit *unit = verifier->unit;
    uint64_t operands = 0;
    for (uint32_t id = 1; id < unit_count(unit, TABLE_NODES); id++) {
        const struct gim_node *node = &unit->nodes[id];
        if (!range_exists(unit, TABLE_OPERANDS, node->first_operand, node->operand_count))
            return fail(verifier, "a node's operands are outside their table");
        operands += node->operand_count;
    }
    if (operands > unit_count(unit, TABLE_OPERANDS))
        return fail(verifier, "the operands of two nodes overlap");
    uint64_t members = 0;
    for (uint32_t id = 1; id < unit_count(unit, TABLE_TYPES); id++) {
        const struct gim_type *type = &unit->types[id];
        if (!range_exists(unit, TABLE_MEMBERS, type->first_member, type->member_count))
            return fail(verifier, "a type's members are outside their table");
        members += type->member_count;
    }
    return members <= unit_count(unit, TABLE_MEMBERS) || fail(verifier, "the members of two types overlap");
}

/* Sizes saturate above every limit. */
static void extent_include(struct table_extent *whole, struct table_extent part)
{
    whole->size = (uint32_t)MIN((uint64_t)whole->size + part.size, UINT32_MAX);
    whole->depth = MAX(whole->depth, part.depth + 1);
}

/* Nodes */

static bool ref_exists(const struct unit *unit, const struct gim_node *node)
{
    uint32_t ref = node->ref;
    switch (op_table[node->op].ref) {
    case REF_NOTHING: return ref == 0;
    case REF_STRING: return exists(unit, TABLE_STRINGS, ref);
    case REF_NUMBER: return exists(unit, TABLE_NUMBERS, ref);
    case REF_TYPE: return ref ? exists(unit, TABLE_TYPES, ref) : node->op == OP_VIRTUAL;
    case REF_DECL: return ref ? exists(unit, TABLE_DECLS, ref) : node->op == OP_CATCH;
    case REF_MEMBER:
        return ref ? exists(unit, TABLE_MEMBERS, ref) && unit->members[ref].kind == MEMBER_FIELD
                   : node->op == OP_ELEMENT;
    }
    return false;
}

static bool is_optional(const struct gim_node *node, uint32_t index)
{
    const struct op_info *info = &op_table[node->op];
    return node->op == OP_CALL ? index == CALL_RESULT : info->most != GIM_MANY && index >= info->fewest;
}

static bool operand_suits(const struct gim_node *node, uint32_t index, const struct gim_node *operand)
{
    switch (node->op) {
    case OP_FUNCTION: return operand->op == OP_LIST;
    case OP_LIST: return operand->op == OP_DECL || is_statement(operand);
    case OP_AGGREGATE: return operand->op == OP_ELEMENT;
    case OP_STRING:
    case OP_WIDE_INTEGER: return operand->op == OP_INTEGER;
    case OP_SIZEOF: return index == 0 ? is_expression(operand) : operand->op == OP_STRING;
    case OP_IF:
    case OP_SWITCH: return index == 0 ? is_expression(operand) : operand->op == OP_TARGET;
    case OP_OPAQUE_STATEMENT: return operand->op == OP_TARGET;
    default: return is_expression(operand);
    }
}

static bool check_operands(struct verifier *verifier, uint32_t id)
{
    const struct unit *unit = verifier->unit;
    const struct gim_node *node = &unit->nodes[id];
    if (node->operand_count < op_table[node->op].fewest || node->operand_count > op_table[node->op].most)
        return fail(verifier, "a node has the wrong number of operands");
    struct table_extent extent = {1, 1};
    for (uint32_t i = 0; i < node->operand_count; i++) {
        uint32_t operand = unit->operands[node->first_operand + i];
        if (operand >= id)
            return fail(verifier, "an operand does not come before its node");
        if (operand == 0 && !is_optional(node, i))
            return fail(verifier, "a node lacks an operand");
        if (operand != 0 && !operand_suits(node, i, &unit->nodes[operand]))
            return fail(verifier, "an operand is of the wrong kind");
        extent_include(&extent, verifier->node_extents[operand]);
    }
    verifier->node_extents[id] = extent;
    if (is_expression(node) && extent.depth > GIM_MAX_DEPTH)
        return fail(verifier, "an expression is nested too deeply");
    return extent.size <= verifier->unfolded_limit || fail(verifier, "an expression unfolds too far");
}

/* Functions */

static bool check_marker(struct verifier *verifier, enum gim_op marker)
{
    id_vec *sections = &verifier->sections;
    if (marker == OP_TRY) {
        vec_push(sections, OP_TRY);
        return true;
    }
    if (sections->count == 0)
        return fail(verifier, "a region's section is outside any region");
    uint32_t previous = vec_pop(sections);
    if (marker == OP_END)
        return previous != OP_TRY || fail(verifier, "a region has only a body");
    vec_push(sections, marker);
    return previous == OP_TRY || (previous == OP_CATCH && marker == OP_CATCH) ||
           fail(verifier, "a region has sections that do not go together");
}

static bool check_statements(struct verifier *verifier, uint32_t function, const struct gim_node *list)
{
    for (uint32_t i = 0; i < list->operand_count; i++) {
        const struct gim_node *statement = node_operand(verifier->unit, list, i);
        if (!is_statement(statement))
            return fail(verifier, "a function's code holds something that is not a statement");
        if (op_table[statement->op].role == ROLE_REGION && !check_marker(verifier, statement->op))
            return false;
        if (statement->op != OP_LABEL)
            continue;
        if (verifier->defined_in[statement->ref] == function)
            return fail(verifier, "a label is defined twice");
        verifier->defined_in[statement->ref] = function;
    }
    return verifier->sections.count == 0 || fail(verifier, "a region does not end");
}

static bool jumps_stay_inside(const struct verifier *verifier, uint32_t function,
                              const struct gim_node *statement)
{
    if (statement->op == OP_GOTO)
        return verifier->defined_in[statement->ref] == function;
    if (statement->op != OP_IF && statement->op != OP_SWITCH && statement->op != OP_OPAQUE_STATEMENT)
        return true;
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const struct gim_node *target = node_operand(verifier->unit, statement, i);
        if (target->op == OP_TARGET && verifier->defined_in[target->ref] != function)
            return false;
    }
    return true;
}

static bool holds_only_decls(const struct unit *unit, const struct gim_node *list)
{
    for (uint32_t i = 0; i < list->operand_count; i++)
        if (node_operand(unit, list, i)->op != OP_DECL)
            return false;
    return true;
}

static bool check_function(struct verifier *verifier, uint32_t id)
{
    const struct unit *unit = verifier->unit;
    const struct gim_node *function = &unit->nodes[id];
    /* Functions may share a list, which is then read once for each. */
    verifier->unfolded_functions += verifier->node_extents[id].size;
    if (verifier->unfolded_functions > verifier->unfolded_limit)
        return fail(verifier, "the functions unfold too far");
    if (!holds_only_decls(unit, node_operand(unit, function, FUNCTION_PARAMETERS)) ||
        !holds_only_decls(unit, node_operand(unit, function, FUNCTION_LOCALS)))
        return fail(verifier, "a function's variables include a statement");
    const struct gim_node *statements = node_operand(unit, function, FUNCTION_STATEMENTS);
    if (!check_statements(verifier, id, statements))
        return false;
    for (uint32_t i = 0; i < statements->operand_count; i++)
        if (!jumps_stay_inside(verifier, id, node_operand(unit, statements, i)))
            return fail(verifier, "a jump names a label that its function does not define");
    return true;
}

static bool check_node(struct verifier *verifier, uint32_t id)
{
    const struct unit *unit = verifier->unit;
    const struct gim_node *node = &unit->nodes[id];
    if (node->op == OP_NONE || node->op >= GIM_OP_COUNT)
        return fail(verifier, "a node has an unknown operation");
    if (!exists(unit, TABLE_TYPES, node->type))
        return fail(verifier, "a node names a type that does not exist");
    if (!exists(unit, TABLE_LOCATIONS, node->location))
        return fail(verifier, "a node names a place that does not exist");
    if (!ref_exists(unit, node))
        return fail(verifier, "a node's reference does not suit its operation");
    if (!check_operands(verifier, id))
        return false;
    switch (node->op) {
    case OP_FUNCTION: return check_function(verifier, id);
    case OP_LABEL:
    case OP_GOTO:
    case OP_TARGET:
        return unit->decls[node->ref].kind == DECL_LABEL || fail(verifier, "a label is not declared as one");
    case OP_STRING:
        return range_exists(unit, TABLE_STRINGS, node->ref,
                            (uint64_t)node_integer(unit, node_operand(unit, node, 0))) ||
               fail(verifier, "a string constant runs past its table");
    default: return true;
    }
}

/* Types and declarations */

static bool member_suits(const struct gim_type *type, const struct gim_member *member)
{
    switch (member->kind) {
    case MEMBER_FIELD:
    case MEMBER_BASE:
    case MEMBER_VIEW: return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
    case MEMBER_ENUMERATOR: return type->kind == TYPE_ENUM;
    case MEMBER_PARAMETER: return type->kind == TYPE_FUNCTION || type->kind == TYPE_METHOD;
    default: return false;
    }
}

static bool include_type(struct verifier *verifier, uint32_t whole, uint32_t part)
{
    if (part >= whole)
        return fail(verifier, "a type does not come after its parts");
    extent_include(&verifier->type_extents[whole], verifier->type_extents[part]);
    return true;
}

static bool check_type(struct verifier *verifier, uint32_t id)
{
    const struct unit *unit = verifier->unit;
    const struct gim_type *type = &unit->types[id];
    if (type->kind == TYPE_NONE || type->kind >= GIM_TYPE_KIND_COUNT)
        return fail(verifier, "a type is of an unknown kind");
    if (!exists(unit, TABLE_STRINGS, type->name) || !exists(unit, TABLE_STRINGS, type->link_name))
        return fail(verifier, "a type names a string that does not exist");
    if (!is_expression_or_none(unit, type->low) || !is_expression_or_none(unit, type->high))
        return fail(verifier, "an array's bound is not an expression");
    struct table_extent *extent = &verifier->type_extents[id];
    *extent = (struct table_extent){1, 1};
    if (!include_type(verifier, id, type->target) || !include_type(verifier, id, type->shape))
        return false;
    for (uint32_t i = 0; i < type->member_count; i++) {
        const struct gim_member *member = &unit->members[type->first_member + i];
        if (!member_suits(type, member))
            return fail(verifier, "a member does not suit its type");
        if (member->kind == MEMBER_PARAMETER && !include_type(verifier, id, member->type))
            return false;
    }
    if (extent->depth > GIM_MAX_DEPTH)
        return fail(verifier, "a type is nested too deeply");
    return extent->size <= verifier->unfolded_limit || fail(verifier, "a type unfolds too far");
}

static bool check_decl(struct verifier *verifier, uint32_t id)
{
    const struct unit *unit = verifier->unit;
    const struct gim_decl *decl = &unit->decls[id];
    if (decl->kind == DECL_NONE || decl->kind >= GIM_DECL_KIND_COUNT)
        return fail(verifier, "a declaration is of an unknown kind");
    if (!exists(unit, TABLE_STRINGS, decl->name) || !exists(unit, TABLE_STRINGS, decl->link_name))
        return fail(verifier, "a declaration names a string that does not exist");
    if (!exists(unit, TABLE_TYPES, decl->type) || !exists(unit, TABLE_TYPES, decl->subject))
        return fail(verifier, "a declaration names a type that does not exist");
    if (!exists(unit, TABLE_LOCATIONS, decl->location))
        return fail(verifier, "a declaration names a place that does not exist");
    if (!exists(unit, TABLE_DECLS, decl->owner) || !exists(unit, TABLE_DECLS, decl->origin))
        return fail(verifier, "a declaration names another that does not exist");
    if (decl->kind != DECL_FUNCTION)
        return is_expression_or_none(unit, decl->value) ||
               fail(verifier, "a variable's value is not an expression");
    return decl->value == 0 ||
           (exists(unit, TABLE_NODES, decl->value) && unit->nodes[decl->value].op == OP_FUNCTION) ||
           fail(verifier, "a function's body is not one");
}

static bool check_values(struct verifier *verifier)
{
    uint64_t size = 0;
    for (uint32_t id = 1; id < unit_count(verifier->unit, TABLE_DECLS); id++)
        size += verifier->node_extents[verifier->unit->decls[id].value].size;
    return size <= verifier->unfolded_limit || fail(verifier, "the definitions unfold too far");
}

/* Links that may point forwards, and so need a search to show that they end. */

/* Where a record's link number `index` leads: to 0 if nowhere, and NO_ID after its last. */
typedef uint32_t link_reader(const struct unit *unit, uint32_t id, uint32_t index);

static uint32_t origin_link(const struct unit *unit, uint32_t id, uint32_t index)
{
    return index == 0 ? unit->decls[id].origin : NO_ID;
}

static uint32_t owner_link(const struct unit *unit, uint32_t id, uint32_t index)
{
    return index == 0 ? unit->decls[id].owner : NO_ID;
}

static uint32_t containment_link(const struct unit *unit, uint32_t id, uint32_t index)
{
    const struct gim_type *type = &unit->types[id];
    switch (type->kind) {
    case TYPE_ALIAS:
    case TYPE_ARRAY:
    case TYPE_VECTOR:
    case TYPE_COMPLEX: return index == 0 ? type->target : NO_ID;
    case TYPE_STRUCT:
    case TYPE_UNION:
        if (index == type->member_count)
            return NO_ID;
        const struct gim_member *member = &unit->members[type->first_member + index];
        return member->kind == MEMBER_VIEW ? 0 : member->type;
    default: return NO_ID;
    }
}

/* The value that a declaration is only a name for; else 0. */
static uint32_t named_value(const struct gim_decl *decl)
{
    return decl->kind == DECL_SYNONYM || decl->kind == DECL_CONSTANT ? decl->value : 0;
}

static uint32_t expansion_link(const struct unit *unit, uint32_t id, uint32_t index)
{
    const struct gim_node *node = &unit->nodes[id];
    if (node->op == OP_DECL)
        return index == 0 ? named_value(&unit->decls[node->ref]) : NO_ID;
    return index < node->operand_count ? node_operand_id(unit, node, index) : NO_ID;
}

enum { UNSEEN = 0, ON_PATH = UINT16_MAX };

struct search_frame {
    uint32_t id, next_link;
    uint16_t length;
};

struct cycle_search {
    const struct unit *unit;
    link_reader *link;
    uint16_t *lengths; /* for each record: UNSEEN, ON_PATH, or the length of the longest chain from it */
    VEC(struct search_frame) path;
};

static void search_enter(struct cycle_search *search, uint32_t id)
{
    search->lengths[id] = ON_PATH;
    vec_push(&search->path, (struct search_frame){.id = id, .length = 1});
}

static bool chains_end_from(struct cycle_search *search, uint32_t start)
{
    if (start != 0 && search->lengths[start] == UNSEEN)
        search_enter(search, start);
    while (search->path.count) {
        struct search_frame *frame = &vec_last(&search->path);
        uint32_t next = search->link(search->unit, frame->id, frame->next_link);
        if (next == NO_ID) {
            search->lengths[frame->id] = frame->length;
            search->path.count--;
        } else if (next != 0 && search->lengths[next] == UNSEEN) {
            search_enter(search, next);
        } else if (search->lengths[next] >= LONGEST_CHAIN) { /* as ON_PATH is */
            return false;
        } else {
            frame->length = (uint16_t)MAX(frame->length, search->lengths[next] + 1);
            frame->next_link++;
        }
    }
    return true;
}

static bool chains_end(const struct unit *unit, enum gim_table table, link_reader *link)
{
    struct cycle_search search = {
        .unit = unit, .link = link, .lengths = g_new0(uint16_t, unit_count(unit, table))};
    /* Operands point backwards, so a cycle among nodes passes through some declaration's value. */
    bool starts_at_values = table == TABLE_NODES;
    bool ends = true;
    for (uint32_t id = 1; ends && id < unit_count(unit, starts_at_values ? TABLE_DECLS : table); id++)
        ends = chains_end_from(&search, starts_at_values ? named_value(&unit->decls[id]) : id);
    g_free(search.lengths);
    vec_free(&search.path);
    return ends;
}

static bool check_chains(struct verifier *verifier)
{
    const struct unit *unit = verifier->unit;
    if (!chains_end(unit, TABLE_TYPES, containment_link))
        return fail(verifier, "a class contains itself, or too long a chain of others");
    if (!chains_end(unit, TABLE_DECLS, origin_link))
        return fail(verifier, "a chain of aliases does not end");
    if (!chains_end(unit, TABLE_DECLS, owner_link))
        return fail(verifier, "a chain of enclosing functions does not end");
    return chains_end(unit, TABLE_NODES, expansion_link) ||
           fail(verifier, "a chain of synonyms does not end");
}

static bool check_each(struct verifier *verifier, enum gim_table table,
                       bool (*check)(struct verifier *, uint32_t))
{
    for (uint32_t id = 1; id < unit_count(verifier->unit, table); id++)
        if (!check(verifier, id))
            return false;
    return true;
}

const char *unit_verify(const struct unit *unit)
{
    uint64_t records = (uint64_t)unit_count(unit, TABLE_NODES) + unit_count(unit, TABLE_OPERANDS) +
                       unit_count(unit, TABLE_TYPES) + unit_count(unit, TABLE_MEMBERS);
    struct verifier verifier = {
        .unit = unit,
        .unfolded_limit = MIN(UNFOLDED_FLOOR + UNFOLDED_FACTOR * records, UINT32_MAX - 1),
        .node_extents = g_new0(struct table_extent, unit_count(unit, TABLE_NODES)),
        .type_extents = g_new0(struct table_extent, unit_count(unit, TABLE_TYPES)),
        .defined_in = g_new0(uint32_t, unit_count(unit, TABLE_DECLS)),
    };
    bool is_sound =
        check_header(&verifier) && check_ranges(&verifier) &&
        check_each(&verifier, TABLE_LOCATIONS, check_location) &&
        check_each(&verifier, TABLE_INPUTS, check_input) &&
        check_each(&verifier, TABLE_INLINE_NAMESPACES, check_inline_namespace) &&
        check_each(&verifier, TABLE_MEMBERS, check_member) &&
        check_each(&verifier, TABLE_NODES, check_node) && check_each(&verifier, TABLE_TYPES, check_type) &&
        check_each(&verifier, TABLE_DECLS, check_decl) && check_values(&verifier) && check_chains(&verifier);
    g_free(verifier.node_extents);
    g_free(verifier.type_extents);
    g_free(verifier.defined_in);
    vec_free(&verifier.sections);
    return is_sound ? NULL : verifier.damage;
}
