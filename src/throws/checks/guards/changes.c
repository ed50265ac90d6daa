/* Decides which facts survive a store or a call. */
#include "throws/checks/guards/function.h"

struct change_test {
    struct guarded_function *function;
    struct change change;
    id_vec regions; /* that the change writes; filled on demand */
    bool has_regions;
};

static bool is_part(struct term term)
{
    return term.kind == TERM_FIELD || term.kind == TERM_ITEM;
}

/* The variable or pointer that an address starts from. */
static struct term root_of(const struct terms *terms, term_id address)
{
    struct term term = term_at(terms, address);
    while (is_part(term))
        term = term_at(terms, term.a);
    return term;
}

/* The local variable or parameter that an address is in; else 0. */
static decl_id local_of(const struct guarded_function *function, struct term root)
{
    return root.kind == TERM_VARIABLE && function->unit->decls[root.number].kind != DECL_GLOBAL
               ? (decl_id)root.number
               : 0;
}

/* A pointer that the caller passed cannot point to a local variable. */
static bool is_callers_pointer(const struct guarded_function *function, struct term root)
{
    decl_id decl = root.kind == TERM_LOAD ? local_of(function, term_at(&function->terms, root.a)) : 0;
    struct guarded_variable variable = variable_of(function, decl);
    return function->unit->decls[decl].kind == DECL_PARAMETER && !variable.assignments &&
           variable.exposure != EXPOSURE_WRITERS &&
           !(function->unit->decls[decl].flags & DECL_IS_BY_REFERENCE);
}

/* Whether two addresses lead through different fields of one object. */
static bool diverge(const struct terms *terms, term_id a, term_id b)
{
    for (struct term x = term_at(terms, a); is_part(x); x = term_at(terms, x.a))
        for (struct term y = term_at(terms, b); is_part(y); y = term_at(terms, y.a))
            if (x.kind == TERM_FIELD && y.kind == TERM_FIELD && x.a == y.a && x.type == y.type &&
                x.number != y.number)
                return true;
    return false;
}

static struct memory_slot slot_of(const struct terms *terms, term_id address, type_id type)
{
    struct term term = term_at(terms, address);
    return (struct memory_slot){type, term.kind == TERM_FIELD ? (uint32_t)term.number : 0,
                                term.kind == TERM_VARIABLE ? (uint32_t)term.number : 0};
}

static const id_vec *regions_read(struct guarded_function *function, term_id id)
{
    while (function->regions.count <= id)
        vec_push(&function->regions, (id_vec){0});
    struct term term = term_at(&function->terms, id);
    id_vec *regions = &function->regions.items[id];
    if (!regions->count)
        effects_add_regions(function->effects, function->unit, slot_of(&function->terms, term.a, term.type),
                            term.kind == TERM_LOAD ? ACCESS_READ_TEXT : ACCESS_READ, regions);
    function->terms.is_spent[BUDGET_OBJECT_DEPTH] |= regions_are_all(regions);
    return regions;
}

static bool shares_region(struct change_test *test, term_id id, enum memory_access access)
{
    struct guarded_function *function = test->function;
    if (!test->has_regions)
        effects_add_regions(function->effects, function->unit,
                            slot_of(&function->terms, test->change.address, test->change.type), access,
                            &test->regions);
    test->has_regions = true;
    function->terms.is_spent[BUDGET_OBJECT_DEPTH] |= regions_are_all(&test->regions);
    const id_vec *read = test->regions.count ? regions_read(function, id) : &test->regions;
    return regions_meet(read, &test->regions);
}

static bool is_constant_object(const struct guarded_function *function, struct term read)
{
    struct term object = term_at(&function->terms, read.a);
    return object.kind == TERM_VARIABLE &&
           type_qualifiers(function->unit, function->unit->decls[object.number].type) & TYPE_IS_CONST &&
           (read.kind != TERM_LOAD || function->unit->types[read.type].kind != TYPE_STRUCT);
}

