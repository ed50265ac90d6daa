/* Writes a function's expressions as its source might, with each temporary replaced by its value. */
#ifndef GIMLET_THROWS_EXPLAIN_SPELLING_H
#define GIMLET_THROWS_EXPLAIN_SPELLING_H

#include "graph/calls/targets.h"

struct speller {
    const struct unit *unit;
    struct call_targets *targets;
    const struct gim_node *statements;
    struct multimap definitions; /* positions, by the decl of a variable that the compiler made */
};

void speller_init(struct speller *speller, struct call_targets *targets, const struct unit *unit,
                  decl_id function);
void speller_free(struct speller *speller);

/* Goes through `!`, comparisons with false and temporaries, to what a condition really tests. `holds` is
 * inverted as need be. */
const struct gim_node *speller_tested(const struct speller *speller, const struct gim_node *condition,
                                      bool *holds);
/* Each appends, and returns false if the text would say nothing. */
bool spell_condition(const struct speller *speller, const struct gim_node *condition, bool holds,
                     GString *text);
bool spell_value(const struct speller *speller, const struct gim_node *value, GString *text);
/* `value == 3`, for a target of a switch that is not its default. */
bool spell_case(const struct speller *speller, const struct gim_node *value, const struct gim_node *target,
                GString *text);

#endif
