/* MAXVAL, MINVAL, MAXLOC, MINLOC, SUM and PRODUCT, which gfortran expands in line. Each expansion is a run of
 * blocks that starts by setting an accumulator, and in which only temporaries change. Those of reals have two
 * loops, because of NaNs. One with MASK= or BACK= is left as it is. */
#include "recover/fortran/arrays/sections.h"

struct array_reduction {
    struct fortran *f;
    struct bindings bindings;
    struct variable *accumulator; /* limit.N or val.N */
    struct variable *position;    /* pos.N (pos0.N in GCC 15), or NULL */
    struct nest nest;
    struct expr *element;
    unsigned operation;         /* the last that combined an element with the accumulator */
    uint32_t loose_comparisons; /* .GE. and .LE. */
    uint32_t definitions;       /* of the accumulator and the position, so far */
    uint32_t reads;             /* of the accumulator, so far */
    bool is_foreign;            /* it does something that the plain intrinsic does not */
};

static bool is_variable(const struct expr *expr, const struct variable *variable)
{
    return expr->op == OP_DECL && expr->variable == variable;
}

static uint32_t count_mentions(const struct expr *expr, const struct variable *variable)
{
    if (!expr)
        return 0;
    uint32_t count = is_variable(expr, variable);
    for (uint32_t i = 0; i < expr->count; i++)
        count += count_mentions(expr->operands[i], variable);
    return count;
}

static struct nest_loop *loop_of(struct array_reduction *reduction, const struct expr *counter)
{
    for (uint32_t i = 0; i < reduction->nest.depth; i++)
        if (is_variable(counter, reduction->nest.loops[i].counter))
            return &reduction->nest.loops[i];
    return NULL;
}

static void note_element(struct array_reduction *reduction, unsigned operation, struct expr *element)
{
    if (reduction->element && !expr_same(reduction->element, element))
        reduction->is_foreign = true;
    reduction->element = element;
    reduction->operation = operation;
    reduction->loose_comparisons += operation == OP_GREATER_EQUAL || operation == OP_LESS_EQUAL;
}

/* The only storage that may vary with the loops is the element's. */
static void read_expr(struct array_reduction *reduction, struct expr *expr)
{
    if (!expr || (reduction->element && expr_same(reduction->element, expr)))
        return;
    for (uint32_t side = 0; side < 2 && expr->count == 2; side++) {
        if (is_variable(expr->operands[side], reduction->accumulator)) {
            note_element(reduction, expr->op, expr->operands[1 - side]);
            return;
        }
    }
    struct nest_loop *loop = expr->op == OP_GREATER ? loop_of(reduction, expr->operands[0]) : NULL;
    if (loop && !loop->last)
        loop->last = expr->operands[1];
    if (expr->has_call || (expr->op == OP_INDEX && nest_varies(&reduction->nest, expr)))
        reduction->is_foreign = true;
    for (uint32_t i = 0; i < expr->count && !reduction->is_foreign; i++)
        read_expr(reduction, expr->operands[i]);
}

static void read_counter(struct array_reduction *reduction, const struct statement *statement)
{
    /* GCC 15 resumes the second loop at idx0, and has that choice in front of the first loop too. */
    bool resumes =
        statement->value->op == OP_DECL && fortran_is_temporary(statement->value->variable, "idx0");
    if (resumes || loop_of(reduction, statement->target))
        return;
    struct expr *value = bindings_apply(&reduction->bindings, statement->value);
    bool is_counted = statement->kind == STATEMENT_COUNT;
    if (reduction->nest.depth == MOST_DIMENSIONS || (is_counted && !expr_is_integer(value->operands[2], 1))) {
        reduction->is_foreign = true;
        return;
    }
    reduction->nest.loops[reduction->nest.depth++] =
        (struct nest_loop){statement->target->variable, is_counted ? value->operands[0] : value,
                           is_counted ? value->operands[1] : NULL};
}

