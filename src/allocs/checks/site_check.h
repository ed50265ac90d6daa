/* The checks that read the code around a site, rather than its type. */
#ifndef GIMLET_ALLOCS_CHECKS_SITE_CHECK_H
#define GIMLET_ALLOCS_CHECKS_SITE_CHECK_H

#include "allocs/analysis.h"
#include "allocs/checks/exact_sum.h"

struct site_check {
    struct allocs_analysis *analysis;
    const struct allocs_call *call;
    const struct allocator *allocator;
    const struct allocation_site *site;
    struct exact_reader reader;
    id_vec mentions; /* the later statements that may write to the block or pass it on */
};

#define CHECK_TEXT(check, ...) arena_printf(&(check)->analysis->code.arena, __VA_ARGS__)

struct step step_at(const struct code *code, const struct function *function, position_id position,
                    const char *text);
/* A finding at the site, whose path is the two steps. */
void report_site(struct site_check *check, const char *rule, const char *message, struct step first,
                 struct step second);

/* strings.c, overflow.c and release.c. The first two say whether they reported. */
bool check_string_room(struct site_check *check);
bool check_product(struct site_check *check);
void check_release(struct site_check *check);

#endif
