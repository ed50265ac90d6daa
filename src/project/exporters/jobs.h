/* Child processes and their scratch folder, neither of which outlives the pool.
 * While it is open, the signals that end a process are held back; jobs_close delivers them after cleaning up.
 */
#ifndef GIMLET_PROJECT_EXPORTERS_JOBS_H
#define GIMLET_PROJECT_EXPORTERS_JOBS_H

#include "base/vec.h"

#include <signal.h>
#include <sys/types.h>

struct job {
    pid_t process; /* also its process group */
    uint32_t id;
    int output; /* a descriptor */
};

struct jobs {
    char *scratch; /* absolute */
    VEC(struct job) running;
    char **environment;
    sigset_t stop_signals, original_mask;
    int stopped_by;    /* a signal, or 0 */
    int scratch_error; /* an errno, once the scratch folder was found full at the end of a job; or 0 */
    int64_t deadline;  /* by g_get_monotonic_time, after which jobs_wait gives up; or 0 */
};

/* After a failure, which is reported, there is nothing to close. */
bool jobs_open(struct jobs *jobs);
/* Runs the NULL-terminated argv, with all that it prints going to the file `log`. Returns 0 or an errno. */
int jobs_start(struct jobs *jobs, uint32_t id, char *const *argv, const char *directory, const char *log);
/* The same with a file for each standard stream. `errors` may be NULL, to go with the output. */
struct job_streams {
    const char *input, *output, *errors;
    const string_vec *environment; /* changes to it, or NULL; see environment.h */
};
int jobs_start_with(struct jobs *jobs, uint32_t id, char *const *argv, const char *directory,
                    struct job_streams streams);
/* Waits for a running job to end. False if a signal or the deadline came instead. */
bool jobs_wait(struct jobs *jobs, uint32_t *id, int *status);
bool jobs_interrupted(struct jobs *jobs);
/* Kills what still runs and removes the scratch folder. Does not return if a signal came. */
void jobs_close(struct jobs *jobs);

#endif
