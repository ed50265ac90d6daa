#include "allocs/checks/exact_sum.h"

#include "allocs/sizes/definitions.h"
#include "base/wrapping.h"
#include "graph/link/identity.h"

static const struct exact_sum lost = {.is_lost = true};

struct exact_reader exact_reader_of(struct code *code, const struct function *function)
{
    return (struct exact_reader){.code = code, .function = function, .unit = function->unit};
}

void exact_reader_free(struct exact_reader *reader)
{
    if (reader->dominators.spans)
        dominators_free(&reader->dominators);
}

bool block_dominates(struct exact_reader *reader, block_id first, block_id second)
{
    const struct cfg *cfg = &reader->function->cfg;
    if (!reader->dominators.spans) {
        struct adjacency graph = {0};
        for (block_id id = 0; id < cfg->blocks.count; id++)
            for (uint32_t i = 0; i < cfg->blocks.items[id].successor_count; i++)
                adjacency_add(&graph, id, cfg_successor(cfg, &cfg->blocks.items[id], i));
        adjacency_index(&graph, cfg->blocks.count);
        dominators_find(&reader->dominators, &graph, cfg->blocks.count, 0);
        adjacency_free(&graph);
    }
    return dominates(&reader->dominators, first, second);
}

void exact_add(struct exact_sum *sum, const struct exact_sum *addend, int64_t factor)
{
    sum->is_lost |= addend->is_lost;
    sum->constant = wrapping_sum(sum->constant, wrapping_product(addend->constant, factor));
    for (uint32_t i = 0; i < addend->count && !sum->is_lost; i++) {
        uint32_t k = 0;
        while (k < sum->count && sum->terms[k].atom != addend->terms[i].atom)
            k++;
        if (k == LIMIT_SIZE_TERMS) {
            sum->is_lost = true;
            return;
        }
        if (k == sum->count) {
            sum->terms[sum->count++] = addend->terms[i];
            sum->terms[k].coefficient = 0;
        }
        struct exact_term *term = &sum->terms[k];
        term->coefficient =
            wrapping_sum(term->coefficient, wrapping_product(addend->terms[i].coefficient, factor));
        if (!term->coefficient)
            *term = sum->terms[--sum->count];
    }
}

int64_t exact_coefficient(const struct exact_sum *sum, uint64_t atom)
{
    for (uint32_t i = 0; i < sum->count; i++)
        if (sum->terms[i].atom == atom)
            return sum->terms[i].coefficient;
    return 0;
}

bool exact_rebase(struct exact_sum *address, const struct gim_node *origin)
{
    for (uint32_t i = 0; i < address->count && !address->is_lost; i++)
        if (address->terms[i].node == origin && address->terms[i].coefficient == 1 &&
            !address->terms[i].is_length) {
            address->terms[i] = address->terms[--address->count];
            return true;
        }
    return false;
}

const struct gim_node *pointer_root(const struct unit *unit, const struct gim_node *pointer)
{
    while (pointer->op == OP_CONVERT || pointer->op == OP_POINTER_ADD)
        pointer = node_operand(unit, pointer, 0);
    if (pointer->op != OP_ADDRESS)
        return pointer;
    do
        pointer = node_operand(unit, pointer, 0);
    while (pointer->op == OP_FIELD || pointer->op == OP_INDEX);
    return pointer->op == OP_MEMORY ? pointer_root(unit, node_operand(unit, pointer, 0)) : pointer;
}

const char *literal_text(const struct unit *unit, const struct gim_node *node)
{
    node = without_conversions(unit, node);
    const struct gim_node *literal = node_operand(unit, node, 0);
    return node->op == OP_ADDRESS && literal->op == OP_STRING ? unit_string(unit, literal->ref) : NULL;
}

static bool is_local(const struct unit *unit, const struct gim_node *storage)
{
    while (storage->op == OP_FIELD)
        storage = node_operand(unit, storage, 0);
    return storage->op == OP_DECL && unit->decls[storage->ref].kind != DECL_GLOBAL;
}

