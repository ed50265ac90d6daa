/* Walks the function of each allocation, then the callers that get the resource from it. */
#include "throws/checks/leaks/leaks.h"

#include "throws/checks/leaks/owners.h"
#include "throws/checks/leaks/paths.h"
#include "throws/explain/lead_in.h"

static const char rule[] = "leak-on-throw";

static struct location location_in(const struct leak_search *search, definition_id definition,
                                   location_id location)
{
    struct linkage *linkage = search->net->linkage;
    return location ? linkage_location(linkage, linkage->definitions.items[definition].unit, location)
                    : definition_location(linkage, definition);
}

static symbol_id callee_symbol(const struct linkage *linkage, definition_id definition,
                               const struct gim_node *statement)
{
    decl_id callee =
        statement->op == OP_CALL ? call_direct_callee(definition_unit(linkage, definition), statement) : 0;
    return callee ? linkage_symbol(linkage, linkage->definitions.items[definition].unit, callee) : NO_ID;
}

/* Returns what the resource is called. */
static const char *add_source_steps(struct throws_answers *answers, struct leak_search *search,
                                    leak_source_id id, step_vec *path)
{
    const struct leak_source *source = &search->sources.items[id];
    struct location location = location_in(search, source->definition, source->statement->location);
    const char *function = answers_function(answers, source->definition);
    if (source->inner == NO_ID) {
        const char *resource =
            search_library(search, callee_symbol(answers->linkage, source->definition, source->statement))
                .resource;
        vec_push(path,
                 (struct step){location, answers_text(answers, "'%s' acquires %s", function, resource)});
        return resource;
    }
    const char *resource = add_source_steps(answers, search, source->inner, path);
    vec_push(path,
             (struct step){
                 location,
                 answers_text(answers, "'%s' gets it from the call to '%s'", function,
                              answers_function(answers, search->sources.items[source->inner].definition))});
    return resource;
}

static struct step exception_step(struct throws_answers *answers, const struct leak_search *search,
                                  const struct first_exception *first_exception, const char *exception)
{
    symbol_id callee =
        callee_symbol(answers->linkage, first_exception->definition, first_exception->statement);
    struct step step = {
        location_in(search, first_exception->definition, first_exception->statement->location), NULL};
    if (call_is_throw(definition_unit(answers->linkage, first_exception->definition),
                      first_exception->statement))
        step.message = answers_text(answers, "%s is thrown here", exception);
    else if (callee == NO_ID)
        step.message = answers_text(answers, "%s comes out of an indirect call", exception);
    else
        step.message = answers_text(answers, "%s comes out of the call to '%s'", exception,
                                    answers_symbol(answers, callee));
    return step;
}

static struct step loss_step(struct throws_answers *answers, const struct leak_search *search,
                             definition_id definition, const struct leak_path *loss)
{
    const struct first_exception *first_exception = &loss->first_exception;
    if (loss->in_flight == NO_ID)
        return (struct step){location_in(search,
                                         first_exception->handler_definition == NO_ID
                                             ? definition
                                             : first_exception->handler_definition,
                                         first_exception->handler_location),
                             "this handler ends the exception, and nothing after it releases the resource"};
    return (struct step){
        location_in(search, definition, 0),
        answers_text(answers,
                     cells_holds(&loss->memory, NULL)
                         ? "it leaves the constructor '%s', so no destructor releases the member"
                         : "it leaves '%s', and the last pointer to the resource is lost",
                     answers_function(answers, definition))};
}

static void report(struct throws_answers *answers, struct leak_search *search, leak_source_id source,
                   const struct leak_path *loss)
{
    const struct first_exception *first = &loss->first_exception;
    struct trigger_verdict verdict =
        trigger_of_statement(&search->triggers, first->definition, first->statement->location, first->type);
    struct finding finding = {.rule = rule, .trigger = verdict.trigger};
    if (verdict.trigger == TRIGGER_INPUT)
        add_origin_step(answers, verdict.origin, &finding.path);
    finding.lead_in = finding.path.count;
    const char *resource = add_source_steps(answers, search, source, &finding.path);
    const char *exception =
        loss->first_exception.type == ANY_TYPE
            ? "an unknown exception"
            : answers_text(answers, "'%s'", search->net->types.types.items[loss->first_exception.type].name);
    finding.location = finding.path.items[finding.lead_in].location;
    finding.message = answers_text(answers, "%s leaks when %s is thrown", resource, exception);
    add_condition_steps(answers, search->net, first->definition, first->statement, &finding.path);
    vec_push(&finding.path, exception_step(answers, search, &loss->first_exception, exception));
    vec_push(&finding.path, loss_step(answers, search, search->sources.items[source].definition, loss));
    vec_push(&answers->findings, finding);
}

