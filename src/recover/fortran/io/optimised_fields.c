/* Decodes the stores to parameter blocks and descriptors by byte offset, and hands each to the call that it
 * reaches. */
#include "recover/fortran/io/optimised.h"
#include "recover/passes/ssa.h"

#include <string.h>

struct field_store {
    struct variable *record;
    const char *name;
    int64_t offset, dimension;
    struct expr *value;
    struct statement *statement;
    struct block *block;
    uint32_t index;
};

struct gathering {
    struct fortran *f;
    VEC(struct field_store) stores;
    struct multimap by_record, by_field;
    struct expr *no_error;
    struct map tests;               /* variable id -> the value that it has without an error */
    struct map outcomes;            /* record -> variable id */
    VEC(struct field_store) copies; /* assignments to insert before stores */
};

static bool is_record(const struct fortran *f, const struct variable *variable)
{
    return variable && variable->is_temporary &&
           f->routine.unit->types[variable->type.id].kind == TYPE_STRUCT &&
           (strstr(variable->name, "parm.") || fortran_is_temporary(variable, "atmp"));
}

static struct variable *record_at(struct fortran *f, struct expr *address)
{
    struct variable *variable =
        address->type.kind == VALUE_POINTER ? expr_root(expr_peek_bare(address)) : NULL;
    return is_record(f, variable) ? variable : NULL;
}

static uint64_t key_of(const struct variable *record, int64_t offset)
{
    return map_pair(record->id, (uint32_t)offset);
}

static bool is_conversion(const struct expr *expr)
{
    return expr->op == OP_CONVERT || expr->op == OP_VIEW;
}

/* The part of a stored value that falls in a field which starts `skipped` bytes into it. */
static struct expr *part_of(struct routine *routine, struct expr *value, int64_t skipped,
                            struct value_type field)
{
    struct expr *known = expr_peek(value);
    if (known->op == OP_AGGREGATE && !known->count)
        return expr_integer(routine, field, 0);
    if (known->op == OP_INTEGER)
        return expr_integer(routine, field,
                            skipped < 8 ? wrapping_narrowed(known->integer >> 8 * skipped, field.bytes) : 0);
    if (skipped == 0 && value->type.bytes == field.bytes) {
        if (field.kind != VALUE_POINTER || value->type.kind == VALUE_POINTER)
            return value;
        while (is_conversion(known) && known->operands[0]->type.kind != VALUE_POINTER)
            known = expr_peek(known->operands[0]);
        return is_conversion(known) ? known->operands[0] : EXPR(routine, OP_CONVERT, field, value);
    }
    return NULL;
}

static void add_fields(struct gathering *gathering, struct field_store store, int64_t first, uint32_t id)
{
    struct routine *routine = &gathering->f->routine;
    const struct unit *unit = routine->unit;
    struct value_type field = lift_type(unit, id);
    const struct gim_type *type = &unit->types[field.id];
    int64_t start = store.offset, end = first + store.statement->target->type.bytes;
    if (start >= end || start + field.bytes <= first || type->kind == TYPE_UNION)
        return;
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->member_count; i++) {
        const struct gim_member *member = &unit->members[type->first_member + i];
        store.name = unit_string(unit, member->name);
        store.offset = start + member->offset / 8;
        add_fields(gathering, store, first, member->type);
    }
    int64_t step = type->kind == TYPE_ARRAY ? lift_type(unit, type->target).bytes : 0;
    for (int64_t i = 0; step && i * step < field.bytes; i++) {
        store.offset = start + i * step;
        store.dimension = i;
        add_fields(gathering, store, first, type->target);
    }
    if (field.kind == VALUE_OTHER)
        return;
    store.value = start < first ? NULL : part_of(routine, store.statement->value, start - first, field);
    if (!store.value)
        store.value = expr_text(routine, OP_OPAQUE, "merged store to an I/O specifier", NULL);
    multimap_add(&gathering->by_record, store.record->id, gathering->stores.count);
    multimap_add(&gathering->by_field, key_of(store.record, start), gathering->stores.count);
    vec_push(&gathering->stores, store);
}

