#include "allocs/sizes/evaluate.h"

#include "allocs/sizes/definitions.h"
#include "graph/link/identity.h"

static_assert((int)LIMIT_WRAPPER_PARAMETERS <= MOST_PARAMETERS, "each has a bit in a term");

/* The steps from here on are given to each operand that follows one which has used them up. */
enum { LOW_ON_STEPS = LIMIT_SIZE_STEPS - 64 };

static const struct unit *unit_of(const struct evaluator *evaluator, const struct size_frame *frame)
{
    return &evaluator->code->linkage->units[frame->unit_index];
}

/* Unknown values of different runs of one function are different. */
static uint64_t atom_in(const struct size_frame *frame, uint64_t what)
{
    for (; frame; frame = frame->caller)
        what = identity_mix(identity_mix(what, frame->function ? frame->function->id : NO_ID),
                            frame->call ? frame->call->position : 0);
    return what;
}

static bool suggests_bytes(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (g_str_has_prefix(lower, "wcs"))
        return false;
    return strstr(lower, "size") || strstr(lower, "len") || strstr(lower, "byte") || strstr(lower, "sz") ||
           strstr(lower, "tell");
}

static struct size named_unknown(uint64_t atom, const char *name)
{
    struct size size = size_unknown(atom);
    size.terms[0].is_bytes = suggests_bytes(name);
    return size;
}

static struct size cut_short(struct size size, enum budget budget)
{
    size.spent |= budget_set_of(budget);
    return size;
}

/* Adds one more source to what a field, global or parameter may hold. Unlike a local, it has a form only if
 * all its sources do: one count among them makes it a count. Returns false once that is settled. */
static bool add_source(struct size *summary, const struct size *source, uint64_t key)
{
    bool is_formless = !source->is_unset && source->tag == TAG_NONE && !source->has_value;
    *summary = size_join(summary, source, key);
    if (is_formless) {
        struct size joined = *summary;
        *summary = size_unknown(key);
        summary->has_sized_source = joined.has_sized_source;
        summary->spent = joined.spent;
    }
    return !is_formless;
}

static const struct size *known_summary(struct evaluator *evaluator, uint64_t key, uint32_t *id)
{
    *id = map_get(&evaluator->summary_ids, key);
    if (*id != NO_ID)
        return &evaluator->summaries.items[*id];
    /* A value that depends on itself adds nothing. */
    *id = evaluator->summaries.count;
    map_set(&evaluator->summary_ids, key, *id);
    vec_push(&evaluator->summaries, (struct size){.is_unset = true});
    return NULL;
}

/* A summary is the same whoever asks first, so it has a budget of its own and sees no fixed variable. */
static struct size evaluate_apart(struct evaluator *evaluator, struct size_frame frame,
                                  const struct gim_node *node, position_id position)
{
    unsigned steps = evaluator->steps;
    uint32_t fixed_decl = evaluator->fixed_decl;
    bool is_exhausted = evaluator->is_exhausted;
    evaluator->steps = 0;
    evaluator->fixed_decl = 0;
    struct size size = evaluate(evaluator, &frame, node, position);
    evaluator->steps = steps;
    evaluator->fixed_decl = fixed_decl;
    evaluator->is_exhausted = is_exhausted;
    return size;
}

static struct size stored_summary(struct evaluator *evaluator, uint64_t key)
{
    uint32_t id;
    const struct size *known = known_summary(evaluator, key, &id);
    if (known)
        return *known;
    const struct code *code = evaluator->code;
    struct size summary = {.is_unset = true};
    MULTIMAP_EACH (at, &code->stores_by_key, key) {
        const struct store *store = &code->stores.items[multimap_value(&code->stores_by_key, at)];
        struct size value = evaluate_apart(
            evaluator, (struct size_frame){.function = store->function, .unit_index = store->unit_index},
            store->value, store->position);
        /* `n = n + 1` makes a count of what was a constant. */
        if (value.is_unset && summary.tag == TAG_NONE)
            value = size_unknown(key);
        if (!add_source(&summary, &value, key))
            break;
    }
    evaluator->summaries.items[id] = summary.is_unset ? size_unknown(key) : summary;
    return evaluator->summaries.items[id];
}

