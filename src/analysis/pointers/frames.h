/* What the parts of the points-to analysis share. */
#ifndef GIMLET_ANALYSIS_POINTERS_FRAMES_H
#define GIMLET_ANALYSIS_POINTERS_FRAMES_H

#include "analysis/access.h"
#include "analysis/pointers/pointers.h"
#include "analysis/pointers/sets.h"

struct pointer_frame {
    definition_id definition;
    frame_id parent; /* NO_ID for the one that callers share */
    set_id result;   /* the pointer that is returned, or where an aggregate is returned to */
    uint32_t first_site, site_count;
    frame_id entry;  /* of a copy in a library: the one that the user's code called */
    uint32_t copied; /* of that one: the statements copied for it */
    uint8_t users_depth;
    int operation; /* what std::function asks of its manager; else negative */
    bool is_users;
    bool is_open;        /* may be called with anything */
    bool is_base_part;   /* constructs a base class of the object */
    bool is_overwritten; /* what it constructs is assigned to at once, as in `table[key] = f` */
    uint64_t signature;
};

enum pointer_question { ASKS_NOTHING, ASKS_STORE, ASKS_LOAD, ASKS_MASK, ASKS_EMPTY };

/* A pointer, or the address of an aggregate that is passed by value. */
struct operand {
    set_id set;
    bool is_aggregate;
};

struct pointer_site {
    frame_id frame;
    uint32_t position;
    const struct gim_node *call;
    uint32_t first_argument, argument_count;
    struct operand result;
    uint32_t candidates; /* the target set of an indirect call; else NO_ID */
    uint32_t slot;       /* of a virtual call */
    call_target_vec targets;
    bool has_targets, is_unknown;
    bool is_resumption; /* of a coroutine */
    uint8_t question;   /* enum pointer_question */
    set_id subject;     /* what the question is about */
};

/* A virtual call, and one place that its object may be in. */
struct dispatch {
    uint32_t site;
    pointee_id pointee;
    set_id vtables;
};

enum notice {
    NOTICE_CALLEE,
    NOTICE_RECEIVER,
    NOTICE_VTABLE,
    NOTICE_MASK,
    NOTICE_NULL,
    NOTICE_MOVED,
    NOTICE_BUFFER
};

/* Streams or buffers that are made as files with these uses, or are given one of `buffers`. */
struct file_source {
    set_id streams, buffers;
    uint32_t uses;
};

struct file_question {
    set_id buffers;
    uint32_t uses;
};

/* A mask passes between streams, or one stream flushes another. */
struct mask_flow {
    set_id from, to;
    bool is_tie;
};

struct file_facts {
    VEC(struct mask_flow) mask_flows;
    VEC(struct file_source) sources;
    VEC(struct file_question) questions;
    struct map questions_by_site, uses_by_object;
    uint32_t stray_uses; /* of whatever has escaped */
    bool has_standard_files, is_all_unbuffered;
    bool has_foreign_streams; /* code out of view may hand one over */
};

/* A budget ran out, which widened a set, or let an object escape, or both. */
struct pointer_loss {
    frame_id frame;
    set_id set;         /* or SET_NOTHING */
    pointee_id escaped; /* or ANYWHERE */
};

/* A call that was too deep to get a copy of its callee. */
struct shared_call {
    uint32_t site;
    definition_id callee;
};

struct points_to {
    struct reach *reach;
    const struct program *program;
    const struct linkage *linkage;
    struct monitor *monitor;
    struct library *library;
    struct carriers *carriers;

    struct pointer_sets sets;
    VEC(struct pointer_frame) frames;
    VEC(struct pointer_site) sites;
    VEC(struct operand) arguments;
    VEC(struct dispatch) dispatches;
    id_vec unread, unread_globals;
    struct map shared_frames, object_frames, variables, globals, opened_sets;
    struct map empty_classes; /* std::function types of which some object may have no target */
    set_id no_target;
    struct file_facts files;
    VEC(struct pointer_loss) losses;
    VEC(struct shared_call) shared_calls;
    uint32_t copied_statements;
    bool has_stopped_copying, has_stray_mask, has_stray_tie;
};

/* Reads one frame's code, or one global's initialiser. */
struct cell_reader {
    struct points_to *analysis;
    struct pointer_sets *sets;
    const struct unit *unit;
    unit_id unit_index;
    frame_id frame;
    bool is_users;
    struct map assignments;    /* temporaries to their values' nodes */
    struct map chosen_offsets; /* whether the variable of a `?:` counts whole items */
};

static inline unit_id frame_unit(const struct points_to *analysis, frame_id frame)
{
    return analysis->linkage->definitions.items[analysis->frames.items[frame].definition].unit;
}

