/* Bytes that are set or copied in bulk, or under another type than the variable's, become assignments of the
 * variable's own type. */
#include "recover/fortran/optimised.h"
#include "recover/fortran/units/heading.h"
#include "recover/fortran/values/optimised_lvalues.h"

#include <string.h>

enum { WIDEST_SCALAR = 32 };

/* Where the next statement goes. */
struct move_cursor {
    struct fortran *f;
    struct block *block;
    uint32_t index;
};

struct memory_move {
    struct lvalue to, from;
    struct expr *fill; /* the byte that memset repeats; NULL for a copy */
};

static void emit(struct move_cursor *cursor, struct expr *target, struct expr *value)
{
    struct routine *routine = &cursor->f->routine;
    fortran_insert(cursor->block, cursor->index++,
                   statement_new(routine, STATEMENT_ASSIGN, target, value, routine->line));
}

static struct expr *emit_copy(struct move_cursor *cursor, struct expr *value)
{
    struct routine *routine = &cursor->f->routine;
    struct variable *copy = routine_new_temporary(routine, value->type);
    copy->is_kept = true;
    emit(cursor, expr_variable(routine, copy), value);
    return expr_variable(routine, copy);
}

static struct expr *number(const struct move_cursor *cursor, int64_t value)
{
    return expr_integer(&cursor->f->routine, OFFSET_TYPE, value);
}

/* Leaves the cursor after a new loop, and returns one in its body. */
static struct move_cursor emit_loop(struct move_cursor *cursor, struct variable *counter, struct expr *first,
                                    struct expr *last, struct expr *step)
{
    struct routine *routine = &cursor->f->routine;
    struct block *block = cursor->block, *head = routine_new_block(routine, block->position);
    struct block *body = routine_new_block(routine, block->position),
                 *rest = block_split(routine, block, cursor->index);
    head->statement = statement_new(routine, STATEMENT_COUNT, expr_variable(routine, counter),
                                    EXPR(routine, OP_LIST, VOID_TYPE, first, narrowed(cursor->f, last), step),
                                    routine->line);
    vec_push(&block->statements, head->statement);
    block_goto(block, head);
    head->exit = EXIT_COUNT;
    head->line = body->line = routine->line;
    vec_push(&head->successors, body);
    vec_push(&head->successors, rest);
    block_goto(body, head);
    *cursor = (struct move_cursor){cursor->f, rest, 0};
    return (struct move_cursor){cursor->f, body, 0};
}

static void advance(struct memory_move *move, struct expr *count, int64_t size)
{
    linear_add(&move->to.offset, count, size, LINEAR_SAME_WIDTH);
    linear_add(&move->from.offset, count, size, LINEAR_SAME_WIDTH);
}

static struct expr *fill_value(struct fortran *f, const struct memory_move *move, struct value_type type)
{
    char bytes[WIDEST_SCALAR];
    if (move->fill->op != OP_INTEGER)
        return type.bytes == 1 ? EXPR(&f->routine, OP_CONVERT, type, move->fill)
                               : routine_refuse(&f->routine, "numbers that are filled with a computed byte");
    memset(bytes, (int)move->fill->integer, sizeof bytes);
    return fortran_constant_from(f, bytes, type);
}

static void emit_text(struct move_cursor *cursor, const struct memory_move *move, struct expr *length)
{
    struct fortran *f = cursor->f;
    struct routine *routine = &f->routine;
    struct expr *value = NULL;
    if (!move->fill) {
        value = EXPR(routine, EXPR_TEXT, TEXT_TYPE, lvalue_address(f, &move->from), length);
    } else if (expr_is_integer(move->fill, ' ')) {
        value = raised_string(f, " ", 1);
    } else {
        struct expr *code = fortran_value(f, EXPR(routine, OP_CONVERT, DEFAULT_INTEGER, move->fill));
        value =
            INTRINSIC(f, "REPEAT", TEXT_TYPE, INTRINSIC(f, "CHAR", TEXT_TYPE, code), raise_index(f, length));
    }
    emit(cursor, EXPR(routine, EXPR_TEXT, TEXT_TYPE, lvalue_address(f, &move->to), length), value);
}

