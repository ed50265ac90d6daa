/* The answers for all programs together. Code that several programs or template instances share appears
 * once, by its location. */
#ifndef GIMLET_THROWS_ANSWERS_H
#define GIMLET_THROWS_ANSWERS_H

#include "library/plain_names.h"
#include "report/finding.h"
#include "throws/explain/explain.h"

#define RULE_UNKNOWN_CALL "unknown-call"

/* What becomes of an unknown function's exception that would abort. */
enum unknown_policy { UNKNOWN_REPORTED, UNKNOWN_QUIET, UNKNOWN_THROWS };

struct throws_options {
    bool reports[CAUSE_COUNT];
    enum unknown_policy unknown;
    const string_vec *libraries; /* prebuilt ones whose exports are to be listed, or NULL */
    bool lists_all_exports;      /* those too that are no part of the interface */
    bool draws_paths;
    bool reports_aborting_handlers; /* the internal ones too */
    struct explained_line explained;
};

struct termination {
    struct location location;
    const char *rule;
};

struct throw_answer {
    struct location location;
    uint32_t end_line;
    uint32_t found_as; /* its index before sorting */
    const char *function, *type;
    const char *callee; /* the library function that it comes out of, or NULL */
    enum exception_cause cause;
    bool is_reachable;
    id_vec handlers; /* catch answers */
    VEC(struct termination) terminations;
};

struct catch_answer {
    struct location location;
    uint32_t end_line;
    uint32_t found_as; /* its index before sorting */
    const char *function, *type;
    bool is_users, is_reachable;
    bool is_entered; /* by anything, an unknown exception included */
    id_vec throws;   /* throw answers */
};

struct export_answer {
    struct location location;
    const char *function;
    bool may_throw_unknown;
    const char *symbol;
    definition_id definition; /* unless it is machine code */
    /* These three are set only for machine code, whose places have no line. */
    bool has_model;
    id_vec direct;              /* those of its throws that need no indirect call */
    VEC(const char *) modelled; /* the types that its model names */
    id_vec throws;
};

/* A function that has neither body nor model, or a statement that the exporter could not express. */
struct gap {
    struct location location;
    const char *what;
    bool is_users;
};

typedef VEC(struct gap) gap_vec;

/* The finding for one location and rule: its shortest path, among those that the input decides if there are
 * any, and every type that takes it. */
struct abort_answer {
    uint32_t throw;
    const char *rule, *ending;
    const char *claim; /* in place of the ending, if no exception is needed */
    step_vec path;
    struct picture picture;
    id_vec types; /* throw answers at that location */
    enum trigger trigger;
    uint32_t lead_in; /* as in a finding */
    finding_exit_vec exits;
    text_vec checks; /* that would prevent it, unless one of its types `is_unchecked` */
    bool is_unchecked;
    const char *alternative;
    /* Until the path has its lead-in, which is made while its net lasts. */
    bool has_lead_in;
    struct input_origin origin;
    step_vec inside; /* the true throw, if it is in a library */
    id_vec events;   /* the throw, then the user's calls that it leaves */
};

/* A statement through which exceptions leave a boundary. */
struct boundary_exit {
    struct location location;
    const char *callee; /* as in a finding's exit */
    uint32_t finding_count;
    bool is_new;
};

/* A function where exceptions abort, under one rule. */
struct boundary {
    struct location location;
    const char *function, *rule, *remedy;
    enum trigger trigger;
    uint32_t confirmed; /* how many of its findings have a reproducer */
    VEC(struct boundary_exit) exits;
    id_vec findings;
};

struct guard_answer {
    struct location location, check_location;
    const char *type, *check;
    bool is_partial; /* other calls do lead to the throw */
};

struct read_library {
    const char *path, *fault;
    uint32_t functions;
    bool is_runtime;
};

struct throws_answers {
    struct linkage *linkage;
    struct monitor *monitor;
    struct library *library;
    struct throws_options options;
    finding_vec findings;
    VEC(struct throw_answer) throws;
    VEC(struct catch_answer) catches;
    VEC(struct export_answer) exports;
    VEC(struct abort_answer) aborts;
    VEC(struct guard_answer) guards;
    VEC(struct boundary) boundaries; /* worst first; see boundaries_group */
    gap_vec unknown, opaque;
    finding_vec unknown_calls; /* until they are among the findings */
    VEC(struct read_library) libraries;
    uint32_t program_count;
    uint32_t unlisted_exports; /* see interface.h */
    explanation_vec explanations;

    struct plain_names plain_names;
    struct names texts;
    struct map throw_ids, catch_ids, export_ids, abort_ids, gap_ids, guard_ids, pairs, symbol_names,
        unknown_call_ids, exit_ids, plain_texts;
    struct multimap handler_types; /* for a type's name: the names of those that catch it, narrowest first */
};

/* Builds and solves each program's net. False, with the error reported, if a library to list is unreadable.
 */
bool throws_analyse(struct throws_answers *answers, const struct program_set *programs,
                    struct monitor *monitor, struct semantics *semantics, struct throws_options options);
/* Groups the findings that are left after suppression and confirmation. */
void boundaries_group(struct throws_answers *answers);
/* Takes the noise out of the names in every sentence, and on request in the tables. Whatever hashes or
 * compares names must come before this. */
void answers_make_plain(struct throws_answers *answers, finding_vec *suppressed, bool with_tables);
void throws_answers_free(struct throws_answers *answers);

enum throws_detail { WITH_MAP = 1, WITH_GUARDS = 2 };

void throws_print_text(const struct throws_answers *answers, unsigned details,
                       const struct omissions *omissions, FILE *stream);
void throws_print_json(const struct throws_answers *answers, const struct program_set *programs,
                       const struct omissions *omissions, FILE *stream);
json_t *libraries_to_json(const struct throws_answers *answers);
/* A new string, or NULL with the error reported. */
char *throws_html(const struct throws_answers *answers, const struct omissions *omissions);

/* "'T' cannot be thrown", and the step that says why. The caller frees each text. */
char *guard_claim(const struct guard_answer *guard);
char *guard_reason(const struct guard_answer *guard);

/* For trace.c. Each of the `_at` functions finds or adds an answer. */
const char *answers_text(struct throws_answers *answers, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *answers_symbol(struct throws_answers *answers, symbol_id symbol);
const char *answers_function(struct throws_answers *answers, definition_id definition);
uint32_t answers_throw_at(struct throws_answers *answers, const struct exception_net *net,
                          const struct event *event, const char *type, enum exception_cause cause);
uint32_t answers_prebuilt_throw(struct throws_answers *answers, struct location library, const char *function,
                                const char *type, enum exception_cause cause);
uint32_t answers_catch_at(struct throws_answers *answers, const struct exception_net *net,
                          const struct event *event);
uint32_t answers_export_at(struct throws_answers *answers, const struct exception_net *net,
                           const struct event *event);
struct abort_answer *answers_abort_at(struct throws_answers *answers, uint32_t throw, const char *rule);

void abort_add_exit(struct throws_answers *answers, uint32_t abort, struct finding_exit exit);
void finding_take_exits(struct throws_answers *answers, struct abort_answer *abort, struct finding *finding);

bool list_prebuilt_exports(struct throws_answers *answers, struct semantics *semantics);

struct solution;
/* Follows each outcome back to its throws. */
void trace_outcomes(struct throws_answers *answers, struct exception_net *net,
                    const struct solution *solution);
/* Notes what is on the line that is to be explained but that no exception meets. */
void explain_the_rest(struct throws_answers *answers);
/* Makes the findings, and puts everything in the order of its location. */
void answers_finish(struct throws_answers *answers);

#endif
