/* Decides from the last statement to the first, so that when a temporary's turn comes, it is known in
 * which statements its uses now stand and which statements remain in between. */
#include "recover/passes/fold.h"

#include "recover/structure/block_graph.h"

/* Past these, a temporary stays a variable. They keep the pass linear. */
enum { MOST_USE_SLOTS = 8, MOST_CROSSED = 200, MOST_BLOCKS = 32, MOST_COPIES = 4 };

/* A statement, or at the index past the last one, a block's exit. */
struct fold_slot {
    uint32_t block;
    bool is_folded;
    bool reads_memory;
    uint32_t last_call; /* the latest slot whose call runs here now, or 0 */
    uint32_t next;      /* the next slot of the block that is not folded */
};

struct fold_candidate {
    uint32_t seen_uses, addressed_uses;
    id_vec use_slots;
    struct expr *value;
    uint32_t user;   /* the slot of a use */
    uint32_t copies; /* how often it would be spelled; a use that may be skipped counts twice */
};

struct folder {
    struct routine *routine;
    bool (*is_sequenced)(const struct variable *);
    bool is_in_order;
    uint32_t *first_slots; /* of each block; slot 0 is not used */
    struct fold_slot *slots;
    struct fold_candidate *candidates;
    uint32_t budget;
    struct block_graph graph; /* of optimised code */
};

static const struct statement *slot_statement(const struct folder *folder, uint32_t slot)
{
    const struct block *block = folder->routine->blocks.items[folder->slots[slot].block];
    uint32_t index = slot - folder->first_slots[block->id];
    if (index < block->statements.count)
        return block->statements.items[index];
    return block->exit == EXIT_LABELS ? block->statement : NULL;
}

/* Whether a value reads `variable`, or with NULL, memory that a call or a store through a pointer can change.
 */
static bool reads(const struct expr *expr, const struct variable *variable, bool is_address)
{
    if (!expr)
        return false;
    if (expr->op == OP_DECL)
        return !is_address && (variable ? expr->variable == variable : !variable_is_private(expr->variable));
    if (!variable && !is_address &&
        (expr->op == OP_MEMORY || expr->op == EXPR_TEXT || expr->op == EXPR_ELEMENT))
        return !expr_is_read_only(expr);
    bool is_part =
        expr->op == EXPR_ELEMENT ||
        (expr->op < GIM_OP_COUNT && op_table[expr->op].role == ROLE_STORAGE && expr->op != OP_MEMORY);
    for (uint32_t i = 0; i < expr->count; i++) {
        const struct expr *operand = expr->operands[i];
        if (reads(operand, variable, i == 0 && (expr->op == OP_ADDRESS || (is_part && is_address))) ||
            (!variable && expr->op == OP_CALL && i > 0 && operand->type.kind == VALUE_POINTER))
            return true;
    }
    return false;
}

/* Whether it may share storage with another variable: a temporary pointer, or a member of an area. */
static bool may_overlay(const struct routine *routine, const struct variable *variable)
{
    const struct gim_decl *decl = &routine->unit->decls[variable->decl];
    enum gim_type_kind kind = routine->unit->types[variable->type.id].kind;
    return decl->kind == DECL_SYNONYM || variable->storage == STORAGE_EXTERNAL || kind == TYPE_STRUCT ||
           kind == TYPE_UNION || (variable->is_addressed && !variable->decl) ||
           (variable->storage != STORAGE_PARAMETER && variable->type.kind == VALUE_POINTER);
}

static bool has_overlay(const struct routine *routine, const struct expr *expr)
{
    for (uint32_t i = 0; expr && i < expr->count; i++)
        if (has_overlay(routine, expr->operands[i]))
            return true;
    return expr && expr->variable && expr->variable->storage != STORAGE_FUNCTION &&
           may_overlay(routine, expr->variable);
}

static bool slot_changes(const struct folder *folder, uint32_t slot, const struct expr *value)
{
    const struct statement *statement = slot_statement(folder, slot);
    if (folder->slots[slot].last_call && reads(value, NULL, false))
        return true;
    if (!statement || !statement->target)
        return statement && statement->kind == STATEMENT_KEYWORD;
    const struct variable *root = folder->routine->has_distinct_objects ? expr_root(statement->target) : NULL;
    if (root && !may_overlay(folder->routine, root) && !has_overlay(folder->routine, value))
        return expr_mentions(value, root);
    const struct expr *storage = statement->target;
    if (root && root->type.kind == VALUE_POINTER && storage->op != OP_DECL)
        return reads(value, NULL, false);
    while (storage->op != OP_DECL && storage->op != OP_MEMORY && storage->op != EXPR_TEXT && storage->count)
        storage = storage->operands[0];
    /* No name of the user's overlays a temporary. */
    if (storage->op == OP_DECL && (variable_is_private(storage->variable) || storage->variable->is_temporary))
        return reads(value, storage->variable, false);
    return reads(value, NULL, false);
}

