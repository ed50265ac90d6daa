/* `gimlet allocs`: every allocation site with its type, and the sizes that disagree with their use. */
#ifndef GIMLET_ALLOCS_ANALYSIS_H
#define GIMLET_ALLOCS_ANALYSIS_H

#include "allocs/uses/uses.h"
#include "report/finding.h"

enum shape { SHAPE_UNKNOWN, SHAPE_OBJECT, SHAPE_ARRAY, SHAPE_TRAILING, SHAPE_COMPOSITE };
enum { SHAPE_COUNT = SHAPE_COMPOSITE + 1 };

extern const char *const shape_names[SHAPE_COUNT];
extern const char *const tag_names[];

struct allocation_site {
    struct location location;
    uint32_t ordinal; /* among its function's, since a macro can put several at one location */
    const char *function, *allocator;
    enum size_tag tag;
    enum shape shape;
    const char *type, *spelling; /* NULL for SHAPE_UNKNOWN */
    const char *evidence;
    const char *parts[LIMIT_SIZE_TERMS]; /* of a composite */
    uint32_t part_count;
};

struct wrapper {
    struct location location;
    const char *function, *size, *wraps;
};

struct suspect {
    struct location location;
    const char *function, *reason;
    const char *declaration; /* the line that would make it an allocator */
    uint32_t calls;          /* that pass it a size */
};

#define WRAPS_A_POOL "a pool"

/* Where an allocator's blocks lie, or which blocks a function releases. */
struct handover {
    enum { HANDOVER_UNKNOWN, HANDOVER_HEAP, HANDOVER_STACK, HANDOVER_POOL } kind;
    int64_t offset;      /* that it adds to the pointer */
    bool is_conditional; /* a release depends on more than a test for null */
};

struct allocs_analysis {
    struct code code;
    struct evaluator evaluator;
    struct monitor *monitor;
    struct map handover_ids;
    VEC(struct handover) handovers;

    struct map declared;                 /* symbols to `bases` */
    VEC(const struct allocator *) bases; /* NULL for a function that is none */

    VEC(struct site_claim) claims;      /* one for each site, in no order */
    const struct heap_profile *profile; /* for the reports to show, or NULL */

    finding_vec findings;
    VEC(struct allocation_site) sites;
    VEC(struct wrapper) wrappers;
    VEC(struct suspect) suspects;
};

void allocs_analyse(struct allocs_analysis *analysis, struct monitor *monitor,
                    const struct program_set *programs, struct library *library);
void allocs_analysis_free(struct allocs_analysis *analysis);

void allocs_print_text(const struct allocs_analysis *analysis, bool with_sites,
                       const struct omissions *omissions, FILE *stream);
void allocs_print_json(const struct allocs_analysis *analysis, const struct omissions *omissions,
                       FILE *stream);
/* A new string, or NULL with the error reported. */
char *allocs_html(const struct allocs_analysis *analysis, const struct omissions *omissions);

/* wrappers.c */
void find_wrappers(struct allocs_analysis *analysis);
/* What a call allocates with, or NULL; `name` gets that function's name. */
const struct allocator *call_allocator(struct allocs_analysis *analysis, const struct allocs_call *call,
                                       const char **name);
/* The budgets that ran out while the allocator of a call was summarised. */
budget_set allocator_spent(const struct code *code, const struct allocs_call *call,
                           const struct allocator *allocator);
/* Whether a function is an allocator itself, so that the blocks which it hands back are not sites. */
bool is_allocator(struct allocs_analysis *analysis, const struct function *function);

/* Whether the site of a block is not the call that made it, but each call of that call's function. */
bool is_callers_block(struct allocs_analysis *analysis, const struct allocs_call *call,
                      const struct allocator *allocator, const struct block_uses *uses);
/* suspects.c: after the sites, whose sizes it must not affect. */
void find_suspects(struct allocs_analysis *analysis);

/* A size's terms, by unit. */
struct site_part {
    c_type_id type;
    const char *spelling;
    int64_t count; /* of its constant terms */
    bool varies, is_offset;
};

/* What is known of one site. */
struct evidence {
    const struct allocs_call *call;
    const struct allocator *allocator;
    struct size size;
    bool is_in_doubt; /* a budget may have hidden the size's type or scale */
    struct block_uses uses;
    struct site_part parts[LIMIT_SIZE_TERMS];
    uint32_t part_count;
    struct site_part bytes;       /* the terms without a unit */
    const struct use *use;        /* the one that counts, or NULL */
    const struct site_part *head; /* the part that the block starts with, or NULL */
};

/* shape.c: fills in the parts, use and head, and then the site. */
void judge_shape(struct allocs_analysis *analysis, struct evidence *evidence, struct allocation_site *site);
/* Whether a block that was sized for one type may be used as another. */
bool types_agree(struct c_types *types, c_type_id sized, c_type_id used);
/* Whether the block is first given a byte type, and only later looked at in wider numbers. */
bool is_viewed_as_words(struct c_types *types, const struct evidence *evidence);
/* mismatch.c */
void judge_size(struct allocs_analysis *analysis, const struct evidence *evidence,
                const struct allocation_site *site);

/* profile/claim.c */
void claim_site(struct allocs_analysis *analysis, const struct evidence *evidence,
                const struct allocation_site *site);

/* site_check.c: text that is written to the block, products in its size, and its release. */
void judge_surroundings(struct allocs_analysis *analysis, const struct evidence *evidence,
                        const struct allocation_site *site, bool is_size_open);

/* dump.c: for `--dump`. */
void dump_site(const struct allocs_analysis *analysis, const struct evidence *evidence,
               const struct allocation_site *site);
void dump_wrapper(const struct allocs_analysis *analysis, const struct function *function,
                  const struct wrapper *wrapper);

#endif
