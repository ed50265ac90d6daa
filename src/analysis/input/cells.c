/* What a cell holds. The questions about one cell form a chain: each adds one store to the one before it. */
#include "analysis/input/network.h"
#include "graph/abi.h"

static bool is_indirect(const struct cell_store *store)
{
    return store->kind == STORE_BY_CALLEE || store->kind == STORE_BY_ALIAS;
}

static int clamped(int level)
{
    return MIN(level, DEEPEST);
}

static bool may_count(const struct data_body *body, const struct cell_store *store, struct question question)
{
    if (store->kind == STORE_IN_CALL)
        return question.view != VIEW_OWN;
    if (store->storage.field != question.b)
        return false;
    if (!is_indirect(store))
        return clamped(store->storage.level) <= question.depth &&
               clamped(store->storage.level) >= question.floor;
    if (clamped(store->storage.level + 1) > question.depth)
        return false;
    /* Most copies of a pointer are only read through, and have their definition as their one store. */
    struct cell_path copy = store->alias;
    if (store->kind == STORE_BY_CALLEE || copy.field != NO_ID || copy.variable == RESULT_VARIABLE ||
        body->variables.items[copy.variable].global != NO_ID)
        return true;
    return body->first_stores[variable_cell(copy.variable) + 1] -
               body->first_stores[variable_cell(copy.variable)] >
           1;
}

static struct question up_to(const struct data_body *body, struct question question, uint32_t end)
{
    while (end > body->first_stores[question.a] && !may_count(body, &body->stores.items[end - 1], question))
        end--;
    question.c = end;
    return question;
}

struct question cell_question(const struct data_body *body, struct cell_path storage, struct question how,
                              uint32_t time)
{
    struct question question = {ASK_CELL,  how.view,         how.depth,
                                how.floor, body->definition, .b = storage.field};
    question.a =
        storage.field == NO_ID ? variable_cell(storage.variable) : group_cell(body, storage.variable);
    uint32_t low = body->first_stores[question.a];
    for (uint32_t high = body->first_stores[question.a + 1]; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (body->stores.items[middle].position < time)
            low = middle + 1;
        else
            high = middle;
    }
    return up_to(body, question, low);
}

static struct question anywhere(symbol_id global, field_id field, struct question how)
{
    return (struct question){ASK_ANYWHERE, .depth = how.depth, .floor = how.floor, .a = global, .b = field};
}

/* What a cell holds before the function's first store. */
static void depend_on_entry(struct asking asking, struct question question)
{
    const struct data_body *body = asking.body;
    const struct data_variable *variable = &body->variables.items[question.a / 2];
    if (question.b != NO_ID && question.view != VIEW_OWN && group_is_open(body, question.a / 2, question.b))
        network_depend(asking.analysis, asking.user, anywhere(NO_ID, question.b, question), BIND_SAME);
    uint32_t parameters = function_part(body->unit, body->decl, FUNCTION_PARAMETERS)->operand_count;
    for (uint32_t i = 0; question.view == VIEW_VALUE && i < parameters; i++) {
        const struct data_variable *parameter = &body->variables.items[1 + i];
        if (question.b == NO_ID ? parameter == variable : parameter->group == question.a / 2)
            network_demand(asking.analysis, asking.user, (struct demand){i, question.b, question.depth, 0});
    }
}

/* That is over before the variable is first read. */
static bool initialises_static(const struct control *control, uint32_t position)
{
    if (control->blocks[position] == NO_ID)
        return false;
    ADJACENCY_EACH (side, &control->deciders, control->blocks[position])
        if (control_is_implicit(control, control->branches[*side]))
            return true;
    return false;
}

/* An exception may skip a store in a `try`, and the code after that may then read the cell. */
static void depend_on_skipping(struct asking asking, uint32_t position, block_id scope, uint32_t last_mention)
{
    const struct control *control = &asking.body->control;
    scope_id try = control_try(control, control->blocks[position]);
    if (try != NO_ID && try != control_try(control, scope) &&
        try != control_try(control, control->blocks[last_mention]))
        depend_on_raises(asking, try, MAX(control->times[position], position + 1));
}

