/* A product of unchecked outside numbers that wraps before it is widened to a size. */
#include "allocs/checks/site_check.h"

/* The way of the factors through one function. */
struct trail {
    struct exact_reader *reader;
    position_id end;                        /* the allocation, or the call that leads to it */
    VEC(const struct gim_node *) variables; /* that hold a factor or the product */
    id_vec statements;                      /* that hand them on */
    struct trail *caller;                   /* where parameters come from, or NULL */
    struct step *source;
    unsigned steps;
};

static unsigned bits_of(const struct unit *unit, const struct gim_node *node)
{
    const struct gim_type *type = type_resolved(unit, node->type);
    return type->kind == TYPE_INTEGER ? type->precision : 0;
}

static position_id follow(struct trail *trail, const struct gim_node *storage, position_id position)
{
    if ((storage->op != OP_DECL && storage->op != OP_FIELD) || trail->steps++ >= LIMIT_SIZE_NESTING)
        return NO_ID;
    position_id definition = sole_definition(trail->reader, storage, position);
    vec_push(&trail->variables, storage);
    vec_push(&trail->statements, definition);
    return definition;
}

static const struct gim_node *assigned(const struct trail *trail, const struct gim_node *storage,
                                       position_id definition)
{
    const struct function *function = trail->reader->function;
    bool is_assigned = definition != NO_ID && function_statement(function, definition)->op == OP_ASSIGN &&
                       function->targets[definition] == node_fingerprint(function->unit, storage);
    return is_assigned ? node_operand(function->unit, function_statement(function, definition), 1) : NULL;
}

/* How many bits of a value come straight from outside; 0 if it is anything else. */
static unsigned outside_bits(struct trail *trail, const struct gim_node *node, position_id position)
{
    struct exact_reader *reader = trail->reader;
    const struct unit *unit = reader->unit;
    unsigned own = bits_of(unit, node), bits = 0;
    if (node->op == OP_CONVERT || node->op == OP_MULTIPLY) {
        bits = outside_bits(trail, node_operand(unit, node, 0), position);
        if (bits && node->op == OP_MULTIPLY)
            bits += outside_bits(trail, node_operand(unit, node, 1), position);
        return MIN(bits, own);
    }
    position_id definition = follow(trail, node, position);
    uint32_t parameter = parameter_index(reader->function, node);
    if (assigned(trail, node, definition)) {
        bits = outside_bits(trail, assigned(trail, node, definition), definition);
    } else if (definition != NO_ID) {
        const struct gim_node *call = function_statement(reader->function, definition);
        bool is_result = reader->function->targets[definition] == node_fingerprint(unit, node);
        if (!call_has_role(reader->code, unit, call, is_result ? ROLE_PARSES_NUMBER : ROLE_READS_NUMBERS) ||
            (is_result && literal_text(unit, call_argument(unit, call, 0))))
            return 0;
        *trail->source = step_at(reader->code, reader->function, definition,
                                 "a factor comes from outside, and nothing limits it");
        bits = own;
    } else if (trail->caller && parameter != NO_ID && is_entry_value(reader, node, position)) {
        const struct function *caller = trail->caller->reader->function;
        bits = outside_bits(
            trail->caller,
            call_argument(caller->unit, function_statement(caller, trail->caller->end), parameter),
            trail->caller->end);
    }
    return MIN(bits, own);
}

static bool mentions(const struct trail *trail, const struct gim_node *node)
{
    const struct unit *unit = trail->reader->unit;
    VEC_EACH (variable, &trail->variables)
        if (node->op == (*variable)->op && node_fingerprint(unit, node) == node_fingerprint(unit, *variable))
            return true;
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (mentions(trail, node_operand(unit, node, i)))
            return true;
    return false;
}

/* Whatever else is done with a factor on the way may be a check, except a comparison with 0, or a library
 * call whose result is dropped. */
