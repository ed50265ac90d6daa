// Operands, constants and initialisers.
#include "exporter.h"

#include "real.h"

namespace
{

gim::gim_op op_of(tree_code code)
{
    switch (code) {
    case REALPART_EXPR: return gim::OP_REAL_PART;
    case IMAGPART_EXPR: return gim::OP_IMAG_PART;
    case VIEW_CONVERT_EXPR: return gim::OP_VIEW;
    case BIT_FIELD_REF: return gim::OP_BITS;
    case ADDR_EXPR: return gim::OP_ADDRESS;
    case NOP_EXPR:
    case CONVERT_EXPR:
    case FLOAT_EXPR:
    case FIX_TRUNC_EXPR: return gim::OP_CONVERT;
    case NEGATE_EXPR: return gim::OP_NEGATE;
    case BIT_NOT_EXPR: return gim::OP_BIT_NOT;
    case TRUTH_NOT_EXPR: return gim::OP_NOT;
    case ABS_EXPR:
    case ABSU_EXPR: return gim::OP_ABS;
    case CONJ_EXPR: return gim::OP_CONJUGATE;
    case PAREN_EXPR: return gim::OP_PAREN;
    case PLUS_EXPR: return gim::OP_ADD;
    case MINUS_EXPR: return gim::OP_SUBTRACT;
    case MULT_EXPR: return gim::OP_MULTIPLY;
    case TRUNC_DIV_EXPR:
    case EXACT_DIV_EXPR:
    case RDIV_EXPR: return gim::OP_DIVIDE;
    case TRUNC_MOD_EXPR: return gim::OP_REMAINDER;
    case FLOOR_DIV_EXPR: return gim::OP_FLOOR_DIVIDE;
    case FLOOR_MOD_EXPR: return gim::OP_FLOOR_MODULO;
    case POINTER_PLUS_EXPR: return gim::OP_POINTER_ADD;
    case POINTER_DIFF_EXPR: return gim::OP_POINTER_DIFF;
    case MIN_EXPR: return gim::OP_MIN;
    case MAX_EXPR: return gim::OP_MAX;
    case LSHIFT_EXPR: return gim::OP_SHIFT_LEFT;
    case RSHIFT_EXPR: return gim::OP_SHIFT_RIGHT;
    case LROTATE_EXPR: return gim::OP_ROTATE_LEFT;
    case RROTATE_EXPR: return gim::OP_ROTATE_RIGHT;
    case BIT_AND_EXPR: return gim::OP_BIT_AND;
    case BIT_IOR_EXPR: return gim::OP_BIT_OR;
    case BIT_XOR_EXPR: return gim::OP_BIT_XOR;
    case COMPLEX_EXPR: return gim::OP_COMPLEX;
    case LT_EXPR: return gim::OP_LESS;
    case LE_EXPR: return gim::OP_LESS_EQUAL;
    case GT_EXPR: return gim::OP_GREATER;
    case GE_EXPR: return gim::OP_GREATER_EQUAL;
    case EQ_EXPR: return gim::OP_EQUAL;
    case NE_EXPR: return gim::OP_NOT_EQUAL;
    case UNLT_EXPR: return gim::OP_U_LESS;
    case UNLE_EXPR: return gim::OP_U_LESS_EQUAL;
    case UNGT_EXPR: return gim::OP_U_GREATER;
    case UNGE_EXPR: return gim::OP_U_GREATER_EQUAL;
    case UNEQ_EXPR: return gim::OP_U_EQUAL;
    case LTGT_EXPR: return gim::OP_LESS_GREATER;
    case UNORDERED_EXPR: return gim::OP_UNORDERED;
    case ORDERED_EXPR: return gim::OP_ORDERED;
    case COND_EXPR:
    case VEC_COND_EXPR: return gim::OP_SELECT;
    default: return gim::OP_OPAQUE;
    }
}

// The type of the offset says what the access may alias.
bool is_untyped(tree t)
{
    if (TREE_CODE(t) != MEM_REF && TREE_CODE(t) != TARGET_MEM_REF)
        return false;
    tree own = TREE_TYPE(t);
    tree pointer = TREE_TYPE(TREE_OPERAND(t, 1));
    tree aliased = TREE_TYPE(pointer);
    return TYPE_REF_CAN_ALIAS_ALL(pointer) || TYPE_ALIGN(own) < TYPE_ALIGN(TYPE_MAIN_VARIANT(own)) ||
           (!AGGREGATE_TYPE_P(aliased) && !types_compatible_p(own, aliased));
}

} // namespace

