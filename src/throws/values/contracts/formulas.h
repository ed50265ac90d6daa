/* The formulas of a contract, as terms for one call. All of them read memory as it is before the call. */
#ifndef GIMLET_THROWS_VALUES_CONTRACTS_FORMULAS_H
#define GIMLET_THROWS_VALUES_CONTRACTS_FORMULAS_H

#include "throws/values/run.h"

struct formula_scope {
    struct running_call *call;
    history_id memory;
    term_id elements; /* see elements_before */
    term_id letters[MOST_CONTRACT_NAMES];
};

/* NO_TERM if the contract does not fit the call after all. */
term_id formula_value(struct formula_scope *scope, uint32_t id);
/* Of a formula that can be set. The address is NO_TERM if it does not fit. */
struct memory_place formula_place(struct formula_scope *scope, uint32_t id);

/* `$0` is the address of the result. */
term_id contract_argument(const struct running_call *call, int64_t number);
type_id contract_argument_type(const struct running_call *call, int64_t number);
bool is_narrow_string(const struct running_call *call, type_id type);
/* The address is NO_TERM unless the type is summarised. */
struct memory_place place_of_facet(const struct running_call *call, term_id address, type_id type,
                                   enum facet facet);
struct memory_place place_of_word(const struct running_call *call, term_id address, bool is_pointer);
/* Of the elements of the call's first argument, if that is a vector of scalars; else KIND_NONE. */
region_kind item_kind(const struct running_call *call);
/* Where the first argument keeps its elements. A constructor's have new storage. NO_TERM for what is no
 * container. */
term_id elements_before(struct formula_scope *scope);
term_id new_characters(struct memory *memory);
term_id load_facet(struct formula_scope *scope, term_id address, type_id type, enum facet facet);
term_id load_text(struct formula_scope *scope, term_id start, term_id length);

/* keys.c. For the container that is the call's first argument. */
term_id key_at(struct formula_scope *scope, term_id address, type_id type);
bool key_needs_no_conversion(const struct formula_scope *scope, term_id key);
term_id key_of_entry(struct formula_scope *scope, term_id address, type_id type);
term_id keys_of_list(struct formula_scope *scope, term_id address, type_id type);
/* Of a class, through its bases; 0 if it has not that many. */
member_id nth_field(const struct unit *unit, type_id class, uint32_t index);

/* delegates.c. NO_ID if the step does not fit. The call is false, with nothing done, if the helper is not
 * run. */
definition_id delegate_of(const struct running_call *call, const struct contract_step *step);
bool call_delegate(struct running_call *call, const struct contract_step *step, const term_id *values);

/* texts.c. Runs a search or a check on text that is known. */
term_id formula_on_text(struct formula_scope *scope, enum contract_function function,
                        const term_id *arguments);

#endif
