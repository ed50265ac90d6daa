/* Blocks from malloc and alloca: automatic arrays, and the compiler's buffers for strings. One that the
 * routine does not declare, and whose size varies, becomes an allocatable variable. */
#include "recover/fortran/units/heading.h"
#include "recover/fortran/values/optimised_lvalues.h"

#include <string.h>

enum { MOST_FIXED_BYTES = 65536 };

struct buffer {
    uint32_t same_as; /* an earlier buffer that a PHI joins it to, or its own index */
    struct statement *statement;
    struct value_type element;
    struct expr *address;
    bool is_duplicated;
};

struct array_buffers {
    struct fortran *f;
    VEC(struct buffer) all;
    uint32_t *owners; /* by variable: the buffer that it points into */
    bool has_changed;
};

void fortran_insert(struct block *block, uint32_t index, struct statement *statement)
{
    vec_push(&block->statements, statement);
    for (uint32_t i = block->statements.count - 1; i > index; i--)
        block->statements.items[i] = block->statements.items[i - 1];
    block->statements.items[index] = statement;
}

struct statement *fortran_keyword(struct fortran *f, enum keyword keyword, struct expr *list)
{
    return statement_new_keyword(&f->routine, keyword, list, f->routine.line);
}

struct variable *fortran_new_text(struct fortran *f, struct expr *length)
{
    struct variable *text = routine_new_temporary(&f->routine, TEXT_TYPE);
    struct fortran_symbol *symbol = fortran_symbol(f, text);
    text->is_addressed = text->is_kept = true;
    symbol->is_allocatable = length->op != OP_INTEGER;
    symbol->length = symbol->is_allocatable ? NULL : length;
    return text;
}

struct variable *fortran_new_vector(struct fortran *f, struct value_type element, struct expr *size)
{
    struct routine *routine = &f->routine;
    struct variable *vector = routine_new_temporary(routine, value_type_of(VALUE_OTHER, 0));
    struct fortran_symbol *symbol = fortran_symbol(f, vector);
    struct expr *one = expr_integer(routine, OFFSET_TYPE, 1);
    vector->is_addressed = vector->is_kept = true;
    symbol->element = signed_type(element);
    symbol->is_allocatable = !size;
    symbol->rank = 1;
    symbol->dimensions = arena_new(&routine->arena, struct dimension, 1);
    symbol->dimensions[0] = (struct dimension){one, size, one, one, size};
    return vector;
}

uint32_t fortran_allocate(struct fortran *f, struct block *block, uint32_t index, struct variable *vector,
                          struct expr *size)
{
    struct expr *name = raise_variable(f, vector);
    struct expr *test = INTRINSIC(f, "ALLOCATED", DEFAULT_LOGICAL, name);
    fortran_insert(block, index,
                   fortran_keyword(f, KEYWORD_DEALLOCATE_IF, RAISED(f, OP_LIST, VOID_TYPE, test, name)));
    fortran_insert(block, index + 1,
                   fortran_keyword(f, KEYWORD_ALLOCATE, RAISED(f, OP_LIST, VOID_TYPE, name, size)));
    return 2;
}

static bool allocates(const struct expr *call)
{
    const char *callee = expr_callee(call);
    return strcmp(callee, "malloc") == 0 || strcmp(callee, "calloc") == 0 ||
           strstr(callee, "builtin_alloca") || strcmp(callee, "alloca") == 0;
}

static struct buffer *representative(struct array_buffers *buffers, uint32_t index)
{
    while (buffers->all.items[index].same_as != index)
        index = buffers->all.items[index].same_as;
    return &buffers->all.items[index];
}

/* The buffer that an address, or an address that is computed as an integer, points into; else NULL. */
static struct buffer *owner(struct array_buffers *buffers, const struct expr *expr)
{
    if (expr->op == OP_ADD && !owner(buffers, expr->operands[0]))
        return owner(buffers, expr->operands[1]);
    if (expr->op == OP_ADD || expr->op == OP_CONVERT || expr->op == OP_POINTER_ADD || expr->op == OP_SUBTRACT)
        return owner(buffers, expr->operands[0]);
    const struct variable *root = expr->op == OP_DECL || expr->op == OP_ADDRESS ? expr_root(expr) : NULL;
    return root && buffers->owners[root->id] != NO_ID ? representative(buffers, buffers->owners[root->id])
                                                      : NULL;
}

static void note_type(struct array_buffers *buffers, struct buffer *buffer, uint32_t id)
{
    const struct unit *unit = buffers->f->routine.unit;
    while (type_resolved(unit, id)->kind == TYPE_ARRAY || type_resolved(unit, id)->kind == TYPE_VECTOR)
        id = type_resolved(unit, id)->target;
    struct value_type type = is_character_type(unit, id) ? TEXT_TYPE : lift_type(unit, id);
    bool is_better = buffer->element.kind == VALUE_VOID ||
                     (buffer->element.kind == VALUE_REAL && type.kind == VALUE_COMPLEX);
    if (is_better && type.kind <= VALUE_TEXT && type.kind != VALUE_UNSIGNED)
        buffer->element = type;
}