/* Whether the value survives the slots from `first` up to, not including, `end`. */
static bool survives(struct folder *folder, const struct expr *value, uint32_t first, uint32_t end)
{
    for (uint32_t slot = first; slot < end; slot = MAX(slot + 1, folder->slots[slot].next)) {
        if (folder->slots[slot].is_folded)
            continue;
        if (folder->budget == 0 || value->has_call || slot_changes(folder, slot, value))
            return false;
        folder->budget--;
    }
    return true;
}

/* Along every path from the definition to a use in another block. */
static bool survives_paths(struct folder *folder, const struct expr *value, uint32_t definition, uint32_t use)
{
    const uint32_t *firsts = folder->first_slots;
    uint32_t home = folder->slots[definition].block;
    uint32_t goal = folder->slots[use].block;
    bool is_safe = survives(folder, value, definition + 1, firsts[home + 1]) &&
                   survives(folder, value, firsts[goal], use);
    id_vec between = {0};
    for (uint32_t i = 0; is_safe && i <= between.count; i++) {
        const struct block *block = folder->routine->blocks.items[i ? between.items[i - 1] : goal];
        /* A loop's head changes its variable. */
        is_safe = block->predecessors.count > 0 && block->predecessors.count + between.count <= MOST_BLOCKS &&
                  (block->exit != EXIT_COUNT || !reads(value, expr_root(block->statement->target), false)) &&
                  (i == 0 || survives(folder, value, firsts[block->id], firsts[block->id + 1]));
        VEC_EACH (predecessor, &block->predecessors)
            if (is_safe && (*predecessor)->id != home)
                ids_add(&between, (*predecessor)->id);
    }
    vec_free(&between);
    return is_safe;
}

enum fold_dependence { ON_NOTHING, ON_MEMORY, ON_A_CALL };

static enum fold_dependence deep_dependence(struct expr *expr, unsigned *budget)
{
    if (!expr)
        return ON_NOTHING;
    expr = expr_peek(expr);
    if (expr->has_call || (*budget)-- == 0) {
        *budget = 0;
        return ON_A_CALL;
    }
    enum fold_dependence most = reads(expr, NULL, false) ? ON_MEMORY : ON_NOTHING;
    for (uint32_t i = 0; i < expr->count && most != ON_A_CALL; i++) {
        enum fold_dependence own = deep_dependence(expr->operands[i], budget);
        most = MAX(most, own);
    }
    return most;
}

/* Several statements may each spell a value that costs no more than an address does. */
static bool is_repeatable(const struct expr *value)
{
    bool is_arithmetic = value->op < GIM_OP_COUNT && (op_table[value->op].role == ROLE_BINARY ||
                                                      value->op == OP_SELECT || value->op == OP_CALL);
    return !value->has_call &&
           (!is_arithmetic || value_is_integral(value->type) || value->type.kind == VALUE_POINTER);
}

static bool enters_loop(const struct folder *folder, const struct expr *value, uint32_t slot, uint32_t use)
{
    const struct block_graph *graph = &folder->graph;
    while (value->op == OP_CONVERT && value_is_integral(value->type) &&
           value_is_integral(value->operands[0]->type))
        value = value->operands[0];
    if (!graph->nodes || value->count == 0 || value->op == OP_ADDRESS || expr_is_read_only(value))
        return false;
    uint32_t home = graph->node_of[folder->slots[slot].block];
    uint32_t goal = graph->node_of[folder->slots[use].block];
    return home != NO_ID && goal != NO_ID && !block_graph_in_loop(graph, graph->nodes[goal].loop, home);
}

/* The arguments of the call that a statement makes come before it in any order of evaluation. */
static bool loses_order(const struct folder *folder, const struct expr *value, uint32_t slot, uint32_t use)
{
    const struct fold_slot *goal = &folder->slots[use];
    if (value->has_call)
        return goal->last_call || goal->reads_memory;
    return goal->last_call > slot && goal->last_call != use && reads(value, NULL, false);
}

