#include "throws/explain/spelling.h"

#include "graph/abi.h"
#include "graph/calls/reach.h"
#include "graph/print/parts.h"

#include <inttypes.h>

#define ELLIPSIS "..."

/* What is deeper or longer than a reader takes in is left out. */
enum { DEEPEST_SPELLING = 24, LONGEST_SPELLING = 160, LONGEST_LITERAL = 32 };

/* Where an expression stands. */
enum setting { ALONE, IN_COMPARISON, IN_ARITHMETIC, BEFORE_SUFFIX };

struct spelling {
    const struct speller *speller;
    GString *text;
    unsigned depth;
};

static void spell(struct spelling at, const struct gim_node *node, enum setting setting);

static bool is_made_up(const struct unit *unit, const struct gim_node *node)
{
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    return decl->kind == DECL_TEMPORARY ||
           (decl->kind == DECL_LOCAL && (!decl->name || (decl->flags & DECL_IS_ARTIFICIAL)));
}

/* It has one assignment, but a method moves it on. */
static bool is_range_iterator(const struct unit *unit, const struct gim_node *node)
{
    return node->op == OP_DECL && abi_is(unit_string(unit, unit->decls[node->ref].name), ABI_RANGE_ITERATOR);
}

void speller_init(struct speller *speller, struct call_targets *targets, const struct unit *unit,
                  decl_id function)
{
    *speller = (struct speller){
        .unit = unit, .targets = targets, .statements = function_part(unit, function, FUNCTION_STATEMENTS)};
    for (uint32_t i = 0; i < speller->statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, speller->statements, i);
        const struct gim_node *target = node_operand(unit, statement, 0);
        if (statement->op == OP_CALL &&
            (unit->decls[call_direct_callee(unit, statement)].flags & DECL_IS_CONSTRUCTOR))
            target = node_operand(unit, call_argument(unit, statement, 0), 0);
        if ((statement->op == OP_CALL || statement->op == OP_ASSIGN) && is_made_up(unit, target) &&
            !is_range_iterator(unit, target))
            multimap_add(&speller->definitions, target->ref, i);
    }
}

void speller_free(struct speller *speller)
{
    multimap_free(&speller->definitions);
}

/* A temporary's one value, which may be a call; else the node itself. */
static const struct gim_node *value_of(const struct speller *speller, const struct gim_node *node)
{
    const struct unit *unit = speller->unit;
    for (unsigned hops = 0; hops < DEEPEST_SPELLING; hops++) {
        uint32_t at = node->op == OP_DECL ? multimap_first(&speller->definitions, node->ref) : NO_ID;
        if (node->op == OP_CONVERT || node->op == OP_VIEW) {
            node = node_operand(unit, node, 0);
        } else if (at != NO_ID && multimap_next(&speller->definitions, at) == NO_ID) {
            node = node_operand(unit, speller->statements, multimap_value(&speller->definitions, at));
            node = node->op == OP_ASSIGN ? node_operand(unit, node, 1) : node;
        } else {
            break;
        }
    }
    return node;
}

static type_id type_of(const struct unit *unit, const struct gim_node *node)
{
    return node->op == OP_CALL ? type_resolved(unit, node->type)->target : node->type;
}

static bool has_kind(const struct unit *unit, const struct gim_node *node, enum gim_type_kind kind)
{
    return type_resolved(unit, type_of(unit, node))->kind == kind;
}

static const char *callee_name(const struct unit *unit, const struct gim_node *call)
{
    return unit_string(unit, unit->decls[call->op == OP_CALL ? call_direct_callee(unit, call) : 0].name);
}

static void spell_integer(struct spelling at, const struct gim_node *node, type_id as)
{
    const struct unit *unit = at.speller->unit;
    const struct gim_type *type = type_resolved(unit, as);
    int64_t value = node_integer(unit, node);
    for (member_id id = type->first_member;
         type->kind == TYPE_ENUM && id < type->first_member + type->member_count; id++)
        if (unit->members[id].offset == value) {
            string_print(unit, unit->members[id].name, at.text);
            return;
        }
    if (type->kind == TYPE_BOOLEAN)
        g_string_append(at.text, value ? "true" : "false");
    else if (type->kind == TYPE_POINTER && !value)
        g_string_append(at.text, "nullptr");
    else if (type->bits == 8 && value >= ' ' && value <= '~' && value != '\'' && value != '\\')
        g_string_append_printf(at.text, "'%c'", (char)value);
    else
        g_string_append_printf(at.text, "%" PRId64, value);
}