position_id sole_definition(struct exact_reader *reader, const struct gim_node *storage, position_id position)
{
    id_vec definitions = find_definitions(reader->code, reader->function, storage, position);
    position_id sole =
        definitions.count == 1 && definitions.items[0] < position ? definitions.items[0] : NO_ID;
    vec_free(&definitions);
    if (sole == NO_ID || is_local(reader->unit, storage))
        return sole;
    /* Any of the program's own functions may change a field or a global. */
    for (position_id at = sole + 1; at < position; at++) {
        const struct allocs_call *call = code_call(reader->code, function_statement(reader->function, at));
        if (call && (call_body(reader->code, call) || !call_direct_callee(reader->unit, call->node)))
            return NO_ID;
    }
    return sole;
}

bool is_entry_value(struct exact_reader *reader, const struct gim_node *storage, position_id position)
{
    id_vec definitions = find_definitions(reader->code, reader->function, storage, position);
    bool is_untouched = definitions.count == 1 && definitions.items[0] == NO_ID;
    vec_free(&definitions);
    return is_untouched;
}

/* Equal for equal expressions whose variables the same definitions reach. */
static uint64_t atom_of(struct exact_reader *reader, const struct gim_node *node, position_id position)
{
    uint64_t atom = node_fingerprint(reader->unit, node);
    if (node->op == OP_DECL || op_table[node->op].role == ROLE_STORAGE) {
        id_vec definitions = find_definitions(reader->code, reader->function, node, position);
        atom = definitions_mix(atom, &definitions);
        vec_free(&definitions);
    }
    for (uint32_t i = 0; i < node->operand_count; i++)
        atom = identity_mix(atom, atom_of(reader, node_operand(reader->unit, node, i), position));
    return atom;
}

static struct exact_sum unknown(struct exact_reader *reader, const struct gim_node *node,
                                position_id position)
{
    uint64_t atom = node->op == OP_CALL ? identity_mix(1, position) : atom_of(reader, node, position);
    return (struct exact_sum){.count = 1, .terms = {{1, atom, node, position, false}}};
}

static bool has_one_way_in(const struct cfg *cfg, block_id block)
{
    uint32_t ways = 0;
    VEC_EACH (successor, &cfg->successors)
        ways += *successor == block;
    return ways == 1;
}

/* Whether a statement is `variable = variable + 1`. */
static bool counts_up(const struct unit *unit, const struct gim_node *statement)
{
    const struct gim_node *sum = without_conversions(unit, node_operand(unit, statement, 1));
    return statement->op == OP_ASSIGN && sum->op == OP_ADD &&
           node_fingerprint(unit, node_operand(unit, sum, 0)) ==
               node_fingerprint(unit, node_operand(unit, statement, 0)) &&
           node_integer(unit, without_conversions(unit, node_operand(unit, sum, 1))) == 1;
}

/* After `for (i = 0; i < n; i++)` with no other way out, `i` is `n`. Returns that test, or NULL. */
static const struct cfg_block *finished_loop(struct exact_reader *reader, const struct gim_node *counter,
                                             position_id position)
{
    const struct function *function = reader->function;
    const struct unit *unit = reader->unit;
    id_vec definitions = find_definitions(reader->code, function, counter, position);
    position_id step = definitions.count == 2 ? definitions.items[1] : NO_ID;
    const struct gim_node *first =
        step < position ? function_statement(function, definitions.items[0]) : unit->nodes;
    vec_free(&definitions);
    const struct gim_node *start = without_conversions(unit, node_operand(unit, first, 1));
    if (first->op != OP_ASSIGN || start->op != OP_INTEGER || node_integer(unit, start) ||
        !counts_up(unit, function_statement(function, step)))
        return NULL;
    VEC_EACH (block, &function->cfg.blocks) {
        const struct gim_node *test = node_operand(unit, &unit->nodes[block->terminator], 0);
        if (block->end != END_IF || (test->op != OP_LESS && test->op != OP_NOT_EQUAL) ||
            node_fingerprint(unit, node_operand(unit, test, 0)) != node_fingerprint(unit, counter))
            continue;
        block_id exit = cfg_successor(&function->cfg, block, 1);
        if (block_dominates(reader, cfg_successor(&function->cfg, block, 0), function->blocks[step]) &&
            block_dominates(reader, exit, function->blocks[position]) && has_one_way_in(&function->cfg, exit))
            return block;
    }
    return NULL;
}

