/* Which values outside data can decide: arguments, the environment, files, streams, unknown functions
 * and a library's clients. It decides a value that is computed from it, chosen by it, or stored under a
 * branch on it. Nothing is computed until something is asked. Where it cannot tell, the answer is true. A
 * position counts among a function's statements. docs/triggers.md gives the rules. */
#ifndef GIMLET_ANALYSIS_INPUT_INPUT_H
#define GIMLET_ANALYSIS_INPUT_INPUT_H

#include "analysis/monitor.h"
#include "graph/calls/reach.h"
#include "library/library.h"

/* `reach` is borrowed, and must be computed before the first question. */
struct input_analysis *input_analysis_new(struct reach *reach, struct library *library,
                                          struct monitor *monitor);
/* Moves the borrowed reach into the analysis, for the questions that come after its owner is gone. */
void input_analysis_keep_reach(struct input_analysis *analysis);
/* Those of the reach. */
struct call_targets *input_call_targets(struct input_analysis *analysis);
void input_analysis_free(struct input_analysis *analysis);

/* The user's functions and those of header libraries are, but not those of the C++ library. */
bool input_follows(const struct input_analysis *analysis, definition_id function);

/* These three hold for all callers together. In a function that is not followed they are true of all but a
 * constant, so ask at the user's call.
 *
 * An expression of the function, just before a statement. For a pointer, that is where it points and whether
 * it is null; for a string or a container, its size and keys. */
bool input_decides_operand(struct input_analysis *analysis, definition_id function, uint32_t position,
                           const struct gim_node *operand);
/* The same for a call's argument, from 0. One that is passed by reference stands for its object too. */
bool input_decides_argument(struct input_analysis *analysis, definition_id function, uint32_t position,
                            uint32_t index);
/* Whether a call of the library fails: by its arguments, or because it touches files or the environment. */
bool input_decides_call(struct input_analysis *analysis, definition_id function, uint32_t position);

/* Whether a statement, with all that it calls, is over before any outside data enters the program. That is
 * known only in the few functions for which the second is true. */
bool input_comes_later(struct input_analysis *analysis, definition_id function, uint32_t position);
bool input_may_come_later(const struct input_analysis *analysis, definition_id function);

/* The text of a string constant of `char`, up to its first NUL; NULL for any other node. */
const char *node_literal(const struct unit *unit, const struct gim_node *node);
/* Adds literals that an expression of the function may be made from. */
void input_find_literals(struct input_analysis *analysis, definition_id function,
                         const struct gim_node *value, struct names *found);

enum origin_kind {
    ORIGIN_ARGUMENTS, /* of `main` */
    ORIGIN_CLIENT,    /* who calls an exported function */
    ORIGIN_CALL,      /* of `symbol` */
    ORIGIN_GLOBAL,    /* `symbol`, which code out of view sets */
    ORIGIN_CERTAIN,   /* no test comes before the throw */
    ORIGIN_UNKNOWN,
};

/* Where outside data enters. */
struct input_origin {
    enum origin_kind kind;
    definition_id function;
    location_id location; /* may be 0 */
    symbol_id symbol;
};

/* To follow one chain of callers: an answer without an origin has demands, each of which is a new question at
 * the function's call. All functions must be followed. */
typedef uint32_t input_question, input_demand;

/* The branches nearest to a `throw`; or what a library's check tests. */
input_question input_ask_throw(struct input_analysis *analysis, definition_id function, uint32_t position);
/* The call may reach the callee through a library. */
input_question input_ask_caller(struct input_analysis *analysis, input_demand demand, definition_id callee,
                                definition_id caller, uint32_t position);
/* These two hold for all callers, so their answers have no demands. */
input_question input_ask_anywhere(struct input_analysis *analysis, input_question question);
input_question input_ask_all_callers(struct input_analysis *analysis, input_demand demand,
                                     definition_id callee);
/* True with the origin set, or else false with the demands appended. */
bool input_answer(struct input_analysis *analysis, input_question question, struct input_origin *origin,
                  id_vec *demands);

#endif