static leak_object_id outside_object(const struct body *body, uint32_t parameter)
{
    const struct gim_node *parameters = function_part(body->unit, body->decl, FUNCTION_PARAMETERS);
    return object_of(node_operand(body->unit, parameters, parameter)->ref, 0) | OBJECT_IS_OUTSIDE;
}

/* Each pointer parameter leads to an object of its own. */
static struct leak_memory outermost_entry(const struct body *body)
{
    const struct gim_node *parameters = function_part(body->unit, body->decl, FUNCTION_PARAMETERS);
    struct leak_memory memory = {0};
    for (uint32_t i = 0; i < parameters->operand_count; i++) {
        decl_id decl = node_operand(body->unit, parameters, i)->ref;
        if (type_pointee(body->unit, body->unit->decls[decl].type))
            cells_set(&memory,
                      (struct leak_fact){object_of(decl, 0), 0, {VALUE_ADDRESS, outside_object(body, i), 0}});
    }
    return memory;
}

/* An object whose constructor throws is gone, without its destructor. */
static bool caller_gets_it(const struct body *body, const struct leak_path *exit)
{
    bool object_is_gone =
        exit->in_flight != NO_ID && (body->unit->decls[body->decl].flags & DECL_IS_CONSTRUCTOR);
    for (uint32_t i = 0; i < exit->memory.count; i++)
        if (is_resource(exit->memory.facts[i].value) &&
            !(object_is_gone && exit->memory.facts[i].object == outside_object(body, 0)))
            return true;
    return false;
}

/* An escape does not count if a normal path has it too, and still releases the resource or hands it over. */
static const struct leak_path *find_loss(const struct leak_search *search, const struct body *body,
                                         const struct walk_result *result)
{
    unsigned settled_despite = result->settled_despite;
    VEC_EACH (exit, &result->exits) {
        if (!exit->first_exception.statement && caller_gets_it(body, exit))
            settled_despite |= 1U << exit->memory.escape_state;
        else if (!exit->first_exception.statement && exit->memory.escape_state)
            settled_despite |= 1U << ESCAPE_NONE;
    }
    const struct leak_path *loss = NULL;
    VEC_EACH (exit, &result->exits) {
        if (!exit->first_exception.statement || !(settled_despite >> exit->memory.escape_state) ||
            caller_gets_it(body, exit))
            continue;
        /* The user's own exception is a better witness than a library's check. */
        if (map_get(&search->calls.users_types, exit->first_exception.type) != NO_ID)
            return exit;
        loss = loss ? loss : exit;
    }
    return loss;
}

static uint32_t count_calls_out(const struct leak_search *search, leak_source_id source)
{
    leak_source_id inner = search->sources.items[source].inner;
    return inner == NO_ID ? 0 : 1 + count_calls_out(search, inner);
}

/* Returns the bits of the budgets that it spent. */
static uint64_t add_callers(struct leak_search *search, leak_source_id source, bool is_owned)
{
    const struct linkage *linkage = search->net->linkage;
    definition_id callee = search->sources.items[source].definition;
    /* Calls to the user's own `operator new` are allocations already. */
    if (search_library(search, definition_symbol(linkage, callee)).effects ||
        multimap_first(&search->calls.callers, callee) == NO_ID)
        return 0;
    if (count_calls_out(search, source) == LIMIT_LEAK_CALLERS)
        return budget_bit(BUDGET_LEAK_CALLERS);
    MULTIMAP_EACH (at, &search->calls.callers, callee) {
        const struct event *event = &search->net->events.items[multimap_value(&search->calls.callers, at)];
        const struct unit *unit = definition_unit(linkage, event->function);
        const struct gim_node *statements =
            function_part(unit, linkage->definitions.items[event->function].decl, FUNCTION_STATEMENTS);
        for (uint32_t i = 0; i < statements->operand_count; i++) {
            const struct gim_node *statement = node_operand(unit, statements, i);
            if (statement->op == OP_CALL && statement->location == event->location &&
                callee_symbol(linkage, event->function, statement) == event->callee)
                vec_push(&search->sources,
                         (struct leak_source){event->function, statement, source, is_owned});
        }
    }
    return 0;
}

