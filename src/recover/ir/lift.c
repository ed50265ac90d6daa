/* Copies a function out of its unit, statement for statement. */
#include "graph/cfg.h"
#include "recover/ir/ir.h"

#include <stdlib.h>
#include <string.h>

struct value_type lift_type(const struct unit *unit, uint32_t type)
{
    uint32_t id = type_resolved_id(unit, type);
    const struct gim_type *entry = &unit->types[id];
    struct value_type result = {VALUE_OTHER, entry->bits > UINT32_MAX ? 0 : (uint32_t)(entry->bits / 8), id};
    switch (entry->kind) {
    case TYPE_NONE:
    case TYPE_VOID: result.kind = VALUE_VOID; break;
    case TYPE_BOOLEAN: result.kind = VALUE_LOGICAL; break;
    case TYPE_INTEGER:
    case TYPE_ENUM: result.kind = entry->flags & TYPE_IS_UNSIGNED ? VALUE_UNSIGNED : VALUE_INTEGER; break;
    case TYPE_REAL: result.kind = VALUE_REAL; break;
    case TYPE_COMPLEX: result.kind = VALUE_COMPLEX; break;
    case TYPE_POINTER:
    case TYPE_REFERENCE: result.kind = VALUE_POINTER; break;
    default: break;
    }
    return result;
}

static enum storage storage_of(const struct unit *unit, const struct gim_decl *decl)
{
    if (decl->kind == DECL_SYNONYM) {
        const struct gim_node *whole = node_operand(unit, &unit->nodes[decl->value], 0);
        if (whole->op == OP_DECL && unit->decls[whole->ref].kind != DECL_SYNONYM)
            decl = &unit->decls[whole->ref];
    }
    if (decl->kind == DECL_GLOBAL)
        return decl->flags & DECL_IS_PUBLIC ? STORAGE_EXTERNAL : STORAGE_STATIC;
    if (decl->kind == DECL_FUNCTION)
        return STORAGE_FUNCTION;
    return decl->kind == DECL_PARAMETER ? STORAGE_PARAMETER : STORAGE_LOCAL;
}

struct variable *lift_variable(struct routine *routine, decl_id decl)
{
    uint32_t known = map_get(&routine->variables_by_decl, decl);
    if (known != NO_ID)
        return routine->variables.items[known];
    const struct unit *unit = routine->unit;
    const struct gim_decl *entry = &unit->decls[decl];
    struct variable *variable = routine_new_temporary(routine, lift_type(unit, entry->type));
    map_set(&routine->variables_by_decl, decl, variable->id);
    variable->decl = decl;
    variable->name = unit_string(unit, entry->kind == DECL_FUNCTION ? entry->link_name : entry->name);
    variable->storage = storage_of(unit, entry);
    /* Another name may overlay a synonym. */
    variable->is_addressed = (entry->flags & DECL_IS_ADDRESSED) || entry->kind == DECL_SYNONYM;
    /* The scalars that the optimiser makes of a variable's parts have names like z$real. */
    bool is_part = (entry->flags & DECL_IS_ARTIFICIAL) && strchr(variable->name, '$');
    bool is_users = !is_part && routine->is_users_name && routine->is_users_name(variable->name);
    variable->is_temporary = entry->kind == DECL_TEMPORARY || (entry->kind == DECL_LOCAL && !is_users);
    variable->is_intermediate = entry->kind == DECL_TEMPORARY;
    variable->is_carrier = entry->kind == DECL_LOCAL && entry->origin;
    uint32_t origin = variable->is_carrier ? unit->decls[entry->origin].origin : entry->origin;
    if (origin && variable->is_temporary && !unit->decls[origin].origin)
        variable->origin = lift_variable(routine, origin);
    const struct gim_node *value = &unit->nodes[entry->value];
    if (entry->kind == DECL_SYNONYM && value->op == OP_FIELD && node_operand(unit, value, 0)->op == OP_DECL)
        map_set(&routine->variables_by_field, map_pair(node_operand(unit, value, 0)->ref, value->ref),
                variable->id);
    return variable;
}

/* An unnamed constant in memory: what the compiler makes of a constant that is passed by reference. */
static const struct gim_node *pooled_constant(const struct unit *unit, const struct gim_node *node)
{
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    bool is_pooled = decl->kind == DECL_CONSTANT ||
                     (decl->kind == DECL_GLOBAL && g_str_has_prefix(unit_string(unit, decl->name), "C."));
    const struct gim_node *value = &unit->nodes[decl->value];
    bool is_plain = value->op == OP_INTEGER || value->op == OP_REAL || value->op == OP_STRING ||
                    (value->op == OP_COMPLEX && node_operand(unit, value, 0)->op == OP_REAL &&
                     node_operand(unit, value, 1)->op == OP_REAL);
    return is_pooled && is_plain ? value : NULL;
}

