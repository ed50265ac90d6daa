/* What each vector operation computes in one lane. */
#include "recover/vectors/work.h"

#include <string.h>

#define TRUTH_TYPE value_type_of(VALUE_LOGICAL, 4)

/* An operation, and the piece of its result that is wanted. */
struct request {
    struct lowering *lowering;
    struct routine *routine;
    struct expr *expr;
    struct expr *const *arguments; /* without a callee */
    uint32_t count;                /* of the result's lanes */
    struct value_type type;        /* of one of them */
    struct lane lane;
    unsigned detail; /* from the table of forms */
};

const char *lanes_operation(const struct expr *expr)
{
    if (expr && expr->op == OP_OPAQUE)
        return expr->text;
    return expr && expr->op == OP_CALL && expr->operands[0]->op == OP_INTERNAL ? expr->operands[0]->text
                                                                               : expr_callee(expr);
}

static struct expr *refuse(struct routine *routine, const struct expr *expr)
{
    if (*lanes_operation(expr))
        return routine_refuse(routine, "the vector operation %s", lanes_operation(expr));
    return routine_refuse(routine, "a vector that is passed, returned or changed in part");
}

static struct expr *argument_at(const struct request *r, uint32_t index, uint32_t first)
{
    return lanes_value(r->lowering, r->arguments[index], (struct lane){first, r->lane.is_backwards});
}

static struct expr *argument(const struct request *r, uint32_t index)
{
    return argument_at(r, index, r->lane.first);
}

static struct expr *converted(const struct request *r, uint32_t index, uint32_t first)
{
    return lanes_convert(r->lowering, argument_at(r, index, first), r->type);
}

static struct expr *zero_of(struct routine *routine, struct value_type type)
{
    return type.kind == VALUE_REAL ? expr_real(routine, type, 0) : expr_integer(routine, type, 0);
}

static struct expr *resolved(const struct lowering *lowering, struct expr *expr)
{
    const struct vector *kept = lanes_register(lowering, expr);
    return kept && kept->constructor ? kept->constructor : expr;
}

/* NULL past the last one. */
static struct expr *element(const struct expr *constructor, uint32_t index)
{
    return index < constructor->count ? constructor->operands[index]->operands[0] : NULL;
}

/* Whether the lanes of a piece are one value, or integers that are evenly spaced. */
static bool is_series(const struct expr *constructor, uint32_t first, uint32_t width, int64_t *step)
{
    const struct expr *start = element(constructor, first);
    *step = 0;
    for (uint32_t i = 1; i < width && start; i++) {
        const struct expr *next = element(constructor, first + i);
        if (!next || next->op != start->op || next->variable != start->variable || next->count ||
            g_strcmp0(next->text, start->text) != 0)
            return false;
        if (next->integer == start->integer && *step == 0)
            continue;
        if (!value_is_integral(start->type) || next->integer != (int32_t)next->integer ||
            start->integer != (int32_t)start->integer)
            return false;
        *step = i == 1 ? next->integer - start->integer : *step;
        if (next->integer != start->integer + *step * i)
            return false;
    }
    return true;
}

static struct expr *construct(const struct request *r)
{
    uint32_t each = MAX(lanes_of(r->lowering, element(r->expr, 0)), 1);
    struct expr *value = element(r->expr, r->lane.first / each);
    int64_t step;
    if (!value)
        return zero_of(r->routine, r->type);
    if (lanes_of(r->lowering, value))
        return lanes_value(r->lowering, value, (struct lane){r->lane.first % each, r->lane.is_backwards});
    if (value->op == OP_INTEGER && r->type.kind == VALUE_LOGICAL)
        return expr_integer(r->routine, r->type, value->integer != 0);
    if (value->op == OP_INTEGER && is_series(r->expr, r->lane.first, r->lowering->width, &step))
        return lanes_series(r->lowering, r->type, value->integer, step, r->lane);
    return value;
}

