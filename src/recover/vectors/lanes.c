/* Writes the planned steps out as scalar statements and loops. */
#include "recover/passes/ssa.h"
#include "recover/vectors/work.h"

#include <string.h>

#define COUNTER_TYPE value_type_of(VALUE_INTEGER, 4)
#define OFFSET_TYPE value_type_of(VALUE_INTEGER, 8)
#define ADDRESS_TYPE value_type_of(VALUE_POINTER, 8)

uint32_t lanes_in(const struct unit *unit, struct value_type type)
{
    const struct gim_type *vector = &unit->types[type.id];
    if (type.kind != VALUE_OTHER || vector->kind != TYPE_VECTOR)
        return 0;
    uint64_t bits = type_resolved(unit, vector->target)->bits;
    return bits ? (uint32_t)CLAMP(vector->bits / bits, 1, MOST_LANES + 1) : 1;
}

struct value_type lane_type(const struct unit *unit, struct value_type vector)
{
    struct value_type type = lift_type(unit, unit->types[vector.id].target);
    return type.kind == VALUE_LOGICAL ? value_type_of(VALUE_LOGICAL, 4) : type;
}

struct vector *lanes_register(const struct lowering *lowering, const struct expr *expr)
{
    return expr && expr->op == OP_DECL && lanes_of(lowering, expr) && expr->variable->is_temporary &&
                   !expr->variable->is_addressed && expr->variable->storage == STORAGE_LOCAL
               ? &lowering->vectors[expr->variable->id]
               : NULL;
}

bool lanes_are_involved(const struct lowering *lowering, const struct expr *expr)
{
    if (!expr || expr->op == OP_ADDRESS)
        return false;
    for (uint32_t i = 0; i < expr->count; i++)
        if (lanes_are_involved(lowering, expr->operands[i]))
            return true;
    return lanes_of(lowering, expr) > 0;
}

static struct expr *new_register(struct routine *routine, struct value_type type, bool is_carrier)
{
    struct variable *variable = routine_new_temporary(routine, type);
    variable->is_carrier = is_carrier;
    variable->is_intermediate = !is_carrier;
    return expr_variable(routine, variable);
}

static void assign(struct lowering *lowering, struct expr *target, struct expr *value)
{
    struct routine *routine = lowering->routine;
    vec_push(&lowering->block->statements,
             statement_new(routine, STATEMENT_ASSIGN, target, value, routine->line));
}

static struct expr *settled(struct lowering *lowering, struct expr *value)
{
    struct expr *result = new_register(lowering->routine, value->type, false);
    assign(lowering, result, value);
    return result;
}

/* Goes on in a new block, and returns the one that it ends. */
static struct block *end_block(struct lowering *lowering)
{
    struct block *ended = lowering->block;
    lowering->block = block_split(lowering->routine, ended, ended->statements.count);
    ended->line = lowering->routine->line;
    return ended;
}

static void assign_if(struct lowering *lowering, struct expr *condition, struct expr *target,
                      struct expr *value)
{
    struct block *test = end_block(lowering);
    assign(lowering, target, value);
    end_block(lowering);
    test->exit = EXIT_IF;
    test->condition = condition;
    vec_push(&test->successors, lowering->block);
}

struct expr *lanes_load_if(struct lowering *lowering, struct expr *condition, struct expr *load,
                           struct expr *otherwise)
{
    if (condition->op == OP_INTEGER)
        return condition->integer ? load : otherwise;
    struct expr *carrier = new_register(lowering->routine, load->type, true);
    assign(lowering, carrier, otherwise);
    assign_if(lowering, condition, carrier, load);
    return settled(lowering, carrier);
}

struct expr *lanes_series(struct lowering *lowering, struct value_type type, int64_t start, int64_t step,
                          struct lane lane)
{
    struct routine *routine = lowering->routine;
    if (!lowering->counter || step == 0)
        return expr_integer(routine, type, start);
    if (lane.is_backwards) {
        start += step * (lowering->width - 1);
        step = -step;
    }
    struct expr *term = lanes_convert(lowering, lowering->counter, type);
    if (ABS(step) != 1)
        term = EXPR(routine, OP_MULTIPLY, type, term, expr_integer(routine, type, ABS(step)));
    if (step < 0)
        return EXPR(routine, OP_SUBTRACT, type, expr_integer(routine, type, start), term);
    return start ? EXPR(routine, OP_ADD, type, term, expr_integer(routine, type, start)) : term;
}

struct expr *lanes_memory(struct lowering *lowering, struct value_type type, struct expr *address,
                          int64_t offset, struct lane lane)
{
    struct routine *routine = lowering->routine;
    if (lowering->counter)
        address = EXPR(routine, OP_POINTER_ADD, address->type, address,
                       lanes_series(lowering, OFFSET_TYPE, 0, type.bytes, lane));
    return EXPR(routine, OP_MEMORY, type, address,
                expr_integer(routine, OFFSET_TYPE, offset + (int64_t)lane.first * type.bytes));
}