static bool in_record(struct fortran *f, struct expr *storage, struct lvalue *lvalue)
{
    return (storage->op == OP_FIELD || storage->op == OP_MEMORY) && lvalue_of(f, storage, lvalue) &&
           is_record(f, lvalue->variable) && !lvalue->offset.count;
}

/* The stores to a field that reach a statement. */
static void find_reaching(const struct gathering *gathering, uint64_t key, struct block *home, uint32_t index,
                          id_vec *reaching)
{
    uint32_t first = multimap_first(&gathering->by_field, key);
    if (first != NO_ID && multimap_next(&gathering->by_field, first) == NO_ID) {
        vec_push(reaching, multimap_value(&gathering->by_field, first));
        return;
    }
    struct map seen = {0};
    block_vec pending = {0};
    vec_push(&pending, home);
    for (; pending.count; index = NO_ID) {
        const struct block *block = vec_pop(&pending);
        uint32_t latest = NO_ID;
        MULTIMAP_EACH (at, &gathering->by_field, key) {
            const struct field_store *store =
                &gathering->stores.items[multimap_value(&gathering->by_field, at)];
            if (store->block == block && store->index < index)
                latest = multimap_value(&gathering->by_field, at);
        }
        if (latest != NO_ID)
            ids_add(reaching, latest);
        else
            VEC_EACH (predecessor, &block->predecessors)
                if (map_add(&seen, (*predecessor)->id))
                    vec_push(&pending, *predecessor);
    }
    map_free(&seen);
    vec_free(&pending);
}

/* NULL if nothing is stored there. Different values meet in a carrier, as at a PHI. */
static struct expr *stored_value(struct gathering *gathering, uint64_t key, struct block *block,
                                 uint32_t index)
{
    struct routine *routine = &gathering->f->routine;
    id_vec reaching = {0};
    find_reaching(gathering, key, block, index, &reaching);
    struct expr *value = reaching.count ? gathering->stores.items[reaching.items[0]].value : NULL;
    bool is_same = true;
    VEC_EACH (id, &reaching) {
        struct expr *other = gathering->stores.items[*id].value;
        is_same &=
            other == value || (value->op != OP_DECL && other->op != OP_DECL && expr_same(value, other));
    }
    if (!is_same) {
        struct variable *carrier = routine_new_temporary(routine, value->type);
        value = expr_variable(routine, carrier);
        VEC_EACH (id, &reaching) {
            struct field_store copy = gathering->stores.items[*id];
            copy.statement =
                statement_new(routine, STATEMENT_ASSIGN, value, copy.value, copy.statement->line);
            vec_push(&gathering->copies, copy);
        }
    }
    vec_free(&reaching);
    return value;
}

static void add_pair(struct routine *routine, expr_vec *operands, const struct field_store *field,
                     struct expr *value)
{
    struct expr *word = fortran_raised(expr_text(routine, EXPR_WORD, field->name, NULL));
    word->variable = field->record;
    word->integer = field->dimension;
    vec_push(operands, word);
    vec_push(operands, value);
}

static bool is_unimportant(const char *field)
{
    static const char *const fields[] = {"filename", "line", "offset",    "span", "elem_len",
                                         "version",  "rank", "attribute", "type", NULL};
    return g_strv_contains(fields, field);
}

static void add_record(struct gathering *gathering, struct variable *record, struct io_site site,
                       expr_vec *operands)
{
    struct routine *routine = &gathering->f->routine;
    MULTIMAP_EACH (at, &gathering->by_record, record->id) {
        uint32_t id = multimap_value(&gathering->by_record, at);
        const struct field_store *field = &gathering->stores.items[id];
        uint64_t key = key_of(record, field->offset);
        if (multimap_value(&gathering->by_field, multimap_first(&gathering->by_field, key)) != id ||
            is_unimportant(field->name))
            continue;
        struct expr *value = stored_value(gathering, key, site.block, site.index);
        if (!value)
            continue;
        struct variable *descriptor = record_at(gathering->f, value);
        add_pair(routine, operands, field, descriptor ? expr_peek_bare(value) : value);
        if (descriptor && descriptor != record)
            add_record(gathering, descriptor, site, operands);
    }
}

