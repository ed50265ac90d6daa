/* Proves an invariant: it holds of all objects that no code makes, and each writer keeps it. The cheap
 * reasons to refuse come first. */
#include "analysis/memory/call_walk.h"
#include "analysis/memory/origins.h"
#include "graph/abi.h"
#include "graph/link/identity.h"
#include "throws/values/aside.h"
#include "throws/values/kept/watch.h"

enum { WRITER_SHARE = 4, MOST_HELPERS = 3, CALL_STEPS = 4 * LIMIT_FIRST_STEPS };

static bool names_subject(struct values *values, const struct kept *kept, const struct unit *unit,
                          const struct gim_node *node)
{
    bool names = subject_named(values, kept, unit, node) ||
                 (node->op == OP_DECL && unit->decls[node->ref].kind == DECL_SYNONYM &&
                  unit->decls[node->ref].value < (node_id)(node - unit->nodes) &&
                  names_subject(values, kept, unit, &unit->nodes[unit->decls[node->ref].value]));
    for (uint32_t i = 0; i < node->operand_count && !names; i++)
        names = names_subject(values, kept, unit, node_operand(unit, node, i));
    return names;
}

/* `exit` runs destructors, `abort` a signal's handler, and `longjmp` any code. */
static bool leaves_by_c(struct values *values, definition_id function, uint32_t position)
{
    struct definition where = values->linkage->definitions.items[function];
    const struct unit *unit = &values->linkage->units[where.unit];
    const struct gim_node *call = node_operand(unit, site_statements(values->linkage, function), position);
    decl_id callee =
        call->op == OP_CALL && call->flags & NODE_IS_NORETURN ? call_direct_callee(unit, call) : 0;
    symbol_id symbol = callee ? linkage_symbol(values->linkage, where.unit, callee) : NO_ID;
    return symbol != NO_ID && !abi_symbol_is(unit, callee, ABI_MANGLED) &&
           !abi_symbol_is(unit, callee, ABI_RUNTIME) &&
           *contracts_find(values->library, values->linkage, symbol) == NO_ID;
}

static bool observes(struct values *values, const struct kept *kept, definition_id function)
{
    const struct gim_node *statements = site_statements(values->linkage, function);
    bool does = map_get(&kept->writers, function) != NO_ID ||
                names_subject(values, kept, definition_unit(values->linkage, function), statements);
    for (uint32_t i = 0; i < statements->operand_count && !does; i++)
        does = leaves_by_c(values, function, i);
    return does;
}

bool call_may_observe(struct values *values, struct kept *kept, definition_id function, uint32_t position)
{
    uint32_t known = map_get(&kept->guilty_calls, map_pair(function, position));
    if (known != NO_ID)
        return known;
    struct call_walk walk = {.effects = values->effects};
    id_vec entered = {0};
    bool may = leaves_by_c(values, function, position);
    call_walk_add_call(&walk, function, position);
    for (definition_id next; !may && (next = call_walk_next(&walk)) != NO_ID;) {
        if (map_get(&kept->innocent_functions, next) != NO_ID)
            continue;
        linkage_visit(values->linkage, next);
        values->run->steps += 1 + site_statements(values->linkage, next)->operand_count / 8;
        may = entered.count == LIMIT_INVARIANT_CALLEES || observes(values, kept, next);
        vec_push(&entered, next);
        if (!may)
            call_walk_enter(&walk, next);
    }
    bool has_threads = callees_hidden(&values->effects->callees, HIDDEN_THREADS)->count;
    may |= (walk.traits &
            (EXTERNAL_ANYTHING | (has_threads ? EXTERNAL_SYNCHRONISES | EXTERNAL_UNKNOWN : 0))) != 0;
    for (uint32_t i = 0; i < entered.count && !may; i++)
        map_add(&kept->innocent_functions, entered.items[i]);
    map_set(&kept->guilty_calls, map_pair(function, position), may);
    call_walk_free(&walk);
    vec_free(&entered);
    return may;
}

struct attempt {
    struct values *values;
    struct kept *kept;
    struct aside aside;
    id_vec writers, helpers;
    id_vec late_globals; /* whose initialisers must establish it */
    uint64_t steps;
    const char *obstacle;
    definition_id culprit;
};

static bool refuse(struct attempt *proof, const char *obstacle, definition_id culprit)
{
    proof->obstacle = obstacle;
    proof->culprit = culprit;
    return false;
}

