/* Turns a command's inputs into loaded units. */
#ifndef GIMLET_PROJECT_PROJECT_H
#define GIMLET_PROJECT_PROJECT_H

#include "base/names.h"
#include "graph/unit.h"

struct project_request {
    string_vec files;          /* source files and .gim files */
    string_vec databases;      /* folders that hold a compile_commands.json, or such files */
    string_vec flags;          /* for the compiler, after each unit's own */
    string_vec only, excluded; /* patterns for the paths of units; see filter.h */
    const char *cache;         /* a folder, or NULL */
    const char *after;         /* the GCC passes to export after (see stages.h), or NULL */
    unsigned jobs;             /* 0: all cores */
    uint64_t cache_size;       /* in bytes; 0 for the default */
    const char *source_root;   /* as the user gave it, or NULL */
    bool keep_going;
    bool skips_needed_libraries;
    bool reads_machine_code; /* a library without units is no error, and no gap */
    bool never_precompiles;
    bool keeps_sizeof;       /* C units go through libclang instead of GCC */
    unsigned languages;      /* bits 1 << enum gim_language; other units are passed over */
    bool links_any_language; /* except those of named inputs, which may be called from these languages */
};

struct project {
    struct unit_set set; /* in the order of the inputs, whatever order they finished in */
    string_vec failed;   /* under keep_going: the inputs that gave no unit */
    /* These are set only if the request reads machine code. */
    struct link_search *libraries;
    struct names
        excluded_words; /* all that could name a function of the units that were left out, or failed */
    struct {
        uint32_t exported, precompiled, cached;
    } counts; /* of sources; precompiled ones are among the exported */
};

/* False, with the errors reported, if an input failed and the request does not keep going,
 * or if there is neither a unit nor a library to read. The project must be freed either way.
 * If no unit is in one of the request's languages, all are kept, for the command to say what it reads. */
bool project_load(struct project *project, const struct project_request *request);
/* The inputs that project_load would export, with their commands. */
struct inputs;
bool project_gather_inputs(struct inputs *inputs, const struct project_request *request);
void project_free(struct project *project);

#endif
