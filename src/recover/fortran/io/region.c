/* Reads the code of one I/O statement in the order in which it runs. Temporaries are replaced by their
 * values, since Fortran has no place for an assignment inside the statement. */
#include "recover/fortran/io/io.h"

#include <string.h>

static const struct io_verb VERBS[] = {
    {"_gfortran_st_read", "_gfortran_st_read_done", KEYWORD_READ, IO_TRANSFER, true},
    {"_gfortran_st_write", "_gfortran_st_write_done", KEYWORD_WRITE, IO_TRANSFER, false},
    {"_gfortran_st_iolength", "_gfortran_st_iolength_done", KEYWORD_INQUIRE, IO_TRANSFER, false},
    {"_gfortran_st_open", NULL, KEYWORD_OPEN, IO_OPEN, false},
    {"_gfortran_st_close", NULL, KEYWORD_CLOSE, IO_CLOSE, false},
    {"_gfortran_st_inquire", NULL, KEYWORD_INQUIRE, IO_INQUIRE, false},
    {"_gfortran_st_rewind", NULL, KEYWORD_REWIND, IO_POSITION, false},
    {"_gfortran_st_backspace", NULL, KEYWORD_BACKSPACE, IO_POSITION, false},
    {"_gfortran_st_endfile", NULL, KEYWORD_ENDFILE, IO_POSITION, false},
    {"_gfortran_st_flush", NULL, KEYWORD_FLUSH, IO_POSITION, false},
};

const struct io_verb *io_verb_of(const char *callee)
{
    for (size_t i = 0; i < G_N_ELEMENTS(VERBS); i++)
        if (strcmp(callee, VERBS[i].start) == 0)
            return &VERBS[i];
    return NULL;
}

static bool refuse(struct io_region *region, const char *construct)
{
    routine_refuse(&region->f->routine, "%s in an I/O statement", construct);
    return false;
}

static void go_to(struct io_region *region, struct block *block)
{
    region->block = block;
    region->index = 0;
}

static bool reports_bad_unit(const struct block *block)
{
    return block->statements.count == 1 && block->exit == EXIT_GOTO &&
           strcmp(expr_callee(block->statements.items[0]->value), "_gfortran_generate_error") == 0;
}

/* The assignment to a scalar temporary that is all that a branch does; else NULL. */
static const struct statement *only_binding(const struct block *block)
{
    if (block->statements.count != 1 || block->exit != EXIT_GOTO)
        return NULL;
    const struct statement *statement = block->statements.items[0];
    return bindings_accept(statement) && statement->target->op == OP_DECL && !statement->value->has_call
               ? statement
               : NULL;
}

struct region_test {
    const struct block *start;
    struct expr *condition;
    struct block *to[2];
};

/* Makes `second` part of `first`, if that leads to it and they share their other target. */
static bool join_tests(struct routine *routine, struct region_test *first, const struct region_test *second)
{
    uint32_t side = first->to[1] == second->start, shared = second->to[1] == first->to[!side];
    if (first->to[side] != second->start || second->to[shared] != first->to[!side])
        return false;
    struct expr *right = shared == side ? expr_negate(routine, second->condition) : second->condition;
    first->condition =
        EXPR(routine, side ? EXPR_OR : EXPR_AND, first->condition->type, first->condition, right);
    first->to[side] = second->to[!shared];
    return true;
}

/* When optimising, gfortran spells .AND. and .OR. as a run of tests. Returns them as one; it has no condition
 * if they do not join. */
static struct region_test read_tests(struct routine *routine, const struct block *start)
{
    VEC(struct region_test) tests = {0};
    for (uint32_t id = start->id; id < routine->blocks.count; id++) {
        const struct block *block = routine->blocks.items[id];
        if (block != start && (block->exit != EXIT_IF || block->statements.count > 0))
            break;
        vec_push(&tests, (struct region_test){block,
                                              block->condition,
                                              {block->successors.items[0], block->successors.items[1]}});
        while (tests.count > 1 && join_tests(routine, &tests.items[tests.count - 2], &vec_last(&tests)))
            tests.count--;
    }
    struct region_test whole = tests.count == 1 ? tests.items[0] : (struct region_test){0};
    vec_free(&tests);
    return whole;
}