/* It counts as memory, so that no use of it moves across a call. */
static struct expr *outcome_of(struct gathering *gathering, const struct variable *record)
{
    struct routine *routine = &gathering->f->routine;
    if (map_get(&gathering->outcomes, record->id) == NO_ID) {
        struct variable *outcome = routine_new_temporary(routine, DEFAULT_INTEGER);
        outcome->is_addressed = outcome->is_kept = true;
        map_set(&gathering->outcomes, record->id, outcome->id);
    }
    return expr_variable(routine, routine->variables.items[map_get(&gathering->outcomes, record->id)]);
}

/* An item that is computed is stored in a temporary just before its call. */
static struct expr *boxed_item(struct routine *routine, struct expr *address, struct io_site site)
{
    const struct variable *copy = fortran_addressed_temporary(address);
    for (uint32_t i = site.index; copy && copy->type.kind <= VALUE_COMPLEX && i-- > 0;) {
        const struct statement *statement = site.block->statements.items[i];
        if (statement->kind == STATEMENT_ASSIGN && statement->target->variable == copy) {
            const struct expr *value = statement->value;
            bool is_plain = value->op == OP_DECL ? value->variable->is_intermediate
                                                 : !value->count || (value->op == OP_COMPLEX &&
                                                                     !value->operands[0]->variable &&
                                                                     !value->operands[1]->variable);
            return is_plain ? EXPR(routine, EXPR_BOXED, address->type, statement->value) : address;
        }
        if (statement->kind != STATEMENT_NONE &&
            (expr_mentions(statement->target, copy) || expr_mentions(statement->value, copy)))
            break;
    }
    return address;
}

static void complete_call(struct gathering *gathering, struct io_site site)
{
    struct fortran *f = gathering->f;
    struct statement *statement = site.block->statements.items[site.index];
    struct expr *call = statement->value;
    const char *callee = expr_callee(call);
    struct variable *record = call->count > 1 ? record_at(f, call->operands[1]) : NULL;
    if (!record)
        return;
    expr_vec operands = {0};
    for (uint32_t i = 0; i < call->count; i++)
        vec_push(&operands, i == 1 ? expr_peek_bare(call->operands[i]) : call->operands[i]);
    bool transfers = g_str_has_prefix(callee, "_gfortran_transfer_") && call->count > 2;
    if (io_verb_of(callee)) {
        add_record(gathering, record, site, &operands);
        add_pair(&f->routine, &operands, &(struct field_store){.record = record, .name = IO_OUTCOME},
                 outcome_of(gathering, record));
    } else if (transfers && record_at(f, call->operands[2])) {
        add_record(gathering, record_at(f, call->operands[2]), site, &operands);
    } else if (transfers && g_str_has_suffix(callee, "_write")) {
        operands.items[2] = boxed_item(&f->routine, call->operands[2], site);
    }
    statement->value = expr_new(&f->routine, OP_CALL, call->type, operands.count, operands.items);
    vec_free(&operands);
}

/* Whether the library's last call with a parameter block was one from the middle of a statement. */
static bool is_under_way(const struct variable *record, struct io_site site)
{
    struct map seen = {0};
    io_site_vec pending = {0};
    const char *callee = "";
    vec_push(&pending, site);
    while (pending.count && !*callee) {
        site = vec_pop(&pending);
        while (site.index-- > 0 && !*callee) {
            const struct statement *statement = site.block->statements.items[site.index];
            if (statement->kind == STATEMENT_CALL && statement->value->count > 1 &&
                expr_root(expr_peek_bare(statement->value->operands[1])) == record)
                callee = expr_callee(statement->value);
        }
        VEC_EACH (earlier, &site.block->predecessors)
            if (map_add(&seen, (*earlier)->id))
                vec_push(&pending, (struct io_site){*earlier, (*earlier)->statements.count});
    }
    map_free(&seen);
    vec_free(&pending);
    return io_verb_of(callee) ? io_verb_of(callee)->finish != NULL : !g_str_has_suffix(callee, "_done");
}

