/* What the parts of the summariser share. Each function's escapes flow to its callers until none is new. Code
 * is read as it becomes reachable, so a handler counts only once an exception arrives there. */
#ifndef GIMLET_LIBRARY_MACHINE_SOLVER_H
#define GIMLET_LIBRARY_MACHINE_SOLVER_H

#include "library/machine/summaries.h"

/* An escape, and the first callee's escape that led to it; that callee is NO_ID if it arose here. */
struct held_escape {
    uint32_t escape;
    summary_id callee;
    uint32_t index;
};

/* A call in a summarised function. A junction has no code, and its call is NO_ID. */
struct machine_site {
    summary_id function;
    uint32_t call;
};

struct machine_caller {
    struct machine_site site;
    uint8_t fate;          /* of what leaves the callee, if that is not to go on from the call */
    bool passes_arguments; /* the callee has the call's registers */
};

/* A function, or a junction that stands for all the targets of some indirect calls. */
struct summarised {
    struct prebuilt_place place;
    const char *symbol;
    const struct machine_code *code;
    bool *is_live; /* by part */
    bool has_targets;
    VEC(struct held_escape) escapes;
    VEC(struct machine_caller) callers;
};

struct waiting_escape {
    uint32_t call;
    struct held_escape held;
};

/* The types of the handlers that an escape has passed. List 0 is empty. */
struct exception_list {
    uint32_t type, rest, length;
};

/* What a handler has caught, and the escapes in it that stand for that. */
struct machine_handler {
    VEC(struct held_escape) caught;
    VEC(struct waiting_escape) waiting;
};

struct junction {
    summary_id summary;
    uint32_t file;  /* that makes the call; NO_ID for the program */
    uint32_t slot;  /* a number, ANY_SLOT, POINTER_CALL or INVOKER_CALL */
    uint32_t class; /* an exception type that the object derives from, or ANY_TYPE */
    uint32_t role;  /* that one of the object's classes has, or NO_ID */
    uint32_t unset; /* how many of the argument registers, from the last, the call leaves without a value */
    bool is_member; /* it is through a pointer to a member */
};

enum { POINTER_CALL = NO_ID - 1, INVOKER_CALL = NO_ID - 2 /* of a std::function */ };

/* What the libraries' code can make the target of an indirect call. */
struct machine_target {
    struct prebuilt_place place;
    enum { TARGET_FUNCTION, TARGET_INVOKER, TARGET_ARRAY, TARGET_MADE_TABLE, TARGET_ANY_TABLE } kind;
    uint32_t slot_count;
    uint32_t class; /* of a vtable; ANY_TYPE without RTTI */
};

struct machine_summaries {
    struct prebuilt_files *files;
    struct library *library;
    struct exception_types *types;
    struct machine_client client;

    VEC(struct summarised) functions;
    struct map function_ids, links, held, handler_ids, caught;
    VEC(struct machine_handler) handlers;
    VEC(struct machine_site) unread; /* functions and their parts */
    VEC(struct machine_site) unsent; /* functions and the indexes of their escapes */
    uint32_t sent;

    VEC(struct escape) escapes;
    struct map escape_ids, wanted_callbacks;
    VEC(struct exception_list) lists;
    struct map list_ids;
    VEC(const struct model_clause *) clauses;
    struct map clause_ids;

    VEC(struct junction) junctions;
    VEC(struct machine_target) targets, awaiting;
    id_vec caught_classes; /* those with ROLE_CAUGHT_ONLY that have a handler */
    struct map junction_ids, taken, used_parts, whole_parts, masking_files, type_ids, mangled_types;
    struct map callee_ids, searched_parts, quiet_files, linked_parts, handed;
    VEC(struct machine_callee) callees;
    struct names mangled;
    summary_id start;
    id_vec named;
};

/* What an address in a part means as a callee. At most one of these holds. */
struct machine_callee {
    const char *symbol; /* may be NULL in any case */
    const struct model *model;
    symbol_id programs;
    summary_id summary;
};

/* From here up, `handled` is no type but an escape. */
#define FIRST_HANDLED_ESCAPE (UINT32_C(1) << 31)

static inline bool handles_escape(const struct escape *escape)
{
    return escape->handled != NO_ID && escape->handled >= FIRST_HANDLED_ESCAPE;
}

static inline uint64_t place_key(struct prebuilt_place place)
{
    return (uint64_t)place.part->id << 47 ^ place.address;
}

static inline struct prebuilt_file *file_of_part(const struct machine_summaries *summaries,
                                                 const struct prebuilt_part *part)
{
    return summaries->files->files.items[part->file];
}

/* NULL at a junction. */
static inline const struct code_call *call_at(const struct machine_summaries *summaries,
                                              struct machine_site site)
{
    return site.call == NO_ID ? NULL
                              : &summaries->functions.items[site.function].code->calls.items[site.call];
}

/* solve.c */
summary_id add_summary(struct machine_summaries *summaries, struct prebuilt_place place, const char *symbol);
void add_caller(struct machine_summaries *summaries, summary_id callee, struct machine_caller caller);
struct escape escape_of(enum escape_source source, uint32_t subject);
/* An escape arises at a call, and meets that call's handlers. */
void raise_escape(struct machine_summaries *summaries, struct machine_site site, struct escape escape);

/* calls.c */
void read_machine_call(struct machine_summaries *summaries, struct machine_site site);
/* Whether nothing can throw below any of its functions, which need not be read then. */
bool is_surely_harmless(struct machine_summaries *summaries, struct prebuilt_part *part);
bool is_programs_function(const struct machine_summaries *summaries, const char *name);
/* Follows an import to its definition, if that is in a library. */
struct prebuilt_place defined_place(struct machine_summaries *summaries, struct prebuilt_place place);
void call_address(struct machine_summaries *summaries, struct machine_caller caller,
                  struct prebuilt_place place);

/* dispatch.c */
summary_id junction_for(struct machine_summaries *summaries, struct junction wanted);
void note_caught_class(struct machine_summaries *summaries, uint32_t class);
/* Those that a function takes. */
void take_addresses(struct machine_summaries *summaries, struct prebuilt_part *part,
                    const address_vec *addresses);
void take_address(struct machine_summaries *summaries, struct prebuilt_place place);

/* types.c: the type that a type_info describes; ANY_TYPE if it cannot be read. */
uint32_t machine_type(struct machine_summaries *summaries, struct prebuilt_place type_info);
/* Whether a class or one of its bases is `base`, or has the role. */
bool machine_class_fits(struct machine_summaries *summaries, uint32_t class, uint32_t base, uint32_t role);
/* NULL unless it was read from a type_info. */
const char *machine_type_symbol(const struct machine_summaries *summaries, uint32_t type);

#endif
