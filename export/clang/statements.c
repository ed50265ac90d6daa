/* Statements to a flat list with labels. */
#include "exporter.h"
#include "spelling.h"

static void lower_statement(struct exporter *ex, CXCursor statement);

static void lower_variable(struct exporter *ex, CXCursor variable)
{
    decl_id decl = decl_export(ex, variable);
    if (ex->out.decls.items[decl].kind != DECL_LOCAL)
        return;
    node_id node = decl_node(ex, decl);
    CXCursor initialiser = clang_Cursor_getVarDeclInitializer(variable);
    if (!clang_Cursor_isNull(initialiser)) {
        emit_assign(ex, variable, node, lower_initialiser(ex, initialiser, value_type(ex, node)));
    } else if (clang_getCursorType(variable).kind == CXType_VariableArray) {
        cursor_vec bounds = cursor_children(variable);
        VEC_EACH (bound, &bounds)
            if (clang_isExpression(bound->kind))
                lower_effects(ex, *bound);
        vec_free(&bounds);
    }
    struct attributes attributes = {0};
    attributes_add(ex, &attributes, variable);
    if (attributes.has_cleanup) {
        decl_add_flags(ex, decl, DECL_IS_ADDRESSED);
        emit_opaque(ex, variable, "cleanup attribute", NULL);
    }
}

static void lower_children(struct exporter *ex, CXCursor parent)
{
    cursor_vec children = cursor_children(parent);
    VEC_EACH (child, &children) {
        if (child->kind == CXCursor_VarDecl)
            lower_variable(ex, *child);
        else if (clang_isStatement(child->kind) || clang_isExpression(child->kind))
            lower_statement(ex, *child);
    }
    vec_free(&children);
}

/* An arm that a constant condition rules out is left out, unless a jump can reach it. */
static void lower_if(struct exporter *ex, CXCursor statement)
{
    uint32_t end = label_new(ex);
    while (statement.kind == CXCursor_IfStmt) {
        struct few_children parts = cursor_operands(statement);
        bool has_else = parts.count == 3;
        uint32_t then_label = label_new(ex);
        uint32_t else_label = has_else ? label_new(ex) : end;
        enum outcome outcome = lower_condition(ex, parts.at[0], then_label, else_label);
        if (outcome != OUTCOME_FALSE || cursor_holds_label(parts.at[1])) {
            if (outcome == OUTCOME_FALSE)
                emit_goto(ex, statement, else_label);
            emit_label(ex, then_label);
            lower_statement(ex, parts.at[1]);
            if (has_else)
                emit_goto(ex, statement, end);
        }
        if (!has_else || (outcome == OUTCOME_TRUE && !cursor_holds_label(parts.last))) {
            emit_label(ex, end);
            return;
        }
        emit_label(ex, else_label);
        statement = parts.last;
    }
    lower_statement(ex, statement);
    emit_label(ex, end);
}

static void lower_loop_body(struct exporter *ex, CXCursor body, uint32_t break_label, uint32_t continue_label)
{
    struct body outer = ex->body;
    ex->body.break_label = break_label;
    ex->body.continue_label = continue_label;
    lower_statement(ex, body);
    ex->body.break_label = outer.break_label;
    ex->body.continue_label = outer.continue_label;
}

/* The test and the step may be null. */
static void lower_loop(struct exporter *ex, CXCursor loop, CXCursor test, CXCursor step, CXCursor body)
{
    uint32_t top = label_new(ex);
    uint32_t inside = label_new(ex);
    uint32_t next = label_new(ex);
    uint32_t end = label_new(ex);
    emit_label(ex, top);
    if (!clang_Cursor_isNull(test) && lower_condition(ex, test, inside, end) == OUTCOME_FALSE)
        emit_goto(ex, loop, end);
    emit_label(ex, inside);
    lower_loop_body(ex, body, end, next);
    emit_label(ex, next);
    if (!clang_Cursor_isNull(step))
        lower_effects(ex, step);
    emit_goto(ex, loop, top);
    emit_label(ex, end);
}

static void lower_while(struct exporter *ex, CXCursor loop)
{
    struct few_children parts = cursor_operands(loop);
    lower_loop(ex, loop, parts.at[0], clang_getNullCursor(), parts.last);
}

static void lower_do(struct exporter *ex, CXCursor loop)
{
    struct few_children parts = cursor_operands(loop);
    uint32_t top = label_new(ex);
    uint32_t next = label_new(ex);
    uint32_t end = label_new(ex);
    emit_label(ex, top);
    lower_loop_body(ex, parts.at[0], end, next);
    emit_label(ex, next);
    if (lower_condition(ex, parts.last, top, end) == OUTCOME_TRUE)
        emit_goto(ex, loop, top);
    emit_label(ex, end);
}

/* libclang lists only the clauses that are there, and not which they are. */
static bool find_clauses(CXCursor loop, uint32_t count, bool is_present[FOR_CLAUSE_COUNT])
{
    if (count != 0 && count != FOR_CLAUSE_COUNT)
        return spelling_for_clauses(loop, is_present) &&
               (uint32_t)(is_present[FOR_START] + is_present[FOR_TEST] + is_present[FOR_STEP]) == count;
    is_present[FOR_START] = is_present[FOR_TEST] = is_present[FOR_STEP] = count != 0;
    return true;
}

