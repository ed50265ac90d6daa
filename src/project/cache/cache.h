/* Exported units, kept between runs. An entry is named after what its command would run, and holds the
 * export's footprint. Nothing here is an error: at worst a unit is exported again. */
#ifndef GIMLET_PROJECT_CACHE_CACHE_H
#define GIMLET_PROJECT_CACHE_CACHE_H

#include "project/cache/footprint.h"
#include "project/cache/rehearsal.h"
#include "project/exporters/modules.h"

struct cache {
    const char *folder;
    uint64_t limit; /* in bytes; 0 for the default */
    struct survey survey;
    bool has_stored;
    char *write_error; /* the first */
};

/* What an export yields besides its unit */
struct cache_extras {
    struct module_traffic modules;
    string_vec foreign_flags; /* those that only the export showed to be foreign */
};

void cache_open(struct cache *cache, const char *folder, uint64_t limit);
/* The path of the unit's entry, which the caller frees; NULL if it can have none. */
char *cache_entry_path(struct cache *cache, const struct rehearsal *unit);
/* The entry's unit, mapped, if the entry is whole and nothing in its footprint has changed; else NULL.
 * The caller must still match the modules that it used. */
GBytes *cache_fetch(struct cache *cache, const char *entry, struct cache_extras *extras);
/* Keeps the unit that an export has written to `output`. */
void cache_store(struct cache *cache, const char *entry, const footprint *steps,
                 const struct cache_extras *extras, const char *output);
void cache_extras_free(struct cache_extras *extras);
/* Enforces the limit, and warns if something could not be stored. */
void cache_close(struct cache *cache);

#endif