/* A constant takes the type that the other side had before it was promoted. */
static void spell_beside(struct spelling at, const struct gim_node *node, const struct gim_node *other,
                         enum setting setting)
{
    if (node->op == OP_INTEGER)
        spell_integer(at, node, type_of(at.speller->unit, value_of(at.speller, other)));
    else
        spell(at, node, setting);
}

static bool is_own_object(const struct unit *unit, const struct gim_node *node)
{
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    return decl->kind == DECL_PARAMETER && (decl->flags & DECL_IS_ARTIFICIAL);
}

/* A lambda has its captures in fields whose names start with two underscores. */
static const char *member_name(const struct unit *unit, const struct gim_node *field)
{
    const char *name = unit_string(unit, unit->members[field->ref].name);
    bool is_capture =
        *unit_string(unit, type_resolved(unit, node_operand(unit, field, 0)->type)->name) == '.';
    return name + (is_capture && g_str_has_prefix(name, "__") ? 2 : 0);
}

/* The part of an object that is a base class goes by the object's name. */
static const struct gim_node *without_bases(const struct unit *unit, const struct gim_node *lvalue)
{
    while (lvalue->op == OP_FIELD && !unit->members[lvalue->ref].name)
        lvalue = node_operand(unit, lvalue, 0);
    return lvalue;
}

/* A virtual base's offset is read from before the vtable's first slot. */
static bool is_base_offset(const struct speller *speller, const struct gim_node *bytes)
{
    static const enum gim_op chain[] = {OP_MEMORY, OP_POINTER_ADD};
    for (size_t i = 0; i < G_N_ELEMENTS(chain); i++) {
        bytes = value_of(speller, bytes);
        if (bytes->op != chain[i])
            return false;
        bytes = node_operand(speller->unit, bytes, 0);
    }
    bytes = value_of(speller, bytes);
    return bytes->op == OP_FIELD && speller->unit->members[bytes->ref].flags & MEMBER_IS_ARTIFICIAL;
}

/* What a pointer or a reference leads to. */
static void spell_target(struct spelling at, const struct gim_node *pointer, enum setting setting)
{
    const struct unit *unit = at.speller->unit;
    pointer = value_of(at.speller, pointer);
    const struct gim_node *base = node_operand(unit, pointer, 0);
    if (pointer->op == OP_ADDRESS) {
        spell(at, base, setting);
    } else if (pointer->op == OP_POINTER_ADD && is_base_offset(at.speller, node_operand(unit, pointer, 1))) {
        spell_target(at, base, setting);
    } else if (pointer->op == OP_POINTER_ADD) {
        const struct gim_node *bytes = value_of(at.speller, node_operand(unit, pointer, 1));
        int64_t size = (int64_t)MAX(unit->types[type_pointee(unit, base->type)].bits / 8, 1);
        spell(at, base, BEFORE_SUFFIX);
        g_string_append_c(at.text, '[');
        if (bytes->op == OP_INTEGER)
            g_string_append_printf(at.text, "%" PRId64, node_integer(unit, bytes) / size);
        else
            spell(at, size > 1 && bytes->op == OP_MULTIPLY ? node_operand(unit, bytes, 0) : bytes, ALONE);
        g_string_append_c(at.text, ']');
    } else if (has_kind(unit, pointer, TYPE_POINTER)) {
        g_string_append(at.text, setting == BEFORE_SUFFIX ? "(*" : "*");
        spell(at, pointer, IN_ARITHMETIC);
        g_string_append(at.text, setting == BEFORE_SUFFIX ? ")" : "");
    } else {
        spell(at, pointer, setting);
    }
}

/* `object.` or `pointer->`; nothing for the function's own object. */
static void spell_owner(struct spelling at, const struct gim_node *object, bool is_pointer)
{
    const struct unit *unit = at.speller->unit;
    for (unsigned hops = 0; hops < DEEPEST_SPELLING; hops++) {
        object = without_bases(unit, value_of(at.speller, object));
        if (object->op != (is_pointer ? OP_ADDRESS : OP_MEMORY))
            break;
        object = node_operand(unit, object, 0);
        is_pointer = !is_pointer;
    }
    if (is_own_object(unit, object))
        return;
    bool is_arrow = is_pointer && has_kind(unit, object, TYPE_POINTER) && object->op != OP_POINTER_ADD;
    if (is_pointer && !is_arrow)
        spell_target(at, object, BEFORE_SUFFIX);
    else
        spell(at, object, BEFORE_SUFFIX);
    g_string_append(at.text, is_arrow ? "->" : ".");
}

