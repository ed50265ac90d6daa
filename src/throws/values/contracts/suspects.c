/* Decides whether a broken precondition is a finding by default. That takes a visible way to a bad value,
 * such as a null result or a difference that wraps, and outside data to choose it. A value that is merely
 * unknown is none. */
#include "throws/values/contracts/formulas.h"

enum { SUSPICION_DEPTH = 6 };

/* Whether something measured pulls a value down, or takes all of it. With `sign` -1, whether it pushes it up.
 */
static bool is_visibly_negative(const struct terms *terms, term_id value, int sign, unsigned depth)
{
    struct linear_form form;
    term_spread(terms, value, &form);
    bool is_all_measured = true;
    for (uint32_t i = 0; i < form.count && depth; i++) {
        const struct term *atom = term_at(terms, form.addends[i].unknown);
        int direction = form.addends[i].coefficient * sign < 0 ? -1 : 1;
        if (atom->flags & TERM_IS_MEASURED ? direction < 0 || atom->range.low < 0
            : atom->kind == TERM_WRAPPED   ? is_visibly_negative(terms, atom->a, direction, depth - 1)
            : atom->kind == TERM_CHOICE    ? is_visibly_negative(terms, atom->b, direction, depth - 1) ||
                                              is_visibly_negative(terms, atom->c, direction, depth - 1)
                                        : false)
            return true;
        is_all_measured &= (atom->flags & TERM_IS_MEASURED) != 0;
    }
    return depth && is_all_measured && form.constant * sign < 0;
}

/* The condition under which a value is null, negative or wrapped. */
static term_id suspicion(struct terms *terms, term_id value, bool is_pointer, unsigned depth)
{
    struct linear_form form;
    term_spread(terms, value, &form);
    if (!form.count)
        return (is_pointer ? form.constant == 0 : form.constant < 0 || form.constant > INT32_MAX) ? TERM_ONE
                                                                                                  : TERM_ZERO;
    term_id any = TERM_ZERO;
    for (uint32_t i = 0; i < form.count && depth; i++) {
        struct term atom = *term_at(terms, form.addends[i].unknown);
        if (atom.kind == TERM_WRAPPED && !atom.width.is_signed && !is_pointer &&
            is_visibly_negative(terms, atom.a, 1, depth)) {
            any = term_or(terms, term_less(terms, atom.a, TERM_ZERO), any);
        } else if (atom.kind == TERM_CHOICE) {
            term_id then = suspicion(terms, atom.b, is_pointer, depth - 1);
            any = term_or(terms,
                          term_choice(terms, atom.a, then, suspicion(terms, atom.c, is_pointer, depth - 1)),
                          any);
        }
    }
    return any;
}

static int64_t first_argument_in(const struct contracts *contracts, uint32_t id)
{
    const struct formula *formula = &contracts->formulas.items[id];
    int64_t found = formula->kind == FORMULA_ARGUMENT ? formula->number : 0;
    for (uint32_t i = 0; i < formula->count && !found; i++)
        found = first_argument_in(contracts, formula->parts[i]);
    return found;
}

void judge_expectation(struct running_call *call, const struct contract_step *step, term_id condition)
{
    struct activation *frame = call->frame;
    struct run *run = frame->run;
    struct values *values = run->values;
    int64_t number = first_argument_in(&values->library->contracts, step->formulas[0]);
    if (!call->sighting || !is_recording(frame) || !number || facts_range(&run->facts, condition).low)
        return;
    uint32_t index = (uint32_t)number - 1;
    bool is_pointer = type_pointee(call->unit, call_parameter_type(call->unit, call->node, index));
    term_id is_bad = suspicion(&run->terms, call->arguments[index], is_pointer, SUSPICION_DEPTH);
    if (is_bad == TERM_ZERO) {
        call->sighting->suspect_reach = SUSPECT_REACH;
        return;
    }
    if (!facts_imply(&run->facts, term_or(&run->terms, condition, term_not(&run->terms, is_bad))) &&
        (condition == TERM_ZERO ||
         input_decides_argument(values->net->input, frame->plan->definition, call->position, index))) {
        call->sighting->promoted |= mask_of_class(values, step->class);
        call->sighting->is_certain |= condition == TERM_ZERO;
    }
}
