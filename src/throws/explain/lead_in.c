#include "throws/explain/lead_in.h"

#include "analysis/control.h"
#include "throws/explain/positions.h"
#include "throws/explain/spelling.h"

#include <stdlib.h>

/* A path shows what is nearest to its throw. */
enum { MOST_FRAMES = 8, MOST_CONDITIONS = 4, MOST_ALTERNATIVES = 4 };

struct branching {
    struct throws_answers *answers;
    definition_id function;
    struct control control;
    struct speller speller;
};

static struct location location_in(struct linkage *linkage, definition_id function, location_id location)
{
    return location ? linkage_location(linkage, linkage->definitions.items[function].unit, location)
                    : definition_location(linkage, function);
}

void add_origin_step(struct throws_answers *answers, struct input_origin origin, step_vec *path)
{
    const char *message = NULL;
    switch (origin.kind) {
    case ORIGIN_ARGUMENTS: message = "outside data enters as the program's arguments"; break;
    case ORIGIN_CLIENT:
        message = answers_text(answers, "outside data enters by a client's call of '%s'",
                               answers_function(answers, origin.function));
        break;
    case ORIGIN_CALL:
        message = answers_text(answers, "outside data enters by the call to '%s'",
                               answers_symbol(answers, origin.symbol));
        break;
    case ORIGIN_GLOBAL:
        message =
            answers_text(answers, "outside data enters through '%s'", answers_symbol(answers, origin.symbol));
        break;
    case ORIGIN_UNKNOWN:
        message = "outside data may enter here, where gimlet cannot follow it further";
        break;
    case ORIGIN_CERTAIN: return;
    }
    vec_push(path, (struct step){location_in(answers->linkage, origin.function, origin.location), message});
}

static void branching_init(struct branching *branching, struct throws_answers *answers,
                           const struct exception_net *net, definition_id function)
{
    const struct unit *unit = definition_unit(answers->linkage, function);
    decl_id decl = answers->linkage->definitions.items[function].decl;
    *branching = (struct branching){.answers = answers, .function = function};
    control_build(&branching->control, unit, decl);
    speller_init(&branching->speller, input_call_targets(net->input), unit, decl);
}

static void branching_free(struct branching *branching)
{
    control_free(&branching->control);
    speller_free(&branching->speller);
}

static const struct gim_node *terminator_of(const struct control *control, side_id side)
{
    return &control->cfg.unit->nodes[control->cfg.blocks.items[control->branches[side]].terminator];
}

static uint32_t side_index(const struct control *control, side_id side)
{
    return side - control->cfg.blocks.items[control->branches[side]].first_successor;
}

/* The compiler may put the value of `a && b` in a flag and test that. Returns the block that sets it so that
 * this side is taken, or NO_ID. */
static block_id flag_setter(const struct branching *branching, side_id side)
{
    const struct speller *speller = &branching->speller;
    const struct unit *unit = speller->unit;
    const struct gim_node *terminator = terminator_of(&branching->control, side);
    bool holds = side_index(&branching->control, side) == 0;
    const struct gim_node *flag = speller_tested(speller, node_operand(unit, terminator, 0), &holds);
    if (terminator->op != OP_IF || flag->op != OP_DECL)
        return NO_ID;
    MULTIMAP_EACH (at, &speller->definitions, flag->ref) {
        uint32_t position = multimap_value(&speller->definitions, at);
        const struct gim_node *value =
            node_operand(unit, node_operand(unit, speller->statements, position), 1);
        if (value->op == OP_INTEGER && (node_integer(unit, value) != 0) == holds)
            return branching->control.blocks[position];
    }
    return NO_ID;
}

static bool spell_side(const struct branching *branching, side_id side, GString *text)
{
    const struct unit *unit = branching->speller.unit;
    const struct gim_node *terminator = terminator_of(&branching->control, side);
    const struct gim_node *tested = node_operand(unit, terminator, 0);
    uint32_t index = side_index(&branching->control, side);
    if (control_is_implicit(&branching->control, branching->control.branches[side]))
        return false;
    if (terminator->op == OP_IF)
        return spell_condition(&branching->speller, tested, index == 0, text);
    return terminator->op == OP_SWITCH && index > 0 &&
           spell_case(&branching->speller, tested, node_operand(unit, terminator, 1 + index), text);
}

