#include "recover/ir/verify.h"

#include "base/dominators.h"
#include "recover/passes/ssa.h"

struct ir_check {
    struct routine *routine;
    unsigned properties;
    const struct block *block; /* the one being checked, or NULL */
    GHashTable *seen;          /* expressions and statements */
    const char *fault;
};

/* Returns `holds`, so that a check can guard those that rely on it. */
static bool require(struct ir_check *check, bool holds, const char *fault)
{
    if (!holds && !check->fault)
        check->fault =
            check->block ? arena_printf(&check->routine->arena, "B%u: %s", check->block->id, fault) : fault;
    return holds;
}

static bool owns_block(const struct routine *routine, const struct block *block)
{
    return block && block->id < routine->blocks.count && routine->blocks.items[block->id] == block;
}

static bool owns_variable(const struct routine *routine, const struct variable *variable)
{
    return variable && variable->id < routine->variables.count &&
           routine->variables.items[variable->id] == variable;
}

struct arity {
    uint32_t fewest, most;
};

static struct arity arity_of(unsigned op)
{
    switch (op) {
    case OP_STRING:
    case EXPR_WORD:
    case EXPR_FORMAT:
    case EXPR_LABEL: return (struct arity){0, 0};
    case EXPR_POSTFIX:
    case EXPR_NAMED: return (struct arity){1, 1};
    case EXPR_BOXED: return (struct arity){1, 2};
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_TEXT:
    case EXPR_CONCAT:
    case EXPR_POWER:
    case EXPR_ASSIGN:
    case EXPR_COMMA:
    case EXPR_SUBSTRING: return (struct arity){2, 2};
    case EXPR_RANGE: return (struct arity){2, 3};
    case EXPR_IMPLIED_DO: return (struct arity){4, 5};
    case OP_CALL: return (struct arity){1, GIM_MANY};
    case EXPR_ELEMENT: return (struct arity){2, GIM_MANY};
    case EXPR_INTRINSIC: return (struct arity){0, GIM_MANY};
    default: return (struct arity){op_table[op].fewest, op_table[op].most};
    }
}

static bool is_expression_op(unsigned op)
{
    if (op >= GIM_OP_COUNT)
        return op < EXPR_OP_COUNT;
    enum gim_role role = op_table[op].role;
    return op == OP_CALL || (op != OP_NONE && role != ROLE_STATEMENT && role != ROLE_REGION);
}

static bool may_lack_operand(const struct expr *expr, uint32_t index)
{
    return expr->op == EXPR_RANGE || index >= arity_of(expr->op).fewest;
}

static bool has_text(unsigned op)
{
    return op < GIM_OP_COUNT
               ? op_table[op].ref == REF_STRING
               : op == EXPR_INTRINSIC || op == EXPR_NAMED || op == EXPR_WORD || op == EXPR_FORMAT;
}

/* Only of the nodes that stages make: GIMPLE's own have the types that the input gave them. */
static bool is_well_typed(const struct expr *expr)
{
    switch (expr->op) {
    case EXPR_AND:
    case EXPR_OR: return expr->type.kind == VALUE_LOGICAL;
    case EXPR_TEXT:
    case EXPR_CONCAT: return expr->type.kind == VALUE_TEXT;
    case EXPR_SUBSTRING: return expr->type.kind == VALUE_TEXT && expr->operands[1]->op == EXPR_RANGE;
    case EXPR_IMPLIED_DO: return expr->operands[0]->op == OP_LIST;
    default: return true;
    }
}

static void check_label(struct ir_check *check, const struct expr *label)
{
    if (label->block)
        require(check, owns_block(check->routine, label->block) && label->block->is_pinned,
                "a label names a block that is not pinned");
    else if (label->is_raised)
        require(check, check->block->exit == EXIT_LABELS && label->integer < check->block->successors.count,
                "a label names a successor that is not there");
}