static void read_statement(struct array_reduction *reduction, const struct statement *statement)
{
    if (statement->kind == STATEMENT_NONE)
        return;
    struct variable *variable =
        statement->target && statement->target->op == OP_DECL ? statement->target->variable : NULL;
    if (!variable || !variable->is_temporary || statement->value->has_call) {
        reduction->is_foreign = true;
        return;
    }
    if (!reduction->position &&
        (fortran_is_temporary(variable, "pos") || fortran_is_temporary(variable, "pos0")))
        reduction->position = variable;
    reduction->definitions += variable == reduction->accumulator || variable == reduction->position;
    reduction->reads += count_mentions(statement->value, reduction->accumulator);
    if (is_nest_counter(variable))
        read_counter(reduction, statement);
    else if (variable->definitions == 1 && bindings_accept(statement))
        bindings_store(&reduction->bindings, statement);
    else
        read_expr(reduction, bindings_apply(&reduction->bindings, statement->value));
}

static bool is_complete(const struct array_reduction *reduction)
{
    uint32_t all =
        reduction->accumulator->definitions + (reduction->position ? reduction->position->definitions : 0);
    return reduction->definitions == all;
}

/* Whether a branch only chooses the first value of a counter or a position. One on MASK= skips the loops. */
static bool chooses_start(const struct block *block)
{
    struct block *const *arms = block->successors.items;
    for (uint32_t i = 0; i < 2; i++) {
        if (arms[i]->exit != EXIT_GOTO || arms[i]->statements.count != 1)
            return false;
        const struct expr *target = arms[i]->statements.items[0]->target;
        if (!target || target->op != OP_DECL ||
            !(is_nest_counter(target->variable) || fortran_is_temporary(target->variable, "pos0")))
            return false;
    }
    return arms[0]->successors.items[0] == arms[1]->successors.items[0];
}

/* Reads from the statement that starts the expansion. Returns the block at which all its paths meet again. */
static struct block *read_blocks(struct array_reduction *reduction, const struct block *first, uint32_t start)
{
    const block_vec *blocks = &reduction->f->routine.blocks;
    uint32_t furthest = first->id;
    for (uint32_t id = first->id; id < blocks->count && !reduction->is_foreign; id++) {
        struct block *block = blocks->items[id];
        if (id > first->id && id == furthest && is_complete(reduction))
            return block;
        for (uint32_t i = id == first->id ? start : 0; i < block->statements.count && !reduction->is_foreign;
             i++)
            read_statement(reduction, block->statements.items[i]);
        if (block->exit == EXIT_IF && (block != first || chooses_start(block))) {
            reduction->reads += count_mentions(block->condition, reduction->accumulator);
            read_expr(reduction, bindings_apply(&reduction->bindings, block->condition));
        } else if (block->exit != EXIT_GOTO && block->exit != EXIT_COUNT) {
            return NULL;
        }
        VEC_EACH (successor, &block->successors) {
            if ((*successor)->id <= first->id)
                return NULL;
            furthest = MAX(furthest, (*successor)->id);
        }
    }
    return NULL;
}

/* NULL if the expansion is none of the six. */
static const char *intrinsic_name(const struct array_reduction *reduction, const struct expr *initial)
{
    double start = initial->op == OP_REAL ? g_ascii_strtod(initial->text, NULL) : (double)initial->integer;
    if (fortran_is_temporary(reduction->accumulator, "val")) {
        if (reduction->definitions != 2)
            return NULL;
        if (reduction->operation == OP_ADD && start == 0)
            return "SUM";
        return reduction->operation == OP_MULTIPLY && start == 1 ? "PRODUCT" : NULL;
    }
    /* If nothing reads the extreme afterwards, the result is in some variable that is not known here. */
    if (!reduction->position && reduction->reads == reduction->accumulator->uses)
        return NULL;
    if (!reduction->position)
        return start < 0 ? "MAXVAL" : "MINVAL";
    /* Only the search for a first number among NaNs accepts an equal element, unless BACK= was given. */
    if (reduction->nest.depth != 1 || reduction->loose_comparisons > (initial->op == OP_REAL ? 1U : 0U))
        return NULL;
    return start < 0 ? "MAXLOC" : "MINLOC";
}

