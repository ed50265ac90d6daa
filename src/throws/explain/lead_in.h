/* The steps of a path that come before its throw: where outside data enters, and the branches that are taken.
 */
#ifndef GIMLET_THROWS_EXPLAIN_LEAD_IN_H
#define GIMLET_THROWS_EXPLAIN_LEAD_IN_H

#include "throws/answers.h"

/* Appends nothing for a throw that is certain. */
void add_origin_step(struct throws_answers *answers, struct input_origin origin, step_vec *path);
/* Appends the conditions under which a statement runs, outermost first. */
void add_condition_steps(struct throws_answers *answers, const struct exception_net *net,
                         definition_id function, const struct gim_node *statement, step_vec *path);
/* Appends what would have ruled a throw out: a library's check, or else the nearest branches that lead to it.
 * `events` are as in `struct abort_answer`. */
void add_unproved_steps(struct throws_answers *answers, const struct exception_net *net,
                        const struct throw_answer *throw, const id_vec *events, step_vec *steps);
/* Gives each abort whose path is from this net its lead-in. */
void add_lead_ins(struct throws_answers *answers, const struct exception_net *net);

#endif
