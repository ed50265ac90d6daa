/* What turns a unit's command into a .gim file. An exporter only describes processes; export.c runs them. */
#ifndef GIMLET_PROJECT_EXPORTERS_EXPORTER_H
#define GIMLET_PROJECT_EXPORTERS_EXPORTER_H

#include "project/commands/command.h"

/* The program that serves a command. Many commands share one. */
struct export_tool {
    string_vec program;
    string_vec flags; /* that make it read source as the command's compiler does */
    char *library;    /* our own binary that does the export; its content is part of the cache key */
    char *version;    /* any text that changes when the program does */
    bool is_stand_in; /* for the compiler that the command names */
};

struct export_paths {
    const char *output;
    const char *precompiled; /* a header to read first, or NULL */
    const char *scratch;     /* a private folder that all units share */
    bool is_dry;             /* a driver is only to print what it would run */
};

struct export_failure {
    int status;           /* from waitpid */
    const char *messages; /* all that the process printed */
};

enum export_retry {
    RETRY_NEVER,
    RETRY_NOW,          /* the command was corrected */
    RETRY_AFTER_OTHERS, /* it needs what another unit leaves in the scratch folder */
};

struct exporter {
    bool is_driver; /* its program is the user's, and starts others; if not, it is ours and traces itself */
    /* Appends what the tool depends on besides the language, compiler and environment. May be NULL. */
    void (*append_tool_key)(GString *key, const struct unit_command *command);
    /* Called once for each tool. `probes` is the exporter's own memory for the run, from
     * strings to strings. Reports why, if there is no usable tool; `name` is the first unit that needs it. */
    bool (*find_tool)(struct export_tool *tool, const struct unit_command *command, const char *name,
                      GHashTable *probes);
    void (*add_arguments)(string_vec *argv, const struct export_tool *tool,
                          const struct unit_command *command, const struct export_paths *paths);
    enum export_retry (*plan_retry)(const struct export_tool *tool, struct unit_command *command,
                                    const struct export_failure *failure);
    /* Reports the cause and the remedy. The process's own messages are already shown. */
    void (*explain)(const struct export_tool *tool, const struct unit_command *command, const char *name,
                    const struct export_failure *failure);
};

extern const struct exporter gcc_exporter, clang_exporter;

#endif
