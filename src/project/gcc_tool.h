/* Finds the GCC and the plugin for a command. */
#ifndef GIMLET_PROJECT_GCC_TOOL_H
#define GIMLET_PROJECT_GCC_TOOL_H

#include "project/exporter.h"

/* The find_tool of gcc_exporter. */
bool gcc_find_tool(struct export_tool *tool, const struct unit_command *command, const char *name,
                   GHashTable *probes);
bool gcc_is_clang(const string_vec *program, GHashTable *probes);

#endif