static void follow(struct array_buffers *buffers, const struct statement *statement)
{
    struct fortran *f = buffers->f;
    struct variable *target = statement->target->op == OP_DECL ? statement->target->variable : NULL;
    struct buffer *buffer = owner(buffers, statement->value);
    if (target && !buffer && allocates(statement->value))
        buffer = owner(buffers, statement->target);
    if (!target || !buffer)
        return;
    struct buffer *known = owner(buffers, statement->target);
    if (known && known != buffer && known->statement->line == buffer->statement->line) {
        MAX(known, buffer)->same_as = MIN(known, buffer)->same_as;
        MIN(known, buffer)->is_duplicated = buffers->has_changed = true;
    } else if (!known) {
        buffers->owners[target->id] = buffer->same_as;
        buffers->has_changed = true;
    }
    note_type(buffers, buffer, type_pointee(f->routine.unit, target->type.id));
    struct variable *array = target->origin;
    if (array && !array->is_temporary && array->storage == STORAGE_LOCAL &&
        fortran_symbol(f, array)->is_indirect)
        buffer->address = expr_variable(&f->routine, array);
}

static struct expr *note_access(void *context, struct expr *expr)
{
    struct array_buffers *buffers = context;
    const struct unit *unit = buffers->f->routine.unit;
    struct buffer *buffer = expr->op == OP_MEMORY ? owner(buffers, expr->operands[0]) : NULL;
    if (buffer)
        note_type(buffers, buffer, expr->type.id);
    const struct variable *callee = expr->op == OP_CALL ? expr_root(expr->operands[0]) : NULL;
    const struct gim_type *signature = &unit->types[callee ? callee->type.id : 0];
    for (uint32_t i = 1; i < expr->count && i <= signature->member_count; i++)
        if ((buffer = owner(buffers, expr->operands[i])))
            note_type(buffers, buffer,
                      type_pointee(unit, unit->members[signature->first_member + i - 1].type));
    return expr;
}

static struct expr *size_of(struct routine *routine, const struct expr *call)
{
    struct expr *size = call->operands[1];
    if (strcmp(expr_callee(call), "calloc") == 0 && !expr_is_integer(call->operands[2], 1))
        size = EXPR(routine, OP_MULTIPLY, size->type, size, call->operands[2]);
    return expr_peek_bare(size)->op == OP_INTEGER ? expr_peek_bare(size) : size;
}

static struct expr *new_address(struct fortran *f, const struct buffer *buffer)
{
    struct routine *routine = &f->routine;
    struct expr *size = size_of(routine, buffer->statement->value);
    bool is_fixed =
        size->op == OP_INTEGER && (uint64_t)size->integer <= MOST_FIXED_BYTES && !buffer->is_duplicated;
    uint32_t bytes = buffer->element.bytes;
    struct variable *variable =
        bytes ? fortran_new_vector(
                    f, buffer->element,
                    is_fixed ? expr_integer(routine, OFFSET_TYPE, (size->integer + bytes - 1) / bytes) : NULL)
              : fortran_new_text(f, is_fixed ? size : buffer->statement->value);
    return EXPR(routine, OP_ADDRESS, ADDRESS_TYPE, expr_variable(routine, variable));
}

/* What stays of an allocation is a call with the variable and its size, for optimised_moves.c. */
static void replace_allocation(struct fortran *f, struct block *block, uint32_t index, struct buffer *buffer)
{
    struct routine *routine = &f->routine;
    struct statement *statement = block->statements.items[index];
    struct expr *call = statement->value;
    if (!buffer->address)
        buffer->address = new_address(f, buffer);
    statement->value = buffer->address;
    fortran_insert(block, index,
                   statement_new(routine, STATEMENT_CALL, NULL,
                                 EXPR(routine, OP_CALL, VOID_TYPE, call->operands[0], buffer->address,
                                      size_of(routine, call)),
                                 statement->line));
}

/* TRIM(S) is S(:LEN_TRIM(S)). The call's arguments are where the length and the address go, then S. */
static void replace_trim(struct fortran *f, struct block *block, uint32_t index)
{
    struct routine *routine = &f->routine;
    struct statement *statement = block->statements.items[index];
    struct expr *const *arguments = statement->value->operands + 1;
    struct variable *length = expr_root(arguments[0]), *address = expr_root(arguments[1]);
    if (!length || !address)
        return;
    struct expr *trimmed = expr_text(routine, EXPR_INTRINSIC, "LEN_TRIM",
                                     EXPR(routine, EXPR_TEXT, TEXT_TYPE, arguments[3], arguments[2]));
    trimmed->type = DEFAULT_INTEGER;
    length->is_addressed = address->is_addressed = false;
    address->is_intermediate = true;
    *statement = *statement_new(routine, STATEMENT_ASSIGN, expr_variable(routine, length),
                                EXPR(routine, OP_CONVERT, length->type, trimmed), statement->line);
    fortran_insert(block, index,
                   statement_new(routine, STATEMENT_ASSIGN, expr_variable(routine, address), arguments[3],
                                 statement->line));
}

