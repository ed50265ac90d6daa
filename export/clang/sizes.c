/* sizeof and offsetof, kept symbolic. */
#include "exporter.h"
#include "spelling.h"

static uint32_t placed(struct exporter *ex, node_id node, CXCursor at)
{
    ex->out.nodes.items[node].location = location_export(ex, at);
    return node;
}

static bool same_but_for_qualifiers(CXType a, CXType b)
{
    return clang_equalTypes(clang_getUnqualifiedType(clang_getCanonicalType(a)),
                            clang_getUnqualifiedType(clang_getCanonicalType(b)));
}

/* A canonical type, with the typedef that the user wrote put back under its pointers and arrays. */
static uint32_t respelled(struct exporter *ex, CXType canonical, CXType written)
{
    if (written.kind == CXType_Invalid) /* as for typeof(expression) */
        return type_export(ex, canonical);
    if (same_but_for_qualifiers(canonical, written))
        return type_export(ex, written);
    if (canonical.kind == CXType_Pointer)
        return type_pointer_to(ex, respelled(ex, clang_getPointeeType(canonical), written));
    if (canonical.kind == CXType_ConstantArray || canonical.kind == CXType_VariableArray)
        return type_array_like(ex, canonical, respelled(ex, clang_getElementType(canonical), written));
    return type_export(ex, canonical);
}

static bool is_parameter(CXCursor expression)
{
    return expression.kind == CXCursor_DeclRefExpr &&
           clang_getCursorReferenced(expression).kind == CXCursor_ParmDecl;
}

/* libclang shows the type of a parameter written as an array, and of arithmetic on it, as that array. */
static uint32_t measured_expression_type(struct exporter *ex, CXCursor expression)
{
    bool is_value = is_parameter(expression) || expression.kind == CXCursor_BinaryOperator ||
                    expression.kind == CXCursor_ConditionalOperator;
    return is_value ? result_type(ex, expression) : type_export(ex, clang_getCursorType(expression));
}

/* The cast in `(*(__typeof__(X) *)0)`, which is what parse.c makes of the operand `(X)`; else null. */
static CXCursor typeof_cast(CXCursor operand)
{
    if (operand.kind != CXCursor_UnaryOperator ||
        clang_getCursorUnaryOperatorKind(operand) != CXUnaryOperator_Deref)
        return clang_getNullCursor();
    CXCursor cast = cursor_operands(operand).last;
    bool is_typeof =
        cast.kind == CXCursor_CStyleCastExpr && clang_getCursorType(operand).kind == CXType_Unexposed;
    return is_typeof ? cast : clang_getNullCursor();
}

struct measured {
    uint32_t type, literal;
};

static struct measured measure_expression(struct exporter *ex, CXCursor operand)
{
    operand = cursor_unwrapped(operand);
    CXCursor cast = typeof_cast(operand);
    if (clang_Cursor_isNull(cast))
        return (struct measured){measured_expression_type(ex, operand),
                                 operand.kind == CXCursor_StringLiteral ? lower_string(ex, operand) : 0};
    CXType type = clang_getCursorType(operand);
    CXCursor name = cursor_child_of_kind(cast, CXCursor_TypeRef);
    if (!clang_Cursor_isNull(name))
        return (struct measured){respelled(ex, clang_getCanonicalType(type), clang_getCursorType(name)), 0};
    /* Besides the 0, the cast holds X if that is an expression, and the array bounds in X if not. */
    struct few_children inside = cursor_operands(cast);
    if (inside.count == 2 && same_but_for_qualifiers(clang_getCursorType(inside.at[0]), type))
        return measure_expression(ex, inside.at[0]);
    return (struct measured){type_export(ex, type), 0};
}

/* Without the macro, all that shows of `sizeof(type)` is a tag or a typedef that it names. */
static uint32_t measure_named_type(struct exporter *ex, CXCursor expression)
{
    CXCursor name = cursor_child_of_kind(expression, CXCursor_TypeRef);
    int stars = clang_Cursor_isNull(name) ? -1 : spelling_sizeof_stars(expression);
    if (stars < 0)
        return 0;
    uint32_t type = type_export(ex, clang_getCursorType(name));
    while (stars-- > 0)
        type = type_pointer_to(ex, type);
    return type;
}

/* An array bound inside `sizeof(type)` is a child too, but ends before the whole does. */
static bool measures_expression(CXCursor expression, const struct few_children *operands)
{
    return operands->count == 1 &&
           clang_equalLocations(clang_getRangeEnd(clang_getCursorExtent(expression)),
                                clang_getRangeEnd(clang_getCursorExtent(operands->last)));
}

