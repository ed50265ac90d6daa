/* What the parts of `gimlet recover` share. */
#ifndef GIMLET_CLI_RECOVER_H
#define GIMLET_CLI_RECOVER_H

#include "cli/options.h"
#include "recover/recover.h"

struct target {
    const char *name, *suffix;
    enum gim_language language;
    bool is_free_form;
    const char *comment_start, *comment_end;
    bool (*recover)(const struct unit *, const struct recover_options *, GString *);
};

struct recover_command {
    char *language, *dump, *input;
    char *compared[2], *both_compared; /* the passes of --diff */
    gboolean is_strict, with_lines, lists_passes, verifies;
    int time_limit; /* in seconds */
};

struct recovered {
    const struct unit *unit;
    const struct target *target;
    GString *source;
    bool is_whole;
};

typedef VEC(struct recovered) recovered_vec;

/* recover_targets.c */
const struct target *target_named(const char *name);
/* The language to write a unit in; NULL, with the error reported, if there is none. */
const struct target *target_for(const struct recover_command *command, const struct unit *unit);
struct recover_options target_options(const struct recover_command *command, const struct target *target);
/* The path by which we reach the unit's source. The caller frees it. */
char *recover_source_path(const struct unit *unit);

/* recover_files.c */
enum exit_status recover_to_files(const struct recover_command *command, const struct options *options,
                                  const struct project *project);

/* recover_signature.c */
/* Reports if the path is a file beside an input that gimlet did not write. Else signs the source, if the path
 * is beside an input, so that the next run knows it. */
bool recover_claim(const char *path, const struct recovered *result);

/* recover_passes.c: --passes, --diff and the timeline. */
enum exit_status recover_passes(const struct recover_command *command, const struct options *options,
                                const struct project *project);

/* recover_verify.c */
enum exit_status recover_verify(const struct recover_command *command, const struct options *options,
                                const recovered_vec *results);

#endif
