/* Finds the functions whose callers supply a block's size, callees first. */
#include "allocs/wrappers/wrappers.h"

#include "allocs/sizes/definitions.h"
#include "allocs/wrappers/containers.h"
#include "analysis/summaries.h"

static_assert((int)LIMIT_WRAPPER_PARTS <= MOST_SIZE_PARTS, "an allocator holds them all");

static const char *name_of(const struct function *function)
{
    return unit_string(function->unit, function->unit->decls[function->decl].name);
}

static const struct allocator *attributed(struct allocs_analysis *analysis, const struct unit *unit,
                                          const struct gim_decl *decl)
{
    const struct gim_type *signature = type_resolved(unit, decl->type);
    struct allocator allocator = {.parts = {{.coefficient = 1}}, .part_count = 1, .out = NO_ID, .old = NO_ID};
    for (uint32_t i = 0; i < MIN(signature->member_count, MOST_PARAMETERS); i++)
        if (unit->members[signature->first_member + i].flags & MEMBER_IS_SIZE)
            allocator.parts[0].arguments |= 1U << i;
    return allocator.parts[0].arguments ? arena_copy(&analysis->code.arena, &allocator, sizeof allocator)
                                        : NULL;
}

/* From a data file, or from an alloc_size attribute. */
static const struct allocator *base_allocator(struct allocs_analysis *analysis, symbol_id symbol)
{
    if (map_get(&analysis->declared, symbol) == NO_ID) {
        const struct linkage *linkage = analysis->code.linkage;
        const struct unit *unit = &linkage->units[linkage->symbols.items[symbol].unit];
        const struct gim_decl *decl = symbol_decl(linkage, symbol);
        const struct allocator *named =
            allocator_named(analysis->code.library, unit_string(unit, decl->name));
        map_set(&analysis->declared, symbol, analysis->bases.count);
        vec_push(&analysis->bases, named ? named : attributed(analysis, unit, decl));
    }
    return analysis->bases.items[map_get(&analysis->declared, symbol)];
}

const struct allocator *call_allocator(struct allocs_analysis *analysis, const struct allocs_call *call,
                                       const char **name)
{
    const struct linkage *linkage = analysis->code.linkage;
    for (uint32_t i = 0; i < call->callee_count; i++) {
        const struct allocs_callee *callee = &analysis->code.callees.items[call->first_callee + i];
        const struct allocator *allocator = base_allocator(analysis, callee->symbol);
        if (!allocator && callee->function)
            allocator = callee->function->wrapper;
        /* A pointer's type says too little to take it for strdup. */
        if (!allocator || (allocator->is_string && call->callee_count > 1))
            continue;
        *name = unit_string(&linkage->units[linkage->symbols.items[callee->symbol].unit],
                            symbol_decl(linkage, callee->symbol)->name);
        return allocator;
    }
    return NULL;
}

budget_set allocator_spent(const struct code *code, const struct allocs_call *call,
                           const struct allocator *allocator)
{
    for (uint32_t i = 0; i < call->callee_count; i++) {
        const struct function *callee = code->callees.items[call->first_callee + i].function;
        if (callee && callee->wrapper == allocator)
            return callee->wrapper_spent;
    }
    return 0;
}

bool is_allocator(struct allocs_analysis *analysis, const struct function *function)
{
    return function->wrapper ||
           base_allocator(analysis, definition_symbol(analysis->code.linkage, function->definition));
}

bool is_callers_block(struct allocs_analysis *analysis, const struct allocs_call *call,
                      const struct allocator *allocator, const struct block_uses *uses)
{
    const struct allocator *wrapper = call->caller->wrapper;
    if (wrapper && wrapper->field)
        return uses->field &&
               storage_key(&analysis->code, call->caller->unit_index, uses->field, false) == wrapper->field;
    /* A duplicator that works out the size itself may get it wrong. */
    if (wrapper && wrapper->is_string && !allocator->is_string)
        return false;
    return is_allocator(analysis, call->caller) && (uses->is_returned || uses->out != NO_ID);
}

