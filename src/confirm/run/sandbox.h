/* The only place that starts the user's program. There are two sandboxes, one in the other. The outer one has
 * its own processes, network and IPC, and holds the engine. The inner one holds the program, and takes away
 * the engine's folder. */
#ifndef GIMLET_CONFIRM_RUN_SANDBOX_H
#define GIMLET_CONFIRM_RUN_SANDBOX_H

#include "base/vec.h"
#include "confirm/protocol.h"

#include <sys/types.h>

/* Where the engine finds gimlet's mutator. */
#define MUTATOR_INSIDE "/dev/gimlet-mutator.so"

/* The program, and the names that an input's fields pick from. */
struct sandboxed_program {
    const char *executable;
    string_vec variables, files;
};

/* A zeroed one is not running. */
struct sandbox {
    pid_t process;
    int channel; /* to the runtime */
    int log;
};

/* False, reported, unless a sandbox can be made here. */
bool sandbox_check(void);
/* `engine` is a command that runs the rest of its command line, and may write to `engine_folder`.
 * Both may be NULL. */
bool sandbox_start(struct sandbox *sandbox, const struct sandboxed_program *program, const string_vec *engine,
                   const char *engine_folder);

enum reception { RECEIVED_NOTHING, RECEIVED_GREETING, RECEIVED_REPORT, RECEIVED_END };

/* A report's counts and strings are within bounds, whatever the program did to it. */
enum reception sandbox_receive(struct sandbox *sandbox, struct run_report *report, int milliseconds);
bool sandbox_send(struct sandbox *sandbox, const void *message, size_t size);
/* The end of what was printed in it, as plain text. The caller frees it. */
char *sandbox_log(const struct sandbox *sandbox);
/* Returns when all its processes are gone. */
void sandbox_stop(struct sandbox *sandbox);

#endif