static struct exact_sum call_value(struct exact_reader *reader, position_id position)
{
    const struct gim_node *call = function_statement(reader->function, position);
    if (call_has_role(reader->code, reader->unit, call, ROLE_STRING_LENGTH))
        return exact_length(reader, call_argument(reader->unit, call, 0), position);
    bool is_exact = false;
    struct exact_sum printed = lost;
    if (call_has_role(reader->code, reader->unit, call, ROLE_PRINTS_STRING))
        printed = exact_printed(reader, position, &is_exact);
    return is_exact ? printed : unknown(reader, call, position);
}

static struct exact_sum stored_value(struct exact_reader *reader, const struct gim_node *storage,
                                     position_id position)
{
    const struct unit *unit = reader->unit;
    position_id definition = sole_definition(reader, storage, position);
    if (definition != NO_ID && reader->function->targets[definition] == node_fingerprint(unit, storage)) {
        const struct gim_node *statement = function_statement(reader->function, definition);
        if (statement->op == OP_CALL)
            return call_value(reader, definition);
        if (statement->op == OP_ASSIGN)
            return exact_value(reader, node_operand(unit, statement, 1), definition);
    }
    const struct cfg_block *loop =
        storage->op == OP_DECL && is_local(unit, storage) ? finished_loop(reader, storage, position) : NULL;
    if (!loop)
        return unknown(reader, storage, position);
    const struct gim_node *test = node_operand(unit, &unit->nodes[loop->terminator], 0);
    return exact_value(reader, node_operand(unit, test, 1), loop->first + loop->count);
}

static struct exact_sum operation_value(struct exact_reader *reader, const struct gim_node *node,
                                        position_id position)
{
    struct exact_sum a = exact_value(reader, node_operand(reader->unit, node, 0), position);
    struct exact_sum b = exact_value(reader, node_operand(reader->unit, node, 1), position);
    if (node->op != OP_MULTIPLY) {
        exact_add(&a, &b, node->op == OP_SUBTRACT || node->op == OP_POINTER_DIFF ? -1 : 1);
        return a;
    }
    if (a.is_lost || b.is_lost || (a.count && b.count))
        return unknown(reader, node, position);
    struct exact_sum product = {0};
    exact_add(&product, a.count ? &a : &b, a.count ? b.constant : a.constant);
    return product;
}

static struct exact_sum node_value(struct exact_reader *reader, const struct gim_node *node,
                                   position_id position)
{
    const struct gim_node *first = node_operand(reader->unit, node, 0);
    switch (node->op) {
    case OP_INTEGER: return (struct exact_sum){.constant = node_integer(reader->unit, node)};
    case OP_SIZEOF:
    case OP_OFFSETOF: return first->op == OP_INTEGER ? node_value(reader, first, position) : lost;
    case OP_NEGATE: {
        struct exact_sum negated = {0}, value = exact_value(reader, first, position);
        exact_add(&negated, &value, -1);
        return negated;
    }
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_POINTER_ADD:
    case OP_POINTER_DIFF: return operation_value(reader, node, position);
    case OP_ADDRESS:
        return first->op == OP_DECL || first->op == OP_STRING ? unknown(reader, node, position)
                                                              : exact_address(reader, first, position);
    default:
        return node->op == OP_DECL || op_table[node->op].role == ROLE_STORAGE
                   ? stored_value(reader, node, position)
                   : unknown(reader, node, position);
    }
}