static const struct fold_candidate *candidate_at(const struct folder *folder, uint32_t slot)
{
    return &folder->candidates[slot_statement(folder, slot)->target->variable->id];
}

/* Whether the parts of a tree that do not wait for `carrier` could affect `value`, or be affected by it. */
static bool clashes(const struct expr *expr, const struct variable *carrier, const struct expr *value,
                    bool is_last)
{
    if (!expr || (expr->op == OP_DECL && expr->variable == carrier) || (is_last && expr->op == OP_DECL))
        return false;
    if (!is_last && !expr_mentions(expr, carrier))
        return expr->has_call || (value->has_call && reads(expr, NULL, false));
    bool is_choice = expr->op == OP_SELECT || expr->op == EXPR_AND || expr->op == EXPR_OR;
    if (is_choice && expr_mentions(expr->operands[0], carrier) &&
        !expr_mentions(expr->operands[1], carrier) &&
        !expr_mentions(expr->operands[expr->count - 1], carrier))
        return clashes(expr->operands[0], carrier, value, false);
    /* What holds the part that is accessed is not read itself. */
    bool is_part = expr->op == OP_FIELD || expr->op == OP_INDEX || expr->op == OP_ADDRESS;
    for (uint32_t i = 0; i < expr->count; i++)
        if (clashes(expr->operands[i], carrier, value, is_part && i == 0 && expr->operands[0]->op != OP_CALL))
            return true;
    return false;
}

static bool slot_clashes(const struct folder *folder, uint32_t slot, const struct variable *carrier,
                         const struct expr *value)
{
    const struct statement *statement = slot_statement(folder, slot);
    if (!statement)
        return clashes(folder->routine->blocks.items[folder->slots[slot].block]->condition, carrier, value,
                       false);
    bool calls_last = !folder->slots[slot].is_folded && statement->value && statement->value->op == OP_CALL &&
                      !expr_mentions(statement->target, carrier) &&
                      (!statement->target || !statement->target->count);
    return clashes(statement->target, carrier, value, true) ||
           clashes(statement->value, carrier, value, calls_last);
}

static bool keeps_order(const struct folder *folder, const struct fold_candidate *candidate, uint32_t slot)
{
    const struct expr *value = slot_statement(folder, slot)->value;
    if (candidate->copies > (value->has_call ? 1 : MOST_COPIES) && (value->count || value->has_call))
        return false;
    uint32_t last = slot;
    VEC_EACH (use, &candidate->use_slots) {
        if (folder->slots[*use].block != folder->slots[slot].block)
            return value->op == OP_INTEGER || value->op == OP_REAL;
        last = MAX(last, *use);
    }
    if (!value->has_call && !reads(value, NULL, false))
        return true;
    /* The temporary through which the value comes to the next slot that uses it. */
    const struct variable *carrier = slot_statement(folder, slot)->target->variable;
    for (uint32_t at = slot + 1; at <= last; at++) {
        bool is_folded = folder->slots[at].is_folded;
        if (at - slot > MOST_CROSSED || ((is_folded || ids_contain(&candidate->use_slots, at)) &&
                                         slot_clashes(folder, at, carrier, value)))
            return false;
        if (is_folded && folder->candidates[carrier->id].seen_uses == 1 &&
            folder->candidates[carrier->id].user == at)
            carrier = slot_statement(folder, at)->target->variable;
    }
    return true;
}

/* A record that is only passed on. */
static bool is_passing_record(const struct folder *folder, const struct variable *variable)
{
    unsigned kind = folder->routine->unit->types[variable->type.id].kind;
    return folder->is_in_order && !variable->is_addressed && variable->uses == 1 &&
           (kind == TYPE_STRUCT || kind == TYPE_UNION);
}

