/* The Fortran modules that units leave for each other in the scratch folder. Names are relative to it. */
#ifndef GIMLET_PROJECT_EXPORTERS_MODULES_H
#define GIMLET_PROJECT_EXPORTERS_MODULES_H

#include "project/cache/trace.h"

#include <xxhash.h>

struct used_module {
    char *name;
    XXH128_hash_t digest; /* 0 if it was not there */
};

struct made_module {
    char *name;
    GBytes *bytes;
};

/* One unit's dealings with modules */
struct module_traffic {
    VEC(struct used_module) used;
    VEC(struct made_module) made;
};

struct modules {
    const char *scratch;
    GHashTable *makers;    /* from a name to the first unit that made it */
    GHashTable *contested; /* names that several units made, so that timing decides what they hold */
};

enum module_match { MODULES_SAME, MODULES_MISSING, MODULES_DIFFERENT };

void modules_open(struct modules *modules, const char *scratch);
/* For an export that has just ended. */
void modules_take(const struct modules *modules, const struct trace *trace, struct module_traffic *traffic);
/* Compares what the unit used with what is there now. */
enum module_match modules_match(const struct modules *modules, const struct module_traffic *traffic);
/* Writes what the unit made, as its compiler would. */
bool modules_restore(const struct modules *modules, const struct module_traffic *traffic);
void modules_claim(struct modules *modules, const struct module_traffic *traffic, uint32_t unit);
bool modules_are_contested(const struct modules *modules, const struct module_traffic *traffic);
void modules_close(struct modules *modules);

void module_traffic_free(struct module_traffic *traffic);

#endif