static void spell_argument(struct spelling at, const struct gim_node *call, uint32_t index,
                           enum setting setting)
{
    const struct unit *unit = at.speller->unit;
    const struct gim_node *argument = call_argument(unit, call, index);
    unsigned kind = type_resolved(unit, call_parameter_type(unit, call, index))->kind;
    bool is_object = index == 0 && type_resolved(unit, call->type)->kind == TYPE_METHOD;
    if (type_pointee(unit, argument->type) && (is_object || kind == TYPE_REFERENCE || kind == TYPE_STRUCT))
        spell_target(at, argument, MAX(setting, IN_COMPARISON));
    else if (argument->op == OP_INTEGER)
        spell_integer(at, argument, call_parameter_type(unit, call, index));
    else
        spell(at, argument, setting);
}

static void spell_arguments(struct spelling at, const struct gim_node *call, uint32_t first,
                            const char *brackets)
{
    g_string_append_c(at.text, brackets[0]);
    for (uint32_t i = first; i < call_argument_count(call); i++) {
        g_string_append(at.text, i > first ? ", " : "");
        spell_argument(at, call, i, ALONE);
    }
    g_string_append_c(at.text, brackets[1]);
}

/* The symbol of the operator that a call is for, or NULL. */
static const char *operator_of(const struct unit *unit, const struct gim_node *call)
{
    const char *name = callee_name(unit, call);
    const char *symbol = abi_is(name, ABI_OPERATOR) ? abi_after(name, ABI_OPERATOR) : "";
    return g_ascii_ispunct(*symbol) && *symbol != '_' ? symbol : NULL;
}

static void spell_operator(struct spelling at, const struct gim_node *call, const char *symbol,
                           enum setting setting)
{
    if (*symbol == '[' || *symbol == '(') {
        spell_argument(at, call, 0, BEFORE_SUFFIX);
        spell_arguments(at, call, 1, symbol);
    } else if (strcmp(symbol, "->") == 0) {
        spell_argument(at, call, 0, BEFORE_SUFFIX);
    } else if (call_argument_count(call) == 1) {
        g_string_append_printf(at.text, "%s%s", setting == BEFORE_SUFFIX ? "(" : "", symbol);
        spell_argument(at, call, 0, IN_ARITHMETIC);
        g_string_append(at.text, setting == BEFORE_SUFFIX ? ")" : "");
    } else {
        g_string_append(at.text, setting == ALONE ? "" : "(");
        spell_argument(at, call, 0, IN_ARITHMETIC);
        g_string_append_printf(at.text, " %s ", symbol);
        spell_argument(at, call, 1, IN_ARITHMETIC);
        g_string_append(at.text, setting == ALONE ? "" : ")");
    }
}

/* All overriders have one name. */
static void spell_virtual_name(struct spelling at, const struct gim_node *call)
{
    struct call_targets *targets = at.speller->targets;
    const struct linkage *linkage = targets->program->linkage;
    uint32_t set = targets_of_call(targets, (unit_id)(at.speller->unit - linkage->units), call);
    if (targets->sets.items[set].symbols.count == 0) {
        g_string_append(at.text, ELLIPSIS);
        return;
    }
    struct symbol overrider = linkage->symbols.items[targets->sets.items[set].symbols.items[0]];
    string_print(&linkage->units[overrider.unit], linkage->units[overrider.unit].decls[overrider.decl].name,
                 at.text);
}

static void spell_call(struct spelling at, const struct gim_node *call, enum setting setting)
{
    const struct unit *unit = at.speller->unit;
    const struct gim_decl *callee = &unit->decls[call_direct_callee(unit, call)];
    const struct gim_node *pointer = node_operand(unit, call, CALL_CALLEE);
    const char *name = callee_name(unit, call);
    bool is_method = type_resolved(unit, call->type)->kind == TYPE_METHOD;
    if (operator_of(unit, call)) {
        spell_operator(at, call, operator_of(unit, call), setting);
    } else if (callee->flags & DECL_IS_CONSTRUCTOR) {
        spell_argument(at, call, 1, setting);
    } else if (abi_is(name, ABI_CONVERSION) || abi_is(name, ABI_EXPECTATION)) {
        spell_argument(at, call, 0, setting);
    } else {
        if (is_method)
            spell_owner(at, call_argument(unit, call, 0), true);
        if (*name)
            string_print(unit, callee->name, at.text);
        else if (pointer->op == OP_VIRTUAL)
            spell_virtual_name(at, call);
        else
            spell(at, pointer, BEFORE_SUFFIX);
        spell_arguments(at, call, is_method, "()");
    }
}