void depend_on_control(struct asking asking, uint32_t position, uint32_t store, bool is_own)
{
    const struct data_body *body = asking.body;
    struct question question = asking.analysis->answers.items[asking.user].question;
    if (question.kind != ASK_CELL && question.kind != ASK_AT_CALL)
        return;
    if (initialises_static(&body->control, position))
        return;
    const struct data_variable *variable =
        &body->variables.items[question.kind == ASK_CELL ? question.a / 2 : RESULT_VARIABLE];
    bool is_result = question.kind == ASK_CELL && question.a == variable_cell(RESULT_VARIABLE);
    bool is_outside = question.kind == ASK_AT_CALL || question.view >= VIEW_OUTSIDE;
    bool is_field = question.kind == ASK_CELL && question.b != NO_ID;
    block_id scope = is_field ? variable->group_scope : variable->scope;
    bool outlives =
        is_outside && scope == 0 && body->definition != asking.analysis->reach->targets.program->main;
    depend_on_guards(asking, position, scope, is_outside || is_result);
    depend_on_skipping(asking, position, scope,
                       outlives   ? body_length(body)
                       : is_field ? variable->group_last_mention
                                  : variable->last_mention);
    if (question.kind == ASK_CELL && question.view == VIEW_VALUE)
        return;
    const struct cell_store *made = store == NO_ID ? NULL : &body->stores.items[store];
    if (made && made->kind != STORE_IN_CALL)
        is_own = made->storage.field != NO_ID &&
                 body->variables.items[made->storage.variable].is_own_object &&
                 (question.depth == 0 || !body->bodies->fields.all.items[question.b].refers);
    network_demand(asking.analysis, asking.user,
                   (struct demand){is_own ? SLOT_OWN_CONTROL : SLOT_CONTROL, NO_ID, 0, 0});
}

/* Whether only this function and its callees can reach a field's objects. The result and the parameters are
 * the first variables. */
static bool is_local_group(const struct data_body *body, struct cell_path storage)
{
    variable_id group = body->variables.items[storage.variable].group;
    return group > function_part(body->unit, body->decl, FUNCTION_PARAMETERS)->operand_count &&
           !group_is_open(body, group, storage.field);
}

void depend_on_stores_through(struct asking asking, struct cell_path copy, struct question how,
                              struct link link)
{
    if (copy.variable == NO_ID)
        return;
    const struct data_body *body = asking.body;
    symbol_id global = copy.field == NO_ID ? body->variables.items[copy.variable].global : NO_ID;
    depth_mask depths = depths_shifted(1U << how.depth, copy.level);
    how.floor = (uint8_t)CLAMP(how.floor + copy.level, 0, DEEPEST);
    DEPTH_EACH (depth, depths) {
        how.depth = depth;
        if (copy.field != NO_ID ? !is_local_group(body, copy) : global != NO_ID)
            network_depend(asking.analysis, asking.user, anywhere(global, copy.field, how), BIND_SAME);
        else if (copy.variable == RESULT_VARIABLE && how.view >= VIEW_OUTSIDE)
            network_demand(asking.analysis, asking.user,
                           (struct demand){SLOT_RESULT, NO_ID, depth, how.floor});
        else if (copy.variable != RESULT_VARIABLE)
            network_link(asking.analysis, network_ask(asking.analysis, cell_question(body, copy, how, NO_ID)),
                         link);
    }
}

