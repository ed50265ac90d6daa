/* Puts complex arithmetic together again, in SSA form. Starting from a store of both parts, it pairs the real
 * operations that computed them, and adds the complex one beside each pair. The real ones are then mostly
 * unused. */
#include "recover/fortran/optimised.h"
#include "recover/passes/ssa.h"

#include <string.h>

enum { DEEPEST_PAIR = 200, FURTHEST_STORE = 16 };

struct position {
    struct block *block;
    uint32_t index;
};

/* A real value that can also be read from a complex one, after a position. */
struct complex_part {
    struct expr *value;
    struct position from;
};

struct pairing {
    struct routine *routine;
    struct value_type type;
    uint32_t variable_count, depth;
    struct position *definitions; /* by variable */
    struct multimap copies;       /* carriers to their positions in `assignments` */
    VEC(struct position) assignments;
    struct complex_part *parts; /* by variable */
    struct position here;
    struct map pairs; /* two variables to the complex one */
    VEC(struct statement *) added;
    struct multimap added_after; /* by block and index */
};

static struct statement *statement_at(struct position position)
{
    return position.block->statements.items[position.index];
}

/* The value of a single-assignment temporary; else NULL. */
static struct expr *value_of(const struct pairing *pairing, const struct expr *expr)
{
    const struct variable *variable = expr->op == OP_DECL ? expr->variable : NULL;
    bool is_known = variable && variable->id < pairing->variable_count && variable_is_register(variable) &&
                    variable->definitions == 1;
    return is_known ? variable->definition->value : NULL;
}

static bool is_phi_read(const struct expr *value)
{
    return value && value->op == OP_DECL && value->variable->is_carrier && value->variable->definitions > 1;
}

static struct expr *source_of(const struct pairing *pairing, struct expr *expr)
{
    for (unsigned hops = 0; hops < DEEPEST_PAIR; hops++) {
        struct expr *value = value_of(pairing, expr);
        if (!value || is_phi_read(value) ||
            (value->op != OP_REAL && !(value->op == OP_DECL && variable_is_register(value->variable))))
            break;
        expr = value;
    }
    return expr;
}

static struct expr *add_after(struct pairing *pairing, struct position position, struct variable *variable,
                              struct expr *value)
{
    struct expr *target = expr_variable(pairing->routine, variable);
    multimap_add(&pairing->added_after, map_pair(position.block->id, position.index), pairing->added.count);
    vec_push(&pairing->added,
             statement_new(pairing->routine, STATEMENT_ASSIGN, target, value, statement_at(position)->line));
    return target;
}

static bool only_computes_between(struct position first, struct position last)
{
    for (uint32_t i = MIN(first.index, last.index) + 1; i < MAX(first.index, last.index); i++) {
        const struct statement *statement = first.block->statements.items[i];
        const struct variable *variable = statement_defines(statement);
        if (!variable || !variable_is_register(variable) || statement->value->has_call)
            return false;
    }
    return first.block == last.block;
}

static bool are_parts(struct expr *real, struct expr *imaginary)
{
    return real && imaginary && real->op == OP_REAL_PART && imaginary->op == OP_IMAG_PART &&
           expr_same(real->operands[0], imaginary->operands[0]);
}

/* How surely two values are the parts of one number. */
static int likeness(const struct pairing *pairing, struct expr *real, struct expr *imaginary)
{
    struct expr *sides[] = {source_of(pairing, real), source_of(pairing, imaginary)};
    struct expr *values[] = {value_of(pairing, sides[0]), value_of(pairing, sides[1])};
    if (values[1] && values[1]->op == OP_NEGATE && !(values[0] && values[0]->op == OP_NEGATE))
        values[1] = value_of(pairing, source_of(pairing, values[1]->operands[0]));
    if (are_parts(values[0], values[1]) || (sides[1]->op == OP_REAL && expr_real_value(sides[1]) == 0))
        return 3;
    if (!values[0] || !values[1] || values[0]->op == OP_IMAG_PART || values[1]->op == OP_REAL_PART)
        return 0;
    const struct variable *origin = sides[1]->variable->origin;
    return origin && strstr(origin->name, "$real") ? 0 : origin && strstr(origin->name, "$imag") ? 2 : 1;
}

static struct expr *paired(struct pairing *pairing, struct expr *real, struct expr *imaginary);

struct product {
    struct expr *factors[2];
    int sign;
};