/* Any one of the sides leads to the block. NULL if they cannot be put in the source's terms. */
static const char *sides_message(const struct branching *branching, const id_vec *sides)
{
    const struct gim_node *first = terminator_of(&branching->control, sides->items[0]);
    g_autoptr(GString) text = g_string_new(NULL);
    if (first->op == OP_SWITCH && side_index(&branching->control, sides->items[0]) == 0)
        return spell_value(&branching->speller, node_operand(branching->speller.unit, first, 0), text)
                   ? answers_text(branching->answers, "'%s' takes the switch's default", text->str)
                   : NULL;
    for (uint32_t i = 0; i < MIN(sides->count, MOST_ALTERNATIVES); i++) {
        g_autoptr(GString) side = g_string_new(NULL);
        if (spell_side(branching, sides->items[i], side))
            g_string_append_printf(text, "%s%s", text->len ? " || " : "", side->str);
    }
    return text->len ? answers_text(branching->answers, "'%s' is true", text->str) : NULL;
}

/* Innermost first. A branch that only repeats a loop is not needed to get there. */
static void find_conditions(const struct branching *branching, uint32_t position, step_vec *steps)
{
    const struct control *control = &branching->control;
    block_id block = control->blocks[position];
    uint32_t start = steps->count;
    id_vec sides = {0};
    for (unsigned hops = 0;
         block != NO_ID && hops < 4 * MOST_CONDITIONS && steps->count < start + MOST_CONDITIONS; hops++) {
        side_id earliest = NO_ID;
        sides.count = 0;
        ADJACENCY_EACH (side, &control->deciders, block)
            if (!dominates(&control->dominators, block, control->branches[*side])) {
                vec_push(&sides, *side);
                earliest = MIN(earliest, *side);
            }
        if (sides.count == 0)
            break;
        block = sides.count == 1 ? flag_setter(branching, earliest) : NO_ID;
        if (block != NO_ID)
            continue;
        block = control->branches[earliest];
        const char *message = sides_message(branching, &sides);
        location_id location = terminator_of(control, earliest)->location;
        if (message && location)
            vec_push(steps,
                     (struct step){location_in(branching->answers->linkage, branching->function, location),
                                   message});
    }
    vec_free(&sides);
}

void add_condition_steps(struct throws_answers *answers, const struct exception_net *net,
                         definition_id function, const struct gim_node *statement, step_vec *path)
{
    const struct unit *unit = definition_unit(answers->linkage, function);
    if (decl_is_system(unit, definition_decl(answers->linkage, function)))
        return;
    struct branching branching;
    branching_init(&branching, answers, net, function);
    step_vec steps = {0};
    for (uint32_t i = 0; i < branching.speller.statements->operand_count && steps.count == 0; i++)
        if (node_operand(unit, branching.speller.statements, i) == statement)
            find_conditions(&branching, i, &steps);
    while (steps.count)
        vec_push(path, vec_pop(&steps));
    vec_free(&steps);
    branching_free(&branching);
}

void add_unproved_steps(struct throws_answers *answers, const struct exception_net *net,
                        const struct throw_answer *throw, const id_vec *events, step_vec *steps)
{
    const char *words = throw->callee && events->count
                            ? condition_words(&net->semantics->library, answers->linkage,
                                              net->events.items[events->items[0]].callee, throw->type)
                            : NULL;
    if (words) {
        vec_push(steps, (struct step){throw->location,
                                      answers_text(answers, "it could not be proved that %s", words)});
        return;
    }
    struct call_positions index = {0};
    for (uint32_t i = 0; i < MIN(events->count, MOST_FRAMES) && !steps->count; i++) {
        const struct event *event = &net->events.items[events->items[i]];
        const struct unit *unit = definition_unit(answers->linkage, event->function);
        const struct gim_node *statements = function_part(
            unit, answers->linkage->definitions.items[event->function].decl, FUNCTION_STATEMENTS);
        id_vec positions = {0};
        event_positions(&index, answers->linkage, event, &positions);
        if (positions.count == 1)
            add_condition_steps(answers, net, event->function,
                                node_operand(unit, statements, positions.items[0]), steps);
        vec_free(&positions);
    }
    call_positions_free(&index);
    VEC_EACH (step, steps)
        step->message = answers_text(answers, "it could not be ruled out that %s", step->message);
}

