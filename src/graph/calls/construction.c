#include "graph/calls/construction.h"

struct dispatch_search {
    const struct program *program;
    unsigned deepest;
    bool is_too_deep;
};

/* The pointer through which storage is reached by way of base classes only; else node 0. */
static const struct gim_node *object_pointer(const struct unit *unit, const struct gim_node *storage)
{
    while (storage->op == OP_FIELD && (unit->members[storage->ref].flags & MEMBER_IS_ARTIFICIAL))
        storage = node_operand(unit, storage, 0);
    return storage->op == OP_MEMORY ? node_operand(unit, storage, 0) : unit->nodes;
}

static bool is_alias(const struct unit *unit, const id_vec *aliases, const struct gim_node *value)
{
    while (value->op == OP_CONVERT || value->op == OP_POINTER_ADD || value->op == OP_ADDRESS)
        value = value->op == OP_ADDRESS ? object_pointer(unit, node_operand(unit, value, 0))
                                        : node_operand(unit, value, 0);
    return value->op == OP_DECL && ids_contain(aliases, value->ref);
}

static bool may_dispatch(struct dispatch_search *search, definition_id definition, uint32_t parameter,
                         unsigned depth);

static bool call_may_dispatch(struct dispatch_search *search, unit_id unit, const struct gim_node *call,
                              uint32_t argument, unsigned depth)
{
    const struct program *program = search->program;
    const struct unit *source = &program->linkage->units[unit];
    uint32_t callee = call_direct_callee(source, call);
    if (!callee)
        return true;
    /* A base's own constructor or destructor answers for its class. */
    unsigned flags = source->decls[callee].flags;
    if (argument == 0 && (flags & (DECL_IS_CONSTRUCTOR | DECL_IS_DESTRUCTOR)))
        return false;
    definition_id definition = program_definition(program, linkage_symbol(program->linkage, unit, callee));
    if (definition == NO_ID)
        return !(flags & DECL_IS_NOTHROW) || !decl_is_system(source, &source->decls[callee]);
    return may_dispatch(search, definition, argument, depth + 1);
}

static bool may_dispatch(struct dispatch_search *search, definition_id definition, uint32_t parameter,
                         unsigned depth)
{
    const struct program *program = search->program;
    struct definition where = program->linkage->definitions.items[definition];
    const struct unit *unit = &program->linkage->units[where.unit];
    const struct gim_node *pointer =
        node_operand(unit, function_part(unit, where.decl, FUNCTION_PARAMETERS), parameter);
    const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
    search->is_too_deep |= depth > search->deepest;
    bool escapes = search->is_too_deep || pointer->op != OP_DECL;
    id_vec aliases = {0};
    vec_push(&aliases, pointer->ref);
    for (uint32_t known = 0; known < aliases.count && !escapes;) {
        known = aliases.count;
        for (uint32_t i = 0; i < statements->operand_count && !escapes; i++) {
            const struct gim_node *statement = node_operand(unit, statements, i);
            const struct gim_node *first = node_operand(unit, statement, 0);
            if (statement->op == OP_ASSIGN && is_alias(unit, &aliases, node_operand(unit, statement, 1))) {
                const struct gim_decl *copy = &unit->decls[first->op == OP_DECL ? first->ref : 0];
                escapes = (copy->kind != DECL_LOCAL && copy->kind != DECL_TEMPORARY) ||
                          (copy->flags & DECL_IS_ADDRESSED);
                ids_add(&aliases, first->ref);
            }
            escapes |= statement->op == OP_RETURN && depth > 0 && is_alias(unit, &aliases, first);
            for (uint32_t a = 0;
                 statement->op == OP_CALL && CALL_FIRST_ARGUMENT + a < statement->operand_count; a++)
                escapes = escapes || (is_alias(unit, &aliases, call_argument(unit, statement, a)) &&
                                      call_may_dispatch(search, where.unit, statement, a, depth));
        }
    }
    vec_free(&aliases);
    return escapes;
}

bool construction_may_dispatch(const struct program *program, definition_id definition,
                               struct construction_limit *limit)
{
    struct dispatch_search search = {.program = program, .deepest = limit->depth};
    bool dispatches = may_dispatch(&search, definition, 0, 0);
    if (search.is_too_deep)
        vec_push(&limit->exceeded, definition);
    return dispatches;
}

bool construction_is_own_storage(const struct unit *unit, uint32_t function, const struct gim_node *storage)
{
    const struct gim_node *pointer = object_pointer(unit, storage);
    const struct gim_node *self = node_operand(unit, function_part(unit, function, FUNCTION_PARAMETERS), 0);
    return pointer->op == OP_DECL && self->op == OP_DECL && pointer->ref == self->ref;
}