static void depend_on_indirect(struct asking asking, struct question question, struct link link)
{
    const struct cell_store *store = &asking.body->stores.items[link.store];
    int level = store->storage.level;
    struct question how = {.view =
                               question.view == VIEW_VALUE ? VIEW_STORES : MIN(question.view, VIEW_OUTSIDE),
                           .floor = (uint8_t)CLAMP(question.floor - level, 1, DEEPEST)};
    DEPTH_EACH (depth, depths_shifted(1U << question.depth, -level) & ~1U) {
        how.depth = depth;
        link.binding = BIND_ALIAS;
        if (store->kind == STORE_BY_ALIAS)
            depend_on_stores_through(asking, store->alias, how, link);
        else
            depend_on_callee_stores(asking, link, store->argument, how);
    }
}

/* A constant or a base class is constructed once, so that is no choice among values. Anything else may have a
 * constructor on each side of a branch. */
static bool is_sole_construction(const struct data_body *body, const struct cell_store *store)
{
    const struct data_variable *variable = &body->variables.items[store->storage.variable];
    if (variable->global != NO_ID)
        return type_qualifiers(body->unit, body->unit->decls[variable->decl].type) & TYPE_IS_CONST;
    decl_id callee =
        store->argument == 0 ? call_direct_callee(body->unit, body_statement(body, store->position)) : 0;
    return abi_is(unit_string(body->unit, body->unit->decls[callee].name), ABI_BASE_CONSTRUCTOR);
}

static void depend_on_stored_value(struct asking asking, struct question question, struct link link)
{
    const struct data_body *body = asking.body;
    const struct unit *unit = body->unit;
    const struct cell_store *store = &body->stores.items[link.store];
    const struct gim_node *statement = body_statement(body, store->position);
    const struct gim_node *target = node_operand(unit, statement, 0);
    uint32_t now = link.time;
    depth_mask depths = depths_shifted(1U << question.depth, -clamped(store->storage.level));
    /* What a pointer leads to may change for as long as the pointer is kept. */
    if (type_refers(&body->bodies->fields, body->unit_index, target->type) && !(depths & 1))
        link.time =
            MAX(now, store->storage.field == NO_ID ? body->variables.items[store->storage.variable].lifetime
                                                   : body_length(body));
    if (statement->op == OP_RETURN) {
        depend_on_value(asking, target, depths_shifted(depths, returned_level(body, statement)), link.time);
        return;
    }
    depend_on_address(asking, target, now);
    if (statement->op == OP_CALL)
        depend_on_result(asking, link, depths);
    else
        depend_on_value(asking, node_operand(unit, statement, 1), depths, link.time);
}

void expand_cell(struct asking asking, struct question question)
{
    const struct data_body *body = asking.body;
    if (question.c == body->first_stores[question.a]) {
        depend_on_entry(asking, question);
        return;
    }
    const struct cell_store *store = &body->stores.items[question.c - 1];
    struct link link = {asking.user,    BIND_CALL, store->position, body->control.times[store->position],
                        question.c - 1, NO_ID};
    /* Who reads deeper reads this depth too, on the way. */
    bool is_chosen = clamped(store->storage.level + is_indirect(store)) == question.depth;
    switch (store->kind) {
    case STORE_VALUE:
    case STORE_RESULT: depend_on_stored_value(asking, question, link); break;
    case STORE_BY_LIBRARY:
        depend_on_library_store(asking, store,
                                depths_shifted(1U << question.depth, -clamped(store->storage.level)));
        break;
    case STORE_UNSEEN: doubt_at(asking, store->position); break;
    case STORE_BY_CALLEE:
    case STORE_BY_ALIAS:
        depend_on_indirect(asking, question, link);
        is_chosen &= store->argument == 0 && body_callee(body, store->position)->is_constructor;
        break;
    case STORE_IN_CALL:
        link.time = question.depth ? body_length(body) : link.time;
        depend_on_callee_fields(asking, link, question);
        is_chosen = false;
        break;
    }
    if (is_chosen && !is_sole_construction(body, store))
        depend_on_control(asking, store->position, link.store, false);
    network_depend(asking.analysis, asking.user, up_to(body, question, question.c - 1), BIND_SAME);
}
