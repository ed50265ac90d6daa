/* The values that invariants.c computes with: a range, and the values in it while they are few. */
#ifndef GIMLET_ANALYSIS_MEMORY_VALUE_RANGES_H
#define GIMLET_ANALYSIS_MEMORY_VALUE_RANGES_H

#include "analysis/budgets.h"
#include "analysis/memory/invariants.h"

/* A zeroed one is empty. */
struct value_range {
    wide_integer low, high;
    enum { RANGE_EMPTY, RANGE_LISTED, RANGE_ONLY } form;
    uint32_t count;
    uint32_t items[LIMIT_LISTED_VALUES]; /* ascending ids in a value_list */
};

/* Gives each value that is listed an id. A zeroed one is empty. */
struct value_list {
    struct map ids;
    VEC(struct possible_value) values;
};

void value_list_free(struct value_list *list);

/* An integer, an enum, a boolean or a pointer, or an array of them. Other types hold any number. */
bool type_has_range(const struct unit *unit, type_id id);
struct value_range range_of_type(const struct unit *unit, type_id id);
struct value_range range_of_anything(void);
struct value_range range_of_address(void);
struct value_range range_of_integer(struct value_list *list, wide_integer integer);
struct value_range range_of_constant(struct value_list *list, struct possible_value address);

/* Returns true if it grew. */
bool range_join(struct value_range *into, const struct value_range *range);
/* Moves each bound that has moved since `before` as far as it may go. */
void range_widen(struct value_range *range, const struct value_range *before);
/* Drops what lies outside the limits. */
struct value_range range_within(struct value_range range, const struct value_range *limits);
/* As a conversion does it. */
struct value_range range_as_type(struct value_list *list, struct value_range range, const struct unit *unit,
                                 type_id type);
/* A unary operation ignores `b`. */
struct value_range range_of_operation(struct value_list *list, const struct unit *unit,
                                      const struct gim_node *operation, const struct value_range *a,
                                      const struct value_range *b);

#endif
