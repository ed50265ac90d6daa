/* Collapses what gfortran makes of character operations, before folding, so that each is one statement:
 * an assignment is `EXPR_TEXT = EXPR_TEXT`, and a result buffer is a pointer to EXPR_BOXED(value, length). */
#include "recover/fortran/values/raise.h"

#include <string.h>

enum { BLANK = ' ' };

struct text_buffers {
    struct fortran *f;
    struct map pointers; /* a fixed buffer's variable to the one that now points to its value */
    struct map filled;   /* the variables that point to values */
};

static struct expr *through_pointer(void *context, struct expr *expr)
{
    struct text_buffers *buffers = context;
    struct routine *routine = &buffers->f->routine;
    uint32_t pointer = expr->op == OP_DECL ? map_get(&buffers->pointers, expr->variable->id) : NO_ID;
    if (pointer != NO_ID)
        return EXPR(routine, OP_MEMORY, expr->type, expr_variable(routine, routine->variables.items[pointer]),
                    expr_integer(routine, DEFAULT_INTEGER, 0));
    if (expr->op == OP_ADDRESS && expr->operands[0]->op == OP_MEMORY &&
        expr_is_integer(expr->operands[0]->operands[1], 0) && expr->operands[0]->count == 2)
        return expr->operands[0]->operands[0];
    return expr;
}

static bool is_named(const struct variable *variable, const char *stem)
{
    return variable && variable->is_temporary && g_str_has_prefix(variable->name, stem);
}

/* The buffer that an address is the start of, if nothing has been put there yet. */
static struct variable *empty_buffer(const struct text_buffers *buffers, struct expr *address)
{
    if (address->op == OP_DECL && address->variable->is_intermediate)
        address = address->variable->definitions == 1 ? address->variable->definition->value : address;
    struct variable *buffer = expr_root(address);
    bool is_start = address->op == OP_DECL
                        ? is_named(buffer, "pstr.")
                        : address->op == OP_ADDRESS && address->operands[0]->op == OP_DECL &&
                              (is_named(buffer, "str.") || is_named(buffer, "pstr."));
    return is_start && map_get(&buffers->filled, buffer->id) == NO_ID ? buffer : NULL;
}

static void fill(struct text_buffers *buffers, struct statement *statement, struct variable *buffer,
                 struct expr *address)
{
    struct routine *routine = &buffers->f->routine;
    struct variable *pointer = buffer;
    if (buffer->type.kind != VALUE_POINTER) {
        pointer = routine_new_temporary(routine, value_type_of(VALUE_POINTER, 8));
        map_set(&buffers->pointers, buffer->id, pointer->id);
    } else if (buffer->definitions == 1) {
        struct expr *block = buffer->definition->value;
        for (buffer->definition->kind = STATEMENT_NONE;
             expr_root(block) && expr_root(block)->definitions == 1;) {
            expr_root(block)->definition->kind = STATEMENT_NONE;
            block = expr_root(block)->definition->value;
        }
    }
    map_add(&buffers->filled, buffer->id);
    map_add(&buffers->filled, pointer->id);
    *statement = (struct statement){.kind = STATEMENT_ASSIGN,
                                    .target = expr_variable(routine, pointer),
                                    .value = address,
                                    .line = statement->line};
    pointer->is_addressed = false;
    pointer->definitions = 1;
    pointer->definition = statement;
}

static struct expr *boxed(struct fortran *f, struct expr *value, struct expr *length)
{
    return EXPR(&f->routine, EXPR_BOXED, value_type_of(VALUE_POINTER, 8), value, length);
}

/* TRIM(s) is s(:LEN_TRIM(s)). The call's arguments are where the length and the address go, then s. */
static void raise_trim(struct text_buffers *buffers, struct statement *statement, struct variable *buffer,
                       GPtrArray *list)
{
    struct routine *routine = &buffers->f->routine;
    struct expr *const *arguments = statement->value->operands + 1;
    struct variable *length = expr_root(arguments[0]);
    if (!length)
        return;
    struct expr *trimmed =
        expr_text(routine, EXPR_INTRINSIC, "LEN_TRIM", text_at(buffers->f, arguments[3], arguments[2]));
    trimmed->type = DEFAULT_INTEGER;
    length->is_addressed = false;
    g_ptr_array_add(list, statement_new(routine, STATEMENT_ASSIGN, expr_variable(routine, length),
                                        EXPR(routine, OP_CONVERT, length->type, trimmed), statement->line));
    fill(buffers, statement, buffer, arguments[3]);
}