static struct expr *lift_address(struct routine *routine, const struct gim_node *node, struct value_type type)
{
    const struct gim_node *storage = node_operand(routine->unit, node, 0);
    if (storage->op == OP_DECL && routine->unit->decls[storage->ref].kind == DECL_LABEL) {
        struct expr *label = expr_text(routine, EXPR_LABEL, "", NULL);
        label->type = type;
        label->integer = storage->ref;
        return label;
    }
    struct expr *operand = lift_node(routine, storage);
    bool is_boxed = pooled_constant(routine->unit, storage) && operand->op != OP_STRING;
    return EXPR(routine, is_boxed ? EXPR_BOXED : OP_ADDRESS, type, operand);
}

static struct expr *lift_operation(struct routine *routine, const struct gim_node *node, unsigned op,
                                   struct value_type type, uint32_t first)
{
    uint32_t count = node->operand_count - first;
    g_autofree struct expr **operands = g_new(struct expr *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = lift_node(routine, node_operand(routine->unit, node, first + i));
    return expr_new(routine, op, type, count, operands);
}

struct expr *lift_node(struct routine *routine, const struct gim_node *node)
{
    const struct unit *unit = routine->unit;
    struct value_type type = lift_type(unit, node->type);
    if (pooled_constant(unit, node))
        return lift_node(routine, pooled_constant(unit, node));
    if (node->op == OP_NONE)
        return NULL;
    if (node->op == OP_DECL) {
        /* Most nodes are variables, so all mentions of one share a leaf. */
        struct variable *variable = lift_variable(routine, node->ref);
        if (!variable->leaf)
            variable->leaf = expr_variable(routine, variable);
        return variable->leaf;
    }
    if (node->op == OP_INTEGER)
        return expr_integer(routine, type, node_integer(unit, node));
    if (node->op == OP_ADDRESS)
        return lift_address(routine, node, type);
    if (node->op == OP_FIELD && node_operand(unit, node, 0)->op == OP_DECL) {
        uint32_t synonym =
            map_get(&routine->variables_by_field, map_pair(node_operand(unit, node, 0)->ref, node->ref));
        if (synonym != NO_ID)
            return expr_variable(routine, routine->variables.items[synonym]);
    }
    struct expr *expr = lift_operation(routine, node, node->op, type, node->op == OP_STRING);
    expr->flags = node->flags;
    if (op_table[node->op].ref == REF_STRING)
        expr->text = unit_string(unit, node->ref);
    expr->integer = node->op == OP_STRING                  ? node_integer(unit, node_operand(unit, node, 0))
                    : op_table[node->op].ref == REF_MEMBER ? node->ref
                                                           : 0;
    return expr;
}

static struct statement *lift_statement(struct routine *routine, const struct gim_node *node)
{
    const struct unit *unit = routine->unit;
    if (node->location)
        routine->line = unit->locations[node->location].line;
    if (node->op == OP_OPAQUE_STATEMENT) {
        routine_refuse(routine, "%s", unit_string(unit, node->ref));
        return statement_new(routine, STATEMENT_NONE, NULL, NULL, routine->line);
    }
    struct expr *target = lift_node(routine, node_operand(unit, node, 0));
    if (node->op == OP_ASSIGN)
        return statement_new(routine, STATEMENT_ASSIGN, target,
                             lift_node(routine, node_operand(unit, node, 1)), routine->line);
    /* A hint for branch prediction has the value of its first argument. */
    const struct gim_node *callee = node_operand(unit, node, CALL_CALLEE);
    if (target && callee->op == OP_INTERNAL && strcmp(unit_string(unit, callee->ref), "BUILTIN_EXPECT") == 0)
        return statement_new(routine, STATEMENT_ASSIGN, target,
                             lift_node(routine, call_argument(unit, node, 0)), routine->line);
    struct value_type type = target ? target->type : lift_type(unit, type_resolved(unit, node->type)->target);
    struct expr *call = lift_operation(routine, node, OP_CALL, type, CALL_CALLEE);
    call->flags = node->flags;
    call->signature = node->type;
    return statement_new(routine, target ? STATEMENT_ASSIGN : STATEMENT_CALL, target, call, routine->line);
}

static void lift_exit(struct routine *routine, const struct cfg_block *source, struct block *block)
{
    static const enum exit_kind exits[] = {
        [END_GOTO] = EXIT_GOTO,  [END_IF] = EXIT_IF,         [END_SWITCH] = EXIT_SWITCH,
        [END_JUMP] = EXIT_JUMP,  [END_RETURN] = EXIT_RETURN, [END_STOP] = EXIT_STOP,
        [END_RESUME] = EXIT_STOP};
    const struct unit *unit = routine->unit;
    const struct gim_node *terminator = &unit->nodes[source->terminator];
    if (terminator->location)
        routine->line = unit->locations[terminator->location].line;
    block->line = routine->line;
    block->exit = exits[source->end];
    if (terminator->op == OP_OPAQUE_STATEMENT)
        routine_refuse(routine, "%s", unit_string(unit, terminator->ref));
    else if (block->exit != EXIT_GOTO)
        block->condition = lift_node(routine, node_operand(unit, terminator, 0));
    if (block->exit != EXIT_SWITCH)
        return;
    block->cases = arena_new(&routine->arena, struct switch_case, terminator->operand_count);
    for (uint32_t i = 2; i < terminator->operand_count; i++) {
        const struct gim_node *target = node_operand(unit, terminator, i);
        block->cases[i - 2] =
            (struct switch_case){node_integer(unit, node_operand(unit, target, 0)),
                                 node_integer(unit, node_operand(unit, target, target->operand_count > 1))};
    }
}

struct labelling {
    struct routine *routine;
    struct map blocks_by_label;
};

static struct expr *attach_label(void *context, struct expr *expr)
{
    struct labelling *labelling = context;
    uint32_t block =
        expr->op == EXPR_LABEL ? map_get(&labelling->blocks_by_label, (uint64_t)expr->integer) : NO_ID;
    if (block != NO_ID) {
        expr->block = labelling->routine->blocks.items[block];
        expr->block->is_pinned = true;
    }
    return expr;
}

static void lift_blocks(struct routine *routine, const struct cfg *cfg)
{
    const struct unit *unit = routine->unit;
    struct labelling labelling = {.routine = routine};
    VEC_EACH (source, &cfg->blocks)
        routine_new_block(routine, source->first);
    for (uint32_t id = 0; id < cfg->blocks.count; id++) {
        const struct cfg_block *source = &cfg->blocks.items[id];
        struct block *block = routine->blocks.items[id];
        /* A numbered label is named "__label_" and its number. */
        const char *number = strrchr(unit_string(unit, unit->decls[source->label].name), '_');
        block->label = number ? (uint32_t)strtoul(number + 1, NULL, 10) : 0;
        block->label_decl = source->label;
        if (unit->decls[source->label].flags & DECL_IS_ADDRESSED) {
            map_set(&labelling.blocks_by_label, source->label, id);
            /* In C, a static initialiser may name it too. */
            block->is_pinned = unit->header->language == LANGUAGE_C;
        }
        for (uint32_t i = 0; i < source->count; i++)
            vec_push(&block->statements, lift_statement(routine, cfg_statement(cfg, source, i)));
        lift_exit(routine, source, block);
        for (uint32_t i = 0; i < source->successor_count; i++)
            vec_push(&block->successors, routine->blocks.items[cfg_successor(cfg, source, i)]);
    }
    if (labelling.blocks_by_label.count)
        routine_map(routine, attach_label, &labelling);
    map_free(&labelling.blocks_by_label);
}

void routine_lift(struct routine *routine, const struct unit *unit, uint32_t function,
                  bool (*is_users)(const char *))
{
    *routine = (struct routine){.unit = unit, .decl = function, .is_users_name = is_users};
    routine->line = unit->locations[unit->decls[function].location].line;
    const struct gim_node *parameters = function_part(unit, function, FUNCTION_PARAMETERS);
    for (uint32_t i = 0; i < parameters->operand_count; i++)
        vec_push(&routine->parameters, lift_variable(routine, node_operand(unit, parameters, i)->ref));
    routine_lift_code(routine, function);
}

void routine_lift_code(struct routine *routine, uint32_t function)
{
    const struct unit *unit = routine->unit;
    VEC_EACH (block, &routine->blocks)
        block_free(*block);
    routine->blocks.count = routine->entries.count = 0;
    routine->is_ssa = unit->nodes[unit->decls[function].value].flags & NODE_IS_SSA;
    const struct gim_node *locals = function_part(unit, function, FUNCTION_LOCALS);
    for (uint32_t i = 0; i < locals->operand_count; i++)
        if (!pooled_constant(unit, node_operand(unit, locals, i)))
            lift_variable(routine, node_operand(unit, locals, i)->ref);
    struct cfg cfg;
    cfg_build(&cfg, unit, function);
    lift_blocks(routine, &cfg);
    cfg_free(&cfg);
    vec_push(&routine->entries, routine->blocks.items[0]);
    routine_simplify(routine);
    routine->line = unit->locations[unit->decls[function].location].line;
}
