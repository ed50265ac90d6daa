/* Calls, and the builtins that only look like them. */
#include "exporter.h"

static bool calls_one_of(CXCursor call, const char *const *names)
{
    CXString callee = clang_getCursorSpelling(call);
    const char *name = clang_getCString(callee);
    bool is_listed = name && g_strv_contains(names, name);
    clang_disposeString(callee);
    return is_listed;
}

bool call_is_hint(CXCursor call)
{
    static const char *const hints[] = {"__builtin_expect", "__builtin_expect_with_probability", NULL};
    return calls_one_of(call, hints);
}

static bool skips_its_arguments(CXCursor call)
{
    static const char *const queries[] = {"__builtin_constant_p", "__builtin_classify_type",
                                          "__builtin_object_size", "__builtin_dynamic_object_size", NULL};
    return calls_one_of(call, queries);
}

static uint32_t lower_callee(struct exporter *ex, CXCursor expression)
{
    uint32_t callee = lower_undecayed(ex, expression);
    if (value_kind(ex, callee) != TYPE_FUNCTION || tables_node_at(&ex->out, callee).op != OP_DECL)
        return value_decayed(ex, callee);
    /* Calling a function does not count as taking its address. */
    return tables_node(&ex->out, OP_ADDRESS, type_pointer_to(ex, value_type(ex, callee)), 0,
                       OPERANDS(callee));
}

static bool never_returns(const struct exporter *ex, uint32_t callee, uint32_t signature)
{
    if (map_get(&ex->noreturn_types, signature) != NO_ID)
        return true;
    if (tables_node_at(&ex->out, callee).op != OP_ADDRESS)
        return false;
    struct gim_node function = tables_node_at(&ex->out, tables_operand(&ex->out, callee, 0));
    return function.op == OP_DECL && (ex->out.decls.items[function.ref].flags & DECL_IS_NORETURN);
}

/* `operands` has room for the result, then holds the callee and the arguments. It is freed. */
static uint32_t emit_call(struct exporter *ex, CXCursor call, uint32_t signature, id_vec *operands,
                          bool is_used)
{
    uint32_t type = result_type(ex, call);
    if (is_used && type_behind(ex, type).kind != TYPE_VOID)
        operands->items[0] = decl_node(ex, decl_unnamed(ex, DECL_TEMPORARY, type));
    node_id node = tables_node(&ex->out, OP_CALL, signature, 0, operands->items, operands->count);
    if (never_returns(ex, operands->items[1], signature))
        ex->out.nodes.items[node].flags = NODE_IS_NORETURN;
    emit(ex, call, node);
    uint32_t result = operands->items[0];
    vec_free(operands);
    return result;
}

uint32_t lower_call(struct exporter *ex, CXCursor call, bool is_used)
{
    if (call_is_hint(call)) {
        lower_effects(ex, clang_Cursor_getArgument(call, 1));
        return lower_expression(ex, clang_Cursor_getArgument(call, 0), is_used);
    }
    if (skips_its_arguments(call))
        return lower_folded(ex, call);
    uint32_t callee = lower_callee(ex, cursor_operands(call).at[0]);
    id_vec operands = {0};
    vec_push(&operands, 0);
    vec_push(&operands, callee);
    int count = clang_Cursor_getNumArguments(call);
    for (int i = 0; i < count; i++)
        vec_push(&operands, value_decayed(ex, lower_value(ex, clang_Cursor_getArgument(call, (unsigned)i))));
    return emit_call(ex, call, type_resolve(ex, type_behind(ex, value_type(ex, callee)).target), &operands,
                     is_used);
}

/* These have no declaration, so the callee is an OPAQUE that names the builtin. */
uint32_t lower_builtin_syntax(struct exporter *ex, CXCursor expression, bool is_used)
{
    vec_push(&ex->out.types, (struct gim_type){.kind = TYPE_FUNCTION,
                                               .flags = TYPE_IS_VARIADIC,
                                               .target = result_type(ex, expression),
                                               .bits = GIM_UNKNOWN_SIZE});
    uint32_t signature = ex->out.types.count - 1;
    g_autofree char *keyword = cursor_first_token(expression);
    id_vec operands = {0};
    vec_push(&operands, 0);
    vec_push(&operands, value_opaque(ex, type_pointer_to(ex, signature), keyword));
    cursor_vec children = cursor_children(expression);
    /* Before va_arg's list come the expressions inside its type, which are not evaluated. */
    uint32_t first = g_str_equal(keyword, "__builtin_va_arg") ? children.count - 1 : 0;
    for (uint32_t i = first; i < children.count; i++)
        if (clang_isExpression(children.items[i].kind))
            vec_push(&operands, value_decayed(ex, lower_value(ex, children.items[i])));
    vec_free(&children);
    return emit_call(ex, expression, signature, &operands, is_used);
}
