/* Contracts a graph of plain steps, so that exactly the same producers reach the same consumers. */
#ifndef GIMLET_NET_REDUCE_STEPS_H
#define GIMLET_NET_REDUCE_STEPS_H

#include "base/vec.h"

/* What the transitions that are not plain steps do with a place. */
enum { PLACE_PRODUCED = 1, PLACE_CONSUMED = 2, PLACE_PINNED = 4 /* it must stay by itself */ };

struct plain_step {
    uint32_t from, to, instance;
};

struct step_graph {
    VEC(struct plain_step) steps;
    uint32_t place_count;
    uint8_t *uses;         /* for each place */
    uint32_t *merged_into; /* for each place; NO_ID while it stands for itself */
};

/* Leaves only steps between different places that stand for themselves, and no two alike. */
void step_graph_contract(struct step_graph *graph);
uint32_t step_graph_place(struct step_graph *graph, uint32_t place);

#endif