uint32_t lower_sizeof(struct exporter *ex, CXCursor expression)
{
    g_autofree char *keyword = cursor_first_token(expression);
    if (!g_str_equal(keyword, "sizeof"))
        return lower_folded(ex, expression);
    uint32_t type = result_type(ex, expression);
    int64_t bytes;
    bool is_fixed = cursor_integer(expression, &bytes);
    uint32_t value =
        is_fixed ? tables_integer(&ex->out, type, bytes) : value_opaque(ex, type, "variable length");

    struct few_children operands = cursor_operands(expression);
    struct measured measured = {0};
    if (measures_expression(expression, &operands)) {
        measured = measure_expression(ex, operands.last);
    } else {
        measured.type = measure_named_type(ex, expression);
        /* A macro's argument may have held a declarator that the spelling did not show. */
        if (!measured.type || (is_fixed && type_behind(ex, measured.type).bits != (uint64_t)bytes * 8))
            return value;
    }
    const uint32_t parts[] = {value, measured.literal};
    return placed(ex, tables_node(&ex->out, OP_SIZEOF, type, measured.type, parts, measured.literal ? 2 : 1),
                  expression);
}

/* The bytes up to some part of a record. */
struct offset {
    uint64_t fixed;
    uint32_t variable; /* a node, or 0 */
};

static void offset_add_field(const struct exporter *ex, struct offset *offset, uint32_t field)
{
    offset->fixed += (uint64_t)ex->out.members.items[field].offset / 8;
}

static void offset_add_index(struct exporter *ex, struct offset *offset, uint32_t element, uint32_t index)
{
    uint64_t stride = type_behind(ex, element).bits / 8;
    struct gim_node node = tables_node_at(&ex->out, index);
    if (node.op == OP_INTEGER) {
        offset->fixed += stride * (uint64_t)ex->out.numbers.items[node.ref];
        return;
    }
    uint32_t count = value_converted(ex, index, ex->size_type);
    uint32_t bytes = value_binary(ex, OP_MULTIPLY, ex->size_type, count,
                                  tables_integer(&ex->out, ex->size_type, (int64_t)stride));
    offset->variable =
        offset->variable ? value_binary(ex, OP_ADD, ex->size_type, offset->variable, bytes) : bytes;
}

static uint32_t offsetof_node(struct exporter *ex, uint32_t record, struct offset offset)
{
    uint32_t value = tables_integer(&ex->out, ex->size_type, (int64_t)offset.fixed);
    if (offset.variable)
        value = value_binary(ex, OP_ADD, ex->size_type, value, offset.variable);
    return tables_node(&ex->out, OP_OFFSETOF, ex->size_type, record, OPERANDS(value));
}

static uint32_t lower_index(struct exporter *ex, CXCursor index)
{
    uint32_t value = lower_value(ex, index);
    return ex->out.facts.items[value].is_constant ? lower_folded(ex, index) : value;
}

uint32_t lower_offsetof(struct exporter *ex, CXCursor expression)
{
    CXCursor name = cursor_child_of_kind(expression, CXCursor_TypeRef);
    uint32_t record = 0;
    uint32_t part = 0; /* the type reached so far */
    struct offset offset = {0};
    cursor_vec children = cursor_children(expression);
    VEC_EACH (child, &children) {
        if (child->kind == CXCursor_MemberRef) {
            CXCursor declaration = clang_getCursorReferenced(*child);
            if (!record)
                record = respelled(ex, clang_getCursorType(clang_getCursorSemanticParent(declaration)),
                                   clang_getCursorType(name));
            uint32_t field = field_export(ex, declaration);
            offset_add_field(ex, &offset, field);
            part = ex->out.members.items[field].type;
        } else if (record && clang_isExpression(child->kind)) {
            part = type_behind(ex, part).target;
            offset_add_index(ex, &offset, part, lower_index(ex, *child));
        }
    }
    vec_free(&children);
    return record ? placed(ex, offsetof_node(ex, record, offset), expression) : lower_folded(ex, expression);
}

static bool is_part(const struct exporter *ex, uint32_t storage)
{
    enum gim_op op = tables_node_at(&ex->out, storage).op;
    return op == OP_FIELD || op == OP_INDEX;
}

uint32_t offset_from_null(struct exporter *ex, uint32_t storage)
{
    uint32_t whole = storage;
    while (is_part(ex, whole))
        whole = tables_operand(&ex->out, whole, 0);
    if (tables_node_at(&ex->out, whole).op != OP_MEMORY || value_kind(ex, whole) == TYPE_ARRAY ||
        !value_is_zero(ex, tables_operand(&ex->out, whole, 0)))
        return 0;
    struct offset offset = {0};
    for (uint32_t part = storage; part != whole; part = tables_operand(&ex->out, part, 0)) {
        struct gim_node node = tables_node_at(&ex->out, part);
        if (node.op == OP_FIELD)
            offset_add_field(ex, &offset, node.ref);
        else
            offset_add_index(ex, &offset, node.type, tables_operand(&ex->out, part, 1));
    }
    return offsetof_node(ex, value_type(ex, whole), offset);
}
