/* The list of things to load, checked before any compiler runs. */
#ifndef GIMLET_PROJECT_COMMANDS_INPUTS_H
#define GIMLET_PROJECT_COMMANDS_INPUTS_H

#include "base/names.h"
#include "project/commands/command.h"
#include "project/commands/filter.h"

struct input {
    char *name;                  /* a path that is valid in our own working directory */
    bool is_gim;                 /* it holds units, and needs no compiler */
    bool is_binary;              /* it holds them in a section */
    struct unit_command command; /* unless is_gim */
};

struct inputs {
    VEC(struct input) list;
    struct names seen;
    struct filter filter;
    string_vec *failed; /* receives the name of each input that was refused, after its error */
};

/* Units in a language that the command does not read. */
struct passed_over {
    uint32_t count;
    char *first;
};

void passed_over_add(struct passed_over *passed, const char *source);
/* Says how many there were, if any, and frees the name. `database` may be NULL. */
void passed_over_note(struct passed_over *passed, const char *database);

void input_free(struct input *input);
/* Takes the name and the command. A repeat of an earlier input is left out. */
void inputs_add(struct inputs *inputs, struct input input);
/* Reports "name: cause" and records the failure. */
void inputs_refuse(struct inputs *inputs, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Adds a source file or a .gim file that the user named. */
void inputs_add_file(struct inputs *inputs, const char *path, const string_vec *flags);
void inputs_free(struct inputs *inputs);

#endif