static bool may_be_checked(const struct trail *trail)
{
    const struct function *function = trail->reader->function;
    const struct unit *unit = function->unit;
    for (position_id at = 0; at < trail->end; at++) {
        const struct gim_node *statement = function_statement(function, at);
        const struct gim_node *first = node_operand(unit, statement, 0);
        const struct gim_node *limit = without_conversions(unit, node_operand(unit, first, 1));
        const struct allocs_call *call = code_call(trail->reader->code, statement);
        bool is_harmless = (statement->op == OP_IF && limit->op == OP_INTEGER && !node_integer(unit, limit) &&
                            without_conversions(unit, node_operand(unit, first, 0))->operand_count < 2) ||
                           (statement->op == OP_ASSIGN &&
                            without_conversions(unit, node_operand(unit, statement, 1))->op == OP_INTEGER) ||
                           (call && first->op == OP_NONE && call_direct_callee(unit, statement) &&
                            !call_body(trail->reader->code, call));
        VEC_EACH (own, &trail->statements)
            is_harmless |= *own == at;
        if (!is_harmless && mentions(trail, statement))
            return true;
    }
    return false;
}

/* The product within a size that can wrap in fewer than `width` bits, or NULL. `position` moves to it. */
static const struct gim_node *wrapping_product_in(struct trail *trail, const struct gim_node *node,
                                                  unsigned width, position_id *position)
{
    const struct unit *unit = trail->reader->unit;
    node = without_conversions(unit, node);
    if (node->op == OP_MULTIPLY && bits_of(unit, node) < width) {
        unsigned left = outside_bits(trail, node_operand(unit, node, 0), *position);
        unsigned right = left ? outside_bits(trail, node_operand(unit, node, 1), *position) : 0;
        if (right && left + right > bits_of(unit, node))
            return node;
    }
    for (uint32_t i = 0; i < 2 && (node->op == OP_MULTIPLY || node->op == OP_ADD); i++) {
        position_id at = *position;
        const struct gim_node *product = wrapping_product_in(trail, node_operand(unit, node, i), width, &at);
        if (product) {
            *position = at;
            return product;
        }
    }
    *position = follow(trail, node, *position);
    const struct gim_node *value = assigned(trail, node, *position);
    return value ? wrapping_product_in(trail, value, width, position) : NULL;
}

static void trail_free(struct trail *trail)
{
    vec_free(&trail->variables);
    vec_free(&trail->statements);
}

/* With the parameters that `from` passes, if it is not NULL. `needs_caller` says whether they could matter.
 */
static bool check_argument(struct site_check *check, const struct gim_node *size,
                           const struct allocs_call *from, bool *needs_caller)
{
    struct code *code = &check->analysis->code;
    struct exact_reader *reader = &check->reader;
    struct exact_reader outer = exact_reader_of(code, from ? from->caller : reader->function);
    struct step source = {0};
    struct trail caller = {.reader = &outer, .end = from ? from->position : 0, .source = &source};
    struct trail trail = {
        .reader = reader, .end = check->call->position, .caller = from ? &caller : NULL, .source = &source};
    position_id at = trail.end;
    const struct gim_node *product = wrapping_product_in(&trail, size, bits_of(reader->unit, size), &at);
    bool wraps = product && !may_be_checked(&trail) && !may_be_checked(&caller);
    VEC_EACH (variable, &trail.variables)
        *needs_caller |= parameter_index(reader->function, *variable) != NO_ID;
    if (wraps) {
        const char *text = expression_text(reader, product, at);
        unsigned bits = bits_of(reader->unit, product);
        report_site(
            check, "alloc-overflow",
            CHECK_TEXT(check,
                       "%s multiplies unchecked outside values in %u bits, and can wrap before it is "
                       "widened; limit the factors and write (size_t)%s",
                       text, bits, text),
            source,
            step_at(code, reader->function, at, CHECK_TEXT(check, "%s wraps at %u bits", text, bits)));
    }
    trail_free(&trail);
    trail_free(&caller);
    exact_reader_free(&outer);
    return wraps;
}

bool check_product(struct site_check *check)
{
    const struct function *function = check->call->caller;
    uint32_t arguments = 0;
    for (uint32_t p = 0; p < check->allocator->part_count; p++)
        arguments |= check->allocator->parts[p].arguments;
    for (uint32_t i = 0; i < MOST_PARAMETERS; i++) {
        const struct gim_node *size = call_argument(function->unit, check->call->node, i);
        bool needs_caller = false;
        if (arguments >> i & 1 && check_argument(check, size, NULL, &needs_caller))
            return true;
        for (uint32_t k = 0; needs_caller && k < function->callers.count; k++) {
            const struct allocs_call *from = &check->analysis->code.calls.items[function->callers.items[k]];
            if (from->callee_count == 1 && check_argument(check, size, from, &needs_caller))
                return true;
        }
    }
    return false;
}