/* The value of a tree that only tests for an error in mid-statement; else -1. */
static int error_test(const struct gathering *gathering, struct expr *expr)
{
    if (expr->op == OP_DECL && map_get(&gathering->tests, expr->variable->id) != NO_ID)
        return (int)map_get(&gathering->tests, expr->variable->id);
    int first = expr->count && expr->operands[0] ? error_test(gathering, expr->operands[0]) : -1;
    bool is_logical = expr->type.kind == VALUE_LOGICAL;
    if (first < 0)
        return expr == gathering->no_error ? 0 : -1;
    if (expr->op == OP_EQUAL || expr->op == OP_NOT_EQUAL)
        return expr->operands[1]->op == OP_INTEGER
                   ? (first == expr->operands[1]->integer) == (expr->op == OP_EQUAL)
                   : -1;
    if (is_logical && (expr->op == OP_NOT || expr->op == OP_BIT_NOT))
        return !first;
    return expr->op == OP_CONVERT || (expr->op == OP_BIT_AND && !first) ? first : -1;
}

static void note_tests(struct gathering *gathering)
{
    struct routine *routine = &gathering->f->routine;
    g_autofree uint32_t *agreeing = g_new0(uint32_t, 2 * (size_t)routine->variables.count);
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (statement, &(*block)->statements) {
            const struct variable *target = statement_defines(*statement);
            int value =
                target && variable_is_register(target) ? error_test(gathering, (*statement)->value) : -1;
            if (value >= 0 && ++agreeing[2 * target->id + (uint32_t)value] == target->definitions)
                map_set(&gathering->tests, target->id, (uint32_t)value);
        }
}

static struct expr *without_error_test(void *context, struct expr *expr)
{
    const struct gathering *gathering = context;
    for (uint32_t side = 0;
         expr->type.kind == VALUE_LOGICAL && (expr->op == OP_BIT_AND || expr->op == OP_BIT_OR) && side < 2;
         side++)
        if (error_test(gathering, expr->operands[side]) == (expr->op == OP_BIT_AND))
            return expr->operands[!side];
    return expr;
}

/* An implied DO tests for an error before each iteration, as the recovered statement does by itself. */
static void drop_error_tests(struct gathering *gathering)
{
    struct routine *routine = &gathering->f->routine;
    routine_count(routine);
    for (uint32_t known = NO_ID; known != gathering->tests.count;) {
        known = gathering->tests.count;
        note_tests(gathering);
    }
    routine_map(routine, without_error_test, gathering);
    VEC_EACH (block, &routine->blocks) {
        int value = (*block)->exit == EXIT_IF ? error_test(gathering, (*block)->condition) : -1;
        if (value >= 0)
            block_goto(*block, (*block)->successors.items[!value]);
        /* What is left of a test that was joined to the loop's own. */
        struct expr *test = (*block)->exit == EXIT_IF && gathering->tests.count ? (*block)->condition : NULL;
        struct expr *inner = test && test->op == OP_NOT_EQUAL && expr_is_integer(test->operands[1], 0)
                                 ? expr_peek(test->operands[0])
                                 : NULL;
        if (inner && inner->op >= OP_LESS && inner->op <= OP_NOT_EQUAL &&
            inner->operands[0]->type.kind == VALUE_INTEGER)
            (*block)->condition = inner;
    }
    map_free(&gathering->tests);
}

/* A PHI that is left with one edge is a copy. */
static void drop_lone_carriers(struct routine *routine)
{
    VEC_EACH (variable, &routine->variables)
        if ((*variable)->is_carrier && (*variable)->definitions == 1) {
            (*variable)->is_carrier = false;
            (*variable)->is_intermediate = true;
        }
}