static bool can_fold(struct folder *folder, const struct statement *statement, uint32_t slot)
{
    if (statement->kind != STATEMENT_ASSIGN || statement->target->op != OP_DECL)
        return false;
    const struct variable *variable = statement->target->variable;
    const struct fold_candidate *candidate = &folder->candidates[variable->id];
    if (!variable->is_temporary || variable->is_kept || variable->definitions != 1 || variable->uses == 0 ||
        (variable->type.kind == VALUE_OTHER && !is_passing_record(folder, variable)) ||
        candidate->seen_uses < variable->uses || (candidate->addressed_uses && variable->uses > 1) ||
        candidate->use_slots.count > MOST_USE_SLOTS ||
        (candidate->use_slots.count > 1 && !is_repeatable(statement->value)))
        return false;
    if (folder->is_in_order && (variable->is_addressed || !keeps_order(folder, candidate, slot)))
        return false;
    unsigned budget = MOST_CROSSED;
    enum fold_dependence dependence = folder->is_sequenced && folder->is_sequenced(variable)
                                          ? deep_dependence(statement->value, &budget)
                                          : ON_NOTHING;
    folder->budget = MOST_CROSSED;
    VEC_EACH (use, &candidate->use_slots) {
        if (dependence == ON_A_CALL || (dependence == ON_MEMORY && folder->slots[*use].last_call > slot))
            return false;
        if (enters_loop(folder, statement->value, slot, *use) ||
            (!folder->is_sequenced && !folder->is_in_order &&
             loses_order(folder, statement->value, slot, *use)))
            return false;
        if (folder->slots[*use].block == folder->slots[slot].block
                ? !survives(folder, statement->value, slot + 1, *use)
                : !survives_paths(folder, statement->value, slot, *use))
            return false;
    }
    return true;
}

static void note_uses(struct folder *folder, const struct expr *expr, const id_vec *use_slots,
                      bool is_addressed)
{
    if (!expr)
        return;
    for (uint32_t i = 0; i < expr->count; i++)
        note_uses(folder, expr->operands[i], use_slots, expr->op == OP_ADDRESS);
    if (expr->op != OP_DECL || !expr->variable->is_temporary)
        return;
    struct fold_candidate *candidate = &folder->candidates[expr->variable->id];
    candidate->seen_uses++;
    candidate->addressed_uses += is_addressed;
    VEC_EACH (use, use_slots)
        if (candidate->use_slots.count <= MOST_USE_SLOTS)
            ids_add(&candidate->use_slots, *use);
}

/* Whether the operand may be evaluated twice, or not at all, once the operation is written out. */
static bool is_irregular(const struct expr *expr, uint32_t operand)
{
    switch (expr->op) {
    case OP_SELECT:
    case EXPR_AND:
    case EXPR_OR: return operand > 0;
    case OP_ABS: return expr->type.kind != VALUE_REAL;
    case OP_MIN:
    case OP_MAX:
    case OP_BITS:
    case OP_ROTATE_LEFT:
    case OP_ROTATE_RIGHT: return true;
    default: return false;
    }
}

static void count_copies(struct folder *folder, const struct expr *expr, uint32_t slot, uint32_t copies)
{
    copies = MIN(copies, MOST_COPIES + 1);
    for (uint32_t i = 0; expr && i < expr->count; i++)
        count_copies(folder, expr->operands[i], slot, is_irregular(expr, i) ? 2 * copies : copies);
    if (expr && expr->op == OP_DECL) {
        folder->candidates[expr->variable->id].user = slot;
        folder->candidates[expr->variable->id].copies += copies;
    }
}

static void decide(struct folder *folder, const struct block *block)
{
    uint32_t first = folder->first_slots[block->id];
    uint32_t next = first + block->statements.count + 1;
    for (uint32_t slot = next; slot-- > first;) {
        const struct statement *statement = slot_statement(folder, slot);
        bool is_exit = slot == first + block->statements.count;
        const id_vec here = {&slot, 1, 1};
        const id_vec *use_slots = &here;
        folder->slots[slot].next = next;
        if (!is_exit && can_fold(folder, statement, slot)) {
            folder->slots[slot].is_folded = true;
            use_slots = &folder->candidates[statement->target->variable->id].use_slots;
            uint32_t *last_call = &folder->slots[use_slots->items[0]].last_call;
            *last_call = statement->value->has_call ? MAX(*last_call, slot) : *last_call;
            VEC_EACH (use, use_slots)
                folder->slots[*use].reads_memory |= reads(statement->value, NULL, false);
        } else {
            next = slot;
        }
        if (folder->is_in_order) {
            uint32_t copies = folder->slots[slot].is_folded ? candidate_at(folder, slot)->copies : 1;
            count_copies(folder, statement ? statement->value : block->condition, slot, copies);
            if (statement && statement->target && statement->target->count)
                count_copies(folder, statement->target, slot, copies);
        }
        if (is_exit)
            note_uses(folder, block->condition, use_slots, false);
        if (statement && (statement->kind != STATEMENT_ASSIGN || statement->target->op != OP_DECL))
            note_uses(folder, statement->target, use_slots, false);
        if (statement)
            note_uses(folder, statement->value, use_slots, false);
    }
}