/* A branch either checks the unit number, which the recovered statement does again, or chooses a value. */
static bool read_branch(struct io_region *region)
{
    struct routine *routine = &region->f->routine;
    if (!region->verb && reports_bad_unit(region->block->successors.items[0])) {
        region->is_unit_checked = true;
        go_to(region, region->block->successors.items[1]);
        return true;
    }
    struct region_test test = read_tests(routine, region->block);
    struct block *joins[2] = {0};
    struct expr *values[2] = {0};
    struct variable *chosen = NULL;
    for (uint32_t side = 0; side < 2 && test.condition; side++) {
        const struct statement *statement = only_binding(test.to[side]);
        if (statement && chosen && statement->target->variable != chosen)
            statement = NULL;
        if (statement)
            chosen = statement->target->variable;
        values[side] = statement ? statement->value : NULL;
        joins[side] = statement ? test.to[side]->successors.items[0] : test.to[side];
    }
    if (!chosen || joins[0] != joins[1])
        return refuse(region, "an expression that branches");
    struct expr *old = expr_variable(routine, chosen);
    struct expr *choice = EXPR(routine, OP_SELECT, chosen->type, test.condition, values[0] ? values[0] : old,
                               values[1] ? values[1] : old);
    bindings_set(&region->bindings, chosen, bindings_apply(&region->bindings, choice));
    go_to(region, joins[0]);
    return true;
}

/* Whether a value that is needed here would be the same before the statement starts. */
static bool is_unchanged_so_far(const struct io_region *region)
{
    VEC_EACH (binding, &region->bindings.all)
        if (binding->value->has_call)
            return false;
    return region->loop_depth == 0 && region->bindings.epoch == 0;
}

/* A statement function copies each CHARACTER argument into a temporary. A string that is long enough stands
 * for its copy; one that may need padding is copied before the statement. */
static bool read_text_copy(struct io_region *region, const struct statement *copy)
{
    struct routine *routine = &region->f->routine;
    if (copy->kind != STATEMENT_ASSIGN || copy->target->op != EXPR_TEXT || copy->value->op != EXPR_TEXT ||
        copy->value->has_call)
        return false;
    struct variable *temporary = fortran_addressed_temporary(copy->target->operands[0]);
    if (!temporary)
        return false;
    struct expr *text = bindings_apply(&region->bindings, copy->value), *address = text->operands[0];
    int64_t excess;
    if (linear_difference(text->operands[1], copy->target->operands[1], &excess) &&
        (fortran_bare_address(address)->op == OP_ADDRESS || address->op == OP_DECL) && excess >= 0) {
        bindings_set(
            &region->bindings, temporary,
            EXPR(routine, OP_MEMORY, temporary->type, address, expr_integer(routine, DEFAULT_INTEGER, 0)));
        return true;
    }
    if (!is_unchanged_so_far(region))
        return false;
    struct expr *target = bindings_apply(&region->bindings, copy->target);
    vec_push(&region->preparations, statement_new(routine, STATEMENT_ASSIGN, target, text, copy->line));
    return true;
}

/* Moves to the next statement that is not a temporary's assignment, and past it. Returns NULL on arriving at
 * the head of a counted loop, or after refusing. */
static struct statement *next_statement(struct io_region *region)
{
    while (!region->f->routine.refusal) {
        struct block *block = region->block;
        if (region->index < block->statements.count) {
            struct statement *statement = block->statements.items[region->index++];
            if (bindings_accept(statement))
                bindings_store(&region->bindings, statement);
            else if (!read_text_copy(region, statement))
                return statement;
        } else if (block->exit == EXIT_COUNT) {
            break;
        } else if (region->steps_left-- == 0 || (block->exit != EXIT_GOTO && block->exit != EXIT_IF)) {
            refuse(region, "a jump");
        } else if (block->exit == EXIT_IF) {
            read_branch(region);
        } else {
            go_to(region, block->successors.items[0]);
        }
    }
    return NULL;
}

/* The library function that a statement calls with the region's parameter block; else "". */
static const char *library_call(const struct io_region *region, const struct statement *statement)
{
    struct expr *call = statement->value;
    bool is_ours = statement->kind == STATEMENT_CALL && call->op == OP_CALL && call->count > 1 &&
                   fortran_addressed_temporary(call->operands[1]) == region->parameters;
    return is_ours ? expr_callee(call) : "";
}

static void read_namelist_member(struct io_region *region, struct expr *call)
{
    struct variable *member = expr_root(bindings_apply(&region->bindings, call->operands[2]));
    if (!member || member->is_temporary)
        refuse(region, "a namelist member that is not a variable");
    else
        vec_push(&region->namelist, expr_variable(&region->f->routine, member));
}

bool io_describes_type(const struct unit *unit, const struct statement *statement)
{
    const struct variable *record = statement->kind == STATEMENT_ASSIGN ? expr_root(statement->target) : NULL;
    return record && record->is_temporary &&
           strcmp(unit_string(unit, unit->types[record->type.id].name), "dtype_type") == 0;
}

