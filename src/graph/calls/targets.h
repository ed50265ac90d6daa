/* The functions that an indirect call may reach: a virtual slot of the classes that are instantiated, or
 * the functions of a type whose address is taken. The sets grow as reach.c finds more of the program. */
#ifndef GIMLET_GRAPH_CALLS_TARGETS_H
#define GIMLET_GRAPH_CALLS_TARGETS_H

#include "graph/link/program.h"

struct target_set {
    id_vec symbols;
    id_vec supersets;
    bool is_called;
    bool may_throw;      /* some call of it is not known to throw nothing */
    bool is_open;        /* code that is not in view may supply more */
    uint32_t slot;       /* of a virtual call */
    uint32_t unit, type; /* the class of a virtual call or of a pointer to member; else type 0 */
};

/* Where an instantiated class keeps the virtual functions of one of its bases. */
struct vtable_view {
    uint32_t vtable; /* a definition, or NO_ID */
    uint32_t first_slot;
};

struct call_targets {
    const struct program *program;
    VEC(struct target_set) sets;
    VEC(struct vtable_view) views;
    id_vec called;    /* symbols, as each becomes a target of a set that is called; for the owner to drain */
    id_vec overrides; /* symbols that code out of view can call through a vtable */
    struct map set_ids, members, instantiated;
    struct multimap views_by_class, sets_by_class, methods_by_signature;
};

void call_targets_free(struct call_targets *targets);

/* Each returns a set's id. `type` is a function or method type. */
uint32_t targets_of_type(struct call_targets *targets, unit_id unit, type_id type);
uint32_t targets_of_slot(struct call_targets *targets, unit_id unit, type_id class_type, uint32_t slot);
uint32_t targets_of_call(struct call_targets *targets, unit_id unit, const struct gim_node *call);

void targets_take_address(struct call_targets *targets, unit_id unit, type_id type, symbol_id symbol);
/* A pointer to a virtual member function holds a slot, not an address. */
void targets_take_slot(struct call_targets *targets, unit_id unit, uint32_t method_type, uint32_t slot);
/* A function pointer is converted: what it may hold can now be called as the other type. */
void targets_convert(struct call_targets *targets, unit_id unit, uint32_t from_type, uint32_t to_type);
void targets_instantiate(struct call_targets *targets, unit_id unit, type_id class_type);
void targets_mark_called(struct call_targets *targets, uint32_t set);

bool targets_contain(const struct call_targets *targets, uint32_t set, symbol_id symbol);
/* The function in a slot of a vtable, or NO_ID. */
uint32_t targets_view_slot(const struct call_targets *targets, struct vtable_view view, uint32_t slot);
/* How many slots it has. */
uint32_t targets_view_length(const struct call_targets *targets, struct vtable_view view);
/* A class's first operator(), or NO_ID. */
uint32_t targets_call_operator(const struct call_targets *targets, unit_id unit, type_id class_type);
/* Appends the virtual functions, destructors aside, that instantiated classes have for this base. */
void targets_of_class(const struct call_targets *targets, uint64_t base, id_vec *symbols);
/* The function that objects of exactly this class have in a slot of their own vtable, or NO_ID. */
uint32_t targets_class_slot(const struct call_targets *targets, unit_id unit, type_id class_type,
                            uint32_t slot);

#endif