static struct expr *reinterpret(const struct request *r)
{
    uint32_t bytes = r->expr->type.bytes / r->count;
    uint32_t offset = r->expr->op == OP_BITS ? (uint32_t)r->arguments[2]->integer / 8 : 0;
    return lanes_bits(r->lowering, r->arguments[0], offset + r->lane.first * bytes, r->type, bytes,
                      r->lane.is_backwards);
}

static struct expr *lane_by_lane(const struct request *r)
{
    g_autofree struct expr **operands = g_new(struct expr *, r->expr->count);
    for (uint32_t i = 0; i < r->expr->count; i++) {
        uint32_t count = lanes_of(r->lowering, r->expr->operands[i]);
        if (count && count != r->count)
            return refuse(r->routine, r->expr);
        operands[i] = lanes_value(r->lowering, r->expr->operands[i], r->lane);
    }
    return expr_new(r->routine, r->expr->op, r->type, r->expr->count, operands);
}

static struct expr *choose(const struct request *r)
{
    struct expr *condition = argument(r, 0);
    struct expr *then = argument(r, 1);
    return EXPR(r->routine, OP_SELECT, r->type, condition, then, argument(r, 2));
}

static struct expr *permuted(const struct request *r, uint32_t from, bool is_backwards)
{
    uint32_t count = MAX(lanes_of(r->lowering, r->arguments[0]), 1);
    return lanes_value(r->lowering, r->arguments[from / count % 2],
                       (struct lane){from % count, is_backwards});
}

static struct expr *permute(const struct request *r)
{
    struct expr *selector = resolved(r->lowering, r->arguments[2]);
    const struct expr *first = selector->op == OP_AGGREGATE ? element(selector, r->lane.first) : NULL;
    uint32_t width = r->lowering->width;
    int64_t step;
    if (first && first->op == OP_INTEGER && is_series(selector, r->lane.first, width, &step))
        return permuted(r, (uint32_t)first->integer - (step < 0 ? width - 1 : 0),
                        r->lane.is_backwards != (step < 0));
    struct expr *index = argument(r, 2);
    index = EXPR(r->routine, OP_BIT_AND, index->type, index,
                 expr_integer(r->routine, index->type, 2 * (int64_t)r->count - 1));
    struct expr *value = permuted(r, 0, false);
    for (uint32_t from = 1; from < 2 * r->count; from++)
        value =
            EXPR(r->routine, OP_SELECT, r->type,
                 EXPR(r->routine, OP_EQUAL, TRUTH_TYPE, index, expr_integer(r->routine, index->type, from)),
                 permuted(r, from, false), value);
    return value;
}

/* The arguments are the vector, the new part and its offset in bits. */
static struct expr *insert(const struct request *r)
{
    uint32_t bytes = r->expr->type.bytes / r->count;
    int64_t offset = (int64_t)r->lane.first * bytes - r->arguments[2]->integer / 8;
    return offset < 0 || offset >= r->arguments[1]->type.bytes
               ? argument(r, 0)
               : lanes_bits(r->lowering, r->arguments[1], (uint32_t)offset, r->type, bytes, false);
}

enum half { HALF_LOW, HALF_HIGH, HALF_EVEN, HALF_ODD };

static uint32_t lane_in_half(const struct request *r)
{
    return r->detail >= HALF_EVEN ? 2 * r->lane.first + (r->detail == HALF_ODD)
                                  : r->lane.first + (r->detail == HALF_HIGH ? r->count : 0);
}

static struct expr *unpack(const struct request *r)
{
    return converted(r, 0, lane_in_half(r));
}

static struct expr *widening_product(const struct request *r)
{
    struct expr *left = converted(r, 0, lane_in_half(r));
    return EXPR(r->routine, OP_MULTIPLY, r->type, left, converted(r, 1, lane_in_half(r)));
}

static struct expr *pack(const struct request *r)
{
    uint32_t each = MAX(lanes_of(r->lowering, r->arguments[0]), 1);
    return converted(r, r->lane.first >= each, r->lane.first % each);
}