static struct size passed_summary(struct evaluator *evaluator, const struct function *function,
                                  uint32_t index)
{
    uint64_t key = identity_mix(2, map_pair(function->id, index));
    uint32_t id;
    const struct size *known = known_summary(evaluator, key, &id);
    if (known)
        return *known;
    struct size summary = {.is_unset = true};
    bool has_form = true;
    VEC_EACH (call_id, &function->callers) {
        const struct allocs_call *call = &evaluator->code->calls.items[*call_id];
        struct size value =
            evaluate_apart(evaluator, frame_of(call->caller),
                           call_argument(call->caller->unit, call->node, index), call->position);
        has_form = has_form && add_source(&summary, &value, key);
        summary.has_sized_source |= value.has_sized_source;
        summary.spent |= value.spent;
    }
    evaluator->summaries.items[id] = summary.is_unset ? size_unknown(key) : summary;
    return evaluator->summaries.items[id];
}

bool parameter_is_sized(struct evaluator *evaluator, const struct function *function, uint32_t index)
{
    return passed_summary(evaluator, function, index).has_sized_source;
}

/* What comes from afar keeps its form; without one, it is just a value that is not known here. */
static struct size from_summary(const struct size *summary, uint64_t atom, const char *name)
{
    if (summary->is_unset || summary->tag != TAG_NONE) {
        struct size size = *summary;
        size.is_inexact |= !size.has_value;
        for (uint32_t i = 0; i < size.count; i++)
            size.terms[i].parameters = 0;
        return size;
    }
    struct size size = named_unknown(atom, name);
    size.has_sized_source = summary->has_sized_source;
    size.terms[0].is_bytes |= summary->has_sized_source;
    size.spent = summary->spent;
    return size;
}

static struct size parameter_value(struct evaluator *evaluator, const struct size_frame *frame,
                                   uint32_t index, const char *name)
{
    if (frame->call)
        return evaluate(evaluator, frame->caller,
                        call_argument(frame->call->caller->unit, frame->call->node, index),
                        frame->call->position);
    struct size summary = passed_summary(evaluator, frame->function, index);
    if (frame == evaluator->symbolic || summary.is_unset || frame->function->appends)
        summary = (struct size){.has_sized_source = summary.has_sized_source};
    struct size size = from_summary(&summary, atom_in(frame, identity_mix(3, index)), name);
    if (frame != evaluator->symbolic)
        return size;
    if (index >= LIMIT_WRAPPER_PARAMETERS)
        return cut_short(size, BUDGET_WRAPPER_PARAMETERS);
    size.terms[0].parameters = 1U << index;
    return size;
}

/* The value of storage that no statement of this function is known to have set. */
static struct size outside_value(struct evaluator *evaluator, const struct size_frame *frame,
                                 const struct gim_node *storage, uint64_t atom)
{
    const struct code *code = evaluator->code;
    const struct unit *unit = unit_of(evaluator, frame);
    uint64_t key = storage_key(code, frame->unit_index, storage, true);
    if (multimap_first(&code->stores_by_key, key) == NO_ID)
        key = storage_key(code, frame->unit_index, storage, false);
    struct size summary = key ? stored_summary(evaluator, key) : size_unknown(atom);
    bool is_fixed =
        storage->op == OP_DECL && (type_qualifiers(unit, unit->decls[storage->ref].type) & TYPE_IS_CONST);
    return is_fixed && summary.has_value ? summary
                                         : from_summary(&summary, atom, storage_name(unit, storage));
}

