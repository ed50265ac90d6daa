/* The precompiled headers of the user's build. They may be missing, stale or Clang's, so units are given the
 * headers' text instead. `headers` maps the absolute path of each precompiled file to that of its source. */
#ifndef GIMLET_PROJECT_PRECOMPILED_PRECOMPILED_H
#define GIMLET_PROJECT_PRECOMPILED_PRECOMPILED_H

#include "project/commands/command.h"

bool precompiled_is_made_by(const struct unit_command *command);
void precompiled_add(GHashTable *headers, const struct unit_command *command);
/* Rewrites the flags. False if the source of the command's `precompiled` is not known. */
bool precompiled_replace(struct unit_command *command, GHashTable *headers);

#endif
