/* Leaves SSA by coalescing. */
#include "recover/passes/ssa.h"

#include "recover/passes/interference.h"

#include <assert.h>

/* Variables that will share a name. */
struct web {
    uint32_t parent, next, last, size; /* the members are a list from the root */
    struct variable *origin;           /* the user's variable that they are versions of, if any */
    struct variable *named;            /* that variable, if it is a member itself */
};

struct coalescing {
    struct routine *routine;
    bool (*is_chosen)(const struct routine *, const struct variable *); /* NULL for all */
    bool *is_candidate;
    struct web *webs;
    struct adjacency conflicts;
};

static uint32_t root_of(const struct coalescing *coalescing, uint32_t id)
{
    while (coalescing->webs[id].parent != id)
        id = coalescing->webs[id].parent;
    return id;
}

static bool is_same_type(const struct routine *routine, struct value_type a, struct value_type b)
{
    const struct gim_type *types = routine->unit->types;
    if (a.kind != b.kind || a.bytes != b.bytes)
        return false;
    if (a.kind == VALUE_OTHER)
        return types[a.id].kind == TYPE_VECTOR ? types[a.id].target == types[b.id].target : a.id == b.id;
    return !a.id || !b.id || types[a.id].precision == types[b.id].precision;
}

static bool try_merge(struct coalescing *coalescing, const struct variable *a, const struct variable *b)
{
    if (!coalescing->is_candidate[a->id] || !coalescing->is_candidate[b->id] ||
        !is_same_type(coalescing->routine, a->type, b->type))
        return false;
    struct web *webs = coalescing->webs;
    uint32_t large = root_of(coalescing, a->id);
    uint32_t small = root_of(coalescing, b->id);
    if (large == small)
        return true;
    if (webs[large].origin && webs[small].origin && webs[large].origin != webs[small].origin)
        return false;
    if (webs[large].size < webs[small].size) {
        uint32_t other = large;
        large = small;
        small = other;
    }
    for (uint32_t member = small; member != NO_ID; member = webs[member].next)
        ADJACENCY_EACH (other, &coalescing->conflicts, member)
            if (root_of(coalescing, *other) == large)
                return false;
    webs[small].parent = large;
    webs[webs[large].last].next = small;
    webs[large].last = webs[small].last;
    webs[large].size += webs[small].size;
    webs[large].origin = webs[large].origin ? webs[large].origin : webs[small].origin;
    webs[large].named = webs[large].named ? webs[large].named : webs[small].named;
    return true;
}

static struct variable *copied_variable(const struct statement *statement)
{
    return statement->kind == STATEMENT_ASSIGN && statement->target->op == OP_DECL &&
                   statement->value->op == OP_DECL
               ? statement->value->variable
               : NULL;
}

/* A PHI may take the value of a variable that has none yet. */
static void drop_undefined_copies(const struct routine *routine)
{
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (statement, &(*block)->statements) {
            const struct variable *source = copied_variable(*statement);
            if (source && (*statement)->target->variable->is_carrier && source->storage == STORAGE_LOCAL &&
                !source->is_addressed && source->definitions == 0)
                (*statement)->kind = STATEMENT_NONE;
        }
}

static void find_candidates(struct coalescing *coalescing, bool may_assign_parameters)
{
    const struct routine *routine = coalescing->routine;
    VEC_EACH (entry, &routine->variables) {
        struct variable *variable = *entry;
        struct variable *origin = variable_users_origin(variable);
        struct web *web = &coalescing->webs[variable->id];
        *web = (struct web){variable->id, NO_ID, variable->id, 1, origin, NULL};
        if (!variable_is_register(variable) || (!variable->definitions && !variable->uses))
            continue;
        coalescing->is_candidate[variable->id] |= variable->is_carrier || origin;
        if (origin && !origin->definitions && !origin->is_addressed &&
            (origin->storage == STORAGE_LOCAL ||
             (origin->storage == STORAGE_PARAMETER && may_assign_parameters)))
            coalescing->is_candidate[origin->id] = true;
    }
    VEC_EACH (variable, &routine->variables)
        if (coalescing->is_candidate[(*variable)->id] && !(*variable)->is_temporary)
            coalescing->webs[(*variable)->id].origin = coalescing->webs[(*variable)->id].named = *variable;
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (statement, &(*block)->statements) {
            const struct variable *source = copied_variable(*statement);
            const struct variable *target = statement_defines(*statement);
            if (source && variable_is_register(source) && variable_is_register(target) &&
                (source->is_carrier || target->is_carrier))
                coalescing->is_candidate[source->id] = coalescing->is_candidate[target->id] = true;
        }
}

