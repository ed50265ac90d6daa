/* `--profile`: the bytes of a heaptrack recording, by type. */
#ifndef GIMLET_ALLOCS_PROFILE_PROFILE_H
#define GIMLET_ALLOCS_PROFILE_PROFILE_H

#include "allocs/profile/claim.h"
#include "allocs/profile/recording.h"
#include "report/html_findings.h"

enum { PROFILE_SHOWN_FRAMES = 4 };

struct profile_row {
    struct heap_cost cost;
    const char *type; /* NULL for the rest */
    bool is_pool;
    VEC(struct location) sites;
};

struct untyped_stack {
    struct heap_cost cost;
    const char *reason;
    const struct recorded_frame *frames[PROFILE_SHOWN_FRAMES]; /* the innermost first */
    uint32_t frame_count, order;
};

struct size_contradiction {
    const struct site_claim *claim;
    uint64_t size; /* the first that was recorded */
    uint64_t allocations;
    const char *message;
};

/* It borrows from the recording and the analysis. The largest rows and stacks come first. */
struct heap_profile {
    VEC(struct profile_row) rows;
    VEC(struct untyped_stack) untyped;
    VEC(struct size_contradiction) contradictions;
    struct heap_cost total, typed, outside; /* `outside`: from stacks with no frame of the program's */
    struct names types;
    struct arena arena;
};

/* False with the error reported; the profile is to be freed either way. */
bool heap_profile_make(struct heap_profile *profile, struct allocs_analysis *analysis,
                       const struct recording *recording);
void heap_profile_free(struct heap_profile *profile);

/* print.c */
void heap_profile_print_text(const struct heap_profile *profile, FILE *stream);
void heap_profile_print_json(const struct heap_profile *profile, struct json_report *report);

void heap_profile_add_html(const struct heap_profile *profile, struct html_report *report);

#endif