static void spell_binary(struct spelling at, const struct gim_node *node, enum gim_op op,
                         enum setting setting)
{
    const struct unit *unit = at.speller->unit;
    const struct gim_node *left = node_operand(unit, node, 0);
    const struct gim_node *right = node_operand(unit, node, 1);
    const char *symbol = op_table[op].spelling;
    bool is_comparison = op_table[op].role == ROLE_COMPARE;
    /* Such as `p+` and `u<`. */
    symbol += g_ascii_isalpha(symbol[0]) && g_ascii_ispunct(symbol[1]);
    bool is_word = g_ascii_isalpha(*symbol);
    bool is_enclosed = is_word || setting >= IN_ARITHMETIC ||
                       (setting == IN_COMPARISON && (op < OP_ADD || op > OP_POINTER_DIFF));
    g_string_append_printf(at.text, "%s%s", is_word ? symbol : "", is_enclosed ? "(" : "");
    spell(at, left, is_comparison ? IN_COMPARISON : IN_ARITHMETIC);
    if (op == OP_ADD && node_integer(unit, right) < 0) {
        g_string_append_printf(at.text, " - %" PRIu64, -(uint64_t)node_integer(unit, right));
    } else {
        g_string_append_printf(at.text, "%s%s ", is_word ? "," : " ", is_word ? "" : symbol);
        spell_beside(at, right, is_comparison ? left : right, is_comparison ? IN_COMPARISON : IN_ARITHMETIC);
    }
    g_string_append(at.text, is_enclosed ? ")" : "");
}

static void spell_string(struct spelling at, const struct gim_node *node)
{
    const char *bytes = unit_string(at.speller->unit, node->ref);
    g_string_append_c(at.text, '"');
    bytes_print(bytes, MIN(strlen(bytes), LONGEST_LITERAL), at.text);
    g_string_append(at.text, strlen(bytes) > LONGEST_LITERAL ? ELLIPSIS "\"" : "\"");
}

static void spell(struct spelling at, const struct gim_node *node, enum setting setting)
{
    const struct unit *unit = at.speller->unit;
    node = without_bases(unit, value_of(at.speller, node));
    const struct gim_node *first = node_operand(unit, node, 0);
    enum gim_role role = op_table[node->op].role;
    enum gim_op op =
        ++at.depth > DEEPEST_SPELLING || at.text->len > LONGEST_SPELLING || is_made_up(unit, node) ? OP_NONE
                                                                                                   : node->op;
    switch (op) {
    case OP_DECL: string_print(unit, unit->decls[node->ref].name, at.text); break;
    case OP_INTEGER: spell_integer(at, node, node->type); break;
    case OP_REAL:
        g_string_append_printf(at.text, "%g", g_ascii_strtod(unit_string(unit, node->ref), NULL));
        break;
    case OP_STRING: spell_string(at, node); break;
    case OP_CALL: spell_call(at, node, setting); break;
    case OP_MEMORY: spell_target(at, first, setting); break;
    case OP_FIELD:
        spell_owner(at, first, false);
        bytes_print(member_name(unit, node), strlen(member_name(unit, node)), at.text);
        break;
    case OP_INDEX:
        spell(at, first, BEFORE_SUFFIX);
        g_string_append_c(at.text, '[');
        spell(at, node_operand(unit, node, 1), ALONE);
        g_string_append_c(at.text, ']');
        break;
    case OP_ADDRESS:
    case OP_NEGATE:
    case OP_BIT_NOT:
    case OP_NOT:
        if (op != OP_ADDRESS || !has_kind(unit, first, TYPE_ARRAY))
            g_string_append(at.text, op == OP_BIT_NOT && has_kind(unit, node, TYPE_BOOLEAN)
                                         ? "!"
                                         : op_table[op].spelling);
        spell(at, first, IN_ARITHMETIC);
        break;
    default:
        if (op != OP_NONE && (role == ROLE_BINARY || role == ROLE_COMPARE))
            spell_binary(at, node, op, setting);
        else
            g_string_append(at.text, ELLIPSIS);
    }
}