static void raise_result(struct text_buffers *buffers, struct statement *statement, GPtrArray *before)
{
    struct fortran *f = buffers->f;
    struct expr *call = statement->value;
    struct expr *const *arguments = call->operands + 1;
    const char *callee = expr_callee(call);
    struct variable *buffer = NULL;
    if (strcmp(callee, "free") == 0 && call->count == 2) {
        struct expr *pointer = arguments[0];
        if (pointer->op == OP_DECL && pointer->variable->is_intermediate &&
            pointer->variable->definitions == 1)
            pointer = pointer->variable->definition->value;
        if (is_named(expr_root(pointer), "pstr.") &&
            map_get(&buffers->filled, expr_root(pointer)->id) != NO_ID)
            statement->kind = STATEMENT_NONE;
    } else if (strcmp(callee, "_gfortran_concat_string") == 0 && call->count == 7) {
        if ((buffer = empty_buffer(buffers, arguments[1])))
            fill(buffers, statement, buffer,
                 boxed(f,
                       EXPR(&f->routine, EXPR_CONCAT, TEXT_TYPE, text_at(f, arguments[3], arguments[2]),
                            text_at(f, arguments[5], arguments[4])),
                       arguments[0]));
    } else if (strcmp(callee, "_gfortran_string_trim") == 0 && call->count == 5) {
        if ((buffer = empty_buffer(buffers, arguments[1])))
            raise_trim(buffers, statement, buffer, before);
    } else if (call->count >= 3 && value_is_integral(arguments[1]->type) &&
               (buffer = empty_buffer(buffers, arguments[0]))) {
        g_autofree struct expr **operands =
            g_memdup2((const void *)(call->operands + 2), (call->count - 2) * sizeof *operands);
        operands[0] = call->operands[0];
        fill(buffers, statement, buffer,
             boxed(f, expr_new(&f->routine, OP_CALL, TEXT_TYPE, call->count - 2, operands), arguments[1]));
    }
}

static void raise_results(struct fortran *f)
{
    struct text_buffers buffers = {.f = f};
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    VEC_EACH (block, &f->routine.blocks) {
        g_ptr_array_set_size(statements, 0);
        VEC_EACH (entry, &(*block)->statements) {
            struct statement *statement = *entry;
            if (buffers.pointers.count && statement->kind != STATEMENT_NONE && statement->value)
                statement->value = expr_map(&f->routine, statement->value, through_pointer, &buffers);
            if (statement->kind == STATEMENT_CALL)
                raise_result(&buffers, statement, statements);
            g_ptr_array_add(statements, statement);
        }
        (*block)->statements.count = 0;
        for (guint i = 0; i < statements->len; i++)
            vec_push(&(*block)->statements, statements->pdata[i]);
    }
    map_free(&buffers.pointers);
    map_free(&buffers.filled);
}

static bool is_text_call(struct fortran *f, const struct statement *statement, const char *callee)
{
    return statement->kind == STATEMENT_CALL && strcmp(expr_callee(statement->value), callee) == 0 &&
           statement->value->count == 4 && is_text_address(f, statement->value->operands[1]);
}

static bool is_pure_step(const struct statement *statement)
{
    return statement->kind == STATEMENT_NONE ||
           (statement->kind == STATEMENT_ASSIGN && statement->target->op == OP_DECL &&
            statement->target->variable->is_intermediate && !statement->value->has_call);
}

/* Whether blanks are written right after the characters that an assignment has copied. */
static bool is_padding(const struct statement *copy, struct expr *address)
{
    struct expr *start = copy->target->operands[0];
    struct expr *count = copy->target->operands[1];
    struct expr *end = expr_peek_bare(address);
    int64_t difference;
    if (end->op != OP_POINTER_ADD)
        return expr_is_integer(count, 0) && expr_same(start, address);
    return expr_same(end->operands[0], start) && linear_difference(end->operands[1], count, &difference) &&
           difference == 0;
}

static void raise_copies(struct fortran *f, const struct block *block)
{
    struct routine *routine = &f->routine;
    struct statement *copy = NULL;
    VEC_EACH (entry, &block->statements) {
        struct statement *statement = *entry;
        if (is_pure_step(statement))
            continue;
        struct expr *const *arguments =
            statement->kind == STATEMENT_CALL ? statement->value->operands + 1 : NULL;
        struct statement *previous = copy;
        copy = NULL;
        if (is_text_call(f, statement, "memmove") || is_text_call(f, statement, "memcpy")) {
            *statement = (struct statement){.kind = STATEMENT_ASSIGN,
                                            .target = text_at(f, arguments[0], arguments[2]),
                                            .value = text_at(f, arguments[1], arguments[2]),
                                            .line = statement->line};
            copy = statement;
        } else if (is_text_call(f, statement, "memset") && expr_is_integer(arguments[1], BLANK)) {
            *statement = (struct statement){.kind = STATEMENT_ASSIGN,
                                            .target = text_at(f, arguments[0], arguments[2]),
                                            .value = raised_string(f, " ", 1),
                                            .line = statement->line};
            if (!previous || !is_padding(previous, arguments[0]))
                continue;
            struct expr *copied = previous->target->operands[1];
            statement->target = text_at(f, previous->target->operands[0],
                                        EXPR(routine, OP_ADD, copied->type, copied, arguments[2]));
            statement->value = previous->value;
            previous->kind = STATEMENT_NONE;
        }
    }
}

