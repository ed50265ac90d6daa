/* Vector operations as operations on their lanes. Nothing here knows a language. */
#ifndef GIMLET_RECOVER_VECTORS_LANES_H
#define GIMLET_RECOVER_VECTORS_LANES_H

#include "recover/ir/ir.h"

/* Runs on code as it was lifted, keeps it in SSA form, and leaves no operation on a whole vector: what it
 * cannot express, it refuses. Wide, regular operations become counted loops over the lanes, and the others
 * scalar statements. Memory is accessed by OP_MEMORY, one lane at a time.
 *
 * A vector whose lanes outlive such a loop stays as a "lane array": a temporary that keeps the vector's type,
 * is not `is_intermediate`, and appears only under OP_INDEX, counted from 0. */
void routine_lower_vectors(struct routine *routine);

/* 0 for a type that is not a vector. */
uint32_t lanes_in(const struct unit *unit, struct value_type type);
/* A mask's lanes are logical values of 4 bytes that are 0 or 1, whatever they were in the vector. */
struct value_type lane_type(const struct unit *unit, struct value_type vector);

#endif