static struct expr *substitute(struct folder *folder, struct expr *expr)
{
    if (!expr)
        return NULL;
    if (expr->op == OP_DECL)
        return folder->candidates[expr->variable->id].value ? folder->candidates[expr->variable->id].value
                                                            : expr;
    if (expr->count == 0)
        return expr;
    g_autofree struct expr **operands = g_new(struct expr *, expr->count);
    bool is_changed = false;
    for (uint32_t i = 0; i < expr->count; i++) {
        operands[i] = substitute(folder, expr->operands[i]);
        is_changed |= operands[i] != expr->operands[i];
    }
    if (!is_changed)
        return expr;
    struct expr *result = expr_rebuild(folder->routine, expr, operands);
    if (expr->op == OP_ADDRESS && expr->operands[0]->op == OP_DECL && operands[0] != expr->operands[0])
        result->op = EXPR_BOXED;
    return result;
}

static void apply(struct folder *folder, struct block *block)
{
    for (uint32_t i = 0; i <= block->statements.count; i++) {
        uint32_t slot = folder->first_slots[block->id] + i;
        struct statement *statement = (struct statement *)slot_statement(folder, slot);
        if (!statement)
            continue;
        statement->value = substitute(folder, statement->value);
        if (!folder->slots[slot].is_folded) {
            statement->target = substitute(folder, statement->target);
            continue;
        }
        struct expr *value = statement->value;
        if (!value->order) {
            value = value->count ? value : expr_rebuild(folder->routine, value, NULL);
            value->order = slot;
        }
        folder->candidates[statement->target->variable->id].value = value;
        statement->kind = STATEMENT_NONE;
    }
    block->condition = substitute(folder, block->condition);
}

static void make_slots(struct folder *folder)
{
    const block_vec *blocks = &folder->routine->blocks;
    folder->first_slots = g_new(uint32_t, blocks->count + 1);
    folder->first_slots[0] = 1;
    for (uint32_t id = 0; id < blocks->count; id++)
        folder->first_slots[id + 1] = folder->first_slots[id] + blocks->items[id]->statements.count + 1;
    folder->slots = g_new0(struct fold_slot, folder->first_slots[blocks->count]);
    for (uint32_t id = 0; id < blocks->count; id++)
        for (uint32_t slot = folder->first_slots[id]; slot < folder->first_slots[id + 1]; slot++) {
            folder->slots[slot].block = id;
            const struct statement *statement = slot_statement(folder, slot);
            const struct expr *value = statement ? statement->value : blocks->items[id]->condition;
            if (value && value->has_call)
                folder->slots[slot].last_call = slot;
            folder->slots[slot].reads_memory =
                reads(value, NULL, false) || (statement && reads(statement->target, NULL, true));
        }
}

static void fold_routine(struct routine *routine, bool (*is_sequenced)(const struct variable *),
                         bool is_in_order)
{
    routine_sweep(routine);
    struct folder folder = {.routine = routine, .is_sequenced = is_sequenced, .is_in_order = is_in_order};
    folder.candidates = g_new0(struct fold_candidate, routine->variables.count + 1);
    make_slots(&folder);
    if (routine->is_ssa)
        block_graph_build(&folder.graph, routine);
    for (uint32_t id = routine->blocks.count; id-- > 0;)
        decide(&folder, routine->blocks.items[id]);
    VEC_EACH (block, &routine->blocks)
        apply(&folder, *block);

    for (uint32_t id = 0; id < routine->variables.count; id++) {
        vec_free(&folder.candidates[id].use_slots);
        /* What is left is a variable like any other: its value may be out of date where it is used. */
        routine->variables.items[id]->is_intermediate = false;
    }
    block_graph_free(&folder.graph);
    g_free(folder.candidates);
    g_free(folder.slots);
    g_free(folder.first_slots);
    routine_sweep(routine);
}

void routine_fold(struct routine *routine, bool (*is_sequenced)(const struct variable *))
{
    fold_routine(routine, is_sequenced, false);
}

void routine_fold_in_order(struct routine *routine)
{
    fold_routine(routine, NULL, true);
}