static bool holds_objects(const struct attempt *proof, const struct unit *unit, type_id type)
{
    id_vec offsets = {0};
    bool holds = !kept_objects_in(proof->values, proof->kept, unit, type, &offsets) || offsets.count;
    vec_free(&offsets);
    return holds;
}

static bool add_writer(struct attempt *proof, definition_id function)
{
    if (map_add(&proof->kept->writers, function))
        vec_push(&proof->writers, function);
    return proof->writers.count <= LIMIT_INVARIANT_WRITERS || refuse(proof, "it has too many writers", NO_ID);
}

/* A run sees only those writes that name a subject or have a whole object as their target. */
static bool take_write(struct attempt *proof, const struct subject *subject, struct region_writer writer)
{
    struct values *values = proof->values;
    const struct unit *unit = definition_unit(values->linkage, writer.definition);
    const struct gim_decl *decl = definition_decl(values->linkage, writer.definition);
    bool is_wrapped = subject->name != subject->place.region.owner;
    if (decl->kind != DECL_FUNCTION)
        return subject->global != NO_ID || holds_objects(proof, unit, decl->type) ||
               refuse(proof, "a constant holds an object", writer.definition);
    const struct gim_node *statement =
        node_operand(unit, site_statements(values->linkage, writer.definition), writer.position);
    const struct gim_node *target = node_operand(unit, statement, 0);
    if (writer.kind == WRITER_WHOLE
            ? holds_objects(proof, unit, target->type)
            : names_subject(values, proof->kept, unit, writer.kind == WRITER_STORES ? target : statement))
        return add_writer(proof, writer.definition);
    /* The library's field lies in other objects too. */
    bool is_elsewhere =
        writer.kind == WRITER_ADDRESS ||
        (writer.kind == WRITER_WHOLE
             ? pointee_is_record(values->regions, unit, target->type)
             : region_of_lvalue(values->regions, unit, target).owner == subject->place.region.owner);
    return (is_wrapped && is_elsewhere) || refuse(proof, "it is written as bytes", writer.definition);
}

static bool find_writers(struct attempt *proof)
{
    struct values *values = proof->values;
    for (uint32_t i = 0; i < proof->kept->count; i++) {
        const struct subject *subject = &proof->kept->subjects[i];
        struct region_writers writers = writers_of(values->invariants, subject->place.region);
        proof->steps += writers.count;
        for (uint32_t j = 0; j < writers.count; j++)
            if (!take_write(proof, subject, writers.items[j]))
                return false;
        const struct multimap *users = &values->kept->wrapper_users;
        for (uint32_t at = first_wrapper_user(values, subject); at != NO_ID; at = multimap_next(users, at))
            if (definition_decl(values->linkage, multimap_value(users, at))->kind == DECL_FUNCTION &&
                !add_writer(proof, multimap_value(users, at)))
                return false;
    }
    return true;
}

static bool has_fate(const struct attempt *proof, enum address_fate fate)
{
    region_set regions = addresses_with_fate(&proof->values->effects->addresses, fate);
    bool has = false;
    for (uint32_t i = 0; i < proof->kept->count; i++)
        has |= region_set_overlaps(proof->values->regions, regions, proof->kept->subjects[i].place.region);
    return has;
}

static bool holds_initially(struct run *run, const struct kept *kept, term_id base)
{
    term_id values[MOST_SUBJECTS];
    for (uint32_t i = 0; i < kept->count; i++) {
        struct memory_place place = subject_place(run, &kept->subjects[i], base);
        object_id object = memory_object_of(&run->memory, place.address);
        values[i] =
            object_at(&run->memory, object)->unit ? memory_initial(&run->memory, object, &place) : NO_TERM;
        if (!values[i])
            return false;
    }
    return kept_condition(run, kept, values) == TERM_ONE;
}

/* The addresses of the objects in a global; for an invariant of globals, the one that stands for them. */
static bool bases_in(struct run *run, const struct kept *kept, definition_id global, id_vec *bases)
{
    struct definition where = run->values->linkage->definitions.items[global];
    const struct unit *unit = &run->values->linkage->units[where.unit];
    bool is_complete = kept_objects_in(run->values, kept, unit, unit->decls[where.decl].type, bases);
    VEC_EACH (base, bases)
        *base = term_offset(&run->terms, memory_static(&run->memory, where.unit, where.decl), *base);
    if (kept->subjects[0].global == definition_symbol(run->values->linkage, global))
        vec_push(bases, TERM_ZERO);
    return is_complete;
}