c_type_id handed_type(struct code *code, const struct function *function, const struct block_uses *uses)
{
    const struct unit *unit = function->unit;
    type_id pointer = type_resolved(unit, unit->decls[function->decl].type)->target;
    if (!uses->is_returned)
        pointer = type_pointee(
            unit,
            node_operand(unit, function_part(unit, function->decl, FUNCTION_PARAMETERS), uses->out)->type);
    return c_type_of(&code->types, unit, type_pointee(unit, pointer));
}

/* Before `void *`, an allocator returned `char *`, and its callers cast that. */
static bool is_cast_by_a_caller(struct allocs_analysis *analysis, const struct function *function,
                                const struct allocator *summary)
{
    struct code *code = &analysis->code;
    budget_set spent = 0;
    bool is_cast = false;
    for (uint32_t i = 0; i < function->callers.count && !is_cast; i++) {
        const struct allocs_call *call = &code->calls.items[function->callers.items[i]];
        struct size_frame frame = frame_of(call->caller);
        struct block_uses uses;
        uses_follow(&uses, code, &frame, call, summary, false);
        VEC_EACH (use, &uses.types)
            is_cast |= use->is_certain && !c_type_is_byte(&code->types, use->type);
        spent |= uses.may_lack_types ? uses.spent : 0;
        uses_free(&uses);
    }
    if (!is_cast)
        budget_set_report(spent, analysis->monitor, function->definition);
    return is_cast;
}

static bool summarise(const struct c_types *types, struct size *size, bool hides_header,
                      struct allocator *summary)
{
    summary->slack = size->is_inexact ? -1 : 0;
    for (uint32_t i = 0; i < size->count; i++) {
        const struct size_term *term = &size->terms[i];
        if (!term->parameters || (term->unit && !c_type_is_byte(types, term->unit))) {
            bool is_known = !term->atom && summary->slack >= 0;
            if (!(hides_header && !term->atom))
                summary->slack = is_known ? MAX(summary->slack + term_bytes(types, term), 0) : -1;
            continue;
        }
        bool is_known = false;
        for (uint32_t k = 0; k < summary->part_count; k++)
            is_known |= (summary->parts[k].arguments & term->parameters) != 0;
        if (!is_known && summary->part_count == LIMIT_WRAPPER_PARTS)
            size->spent |= budget_set_of(BUDGET_WRAPPER_PARTS);
        if (is_known || summary->part_count == LIMIT_WRAPPER_PARTS || term->coefficient < 0)
            summary->slack = -1;
        else
            summary->parts[summary->part_count++] =
                (struct size_part){term->parameters, term->coefficient, term->has_other_factor};
    }
    return summary->part_count > 0;
}

static const char *describe_size(struct code *code, const struct function *function,
                                 const struct allocator *summary)
{
    const struct gim_node *parameters = function_part(function->unit, function->decl, FUNCTION_PARAMETERS);
    g_autoptr(GString) text = g_string_new(summary->is_string ? "a string" : NULL);
    for (uint32_t k = 0; k < summary->part_count; k++) {
        const char *separator = k ? " + " : "";
        for (uint32_t p = 0; p < MOST_PARAMETERS; p++)
            if (summary->parts[k].arguments >> p & 1) {
                g_string_append_printf(
                    text, "%s%s", separator,
                    storage_name(function->unit, node_operand(function->unit, parameters, p)));
                separator = " * ";
            }
        g_string_append(text, summary->parts[k].is_repeated ? " * (its own count)" : "");
    }
    return arena_string(&code->arena, text->str);
}

static bool has_typed_part(const struct c_types *types, const struct size *size)
{
    for (uint32_t i = 0; i < size->count; i++)
        if (size->terms[i].unit && !c_type_is_byte(types, size->terms[i].unit))
            return true;
    return false;
}