static struct size returned_value(struct evaluator *evaluator, const struct size_frame *frame,
                                  const struct allocs_call *call)
{
    const struct unit *unit = call->caller->unit;
    const char *name = call_name(unit, call->node);
    evaluator->steps++;
    uint64_t atom = atom_in(frame, identity_mix(4, call->position));
    bool is_whole_string = call_has_role(evaluator->code, unit, call->node, ROLE_STRING_LENGTH);
    if (is_whole_string || call_has_role(evaluator->code, unit, call->node, ROLE_BOUNDED_LENGTH)) {
        struct size length =
            is_whole_string
                ? string_length(evaluator, frame, call_argument(unit, call->node, 0), call->position)
                : size_unknown(atom);
        length.terms[0].is_bytes = true;
        length.counts_characters = true;
        return length;
    }
    if (call_has_role(evaluator->code, unit, call->node, ROLE_HINT))
        return evaluate(evaluator, frame, call_argument(unit, call->node, 0), call->position);
    struct function *callee = call_body(evaluator->code, call);
    if (!callee)
        return named_unknown(atom, name);
    if (frame->depth >= LIMIT_SIZE_CALL_DEPTH)
        return cut_short(named_unknown(atom, name), BUDGET_SIZE_CALL_DEPTH);
    struct size_frame inner = {callee, callee->unit_index, call, frame, frame->depth + 1};
    struct size result = {.is_unset = true};
    VEC_EACH (block, &callee->cfg.blocks) {
        const struct gim_node *value = node_operand(callee->unit, &callee->unit->nodes[block->terminator], 0);
        if (block->end != END_RETURN || value->op == OP_NONE)
            continue;
        struct size one = evaluate(evaluator, &inner, value, block->first + block->count);
        result = size_join(&result, &one, atom);
    }
    if (result.count == 1 && result.terms[0].atom)
        result.terms[0].is_bytes |= suggests_bytes(name);
    return result;
}

struct size string_length(struct evaluator *evaluator, const struct size_frame *frame,
                          const struct gim_node *string, position_id position)
{
    string = without_conversions(frame->function->unit, string);
    id_vec definitions = find_definitions(evaluator->code, frame->function, string, position);
    uint64_t atom = identity_mix(5, node_fingerprint(frame->function->unit, string));
    atom = definitions_mix(atom, &definitions);
    vec_free(&definitions);
    return size_unknown(atom_in(frame, atom));
}

/* __builtin_mul_overflow(a, b, &result) and its kin; else OP_NONE. */
static enum gim_op checked_operation(const char *name)
{
    if (!g_str_has_suffix(name, "_overflow"))
        return OP_NONE;
    return strstr(name, "mul")   ? OP_MULTIPLY
           : strstr(name, "add") ? OP_ADD
           : strstr(name, "sub") ? OP_SUBTRACT
                                 : OP_NONE;
}

static struct size defined_value(struct evaluator *evaluator, const struct size_frame *frame,
                                 const struct gim_node *storage, position_id position)
{
    const struct function *function = frame->function;
    const struct unit *unit = function->unit;
    const struct gim_node *statement = function_statement(function, position);
    uint64_t fingerprint = node_fingerprint(unit, storage);
    if (function->targets[position] == fingerprint)
        return statement->op == OP_ASSIGN
                   ? evaluate(evaluator, frame, node_operand(unit, statement, 1), position)
                   : returned_value(evaluator, frame, code_call(evaluator->code, statement));
    enum gim_op op = statement->op == OP_CALL ? checked_operation(call_name(unit, statement)) : OP_NONE;
    if (op == OP_NONE || statement->operand_count != CALL_FIRST_ARGUMENT + 3)
        return outside_value(evaluator, frame, storage, atom_in(frame, identity_mix(fingerprint, position)));
    struct size a = evaluate(evaluator, frame, call_argument(unit, statement, 0), position);
    struct size b = evaluate(evaluator, frame, call_argument(unit, statement, 1), position);
    return size_binary(&evaluator->code->types, op, &a, &b);
}

/* A definition in a loop is evaluated twice: the second round shows what changes from turn to turn. */
static struct size settled_value(struct evaluator *evaluator, const struct size_frame *frame,
                                 const struct gim_node *storage, position_id position)
{
    VEC_EACH (assumption, &evaluator->assumptions)
        if (assumption->frame == frame && assumption->position == position) {
            assumption->is_used = true;
            return assumption->size;
        }
    vec_push(&evaluator->assumptions, (struct assumption){frame, position, false, {.is_unset = true}});
    struct size size = defined_value(evaluator, frame, storage, position);
    if (vec_last(&evaluator->assumptions).is_used) {
        vec_last(&evaluator->assumptions).size = size;
        struct size again = defined_value(evaluator, frame, storage, position);
        size = size_join(&size, &again, atom_in(frame, identity_mix(6, position)));
    }
    assert(vec_last(&evaluator->assumptions).position == position);
    evaluator->assumptions.count--;
    return size;
}