id exporter::opaque(const char *why, id type, const ids &operands)
{
    return out.node(gim::OP_OPAQUE, type, out.string(why), operands);
}

id exporter::operation(tree_code code, tree result_type, const ids &operands)
{
    gim::gim_op op = op_of(code);
    return op == gim::OP_OPAQUE ? opaque(get_tree_code_name(code), type(result_type), operands)
                                : out.node(op, type(result_type), 0, operands);
}

id exporter::integer(tree t)
{
    widest_int value = wi::to_widest(t);
    if (TYPE_PRECISION(TREE_TYPE(t)) <= 64 || wi::fits_shwi_p(value))
        return out.integer(type(TREE_TYPE(t)), value.to_shwi());
    id half = type(uint64_type_node);
    return out.node(gim::OP_WIDE_INTEGER, type(TREE_TYPE(t)), 0,
                    {out.integer(half, value.elt(0)), out.integer(half, value.elt(1))});
}

id exporter::aggregate(tree t)
{
    ids elements;
    unsigned i = 0;
    tree index = nullptr;
    tree value = nullptr;
    FOR_EACH_CONSTRUCTOR_ELT(CONSTRUCTOR_ELTS(t), i, index, value)
    {
        if (!value)
            continue;
#if BUILDING_GCC_MAJOR >= 15
        // A long run of bytes is packed into one value.
        if (TREE_CODE(value) == RAW_DATA_CST) {
            for (int at = 0; at < RAW_DATA_LENGTH(value); at++) {
                ids byte = {integer(build_int_cst(TREE_TYPE(value), RAW_DATA_UCHAR_ELT(value, at)))};
                if (index)
                    byte.push_back(out.integer(type(TREE_TYPE(index)), int_cst_value(index) + at));
                elements.push_back(out.node(gim::OP_ELEMENT, 0, 0, byte));
            }
            continue;
        }
#endif
        ids operands = {expression(value)};
        bool is_field = index && TREE_CODE(index) == FIELD_DECL;
        if (index && TREE_CODE(index) == RANGE_EXPR)
            operands.insert(operands.end(),
                            {expression(TREE_OPERAND(index, 0)), expression(TREE_OPERAND(index, 1))});
        else if (index && !is_field)
            operands.push_back(expression(index));
        elements.push_back(out.node(gim::OP_ELEMENT, 0, is_field ? field(index) : 0, operands));
    }
    return out.node(gim::OP_AGGREGATE, type(TREE_TYPE(t)), 0, elements);
}

// Of a TARGET_MEM_REF, less its constant offset, or of an ARRAY_REF whose elements have a variable size.
id exporter::indexed_address(tree t)
{
    id size = type(sizetype);
    id pointer = type(ptr_type_node);
    auto bytes = [&](tree value) {
        id node = expression(value);
        return TREE_TYPE(value) == sizetype ? node : out.node(gim::OP_CONVERT, size, 0, {node});
    };
    auto times = [&](id a, id b) { return out.node(gim::OP_MULTIPLY, size, 0, {a, b}); };
    id address = expression(TREE_OPERAND(t, 0));
    if (TREE_CODE(t) == ARRAY_REF) {
        id index =
            out.node(gim::OP_SUBTRACT, size, 0, {bytes(TREE_OPERAND(t, 1)), bytes(array_ref_low_bound(t))});
        id element = times(bytes(TREE_OPERAND(t, 3)), out.integer(size, TYPE_ALIGN_UNIT(TREE_TYPE(t))));
        return out.node(gim::OP_POINTER_ADD, pointer, 0,
                        {out.node(gim::OP_ADDRESS, pointer, 0, {address}), times(index, element)});
    }
    if (TMR_INDEX2(t))
        address = out.node(gim::OP_POINTER_ADD, pointer, 0, {address, bytes(TMR_INDEX2(t))});
    if (TMR_INDEX(t))
        address = out.node(
            gim::OP_POINTER_ADD, pointer, 0,
            {address, TMR_STEP(t) ? times(bytes(TMR_INDEX(t)), bytes(TMR_STEP(t))) : bytes(TMR_INDEX(t))});
    return address;
}