static bool read_products(const struct pairing *pairing, const struct expr *sum, struct product *products)
{
    for (size_t i = 0; i < 2; i++) {
        const struct expr *value = sum->op == OP_ADD || sum->op == OP_SUBTRACT
                                       ? value_of(pairing, source_of(pairing, sum->operands[i]))
                                       : NULL;
        if (!value || value->op != OP_MULTIPLY)
            return false;
        products[i] =
            (struct product){{source_of(pairing, value->operands[0]), source_of(pairing, value->operands[1])},
                             i && sum->op == OP_SUBTRACT ? -1 : 1};
    }
    return true;
}

static bool is_same_leaf(const struct expr *a, const struct expr *b)
{
    if (expr_is_read_only(a) && expr_is_read_only(b))
        return a->operands[0]->variable == b->operands[0]->variable;
    return a->op == b->op && (a->op == OP_DECL ? a->variable == b->variable
                                               : a->op == OP_REAL && strcmp(a->text, b->text) == 0);
}

static bool multiplies(const struct product *product, const struct expr *a, const struct expr *b)
{
    return (is_same_leaf(product->factors[0], a) && is_same_leaf(product->factors[1], b)) ||
           (is_same_leaf(product->factors[0], b) && is_same_leaf(product->factors[1], a));
}

static struct expr *conjugated(struct pairing *pairing, struct expr *value, int sign)
{
    return sign > 0 ? value : EXPR(pairing->routine, OP_CONJUGATE, pairing->type, value);
}

/* (a + bi)(c + di) is ac - bd and ad + bc. A conjugate factor shows in the signs. */
static struct expr *as_product(struct pairing *pairing, const struct expr *real, const struct expr *imaginary)
{
    struct product re[2];
    struct product im[2];
    struct product best[2];
    int best_score = -1;
    if (!read_products(pairing, real, re) || !read_products(pairing, imaginary, im))
        return NULL;
    for (unsigned choice = 0; choice < 16; choice++) {
        const struct product *ac = &re[choice & 1];
        const struct product *bd = &re[!(choice & 1)];
        const struct product *ad = &im[choice >> 1 & 1];
        const struct product *bc = &im[!(choice >> 1 & 1)];
        struct product left = {{ac->factors[choice >> 2 & 1], bd->factors[choice >> 3]}, bc->sign};
        struct product right = {{ac->factors[!(choice >> 2 & 1)], bd->factors[!(choice >> 3)]}, ad->sign};
        if (ac->sign < 0 || bd->sign != -ad->sign * bc->sign ||
            !multiplies(ad, left.factors[0], right.factors[1]) ||
            !multiplies(bc, left.factors[1], right.factors[0]))
            continue;
        int score = likeness(pairing, left.factors[0], left.factors[1]) +
                    likeness(pairing, right.factors[0], right.factors[1]);
        if (score > best_score) {
            best_score = score;
            best[0] = left;
            best[1] = right;
        }
    }
    if (best_score < 0)
        return NULL;
    struct expr *left =
        conjugated(pairing, paired(pairing, best[0].factors[0], best[0].factors[1]), best[0].sign);
    return EXPR(pairing->routine, OP_MULTIPLY, pairing->type, left,
                conjugated(pairing, paired(pairing, best[1].factors[0], best[1].factors[1]), best[1].sign));
}

static struct expr *as_sum(struct pairing *pairing, const struct expr *real, const struct expr *imaginary)
{
    struct expr *const *re = real->operands;
    struct expr *const *im = imaginary->operands;
    if (real->op != imaginary->op || (real->op != OP_ADD && real->op != OP_SUBTRACT))
        return NULL;
    int straight = likeness(pairing, re[0], im[0]) + likeness(pairing, re[1], im[1]);
    int crossed = real->op == OP_ADD ? likeness(pairing, re[0], im[1]) + likeness(pairing, re[1], im[0]) : 0;
    if (MAX(straight, crossed) < 2)
        return NULL;
    struct expr *left = paired(pairing, re[0], im[crossed > straight]);
    return EXPR(pairing->routine, real->op, pairing->type, left,
                paired(pairing, re[1], im[crossed <= straight]));
}

/* The complex variable that TEMP$real is a part of, or NULL. */
static struct variable *whole_variable(const struct pairing *pairing, const struct variable *part)
{
    const char *name = part->origin ? part->origin->name : "";
    size_t length = strcspn(name, "$");
    for (uint32_t id = 0; name[length] && id < pairing->variable_count; id++) {
        struct variable *variable = pairing->routine->variables.items[id];
        if (!variable->is_temporary && variable->type.kind == VALUE_COMPLEX &&
            strncmp(variable->name, name, length) == 0 && !variable->name[length])
            return variable;
    }
    return NULL;
}

