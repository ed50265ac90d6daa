/* A local is declared at its first assignment if all its mentions follow that in the same braces, and no jump
 * comes in past it. Any other is declared at the top. Locals whose scopes do not meet may share a name. */
#include "recover/c/c.h"
#include "recover/vectors/lanes.h"

#include <string.h>

struct scope {
    struct variable *variable;
    uint32_t first, last;
};

struct scope_placer {
    struct c_function *f;
    uint32_t number;
    VEC(struct c_node *) labels; /* and cases, in the order of the text */
    id_vec releases; /* the numbers of the nodes where the compiler frees variable-length arrays */
    VEC(struct scope) scopes;
    GHashTable *outer_names; /* of the functions and globals that are mentioned */
};

struct expr *c_variable_array_size(const struct statement *statement)
{
    bool allocates = statement->kind == STATEMENT_ASSIGN && statement->target->op == OP_DECL &&
                     strstr(expr_callee(statement->value), "alloca_with_align") &&
                     statement->value->count > 2;
    return allocates ? statement->value->operands[1] : NULL;
}

static bool is_local(const struct c_function *f, const struct variable *variable)
{
    const struct gim_decl *decl = &f->c->unit->decls[variable->decl];
    return (variable->storage == STORAGE_LOCAL && decl->kind != DECL_CONSTANT) ||
           variable->storage == STORAGE_PARAMETER;
}

static struct c_local *local_of(struct c_function *f, struct variable *variable)
{
    if (variable->symbol)
        return variable->symbol;
    struct c_local *local = variable->symbol = arena_new(&f->routine.arena, struct c_local, 1);
    uint32_t declared = f->c->unit->decls[variable->decl].type;
    local->type = declared && type_resolved_id(f->c->unit, declared) == variable->type.id
                      ? declared
                      : c_type_id(f->types, variable->type);
    if (variable->is_temporary && !variable->is_addressed && lanes_in(f->c->unit, variable->type))
        local->type = c_array_of(f->types, c_type_id(f->types, lane_type(f->c->unit, variable->type)),
                                 lanes_in(f->c->unit, variable->type));
    /* GIMPLE initialises by assignment, and its temporaries outlive the promise of restrict. */
    if (variable->storage != STORAGE_PARAMETER)
        local->type = c_unqualified(f->types, local->type, TYPE_IS_CONST | TYPE_IS_RESTRICT);
    else if (variable->definitions)
        local->type = c_unqualified(f->types, local->type, TYPE_IS_CONST);
    /* Variables that were apart in the source may now be one, which changes between setjmp and longjmp. */
    if (f->calls_setjmp && f->c->is_optimised && variable->storage != STORAGE_PARAMETER &&
        !variable->is_addressed)
        local->type = c_qualified(f->types, local->type, TYPE_IS_VOLATILE);
    return local;
}

static void note_mentions(struct scope_placer *p, const struct expr *expr)
{
    for (uint32_t i = 0; expr && i < expr->count; i++)
        note_mentions(p, expr->operands[i]);
    if (!expr || expr->op != OP_DECL)
        return;
    if (is_local(p->f, expr->variable)) {
        struct c_local *local = local_of(p->f, expr->variable);
        local->first = local->first ? local->first : p->number;
        local->last = p->number;
        return;
    }
    const struct c_symbol *symbols = p->f->c->symbols;
    if (symbols[symbols[expr->variable->decl].chosen].name)
        c_reserve_name(p->outer_names, symbols[symbols[expr->variable->decl].chosen].name);
}

static void number_list(struct scope_placer *p, struct c_node *list);

static void number_node(struct scope_placer *p, struct c_node *node, const struct c_node *parent)
{
    number_list(p, node->start);
    node->number = ++p->number;
    if (node->statement) {
        note_mentions(p, node->statement->target);
        note_mentions(p, node->statement->value);
        if (node->statement->keyword == KEYWORD_RELEASE_STACK)
            vec_push(&p->releases, p->number);
    }
    note_mentions(p, node->kind == C_CASE || node->kind == C_DO ? NULL : node->condition);
    if (node->kind == C_GOTO) {
        node->label->first_use = node->label->first_use ? node->label->first_use : p->number;
        node->label->last_use = p->number;
    }
    if (node->kind == C_CASE)
        (node->label = c_new_label(p->f, NULL)->label)->first_use = parent->number;
    if (node->kind == C_LABEL || node->kind == C_CASE)
        vec_push(&p->labels, node);
    number_list(p, node->steps);
}

static void number_list(struct scope_placer *p, struct c_node *list)
{
    if (!list)
        return;
    c_stop_vec stops = c_tour(&list);
    VEC_EACH (stop, &stops)
        if (stop->when == C_BEFORE_NODE) {
            number_node(p, stop->node, stop->parent);
        } else if (stop->when == C_AFTER_NODE) {
            stop->node->end = ++p->number;
            note_mentions(p, stop->node->kind == C_DO ? stop->node->condition : NULL);
        }
    vec_free(&stops);
}

/* Whether a jump from outside `first` to `last` comes to a label after `first`, up to `until`. */
static bool is_entered(const struct scope_placer *p, uint32_t first, uint32_t until, uint32_t last)
{
    uint32_t low = 0;
    for (uint32_t high = p->labels.count; low < high;)
        if (p->labels.items[(low + high) / 2]->number < first)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    for (; low < p->labels.count && p->labels.items[low]->number <= until; low++) {
        const struct c_label *label = p->labels.items[low]->label;
        if (label->first_use < first || label->last_use > last)
            return true;
    }
    return false;
}