/* In order of what a copy that stays would cost. */
enum copy_rank { COPY_OUT_OF_CARRIER, COPY_OF_ONE_VARIABLE, COPY_INTO_CARRIER, COPY_RANKS };

static void merge_copies(struct coalescing *coalescing, enum copy_rank rank)
{
    /* From the end, where the copies that close loops are. */
    for (uint32_t id = coalescing->routine->blocks.count; id-- > 0;)
        VEC_EACH (statement, &coalescing->routine->blocks.items[id]->statements) {
            const struct variable *source = copied_variable(*statement);
            const struct variable *target = statement_defines(*statement);
            if (source && (rank == COPY_OUT_OF_CARRIER    ? source->is_carrier
                           : rank == COPY_OF_ONE_VARIABLE ? target->origin && source->origin == target->origin
                                                          : target->is_carrier))
                try_merge(coalescing, target, source);
        }
}

static void merge_versions(struct coalescing *coalescing)
{
    const struct routine *routine = coalescing->routine;
    /* A loop's variable has the first claim to its name, and a version that is folded anyway the last. */
    for (unsigned round = 0; round < 3; round++)
        VEC_EACH (entry, &routine->variables) {
            const struct variable *variable = *entry;
            const struct web *web = &coalescing->webs[root_of(coalescing, variable->id)];
            bool counts = variable->definition && variable->definition->kind == STATEMENT_COUNT;
            if (web->origin && round == (counts ? 0 : web->size > 1 ? 1 : 2))
                try_merge(coalescing, web->origin, variable);
        }
}

static struct expr *rename_leaf(void *context, struct expr *expr)
{
    const struct coalescing *coalescing = context;
    if (expr->op != OP_DECL || expr->is_raised)
        return expr;
    uint32_t root = root_of(coalescing, expr->variable->id);
    struct variable *name = coalescing->webs[root].named;
    if (!name)
        name = coalescing->routine->variables.items[root];
    return name == expr->variable ? expr : expr_variable(coalescing->routine, name);
}

static void rename_all(struct coalescing *coalescing)
{
    struct routine *routine = coalescing->routine;
    VEC_EACH (entry, &routine->variables) {
        const struct web *web = &coalescing->webs[root_of(coalescing, (*entry)->id)];
        struct variable *root = routine->variables.items[root_of(coalescing, (*entry)->id)];
        if (root->is_temporary && (web->origin || !root->origin))
            root->origin = web->origin ? web->origin : (*entry)->origin;
        (*entry)->is_carrier &= coalescing->is_chosen && !coalescing->is_candidate[(*entry)->id];
        (*entry)->is_intermediate &= web->size == 1;
    }
    routine_map(routine, rename_leaf, coalescing);
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (statement, &(*block)->statements)
            if (copied_variable(*statement) && copied_variable(*statement) == statement_defines(*statement) &&
                coalescing->is_candidate[copied_variable(*statement)->id])
                (*statement)->kind = STATEMENT_NONE;
}

static void coalesce(struct routine *routine, bool may_assign_parameters,
                     bool (*is_chosen)(const struct routine *, const struct variable *))
{
    routine_count(routine);
    if (!is_chosen)
        drop_undefined_copies(routine);
    routine_sweep(routine);
    struct coalescing coalescing = {.routine = routine,
                                    .is_chosen = is_chosen,
                                    .is_candidate = g_new0(bool, routine->variables.count + 1),
                                    .webs = g_new0(struct web, routine->variables.count + 1)};
    find_candidates(&coalescing, may_assign_parameters);
    VEC_EACH (variable, &routine->variables)
        if (is_chosen && (!(*variable)->is_temporary || !is_chosen(routine, *variable)))
            coalescing.is_candidate[(*variable)->id] = false;
    interference_find(&coalescing.conflicts, routine, coalescing.is_candidate);
    for (enum copy_rank rank = 0; rank < COPY_RANKS; rank++)
        merge_copies(&coalescing, rank);
    merge_versions(&coalescing);
    rename_all(&coalescing);
    adjacency_free(&coalescing.conflicts);
    g_free(coalescing.is_candidate);
    g_free(coalescing.webs);
    routine_sweep(routine);
}

void routine_leave_ssa(struct routine *routine, bool may_assign_parameters)
{
    assert(routine->is_ssa);
    coalesce(routine, may_assign_parameters, NULL);
}

void routine_leave_ssa_for(struct routine *routine,
                           bool (*is_chosen)(const struct routine *, const struct variable *))
{
    coalesce(routine, false, is_chosen);
}
