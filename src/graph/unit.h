/* One translation unit, mapped from a .gim file. Loading verifies it, so accessors check nothing. */
#ifndef GIMLET_GRAPH_UNIT_H
#define GIMLET_GRAPH_UNIT_H

#include "base/checkout.h"
#include "base/gap.h"
#include "base/map.h"
#include "base/vec.h"
#include "graph/format.h"

typedef uint32_t unit_id; /* in a set */

struct unit {
    const struct gim_header *header;            /* also the start of the unit's header->size bytes */
#define X(name, field, type) const type *field; /* NOLINT(bugprone-macro-parentheses) */
    GIM_TABLES(X)
#undef X
    uint32_t optional_counts[GIM_TABLE_COUNT - GIM_CORE_TABLE_COUNT]; /* 0 for a table that it lacks */
    uint64_t holds;
    bool is_mapped;
    bool is_stored;   /* it came from a binary or a .gim file, so its sources may have moved or changed */
    bool is_embedded; /* it came from a file that `gimlet wrap` built */
    bool is_sealed;   /* no input but an executable has it, so no other program can link it */
};

/* An executable or a shared library: units that a linker chose. */
struct binary {
    char *path;
    bool is_executable;
    bool is_only_needed; /* a library that the user did not name */
    id_vec units;
    id_vec loads; /* of one that the user named: the binaries that it needs, in the dynamic linker's order */
};

struct unit_set {
    VEC(struct unit) units;
    VEC(GBytes *) files;
    VEC(struct binary) binaries;
    struct map by_checksum;
    input_gap_vec gaps;
    /* These are set only if a unit is stored. */
    char *root;
    folder_move_vec moves;
    GHashTable *stored_files;
};

/* Appends every unit of a .gim file, or reports what is wrong with it and appends none.
 * The file may be unlinked afterwards. Errors call it `shown_as`. */
bool unit_set_load(struct unit_set *set, const char *path, const char *shown_as);
/* The same for 8-aligned bytes, to which the set takes a reference. */
bool unit_set_add(struct unit_set *set, GBytes *bytes, const char *shown_as);
/* Appends those of a binary's units (a GBytes each) that the set lacks. Moves `linked`, if given, into the
 * set. */
bool unit_set_add_embedded(struct unit_set *set, GPtrArray *units, const char *shown_as,
                           struct binary *linked);
/* Drops the other units, from the binaries too. */
void unit_set_select(struct unit_set *set, const bool *is_kept);
void binary_free(struct binary *binary);
/* The same for part of a read-only mapping of a file, whose pages can be released. */
bool unit_set_add_mapped(struct unit_set *set, GBytes *bytes, const char *shown_as);
void unit_set_free(struct unit_set *set);
/* Returns a mapped unit's pages to the system; they come back when read. */
void unit_release_pages(const struct unit *unit);

/* NULL if every id and length is sound, else what is wrong. */
const char *unit_verify(const struct unit *unit);

struct op_info {
    const char *name, *spelling;
    enum gim_role role;
    enum gim_ref ref;
    uint32_t fewest, most;
};

extern const struct op_info op_table[GIM_OP_COUNT];

static inline uint32_t unit_count(const struct unit *unit, enum gim_table table)
{
    return table < GIM_CORE_TABLE_COUNT ? unit->header->counts[table]
                                        : unit->optional_counts[table - GIM_CORE_TABLE_COUNT];
}

static inline bool unit_holds(const struct unit *unit, enum gim_holding holding)
{
    return unit->holds & holding;
}

static inline const char *unit_string(const struct unit *unit, uint32_t id)
{
    return unit->strings + id;
}

static inline const char *unit_stage(const struct unit *unit)
{
    return unit->header->stage ? unit_string(unit, unit->header->stage) : GIM_FIRST_STAGE;
}

/* An absent operand, or one past the last, is node 0, whose operation is OP_NONE. */
static inline uint32_t node_operand_id(const struct unit *unit, const struct gim_node *node, uint32_t index)
{
    return index < node->operand_count ? unit->operands[node->first_operand + index] : 0;
}

static inline const struct gim_node *node_operand(const struct unit *unit, const struct gim_node *node,
                                                  uint32_t index)
{
    return &unit->nodes[node_operand_id(unit, node, index)];
}

/* The value of an INTEGER node; 0 for any other. */
static inline int64_t node_integer(const struct unit *unit, const struct gim_node *node)
{
    return node->op == OP_INTEGER ? unit->numbers[node->ref] : 0;
}

enum function_part { FUNCTION_PARAMETERS, FUNCTION_LOCALS, FUNCTION_STATEMENTS };
enum call_operand { CALL_RESULT, CALL_CALLEE, CALL_FIRST_ARGUMENT };

/* A LIST node; node 0, which has no operands, if the function has no body. */
static inline const struct gim_node *function_part(const struct unit *unit, uint32_t function,
                                                   enum function_part part)
{
    return node_operand(unit, &unit->nodes[unit->decls[function].value], part);
}

static inline const struct gim_node *call_argument(const struct unit *unit, const struct gim_node *call,
                                                   uint32_t index)
{
    return node_operand(unit, call, CALL_FIRST_ARGUMENT + index);
}

static inline uint32_t call_argument_count(const struct gim_node *call)
{
    return call->operand_count - CALL_FIRST_ARGUMENT;
}

/* The type behind typedefs and qualifiers. */
uint32_t type_resolved_id(const struct unit *unit, type_id type);

static inline const struct gim_type *type_resolved(const struct unit *unit, type_id type)
{
    return &unit->types[type_resolved_id(unit, type)];
}

/* The qualifier flags of all the aliases on the way to the resolved type. */
unsigned type_qualifiers(const struct unit *unit, type_id type);
/* The resolved type that a pointer or reference leads to; 0 for other types. */
uint32_t type_pointee(const struct unit *unit, type_id type);

/* Whether its overflow is defined although it is signed. Version 1 did not record -fwrapv. */
static inline bool type_may_wrap(const struct unit *unit, const struct gim_type *type)
{
    return type->flags & TYPE_WRAPS || unit->header->version == 1;
}

/* The decl whose address this is, through conversions and offsets; else 0. */
uint32_t node_addressed_decl(const struct unit *unit, const struct gim_node *node);
/* The function that a CALL names directly; else 0. */
uint32_t call_direct_callee(const struct unit *unit, const struct gim_node *call);

#endif
