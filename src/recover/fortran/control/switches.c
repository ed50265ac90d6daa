/* The three sources of a switch: a call with alternate returns, the computed GO TO, and SELECT CASE, which
 * Fortran 77 spells as an ELSE IF chain. */
#include "recover/fortran/units/heading.h"

#include <string.h>

/* The fields of an entry in the table that _gfortran_select_string searches. */
enum { ROW_LOW, ROW_LOW_LENGTH, ROW_HIGH, ROW_HIGH_LENGTH, ROW_NUMBER, ROW_FIELD_COUNT };
enum { SELECT_TABLE = 1, SELECT_ROW_COUNT, SELECT_TEXT, SELECT_LENGTH, SELECT_OPERAND_COUNT };

/* One range of a SELECT CASE. */
struct choice {
    struct expr *test;
    struct block *target;
    uint32_t order;
    int64_t number; /* that the library gives a range of strings */
};

typedef VEC(struct choice) choice_vec;

static bool is_alternate_result(const char *name)
{
    return g_str_has_prefix(name, "_result_");
}

uint32_t switches_labels_passed(const struct unit *unit, uint32_t function)
{
    const char *name = unit_string(unit, unit->decls[function].name);
    uint32_t most = 0;
    for (uint32_t id = 1; id < unit_count(unit, TABLE_NODES); id++) {
        const struct gim_node *node = &unit->nodes[id], *value = node_operand(unit, node, 0);
        if (node->op != OP_SWITCH || value->op != OP_DECL)
            continue;
        const char *result = unit_string(unit, unit->decls[value->ref].name);
        if (is_alternate_result(result) && strcmp(result + strlen("_result_"), name) == 0)
            most = MAX(most, node->operand_count - 2);
    }
    return most;
}

/* The call loses its result, and the switch gets a `*` to test. */
void switches_mark_calls(struct fortran *f)
{
    struct routine *routine = &f->routine;
    VEC_EACH (at, &routine->blocks) {
        struct block *block = *at;
        VEC_EACH (statement, &block->statements) {
            struct expr *target = (*statement)->target, *call = (*statement)->value;
            if ((*statement)->kind != STATEMENT_ASSIGN || target->op != OP_DECL ||
                !is_alternate_result(target->variable->name))
                continue;
            call = expr_rebuild(routine, call, call->operands);
            call->type = value_type_of(VALUE_VOID, 0);
            **statement =
                (struct statement){.kind = STATEMENT_CALL, .value = call, .line = (*statement)->line};
        }
        if (block->exit == EXIT_SWITCH && block->condition->op == OP_DECL &&
            is_alternate_result(block->condition->variable->name))
            block->condition = fortran_raised(expr_text(routine, EXPR_WORD, "*", NULL));
    }
}

static void add_case_labels(struct routine *routine, const struct block *block, const char *prefix,
                            expr_vec *list)
{
    for (uint32_t i = 1; i < block->successors.count; i++) {
        struct expr *label = expr_text(routine, EXPR_LABEL, prefix, NULL);
        label->integer = i;
        vec_push(list, fortran_raised(label));
    }
}

static void exit_by_labels(struct routine *routine, struct block *block, enum keyword keyword,
                           struct expr *first, struct expr *second)
{
    struct expr *operands = raised_list(routine, 2, (struct expr *[]){first, second});
    block->statement = statement_new_keyword(routine, keyword, operands, block->line);
    block->exit = EXIT_LABELS;
    block->condition = NULL;
}

static bool counts_from_one(const struct block *block)
{
    for (uint32_t i = 1; i < block->successors.count; i++)
        if (block->cases[i - 1].low != i || block->cases[i - 1].high != i)
            return false;
    return block->successors.count > 1;
}

static void raise_alternate_call(struct fortran *f, struct block *block)
{
    struct routine *routine = &f->routine;
    if (!block->statements.count || vec_last(&block->statements)->kind != STATEMENT_CALL ||
        !counts_from_one(block)) {
        routine_refuse(routine, "a call with alternate returns that has to clean up after itself");
        return;
    }
    struct expr *call = fortran_value(f, vec_pop(&block->statements)->value);
    if (routine->refusal)
        return;
    expr_vec arguments = {0};
    for (uint32_t i = 1; i < call->count; i++)
        vec_push(&arguments, call->operands[i]);
    add_case_labels(routine, block, "*", &arguments);
    exit_by_labels(routine, block, KEYWORD_LABELLED_CALL, call->operands[0],
                   raised_list(routine, arguments.count, arguments.items));
    vec_free(&arguments);
}