struct expr *lanes_address(struct lowering *lowering, struct expr *vector, int64_t *offset)
{
    *offset = 0;
    if (vector->op == OP_MEMORY && vector->count == 2) {
        *offset = vector->operands[1]->integer;
        return vector->operands[0];
    }
    if ((vector->op == OP_BITS || vector->op == OP_VIEW) && vector->operands[0]->type.kind == VALUE_OTHER) {
        struct expr *address = lanes_address(lowering, vector->operands[0], offset);
        *offset += vector->op == OP_BITS ? vector->operands[2]->integer / 8 : 0;
        return address;
    }
    if (lanes_register(lowering, vector) ||
        (vector->op != OP_DECL && vector->op != OP_INDEX && vector->op != OP_FIELD))
        return NULL;
    struct expr *whole = vector;
    while (whole->op == OP_INDEX || whole->op == OP_FIELD)
        whole = whole->operands[0];
    if (whole->op == OP_DECL)
        whole->variable->is_addressed = true;
    return EXPR(lowering->routine, OP_ADDRESS, ADDRESS_TYPE, vector);
}

struct expr *lanes_storage(struct lowering *lowering, struct expr *vector, struct lane lane)
{
    struct routine *routine = lowering->routine;
    struct value_type type = lane_type(routine->unit, vector->type);
    struct vector *kept = lanes_register(lowering, vector);
    if (!kept) {
        int64_t offset;
        struct expr *address = lanes_address(lowering, vector, &offset);
        return address && type.kind != VALUE_LOGICAL
                   ? lanes_memory(lowering, type, address, offset, lane)
                   : routine_refuse(routine, "a vector mask in memory, or a store to part of a vector");
    }
    if (kept->is_array)
        return EXPR(routine, OP_INDEX, type, vector,
                    lanes_series(lowering, COUNTER_TYPE, lane.first, 1, lane));
    if (!kept->scalars)
        kept->scalars = arena_new(&routine->arena, struct variable *, lanes_of(lowering, vector));
    if (!kept->scalars[lane.first]) {
        struct variable *scalar = kept->scalars[lane.first] = routine_new_temporary(routine, type);
        scalar->is_carrier = vector->variable->is_carrier;
        scalar->is_intermediate = !scalar->is_carrier && vector->variable->definitions <= 1;
    }
    return expr_variable(routine, kept->scalars[lane.first]);
}

static void lower_assignment(struct lowering *lowering, const struct lane_step *step)
{
    struct expr *target = step->statement->target;
    struct expr *value = step->statement->value;
    const struct vector *kept = lanes_register(lowering, target);
    uint32_t count = lanes_of(lowering, target);
    int64_t offset;
    bool may_overlap = kept ? expr_mentions(value, target->variable) && count > step->width
                            : lanes_address(lowering, value, &offset) != NULL;
    struct expr *values[MOST_LANES];
    for (uint32_t first = 0; first < count; first += step->width) {
        values[first] = lanes_value(lowering, value, (struct lane){first, step->is_backwards});
        if (may_overlap)
            values[first] = settled(lowering, values[first]);
    }
    for (uint32_t first = 0; first < count; first += step->width)
        assign(lowering, lanes_storage(lowering, target, (struct lane){first, step->is_backwards}),
               values[first]);
}

/* The arguments are the address, its alignment, the mask and the value. */
static void lower_masked_store(struct lowering *lowering, const struct lane_step *step)
{
    struct expr *const *arguments = step->statement->value->operands + 1;
    struct value_type type = lane_type(lowering->routine->unit, arguments[3]->type);
    for (uint32_t first = 0; first < lanes_of(lowering, arguments[3]); first += step->width) {
        struct lane lane = {first, step->is_backwards};
        assign_if(lowering, lanes_value(lowering, arguments[2], lane),
                  lanes_memory(lowering, type, arguments[0], 0, lane),
                  lanes_value(lowering, arguments[3], lane));
    }
}

static void lower_step(struct lowering *lowering, const struct lane_step *step)
{
    struct statement *statement = step->statement;
    if (lanes_of(lowering, statement->target)) {
        lower_assignment(lowering, step);
    } else if (strcmp(lanes_operation(statement->value), "MASK_STORE") == 0 && statement->value->count == 5) {
        lower_masked_store(lowering, step);
    } else {
        statement->value = lanes_scalar(lowering, statement->value);
        statement->target = lanes_scalar(lowering, statement->target);
        vec_push(&lowering->block->statements, statement);
    }
}