/* One element of the target, or `size` characters. */
static void emit_element(struct move_cursor *cursor, const struct memory_move *move, int64_t size)
{
    struct fortran *f = cursor->f;
    struct value_type type = lvalue_type(f, &move->to);
    if (type.kind == VALUE_TEXT)
        emit_text(cursor, move, number(cursor, size));
    else
        emit(cursor, lvalue_access(f, &move->to, type),
             move->fill ? fill_value(f, move, type) : lvalue_access(f, &move->from, type));
}

/* Adds the bytes from the start of an array to the element that an lvalue is based on. */
static void add_subscripts(struct fortran *f, struct linear *sum, const struct lvalue *lvalue, int64_t sign)
{
    struct routine *routine = &f->routine;
    struct expr *element = lvalue->base->count ? lvalue->base->operands[0] : lvalue->base, *flat = NULL;
    for (uint32_t k = element->op == EXPR_ELEMENT ? element->count - 1 : 0; k > 0; k--) {
        struct expr *array = raise_variable(f, lvalue->variable),
                    *dimension = raised_integer(f, DEFAULT_INTEGER, k);
        struct expr *own = EXPR(routine, OP_SUBTRACT, OFFSET_TYPE, element->operands[k],
                                fortran_symbol(f, lvalue->variable)->dimensions[k - 1].declared_low);
        flat = flat ? EXPR(routine, OP_ADD, OFFSET_TYPE, own,
                           EXPR(routine, OP_MULTIPLY, OFFSET_TYPE, flat,
                                INTRINSIC(f, "SIZE", DEFAULT_INTEGER, array, dimension)))
                    : own;
    }
    if (flat)
        linear_add(sum, flat, sign * element->type.bytes, LINEAR_THROUGH_CONVERSIONS);
}

/* How far the target is past the source, if they may be in the same storage; else NULL. */
static struct expr *distance_of(struct fortran *f, const struct memory_move *move)
{
    int64_t to = 0, from = 0;
    if (move->fill || !move->from.variable)
        return NULL;
    const struct variable *area = fortran_area_of(f, move->to.variable, &to);
    if (move->to.variable != move->from.variable &&
        (!area || area != fortran_area_of(f, move->from.variable, &from)))
        return NULL;
    struct linear distance = move->to.offset;
    linear_add(&distance, linear_expr(&f->routine, &move->from.offset, OFFSET_TYPE), -1, LINEAR_SAME_WIDTH);
    distance.constant += to - from;
    add_subscripts(f, &distance, &move->to, 1);
    add_subscripts(f, &distance, &move->from, -1);
    return linear_expr(&f->routine, &distance, OFFSET_TYPE);
}

/* The elements in one column, if the move is of whole columns; else 0. */
static int64_t column_size(struct fortran *f, const struct memory_move *move, const struct expr *count,
                           int64_t size)
{
    const struct fortran_symbol *array = fortran_symbol(f, move->to.variable);
    int64_t column = 0;
    for (uint32_t k = 1; k < array->rank && count->op == OP_INTEGER; k++) {
        const struct expr *stride = array->dimensions[k].stride;
        if (stride && stride->op == OP_INTEGER && stride->integer > 1 && stride->integer < count->integer &&
            count->integer % stride->integer == 0 && move->to.offset.constant % (stride->integer * size) == 0)
            column = stride->integer;
    }
    return column;
}

