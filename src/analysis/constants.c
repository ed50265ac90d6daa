#include "analysis/constants.h"

#include "analysis/dataflow.h"
#include "analysis/terms/integers.h"
#include "graph/print/parts.h"

#include <assert.h>
#include <inttypes.h>

static const struct constant unknown = {CONSTANT_UNKNOWN, 0};

static bool is_tracked(const struct unit *unit, const struct gim_node *node)
{
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    return (decl->kind == DECL_LOCAL || decl->kind == DECL_PARAMETER || decl->kind == DECL_TEMPORARY) &&
           !(decl->flags & DECL_IS_ADDRESSED) && !(type_qualifiers(unit, decl->type) & TYPE_IS_VOLATILE);
}

static struct constant as_type(const struct unit *unit, type_id type, int64_t value)
{
    return integer_as_type(unit, type, (uint64_t)value, &value) ? (struct constant){CONSTANT_INTEGER, value}
                                                                : unknown;
}

static struct constant constant_of_operation(const struct constants *constants, const struct gim_node *node)
{
    const struct unit *unit = constants->unit;
    struct constant a = constant_of(constants, node_operand(unit, node, 0));
    struct constant b = constant_of(constants, node_operand(unit, node, 1));
    if ((node->op == OP_EQUAL || node->op == OP_NOT_EQUAL) && a.kind == CONSTANT_ADDRESS &&
        b.kind == CONSTANT_INTEGER && b.value == 0)
        return (struct constant){CONSTANT_INTEGER, node->op == OP_NOT_EQUAL};
    int64_t value;
    return integer_fold(unit, node, a.kind == CONSTANT_INTEGER ? &a.value : NULL,
                        b.kind == CONSTANT_INTEGER ? &b.value : NULL, &value)
               ? (struct constant){CONSTANT_INTEGER, value}
               : unknown;
}

struct constant constant_of(const struct constants *constants, const struct gim_node *node)
{
    const struct unit *unit = constants->unit;
    if (node->op == OP_INTEGER)
        return as_type(unit, node->type, node_integer(unit, node));
    if (node->op == OP_DECL) {
        uint32_t id = map_get(&constants->ids, node->ref);
        return id == NO_ID ? unknown : constants->variables.items[id].value;
    }
    /* Only an exception from a coroutine's initial suspension goes past unhandled_exception(). */
    if (node->op == OP_FIELD &&
        strcmp(unit_string(unit, unit->members[node->ref].name), "_Coro_initial_await_resume_called") == 0)
        return (struct constant){CONSTANT_INTEGER, 1};
    if (node->op == OP_ADDRESS) {
        /* A weak symbol's address may be null. */
        const struct gim_decl *decl = &unit->decls[node_addressed_decl(unit, node)];
        bool is_object = node_operand(unit, node, 0)->op == OP_STRING ||
                         (decl->kind != DECL_NONE && !(decl->flags & DECL_IS_WEAK));
        return is_object ? (struct constant){CONSTANT_ADDRESS, 0} : unknown;
    }
    enum gim_role role = op_table[node->op].role;
    bool is_operation = role == ROLE_UNARY || role == ROLE_BINARY || role == ROLE_COMPARE;
    return is_operation ? constant_of_operation(constants, node) : unknown;
}

/* Returns true if that changes what is known. */
static bool assign(struct constants *constants, const struct gim_node *target, struct constant value)
{
    if (!is_tracked(constants->unit, target))
        return false;
    uint32_t id = map_get(&constants->ids, target->ref);
    if (id == NO_ID) {
        map_set(&constants->ids, target->ref, constants->variables.count);
        vec_push(&constants->variables, (struct constant_variable){target->ref, value});
        return false;
    }
    struct constant *known = &constants->variables.items[id].value;
    if (known->kind == CONSTANT_UNKNOWN || (known->kind == value.kind && known->value == value.value))
        return false;
    *known = unknown;
    return true;
}

/* The index of the only successor that a block can go to, or NO_ID. */
static uint32_t decided_successor(const struct constants *constants, const struct cfg_block *block)
{
    const struct unit *unit = constants->unit;
    if (block->end != END_IF && block->end != END_SWITCH)
        return NO_ID;
    struct constant tested = constant_of(constants, node_operand(unit, &unit->nodes[block->terminator], 0));
    return tested.kind == CONSTANT_INTEGER ? integer_successor(unit, block, tested.value) : NO_ID;
}

/* A variable has one value for the whole function, so a state says only that its point is reached. */
static bool join(G_GNUC_UNUSED struct dataflow *flow, G_GNUC_UNUSED void *into,
                 G_GNUC_UNUSED const void *state, G_GNUC_UNUSED uint32_t revisions)
{
    return false;
}