static struct size storage_value(struct evaluator *evaluator, const struct size_frame *frame,
                                 const struct gim_node *storage, position_id position)
{
    const struct unit *unit = unit_of(evaluator, frame);
    const char *name = storage_name(unit, storage);
    uint64_t atom = atom_in(frame, node_fingerprint(unit, storage));
    if (!frame->function)
        return outside_value(evaluator, frame, storage, atom);
    if (storage->op == OP_DECL && storage->ref == evaluator->fixed_decl)
        return evaluator->fixed_value;
    id_vec definitions = find_definitions(evaluator->code, frame->function, storage, position);
    uint64_t merged = definitions_mix(atom, &definitions);
    struct size size = {.is_unset = true};
    uint32_t parameter = parameter_index(frame->function, storage);
    bool is_local = storage->op == OP_DECL && unit->decls[storage->ref].kind != DECL_GLOBAL;
    bool is_open = false;
    for (uint32_t i = 0; i < definitions.count; i++) {
        struct size one = {.is_unset = true};
        if (definitions.items[i] != NO_ID)
            one = settled_value(evaluator, frame, storage, definitions.items[i]);
        else if (parameter != NO_ID)
            one = parameter_value(evaluator, frame, parameter, name);
        else if (!is_local)
            one = outside_value(evaluator, frame, storage, atom);
        else
            is_open = definitions.count == 1;
        size = size_join(&size, &one, merged);
    }
    if (is_open)
        size = named_unknown(merged, name);
    for (uint32_t i = 0; i < size.count && definitions.count > 1; i++)
        size.terms[i].is_bytes |= size.terms[i].atom && suggests_bytes(name);
    vec_free(&definitions);
    return size;
}

static struct size measured(struct evaluator *evaluator, const struct size_frame *frame,
                            const struct gim_node *node)
{
    const struct unit *unit = unit_of(evaluator, frame);
    struct c_types *types = &evaluator->code->types;
    const struct gim_node *bytes = node_operand(unit, node, 0);
    if (node->op == OP_SIZEOF && node_operand(unit, node, 1)->op == OP_STRING) {
        struct size characters = size_constant(node_integer(unit, bytes));
        characters.counts_characters = true;
        return characters;
    }
    struct size size =
        size_of_type(types, c_type_of(types, unit, node->ref), c_type_spelling(types, unit, node->ref),
                     node->op == OP_OFFSETOF ? node_integer(unit, bytes) : -1);
    size.is_inexact |= bytes->op != OP_INTEGER;
    size.has_value &= bytes->op == OP_INTEGER;
    return size;
}

static struct size operation_value(struct evaluator *evaluator, const struct size_frame *frame,
                                   const struct gim_node *node, position_id position)
{
    const struct unit *unit = unit_of(evaluator, frame);
    uint32_t first = node->op == OP_SELECT;
    struct size a = evaluate(evaluator, frame, node_operand(unit, node, first), position);
    if (node->operand_count == 1)
        return node->op == OP_CONVERT || node->op == OP_PAREN ? a : size_unary(node->op, &a);
    struct size b = evaluate(evaluator, frame, node_operand(unit, node, first + 1), position);
    if (node->op == OP_SELECT || node->op == OP_MIN || node->op == OP_MAX)
        return size_join(&a, &b, atom_in(frame, node_fingerprint(unit, node)));
    return size_operation(&evaluator->code->types, unit, node, &a, &b);
}