static bool read_until_start(struct io_region *region)
{
    for (struct statement *statement; (statement = next_statement(region));) {
        const char *callee = library_call(region, statement);
        if ((region->verb = io_verb_of(callee)))
            return true;
        if (io_describes_type(region->f->routine.unit, statement))
            continue;
        if (strcmp(callee, "_gfortran_st_set_nml_var") == 0 && statement->value->count > 2)
            read_namelist_member(region, statement->value);
        else if (statement->kind == STATEMENT_ASSIGN && expr_is_integer(statement->value, 0) &&
                 !region->cleared)
            region->cleared = bindings_apply(&region->bindings, statement->target);
        else if (strcmp(callee, "_gfortran_st_set_nml_var_dim") != 0)
            break;
    }
    return refuse(region, "a keyword or specifier that is not understood");
}

static bool read_items(struct io_region *region, const struct block *loop, expr_vec *items);

/* An implied DO, or the loop over the elements of an array expression. */
static struct expr *read_loop(struct io_region *region, const struct statement *count)
{
    struct fortran *f = region->f;
    struct routine *routine = &f->routine;
    struct block *head = region->block->successors.count ? region->block->successors.items[0] : NULL;
    if (!head || head->statement != count)
        return routine_refuse(routine, "a loop in an I/O statement");
    struct expr *range = bindings_apply(&region->bindings, count->value), *variable = count->target;
    if (variable->op == OP_DECL && variable->variable->is_temporary) {
        struct expr *wide = variable;
        variable = expr_variable(routine, routine_new_temporary(routine, value_type_of(VALUE_INTEGER, 4)));
        bindings_set(&region->bindings, wide->variable, EXPR(routine, OP_CONVERT, wide->type, variable));
        /* A scalar operand is evaluated once, before the loop. */
        VEC_EACH (binding, &region->bindings.all)
            if (binding->value->has_call && !binding->is_read && !*binding->field)
                return routine_refuse(routine, "a function reference in an array expression of an I/O list");
    } else {
        region->bindings.epoch++;
    }

    expr_vec items = {0};
    go_to(region, head->successors.items[0]);
    region->loop_depth++;
    read_items(region, head, &items);
    region->loop_depth--;
    go_to(region, head->successors.items[1]);
    struct expr *step = range->operands[2];
    struct expr *loop = io_implied_do(f, &items, fortran_value(f, variable),
                                      raise_index(f, range->operands[0]), raise_index(f, range->operands[1]),
                                      !step || expr_is_integer(step, 1) ? NULL : raise_index(f, step));
    vec_free(&items);
    return loop;
}

/* Reads to the end of the body of `loop`, or without one, to the end of the list. */
static bool read_items(struct io_region *region, const struct block *loop, expr_vec *items)
{
    for (struct statement *statement; (statement = next_statement(region));) {
        const char *callee = library_call(region, statement);
        if (!loop && strcmp(callee, region->verb->finish) == 0)
            return true;
        if (statement->kind == STATEMENT_COUNT)
            vec_push(items, read_loop(region, statement));
        else if (g_str_has_prefix(callee, "_gfortran_transfer_"))
            vec_push(items, io_item(region, statement->value));
        else
            return refuse(region, "an item that needs statements of its own");
        if (region->verb->is_input || vec_last(items)->has_call)
            region->bindings.epoch++;
    }
    return (region->block == loop && items->count > 0) || refuse(region, "a loop");
}

/* The temporary that a value is converted from, if the library was given its address. */
static struct variable *copied_result(const struct io_region *region, struct expr *value)
{
    while (value->op == OP_CONVERT || (value->op == OP_NOT_EQUAL && expr_is_integer(value->operands[1], 0)))
        value = value->operands[0];
    if (value->op != OP_DECL)
        return NULL;
    VEC_EACH (binding, &region->bindings.all)
        if (binding->variable == region->parameters &&
            fortran_addressed_temporary(binding->value) == value->variable)
            return value->variable;
    return NULL;
}

static void read_copies(struct io_region *region)
{
    for (; region->index < region->block->statements.count; region->index++) {
        const struct statement *statement = region->block->statements.items[region->index];
        struct variable *temporary =
            statement->kind == STATEMENT_ASSIGN ? copied_result(region, statement->value) : NULL;
        if (!temporary)
            return;
        vec_push(&region->copies,
                 (struct io_copy){temporary, bindings_apply(&region->bindings, statement->target)});
    }
}

bool io_read_region(struct io_region *region, expr_vec *items)
{
    if (!read_until_start(region) || (region->verb->finish && !read_items(region, NULL, items)))
        return false;
    read_copies(region);
    if (region->bindings.used_stale)
        return refuse(region, "a value that is computed before an earlier item");
    VEC_EACH (binding, &region->bindings.all)
        if (binding->value->has_call && !binding->is_read && !*binding->field)
            return refuse(region, "a function reference whose result is not used");
    return !region->f->routine.refusal;
}
