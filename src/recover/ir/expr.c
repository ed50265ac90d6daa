#include "recover/ir/ir.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static bool is_pure_callee(const struct routine *routine, const struct expr *callee)
{
    if (callee->op == OP_INTERNAL)
        return true;
    const struct variable *function = callee->op == OP_ADDRESS ? expr_root(callee) : NULL;
    if (!function || function->storage != STORAGE_FUNCTION)
        return false;
    /* What the compiler inferred about the user's own functions, another compiler may not. */
    const struct gim_decl *decl = &routine->unit->decls[function->decl];
    return (decl->flags & DECL_IS_PURE) && ((decl->flags & DECL_IS_BUILTIN) || function->name[0] == '_');
}

struct expr *expr_new(struct routine *routine, unsigned op, struct value_type type, uint32_t count,
                      struct expr *const *operands)
{
    struct expr *expr = arena_new(&routine->arena, struct expr, 1);
    expr->op = op;
    expr->type = type;
    expr->count = count;
    expr->operands =
        count ? arena_copy(&routine->arena, (const void *)operands, count * sizeof *operands) : NULL;
    for (uint32_t i = 0; i < count; i++)
        expr->has_call |= operands[i] && operands[i]->has_call;
    expr->has_call |= op == OP_CALL && !is_pure_callee(routine, operands[0]);
    return expr;
}

struct expr *expr_rebuild(struct routine *routine, const struct expr *expr, struct expr *const *operands)
{
    struct expr *copy = expr_new(routine, expr->op, expr->type, expr->count, operands);
    copy->variable = expr->variable;
    copy->integer = expr->integer;
    copy->text = expr->text;
    copy->block = expr->block;
    copy->order = expr->order;
    copy->is_raised = expr->is_raised;
    copy->flags = expr->flags;
    copy->signature = expr->signature;
    copy->has_effect = expr->has_effect;
    copy->has_call |= expr->has_effect;
    return copy;
}

struct expr *expr_integer(struct routine *routine, struct value_type type, int64_t value)
{
    struct expr *expr = expr_new(routine, OP_INTEGER, type, 0, NULL);
    expr->integer = value;
    return expr;
}

struct expr *expr_real(struct routine *routine, struct value_type type, long double value)
{
    struct expr *expr = expr_new(routine, OP_REAL, type, 0, NULL);
    long double rounded = type.bytes == 4 ? (float)value : type.bytes == 8 ? (double)value : value;
    expr->text = arena_printf(&routine->arena, "%La", rounded);
    return expr;
}

long double expr_real_value(const struct expr *expr)
{
    /* GCC writes a NaN as +QNaN or +SNaN, which strtold does not know. */
    return strtold(!strstr(expr->text, "NaN") ? expr->text : *expr->text == '-' ? "-nan" : "nan", NULL);
}

struct expr *expr_variable(struct routine *routine, struct variable *variable)
{
    struct expr *expr = expr_new(routine, OP_DECL, variable->type, 0, NULL);
    expr->variable = variable;
    return expr;
}

struct expr *expr_text(struct routine *routine, unsigned op, const char *text, struct expr *operand)
{
    struct expr *expr =
        expr_new(routine, op, operand ? operand->type : (struct value_type){0}, operand != NULL, &operand);
    expr->text = arena_string(&routine->arena, text);
    return expr;
}

/* OP_NONE if there is no exact opposite. */
static unsigned opposite(const struct expr *comparison)
{
    static const unsigned pairs[][2] = {
        {OP_EQUAL, OP_NOT_EQUAL}, {OP_LESS, OP_GREATER_EQUAL}, {OP_GREATER, OP_LESS_EQUAL}};
    bool is_ordered = comparison->count == 2 && comparison->operands[0]->type.kind != VALUE_REAL &&
                      comparison->operands[1]->type.kind != VALUE_REAL;
    for (size_t i = 0; i < (is_ordered ? G_N_ELEMENTS(pairs) : 1); i++)
        if (comparison->op == pairs[i][0] || comparison->op == pairs[i][1])
            return pairs[i][comparison->op == pairs[i][0]];
    return OP_NONE;
}

/* Whether the opposite needs no new NOT. */
static bool negates_cleanly(const struct expr *condition, unsigned depth)
{
    if (condition->op == EXPR_AND || condition->op == EXPR_OR)
        return depth < 8 && negates_cleanly(condition->operands[0], depth + 1) &&
               negates_cleanly(condition->operands[1], depth + 1);
    return condition->op == OP_NOT || opposite(condition) != OP_NONE;
}

