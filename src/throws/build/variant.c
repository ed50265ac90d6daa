/* A function gets a net of its own for constant arguments that switch off a call or a throw in it. */
#include "graph/link/identity.h"
#include "throws/build/build.h"

#include <assert.h>

#define GENERAL (NO_ID - 1)

/* The definition that a direct call reaches, if there is just one and it is the user's; else NO_ID. */
static definition_id users_callee(struct program_builder *builder, unit_id unit, const struct gim_node *call)
{
    const struct linkage *linkage = builder->out->linkage;
    const struct unit *source = &linkage->units[unit];
    decl_id callee = call->op == OP_CALL ? call_direct_callee(source, call) : 0;
    if (!callee || decl_is_system(source, &source->decls[callee]))
        return NO_ID;
    id_vec definitions = {0};
    program_resolve(builder->program, linkage_symbol(linkage, unit, callee), &definitions);
    definition_id only = definitions.count == 1 ? definitions.items[0] : NO_ID;
    vec_free(&definitions);
    bool is_users = only != NO_ID && definition_decl(linkage, only)->kind == DECL_FUNCTION &&
                    !decl_is_system(definition_unit(linkage, only), definition_decl(linkage, only));
    return is_users ? only : NO_ID;
}

/* The parameters that a value is computed from. */
static uint32_t sources_of(const struct unit *unit, const struct map *sources, const struct gim_node *node)
{
    if (node->op == OP_DECL)
        return map_get(sources, node->ref) == NO_ID ? 0 : map_get(sources, node->ref);
    enum gim_role role = op_table[node->op].role;
    uint32_t found = 0;
    for (uint32_t i = 0;
         i < node->operand_count && (role == ROLE_UNARY || role == ROLE_BINARY || role == ROLE_COMPARE); i++)
        found |= sources_of(unit, sources, node_operand(unit, node, i));
    return found;
}

/* The parameters past the budget share one bit, which shows where they would have mattered. */
static uint32_t parameter_bit(uint32_t index)
{
    static_assert(LIMIT_CONSTANT_ARGUMENTS < 31, "a set of parameters is not NO_ID");
    return 1U << MIN(index, LIMIT_CONSTANT_ARGUMENTS);
}

/* An argument of a call that is computed from the caller's parameters. */
struct passed_argument {
    uint32_t sources, index;
    definition_id callee;
};

struct deciding {
    uint32_t
        parameters; /* that a branch depends on, here or in a callee; leaving one out loses only precision */
    VEC(struct passed_argument) forwardings;
};

static void survey_deciding(struct summaries *table, definition_id definition, void *summary, id_vec *callees)
{
    struct program_builder *builder = table->context;
    struct deciding *deciding = summary;
    struct definition where = builder->out->linkage->definitions.items[definition];
    const struct unit *unit = &builder->out->linkage->units[where.unit];
    const struct gim_node *parameters = function_part(unit, where.decl, FUNCTION_PARAMETERS);
    const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
    struct map sources = {0};
    for (uint32_t i = 0; i < parameters->operand_count; i++)
        map_set(&sources, node_operand(unit, parameters, i)->ref, parameter_bit(i));
    for (uint32_t at = 0; at < statements->operand_count && sources.count; at++) {
        const struct gim_node *statement = node_operand(unit, statements, at);
        const struct gim_node *first = node_operand(unit, statement, 0);
        if (statement->op == OP_IF || statement->op == OP_SWITCH)
            deciding->parameters |= sources_of(unit, &sources, first);
        uint32_t copied = statement->op == OP_ASSIGN && first->op == OP_DECL
                              ? sources_of(unit, &sources, node_operand(unit, statement, 1))
                              : 0;
        if (copied)
            map_set(&sources, first->ref, copied | sources_of(unit, &sources, first));
        for (uint32_t i = 0; statement->op == OP_CALL && CALL_FIRST_ARGUMENT + i < statement->operand_count;
             i++) {
            uint32_t passed =
                sources_of(unit, &sources, call_argument(unit, statement, i)) & ~deciding->parameters;
            definition_id callee = passed ? users_callee(builder, where.unit, statement) : NO_ID;
            if (callee == NO_ID)
                continue;
            vec_push(&deciding->forwardings, (struct passed_argument){passed, i, callee});
            vec_push(callees, callee);
        }
    }
    map_free(&sources);
}

static bool decides(struct summaries *table, definition_id definition, uint32_t index)
{
    const struct deciding *deciding = summaries_get(table, definition);
    return deciding->parameters & parameter_bit(index);
}

static bool revise_deciding(struct summaries *table, G_GNUC_UNUSED definition_id definition, void *summary,
                            G_GNUC_UNUSED const id_vec *callees)
{
    struct deciding *deciding = summary;
    uint32_t before = deciding->parameters;
    VEC_EACH (forwarding, &deciding->forwardings)
        if (decides(table, forwarding->callee, forwarding->index))
            deciding->parameters |= forwarding->sources;
    return deciding->parameters != before;
}

static void free_deciding(void *summary)
{
    struct deciding *deciding = summary;
    vec_free(&deciding->forwardings);
}

const struct summary_rules deciding_rules = {sizeof(struct deciding), survey_deciding, revise_deciding,
                                             free_deciding};

