/* Follows values through calls, to show which throws cannot happen. Each function that may throw is run on
 * symbolic values, with its callees inline as far as the budget goes. What a run shows is a variant of the
 * function, which the builder makes a net of. docs/values.md describes the method. */
#ifndef GIMLET_THROWS_VALUES_VALUES_H
#define GIMLET_THROWS_VALUES_VALUES_H

#include "analysis/pointers/pointers.h"
#include "graph/cfg.h"
#include "throws/build/exception_net.h"

/* A bit for each type of exception. The first stands for an unknown type, and the last for all the types that
 * found no bit of their own. */
typedef uint64_t type_mask;
typedef uint32_t variant_id;

#define MASK_UNKNOWN UINT64_C(1)
#define MASK_OTHERS (UINT64_C(1) << 63)

enum { NO_VARIANT }; /* nothing is known beyond what holds for all callers */

struct variant_target {
    definition_id definition;
    variant_id variant;
};

/* What is known of one call or `try` in one variant. Zeroed, it says nothing. */
struct verdict {
    uint64_t key;
    bool is_dead;
    bool is_certain; /* on some path the values leave it no choice but to throw */
    bool is_partial; /* it may call others than the targets, if there are any */
    uint32_t first_target, target_count;
    type_mask others;   /* what those may throw */
    type_mask cleared;  /* what the library does not throw here */
    type_mask promoted; /* what outside data can make it throw, so that it is a finding */
    type_mask live;     /* the ordinary exceptions that may still arise at or below it */
    type_mask spared;   /* those whose absence is worth telling the user */
};

/* Where the reason for a verdict is. */
struct reason {
    definition_id function;
    location_id location;
    bool is_check;
};

struct values *values_new(struct exception_net *net, struct reach *reach, const struct points_to *points_to);
void values_free(struct values *values);

/* The variant that holds for all callers. */
variant_id values_general(struct values *values, definition_id function);
/* With all that holds of the function for any caller; NO_VARIANT if it says no more than that. */
variant_id variant_refined(struct values *values, definition_id function, variant_id variant);
/* The first runs are short. If any was cut short, calls that matter may be named, and their functions run
 * again with more steps. The callee is NO_ID for an indirect call. The last returns true if a variant
 * changed. */
bool values_were_starved(const struct values *values);
void values_focus(struct values *values, definition_id function, symbol_id callee, bool is_birth);
/* And on the ways through the library by which a callee throws this type. */
void values_focus_inside(struct values *values, symbol_id callee, uint32_t type);
bool values_look_closer(struct values *values);

const struct verdict *verdict_of_call(const struct values *values, variant_id variant, block_id block,
                                      uint32_t index);
const struct verdict *verdict_of_try(const struct values *values, variant_id variant, scope_id scope);
const struct variant_target *verdict_targets(const struct values *values, const struct verdict *verdict);
variant_id verdict_variant_of(const struct values *values, const struct verdict *verdict,
                              definition_id target);
struct reason verdict_reason(const struct values *values, definition_id function,
                             const struct verdict *verdict);

bool mask_has_type(const struct values *values, type_mask mask, uint32_t type);
/* Takes the first known type out of a mask. NO_ID if there is none. */
uint32_t mask_take_type(const struct values *values, type_mask *mask);

#endif
