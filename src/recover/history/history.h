/* The routines of one source file, as they are recovered at one stage after another. */
#ifndef GIMLET_RECOVER_HISTORY_HISTORY_H
#define GIMLET_RECOVER_HISTORY_HISTORY_H

#include "base/arena.h"
#include "base/names.h"
#include "recover/recover.h"

struct history_step {
    const char *pass;
    const char *text;    /* NULL if it was refused, or is gone */
    const char *refusal; /* or NULL */
    const char *edits;   /* from the last text before it: see text_edits */
    id_vec lines;        /* the original line of each line of `text`, or 0 */
    VEC(const char *) remarks;
    bool has_changed; /* else it only has remarks */
};

struct routine_history {
    const char *name;
    uint32_t line;
    VEC(struct history_step) steps;
    const char *last_text, *last_printed; /* with stable names, and as it was recovered */
    uint64_t last_shape;
    uint32_t last_stage;
};

struct history {
    struct arena arena;
    struct names symbols;
    VEC(struct routine_history) routines; /* by symbol */
    uint32_t stages;
    bool has_failed; /* and that was reported */
};

/* The unit must outlive the history. */
void history_add(struct history *history, const struct unit *unit, struct recover_options options,
                 bool (*recover)(const struct unit *, const struct recover_options *, GString *));
void history_free(struct history *history);

/* text_diff.c. Both give a new string, or NULL with the error reported. */
/* A character for each line: `=` for one in both texts, `-` for an old one and `+` for a new one. */
char *text_edits(const char *old, const char *new);
char *text_unified_diff(const char *old, const char *new, const char *old_label, const char *new_label);

/* stable_names.c: `new`, with its numbered temporaries named as in the matching statements of `old`.
 * `own_names` has the program's names, in lower case. Returns as text_edits does. */
char *text_with_stable_names(const char *old, const char *new, GHashTable *own_names);

#endif
