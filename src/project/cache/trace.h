/* Runs compilers under the tracer, and reads what it recorded. */
#ifndef GIMLET_PROJECT_CACHE_TRACE_H
#define GIMLET_PROJECT_CACHE_TRACE_H

#include "project/cache/trace_protocol.h"
#include "project/exporters/exporter.h"
#include "project/exporters/jobs.h"

struct trace_record {
    enum trace_event event;
    uint64_t signature;
    const char *text;
};

struct trace {
    char *bytes;
    VEC(struct trace_record) records;
};

struct traced_job {
    uint32_t id;
    const struct exporter *exporter;
    const struct unit_command *command;
    const char *log;
    bool is_traced;
};

/* Starts the words as a job in the command's folder and environment, and frees them. Returns 0 or an errno.
 */
int trace_start(struct jobs *jobs, string_vec *argv, struct traced_job job);
/* Takes the trace of a job that has ended. It is empty if there is none. */
void trace_take(struct trace *trace, const struct jobs *jobs, uint32_t id);
void trace_free(struct trace *trace);

#endif