/* Runs every clause before each round, and may leave after any: that covers what each of them could be. */
static void lower_obscure_for(struct exporter *ex, CXCursor loop, const struct few_children *parts)
{
    uint32_t top = label_new(ex);
    uint32_t end = label_new(ex);
    emit_label(ex, top);
    for (uint32_t i = 0; i + 1 < parts->count; i++)
        lower_statement(ex, parts->at[i]);
    uint32_t inside = label_new(ex);
    emit_if(ex, loop, value_tested(ex, value_opaque(ex, ex->int_type, "`for` whose clauses macros hide")),
            inside, end);
    emit_label(ex, inside);
    lower_loop_body(ex, parts->last, end, top);
    emit_goto(ex, loop, top);
    emit_label(ex, end);
}

static void lower_for(struct exporter *ex, CXCursor loop)
{
    struct few_children parts = cursor_operands(loop);
    bool is_present[FOR_CLAUSE_COUNT];
    if (!find_clauses(loop, parts.count - 1, is_present)) {
        lower_obscure_for(ex, loop, &parts);
        return;
    }
    CXCursor clauses[FOR_CLAUSE_COUNT];
    for (uint32_t clause = 0, next = 0; clause < FOR_CLAUSE_COUNT; clause++)
        clauses[clause] = is_present[clause] ? parts.at[next++] : clang_getNullCursor();
    if (is_present[FOR_START])
        lower_statement(ex, clauses[FOR_START]);
    lower_loop(ex, loop, clauses[FOR_TEST], clauses[FOR_STEP], parts.last);
}

static void lower_switch(struct exporter *ex, CXCursor statement)
{
    struct few_children parts = cursor_operands(statement);
    uint32_t value = lower_value(ex, parts.at[0]);
    uint32_t end = label_new(ex);
    struct switch_targets targets = {.default_label = end};
    vec_push(&targets.cases, value);
    vec_push(&targets.cases, 0); /* for the default */
    /* The cases are known only after the body, so the SWITCH's slot is filled then. */
    uint32_t slot = ex->body.statements.count;
    vec_push(&ex->body.statements, 0);

    struct switch_targets *outer = ex->body.targets;
    ex->body.targets = &targets;
    lower_loop_body(ex, parts.last, end, ex->body.continue_label);
    ex->body.targets = outer;

    targets.cases.items[1] = label_target(ex, targets.default_label);
    emit(ex, statement, tables_node(&ex->out, OP_SWITCH, 0, 0, targets.cases.items, targets.cases.count));
    node_id node = vec_pop(&ex->body.statements);
    ex->body.statements.items[slot] = node;
    vec_free(&targets.cases);
    emit_label(ex, end);
}

static uint32_t case_label(struct exporter *ex, CXCursor statement, const struct few_children *parts)
{
    struct switch_targets *targets = ex->body.targets;
    uint32_t label = label_new(ex);
    if (statement.kind == CXCursor_DefaultStmt) {
        targets->default_label = label;
        return label;
    }
    uint32_t bounds[2];
    uint32_t count = parts->count > 2 ? 2 : 1;
    for (uint32_t i = 0; i < count; i++)
        bounds[i] = lower_folded(ex, parts->at[i]);
    vec_push(&targets->cases, tables_node(&ex->out, OP_TARGET, 0, label, bounds, count));
    return label;
}

/* Returns the statement that the labels are on. Clang nests a list of them, each inside the last. */
static CXCursor lower_labels(struct exporter *ex, CXCursor statement)
{
    while (statement.kind == CXCursor_LabelStmt || statement.kind == CXCursor_CaseStmt ||
           statement.kind == CXCursor_DefaultStmt) {
        struct few_children parts = cursor_operands(statement);
        emit_label(ex, statement.kind == CXCursor_LabelStmt ? decl_label(ex, statement)
                                                            : case_label(ex, statement, &parts));
        statement = parts.last;
    }
    return statement;
}

static void lower_return(struct exporter *ex, CXCursor statement)
{
    struct few_children parts = cursor_operands(statement);
    uint32_t value = 0;
    if (parts.count && type_behind(ex, ex->body.result_type).kind == TYPE_VOID)
        lower_effects(ex, parts.last);
    else if (parts.count)
        value = value_converted(ex, lower_value(ex, parts.last), ex->body.result_type);
    emit(ex, statement, tables_node(&ex->out, OP_RETURN, 0, 0, &value, value != 0));
}

static void lower_computed_goto(struct exporter *ex, CXCursor statement)
{
    uint32_t address = lower_value(ex, cursor_operands(statement).last);
    emit(ex, statement, tables_node(&ex->out, OP_GOTO_ADDRESS, 0, 0, OPERANDS(address)));
}