/* Operations that are exact in twice the width, and then drop low bits. */
enum scaling { HIGH_PRODUCT, SCALED_PRODUCT, ROUNDED_PRODUCT, AVERAGE_DOWN, AVERAGE_UP };

static struct expr *scaled(const struct request *r)
{
    struct routine *routine = r->routine;
    if (r->type.bytes > 4)
        return refuse(routine, r->expr);
    struct value_type wide = value_type_of(r->type.kind, MAX(2 * r->type.bytes, 4));
    int64_t dropped = r->detail >= AVERAGE_DOWN ? 1 : 8 * r->type.bytes - (r->detail != HIGH_PRODUCT);
    struct expr *left = lanes_convert(r->lowering, argument(r, 0), wide);
    struct expr *value = EXPR(routine, r->detail >= AVERAGE_DOWN ? OP_ADD : OP_MULTIPLY, wide, left,
                              lanes_convert(r->lowering, argument(r, 1), wide));
    if (r->detail == ROUNDED_PRODUCT || r->detail == AVERAGE_UP)
        value = EXPR(routine, OP_ADD, wide, value, expr_integer(routine, wide, (int64_t)1 << (dropped - 1)));
    value = EXPR(routine, OP_SHIFT_RIGHT, wide, value,
                 expr_integer(routine, value_type_of(VALUE_INTEGER, 4), dropped));
    return lanes_convert(r->lowering, value, r->type);
}

/* Adds narrow lanes, or their products or distances, to the last argument. GCC defines only the total over
 * all lanes, so any lane may take any term. */
static struct expr *accumulate(const struct request *r)
{
    struct routine *routine = r->routine;
    struct expr *sum = argument(r, r->detail == OP_NONE ? 1 : 2);
    for (uint32_t at = r->lane.first; at < lanes_of(r->lowering, r->arguments[0]); at += r->count) {
        struct expr *term = converted(r, 0, at);
        if (r->detail == OP_MULTIPLY)
            term = EXPR(routine, OP_MULTIPLY, r->type, term, converted(r, 1, at));
        if (r->detail == OP_SUBTRACT) {
            struct value_type type = value_type_of(VALUE_INTEGER, r->type.bytes);
            term = EXPR(routine, OP_SUBTRACT, type, lanes_convert(r->lowering, argument_at(r, 0, at), type),
                        lanes_convert(r->lowering, argument_at(r, 1, at), type));
            term = lanes_convert(r->lowering, EXPR(routine, OP_ABS, type, term), r->type);
        }
        sum = EXPR(routine, OP_ADD, r->type, sum, term);
    }
    return sum;
}

static struct expr *subtract_and_add(const struct request *r)
{
    struct expr *left = argument(r, 0);
    return EXPR(r->routine, r->lane.first % 2 ? OP_ADD : OP_SUBTRACT, r->type, left, argument(r, 1));
}

/* `detail` is the parity of the lanes that add. */
static struct expr *fused_alternately(const struct request *r)
{
    struct expr *call = lane_by_lane(r);
    if (call->op == OP_CALL)
        call->operands[0] =
            expr_text(r->routine, OP_INTERNAL, r->lane.first % 2 == r->detail ? "FMA" : "FMS", NULL);
    return call;
}

/* The arguments are the address, its alignment and the mask. */
static struct expr *masked_load(const struct request *r)
{
    return lanes_load_if(r->lowering, argument(r, 2),
                         lanes_memory(r->lowering, r->type, r->arguments[0], 0, r->lane),
                         zero_of(r->routine, r->type));
}

/* A gather's mask has the type of its data, and the sign of each lane counts. */
static struct expr *gather_condition(const struct request *r)
{
    struct expr *mask = argument(r, 3);
    if (mask->type.kind == VALUE_LOGICAL)
        return mask;
    if (mask->op == OP_REAL || mask->op == OP_INTEGER)
        return expr_integer(r->routine, TRUTH_TYPE,
                            mask->op == OP_REAL ? !strchr(mask->text, 'x') : mask->integer != 0);
    struct value_type type = value_type_of(VALUE_INTEGER, r->type.bytes);
    return EXPR(r->routine, OP_LESS, TRUTH_TYPE, lanes_bits(r->lowering, mask, 0, type, type.bytes, false),
                expr_integer(r->routine, type, 0));
}