const struct gim_node *speller_tested(const struct speller *speller, const struct gim_node *condition,
                                      bool *holds)
{
    const struct unit *unit = speller->unit;
    for (unsigned hops = 0; hops < DEEPEST_SPELLING; hops++) {
        condition = value_of(speller, condition);
        const struct gim_node *first = value_of(speller, node_operand(unit, condition, 0));
        const struct gim_node *second = node_operand(unit, condition, 1);
        if (abi_is(callee_name(unit, condition), ABI_EXPECTATION)) {
            condition = call_argument(unit, condition, 0);
            continue;
        }
        if (!has_kind(unit, first, TYPE_BOOLEAN) && !abi_is(callee_name(unit, first), ABI_EXPECTATION))
            break;
        if ((condition->op == OP_EQUAL || condition->op == OP_NOT_EQUAL) && second->op == OP_INTEGER)
            *holds ^= (condition->op == OP_EQUAL) == (node_integer(unit, second) == 0);
        else if (condition->op == OP_NOT || condition->op == OP_BIT_NOT)
            *holds = !*holds;
        else
            break;
        condition = first;
    }
    return condition;
}

/* OP_NONE if there is none. With a NaN, neither of two opposite orders holds. */
static enum gim_op opposite(const struct unit *unit, const struct gim_node *node)
{
    static const enum gim_op pairs[] = {OP_EQUAL,         OP_NOT_EQUAL, OP_LESS,
                                        OP_GREATER_EQUAL, OP_GREATER,   OP_LESS_EQUAL};
    size_t count = has_kind(unit, node_operand(unit, node, 0), TYPE_REAL) ? 2 : G_N_ELEMENTS(pairs);
    for (size_t i = 0; i < count; i++)
        if (pairs[i] == node->op)
            return pairs[i ^ 1];
    return OP_NONE;
}

/* Whether what was appended names anything. */
static bool says_something(const GString *text, size_t start)
{
    for (const char *at = text->str + start; *at; at++)
        if (g_ascii_isalpha(*at) || *at == '_' || *at & 0x80)
            return true;
    return false;
}

bool spell_condition(const struct speller *speller, const struct gim_node *condition, bool holds,
                     GString *text)
{
    struct spelling at = {speller, text, 0};
    size_t start = text->len;
    condition = speller_tested(speller, condition, &holds);
    const char *symbol = operator_of(speller->unit, condition);
    const struct gim_node *left =
        symbol ? call_argument(speller->unit, condition, 0) : node_operand(speller->unit, condition, 0);
    left = value_of(speller, left);
    if (is_range_iterator(speller->unit,
                          left->op == OP_ADDRESS ? node_operand(speller->unit, left, 0) : left))
        return false;
    if (holds) {
        spell(at, condition, ALONE);
    } else if (opposite(speller->unit, condition) != OP_NONE) {
        spell_binary(at, condition, opposite(speller->unit, condition), ALONE);
    } else if (g_strcmp0(symbol, "==") == 0 || g_strcmp0(symbol, "!=") == 0) {
        spell_operator(at, condition, *symbol == '=' ? "!=" : "==", ALONE);
    } else {
        g_string_append_c(text, '!');
        spell(at, condition, IN_ARITHMETIC);
    }
    return says_something(text, start);
}

bool spell_value(const struct speller *speller, const struct gim_node *value, GString *text)
{
    size_t start = text->len;
    spell((struct spelling){speller, text, 0}, value, IN_COMPARISON);
    return says_something(text, start);
}

bool spell_case(const struct speller *speller, const struct gim_node *value, const struct gim_node *target,
                GString *text)
{
    struct spelling at = {speller, text, 0};
    const struct gim_node *high = node_operand(speller->unit, target, 1);
    bool is_spelled = spell_value(speller, value, text);
    g_string_append(text, high->op == OP_NONE ? " == " : " >= ");
    spell_beside(at, node_operand(speller->unit, target, 0), value, ALONE);
    if (high->op != OP_NONE) {
        g_string_append(text, " && ");
        spell_value(speller, value, text);
        g_string_append(text, " <= ");
        spell_beside(at, high, value, ALONE);
    }
    return is_spelled;
}