/* Whether the arguments are only what is added to a length that the function finds out itself. */
static bool appends(const struct size *size, const struct allocator *inner, const struct block_uses *uses)
{
    if (uses->has_hidden_header || !(inner->old != NO_ID || inner->regrows || size->counts_characters))
        return false;
    for (uint32_t i = 0; i < size->count; i++)
        if (size->terms[i].atom && !size->terms[i].parameters && !size->spent)
            return true;
    return false;
}

static bool is_given_a_size(struct allocs_analysis *analysis, const struct function *function,
                            const struct allocator *summary)
{
    for (uint32_t k = 0; k < summary->part_count; k++)
        for (uint32_t p = 0; p < MOST_PARAMETERS; p++)
            if ((summary->parts[k].arguments >> p & 1) &&
                parameter_is_sized(&analysis->evaluator, function, p))
                return true;
    return false;
}

/* A function that names a type takes a size only if some caller passes one; else it takes a count. */
static bool is_generic(struct allocs_analysis *analysis, struct function *function,
                       const struct block_uses *uses, const struct size *size,
                       const struct allocator *summary)
{
    struct code *code = &analysis->code;
    c_type_id type = handed_type(code, function, uses);
    if (has_typed_part(&code->types, size) && !uses->has_hidden_header)
        return false;
    if (c_type_kind(&code->types, type) == TYPE_VOID || is_given_a_size(analysis, function, summary))
        return true;
    return c_type_is_byte(&code->types, type) && is_cast_by_a_caller(analysis, function, summary);
}

static void add_wrapper(struct allocs_analysis *analysis, struct function *function,
                        const struct allocator *summary, const char *wraps, budget_set spent)
{
    assert(!function->wrapper && (summary->part_count || summary->is_string));
    function->wrapper = arena_copy(&analysis->code.arena, summary, sizeof *summary);
    function->wrapper_spent = spent;
    budget_set_report(spent, analysis->monitor, function->definition);
    vec_push(&analysis->wrappers,
             (struct wrapper){definition_location(analysis->code.linkage, function->definition),
                              name_of(function), describe_size(&analysis->code, function, summary), wraps});
    dump_wrapper(analysis, function, &vec_last(&analysis->wrappers));
}

static struct size request_in_parameters(struct evaluator *evaluator, const struct allocs_call *call,
                                         const struct allocator *inner)
{
    struct size_frame frame = frame_of(call->caller);
    evaluate_begin(evaluator);
    evaluator->symbolic = &frame;
    struct size size = evaluate_request(evaluator, &frame, call, inner);
    evaluator->symbolic = NULL;
    return size;
}

/* Whether the call's block is a count of elements whose size the callers give, kept in an untyped field. */
static bool keeps_elements(struct allocs_analysis *analysis, const struct allocs_call *call,
                           const struct allocator *inner, const struct block_uses *uses,
                           struct allocator *summary)
{
    struct code *code = &analysis->code;
    const struct function *function = call->caller;
    const struct unit *unit = function->unit;
    if (!uses->field || inner->is_string ||
        type_pointee(unit, type_resolved(unit, unit->decls[function->decl].type)->target))
        return false;
    c_type_id held = c_type_of(&code->types, unit, type_pointee(unit, uses->field->type));
    if (c_type_kind(&code->types, held) != TYPE_VOID && !c_type_is_byte(&code->types, held))
        return false;
    struct size size = request_in_parameters(&analysis->evaluator, call, inner);
    if (size.spent || has_typed_part(&code->types, &size) ||
        !summarise(&code->types, &size, false, summary) || summary->part_count > 1)
        return false;
    const struct size_part *part = summary->parts;
    summary->slack = inner->slack ? -1 : summary->slack;
    summary->container = owning_parameter(function, uses->field);
    summary->field = storage_key(code, function->unit_index, uses->field, false);
    return (part->is_repeated || part->coefficient > 1 || (part->arguments & (part->arguments - 1))) &&
           is_given_a_size(analysis, function, summary);
}