/* The arguments are the value of lanes that are masked off, the base, the indices, the mask and the scale. */
static struct expr *gather(const struct request *r)
{
    struct routine *routine = r->routine;
    struct value_type type = value_type_of(VALUE_INTEGER, 8);
    if (r->lane.first >= lanes_of(r->lowering, r->arguments[2]))
        return zero_of(routine, r->type);
    struct expr *offset = EXPR(routine, OP_MULTIPLY, type, lanes_convert(r->lowering, argument(r, 2), type),
                               expr_integer(routine, type, r->arguments[4]->integer));
    struct expr *address = EXPR(routine, OP_POINTER_ADD, r->arguments[1]->type, r->arguments[1], offset);
    struct expr *condition = gather_condition(r);
    return lanes_load_if(r->lowering, condition,
                         EXPR(routine, OP_MEMORY, r->type, address, expr_integer(routine, type, 0)),
                         argument(r, 0));
}

/* The vector ABI names a variant _ZGV, its instruction set, N for unmasked, the lanes, a letter for each
 * parameter, _ and the scalar function. */
static struct expr *library_variant(const struct request *r)
{
    struct routine *routine = r->routine;
    const char *name = lanes_operation(r->expr);
    const char *scalar_name = strchr(name + 1, '_');
    if (!scalar_name++ || name[strlen("_ZGVb")] != 'N' ||
        strspn(name + strlen("_ZGVbN"), "0123456789v") + strlen("_ZGVbN_") != (size_t)(scalar_name - name))
        return refuse(routine, r->expr);
    struct variable *scalar = NULL;
    VEC_EACH (variable, &routine->variables)
        if ((*variable)->storage == STORAGE_FUNCTION && strcmp((*variable)->name, scalar_name) == 0)
            scalar = *variable;
    if (!scalar) {
        const struct variable *variant = expr_root(r->expr->operands[0]);
        scalar = routine_new_temporary(routine, variant->type);
        scalar->name = scalar_name;
        scalar->decl = variant->decl;
        scalar->storage = STORAGE_FUNCTION;
        scalar->is_temporary = false;
    }
    struct expr *call = lane_by_lane(r);
    if (call->op != OP_CALL)
        return call;
    call->operands[0] = EXPR(routine, OP_ADDRESS, call->operands[0]->type, expr_variable(routine, scalar));
    return expr_rebuild(routine, call, call->operands);
}

static const char *const roundings[] = {"FLOOR", "CEIL", "TRUNC", "RINT", "ROUND"};

/* x86's own functions. Those that give integers may pack two vectors into one. */
static struct expr *rounded(const struct request *r)
{
    uint32_t each = MAX(lanes_of(r->lowering, r->arguments[0]), 1);
    if (r->lane.first / each + 1 >= r->expr->count)
        return zero_of(r->routine, r->type);
    struct expr *value = argument_at(r, r->lane.first / each, r->lane.first % each);
    struct expr *callee = expr_text(r->routine, OP_INTERNAL, roundings[r->detail], NULL);
    return lanes_convert(r->lowering, EXPR(r->routine, OP_CALL, value->type, callee, value), r->type);
}