id exporter::expression(tree t)
{
    if (!t)
        return 0;
    id result_type = t == error_mark_node ? 0 : type(TREE_TYPE(t));
    auto operand = [&](int i) { return expression(TREE_OPERAND(t, i)); };
    auto offset = [&](int64_t bytes) { return out.integer(type(ptrdiff_type_node), bytes); };
    auto access = [&](gim::gim_op op, id ref, const ids &operands) {
        id node = out.node(op, result_type, ref, operands);
        out.nodes[node].flags = static_cast<uint16_t>(flag_if(TREE_THIS_VOLATILE(t), gim::NODE_IS_VOLATILE) |
                                                      flag_if(is_untyped(t), gim::NODE_IS_UNTYPED));
        return node;
    };
    switch (TREE_CODE(t)) {
    case SSA_NAME: return decl_node(temporary(t));
    case VAR_DECL:
    case PARM_DECL:
    case RESULT_DECL:
    case CONST_DECL:
    case LABEL_DECL:
    case FUNCTION_DECL: return decl_node(decl(t));
    case INTEGER_CST: return integer(t);
    case REAL_CST: {
        char text[96];
        real_to_hexadecimal(text, TREE_REAL_CST_PTR(t), sizeof text, 0, 1);
        return out.node(gim::OP_REAL, result_type, out.string(text));
    }
    case STRING_CST:
        return out.node(gim::OP_STRING, result_type,
                        out.string(TREE_STRING_POINTER(t), static_cast<size_t>(TREE_STRING_LENGTH(t))),
                        {offset(TREE_STRING_LENGTH(t))});
    case COMPLEX_CST:
        return out.node(gim::OP_COMPLEX, result_type, 0,
                        {expression(TREE_REALPART(t)), expression(TREE_IMAGPART(t))});
    case VECTOR_CST: {
        ids lanes;
        for (unsigned i = 0; i < VECTOR_CST_NELTS(t).to_constant(); i++)
            lanes.push_back(out.node(gim::OP_ELEMENT, 0, 0, {expression(VECTOR_CST_ELT(t, i))}));
        return out.node(gim::OP_AGGREGATE, result_type, 0, lanes);
    }
    case CONSTRUCTOR: return aggregate(t);
    case COMPONENT_REF: return access(gim::OP_FIELD, field(TREE_OPERAND(t, 1)), {operand(0)});
    case ARRAY_REF:
        // The type's size is in variables that optimisation removes.
        if (out.header.stage && current && current->cfg && TREE_OPERAND(t, 3))
            return access(gim::OP_MEMORY, 0, {indexed_address(t), offset(0)});
        return access(gim::OP_INDEX, 0, {operand(0), operand(1)});
    case TARGET_MEM_REF:
        return access(gim::OP_MEMORY, 0, {indexed_address(t), offset(int_cst_value(TMR_OFFSET(t)))});
    case INDIRECT_REF: return access(gim::OP_MEMORY, 0, {operand(0), offset(0)});
    case MEM_REF: return access(gim::OP_MEMORY, 0, {operand(0), offset(int_cst_value(TREE_OPERAND(t, 1)))});
    case OBJ_TYPE_REF:
        return out.node(gim::OP_VIRTUAL, result_type,
                        virtual_method_call_p(t, true) ? type(obj_type_ref_class(t, true)) : 0,
                        {operand(0), operand(1), operand(2)});
    case SAVE_EXPR:
    case NON_LVALUE_EXPR:
    case WITH_SIZE_EXPR: return operand(0);
    default:
        ids operands;
        if (op_of(TREE_CODE(t)) != gim::OP_OPAQUE)
            for (int i = 0; i < TREE_OPERAND_LENGTH(t); i++)
                operands.push_back(TREE_OPERAND(t, i) ? operand(i) : opaque("missing operand", 0));
        return operation(TREE_CODE(t), t == error_mark_node ? nullptr : TREE_TYPE(t), operands);
    }
}