/* The branches of a SELECT CASE have no labels. */
static bool is_computed_goto(const struct block *block)
{
    for (uint32_t i = 1; i < block->successors.count; i++)
        if (!block->successors.items[i]->label)
            return false;
    return block->condition->type.kind == VALUE_INTEGER && counts_from_one(block);
}

static void raise_computed_goto(struct fortran *f, struct block *block)
{
    struct routine *routine = &f->routine;
    expr_vec labels = {0};
    add_case_labels(routine, block, "", &labels);
    exit_by_labels(routine, block, KEYWORD_COMPUTED_GOTO, raised_list(routine, labels.count, labels.items),
                   fortran_value(f, block->condition));
    vec_free(&labels);
}

static struct expr *logical(struct routine *routine, unsigned op, struct expr *left, struct expr *right)
{
    struct expr *result = EXPR(routine, op, value_type_of(VALUE_LOGICAL, 4), left, right);
    return left->is_raised && right->is_raised ? fortran_raised(result) : result;
}

/* Either bound may be NULL, and they are one node for a single value. */
static struct expr *range_test(struct routine *routine, struct expr *value, struct expr *low,
                               struct expr *high)
{
    if (low == high)
        return logical(routine, OP_EQUAL, value, low);
    struct expr *above = low ? logical(routine, OP_GREATER_EQUAL, value, low) : NULL;
    struct expr *below = high ? logical(routine, OP_LESS_EQUAL, value, high) : NULL;
    if (above && below)
        return logical(routine, EXPR_AND, above, below);
    return above ? above : below;
}

static void add_number_choices(struct routine *routine, struct block *block, choice_vec *choices)
{
    struct expr *value = block->condition;
    struct value_type type = value->type;
    if (value->has_call) {
        struct expr *copy = expr_variable(routine, routine_new_temporary(routine, type));
        vec_push(&block->statements, statement_new(routine, STATEMENT_ASSIGN, copy, value, block->line));
        value = copy;
    }
    bool is_signed = type.kind == VALUE_INTEGER;
    int64_t most =
        type.bytes && type.bytes < 8 ? (INT64_C(1) << (8 * type.bytes - is_signed)) - 1 : INT64_MAX;
    int64_t least = is_signed ? -most - 1 : 0;
    for (uint32_t i = 1; i < block->successors.count; i++) {
        struct switch_case range = block->cases[i - 1];
        struct expr *low = expr_integer(routine, type, range.low), *high = low;
        if (range.low != range.high) {
            high = range.high < most ? expr_integer(routine, type, range.high) : NULL;
            low = range.low > least || !high ? low : NULL;
        }
        vec_push(choices,
                 (struct choice){range_test(routine, value, low, high), block->successors.items[i], i, 0});
    }
}

static struct expr *row_field(struct routine *routine, const struct gim_node *row, uint32_t field)
{
    return lift_node(routine, node_operand(routine->unit, node_operand(routine->unit, row, field), 0));
}

/* NULL for an open end. */
static struct expr *row_bound(struct fortran *f, const struct gim_node *row, uint32_t field)
{
    struct expr *address = row_field(&f->routine, row, field);
    return address->op == OP_INTEGER ? NULL
                                     : fortran_referent(f, address, row_field(&f->routine, row, field + 1));
}

static bool is_same_text(const struct expr *a, const struct expr *b)
{
    return a && b && a->op == OP_STRING && b->op == OP_STRING && a->integer == b->integer &&
           memcmp(a->text, b->text, (size_t)a->integer) == 0;
}

static struct block *case_target(const struct block *block, int64_t number)
{
    uint32_t first = 0, end = block->successors.count - 1;
    while (first < end) {
        uint32_t middle = first + (end - first) / 2;
        if (number < block->cases[middle].low)
            end = middle;
        else if (number > block->cases[middle].high)
            first = middle + 1;
        else
            return block->successors.items[middle + 1];
    }
    return block->successors.items[0];
}