static const struct form {
    const char *pattern;
    struct expr *(*lower)(const struct request *);
    uint32_t arguments; /* at least */
    unsigned detail;
    bool is_irregular; /* neighbouring lanes do different things */
} forms[] = {
    {"vec_cond_expr", choose, 3, 0, false},
    {"VCOND_MASK", choose, 3, 0, false},
    {"vec_perm_expr", permute, 3, 0, false},
    {"bit_insert_expr", insert, 3, 0, true},
    {"vec_duplicate_expr", unpack, 1, HALF_LOW, false},
    {"VEC_CONVERT", unpack, 1, HALF_LOW, false},
    {"vec_unpack*_lo_expr", unpack, 1, HALF_LOW, false},
    {"vec_unpack*_hi_expr", unpack, 1, HALF_HIGH, false},
    {"vec_pack*_trunc_expr", pack, 2, 0, false},
    {"vec_pack_float_expr", pack, 2, 0, false},
    {"*widen_mult_lo_expr", widening_product, 2, HALF_LOW, false},
    {"*widen_mult_hi_expr", widening_product, 2, HALF_HIGH, false},
    {"*widen_mult_even_expr", widening_product, 2, HALF_EVEN, true},
    {"*widen_mult_odd_expr", widening_product, 2, HALF_ODD, true},
    {"mult_highpart_expr", scaled, 2, HIGH_PRODUCT, false},
    {"MULH", scaled, 2, HIGH_PRODUCT, false},
    {"MULHS", scaled, 2, SCALED_PRODUCT, false},
    {"MULHRS", scaled, 2, ROUNDED_PRODUCT, false},
    {"AVG_FLOOR", scaled, 2, AVERAGE_DOWN, false},
    {"AVG_CEIL", scaled, 2, AVERAGE_UP, false},
    {"widen_sum_expr", accumulate, 2, OP_NONE, false},
    {"dot_prod_expr", accumulate, 3, OP_MULTIPLY, false},
    {"sad_expr", accumulate, 3, OP_SUBTRACT, false},
    {"VEC_ADDSUB", subtract_and_add, 2, 0, true},
    {"VEC_FMADDSUB", fused_alternately, 3, 1, true},
    {"VEC_FMSUBADD", fused_alternately, 3, 0, true},
    {"MASK_LOAD", masked_load, 3, 0, false},
    {"FMA", lane_by_lane, 3, 0, false},
    {"FMS", lane_by_lane, 3, 0, false},
    {"FNMA", lane_by_lane, 3, 0, false},
    {"FNMS", lane_by_lane, 3, 0, false},
    {"SQRT", lane_by_lane, 1, 0, false},
    {"RSQRT", lane_by_lane, 1, 0, false},
    {"FLOOR", lane_by_lane, 1, 0, false},
    {"CEIL", lane_by_lane, 1, 0, false},
    {"TRUNC", lane_by_lane, 1, 0, false},
    {"ROUND", lane_by_lane, 1, 0, false},
    {"RINT", lane_by_lane, 1, 0, false},
    {"NEARBYINT", lane_by_lane, 1, 0, false},
    {"?FLOOR", rounded, 1, 0, false}, /* to an int or a long */
    {"?CEIL", rounded, 1, 1, false},
    {"?RINT", rounded, 1, 3, false},
    {"?ROUND", rounded, 1, 4, false},
    {"COPYSIGN", lane_by_lane, 2, 0, false},
    {"XORSIGN", lane_by_lane, 2, 0, false},
    {"_ZGV??*", library_variant, 1, 0, false},
    {"__builtin_ia32_gather?iv*", gather, 5, 0, false},
    {"__builtin_ia32_gatheralt?iv*", gather, 5, 0, false},
    {"__builtin_ia32_floorp*", rounded, 1, 0, false},
    {"__builtin_ia32_ceilp*", rounded, 1, 1, false},
    {"__builtin_ia32_truncp*", rounded, 1, 2, false},
    {"__builtin_ia32_rintp*", rounded, 1, 3, false},
    {"__builtin_ia32_cvtps2dq*", rounded, 1, 3, false},
    {"__builtin_ia32_vec_pack_sfix*", rounded, 2, 3, false},
    {"__builtin_ia32_roundp?_az*", rounded, 1, 4, false},
};