struct exact_sum exact_value(struct exact_reader *reader, const struct gim_node *node, position_id position)
{
    reader->steps = reader->nesting ? reader->steps + 1 : 0;
    if (reader->nesting >= LIMIT_SIZE_NESTING || reader->steps >= LIMIT_SIZE_STEPS || node->op == OP_NONE)
        return lost;
    reader->nesting++;
    struct exact_sum value = node_value(reader, without_conversions(reader->unit, node), position);
    reader->nesting--;
    return value;
}

struct exact_sum exact_address(struct exact_reader *reader, const struct gim_node *storage,
                               position_id position)
{
    const struct unit *unit = reader->unit;
    const struct gim_node *base = node_operand(unit, storage, 0);
    uint64_t bits = type_resolved(unit, storage->type)->bits;
    struct exact_sum address, offset = {0};
    int64_t scale = 1;
    if (storage->op == OP_MEMORY && storage->operand_count == 2) {
        address = exact_value(reader, base, position);
        offset = exact_value(reader, node_operand(unit, storage, 1), position);
    } else if (storage->op == OP_FIELD) {
        address = exact_address(reader, base, position);
        offset.constant = unit->members[storage->ref].offset / 8;
    } else if (storage->op == OP_INDEX && bits != GIM_UNKNOWN_SIZE) {
        address = exact_address(reader, base, position);
        offset = exact_value(reader, node_operand(unit, storage, 1), position);
        scale = (int64_t)(bits / 8);
    } else {
        return lost;
    }
    exact_add(&address, &offset, scale);
    return address;
}

struct exact_sum exact_length(struct exact_reader *reader, const struct gim_node *string,
                              position_id position)
{
    struct exact_sum address = exact_value(reader, string, position);
    struct exact_sum length = unknown(reader, without_conversions(reader->unit, string), position);
    bool is_plain = !address.is_lost && address.count == 1 && address.terms[0].coefficient == 1;
    const char *text = is_plain ? literal_text(reader->unit, address.terms[0].node) : NULL;
    if (text)
        return address.constant ? lost : (struct exact_sum){.constant = (int64_t)strlen(text)};
    /* `s + 1` is one shorter than `s`, but a field of a struct is a string of its own. */
    if (is_plain && (!address.constant || length.terms[0].node->op == OP_POINTER_ADD)) {
        length = address;
        length.constant = wrapping_product(address.constant, -1);
    }
    length.terms[0].atom = identity_mix(2, length.terms[0].atom);
    length.terms[0].is_length = true;
    return length;
}

struct exact_sum exact_printed(struct exact_reader *reader, position_id position, bool *is_exact)
{
    const struct gim_node *call = function_statement(reader->function, position);
    const char *format = literal_text(reader->unit, call_argument(reader->unit, call, 1));
    *is_exact = false;
    if (!format || strchr(format, '$'))
        return lost;
    struct exact_sum sum = {0};
    bool varies = false;
    for (uint32_t argument = 2; *format; format++) {
        if (*format != '%' || *++format == '%') {
            sum.constant++;
            continue;
        }
        bool is_plain = true, has_precision = false;
        for (; *format && strchr("#0123456789-+ '.*hlLqjzt", *format); format++) {
            is_plain = false;
            has_precision |= *format == '.';
            argument += *format == '*';
        }
        if (!*format || !strchr("scdiouxXpeEfFgGaA", *format))
            return lost;
        if (*format != 's') {
            sum.constant += !has_precision;
        } else if (!has_precision && format[-1] != 'l') {
            struct exact_sum length =
                exact_length(reader, call_argument(reader->unit, call, argument), position);
            exact_add(&sum, &length, 1);
        }
        varies |= !is_plain || (*format != 's' && *format != 'c');
        argument++;
    }
    *is_exact = !varies;
    return sum;
}
