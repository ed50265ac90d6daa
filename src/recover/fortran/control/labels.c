/* Pointers that hold one of several constants. Those to labels, from ASSIGN, become the labels' numbers.
 * Those to strings, such as formats, become CHARACTER variables. */
#include "recover/fortran/units/linkage.h"
#include "recover/fortran/values/optimised_lvalues.h"

#include <string.h>

/* The pointers that are copied to one another. */
struct group {
    uint32_t parent;
    bool has_label, has_choice, has_other;
    int64_t longest; /* of its strings */
    struct variable *text;
};

struct labels {
    struct fortran *f;
    struct group *groups;
    uint32_t count;
};

static struct group *group_of(const struct labels *labels, const struct expr *expr)
{
    if (expr->op != OP_DECL || expr->variable->id >= labels->count || expr->type.kind != VALUE_POINTER)
        return NULL;
    uint32_t id = expr->variable->id;
    while (labels->groups[id].parent != id)
        id = labels->groups[id].parent = labels->groups[labels->groups[id].parent].parent;
    return &labels->groups[id];
}

static struct expr *bare(struct expr *expr)
{
    while (expr->op == OP_CONVERT)
        expr = expr->operands[0];
    return expr;
}

static struct expr *literal_at(struct expr *address)
{
    address = bare(address);
    address = address->op == OP_ADDRESS ? address->operands[0] : address;
    if (address->op == OP_INDEX && expr_is_integer(address->operands[1], 1))
        address = address->operands[0];
    return address->op == OP_STRING ? address : NULL;
}

static void find_groups(struct labels *labels, bool is_joining)
{
    VEC_EACH (block, &labels->f->routine.blocks)
        VEC_EACH (statement, &(*block)->statements) {
            struct group *group =
                (*statement)->kind == STATEMENT_ASSIGN ? group_of(labels, (*statement)->target) : NULL;
            if (!group)
                continue;
            struct expr *value = bare((*statement)->value);
            const struct group *source = group_of(labels, value);
            if (is_joining) {
                group->parent = source ? source->parent : group->parent;
                continue;
            }
            group->has_choice |= (*statement)->target->variable->definitions > 1;
            group->has_label |= value->op == EXPR_LABEL;
            if (literal_at(value))
                group->longest = MAX(group->longest, literal_at(value)->integer);
            else
                group->has_other |= !source || value->variable->storage == STORAGE_PARAMETER;
        }
}

static int64_t number_of(const struct block *block)
{
    enum { PAST_ALL_LABELS = 100000 };
    return block->label ? block->label : PAST_ALL_LABELS + block->id;
}

static struct expr *to_number(void *context, struct expr *expr)
{
    struct labels *labels = context;
    struct routine *routine = &labels->f->routine;
    const struct group *group = group_of(labels, expr);
    if (expr->op == EXPR_LABEL && !expr->is_raised)
        return expr_integer(routine, DEFAULT_INTEGER, expr->block ? number_of(expr->block) : 0);
    if (group && group->has_label) {
        expr->variable->type = DEFAULT_INTEGER;
        expr->variable->symbol = NULL;
        return expr_variable(routine, expr->variable);
    }
    return expr;
}

static void raise_jump(struct routine *routine, struct block *block)
{
    block->exit = EXIT_SWITCH;
    block->cases = arena_new(&routine->arena, struct switch_case, block->successors.count);
    for (uint32_t i = 1; i < block->successors.count; i++) {
        int64_t number = number_of(block->successors.items[i]);
        block->cases[i - 1] = (struct switch_case){number, number};
    }
}

/* Each pointer gets a variable of its own, so that copies of one stay apart. */
static struct expr *text_for(struct labels *labels, struct expr *pointer)
{
    struct routine *routine = &labels->f->routine;
    struct group *own = &labels->groups[pointer->variable->id];
    if (!own->text)
        own->text = fortran_new_text(labels->f,
                                     expr_integer(routine, OFFSET_TYPE, group_of(labels, pointer)->longest));
    return EXPR(routine, OP_ADDRESS, pointer->type, expr_variable(routine, own->text));
}

static bool chooses_text(const struct labels *labels, const struct expr *expr)
{
    const struct group *group = group_of(labels, expr);
    return group && group->has_choice && group->longest && !group->has_other;
}

static struct expr *to_text(void *context, struct expr *expr)
{
    return chooses_text(context, expr) ? text_for(context, expr) : expr;
}

static void copy_text(struct labels *labels, struct statement *statement)
{
    struct routine *routine = &labels->f->routine;
    struct expr *literal = literal_at(statement->value), *source = bare(statement->value);
    struct expr *length = expr_integer(routine, OFFSET_TYPE, group_of(labels, statement->target)->longest);
    statement->target = EXPR(routine, EXPR_TEXT, TEXT_TYPE, statement->target, length);
    statement->value = literal ? raised_string(labels->f, literal->text, literal->integer)
                               : EXPR(routine, EXPR_TEXT, TEXT_TYPE, source, length);
}

/* The run-time check that the right kind of label was assigned. */
static bool reports_bad_label(const struct block *block)
{
    const struct expr *call = block->statements.count ? vec_last(&block->statements)->value : NULL;
    const struct expr *message =
        strcmp(expr_callee(call), "_gfortran_runtime_error_at") == 0 && call->count > 2
            ? literal_at(call->operands[2])
            : NULL;
    return message && (g_str_has_prefix(message->text, "Assigned label") ||
                       g_str_has_prefix(message->text, "Label assigned"));
}

void fortran_raise_labels(struct fortran *f)
{
    struct routine *routine = &f->routine;
    routine_count(routine);
    g_autofree struct group *groups = g_new0(struct group, routine->variables.count + 1);
    struct labels labels = {f, groups, routine->variables.count};
    for (uint32_t id = 0; id < labels.count; id++)
        groups[id].parent = id;
    find_groups(&labels, true);
    find_groups(&labels, false);
    routine_map(routine, to_number, &labels);
    VEC_EACH (block, &routine->blocks) {
        (*block)->is_pinned = false;
        for (uint32_t side = 0; side < 2 && (*block)->exit == EXIT_IF; side++)
            if (reports_bad_label((*block)->successors.items[side]))
                block_goto(*block, (*block)->successors.items[!side]);
        if ((*block)->exit == EXIT_JUMP && (*block)->successors.count)
            raise_jump(routine, *block);
        VEC_EACH (statement, &(*block)->statements)
            if ((*statement)->kind == STATEMENT_ASSIGN && chooses_text(&labels, (*statement)->target))
                copy_text(&labels, *statement);
    }
    routine_map(routine, to_text, &labels);
    routine_simplify(routine);
}
