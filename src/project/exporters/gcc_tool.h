/* Finds the GCC and the plugin for a command. */
#ifndef GIMLET_PROJECT_EXPORTERS_GCC_TOOL_H
#define GIMLET_PROJECT_EXPORTERS_GCC_TOOL_H

#include "project/exporters/exporter.h"

/* Takes the compiler, which goes first so that it wins over another of its release. The list replaces the
 * default, so g++ is named too. */
#define GCC_PLUGIN_REMEDY                                                                                    \
    "build gimlet again with `cmake -B build -DGIMLET_GCCS='%s;g++' && cmake --build build`"

/* The package with the language's compiler for the release and target in the program's name. */
char *gcc_debian_package(const char *program, const struct language *language);
/* The find_tool of gcc_exporter. */
bool gcc_find_tool(struct export_tool *tool, const struct unit_command *command, const char *name,
                   GHashTable *probes);
bool gcc_is_clang(const struct unit_command *command, GHashTable *probes);

#endif