struct expr *expr_negate(struct routine *routine, struct expr *condition)
{
    if (condition->op == OP_NOT)
        return condition->operands[0];
    struct expr *result;
    if (condition->op == OP_INTEGER)
        result = expr_integer(routine, condition->type, !condition->integer);
    else if (!negates_cleanly(condition, 0))
        result = EXPR(routine, OP_NOT, condition->type, condition);
    else if (opposite(condition) != OP_NONE)
        result = expr_new(routine, opposite(condition), condition->type, 2, condition->operands);
    else
        result =
            EXPR(routine, condition->op == EXPR_AND ? EXPR_OR : EXPR_AND, condition->type,
                 expr_negate(routine, condition->operands[0]), expr_negate(routine, condition->operands[1]));
    result->is_raised = condition->is_raised;
    return result;
}

static struct expr *map_node(struct routine *routine, struct expr *expr, uint32_t visit,
                             struct expr *(*rewrite)(void *, struct expr *), void *context)
{
    if (!expr)
        return NULL;
    if (expr->visit == visit)
        return expr->memo;
    struct expr **operands = NULL;
    for (uint32_t i = 0; i < expr->count; i++) {
        struct expr *operand = map_node(routine, expr->operands[i], visit, rewrite, context);
        if (operand != expr->operands[i] && !operands)
            operands = g_memdup2((const void *)expr->operands, expr->count * sizeof *operands);
        if (operands)
            operands[i] = operand;
    }
    expr->memo = rewrite(context, operands ? expr_rebuild(routine, expr, operands) : expr);
    expr->visit = visit;
    g_free((void *)operands);
    return expr->memo;
}

struct expr *expr_map(struct routine *routine, struct expr *expr,
                      struct expr *(*rewrite)(void *context, struct expr *), void *context)
{
    uint32_t visit = routine_new_visit(routine);
    struct expr *result = map_node(routine, expr, visit, rewrite, context);
    assert(routine->visits == visit); /* `rewrite` started no walk of its own */
    return result;
}

struct expr *expr_peek(struct expr *expr)
{
    /* The bound ends a temporary that is defined as itself. */
    for (unsigned hops = 0; hops < 64 && expr->op == OP_DECL && !expr->is_raised; hops++) {
        const struct variable *variable = expr->variable;
        if (!variable->is_temporary || variable->is_kept || variable->definitions != 1 ||
            variable->definition->kind != STATEMENT_ASSIGN)
            break;
        expr = variable->definition->value;
    }
    return expr;
}

struct expr *expr_peek_bare(struct expr *expr)
{
    for (unsigned hops = 0; hops < 64; hops++) {
        expr = expr_peek(expr);
        if (expr->op != OP_CONVERT)
            break;
        struct value_type from = expr->operands[0]->type;
        if (!(value_is_integral(expr->type) && value_is_integral(from)) &&
            !(expr->type.kind == VALUE_POINTER && from.kind == VALUE_POINTER))
            break;
        expr = expr->operands[0];
    }
    return expr;
}

static bool same_within(struct expr *a, struct expr *b, unsigned *budget)
{
    if (!a || !b || a == b)
        return a == b;
    a = expr_peek(a);
    b = expr_peek(b);
    if (a == b)
        return true;
    if (*budget == 0 || a->op != b->op || a->count != b->count || a->variable != b->variable ||
        a->integer != b->integer || a->block != b->block || (a->op == OP_CALL && a->has_call) ||
        (a->op == OP_CONVERT && (a->type.kind != b->type.kind || a->type.bytes != b->type.bytes)))
        return false;
    --*budget;
    if (a->op == OP_STRING ? memcmp(a->text, b->text, (size_t)a->integer) != 0
                           : g_strcmp0(a->text, b->text) != 0)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (!same_within(a->operands[i], b->operands[i], budget))
            return false;
    return true;
}

bool expr_same(struct expr *a, struct expr *b)
{
    unsigned budget = 1000;
    return same_within(a, b, &budget);
}

bool expr_is_integer(const struct expr *expr, int64_t value)
{
    return expr && expr->op == OP_INTEGER && expr->integer == value;
}

bool expr_mentions(const struct expr *expr, const struct variable *variable)
{
    if (!expr)
        return false;
    for (uint32_t i = 0; i < expr->count; i++)
        if (expr_mentions(expr->operands[i], variable))
            return true;
    return expr->variable == variable;
}

const char *expr_callee(const struct expr *expr)
{
    if (!expr || expr->op != OP_CALL)
        return "";
    const struct variable *function = expr_root(expr->operands[0]);
    return function && function->storage == STORAGE_FUNCTION ? function->name : "";
}

struct variable *expr_root(const struct expr *expr)
{
    while (expr->op == OP_ADDRESS || expr->op == OP_CONVERT || expr->op == OP_POINTER_ADD ||
           expr->op == EXPR_TEXT || expr->op == EXPR_ELEMENT || expr->op == EXPR_SUBSTRING ||
           (expr->op < GIM_OP_COUNT && op_table[expr->op].role == ROLE_STORAGE))
        expr = expr->operands[0];
    return expr->variable;
}
