/* `--explain FILE:LINE`: what reaches or leaves the throw, handler or function on one line, and by which
 * path. */
#ifndef GIMLET_THROWS_EXPLAIN_EXPLAIN_H
#define GIMLET_THROWS_EXPLAIN_EXPLAIN_H

#include "report/finding.h"
#include "throws/build/exception_net.h"

struct explained_line {
    const char *file; /* NULL if nothing is to be explained */
    uint32_t line;
};

/* In order of precedence: a function is explained only if its line has no throw or handler. */
enum explanation_kind { EXPLAINS_THROW, EXPLAINS_CATCH, EXPLAINS_FUNCTION };

struct explanation {
    enum explanation_kind kind;
    struct location location; /* of the throw */
    const char *message;
    step_vec path;
    step_vec unproved; /* the conditions that would have ruled the throw out */
};

typedef VEC(struct explanation) explanation_vec;

/* `text` is FILE:LINE, and is cut at the colon. */
bool explained_line_parse(struct explained_line *line, const char *option, char *text);
/* The file may be given by the end of its path. */
bool is_explained(const struct explained_line *line, const struct location *location);
/* Whether a function is declared, or has a statement, on the line. */
bool is_explained_function(const struct explained_line *line, struct linkage *linkage,
                           definition_id definition);

/* Takes the steps. Of explanations that say the same, the one with the shortest path stays. */
void explanations_add(explanation_vec *explanations, struct explanation explanation);
void explanations_finish(explanation_vec *explanations);
void explanations_free(explanation_vec *explanations);
void explanations_print(const explanation_vec *explanations, FILE *stream);
void explanations_add_json(const explanation_vec *explanations, struct json_report *report);

#endif