static definition_id initialiser_of(struct values *values, definition_id global)
{
    return invariant_constancy(values->invariants, definition_unit(values->linkage, global),
                               values->linkage->definitions.items[global].decl)
        .initialiser;
}

/* A constructor may leave a scalar as it finds it, but never a container. */
static bool may_be_late(const struct attempt *proof, definition_id global)
{
    definition_id initialiser = initialiser_of(proof->values, global);
    bool may = initialiser != NO_ID && initialises_unit(proof->values, initialiser);
    for (uint32_t i = 0; i < proof->kept->count; i++)
        may &= proof->kept->subjects[i].place.facet != FACET_SCALAR;
    return may;
}

static bool holds_before_code(struct attempt *proof)
{
    struct values *values = proof->values;
    struct kept *kept = proof->kept;
    struct run *run = begin_run(values, NO_ID);
    const term_id zeros[MOST_SUBJECTS] = {TERM_ZERO, TERM_ZERO, TERM_ZERO};
    if ((has_fate(proof, ADDRESS_ZEROED) && kept_condition(run, kept, zeros) != TERM_ONE) ||
        (has_fate(proof, ADDRESS_CLEARED) && kept->count > 1))
        return refuse(proof, "it may be zeroed", NO_ID);
    const id_vec *reached = callees_reached(&values->effects->callees);
    id_vec bases = {0};
    run->steps += reached->count / 64;
    for (uint32_t i = 0; i < reached->count && !proof->obstacle; i++) {
        definition_id global = reached->items[i];
        if (definition_decl(values->linkage, global)->kind == DECL_FUNCTION)
            continue;
        bases.count = 0;
        bool is_listed = bases_in(run, kept, global, &bases), holds = is_listed;
        VEC_EACH (base, &bases)
            holds = holds && holds_initially(run, kept, *base);
        if (!holds && is_listed && may_be_late(proof, global))
            vec_push(&proof->late_globals, global);
        else if (!holds)
            refuse(proof, "it is false at the start", global);
    }
    vec_free(&bases);
    kept->is_late = proof->late_globals.count;
    return !proof->obstacle;
}

static bool exits_keep(struct run *run, struct watched *watched, const struct path_state *returned,
                       const struct path_state *escaped)
{
    unsigned flags = definition_decl(run->values->linkage, run->root)->flags;
    bool is_dying = flags & DECL_IS_DESTRUCTOR, is_unborn = flags & DECL_IS_CONSTRUCTOR;
    return watched_holds(run, watched, returned, is_dying ? run->self : NO_TERM) &&
           (run->watch->purpose == WATCH_TO_ESTABLISH ||
            watched_holds(run, watched, escaped, is_dying || is_unborn ? run->self : NO_TERM));
}

static bool is_out_of_steps(const struct attempt *proof)
{
    return proof->steps + run_steps(proof->values->run) > LIMIT_INVARIANT_STEPS;
}

/* With a global, the function must establish it there. Else that is NO_ID. */
static bool run_writer(struct attempt *proof, definition_id function, definition_id global)
{
    struct values *values = proof->values;
    struct activation frame;
    struct path_state start, returned, escaped;
    if (is_out_of_steps(proof)) {
        budget_spent(values->net->monitor, BUDGET_INVARIANT_STEPS, function);
        return refuse(proof, "the steps ran out", function);
    }
    if (!aside_start(&proof->aside, function, LIMIT_INVARIANT_STEPS / WRITER_SHARE, &frame, &start))
        return refuse(proof, "a writer cannot be run", function);
    struct run *run = frame.run;
    struct watch watch = {.purpose = global == NO_ID ? WATCH_TO_KEEP : WATCH_TO_ESTABLISH};
    vec_push(&watch.all, (struct watched){.kept = proof->kept});
    run->watch = &watch;
    frame.wanted = LEADS_TO_RETURN | LEADS_TO_ESCAPE | LEADS_ANYWHERE;
    id_vec bases = {0};
    if (global != NO_ID)
        bases_in(run, proof->kept, global, &bases);
    VEC_EACH (base, &bases)
        watch_object(run, watch.all.items, *base);
    watch_entry(run, &start);
    activation_run(&frame, start, &returned, &escaped);
    bool keeps = !watch.has_failed && exits_keep(run, watch.all.items, &returned, &escaped);
    run->watch = NULL;
    watch_free(&watch);
    vec_free(&bases);
    return keeps || refuse(proof, "it may be broken", function);
}

