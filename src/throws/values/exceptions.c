/* Takes states from a throw to its handlers. What is thrown is a mask of types, or a choice between masks. */
#include "throws/values/kept/watch.h"

enum { FIRST_MASK = 2 /* smaller constants would turn a choice into its condition */, SORTED_CHOICES = 48 };

term_id thrown_term(struct run *run, type_mask mask)
{
    return term_constant(&run->terms, (wide)mask + FIRST_MASK);
}

void raise_from(const struct running_call *call, struct path_state state, term_id thrown)
{
    const struct cfg *cfg = &call->frame->plan->cfg;
    vertex_id vertex = cfg_scope_vertex(cfg, cfg->blocks.items[call->block].scope);
    if (!state.path || !is_wanted(call->frame, vertex) || watch_overlooks_failure(call))
        return;
    state.registers = call->state->registers;
    state.value = thrown;
    state.is_forced = false;
    arrive(call->frame, vertex, state_fork(call->frame, &state));
}

void run_throw(struct running_call *call)
{
    struct activation *frame = call->frame;
    const struct cfg *cfg = &frame->plan->cfg;
    handler_id handler = cfg->blocks.items[call->block].handler;
    term_id thrown = thrown_term(frame->run, call->planned.hazards.escaping);
    if (throw_type_info(call->unit, call->node) == NO_ID)
        thrown = handler == NO_ID ? thrown_term(frame->run, MASK_UNKNOWN)
                                  : frame->thrown[cfg->handlers.items[handler].scope];
    else
        memory_escape(&frame->run->memory, call->arguments[0]);
    call_note_opaque(call, 0);
    raise_from(call, *call->state, thrown);
    call->state->path = NO_PATH;
}

struct sorting {
    struct run *run;
    type_mask may_take, takes;
    unsigned left;
};

/* Returns the condition that the handler takes it, and leaves what is thrown if it does not. */
static term_id sort_thrown(struct sorting *sorting, term_id *thrown)
{
    struct terms *terms = &sorting->run->terms;
    struct term term = *term_at(terms, *thrown);
    if (term.kind == TERM_CHOICE && sorting->left) {
        sorting->left--;
        term_id then = sort_thrown(sorting, &term.b);
        term_id otherwise = sort_thrown(sorting, &term.c);
        *thrown = term_choice(terms, term.a, term.b, term.c);
        return term_choice(terms, term.a, then, otherwise);
    }
    type_mask mask = term.kind == TERM_CONSTANT ? (type_mask)(term.number - FIRST_MASK) : MASK_UNKNOWN;
    *thrown = thrown_term(sorting->run, mask & ~sorting->takes);
    return !(mask & sorting->may_take) ? TERM_ZERO
           : mask & ~sorting->takes    ? term_unknown(terms, (struct interval){0, 1}, 0)
                                       : TERM_ONE;
}

static struct sorting sorting_for(struct activation *frame, handler_id handler)
{
    struct values *values = frame->run->values;
    const struct cfg *cfg = &frame->plan->cfg;
    decl_id type_info = cfg->unit->nodes[cfg->handlers.items[handler].node].ref;
    struct sorting sorting = {frame->run, MASK_UNKNOWN | MASK_OTHERS, 0, SORTED_CHOICES};
    if (!type_info)
        return (struct sorting){frame->run, UINT64_MAX, UINT64_MAX, SORTED_CHOICES};
    uint32_t caught = exception_type_of(&values->net->types, cfg->unit, frame->plan->unit, type_info);
    for (uint32_t bit = 1; bit < values->mask_types.count; bit++) {
        enum match match = exception_match(&values->net->types, caught, values->mask_types.items[bit]);
        sorting.may_take |= (type_mask)(match != MATCH_NEVER) << bit;
        sorting.takes |= (type_mask)(match == MATCH_ALWAYS) << bit;
    }
    return sorting;
}

void run_scope(struct activation *frame, scope_id scope, struct path_state state)
{
    struct run *run = frame->run;
    const struct cfg *cfg = &frame->plan->cfg;
    frame->thrown[scope] = state.value;
    for (uint32_t i = 0; i < cfg_unwinding_count(cfg, scope) && state.path; i++) {
        struct unwinding way = cfg_unwinding(cfg, scope, i);
        if (way.handler == NO_ID) {
            arrive(frame, way.target, state);
            return;
        }
        struct sorting sorting = sorting_for(frame, way.handler);
        term_id is_taken = sort_thrown(&sorting, &state.value);
        struct path_state taken = state_fork(frame, &state);
        facts_focus(&run->facts, state.path);
        state_assume(frame, &taken, is_taken, 0);
        arrive(frame, way.target, taken);
        facts_focus(&run->facts, state.path);
        state_assume(frame, &state, term_not(&run->terms, is_taken), 0);
    }
}