static inline struct operand site_argument(const struct points_to *analysis, const struct pointer_site *site,
                                           uint32_t index)
{
    return index < site->argument_count ? analysis->arguments.items[site->first_argument + index]
                                        : (struct operand){SET_NOTHING, false};
}

/* values.c */
struct cell_reader reader_of(struct points_to *analysis, frame_id frame);
void read_frame(struct points_to *analysis, frame_id frame);
void read_global(struct points_to *analysis, symbol_id symbol);
struct operand read_operand(struct cell_reader *reader, const struct gim_node *node);
/* Where a call's result goes. */
struct operand read_result(struct cell_reader *reader, const struct gim_node *node);
/* Assigns to a parameter of the reader's frame. */
void write_parameter(struct cell_reader *reader, const struct gim_node *parameter, struct operand value);
/* Copies the pointers in an object from one address to another. */
void copy_object(struct cell_reader *reader, type_id type, set_id from, set_id to);

/* arithmetic.c */
/* Negative unless the node is a literal. */
static inline int64_t known_index(const struct unit *unit, const struct gim_node *node)
{
    return node->op == OP_INTEGER ? node_integer(unit, node) : -1;
}

/* The same offsets as `set`, in one item of an array of that type, or in any item of any array. */
set_id select_item(struct cell_reader *reader, set_id set, type_id array, int64_t index);
set_id any_item(struct cell_reader *reader, set_id set);
/* `base` is the value of the sum's first operand. */
set_id pointer_sum(struct cell_reader *reader, const struct gim_node *node, set_id base);
/* For each assignment and call, in order. */
void note_offset(struct cell_reader *reader, const struct gim_node *target, const struct gim_node *value);

/* calls.c */
void frame_spend(struct points_to *analysis, frame_id id, enum budget budget);
void read_call(struct cell_reader *reader, uint32_t position, const struct gim_node *call);
void call_symbol(struct points_to *analysis, uint32_t site_id, symbol_id symbol, set_id object);
void call_virtual(struct points_to *analysis, uint32_t site, set_id object, uint32_t slot);
void open_function(struct points_to *analysis, definition_id definition);
void open_symbol(void *context, symbol_id symbol);
void notice(void *context, struct pointer_rule rule, pointee_id pointee);
/* The arguments escape, and the result is unknown. */
void lose_call(struct points_to *analysis, uint32_t site_id);
void lose_result(struct points_to *analysis, uint32_t site_id);

/* library.c */
void read_bodiless_call(struct cell_reader *reader, uint32_t site_id, decl_id callee);
void read_std_function_call(struct cell_reader *reader, uint32_t site_id, decl_id callee);
void read_subscript(struct cell_reader *reader, uint32_t site_id, decl_id callee);
void empty_std_function(struct points_to *analysis, uint32_t site);
void move_std_function(struct points_to *analysis, uint32_t site_id, pointee_id pointee);
/* The constant _Manager_operation that a call passes; else negative. */
int manager_operation(const struct points_to *analysis, const struct pointer_site *site);
/* A call to library code whose types carry nothing. */
void read_plain_call(struct cell_reader *reader, uint32_t site_id);
/* A new set of the streams that a call's arguments point to. */
set_id stream_arguments(struct cell_reader *reader, const struct pointer_site *site);

/* files.c */
/* Or an iterator over one. */
bool is_stream_buffer(const struct cell_reader *reader, type_id type);
void read_file_clause(struct cell_reader *reader, uint32_t site_id, const struct model_clause *clause);
/* A stream is given it. */
void keep_buffer(struct points_to *analysis, pointee_id pointee);
/* Once the sets are solved. */
bool may_be_masked(const struct points_to *analysis, const id_vec *pointees, bool counts_ties);
void spread_masks(struct points_to *analysis);
void note_custom_buffer(struct cell_reader *reader, const struct pointer_site *site, decl_id callee);
void find_files(struct points_to *analysis);
/* The uses in which a site's buffers differ from an unknown one. */
uint32_t site_file_answer(const struct points_to *analysis, const struct pointer_site *site);
bool may_be_file(const struct points_to *analysis, struct file_question question);
void file_facts_free(struct file_facts *files);

/* answers.c */
/* NULL if the frame is NO_ID. */
const struct pointer_site *site_at(const struct points_to *analysis, struct frame_point point);
void sign_frames(struct points_to *analysis);

/* losses.c */
void note_full_set(void *context, set_id set, pointee_id pointee, enum budget budget);
/* Once the sets are solved and the files found. */
void report_losses(struct points_to *analysis);

/* dump.c */
void dump_frames(const struct points_to *analysis);

#endif
