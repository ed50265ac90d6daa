/* Turns GIMPLE expressions into terms, with the values that the facts give to loads. */
#ifndef GIMLET_ANALYSIS_TERMS_EXPRESSIONS_H
#define GIMLET_ANALYSIS_TERMS_EXPRESSIONS_H

#include "analysis/terms/facts.h"

term_id term_of_value(struct terms *terms, const fact_vec *facts, const struct gim_node *node);
/* The access path of an lvalue. */
term_id term_of_address(struct terms *terms, const fact_vec *facts, const struct gim_node *node);
term_id term_of_load(struct terms *terms, const fact_vec *facts, term_id address, type_id type);

#endif
