#include "project/binaries/needed.h"

#include "base/names.h"
#include "project/binaries/binary.h"
#include "project/binaries/library_search.h"
#include "project/cache/toolchain.h"
#include "project/commands/words.h"

struct library_follower {
    struct unit_set *set;
    string_vec *failed, *prebuilt;
    struct toolchain toolchain;
    struct names paths; /* real */
    id_vec binaries;    /* by id in paths; NO_ID for one that failed */
    struct names names; /* by which the libraries among the inputs can be needed */
    id_vec named;       /* by id in names: the first such binary */
};

static void add_name(struct library_follower *follower, const char *name, uint32_t binary)
{
    if (name && names_intern(&follower->names, name) == follower->named.count)
        vec_push(&follower->named, binary);
}

static void add_input(struct library_follower *follower, uint32_t id)
{
    const char *path = follower->set->binaries.items[id].path;
    g_autofree char *real = path_resolved(".", path), *name = g_path_get_basename(path);
    if (names_intern(&follower->paths, real) == follower->binaries.count)
        vec_push(&follower->binaries, id);
    struct dynamic_info info;
    if (dynamic_info_read(&info, path) && !info.is_executable) {
        add_name(follower, info.soname, id);
        add_name(follower, name, id);
    }
    dynamic_info_free(&info);
}

/* A library that the user names stands in for any but one that the run path leads to and that has units. */
static const char *substitute(void *context, const struct needed_library *library)
{
    const struct library_follower *follower = context;
    g_autofree char *name = g_path_get_basename(library->name);
    uint32_t id = names_find(&follower->names, name);
    if (id == NO_ID || (library->path && !library->is_in_system_folder && binary_has_units(library->path)))
        return NULL;
    return follower->set->binaries.items[follower->named.items[id]].path;
}

static uint32_t load_once(struct library_follower *follower, const char *path)
{
    g_autofree char *real = path_resolved(".", path);
    uint32_t id = names_intern(&follower->paths, real);
    if (id < follower->binaries.count)
        return follower->binaries.items[id];
    struct unit_set *set = follower->set;
    bool is_loaded = binary_load(set, real, NULL);
    if (is_loaded)
        vec_last(&set->binaries).is_only_needed = true;
    else
        words_add(follower->failed, real);
    vec_push(&follower->binaries, is_loaded ? set->binaries.count - 1 : NO_ID);
    return vec_last(&follower->binaries);
}

static void follow(struct library_follower *follower, const struct library_search *search, uint32_t id)
{
    struct unit_set *set = follower->set;
    const char *path = set->binaries.items[id].path;
    library_vec libraries = libraries_find(search, path);
    string_vec missing = {0}, bare = {0};
    for (uint32_t i = 1; i < libraries.count; i++) {
        const struct needed_library *library = &libraries.items[i];
        if (library->path && binary_has_units(library->path)) {
            uint32_t loaded = load_once(follower, library->path);
            if (loaded != NO_ID && loaded != id)
                ids_add(&set->binaries.items[id].loads, loaded);
        } else if (library->path && follower->prebuilt) {
            words_add(follower->prebuilt, library->path);
        } else if (!library->is_in_system_folder && !libraries.items[library->loader].is_in_system_folder &&
                   !toolchain_has(&follower->toolchain, TOOLCHAIN_LIBRARY, library->name)) {
            words_add(library->path ? &bare : &missing, library->path ? library->path : library->name);
        }
    }
    gaps_add(&set->gaps, GAP_MISSING_LIBRARY, path, "needs libraries that were not found:", &missing,
             "their code is not analysed; name them as inputs too, or set LD_LIBRARY_PATH");
    gaps_add(&set->gaps, GAP_UNWRAPPED, path,
             "needs libraries that were built without `gimlet wrap`, or stripped of their units:", &bare,
             "their code is not analysed");
    libraries_free(&libraries);
}

bool needed_libraries_load(struct unit_set *set, string_vec *failed, string_vec *prebuilt)
{
    uint32_t inputs = set->binaries.count;
    if (inputs == 0)
        return true;
    struct library_follower follower = {.set = set, .failed = failed, .prebuilt = prebuilt};
    struct library_search search = {.substitute = substitute, .context = &follower};
    library_search_open(&search);
    bool ok = toolchain_load(&follower.toolchain);
    for (uint32_t id = 0; id < inputs; id++)
        add_input(&follower, id);
    for (uint32_t id = 0; ok && id < inputs; id++)
        follow(&follower, &search, id);
    library_search_close(&search);
    toolchain_free(&follower.toolchain);
    names_free(&follower.paths);
    vec_free(&follower.binaries);
    names_free(&follower.names);
    vec_free(&follower.named);
    return ok;
}