static bool is_always_owned(struct library *library, const struct body *body,
                            const struct walk_result *result)
{
    VEC_EACH (exit, &result->exits)
        for (uint32_t i = 0; i < exit->memory.count; i++)
            if (is_resource(exit->memory.facts[i].value) &&
                !is_in_smart_pointer(library, body, &exit->memory.facts[i]))
                return false;
    return true;
}

static void check_allocation(struct throws_answers *answers, struct leak_search *search,
                             struct leak_source allocation)
{
    struct library *library = &search->net->semantics->library;
    leak_source_id first = search->sources.count;
    vec_push(&search->sources, allocation);
    id_vec passers = {0}; /* the functions that only pass its smart pointer on */
    bool is_lost = false;
    uint64_t spent = 0;
    for (leak_source_id source = first;
         !is_lost && source < MIN(search->sources.count, first + LIMIT_LEAK_SOURCES); source++) {
        definition_id definition = search->sources.items[source].definition;
        if (search->sources.items[source].is_owned) {
            if (ids_contain(&passers, definition))
                continue;
            if (!calls_release(library, search->net->linkage, definition)) {
                vec_push(&passers, definition);
                spent |= add_callers(search, source, true);
                continue;
            }
        }
        const struct body *body = search_body(search, definition);
        struct leak_memory entry = outermost_entry(body);
        struct walk_result result = walk_function(search, body->definition, source, &entry);
        const struct leak_path *loss = find_loss(search, body, &result);
        is_lost = loss != NULL;
        spent |= result.spent_budgets;
        bool reaches_callers = false;
        VEC_EACH (exit, &result.exits)
            reaches_callers |= caller_gets_it(body, exit);
        if (loss)
            report(answers, search, source, loss);
        else if (reaches_callers)
            spent |= add_callers(search, source, is_always_owned(library, body, &result));
        vec_free(&result.exits);
    }
    if (search->sources.count > first + LIMIT_LEAK_SOURCES)
        spent |= budget_bit(BUDGET_LEAK_SOURCES);
    /* Once the leak is found, nothing was lost by stopping early. */
    for (enum budget budget = 0; !is_lost && budget < BUDGET_COUNT; budget++)
        if (spent & budget_bit(budget))
            budget_spent(search->net->monitor, budget, allocation.definition);
    vec_free(&passers);
}

static bool is_reported(const struct throws_answers *answers, struct location location)
{
    VEC_EACH (finding, &answers->findings)
        if (finding->rule == rule && location_compare(&finding->location, &location) == 0)
            return true;
    return false;
}

void leaks_find(struct throws_answers *answers, const struct program *program, struct exception_net *net,
                const struct solution *solution)
{
    struct leak_search search = {.program = program, .net = net, .triggers = triggers_of(net, solution)};
    call_index_build(&search.calls, net, solution, &answers->options);
    VEC_EACH (definition, &search.calls.entered) {
        linkage_visit(net->linkage, *definition);
        const struct unit *unit = definition_unit(net->linkage, *definition);
        const struct gim_node *statements =
            function_part(unit, net->linkage->definitions.items[*definition].decl, FUNCTION_STATEMENTS);
        for (uint32_t i = 0; i < statements->operand_count; i++) {
            const struct gim_node *statement = node_operand(unit, statements, i);
            symbol_id callee = callee_symbol(net->linkage, *definition, statement);
            if (callee != NO_ID && search_library(&search, callee).resource &&
                !is_reported(answers, location_in(&search, *definition, statement->location)))
                check_allocation(answers, &search,
                                 (struct leak_source){*definition, statement, NO_ID, false});
        }
    }
    triggers_free(&search.triggers);
    search_free(&search);
}