/* A loop over `count` elements, backwards if it would otherwise overwrite what it has yet to read. */
static void emit_elements(struct move_cursor *cursor, struct memory_move move, struct expr *count,
                          int64_t size, bool may_overlap)
{
    struct fortran *f = cursor->f;
    struct routine *routine = &f->routine;
    struct expr *distance = may_overlap ? distance_of(f, &move) : NULL;
    int64_t column = column_size(f, &move, count, size);
    struct expr *one = expr_integer(routine, DEFAULT_INTEGER, 1),
                *back = expr_integer(routine, DEFAULT_INTEGER, -1);
    struct expr *first = one, *last = column ? number(cursor, count->integer / column) : count, *step = one;
    if (distance && distance->op != OP_INTEGER) {
        struct expr *is_ahead =
            emit_copy(cursor, EXPR(routine, OP_GREATER, DEFAULT_LOGICAL, distance, number(cursor, 0)));
        last = EXPR(routine, OP_CONVERT, DEFAULT_INTEGER, last);
        first = EXPR(routine, OP_SELECT, DEFAULT_INTEGER, is_ahead, last, one);
        last = EXPR(routine, OP_SELECT, DEFAULT_INTEGER, is_ahead, one, last);
        step = EXPR(routine, OP_SELECT, DEFAULT_INTEGER, is_ahead, back, one);
    } else if (distance && distance->integer > 0) {
        first = narrowed(f, last);
        last = one;
        step = back;
    }
    struct variable *counter = routine_new_temporary(routine, DEFAULT_INTEGER);
    struct move_cursor body = emit_loop(cursor, counter, first, last, step);
    advance(&move, EXPR(routine, OP_SUBTRACT, DEFAULT_INTEGER, expr_variable(routine, counter), one),
            size * MAX(column, 1));
    if (column)
        emit_elements(&body, move, number(cursor, column), size, may_overlap);
    else
        emit_element(&body, &move, size);
}

static struct expr *quotient(struct move_cursor *cursor, struct expr *bytes, int64_t size)
{
    struct routine *routine = &cursor->f->routine;
    struct linear sum = {0};
    linear_add(&sum, bytes, 1, LINEAR_SAME_WIDTH);
    bool is_exact = !sum.is_too_long && sum.constant % size == 0;
    for (uint32_t i = 0; i < sum.count; i++) {
        is_exact &= sum.terms[i].coefficient % size == 0;
        sum.terms[i].coefficient /= size;
    }
    sum.constant /= size;
    return is_exact ? linear_expr(routine, &sum, OFFSET_TYPE)
                    : EXPR(routine, OP_DIVIDE, OFFSET_TYPE, EXPR(routine, OP_CONVERT, OFFSET_TYPE, bytes),
                           number(cursor, size));
}

/* The length of the strings in an array, if that is a constant; else 0. */
static int64_t string_size(struct fortran *f, const struct lvalue *lvalue)
{
    const struct fortran_symbol *symbol = lvalue->variable ? fortran_symbol(f, lvalue->variable) : NULL;
    return symbol && symbol->rank && symbol->length && symbol->length->op == OP_INTEGER
               ? symbol->length->integer
               : 0;
}

/* Whether a length is known to be whole strings, and not always the same one. */
static bool counts_strings(struct move_cursor *cursor, struct expr *bytes, int64_t size)
{
    return size && bytes->op != OP_INTEGER && quotient(cursor, bytes, size)->op != OP_DIVIDE;
}

/* The bytes from an lvalue to the end of its member or string; INT64_MAX if there is no telling. */
static int64_t room_at(struct fortran *f, const struct lvalue *lvalue, bool within_string)
{
    int64_t offset = 0, size = within_string ? string_size(f, lvalue) : 0;
    if (size)
        return size - (lvalue->offset.constant % size + size) % size;
    if (!lvalue->variable || lvalue->offset.count || !fortran_area_of(f, lvalue->variable, &offset) ||
        lvalue->base->operands[0]->op != OP_DECL)
        return INT64_MAX;
    return lvalue->variable->type.bytes - lvalue->offset.constant;
}

static bool is_aligned(const struct lvalue *lvalue, int64_t size)
{
    for (uint32_t i = 0; i < lvalue->offset.count; i++)
        if (lvalue->offset.terms[i].coefficient % size)
            return false;
    return lvalue->offset.constant % size == 0;
}