static struct variable *new_pair(struct pairing *pairing, const struct variable *real,
                                 const struct variable *imaginary)
{
    struct variable *variable = routine_new_temporary(pairing->routine, pairing->type);
    variable->is_intermediate = true;
    variable->origin = whole_variable(pairing, real);
    map_set(&pairing->pairs, map_pair(real->id, imaginary->id), variable->id);
    struct position first = pairing->definitions[real->id];
    struct position second = pairing->definitions[imaginary->id];
    struct position later = first.index > second.index ? first : second;
    struct expr *whole = expr_variable(pairing->routine, variable);
    if (real->definition->value->op != OP_REAL_PART) {
        pairing->parts[real->id] =
            (struct complex_part){EXPR(pairing->routine, OP_REAL_PART, real->type, whole), later};
        pairing->parts[imaginary->id] =
            (struct complex_part){EXPR(pairing->routine, OP_IMAG_PART, real->type, whole), later};
    }
    return variable;
}

/* Two PHIs of one block, whose carriers are assigned side by side. */
static bool run_together(const struct pairing *pairing, const struct variable *real,
                         const struct variable *imaginary)
{
    uint32_t a = multimap_first(&pairing->copies, real->id);
    uint32_t b = multimap_first(&pairing->copies, imaginary->id);
    for (; a != NO_ID && b != NO_ID;
         a = multimap_next(&pairing->copies, a), b = multimap_next(&pairing->copies, b))
        if (pairing->assignments.items[multimap_value(&pairing->copies, a)].block !=
            pairing->assignments.items[multimap_value(&pairing->copies, b)].block)
            return false;
    return a == b;
}

static struct expr *as_phi(struct pairing *pairing, struct position later, const struct variable *real,
                           const struct variable *imaginary)
{
    struct variable *variable = new_pair(pairing, real, imaginary);
    struct variable *carrier = routine_new_temporary(pairing->routine, pairing->type);
    carrier->is_carrier = true;
    carrier->origin = variable->origin;
    struct expr *result = add_after(pairing, later, variable, expr_variable(pairing->routine, carrier));
    uint32_t b = multimap_first(&pairing->copies, imaginary->definition->value->variable->id);
    MULTIMAP_EACH (a, &pairing->copies, real->definition->value->variable->id) {
        struct position first = pairing->assignments.items[multimap_value(&pairing->copies, a)];
        struct position second = pairing->assignments.items[multimap_value(&pairing->copies, b)];
        struct expr *value = paired(pairing, statement_at(first)->value, statement_at(second)->value);
        add_after(pairing, first.index > second.index ? first : second, carrier, value);
        b = multimap_next(&pairing->copies, b);
    }
    return result;
}

static struct expr *joined(struct pairing *pairing, struct expr *real, struct expr *imaginary)
{
    struct expr *re = value_of(pairing, real);
    struct expr *im = value_of(pairing, imaginary);
    if (im && im->op == OP_NEGATE && !(re && re->op == OP_NEGATE))
        return conjugated(pairing, paired(pairing, real, im->operands[0]), -1);
    if (!re || !im)
        return NULL;
    uint32_t known = map_get(&pairing->pairs, map_pair(real->variable->id, imaginary->variable->id));
    if (known != NO_ID)
        return expr_variable(pairing->routine, pairing->routine->variables.items[known]);
    struct position first = pairing->definitions[real->variable->id];
    struct position second = pairing->definitions[imaginary->variable->id];
    struct position later = first.index > second.index ? first : second;
    struct expr *whole = are_parts(re, im) ? re->operands[0] : NULL;
    if (whole &&
        (expr_is_read_only(whole) || (whole->op == OP_DECL && variable_is_register(whole->variable))))
        return whole;
    if (first.block != second.block)
        return NULL;
    if (is_phi_read(re) && is_phi_read(im) && run_together(pairing, re->variable, im->variable))
        return as_phi(pairing, later, real->variable, imaginary->variable);
    struct expr *value = whole && only_computes_between(first, second) ? whole : as_product(pairing, re, im);
    value = value ? value : as_sum(pairing, re, im);
    if (!value && re->op == OP_NEGATE && im->op == OP_NEGATE)
        value = EXPR(pairing->routine, OP_NEGATE, pairing->type,
                     paired(pairing, re->operands[0], im->operands[0]));
    return value ? add_after(pairing, later, new_pair(pairing, real->variable, imaginary->variable), value)
                 : NULL;
}

static struct expr *paired(struct pairing *pairing, struct expr *real, struct expr *imaginary)
{
    real = source_of(pairing, real);
    imaginary = source_of(pairing, imaginary);
    pairing->depth++;
    struct expr *value = pairing->depth < DEEPEST_PAIR ? joined(pairing, real, imaginary) : NULL;
    pairing->depth--;
    return value ? value : EXPR(pairing->routine, OP_COMPLEX, pairing->type, real, imaginary);
}