/* Allocation does not fail. */
static struct expr *without_null_test(void *context, struct expr *expr)
{
    struct array_buffers *buffers = context;
    bool is_test = (expr->op == OP_EQUAL || expr->op == OP_NOT_EQUAL) &&
                   expr_is_integer(expr->operands[1], 0) && expr->operands[0]->type.kind == VALUE_POINTER &&
                   allocates(expr_peek_bare(expr->operands[0]));
    return is_test ? expr_integer(&buffers->f->routine, expr->type, expr->op == OP_NOT_EQUAL) : expr;
}

static void find_allocations(struct array_buffers *buffers)
{
    VEC_EACH (block, &buffers->f->routine.blocks)
        for (uint32_t i = 0; i < (*block)->statements.count; i++) {
            struct statement *statement = (*block)->statements.items[i];
            const char *callee = expr_callee(statement->value);
            if (strcmp(callee, "free") == 0 || strstr(callee, "builtin_stack_") ||
                strcmp(callee, "__builtin_unreachable") == 0 ||
                (allocates(statement->value) && !statement->target)) {
                statement->kind = STATEMENT_NONE;
            } else if (strcmp(callee, "_gfortran_string_trim") == 0) {
                replace_trim(buffers->f, *block, i);
            } else if (allocates(statement->value) && statement->target->op == OP_DECL) {
                buffers->owners[statement->target->variable->id] = buffers->all.count;
                vec_push(&buffers->all,
                         (struct buffer){.same_as = buffers->all.count, .statement = statement});
            }
        }
}

/* The compiler types its buffers of constant length as arrays of single characters. */
static void type_fixed_buffers(struct fortran *f)
{
    const struct unit *unit = f->routine.unit;
    for (uint32_t id = 0; id < f->routine.variables.count; id++) {
        struct variable *variable = f->routine.variables.items[id];
        const struct gim_type *type = &unit->types[variable->type.id];
        if (!variable->is_temporary || type->kind != TYPE_ARRAY || !variable->type.bytes ||
            !is_character_type(unit, type->target))
            continue;
        fortran_symbol(f, variable)->rank = 0;
        fortran_symbol(f, variable)->length = expr_integer(&f->routine, OFFSET_TYPE, variable->type.bytes);
    }
}

static bool could_be(const struct fortran *f, const struct buffer *buffer, const struct variable *array)
{
    const struct unit *unit = f->routine.unit;
    const struct fortran_symbol *symbol = array->symbol;
    return symbol && symbol->is_indirect && array->storage == STORAGE_LOCAL && !array->is_temporary &&
           unit->locations[unit->decls[array->decl].location].line == buffer->statement->line &&
           symbol->element.kind == buffer->element.kind && symbol->element.bytes == buffer->element.bytes;
}

/* An automatic array whose name is lost is still known by its line and type, if nothing else has those. */
static void find_automatic_arrays(struct array_buffers *buffers)
{
    struct fortran *f = buffers->f;
    VEC_EACH (buffer, &buffers->all) {
        struct variable *found = NULL;
        uint32_t matches = 0;
        VEC_EACH (array, &f->routine.variables) {
            if (!could_be(f, buffer, *array))
                continue;
            found = *array;
            VEC_EACH (other, &buffers->all)
                matches += could_be(f, other, found);
        }
        if (matches == 1 && !buffer->address && !f->is_in_cycle)
            buffer->address = expr_variable(&f->routine, found);
    }
}

void fortran_find_buffers(struct fortran *f)
{
    struct routine *routine = &f->routine;
    struct array_buffers buffers = {.f = f, .owners = ids_new_unset(routine->variables.count + 1)};
    type_fixed_buffers(f);
    find_allocations(&buffers);
    routine_sweep(routine);
    for (buffers.has_changed = buffers.all.count; buffers.has_changed;) {
        buffers.has_changed = false;
        VEC_EACH (block, &routine->blocks)
            VEC_EACH (statement, &(*block)->statements)
                if ((*statement)->kind == STATEMENT_ASSIGN)
                    follow(&buffers, *statement);
    }
    routine_map(routine, note_access, &buffers);
    find_automatic_arrays(&buffers);
    routine_map(routine, without_null_test, &buffers);
    VEC_EACH (at, &routine->blocks) {
        struct block *block = *at;
        for (uint32_t i = 0; i < block->statements.count; i++) {
            const struct statement *statement = block->statements.items[i];
            if (statement->target && statement->target->op == OP_DECL && allocates(statement->value))
                replace_allocation(f, block, i++, owner(&buffers, statement->target));
        }
        if (block->exit == EXIT_IF && block->condition->op == OP_INTEGER)
            block_goto(block, block->successors.items[!block->condition->integer]);
    }
    vec_free(&buffers.all);
    g_free(buffers.owners);
    routine_sweep(routine);
}