static int64_t emit_complex_part(struct move_cursor *cursor, const struct memory_move *move,
                                 struct value_type type)
{
    struct fortran *f = cursor->f;
    struct routine *routine = &f->routine;
    struct value_type part = value_type_of(VALUE_REAL, type.bytes / 2);
    struct lvalue whole = move->to;
    bool is_imaginary = whole.offset.constant % type.bytes != 0;
    whole.offset.constant -= is_imaginary ? part.bytes : 0;
    if (!is_aligned(&whole, type.bytes))
        routine_refuse(routine, "a store to a part of a complex number that is chosen at run time");
    struct expr *target = lvalue_access(f, &whole, type), *parts[2];
    parts[is_imaginary] = move->fill ? fill_value(f, move, part) : lvalue_access(f, &move->from, part);
    parts[!is_imaginary] = EXPR(routine, is_imaginary ? OP_REAL_PART : OP_IMAG_PART, part, target);
    emit(cursor, target, expr_new(routine, OP_COMPLEX, type, 2, parts));
    return part.bytes;
}

/* Moves as many of the first `bytes` as one statement or loop can, and returns their number. */
static int64_t emit_piece(struct move_cursor *cursor, const struct memory_move *move, int64_t bytes)
{
    struct fortran *f = cursor->f;
    struct value_type type = lvalue_type(f, &move->to);
    bool is_text = type.kind == VALUE_TEXT;
    bytes = MIN(bytes, room_at(f, &move->to, false));
    int64_t most = move->fill ? bytes : MIN(bytes, room_at(f, &move->from, false));
    int64_t size = is_text ? MAX(string_size(f, &move->to), string_size(f, &move->from)) : type.bytes;
    bool is_constant = !move->fill && !move->from.variable;
    if (is_text && !move->fill && lvalue_type(f, &move->from).kind != VALUE_TEXT) {
        size = MIN(MIN(most, room_at(f, &move->to, true)), MIN(lvalue_type(f, &move->from).bytes, 8));
        while (size & (size - 1))
            size--;
        emit_text(cursor, move, number(cursor, size));
        return size;
    }
    if (is_text) {
        int64_t room = MIN(room_at(f, &move->to, true), move->fill ? bytes : room_at(f, &move->from, true));
        if (room != size || most < 2 * size || is_constant) {
            emit_text(cursor, move, number(cursor, MIN(most, room)));
            return MIN(most, room);
        }
    } else if (type.kind == VALUE_COMPLEX && 2 * bytes >= size &&
               (bytes < size || move->to.offset.constant % size)) {
        return emit_complex_part(cursor, move, type);
    } else if (type.kind > VALUE_COMPLEX || !size || bytes < size || move->to.offset.constant % size) {
        routine_refuse(&f->routine, "a store to a part of a number, or to a derived type");
        return 0;
    }
    if (most < 2 * size || is_constant) {
        emit_element(cursor, move, size);
        return size;
    }
    emit_elements(cursor, *move, number(cursor, most / size), size, true);
    return most / size * size;
}

static void settle(struct fortran *f, struct memory_move *move, struct value_type wanted)
{
    lvalue_settle(f, &move->to, wanted);
    if (!move->fill)
        lvalue_settle(f, &move->from, lvalue_type(f, &move->to));
}

/* An offset must not change while the move is under way. */
static void fix_offset(struct move_cursor *cursor, struct lvalue *lvalue, const struct variable *written)
{
    for (uint32_t i = 0; i < lvalue->offset.count; i++)
        if (expr_mentions(lvalue->offset.terms[i].atom, written))
            lvalue->offset.terms[i].atom = emit_copy(cursor, lvalue->offset.terms[i].atom);
}