/* Packing an array that is contiguous already gives its own address, and leaves nothing to unpack. */
static bool skip_packing(struct gathering *gathering, struct io_site site)
{
    struct statement *statement = site.block->statements.items[site.index];
    const char *callee = expr_callee(statement->value);
    bool packs = strcmp(callee, "_gfortran_internal_pack") == 0 && statement->target;
    struct variable *record = packs || strcmp(callee, "_gfortran_internal_unpack") == 0
                                  ? record_at(gathering->f, statement->value->operands[1])
                                  : NULL;
    struct expr *data = NULL;
    if (!record)
        return false;
    MULTIMAP_EACH (at, &gathering->by_record, record->id) {
        const struct field_store *field = &gathering->stores.items[multimap_value(&gathering->by_record, at)];
        if (strcmp(field->name, "stride") == 0 && !fortran_is_temporary(record, "atmp") &&
            (field->dimension || !expr_is_integer(expr_peek(field->value), 1)))
            return false;
        if (strcmp(field->name, "data") == 0 && packs && !data)
            data = stored_value(gathering, key_of(record, field->offset), site.block, site.index);
    }
    if (data)
        statement->value = data;
    else if (!packs)
        statement->kind = STATEMENT_NONE;
    return true;
}

static void forward_load(struct gathering *gathering, struct io_site site)
{
    struct fortran *f = gathering->f;
    struct statement *statement = site.block->statements.items[site.index];
    struct lvalue lvalue;
    if (!in_record(f, statement->value, &lvalue))
        return;
    /* The flags come first in every parameter block. */
    bool is_outcome = strstr(lvalue.variable->name, "_parm.") && lvalue.offset.constant == 0;
    struct expr *value = is_outcome && is_under_way(lvalue.variable, site) ? gathering->no_error
                         : is_outcome
                             ? outcome_of(gathering, lvalue.variable)
                             : stored_value(gathering, key_of(lvalue.variable, lvalue.offset.constant),
                                            site.block, site.index);
    if (value && value->type.bytes == statement->value->type.bytes)
        statement->value = value;
}

static int compare_backwards(const void *left, const void *right)
{
    const struct field_store *a = left, *b = right;
    return a->index != b->index ? (a->index < b->index) - (a->index > b->index)
                                : (a->offset < b->offset) - (a->offset > b->offset);
}

void fortran_gather_io_fields(struct fortran *f)
{
    struct routine *routine = &f->routine;
    struct gathering gathering = {.f = f, .no_error = expr_integer(routine, DEFAULT_INTEGER, 0)};
    struct lvalue lvalue;
    routine_sweep(routine);
    VEC_EACH (block, &routine->blocks)
        for (uint32_t i = 0; i < (*block)->statements.count; i++) {
            struct statement *statement = (*block)->statements.items[i];
            if (io_describes_type(routine->unit, statement))
                statement->kind = STATEMENT_NONE;
            if (statement->kind != STATEMENT_ASSIGN || !in_record(f, statement->target, &lvalue))
                continue;
            add_fields(&gathering,
                       (struct field_store){
                           .record = lvalue.variable, .statement = statement, .block = *block, .index = i},
                       lvalue.offset.constant, lvalue.variable->type.id);
            statement->kind = STATEMENT_NONE;
        }
    VEC_EACH (block, &routine->blocks)
        for (uint32_t i = 0; i < (*block)->statements.count; i++) {
            enum statement_kind kind = (*block)->statements.items[i]->kind;
            if (kind == STATEMENT_NONE || skip_packing(&gathering, (struct io_site){*block, i}))
                continue;
            if (kind == STATEMENT_ASSIGN)
                forward_load(&gathering, (struct io_site){*block, i});
            else if (kind == STATEMENT_CALL)
                complete_call(&gathering, (struct io_site){*block, i});
        }
    vec_sort(&gathering.copies, compare_backwards);
    VEC_EACH (copy, &gathering.copies)
        fortran_insert(copy->block, copy->index, copy->statement);
    drop_error_tests(&gathering);
    vec_free(&gathering.stores);
    vec_free(&gathering.copies);
    multimap_free(&gathering.by_record);
    multimap_free(&gathering.by_field);
    map_free(&gathering.outcomes);
    routine_sweep(routine);
    drop_lone_carriers(routine);
}