static struct expr *reduction_value(struct array_reduction *reduction, const struct expr *initial)
{
    struct fortran *f = reduction->f;
    const struct nest *nest = &reduction->nest;
    for (uint32_t i = 0; i < nest->depth; i++)
        if (!nest->loops[i].last || nest_varies(nest, nest->loops[i].first) ||
            nest_varies(nest, nest->loops[i].last))
            return NULL;
    if (!reduction->element || !nest_varies(nest, reduction->element))
        return NULL;
    const char *name = intrinsic_name(reduction, initial);
    struct expr *array = name ? nest_array(f, nest, reduction->element) : NULL;
    if (!array)
        return NULL;
    struct value_type integer = value_type_of(VALUE_INTEGER, 4);
    struct expr *arguments[] = {fortran_value(f, array),
                                fortran_value(f, expr_integer(&f->routine, integer, 1))};
    if (reduction->position)
        return fortran_intrinsic(f, name, integer, 2, arguments);
    return fortran_intrinsic(f, name, reduction->accumulator->type, 1, arguments);
}

/* Puts the intrinsic in place of its result if the first thing that runs afterwards reads that once.
 * The result's assignment is then swept. */
static void fold_result(struct fortran *f, struct block *after, struct variable *result, struct expr *value)
{
    struct expr *none = NULL, **target = &none, **use = &after->condition;
    if (after->statements.count > 0) {
        struct statement *statement = after->statements.items[0];
        use = &statement->value;
        target = &statement->target;
    }
    if (count_mentions(*use, result) + count_mentions(*target, result) != 1)
        return;
    struct bindings bindings = {.f = f};
    bindings_set(&bindings, result, value);
    *use = bindings_apply(&bindings, *use);
    *target = bindings_apply(&bindings, *target);
    bindings_free(&bindings);
}

static void replace_expansion(struct array_reduction *reduction, struct block *block, uint32_t start,
                              struct block *after, struct expr *value)
{
    struct routine *routine = &reduction->f->routine;
    struct variable *result = reduction->position ? reduction->position : reduction->accumulator;
    if (value->type.bytes != result->type.bytes)
        value = EXPR(routine, OP_CONVERT, result->type, value);
    block->statements.count = start;
    vec_push(&block->statements,
             statement_new(routine, STATEMENT_ASSIGN, expr_variable(routine, result), value, routine->line));
    block_goto(block, after);
    fold_result(reduction->f, after, result, value);
}

static bool starts_expansion(const struct statement *statement)
{
    if (statement->kind != STATEMENT_ASSIGN || statement->target->op != OP_DECL)
        return false;
    const struct variable *variable = statement->target->variable;
    return (statement->value->op == OP_INTEGER || statement->value->op == OP_REAL) &&
           (fortran_is_temporary(variable, "limit") || fortran_is_temporary(variable, "val"));
}

static void raise_expansion(struct fortran *f, struct block *block, uint32_t start)
{
    const struct statement *statement = block->statements.items[start];
    struct array_reduction reduction = {.f = f, .bindings.f = f, .accumulator = statement->target->variable};
    f->routine.line = statement->line;
    bindings_store_before(&reduction.bindings, block, start);
    struct block *after = read_blocks(&reduction, block, start);
    struct expr *value = after ? reduction_value(&reduction, statement->value) : NULL;
    if (value)
        replace_expansion(&reduction, block, start, after, value);
    bindings_free(&reduction.bindings);
}

void fortran_raise_reductions(struct fortran *f)
{
    struct routine *routine = &f->routine;
    struct map tried = {0};
    routine_count(routine);
    VEC_EACH (block, &routine->blocks) {
        for (uint32_t i = 0; i < (*block)->statements.count; i++) {
            const struct statement *statement = (*block)->statements.items[i];
            if (starts_expansion(statement) && map_add(&tried, statement->target->variable->id))
                raise_expansion(f, *block, i);
        }
    }
    if (tried.count > 0)
        routine_sweep(routine);
    map_free(&tried);
}
