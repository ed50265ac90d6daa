/* Searches for inputs that abort a program, and gives the findings their reproducers: see docs/confirm.md. */
#ifndef GIMLET_CONFIRM_CONFIRM_H
#define GIMLET_CONFIRM_CONFIRM_H

#include "project/project.h"
#include "report/finding.h"
#include "report/search_hints.h"

#define RULE_UNPREDICTED_ABORT "unpredicted-abort"

/* A finding that a run could confirm. */
struct confirm_target {
    struct finding *finding;
    uint32_t end_line;       /* of its statement, as line tables have it */
    VEC(const char *) types; /* demangled; none if it aborts without an exception */
    bool takes_any_type;
    const char *callee; /* the library function that they come out of, demangled; or NULL */
};

typedef VEC(struct confirm_target) confirm_target_vec;

struct searched_program {
    struct location main;
    const char *binary; /* that the user built; NULL if gimlet is to build the units */
    VEC(const struct unit *) units;
    struct names files; /* the user's, that it is made of */
    struct search_hints hints;
};

struct confirmation {
    /* The caller sets these, and zeroes the rest. */
    uint32_t seconds;
    const char *folder; /* for reproducers and the corpus */
    const struct project_request *request;
    const struct names *files;  /* all the user's, as the findings spell them */
    string_vec libraries;       /* prebuilt ones to link */
    confirm_target_vec targets; /* the suppressed ones too, since their aborts are no surprise */
    VEC(struct searched_program) programs;

    finding_vec unpredicted; /* for the caller to take */
    uint32_t seconds_used;
    struct arena arena;
};

/* False, reported, unless the engine is installed and the sandbox works. */
bool confirm_is_possible(void);
/* Sets the `reproducer` of each target that it confirms, even if it then fails. */
bool confirm_findings(struct confirmation *confirmation);
void confirmation_free(struct confirmation *confirmation);

static inline bool target_is_open(const struct confirm_target *target)
{
    return target->finding->suppression == NOT_SUPPRESSED && !target->finding->reproducer;
}

#endif