static void emit_move(struct move_cursor *cursor, struct memory_move move, struct expr *bytes,
                      struct value_type wanted)
{
    struct fortran *f = cursor->f;
    settle(f, &move, wanted);
    if (!move.to.variable) {
        routine_refuse(&f->routine, "a store to a constant");
        return;
    }
    struct value_type type = lvalue_type(f, &move.to);
    if (type.kind != VALUE_TEXT) {
        fix_offset(cursor, &move.to, move.to.variable);
        fix_offset(cursor, &move.from, move.to.variable);
    }
    if (bytes->op != OP_INTEGER) {
        int64_t size = type.kind == VALUE_TEXT ? string_size(f, &move.to) : type.bytes;
        if (type.kind == VALUE_TEXT && !counts_strings(cursor, bytes, size))
            emit_text(cursor, &move, bytes);
        else if (size)
            emit_elements(cursor, move, quotient(cursor, bytes, size), size, true);
        else
            routine_refuse(&f->routine, "a block move of a derived type");
        return;
    }
    struct expr *distance = NULL;
    for (int64_t left = bytes->integer; left > 0 && !f->routine.refusal;) {
        int64_t done = emit_piece(cursor, &move, left);
        left -= done;
        distance = left && !distance ? distance_of(f, &move) : distance;
        if (left && distance &&
            (distance->op != OP_INTEGER || (distance->integer > 0 && distance->integer < bytes->integer)))
            routine_refuse(&f->routine, "a block move over several variables that overlaps itself");
        advance(&move, number(cursor, done), 1);
        if (left)
            settle(f, &move, wanted);
    }
}

static void raise_allocation(struct move_cursor *cursor, const struct expr *call, struct memory_move move)
{
    struct fortran *f = cursor->f;
    const struct fortran_symbol *symbol = fortran_symbol(f, move.to.variable);
    struct expr *bytes = call->operands[2];
    if (symbol->is_allocatable && symbol->rank)
        cursor->index += fortran_allocate(f, cursor->block, cursor->index, move.to.variable,
                                          raise_index(f, quotient(cursor, bytes, symbol->element.bytes)));
    else if (symbol->is_allocatable)
        emit(cursor, expr_variable(&f->routine, move.to.variable),
             EXPR(&f->routine, OP_CALL, TEXT_TYPE, expr_text(&f->routine, OP_INTERNAL, "BLANKS", NULL),
                  bytes));
    move.fill = number(cursor, 0);
    if (strcmp(expr_callee(call), "calloc") == 0)
        emit_move(cursor, move, bytes, VOID_TYPE);
}

static bool raise_library_move(struct move_cursor *cursor, const struct expr *call)
{
    struct fortran *f = cursor->f;
    const char *callee = expr_callee(call);
    struct memory_move move = {0};
    bool is_copy = strcmp(callee, "memcpy") == 0 || strcmp(callee, "memmove") == 0;
    bool is_allocation = strstr(callee, "alloc") && call->count == 3 && !g_str_has_suffix(callee, "_") &&
                         strcmp(callee, "realloc") != 0;
    if ((!is_copy && !is_allocation && strcmp(callee, "memset") != 0) ||
        !lvalue_at(f, call->operands[1], &move.to) ||
        (is_copy && !lvalue_at(f, call->operands[2], &move.from)))
        return false;
    move.fill = is_copy ? NULL : call->operands[2];
    if (is_allocation)
        raise_allocation(cursor, call, move);
    else
        emit_move(cursor, move, call->operands[3], expr_is_integer(move.fill, ' ') ? TEXT_TYPE : VOID_TYPE);
    return true;
}

static bool is_storage(const struct expr *expr)
{
    return !expr->is_raised && expr->op < GIM_OP_COUNT && op_table[expr->op].role == ROLE_STORAGE;
}

static bool is_plain_store(struct fortran *f, const struct lvalue *lvalue, const struct expr *target)
{
    struct value_type own = lvalue_type(f, lvalue);
    return own.kind == VALUE_TEXT
               ? is_character(f, target)
               : signed_type(target->type).kind == own.kind && target->type.bytes == own.bytes;
}

