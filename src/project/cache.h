/* Exported units, kept between runs. An entry is named after its command and tool, and lists the content of
 * every file that the compiler read. Nothing here is an error: at worst a unit is exported again. */
#ifndef GIMLET_PROJECT_CACHE_H
#define GIMLET_PROJECT_CACHE_H

#include "project/exporter.h"

#include <time.h>

struct cache {
    const char *folder;
    GHashTable *digests; /* by path, so that a header is read once a run; NULL for an unreadable file */
    struct timespec opened;
    char *write_error; /* the first */
};

void cache_open(struct cache *cache, const char *folder);
/* The path of the command's entry. The caller frees it. */
char *cache_entry_path(struct cache *cache, const struct export_tool *tool,
                       const struct unit_command *command);
/* Copies the entry's unit to `output`, if the entry is whole and none of its files has changed. */
bool cache_fetch(struct cache *cache, const char *entry, const char *output);
/* Keeps what an export in `directory` has just written. */
void cache_store(struct cache *cache, const char *entry, const char *directory,
                 const struct export_paths *paths);
/* Warns if something could not be stored. */
void cache_close(struct cache *cache);

#endif