/* For a function that hands back no block of its callers' size. */
static void try_string_or_container(struct allocs_analysis *analysis, const struct allocs_call *call)
{
    const char *inner_name;
    const struct allocator *inner = call_allocator(analysis, call, &inner_name);
    if (!inner || inner->field)
        return;
    struct size_frame frame = frame_of(call->caller);
    struct block_uses uses;
    uses_follow(&uses, &analysis->code, &frame, call, inner, false);
    struct allocator summary = {.out = uses.is_returned ? NO_ID : uses.out, .old = NO_ID};
    summary.is_string = makes_callers_string(analysis, call, inner, &uses);
    if (summary.is_string || (uses.out == NO_ID && keeps_elements(analysis, call, inner, &uses, &summary)))
        add_wrapper(analysis, call->caller, &summary, inner_name,
                    allocator_spent(&analysis->code, call, inner));
    uses_free(&uses);
}

static void try_call(struct allocs_analysis *analysis, struct function *function,
                     const struct allocs_call *call)
{
    const char *inner_name;
    const struct allocator *inner = call_allocator(analysis, call, &inner_name);
    if (!inner || inner->is_string || inner->field)
        return;
    struct size_frame frame = frame_of(function);
    struct block_uses uses;
    uses_follow(&uses, &analysis->code, &frame, call, inner, false);
    const struct gim_node *old =
        inner->old == NO_ID
            ? function->unit->nodes
            : without_conversions(function->unit, call_argument(function->unit, call->node, inner->old));
    struct allocator summary = {.out = uses.is_returned ? NO_ID : uses.out,
                                .old = parameter_index(function, old),
                                .regrows = inner->regrows || old->op == OP_FIELD};
    /* An address inside a buffer that has been made longer is no block of the caller's. */
    bool is_wrapper = (uses.is_returned || uses.out != NO_ID) && !(summary.regrows && uses.has_hidden_header);
    budget_set spent = allocator_spent(&analysis->code, call, inner);
    if (is_wrapper) {
        struct size size = request_in_parameters(&analysis->evaluator, call, inner);
        function->refusal = NULL;
        if (!summarise(&analysis->code.types, &size, uses.has_hidden_header, &summary)) {
            function->refusal = "the size of the block that it hands back is not its argument";
        } else if (!is_generic(analysis, function, &uses, &size, &summary)) {
            function->refusal = "it gives the block a type of its own";
        } else if (appends(&size, inner, &uses)) {
            function->refusal = "its argument is what it adds to a block";
            function->appends = true;
        }
        is_wrapper = !function->refusal;
        spent |= size.spent;
    }
    uses_free(&uses);
    if (!is_wrapper)
        return;
    summary.slack = inner->slack < 0 || summary.slack < 0 ? -1 : summary.slack + inner->slack;

    add_wrapper(analysis, function, &summary, inner_name, spent);
}

static bool has_part(const struct unit *unit, const struct gim_node *node, uint64_t fingerprint)
{
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (has_part(unit, node_operand(unit, node, i), fingerprint))
            return true;
    return node->op == OP_FIELD && node_fingerprint(unit, node) == fingerprint;
}

/* Whether the function returns a local that was set from a field before `position`. */
static bool returns_earlier_value(struct allocs_analysis *analysis, const struct function *function,
                                  uint64_t field, position_id position)
{
    const struct unit *unit = function->unit;
    bool found = false;
    VEC_EACH (block, &function->cfg.blocks) {
        const struct gim_node *value =
            without_conversions(unit, node_operand(unit, &unit->nodes[block->terminator], 0));
        if (block->end != END_RETURN || value->op != OP_DECL)
            continue;
        id_vec definitions = find_definitions(&analysis->code, function, value, block->first + block->count);
        for (uint32_t i = 0; i < definitions.count && definitions.items[i] < position; i++) {
            const struct gim_node *definition = function_statement(function, definitions.items[i]);
            found |= definition->op == OP_ASSIGN && has_part(unit, node_operand(unit, definition, 1), field);
        }
        vec_free(&definitions);
    }
    return found;
}