static bool is_name_taken(const struct routine *routine, const char *name)
{
    VEC_EACH (variable, &routine->variables)
        if (g_ascii_strncasecmp((*variable)->name, name, strlen(name)) == 0 &&
            !g_ascii_isalnum((*variable)->name[strlen(name)]))
            return true;
    return g_ascii_strcasecmp(unit_string(routine->unit, routine->unit->decls[routine->decl].name), name) ==
           0;
}

/* The loops' counters are versions of one variable, and take its name. */
static struct variable *named_counter(struct lowering *lowering)
{
    struct routine *routine = lowering->routine;
    if (lowering->named_counter)
        return lowering->named_counter;
    const char *name = "lane";
    for (unsigned number = 1; is_name_taken(routine, name); number++)
        name = arena_printf(&routine->arena, "lane%u", number);
    lowering->named_counter = routine_new_temporary(routine, COUNTER_TYPE);
    lowering->named_counter->name = name;
    lowering->named_counter->is_temporary = false;
    return lowering->named_counter;
}

/* Returns the loop's head. */
static struct block *open_loop(struct lowering *lowering, uint32_t width)
{
    struct routine *routine = lowering->routine;
    lowering->width = width;
    lowering->counter = new_register(routine, COUNTER_TYPE, false);
    lowering->counter->variable->origin = named_counter(lowering);
    struct expr *range =
        EXPR(routine, OP_LIST, (struct value_type){0}, expr_integer(routine, COUNTER_TYPE, 0),
             expr_integer(routine, COUNTER_TYPE, width - 1), expr_integer(routine, COUNTER_TYPE, 1));
    struct statement *count =
        statement_new(routine, STATEMENT_COUNT, lowering->counter, range, routine->line);
    count->always_runs = true;
    vec_push(&lowering->block->statements, count);
    end_block(lowering);
    struct block *head = end_block(lowering);
    head->exit = EXIT_COUNT;
    head->statement = count;
    return head;
}

static void close_loop(struct lowering *lowering, struct block *head)
{
    block_goto(end_block(lowering), head);
    vec_push(&head->successors, lowering->block);
    lowering->width = 1;
    lowering->counter = NULL;
}

/* Returns the first step of a later block. */
static uint32_t lower_block(struct lowering *lowering, struct block *block, uint32_t next)
{
    const step_vec *steps = &lowering->steps;
    struct block *head = NULL;
    lowering->block = block;
    block->statements.count = 0;
    for (; next < steps->count && steps->items[next].block == block->id; next++) {
        const struct lane_step *step = &steps->items[next];
        lowering->routine->line = step->statement->line;
        if (step->loop && !head)
            head = open_loop(lowering, step->width);
        lower_step(lowering, step);
        if (head && (next + 1 == steps->count || step[1].loop != step->loop)) {
            close_loop(lowering, head);
            head = NULL;
        }
    }
    lowering->routine->line = lowering->block->line;
    struct expr *condition = lanes_scalar(lowering, lowering->block->condition);
    lowering->block->condition = condition;
    return next;
}

struct lane_survey {
    struct routine *routine;
    bool has_vectors;
};

static struct expr *survey_type(void *context, struct expr *expr)
{
    struct lane_survey *survey = context;
    const struct unit *unit = survey->routine->unit;
    uint32_t count = lanes_in(unit, expr->type);
    /* A vector that is indexed like an array has to be in memory. */
    const struct expr *view = expr->op == OP_INDEX ? expr->operands[0] : expr;
    if (view != expr && view->op == OP_VIEW && view->operands[0]->variable &&
        lanes_in(unit, view->operands[0]->type))
        view->operands[0]->variable->is_addressed = true;
    if (count == 0)
        return expr;
    survey->has_vectors = true;
    const struct gim_type *lane = type_resolved(unit, unit->types[expr->type.id].target);
    if (count > MOST_LANES)
        routine_refuse(survey->routine, "a vector of more than %d lanes", MOST_LANES);
    else if (lane->kind == TYPE_BOOLEAN && lane->precision < lane->bits)
        routine_refuse(survey->routine, "a vector mask with one bit for each lane, as AVX-512 has");
    return expr;
}

void routine_lower_vectors(struct routine *routine)
{
    struct lane_survey survey = {routine, false};
    routine_map(routine, survey_type, &survey);
    if (!survey.has_vectors || routine->refusal)
        return;
    uint32_t variables = routine->variables.count;
    struct lowering lowering = {.routine = routine, .vectors = g_new0(struct vector, variables), .width = 1};
    lanes_plan(&lowering);
    for (uint32_t id = 0, blocks = routine->blocks.count, next = 0; id < blocks; id++)
        next = lower_block(&lowering, routine->blocks.items[id], next);
    for (uint32_t id = 0; id < variables; id++) {
        struct variable *variable = routine->variables.items[id];
        if (lowering.vectors[id].is_array)
            variable->is_intermediate = variable->is_carrier = false;
    }
    g_free(lowering.vectors);
    vec_free(&lowering.steps);
    routine_sweep(routine);
}