static bool step(struct dataflow *flow, G_GNUC_UNUSED void *state, const struct gim_node *statement)
{
    struct constants *constants = flow->context;
    const struct unit *unit = constants->unit;
    struct constant value =
        statement->op == OP_ASSIGN ? constant_of(constants, node_operand(unit, statement, 1)) : unknown;
    flow->is_stale |= assign(constants, node_operand(unit, statement, 0), value);
    return true;
}

static bool branch(struct dataflow *flow, G_GNUC_UNUSED void *state, const struct cfg_block *block,
                   uint32_t successor)
{
    uint32_t decided = decided_successor(flow->context, block);
    return decided == NO_ID || decided == successor;
}

/* A handler counts as reached with its `try`, so that one that nothing throws to can be reported. */
static const struct domain domain = {
    .size = 1, .always_raises = true, .join = join, .step = step, .branch = branch};

static bool has_opaque_statement(const struct cfg *cfg)
{
    for (uint32_t i = 0; i < cfg->statements->operand_count; i++)
        if (node_operand(cfg->unit, cfg->statements, i)->op == OP_OPAQUE_STATEMENT)
            return true;
    return false;
}

static void take_out_decided(const struct constants *constants, struct cfg *cfg)
{
    for (block_id id = 0; id < cfg->blocks.count; id++) {
        struct cfg_block *block = &cfg->blocks.items[id];
        uint32_t decided = constants->is_reached[id] ? decided_successor(constants, block) : NO_ID;
        if (decided != NO_ID) {
            block->end = END_GOTO;
            block->first_successor += decided;
            block->successor_count = 1;
        }
        for (uint32_t i = 0; constants->is_reached[id] && i < block->successor_count; i++)
            assert(constants->is_reached[cfg_successor(cfg, block, i)]);
    }
}

void constants_propagate(struct constants *constants, struct cfg *cfg, decl_id function,
                         const struct arguments *arguments)
{
    const struct unit *unit = cfg->unit;
    *constants = (struct constants){.unit = unit, .is_reached = g_new0(bool, cfg->blocks.count)};
    /* Inline assembly may set any variable. */
    if (has_opaque_statement(cfg)) {
        for (block_id id = 0; id < cfg->blocks.count; id++)
            constants->is_reached[id] = true;
        return;
    }
    const struct gim_node *parameters = function_part(unit, function, FUNCTION_PARAMETERS);
    for (uint32_t i = 0; i < parameters->operand_count; i++) {
        const struct gim_node *parameter = node_operand(unit, parameters, i);
        struct constant value = i < LIMIT_CONSTANT_ARGUMENTS ? arguments->values[i] : unknown;
        assign(constants, parameter,
               value.kind == CONSTANT_INTEGER ? as_type(unit, parameter->type, value.value) : value);
    }
    struct dataflow flow;
    dataflow_solve(&flow, &domain, constants, cfg, &(char){0});
    for (block_id id = 0; id < cfg->blocks.count; id++)
        constants->is_reached[id] = dataflow_state(&flow, id) != NULL;
    dataflow_free(&flow);
    take_out_decided(constants, cfg);
}

void constants_print(const struct constants *constants, const struct cfg *cfg, FILE *stream)
{
    const struct unit *unit = constants->unit;
    VEC_EACH (variable, &constants->variables) {
        if (variable->value.kind == CONSTANT_UNKNOWN)
            continue;
        g_autoptr(GString) name = g_string_new(NULL);
        decl_print(unit, variable->decl, name);
        if (variable->value.kind == CONSTANT_ADDRESS)
            fprintf(stream, "  %s is not null\n", name->str);
        else if (type_resolved(unit, unit->decls[variable->decl].type)->flags & TYPE_IS_UNSIGNED)
            fprintf(stream, "  %s = %" PRIu64 "\n", name->str, (uint64_t)variable->value.value);
        else
            fprintf(stream, "  %s = %" PRId64 "\n", name->str, variable->value.value);
    }
    for (block_id id = 0; id < cfg->blocks.count; id++)
        if (!constants->is_reached[id] && cfg->blocks.items[id].count)
            fprintf(stream, "  block %u, line %u: never runs\n", id,
                    unit->locations[cfg_statement(cfg, &cfg->blocks.items[id], 0)->location].line);
}

void constants_free(struct constants *constants)
{
    map_free(&constants->ids);
    vec_free(&constants->variables);
    g_free(constants->is_reached);
}
