/* Runs of statements that a person writes as one: x++ inside an expression, and an initialiser. */
#include "recover/c/c.h"
#include "recover/passes/ssa.h"

/* Whether it does so other than by way of `through`. */
static bool reads_memory(const struct expr *expr, const struct variable *through)
{
    if (!expr || (expr->op == OP_ADDRESS && expr->operands[0]->op == OP_DECL))
        return false;
    if (expr->op == OP_DECL)
        return !variable_is_private(expr->variable) && !expr->variable->is_temporary;
    if (expr->op == OP_CALL || expr->op == OP_MEMORY)
        if (!through || !expr_mentions(expr, through))
            return true;
    for (uint32_t i = 0; i < expr->count; i++)
        if (reads_memory(expr->operands[i], through))
            return true;
    return false;
}

/* What a statement does apart from evaluating one variable. */
struct idiom_survey {
    const struct variable *old;
    uint32_t mentions;
    bool is_irregular; /* a mention may be skipped or repeated */
    bool touches_memory;
};

static bool survey(struct idiom_survey *found, const struct expr *expr, bool is_irregular)
{
    if (!expr)
        return false;
    bool holds_old = expr->op == OP_DECL && expr->variable == found->old;
    found->mentions += holds_old;
    found->is_irregular |= holds_old && is_irregular;
    bool is_choice = expr->op == OP_SELECT || expr->op == EXPR_AND || expr->op == EXPR_OR;
    bool repeats = expr->op == OP_MIN || expr->op == OP_MAX || expr->op == OP_ABS || expr->op == OP_BITS ||
                   expr->op == OP_ROTATE_LEFT || expr->op == OP_ROTATE_RIGHT;
    for (uint32_t i = 0; i < expr->count; i++)
        holds_old |= survey(found, expr->operands[i], is_irregular || repeats || (is_choice && i));
    found->touches_memory |=
        !holds_old && (expr->op == OP_CALL || expr->op == EXPR_POSTFIX || expr->has_effect);
    return holds_old;
}

static bool contains(struct expr *whole, struct expr *part)
{
    for (uint32_t i = 0; whole && i < whole->count; i++)
        if (contains(whole->operands[i], part))
            return true;
    return whole && whole->op == part->op && whole->variable == part->variable && expr_same(whole, part);
}

/* "++" or "--" if the value is `old` moved by one; else NULL. */
static const char *step_of(struct c_function *f, const struct expr *value, const struct variable *old,
                           uint32_t type)
{
    if ((value->op != OP_ADD && value->op != OP_POINTER_ADD) || value->operands[0]->variable != old ||
        value->operands[1]->op != OP_INTEGER || (value->op == OP_ADD && !c_is_standard_width(f->types, type)))
        return NULL;
    int64_t step = value->operands[1]->integer;
    int64_t unit = value->op == OP_ADD ? 1 : c_size(f->types, type_pointee(f->c->unit, type));
    bool is_back =
        step == -unit || (value->type.kind == VALUE_UNSIGNED && value->type.bytes == 4 && step == UINT32_MAX);
    return !unit ? NULL : step == unit ? "++" : is_back ? "--" : NULL;
}

struct replacement {
    const struct variable *old;
    struct expr *value;
};

static struct expr *replace(void *context, struct expr *expr)
{
    const struct replacement *replacement = context;
    return expr->op == OP_DECL && expr->variable == replacement->old ? replacement->value : expr;
}

/* The type that C gives a variable or a member; 0 for other storage. */
static uint32_t declared_type(const struct c_function *f, const struct expr *storage)
{
    if (storage->op == OP_FIELD)
        return f->c->unit->members[storage->integer].detail ? 0 : f->c->unit->members[storage->integer].type;
    return storage->op == OP_DECL || storage->type.kind != VALUE_POINTER ? storage->type.id : 0;
}

/* old = x; x = old + 1; and then one use of `old`, in `target` or `value`. */
static bool raise_increment(struct c_function *f, struct statement *save, struct statement *bump,
                            struct expr **target, struct expr **value)
{
    const struct variable *old = statement_defines(save);
    if (!old || !old->is_temporary || old->definitions != 1 || old->uses != 2 ||
        bump->kind != STATEMENT_ASSIGN || bump->target->has_call || save->value->op != bump->target->op ||
        !expr_same(save->value, bump->target) || !declared_type(f, bump->target))
        return false;
    const char *step = step_of(f, bump->value, old, declared_type(f, bump->target));
    struct idiom_survey found = {.old = old};
    survey(&found, *target, false);
    survey(&found, *value, false);
    bool is_own = bump->target->op == OP_DECL && variable_is_private(bump->target->variable);
    if (!step || found.mentions != 1 || found.is_irregular || contains(*target, bump->target) ||
        contains(*value, bump->target) ||
        (!is_own && (found.touches_memory || reads_memory(*value, old) ||
                     (*target && !expr_mentions(*target, old) && reads_memory(*target, NULL)))))
        return false;
    struct replacement replacement = {old, expr_text(&f->routine, EXPR_POSTFIX, step, bump->target)};
    replacement.value->has_call = replacement.value->has_effect = true;
    *target = expr_map(&f->routine, *target, replace, &replacement);
    *value = expr_map(&f->routine, *value, replace, &replacement);
    save->kind = bump->kind = STATEMENT_NONE;
    return true;
}

void c_raise_increments(struct c_function *f)
{
    routine_count(&f->routine);
    VEC_EACH (entry, &f->routine.blocks) {
        struct block *block = *entry;
        struct expr *nothing = NULL, **target = &nothing, **value = &block->condition;
        for (uint32_t i = block->statements.count; i >= 2;) {
            struct statement **pair = &block->statements.items[i - 2];
            if (raise_increment(f, pair[0], pair[1], target, value)) {
                i -= 2;
                continue;
            }
            target = &pair[1]->target;
            value = &pair[1]->value;
            i--;
        }
    }
    routine_simplify(&f->routine);
}

