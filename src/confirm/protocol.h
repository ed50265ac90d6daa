/* What gimlet and its runtime in the user's program say to each other, over a socket of packets.
 *
 * The runtime first sends one byte. Under the engine it then sends a run_report for each crash that is not
 * settled, and waits for a settlement. Otherwise it waits for a run_request, and always answers with a
 * report.
 */
#ifndef GIMLET_CONFIRM_PROTOCOL_H
#define GIMLET_CONFIRM_PROTOCOL_H

#include "confirm/encoding.h"

#include <stddef.h>

/* Names, a line each. */
#define VARIABLES_VARIABLE "GIMLET_VARIABLES"
#define FILES_VARIABLE "GIMLET_FILES"
/* A path, for the mutator. */
#define DICTIONARY_VARIABLE "GIMLET_DICTIONARY"
/* The sandbox's only writable folder. It is emptied after each run. */
#define SCRATCH_FOLDER "/dev/shm"
#define RUN_FOLDER SCRATCH_FOLDER "/run"
/* What instrumented code calls; see share/confirm/coverage.s. */
#define COVERAGE_SYMBOL "gimlet_visit_block"

enum { MOST_FRAMES = 48, LONGEST_TYPES = 2048, RUN_MEMORY_MIB = 2048 };

/* gimlet's socket, and the memory in which the runtime tells the engine's mutator what a run compared. */
enum { CHANNEL_DESCRIPTOR = 190, COMPARISON_DESCRIPTOR = 192, COMPARISON_LOG_SIZE = 1 << 17 };

struct stack_frame {
    uint64_t address; /* within the call, as the module's file has it */
    uint64_t module;  /* where its path starts in `modules`; 0, the empty path, is the executable */
};

struct call_stack {
    uint64_t count;
    struct stack_frame frames[MOST_FRAMES]; /* innermost first */
};

struct crash {
    uint32_t signal;         /* 0 if the run exited, or ran out of time */
    uint32_t flying;         /* how many exceptions were thrown and not yet caught */
    uint8_t is_caught;       /* the exception has reached a handler, which may be std::terminate itself */
    uint8_t is_in_thread;    /* other than the first */
    uint8_t is_outside_main; /* before it or after it */
    uint8_t is_recorded;
    uint8_t follows_refusal;  /* at the throw, the last error was one that the sandbox may have caused */
    struct call_stack thrown; /* at the first throw of the latest live exception; empty if there is none */
    struct call_stack ended;
    char types[LONGEST_TYPES]; /* of that exception, then its bases: mangled, each followed by a space */
    char modules[8192];
};

struct run_report {
    struct crash crash;
    uint32_t microseconds, timed_out;
    uint32_t is_novel; /* a seed that reached what no earlier seed did */
    uint32_t size;
    uint8_t input[LONGEST_INPUT]; /* only `size` bytes are sent */
};

struct run_request {
    uint32_t milliseconds, is_seed;
    uint8_t input[LONGEST_INPUT];
};

/* Crashes that agree with the reported one in this many frames are of no more interest. */
struct settlement {
    uint32_t is_settled, thrown_frames, ended_frames;
};

#endif