/* The library looks the string up in a table, and the switch is on the number that it finds there. */
static void read_table(struct fortran *f, const struct expr *call, choice_vec *choices)
{
    struct routine *routine = &f->routine;
    const struct unit *unit = routine->unit;
    struct expr **lookup = call->operands;
    const struct variable *table =
        call->count == SELECT_OPERAND_COUNT ? expr_root(lookup[SELECT_TABLE]) : NULL;
    if (!table || lookup[SELECT_TEXT]->has_call || lookup[SELECT_LENGTH]->has_call) {
        routine_refuse(routine, "SELECT CASE on a string that a function computes");
        return;
    }
    struct expr *text = fortran_referent(f, lookup[SELECT_TEXT], lookup[SELECT_LENGTH]);
    const struct gim_node *rows = &unit->nodes[unit->decls[table->decl].value];
    for (uint32_t i = 0; i < rows->operand_count; i++) {
        const struct gim_node *row = node_operand(unit, node_operand(unit, rows, i), 0);
        if (row->operand_count != ROW_FIELD_COUNT) {
            routine_refuse(routine, "SELECT CASE with an unknown kind of table");
            return;
        }
        struct expr *low = row_bound(f, row, ROW_LOW), *high = row_bound(f, row, ROW_HIGH);
        struct expr *test =
            low || high ? range_test(routine, text, low, is_same_text(low, high) ? low : high) : NULL;
        vec_push(choices, (struct choice){test, NULL, i, row_field(routine, row, ROW_NUMBER)->integer});
    }
}

static void add_text_choices(struct fortran *f, struct block *block, choice_vec *choices)
{
    choice_vec rows = {0};
    read_table(f, block->condition, &rows);
    VEC_EACH (row, &rows) {
        row->target = case_target(block, row->number);
        if (row->test)
            vec_push(choices, *row);
        else
            block->successors.items[0] = row->target;
    }
    vec_free(&rows);
}

struct expr *switches_case_number(struct fortran *f, const struct expr *call)
{
    choice_vec rows = {0};
    read_table(f, call, &rows);
    struct expr *number = expr_integer(&f->routine, call->type, -1);
    VEC_EACH (row, &rows)
        number->integer = row->test ? number->integer : row->number;
    VEC_EACH (row, &rows)
        if (row->test)
            number = EXPR(&f->routine, OP_SELECT, call->type, row->test,
                          expr_integer(&f->routine, call->type, row->number), number);
    vec_free(&rows);
    return fortran_value(f, number);
}

static int compare_choices(const void *left, const void *right)
{
    const struct choice *a = left, *b = right;
    if (a->target != b->target)
        return a->target->id < b->target->id ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* The ranges are disjoint, so they can be tested in the order of their branches. */
static void build_chain(struct routine *routine, struct block *block, choice_vec *choices)
{
    struct block *otherwise = block->successors.items[0];
    uint32_t line = block->line;
    vec_sort(choices, compare_choices);
    for (uint32_t i = 0; i < choices->count;) {
        struct block *target = choices->items[i].target;
        struct expr *test = choices->items[i++].test;
        for (; i < choices->count && choices->items[i].target == target; i++)
            test = logical(routine, EXPR_OR, test, choices->items[i].test);
        if (target == otherwise)
            continue;
        /* The next test comes after this branch, as an ELSE IF does. */
        struct block *next = routine_new_block(routine, MAX(block->position, target->position));
        block_goto(block, target);
        vec_push(&block->successors, next);
        block->exit = EXIT_IF;
        block->condition = test;
        block->line = line;
        block = next;
    }
    block_goto(block, otherwise);
}

static void raise_select(struct fortran *f, struct block *block)
{
    choice_vec choices = {0};
    if (strcmp(expr_callee(block->condition), "_gfortran_select_string") == 0)
        add_text_choices(f, block, &choices);
    else
        add_number_choices(&f->routine, block, &choices);
    build_chain(&f->routine, block, &choices);
    vec_free(&choices);
}

void fortran_raise_switches(struct fortran *f)
{
    struct routine *routine = &f->routine;
    for (uint32_t i = 0, count = routine->blocks.count; i < count; i++) {
        struct block *block = routine->blocks.items[i];
        if (block->exit != EXIT_SWITCH)
            continue;
        routine->line = block->line;
        if (block->condition->op == EXPR_WORD)
            raise_alternate_call(f, block);
        else if (!f->options->is_free_form && is_computed_goto(block))
            raise_computed_goto(f, block);
        else
            raise_select(f, block);
    }
    routine_simplify(routine);
}