static struct size node_value(struct evaluator *evaluator, const struct size_frame *frame,
                              const struct gim_node *node, position_id position)
{
    const struct unit *unit = unit_of(evaluator, frame);
    enum gim_role role = op_table[node->op].role;
    enum gim_type_kind kind = type_resolved(unit, node->type)->kind;
    if (node->op == OP_INTEGER)
        return size_constant(node_integer(unit, node));
    if (node->op == OP_SIZEOF || node->op == OP_OFFSETOF)
        return measured(evaluator, frame, node);
    bool is_number = kind == TYPE_INTEGER || kind == TYPE_ENUM || kind == TYPE_REAL;
    if (is_number && (node->op == OP_DECL || role == ROLE_STORAGE))
        return storage_value(evaluator, frame, node, position);
    if (is_number && node->op != OP_NOT && node->op != OP_POINTER_DIFF &&
        (role == ROLE_UNARY || role == ROLE_BINARY || node->op == OP_SELECT)) {
        struct size size = operation_value(evaluator, frame, node, position);
        return kind == TYPE_REAL ? size_floating(&size) : size;
    }
    struct size size = size_unknown(atom_in(frame, identity_mix(node_fingerprint(unit, node), position)));
    size.terms[0].is_bytes = node->op == OP_POINTER_DIFF;
    return size;
}

/* A budget makes an unknown of the operand that ran out, and not of those beside it, which may name the type.
 * Steps stop only the following of variables. They are given back only to the levels that were open when they
 * ran low, so the work stays bounded. */
struct size evaluate(struct evaluator *evaluator, const struct size_frame *frame, const struct gim_node *node,
                     position_id position)
{
    unsigned before = evaluator->steps++;
    bool is_variable = node->op == OP_DECL || op_table[node->op].role == ROLE_STORAGE;
    bool is_leaf = node->op == OP_INTEGER || node->op == OP_SIZEOF || node->op == OP_OFFSETOF;
    bool is_too_deep = evaluator->nesting >= LIMIT_SIZE_NESTING && !is_leaf;
    if (is_too_deep || (is_variable && before >= LIMIT_SIZE_STEPS)) {
        evaluator->is_exhausted = true;
        struct size size = size_unknown(identity_mix(atom_in(frame, position), ++evaluator->cuts));
        size.terms[0].is_bytes = true;
        return cut_short(size, is_too_deep ? BUDGET_SIZE_NESTING : BUDGET_SIZE_STEPS);
    }
    evaluator->nesting++;
    struct size size = node_value(evaluator, frame, node, position);
    evaluator->nesting--;
    if (before < LOW_ON_STEPS && evaluator->steps > LOW_ON_STEPS)
        evaluator->steps = LOW_ON_STEPS;
    return size;
}

void evaluate_begin(struct evaluator *evaluator)
{
    assert(!evaluator->nesting && !evaluator->assumptions.count && !evaluator->fixed_decl &&
           !evaluator->symbolic);
    evaluator->steps = 0;
    evaluator->is_exhausted = false;
}

struct size evaluate_request(struct evaluator *evaluator, const struct size_frame *frame,
                             const struct allocs_call *call, const struct allocator *allocator)
{
    struct c_types *types = &evaluator->code->types;
    struct size sum = size_constant(0);
    if (allocator->is_string) {
        sum = named_unknown(atom_in(frame, call->position), "length");
        sum.counts_characters = true;
    }
    for (uint32_t p = 0; p < allocator->part_count; p++) {
        const struct size_part *part = &allocator->parts[p];
        struct size product = part->is_repeated
                                  ? size_unknown(atom_in(frame, identity_mix(7, call->position)))
                                  : size_constant(part->coefficient);
        /* The tag of a lone argument is that argument's own. */
        bool is_empty = !part->is_repeated && part->coefficient == 1;
        for (uint32_t i = 0; i < MOST_PARAMETERS; i++) {
            if (!(part->arguments >> i & 1))
                continue;
            struct size factor =
                evaluate(evaluator, frame, call_argument(call->caller->unit, call->node, i), call->position);
            if (factor.is_unset)
                factor = size_unknown(atom_in(frame, identity_mix(call->position, i)));
            product = is_empty ? factor : size_binary(types, OP_MULTIPLY, &product, &factor);
            product.has_bare_factor = factor.has_bare_factor;
            is_empty = false;
        }
        sum = p ? size_binary(types, OP_ADD, &sum, &product) : product;
    }
    /* A division that is left over becomes a term like any other. */
    struct size zero = size_constant(0);
    return size_binary(types, OP_ADD, &sum, &zero);
}

void evaluator_free(struct evaluator *evaluator)
{
    vec_free(&evaluator->summaries);
    map_free(&evaluator->summary_ids);
    vec_free(&evaluator->assumptions);
}