/* An initialiser that is being put together. */
struct idiom_part {
    struct expr *selector; /* the FIELD or INDEX that leads here */
    struct expr *value;    /* or else the parts */
    struct idiom_part *first, *last, *next;
    int64_t count;
};

static int64_t position_of(const struct c_function *f, const struct expr *selector)
{
    return selector->op == OP_FIELD ? f->c->unit->members[selector->integer].offset
                                    : selector->operands[1]->integer;
}

static struct expr *whole_variable(struct expr *storage)
{
    while (storage->op == OP_FIELD || (storage->op == OP_INDEX && storage->operands[1]->op == OP_INTEGER))
        storage = storage->operands[0];
    bool is_local =
        storage->op == OP_DECL && storage->variable->storage == STORAGE_LOCAL && !storage->has_call;
    return is_local && storage->type.kind == VALUE_OTHER ? storage : NULL;
}

/* NULL unless the storage comes after all that has a value so far. */
static struct idiom_part *part_for(struct c_function *f, struct idiom_part *root, struct expr *storage)
{
    if (storage->op == OP_DECL)
        return root;
    struct idiom_part *parent = part_for(f, root, storage->operands[0]);
    if (!parent || parent->value)
        return NULL;
    const struct expr *last = parent->last ? parent->last->selector : NULL;
    int64_t position = position_of(f, storage);
    if (last && position <= position_of(f, last))
        return position == position_of(f, last) && last->integer == storage->integer ? parent->last : NULL;
    if (storage->op == OP_INDEX &&
        (position < 0 || position >= c_length(f->types, storage->operands[0]->type.id)))
        return NULL;
    struct idiom_part *part = arena_new(&f->routine.arena, struct idiom_part, 1);
    part->selector = storage;
    *(parent->last ? &parent->last->next : &parent->first) = part;
    parent->count++;
    return parent->last = part;
}

static bool is_complete(const struct c_function *f, const struct idiom_part *part, uint32_t type)
{
    const struct gim_type *entry = c_resolved(f->types, type);
    if (part->value)
        return true;
    for (const struct idiom_part *inner = part->first; inner; inner = inner->next)
        if (!is_complete(f, inner, inner->selector->type.id))
            return false;
    /* The source may have set one member of a union, and kept the bytes beyond it. */
    if (entry->kind == TYPE_UNION)
        return part->first && part->first->selector->type.bytes == c_size(f->types, type);
    return part->count == (entry->kind == TYPE_STRUCT ? entry->member_count : c_length(f->types, type));
}

static struct expr *aggregate_of(struct routine *routine, const struct idiom_part *part,
                                 struct value_type type)
{
    if (part->value)
        return part->value;
    expr_vec elements = {0};
    for (const struct idiom_part *inner = part->first; inner; inner = inner->next) {
        struct expr *operands[] = {aggregate_of(routine, inner, inner->selector->type),
                                   inner->selector->operands[inner->selector->count - 1]};
        vec_push(&elements, expr_new(routine, OP_ELEMENT, type, inner->selector->count, operands));
        vec_last(&elements)->integer = inner->selector->integer;
    }
    struct expr *aggregate = expr_new(routine, OP_AGGREGATE, type, elements.count, elements.items);
    vec_free(&elements);
    return aggregate;
}

static bool may_initialise(const struct c_function *f, const struct statement *statement,
                           const struct variable *variable)
{
    const struct expr *whole = statement->kind == STATEMENT_ASSIGN ? whole_variable(statement->target) : NULL;
    const struct expr *value = statement->value;
    bool is_unnamed =
        whole && statement->target->op == OP_FIELD && !f->c->unit->members[statement->target->integer].name;
    return whole && whole->variable == variable && statement->target != whole && !is_unnamed &&
           !value->has_call && !expr_mentions(value, variable) &&
           (!variable->is_addressed || !reads_memory(value, NULL)) &&
           (value->op == OP_STRING || !c_is_array(f->types, value->type.id));
}

/* Returns how many statements it has looked at. */
static uint32_t raise_initialiser(struct c_function *f, struct statement **statements, uint32_t count)
{
    struct expr *whole =
        statements[0]->kind == STATEMENT_ASSIGN ? whole_variable(statements[0]->target) : NULL;
    if (!whole)
        return 1;
    bool is_cleared = statements[0]->target == whole && statements[0]->value->op == OP_AGGREGATE &&
                      !statements[0]->value->count;
    struct idiom_part root = {0};
    uint32_t end = is_cleared;
    for (; end < count && may_initialise(f, statements[end], whole->variable); end++) {
        struct idiom_part *part = part_for(f, &root, statements[end]->target);
        if (!part || part->value || part->first)
            break;
        part->value = statements[end]->value;
    }
    if (!root.first || !(is_cleared || is_complete(f, &root, whole->type.id)))
        return MAX(end, 1);
    for (uint32_t i = 1; i < end; i++)
        statements[i]->kind = STATEMENT_NONE;
    statements[0]->target = whole;
    statements[0]->value = aggregate_of(&f->routine, &root, whole->type);
    return end;
}

void c_raise_initialisers(struct c_function *f)
{
    if (f->c->is_optimised)
        return;
    VEC_EACH (block, &f->routine.blocks)
        for (uint32_t i = 0; i < (*block)->statements.count;)
            i += raise_initialiser(f, (*block)->statements.items + i, (*block)->statements.count - i);
    c_fold(f);
}