/* The deciding arguments of a call that are constant, and a hash of them that is 0 if there are none. */
static uint64_t constant_arguments(struct program_builder *builder, unit_id unit,
                                   const struct constants *constants, const struct gim_node *call,
                                   struct arguments *arguments)
{
    uint64_t hash = 0;
    *arguments = (struct arguments){0};
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count; i++) {
        struct constant value = constant_of(constants, call_argument(constants->unit, call, i));
        definition_id callee = value.kind == CONSTANT_UNKNOWN ? NO_ID : users_callee(builder, unit, call);
        if (callee == NO_ID || !decides(&builder->deciding, callee, i) ||
            !budget_allows(builder->out->monitor, BUDGET_CONSTANT_ARGUMENTS, i, callee))
            continue;
        arguments->values[i] = value;
        hash = identity_mix(identity_mix(hash, map_pair(i, value.kind)), (uint64_t)value.value) | 1;
    }
    return hash;
}

/* What a function does for some arguments. Equal `calls` mean that they switch nothing off; equal `paths`
 * too, that the nets would be the same. */
struct behaviour {
    uint64_t calls, paths;
    id_vec throws_off; /* nodes */
};

static struct behaviour behaviour_of(struct program_builder *builder, definition_id definition,
                                     const struct arguments *arguments)
{
    struct definition where = builder->out->linkage->definitions.items[definition];
    const struct unit *unit = &builder->out->linkage->units[where.unit];
    struct behaviour behaviour = {.calls = definition};
    struct cfg cfg;
    struct constants constants;
    cfg_build(&cfg, unit, where.decl);
    constants_propagate(&constants, &cfg, where.decl, arguments);
    for (block_id id = 0; id < cfg.blocks.count; id++) {
        const struct cfg_block *block = &cfg.blocks.items[id];
        if (constants.is_reached[id])
            behaviour.paths =
                identity_mix(behaviour.paths, map_pair(block->first_successor, block->successor_count));
        for (uint32_t i = 0; i < block->count; i++) {
            const struct gim_node *call = cfg_statement(&cfg, block, i);
            struct arguments passed;
            if (!constants.is_reached[id] && call_is_throw(unit, call) &&
                throw_type_info(unit, call) != NO_ID)
                vec_push(&behaviour.throws_off, (uint32_t)(call - unit->nodes));
            else if (constants.is_reached[id] && call->op == OP_CALL &&
                     (!(call->flags & NODE_IS_NOTHROW) || users_callee(builder, where.unit, call) != NO_ID))
                behaviour.calls =
                    identity_mix(identity_mix(behaviour.calls, map_pair(id, i)),
                                 constant_arguments(builder, where.unit, &constants, call, &passed));
        }
    }
    constants_free(&constants);
    cfg_free(&cfg);
    return behaviour;
}

static uint32_t new_variant(struct program_builder *builder, definition_id definition, uint32_t frame,
                            const struct arguments *arguments, const struct behaviour *behaviour)
{
    uint32_t known = map_get(&builder->variant_counts, definition);
    /* Past the budget, a call is joined to the function's general net. */
    if (known != NO_ID && !budget_allows(builder->out->monitor, BUDGET_VARIANTS, known, definition))
        return NO_ID;
    map_set(&builder->variant_counts, definition, known == NO_ID ? 1 : known + 1);
    uint32_t net = declare_function_net(builder, definition, frame, arguments);
    struct callees *callees = g_new0(struct callees, 1);
    callees->join = composition_join(&builder->out->all, &net, 1, false);
    callees->cannot_throw = cannot_throw(builder->out->linkage, definition);
    unit_id unit_index = builder->out->linkage->definitions.items[definition].unit;
    const struct unit *unit = &builder->out->linkage->units[unit_index];
    VEC_EACH (node, &behaviour->throws_off) {
        const struct gim_node *throw = &unit->nodes[*node];
        struct colour colour = {
            .type = exception_type_of(&builder->out->types, unit, unit_index, throw_type_info(unit, throw))};
        vec_push(&callees->throws_off,
                 build_event(builder, (struct event){EVENT_THROW, definition, throw->location, NO_ID,
                                                     colour_pack(colour), true}));
    }
    vec_push(&builder->callees, callees);
    return builder->callees.count - 1;
}

const struct callees *callees_for_arguments(const struct call_site *site, uint32_t frame)
{
    struct program_builder *builder = site->builder;
    struct arguments arguments;
    uint64_t key = site->constants
                       ? constant_arguments(builder, site->unit, site->constants, site->call, &arguments)
                       : 0;
    if (!key)
        return NULL;
    definition_id definition = users_callee(builder, site->unit, site->call);
    uint64_t signature = net_key(builder, points_to_frame_signature(builder->points_to, frame));
    key = identity_mix(identity_mix(key, definition), signature);
    if (map_get(&builder->variants, key) == NO_ID) {
        struct behaviour general = behaviour_of(builder, definition, &(struct arguments){0});
        struct behaviour special = behaviour_of(builder, definition, &arguments);
        uint64_t shape = identity_mix(identity_mix(special.calls, special.paths), signature);
        uint32_t variant = special.calls == general.calls ? GENERAL : map_get(&builder->variants, shape);
        if (variant == NO_ID &&
            (variant = new_variant(builder, definition, frame, &arguments, &special)) != NO_ID)
            map_set(&builder->variants, shape, variant);
        map_set(&builder->variants, key, variant == NO_ID ? GENERAL : variant);
        vec_free(&general.throws_off);
        vec_free(&special.throws_off);
    }
    uint32_t variant = map_get(&builder->variants, key);
    return variant == GENERAL ? NULL : builder->callees.items[variant];
}