static const struct form *form_of(const struct expr *expr)
{
    const char *name = lanes_operation(expr);
    for (size_t i = 0; *name && i < G_N_ELEMENTS(forms); i++)
        if (g_pattern_match_simple(forms[i].pattern, name))
            return expr->count >= forms[i].arguments + (expr->op == OP_CALL) ? &forms[i] : NULL;
    return NULL;
}

static bool is_lane_by_lane(const struct expr *expr)
{
    enum gim_role role = expr->op < GIM_OP_COUNT ? op_table[expr->op].role : ROLE_OTHER;
    return role == ROLE_UNARY || role == ROLE_BINARY || role == ROLE_COMPARE || expr->op == OP_SELECT;
}

struct expr *lanes_value(struct lowering *lowering, struct expr *vector, struct lane lane)
{
    struct routine *routine = lowering->routine;
    uint32_t count = lanes_of(lowering, vector);
    int64_t offset;
    if (count == 0)
        return lanes_scalar(lowering, vector);
    if (lane.first + lowering->width > count)
        return routine_refuse(routine, "an operation on vectors whose lanes do not match");
    vector = resolved(lowering, vector);
    if (vector->op == OP_DECL || lanes_address(lowering, vector, &offset))
        return lanes_storage(lowering, vector, lane);
    const struct form *form = form_of(vector);
    struct request request = {lowering, routine,
                              vector,   vector->op == OP_CALL ? vector->operands + 1 : vector->operands,
                              count,    lane_type(routine->unit, vector->type),
                              lane,     form ? form->detail : 0};
    if (form)
        return form->lower(&request);
    if (vector->op == OP_AGGREGATE)
        return construct(&request);
    if (vector->op == OP_VIEW || vector->op == OP_BITS)
        return reinterpret(&request);
    return is_lane_by_lane(vector) ? lane_by_lane(&request) : refuse(routine, vector);
}

static bool is_regular_permutation(const struct expr *selector, uint32_t width, bool *reverses)
{
    for (uint32_t first = 0; first < selector->count; first += width) {
        int64_t step;
        if (!is_series(selector, first, width, &step) || ABS(step) != 1 ||
            (first && *reverses != (step < 0)) ||
            element(selector, first)->integer % width != (step < 0 ? width - 1 : 0))
            return false;
        *reverses = step < 0;
    }
    return selector->count > 0;
}

static bool keeps_lanes(const struct lowering *lowering, const struct expr *view, uint32_t width)
{
    const struct expr *source = view->operands[0];
    uint32_t bytes = view->type.bytes / lanes_of(lowering, view);
    return bytes && lanes_of(lowering, source) * bytes == source->type.bytes &&
           (view->op == OP_VIEW || view->operands[2]->integer % (8 * (int64_t)bytes * width) == 0);
}

bool lanes_are_regular(const struct lowering *lowering, struct expr *vector, uint32_t width, bool *reverses)
{
    uint32_t count = lanes_of(lowering, vector);
    if (count == 0)
        return !lanes_are_involved(lowering, vector);
    vector = resolved(lowering, vector);
    const struct form *form = form_of(vector);
    if (count % width || (form && form->is_irregular) ||
        ((vector->op == OP_VIEW || vector->op == OP_BITS) && !keeps_lanes(lowering, vector, width)))
        return false;
    if (form && form->lower == permute) {
        const struct expr *selector = resolved(lowering, vector->operands[2]);
        if (selector->op != OP_AGGREGATE || selector->count != count ||
            !is_regular_permutation(selector, width, reverses))
            return false;
    }
    int64_t step;
    bool has_scalars = vector->op == OP_AGGREGATE && !lanes_of(lowering, element(vector, 0));
    for (uint32_t first = 0; has_scalars && first < count; first += width)
        if (!is_series(vector, first, width, &step))
            return false;
    for (uint32_t i = 0; i < vector->count; i++)
        if (!lanes_are_regular(lowering,
                               vector->op == OP_AGGREGATE ? element(vector, i) : vector->operands[i], width,
                               reverses))
            return false;
    return true;
}

