/* Failures of a child process that are the machine's, and not the input's: no memory, processes or disk. */
#ifndef GIMLET_PROJECT_EXPORTERS_SHORTAGE_H
#define GIMLET_PROJECT_EXPORTERS_SHORTAGE_H

#include <glib.h>
#include <stdbool.h>

struct child_end {
    int start_error;      /* an errno, if it never ran */
    int status;           /* from waitpid */
    const char *messages; /* all that it printed, or NULL */
    int scratch_error;    /* as in struct jobs */
};

/* If a shortage explains the failure, reports that as an error about `name`, and returns true. */
bool shortage_explain(const char *name, const char *program, struct child_end end);
/* Ends the run if this error of g_spawn_sync, which may be NULL, says that no process can be made. */
void shortage_check_spawn(const char *program, const GError *error);

#endif
