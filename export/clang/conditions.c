/* Conditions, and the operators that choose what to evaluate, as jumps. */
#include "exporter.h"

/* A conversion that cannot turn a number into zero, or zero into another. */
static bool keeps_truth(struct exporter *ex, CXCursor cast, CXCursor operand)
{
    struct gim_type to = type_behind(ex, result_type(ex, cast));
    struct gim_type from = type_behind(ex, result_type(ex, operand));
    return to.kind == TYPE_INTEGER && from.kind == TYPE_INTEGER && to.bits >= from.bits;
}

static enum outcome test_value(struct exporter *ex, CXCursor condition, uint32_t value, uint32_t then_label,
                               uint32_t else_label)
{
    int64_t number;
    if (value_is_zero(ex, value))
        return OUTCOME_FALSE;
    if (ex->out.facts.items[value].is_constant && cursor_integer(condition, &number))
        return number ? OUTCOME_TRUE : OUTCOME_FALSE;
    emit_if(ex, condition, value_tested(ex, value), then_label, else_label);
    return OUTCOME_JUMPED;
}

static enum outcome lower_short_circuit(struct exporter *ex, CXCursor condition, bool is_and,
                                        uint32_t then_label, uint32_t else_label)
{
    struct few_children operands = cursor_operands(condition);
    uint32_t second = label_new(ex);
    enum outcome first =
        lower_condition(ex, operands.at[0], is_and ? second : then_label, is_and ? else_label : second);
    if (first == (is_and ? OUTCOME_FALSE : OUTCOME_TRUE))
        return first;
    if (first != OUTCOME_JUMPED)
        return lower_condition(ex, operands.at[1], then_label, else_label);
    emit_label(ex, second);
    lower_branch(ex, operands.at[1], then_label, else_label);
    return OUTCOME_JUMPED;
}

static enum outcome lower_unwrapped_condition(struct exporter *ex, CXCursor condition, uint32_t if_true,
                                              uint32_t if_false)
{
    if (condition.kind == CXCursor_UnaryOperator &&
        clang_getCursorUnaryOperatorKind(condition) == CXUnaryOperator_LNot) {
        enum outcome inner = lower_condition(ex, cursor_operands(condition).last, if_false, if_true);
        if (inner == OUTCOME_JUMPED)
            return inner;
        return inner == OUTCOME_TRUE ? OUTCOME_FALSE : OUTCOME_TRUE;
    }
    if (condition.kind == CXCursor_BinaryOperator) {
        enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(condition);
        if (kind == CXBinaryOperator_LAnd || kind == CXBinaryOperator_LOr)
            return lower_short_circuit(ex, condition, kind == CXBinaryOperator_LAnd, if_true, if_false);
        if (kind == CXBinaryOperator_Comma) {
            struct few_children operands = cursor_operands(condition);
            lower_effects(ex, operands.at[0]);
            return lower_condition(ex, operands.at[1], if_true, if_false);
        }
    }
    if (condition.kind == CXCursor_CallExpr && call_is_hint(condition)) {
        lower_effects(ex, clang_Cursor_getArgument(condition, 1));
        return lower_condition(ex, clang_Cursor_getArgument(condition, 0), if_true, if_false);
    }
    CXCursor operand;
    if (cursor_is_implicit_cast(condition, &operand) && keeps_truth(ex, condition, operand))
        return lower_condition(ex, operand, if_true, if_false);
    return test_value(ex, condition, value_decayed(ex, lower_value(ex, condition)), if_true, if_false);
}

enum outcome lower_condition(struct exporter *ex, CXCursor condition, uint32_t then_label,
                             uint32_t else_label)
{
    nesting_enter(ex, condition);
    enum outcome outcome = lower_unwrapped_condition(ex, cursor_unwrapped(condition), then_label, else_label);
    nesting_leave(ex);
    return outcome;
}

void lower_branch(struct exporter *ex, CXCursor condition, uint32_t then_label, uint32_t else_label)
{
    enum outcome outcome = lower_condition(ex, condition, then_label, else_label);
    if (outcome != OUTCOME_JUMPED)
        emit_goto(ex, condition, outcome == OUTCOME_TRUE ? then_label : else_label);
}

uint32_t lower_logical(struct exporter *ex, CXCursor expression)
{
    if (ex->is_static)
        return lower_folded(ex, expression);
    uint32_t then_label = label_new(ex);
    uint32_t else_label = label_new(ex);
    enum outcome outcome = lower_condition(ex, expression, then_label, else_label);
    if (outcome != OUTCOME_JUMPED)
        return value_small(ex, ex->int_type, outcome == OUTCOME_TRUE);
    uint32_t result = decl_node(ex, decl_unnamed(ex, DECL_LOCAL, ex->int_type));
    uint32_t end = label_new(ex);
    emit_label(ex, then_label);
    emit_assign(ex, expression, result, value_small(ex, ex->int_type, 1));
    emit_goto(ex, expression, end);
    emit_label(ex, else_label);
    emit_assign(ex, expression, result, value_small(ex, ex->int_type, 0));
    emit_label(ex, end);
    return result;
}