/* Whether the function multiplies a field by something other than a literal. */
static bool is_factor(const struct unit *unit, const struct gim_node *node, uint64_t field)
{
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (is_factor(unit, node_operand(unit, node, i), field) ||
            (node->op == OP_MULTIPLY && node_fingerprint(unit, node_operand(unit, node, i)) == field &&
             without_conversions(unit, node_operand(unit, node, 1 - i))->op != OP_INTEGER))
            return true;
    return false;
}

/* A pool hands out the address that a cursor marks, and moves the cursor on by its argument. */
static void try_pool(struct allocs_analysis *analysis, struct function *function)
{
    const struct unit *unit = function->unit;
    type_id result = type_pointee(unit, type_resolved(unit, unit->decls[function->decl].type)->target);
    for (position_id at = 0; unit->types[result].kind == TYPE_VOID && !function->wrapper &&
                             at < function->cfg.statements->operand_count;
         at++) {
        const struct gim_node *statement = function_statement(function, at);
        const struct gim_node *sum = without_conversions(unit, node_operand(unit, statement, 1));
        if (statement->op != OP_ASSIGN || function->blocks[at] == NO_ID ||
            (sum->op != OP_ADD && sum->op != OP_POINTER_ADD) ||
            node_fingerprint(unit, node_operand(unit, sum, 0)) != function->targets[at] ||
            !returns_earlier_value(analysis, function, function->targets[at], at))
            continue;
        struct size_frame frame = frame_of(function);
        evaluate_begin(&analysis->evaluator);
        analysis->evaluator.symbolic = &frame;
        struct size advance = evaluate(&analysis->evaluator, &frame, node_operand(unit, sum, 1), at);
        analysis->evaluator.symbolic = NULL;
        struct allocator summary = {.out = NO_ID, .old = NO_ID};
        if (!summarise(&analysis->code.types, &advance, false, &summary))
            continue;
        /* The cursor may count elements of a width that the pool keeps. */
        summary.parts[0].is_repeated |= is_factor(unit, function->cfg.statements, function->targets[at]);
        add_wrapper(analysis, function, &summary, WRAPS_A_POOL, advance.spent);
    }
}

static void survey(struct summaries *table, uint32_t id, void *summary, id_vec *callees)
{
    (void)summary;
    struct allocs_analysis *analysis = table->context;
    const struct code *code = &analysis->code;
    struct function *function = code->functions.items[id];
    try_pool(analysis, function);
    for (uint32_t i = 0; i < function->call_count && !function->wrapper; i++) {
        const struct allocs_call *call = &code->calls.items[function->first_call + i];
        for (uint32_t k = 0; k < call->callee_count; k++)
            if (code->callees.items[call->first_callee + k].function)
                vec_push(callees, code->callees.items[call->first_callee + k].function->id);
    }
}

/* A function becomes a wrapper once, by the first of its calls that makes it one, so a recursion settles. */
static bool revise(struct summaries *table, uint32_t id, void *summary, const id_vec *callees)
{
    (void)callees;
    struct allocs_analysis *analysis = table->context;
    struct function *function = analysis->code.functions.items[id];
    for (uint32_t i = 0; i < function->call_count && !function->wrapper; i++)
        try_call(analysis, function, &analysis->code.calls.items[function->first_call + i]);
    for (uint32_t i = 0; i < function->call_count && !function->wrapper; i++)
        try_string_or_container(analysis, &analysis->code.calls.items[function->first_call + i]);
    bool *is_wrapper = summary;
    bool has_changed = function->wrapper && !*is_wrapper;
    *is_wrapper |= has_changed;
    return has_changed;
}

/* The allocator itself is kept with the function, where the later walks read it. */
void find_wrappers(struct allocs_analysis *analysis)
{
    static const struct summary_rules rules = {.size = sizeof(bool), .survey = survey, .revise = revise};
    struct summaries table = {.rules = &rules, .context = analysis};
    VEC_EACH (function, &analysis->code.functions)
        summaries_get(&table, (*function)->id);
    summaries_free(&table);
}