static bool stores_part(const struct statement *statement)
{
    return statement->kind == STATEMENT_ASSIGN &&
           (statement->target->op == OP_REAL_PART || statement->target->op == OP_IMAG_PART) &&
           statement->value->count == 0 && statement->target->operands[0]->type.id;
}

/* The first store moves down to the second, so nothing between them may read memory. */
static void join_stores(struct pairing *pairing, struct block *block, uint32_t index)
{
    struct statement *first = block->statements.items[index];
    for (uint32_t i = index + 1; i < MIN(block->statements.count, index + FURTHEST_STORE); i++) {
        struct statement *second = block->statements.items[i];
        const struct variable *variable = statement_defines(second);
        if (variable && variable_is_register(variable) && second->value->op < GIM_OP_COUNT &&
            op_table[second->value->op].role >= ROLE_UNARY)
            continue;
        struct statement *const parts[] = {first->target->op == OP_REAL_PART ? first : second,
                                           first->target->op == OP_REAL_PART ? second : first};
        if (!stores_part(second) || !are_parts(parts[0]->target, parts[1]->target))
            return;
        pairing->type = second->target->operands[0]->type;
        second->value = paired(pairing, parts[0]->value, parts[1]->value);
        second->target = second->target->operands[0];
        first->kind = STATEMENT_NONE;
        return;
    }
}

static void survey(struct pairing *pairing)
{
    VEC_EACH (block, &pairing->routine->blocks)
        for (uint32_t i = 0; i < (*block)->statements.count; i++) {
            const struct variable *variable = statement_defines((*block)->statements.items[i]);
            if (variable)
                pairing->definitions[variable->id] = (struct position){*block, i};
            if (variable && variable->is_carrier) {
                multimap_add(&pairing->copies, variable->id, pairing->assignments.count);
                vec_push(&pairing->assignments, (struct position){*block, i});
            }
        }
}

static struct expr *to_part(void *context, struct expr *expr)
{
    const struct pairing *pairing = context;
    const struct complex_part *part = expr->op == OP_DECL && expr->variable->id < pairing->variable_count
                                          ? &pairing->parts[expr->variable->id]
                                          : NULL;
    bool is_ready = part && part->value &&
                    (part->from.block != pairing->here.block || part->from.index < pairing->here.index);
    return is_ready ? part->value : expr;
}

/* Else a part that has another use would be computed twice. */
static void use_parts(struct pairing *pairing, struct block *block)
{
    for (pairing->here = (struct position){block, 0}; pairing->here.index < block->statements.count;
         pairing->here.index++) {
        struct statement *statement = statement_at(pairing->here);
        statement->value = expr_map(pairing->routine, statement->value, to_part, pairing);
    }
    block->condition = expr_map(pairing->routine, block->condition, to_part, pairing);
}

static void insert_added(struct pairing *pairing, struct block *block)
{
    uint32_t count = block->statements.count;
    g_autofree struct statement **old = g_memdup2((void *)block->statements.items, count * sizeof *old);
    block->statements.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        vec_push(&block->statements, old[i]);
        MULTIMAP_EACH (at, &pairing->added_after, map_pair(block->id, i))
            vec_push(&block->statements, pairing->added.items[multimap_value(&pairing->added_after, at)]);
    }
}

void fortran_join_complex(struct fortran *f)
{
    struct routine *routine = &f->routine;
    routine_count(routine);
    struct pairing pairing = {.routine = routine,
                              .variable_count = routine->variables.count,
                              .parts = g_new0(struct complex_part, routine->variables.count + 1),
                              .definitions = g_new0(struct position, routine->variables.count + 1)};
    survey(&pairing);
    VEC_EACH (block, &routine->blocks)
        for (uint32_t i = 0; i < (*block)->statements.count; i++) {
            struct statement *statement = (*block)->statements.items[i];
            if (stores_part(statement)) {
                join_stores(&pairing, *block, i);
            } else if (statement->kind == STATEMENT_ASSIGN && statement->value->op == OP_COMPLEX) {
                pairing.type = statement->value->type;
                statement->value =
                    paired(&pairing, statement->value->operands[0], statement->value->operands[1]);
            }
        }
    VEC_EACH (block, &routine->blocks) {
        use_parts(&pairing, *block);
        insert_added(&pairing, *block);
    }
    g_free(pairing.parts);
    g_free(pairing.definitions);
    multimap_free(&pairing.copies);
    multimap_free(&pairing.added_after);
    map_free(&pairing.pairs);
    vec_free(&pairing.assignments);
    vec_free(&pairing.added);
    routine_sweep(routine);
}