static void check_expr(struct ir_check *check, const struct expr *expr)
{
    if (!expr || !g_hash_table_add(check->seen, (gpointer)expr) ||
        !require(check, is_expression_op(expr->op), "a node is no expression"))
        return;
    struct arity arity = arity_of(expr->op);
    require(check, expr->count >= arity.fewest && expr->count <= arity.most,
            "a node has the wrong number of operands");
    for (uint32_t i = 0; i < expr->count && !check->fault; i++) {
        const struct expr *operand = expr->operands[i];
        require(check, operand || may_lack_operand(expr, i), "an operand is missing");
        require(check, expr->has_call || !operand || !operand->has_call, "a node hides a call below it");
        check_expr(check, operand);
    }
    if (check->fault)
        return;
    require(check, is_well_typed(expr), "a node has the wrong type");
    require(check, expr->text || !has_text(expr->op), "a node lacks its text");
    require(check, expr->op != OP_DECL || owns_variable(check->routine, expr->variable),
            "a variable is not the routine's");
    if (expr->op == EXPR_LABEL)
        check_label(check, expr);
}

static void check_tree(struct ir_check *check, const struct expr *root)
{
    require(check, !root || root->is_raised || !(check->properties & IS_RAISED), "a tree is not raised");
    check_expr(check, root);
}

static bool has_keyword_operands(const struct statement *statement)
{
    if (statement->keyword == KEYWORD_NONE || statement->keyword >= KEYWORD_COUNT)
        return false;
    const struct expr *value = statement->value;
    bool has_list = statement->keyword < KEYWORD_FIRST_OF_C;
    if (has_list && (!value || value->op != OP_LIST))
        return false;
    uint32_t count = has_list ? value->count : value != NULL;
    return count >= keyword_table[statement->keyword].fewest &&
           count <= keyword_table[statement->keyword].most;
}

static bool has_its_parts(const struct statement *statement)
{
    const struct expr *target = statement->target, *value = statement->value;
    switch (statement->kind) {
    case STATEMENT_ASSIGN: return target && value;
    case STATEMENT_CALL: return !target && value;
    case STATEMENT_COUNT: return target && value && value->op == OP_LIST && value->count == 3;
    case STATEMENT_KEYWORD: return !target && has_keyword_operands(statement);
    default: return false;
    }
}

static void check_statement(struct ir_check *check, const struct statement *statement)
{
    if (!require(check, statement->kind != STATEMENT_NONE, "a removed statement is still listed"))
        return;
    require(check, g_hash_table_add(check->seen, (gpointer)statement), "a statement is listed twice");
    require(check, has_its_parts(statement), "a statement lacks its parts, or has others");
    check_tree(check, statement->target);
    check_tree(check, statement->value);
}

static bool exit_has_its_parts(const struct block *block)
{
    uint32_t count = block->successors.count;
    switch (block->exit) {
    case EXIT_GOTO: return count == 1 && !block->condition;
    case EXIT_IF: return count == 2 && block->condition;
    case EXIT_SWITCH: return count >= 1 && block->condition && block->cases;
    case EXIT_JUMP: return block->condition;
    case EXIT_RETURN:
    case EXIT_STOP: return count == 0;
    case EXIT_COUNT:
        return count == 2 && !block->statements.count && block->statement &&
               block->statement->kind == STATEMENT_COUNT;
    case EXIT_LABELS:
        return (count >= 1 || block->always_jumps) && block->statement &&
               block->statement->kind == STATEMENT_KEYWORD;
    }
    return false;
}

static void check_block(struct ir_check *check, const struct block *block)
{
    if (!require(check, exit_has_its_parts(block), "its exit lacks its parts, or has others"))
        return;
    VEC_EACH (successor, &block->successors)
        require(check, owns_block(check->routine, *successor), "a successor is not the routine's");
    VEC_EACH (statement, &block->statements)
        check_statement(check, *statement);
    if (block->exit == EXIT_LABELS)
        check_statement(check, block->statement);
    check_tree(check, block->condition);
}

static void check_numbering(struct ir_check *check)
{
    const struct routine *routine = check->routine;
    for (uint32_t id = 0; id < routine->blocks.count; id++) {
        const struct block *block = routine->blocks.items[id];
        require(check, block->id == id, "a block's id is not its index");
        require(check, !id || routine->blocks.items[id - 1]->position <= block->position,
                "the blocks are out of order");
    }
    for (uint32_t id = 0; id < routine->variables.count; id++)
        require(check, routine->variables.items[id]->id == id, "a variable's id is not its index");
    VEC_EACH (parameter, &routine->parameters)
        require(check, owns_variable(routine, *parameter), "a parameter is not the routine's");
    require(check, routine->entries.count > 0, "there is no entry");
    VEC_EACH (entry, &routine->entries)
        require(check, owns_block(routine, *entry), "an entry is not the routine's");
}