/* The conditions of many events. */
struct event_conditions {
    step_vec steps;
    struct multimap by_event; /* innermost first */
};

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Function by function, so that each is read once. */
static void find_all_conditions(struct event_conditions *found, struct throws_answers *answers,
                                const struct exception_net *net)
{
    VEC(uint64_t) keys = {0};
    VEC_EACH (abort, &answers->aborts)
        for (uint32_t i = 0; i < MIN(abort->events.count, MOST_FRAMES); i++)
            vec_push(&keys,
                     map_pair(net->events.items[abort->events.items[i]].function, abort->events.items[i]));
    vec_sort(&keys, compare_keys);
    for (uint32_t i = 0; i < keys.count;) {
        definition_id function = (definition_id)(keys.items[i] >> 32);
        struct call_positions index = {0};
        struct branching branching;
        linkage_visit(answers->linkage, function);
        branching_init(&branching, answers, net, function);
        for (; i < keys.count && keys.items[i] >> 32 == function; i++) {
            uint32_t event = (uint32_t)keys.items[i];
            uint32_t start = found->steps.count;
            id_vec positions = {0};
            if (i == 0 || keys.items[i] != keys.items[i - 1])
                event_positions(&index, answers->linkage, &net->events.items[event], &positions);
            if (positions.count == 1)
                find_conditions(&branching, positions.items[0], &found->steps);
            for (; start < found->steps.count; start++)
                multimap_add(&found->by_event, event, start);
            vec_free(&positions);
        }
        branching_free(&branching);
        call_positions_free(&index);
        const struct unit *unit = definition_unit(answers->linkage, function);
        if (i < keys.count && definition_unit(answers->linkage, (definition_id)(keys.items[i] >> 32)) != unit)
            unit_release_pages(unit);
    }
    vec_free(&keys);
}

/* The picture's token waits at the throw meanwhile. */
static void prepend(struct abort_answer *abort, step_vec lead_in)
{
    id_vec stops = {0};
    abort->lead_in = lead_in.count;
    for (uint32_t i = 0; abort->picture.stops.count && i < lead_in.count; i++)
        vec_push(&stops, abort->picture.stops.items[0]);
    VEC_EACH (stop, &abort->picture.stops)
        vec_push(&stops, *stop);
    VEC_EACH (step, &abort->path)
        vec_push(&lead_in, *step);
    vec_free(&abort->path);
    vec_free(&abort->picture.stops);
    abort->path = lead_in;
    abort->picture.stops = stops;
}

void add_lead_ins(struct throws_answers *answers, const struct exception_net *net)
{
    struct event_conditions found = {0};
    find_all_conditions(&found, answers, net);
    id_vec conditions = {0};
    VEC_EACH (abort, &answers->aborts) {
        if (abort->has_lead_in)
            continue;
        step_vec lead_in = {0};
        if (abort->trigger == TRIGGER_INPUT)
            add_origin_step(answers, abort->origin, &lead_in);
        for (uint32_t i = 0; i < MIN(abort->events.count, MOST_FRAMES); i++)
            MULTIMAP_EACH (at, &found.by_event, abort->events.items[i])
                vec_push(&conditions, multimap_value(&found.by_event, at));
        while (conditions.count)
            vec_push(&lead_in, found.steps.items[vec_pop(&conditions)]);
        VEC_EACH (step, &abort->inside)
            vec_push(&lead_in, *step);
        prepend(abort, lead_in);
        vec_free(&abort->inside);
        vec_free(&abort->events);
        abort->has_lead_in = true;
    }
    vec_free(&conditions);
    vec_free(&found.steps);
    multimap_free(&found.by_event);
}
