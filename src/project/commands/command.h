/* How one unit is compiled, reduced to what decides its meaning. */
#ifndef GIMLET_PROJECT_COMMANDS_COMMAND_H
#define GIMLET_PROJECT_COMMANDS_COMMAND_H

#include "base/vec.h"
#include "project/commands/language.h"

/* Where the user names the compiler, and so where another can be named. */
enum compiler_origin { COMPILER_FROM_VARIABLE, COMPILER_FROM_DATABASE, COMPILER_FROM_WRAP };

struct unit_command {
    char *directory;                 /* absolute; the compiler runs here */
    char *source;                    /* as the user or the database spelled it */
    char *object;                    /* absolute: what the user's build makes of it, or NULL */
    char *forced_language;           /* the value of -x, or NULL */
    char *module_folder;             /* the value of -J, or NULL */
    char *precompiled;               /* the value of -include-pch, or NULL */
    const char *after;               /* the pass to export after, or NULL */
    const struct language *language; /* NULL if it is none of ours */
    string_vec environment;          /* changes to it, from `env` and VAR=value; see environment.h */
    enum compiler_origin origin;
    string_vec compiler;
    string_vec flags;         /* in their short spellings; none of them writes a file */
    string_vec sanitizers;    /* left out, but a source can ask for them */
    string_vec foreign_flags; /* Clang's, which were left out */
};

/* Takes the compiler from the head of a command line, past `env`, assignments, ccache and its like.
 * Returns the index of the first argument. */
uint32_t command_take_compiler(struct unit_command *command, const string_vec *words);
/* Takes the arguments from `first` on. The directory and the source must be set. */
void command_take_arguments(struct unit_command *command, const string_vec *words, uint32_t first);
bool command_is_preprocessed(const struct unit_command *command);
/* Appends each value of an option such as -I, as an absolute path. */
void command_option_paths(const struct unit_command *command, const char *option, string_vec *paths);
/* A text that is equal for commands that give the same unit. The caller frees it. */
char *command_key(const struct unit_command *command);
void command_free(struct unit_command *command);

#endif
