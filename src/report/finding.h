/* What every analysis reports: findings, each with the path that leads to it. */
#ifndef GIMLET_REPORT_FINDING_H
#define GIMLET_REPORT_FINDING_H

#include "base/gap.h"
#include "base/json.h"
#include "base/location.h"
#include "base/vec.h"

/* The strings belong to the analysis. */
struct step {
    struct location location;
    const char *message;
};

typedef VEC(struct step) step_vec;

/* A graph for Graphviz, and the way of a token through it. */
struct picture {
    char *dot;    /* NULL if there is none */
    id_vec trail; /* the nodes that the token passes, which have the ids n0, n1, ... */
    id_vec stops; /* for each step of the path: the token's position in `trail` */
};

void picture_free(struct picture *picture);

enum suppression { NOT_SUPPRESSED, SUPPRESSED_BY_COMMENT, SUPPRESSED_BY_BASELINE };

/* What sets an exception off: see docs/triggers.md. The findings of `allocs` have none. */
enum trigger { TRIGGER_NONE, TRIGGER_INPUT, TRIGGER_INTERNAL };

/* NULL for none. */
const char *trigger_name(enum trigger trigger);

/* A statement through which a finding's exception leaves the function where it aborts. */
struct finding_exit {
    struct location boundary, location;
    const char *function;    /* of the boundary */
    const char *callee;      /* that the statement calls; NULL if it throws, or the call is indirect */
    const char *handler;     /* the narrowest type that takes what leaves; NULL if no handler can */
    const char *fingerprint; /* see fingerprint.h */
    enum trigger trigger;
    bool is_new; /* a baseline has the finding, but not this */
};

typedef VEC(struct finding_exit) finding_exit_vec;

struct finding {
    struct location location;
    const char *rule, *message;
    step_vec path;
    const struct picture *picture; /* the analysis's, or NULL */
    const char *function;          /* may be NULL if the path names it */
    const char *fingerprint;       /* see fingerprint.h */
    enum suppression suppression;
    enum trigger trigger;
    uint32_t lead_in; /* how many of the path's steps only lead up to it, and are no part of its identity */
    finding_exit_vec exits;           /* only an abort has any; sorted by boundary and place */
    const char *remedy;               /* what would prevent it; NULL if only its rule's page says */
    const char *prevention, *thrower; /* the part of it that needs no handler, and the function to change */
    const char *news;                 /* why a baseline that has it does not accept it, or NULL */
    const char *reproducer;           /* the path of a script that makes the program abort here, or NULL */
};

typedef VEC(struct finding) finding_vec;

/* What a report's findings lack. */
struct omissions {
    const string_vec *failed;      /* the inputs that gave no unit */
    input_gap_vec gaps;            /* their contents are borrowed */
    const struct sources *sources; /* tells which files are no longer fit to quote */
    finding_vec suppressed;
    const spent_budget_vec *budgets;
    const char *search; /* what a search for inputs came to, as a clause; NULL if there was none */
};

uint32_t suppressed_count(const struct omissions *omissions, enum suppression kind);
/* An object with the counts `comment` and `baseline`. */
json_t *suppressed_counts(const struct omissions *omissions);
/* The summary's clauses about them and about gaps, each from its semicolon on; nothing if there are none. */
void suppressed_print(const struct omissions *omissions, FILE *stream);

/* A section that says where precision was lost; nothing if none was. */
void budgets_print(const spent_budget_vec *budgets, FILE *stream);

/* An input has set it off, whatever the analysis thought. */
void finding_confirm(struct finding *finding, const char *reproducer);
uint32_t findings_count(const finding_vec *findings, enum trigger trigger);
uint32_t findings_count_confirmed(const finding_vec *findings);
void findings_sort(finding_vec *findings);
void findings_free(finding_vec *findings);

/* As a compiler would: the location and message, the source line, then the path. The internal ones come
 * last, and get only their first line unless `in_full`. */
void findings_print(const finding_vec *findings, const struct sources *sources, bool in_full, FILE *stream);
/* "FILE:LINE:COLUMN" */
void location_print(const struct location *location, FILE *stream);
/* Prints a user's text so that a terminal shows it as text. */
void text_print(const char *bytes, FILE *stream);

/* An object with the fields `file`, `line` and `column`, for the caller to add to. */
json_t *location_to_json(const struct location *location);

json_t *path_to_json(const step_vec *steps);

#define EXITS_KEY "exit_fingerprints"
/* Adds what a baseline compares besides the fingerprint: the trigger and the exits, if it has any. */
void finding_add_facts(const struct finding *finding, json_t *object);

/* Writes one object, an array element at a time, so that a large report is never whole in memory. */
struct json_report {
    FILE *stream;
    uint32_t elements;
};

/* Starts with `schema`, `incomplete` and `failed` (the inputs that gave no unit), `gaps`, `findings`,
 * `suppressed` and `budgets`. */
void json_report_begin(struct json_report *report, FILE *stream, const finding_vec *findings,
                       const struct omissions *omissions);
void json_report_array(struct json_report *report, const char *key);
/* Takes the element. */
void json_report_add(struct json_report *report, json_t *element);
void json_report_end(struct json_report *report);

#endif