/* The constraints are not exposed, so any operand that is storage and is not loaded may be an output. */
static void lower_asm(struct exporter *ex, CXCursor statement)
{
    id_vec targets = {0};
    cursor_vec operands = cursor_children(statement);
    VEC_EACH (operand, &operands) {
        if (operand->kind == CXCursor_AddrLabelExpr) {
            vec_push(&targets,
                     label_target(ex, decl_label(ex, cursor_child_of_kind(*operand, CXCursor_LabelRef))));
        } else if (clang_isExpression(operand->kind)) {
            uint32_t value = lower_value(ex, *operand);
            struct gim_node node = tables_node_at(&ex->out, value);
            bool is_storage = node.op == OP_FIELD || node.op == OP_INDEX || node.op == OP_MEMORY ||
                              (node.op == OP_DECL && ex->out.decls.items[node.ref].kind != DECL_TEMPORARY);
            if (is_storage && operand->kind != CXCursor_UnexposedExpr)
                emit_assign(ex, statement, value, value_opaque(ex, node.type, "output of asm"));
        }
    }
    emit_opaque(ex, statement, "asm", &targets);
    vec_free(&operands);
    vec_free(&targets);
}

/* Clang lets a statement expression in a loop's own clauses leave that loop; GCC takes the enclosing one. */
static void lower_leave(struct exporter *ex, CXCursor statement, uint32_t label)
{
    if (label)
        emit_goto(ex, statement, label);
    else
        emit_opaque(ex, statement, "jump out of a loop's clause", NULL);
}

static void lower_statement(struct exporter *ex, CXCursor statement)
{
    nesting_enter(ex, statement);
    statement = lower_labels(ex, statement);
    switch (statement.kind) {
    case CXCursor_NullStmt: break;
    case CXCursor_CompoundStmt:
    case CXCursor_DeclStmt:
    case CXCursor_UnexposedStmt: lower_children(ex, statement); break; /* the last has attributes */
    case CXCursor_IfStmt: lower_if(ex, statement); break;
    case CXCursor_WhileStmt: lower_while(ex, statement); break;
    case CXCursor_DoStmt: lower_do(ex, statement); break;
    case CXCursor_ForStmt: lower_for(ex, statement); break;
    case CXCursor_SwitchStmt: lower_switch(ex, statement); break;
    case CXCursor_BreakStmt: lower_leave(ex, statement, ex->body.break_label); break;
    case CXCursor_ContinueStmt: lower_leave(ex, statement, ex->body.continue_label); break;
    case CXCursor_GotoStmt:
        emit_goto(ex, statement, decl_label(ex, cursor_child_of_kind(statement, CXCursor_LabelRef)));
        break;
    case CXCursor_IndirectGotoStmt: lower_computed_goto(ex, statement); break;
    case CXCursor_ReturnStmt: lower_return(ex, statement); break;
    case CXCursor_GCCAsmStmt: lower_asm(ex, statement); break;
    default:
        if (clang_isExpression(statement.kind)) {
            lower_effects(ex, statement);
        } else {
            g_autofree char *kind = string_taken(clang_getCursorKindSpelling(statement.kind));
            emit_opaque(ex, statement, kind, NULL);
        }
    }
    nesting_leave(ex);
}

uint32_t lower_statement_expression(struct exporter *ex, CXCursor expression, bool is_used)
{
    cursor_vec statements = cursor_children(cursor_operands(expression).last);
    while (statements.count && vec_last(&statements).kind == CXCursor_NullStmt)
        statements.count--;
    uint32_t value = 0;
    for (uint32_t i = 0; i < statements.count; i++) {
        CXCursor statement = lower_labels(ex, statements.items[i]);
        if (i + 1 == statements.count && clang_isExpression(statement.kind))
            value = lower_expression(ex, statement, is_used);
        else
            lower_statement(ex, statement);
    }
    vec_free(&statements);
    return value;
}

static uint32_t list_taken(struct exporter *ex, id_vec *items)
{
    uint32_t list = tables_node(&ex->out, OP_LIST, 0, 0, items->items, items->count);
    vec_free(items);
    return list;
}

uint32_t lower_function(struct exporter *ex, decl_id decl, CXCursor definition)
{
    ex->body =
        (struct body){.decl = decl, .result_type = type_behind(ex, ex->out.decls.items[decl].type).target};
    id_vec parameters = {0};
    int count = clang_Cursor_getNumArguments(definition);
    for (int i = 0; i < count; i++)
        vec_push(&parameters,
                 decl_node(ex, decl_export(ex, clang_Cursor_getArgument(definition, (unsigned)i))));
    CXCursor block = cursor_operands(definition).last;
    lower_statement(ex, block);
    if (!ex->body.statements.count ||
        tables_node_at(&ex->out, vec_last(&ex->body.statements)).op != OP_RETURN)
        emit(ex, block, tables_node(&ex->out, OP_RETURN, 0, 0, NULL, 0));
    uint32_t parameter_list = list_taken(ex, &parameters);
    uint32_t local_list = list_taken(ex, &ex->body.locals);
    uint32_t statement_list = list_taken(ex, &ex->body.statements);
    return tables_node(&ex->out, OP_FUNCTION, 0, 0, OPERANDS(parameter_list, local_list, statement_list));
}