static bool is_released_within(const struct scope_placer *p, uint32_t first, uint32_t last)
{
    VEC_EACH (release, &p->releases)
        if (*release > first && *release <= last)
            return true;
    return !p->f->c->is_optimised;
}

static void try_declaring(struct scope_placer *p, struct c_node *node, uint32_t last, bool is_outermost)
{
    struct c_function *f = p->f;
    const struct statement *statement = node->statement;
    struct variable *variable = statement->target ? statement->target->variable : NULL;
    struct c_local *local = variable && variable->storage == STORAGE_LOCAL ? variable->symbol : NULL;
    if (!local || local->first != node->number || local->last > last ||
        expr_mentions(statement->value, variable) || (variable->is_addressed && !is_outermost) ||
        is_entered(p, node->number, local->last, last))
        return;
    if (c_is_array(f->types, local->type) && statement->value->op != OP_AGGREGATE &&
        statement->value->op != OP_STRING)
        return;
    if (variable->type.kind == VALUE_OTHER &&
        (!c_compatible(f->types, local->type, statement->value->type.id) ||
         (statement->value->flags & NODE_IS_UNTYPED)) &&
        statement->value->op != OP_STRING)
        return;
    node->declares = true;
    local->declared_at = node;
    /* No jump may enter the scope of a variable-length array, and its storage ends with that scope. */
    node->is_array = c_variable_array_size(statement) && variable->definitions == 1 &&
                     !is_entered(p, node->number, last, last) &&
                     (is_outermost || is_released_within(p, node->number, last));
    vec_push(&p->scopes, (struct scope){variable, node->number, last});
}

static void declare_in(struct scope_placer *p, struct c_node *list)
{
    c_stop_vec stops = c_tour(&list);
    id_vec ends = {0}; /* of the scope that each open list is at */
    VEC_EACH (stop, &stops) {
        struct c_node *node = stop->node;
        ends.count -= stop->when == C_AFTER_LIST;
        if (stop->when != C_BEFORE_NODE)
            continue;
        if (node == *stop->list)
            vec_push(&ends, 0);
        /* Each case has braces of its own if it declares anything. */
        if (node == *stop->list || node->kind == C_CASE) {
            const struct c_node *last = node;
            while (last->next && last->next->kind != C_CASE)
                last = last->next;
            vec_last(&ends) = last->end;
        }
        if (node->kind == C_STATEMENT)
            try_declaring(p, node, vec_last(&ends), !stop->parent);
        if (node->start)
            try_declaring(p, node->start, node->end, false);
    }
    vec_free(&ends);
    vec_free(&stops);
}

static const char *preferred_name(struct c_function *f, const struct variable *variable)
{
    const char *name = *variable->name || !variable->origin ? variable->name : variable->origin->name;
    size_t length = strcspn(name, ".");
    const struct c_local *local = variable->symbol;
    if (length == 0 || g_str_has_prefix(name, "iftmp.") || g_str_has_prefix(name, "pretmp") ||
        g_str_has_prefix(name, "prephitmp"))
        return c_is_pointer(f->types, local->type) ? "ptr" : "tmp";
    return c_legal_name(&f->routine.arena, c_printf(f, "%.*s", (int)length, name), "");
}

static bool has_own_name(const struct variable *variable)
{
    return !variable->is_temporary;
}

static int compare_scopes(const void *left, const void *right)
{
    const struct scope *a = left, *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (a->variable->id > b->variable->id) - (a->variable->id < b->variable->id);
}

/* The source's variables choose first. Those of one name take it in turn, as their scopes end. */
static void name_locals(struct scope_placer *p)
{
    struct c_function *f = p->f;
    g_autoptr(GHashTable) free_after = g_hash_table_new(g_str_hash, g_str_equal);
    vec_sort(&p->scopes, compare_scopes);
    for (unsigned round = 0; round < 2; round++)
        VEC_EACH (scope, &p->scopes) {
            if (has_own_name(scope->variable) == (round == 1))
                continue;
            const char *name = preferred_name(f, scope->variable);
            uint32_t busy_until = GPOINTER_TO_UINT(g_hash_table_lookup(free_after, name));
            if (!busy_until || busy_until >= scope->first) {
                do
                    name = c_take_name(&f->routine.arena, p->outer_names, preferred_name(f, scope->variable));
                while (g_hash_table_contains(f->c->type_names, name));
            }
            g_hash_table_insert(free_after, (gpointer)name, GUINT_TO_POINTER(scope->last));
            ((struct c_local *)scope->variable->symbol)->name = name;
        }
}

void c_place_locals(struct c_function *f, struct c_node *body, const id_vec *statics)
{
    struct scope_placer p = {.f = f, .outer_names = g_hash_table_new(g_str_hash, g_str_equal)};
    VEC_EACH (parameter, &f->routine.parameters)
        local_of(f, *parameter);
    number_list(&p, body);
    /* A label whose address is taken can be reached from anywhere. */
    VEC_EACH (label, &p.labels)
        if ((*label)->label->block && (*label)->label->block->is_pinned)
            (*label)->label->first_use = 0;
    declare_in(&p, body);
    VEC_EACH (variable, &f->routine.variables) {
        const struct c_local *local = (*variable)->symbol;
        if (local && !local->declared_at)
            vec_push(&p.scopes, (struct scope){*variable, 0, UINT32_MAX});
    }
    VEC_EACH (decl, statics)
        c_reserve_name(p.outer_names, f->c->symbols[*decl].name);
    name_locals(&p);
    g_hash_table_unref(p.outer_names);
    vec_free(&p.labels);
    vec_free(&p.releases);
    vec_free(&p.scopes);
}