/* The last argument is the vector, and one before it the value to start from. */
static struct expr *reduce(struct lowering *lowering, const struct expr *call, unsigned op)
{
    struct expr *vector = call->operands[call->count - 1];
    struct expr *result = call->count > 2 ? call->operands[1] : NULL;
    for (uint32_t i = 0; i < lanes_of(lowering, vector); i++) {
        struct expr *next = lanes_value(lowering, vector, (struct lane){i, false});
        result = result ? EXPR(lowering->routine, op, next->type, result, next) : next;
    }
    return result;
}

static struct expr *compare_whole(struct lowering *lowering, const struct expr *comparison)
{
    struct routine *routine = lowering->routine;
    struct expr *differs = NULL;
    for (uint32_t i = 0; i < lanes_of(lowering, comparison->operands[0]); i++) {
        struct expr *left = lanes_value(lowering, comparison->operands[0], (struct lane){i, false});
        struct expr *right = lanes_value(lowering, comparison->operands[1], (struct lane){i, false});
        if (left->type.kind != VALUE_LOGICAL || !expr_is_integer(right, 0))
            left = EXPR(routine, OP_NOT_EQUAL, comparison->type, left, right);
        differs = differs ? EXPR(routine, OP_BIT_OR, comparison->type, differs, left) : left;
    }
    return comparison->op == OP_EQUAL ? expr_negate(routine, differs) : differs;
}

struct expr *lanes_scalar(struct lowering *lowering, struct expr *expr)
{
    static const struct {
        const char *name;
        unsigned op;
    } reductions[] = {{"REDUC_PLUS", OP_ADD},   {"FOLD_LEFT_PLUS", OP_ADD}, {"REDUC_MAX", OP_MAX},
                      {"REDUC_MIN", OP_MIN},    {"REDUC_AND", OP_BIT_AND},  {"REDUC_IOR", OP_BIT_OR},
                      {"REDUC_XOR", OP_BIT_XOR}};
    if (!lanes_are_involved(lowering, expr))
        return expr;
    if (lanes_of(lowering, expr))
        return refuse(lowering->routine, expr);
    for (size_t i = 0; i < G_N_ELEMENTS(reductions); i++)
        if (strcmp(lanes_operation(expr), reductions[i].name) == 0 &&
            lanes_of(lowering, expr->operands[expr->count - 1]))
            return reduce(lowering, expr, reductions[i].op);
    if (lanes_of(lowering, expr->operands[0]) && (expr->op == OP_EQUAL || expr->op == OP_NOT_EQUAL))
        return compare_whole(lowering, expr);
    if (lanes_of(lowering, expr->operands[0]) && (expr->op == OP_BITS || expr->op == OP_VIEW))
        return lanes_bits(lowering, expr->operands[0],
                          expr->op == OP_BITS ? (uint32_t)expr->operands[2]->integer / 8 : 0, expr->type,
                          expr->type.bytes, false);
    if (*lanes_operation(expr))
        return refuse(lowering->routine, expr);
    /* An element of a vector that is viewed as an array. */
    int64_t offset;
    struct expr *address = expr->op == OP_INDEX && expr->operands[0]->op == OP_VIEW
                               ? lanes_address(lowering, expr->operands[0], &offset)
                               : NULL;
    if (address) {
        struct routine *routine = lowering->routine;
        struct value_type type = value_type_of(VALUE_INTEGER, 8);
        struct expr *bytes =
            EXPR(routine, OP_MULTIPLY, type, lanes_convert(lowering, expr->operands[1], type),
                 expr_integer(routine, type, expr->type.bytes));
        return EXPR(routine, OP_MEMORY, expr->type,
                    EXPR(routine, OP_POINTER_ADD, address->type, address, bytes),
                    expr_integer(routine, type, offset));
    }
    g_autofree struct expr **operands = g_new(struct expr *, expr->count);
    for (uint32_t i = 0; i < expr->count; i++)
        operands[i] = lanes_scalar(lowering, expr->operands[i]);
    return expr_rebuild(lowering->routine, expr, operands);
}