/* Whether the change may touch the object that a term itself reads. */
static bool touches(struct change_test *test, term_id id)
{
    struct guarded_function *function = test->function;
    const struct terms *terms = &function->terms;
    struct term term = term_at(terms, id);
    struct term read = root_of(terms, term.a);
    struct term written = root_of(terms, test->change.address);
    if (test->change.address == term.a)
        return true;
    if (diverge(terms, term.a, test->change.address))
        return false;
    if (read.kind == TERM_VARIABLE && written.kind == TERM_VARIABLE)
        return read.number == written.number;
    decl_id local = local_of(function, read);
    struct guarded_variable variable = variable_of(function, local);
    bool is_reachable =
        variable.exposure == EXPOSURE_WRITERS || (term.kind == TERM_LOAD && variable.lends_contents);
    if ((local && !is_reachable) || is_constant_object(function, term))
        return false;
    if (test->change.call)
        return effects_call_writes(function->effects, function->unit, test->change.call,
                                   regions_read(function, id));
    if (local && is_callers_pointer(function, written))
        return false;
    local = local_of(function, written);
    if (local && is_callers_pointer(function, read))
        return false;
    bool is_hidden = local && variable_of(function, local).exposure == EXPOSURE_NONE;
    return shares_region(test, id, is_hidden ? ACCESS_WRITE_PAYLOAD : ACCESS_WRITE);
}

static bool alters(struct change_test *test, term_id id);

static bool alters_operands(struct change_test *test, term_id id)
{
    struct term term = term_at(&test->function->terms, id);
    return alters(test, term.a) || alters(test, term.b);
}

static bool alters(struct change_test *test, term_id id)
{
    return id && (alters_operands(test, id) ||
                  (term_reads(term_at(&test->function->terms, id)) && touches(test, id)));
}

static bool falsifies(struct change_test *test, const struct fact *fact)
{
    struct term limit = term_at(&test->function->terms, fact->b);
    bool only_rises = test->change.only_grows && fact->kind == FACT_ORDER &&
                      limit.type == test->change.type &&
                      (limit.kind == TERM_SIZE || limit.kind == TERM_COUNT);
    return alters(test, fact->a) || alters(test, fact->flag) ||
           (only_rises ? alters_operands(test, fact->b) : alters(test, fact->b));
}

/* A variable keeps the value that it was given, so what is known of that value can be said of it. */
static void restate(struct terms *terms, const struct fact *copy, fact_vec *facts)
{
    fact_vec before = facts_copy(facts);
    VEC_EACH (known, &before) {
        struct fact fact = *known;
        fact.a = term_replace(terms, fact.a, copy->b, copy->a);
        fact.b = term_replace(terms, fact.b, copy->b, copy->a);
        fact.flag = term_replace(terms, fact.flag, copy->b, copy->a);
        if (fact.kind == FACT_ORDER || fact.a == known->a)
            facts_add(terms, facts, fact);
    }
    if (term_at(terms, copy->b).kind == TERM_SIZE)
        facts_add(terms, facts, (struct fact){FACT_ORDER, copy->a, copy->b, .source = copy->source});
    vec_free(&before);
}

static void remove_false(struct change_test *test, fact_vec *facts)
{
    uint32_t kept = 0;
    VEC_EACH (fact, facts)
        if (!falsifies(test, fact))
            facts->items[kept++] = *fact;
    facts->count = kept;
}

void change_apply(struct guarded_function *function, struct change change, fact_vec *facts, fact_vec *pending)
{
    change.type = type_resolved_id(function->unit, change.type);
    struct change_test test = {.function = function, .change = change};
    fact_vec copies = {0};
    VEC_EACH (fact, facts)
        if (fact->kind == FACT_VALUE && alters(&test, fact->b) && !alters(&test, fact->a))
            vec_push(&copies, *fact);
    VEC_EACH (copy, &copies)
        restate(&function->terms, copy, facts);
    remove_false(&test, facts);
    if (pending)
        remove_false(&test, pending);
    vec_free(&copies);
    vec_free(&test.regions);
}

struct change change_of_store(struct guarded_function *function, const fact_vec *facts,
                              const struct gim_node *target)
{
    const struct unit *unit = function->unit;
    const struct gim_node *whole = target;
    const struct gim_node *node = target;
    while (op_table[node->op].role == ROLE_STORAGE) {
        const struct gim_node *outer = node_operand(unit, node, 0);
        if (node->op == OP_MEMORY && outer->op != OP_ADDRESS)
            break;
        node = node->op == OP_MEMORY ? node_operand(unit, outer, 0) : outer;
        if (family_is_opaque(library_family(function->library, unit, node->type)) ||
            !term_of_address(&function->terms, facts, whole))
            whole = node;
    }
    return (struct change){.address = term_of_address(&function->terms, facts, whole), .type = whole->type};
}