/* Constructors refute most guesses, and short functions cost least. */
static gint compare_writers(gconstpointer left, gconstpointer right, gpointer linkage)
{
    uint64_t keys[2];
    for (int i = 0; i < 2; i++) {
        definition_id function = *(const definition_id *)(i ? right : left);
        keys[i] = map_pair(!(definition_decl(linkage, function)->flags & DECL_IS_CONSTRUCTOR),
                           site_statements(linkage, function)->operand_count);
    }
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

/* 0 for a function that is no member. */
static uint64_t class_of(const struct values *values, definition_id function)
{
    type_id class = definition_decl(values->linkage, function)->subject;
    return class ? class_identity(values->linkage, values->linkage->definitions.items[function].unit, class)
                 : 0;
}

/* A helper such as `pos++` may rely on its callers' checks. Then they answer for it, and must run it inline.
 * To follow callers outside its class would make every wrong guess dear. */
static bool leave_to_callers(struct attempt *proof, uint32_t index)
{
    struct values *values = proof->values;
    definition_id helper = proof->writers.items[index];
    id_vec calls = {0};
    bool is_left = !(definition_decl(values->linkage, helper)->flags & DECL_IS_CONSTRUCTOR) &&
                   proof->helpers.count < MOST_HELPERS && callers_of(values->invariants, helper, &calls) &&
                   calls.count && calls.count <= 2 * LIMIT_INVARIANT_WRITERS;
    vec_push(&proof->helpers, helper);
    proof->writers.items[index] = vec_last(&proof->writers);
    proof->writers.count--;
    for (uint32_t i = 0; i < calls.count && is_left; i += 2) {
        map_add(&proof->kept->helper_calls, map_pair(calls.items[i], calls.items[i + 1]));
        definition_id caller = calls.items[i];
        is_left = caller != values->program->main && caller != helper &&
                  class_of(values, caller) == class_of(values, helper) &&
                  (ids_contain(&proof->helpers, caller) || add_writer(proof, caller));
    }
    vec_free(&calls);
    return is_left;
}

static bool writers_keep(struct attempt *proof)
{
    uint32_t at = 0;
    while (at < proof->writers.count) {
        if (!at)
            g_qsort_with_data(proof->writers.items, (gint)proof->writers.count, sizeof(definition_id),
                              compare_writers, proof->values->linkage);
        if (run_writer(proof, proof->writers.items[at], NO_ID)) {
            at++;
            continue;
        }
        if (is_out_of_steps(proof) || !leave_to_callers(proof, at))
            return false;
        /* The earlier ones may have relied on it. */
        proof->obstacle = NULL;
        proof->culprit = NO_ID;
        at = 0;
    }
    return true;
}

static void dump_proof(const struct attempt *proof, FILE *stream)
{
    struct values *values = proof->values;
    const struct kept *kept = proof->kept;
    fputs("  invariant ", stream);
    term_print(&values->kept->terms, kept->condition, stream);
    for (const struct subject *subject = kept->subjects; subject < kept->subjects + kept->count; subject++) {
        fprintf(stream, ", value%u is %s", subject->leaf,
                subject->place.facet == FACET_SIZE             ? "the size of "
                : subject->place.facet == FACET_KEYS           ? "the keys of "
                : subject->name != subject->place.region.owner ? "in "
                                                               : "");
        region_owner_print(values->regions, subject->name, stream);
    }
    g_autofree char *culprit =
        proof->culprit == NO_ID
            ? NULL
            : symbol_display_name(values->linkage, definition_symbol(values->linkage, proof->culprit));
    fprintf(stream, ": %s%s%s; %" G_GUINT64_FORMAT " steps\n", proof->obstacle ? proof->obstacle : "proved",
            culprit ? " in " : "", culprit ? culprit : "", proof->steps);
}

uint64_t kept_prove(struct values *values, struct kept *kept)
{
    struct attempt proof = {values, kept, .culprit = NO_ID};
    aside_enter(&proof.aside, values);
    values->call_steps = CALL_STEPS;
    bool holds = find_writers(&proof) && holds_before_code(&proof) && writers_keep(&proof);
    VEC_EACH (global, &proof.late_globals)
        holds = holds && run_writer(&proof, initialiser_of(values, *global), *global);
    struct run *run = aside_leave(&proof.aside);
    if (run) {
        proof.steps += run_steps(run);
        run_free(run);
    }
    kept->is_proved = holds;
    if (values->run->dump)
        dump_proof(&proof, values->run->dump);
    vec_free(&proof.writers);
    vec_free(&proof.helpers);
    vec_free(&proof.late_globals);
    return proof.steps;
}