/* The assignment that is all that a branch does; else NULL. */
static struct statement *only_assignment(const struct block *arm)
{
    if (arm->predecessors.count != 1 || arm->exit != EXIT_GOTO || arm->statements.count == 0 || arm->label)
        return NULL;
    struct statement *last = vec_last(&arm->statements);
    VEC_EACH (statement, &arm->statements)
        if (*statement != last && !is_pure_step(*statement))
            return NULL;
    return last->kind == STATEMENT_ASSIGN && last->target->op == EXPR_TEXT && last->value->op == EXPR_TEXT
               ? last
               : NULL;
}

static void absorb(struct block *block, const struct block *arm)
{
    VEC_EACH (statement, &arm->statements)
        vec_push(&block->statements, *statement);
}

static bool is_length(struct expr *operand, const struct expr *text)
{
    int64_t difference;
    return linear_difference(operand, text->operands[1], &difference) && difference == 0;
}

/* The compiler's tests are on 64-bit lengths, which no statement of the user's compares. */
static bool tests_lengths(const struct block *block)
{
    return block->exit == EXIT_IF && block->condition->count == 2 &&
           block->condition->operands[0]->type.bytes == 8 && expr_root(block->condition->operands[0]) &&
           expr_root(block->condition->operands[0])->is_temporary &&
           !expr_root(block->condition->operands[0])->is_intermediate;
}

/* if (source is shorter) { copy it; pad } else { copy what fits } */
static void join_padded(struct block *block)
{
    struct block *const *arms = block->successors.items;
    struct statement *padded = only_assignment(arms[0]);
    struct statement *cut = only_assignment(arms[1]);
    if (!padded || !cut || arms[0]->successors.items[0] != arms[1]->successors.items[0] ||
        !expr_same(padded->target->operands[0], cut->target->operands[0]) ||
        !expr_same(padded->value->operands[0], cut->value->operands[0]))
        return;
    absorb(block, arms[0]);
    absorb(block, arms[1]);
    cut->value = padded->value;
    padded->kind = STATEMENT_NONE;
    block_goto(block, arms[0]->successors.items[0]);
}

/* if (the target's length > 0) assign */
static void join_guarded(struct block *block)
{
    struct block *const *arms = block->successors.items;
    const struct statement *assignment = only_assignment(arms[0]);
    if (!assignment || arms[0]->successors.items[0] != arms[1] || block->condition->op != OP_GREATER ||
        !expr_is_integer(block->condition->operands[1], 0) ||
        !is_length(block->condition->operands[0], assignment->target))
        return;
    absorb(block, arms[0]);
    block_goto(block, arms[1]);
}

void fortran_raise_strings(struct fortran *f)
{
    struct routine *routine = &f->routine;
    routine_count(routine);
    raise_results(f);
    routine_count(routine);
    VEC_EACH (block, &routine->blocks)
        raise_copies(f, *block);
    void (*const joins[])(struct block *) = {join_padded, join_guarded};
    for (size_t i = 0; i < G_N_ELEMENTS(joins); i++) {
        VEC_EACH (block, &routine->blocks)
            if (tests_lengths(*block))
                joins[i](*block);
        routine_simplify(routine);
    }
}

static struct expr *through_variable(void *context, struct expr *expr)
{
    const struct text_buffers *buffers = context;
    struct routine *routine = &buffers->f->routine;
    uint32_t text = expr->op == OP_DECL ? map_get(&buffers->pointers, expr->variable->id) : NO_ID;
    return text == NO_ID ? expr
                         : EXPR(routine, OP_ADDRESS, expr->type,
                                expr_variable(routine, routine->variables.items[text]));
}

static void name_buffer(struct text_buffers *buffers, struct statement *statement)
{
    struct fortran *f = buffers->f;
    const struct variable *pointer = statement->kind == STATEMENT_ASSIGN ? statement->target->variable : NULL;
    struct expr *box = statement->value;
    if (!pointer || !pointer->is_temporary || pointer->definitions != 1 || box->op != EXPR_BOXED ||
        box->count != 2 || box->operands[1]->op != OP_INTEGER)
        return;
    struct variable *text = routine_new_temporary(&f->routine, TEXT_TYPE);
    struct fortran_symbol *symbol = fortran_symbol(f, text);
    symbol->element = TEXT_TYPE;
    symbol->length = box->operands[1];
    map_set(&buffers->pointers, pointer->id, text->id);
    statement->target = text_at(f, statement->target, symbol->length);
    statement->value = text_at(f, box, symbol->length);
}

void fortran_name_buffers(struct fortran *f)
{
    struct text_buffers buffers = {.f = f};
    routine_count(&f->routine);
    VEC_EACH (block, &f->routine.blocks)
        VEC_EACH (statement, &(*block)->statements)
            name_buffer(&buffers, *statement);
    if (buffers.pointers.count)
        routine_map(&f->routine, through_variable, &buffers);
    map_free(&buffers.pointers);
}
