/* The system calls by which a program could reach the host past namespaces and read-only mounts. */
#ifndef GIMLET_CONFIRM_RUN_FILTER_H
#define GIMLET_CONFIRM_RUN_FILTER_H

/* A descriptor from which bubblewrap can read a seccomp filter that refuses them; -1 on failure. */
int system_call_filter(void);

#endif
