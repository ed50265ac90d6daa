/* The verifier, on units built by hand. Each test breaks rules one at a time in a unit that is sound. */
#include "fixtures.h"
#include "graph/unit.h"

enum { ABSENT = 1 << 30 }; /* an id past the end of every table */

static struct {
    struct gim_header header;
#define X(name, field, type) VEC(type) field; /* NOLINT(bugprone-macro-parentheses) */
    GIM_TABLES(X)
#undef X
} draft;

/* What every draft starts with. */
enum { INT = 1, RECORD, SIGNATURE };
enum { FIELD = 1, PARAMETER };
enum { FUNCTION = 1, VARIABLE, LABEL };
enum { ONE = 1, USE, TARGET, DEFINITION };

#define IDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

static uint32_t add_node(enum gim_op op, uint32_t ref, const uint32_t *operands, size_t count)
{
    vec_push(&draft.nodes, (struct gim_node){.op = (uint16_t)op,
                                             .ref = ref,
                                             .first_operand = draft.operands.count,
                                             .operand_count = (uint32_t)count});
    for (size_t i = 0; i < count; i++)
        vec_push(&draft.operands, operands[i]);
    return draft.nodes.count - 1;
}

#define node(op, ...) add_node(op, 0, IDS(__VA_ARGS__))

static uint32_t leaf(enum gim_op op, uint32_t ref)
{
    return add_node(op, ref, NULL, 0);
}

static uint32_t add_type(enum gim_type_kind kind, uint32_t target)
{
    vec_push(
        &draft.types,
        (struct gim_type){.kind = (uint16_t)kind, .target = target, .first_member = draft.members.count});
    return draft.types.count - 1;
}

/* To the last type. */
static void add_member(enum gim_member_kind kind, uint32_t type)
{
    vec_push(&draft.members, (struct gim_member){.kind = (uint16_t)kind, .type = type});
    vec_last(&draft.types).member_count++;
}

static uint32_t add_decl(uint8_t kind, uint32_t value)
{
    vec_push(&draft.decls, (struct gim_decl){.kind = kind, .value = value});
    return draft.decls.count - 1;
}

static uint32_t add_function(const uint32_t *statements, size_t count)
{
    uint32_t code = add_node(OP_LIST, 0, statements, count);
    uint32_t variables = node(OP_LIST, USE);
    return node(OP_FUNCTION, variables, variables, code);
}

/* A function of region markers: Try, Catch, cLeanup, Finally, Allow and End. */
static void add_regions(const char *letters)
{
    static const char known[] = "TCLFAE";
    static const enum gim_op markers[] = {OP_TRY, OP_CATCH, OP_CLEANUP, OP_FINALLY, OP_ALLOW, OP_END};
    id_vec code = {0};
    for (; *letters; letters++)
        vec_push(&code, leaf(markers[strchr(known, *letters) - known], 0));
    add_function(code.items, code.count);
    vec_free(&code);
}

static void draft_begin(void)
{
#define X(name, field, type) vec_push(&draft.field, (type){0}); /* NOLINT(bugprone-macro-parentheses) */
    GIM_TABLES(X)
#undef X
    vec_push(&draft.strings, 'x');
    vec_push(&draft.strings, '\0');
    vec_push(&draft.numbers, 1);
    vec_push(&draft.locations, (struct gim_location){.file = 1, .line = 1});
    add_type(TYPE_INTEGER, 0);
    add_type(TYPE_STRUCT, 0);
    add_member(MEMBER_FIELD, INT);
    add_type(TYPE_FUNCTION, INT);
    add_member(MEMBER_PARAMETER, INT);
    add_decl(DECL_FUNCTION, 0);
    add_decl(DECL_LOCAL, 0);
    add_decl(DECL_LABEL, 0);
    leaf(OP_INTEGER, 1);
    leaf(OP_DECL, VARIABLE);
    leaf(OP_TARGET, LABEL);
    leaf(OP_LABEL, LABEL);
}