/* routine_simplify lists them by block, and then by successor. */
static void check_predecessors(struct ir_check *check)
{
    const struct routine *routine = check->routine;
    g_autofree uint32_t *matched = g_new0(uint32_t, routine->blocks.count);
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (successor, &(*block)->successors) {
            uint32_t index = matched[(*successor)->id]++;
            check->block = *successor;
            require(check,
                    index < (*successor)->predecessors.count &&
                        (*successor)->predecessors.items[index] == *block,
                    "an edge into it is not among its predecessors");
        }
    VEC_EACH (block, &routine->blocks) {
        check->block = *block;
        require(check, matched[(*block)->id] == (*block)->predecessors.count,
                "a predecessor has no edge into it");
    }
}

static void check_counted_loop(struct ir_check *check, const struct dominators *dominators,
                               const struct block *head)
{
    uint32_t starts = 0;
    VEC_EACH (entry, &head->predecessors) {
        const struct block *source = *entry;
        bool is_start = source->statements.count && vec_last(&source->statements) == head->statement;
        starts += is_start;
        bool can_run = dominators->immediate[source->id] != NO_ID;
        require(check, is_start || !can_run || dominates(dominators, head->id, source->id),
                "a counted loop is entered without its start");
    }
    require(check, starts == 1, "a counted loop has not exactly one start");
}

/* Nothing need jump to a pinned block, and it is no way into a loop unless something does. */
static void check_paths(struct ir_check *check)
{
    const struct routine *routine = check->routine;
    uint32_t root = routine->blocks.count;
    struct adjacency edges = {0};
    VEC_EACH (entry, &routine->entries)
        adjacency_add(&edges, root, (*entry)->id);
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (successor, &(*block)->successors)
            adjacency_add(&edges, (*block)->id, (*successor)->id);
    adjacency_index(&edges, root + 1);
    struct dominators dominators;
    dominators_find(&dominators, &edges, root + 1, root);
    g_autofree bool *is_reached = g_new0(bool, root + 1);
    id_vec reached = {0};
    adjacency_postorder(&edges, root, is_reached, &reached);
    VEC_EACH (block, &routine->blocks)
        if ((*block)->is_pinned)
            adjacency_postorder(&edges, (*block)->id, is_reached, &reached);
    VEC_EACH (block, &routine->blocks) {
        check->block = *block;
        require(check, is_reached[(*block)->id], "nothing reaches it");
        if ((*block)->exit == EXIT_COUNT && dominates(&dominators, root, (*block)->id))
            check_counted_loop(check, &dominators, *block);
    }
    vec_free(&reached);
    dominators_free(&dominators);
    adjacency_free(&edges);
}

/* Puts the old counts back, stale or not, since checking must not change what the next stage does. */
static void check_counts(struct ir_check *check)
{
    struct routine *routine = check->routine;
    g_autofree struct variable *before = g_new(struct variable, routine->variables.count);
    VEC_EACH (variable, &routine->variables)
        before[(*variable)->id] = **variable;
    routine_count(routine);
    VEC_EACH (entry, &routine->variables) {
        const struct variable *now = *entry, *old = &before[now->id];
        if (check->properties & IS_COUNTED)
            require(check,
                    now->definitions == old->definitions && now->definition == old->definition &&
                        now->uses == old->uses,
                    "a variable's definitions or uses are out of date");
        if ((check->properties & IS_SSA) && variable_is_register(now) && !now->is_carrier)
            require(check, now->definitions <= 1, "a register is assigned twice");
        **entry = *old;
    }
}

const char *routine_verify(struct routine *routine, unsigned properties)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct ir_check check = {.routine = routine, .properties = properties, .seen = seen};
    check_numbering(&check);
    for (uint32_t id = 0; id < routine->blocks.count && !check.fault; id++) {
        check.block = routine->blocks.items[id];
        check_block(&check, check.block);
    }
    if (!check.fault)
        check_predecessors(&check);
    if (!check.fault)
        check_paths(&check);
    check.block = NULL;
    if (!check.fault)
        check_counts(&check);
    return check.fault;
}