static bool raise_store(struct move_cursor *cursor, const struct statement *statement)
{
    struct fortran *f = cursor->f;
    struct expr *target = statement->target, *value = statement->value;
    struct memory_move move = {0};
    if ((!is_storage(target) && (target->op != OP_DECL || target->type.kind != VALUE_OTHER)) ||
        !lvalue_of(f, target, &move.to) || !target->type.bytes)
        return false;
    lvalue_settle(f, &move.to, target->type);
    if (is_plain_store(f, &move.to, target) && is_character(f, target) == is_character(f, value))
        return false;
    if (value->op == OP_AGGREGATE && !value->count) {
        move.fill = number(cursor, 0);
    } else if (value->op == OP_INTEGER) {
        int64_t words[] = {value->integer, value->type.kind == VALUE_INTEGER && value->integer < 0 ? -1 : 0};
        lvalue_of(f, raised_string(f, (const char *)words, MIN(target->type.bytes, sizeof words)),
                  &move.from);
    } else if (value->op == OP_AGGREGATE || value->op == OP_WIDE_INTEGER) {
        return false;
    } else {
        bool is_split = target->type.bytes > lvalue_type(f, &move.to).bytes &&
                        target->type.kind != VALUE_OTHER && value->op != OP_DECL &&
                        lvalue_type(f, &move.to).kind != VALUE_TEXT;
        if (!lvalue_of(f, is_split || value->has_call ? emit_copy(cursor, value) : value, &move.from))
            return false;
    }
    /* A string constant may be shorter than its type, and is then filled with zeros. */
    int64_t bytes = value->op == OP_STRING ? MIN(value->integer, target->type.bytes) : target->type.bytes;
    emit_move(cursor, move, number(cursor, bytes), target->type);
    advance(&move, number(cursor, bytes), 1);
    move.fill = number(cursor, 0);
    if (bytes < target->type.bytes)
        emit_move(cursor, move, number(cursor, target->type.bytes - bytes), target->type);
    return true;
}

/* Stores to both parts of a complex number, one after the other, become one. */
static void join_parts(struct fortran *f, struct statement *first, struct statement *second)
{
    struct lvalue places[2];
    if (first->kind != STATEMENT_ASSIGN || second->kind != STATEMENT_ASSIGN || !is_storage(first->target) ||
        !is_storage(second->target) || first->target->type.kind != VALUE_REAL ||
        second->target->type.kind != VALUE_REAL || first->value->has_call || second->value->has_call ||
        !lvalue_of(f, first->target, &places[0]) || !lvalue_of(f, second->target, &places[1]) ||
        !places[0].variable || !expr_same(places[0].base, places[1].base))
        return;
    struct value_type type = lvalue_type(f, &places[0]);
    int64_t apart = 0;
    if (type.kind != VALUE_COMPLEX || type.bytes != 2 * first->target->type.bytes ||
        !linear_difference(linear_expr(&f->routine, &places[1].offset, OFFSET_TYPE),
                           linear_expr(&f->routine, &places[0].offset, OFFSET_TYPE), &apart) ||
        2 * ABS(apart) != type.bytes || !is_aligned(&places[apart < 0], type.bytes) ||
        expr_mentions(second->value, places[0].variable) ||
        fortran_area_of(f, places[0].variable, &(int64_t){0}))
        return;
    struct expr *values[] = {first->value, second->value};
    second->target = lvalue_access(f, &places[apart < 0], type);
    second->value = EXPR(&f->routine, OP_COMPLEX, type, values[apart < 0], values[apart > 0]);
    first->kind = STATEMENT_NONE;
}

void fortran_raise_moves(struct fortran *f)
{
    struct routine *routine = &f->routine;
    for (uint32_t id = 0, count = routine->blocks.count; id < count; id++) {
        struct move_cursor cursor = {f, routine->blocks.items[id], 0};
        while (cursor.index < cursor.block->statements.count && !routine->refusal) {
            struct statement *statement = cursor.block->statements.items[cursor.index++];
            routine->line = statement->line;
            if (cursor.index < cursor.block->statements.count)
                join_parts(f, statement, cursor.block->statements.items[cursor.index]);
            if (statement->kind == STATEMENT_CALL
                    ? raise_library_move(&cursor, statement->value)
                    : statement->kind == STATEMENT_ASSIGN && raise_store(&cursor, statement))
                statement->kind = STATEMENT_NONE;
        }
    }
    routine_sweep(routine);
}
