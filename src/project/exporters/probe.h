/* Asks a unit's compiler about itself, in the folder and the environment that it has in the build. */
#ifndef GIMLET_PROJECT_EXPORTERS_PROBE_H
#define GIMLET_PROJECT_EXPORTERS_PROBE_H

#include "project/commands/command.h"

struct probe {
    bool has_run;
    int status; /* from waitpid */
    char *output, *messages;
};

/* Runs `words` and then `question`, which ends with NULL. */
struct probe probe_run(const struct unit_command *command, const string_vec *words,
                       const char *const *question);
void probe_free(struct probe *probe);

#endif