/* The variable in which the arms of a choice meet; 0 if no value is wanted. */
static uint32_t choice_result(struct exporter *ex, CXCursor choice, bool is_used)
{
    uint32_t type = result_type(ex, choice);
    return is_used && type_behind(ex, type).kind != TYPE_VOID
               ? decl_node(ex, decl_unnamed(ex, DECL_LOCAL, type))
               : 0;
}

static void lower_arm(struct exporter *ex, CXCursor arm, uint32_t result)
{
    if (result)
        emit_assign(ex, arm, result, lower_value(ex, arm));
    else
        lower_effects(ex, arm);
}

static uint32_t lower_static_conditional(struct exporter *ex, CXCursor expression, CXCursor condition,
                                         CXCursor then_arm, CXCursor else_arm)
{
    int64_t number;
    if (cursor_integer(condition, &number))
        return lower_value(ex, number ? then_arm : else_arm);
    uint32_t test = value_tested(ex, lower_value(ex, condition));
    uint32_t then_value = lower_value(ex, then_arm);
    uint32_t else_value = lower_value(ex, else_arm);
    return tables_node(&ex->out, OP_SELECT, result_type(ex, expression), 0,
                       OPERANDS(test, then_value, else_value));
}

uint32_t lower_conditional(struct exporter *ex, CXCursor expression, bool is_used)
{
    struct few_children operands = cursor_operands(expression);
    CXCursor condition = operands.at[0];
    bool has_middle = expression.kind == CXCursor_ConditionalOperator;
    if (ex->is_static)
        return lower_static_conditional(ex, expression, condition, operands.at[operands.count - 2],
                                        operands.last);

    uint32_t then_label = label_new(ex);
    uint32_t else_label = label_new(ex);
    uint32_t tested = has_middle ? 0 : lower_value(ex, condition);
    enum outcome outcome = has_middle ? lower_condition(ex, condition, then_label, else_label)
                                      : test_value(ex, condition, tested, then_label, else_label);
    if (outcome == OUTCOME_FALSE)
        return lower_expression(ex, operands.last, is_used);
    if (outcome == OUTCOME_TRUE)
        return has_middle ? lower_expression(ex, operands.at[1], is_used)
                          : value_converted(ex, tested, result_type(ex, expression));

    uint32_t result = choice_result(ex, expression, is_used);
    uint32_t end = label_new(ex);
    emit_label(ex, then_label);
    if (has_middle)
        lower_arm(ex, operands.at[1], result);
    else if (result)
        emit_assign(ex, condition, result, tested);
    emit_goto(ex, expression, end);
    emit_label(ex, else_label);
    lower_arm(ex, operands.last, result);
    emit_label(ex, end);
    return result;
}

static uint32_t lower_any_of(struct exporter *ex, CXCursor expression, const cursor_vec *arms, bool is_used)
{
    uint32_t result = choice_result(ex, expression, is_used);
    uint32_t end = label_new(ex);
    for (uint32_t i = 0; i + 1 < arms->count; i++) {
        uint32_t taken = label_new(ex);
        uint32_t next = label_new(ex);
        emit_if(ex, expression, value_tested(ex, value_opaque(ex, ex->int_type, "choice of _Generic")), taken,
                next);
        emit_label(ex, taken);
        lower_arm(ex, arms->items[i], result);
        emit_goto(ex, expression, end);
        emit_label(ex, next);
    }
    lower_arm(ex, vec_last(arms), result);
    emit_label(ex, end);
    return result;
}

/* libclang does not say which association was selected, but the whole has its type and its value. */
static bool may_be_selected(CXCursor generic, CXCursor association)
{
    int64_t whole = 0;
    int64_t part = 0;
    return clang_equalTypes(clang_getCursorType(generic), clang_getCursorType(association)) &&
           cursor_integer(generic, &whole) == cursor_integer(association, &part) && whole == part;
}

uint32_t lower_generic(struct exporter *ex, CXCursor expression, bool is_used)
{
    cursor_vec children = cursor_children(expression);
    cursor_vec candidates = {0};
    for (uint32_t i = 1; i < children.count; i++)
        if (clang_isExpression(children.items[i].kind) && may_be_selected(expression, children.items[i]))
            vec_push(&candidates, children.items[i]);
    uint32_t value;
    if (candidates.count == 1)
        value = lower_expression(ex, candidates.items[0], is_used);
    else if (candidates.count == 0 || ex->is_static)
        value = lower_folded(ex, expression);
    else
        value = lower_any_of(ex, expression, &candidates, is_used);
    vec_free(&children);
    vec_free(&candidates);
    return value;
}
