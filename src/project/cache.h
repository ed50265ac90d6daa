/* Exported units, kept between runs. An entry is named after its command and tool, and holds the export's
 * footprint. Nothing here is an error: at worst a unit is exported again. */
#ifndef GIMLET_PROJECT_CACHE_H
#define GIMLET_PROJECT_CACHE_H

#include "project/footprint.h"

struct cache {
    const char *folder;
    uint64_t limit; /* in bytes; 0 for the default */
    struct survey survey;
    bool has_stored;
    char *write_error; /* the first */
};

void cache_open(struct cache *cache, const char *folder, uint64_t limit);
/* The path of the command's entry. The caller frees it. */
char *cache_entry_path(struct cache *cache, const struct export_tool *tool,
                       const struct unit_command *command);
/* The entry's unit, mapped, if the entry is whole and nothing in its footprint has changed; else NULL. */
GBytes *cache_fetch(struct cache *cache, const char *entry);
/* Keeps the unit that an export has just written to `output`. */
void cache_store(struct cache *cache, const char *entry, const struct footprint *footprint,
                 const char *output);
/* Enforces the limit, and warns if something could not be stored. */
void cache_close(struct cache *cache);

#endif