/* Verifies the draft, with tables cut to size so that a sanitizer sees any stray read, and frees it. */
static const char *draft_verdict(void)
{
    struct unit unit = {.header = &draft.header};
#define X(name, field, type)                                                                                 \
    draft.header.counts[TABLE_##name] = draft.field.count;                                                   \
    unit.field = draft.field.items = g_realloc_n(draft.field.items, draft.field.count, sizeof(type));
    GIM_CORE_TABLES(X)
#undef X
    unit.inputs = draft.inputs.items;
    unit.optional_counts[TABLE_INPUTS - GIM_CORE_TABLE_COUNT] = draft.inputs.count;
    const char *damage = unit_verify(&unit);
#define X(name, field, type) g_free(draft.field.items);
    GIM_TABLES(X)
#undef X
    memset(&draft, 0, sizeof draft);
    return damage ? damage : "sound";
}

#define assert_verdict(edit, expected)                                                                       \
    do {                                                                                                     \
        draft_begin();                                                                                       \
        edit;                                                                                                \
        assert_string_equal(draft_verdict(), expected);                                                      \
    } while (0)

TEST(the_header_and_the_first_entries_are_checked)
{
    assert_verdict(draft.header.source = 1, "sound");
    assert_verdict(draft.header.stage = 3, "the header names a string that does not exist");
    assert_verdict(draft.header.language = GIM_LANGUAGE_COUNT, "the language is unknown");
    assert_verdict(vec_last(&draft.strings) = 'y', "the last string does not end");
    const char *damage = "a table does not start with an empty entry";
    assert_verdict(draft.strings.items[0] = 'y', damage);
    assert_verdict(draft.types.items[0].shape = 1, damage);
    assert_verdict(draft.operands.items[0] = 1, damage);
}

TEST(enumerations_are_checked)
{
    assert_verdict(leaf(GIM_OP_COUNT, 0), "a node has an unknown operation");
    assert_verdict(leaf(OP_NONE, 0), "a node has an unknown operation");
    assert_verdict(add_type(GIM_TYPE_KIND_COUNT, 0), "a type is of an unknown kind");
    assert_verdict(add_member(GIM_MEMBER_KIND_COUNT, INT), "a member is of an unknown kind");
    assert_verdict(add_decl(GIM_DECL_KIND_COUNT, 0), "a declaration is of an unknown kind");
}

TEST(every_id_must_exist)
{
    assert_verdict(draft.locations.items[1].file = ABSENT, "a place names a string that does not exist");
    assert_verdict(draft.nodes.items[ONE].type = draft.types.count,
                   "a node names a type that does not exist");
    assert_verdict(draft.nodes.items[ONE].location = ABSENT, "a node names a place that does not exist");
    assert_verdict(draft.types.items[INT].name = ABSENT, "a type names a string that does not exist");
    assert_verdict(draft.types.items[INT].link_name = ABSENT, "a type names a string that does not exist");
    assert_verdict(draft.types.items[INT].low = ABSENT, "an array's bound is not an expression");
    assert_verdict(draft.types.items[INT].high = DEFINITION, "an array's bound is not an expression");
    assert_verdict(draft.members.items[FIELD].name = ABSENT, "a member names a string that does not exist");
    assert_verdict(draft.members.items[FIELD].type = ABSENT, "a member names a type that does not exist");
    assert_verdict(draft.members.items[FIELD] = ((struct gim_member){.kind = MEMBER_VIEW, .detail = ABSENT}),
                   "a class names a vtable that does not exist");
    assert_verdict(draft.decls.items[LABEL].name = ABSENT,
                   "a declaration names a string that does not exist");
    assert_verdict(draft.decls.items[LABEL].link_name = ABSENT,
                   "a declaration names a string that does not exist");
    assert_verdict(draft.decls.items[LABEL].type = ABSENT, "a declaration names a type that does not exist");
    assert_verdict(draft.decls.items[LABEL].subject = ABSENT,
                   "a declaration names a type that does not exist");
    assert_verdict(draft.decls.items[LABEL].location = ABSENT,
                   "a declaration names a place that does not exist");
    assert_verdict(draft.decls.items[LABEL].owner = ABSENT,
                   "a declaration names another that does not exist");
    assert_verdict(draft.decls.items[LABEL].origin = ABSENT,
                   "a declaration names another that does not exist");
}

TEST(ranges_lie_in_their_tables_and_do_not_overlap)
{
    assert_verdict((node(OP_NEGATE, ONE), vec_last(&draft.nodes).first_operand = UINT32_MAX),
                   "a node's operands are outside their table");
    assert_verdict(draft.types.items[RECORD].member_count = UINT32_MAX,
                   "a type's members are outside their table");
    assert_verdict((node(OP_ADD, ONE, ONE), draft.nodes.items[USE] = vec_last(&draft.nodes)),
                   "the operands of two nodes overlap");
    assert_verdict(
        (draft.types.items[RECORD].member_count = 2, draft.types.items[INT] = draft.types.items[RECORD]),
        "the members of two types overlap");
}

TEST(references_suit_their_operation)
{
    assert_verdict((leaf(OP_CATCH, 0), node(OP_ELEMENT, ONE), add_node(OP_FIELD, FIELD, IDS(USE))), "sound");
    const char *damage = "a node's reference does not suit its operation";
    assert_verdict(leaf(OP_RETURN, 1), damage);
    assert_verdict(leaf(OP_REAL, ABSENT), damage);
    assert_verdict(leaf(OP_INTEGER, ABSENT), damage);
    assert_verdict(leaf(OP_DECL, ABSENT), damage);
    assert_verdict(leaf(OP_DECL, 0), damage);
    assert_verdict(add_node(OP_VIRTUAL, ABSENT, IDS(USE, USE, ONE)), damage);
    assert_verdict(add_node(OP_FIELD, PARAMETER, IDS(USE)), damage);
    assert_verdict(leaf(OP_GOTO, VARIABLE), "a label is not declared as one");
}

TEST(a_string_constant_fits_its_table)
{
    const char *damage = "a string constant runs past its table";
    assert_verdict((add_node(OP_STRING, 1, IDS(ONE)), draft.numbers.items[1] = 2), "sound");
    assert_verdict((add_node(OP_STRING, 1, IDS(ONE)), draft.numbers.items[1] = 3), damage);
    assert_verdict((add_node(OP_STRING, 1, IDS(ONE)), draft.numbers.items[1] = -1), damage);
    assert_verdict(add_node(OP_STRING, 1, IDS(USE)), "an operand is of the wrong kind");
}

TEST(operands_are_counted_present_and_earlier)
{
    assert_verdict((node(OP_CALL, 0, USE), node(OP_MEMORY, USE, ONE, 0, 0), node(OP_RETURN, 0)), "sound");
    assert_verdict(node(OP_ADD, ONE), "a node has the wrong number of operands");
    assert_verdict(node(OP_ADD, ONE, ONE, ONE), "a node has the wrong number of operands");
    assert_verdict(node(OP_NEGATE, draft.nodes.count), "an operand does not come before its node");
    assert_verdict(node(OP_ADD, ONE, 0), "a node lacks an operand");
    assert_verdict(node(OP_CALL, 0, USE, 0), "a node lacks an operand");
    assert_verdict(node(OP_LIST, 0), "a node lacks an operand");
}

TEST(operands_are_of_the_right_kind)
{
    const char *damage = "an operand is of the wrong kind";
    assert_verdict(node(OP_NEGATE, DEFINITION), damage);
    assert_verdict(node(OP_NEGATE, TARGET), damage);
    assert_verdict(node(OP_AGGREGATE, ONE), damage);
    assert_verdict(node(OP_IF, ONE, TARGET, USE), damage);
    assert_verdict(node(OP_SWITCH, TARGET, TARGET), damage);
    assert_verdict(node(OP_OPAQUE_STATEMENT, USE), damage);
    assert_verdict(node(OP_LIST, ONE), damage);
    assert_verdict(node(OP_FUNCTION, USE, USE, USE), damage);
}

TEST(a_function_holds_variables_and_statements_apart)
{
    assert_verdict(add_decl(DECL_FUNCTION, add_function(IDS(DEFINITION))), "sound");
    assert_verdict(add_function(IDS(USE)), "a function's code holds something that is not a statement");
    assert_verdict(uint32_t code = node(OP_LIST, DEFINITION);
                   node(OP_FUNCTION, code, code, code), "a function's variables include a statement");
    assert_verdict(add_decl(DECL_FUNCTION, ONE), "a function's body is not one");
    assert_verdict(add_decl(DECL_FUNCTION, ABSENT), "a function's body is not one");
    assert_verdict(add_decl(DECL_GLOBAL, DEFINITION), "a variable's value is not an expression");
}

TEST(jumps_lead_to_one_label_of_their_function)
{
    const char *damage = "a jump names a label that its function does not define";
    assert_verdict(add_function(IDS(node(OP_IF, ONE, TARGET, TARGET), DEFINITION)), "sound");
    assert_verdict(add_function(IDS(DEFINITION, DEFINITION)), "a label is defined twice");
    assert_verdict(add_function(IDS(node(OP_SWITCH, ONE, TARGET))), damage);
    assert_verdict(add_function(IDS(node(OP_OPAQUE_STATEMENT, TARGET))), damage);
    assert_verdict((add_function(IDS(DEFINITION)), add_function(IDS(leaf(OP_GOTO, LABEL)))), damage);
}

TEST(regions_nest)
{
    assert_verdict(add_regions("TTLECTFECETAE"), "sound");
    assert_verdict(add_regions("TC"), "a region does not end");
    assert_verdict(add_regions("TE"), "a region has only a body");
    assert_verdict(add_regions("C"), "a region's section is outside any region");
    assert_verdict(add_regions("TCEE"), "a region's section is outside any region");
    assert_verdict(add_regions("TCFE"), "a region has sections that do not go together");
    assert_verdict(add_regions("TLCE"), "a region has sections that do not go together");
    assert_verdict(add_regions("TAAE"), "a region has sections that do not go together");
}

TEST(types_follow_their_parts)
{
    const char *damage = "a type does not come after its parts";
    assert_verdict(add_type(TYPE_POINTER, draft.types.count), damage);
    assert_verdict(draft.types.items[INT].shape = RECORD, damage);
    assert_verdict(add_member(MEMBER_PARAMETER, SIGNATURE), damage);
    assert_verdict(add_member(MEMBER_FIELD, INT), "a member does not suit its type");
}

static uint32_t add_expression(enum gim_op op, uint32_t depth)
{
    uint32_t top = ONE;
    while (--depth)
        top = add_node(op, 0, (uint32_t[]){top, top}, op_table[op].fewest);
    return top;
}

/* Each level is a pointer to the last, or a function that takes and returns it. */
static void add_nested_type(enum gim_type_kind kind, uint32_t depth)
{
    for (uint32_t part = INT; --depth; part = draft.types.count - 1) {
        add_type(kind, part);
        if (kind == TYPE_FUNCTION)
            add_member(MEMBER_PARAMETER, part);
    }
}

TEST(depth_is_bounded)
{
    assert_verdict(add_function(IDS(node(OP_RETURN, add_expression(OP_NEGATE, GIM_MAX_DEPTH)))), "sound");
    assert_verdict(add_expression(OP_NEGATE, GIM_MAX_DEPTH + 1), "an expression is nested too deeply");
    assert_verdict(add_nested_type(TYPE_POINTER, GIM_MAX_DEPTH), "sound");
    assert_verdict(add_nested_type(TYPE_POINTER, GIM_MAX_DEPTH + 1), "a type is nested too deeply");
}

TEST(sharing_is_bounded)
{
    assert_verdict(add_decl(DECL_GLOBAL, add_expression(OP_ADD, 24)), "sound");
    assert_verdict(add_expression(OP_ADD, 40), "an expression unfolds too far");
    assert_verdict(add_nested_type(TYPE_FUNCTION, 40), "a type unfolds too far");
    assert_verdict(uint32_t large = add_expression(OP_ADD, 24); add_decl(DECL_GLOBAL, large);
                   add_decl(DECL_GLOBAL, large), "the definitions unfold too far");
    assert_verdict(uint32_t large = node(OP_RETURN, add_expression(OP_ADD, 24)); add_function(IDS(large));
                   add_function(IDS(large)), "the functions unfold too far");
}

static void add_derived_classes(uint32_t count)
{
    while (count--)
        add_member(MEMBER_BASE, add_type(TYPE_STRUCT, 0) + 1);
    add_type(TYPE_STRUCT, 0);
}

TEST(a_class_cannot_contain_itself)
{
    const char *damage = "a class contains itself, or too long a chain of others";
    assert_verdict(uint32_t link = add_type(TYPE_POINTER, RECORD);
                   draft.members.items[FIELD].type = link, "sound");
    assert_verdict(add_member(MEMBER_VIEW, add_type(TYPE_STRUCT, 0)), "sound");
    assert_verdict(add_member(MEMBER_BASE, add_type(TYPE_STRUCT, 0)), damage);
    assert_verdict(uint32_t array = add_type(TYPE_ARRAY, add_type(TYPE_ALIAS, RECORD));
                   draft.members.items[FIELD].type = array, damage);
    assert_verdict(add_derived_classes(2 * GIM_MAX_DEPTH), "sound");
    assert_verdict(add_derived_classes(200 * GIM_MAX_DEPTH), damage);
}

TEST(chains_of_declarations_end)
{
    assert_verdict((draft.decls.items[FUNCTION].origin = VARIABLE, add_decl(DECL_SYNONYM, USE)), "sound");
    assert_verdict(
        (draft.decls.items[FUNCTION].origin = VARIABLE, draft.decls.items[VARIABLE].origin = FUNCTION),
        "a chain of aliases does not end");
    assert_verdict(draft.decls.items[FUNCTION].owner = FUNCTION,
                   "a chain of enclosing functions does not end");
    assert_verdict(add_decl(DECL_GLOBAL, node(OP_ADDRESS, leaf(OP_DECL, draft.decls.count))), "sound");
    assert_verdict(add_decl(DECL_SYNONYM, node(OP_VIEW, leaf(OP_DECL, draft.decls.count))),
                   "a chain of synonyms does not end");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_and_the_first_entries_are_checked),
        cmocka_unit_test(enumerations_are_checked),
        cmocka_unit_test(every_id_must_exist),
        cmocka_unit_test(ranges_lie_in_their_tables_and_do_not_overlap),
        cmocka_unit_test(references_suit_their_operation),
        cmocka_unit_test(a_string_constant_fits_its_table),
        cmocka_unit_test(operands_are_counted_present_and_earlier),
        cmocka_unit_test(operands_are_of_the_right_kind),
        cmocka_unit_test(a_function_holds_variables_and_statements_apart),
        cmocka_unit_test(jumps_lead_to_one_label_of_their_function),
        cmocka_unit_test(regions_nest),
        cmocka_unit_test(types_follow_their_parts),
        cmocka_unit_test(depth_is_bounded),
        cmocka_unit_test(sharing_is_bounded),
        cmocka_unit_test(a_class_cannot_contain_itself),
        cmocka_unit_test(chains_of_declarations_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
